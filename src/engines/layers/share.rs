//! A stretch of a layer: its children are staged, offered to the visited set, and the new ones gathered.

use std::hash::Hash;
use std::mem::{needs_drop, replace};

use super::progress::Tally;
use super::stale::Stale;
use super::{Identity, Rules, unrolled};
use crate::cpu::Beside;
use crate::hints::{Bound, Pruning};
use crate::puzzle::{Puzzle, Successors};
use crate::search::{Cutoff, Lease, Limit, Meter, Walk};
use crate::store::{Archive, Bin, Empties, Layer, Link, Piece, Run, Segment, Visited, bins, prefetch_owned};

/// How early to fetch the memory that a state owns, which another core may hold.
const PARENTS_AHEAD: usize = 8;
/// Fewer stay in the caches wherever they lie, and may be too large to have one more of.
const MANY_CHILDREN: usize = 64;

struct Child<S> {
    state: S,
    /// Its parent, from the share's first, in the high half; its place among that parent's moves in the low.
    origin: u64,
}

/// Its buffers are reused for the next stretch.
pub(super) struct Share<'a, P: Puzzle, K> {
    /// The children's keys, a bin for each shard. They are all that another thread reads.
    pub bins: Vec<Bin<K>>,
    pub tally: Tally,
    /// Where states own memory, those past `staged` are left from earlier stretches, for later ones to replace.
    children: Vec<Child<P::State>>,
    staged: usize,
    /// Between stretches, it holds the memory that the last child freed. If a lasting state took that each time, the
    /// children would come to lie on more pages than the TLB holds.
    placeholder: Option<P::State>,
    /// The move to each child, if move pruning needs it.
    lasts: Vec<P::Move>,
    /// What the children own.
    heap_bytes: usize,
    stale_keys: Stale<K>,
    /// The positions of the children that proved new.
    granted: Vec<u32>,
    lease: Lease<'a>,
}

impl<'a, P: Puzzle, K: Hash> Share<'a, P, K> {
    /// Growing from nothing would cost a small search several allocations for each buffer.
    const FIRST_CAPACITY: usize = 40;

    pub fn new(shards: usize, lease: Lease<'a>) -> Self {
        Self {
            bins: (0..shards).map(|_| Bin::with_capacity(Self::FIRST_CAPACITY)).collect(),
            tally: Tally::EMPTY,
            children: Vec::with_capacity(Self::FIRST_CAPACITY),
            staged: 0,
            placeholder: None,
            lasts: Vec::new(),
            heap_bytes: 0,
            stale_keys: Stale::NONE,
            granted: Vec::with_capacity(Self::FIRST_CAPACITY),
            lease,
        }
    }

    pub fn bytes(&self) -> usize {
        self.lease.bytes()
    }

    /// Expands the first nodes of `layer`, which lie at `depth`, until it holds a load of `most`.
    pub fn stage<B: Bound<P>, R: Pruning<P>, I: Identity<P, Key = K>>(
        &mut self,
        rules: &Rules<P, B, R, I>,
        (layer, depth): (&Layer<P::State, P::Move>, u64),
        most: usize,
        empties: &mut Vec<Empties<K>>,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let puzzle = rules.walk.puzzle;
        self.tally = puzzle.beside(|| self.make_children(rules, (layer, depth), most, meter))?;
        // Each halving of the shards takes room for all the codes again, and dealing for the keys or their places.
        let (shards, key) = (self.bins.len(), I::Set::key_bytes());
        let dealt = size_of::<u64>() * (1 + shards.ilog2() as usize) + key * shards.min(2);
        let each = size_of::<Child<P::State>>() + size_of::<u32>();
        let lists = self.children.capacity() * each
            + self.lasts.capacity() * size_of::<P::Move>()
            + self.left_over_bytes(puzzle);
        // The bins are paid for before they are filled, and again if they took more.
        self.lease.cover(lists + self.children.capacity() * dealt + with_keys::<K>(self.heap_bytes))?;
        puzzle.beside(|| self.address(puzzle, &rules.identity, empties));
        // The new children may have to wait for other threads before their layer counts them.
        let may_wait = shards > 1 && rules.identity.archive().is_some();
        let waiting = usize::from(may_wait) * (self.staged * size_of::<P::State>() + self.heap_bytes);
        self.lease.cover(lists + bins::bytes_of(&self.bins) + self.heap_bytes + waiting)
    }

    /// What the placeholder and the children of earlier stretches own. Those have left the near caches, so only a
    /// sample of many is read.
    #[inline]
    fn left_over_bytes(&self, puzzle: &P) -> usize {
        let left_over = &self.children[self.staged..];
        let of_run = |run: &[Child<P::State>]| run.len() * puzzle.heap_bytes(&run[0].state);
        left_over.chunks(left_over.len() / MANY_CHILDREN + 1).map(of_run).sum::<usize>()
            + self.placeholder.as_ref().map_or(0, |state| puzzle.heap_bytes(state))
    }

    #[inline]
    fn make_children<B: Bound<P>, R: Pruning<P>, I: Identity<P>>(
        &mut self,
        rules: &Rules<P, B, R, I>,
        (layer, depth): (&Layer<P::State, P::Move>, u64),
        most: usize,
        meter: &mut Meter,
    ) -> Result<Tally, Limit> {
        if !needs_drop::<P::State>() {
            self.children.clear();
        }
        self.lasts.clear();
        self.placeholder = None;
        let (mut expanded, mut offered) = (0, 0);
        let mut stage = Stage {
            share: self,
            walk: &rules.walk,
            meter,
            cutoff: Cutoff::above(rules.most - depth - 1),
            made: 0,
            heap_bytes: 0,
            origin: 0,
        };
        'parents: for Run { states, lasts } in layer.runs(0..layer.len().min(u32::MAX as usize)) {
            for (at, state) in states.iter().enumerate() {
                states.get(at + PARENTS_AHEAD).into_iter().for_each(prefetch_owned);
                stage.origin = expanded << 32;
                let parent = (state, &rules.walk.memo(state));
                rules.walk.expand(state, lasts.get(at), &mut Brood { stage: &mut stage, parent });
                let brood = u64::from(stage.origin as u32);
                (expanded, offered) = (expanded + 1, offered + brood);
                stage.meter.count_children::<P::State>(brood)?;
                if stage.load() >= most {
                    break 'parents;
                }
            }
        }
        let least_cut = stage.cutoff.least_cut.saturating_add(depth + 1);
        let (load, len) = (stage.load(), stage.len());
        (self.heap_bytes, self.staged) = (stage.heap_bytes, len);
        if needs_drop::<P::State>() && len >= MANY_CHILDREN {
            self.placeholder = Some(self.children[0].state.clone());
        }
        // Stretches shorten at the end of a layer, and then grow again.
        self.children.truncate((8 * len).max(self.children.len() / 2));
        Ok(Tally { expanded, offered, load: offered.max(load as u64), least_cut, ..Tally::EMPTY })
    }

    /// Fills the bins with the children's keys.
    #[inline]
    fn address<I: Identity<P, Key = K>>(&mut self, puzzle: &P, identity: &I, empties: &mut Vec<Empties<K>>) {
        let Self { bins, children, staged, stale_keys, heap_bytes, .. } = self;
        bins::clear(bins, |keys| stale_keys.extend(keys));
        bins.iter_mut().for_each(|bin| bin.reload(empties));
        let states = children[..*staged].iter().map(|child| &child.state);
        // Where the first child's size is the mean, it is most likely that of all.
        if const { needs_drop::<P::State>() && !needs_drop::<K>() }
            && let Some(first) = states.clone().next()
            && puzzle.heap_bytes(first) * *staged == *heap_bytes
            && let Some(call) = unrolled::caller_for(first)
        {
            let key = |state: &P::State| identity.key(puzzle, state);
            return I::Set::deal(states.map(|state| call(&key, state)), bins);
        }
        identity.deal(puzzle, states, || drop(stale_keys.take_one()), bins);
    }

    /// Lists the children that the shards found to be new, and returns how many there are.
    pub fn list_granted(&mut self) -> usize {
        let Self { bins, granted, .. } = self;
        bins::merge_verdicts(bins);
        granted.clear();
        bins[0].granted().for_each(|some| granted.extend(some.map(|at| at as u32)));
        granted.len()
    }

    /// Appends the listed children to `piece` in order, and their links to `segment`. `first_parent` is
    /// the number of the first node that was expanded.
    pub fn gather(
        &mut self,
        puzzle: &P,
        first_parent: u64,
        piece: &mut Piece<P::State, P::Move>,
        segment: Option<&mut Segment>,
        spent: &mut Stale<P::State>,
    ) -> Result<(), Limit> {
        let Self { granted, children, staged, lasts, lease, .. } = self;
        let children = &children[..];
        let kept = granted.iter().map(|&at| &children[at as usize]);
        if let Some(segment) = segment {
            let link = |origin: u64| Link { parent: first_parent + (origin >> 32), choice: origin as u32 };
            segment.extend(kept.clone().map(|child| link(child.origin)));
        }
        if !lasts.is_empty() {
            piece.lasts.extend(granted.iter().map(|&at| lasts[at as usize].clone()));
        }
        if self.heap_bytes > 0 {
            let bytes = kept.clone().map(|child| puzzle.heap_bytes(&child.state)).sum();
            // The layer's lease will cover the clones, but they must be known to fit before they are made.
            lease.search().lease().set(bytes)?;
            piece.heap_bytes += bytes;
        }
        // Cloning leaves the children's own memory to the next children: a small pool that stays in this
        // core's cache.
        spent.exchange_for(kept.map(|child| &child.state), &mut piece.states);
        spent.keep_at_most(*staged);
        Ok(())
    }

    /// Has the archive confirm that the children that were not gathered are duplicates.
    pub fn audit(&self, archive: &Archive<P::State, P::Move>) {
        self.bins.iter().for_each(|bin| archive.audit(bin, |place| &self.children[place].state));
    }
}

/// What some children own, with their keys. Those are taken to own as much again.
#[inline(always)]
fn with_keys<K>(heap_bytes: usize) -> usize {
    heap_bytes * (1 + usize::from(needs_drop::<K>()))
}

/// A share that is being staged.
struct Stage<'s, 'a, 'w, 'm, P: Puzzle, B, R, K> {
    share: &'s mut Share<'a, P, K>,
    walk: &'s Walk<'w, P, B, R>,
    meter: &'s mut Meter<'m>,
    /// At the moves that a child has left.
    cutoff: Cutoff,
    /// Where states own memory, so many of the share's children are new. Each replaces one of the stretch before,
    /// which is dropped just then, as in [`Stale`].
    made: usize,
    /// What the new children own.
    heap_bytes: usize,
    /// That of the next child.
    origin: u64,
}

impl<P: Puzzle, B, R, K> Stage<'_, '_, '_, '_, P, B, R, K> {
    #[inline(always)]
    fn len(&self) -> usize {
        if needs_drop::<P::State>() { self.made } else { self.share.children.len() }
    }

    #[inline(always)]
    fn load(&self) -> usize {
        const SMALL_CHILD: usize = 32;
        let (len, each) = (self.len(), size_of::<P::State>());
        match needs_drop::<P::State>() || each > SMALL_CHILD {
            true => len.max((len * each + self.heap_bytes) / SMALL_CHILD),
            false => len,
        }
    }
}

/// Receives the children of one node.
struct Brood<'b, S, Parent> {
    stage: &'b mut S,
    parent: Parent,
}

impl<P: Puzzle, B: Bound<P>, R: Pruning<P>, K: Hash> Successors<P>
    for Brood<'_, Stage<'_, '_, '_, '_, P, B, R, K>, (&P::State, &B::Memo)>
{
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, build: impl FnOnce(&P::Move) -> P::State) {
        let Stage { share, walk, meter, cutoff, made, heap_bytes, origin } = self.stage;
        if !meter.allows_child::<P::State>(|| share.lease.cover(with_keys::<K>(*heap_bytes))) {
            return;
        }
        let origin = replace(origin, *origin + 1);
        if cutoff.cuts(walk.preview(self.parent, &mv)) {
            return;
        }
        if !needs_drop::<P::State>() && size_of::<P::State>() > size_of::<u64>() {
            // A call between making a state and listing it can cost another copy.
            share.children.reserve(1);
        }
        let state = build(&mv);
        if cutoff.cuts(walk.appraise(self.parent, &mv, &state)) {
            return;
        }
        *heap_bytes += walk.puzzle.heap_bytes(&state);
        let child = Child { state, origin };
        if needs_drop::<P::State>() {
            match share.children.get_mut(replace(made, *made + 1)) {
                Some(stale) => drop(replace(stale, child)),
                None => share.children.push(child),
            }
        } else {
            share.children.push(child);
        }
        if walk.pruning.is_some() {
            share.lasts.push(mv);
        }
    }
}

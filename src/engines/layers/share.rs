//! A stretch of a layer: its children are staged, offered to the visited set, and the new ones gathered.

use std::hash::Hash;
use std::mem::{MaybeUninit, needs_drop};

use super::{Identity, Rules};
use crate::hints::{Bound, DEAD, Pruning};
use crate::puzzle::{Puzzle, Successors};
use crate::search::{Lease, Limit, Meter, Walk};
use crate::store::{
    Bin, Layer, Link, Piece, Probe, Run, Segment, ones, prefetch_owned, reclaim_owned, shard_of,
};

/// How early to fetch the memory that a state owns, which another core may hold.
const PARENTS_AHEAD: usize = 8;
const CHILDREN_AHEAD: usize = 24;

/// What came of expanding some nodes, besides their children.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    pub expanded: u64,
    pub offered: u64,
    /// The children, with one that is large counted as several.
    pub load: u64,
    pub least_cut: u64,
}

impl Tally {
    pub const EMPTY: Self = Self { expanded: 0, offered: 0, load: 0, least_cut: DEAD };

    pub fn add(&mut self, other: Self) {
        self.expanded += other.expanded;
        self.offered += other.offered;
        self.load += other.load;
        self.least_cut = self.least_cut.min(other.least_cut);
    }
}

/// Its buffers are reused for the next stretch.
pub(super) struct Share<'a, P: Puzzle, K> {
    /// The children's keys, a bin for each shard. They are all that another thread reads.
    pub bins: Vec<Bin<K>>,
    stale_children: Stale<P::State>,
    stale_keys: Stale<K>,
    pub tally: Tally,
    children: Piece<P::State, P::Move>,
    /// Each child's parent, from the share's first, and its position among that parent's moves.
    origins: Vec<(u32, u32)>,
    /// One or zero for each child.
    is_new: Vec<u8>,
    /// The positions of the children that proved new.
    granted: Vec<u32>,
    lease: Lease<'a>,
}

impl<'a, P: Puzzle, K: Hash> Share<'a, P, K> {
    /// Growing from nothing would cost a small search several allocations for each buffer.
    const FIRST_CAPACITY: usize = 40;

    pub fn new(shards: usize, lease: Lease<'a>) -> Self {
        Self {
            bins: (0..shards)
                .map(|_| Bin { probes: Vec::with_capacity(Self::FIRST_CAPACITY), is_new: Vec::new() })
                .collect(),
            stale_children: Stale::NONE,
            stale_keys: Stale::NONE,
            tally: Tally::EMPTY,
            children: Piece { states: Vec::with_capacity(Self::FIRST_CAPACITY), ..Piece::default() },
            origins: Vec::with_capacity(Self::FIRST_CAPACITY),
            is_new: Vec::new(),
            granted: Vec::with_capacity(Self::FIRST_CAPACITY),
            lease,
        }
    }

    /// Expands the first nodes of `layer`, which lie at `depth`, until it holds a load of `most`.
    pub fn stage<B: Bound<P>, R: Pruning<P>, I: Identity<P, Key = K>>(
        &mut self,
        rules: &Rules<P, B, R, I>,
        (layer, depth): (&Layer<P::State, P::Move>, u64),
        most: usize,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        const SMALL_CHILD: usize = 32;
        let load = |children: &Piece<P::State, _>| {
            children.states.len().max((size_of_val(&*children.states) + children.heap_bytes) / SMALL_CHILD)
        };
        self.stale_children.extend(self.children.states.drain(..));
        self.children.clear();
        self.origins.clear();
        let Self { children, origins, lease, stale_children: stale, .. } = self;
        let mut tally = Tally::EMPTY;
        'parents: for Run { states, lasts } in layer.runs(0..layer.len().min(u32::MAX as usize)) {
            for (at, state) in states.iter().enumerate() {
                states.get(at + PARENTS_AHEAD).into_iter().for_each(prefetch_owned);
                let mut stager = Stager {
                    walk: &rules.walk,
                    parent: (state, &rules.walk.memo(state)),
                    allowance: rules.most - depth - 1,
                    origin: (tally.expanded as u32, 0),
                    least_cut: tally.least_cut,
                    children,
                    origins,
                    stale,
                    meter,
                    lease,
                };
                rules.walk.expand(state, lasts.get(at), &mut stager);
                let (offered, least_cut) = (u64::from(stager.origin.1), stager.least_cut);
                tally.add(Tally { expanded: 1, offered, load: 0, least_cut });
                meter.count_children::<P::State>(offered)?;
                if load(children) >= most {
                    break 'parents;
                }
            }
        }
        let least_cut = tally.least_cut.saturating_add(depth + 1);
        self.tally = Tally { load: tally.offered.max(load(children) as u64), least_cut, ..tally };
        // A child may be cloned, and its key is taken to own as much as it does.
        let copies = children.heap_bytes * (1 + usize::from(needs_drop::<K>()));
        let staged = origins.capacity() * (size_of::<Probe<K>>() + 4 * size_of::<u32>());
        lease.cover(children.bytes() + copies + staged)?;
        self.address(rules.walk.puzzle, &rules.identity);
        Ok(())
    }

    /// Puts each child's key in the bin of its shard.
    fn address<I: Identity<P, Key = K>>(&mut self, puzzle: &P, identity: &I) {
        let Self { bins, children, stale_keys, .. } = self;
        let is_shared = bins.len() > 1;
        for Bin { probes, .. } in &mut *bins {
            let len = probes.len();
            stale_keys.extend(probes.drain(..).map(|probe| probe.key));
            // Another core has read these lines. A fill takes them back many times faster than the
            // scattered writes below would.
            if is_shared {
                probes.spare_capacity_mut()[..len].fill_with(MaybeUninit::zeroed);
            }
        }
        let probes = children.states.iter().enumerate().map(|(at, child)| {
            stale_keys.drop_one();
            identity.identify(puzzle, child, at as u32)
        });
        match &mut bins[..] {
            [only] => only.probes.extend(probes.map(|(_, probe)| probe)),
            bins => probes.for_each(|(code, probe)| bins[shard_of(code, bins.len())].probes.push(probe)),
        }
    }

    /// Lists the children that the shards found to be new, and returns how many there are.
    pub fn list_granted(&mut self) -> usize {
        let Self { bins, is_new, granted, origins, .. } = self;
        granted.clear();
        if let [only] = &bins[..] {
            only.granted().for_each(|some| granted.extend(some.map(|at| at as u32)));
            return granted.len();
        }
        is_new.clear();
        is_new.resize(origins.len().next_multiple_of(64), 0);
        for bin in bins {
            bin.granted().flatten().for_each(|at| is_new[bin.probes[at].ticket as usize] = 1);
        }
        for (first, flags) in (0..).step_by(64).zip(is_new.as_chunks().0) {
            granted.extend(ones(packed(flags)).map(|at| first + at as u32));
        }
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
    ) {
        let Self { granted, children: Piece { states, lasts, .. }, origins, .. } = self;
        let kept = granted.iter().map(|&at| at as usize);
        if let Some(segment) = segment {
            let origins = kept.clone().map(|at| origins[at]);
            segment.extend(
                origins.map(|(parent, choice)| Link { parent: first_parent + u64::from(parent), choice }),
            );
        }
        if !lasts.is_empty() {
            piece.lasts.extend(kept.clone().map(|at| lasts[at].clone()));
        }
        piece.heap_bytes += kept.clone().map(|at| puzzle.heap_bytes(&states[at])).sum::<usize>();
        // Cloning leaves the children's own memory to the next children: a small pool that stays in this
        // core's cache.
        piece.states.extend(kept.map(|at| {
            spent.drop_one();
            states[at].clone()
        }));
        spent.0.truncate(states.len());
    }
}

/// A bit for each of 64 zeros and ones.
#[inline(always)]
fn packed(flags: &[u8; 64]) -> u64 {
    let eight_bits = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |bits, flags| bits << 8 | eight_bits(flags))
}

/// States or keys that wait to be dropped, one for each that is made. An allocator is quickest at
/// handing back the block that this thread has just freed.
pub(super) struct Stale<S>(Vec<S>);

impl<S: Hash> Stale<S> {
    pub const NONE: Self = Self(Vec::new());

    #[inline(always)]
    pub fn extend(&mut self, states: impl IntoIterator<Item = S>) {
        if needs_drop::<S>() {
            self.0.extend(states);
        }
    }

    #[inline(always)]
    fn drop_one(&mut self) {
        if needs_drop::<S>() {
            self.0.pop();
            self.0.get(self.0.len().wrapping_sub(CHILDREN_AHEAD)).into_iter().for_each(reclaim_owned);
        }
    }
}

/// Receives the children of one node.
struct Stager<'s, 'w, 'm, 'l, P: Puzzle, B: Bound<P>, R> {
    walk: &'s Walk<'w, P, B, R>,
    parent: (&'s P::State, &'s B::Memo),
    /// The moves that a child has left.
    allowance: u64,
    origin: (u32, u32),
    least_cut: u64,
    children: &'s mut Piece<P::State, P::Move>,
    origins: &'s mut Vec<(u32, u32)>,
    stale: &'s mut Stale<P::State>,
    meter: &'s mut Meter<'m>,
    lease: &'s mut Lease<'l>,
}

impl<P: Puzzle, B: Bound<P>, R: Pruning<P>> Successors<P> for Stager<'_, '_, '_, '_, P, B, R> {
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, build: impl FnOnce(&P::Move) -> P::State) {
        if !self.meter.allows_child::<P::State>(|| self.lease.cover(2 * self.children.heap_bytes)) {
            return;
        }
        self.stale.drop_one();
        let origin = self.origin;
        self.origin.1 += 1;
        let state = match self.walk.child(self.parent, &mv, self.allowance, build) {
            Ok((state, _, estimate)) if estimate <= self.allowance => state,
            Ok((.., estimate)) | Err(estimate) => return self.least_cut = self.least_cut.min(estimate),
        };
        self.origins.push(origin);
        self.children.heap_bytes += self.walk.puzzle.heap_bytes(&state);
        self.children.states.push(state);
        if self.walk.pruning.is_some() {
            self.children.lasts.push(mv);
        }
    }
}

//! Breadth-first layers, under `bfs`, `bidirectional` and the census.
//!
//! Each layer is kept in move order at any thread count, so the first path to reach a key is the
//! first shortest one. That is also what makes move pruning sound together with duplicate detection.

mod audit;
mod crew;
mod forget;
mod identity;
mod ledger;
mod opening;
mod packed;
mod progress;
mod scout;
mod share;
mod stale;
mod unrolled;

use std::hash::Hash;
use std::sync::Arc;

use smallvec::SmallVec;

pub(crate) use audit::ByHash;
pub(crate) use identity::{ByKey, ByRank, ByState, Identity, is_dense_better};
pub(crate) use opening::{Opened, Opening};
pub(crate) use packed::ByPackedKey;
use progress::{Progress, Tally};
pub(crate) use scout::Scouted;
use share::Share;
use stale::Stale;
pub(crate) use unrolled::position;

use crate::hints::{Bound, DEAD, Pruning};
use crate::puzzle::Puzzle;
use crate::search::{Lease, Limit, Meter, MovesOnly, Search, Solution, Walk};
use crate::store::{Empties, Forecast, Layer, Piece, Segment, Trail, Visited, fetched, shard_of};

/// The bytes of a piece that a lone thread fills.
const PIECE_BYTES: usize = 1 << 16;
/// Each share has a bin for each shard.
const MOST_SHARDS: usize = 64;

/// Picks the first wanted state out of some new ones.
pub(crate) type Spot<'s, S> = &'s (dyn Fn(&[S]) -> Option<usize> + Sync);

#[derive(Clone, Copy)]
enum Halt {
    Limit(Limit),
    Spotted(u64),
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub(crate) struct Rules<'a, P, B, R, I> {
    pub walk: Walk<'a, P, B, R>,
    pub identity: I,
    /// The deepest layer that may be made.
    pub most: u64,
}

/// The newest layer, and the way back from every node.
struct Found<'a, P: Puzzle> {
    layer: Layer<P::State, P::Move>,
    /// `None` if no path will be asked for.
    trail: Option<Trail>,
    /// Nodes in all layers, which is the number of the next.
    nodes: u64,
    /// What an archive held when the newest layer began. It stands for what is left of the layer before.
    archived_bytes: usize,
    lease: Lease<'a>,
}

impl<P: Puzzle> Found<'_, P> {
    fn begin_piece(&mut self, nodes: usize) {
        self.layer.push(Piece { states: Vec::with_capacity(nodes), ..Piece::default() });
        self.trail.iter_mut().for_each(|trail| trail.push(Segment::with_capacity(nodes)));
    }

    /// Numbers the `len` newest nodes, and accounts for them and for the rest of the layer before.
    #[inline]
    fn note(&mut self, len: usize, spotted: Option<usize>, unexpanded_bytes: usize) -> Result<(), Halt> {
        if let Some(at) = spotted {
            return Err(Halt::Spotted(self.nodes + at as u64));
        }
        self.nodes += len as u64;
        let layers = unexpanded_bytes.max(self.archived_bytes) + self.layer.bytes();
        Ok(self.lease.set(layers + self.trail.as_ref().map_or(0, Trail::bytes))?)
    }
}

/// The buffers that one thread keeps from layer to layer.
#[repr(align(128))]
struct Hand<'a, P: Puzzle, K> {
    shares: Vec<Share<'a, P, K>>,
    /// States that have been expanded.
    spent: Stale<P::State>,
    /// What it has kept of other threads' bins, for its own next ones.
    empties: Vec<Empties<K>>,
}

impl<'a, P: Puzzle, K: Hash> Hand<'a, P, K> {
    const EMPTY: Self = Self { shares: Vec::new(), spent: Stale::NONE, empties: Vec::new() };

    /// Makes sure that it has so many shares, each with a bin for so many shards.
    #[inline]
    fn hold(&mut self, shares: usize, shards: usize, search: &'a Search) {
        self.shares.extend((self.shares.len()..shares).map(|_| Share::new(shards, search.lease())));
    }
}

pub(crate) struct Layers<'a, P: Puzzle, B, R, I: Identity<P>> {
    rules: Rules<'a, P, B, R, I>,
    search: &'a Search<'a>,
    meter: Meter<'a>,
    seen: SmallVec<I::Set<'a>, 1>,
    hands: Vec<Hand<'a, P, I::Key>>,
    found: Found<'a, P>,
    /// The buffers of the layer before, to be reused.
    spare: Piece<P::State, P::Move>,
    /// The starts, less duplicates.
    roots: SmallVec<&'a P::State, 1>,
    progress: Progress,
}

impl<'a, P: Puzzle, B: Bound<P>, R: Pruning<P>, I: Identity<P>> Layers<'a, P, B, R, I> {
    #[inline]
    pub fn new(
        rules: Rules<'a, P, B, R, I>,
        starts: &'a [P::State],
        search: &'a Search,
    ) -> Result<Self, Limit> {
        let mut seen = rules.identity.empty_set(search)?;
        let (mut layer, mut lease) = (Layer::default(), search.lease());
        let mut roots = SmallVec::<&P::State, 1>::new();
        for some in starts.chunks(search.grain().div_ceil(16)) {
            let bin = rules.identity.admit(rules.walk.puzzle, some, &mut seen, &mut lease)?;
            let new = bin.granted().flatten().map(|at| &some[at]);
            roots.extend(new.filter(|start| rules.walk.fresh_estimate(start) != DEAD));
        }
        layer.open.heap_bytes = roots.iter().map(|root| rules.walk.puzzle.heap_bytes(root)).sum();
        lease.add(roots.len() * size_of::<P::State>() + layer.open.heap_bytes)?;
        layer.open.states.extend(roots.iter().copied().cloned());
        let progress = Progress::at_starts(layer.len());
        let trail = Some(Trail::default());
        let found = Found { nodes: layer.len() as u64, layer, trail, archived_bytes: 0, lease };
        Ok(Self {
            rules,
            search,
            meter: search.meter(),
            seen: SmallVec::inline([seen]),
            hands: Vec::new(),
            found,
            spare: Piece::default(),
            roots,
            progress,
        })
    }

    /// Saves the byte a state that [`path_to`](Self::path_to) needs.
    pub fn forget_paths(&mut self) {
        self.found.trail = None;
    }

    /// Whether threads have begun to share the work.
    fn is_split(&self) -> bool {
        self.seen.len() > 1
    }

    pub fn is_in_doubt(&self) -> bool {
        self.rules.identity.is_in_doubt()
    }

    pub fn depth(&self) -> u64 {
        self.progress.depth
    }

    pub fn layer(&self) -> &Layer<P::State, P::Move> {
        &self.found.layer
    }

    /// The nodes of all layers so far.
    pub fn nodes(&self) -> u64 {
        self.found.nodes
    }

    /// No solution through a node that is still unexpanded, or was cut, is shorter than this.
    pub fn least_cut(&self) -> u64 {
        self.progress.least_cut()
    }

    /// The number of the first node of the newest layer whose state is wanted.
    pub fn find(&self, wanted: impl Fn(&P::State) -> bool) -> Option<u64> {
        Some(self.nodes() - self.layer().len() as u64 + self.layer().states().position(wanted)? as u64)
    }

    pub fn can_advance(&self) -> bool {
        self.progress.can_advance(self.rules.most)
    }

    /// Waking a thread takes a grain to repay, and splitting the set another.
    fn threads_for(&self, children: u64) -> usize {
        let is_repaid = match children / self.meter.grain() {
            0 => false,
            _ if self.is_split() => true,
            // Bitmaps are cheap to split, but layers so narrow gain little each.
            1 => self.seen[0].bitmap_bytes().is_some() && self.meter.threads_earned(children) >= 2.0,
            _ => self.meter.threads_earned(children) >= 1.0,
        };
        if is_repaid { self.search.threads() } else { 1 }
    }

    /// Makes the next layer. If `spot` picks a node, it stops there and returns the node's number.
    pub fn advance_until(&mut self, spot: Spot<P::State>) -> Result<Option<u64>, Limit> {
        // Where layers grow slowly, room for the whole of one is little to waste.
        let is_slow = (1.0..1.25).contains(&self.progress.expected_growth());
        self.expand(if is_slow { Forecast::Rising } else { Forecast::AtMost }, spot)
    }

    /// As [`advance_until`](Self::advance_until), where `spot` is not expected to pick any.
    pub fn advance_unless(&mut self, spot: Spot<P::State>) -> Result<Option<u64>, Limit> {
        self.expand(
            if self.progress.expected_growth() < 1.0 { Forecast::Falling } else { Forecast::Rising },
            spot,
        )
    }

    /// Makes the whole next layer.
    pub fn advance(&mut self) -> Result<(), Limit> {
        self.advance_unless(&|_| None).map(drop)
    }

    fn expand(
        &mut self,
        forecast: fn(usize) -> Forecast,
        spot: Spot<P::State>,
    ) -> Result<Option<u64>, Limit> {
        let (search, children) = (self.search, self.progress.expected_children());
        let is_shared = self.threads_for(children) > 1
            && (self.is_split() || self.seen[0].can_split())
            && search.crew() > 1;
        if is_shared && !self.is_split() {
            self.seen = self.seen.remove(0).split(search.crew().min(MOST_SHARDS))?.into();
            self.hands.clear();
        }
        self.turn_archive();
        let each = forecast(self.progress.expected_nodes() / self.seen.len());
        let next = Layer::reusing(std::mem::take(&mut self.spare));
        let mut layer = std::mem::replace(&mut self.found.layer, next);
        let tally = if is_shared {
            self.expand_together(&mut layer, &|shard| shard.expect(each), spot)
        } else {
            self.seen.iter_mut().try_for_each(|shard| shard.expect(each))?;
            self.expand_alone(&mut layer, spot)
        };
        if tally.is_ok() {
            self.spare = layer.open
        } else {
            self.dispose(layer, None::<()>)
        }
        match tally {
            Ok(tally) => self.progress.advance(tally, self.layer().len()),
            Err(Halt::Spotted(node)) => return Ok(Some(node)),
            Err(Halt::Limit(limit)) => return Err(limit),
        }
        self.hands.iter_mut().try_for_each(|hand| hand.spent.drop_reserve(search))?;
        Ok(None)
    }

    /// Takes the steps of a [crew](crew) in turn, with one share that stays in the nearest cache.
    fn expand_alone(
        &mut self,
        layer: &mut Layer<P::State, P::Move>,
        spot: Spot<P::State>,
    ) -> Result<Tally, Halt> {
        let mut tally = Tally::EMPTY;
        let Self { rules, search, meter, seen, hands, found, progress, .. } = self;
        if hands.is_empty() {
            hands.push(Hand::EMPTY);
        }
        hands[0].hold(1, seen.len(), search);
        let Hand { shares, spent, empties } = &mut hands[0];
        // Long stretches keep more misses in flight, but a small search must not run far past its goal.
        let (share, most) = (&mut shares[0], (found.nodes as usize / 8 + 32).min(search.grain().div_ceil(4)));
        let first_node = found.nodes - layer.len() as u64;
        while layer.len() > 0 {
            share.stage(rules, (layer, progress.depth), most, empties, meter)?;
            seen.iter_mut().zip(&mut share.bins).try_for_each(|(shard, bin)| shard.admit(bin))?;
            let len = share.list_granted();
            if found.layer.open.bytes() >= PIECE_BYTES && found.layer.open.is_short_of(len) {
                found.begin_piece(PIECE_BYTES.div_ceil(size_of::<P::State>().max(1)));
            }
            let (piece, segment) = (&mut found.layer.open, found.trail.as_mut().map(|trail| &mut trail.open));
            let before = piece.states.len();
            share.gather(rules.walk.puzzle, first_node + tally.expanded, piece, segment, spent)?;
            let spotted = spot(&piece.states[before..]);
            if let Some(archive) = rules.identity.archive() {
                let piece = Arc::new(std::mem::take(piece));
                archive.shelve(&share.bins[0], Arc::clone(&piece));
                share.audit(archive);
                found.layer.push_closed(piece);
            }
            tally.add(share.tally);
            layer.pass(share.tally.expanded as usize, |piece| spent.extend(piece.states));
            found.note(len, spotted, layer.bytes())?;
        }
        Ok(tally)
    }

    /// The position of the first of `states` that has been seen.
    pub fn first_seen(&self, states: &[P::State]) -> Option<usize> {
        let bin = self.rules.identity.bin_of(self.rules.walk.puzzle, states);
        let shard = |code| &self.seen[shard_of(code, self.seen.len())];
        fetched(&bin.codes, |&code| shard(code).prefetch(code))
            .position(|(at, &code)| shard(code).contains(&bin, at))
    }

    /// The first shortest path to a node.
    pub fn path_to(&self, node: u64) -> Solution<P> {
        let mut choices = SmallVec::<u32, 32>::new();
        let trail = self.found.trail.as_ref().expect("paths are kept");
        let start =
            self.roots[trail.trace(self.roots.len() as u64, node, |choice| choices.push(choice)) as usize];
        let walk = &self.rules.walk;
        let empty = Solution::new(start.clone(), Vec::with_capacity(choices.len() + 1), start.clone(), 0);
        choices.iter().rfold(empty, |path, &choice| {
            let (mut position, mut chosen) = (0, None);
            let choose = |mv| {
                if position == choice {
                    chosen = Some(mv);
                }
                position += 1;
            };
            walk.expand(path.end(), path.moves().last(), &mut MovesOnly(choose));
            path.then(walk.puzzle, chosen.expect("a state has the same moves each time; run the checker"))
        })
    }
}

impl<P: Puzzle, B, R, I: Identity<P>> Drop for Layers<'_, P, B, R, I> {
    fn drop(&mut self) {
        self.unshelve();
        let (layer, shards) = (std::mem::take(&mut self.found.layer), std::mem::take(&mut self.seen));
        if self.hands.len() < 2 {
            return self.search.dispose((layer, shards, std::mem::take(&mut self.hands)));
        }
        let hands: Vec<_> = self.hands.iter_mut().map(|hand| std::mem::replace(hand, Hand::EMPTY)).collect();
        self.dispose(layer, shards.into_iter().zip(hands));
    }
}

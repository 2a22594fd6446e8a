//! Takes the children of a best-first search into its nodes and its open list.

use std::hash::Hash;
use std::mem::needs_drop;

use super::nodes::{NO_PARENT, Node, Nodes};
use super::parents::Parents;
use crate::cpu::Beside;
use crate::hints::Rank;
use crate::puzzle::Puzzle;
use crate::search::{Lease, Limit, Search};
use crate::store::{DenseIndex, Index, Open, OpenList, Recent, first_capacity, hash, reserve_long};

const MOST_WAITING_BYTES: usize = 1 << 16;
/// A dense index is read with no prefetch, so it must fit a cache.
const LARGEST_DENSE_INDEX: u64 = 1 << 22;

/// A way to a state that may be new, or better than the one known.
#[derive(Clone)]
pub(super) struct Child<S> {
    pub state: S,
    /// Its hash or its rank, once it has been screened.
    pub code: u64,
    pub parent: u32,
    pub distance: u64,
    pub priority: u64,
}

/// Takes children in batches, so that their cache misses overlap.
pub(super) struct Store<'a, P: Puzzle, K, F, R> {
    puzzle: &'a P,
    key_of: F,
    /// A rank of the same keys, and the index that replaces hashing once the search is large enough.
    rank: Option<R>,
    dense: Option<DenseIndex<'a>>,
    pub nodes: Nodes<P::State>,
    pub open: OpenList,
    /// If it is there, a child that is only as near as before still counts.
    pub parents: Option<Parents>,
    waiting: Vec<Child<P::State>>,
    /// What they own.
    waiting_bytes: usize,
    recent: Recent<'a, K>,
    /// While there are fewer nodes than this, they have room and lie in a cache, so no child need wait.
    at_once_below: usize,
    /// Whether a shorter path to a known node reopens it.
    reopens: bool,
    /// Whether nodes must be found after a limit has stopped the search.
    pub outlives_a_stop: bool,
    pub lease: Lease<'a>,
}

impl<'a, P: Puzzle, K: Clone + Eq + Hash, F: Fn(&P::State) -> K, R: Rank<P>> Store<'a, P, K, F, R> {
    pub fn new(puzzle: &'a P, (key_of, rank): (F, Option<R>), reopens: bool, search: &'a Search) -> Self {
        Self {
            puzzle,
            key_of,
            rank: rank.filter(|rank| rank.size() <= LARGEST_DENSE_INDEX),
            dense: None,
            nodes: Nodes { list: Vec::new(), high: Vec::new(), index: Index::EMPTY },
            open: OpenList::new(),
            parents: None,
            waiting: Vec::new(),
            waiting_bytes: 0,
            recent: Recent::new(search),
            at_once_below: 0,
            reopens,
            outlives_a_stop: false,
            lease: search.lease(),
        }
    }

    /// Takes a child, to be settled later unless the search is small.
    #[inline(always)]
    pub fn offer(&mut self, child: Child<P::State>) {
        if !needs_drop::<P::State>() && self.nodes.len() < self.at_once_below {
            let Child { state, parent, distance, priority, .. } = child;
            self.add_at_once(state, parent, distance, priority);
        } else {
            self.waiting_bytes += self.puzzle.heap_bytes(&child.state);
            self.waiting.push(child);
        }
    }

    /// Inlined, it would slow the expansions of a large search. Its arguments fit registers.
    #[inline(never)]
    fn add_at_once(&mut self, state: P::State, parent: u32, distance: u64, priority: u64) {
        let code = hash(&(self.key_of)(&state));
        self.add(Child { state, code, parent, distance, priority })
            .expect("only what a state owns is leased");
    }

    /// Gives the waiting children their codes. Most duplicates are of keys that were reached a moment ago,
    /// and those it drops with no cache miss.
    #[inline]
    fn screen(&mut self) {
        let Self { waiting, key_of, recent, .. } = self;
        match (&self.rank, &mut self.dense, recent.noter()) {
            (Some(rank), Some(dense), _) => retain_improving(waiting, |state, distance| {
                let index = rank.rank(state);
                (index, dense.offer(index, distance))
            }),
            (.., Some(mut note)) => retain_improving(waiting, |state, distance| {
                let key = key_of(state);
                let hash = hash(&key);
                (hash, note(hash, key, distance))
            }),
            _ => waiting.iter_mut().for_each(|child| child.code = hash(&key_of(&child.state))),
        }
    }

    /// Settles the waiting children if they take much memory.
    #[inline(always)]
    pub fn settle_if_due(&mut self) -> Result<(), Limit> {
        let is_due = size_of_val(&*self.waiting) + self.waiting_bytes > MOST_WAITING_BYTES;
        if is_due { self.puzzle.beside(|| self.settle()) } else { Ok(()) }
    }

    /// Adds the waiting children that are new, and reopens those that now have a shorter path.
    #[inline]
    pub fn settle(&mut self) -> Result<(), Limit> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        self.screen();
        self.make_room()?;
        let mut waiting = std::mem::take(&mut self.waiting);
        if self.dense.is_none() {
            self.nodes.prefetch_matches(waiting.iter().map(|child| child.code));
        }
        let (passed, mut missed) = (waiting.len(), 0);
        for child in waiting.drain(..) {
            missed += usize::from(!self.add(child)?);
        }
        (self.waiting, self.waiting_bytes) = (waiting, 0);
        // Either shortcut would drop a child that is only as near as before.
        if self.dense.is_some() || self.parents.is_some() {
            return Ok(());
        }
        let Nodes { list, index, .. } = &self.nodes;
        if !needs_drop::<P::State>() && list.len() < self.lease.search().grain() {
            self.at_once_below = list.capacity().min(list.len() + index.room());
        } else {
            self.recent.fit((passed, missed), list.len(), || (self.key_of)(&list[0].state));
        }
        self.index_by_rank()
    }

    /// Stops hashing, if there is a rank and the search has grown to repay it. No child may be waiting.
    fn index_by_rank(&mut self) -> Result<(), Limit> {
        let search = self.lease.search();
        // Clearing 64 slots costs about as much as hashing one node.
        if let Some(rank) = self.rank.as_ref().filter(|rank| self.nodes.len() as u64 >= rank.size() / 64)
            && search.can_spare(rank.size() as usize * DenseIndex::BYTES_AN_INDEX)
        {
            let dense = self.dense.insert(DenseIndex::new(rank.size() as usize, search)?);
            self.nodes
                .iter()
                .enumerate()
                .for_each(|(node, (state, _))| _ = dense.find_or_add(rank.rank(state), node));
            self.lease.remove(std::mem::replace(&mut self.nodes.index, Index::EMPTY).bytes());
            (self.recent, self.at_once_below) = (Recent::new(search), 0);
        }
        Ok(())
    }

    /// Returns whether the child was new, or nearer than before.
    #[inline(always)]
    fn add(&mut self, child: Child<P::State>) -> Result<bool, Limit> {
        let Self { key_of, nodes, parents, lease, .. } = self;
        let Child { state, code, parent, distance, priority } = child;
        let node = Node { state, parent, distance: distance as u32 };
        let known = match self.dense.as_mut().filter(|_| self.rank.is_some()) {
            Some(dense) => dense.find_or_add(code, nodes.len()),
            None => {
                let found = nodes.find_hashed(code, &node.state, &*key_of);
                found.map_err(|vacancy| nodes.index.push(vacancy, code)).ok()
            }
        };
        let number = match known {
            Some(known) if self.reopens && distance < nodes.distance(known) => {
                nodes.list[known] = node;
                known
            }
            Some(known) => {
                if let Some(parents) = parents.as_mut().filter(|_| distance == nodes.distance(known)) {
                    parents.add(known, parent);
                }
                return Ok(false);
            }
            None => {
                let bytes = self.puzzle.heap_bytes(&node.state);
                nodes.list.push(node);
                if needs_drop::<P::State>() {
                    lease.add(bytes)?;
                }
                nodes.list.len() - 1
            }
        };
        if distance > u32::MAX.into() || number < nodes.high.len() {
            nodes.high.resize(nodes.high.len().max(number + 1), 0);
            nodes.high[number] = (distance >> 32) as u32;
        }
        parents.iter_mut().for_each(|parents| parents.begin(number, parent));
        self.open.push(priority, Open { node: number as u32, version: distance as u32 });
        Ok(true)
    }

    fn make_room(&mut self) -> Result<(), Limit> {
        let Self { key_of, nodes: Nodes { list, high, index }, parents, waiting, lease, .. } = self;
        let len = list.len() + waiting.len();
        if len >= NO_PARENT as usize {
            return Err(Limit::Memory);
        }
        let first = if list.is_empty() { first_capacity::<P::State>() } else { 0 };
        reserve_long(list, waiting.len().max(first), lease)?;
        parents.iter_mut().try_for_each(|parents| parents.reserve(waiting.len(), lease))?;
        if !high.is_empty() {
            lease.reserve(high, len - high.len())?;
        }
        if self.dense.is_none() && index.room() < waiting.len() {
            if !self.outlives_a_stop {
                lease.remove(std::mem::replace(index, Index::EMPTY).bytes());
            }
            let grown = Index::of(list.len(), waiting.len(), |node| hash(&key_of(&list[node].state)), lease)?;
            lease.remove(std::mem::replace(index, grown).bytes());
        }
        Ok(())
    }
}

/// Keeps, with no branch, the children that may be nearer than the least distance known. `note` takes a
/// state's distance, and returns its code and the least distance before, or `u32::MAX`.
#[inline(always)]
fn retain_improving<S: Clone>(children: &mut Vec<Child<S>>, mut note: impl FnMut(&S, u32) -> (u64, u32)) {
    let (mut kept, all) = (0, &mut children[..]);
    for at in 0..all.len() {
        // A distance too great to note is as good as unknown.
        let distance = u32::try_from(all[at].distance).unwrap_or(u32::MAX);
        let (code, known) = note(&all[at].state, distance);
        if needs_drop::<S>() {
            all.swap(kept, at)
        } else {
            all[kept] = all[at].clone()
        }
        all[kept].code = code;
        kept += usize::from((distance < known) | (known == u32::MAX));
    }
    children.truncate(kept);
}

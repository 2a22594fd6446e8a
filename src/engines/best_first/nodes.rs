//! The nodes of a best-first search.

use std::hash::Hash;

use crate::store::{Index, Vacancy, hash, prefetch};

/// A start's parent.
pub(super) const NO_PARENT: u32 = u32::MAX;

pub(super) struct Node<S> {
    pub state: S,
    pub parent: u32,
    /// The low half of the least distance known from a start.
    pub distance: u32,
}

/// One node for each key reached. The table holds only their numbers, and keys are recomputed.
pub(crate) struct Nodes<S> {
    pub(super) list: Vec<Node<S>>,
    /// The high halves of the distances, as far as any is not zero.
    pub(super) high: Vec<u32>,
    pub(super) index: Index,
}

impl<S: Eq> Nodes<S> {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    #[inline(always)]
    pub fn state(&self, node: usize) -> &S {
        &self.list[node].state
    }

    #[inline(always)]
    pub fn distance(&self, node: usize) -> u64 {
        u64::from(self.high.get(node).copied().unwrap_or(0)) << 32 | u64::from(self.list[node].distance)
    }

    /// Each state with its distance, by number.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&S, u64)> {
        (0..self.len()).map(|node| (self.state(node), self.distance(node)))
    }

    pub fn find<K: Eq + Hash>(&self, state: &S, key_of: impl Fn(&S) -> K) -> Option<usize> {
        self.find_hashed(hash(&key_of(state)), state, key_of).ok()
    }

    /// A key may be dear to make, and equal states need none.
    #[inline(always)]
    pub(super) fn find_hashed<K: Eq>(
        &self,
        hash: u64,
        state: &S,
        key_of: impl Fn(&S) -> K,
    ) -> Result<usize, Vacancy> {
        let matches = |held: &S| held == state || key_of(held) == key_of(state);
        self.index.find(hash, |node| matches(self.state(node)))
    }

    /// Starts fetching the slots of these hashes, and in a large search the nodes that they name.
    #[inline]
    pub(super) fn prefetch_matches(&self, hashes: impl Iterator<Item = u64> + Clone) {
        const CACHED_BYTES: usize = 16 << 20;
        hashes.clone().for_each(self.index.fetcher());
        if size_of_val(&*self.list) > CACHED_BYTES {
            hashes
                .filter_map(|hash| self.index.find(hash, |_| true).ok())
                .for_each(|node| self.prefetch(node as u32));
        }
    }

    /// The states from a start to `node`.
    pub fn path_to(&self, node: usize) -> Vec<&S> {
        let backwards =
            std::iter::successors(self.list.get(node), |node| self.list.get(node.parent as usize));
        let mut path: Vec<_> = backwards.map(|node| &node.state).collect();
        path.reverse();
        path
    }

    #[inline(always)]
    pub fn prefetch(&self, node: u32) {
        prefetch(self.list.as_ptr().wrapping_add(node as usize));
    }
}

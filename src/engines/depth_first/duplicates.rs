//! One thread's use of the transposition table, kept to where it pays.

use std::hash::Hash;

use super::block::owned_by;
use super::stack::Node;
use crate::puzzle::Puzzle;
use crate::search::Search;
use crate::store::{Added, Stamp, Transpositions, hash};

/// Nearer the depth limit than this, searching a node again is always cheaper than looking it up.
const LEAST_MARGIN: u64 = 2;
/// The margin is reconsidered after this many nodes.
const SAMPLE: u64 = 1 << 15;

pub(super) struct Duplicates<K> {
    /// Nodes with fewer moves left than this are not looked up.
    pub margin: u64,
    pub added: Added,
    /// Nodes left before the table is used: tiny searches are faster without.
    warm_up: usize,
    nodes: u64,
    lookups: u64,
    hits: u64,
    keys: Vec<(u64, K)>,
}

impl<K: Eq + Hash + Send + Sync> Duplicates<K> {
    #[inline]
    pub fn new(search: &Search) -> Self {
        let warm_up = search.grain() / 256;
        Self {
            margin: LEAST_MARGIN,
            added: Added::default(),
            warm_up,
            nodes: 0,
            lookups: 0,
            hits: 0,
            keys: Vec::new(),
        }
    }

    /// Drops the nodes from position `first` on that need not be searched, and returns what they owned.
    #[inline]
    pub fn drop_from<P: Puzzle<Key = K>, Memo>(
        &mut self,
        puzzle: &P,
        table: &Transpositions<K>,
        (nodes, first): (&mut Vec<Node<P, Memo>>, usize),
        depth: u32,
        stamp: Stamp,
    ) -> usize {
        self.warm_up = self.warm_up.saturating_sub(nodes.len() - first);
        if self.warm_up > 0 {
            return 0;
        }
        self.keys.extend(nodes[first..].iter().map(|node| {
            let key = puzzle.canonical_key(&node.state);
            let hash = hash(&key);
            table.prefetch(hash);
            (hash, key)
        }));
        let mut kept = first;
        for (at, (hash, key)) in (first..).zip(self.keys.drain(..)) {
            if table.admit(hash, key, depth, stamp, &mut self.added) {
                nodes.swap(kept, at);
                kept += 1;
            }
        }
        self.lookups += (nodes.len() - first) as u64;
        self.hits += (nodes.len() - kept) as u64;
        nodes.drain(kept..).map(|node| owned_by(puzzle, &node.state)).sum()
    }

    /// Takes note of more nodes. A lookup costs as much as several cheap nodes, so where hits are
    /// rare the table is left to nodes with larger subtrees, but only until it costs little. It always
    /// keeps the top quarter of the tree, which in time covers any finite puzzle, so the search ends.
    #[inline]
    pub fn reconsider(&mut self, nodes: u64, limit: u64) {
        self.nodes += nodes;
        let Self { nodes, lookups, hits, margin, .. } = *self;
        if nodes < SAMPLE {
            return;
        }
        let (pays, is_cheap) = (hits > lookups / 4, lookups < nodes / 256);
        let is_wasteful = hits < lookups / 8 && lookups > nodes / 64;
        let margin = if pays || is_cheap { margin - 1 } else { margin + u64::from(is_wasteful) };
        self.margin = margin.min(limit / 4 * 3).max(LEAST_MARGIN);
        (self.nodes, self.lookups, self.hits) = (0, 0, 0);
    }
}

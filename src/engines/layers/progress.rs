//! How far a breadth-first search has come, and what that says of its next layer.

use std::time::Duration;

use crate::hints::DEAD;

/// What came of expanding some nodes, besides their children.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    pub expanded: u64,
    pub offered: u64,
    /// The children, with one that is large counted as several.
    pub load: u64,
    pub least_cut: u64,
    /// The time that a crew took to stage them.
    pub took: Duration,
}

impl Tally {
    pub const EMPTY: Self = Self { expanded: 0, offered: 0, load: 0, least_cut: DEAD, took: Duration::ZERO };

    pub fn add(&mut self, other: Self) {
        self.expanded += other.expanded;
        self.offered += other.offered;
        self.load += other.load;
        self.took += other.took;
        self.least_cut = self.least_cut.min(other.least_cut);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Progress {
    /// That of the newest layer.
    pub depth: u64,
    /// What came of the layer before the newest, and the least cut of all layers.
    pub last: Tally,
    len: usize,
    /// The size of the newest layer, as a multiple of the one before.
    pub growth: f64,
    last_growth: f64,
}

impl Progress {
    #[inline]
    pub fn at_starts(len: usize) -> Self {
        let last = Tally { expanded: 1, offered: 1, load: 1, ..Tally::EMPTY };
        Self { depth: 0, last, len, growth: len as f64, last_growth: 1.0 }
    }

    /// Notes that the newest layer has been expanded into one of `len` nodes.
    #[inline]
    pub fn advance(&mut self, tally: Tally, len: usize) {
        let last = Tally { least_cut: tally.least_cut.min(self.last.least_cut), ..tally };
        let growth = len as f64 / tally.expanded as f64;
        *self = Self { depth: self.depth + 1, last, len, growth, last_growth: self.growth };
    }

    /// No solution through a node that is still unexpanded, or was cut, is shorter than this.
    #[inline]
    pub fn least_cut(&self) -> u64 {
        if self.len == 0 { self.last.least_cut } else { self.last.least_cut.min(self.depth + 1) }
    }

    #[inline]
    pub fn can_advance(&self, most: u64) -> bool {
        self.len > 0 && self.depth < most
    }

    /// Growth that is slowing will slow as much again.
    #[inline]
    pub fn expected_growth(&self) -> f64 {
        self.growth * (self.growth / self.last_growth).min(1.0)
    }

    #[inline]
    pub fn expected_children(&self) -> u64 {
        (self.growth * self.last.offered as f64) as u64
    }

    #[inline]
    pub fn expected_nodes(&self) -> usize {
        // One jump in the number of moves says little of the next layer.
        const MOST_FORESEEN_GROWTH: f64 = 16.0;
        let nodes = (self.expected_growth().min(MOST_FORESEEN_GROWTH) * self.len as f64) as u64;
        usize::try_from(nodes.min(self.expected_children())).unwrap_or(usize::MAX)
    }
}

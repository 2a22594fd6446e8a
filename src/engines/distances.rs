//! The distance of every reachable state.

use std::fmt;
use std::hash::Hash;

use super::best_first::{AtGoal, BestFirst, Nodes};
use crate::hints::DEAD;
use crate::puzzle::Puzzle;
use crate::search::{Limit, Objective, Reach, Search, Walk};

/// How far each reachable state is from the nearest start. Symmetric states are all there.
pub struct Distances<S> {
    nodes: Nodes<S>,
    /// Distances up to this one are final.
    settled: u64,
    stopped: Option<Limit>,
}

impl<S: Clone + Eq + Hash> Distances<S> {
    /// The distance of a state, if it was reached.
    pub fn get(&self, state: &S) -> Option<u64> {
        Some(self.nodes.distance(self.find(state)?))
    }

    /// The states of a best path from a start to `state`, both included.
    pub fn path_to(&self, state: &S) -> Option<Vec<&S>> {
        Some(self.nodes.path_to(self.find(state)?))
    }

    /// Each state with its distance, in no stated order.
    pub fn iter(&self) -> impl Iterator<Item = (&S, u64)> {
        self.nodes.iter().filter(|&(_, distance)| distance <= self.settled)
    }

    /// The limit that ended the search early, if one did. The distances given are still exact, but
    /// farther states are missing.
    pub fn stopped(&self) -> Option<Limit> {
        self.stopped
    }

    fn find(&self, state: &S) -> Option<usize> {
        self.nodes.find(state, S::clone).filter(|&node| self.nodes.distance(node) <= self.settled)
    }
}

impl<S: Clone + Eq + Hash + fmt::Debug> fmt::Debug for Distances<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

pub(crate) fn distances<P: Puzzle>(
    puzzle: &P,
    starts: &[P::State],
    objective: Objective,
    search: &Search,
) -> Distances<P::State> {
    let (most, limit) = match search.max_depth() {
        Some(depth) => (depth.min(Reach::UNLIMITED.most), Limit::Depth),
        None => (Reach::in_cost(search).most, Limit::Cost),
    };
    let mut best_first =
        BestFirst::new(Walk::plain(puzzle), (P::State::clone, None::<!>), objective, most, search);
    let ended = best_first.run(starts, AtGoal::Ignore);
    let is_cut = best_first.least_cut != DEAD;
    let (nodes, _lease) = best_first.into_nodes();
    let (settled, stopped) = match ended {
        Ok(_) if is_cut => (most, require_closed(puzzle, &nodes, limit, search).err()),
        Ok(_) => (most, None),
        Err(limit) => (search.stats().depth, Some(limit)),
    };
    Distances { nodes, settled, stopped }
}

/// Fails with `limit` if a state is missing: a move that was cut may lead to one reached otherwise.
fn require_closed<P: Puzzle>(
    puzzle: &P,
    nodes: &Nodes<P::State>,
    limit: Limit,
    search: &Search,
) -> Result<(), Limit> {
    let mut meter = search.meter();
    nodes.iter().rev().try_for_each(|(state, _)| {
        let (mut children, mut is_closed) = (0, true);
        puzzle.successors(state, &mut |_, child| {
            children += 1;
            is_closed &= nodes.find(&child, P::State::clone).is_some();
        });
        if is_closed { meter.count(children) } else { Err(limit) }
    })
}

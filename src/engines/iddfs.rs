//! Iterative deepening.

use super::depth_first::{DepthFirst, Pass, survey};
use super::layers::{Opened, Opening};
use super::require_shortest;
use crate::puzzle::Puzzle;
use crate::search::{Engine, Objective, Outcome, Reach, Search, Solution, Unsupported, Walk};

/// Iterative deepening: depth-first passes to a growing depth. With a bound it is IDA*.
///
/// A transposition table drops duplicates and lets the search prove that a cyclic puzzle has no
/// solution. By default it grows while the memory budget has room, and only then evicts.
/// Where duplicates prove rare, it is consulted only near the top of the tree. With the default table,
/// no bound and no limit on depth, the first hundred states or so are searched breadth first.
#[derive(Clone, Copy, Debug)]
pub struct Iddfs {
    table_bytes: usize,
}

impl Default for Iddfs {
    fn default() -> Self {
        Self::new()
    }
}

impl Iddfs {
    /// With the default table.
    pub const fn new() -> Self {
        Self::with_table(usize::MAX)
    }

    /// With a table of at most this many bytes; zero means none.
    pub const fn with_table(bytes: usize) -> Self {
        Self { table_bytes: bytes }
    }

    /// Deepens from `floor`, which no solution is shorter than, until there is an outcome; or `None` once
    /// `gives_up` says so of the nodes in the last pass and in all passes.
    pub(super) fn deepen<P: Puzzle>(
        &self,
        puzzle: &P,
        starts: &[P::State],
        floor: u64,
        search: &Search,
        gives_up: fn(u64, u64) -> bool,
    ) -> Option<Outcome<Solution<P>>> {
        let reach = Reach::in_moves(puzzle, starts, search);
        let mut limit = match survey(puzzle, starts) {
            Ok(solution) => return Some(Outcome::Solved(solution)),
            Err(estimate) => estimate.max(floor),
        };
        let mut depth_first = DepthFirst::new(self.table_bytes, search);
        let mut last_pass = 0;
        while limit <= reach.most {
            search.prove(limit);
            puzzle.improve_bound(last_pass, search);
            let (walk, before) = (Walk::hinted(puzzle), depth_first.generated());
            let findings = depth_first.pass(&walk, starts, Pass { floor: limit, limit, is_counting: false });
            match (findings.stopped, findings.best) {
                (Some(limit), best) => return Some(search.stop(limit, best)),
                (None, Some(solution)) => return Some(Outcome::Solved(solution)),
                (None, None) => limit = findings.least_cut,
            }
            last_pass = depth_first.generated() - before;
            if limit <= reach.most && gives_up(last_pass, depth_first.generated()) {
                return None;
            }
        }
        Some(search.conclude(reach.exhausted(limit, search)))
    }
}

impl<P: Puzzle> Engine<P> for Iddfs {
    fn name(&self) -> &'static str {
        "iddfs"
    }

    fn solve(
        &self,
        puzzle: &P,
        starts: &[P::State],
        objective: Objective,
        search: &Search,
    ) -> Result<Outcome<Solution<P>>, Unsupported> {
        require_shortest("iddfs", objective)?;
        // With no bound, the first passes only repeat what a table of a few states would hold. Under a limit
        // on depth, the outcome would depend on where the opening happened to pause.
        let mut floor = 0;
        if let [start] = starts
            && self.table_bytes == usize::MAX
            && puzzle.bound().is_none()
            && search.max_depth().is_none()
        {
            let reach = Reach::in_moves(puzzle, starts, search);
            match Opening::explore(puzzle, start, &reach, search.grain() / 128, search) {
                Ok(Opened::Paused(opening)) => floor = opening.floor(),
                Ok(Opened::Ended(found)) => return Ok(search.conclude(Ok(found))),
                Err(limit) => return Ok(search.stop(limit, None)),
            }
        }
        Ok(self.deepen(puzzle, starts, floor, search, |_, _| false).expect("it never gives up"))
    }
}

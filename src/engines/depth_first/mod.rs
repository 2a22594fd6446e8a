//! A depth-first branch-and-bound pass, under `iddfs` and `enumerate`.
//!
//! A pass starts on one thread. If it grows large, the nodes waiting on its stack are split into
//! tasks, numbered in move order. A solution beats another if it is shorter, or as short and from an
//! earlier task, so the answer does not depend on which thread ran what.

mod block;
mod diver;
mod duplicates;
mod stack;
mod tasks;

use std::hash::Hash;

use block::Accounts;
use diver::{Course, Diver, Record};
use stack::{Node, Root};

use crate::hints::{Bound, DEAD, Pruning};
use crate::puzzle::Puzzle;
use crate::search::{Limit, Search, Solution, Walk};
use crate::store::{Stamp, Transpositions};

/// What one pass looks for.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// No solution is shorter than this.
    pub floor: u64,
    /// Longer solutions are cut.
    pub limit: u64,
    /// Whether to count the solutions, rather than find the first shortest.
    pub is_counting: bool,
}

/// What one pass found.
pub(super) struct Findings<P: Puzzle> {
    pub best: Option<Solution<P>>,
    pub goals: u64,
    /// The least length that a cut node could lead to.
    pub least_cut: u64,
    pub stopped: Option<Limit>,
}

/// What lasts from one pass to the next.
pub(super) struct DepthFirst<'a, P: Puzzle, Memo> {
    search: &'a Search<'a>,
    table: Option<Transpositions<'a, P::Key>>,
    diver: Diver<'a, P, Memo>,
}

impl<'a, P: Puzzle, Memo: Clone + Send + Sync> DepthFirst<'a, P, Memo> {
    /// `table_bytes` caps the transposition table; zero means none.
    #[inline]
    pub fn new(table_bytes: usize, search: &'a Search) -> Self {
        let table = (table_bytes > 0).then(|| Transpositions::new(table_bytes, search));
        Self { search, table, diver: Diver::new(search) }
    }

    /// Runs a pass from starts of which none is a goal.
    pub fn pass<B: Bound<P, Memo = Memo>, R: Pruning<P>>(
        &mut self,
        walk: &Walk<'a, P, B, R>,
        starts: &[P::State],
        pass: Pass,
    ) -> Findings<P> {
        let mut task = self.diver.stamp.task + 1;
        if task > u32::MAX / 2 {
            self.table.iter_mut().for_each(Transpositions::clear);
            task = 0;
        }
        self.diver.stamp = Stamp { pass: task, task };
        (self.diver.least_cut, self.diver.goals) = (DEAD, 0);
        let record = Record::new(pass.limit);
        let mut best = None;
        let ended = starts.iter().try_for_each(|start| {
            let mut moves = None;
            let ended = self.search_from(start, walk, pass, &record, &mut moves);
            best = moves.map(|moves| Solution::replay(walk.puzzle, start.clone(), moves)).or(best.take());
            ended
        });
        Findings { best, goals: self.diver.goals, least_cut: self.diver.least_cut, stopped: ended.err() }
    }

    fn search_from<B: Bound<P, Memo = Memo>, R: Pruning<P>>(
        &mut self,
        start: &P::State,
        walk: &Walk<'a, P, B, R>,
        pass: Pass,
        record: &Record,
        best: &mut Option<Vec<P::Move>>,
    ) -> Result<(), Limit> {
        let Self { search, table, diver } = self;
        let course = Course { walk, record, pass };
        let node = Node { state: start.clone(), memo: walk.memo(start), last: None, parent: 0 };
        diver.begin(Root { node, depth: 0, before: None }, &course);
        let mut before = diver.accounts.meter.total();
        loop {
            let ended = diver.dive(&course, table.as_ref(), 2 * diver.accounts.meter.grain());
            *best = diver.found.take().or(best.take());
            ended?;
            make_room(table)?;
            if diver.stack.frames.is_empty() {
                return Ok(());
            }
            // Counting the waiting nodes takes a step for each frame, so it must be earned too.
            let Diver { accounts: Accounts { meter, .. }, stack, stamp, .. } = &*diver;
            if meter.total() - before >= (8 * meter.grain()).max(stack.frames.len() as u64) {
                before = meter.total();
                // A stem that has not branched yet would make a single task.
                let is_shared = search.threads() > 1 && meter.threads_earned(0) >= 1.0;
                if is_shared && stamp.task < u32::MAX / 4 * 3 && stack.waiting() > 1 {
                    return tasks::finish(diver, &course, table, search, best);
                }
            }
        }
    }

    /// The nodes generated so far, by all threads.
    pub fn generated(&self) -> u64 {
        self.diver.accounts.meter.total()
    }
}

#[inline]
fn make_room<K: Eq + Hash + Send + Sync>(table: &mut Option<Transpositions<K>>) -> Result<(), Limit> {
    table.iter_mut().filter(|table| table.is_crowded()).try_for_each(Transpositions::make_room)
}

/// Settles what needs no search: `Ok` is a start that is a goal, and `Err` the least estimate.
pub(super) fn survey<P: Puzzle>(puzzle: &P, starts: &[P::State]) -> Result<Solution<P>, u64> {
    match starts.iter().find(|start| puzzle.is_goal(start)) {
        Some(start) => Ok(Solution::replay(puzzle, start.clone(), Vec::new())),
        None => Err(starts
            .iter()
            .map(|start| Walk::hinted(puzzle).fresh_estimate(start).max(1))
            .min()
            .unwrap_or(DEAD)),
    }
}

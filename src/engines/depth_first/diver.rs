//! One thread's depth-first search, on an explicit stack.
//!
//! It expands a block of nodes of one depth at a time, and then goes on with their children. The nodes
//! of a block do not wait for each other, so the processor overlaps their work and their cache misses;
//! and the nodes of each depth are still made in move order, which is all that the answer rests on.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::block::{Accounts, Block, Yield, owned_by};
use super::duplicates::Duplicates;
use super::stack::{Frame, Node, Root, Stack};
use crate::cpu::Beside;
use crate::hints::{Bound, DEAD, Pruning};
use crate::puzzle::Puzzle;
use crate::search::{Limit, MovesOnly, Search, Walk};
use crate::store::{Stamp, Transpositions};

/// The most children that a block makes.
const WIDEST_BLOCK: u64 = 256;

/// The length and task of the best solution so far, which every thread prunes by.
pub(super) struct Record(AtomicU64);

impl Record {
    /// As if a solution of length `limit` lay after every task.
    pub fn new(limit: u64) -> Self {
        Self(AtomicU64::new(limit << 32 | u64::from(u32::MAX)))
    }

    /// Whether this is the best yet: shorter, or as short and earlier.
    fn offer(&self, length: u64, task: u32) -> bool {
        let entry = length << 32 | u64::from(task);
        entry < self.0.fetch_min(entry, Relaxed)
    }

    /// The longest solution that `task` could still improve it with.
    fn limit_for(&self, task: u32) -> u64 {
        let entry = self.0.load(Relaxed);
        (entry >> 32) - u64::from(task >= entry as u32)
    }
}

/// What all threads of a pass share.
pub(super) struct Course<'c, 'a, P: Puzzle, B, R> {
    pub walk: &'c Walk<'a, P, B, R>,
    pub record: &'c Record,
    pub pass: super::Pass,
}

#[repr(align(128))]
pub(super) struct Diver<'a, P: Puzzle, Memo> {
    pub stack: Stack<P, Memo>,
    pub stamp: Stamp,
    pub least_cut: u64,
    pub goals: u64,
    /// The moves from the root to the best goal that the last call found.
    pub found: Option<Vec<P::Move>>,
    pub accounts: Accounts<'a>,
    pub duplicates: Duplicates<P::Key>,
    limit: u64,
}

impl<'a, P: Puzzle, Memo: Clone> Diver<'a, P, Memo> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        Self {
            stack: Stack::new(),
            stamp: Stamp::default(),
            least_cut: DEAD,
            goals: 0,
            found: None,
            accounts: Accounts { meter: search.meter(), lease: search.lease(), heap_bytes: 0 },
            duplicates: Duplicates::new(search),
            limit: 0,
        }
    }

    /// Makes a root the only node, and says whether searching on can be of any use.
    #[inline]
    pub fn begin<B: Bound<P, Memo = Memo>, R: Pruning<P>>(
        &mut self,
        Root { node, depth, before }: Root<P, Memo>,
        course: &Course<P, B, R>,
    ) -> bool {
        self.stack.clear();
        self.accounts.heap_bytes = owned_by(course.walk.puzzle, &node.state);
        self.stack.arenas[0].push(node);
        self.stack.frames.push(Frame { start: 0, next: 0, end: 1 });
        (self.stack.root_depth, self.stack.before_root) = (depth, before);
        self.refresh(course)
    }

    /// Learns the record, and gives up unless this task, or a later one, could still beat it.
    #[inline]
    fn refresh<B, R>(&mut self, course: &Course<P, B, R>) -> bool {
        self.limit = course.record.limit_for(self.stamp.task);
        let is_useful = self.limit >= course.pass.floor;
        if !is_useful {
            self.stack.clear();
        }
        is_useful
    }

    /// Expands waiting nodes until there are none, about `quota` children have been made, or
    /// the table is crowded.
    #[inline(never)]
    pub fn dive<B: Bound<P, Memo = Memo>, R: Pruning<P>>(
        &mut self,
        course: &Course<P, B, R>,
        table: Option<&Transpositions<P::Key>>,
        quota: u64,
    ) -> Result<(), Limit> {
        self.refresh(course);
        // Where the first solution ends the search, each depth's block may run past it, so together they
        // stay small beside the work done.
        let Self { accounts: Accounts { meter, lease, .. }, limit, .. } = self;
        let affordable = meter.total().saturating_mul(1024) / lease.search().grain() as u64 / (*limit).max(1);
        let is_exhaustive = course.pass.is_counting || course.pass.floor < course.pass.limit;
        let width = affordable.clamp(if is_exhaustive { 32 } else { 1 }, WIDEST_BLOCK);
        let mut made = 0;
        while let Some(&Frame { start, next, end }) = self.stack.frames.last() {
            if next == end {
                self.stack.frames.pop();
                let done = self.stack.arenas[self.stack.frames.len() % 2].drain(start..);
                self.accounts.heap_bytes -=
                    done.map(|node| owned_by(course.walk.puzzle, &node.state)).sum::<usize>();
            } else if made >= quota || made > 0 && table.is_some_and(Transpositions::is_crowded) {
                break;
            } else {
                made += self.expand_block(course, table, width.min(quota))?.max(1);
            }
        }
        self.duplicates.reconsider(made, self.limit);
        self.accounts.lease.set(self.stack.bytes() + self.accounts.heap_bytes)
    }

    /// Expands the next nodes of the deepest frame until about `width` children have been made, and
    /// returns how many were.
    #[inline(always)]
    fn expand_block<B: Bound<P, Memo = Memo>, R: Pruning<P>>(
        &mut self,
        course: &Course<P, B, R>,
        table: Option<&Transpositions<P::Key>>,
        width: u64,
    ) -> Result<u64, Limit> {
        let Self { stack: Stack { arenas: [even, odd], frames, root_depth, before_root }, accounts, .. } =
            self;
        let (walk, level) = (course.walk, frames.len() - 1);
        let (parents, children) = if level % 2 == 0 { (&*even, odd) } else { (&*odd, even) };
        let (depth, first_child) = (u64::from(*root_depth) + level as u64, children.len());
        let block = Block {
            depth,
            limit: self.limit,
            width,
            // A move that stays where it is may be dropped too, which is all that a start can know.
            before_root: (level == 0).then(|| before_root.as_ref().unwrap_or(&parents[0].state)),
            // Other nodes were judged by this same limit when they were made.
            must_judge: level == 0 || self.limit < course.pass.limit,
        };
        let Yield { next, offered, least_cut, goals, goal } =
            walk.puzzle.beside(|| block.expand(walk, parents, frames[level].next, children, accounts));
        frames[level].next = next;
        let counted = accounts.meter.count_children::<P::State>(offered);
        self.least_cut = self.least_cut.min(least_cut);

        if let Some(table) = table.filter(|_| self.limit > depth + self.duplicates.margin) {
            let (nodes, depth) = ((&mut *children, first_child), depth as u32 + 1);
            accounts.heap_bytes -= walk
                .puzzle
                .beside(|| self.duplicates.drop_from(walk.puzzle, table, nodes, depth, self.stamp));
        }
        if children.len() > u32::MAX as usize {
            return Err(Limit::Memory);
        } else if children.len() > first_child {
            frames.push(Frame { start: first_child, next: first_child, end: children.len() });
        }
        match goal {
            Some(_) if course.pass.is_counting => self.goals += goals,
            Some(mv) => self.reach_goal(course, (level, next - 1), mv),
            None => {}
        }
        counted.map(|()| offered)
    }

    #[cold]
    fn reach_goal<B: Bound<P, Memo = Memo>, R: Pruning<P>>(
        &mut self,
        course: &Course<P, B, R>,
        (level, at): (usize, usize),
        mv: P::Move,
    ) {
        if course.record.offer(u64::from(self.stack.root_depth) + level as u64 + 1, self.stamp.task) {
            let earlier = self
                .stack
                .lineage(level, at)
                .take(level)
                .filter_map(|(level, at)| self.stack.node(level, at).last.clone());
            let mut moves = Vec::with_capacity(level + 1);
            moves.extend([mv].into_iter().chain(earlier));
            if course.pass.floor == course.pass.limit {
                self.discount(course.walk, (level, at), &moves);
            }
            moves.reverse();
            self.found = Some(moves);
        }
        self.refresh(course);
    }

    /// The children that were made beside a solution but come after it in move order are taken off the
    /// node count, which is then the textbook algorithm's.
    fn discount<B: Bound<P, Memo = Memo>, R: Pruning<P>>(
        &mut self,
        walk: &Walk<P, B, R>,
        (level, at): (usize, usize),
        backwards: &[P::Move],
    ) {
        let mut later = 0;
        for ((level, at), taken) in self.stack.lineage(level, at).zip(backwards) {
            let allowance = self.limit - u64::from(self.stack.root_depth) - level as u64 - 1;
            let mut is_past = false;
            let count = &mut MovesOnly(|mv| {
                later += u64::from(is_past);
                is_past |= mv == *taken;
            });
            for Node { state, memo, last, .. } in
                &self.stack.arenas[level % 2][at..self.stack.frames[level].next]
            {
                if walk.expand_shortlist((state, memo), last.as_ref(), allowance, count).is_none() {
                    walk.expand(state, last.as_ref(), count);
                }
            }
        }
        self.accounts.meter.discount(later);
    }
}

//! Shares the rest of a depth-first pass among threads.
//!
//! The waiting nodes lie at all depths, so their subtrees grow with their distance from where the
//! search stands. Splitting each by the same few levels therefore gives fine tasks wherever the
//! first solution turns out to be.

use std::mem::needs_drop;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use smallvec::SmallVec;

use super::diver::{Course, Diver};
use super::make_room;
use super::stack::{Root, Stack};
use crate::hints::{Bound, Pruning};
use crate::puzzle::Puzzle;
use crate::search::{Limit, Search};
use crate::store::{Stamp, Transpositions};

const MOST_SPLIT_LEVELS: usize = 32;
const MOST_TASKS: u64 = 1 << 15;

/// The link of the start, which no move leads to.
const START: u32 = u32::MAX;

/// A subtree to search. Its node's `parent` is the link that leads to it.
type Task<P, Memo> = Root<P, Memo>;

/// The moves above the tasks, as a tree: each with the link before it.
struct Links<M>(Vec<(u32, M)>);

impl<M: Clone> Links<M> {
    /// Makes tasks of the nodes that wait on a stack whose root has the link `base`, in move order.
    fn take<P: Puzzle<Move = M>, Memo: Clone>(
        &mut self,
        stack: &mut Stack<P, Memo>,
        base: u32,
        tasks: &mut Vec<Task<P, Memo>>,
    ) {
        // What turns a position in each frame into a link.
        let mut offsets = SmallVec::<u32, 4>::new();
        for (level, frame) in stack.frames.iter().enumerate() {
            let first = if level == 0 { base } else { self.0.len() as u32 };
            for node in (frame.start..frame.end).filter(|_| level > 0).map(|at| stack.node(level, at)) {
                self.0.extend(node.last.clone().map(|mv| (offsets[level - 1].wrapping_add(node.parent), mv)));
            }
            offsets.push(first.wrapping_sub(frame.start as u32));
        }
        for (level, frame) in stack.frames.iter().enumerate().rev() {
            for at in frame.next..frame.end {
                tasks.push_mut(stack.subtree(level, at)).node.parent = offsets[level].wrapping_add(at as u32);
            }
        }
        stack.clear();
    }

    /// A whole solution, from its part within a task.
    fn complete<P: Puzzle, Memo>(&self, task: &Task<P, Memo>, end: Vec<M>) -> Vec<M> {
        let link = |at: u32| self.0.get(at as usize);
        let backwards = std::iter::successors(link(task.node.parent), |(before, _)| link(*before));
        let mut moves: Vec<_> = backwards.map(|(_, mv)| mv.clone()).collect();
        moves.reverse();
        moves.extend(end);
        moves
    }
}

struct Worker<'a, P: Puzzle, Memo> {
    diver: Diver<'a, P, Memo>,
    /// The task that it is to begin with, until it has.
    first: Option<usize>,
    /// The task in hand.
    number: usize,
    /// Its best solution, and the task that it came from.
    found: Option<(usize, Vec<P::Move>)>,
}

impl<'a, P: Puzzle, Memo: Clone> Worker<'a, P, Memo> {
    fn beside(leader: &Diver<P, Memo>, first: usize, search: &'a Search) -> Self {
        let mut diver = Diver::new(search);
        diver.duplicates.margin = leader.duplicates.margin;
        Self { diver, first: Some(first), number: 0, found: None }
    }
}

/// Searches all that waits on the leader's stack, and leaves any better solution in `best`.
pub(super) fn finish<'a, P: Puzzle, B: Bound<P>, R: Pruning<P>>(
    leader: &mut Diver<'a, P, B::Memo>,
    course: &Course<P, B, R>,
    table: &mut Option<Transpositions<P::Key>>,
    search: &'a Search,
    best: &mut Option<Vec<P::Move>>,
) -> Result<(), Limit> {
    let (mut lease, mut links, mut tasks) = (search.lease(), Links(Vec::new()), Vec::new());
    links.take(&mut leader.stack, START, &mut tasks);
    let threads = search.crew();
    let least = (32 * tasks.len()).min(leader.accounts.meter.grain() as usize / 16 + 2) * threads;
    // While one thread is on a large task that holds the solution, the others work in vain. Subtrees
    // differ widely in size, so a long search can afford, and needs, many more tasks than threads.
    let affordable = (leader.accounts.meter.total() / 2048).min(MOST_TASKS) as usize;
    let is_spare = search.can_spare(16 * affordable * size_of::<Task<P, B::Memo>>());
    let wanted = if is_spare && !needs_drop::<P::State>() { least.max(affordable) } else { least };

    // Nodes of one depth still come in move order here, so the leader's stamp is true of them all.
    for _ in 0..MOST_SPLIT_LEVELS {
        if tasks.is_empty() || tasks.len() >= wanted {
            break;
        }
        for task in std::mem::take(&mut tasks) {
            leader.begin(task.clone(), course);
            leader.dive(course, table.as_ref(), 1)?;
            make_room(table)?;
            *best = leader.found.take().map(|end| links.complete(&task, end)).or(best.take());
            let each = size_of::<(Task<P, B::Memo>, u32, P::Move)>();
            lease.add(leader.stack.waiting() * each + leader.accounts.heap_bytes)?;
            links.take(&mut leader.stack, task.node.parent, &mut tasks);
        }
    }

    let Stamp { pass, task: leading } = leader.stamp;
    let (next, quota) = (AtomicUsize::new(threads), leader.accounts.meter.grain());
    let mut workers: Vec<_> = (0..threads).map(|first| Worker::beside(leader, first, search)).collect();
    // Workers return when no task is left, or to let a crowded table grow.
    let work = |Worker { diver, first, number, found }: &mut Worker<P, B::Memo>,
                table: Option<&Transpositions<_>>| {
        // A meter halts the search if it is dropped by a panic, and the diver's outlives this call.
        let _on_panic = search.meter();
        while !table.is_some_and(Transpositions::is_crowded) {
            if diver.stack.frames.is_empty() {
                *number = first.take().unwrap_or_else(|| next.fetch_add(1, Relaxed));
                diver.stamp = Stamp { pass, task: leading + 1 + *number as u32 };
                if !tasks.get(*number).is_some_and(|task| diver.begin(task.clone(), course)) {
                    break;
                }
            }
            let ended = diver.dive(course, table, quota).inspect_err(|&limit| search.halt(limit));
            *found = diver
                .found
                .take()
                .map(|end| (*number, links.complete(&tasks[*number], end)))
                .or(found.take());
            ended?;
        }
        table.inspect(|table| table.report(&mut diver.duplicates.added));
        Ok(())
    };
    let ended = loop {
        let ended = search.for_each(&mut workers, &|worker| work(worker, table.as_ref()));
        let is_paused = table.as_ref().is_some_and(Transpositions::is_crowded);
        match ended.and_then(|()| make_room(table)) {
            Ok(()) if is_paused => {}
            ended => break ended,
        }
    };

    leader.stamp.task = leading + 1 + tasks.len() as u32;
    for Worker { diver, .. } in &workers {
        leader.duplicates.margin = diver.duplicates.margin;
        leader.least_cut = leader.least_cut.min(diver.least_cut);
        leader.goals += diver.goals;
    }
    let found = workers
        .into_iter()
        .filter_map(|worker| worker.found)
        .min_by_key(|(number, moves)| (moves.len(), *number));
    *best = found.map(|(_, moves)| moves).or(best.take());
    ended
}

//! The first two dozen states, breadth first in an array on the stack: a search that ends among
//! them would take longer to set up its stores than to run.

use std::cell::OnceCell;
use std::iter::successors;

use crate::puzzle::{Puzzle, Successors};
use crate::search::{Limit, Meter, Search, Solution, Walk};

const ROOM: usize = 24;

struct Node<P: Puzzle> {
    state: P::State,
    key: P::Key,
    /// The parent's position, and the move from there.
    origin: Option<(usize, P::Move)>,
}

/// The answer, or `None` if it takes more states, or a limit might have a say in it.
#[inline]
pub(super) fn solve<P: Puzzle>(
    puzzle: &P,
    starts: &[P::State],
    search: &Search,
) -> Result<Option<Option<Solution<P>>>, Limit> {
    let is_free = !search.limits_nodes_or_depth();
    match starts {
        [start] if is_free && size_of::<Node<P>>() <= 256 && search.grain() > ROOM => {
            explore(puzzle, start, search)
        }
        _ => Ok(None),
    }
}

fn explore<P: Puzzle>(
    puzzle: &P,
    start: &P::State,
    search: &Search,
) -> Result<Option<Option<Solution<P>>>, Limit> {
    let (walk, nodes) = (Walk::hinted(puzzle), [const { OnceCell::new() }; ROOM]);
    let mut list =
        List { puzzle, nodes: &nodes, len: 0, parent: 0, offered: 0, end: None, meter: search.rehearsal() };
    list.add(start.clone(), None);
    while list.end.is_none()
        && let Some(Node { state, origin, .. }) = nodes[list.parent].get()
    {
        walk.expand(state, origin.as_ref().map(|(_, mv)| mv), &mut list);
        list.parent += 1;
    }
    let solution = match list.end {
        Some(End::Stopped(limit)) => return Err(limit),
        Some(End::Full) => return Ok(None),
        Some(End::Goal) => {
            let origin = |at: usize| nodes[at].get()?.origin.as_ref();
            let backwards = || successors(origin(list.len - 1), |(parent, _)| origin(*parent));
            let mut moves = Vec::with_capacity(backwards().count());
            moves.extend(backwards().map(|(_, mv)| mv.clone()));
            moves.reverse();
            search.prove(moves.len() as u64);
            Some(Solution::replay(puzzle, start.clone(), moves))
        }
        None => None,
    };
    search.credit(list.offered);
    Ok(Some(solution))
}

enum End {
    Goal,
    Full,
    Stopped(Limit),
}

/// Receives children, and appends the new ones.
struct List<'l, P: Puzzle> {
    puzzle: &'l P,
    nodes: &'l [OnceCell<Node<P>>; ROOM],
    len: usize,
    parent: usize,
    offered: u64,
    end: Option<End>,
    meter: Meter<'l>,
}

impl<P: Puzzle> List<'_, P> {
    #[inline(always)]
    fn add(&mut self, state: P::State, origin: Option<(usize, P::Move)>) {
        let key = self.puzzle.canonical_key(&state);
        if self.nodes[..self.len].iter().rev().filter_map(OnceCell::get).all(|node| node.key != key) {
            self.end = match self.puzzle.is_goal(&state) {
                true => Some(End::Goal),
                false => (self.len + 1 == ROOM || self.puzzle.heap_bytes(&state) > 1024).then_some(End::Full),
            };
            _ = self.nodes[self.len].set(Node { state, key, origin });
            self.len += 1;
        }
    }
}

impl<P: Puzzle> Successors<P> for List<'_, P> {
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, build: impl FnOnce(&P::Move) -> P::State) {
        if self.end.is_none() {
            self.offered += 1;
            match self.meter.count(1) {
                Ok(()) => self.add(build(&mv), Some((self.parent, mv))),
                Err(limit) => self.end = Some(End::Stopped(limit)),
            }
        }
    }
}

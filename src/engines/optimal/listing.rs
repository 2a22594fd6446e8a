//! Lists solutions one at a time, in move order.

use super::sequences::{Place, Sequences};
use crate::puzzle::Puzzle;
use crate::search::Solution;

/// A place that waits, with the number of moves to it, the last of them, and its distance.
struct Waiting<P: Puzzle> {
    place: Place<P::State>,
    depth: usize,
    last: Option<P::Move>,
    distance: u64,
}

/// A depth-first walk through the places that `keep` accepts at their distance.
pub(super) struct Listing<'p, P: Puzzle, F> {
    sequences: Sequences<'p, P>,
    keep: F,
    stack: Vec<Waiting<P>>,
    path: Vec<Waiting<P>>,
}

impl<'p, P: Puzzle, F: Fn(&Sequences<'p, P>, &Place<P::State>, u64) -> bool> Listing<'p, P, F> {
    pub fn new(sequences: Sequences<'p, P>, keep: F) -> Self {
        let roots = sequences.roots.iter().rev().filter(|root| keep(&sequences, root, 0));
        let stack =
            roots.map(|root| Waiting { place: root.clone(), depth: 0, last: None, distance: 0 }).collect();
        Self { sequences, keep, stack, path: Vec::new() }
    }
}

impl<'p, P: Puzzle, F: Fn(&Sequences<'p, P>, &Place<P::State>, u64) -> bool> Iterator for Listing<'p, P, F> {
    type Item = Solution<P>;

    fn next(&mut self) -> Option<Solution<P>> {
        let Self { sequences, keep, stack, path } = self;
        loop {
            let visited = stack.pop()?;
            path.truncate(visited.depth);
            path.push(visited);
            let Waiting { place, depth, last, distance } = path.last()?;
            if sequences.is_goal(place) {
                let moves = path.iter().filter_map(|step| step.last.clone()).collect();
                return Some(Solution::replay(sequences.puzzle, path[0].place.state.clone(), moves));
            }
            let first_child = stack.len();
            sequences.children(place, Some(last.as_ref()), &mut |mv, child| {
                let distance = distance.saturating_add(sequences.cost(place, &mv));
                let mut at_no_cost = path.iter().rev().take_while(|step| step.distance == distance);
                if keep(sequences, &child, distance)
                    && !at_no_cost.any(|step| step.place.state == child.state)
                {
                    stack.push(Waiting { place: child, depth: depth + 1, last: Some(mv), distance });
                }
            });
            stack[first_child..].reverse();
        }
    }
}

//! Breadth-first search from both ends.

use super::layers::{ByKey, Layers, Rules};
use super::{follow, require_shortest};
use crate::hints::DEAD;
use crate::puzzle::Puzzle;
use crate::search::{Engine, Limit, Objective, Outcome, Reach, Search, Solution, Unsupported, Walk};

/// Breadth-first search from the starts and from the goals, until the two meet. It needs
/// [`Puzzle::is_reversible`] and [`Puzzle::goals`]. Its solution is shortest, and the same on every
/// run, but may not be the first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bidirectional;

impl<P: Puzzle> Engine<P> for Bidirectional {
    fn name(&self) -> &'static str {
        "bidirectional"
    }

    fn finds_first(&self) -> bool {
        false
    }

    fn solve(
        &self,
        puzzle: &P,
        starts: &[P::State],
        objective: Objective,
        search: &Search,
    ) -> Result<Outcome<Solution<P>>, Unsupported> {
        require_shortest("bidirectional", objective)?;
        if !puzzle.is_reversible() {
            return Err(Unsupported::new("bidirectional needs reversible moves"));
        }
        let goals = puzzle.goals().ok_or(Unsupported::new("bidirectional needs the list of goals"))?;
        Ok(search.conclude(meet(puzzle, starts, &goals, search)))
    }
}

fn meet<P: Puzzle>(
    puzzle: &P,
    starts: &[P::State],
    goals: &[P::State],
    search: &Search,
) -> Result<Option<Solution<P>>, Limit> {
    if let Some(start) = starts.iter().find(|start| puzzle.is_goal(start)) {
        return Ok(Some(Solution::replay(puzzle, start.clone(), Vec::new())));
    }
    if starts.iter().all(|start| Walk::hinted(puzzle).fresh_estimate(start) == DEAD) {
        return Ok(None);
    }
    let reach = Reach::in_moves(puzzle, starts, search);
    let from = |roots| {
        Layers::new(Rules { walk: Walk::plain(puzzle), identity: ByKey, most: reach.most }, roots, search)
    };
    let (mut forward, mut backward) = (from(starts)?, from(goals)?);
    loop {
        let length = forward.depth() + backward.depth() + 1;
        search.prove(length);
        if forward.layer().len() == 0 || backward.layer().len() == 0 {
            return Ok(None);
        }
        if length > reach.most {
            return reach.exhausted(length, search);
        }
        let is_forward = forward.layer().len() <= backward.layer().len();
        let (near, far) = if is_forward { (&mut forward, &backward) } else { (&mut backward, &forward) };
        let Some(node) = near.advance_until(&|states| far.first_seen(states))? else { continue };

        let near_half = near.path_to(node);
        let meeting = puzzle.canonical_key(near_half.end());
        let far_node = far.find(|state| puzzle.canonical_key(state) == meeting);
        // Had it been in an older layer, the two sides would have met sooner.
        let far_half = far.path_to(far_node.expect("the puzzle breaks the law of reversal; run the checker"));
        let (outward, homeward) = if is_forward { (near_half, far_half) } else { (far_half, near_half) };
        let keys = |half: &Solution<P>| {
            half.states(puzzle).map(|state| puzzle.canonical_key(&state)).collect::<Vec<_>>()
        };
        let waypoints = keys(&outward).into_iter().skip(1).chain(keys(&homeward).into_iter().rev().skip(1));
        return Ok(Some(follow(puzzle, outward.start(), waypoints)));
    }
}

//! All optimal solutions, once their length or cost is known.
//!
//! A best-first search finds the distance of every key that the bound cannot rule out. The moves
//! that keep to those distances form a graph, and the ways from each key to a goal are summed over
//! it backwards, so the work grows with the keys and not with the solutions.

mod listing;
mod sequences;

use ahash::AHashSet;
use listing::Listing;
use sequences::{Place, Sequences};

use super::best_first::{AtGoal, BestFirst, Nodes};
use crate::hints::Bound;
use crate::puzzle::Puzzle;
use crate::search::{Lease, Limit, Objective, Search, Solution, Solutions, Walk};

/// The count of ways that is too large to hold, or has no end.
const TOO_MANY: u128 = u128::MAX;

/// The keys within reach, each with its ways to end an optimal solution.
struct Ways<P: Puzzle> {
    nodes: Nodes<Place<P::State>>,
    to_goal: Vec<u128>,
}

impl<P: Puzzle> Ways<P> {
    /// The optimal solutions that go on from a place reached at `distance`.
    fn through(&self, sequences: &Sequences<P>, place: &Place<P::State>, distance: u64) -> u128 {
        let node = self.nodes.find(place, |place| sequences.canonical_key(place));
        node.filter(|&node| self.nodes.distance(node) == distance).map_or(0, |node| self.to_goal[node])
    }
}

fn count_ways<'a, P: Puzzle>(
    sequences: &Sequences<P>,
    optimum: u64,
    search: &'a Search,
) -> Result<(Ways<P>, Lease<'a>), Limit> {
    search.prove(optimum);
    let key_of = |place: &Place<P::State>| sequences.canonical_key(place);
    let walk = Walk { puzzle: sequences, bound: sequences.cost_bound(), pruning: None };
    let mut best_first = BestFirst::new(walk, (key_of, None::<!>), Objective::Cheapest, optimum, search);
    best_first.run(&sequences.roots, AtGoal::TurnBack)?;
    let parents = best_first.take_parents();
    let ((nodes, nodes_lease), mut meter, mut lease) =
        (best_first.into_nodes(), search.meter(), search.lease());
    lease.absorb(nodes_lease)?;
    lease.add(nodes.len() * (size_of::<u128>() + 3 * size_of::<u32>()))?;
    let mut goals = Vec::new();
    for (node, (place, _)) in (0_u32..).zip(nodes.iter()) {
        meter.count(1)?;
        goals.extend(sequences.is_goal(place).then_some(node));
    }

    // A node can be summed once all its children that lead to a goal have been.
    let mut to_goal = vec![0; nodes.len()];
    let mut unsummed = vec![0_u32; nodes.len()];
    let mut stack = goals.clone();
    while let Some(node) = stack.pop() {
        meter.count(1)?;
        for parent in parents.of(node as usize) {
            stack.extend((unsummed[parent] == 0).then_some(parent as u32));
            unsummed[parent] += 1;
        }
    }
    goals.iter().for_each(|&goal| to_goal[goal as usize] = 1_u128);
    let mut summed = goals;
    while let Some(node) = summed.pop() {
        meter.count(1)?;
        for parent in parents.of(node as usize) {
            to_goal[parent] = to_goal[parent].saturating_add(to_goal[node as usize]);
            unsummed[parent] -= 1;
            summed.extend((unsummed[parent] == 0).then_some(parent as u32));
        }
    }
    // What could not be summed leads to a cycle of free moves.
    to_goal
        .iter_mut()
        .zip(unsummed)
        .filter(|(_, unsummed)| *unsummed > 0)
        .for_each(|(ways, _)| *ways = TOO_MANY);
    Ok((Ways { nodes, to_goal }, lease))
}

/// Counts the solutions as good as `optimum`, and prepares to list them.
pub(crate) fn solutions<'p, P: Puzzle>(
    puzzle: &'p P,
    starts: &[P::State],
    objective: Objective,
    optimum: u64,
    search: &Search,
) -> Result<Solutions<'p, P>, Limit> {
    let sequences = Sequences::new(puzzle, starts, objective, puzzle.moves_commute());
    let (ways, _) = count_ways(&sequences, optimum, search)?;
    let count =
        sequences.roots.iter().map(|root| ways.through(&sequences, root, 0)).fold(0, u128::saturating_add);
    let listing = Listing::new(sequences, move |sequences, place, distance| {
        ways.through(sequences, place, distance) > 0
    });
    Ok(Solutions::new(optimum, (count != TOO_MANY).then_some(count), listing))
}

/// The states on solutions as good as `optimum`, in any order of their moves.
pub(crate) fn states<P: Puzzle>(
    puzzle: &P,
    starts: &[P::State],
    objective: Objective,
    optimum: u64,
    search: &Search,
) -> Result<Vec<P::State>, Limit> {
    let sequences = Sequences::new(puzzle, starts, objective, false);
    let (ways, mut lease) = count_ways(&sequences, optimum, search)?;
    let mut meter = search.meter();
    let mut reached: Vec<_> = sequences.roots.iter().map(|root| (root.clone(), 0_u64)).collect();
    let (mut seen, mut states) = (AHashSet::with_hasher(crate::store::HASHER), Vec::new());
    while let Some((place, distance)) = reached.pop() {
        meter.count(1)?;
        if ways.through(&sequences, &place, distance) == 0 || !seen.insert(place.state.clone()) {
            continue;
        }
        lease.add(5 * size_of::<P::State>() + 2 * puzzle.heap_bytes(&place.state))?;
        if !sequences.is_goal(&place) {
            sequences.children(&place, None, &mut |mv, child| {
                reached.push((child, distance.saturating_add(sequences.cost(&place, &mv))))
            });
        }
        states.push((distance, place.state));
    }
    states.sort_by_key(|&(distance, _)| distance);
    Ok(states.into_iter().map(|(_, state)| state).collect())
}

/// Lists the solutions of `length` moves with no memory of states, guided by the bound alone.
pub(super) fn list_within_bound<'p, P: Puzzle>(
    puzzle: &'p P,
    starts: &[P::State],
    length: u64,
) -> impl Iterator<Item = Solution<P>> + use<'p, P> {
    let sequences = Sequences::new(puzzle, starts, Objective::Shortest, false);
    Listing::new(sequences, move |sequences, place, depth| {
        let guide = sequences.guide();
        guide.estimate(place, &guide.memo(place)).saturating_add(depth) <= length
    })
}

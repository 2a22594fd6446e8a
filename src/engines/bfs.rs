//! Breadth-first search.

use std::mem::needs_drop;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::layers::{
    ByHash, ByKey, ByPackedKey, ByRank, ByState, Identity, Layers, Opened, Opening, Rules, Scouted,
    is_dense_better, position,
};
use super::require_shortest;
use crate::hints::Rank;
use crate::puzzle::Puzzle;
use crate::search::{Engine, Limit, Objective, Outcome, Reach, Search, Solution, Unsupported, Walk};
use crate::store::is_record;

/// Breadth-first search: layer by layer, remembering every key or its hash, or a bit for each if the puzzle has
/// a [`Rank`]. It uses move pruning, dead states and the horizon.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bfs;

impl<P: Puzzle> Engine<P> for Bfs {
    fn name(&self) -> &'static str {
        "bfs"
    }

    fn solve(
        &self,
        puzzle: &P,
        starts: &[P::State],
        objective: Objective,
        search: &Search,
    ) -> Result<Outcome<Solution<P>>, Unsupported> {
        require_shortest("bfs", objective)?;
        Ok(search.conclude(first_shortest(puzzle, starts, search)))
    }
}

/// Begins with the way of telling states apart that costs least to set up, and changes it as it learns more.
fn first_shortest<P: Puzzle>(
    puzzle: &P,
    starts: &[P::State],
    search: &Search,
) -> Result<Option<Solution<P>>, Limit> {
    let (reach, rank) = (Reach::in_moves(puzzle, starts, search), puzzle.rank());
    let size = rank.as_ref().map(Rank::size);
    let outgrown = |hashed| size.is_some_and(|size| is_dense_better(size, 1, hashed, search));
    let mut opening = None;
    if let [start] = starts
        && !outgrown(0)
    {
        match Opening::explore(puzzle, start, &reach, search.grain() / 6, search)? {
            Opened::Ended(found) => return Ok(found),
            Opened::Paused(paused) => opening = Some(paused),
        }
    }
    let known = opening.as_ref().map_or(starts, Opening::states);
    if !outgrown(known.len() as u64) {
        // A shortcut that proves wrong makes the search start again, which would use up a limit on nodes.
        let may_guess = size.is_none() && search.max_nodes().is_none();
        let last_fits = known.last().is_some_and(|state| ByPackedKey::suits(puzzle, state));
        let mut meter = search.rehearsal();
        let until_stopped = known.iter().take_while(|_| meter.count(1).is_ok());
        // Most keys that own memory are copies of their states, and then need not be made.
        if const { needs_drop::<P::State>() && needs_drop::<P::Key>() }
            && may_guess
            && ByState::may_stand_for_keys::<P>()
            && ByState::stands_for_keys(puzzle, until_stopped)
            && let Some(found) = match is_record::<P::State>() {
                true => explore(puzzle, ByState, starts, opening.take(), &reach, search, outgrown)?,
                false => explore(puzzle, ByHash::new(), starts, opening.take(), &reach, search, outgrown)?,
            }
        {
            return Ok(found);
        }
        // Only keys of these sizes can be such tuples, so no other has the search compiled once more.
        if const { !needs_drop::<P::Key>() && matches!(size_of::<P::Key>(), 12 | 16 | 24) }
            && may_guess
            && last_fits
            && let Some(found) =
                explore(puzzle, ByPackedKey::default(), starts, opening.take(), &reach, search, outgrown)?
        {
            return Ok(found);
        }
        if let Some(found) = explore(puzzle, ByKey, starts, opening.take(), &reach, search, outgrown)? {
            return Ok(found);
        }
    }
    let identity = ByRank(rank.expect("only a search with a rank is outgrown"));
    Ok(explore(puzzle, identity, starts, opening, &reach, search, |_| false)?.expect("this one never is"))
}

/// Searches until there is an answer, or `None` once `outgrown` says so of the count of nodes, states
/// prove not to stand for their keys, or a duplicate is in doubt.
fn explore<'a, P: Puzzle, I: Identity<P>>(
    puzzle: &P,
    identity: I,
    starts: &[P::State],
    opening: Option<Opening<'a, P>>,
    reach: &Reach,
    search: &'a Search,
    outgrown: impl Fn(u64) -> bool,
) -> Result<Option<Option<Solution<P>>>, Limit> {
    let is_refuted = AtomicBool::new(false);
    // States that should have merged cost only nodes. Each state that passes has a key of its own, so at most
    // `stride` are kept for each key. Under a limit on depth, even those could change the outcome.
    let stride = if search.max_depth().is_some() { 1 } else { 16 };
    let refutation = |states: &[P::State]| {
        let holds = !I::IGNORES_KEYS || ByState::stands_for_keys(puzzle, states.iter().step_by(stride));
        (!holds).then_some(0).inspect(|_| is_refuted.store(true, Relaxed))
    };
    let goal =
        |states: &[P::State]| refutation(states).or_else(|| position(states, |state| puzzle.is_goal(state)));
    let mut layers =
        Layers::new(Rules { walk: Walk::hinted(puzzle), identity, most: reach.most }, starts, search)?;
    if let Some(opening) = opening {
        layers.catch_up(opening)?;
    } else if let Some(start) = layers.find(|start| puzzle.is_goal(start)).filter(|_| !layers.is_in_doubt()) {
        return Ok(Some(Some(layers.path_to(start))));
    }
    while !layers.is_in_doubt() {
        search.prove(layers.depth() + 1);
        if !layers.can_advance() {
            return reach.exhausted(layers.least_cut(), search).map(Some);
        }
        if outgrown(layers.nodes()) {
            break;
        }
        let spotted = match layers.scout()? {
            Scouted::Goal(solution) => return Ok(Some(Some(solution))),
            Scouted::NoGoal => layers.advance_unless(&refutation)?,
            Scouted::Unknown => layers.advance_until(&goal)?,
        };
        match spotted {
            Some(_) if is_refuted.load(Relaxed) || layers.is_in_doubt() => break,
            Some(node) => return Ok(Some(Some(layers.path_to(node)))),
            None => {}
        }
    }
    layers.give_up().map(|()| None)
}

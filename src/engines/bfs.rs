//! Breadth-first search.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::layers::{ByKey, ByRank, Identity, Layers, Opened, Opening, Rules, Scouted, is_dense_better};
use super::require_shortest;
use crate::hints::Rank;
use crate::puzzle::Puzzle;
use crate::search::{Engine, Limit, Objective, Outcome, Reach, Search, Solution, Unsupported, Walk};

/// Breadth-first search: layer by layer, remembering every key, or a bit for each if the puzzle has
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
        let mut meter = search.rehearsal();
        let until_stopped = known.iter().take_while(|_| meter.count(1).is_ok());
        let assumed = (size.is_none() && ByKey::may_assume(puzzle, until_stopped)).then_some(ByKey::Assumed);
        for identity in assumed.into_iter().chain([ByKey::Made]) {
            if let Some(found) = explore(puzzle, identity, starts, opening.take(), &reach, search, outgrown)?
            {
                return Ok(found);
            }
        }
    }
    let identity = ByRank(rank.expect("only a search with a rank is outgrown"));
    Ok(explore(puzzle, identity, starts, opening, &reach, search, |_| false)?.expect("this one never is"))
}

/// Searches until there is an answer, or `None` once `outgrown` says so of the count of nodes, or a key
/// proves not to be the state that was recorded for it.
fn explore<'a, P: Puzzle>(
    puzzle: &P,
    identity: impl Identity<P>,
    starts: &[P::State],
    opening: Option<Opening<'a, P>>,
    reach: &Reach,
    search: &'a Search,
    outgrown: impl Fn(u64) -> bool + Sync,
) -> Result<Option<Option<Solution<P>>>, Limit> {
    let (is_assumed, is_refuted) = (identity.records_states(), AtomicBool::new(false));
    // States that should have merged cost only nodes. Each state that passes has a key of its own, so at most
    // `stride` are kept for each key. Under a limit on nodes or depth, even those could change the outcome.
    let stride = if search.limits_nodes_or_depth() { 1 } else { 16 };
    let refutation = |states: &[P::State]| {
        (is_assumed && !ByKey::may_assume(puzzle, states.iter().step_by(stride))).then(|| {
            is_refuted.store(true, Relaxed);
            0
        })
    };
    let goal = |states: &[P::State]| {
        refutation(states).or_else(|| states.iter().position(|state| puzzle.is_goal(state)))
    };
    let mut layers =
        Layers::new(Rules { walk: Walk::hinted(puzzle), identity, most: reach.most }, starts, search)?;
    if let Some(opening) = opening {
        layers.catch_up(opening)?;
    } else if let Some(start) = layers.find(|start| puzzle.is_goal(start)) {
        return Ok(Some(Some(layers.path_to(start))));
    }
    let advance = |layers: &mut Layers<P, _, _, _>, is_alone: bool| loop {
        search.prove(layers.depth() + 1);
        if !layers.can_advance() {
            return reach.exhausted(layers.least_cut(), search).map(Some);
        }
        if outgrown(layers.nodes()) || is_alone && layers.is_split() {
            return Ok(None);
        }
        let spotted = match layers.scout()? {
            Scouted::Goal(solution) => return Ok(Some(Some(solution))),
            Scouted::NoGoal => layers.advance_unless(&refutation)?,
            Scouted::Unknown => layers.advance_until(&goal)?,
        };
        if let Some(node) = spotted {
            return Ok((!is_refuted.load(Relaxed)).then(|| Some(layers.path_to(node))));
        }
    };
    match advance(&mut layers, true)? {
        None if layers.is_split() && !is_refuted.load(Relaxed) => {
            search.among_threads(|| advance(&mut layers, false))
        }
        ended => Ok(ended),
    }
}

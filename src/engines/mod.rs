//! The search engines. Pass one to [`Solver::engine`](crate::Solver::engine), or its name to
//! [`Solver::engine_named`](crate::Solver::engine_named).
//!
//! | Engine | Finds | Needs | Memory |
//! |---|---|---|---|
//! | [`Auto`] | What the engine it picks finds | | |
//! | [`Bfs`] | The first shortest solution | | All states seen |
//! | [`Iddfs`] | The first shortest solution | | Depth, plus a table |
//! | [`Enumerate`] | The first shortest solution | A horizon or depth limit | Depth |
//! | [`Bidirectional`] | A shortest solution | Reversal, goals | States seen from both ends |
//! | [`AStar`] | A shortest, a cheapest or any solution | | All states seen |

mod astar;
mod auto;
mod best_first;
mod bfs;
mod bidirectional;
pub(crate) mod census;
mod depth_first;
pub(crate) mod distances;
mod enumerate;
mod iddfs;
mod layers;
pub(crate) mod optimal;
pub(crate) mod pattern_database;

pub use astar::AStar;
pub use auto::Auto;
pub use bfs::Bfs;
pub use bidirectional::Bidirectional;
pub use enumerate::Enumerate;
pub use iddfs::Iddfs;

use crate::puzzle::Puzzle;
use crate::search::{Engine, Objective, Solution, Unsupported};

/// Every engine that can be named for this puzzle: the built-in ones, then its own. If it prefers a
/// built-in engine, that comes with the puzzle's settings.
pub fn all<P: Puzzle>(puzzle: &P) -> impl Iterator<Item = Box<dyn Engine<P> + '_>> {
    let built_in: [&dyn Engine<P>; 6] =
        [&Auto, &Bfs, const { &Iddfs::new() }, &Enumerate, &Bidirectional, &AStar];
    let mut own = puzzle.preferred_engine();
    built_in.map(Some).into_iter().chain([None]).filter_map(move |engine| {
        match own.take_if(|own| engine.is_none_or(|engine| engine.name() == own.name())) {
            Some(own) => Some(Box::new(own) as Box<dyn Engine<P>>),
            None => Some(Box::new(engine?)),
        }
    })
}

/// The engine of [`all`] that has this name.
pub(crate) fn named<'p, P: Puzzle>(
    puzzle: &'p P,
    name: &str,
) -> Result<Box<dyn Engine<P> + 'p>, Unsupported> {
    all(puzzle).find(|engine| engine.name() == name).ok_or_else(|| {
        let names: Vec<_> = all(puzzle).map(|engine| engine.name()).collect();
        Unsupported::new(format!("there is no engine {name:?}; this puzzle has {}", names.join(", ")))
    })
}

fn require_shortest(engine: &str, objective: Objective) -> Result<(), Unsupported> {
    match objective {
        Objective::Shortest => Ok(()),
        _ => Err(Unsupported::new(format!("{engine} finds only shortest solutions; use astar"))),
    }
}

/// Walks on from `state` through states with the keys of `waypoints`, by the cheapest moves. Under
/// symmetry a waypoint may be a mirror image of where the walk really is.
fn follow<P: Puzzle>(
    puzzle: &P,
    start: &P::State,
    waypoints: impl IntoIterator<Item = P::Key>,
) -> Solution<P> {
    let (mut state, mut moves, mut total) = (start.clone(), Vec::new(), 0_u64);
    for key in waypoints {
        let mut best: Option<(u64, P::Move, P::State)> = None;
        puzzle.successors(&state, &mut |mv: P::Move, child: P::State| {
            let cost = puzzle.cost(&state, &mv);
            if best.as_ref().is_none_or(|&(least, ..)| cost < least) && puzzle.canonical_key(&child) == key {
                best = Some((cost, mv, child));
            }
        });
        let (cost, mv, child) =
            best.expect("the puzzle breaks the law of its keys or of reversal; run the checker");
        moves.push(mv);
        (state, total) = (child, total.saturating_add(cost));
    }
    Solution::new(start.clone(), moves, state, total)
}

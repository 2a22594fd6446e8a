//! The automatic choice of engine.

use super::{AStar, Bfs, Iddfs};
use crate::puzzle::Puzzle;
use crate::search::{Engine, Objective, Outcome, Search, Solution, Solutions, Unsupported};

/// Picks an engine from the question and the puzzle's hints, and names it in the
/// [`Report`](crate::Report). For the shortest solution it picks only engines that find the first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Auto;

impl<P: Puzzle> Engine<P> for Auto {
    fn name(&self) -> &'static str {
        "auto"
    }

    fn solve(
        &self,
        puzzle: &P,
        starts: &[P::State],
        objective: Objective,
        search: &Search,
    ) -> Result<Outcome<Solution<P>>, Unsupported> {
        let run = |engine: &dyn Engine<P>| {
            search.choose(engine.name());
            engine.solve(puzzle, starts, objective, search)
        };
        // The puzzle's author has measured what no rule here can know.
        if let Some(preferred) = puzzle.preferred_engine()
            && (preferred.finds_first() || objective != Objective::Shortest)
            && let Ok(outcome) = run(&preferred)
        {
            return Ok(outcome);
        }
        // No other engine weighs moves, or gains from being allowed a longer solution.
        if objective != Objective::Shortest {
            return run(&AStar);
        }
        // A bound cuts much of each pass, and little of a breadth-first search. But where the passes
        // grow by less than a fifth each, as in a maze, repeating them costs more than it saves.
        if puzzle.bound().is_some() {
            search.choose("iddfs");
            let passes_grow_slowly = |last_pass, all_passes| all_passes > 1024 && all_passes / 6 > last_pass;
            if let Some(outcome) = Iddfs::new().deepen(puzzle, starts, 0, search, passes_grow_slowly) {
                return Ok(outcome);
            }
        }
        // It visits each state once, and ends on every puzzle that fits.
        run(&Bfs)
    }

    fn all_shortest<'p>(
        &self,
        puzzle: &'p P,
        starts: &[P::State],
        search: &Search,
    ) -> Option<Outcome<Solutions<'p, P>>> {
        let preferred = puzzle.preferred_engine()?;
        search.choose(preferred.name());
        preferred.all_shortest(puzzle, starts, search)
    }
}

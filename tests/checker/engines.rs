//! A user's own engine, which spoils the answers of a sound one.

use statewalk::check::{Checker, Coverage, Failure};
use statewalk::engines::{AStar, Bfs};
use statewalk::{Engine, Limit, Objective, Outcome, Search, Solution, Solutions, Unsupported};

use crate::grid::{self, Grid, Place, Step};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mistake {
    GivesUpOnLongSolutions,
    Dawdles,
    StopsShortOfTheGoal,
    MakesAnIllegalMove,
    MisstatesTheCost,
    IsNotFirst,
    IgnoresCosts,
    OverstatesItsLowerBound,
    BlamesALimitThatIsNotSet,
    IgnoresTheLimitOnNodes,
    CountsOneSolution,
    DiffersOnThreads,
    PanicsOnAWorker,
}
use Mistake::*;

crate::gallery! { check:
    a_false_unsolvable: GivesUpOnLongSolutions => Engine,
    a_solution_that_is_too_long: Dawdles => Engine,
    a_solution_that_ends_in_no_goal: StopsShortOfTheGoal => Engine,
    an_illegal_move: MakesAnIllegalMove => Engine,
    a_wrong_cost: MisstatesTheCost => Engine,
    a_shortest_solution_that_is_not_the_first: IsNotFirst => Engine,
    the_shortest_for_the_cheapest: IgnoresCosts => Engine,
    a_false_lower_bound: OverstatesItsLowerBound => Engine,
    a_stop_for_no_reason: BlamesALimitThatIsNotSet => Engine,
    a_limit_that_is_ignored: IgnoresTheLimitOnNodes => Engine,
    a_wrong_count: CountsOneSolution => Engine,
    an_answer_that_depends_on_threads: DiffersOnThreads => Engine,
    a_panic_on_another_thread: PanicsOnAWorker => Panic,
}

#[test]
fn with_no_mistake_it_passes() -> Result<(), Failure> {
    assert!(check(None, 0)?.engines.contains(&"own"));
    Ok(())
}

fn check(mistake: Option<Mistake>, seed: u64) -> Result<Coverage, Failure> {
    Checker::new().seed(seed).engine(Own(mistake)).levels(grid::levels(None))
}

struct Own(Option<Mistake>);

impl Engine<Grid> for Own {
    fn name(&self) -> &'static str {
        "own"
    }

    fn finds_first(&self) -> bool {
        self.0 != Some(DiffersOnThreads)
    }

    fn solve(
        &self,
        grid: &Grid,
        starts: &[Place],
        objective: Objective,
        search: &Search,
    ) -> Result<Outcome<Solution<Grid>>, Unsupported> {
        let outcome = match objective {
            Objective::Shortest => Bfs.solve(grid, starts, objective, search)?,
            _ if self.0 == Some(IgnoresCosts) => Bfs.solve(grid, starts, Objective::Shortest, search)?,
            _ => AStar.solve(grid, starts, objective, search)?,
        };
        let (Some(mistake), Outcome::Solved(solution)) = (self.0, &outcome) else { return Ok(outcome) };
        let (start, end, moves) = (*solution.start(), *solution.end(), solution.moves());
        let played = |moves: &[Step]| Outcome::Solved(Solution::replay(grid, start, moves.to_vec()));
        let claimed = |moves: &[Step], cost| Outcome::Solved(Solution::new(start, moves.to_vec(), end, cost));
        Ok(match mistake {
            GivesUpOnLongSolutions if moves.len() > 5 => Outcome::Unsolvable,
            Dawdles => played(&[&[Step::Wait], moves].concat()),
            StopsShortOfTheGoal => played(&moves[..moves.len().saturating_sub(1)]),
            MakesAnIllegalMove => claimed(&[&[Step::Stoop], moves].concat(), solution.cost()),
            MisstatesTheCost => claimed(moves, moves.len() as u64),
            IsNotFirst => played(&reordered(grid, start, moves)),
            DiffersOnThreads if search.threads() > 1 && objective == Objective::Shortest => {
                played(&reordered(grid, start, moves))
            }
            OverstatesItsLowerBound => {
                search.prove(moves.len() as u64 + 1);
                search.stop(Limit::Nodes, None)
            }
            BlamesALimitThatIsNotSet => search.stop(Limit::Time, None),
            IgnoresTheLimitOnNodes => {
                _ = search.meter().count(1_000_000);
                outcome
            }
            PanicsOnAWorker if search.threads() > 1 => {
                // Unlike `panic!`, this prints nothing.
                let ended = search.for_each(&mut [true, false], &|&mut is_caller| {
                    if is_caller { Ok(()) } else { std::panic::resume_unwind(Box::new("lost")) }
                });
                search.conclude(ended.map(|()| None))
            }
            _ => outcome,
        })
    }

    fn all_shortest<'p>(
        &self,
        grid: &'p Grid,
        starts: &[Place],
        search: &Search,
    ) -> Option<Outcome<Solutions<'p, Grid>>> {
        self.0.filter(|&mistake| mistake == CountsOneSolution)?;
        let first = Bfs.solve(grid, starts, Objective::Shortest, search).ok()?;
        Some(first.map(|first| Solutions::new(first.moves().len() as u64, Some(1), std::iter::once(first))))
    }
}

/// The same solution with its first two moves swapped, if that is legal.
fn reordered(grid: &Grid, start: Place, moves: &[Step]) -> Vec<Step> {
    match *moves {
        [first, second, ref rest @ ..]
            if grid.is_legal(start, second) && first != Step::Stoop && second != Step::Stoop =>
        {
            [&[second, first], rest].concat()
        }
        _ => moves.to_vec(),
    }
}

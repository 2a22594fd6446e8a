//! Searches within other parallel work, and parallel work within a search.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use statewalk::engines::{Bfs, Iddfs};
use statewalk::{Engine, Objective, Outcome, Puzzle, Search, Solution, Solver, Unsupported, from_fn};

const GOAL: u64 = 300;
/// To [`GOAL`] from 1.
const DISTANCE: usize = 8;

fn steps(n: u64) -> [u64; 2] {
    [2 * n, 2 * n + 1]
}

fn distance<P: Puzzle<State = u64>>(puzzle: &P, engine: impl Engine<P>, threads: usize) -> usize {
    let report = Solver::new(puzzle, 1).engine(engine).threads(threads).grain(1).solve().unwrap();
    report.outcome.solved().unwrap().moves().len()
}

#[test]
fn a_puzzle_may_use_rayon() {
    let puzzle = from_fn(|&n: &u64| steps(n).into_par_iter().collect::<Vec<_>>(), |&n| n == GOAL);
    for threads in [2, 7] {
        assert_eq!(
            [distance(&puzzle, Bfs, threads), distance(&puzzle, Iddfs::new(), threads)],
            [DISTANCE; 2]
        );
    }
}

#[test]
fn a_puzzle_may_wait_for_the_pool_that_its_search_was_called_from() {
    let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let puzzle = from_fn(|&n: &u64| pool.install(|| steps(n)), |&n| n == GOAL);
    assert_eq!(pool.install(|| distance(&puzzle, Bfs, 2)), DISTANCE);
    assert_eq!(pool.install(|| distance(&puzzle, Iddfs::new(), 2)), DISTANCE);
}

#[test]
fn a_search_leaves_the_other_jobs_of_its_callers_pool_until_it_has_ended() {
    let (pool, has_run) = (ThreadPoolBuilder::new().num_threads(1).build().unwrap(), AtomicBool::new(false));
    let puzzle = from_fn(|&n: &u64| steps(n), |&n| n == GOAL);
    pool.scope(|scope| {
        scope.spawn(|_| has_run.store(true, Relaxed));
        assert_eq!([distance(&puzzle, Bfs, 2), distance(&puzzle, Iddfs::new(), 7)], [DISTANCE; 2]);
        assert!(!has_run.load(Relaxed));
    });
}

/// Each of its tasks needs the outcome of a whole search, which the first to ask runs while the others wait.
struct Nested<E>(E);

impl<P: Puzzle, E: Engine<P> + Sync> Engine<P> for Nested<E> {
    fn name(&self) -> &'static str {
        "nested"
    }

    fn solve(
        &self,
        puzzle: &P,
        starts: &[P::State],
        objective: Objective,
        search: &Search,
    ) -> Result<Outcome<Solution<P>>, Unsupported> {
        let inner = OnceLock::new();
        let task = |(): &mut ()| {
            inner.get_or_init(|| {
                search.for_each(&mut [(); 4], &|()| Ok(())).unwrap();
                self.0.solve(puzzle, starts, objective, search)
            });
            Ok(())
        };
        search.for_each(&mut [(); 4], &task).unwrap();
        inner.into_inner().unwrap()
    }
}

#[test]
fn a_task_may_share_out_work_of_its_own() {
    let puzzle = from_fn(|&n: &u64| steps(n), |&n| n == GOAL);
    assert_eq!(
        [distance(&puzzle, Nested(Bfs), 3), distance(&puzzle, Nested(Iddfs::new()), 3)],
        [DISTANCE; 2]
    );
}

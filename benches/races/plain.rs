//! Searches with no bound, for a goal that breadth-first search meets after so many states.

use std::collections::HashSet;

use pathfinding::prelude::{bfs, bfs_bidirectional, iddfs};
use stateright::{Checker, Model, Property};
use statewalk::engines::{Bfs, Bidirectional, Iddfs};
use statewalk::{Engine, Puzzle, Solver, from_fn};

use super::rules::{Hanoi, Knight, Pancakes, Plain, Rules, StructKey, Tiles, VecKey};
use super::{Race, Runner};

pub const MILLION: usize = 1_000_000;

pub fn races() -> Vec<Race> {
    let mut races = Vec::new();
    for states in [10, 100, 1000, 10_000, 100_000, MILLION, 10 * MILLION, 50 * MILLION] {
        races.extend(
            [breadth_first::<Tiles>, breadth_first::<Pancakes>, breadth_first::<Hanoi>]
                .map(|race| race(states)),
        );
    }
    races.extend([1000, 100_000, MILLION, 10 * MILLION].map(breadth_first::<Knight>));
    // These are whole spaces, where most children have been seen before.
    races.extend([breadth_first::<Pancakes<10>>(3_628_800), breadth_first::<Pancakes<11>>(39_916_800)]);
    races.extend([1000, 100_000, 10 * MILLION].map(breadth_first::<Hanoi<VecKey>>));
    races.extend([100_000, 10 * MILLION].map(breadth_first::<Hanoi<StructKey>>));
    races.extend([10, 1000, 100_000, 50 * MILLION, 120 * MILLION].map(deepening::<Tiles>));
    races.extend([10, 1000, 100_000, 50 * MILLION].map(deepening::<Pancakes>));
    // The towers have so many cycles that the peer cannot go much further.
    races.extend([10, 100, 1000].map(deepening::<Hanoi>));
    races.extend([from_both_ends::<Tiles>(150), from_both_ends::<Pancakes>(100)]);
    races
}

/// The last of the first `count` states in breadth-first order, packed.
pub fn last_met<R: Rules>(count: usize) -> u64 {
    let (mut met, mut seen, mut parent) = (vec![R::START], HashSet::from([R::START]), 0);
    while met.len() < count {
        let children = R::successors(&R::unpack(met[parent])).map(|child| R::pack(&child));
        met.extend(children.filter(|&child| seen.insert(child)));
        parent += 1;
    }
    met[count - 1]
}

fn race<R: Rules>(engine: &str, states: usize, runners: Vec<Runner>) -> Race {
    Race {
        name: format!("{engine}/{}/{states}", R::NAME),
        input: Box::new(move || last_met::<R>(states)),
        runners,
        is_long: states > MILLION,
    }
}

pub fn plain<R: Rules>(goal: u64) -> Plain<R> {
    Plain { goal: R::unpack(goal) }
}

fn moves_in<S>(path: Option<Vec<S>>) -> Option<u64> {
    Some(path.expect("there is a solution").len() as u64 - 1)
}

pub fn solve<P: Puzzle>(puzzle: &P, start: P::State, engine: impl Engine<P>, threads: usize) -> Option<u64> {
    let report =
        Solver::new(puzzle, start).engine(engine).threads(threads).solve().expect("the engine applies");
    Some(report.outcome.solved().expect("there is a solution").moves().len() as u64)
}

fn ours<R: Rules>(run: impl Fn(&Plain<R>, usize) -> Option<u64> + Copy + 'static) -> [Runner; 2] {
    [1, 2].map(|threads| Runner::on_threads(threads, plain::<R>, run))
}

fn breadth_first<R: Rules>(states: usize) -> Race {
    let mut runners = vec![Runner::new("pathfinding", plain::<R>, |puzzle| {
        moves_in(bfs(&R::unpack(R::START), R::successors, |state| *state == puzzle.goal))
    })];
    runners.extend(ours::<R>(|puzzle, threads| solve(puzzle, R::unpack(R::START), Bfs, threads)));
    // Past this, its queue would not fit the memory of a usual machine.
    if (MILLION..=10 * MILLION).contains(&states) {
        runners.push(Runner::new("stateright", plain::<R>, |puzzle| {
            let model = Plain::<R> { goal: puzzle.goal.clone() };
            model.checker().threads(2).spawn_bfs().join().discovery("goal").expect("there is a solution");
            // On several threads its path need not be shortest.
            None
        }));
    }
    race::<R>("bfs", states, runners)
}

fn deepening<R: Rules>(states: usize) -> Race {
    let mut runners = vec![Runner::new("pathfinding", plain::<R>, |puzzle| {
        moves_in(iddfs(R::unpack(R::START), R::successors, |state| *state == puzzle.goal))
    })];
    runners.extend(ours::<R>(|puzzle, threads| solve(puzzle, R::unpack(R::START), Iddfs::new(), threads)));
    race::<R>("iddfs", states, runners)
}

fn from_both_ends<R: Rules<State = u64>>(scramble: usize) -> Race {
    let mut runners = vec![Runner::new("pathfinding", plain::<R>, |puzzle| {
        moves_in(bfs_bidirectional(&R::START, &puzzle.goal, R::successors, R::successors))
    })];
    runners.extend(ours::<R>(meet_halfway));
    let input = Box::new(move || scrambled::<R>(scramble, 1));
    Race { name: format!("bidirectional/{}", R::NAME), input, runners, is_long: true }
}

pub fn meet_halfway<R: Rules<State = u64>>(&Plain { goal }: &Plain<R>, threads: usize) -> Option<u64> {
    let puzzle = from_fn(R::successors, |&state| state == goal).reversible([goal]);
    solve(&puzzle, R::START, Bidirectional, threads)
}

/// The end of a seeded random walk from the start.
pub fn scrambled<R: Rules<State = u64>>(moves: usize, seed: u64) -> u64 {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..moves).fold(R::START, |state, _| {
        random.choice(R::successors(&state).collect::<Vec<_>>()).expect("there is a move")
    })
}

impl<R: Rules> Model for Plain<R> {
    type State = R::State;
    type Action = u8;

    fn init_states(&self) -> Vec<R::State> {
        vec![R::unpack(R::START)]
    }

    fn actions(&self, state: &R::State, actions: &mut Vec<u8>) {
        actions.extend(R::moves(state));
    }

    fn next_state(&self, state: &R::State, mv: u8) -> Option<R::State> {
        Some(R::apply(state, mv))
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::sometimes("goal", |puzzle: &Self, state| *state == puzzle.goal)]
    }
}

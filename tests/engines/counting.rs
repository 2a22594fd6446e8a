//! All the best solutions: counted, listed, and the states on them.

use std::collections::BTreeSet;

use proptest::option;
use proptest::prelude::*;
use statewalk::Objective;

use crate::graph::Graph;
use crate::hinted::{Hinted, Hints};
use crate::judge::{Trial, route};
use crate::random::{graphs, hints, optimal_objectives, rations};
use crate::seeded::seeded;
use crate::truth::{from_starts, weight};

const LISTED: usize = 40;

pub fn check_solutions(puzzle: &Hinted, trial: Trial) {
    let truth = puzzle.truth(trial.objective);
    let report = trial.solver(puzzle).solutions().unwrap();
    trial.answer(puzzle, &report);
    let Some(solutions) = report.outcome.solved() else { return };
    assert_eq!(Some(solutions.optimum().into()), truth.optimum, "{trial:?}");
    assert_eq!(solutions.count(), truth.count(), "{trial:?}");
    let listed = solutions.into_iter().take(LISTED).inspect(|solution| _ = trial.measure(puzzle, solution));
    assert_eq!(listed.map(|solution| route(&solution)).collect::<Vec<_>>(), truth.list(LISTED), "{trial:?}");
}

pub fn check_states_on_solutions(puzzle: &Hinted, trial: Trial) {
    let report = trial.solver(puzzle).states_on_solutions().unwrap();
    let Some(states) = trial.answer(puzzle, &report) else { return };
    let expected = puzzle.truth(trial.objective).states_on_solutions();
    assert_eq!(BTreeSet::from_iter(states.iter().copied()), expected, "{trial:?}");
    assert_eq!(states.len(), expected.len(), "a state is repeated: {trial:?}");
    let distances = from_starts(puzzle.graph, weight(trial.objective));
    assert!(states.is_sorted_by_key(|&state| distances[state]), "not nearest first: {trial:?}");
}

/// Most engines only find the optimum for the count, so one pace each is enough.
fn trials<'a>(puzzle: &Hinted, objective: Objective, threads: usize) -> impl Iterator<Item = Trial<'a>> {
    let is_wanted = move |trial: &Trial| trial.pace.threads == threads && trial.pace.grain == 1;
    Trial::all(puzzle, objective).into_iter().filter(is_wanted)
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn solutions_are_counted_and_listed_in_move_order(
        graph in graphs(),
        hints in hints(),
        objective in optimal_objectives(),
        threads in prop::sample::select(&[1_usize, 2, 7][..]),
        ration in option::weighted(0.2, rations()),
    ) {
        let puzzle = Hinted::new(&graph, hints);
        for trial in trials(&puzzle, objective, threads) {
            check_solutions(&puzzle, ration.map_or(trial, |ration| trial.rationed(ration, &puzzle)));
        }
    }

    #[test]
    fn states_on_solutions_come_once_each_and_nearest_first(
        graph in graphs(),
        hints in hints(),
        objective in optimal_objectives(),
        ration in option::weighted(0.2, rations()),
    ) {
        let puzzle = Hinted::new(&graph, hints);
        for trial in trials(&puzzle, objective, 1) {
            check_states_on_solutions(&puzzle, ration.map_or(trial, |ration| trial.rationed(ration, &puzzle)));
        }
    }
}

#[test]
fn a_count_is_exact_or_reports_overflow_and_the_listing_is_lazy() {
    for (forks, count) in [(64, Some(1 << 64)), (127, Some(1 << 127)), (128, None), (300, None)] {
        let ladder = Graph::new(forks + 1, |at| vec![(at + 1, 1); if at < forks { 2 } else { 0 }]);
        let ladder = ladder.with_goals([forks]);
        let puzzle = Hinted::new(&ladder, Hints::NONE);
        assert_eq!(puzzle.shortest.count(), count);
        for objective in [Objective::Shortest, Objective::Cheapest] {
            trials(&puzzle, objective, 1).for_each(|trial| check_solutions(&puzzle, trial));
        }
    }
}

#[test]
fn a_state_that_comes_nearer_by_a_multiple_of_32_bits_is_counted_once() {
    let moves = [vec![(1, (1 << 32) + 2), (2, 1)], vec![(3, 1 << 33)], vec![(1, 1)], vec![]];
    let graph = Graph::new(4, |state| moves[state].clone()).with_goals([3]);
    let puzzle = Hinted::new(&graph, Hints::NONE);
    assert_eq!(puzzle.truth(Objective::Cheapest).count(), Some(1));
    trials(&puzzle, Objective::Cheapest, 1).for_each(|trial| check_solutions(&puzzle, trial));
}

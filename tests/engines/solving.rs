//! One solution of a random graph: with no limit, and under each.

use proptest::prelude::*;
use statewalk::{Cancel, Objective};

use crate::contestants::{CONTESTANTS, Contestant, Pace};
use crate::graph::Graph;
use crate::hinted::{Hinted, Hints};
use crate::judge::{Ration, Trial};
use crate::random::{graphs, hints, objectives, rations, sample};
use crate::seeded::seeded;

/// Also requires each engine to give one solution at every pace, even if it is not the first.
fn solve_on_every_engine(puzzle: &Hinted, objective: Objective) {
    for trials in Trial::all(puzzle, objective).chunk_by(|a, b| a.contestant == b.contestant) {
        let solutions: Vec<_> = trials.iter().map(|trial| trial.solve(puzzle).outcome.solved()).collect();
        assert!(solutions.iter().all(|solution| *solution == solutions[0]), "{trials:?}: {solutions:?}");
    }
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn shortest(graph in graphs(), hints in hints()) {
        solve_on_every_engine(&Hinted::new(&graph, hints), Objective::Shortest);
    }

    #[test]
    fn cheapest(graph in graphs(), hints in hints()) {
        solve_on_every_engine(&Hinted::new(&graph, hints), Objective::Cheapest);
    }

    #[test]
    fn any_solution(graph in graphs(), hints in hints()) {
        solve_on_every_engine(&Hinted::new(&graph, hints), Objective::Any);
    }
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn a_limit_on_depth_or_cost_is_exact(
        graph in graphs(), hints in hints(), objective in objectives(), excess in -2..=1_i64,
    ) {
        let puzzle = Hinted::new(&graph, hints);
        let optimum = puzzle.truth(objective).optimum.unwrap_or(4).try_into().unwrap_or(u64::MAX);
        for trial in Trial::all(&puzzle, objective) {
            trial.within(optimum.saturating_add_signed(excess)).solve(&puzzle);
        }
    }

    #[test]
    fn an_opening_may_end_at_any_layer(graph in graphs(), hints in hints(), excess in -1..=1_i64) {
        let puzzle = Hinted::new(&graph, hints);
        let most = puzzle.shortest.optimum.map_or(4, |optimum| optimum as u64).saturating_add_signed(excess);
        for (contestant, grain_a_node) in [(Contestant::Bfs, 6), (Contestant::Iddfs, 128)] {
            for room in [1, 2, 3, 5, 8, 13, 21] {
                let pace = Pace { threads: 2, grain: room * grain_a_node };
                let trial = Trial { contestant, objective: Objective::Shortest, pace, most: None, ration: None };
                trial.solve(&puzzle);
                trial.within(most).solve(&puzzle);
            }
        }
    }

    #[test]
    fn a_rationed_search_claims_nothing_false(
        graph in graphs(), hints in hints(), objective in objectives(), ration in rations(),
    ) {
        let puzzle = Hinted::new(&graph, hints);
        for trial in Trial::all(&puzzle, objective) {
            trial.rationed(ration, &puzzle).solve(&puzzle);
        }
    }

    #[test]
    fn a_cancelled_search_claims_nothing_false(
        graph in graphs(), hints in hints(), objective in objectives(), moment in 0..30_u64,
    ) {
        for trial in Trial::all(&Hinted::new(&graph, hints), objective) {
            let cancel = Cancel::new();
            let cancel_midway = |expansions| if expansions == moment { cancel.cancel() };
            let puzzle = Hinted::new(&graph, hints).watched_by(&cancel_midway);
            trial.rationed(Ration::Cancel(&cancel), &puzzle).solve(&puzzle);
        }
    }
}

#[test]
fn a_solution_found_before_threads_start_beats_their_equal_ones() {
    // Ten states each have seven moves to the goal. The grain decides when the pass is shared.
    let children = |state| match state {
        0 => Vec::from_iter(1..=10),
        11 => Vec::new(),
        _ => vec![11; 7],
    };
    let graph = Graph::new(12, |state| children(state).into_iter().map(|to| (to, 1))).with_goals([11]);
    let puzzle = Hinted::new(&graph, Hints::NONE);
    for grain in 1..20 {
        let (contestant, pace) = (Contestant::Enumerate, Pace { threads: 2, grain });
        Trial { contestant, objective: Objective::Shortest, pace, most: Some(5), ration: None }
            .solve(&puzzle);
    }
}

#[test]
fn small_graphs_reach_the_parallel_code() {
    let mut threaded = Vec::new();
    for (graph, hints) in sample((graphs(), hints()), 250) {
        let puzzle = Hinted::new(&graph, hints);
        for trial in Trial::all(&puzzle, Objective::Shortest) {
            trial.solve(&puzzle);
            if puzzle.take_used_threads() {
                assert!(trial.pace.threads > 1, "{trial:?}");
                threaded.push(trial.contestant);
            }
        }
    }
    for contestant in CONTESTANTS.into_iter().filter(|&contestant| contestant != Contestant::AStar) {
        let runs = threaded.iter().filter(|&&threaded| threaded == contestant).count();
        assert!(runs >= 20, "{contestant:?} used threads in only {runs} of 500 runs");
    }
}

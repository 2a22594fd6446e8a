//! Spaces large enough that, at the default grain, tables grow, threads start, searches restart on
//! a rank and a census forgets its old layers.

use std::thread;

use fastrand::Rng;
use statewalk::{Objective, Solver, from_fn};

use crate::census::{Layers, check_pattern_database};
use crate::contestants::{Contestant, Pace, USUAL_GRAIN};
use crate::counting::check_solutions;
use crate::graph::Graph;
use crate::hinted::{Estimate, Hinted, Hints, Keeps};
use crate::judge::{Ration, Trial};
use crate::truth::from_starts;

const PACES: [Pace; 3] = [
    Pace { threads: 1, grain: USUAL_GRAIN },
    Pace { threads: 2, grain: USUAL_GRAIN },
    Pace { threads: 7, grain: 256 },
];

const REVERSIBLE: Hints = Hints { reversal: true, ..Hints::NONE };
const RANKED: Hints = Hints { rank_stride: Some(1), ..Hints::NONE };
const RANKED_AND_REVERSIBLE: Hints = Hints { reversal: true, ..RANKED };

/// Layers that triple each time, and no way back.
fn bush() -> Graph {
    const LEN: usize = 120_000;
    let mut rng = Rng::with_seed(1);
    with_farthest_goal(Graph::new(LEN, |_| [(); 3].map(|()| (rng.usize(..LEN), rng.u64(0..50)))))
}

/// A torus of three dimensions: some dozens of broad layers.
fn torus() -> Graph {
    with_farthest_goal(Graph::mirrored_circulant(120_011, &[(1, 2), (49, 3), (2_411, 5)]))
}

fn with_farthest_goal(graph: Graph) -> Graph {
    let distances = from_starts(&graph, |_| 1);
    graph.with_goals((0..distances.len()).max_by_key(|&state| distances[state]))
}

fn trial(contestant: Contestant, pace: Pace) -> Trial<'static> {
    Trial { contestant, objective: Objective::Shortest, pace, most: None, ration: None }
}

#[test]
fn breadth_first_search_finds_the_farthest_state() {
    for graph in [bush(), torus()] {
        let mut puzzle = Hinted::new(&graph, Hints::NONE);
        for hints in
            [REVERSIBLE, RANKED, Hints { symmetry: true, pruning: Some(Keeps::First), ..Hints::NONE }]
        {
            puzzle.hints = hints;
            for pace in PACES {
                for contestant in Contestant::able(&puzzle, Objective::Shortest) {
                    if matches!(contestant, Contestant::Bfs | Contestant::Bidirectional) {
                        trial(contestant, pace).solve(&puzzle);
                    }
                }
            }
        }
    }
}

#[test]
fn the_other_engines_and_the_count_do_too() {
    let graph = bush();
    let mut puzzle = Hinted::new(&graph, Hints::NONE);
    for hints in [Hints::NONE, Hints { bound: Some(Estimate::Inconsistent), ..Hints::NONE }] {
        puzzle.hints = hints;
        PACES.into_iter().for_each(|pace| _ = trial(Contestant::Iddfs, pace).solve(&puzzle));
        for objective in [Objective::Shortest, Objective::Cheapest] {
            check_solutions(&puzzle, Trial { objective, ..trial(Contestant::AStar, PACES[0]) });
        }
    }
}

#[test]
fn a_search_that_outgrows_its_budget_keeps_to_it() {
    let graph = bush();
    let puzzle = Hinted::new(&graph, Hints::NONE);
    for contestant in [Contestant::Bfs, Contestant::AStar] {
        for (pace, bytes) in PACES.into_iter().zip([100_000, 1_500_000, 700_000]) {
            let report = trial(contestant, pace).rationed(Ration::Memory(bytes), &puzzle).solve(&puzzle);
            assert!(report.outcome.stopped().is_some_and(|stopped| stopped.lower_bound > 3));
        }
    }
}

#[test]
fn a_census_is_exact_and_hints_save_it_memory() {
    let graph = torus();
    let mut puzzle = Hinted::new(&graph, Hints::NONE);
    let peaks = [Hints::NONE, REVERSIBLE, RANKED, RANKED_AND_REVERSIBLE].map(|hints| {
        puzzle.hints = hints;
        let layers = Layers::new(&puzzle, false);
        let paces = [Pace { threads: 1, grain: 256 }, PACES[1], PACES[2]];
        let reports = paces.map(|pace| layers.check(&pace.solver(&puzzle)));
        assert!(reports.iter().all(|report| report.outcome.stopped.is_none()));
        reports[0].stats.memory
    });
    let [hashed, forgetful, ranked, both] = peaks;
    // These states are consecutive integers, which take little more than a bit each with no hint.
    assert!(forgetful <= hashed && hashed < graph.len() && ranked.max(both) < hashed / 2, "{peaks:?}");
}

#[test]
fn a_census_forgets_old_layers_once_that_saves_memory() {
    // A walk around a ring, whose states lie far apart, or close enough to be bits.
    for (len, spacing) in [(120_000, 1 << 20), (600_000, 16)] {
        let steps = |&at: &u64| [1, 50, len - 50, len - 1].map(|step| (at / spacing + step) % len * spacing);
        let (plain, reversible) = (from_fn(steps, |_| false), from_fn(steps, |_| false).reversible([]));
        let whole = Solver::new(&plain, 0).threads(1).grain(256).census().unwrap();
        assert_eq!(whole.outcome.total(), len);
        for threads in [1, 3] {
            let forgetful = Solver::new(&reversible, 0).threads(threads).grain(256).census().unwrap();
            assert_eq!(forgetful.outcome.depths, whole.outcome.depths);
            assert!(forgetful.stats.memory < whole.stats.memory / 3, "{spacing}, {threads} threads");
        }
    }
}

#[test]
fn a_census_of_classes_is_exact() {
    for graph in [bush(), torus()] {
        let mut puzzle = Hinted::new(&graph, Hints::NONE);
        for hints in [REVERSIBLE, Hints { rank_stride: Some(9), ..REVERSIBLE }] {
            puzzle.hints = Hints { symmetry: true, ..hints };
            let layers = Layers::new(&puzzle, true);
            PACES
                .into_iter()
                .for_each(|pace| assert_eq!(layers.check(&pace.solver(&puzzle)).outcome.stopped, None));
        }
    }
}

#[test]
fn a_pattern_database_floods_its_free_moves() {
    let graph = Graph::mirrored_circulant(7 * 20_011, &[(20_011, 0), (1, 1), (27, 1), (751, 1)]);
    let puzzle = Hinted::new(&graph, RANKED_AND_REVERSIBLE);
    PACES.into_iter().for_each(|pace| _ = check_pattern_database(&puzzle, 50_000, pace));
}

#[test]
fn a_state_may_have_more_moves_than_two_bytes_count() {
    for fan in [255, 256, 257, 70_000] {
        // The start leads to every spoke, and only the last spoke leads on.
        let moves =
            |state| if state == 0 { 1..fan + 1 } else { fan + 1..fan + 1 + usize::from(state == fan) };
        let graph = Graph::new(fan + 2, |state| moves(state).map(|to| (to, 1))).with_goals([fan + 1]);
        let puzzle = Hinted::new(&graph, Hints { horizon_slack: Some(0), ..Hints::NONE });
        for trial in Trial::all(&puzzle, Objective::Shortest) {
            Trial { most: None, ..trial }.solve(&puzzle);
        }
    }
}

#[test]
fn a_million_moves_overflow_no_stack() {
    const MOVES: usize = 1_000_000;
    let walk_the_chain = || {
        let graph = Graph::chain(MOVES);
        // With no bound, deepening by one move a pass would take a million passes.
        let puzzle = Hinted::new(&graph, Hints { pruning: None, rank_stride: None, ..Hints::ALL });
        for contestant in Contestant::able(&puzzle, Objective::Shortest) {
            // Counting runs `auto` below.
            if !matches!(contestant, Contestant::Auto | Contestant::CrampedIddfs(_)) {
                let solution = trial(contestant, PACES[1]).solver(&puzzle).solve().unwrap().outcome.solved();
                assert_eq!(solution.unwrap().moves().len(), MOVES, "{contestant:?}");
            }
        }
        let solver = PACES[1].solver(&puzzle);
        let solutions = solver.solutions().unwrap().outcome.solved().unwrap();
        assert_eq!(solutions.count(), Some(1));
        assert!(solutions.into_iter().map(|solution| solution.moves().len()).eq([MOVES]));
        assert_eq!(solver.census().unwrap().outcome.depths.len(), MOVES + 1);
    };
    thread::Builder::new().stack_size(256 << 10).spawn(walk_the_chain).unwrap().join().unwrap();
}

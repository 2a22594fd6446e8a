//! Shapes of layer on which breadth-first search changes its method.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use statewalk::{Limit, Objective, Solver, from_fn};

use crate::census::Layers;
use crate::contestants::{Contestant, PACES, Pace, USUAL_GRAIN};
use crate::graph::Graph;
use crate::hinted::{Hinted, Hints, Keeps};
use crate::judge::{Ration, Trial};

/// Grains at which a share has several parents, and a layer several stretches.
pub const STRETCHED: [Pace; 4] = [
    Pace { threads: 1, grain: 16 },
    Pace { threads: 2, grain: 16 },
    Pace { threads: 3, grain: 5 },
    Pace { threads: 4, grain: 40 },
];

fn bfs(pace: Pace) -> Trial<'static> {
    Trial { contestant: Contestant::Bfs, objective: Objective::Shortest, pace, most: None, ration: None }
}

/// A tree whose states are numbered in breadth-first order, from the number of children of each.
fn tree(fans: impl IntoIterator<Item = usize>) -> Graph {
    let (fans, mut next) = (Vec::from_iter(fans), 1);
    Graph::new(1 + fans.iter().sum::<usize>(), |state| {
        let first = next;
        next += fans.get(state).unwrap_or(&0);
        (first..next).map(|child| (child, 1))
    })
}

#[test]
fn a_jump_in_the_number_of_moves_loses_no_state() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..6 {
        // A stretch is sized for the many states with one move, so those with ninety cut it short.
        let fans = (0..400).map(|_| if rng.usize(..25) == 0 { 90 } else { 1 });
        let graph = tree([200].into_iter().chain(fans));
        let goal = rng.usize(graph.len() / 4..graph.len());
        let graph = graph.with_goals([goal]);
        let puzzle = Hinted::new(&graph, Hints::NONE);
        for pace in STRETCHED {
            bfs(pace).solve(&puzzle);
            assert_eq!(Layers::new(&puzzle, false).check(&pace.solver(&puzzle)).outcome.stopped, None);
        }
    }
}

/// The third layer is so much larger than the second that scouting the fourth pays on any machine.
fn explosion() -> Graph {
    tree([2, 400, 400].into_iter().chain([3; 800]))
}

#[test]
fn scouting_finds_the_first_goal_of_a_layer() {
    let len = explosion().len();
    // In the sample, just past it, far on with rivals after it, and last of all.
    for goals in [&[803, 804][..], &[950, 955], &[953], &[2_000, 2_001, 2_500, len - 1], &[len - 1]] {
        let graph = explosion().with_goals(goals.to_vec());
        for pruning in [None, Some(Keeps::First)] {
            let puzzle = Hinted::new(&graph, Hints { pruning, ..Hints::NONE });
            for pace in STRETCHED.into_iter().chain([PACES[0]]) {
                let stats = bfs(pace).solve(&puzzle).stats;
                assert_eq!(stats.depth, 3);
                // Each state up to the goal was made, and none is counted twice.
                let expected = if pruning.is_some() { 4 } else { goals[0] + 1 }..=len;
                assert!(expected.contains(&(stats.generated as usize)), "{stats:?}: {goals:?}, {pace:?}");
            }
        }
    }
}

#[test]
fn scouting_keeps_to_the_limit_on_nodes() {
    let graph = explosion();
    let goal = graph.len() - 1;
    let graph = graph.with_goals([goal]);
    let puzzle = Hinted::new(&graph, Hints::NONE);
    for nodes in [100, 900, 2_000] {
        let report = bfs(PACES[0]).rationed(Ration::Nodes(nodes), &puzzle).solve(&puzzle);
        assert_eq!(report.outcome.stopped().map(|stopped| stopped.limit), Some(Limit::Nodes));
    }
}

#[test]
fn no_node_is_counted_twice_wherever_the_opening_ends() {
    for moves in 0..30 {
        for graph in [Graph::chain(moves), tree(vec![1; moves]), tree([moves]).with_goals([moves])] {
            let puzzle = Hinted::new(&graph, Hints::NONE);
            let without = bfs(PACES[1]).solve(&puzzle).stats;
            for grain in [6, 12, 30, 60, 150, USUAL_GRAIN] {
                let with = bfs(Pace { threads: 1, grain }).solve(&puzzle).stats;
                assert_eq!((with.generated, with.depth), (without.generated, without.depth), "{graph:?}");
            }
            if let Some(optimum) = puzzle.shortest.optimum {
                assert_eq!(without.depth, optimum as u64);
            }
        }
    }
}

#[test]
fn two_searches_meet_anywhere_in_a_wide_layer() {
    let star = Graph::new(201, |state| if state == 0 { 1..201 } else { 0..1 }.map(|to| (to, 1)));
    for goal in [1, 32, 33, 100, 200] {
        let graph = Graph { is_reversible: true, ..star.clone() }.with_goals([goal]);
        let puzzle = Hinted::new(&graph, Hints { reversal: true, ..Hints::NONE });
        Trial { contestant: Contestant::Bidirectional, ..bfs(PACES[0]) }.solve(&puzzle);
    }
}

#[test]
fn a_small_layer_of_slow_nodes_is_shared_among_the_threads() {
    let (graph, workers) = (tree([40].into_iter().chain([1; 40 * 35])), Mutex::new(HashSet::new()));
    let dawdle = |_| {
        thread::sleep(Duration::from_micros(100));
        workers.lock().unwrap().insert(thread::current().id());
    };
    let puzzle = Hinted::new(&graph, Hints::NONE).watched_by(&dawdle);
    let census = Pace { threads: 2, ..PACES[0] }.solver(&puzzle).census().unwrap();
    assert_eq!(census.outcome.total(), 1 + 40 * 36);
    assert_eq!(workers.into_inner().unwrap().len(), 2);
}

#[test]
fn one_slow_spell_does_not_keep_a_narrow_search_on_the_threads() {
    const LEN: u64 = 20_000;
    let (graph, caller, on_workers) =
        (tree([4].into_iter().chain(vec![1; LEN as usize])), thread::current().id(), AtomicU64::new(0));
    let stumble = |earlier| {
        if earlier < 1_100 {
            thread::sleep(Duration::from_micros(200));
        }
        on_workers.fetch_add((earlier > LEN / 2 && thread::current().id() != caller).into(), Relaxed);
    };
    let puzzle = Hinted::new(&graph, Hints::NONE).watched_by(&stumble);
    let census = Pace { threads: 2, ..PACES[0] }.solver(&puzzle).census().unwrap();
    assert_eq!(census.outcome.total(), LEN + 5);
    assert!(on_workers.into_inner() < LEN / 40);
}

#[test]
fn a_piece_that_many_threads_share_is_paid_for_once() {
    const FAN: u32 = 4_000;
    let state = |number: u32| vec![number; 256];
    let children = |parent: &Vec<u32>| match parent[0] {
        0 => (1..=FAN).map(state),
        number @ ..=FAN => (number + FAN..=number + FAN).map(state),
        _ => (0..=0).map(state),
    };
    let puzzle = from_fn(children, |_| false);
    let memory = |threads| {
        let report = Solver::new(&puzzle, state(0)).threads(threads).grain(1 << 9).census().unwrap();
        assert_eq!(report.outcome.depths, [1, FAN.into(), FAN.into()]);
        report.stats.memory
    };
    assert!(memory(16) < 2 * memory(1), "{} against {}", memory(16), memory(1));
}

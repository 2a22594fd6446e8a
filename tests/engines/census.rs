//! The questions about a whole space: the census, distances and pattern databases.

use proptest::option;
use proptest::prelude::*;
use statewalk::{Census, DEAD, Limit, Objective, Report, Solver};

use crate::contestants::{PACES, Pace};
use crate::graph::{Graph, State};
use crate::hinted::{Hinted, Hints};
use crate::judge::{DEAREST, Ration};
use crate::random::{graphs, hints, optimal_objectives, rations};
use crate::seeded::seeded;
use crate::truth::{from_starts, weight};

/// The true census, as the states or classes at each distance.
pub struct Layers<'a> {
    puzzle: &'a Hinted<'a>,
    of_classes: bool,
    layers: Vec<Vec<State>>,
}

impl<'a> Layers<'a> {
    pub fn new(puzzle: &'a Hinted<'a>, of_classes: bool) -> Self {
        let mut census = Self { puzzle, of_classes, layers: Vec::new() };
        let mut nearest = vec![u128::MAX; puzzle.graph.len()];
        for (state, distance) in from_starts(puzzle.graph, |_| 1).into_iter().enumerate() {
            let nearest = &mut nearest[census.counted_as(state)];
            *nearest = distance.unwrap_or(u128::MAX).min(*nearest);
        }
        for (state, &distance) in nearest.iter().enumerate().filter(|&(_, &distance)| distance < u128::MAX) {
            census.layers.resize(census.layers.len().max(distance as usize + 1), Vec::new());
            census.layers[distance as usize].push(state);
        }
        census
    }

    fn counted_as(&self, state: State) -> State {
        if self.of_classes { self.puzzle.class(state) } else { state }
    }

    /// Takes the census, and panics unless all that it says is true.
    pub fn check(&self, solver: &Solver<'a, Hinted<'a>>) -> Report<Census<State>> {
        let report = if self.of_classes { solver.census_of_classes() } else { solver.census() };
        let report = report.unwrap();
        let census = &report.outcome;
        let counted = if census.stopped.is_some() { census.depths.len() } else { self.layers.len() };
        let depths: Vec<_> = self.layers.iter().take(counted).map(|layer| layer.len() as u64).collect();
        assert_eq!(census.depths, depths);
        assert_eq!(census.total(), depths.iter().sum::<u64>());

        let last = self.layers[..counted].last().map_or(&[][..], Vec::as_slice);
        let farthest: Vec<_> = census.farthest.iter().map(|&state| self.counted_as(state)).collect();
        assert_eq!(farthest.len(), last.len().min(8));
        assert_eq!(farthest.len(), last.iter().filter(|state| farthest.contains(state)).count());
        report
    }
}

fn check_distances(puzzle: &Hinted, objective: Objective, most: Option<u64>, ration: Option<Ration>) {
    let graph = puzzle.graph;
    let solver = PACES[1].solver(puzzle).objective(objective);
    let (solver, limit) = match (objective, most) {
        (Objective::Cheapest, Some(cost)) => (solver.max_cost(cost), Limit::Cost),
        (_, Some(depth)) => (solver.max_depth(depth), Limit::Depth),
        (_, None) => (solver, Limit::Cost),
    };
    let solver = ration.into_iter().fold(solver, |solver, ration| ration.impose(solver));
    let distances = solver.distances().unwrap().outcome;
    let is_interrupted = ration.is_some_and(|ration| distances.stopped() == Some(ration.limit()));
    let truth = from_starts(graph, weight(objective));
    let most = u128::from(most.unwrap_or(DEAREST));

    for (state, &distance) in truth.iter().enumerate() {
        let given = distances.get(&state).map(u128::from);
        if given.is_some() || !is_interrupted {
            assert_eq!(given, distance.filter(|&distance| distance <= most), "state {state}");
        }
        let length_of = |path: Vec<&State>| {
            assert!(graph.starts.contains(path[0]) && path.last() == Some(&&state), "{path:?}");
            let step = |pair: &[&State]| {
                graph.edges[*pair[0]].iter().filter(|edge| edge.to == *pair[1]).map(weight(objective)).min()
            };
            path.windows(2).map(|pair| u128::from(step(pair).expect("no move joins them"))).sum()
        };
        assert_eq!(distances.path_to(&state).map(length_of), given, "the path to {state}");
    }
    let mut listed: Vec<_> = distances.iter().map(|(&state, distance)| (state, distance)).collect();
    listed.sort_unstable();
    assert!(
        listed.into_iter().eq((0..graph.len()).filter_map(|state| Some((state, distances.get(&state)?))))
    );
    if !is_interrupted {
        let is_cut = truth.iter().any(|&distance| distance > Some(most));
        assert_eq!(distances.stopped(), is_cut.then_some(limit));
    }
}

/// The table must hold, for each entry, the fewest moves that cost anything.
pub fn check_pattern_database(puzzle: &Hinted, entries: usize, pace: Pace) -> Vec<u64> {
    const GREATEST_STORED: u128 = 254;
    let entry = |&state: &State| puzzle.class(state) % entries;
    let mut expected = vec![DEAD; entries];
    for (state, distance) in from_starts(puzzle.graph, |edge| edge.cost.min(1)).into_iter().enumerate() {
        let least = &mut expected[entry(&state)];
        *least = distance.map_or(DEAD, |distance| distance.min(GREATEST_STORED) as u64).min(*least);
    }
    let table = pace.solver(puzzle).pattern_database(entries, entry).unwrap().outcome.unwrap();
    assert_eq!((0..entries).map(|entry| table.get(entry)).collect::<Vec<_>>(), expected, "{pace:?}");
    expected
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_census_counts_each_state_or_class_once(graph in graphs(), hints in hints(), of_classes: bool) {
        let puzzle = Hinted::new(&graph, hints);
        let layers = Layers::new(&puzzle, of_classes);
        for pace in PACES {
            // A census that counts a state twice may never end.
            prop_assert_eq!(layers.check(&pace.solver(&puzzle).max_nodes(100_000)).outcome.stopped, None);
        }
    }

    #[test]
    fn a_limited_census_is_exact_as_far_as_it_goes(
        graph in graphs(), hints in hints(), of_classes: bool, depth in 0..8_usize, ration in rations(),
    ) {
        let puzzle = Hinted::new(&graph, hints);
        let layers = Layers::new(&puzzle, of_classes);
        for pace in PACES {
            let census = layers.check(&pace.solver(&puzzle).max_depth(depth as u64)).outcome;
            prop_assert_eq!(census.depths.len(), layers.layers.len().min(depth + 1));
            prop_assert_eq!(census.stopped, (layers.layers.len() > depth + 1).then_some(Limit::Depth));

            let census = layers.check(&ration.impose(pace.solver(&puzzle))).outcome;
            prop_assert!(census.stopped.is_none_or(|limit| limit == ration.limit()));
        }
    }

    #[test]
    fn distances_are_exact_and_have_paths(
        graph in graphs(),
        hints in hints(),
        objective in optimal_objectives(),
        most in option::weighted(0.3, 0..12_u64),
        ration in option::weighted(0.3, rations()),
    ) {
        check_distances(&Hinted::new(&graph, hints), objective, most, ration);
    }

    #[test]
    fn a_pattern_database_holds_least_distances(
        graph in graphs().prop_filter("not reversible", |graph| graph.is_reversible),
        hints in hints(),
        entries in 1..300_usize,
    ) {
        let hints = Hints { reversal: true, rank_stride: hints.rank_stride.or(Some(1)), ..hints };
        for pace in PACES {
            check_pattern_database(&Hinted::new(&graph, hints), entries, pace);
        }
    }
}

#[test]
fn pattern_databases_that_count_different_moves_add_up() {
    // The residues modulo 7 and 11 are two wheels, and each step turns just one of them.
    let wheels = |costs: [u64; 2]| Graph::mirrored_circulant(77, &[(11, costs[0]), (7, costs[1])]);
    let hints = Hints { symmetry: false, ..Hints::ALL };
    let [first, second, both] = [[1, 0], [0, 1], [1, 1]]
        .map(|costs| check_pattern_database(&Hinted::new(&wheels(costs), hints), 77, PACES[2]));
    assert!(first.iter().zip(second).map(|(first, second)| first + second).eq(both));
}

#[test]
fn a_pattern_database_stores_long_distances_as_less_than_they_are() {
    let table = check_pattern_database(&Hinted::new(&Graph::chain(300), Hints::ALL), 301, PACES[0]);
    assert_eq!([table[253], table[254], table[255], table[300]], [253, 254, 254, 254]);
}

#[test]
fn distances_outlive_a_stop_at_any_budget() {
    let graph = Graph::chain(3_000);
    let puzzle = Hinted::new(&graph, Hints::NONE);
    for bytes in (10_000..150_000).step_by(7_000) {
        let report = PACES[0].solver(&puzzle).max_memory(bytes).distances().unwrap();
        let depth = report.stats.depth;
        assert!(depth > 0 && (0..=depth).all(|at| report.outcome.get(&(at as State)) == Some(at)), "{bytes}");
    }
}

#[test]
fn distances_count_the_moves_that_show_that_none_is_missing() {
    // Every move from the last layer is cut, and is then made again to see where it leads.
    let complete = Graph::new(40, |_| (0..40).map(|to| (to, 1)));
    let puzzle = Hinted::new(&complete, Hints::NONE);
    let stopped =
        |nodes| PACES[0].solver(&puzzle).max_depth(1).max_nodes(nodes).distances().unwrap().outcome.stopped();
    assert_eq!([stopped(2_000), stopped(4_000)], [Some(Limit::Nodes), None]);
}

#[test]
fn distances_print_as_a_map() {
    let graph = Graph::chain(2);
    let puzzle = Hinted::new(&graph, Hints::NONE);
    assert_eq!(format!("{:?}", PACES[0].solver(&puzzle).distances().unwrap().outcome), "{0: 0, 1: 1, 2: 2}");
}

const RANKED: Hints = Hints { rank_stride: Some(1), ..Hints::NONE };

#[test]
fn a_dense_census_counts_its_moves_whichever_way_it_makes_a_layer() {
    // The layers grow fast, so the last ones are most of the space.
    let graph = Graph::mirrored_circulant(3_001, &[1, 3, 9, 27, 81, 243, 729].map(|step| (step, 1)));
    let moves = 14 * graph.len() as u64;
    for pace in PACES {
        let generated = |graph: &Graph, reversal| {
            let puzzle = Hinted::new(graph, Hints { reversal, ..RANKED });
            Layers::new(&puzzle, false).check(&pace.solver(&puzzle)).stats.generated
        };
        assert_eq!(generated(&graph, false), 1 + moves, "{pace:?}");
        // From so many starts, the other states look back for one. Each still takes a move.
        let crowded = graph.clone().with_starts((0..graph.len()).step_by(2));
        assert!((graph.len() as u64..=2 * moves).contains(&generated(&crowded, true)), "{pace:?}");
    }
}

#[test]
fn a_dense_census_takes_states_with_a_few_moves_and_with_thousands() {
    const LEN: usize = 30_011;
    let moves_of = |state: usize| if state % 1_000 == 999 { state / 10 } else { 2 };
    let graph = Graph::new(LEN, |state| (1..=moves_of(state)).map(move |n| ((2 * state + n * n) % LEN, 1)));
    let reached =
        from_starts(&graph, |_| 1).into_iter().enumerate().filter(|(_, distance)| distance.is_some());
    let moves: usize = reached.map(|(state, _)| moves_of(state)).sum();
    let puzzle = Hinted::new(&graph, RANKED);
    for pace in PACES {
        let report = Layers::new(&puzzle, false).check(&pace.solver(&puzzle));
        assert_eq!(report.stats.generated, 1 + moves as u64, "{pace:?}");
    }
}

#[test]
fn a_dense_census_needs_no_more_than_its_two_bits() {
    let graph = Graph::circulant(60_001, &[(1, 1), (40, 1), (1_600, 1)]);
    let puzzle = Hinted::new(&graph, RANKED);
    let layers = Layers::new(&puzzle, false);
    // Seven threads would like a further bit each, which is 52,500 bytes.
    let pace = Pace { threads: 7, grain: 1 << 10 };
    let census = layers.check(&pace.solver(&puzzle).max_memory(50_000)).outcome;
    assert_eq!(census.stopped, None);
}

#[test]
fn a_layer_that_is_wide_but_sparse_among_the_ranks_is_kept_whole() {
    let star = Graph::new(301, |state| if state == 0 { 1..301 } else { 0..1 }.map(|to| (to, 1)));
    let star = Graph { is_reversible: true, ..star };
    let puzzle = Hinted::new(&star, Hints { rank_stride: Some(2_000), reversal: true, ..Hints::NONE });
    check_pattern_database(&puzzle, 301, PACES[0]);
}

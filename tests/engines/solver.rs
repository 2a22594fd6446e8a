//! The front door: what it refuses, which engine it picks, and what it says of the work.

use std::fmt::Debug;

use statewalk::engines::{self, AStar, Bfs, Bidirectional, Enumerate, Iddfs};
use statewalk::{
    Engine, Limit, Moves, Objective, Outcome, Puzzle, Search, Solution, Solutions, Solver, Unsupported,
    from_fn,
};

use crate::contestants::{Contestant, PACES, Pace};
use crate::graph::Graph;
use crate::hinted::{Estimate, Hinted, Hints, Keeps};
use crate::judge::Trial;

#[track_caller]
fn expect_refusal<T: Debug>(answer: Result<T, Unsupported>, reason: &str) {
    let error = answer.unwrap_err().to_string();
    assert!(error.contains(reason), "{error:?} does not say {reason:?}");
}

#[test]
fn an_engine_says_which_hint_it_lacks() {
    let graph = Graph::chain(3);
    let [plain, ranked] =
        [None, Some(1)].map(|rank_stride| Hinted::new(&graph, Hints { rank_stride, ..Hints::NONE }));
    let solver = || Solver::new(&plain, 0);
    expect_refusal(solver().engine(Enumerate).solve(), "horizon");
    expect_refusal(solver().engine(Enumerate).solutions(), "horizon");
    expect_refusal(solver().engine(Bidirectional).solve(), "reversible");
    expect_refusal(Solver::new(&Countdown(None), 3).engine(Bidirectional).solve(), "goals");
    expect_refusal(solver().pattern_database(4, |&state| state), "rank");
    expect_refusal(Solver::new(&ranked, 0).pattern_database(4, |&state| state), "reversible");
}

#[test]
fn no_setting_is_ignored_in_silence() {
    let graph = Graph::chain(3);
    let puzzle = Hinted::new(&graph, Hints::ALL);
    let solver = |objective| Solver::new(&puzzle, 0).objective(objective);
    for objective in [Objective::Cheapest, Objective::Any] {
        for name in ["bfs", "iddfs", "enumerate", "bidirectional"] {
            expect_refusal(solver(objective).engine_named(name).unwrap().solve(), name);
        }
        expect_refusal(solver(objective).census(), "objective");
        expect_refusal(solver(objective).census_of_classes(), "objective");
    }
    expect_refusal(solver(Objective::Cheapest).max_depth(9).solve(), "not on depth");
    expect_refusal(solver(Objective::Shortest).max_cost(9).solve(), "limit on cost");
    expect_refusal(solver(Objective::Any).max_cost(9).solve(), "limit on cost");
    expect_refusal(solver(Objective::Any).solutions(), "not about any");
    expect_refusal(solver(Objective::Any).states_on_solutions(), "not about any");
    expect_refusal(solver(Objective::Any).distances(), "not about any");
    expect_refusal(solver(Objective::Shortest).engine(Bfs).distances(), "astar can");
    expect_refusal(solver(Objective::Shortest).engine(AStar).census(), "bfs can");
    expect_refusal(solver(Objective::Shortest).max_depth(9).pattern_database(4, |&state| state), "depth");
}

#[test]
fn engines_are_found_by_name_and_say_whether_they_find_the_first() {
    let puzzle = Countdown(Some(Subtraction { finds_first: true }));
    let listed: Vec<_> = engines::all(&puzzle).map(|engine| (engine.name(), engine.finds_first())).collect();
    let names = ["auto", "bfs", "iddfs", "enumerate", "bidirectional", "astar", "subtraction"];
    assert_eq!(listed, names.map(|name| (name, !["bidirectional", "astar"].contains(&name))));
    for name in ["bfs", "iddfs", "enumerate", "astar", "subtraction"] {
        let report = Solver::new(&puzzle, 3).max_depth(3).engine_named(name).unwrap().solve().unwrap();
        assert_eq!((report.engine, report.outcome.solved().unwrap().cost()), (name, 3));
    }
    expect_refusal(Solver::new(&puzzle, 3).engine_named("dfs").map(|_| ()), &names.join(", "));
}

#[test]
fn auto_picks_by_the_question_and_the_hints() {
    let graph = Graph::chain(300);
    let choice = |bound, objective| {
        let puzzle = Hinted::new(&graph, Hints { bound, ..Hints::NONE });
        Trial::all(&puzzle, objective)[0].solve(&puzzle).engine
    };
    assert_eq!(choice(None, Objective::Shortest), "bfs");
    assert_eq!(choice(Some(Estimate::Exact), Objective::Shortest), "iddfs");
    assert_eq!(choice(Some(Estimate::Zero), Objective::Shortest), "bfs", "the passes grow slowly");
    assert_eq!(choice(None, Objective::Cheapest), "astar");
    assert_eq!(choice(Some(Estimate::Exact), Objective::Any), "astar");

    let tree = binary_tree(12);
    let puzzle = Hinted::new(&tree, Hints { bound: Some(Estimate::Zero), ..Hints::NONE });
    assert_eq!(Solver::new(&puzzle, 0).solve().unwrap().engine, "iddfs", "the passes double");
}

#[test]
fn auto_takes_a_preferred_engine_where_its_answer_will_do() {
    let choice = |finds_first, objective| {
        let puzzle = Countdown(Some(Subtraction { finds_first }));
        Solver::new(&puzzle, 3).objective(objective).solve().unwrap().engine
    };
    assert_eq!(choice(true, Objective::Shortest), "subtraction");
    assert_eq!(choice(false, Objective::Shortest), "bfs");
    assert_eq!(choice(false, Objective::Any), "subtraction");
    assert_eq!(choice(true, Objective::Cheapest), "astar", "it refuses the question");
}

#[test]
fn an_engine_that_counts_in_its_own_way_is_left_to() {
    let countdown = Countdown(Some(Subtraction { finds_first: true }));
    let report = Solver::new(&countdown, 300).solutions().unwrap();
    assert_eq!((report.engine, report.stats.generated), ("subtraction", 1));

    let tree = binary_tree(12).with_goals(4_095..8_191);
    let puzzle = Hinted::new(&tree, Hints { horizon_slack: Some(0), ..Hints::NONE });
    let report = PACES[0].solver(&puzzle).engine(Enumerate).max_memory(100_000).solutions().unwrap();
    assert_eq!(report.outcome.solved().unwrap().count(), Some(4_096));
}

/// The goal is the last leaf.
fn binary_tree(depth: u32) -> Graph {
    let len = (2 << depth) - 1;
    let children = |node: usize| (2 * node + 1..len.min(2 * node + 3)).map(|child| (child, 1));
    Graph::new(len, children).with_goals([len - 1])
}

#[test]
fn statistics_count_the_start_and_each_move() {
    let tree = binary_tree(10);
    let puzzle = Hinted::new(&tree, Hints { horizon_slack: Some(0), ..Hints::NONE });
    for trial in Trial::all(&puzzle, Objective::Shortest).into_iter().filter(|trial| trial.pace.threads == 1)
    {
        let stats = trial.solve(&puzzle).stats;
        let moves_down_to = |depth: u32| (2 << depth) - 2;
        let moves = match trial.contestant {
            // Its opening takes the 127 states down to depth six in one go.
            Contestant::Iddfs if trial.pace.grain > 1 => (6..=10).map(moves_down_to).sum(),
            Contestant::Iddfs | Contestant::CrampedIddfs(_) => (1..=10).map(moves_down_to).sum(),
            _ => moves_down_to(10),
        };
        assert_eq!(stats.generated, 1 + moves, "{trial:?}");
    }
    for pace in PACES {
        let report = pace.solver(&puzzle).census().unwrap();
        assert_eq!((report.stats.generated, report.stats.depth), (tree.len() as u64, 10), "{pace:?}");
        assert!(report.stats.memory > 0 && report.engine == "bfs");
    }
}

#[test]
fn a_task_on_another_thread_drops_the_move_back_from_its_root() {
    const DEPTH: u32 = 7;
    let grid = from_fn(|&(x, y): &(i32, i32)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)], |_| false);
    // The start has four children. Each later node is offered four moves, and keeps three.
    let expanded = 1 + (0..DEPTH - 1).map(|depth| 4 * 3_u64.pow(depth)).sum::<u64>();
    for Pace { threads, grain } in PACES {
        let solver = Solver::new(&grid, (0, 0)).engine(Enumerate).max_depth(DEPTH.into());
        let stats = solver.threads(threads).grain(grain).solve().unwrap().stats;
        assert_eq!(stats.generated, 1 + 4 * expanded, "{threads} threads");
    }
}

#[test]
fn iterative_deepening_counts_no_move_after_the_solution() {
    const DEPTH: u32 = 8;
    for leaf in [0, 1, 100, 171, 254] {
        let goal = (1 << DEPTH) - 1 + leaf;
        let tree = binary_tree(DEPTH).with_goals([goal]);
        let puzzle = Hinted::new(&tree, Hints::NONE);
        let earlier_passes: usize = (1..DEPTH).map(|depth| (2 << depth) - 2).sum();
        // At each depth, the goal's ancestor and the states before it.
        let last_pass: usize = (0..DEPTH).map(|height| (leaf >> height) + 1).sum();
        for pace in &PACES[..2] {
            let with_no_opening = Iddfs::with_table(1 << 20);
            let generated = pace.solver(&puzzle).engine(with_no_opening).solve().unwrap().stats.generated;
            assert_eq!(generated as usize, 1 + earlier_passes + last_pass, "leaf {leaf}, {pace:?}");
        }
    }
}

#[test]
fn moves_left_off_a_shortlist_are_neither_counted_nor_discounted() {
    let exact = Some(Estimate::Exact);
    let generated = |goal, pace: Pace| {
        let graph = Graph::circulant(101, &[(2, 1), (1, 1)]).with_goals([goal]);
        let puzzle = Hinted::new(&graph, Hints { bound: exact, shortlist: exact, ..Hints::NONE });
        pace.solver(&puzzle).engine(Iddfs::with_table(0)).solve().unwrap().stats.generated
    };
    for pace in PACES {
        assert_eq!(generated(20, pace), 1 + 10, "{pace:?}");
        // The one short move may come anywhere, so threads have other ways to try.
        assert!((1 + 21..500).contains(&generated(41, pace)), "{pace:?}");
    }
}

#[test]
fn the_tasks_of_a_shared_pass_are_on_the_budget() {
    const LEAVES: usize = 8_000;
    let children = |state| [1..3, 3..3 + LEAVES, 3..3 + LEAVES].get(state).cloned().unwrap_or(0..0);
    let graph = Graph::new(3 + LEAVES, |state| children(state).map(|to| (to, 1)));
    let puzzle = Hinted::new(&graph, Hints::NONE);
    let [alone, shared] = [PACES[1], PACES[2]]
        .map(|pace| pace.solver(&puzzle).engine(Enumerate).max_depth(3).solve().unwrap().stats.memory);
    // A task holds at least a state, a move and a link.
    assert!(shared > alone + 2 * LEAVES * 24, "{alone}, {shared}");
}

#[test]
fn a_bound_keeps_breadth_first_search_within_the_horizon() {
    // Only ten moves of two reach the goal in time.
    let graph = Graph::circulant(101, &[(1, 1), (2, 1)]).with_goals([20]);
    let puzzle =
        Hinted::new(&graph, Hints { bound: Some(Estimate::Exact), horizon_slack: Some(0), ..Hints::NONE });
    assert_eq!(PACES[1].solver(&puzzle).engine(Bfs).solve().unwrap().stats.generated, 1 + 2 * 10);
}

#[test]
fn a_rank_that_does_not_fit_the_budget_is_not_used() {
    // A million indices, which the last few states would repay clearing.
    let graph = Graph::chain(1_000);
    let puzzle = Hinted::new(&graph, Hints { rank_stride: Some(1_000), ..Hints::NONE });
    let solver = |bytes| PACES[0].solver(&puzzle).engine(Bfs).max_memory(bytes);
    assert_eq!(solver(120_000).solve().unwrap().outcome.solved().unwrap().moves().len(), 1_000);
    assert_eq!(solver(240_000).census().unwrap().outcome.depths, [1; 1_001]);
}

#[test]
fn each_hint_saves_work() {
    let graph = Graph::mirrored_circulant(401, &[(1, 1), (20, 1)]).with_goals([85]);
    let expansions = |contestant, hints: Hints| {
        let puzzle = Hinted::new(&graph, Hints { horizon_slack: Some(0), ..hints });
        Trial { contestant, most: None, ..Trial::all(&puzzle, Objective::Shortest)[0] }.solve(&puzzle);
        puzzle.take_expansions()
    };
    let symmetric = Hints { symmetry: true, ..Hints::NONE };
    let pruned = Hints { pruning: Some(Keeps::First), ..Hints::NONE };
    let bounded = Hints { bound: Some(Estimate::Exact), ..Hints::NONE };
    let previewed = Hints { bound: Some(Estimate::Zero), preview: Some(Estimate::Exact), ..Hints::NONE };
    for (contestant, useful) in [
        (Contestant::Bfs, &[symmetric, pruned][..]),
        (Contestant::Iddfs, &[symmetric, pruned, bounded, previewed]),
        (Contestant::Enumerate, &[pruned, bounded, previewed]),
        (Contestant::AStar, &[symmetric, bounded, previewed]),
    ] {
        let plain = expansions(contestant, Hints::NONE);
        for &hints in useful {
            assert!(expansions(contestant, hints) < plain, "{contestant:?} gains nothing from {hints:?}");
        }
    }
    assert!(
        5 * expansions(Contestant::Iddfs, Hints::NONE) < expansions(Contestant::CrampedIddfs(0), Hints::NONE)
    );
}

#[test]
fn a_pattern_database_keeps_to_the_limits() {
    let graph = Graph::chain(5_000);
    let puzzle = Hinted::new(&graph, Hints::ALL);
    let build =
        |solver: Solver<Hinted>| solver.pattern_database(5_001, |&state| state).unwrap().outcome.err();
    assert_eq!(build(Solver::new(&puzzle, 0).max_memory(5_000)), Some(Limit::Memory));
    assert_eq!(build(Solver::new(&puzzle, 0).max_nodes(100)), Some(Limit::Nodes));
}

#[test]
fn a_table_cannot_outgrow_its_cap() {
    let tree = binary_tree(16);
    let puzzle = Hinted::new(&tree, Hints::NONE);
    for pace in PACES {
        let peak = |engine| pace.solver(&puzzle).engine(engine).solve().unwrap().stats.memory;
        let [none, capped, free] = [Iddfs::with_table(0), Iddfs::with_table(1 << 13), Iddfs::new()].map(peak);
        assert!(capped < none + (1 << 16) && capped < free, "{none}, {capped}, {free}: {pace:?}");
    }
}

/// Steps down to zero, or up again, and may bring an engine of its own.
struct Countdown(Option<Subtraction>);

impl Puzzle for Countdown {
    type State = i32;
    type Move = i32;
    type Key = i32;

    fn moves(&self, _: &i32, out: &mut impl Moves<i32>) {
        out.extend([-1, 1]);
    }

    fn apply(&self, n: &i32, step: &i32) -> i32 {
        n + step
    }

    fn is_goal(&self, &n: &i32) -> bool {
        n == 0
    }

    fn canonical_key(&self, &n: &i32) -> i32 {
        n
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn preferred_engine(&self) -> Option<impl Engine<Self>> {
        self.0
    }
}

#[derive(Clone, Copy)]
struct Subtraction {
    finds_first: bool,
}

impl Engine<Countdown> for Subtraction {
    fn name(&self) -> &'static str {
        "subtraction"
    }

    fn finds_first(&self) -> bool {
        self.finds_first
    }

    fn solve(
        &self,
        puzzle: &Countdown,
        starts: &[i32],
        objective: Objective,
        _: &Search,
    ) -> Result<Outcome<Solution<Countdown>>, Unsupported> {
        if objective == Objective::Cheapest {
            return Err(Unsupported::new("subtraction knows no costs"));
        }
        Ok(Outcome::Solved(Solution::replay(puzzle, starts[0], vec![-1; starts[0] as usize])))
    }

    fn all_shortest<'p>(
        &self,
        puzzle: &'p Countdown,
        starts: &[i32],
        _: &Search,
    ) -> Option<Outcome<Solutions<'p, Countdown>>> {
        let only = Solution::replay(puzzle, starts[0], vec![-1; starts[0] as usize]);
        Some(Outcome::Solved(Solutions::new(only.cost(), Some(1), [only].into_iter())))
    }
}

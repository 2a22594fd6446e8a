//! Sliding tiles.

use proptest::prelude::*;
use statewalk::engines::Iddfs;
use statewalk::level::{Dice, Level};
use statewalk::puzzles::tiles::{self, Goal, TilesFormat};
use statewalk::{Bound, Engine, Objective, Outcome, Puzzle, Search, Solution, Solver, Unsupported};

use crate::compare::{census, first_answer, move_by_move, move_counts, read, scrambled, walks};
use crate::reference::tiles::Tiles;
use crate::seeded::seeded;

/// Instance 79 of R. E. Korf, "Depth-First Iterative-Deepening" (1985).
const KORF_79: &str = "0 1 9 7 11 13 5 3 14 12 4 2 8 6 10 15";

/// Any arrangement of one of these rows and columns. Half are unsolvable.
fn boards(sizes: &'static [(usize, usize)]) -> impl Strategy<Value = (Goal, Tiles)> {
    (prop::sample::select(sizes), any::<bool>()).prop_flat_map(|((rows, columns), blank_first)| {
        let tiles: Vec<_> = (0..rows * columns).map(|tile| tile.to_string()).collect();
        Just(tiles).prop_shuffle().prop_map(move |tiles| {
            let text: String = tiles.chunks(columns).map(|row| row.join(" ") + "\n").collect();
            (if blank_first { Goal::BlankFirst } else { Goal::BlankLast }, Tiles::parse(&text, blank_first))
        })
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn it_plays_as_the_model(
        (small_goal, small) in boards(&[(2, 2), (3, 3), (4, 4), (2, 8), (5, 3), (1, 5), (6, 1)]),
        (large_goal, large) in boards(&[(5, 5), (4, 5), (12, 2), (3, 8)]),
        walk in walks(40),
    ) {
        move_by_move(&TilesFormat::<u64>::new(small_goal), small, &walk);
        move_by_move(&TilesFormat::<u128>::new(large_goal), large, &walk);
    }

    #[test]
    fn every_engine_gives_the_first_answer((goal, model) in boards(&[(2, 2), (2, 3), (3, 2), (1, 3), (4, 1)])) {
        prop_assert!(first_answer(&TilesFormat::<u64>::new(goal), &model).is_some());
    }

    #[test]
    fn and_so_they_do_near_the_goal_of_a_larger_board(walk in walks(16)) {
        let model = scrambled(Tiles::parse("1 2 3 4\n5 6 7 8\n9 10 11 0\n", false), &walk);
        prop_assume!(first_answer(&TilesFormat::<u64>::default(), &model).is_some());
    }
}

#[test]
fn move_counts_are_pinned() {
    let board = Tiles::parse("1 2 3\n4 5 6\n7 8 0\n", false);
    assert_eq!(move_counts(&TilesFormat::<u64>::default(), board), [2, 6, 16]);
}

/// OEIS A089473.
#[test]
fn the_census_of_the_eight_puzzle_is_the_published_one() {
    let depths = census(&TilesFormat::<u64>::default(), "1 2 3 4 5 6 7 8 0");
    assert_eq!((depths.iter().sum::<u64>(), depths.len(), depths[24], depths[31]), (181_440, 32, 24_047, 2));
}

#[test]
fn plain_iterative_deepening_generates_korfs_nodes() {
    let Level { puzzle, start } = read(&TilesFormat::<u64>::new(Goal::BlankFirst), KORF_79);
    let puzzle = puzzle.manhattan_only();
    let report = Solver::new(&puzzle, start).engine(Iddfs::with_table(0)).threads(1).solve().unwrap();
    assert_eq!((report.outcome.solved().unwrap().cost(), report.stats.generated), (42, 540_860));
}

fn estimate<P: Puzzle>(puzzle: &P, state: &P::State) -> u64 {
    let bound = puzzle.bound().unwrap();
    bound.estimate(state, &bound.memo(state))
}

#[test]
fn pattern_databases_lie_between_manhattan_distance_and_the_truth() {
    for (rows, columns, goal) in [(3, 3, Goal::BlankLast), (3, 3, Goal::BlankFirst), (2, 4, Goal::BlankLast)]
    {
        let puzzle = tiles::Tiles::<u64>::new(rows, columns, goal).unwrap();
        let manhattan = puzzle.clone().manhattan_only();
        let (mut dice, mut gain) = (Dice::new(15), 0);
        // The earlier searches add up to the work that repays the tables.
        let far = dice.scramble(&puzzle, puzzle.goals().unwrap()[0], 2_000);
        let (mut searched, mut next) = (0, far);
        while searched < 40_000_000 && estimate(&puzzle, &far) == estimate(&manhattan, &far) {
            searched += Solver::new(&puzzle, next).solve().unwrap().stats.generated;
            next = dice.scramble(&puzzle, next, 200);
        }
        for _ in 0..150 {
            let start = dice.scramble(&puzzle, puzzle.goals().unwrap()[0], 200);
            let [plain, informed] =
                [&manhattan, &puzzle].map(|rules| Solver::new(rules, start).solve().unwrap().outcome);
            assert_eq!(informed, plain);
            let solution = plain.solved().unwrap();
            for (board, distance) in solution.states(&puzzle).zip((0..=solution.cost()).rev()) {
                let (least, estimate) = (estimate(&manhattan, &board), estimate(&puzzle, &board));
                assert!((least..=distance).contains(&estimate), "{board:?}");
                gain += estimate - least;
            }
        }
        assert!(gain > 0, "no table was built for {rows}x{columns}");
    }
}

/// It searches nothing, and tells the puzzle of a pass of so many nodes.
struct Pass(u64);

impl<P: Puzzle> Engine<P> for Pass {
    fn name(&self) -> &'static str {
        "pass"
    }

    fn solve(
        &self,
        puzzle: &P,
        _: &[P::State],
        _: Objective,
        search: &Search,
    ) -> Result<Outcome<Solution<P>>, Unsupported> {
        puzzle.improve_bound(self.0, search);
        Ok(Outcome::Unsolvable)
    }
}

const LONG_PASS: Pass = Pass(1 << 40);

#[test]
fn work_that_repaid_the_small_tables_does_not_pay_for_the_large_ones() {
    let puzzle = tiles::Tiles::<u64>::new(3, 3, Goal::BlankLast).unwrap();
    let builds = |pass| {
        Solver::new(&puzzle, puzzle.goals().unwrap()[0]).engine(pass).solve().unwrap().stats.generated > 1
    };
    assert_eq!([LONG_PASS, Pass(1), LONG_PASS, LONG_PASS].map(builds), [true, false, true, false]);
}

#[test]
fn a_long_pass_waits_for_the_tables_that_other_searches_are_building() {
    let Level { puzzle, start } = read(&TilesFormat::<u64>::default(), "8 6 7 2 5 4 3 0 1");
    let manhattan = estimate(&puzzle, &start);
    let search = || {
        Solver::new(&puzzle, start).engine(LONG_PASS).threads(1).solve().unwrap();
        assert!(estimate(&puzzle, &start) > manhattan);
    };
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(search)));
}

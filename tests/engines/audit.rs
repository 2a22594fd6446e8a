//! A struct that owns memory is told from others by its hash, and each duplicate is confirmed afterwards.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use fastrand::Rng;
use statewalk::engines::Bfs;
use statewalk::{Outcome, Solver, from_fn};

use crate::contestants::Pace;
use crate::layers::STRETCHED;

const WIDTH: u64 = 50;
const ROWS: u64 = 60;

/// It hashes only its first number.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Cell {
    hashed: Box<u64>,
    number: u64,
}

impl Hash for Cell {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hashed.hash(hasher);
    }
}

/// Rows of cells, each joined both ways to three in the next.
#[derive(Clone, Copy, Debug, Default)]
struct Strip {
    /// The first cell hashes as the second does.
    twins: Option<[u64; 2]>,
    /// A move that cannot be undone.
    chute: Option<[u64; 2]>,
}

impl Strip {
    fn cell(self, number: u64) -> Cell {
        let twin = self.twins.filter(|&[one, _]| one == number);
        Cell { hashed: twin.map_or(number, |[_, other]| other).into(), number }
    }

    fn neighbours(self, number: u64) -> impl Iterator<Item = u64> {
        let (row, column) = (number / WIDTH, number % WIDTH);
        let rows = [row + 1, row.wrapping_sub(1)].into_iter().filter(|&row| row < ROWS);
        rows.flat_map(move |row| [0, 7, WIDTH - 7].map(|step| row * WIDTH + (column + step) % WIDTH))
            .chain(self.chute.filter(|&[top, _]| top == number).map(|[_, bottom]| bottom))
    }

    /// Each cell in the order that it is met, with its parent's place in that order and its depth.
    fn textbook(self, starts: &[u64]) -> Vec<(u64, Option<usize>, usize)> {
        let (mut seen, mut parent) = (HashSet::new(), 0);
        let mut met = Vec::from_iter(starts.iter().filter(|&&n| seen.insert(n)).map(|&n| (n, None, 0)));
        while let Some(&(number, _, depth)) = met.get(parent) {
            met.extend(
                self.neighbours(number).filter(|&n| seen.insert(n)).map(|n| (n, Some(parent), depth + 1)),
            );
            parent += 1;
        }
        met
    }

    /// The first shortest path, and the nodes that it took.
    fn solve(self, starts: &[u64], goal: u64, Pace { threads, grain }: Pace) -> (Option<Vec<u64>>, u64) {
        let puzzle =
            from_fn(|at: &Cell| self.neighbours(at.number).map(|n| self.cell(n)), |at| at.number == goal);
        let solver = Solver::from_starts(&puzzle, starts.iter().map(|&n| self.cell(n)));
        let report = solver.engine(Bfs).threads(threads).grain(grain).solve().unwrap();
        let path = match report.outcome {
            Outcome::Solved(solution) => Some(solution.states(&puzzle).map(|at| at.number).collect()),
            Outcome::Unsolvable => None,
            stopped => panic!("{stopped:?}"),
        };
        (path, report.stats.generated)
    }

    fn census(self, starts: &[u64], Pace { threads, grain }: Pace) -> Vec<u64> {
        let puzzle = from_fn(|at: &Cell| self.neighbours(at.number).map(|n| self.cell(n)), |_| false);
        let solver = Solver::from_starts(&puzzle, starts.iter().map(|&n| self.cell(n)));
        solver.threads(threads).grain(grain).census().unwrap().outcome.depths
    }
}

#[test]
fn one_pair_of_twins_or_one_move_to_a_forgotten_layer_changes_no_answer() {
    let mut random = Rng::with_seed(1);
    for round in 0..40 {
        let starts = Vec::from_iter((0..1 + round % 3 * 20).map(|_| random.u64(..WIDTH)));
        // The second cell lies near the first, or anywhere before it.
        let late = random.u64(..WIDTH * ROWS);
        let pair = [late, late - random.u64(..=late.min(if round % 8 < 4 { 2 * WIDTH } else { late }))];
        let strip = Strip { twins: (round % 4 < 2).then_some(pair), chute: (round % 4 == 2).then_some(pair) };
        let met = strip.textbook(&starts);
        let depths =
            Vec::from_iter(met.chunk_by(|one, next| one.2 == next.2).map(|layer| layer.len() as u64));
        for pace in STRETCHED.into_iter().chain([Pace { threads: 9, grain: 1 + round as usize }]) {
            // Were the twin dropped, its layer would give no goal, or a later one.
            for goal in [late, (late + WIDTH).min(WIDTH * ROWS - 1), u64::MAX] {
                let last = met.iter().find(|cell| cell.0 == goal);
                let back = std::iter::successors(last, |cell| Some(&met[cell.1?])).map(|cell| cell.0);
                let first = last.map(|_| Vec::from_iter(back).into_iter().rev().collect());
                assert_eq!(strip.solve(&starts, goal, pace).0, first, "{strip:?} {goal} {pace:?}");
            }
            assert_eq!(strip.census(&starts, pace), depths, "{strip:?} {pace:?}");
        }
    }
}

#[test]
fn a_goal_whose_twin_was_dropped_just_before_it_is_not_the_first() {
    let cell = |number: u64| Strip { twins: Some([2_501, 2_500]), chute: None }.cell(number);
    let below =
        |at: &Cell| [0, 1].map(|step| cell((at.number / WIDTH + 1) * WIDTH + (at.number + step) % WIDTH));
    let puzzle = from_fn(below, |at| at.number > 2_500);
    for Pace { threads, grain } in STRETCHED {
        let report = Solver::new(&puzzle, cell(0)).engine(Bfs).threads(threads).grain(grain).solve().unwrap();
        assert_eq!(report.outcome.solved().unwrap().end().number, 2_501);
    }
}

#[test]
fn a_start_that_is_the_twin_of_another_is_a_start_too() {
    let cell = |number| Strip { twins: Some([1, 0]), chute: None }.cell(number);
    let puzzle = from_fn(|_: &Cell| [], |at| at.number > 0);
    let report = Solver::from_starts(&puzzle, [0, 1, 2].map(cell)).engine(Bfs).solve().unwrap();
    assert_eq!(report.outcome.solved().unwrap().end().number, 1);
}

#[test]
fn a_limit_on_depth_just_short_of_a_twin_proves_no_more_than_is_true() {
    let strip = Strip { twins: Some([40 * WIDTH, 39 * WIDTH]), chute: None };
    let moves = |at: &Cell| strip.neighbours(at.number).map(|n| strip.cell(n));
    let puzzle = from_fn(moves, |at| at.number == 40 * WIDTH);
    for Pace { threads, grain } in STRETCHED {
        let solver = || Solver::new(&puzzle, strip.cell(0)).engine(Bfs).threads(threads).grain(grain);
        let outcome = solver().max_depth(39).solve().unwrap().outcome;
        assert!(matches!(outcome, Outcome::Stopped(stopped) if stopped.lower_bound == 40));
        assert_eq!(solver().max_depth(40).solve().unwrap().outcome.solved().unwrap().moves().len(), 40);
    }
}

#[test]
fn only_a_first_move_back_that_comes_late_starts_the_search_again() {
    let last = WIDTH * ROWS - 1;
    for pace in STRETCHED {
        let nodes = |chute| Strip { twins: None, chute }.solve(&[0], u64::MAX, pace).1;
        assert_eq!(nodes(Some([last, last - WIDTH])), nodes(None) + 1);
        assert!(nodes(Some([last, 0])) > nodes(None) * 3 / 2);
    }
    // At this grain the sixth row is still within the probation, and the last ones are not.
    let nodes = |chute| Strip { twins: None, chute }.solve(&[0], u64::MAX, Pace { threads: 2, grain: 40 }).1;
    assert_eq!(nodes(Some([5 * WIDTH, 0])), nodes(None) + 1);
}

#[test]
fn old_layers_are_forgotten() {
    const LEN: u64 = 20_000;
    let state = |number: u64| (vec![number; 128],);
    let steps = |at: &(Vec<u64>,)| [1, 100, LEN - 100, LEN - 1].map(|step| state((at.0[0] + step) % LEN));
    let ring = from_fn(steps, |_| false);
    for Pace { threads, grain } in STRETCHED {
        // The states take 20 MB, and three layers about one.
        let solver = || Solver::new(&ring, state(0)).threads(threads).grain(grain).max_memory(5 << 20);
        assert!(matches!(solver().engine(Bfs).solve().unwrap().outcome, Outcome::Unsolvable));
        assert_eq!(solver().census().unwrap().outcome.total(), LEN);
    }
}

#[test]
fn a_census_of_reversible_moves_forgets_their_hashes_too() {
    const LEN: u64 = 400_000;
    let steps = |at: &(Box<u64>,)| [1, 200, LEN - 200, LEN - 1].map(|step| (Box::new((*at.0 + step) % LEN),));
    let ring = from_fn(steps, |_| false).reversible([]);
    for threads in [1, 2] {
        // Each hash takes over 20 bytes.
        let solver = Solver::new(&ring, (Box::new(0),)).threads(threads).grain(1_000).max_memory(4 << 20);
        let report = solver.census().unwrap();
        // Had it started again, it would have made more nodes.
        assert_eq!((report.outcome.total(), report.stats.generated), (LEN, 4 * LEN + 1));
    }
}

//! One search on more and more threads.

use statewalk::engines::{Bfs, Enumerate, Iddfs};
use statewalk::puzzles::flip::{self, Flip};
use statewalk::puzzles::mayan::{Board, Mayan, Position};
use statewalk::puzzles::pancake::Pancake;
use statewalk::puzzles::tiles::{self, Goal};
use statewalk::{Engine, Puzzle, Solver, from_fn};

use super::plain::{MILLION, last_met, meet_halfway, plain, scrambled, solve};
use super::rules::{Hanoi, Keying, Pancakes, Plain, Rules, StructKey, Tiles, VecKey, WordKey};
use super::{Race, Runner};

pub fn races() -> Vec<Race> {
    vec![
        to_last_met::<Tiles>(Bfs, 100_000),
        to_last_met::<Tiles>(Bfs, MILLION),
        to_last_met::<Tiles>(Bfs, 50 * MILLION),
        to_last_met::<Pancakes<11>>(Bfs, 39_916_800),
        to_last_met::<Hanoi>(Bfs, 100_000),
        to_last_met::<Hanoi>(Bfs, 10 * MILLION),
        to_last_met::<Hanoi<VecKey>>(Bfs, 10 * MILLION),
        to_last_met::<Hanoi<StructKey>>(Bfs, 10 * MILLION),
        race("bidirectional/pancakes", || scrambled::<Pancakes>(100, 1), plain::<Pancakes>, meet_halfway),
        to_last_met::<Tiles>(Iddfs::new(), 100_000),
        to_last_met::<Tiles>(Iddfs::new(), 120 * MILLION),
        race("iddfs/manhattan", || scrambled::<Tiles>(1000, 1), fifteen_puzzle, slide_home),
        race("iddfs/mayan", || 11, mayan_level, clear_blocks),
        race("enumerate/pancakes", || scrambled::<Pancakes>(100, 1), plain::<Pancakes>, eight_moves_deep),
        race("census/lights-out", || 5, lights_out, |puzzle, threads| census(puzzle, 0, threads)),
        race("census/pancakes", || 11, pancakes, |rules, threads| census(rules, rules.stack([]), threads)),
        race("census/hanoi", || 12, |discs| discs, census_of_towers::<WordKey>),
        race("census/hanoi-struct", || 12, |discs| discs, census_of_towers::<StructKey>),
    ]
}

/// The powers of two, up to the number of cores.
fn thread_counts() -> impl Iterator<Item = usize> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    (0..=cores.ilog2()).map(|doublings| 1 << doublings)
}

fn race<T: 'static>(
    name: &str,
    input: impl Fn() -> u64 + 'static,
    puzzle: fn(u64) -> T,
    run: impl Fn(&T, usize) -> Option<u64> + Copy + 'static,
) -> Race {
    let on = |threads| Runner::on_threads(threads, puzzle, run);
    // Searches that share nothing show what two of this machine's cores can give.
    let apart = Runner { name: "2 processes".into(), copies: 2, ..on(1) };
    let runners = thread_counts().map(on).chain([apart]).collect();
    Race { name: name.into(), input: Box::new(input), runners, is_long: true }
}

fn to_last_met<R: Rules>(engine: impl Engine<Plain<R>> + Copy + 'static, states: usize) -> Race {
    let name = format!("{}/{}/{states}", engine.name(), R::NAME);
    let run = move |puzzle: &Plain<R>, threads| solve(puzzle, R::unpack(R::START), engine, threads);
    race(&name, move || last_met::<R>(states), plain::<R>, run)
}

/// The length of a shortest solution, where there may be none.
fn length<P: Puzzle>(solver: Solver<P, impl Engine<P>>, threads: usize) -> Option<u64> {
    let report = solver.threads(threads).solve().expect("the engine applies");
    report.outcome.solved().map(|solution| solution.moves().len() as u64)
}

fn slide_home((puzzle, start): &(tiles::Tiles, tiles::Board<u64>), threads: usize) -> Option<u64> {
    solve(puzzle, *start, Iddfs::with_table(0), threads)
}

fn clear_blocks(&start: &Position, threads: usize) -> Option<u64> {
    length(Solver::new(&Mayan::default(), start), threads)
}

fn eight_moves_deep(puzzle: &Plain<Pancakes>, threads: usize) -> Option<u64> {
    length(Solver::new(puzzle, <Pancakes>::START).engine(Enumerate).max_depth(8), threads)
}

/// With reversible moves and no rank, a census keeps only its last layers.
fn census_of_towers<K: Keying>(&discs: &u64, threads: usize) -> Option<u64> {
    census(
        &from_fn(Hanoi::<K>::successors, |_| false).reversible([]),
        vec![0; discs as usize].into(),
        threads,
    )
}

fn census<P: Puzzle>(puzzle: &P, start: P::State, threads: usize) -> Option<u64> {
    Some(Solver::new(puzzle, start).threads(threads).census().expect("a census applies").outcome.total())
}

fn fifteen_puzzle(nibbles: u64) -> (tiles::Tiles, tiles::Board<u64>) {
    let puzzle = tiles::Tiles::new(4, 4, Goal::BlankFirst).expect("the board fits").manhattan_only();
    let start = puzzle.board(&std::array::from_fn::<_, 16, _>(|cell| (nibbles >> (4 * cell) & 15) as u8));
    (puzzle, start.expect("each tile is there once"))
}

fn mayan_level(moves_left: u64) -> Position {
    let columns: [&[u8]; 5] =
        [&[3, 7, 1, 1, 7, 10, 3], &[1, 2, 1], &[3, 2], &[3, 1, 10, 2, 7, 1, 7], &[1, 2, 1, 7, 1, 10, 3]];
    Position { board: Board::from_columns(columns), moves_left }
}

fn lights_out(side: u64) -> Flip {
    Flip::new(side as usize, side as usize, flip::Goal::AllOff).expect("the board fits")
}

fn pancakes(len: u64) -> Pancake<16> {
    Pancake::new(len as usize).expect("there is room")
}

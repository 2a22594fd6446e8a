//! State-space search: write a puzzle's rules once, get hand-tuned speed, and have every shortcut
//! checked.
//!
//! Describe the moves, as a [`Puzzle`] or as closures, and put a question to a [`Solver`]:
//!
//! ```
//! use statewalk::engines::Bidirectional;
//! use statewalk::{Solver, from_fn};
//!
//! // A knight crosses a chessboard.
//! const JUMPS: [(i8, i8); 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
//! let on_board = |&(x, y): &(i8, i8)| (0..8).contains(&x) && (0..8).contains(&y);
//! let jumps = |&(x, y): &(i8, i8)| JUMPS.map(|(dx, dy)| (x + dx, y + dy)).into_iter().filter(on_board);
//! let knight = from_fn(jumps, |&at| at == (7, 7)).reversible([(7, 7)]);
//!
//! let solver = Solver::new(&knight, (0, 0));
//! assert_eq!(solver.solve()?.outcome.solved().unwrap().moves().len(), 6);
//! assert_eq!(solver.solutions()?.outcome.solved().unwrap().count(), Some(108));
//! assert_eq!(solver.census()?.outcome.depths, [1, 2, 9, 20, 21, 10, 1]);
//!
//! // Another engine, and a limit that stops it.
//! let report = solver.engine(Bidirectional).max_depth(4).solve()?;
//! assert_eq!(report.outcome.stopped().unwrap().lower_bound, 5);
//! # Ok::<(), statewalk::Unsupported>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Write rules | [`Puzzle`], or [`from_fn`] and [`from_weighted_fn`] |
//! | Speed them up | [`Bound`], [`Pruning`], [`Rank`], [`PatternDatabase`] |
//! | Find the hint that is wrong | `check::Checker` (feature `check`) |
//! | Ask questions and set limits | [`Solver`], [`Outcome`] |
//! | Choose an engine, or write one | [`engines`], [`Engine`] |
//! | Give a puzzle a command line | [`level::Format`], `cli::main` (feature `cli`) |
//! | Read finished puzzles | [`puzzles`], starting with [`puzzles::pancake`] |
//!
//! `cli` is the default feature, and includes `check`. The manual is in the package's `docs` folder.

// The bundled puzzles name this crate as a stranger's would.
extern crate self as statewalk;

#[cfg(feature = "check")]
pub mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod closures;
mod cpu;
pub mod engines;
mod heap;
mod hints;
pub mod level;
mod permutation;
mod puzzle;
#[path = "../puzzles/mod.rs"]
pub mod puzzles;
mod search;
mod solver;
mod store;

pub use closures::{FnPuzzle, Step, from_fn, from_weighted_fn};
pub use engines::census::Census;
pub use engines::distances::Distances;
pub use engines::pattern_database::PatternDatabase;
pub use hints::{Bound, DEAD, Pruning, Rank};
pub use permutation::Permutations;
pub use puzzle::{Moves, Puzzle, Successors};
pub use search::{
    Cancel, Engine, Lease, Limit, Meter, Objective, Outcome, Report, Search, Solution, Solutions, Stats,
    Stopped, Unsupported,
};
pub use solver::Solver;

/// The Rust code in the README and the manual runs as doctests.
#[cfg(doctest)]
mod manual {
    #[cfg(feature = "check")]
    #[doc = include_str!("../README.md")]
    struct Readme;

    #[cfg(feature = "cli")]
    #[doc = include_str!("../docs/adding-a-puzzle.md")]
    struct AddingAPuzzle;

    #[cfg(feature = "check")]
    #[doc = include_str!("../docs/engines.md")]
    struct Engines;

    #[doc = include_str!("../docs/coming-from-pathfinding.md")]
    struct ComingFromPathfinding;
}

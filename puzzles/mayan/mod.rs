//! The Mayan Puzzle (NOIP 2011, Luogu P1312): drag blocks sideways until runs of three clear them all.
//!
//! A move drags a block into the next column, where it swaps with a block or enters the empty cell.
//! Then all blocks fall, and only then do all runs vanish; falling and vanishing repeat until nothing
//! changes. Swapping two blocks of one colour is legal, and so is undoing a move.

mod board;
mod bound;
mod format;
mod gravity;
mod random;
mod spread;
mod tolls;

pub use board::Board;
use fearless_simd::Level;
pub use format::MayanFormat;
use statewalk::engines::Iddfs;
use statewalk::{Bound, Engine, Moves, Puzzle};

/// `mayan`.
#[cfg(feature = "cli")]
pub fn plugins() -> [statewalk::cli::Plugin; 1] {
    [statewalk::cli::Plugin::new(MayanFormat::default())]
}

/// The most columns, and the most rows, of a board.
pub const LONGEST_SIDE: usize = 8;
/// Colours go from 1 to this.
pub const COLOURS: usize = 10;

/// The rules for one size of board.
///
/// ```
/// use statewalk::Solver;
/// use statewalk::puzzles::mayan::{Board, Drag, Mayan, Position};
///
/// let board = Board::from_columns([&[1][..], &[1], &[], &[1], &[]]);
/// let report = Solver::new(&Mayan::default(), Position { board, moves_left: 1 }).solve()?;
/// assert_eq!(report.outcome.solved().unwrap().moves(), [Drag { x: 3, y: 0, direction: -1 }]);
/// # Ok::<(), statewalk::Unsupported>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Mayan {
    columns: u8,
    rows: u8,
    may_end_early: bool,
    /// The instructions that this processor has.
    simd: Level,
}

/// The judge's rules: five columns, seven rows, and exactly the given number of moves.
impl Default for Mayan {
    fn default() -> Self {
        Self { columns: 5, rows: 7, may_end_early: false, simd: Level::new() }
    }
}

impl Mayan {
    /// The same rules on another board, if its sides are from 1 to [`LONGEST_SIDE`].
    pub fn with_size(self, columns: usize, rows: usize) -> Option<Self> {
        let fits = [columns, rows].iter().all(|side| (1..=LONGEST_SIDE).contains(side));
        fits.then_some(Self { columns: columns as u8, rows: rows as u8, ..self })
    }

    /// The same rules, but the board may be cleared with moves to spare.
    pub fn ending_early(self) -> Self {
        Self { may_end_early: true, ..self }
    }

    /// Lists the drags within the pairs of cells whose left one is in `pairs`.
    #[inline(always)]
    fn drags(&self, board: &Board, pairs: u64, out: &mut impl Moves<Drag>) {
        let (blocks, pairs) = (board.blocks(), pairs & !(u64::MAX << board::cell(self.columns - 1, 0)));
        // Dragging left onto a block is the same move as dragging that block right.
        let (mut rightwards, mut leftwards) = (blocks & pairs, blocks & (pairs & !blocks) << 8);
        while rightwards | leftwards != 0 {
            let cell = (rightwards | leftwards).trailing_zeros();
            let right = rightwards & 1 << cell;
            (rightwards, leftwards) = (rightwards ^ right, leftwards & !(right ^ 1 << cell));
            out.push(Drag {
                x: cell as u8 / 8,
                y: cell as u8 % 8,
                direction: if right != 0 { 1 } else { -1 },
            });
        }
    }
}

/// The moves left are part of the state: the same board may be won with two and lost with three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The blocks, at rest and with no run among them.
    pub board: Board,
    /// The moves that remain.
    pub moves_left: u64,
}

/// A move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drag {
    /// The block's column, from 0 at the left.
    pub x: u8,
    /// Its row, from 0 at the bottom.
    pub y: u8,
    /// 1 for right, or -1 for left.
    pub direction: i8,
}

impl Drag {
    /// The cells that the block leaves and enters.
    #[inline]
    fn cells(self) -> (u32, u32) {
        (board::cell(self.x, self.y), board::cell(self.x.wrapping_add_signed(self.direction), self.y))
    }
}

impl Puzzle for Mayan {
    type State = Position;
    type Move = Drag;
    type Key = Position;

    #[inline]
    fn moves(&self, position: &Position, out: &mut impl Moves<Drag>) {
        if position.moves_left > 0 {
            self.drags(&position.board, u64::MAX, out);
        }
    }

    #[inline(always)]
    fn apply(&self, position: &Position, drag: &Drag) -> Position {
        let (from, to) = drag.cells();
        let mut board = position.board.dragged(from, to);
        if board.runs() != 0 {
            board = gravity::cascade(board, self.simd);
        }
        Position { board, moves_left: position.moves_left - 1 }
    }

    #[inline]
    fn is_goal(&self, position: &Position) -> bool {
        position.board.blocks() == 0 && (position.moves_left == 0 || self.may_end_early)
    }

    #[inline]
    fn canonical_key(&self, position: &Position) -> Position {
        *position
    }

    // The rest are hints.

    fn bound(&self) -> Option<impl Bound<Self>> {
        Some(bound::ColumnCounts(*self))
    }

    fn horizon(&self, position: &Position) -> Option<u64> {
        Some(position.moves_left)
    }

    /// Depth first, the first solution comes without visiting the rest, and the table spares it
    /// the states that have already failed.
    fn preferred_engine(&self) -> Option<impl Engine<Self>> {
        Some(Iddfs::new())
    }
}

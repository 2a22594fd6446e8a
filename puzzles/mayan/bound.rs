//! The column-count bound.
//!
//! Blocks change column only by moves, and a move takes at most one block each way across one border.
//! So however a border's [`ROUND_TRIP`] is split between its two directions, a move pays at most that,
//! and the [tolls](super::tolls) that all colours must pay bound the moves. Each split gives a bound.

use std::array::from_fn;

use fearless_simd::{Simd, dispatch, i8x16, prelude::*};
use statewalk::{Bound, DEAD, Moves};

use super::board::{Board, cells};
use super::spread::Crossing;
use super::tolls::{Bill, Lines, ROUND_TRIP, Tolls};
use super::{COLOURS, Drag, LONGEST_SIDE, Mayan, Position};

pub(super) struct ColumnCounts(pub Mayan);

impl ColumnCounts {
    /// What the colours have to pay together, and the bill of each, unless one can never vanish.
    #[inline(always)]
    fn tally<'a, S: Simd>(
        &self,
        simd: S,
        (board, palette): (&Board, u16),
        blanks: &'a mut [Option<Lines>; COLOURS],
        bills: &mut [Bill<'a>; 16],
    ) -> Option<i8x16<S>> {
        let mut due = i8x16::splat(simd, 0);
        for (colour, blank) in cells(palette.into()).zip(blanks) {
            let bill = Bill::of(board.blocks_of(colour), self.0.columns, blank)?;
            bills[colour as usize % 16] = bill;
            due = due.saturating_add(i8x16::simd_from(simd, *bill.due()));
        }
        Some(due)
    }

    /// Under the judge's rules a position is won in exactly the moves it has left, or not at all.
    #[inline]
    fn distance(&self, needed: u64, moves_left: u64) -> u64 {
        match needed > moves_left {
            true => DEAD,
            false if self.0.may_end_early => needed,
            false => moves_left.min(DEAD - 1),
        }
    }

    /// The pairs of cells side by side, each by its left one, after whose exchange `moves` could still
    /// pay the tolls. Blocks that then vanish lie in runs, so counting them too can only lower those.
    #[inline(always)]
    fn affordable_pairs<S: Simd>(&self, simd: S, board: &Board, palette: u16, moves: u64) -> Option<u64> {
        let (mut blanks, mut bills) = (from_fn(|_| None), [Bill::NOTHING; 16]);
        let due = self.tally(simd, (board, palette), &mut blanks, &mut bills)?;
        let Ok(purse) = i8::try_from(moves.saturating_mul(ROUND_TRIP as u64)) else { return Some(u64::MAX) };
        let (spare, mut pairs, mut left) = (i8x16::splat(simd, purse) - due, 0, board.colours_in(0));
        for border in 0..usize::from(self.0.columns - 1) {
            let (right, mut rows) = (board.colours_in(border as u8 + 1), 0);
            for y in (0..LONGEST_SIDE).rev() {
                let added = |colour: u8, is_leftwards| {
                    bills[usize::from(colour % 16)].added_by(Crossing { border, is_leftwards })
                };
                rows = 2 * rows + u64::from(covers(spare, added(left[y], false), added(right[y], true)));
            }
            (pairs, left) = (pairs | rows << (8 * border), right);
        }
        // An exchange within one colour moves nothing.
        let alike = board.alike(8);
        Some(pairs & !alike | if covers(spare, &[0; 16], &[0; 16]) { alike } else { 0 })
    }
}

/// Whether there is enough to spare for two crossings, under every tariff.
#[inline(always)]
fn covers<S: Simd>(spare: i8x16<S>, a: &Tolls, b: &Tolls) -> bool {
    (i8x16::simd_from(spare.simd, *a) + i8x16::simd_from(spare.simd, *b)).simd_gt(spare).all_false()
}

impl Bound<Mayan> for ColumnCounts {
    /// The colours of the start. They make the same loop at every node, which the processor can predict.
    type Memo = u16;

    fn memo(&self, position: &Position) -> u16 {
        position.board.palette()
    }

    #[inline]
    fn update(&self, _: &Position, &palette: &u16, _: &Drag, _: &Position) -> u16 {
        palette
    }

    #[inline]
    fn estimate(&self, &Position { board, moves_left }: &Position, &palette: &u16) -> u64 {
        let (blanks, bills) = (&mut from_fn(|_| None), &mut [Bill::NOTHING; 16]);
        let due = dispatch!(self.0.simd, simd => {
            self.tally(simd, (&board, palette), blanks, bills).map(|due| due.reduce_max())
        });
        match due {
            _ if board.blocks() == 0 && (moves_left == 0 || self.0.may_end_early) => 0,
            Some(due) if board.blocks() != 0 => {
                self.distance((due.max(1) as u64).div_ceil(ROUND_TRIP as u64), moves_left)
            }
            _ => DEAD,
        }
    }

    #[inline(always)]
    fn shortlist(
        &self,
        Position { board, moves_left }: &Position,
        &palette: &u16,
        allowance: u64,
        out: &mut impl Moves<Drag>,
    ) -> Option<u64> {
        let Some(moves_left) = moves_left.checked_sub(1) else { return Some(DEAD) };
        let most = allowance.min(moves_left);
        let pairs = dispatch!(self.0.simd, simd => self.affordable_pairs(simd, board, palette, most));
        let Some(pairs) = pairs else { return Some(DEAD) };
        self.0.drags(board, pairs, out);
        Some(self.distance(most + 1, moves_left))
    }
}

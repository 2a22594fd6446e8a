//! The column-count bound.
//!
//! Blocks change column only by moves, and a move gives one sideways step to each of at most two
//! colours. So the moves needed are at least the worst colour's [`Steps`], and half of all steps.

use statewalk::{Bound, DEAD, Moves};

use super::board::{Board, cells, column_counts};
use super::steps::{Effect, NEVER, Steps};
use super::{Drag, Mayan, Position};

pub(super) struct ColumnCounts(pub Mayan);

impl ColumnCounts {
    /// Shows `visit` the blocks and the steps of each colour, and returns the sum and the worst.
    #[inline(always)]
    fn tally(&self, board: &Board, palette: u16, mut visit: impl FnMut(u64, Steps)) -> (u32, u32) {
        let (mut sum, mut worst) = (0, 0);
        for colour in cells(palette.into()) {
            let blocks = board.blocks_of(colour);
            let steps = Steps::of(column_counts(blocks), self.0.columns);
            (sum, worst) = (sum + steps.fewest(), worst.max(steps.fewest()));
            visit(blocks, steps);
        }
        (sum, worst)
    }

    /// Under the judge's rules a position is won in exactly the moves it has left, or not at all.
    #[inline]
    fn distance(&self, needed: u64, moves_left: u64) -> u64 {
        match needed > moves_left {
            true => DEAD,
            false if self.0.may_end_early => needed,
            false => moves_left,
        }
    }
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
        match self.tally(&board, palette, |_, _| ()) {
            _ if board.blocks() == 0 && (moves_left == 0 || self.0.may_end_early) => 0,
            (sum, worst) if board.blocks() != 0 && worst < NEVER => {
                self.distance(sum.div_ceil(2).max(worst).max(1).into(), moves_left.into())
            }
            _ => DEAD,
        }
    }

    /// Judges all moves at once. Each mask has a bit for a pair of cells side by side, at the left one.
    /// Blocks that a move makes vanish lie in runs, so counting them too can only lower the bound.
    #[inline(always)]
    fn shortlist(
        &self,
        position: &Position,
        &palette: &u16,
        allowance: u64,
        out: &mut impl Moves<Drag>,
    ) -> Option<u64> {
        let Some(moves_left) = position.moves_left.checked_sub(1).map(u64::from) else { return Some(DEAD) };
        let most = allowance.min(moves_left) as u32;
        let (mut pairs, mut lowering, mut raising) = (u64::MAX, [0; 2], [0; 2]);
        let (sum, worst) = self.tally(&position.board, palette, |blocks, steps| {
            // A swap within one colour moves nothing.
            let (left, right) = (blocks & !(blocks >> 8), blocks >> 8 & !blocks);
            let moved = |rightwards, leftwards| {
                [left & steps.cells_where(rightwards), right & steps.cells_where(leftwards) >> 8]
            };
            let lowered = moved(Effect::RightLowers, Effect::LeftLowers);
            let raised = moved(Effect::RightRaises, Effect::LeftRaises);
            pairs &= if steps.fewest() > most { lowered[0] | lowered[1] } else { u64::MAX };
            pairs &= if steps.fewest() == most { !(raised[0] | raised[1]) } else { u64::MAX };
            lowering = [lowering[0] | lowered[0], lowering[1] | lowered[1]];
            raising = [raising[0] | raised[0], raising[1] | raised[1]];
        });
        if worst == NEVER {
            return Some(DEAD);
        }
        // The pairs that add at most -3, -2, -1, 0, 1 and 2 to the sum.
        let adding_at_most = [
            0,
            lowering[0] & lowering[1],
            lowering[0] & !raising[1] | lowering[1] & !raising[0],
            !(raising[0] & !lowering[1] | raising[1] & !lowering[0]),
            !(raising[0] & raising[1]),
            u64::MAX,
        ];
        pairs &= adding_at_most
            [if worst > most + 1 { 0 } else { (2 * most + 3).saturating_sub(sum).min(5) as usize }];
        self.0.drags(&position.board, pairs, out);
        Some(self.distance(u64::from(most) + 1, moves_left))
    }
}

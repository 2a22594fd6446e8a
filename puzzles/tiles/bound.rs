//! Manhattan distance, or pattern databases once they are built. Both are kept up move by move.

use statewalk::{Bound, DEAD};

use super::patterns::{Lookups, Tables};
use super::{Board, Cells, Shape, Slide, TABLE, Tiles};

pub(super) struct Distance<'a, C> {
    pub shape: &'a Shape,
    pub tables: Option<&'a Tables<C>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Memo<C> {
    moves: u32,
    lookups: Lookups<C>,
}

impl<C: Cells> Distance<'_, C> {
    #[inline(always)]
    fn manhattan(&self, tile: u8, cell: u8) -> u32 {
        self.shape.distances[usize::from(tile) % TABLE][usize::from(cell) % TABLE].into()
    }
}

impl<C: Cells> Bound<Tiles<C>> for Distance<'_, C> {
    type Memo = Memo<C>;

    #[inline]
    fn memo(&self, board: &Board<C>) -> Memo<C> {
        let placed = (0..self.shape.cells() as u8).map(|cell| (board.tiles.get(cell), cell));
        match self.tables {
            None => {
                Memo { moves: placed.map(|(tile, cell)| self.manhattan(tile, cell)).sum(), ..Memo::default() }
            }
            Some(tables) => {
                let lookups = tables.look_up(placed);
                Memo { moves: lookups.moves(), lookups }
            }
        }
    }

    #[inline(always)]
    fn estimate(&self, board: &Board<C>, memo: &Memo<C>) -> u64 {
        if board.is_solvable { memo.moves.into() } else { DEAD }
    }

    #[inline(always)]
    fn update(&self, _: &Board<C>, memo: &Memo<C>, slide: &Slide, _: &Board<C>) -> Memo<C> {
        match self.tables {
            None => Memo {
                moves: memo.moves + self.manhattan(slide.tile(), slide.to())
                    - self.manhattan(slide.tile(), slide.from()),
                ..Memo::default()
            },
            Some(tables) => {
                let lookups = tables.after(memo.lookups, slide);
                Memo { moves: lookups.moves(), lookups }
            }
        }
    }
}

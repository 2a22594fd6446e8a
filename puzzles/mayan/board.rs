//! The board as four bit planes, with a byte for each column.

use std::hash::{Hash, Hasher};

/// The lowest cell of each column.
pub(super) const FLOOR: u64 = 0x0101_0101_0101_0101;
/// All but the highest cell of each column.
pub(super) const BELOW_CEILING: u64 = 0x7f * FLOOR;

#[inline]
pub(super) fn cell(x: u8, y: u8) -> u32 {
    8 * u32::from(x) + u32::from(y)
}

/// The cells of a set, by column and then by row.
#[inline]
pub(super) fn cells(mut set: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let cell = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(cell)
    })
}

/// How many cells of a set each column has, a byte a column.
#[inline]
pub(super) fn column_counts(set: u64) -> u64 {
    let pairs = set - (set >> 1 & (0x55 * FLOOR));
    let nibbles = (pairs & (0x33 * FLOOR)) + (pairs >> 2 & (0x33 * FLOOR));
    (nibbles + (nibbles >> 4)) & (0x0f * FLOOR)
}

/// Blocks of colours 1 to 10 on up to 8x8 cells. Plane `i` holds bit `i` of each cell's colour.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Board(pub(super) [u64; 4]);

// An array would be compared and hashed as bytes, which takes it out of registers.
impl PartialEq for Board {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.differences(&other.0) == 0
    }
}

impl Hash for Board {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|&plane| hasher.write_u64(plane));
    }
}

impl Board {
    /// A board from its columns, left to right, each its colours from the bottom up.
    ///
    /// # Panics
    ///
    /// If there are more than eight columns or rows, or a colour is not from 1 to 10.
    pub fn from_columns<'a>(columns: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut board = Self::default();
        for (x, column) in (0..).zip(columns) {
            for (y, &colour) in (0..).zip(column) {
                assert!(x < 8 && y < 8 && (1..=super::COLOURS).contains(&colour.into()), "no such block");
                board.paint(cell(x, y), colour.into());
            }
        }
        board
    }

    /// The colours of column `x`, from the bottom up.
    ///
    /// # Panics
    ///
    /// If `x` is not below eight.
    pub fn column(self, x: u8) -> impl Iterator<Item = u8> {
        self.colours_in(x).into_iter().take_while(|&colour| colour != 0)
    }

    /// Those of all its cells, with zero for an empty one.
    #[inline(always)]
    pub(super) fn colours_in(&self, x: u8) -> [u8; 8] {
        static A_BYTE_A_BIT: [u64; 256] = {
            let (mut words, mut bits) = ([0; 256], 1);
            while bits < 256 {
                words[bits] = words[bits / 2] << 8 | bits as u64 & 1;
                bits += 1;
            }
            words
        };
        let bits = |plane: &u64| A_BYTE_A_BIT[usize::from(plane.to_le_bytes()[usize::from(x)])];
        self.0.iter().rfold(0, |colours, plane| 2 * colours + bits(plane)).to_le_bytes()
    }

    /// Adds `colour` to a cell bit by bit, which fills an empty cell, or empties one of that colour.
    #[inline]
    pub(super) fn paint(&mut self, cell: u32, colour: usize) {
        self.0 = std::array::from_fn(|plane| self.0[plane] ^ (colour as u64 >> plane & 1) << cell);
    }

    /// Zero for an empty cell.
    #[inline]
    pub(super) fn colour(&self, cell: u32) -> usize {
        (0..4).map(|plane| (self.0[plane] >> cell & 1) << plane).sum::<u64>() as usize
    }

    #[inline]
    pub(super) fn blocks(&self) -> u64 {
        self.0.iter().fold(0, |blocks, plane| blocks | plane)
    }

    /// The blocks of a colour.
    #[inline]
    pub(super) fn blocks_of(&self, colour: u32) -> u64 {
        static PLAIN: [[u64; 4]; 16] = {
            let (mut boards, mut at) = ([[0; 4]; 16], 0);
            while at < 64 {
                boards[at / 4][at % 4] = (at as u64 >> (2 + at % 4) & 1).wrapping_neg();
                at += 1;
            }
            boards
        };
        !self.differences(&PLAIN[colour as usize % 16])
    }

    /// The cells whose colour is not that in `planes`.
    #[inline]
    fn differences(&self, planes: &[u64; 4]) -> u64 {
        self.0.iter().zip(planes).fold(0, |differs, (own, other)| differs | own ^ other)
    }

    /// A bit for each colour on the board.
    pub(super) fn palette(&self) -> u16 {
        let (mut palette, mut unseen) = (0, self.blocks());
        while unseen != 0 {
            let colour = self.colour(unseen.trailing_zeros()) as u32;
            (palette, unseen) = (palette | 1 << colour, unseen & !self.blocks_of(colour));
        }
        palette
    }

    /// The blocks that have one of their colour `step` cells on.
    #[inline(always)]
    pub(super) fn alike(&self, step: u32) -> u64 {
        self.blocks() & !self.differences(&self.0.map(|plane| plane >> step))
    }

    /// The blocks in runs of three or more, across or up.
    #[inline]
    pub(super) fn runs(&self) -> u64 {
        let runs_along = |step: u32, within: u64| {
            let pairs = self.alike(step) & within;
            let starts = pairs & pairs >> step;
            starts | starts << step | starts << (2 * step)
        };
        runs_along(1, BELOW_CEILING) | runs_along(8, u64::MAX)
    }

    /// The board with two cells exchanged, before anything falls.
    #[inline]
    pub(super) fn swapped(self, from: u32, to: u32) -> Self {
        Self(self.0.map(|plane| plane ^ (((plane >> from ^ plane >> to) & 1) * (1 << from | 1 << to))))
    }

    /// The board after a drag and the fall, before anything vanishes.
    #[inline]
    pub(super) fn dragged(self, from: u32, to: u32) -> Self {
        let blocks = self.blocks();
        if blocks >> to & 1 == 1 {
            return self.swapped(from, to);
        }
        // The block lands on the other column, and those above it each drop one cell.
        let landing = (to & !7) + (blocks >> (to & !7)).trailing_ones();
        let moving = 0xff << (from & !7) & u64::MAX << from;
        Self(
            self.0.map(|plane| {
                plane & !moving | (plane & moving) >> 1 & moving | (plane >> from & 1) << landing
            }),
        )
    }
}

//! How many blocks of one colour each column has, and whether they could all vanish there.
//!
//! A block vanishes in a run up, which takes three in its column, or in a run across, and no two runs
//! across share a block. So wherever a column ends with one or two, that many runs across must pass
//! through it. Runs up may share blocks with them: splitting a colour into disjoint runs would ask too much.

use super::LONGEST_SIDE;
use super::board::{FLOOR, column_counts};

/// Spreads of fewer blocks than this have an index.
const TOO_MANY: usize = 16;

/// What a border adds to a [`Spread`]'s index, by the blocks left of it: the combinatorial number system.
const PLACES: [[u32; TOO_MANY]; LONGEST_SIDE] = {
    let (mut places, mut at) = ([[0; TOO_MANY]; LONGEST_SIDE], 0);
    while at < TOO_MANY * LONGEST_SIDE {
        let (border, blocks) = (at / TOO_MANY, at % TOO_MANY);
        if blocks > 0 {
            let added = if border > 0 { places[border - 1][blocks] } else { 1 };
            places[border][blocks] = places[border][blocks - 1] + added;
        }
        at += 1;
    }
    places
};

/// A block's step between column `border` and the next.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub border: usize,
    pub is_leftwards: bool,
}

/// A byte for each column, with its blocks and those further left.
#[derive(Clone, Copy)]
pub(super) struct Spread(u64);

impl Spread {
    #[inline(always)]
    pub fn of(blocks: u64) -> Self {
        Self(column_counts(blocks).wrapping_mul(FLOOR))
    }

    /// Every spread of so many blocks, in order of index.
    pub fn all(blocks: usize, borders: usize) -> impl Iterator<Item = Self> {
        let next = move |spread: &Self| {
            let shift = 8 * (0..borders).find(|border| spread.counts()[border + 1] > 0)?;
            Some(Self(((spread.0 >> shift) + 1) << shift))
        };
        std::iter::successors(Some(Self((blocks as u64 * FLOOR) << (8 * borders))), next)
    }

    pub fn could_vanish(self, borders: usize) -> bool {
        can_vanish(&self.counts()[..=borders], 0, 0, 0)
    }

    #[inline(always)]
    pub fn blocks(self) -> usize {
        (self.0 >> 56) as usize
    }

    fn counts(self) -> [u8; LONGEST_SIDE] {
        self.0.wrapping_sub(self.0 << 8).to_le_bytes()
    }

    /// Its position among the spreads of as many blocks.
    #[inline(always)]
    pub fn index(self, borders: usize) -> usize {
        // The usual widths take the same steps, with no loop.
        let left = (self.0 & !(u64::MAX << (8 * borders))).to_le_bytes();
        let place = |border: usize| PLACES[border][usize::from(left[border]) % TOO_MANY] as usize;
        (0..4).map(place).sum::<usize>() + if borders > 4 { (4..7).map(place).sum() } else { 0 }
    }

    /// The crossings in one direction that a block can make, each with what it makes of the spread's `index`.
    #[inline(always)]
    pub fn crossings(
        self,
        index: usize,
        borders: usize,
        is_leftwards: bool,
    ) -> impl Iterator<Item = (Crossing, usize)> {
        let (left, counts) = (self.0.to_le_bytes().map(usize::from), self.counts());
        (0..borders).filter(move |border| counts[border + usize::from(is_leftwards)] > 0).map(move |border| {
            let after = if is_leftwards { left[border] + 1 } else { left[border] - 1 };
            let [before, after] = [left[border], after].map(|blocks| PLACES[border][blocks] as usize);
            (Crossing { border, is_leftwards }, index - before + after)
        })
    }
}

/// Whether these columns could vanish, when runs across of `one`, `two` and `more` blocks so far reach
/// them from the left.
fn can_vanish(counts: &[u8], one: u8, two: u8, more: u8) -> bool {
    let Some((&count, rest)) = counts.split_first() else { return one + two == 0 };
    let Some(free) = count.checked_sub(one + two) else { return false };
    // Going on with a run is never worse than beginning one, and no column needs more than two.
    let (extended, spare) = (more.min(free), free.saturating_sub(more));
    (if count < 3 { spare } else { 0 }..=spare.min(2))
        .any(|begun| can_vanish(rest, begun, one, two + extended))
}

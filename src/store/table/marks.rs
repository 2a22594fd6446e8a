//! A table of words as the index of a list. A word is a *mark*, the top 31 bits of a key's hash, above the
//! key's position. Different keys may have one mark, so a match must be confirmed in the list.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u64x8};

use super::Table;
use super::batch::Prober;
use super::words::{Line, Vectors, words_in};
use crate::store::ones;

const POSITION: u64 = u32::MAX as u64;

/// A hash whose high half is its mark. That is never zero, which is a free slot.
#[inline(always)]
pub(crate) fn marked(hash: u64) -> u64 {
    hash | 1 << 32
}

#[inline(always)]
fn entry(hash: u64, position: usize) -> u64 {
    marked(hash) & !POSITION | position as u64
}

/// Each mark, as a high half, with its position.
pub(crate) fn marks_in(lines: &[Line]) -> impl Iterator<Item = (u64, usize)> {
    words_in(lines).map(|word| (word & !POSITION, (word & POSITION) as usize))
}

/// What became of a batch of hashes. Its buffers are reused for the next.
#[derive(Default)]
pub(crate) struct Matches {
    /// The positions in the batch of those that were added, in the order that the list must take them.
    pub added: Vec<u32>,
    /// For each of the others, the position in the list of a key with its mark.
    likely: Vec<u32>,
    entries: Vec<u64>,
    pairs: Vec<(u32, u32)>,
}

impl Matches {
    /// The most that it takes for a key.
    pub const BYTES_EACH: usize = 24;

    /// Each position in the batch that was not added, with the position in the list that it matched.
    pub fn pairs(&mut self, is_new: &[u64]) -> &[(u32, u32)] {
        self.pairs.clear();
        for ((first, likely), added) in (0..).step_by(64).zip(self.likely.chunks(64)).zip(is_new) {
            let matched = ones(!added & u64::MAX >> (64 - likely.len()));
            self.pairs.extend(matched.map(|at| (first + at as u32, likely[at])));
        }
        &self.pairs
    }
}

impl Table<Line> {
    /// The position that has the mark of `hash`, and that `matches` accepts.
    #[inline]
    pub fn position(&self, hash: u64, matches: impl Fn(usize) -> bool) -> Option<usize> {
        let mut found = None;
        self.scan(marked(hash), |line| {
            found = marks_in(std::slice::from_ref(line)).find_map(|(mark, position)| {
                (mark == entry(hash, 0) && matches(position)).then_some(position)
            });
            found.is_some() || line[7] == 0
        });
        found
    }

    /// Adds the list's next position. There must be [`room`](Self::room).
    pub fn push_position(&mut self, hash: u64) {
        self.insert_positions([(hash, self.len)].into_iter());
    }

    /// Adds any positions, each after its hash or mark. There must be [`room`](Self::room).
    pub fn insert_positions(&mut self, positions: impl Iterator<Item = (u64, usize)>) {
        dispatch!(Level::new(), simd => for (hash, position) in positions {
            self.insert_new(simd, entry(hash, position));
        });
    }

    /// Adds the list's next positions for the first hashes with each mark that is absent, and sets their
    /// bits in `is_new`. There must be [`room`](Self::room) for all.
    pub fn push_unmatched(&mut self, hashes: &[u64], is_new: &mut [u64], matches: &mut Matches) {
        let Matches { added, likely, entries, .. } = matches;
        entries.clear();
        entries.extend(hashes.iter().enumerate().map(|(at, &hash)| entry(hash, at)));
        added.resize(hashes.len(), 0);
        likely.resize(hashes.len(), 0);
        let (first, keys) = (self.len, &vec![(); hashes.len()]);
        dispatch!(Level::new(), simd => {
            self.insert_in_passes(&mut Marker { simd, added, likely, first, len: 0 }, entries, keys, is_new);
        });
        added.truncate(self.len - first);
    }
}

/// It takes entries whose positions are in the batch.
struct Marker<'m, S> {
    simd: S,
    added: &'m mut [u32],
    likely: &'m mut [u32],
    /// The list's length before the batch, and what it has gained since.
    first: usize,
    len: usize,
}

impl<S: Simd> Prober<Line, ()> for Marker<'_, S> {
    #[inline(always)]
    fn is_surely_old(&mut self, line: &mut Line, entry: u64, (): &()) -> bool {
        self.holds(line, entry, &())
    }

    #[inline(always)]
    fn holds(&mut self, line: &Line, entry: u64, (): &()) -> bool {
        let slots = ((u64x8::load_array_ref(self.simd, line) ^ entry) >> 32).simd_eq(0).to_bitmask();
        self.likely[(entry & POSITION) as usize] = line[slots.trailing_zeros() as usize % 8] as u32;
        slots != 0
    }

    #[inline(always)]
    fn offer(&mut self, line: &mut Line, entry: u64, (): &()) -> bool {
        let is_added = Vectors(self.simd).offer(line, self::entry(entry, self.first + self.len), &());
        self.added[self.len] = entry as u32;
        self.len += usize::from(is_added);
        is_added
    }
}

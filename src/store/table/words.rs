//! A table of well-mixed words, each its own hash. One vector comparison searches a cache line of them.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u64x8};

use super::batch::Prober;
use super::{DRAINED_TOGETHER, Slots, Table};
use crate::store::bucket::home;
use crate::store::pages::prefetch_run;

/// It fills from the front, and zero marks a free slot.
pub(crate) type Line = [u64; 8];

pub(crate) fn words_in(lines: &[Line]) -> impl Iterator<Item = u64> {
    lines.as_flattened().iter().copied().filter(|&word| word != 0)
}

impl Slots for Line {
    const COUNT: usize = 8;

    fn move_all(lines: &mut [Self], to: &mut Table<Self>) {
        dispatch!(Level::new(), simd => move_all(simd, lines, to));
    }
}

#[inline(always)]
fn move_all<S: Simd>(simd: S, lines: &mut [Line], to: &mut Table<Line>) {
    /// Reading a line stalls while a write to it is under way, so neighbours take turns this far apart.
    const STRIDE: usize = 16;
    let (coming, words, mut len) = (lines.as_ptr_range().end, lines.as_flattened_mut(), 0);
    for at in (0..words.len()).step_by(8) {
        let line = u64x8::from_slice(simd, &words[at..][..8]);
        line.store_slice(&mut words[len..][..8]);
        len += 8 - line.simd_eq(0).to_bitmask().count_ones() as usize;
    }
    let Some(&last) = words[..len].last() else { return };
    let unwritten = to.buckets.as_ptr().wrapping_add(home(last, to.buckets.len()));
    for first in 0..STRIDE.min(len) {
        // The next call's lines, in a table that is taken to be twice as large.
        const SOME: usize = DRAINED_TOGETHER / STRIDE;
        prefetch_run(coming.wrapping_add(first * SOME), SOME);
        prefetch_run(unwritten.wrapping_add(first * 2 * SOME), 2 * SOME);
        for &word in words[first..len].iter().step_by(STRIDE) {
            to.insert_new(simd, word);
        }
    }
}

impl Table<Line> {
    /// Adds a word that is known to be absent. There must be [`room`](Self::room).
    #[inline(always)]
    pub(super) fn insert_new(&mut self, simd: impl Simd, word: u64) {
        let at = self.scan(word, |line| line[7] == 0);
        Vectors(simd).offer(&mut self.buckets[at], word, &());
        self.len += 1;
    }

    /// Zero counts as held.
    #[inline]
    pub fn contains(&self, word: u64) -> bool {
        let holds = |line: &Line| line.iter().fold(false, |found, &held| found | (held == word));
        self.buckets.get(self.scan(word, |line| holds(line) | (line[7] == 0))).is_some_and(holds)
    }

    /// Adds the words that are absent, the first of equal ones, and sets their bits in `is_new`. Zero counts
    /// as held. There must be [`room`](Self::room) for all.
    pub fn insert_all(&mut self, words: &[u64], is_new: &mut [u64]) {
        let keys = &vec![(); words.len()];
        dispatch!(Level::new(), simd => self.insert_in_passes(&mut Vectors(simd), words, keys, is_new));
    }
}

pub(super) struct Vectors<S>(pub S);

impl<S: Simd> Prober<Line, ()> for Vectors<S> {
    #[inline(always)]
    fn is_surely_old(&mut self, line: &mut Line, word: u64, (): &()) -> bool {
        self.holds(line, word, &())
    }

    #[inline(always)]
    fn holds(&mut self, line: &Line, word: u64, (): &()) -> bool {
        u64x8::load_array_ref(self.0, line).simd_eq(word).any_true()
    }

    #[inline(always)]
    fn offer(&mut self, line: &mut Line, word: u64, (): &()) -> bool {
        let (held, has_room) = (u64x8::load_array_ref(self.0, line), line[7] == 0);
        let before = u64x8::splat(self.0, 1).slide::<7>(held);
        // All of it is written, as later loads wait until they know where stores go.
        (held.simd_eq(0) & before.simd_ne(0)).select(u64x8::splat(self.0, word), held).store_array(line);
        has_room
    }
}

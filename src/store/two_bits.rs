//! Two bits for each index of a dense rank, which any thread may read and mark.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::pages::{HUGE_PAGE, Pages};
use crate::cpu::fastest;
use crate::search::{Lease, Limit, Search};

/// Marks only ever gain bits, so threads need no more than an atomic or. An index has a bit in each
/// half of a word, and a mark's value is what it sets for the word's first index.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u64)]
pub(crate) enum Mark {
    Unseen = 0,
    /// In the layer being expanded or the next, whichever has an even depth.
    Even = 1,
    Odd = 1 << 32,
    Done = 1 << 32 | 1,
}

impl Mark {
    pub fn at_depth(depth: u64) -> Self {
        if depth.is_multiple_of(2) { Self::Even } else { Self::Odd }
    }

    /// Where a layer's bits begin in a word.
    #[inline(always)]
    fn half(self) -> u64 {
        32 * u64::from(self == Self::Odd)
    }

    /// The indices of a word that have this mark.
    #[inline(always)]
    fn holders(self, word: u64) -> u32 {
        let differences = word ^ (self as u64 * u64::from(u32::MAX));
        !(differences | differences >> 32) as u32
    }
}

pub(crate) struct TwoBits<'a> {
    words: Pages<AtomicU64>,
    _lease: Lease<'a>,
}

impl<'a> TwoBits<'a> {
    pub const PER_WORD: u64 = 32;

    pub fn new(size: u64, search: &'a Search) -> Result<Self, Limit> {
        let words = usize::try_from(size.div_ceil(Self::PER_WORD)).map_err(|_| Limit::Memory)?;
        let mut lease = search.lease();
        lease.set(words.saturating_mul(8))?;
        let mut words = Pages::zeroed(words)?;
        // One thread would otherwise meet nearly every page first, while the layers are still small.
        let mut pages: Vec<_> = words.iter_mut().step_by(HUGE_PAGE / 8).collect();
        search.for_each(&mut pages, &|word: &mut &mut AtomicU64| {
            word.store(0, Relaxed);
            search.check().map(drop)
        })?;
        Ok(Self { words, _lease: lease })
    }

    pub fn words(&self) -> usize {
        self.words.len()
    }

    #[inline(always)]
    fn locate(&self, index: u64) -> (&AtomicU64, u64) {
        (&self.words[(index / Self::PER_WORD) as usize], index % Self::PER_WORD)
    }

    #[inline(always)]
    pub fn is(&self, index: u64, mark: Mark) -> bool {
        let (word, shift) = self.locate(index);
        word.load(Relaxed) >> shift & Mark::Done as u64 == mark as u64
    }

    /// Puts an unseen index in a layer. Of all threads that do so, exactly one is told `true`.
    #[inline(always)]
    pub fn mark(&self, index: u64, layer: Mark) -> bool {
        let (word, shift) = self.locate(index);
        // Testing the one bit that is set compiles to a single instruction.
        let bit = 1 << (shift + layer.half());
        word.fetch_or(bit, Relaxed) & bit == 0
    }

    /// The indices in one word that have this mark.
    #[inline(always)]
    pub fn select(&self, word: usize, mark: Mark) -> Selection {
        Selection { word, bits: mark.holders(self.words[word].load(Relaxed)) }
    }

    /// Takes words from the front of `words` while `out` has room for a whole one, lists their indices
    /// that have this mark, and counts those.
    pub fn list(&self, words: &mut Range<usize>, mark: Mark, out: &mut [u64]) -> usize {
        fastest!({
            let (mut len, mut word, all) = (0, words.start, &self.words[..words.end]);
            while let Some(room) = out[len..].first_chunk_mut()
                && let Some(marks) = all.get(word)
            {
                len += Selection { word, bits: mark.holders(marks.load(Relaxed)) }.list(room);
                word += 1;
            }
            words.start = word;
            len
        })
    }

    /// Adds a mark to all selected indices.
    #[inline(always)]
    pub fn mark_all(&self, Selection { word, bits }: Selection, mark: Mark) {
        if bits != 0 {
            self.words[word].fetch_or(u64::from(bits) * mark as u64, Relaxed);
        }
    }

    /// As [`mark_all`](Self::mark_all), for a word that no other thread is writing.
    #[inline(always)]
    pub fn mark_own(&self, Selection { word, bits }: Selection, mark: Mark) {
        let word = &self.words[word];
        word.store(word.load(Relaxed) | (u64::from(bits) * mark as u64), Relaxed);
    }

    /// Marks the layer at `depth` as done, and makes the next one of the unseen indices that any plane
    /// has. Returns how many those are.
    pub fn merge(&mut self, planes: &[Plane], depth: u64, search: &Search) -> Result<u64, Limit> {
        const BLOCK: usize = 1 << 10;
        let (layer, next) = (Mark::at_depth(depth), Mark::at_depth(depth + 1));
        let stretch = self.words.len().div_ceil(4 * planes.len()).next_multiple_of(BLOCK);
        let stretches = self.words.chunks_mut(stretch).zip((0..).step_by(stretch));
        let mut tasks: Vec<_> = stretches.map(|(words, first)| (words, first, 0)).collect();
        // With the words to itself, a task needs no atomic access, and its loops become vector code.
        search.for_each(&mut tasks, &|(words, first, total)| {
            fastest!(for (words, first) in words.chunks_mut(BLOCK).zip((*first..).step_by(BLOCK)) {
                let (mut children, mut count) = ([0; BLOCK], 0);
                for plane in planes {
                    children.iter_mut().zip(&plane.words[first..]).for_each(|(all, own)| *all |= own);
                }
                for (word, children) in words.iter_mut().map(AtomicU64::get_mut).zip(&children) {
                    let new = Mark::Unseen.holders(*word) & children;
                    *word |=
                        (u64::from(layer.holders(*word)) * Mark::Done as u64) | u64::from(new) << next.half();
                    count += new.count_ones();
                }
                *total += u64::from(count);
            });
            Ok(())
        })?;
        Ok(tasks.iter().map(|&(.., total)| total).sum())
    }
}

/// One thread's own bit for each index, in words that match those of [`TwoBits`].
pub(crate) struct Plane<'a> {
    words: Pages<u32>,
    _lease: Lease<'a>,
}

impl<'a> Plane<'a> {
    pub fn beside(marks: &TwoBits, search: &'a Search) -> Result<Self, Limit> {
        let mut lease = search.lease();
        lease.set(marks.words() * 4)?;
        Ok(Self { words: Pages::zeroed(marks.words())?, _lease: lease })
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// It reads eight indices at a time, so that those loads wait for none of its stores.
    #[inline(always)]
    pub fn set_all(&mut self, indices: &[u64]) {
        let (words, (eights, rest)) = (&mut self.words[..], indices.as_chunks::<8>());
        let mut set =
            |index: u64| words[(index / TwoBits::PER_WORD) as usize] |= 1 << (index % TwoBits::PER_WORD);
        for &eight in eights {
            for index in eight {
                set(index);
            }
        }
        rest.iter().copied().for_each(set);
    }
}

/// Some of the indices of one word.
#[derive(Clone, Copy)]
pub(crate) struct Selection {
    pub word: usize,
    pub bits: u32,
}

impl Selection {
    pub fn only(index: u64) -> Self {
        Self { word: (index / TwoBits::PER_WORD) as usize, bits: 1 << (index % TwoBits::PER_WORD) }
    }

    #[inline(always)]
    pub fn indices(mut self) -> impl Iterator<Item = u64> {
        std::iter::from_fn(move || (self.bits != 0).then(|| self.take_first()))
    }

    /// Writes the indices at the front of `out`, and counts them. Four at a time, whether or not there
    /// are so many, spares most words a mispredicted branch.
    #[inline(always)]
    fn list(mut self, out: &mut [u64; TwoBits::PER_WORD as usize]) -> usize {
        let len = self.bits.count_ones() as usize;
        for four in out.as_chunks_mut::<4>().0 {
            four.fill_with(|| self.take_first());
            if self.bits == 0 {
                break;
            }
        }
        len
    }

    #[inline(always)]
    fn take_first(&mut self) -> u64 {
        let bit = self.bits.trailing_zeros();
        self.bits &= self.bits.wrapping_sub(1);
        self.word as u64 * TwoBits::PER_WORD + u64::from(bit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Limits;

    #[test]
    fn marks_take_two_bits_of_the_budget_and_a_plane_one() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        let marks = TwoBits::new(800_000, &search).unwrap();
        let _plane = Plane::beside(&marks, &search).unwrap();
        assert!((300_000..310_000).contains(&search.stats().memory));
    }
}

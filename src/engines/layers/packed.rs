//! Tells states apart by keys that are tuples of wide integers, in one word for as long as those are small.
//!
//! That is how the cells of a grid are usually written, and words that lie close together are held as bits.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Identity;
use crate::puzzle::Puzzle;
use crate::search::{Limit, Search};
use crate::store::{KeySet, wide_integers_in};

/// As [`ByKey`](super::ByKey), unless a key does not fit, which puts the search [in doubt](Identity::is_in_doubt).
#[derive(Default)]
pub(crate) struct ByPackedKey {
    has_overflowed: AtomicBool,
}

impl ByPackedKey {
    #[inline]
    pub fn suits<P: Puzzle>(puzzle: &P, state: &P::State) -> bool {
        wide_integers_in::<P::Key>().is_some() && pack(&puzzle.canonical_key(state)).is_some()
    }
}

impl<P: Puzzle> Identity<P> for ByPackedKey {
    type Key = u64;
    type Set<'a> = KeySet<'a, u64>;

    fn empty_set<'a>(&self, search: &'a Search) -> Result<Self::Set<'a>, Limit> {
        Ok(KeySet::new(search))
    }

    #[inline(always)]
    fn key(&self, puzzle: &P, state: &P::State) -> u64 {
        pack(&puzzle.canonical_key(state)).unwrap_or_else(|| {
            std::hint::cold_path();
            self.has_overflowed.store(true, Relaxed);
            0
        })
    }

    fn is_in_doubt(&self) -> bool {
        self.has_overflowed.load(Relaxed)
    }
}

/// The integers of a tuple side by side, if each fits its part of a word as a signed number.
#[inline(always)]
fn pack<K: Hash>(key: &K) -> Option<u64> {
    let mut packer = Packer { bits: u64::BITS / wide_integers_in::<K>()?, word: 0, excess: 0 };
    key.hash(&mut packer);
    (packer.excess == 0).then_some(packer.word)
}

struct Packer {
    /// For each integer.
    bits: u32,
    word: u64,
    excess: u64,
}

impl Hasher for Packer {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        let number = match bytes.as_array() {
            Some(&half) => i32::from_ne_bytes(half).into(),
            None => i64::from_ne_bytes(*bytes.as_array().expect("an integer is written whole")),
        };
        let raised = number.cast_unsigned().wrapping_add(1 << (self.bits - 1));
        self.word = self.word << self.bits | raised;
        self.excess |= raised >> self.bits;
    }

    fn finish(&self) -> u64 {
        self.word
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn tuples_that_fit_get_words_of_their_own_and_no_other_gets_one() {
        let edges =
            |bits: u32| [i64::MIN, -(1 << bits) - 1, -(1 << bits), -1, 0, 1, (1 << bits) - 1, 1 << bits];
        let pairs = edges(31).into_iter().flat_map(|x| edges(31).map(|y| (x, y)));
        let words = Vec::from_iter(pairs.filter_map(|pair| pack(&pair)));
        assert_eq!((words.len(), HashSet::<u64>::from_iter(words).len()), (25, 25));

        let edges = edges(20).map(|edge| edge.max(i32::MIN.into()) as i32);
        let triples = edges.into_iter().flat_map(|x| edges.map(|y| edges.map(|z| (x, y, z)))).flatten();
        let words = Vec::from_iter(triples.filter_map(|triple| pack(&triple)));
        assert_eq!((words.len(), HashSet::<u64>::from_iter(words).len()), (125, 125));
        assert_eq!(pack(&(0_u8, 0_u64)), None);
    }
}

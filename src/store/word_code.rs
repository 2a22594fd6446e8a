//! Turns a key that fits a word, one to one, into a code that serves as its hash too.
//!
//! Words that differ only in their low twelve bits form a *block*. A code shows its word's place in the block, and
//! the rest of it names the block and picks the shard.

use std::hash::{Hash, Hasher};

use super::bins::SHARD_BITS;

/// The words in a block.
pub(super) const BLOCK: u64 = 1 << 12;

/// The difference between the codes of consecutive words. It adds one to the place, which lies above the shard bits,
/// and the golden ratio to the bits above that, so that the two lie far apart in a hash table.
const STEP: u64 = 0x9e37_79b9_7f4a_7c15 / (BLOCK << SHARD_BITS) * (BLOCK << SHARD_BITS) + (1 << SHARD_BITS);

/// The last eight bytes that a key shows a hasher. They hold all of it; an array first shows its length.
#[inline(always)]
pub(super) fn word_of(key: &impl Hash) -> u64 {
    struct Word(u64);

    impl Hasher for Word {
        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) {
            let mut padded = [0; 8];
            padded[..bytes.len()].copy_from_slice(bytes);
            self.0 = self.0.unbounded_shl(8 * bytes.len() as u32) | u64::from_le_bytes(padded);
        }

        #[inline(always)]
        fn finish(&self) -> u64 {
            self.0
        }
    }

    let mut word = Word(0);
    key.hash(&mut word);
    word.finish()
}

/// Replaces words by their codes; that of zero is zero. The high bits go through the two rounds of SplitMix64's
/// finaliser (Steele, Lea and Flood; constants by Stafford), each of which can be undone.
pub(super) fn encode_all(words: &mut [u64]) {
    let round = |high: u64, shift: u32, odd: u64| ((high ^ high >> shift) & !(BLOCK - 1)).wrapping_mul(odd);
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => for word in words {
        let mixed = round(round(*word, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb);
        *word = code_at(mixed.rotate_left(SHARD_BITS), *word % BLOCK);
    });
}

/// The name of a code's block, which is the code of its first word, and its place there.
#[inline(always)]
pub(super) fn locate(code: u64) -> (u64, u64) {
    let place = (code >> SHARD_BITS) % BLOCK;
    (code.wrapping_sub(place.wrapping_mul(STEP)), place)
}

#[inline(always)]
pub(super) fn code_at(block: u64, place: u64) -> u64 {
    block.wrapping_add(place.wrapping_mul(STEP))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::store::bucket::home;
    use crate::store::shard_of;

    fn encoded(words: impl Iterator<Item = u64>) -> Vec<u64> {
        let mut codes: Vec<_> = words.collect();
        encode_all(&mut codes);
        codes
    }

    #[test]
    fn a_code_shows_its_block_and_its_place() {
        let mut random = fastrand::Rng::with_seed(1);
        let firsts = (12..64).map(|bit| 1 << bit).chain((0..50).map(|_| random.u64(..) / BLOCK * BLOCK));
        let mut names = HashSet::from([0]);
        for first in firsts {
            let codes = encoded(first..first + BLOCK);
            assert!(names.insert(codes[0]));
            for (place, &code) in (0..).zip(&codes) {
                assert_eq!((locate(code), code_at(codes[0], place)), ((codes[0], place), code));
                assert_eq!(shard_of(code, 63), shard_of(codes[0], 63));
            }
        }
        assert_eq!(encoded(0..1), [0]);
    }

    #[test]
    fn any_sixteen_bits_of_a_word_spread_its_codes_evenly() {
        let fullest = |places: &mut dyn Iterator<Item = usize>| {
            let mut counts = [0; 256];
            places.for_each(|at| counts[at] += 1);
            counts.into_iter().max()
        };
        for shift in 0..=48 {
            let codes = encoded((0..1 << 16).map(|n| n << shift));
            // The mean is 256, and chance alone would pass 350 in one trial of a million.
            assert!(fullest(&mut codes.iter().map(|&code| home(code, 256))) < Some(350), "{shift}");
            let shards = fullest(&mut codes.iter().map(|&code| shard_of(code, 256)));
            assert!(shift < 12 || shards < Some(350), "{shift}");
        }
    }
}

//! Turns a key that fits a word into that word, and mixes words one to one, so that each is its own hash.

use std::hash::{Hash, Hasher};

/// The shifts and multipliers of SplitMix64's finaliser (Steele, Lea and Flood; constants by Stafford).
const ROUNDS: [(u32, u64); 2] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)];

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

/// Zero stays zero.
#[inline(always)]
pub(super) fn mix(word: u64) -> u64 {
    ROUNDS.iter().fold(word, |word, &(shift, odd)| (word ^ word >> shift).wrapping_mul(odd))
}

pub(super) fn mix_all(words: &mut [u64]) {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => for word in words {
        *word = mix(*word);
    });
}

#[inline(always)]
pub(super) fn unmix(mixed: u64) -> u64 {
    ROUNDS.iter().rfold(mixed, |mixed, &(shift, odd)| {
        let folded = mixed.wrapping_mul(inverse(odd));
        folded ^ folded >> shift ^ folded >> (2 * shift)
    })
}

/// The low half of a word times a factor, which a vector does in one step.
#[inline(always)]
pub(super) fn half_times(word: u64, factor: u32) -> u64 {
    u64::from(word as u32) * u64::from(factor)
}

/// Modulo 2^64. An odd number is its own inverse in three bits, and each of Newton's steps doubles those.
#[inline(always)]
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2_u64.wrapping_sub(odd.wrapping_mul(guess))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::bucket::assert_spreads_evenly;

    #[test]
    fn mixing_can_be_undone() {
        let mut random = fastrand::Rng::with_seed(1);
        let words = Vec::from_iter((0..64).map(|bit| 1 << bit).chain((0..999).map(|_| random.u64(..))));
        let mut mixed = words.clone();
        mix_all(&mut mixed);
        assert!(mixed.into_iter().map(unmix).eq(words));
        assert_eq!(mix(0), 0);
    }

    #[test]
    fn any_sixteen_bits_of_a_word_spread_it_evenly() {
        assert_spreads_evenly(0, |word| crate::store::bucket::home(mix(word), 256));
    }
}

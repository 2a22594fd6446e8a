//! Parts a list of codes in two, and joins the verdicts on them again, a vector at a time.

use fearless_simd::{Level, Simd, dispatch, mask8x64, prelude::*, u8x64};

use super::SHARD_BITS;

/// The codes that one word of bits stands for, and room for a vector after the last.
const WINDOW: usize = 64 + 8;

/// Moves the codes whose shard bits are `least` or more from `low` to `high`, and sets their bits in `taken`.
pub(super) fn move_from(least: u64, low: &mut Vec<u64>, high: &mut Vec<u64>, taken: &mut Vec<u64>) {
    /// Zeros are written so far ahead. They also take the cache lines back from the core that read them.
    const CLEARED: usize = 1 << 10;
    let (len, words, mut moved) = (low.len(), low.len().div_ceil(64), 0);
    // Zeros stay in `low`, and at its end.
    low.resize(64 * words + WINDOW - 64, 0);
    high.clear();
    taken.resize(words, 0);
    dispatch!(Level::new(), simd => for (first, taken) in (0..).step_by(64).zip(taken) {
        if high.len() < moved + WINDOW {
            high.resize(moved + WINDOW + (len - first).min(CLEARED), 0);
        }
        let ((before, codes), high) = (low.split_at_mut(first), &mut high[moved..][..WINDOW]);
        let codes = codes.first_chunk().expect("it is padded");
        *taken = match before[first - moved..].get_mut(..WINDOW) {
            Some(low) => sift(simd, least, codes, low, high),
            // Until enough have moved, those that stay would overwrite the codes.
            None => sift(simd, least, &{ *codes }, &mut low[first - moved..][..WINDOW], high),
        };
        moved += taken.count_ones() as usize;
    });
    low.truncate(len - moved);
    high.truncate(moved);
}

/// Writes each code at the front of `low` or `high`, and returns a bit for each that went high.
#[inline(always)]
fn sift<S: Simd>(simd: S, least: u64, codes: &[u64; 64], low: &mut [u64], high: &mut [u64]) -> u64 {
    let (lanes, mut moved, mut taken) = (S::u64s::LEN, 0, 0);
    for at in (0..64).step_by(lanes) {
        let some = S::u64s::from_slice(simd, &codes[at..][..lanes]);
        let moves = (some & ((1 << SHARD_BITS) - 1)).simd_ge(least);
        // The remainders change nothing, but show the optimiser that no bound need be checked.
        some.compress(!moves).store_slice(&mut low[(at - moved) % 64..][..lanes]);
        some.compress(moves).store_slice(&mut high[moved % 64..][..lanes]);
        moved += moves.to_bitmask().count_ones() as usize;
        taken |= moves.to_bitmask() << at;
    }
    taken
}

/// Replaces each one in `pattern` by the next bit of `high`, and each zero by the next of `low`.
pub(super) fn interleave(low: &mut Vec<u64>, high: &mut Vec<u64>, pattern: &mut [u64]) {
    /// Puts the bits from `*at` on where `places` has ones.
    #[inline(always)]
    fn deposit<S: Simd>(simd: S, words: &[u64], at: &mut usize, places: u64) -> u64 {
        let pair = u128::from(words[*at / 64]) | u128::from(words[*at / 64 + 1]) << 64;
        let bits = mask8x64::from_bitmask(simd, (pair >> (*at % 64)) as u64);
        let bytes = bits.select(u8x64::splat(simd, 1), u8x64::splat(simd, 0));
        *at += places.count_ones() as usize;
        bytes.expand(mask8x64::from_bitmask(simd, places)).simd_eq(1).to_bitmask()
    }
    low.extend([0; 2]);
    high.extend([0; 2]);
    let (mut in_low, mut in_high) = (0, 0);
    dispatch!(Level::new(), simd => for word in pattern {
        *word = deposit(simd, low, &mut in_low, !*word) | deposit(simd, high, &mut in_high, *word);
    });
}

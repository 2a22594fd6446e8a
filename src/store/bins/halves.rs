//! Parts a list of codes in two, and joins the verdicts on them again, a vector at a time.

use fearless_simd::{Level, Simd, dispatch, mask8x64, prelude::*, u8x64};

use super::SHARD_BITS;

/// Moves the codes whose shard bits are `least` or more from `low` to `high`, and sets their bits in `taken`.
pub(super) fn move_from(least: u64, low: &mut Vec<u64>, high: &mut Vec<u64>, taken: &mut Vec<u64>) {
    #[inline(always)]
    fn sift<S: Simd>(simd: S, least: u64, low: &mut [u64], high: &mut [u64], taken: &mut [u64]) -> usize {
        let (lanes, mut moved) = (S::u64s::LEN, 0);
        for (first, taken) in (0..).step_by(64).zip(taken) {
            let mut bits = 0;
            for lane in (0..64).step_by(lanes) {
                let at = first + lane;
                let codes = S::u64s::from_slice(simd, &low[at..][..lanes]);
                let moves = (codes & ((1 << SHARD_BITS) - 1)).simd_ge(least);
                codes.compress(!moves).store_slice(&mut low[at - moved..][..lanes]);
                codes.compress(moves).store_slice(&mut high[moved..][..lanes]);
                moved += moves.to_bitmask().count_ones() as usize;
                bits |= moves.to_bitmask() << lane;
            }
            *taken = bits;
        }
        moved
    }
    let (len, words) = (low.len(), low.len().div_ceil(64));
    // Zeros stay in `low`, and at its end.
    low.resize(64 * words, 0);
    high.clear();
    high.resize(64 * words, 0);
    taken.resize(words, 0);
    let moved = dispatch!(Level::new(), simd => sift(simd, least, low, high, taken));
    low.truncate(len - moved);
    high.truncate(moved);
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

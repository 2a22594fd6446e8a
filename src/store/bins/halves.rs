//! Parts a list of codes in two, and joins the verdicts on them again, a vector at a time.

use fearless_simd::{Level, Simd, dispatch, mask8x64, prelude::*, u8x64};

use super::SHARD_BITS;

/// The codes that one word of bits stands for, and room for a vector after the last.
const WINDOW: usize = 64 + 8;

/// Replaces `high` by the codes whose shard bits are `least` or more, and `low` by the others. `taken` gets a bit for
/// each code: whether it went high.
pub(super) fn part(codes: &[u64], least: u64, [low, high]: [&mut Vec<u64>; 2], taken: &mut Vec<u64>) {
    let ((whole, rest), mut last, mut moved) = (codes.as_chunks(), [0; 64], 0);
    // The zeros after these go to the end of `low`.
    last[..rest.len()].copy_from_slice(rest);
    taken.resize(codes.len().div_ceil(64), 0);
    dispatch!(Level::new(), simd => for (at, taken) in taken.iter_mut().enumerate() {
        let left = codes.len() - 64 * at;
        let (low, high) = (window(low, 64 * at - moved, left), window(high, moved, left));
        *taken = sift(simd, least, whole.get(at).unwrap_or(&last), low, high);
        moved += taken.count_ones() as usize;
    });
    low.truncate(codes.len() - moved);
    high.truncate(moved);
}

/// Room to write at a position of a list, which will get at most `left` more codes.
#[inline(always)]
fn window(list: &mut Vec<u64>, at: usize, left: usize) -> &mut [u64] {
    /// Zeros are written so far ahead. If another core has the cache lines, a fill takes them back soonest.
    const CLEARED: usize = 1 << 8;
    if list.len() < at + WINDOW {
        list.resize(at + WINDOW + left.min(CLEARED), 0);
    }
    &mut list[at..][..WINDOW]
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

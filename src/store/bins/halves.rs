//! Parts a list of codes in two, and joins the verdicts on them again, a vector at a time.

use fearless_simd::{Level, Simd, dispatch, mask8x64, prelude::*, u8x64};

use super::BLOCK_BITS;
use crate::store::word_mix::half_times;

/// The codes that one word of bits stands for, and room for a vector after the last.
const WINDOW: usize = 64 + 8;

/// A number below 2^32 that picks the shard of a code's block.
#[inline(always)]
pub(super) fn lot(code: u64) -> u64 {
    // The fractions of the golden ratio and of the root of two.
    let low = half_times(code >> BLOCK_BITS, 0x9e37_79b9);
    let high = half_times(code >> (BLOCK_BITS + 32), 0x6a09_e667);
    low.wrapping_add(high) % (1 << 32)
}

/// Replaces `high` by the codes whose [`lot`] is `least` or more, and `low` by the others. `taken` gets a bit for
/// each code: whether it went high.
pub(super) fn part(codes: &[u64], least: u32, halves: [&mut Vec<u64>; 2], taken: &mut Vec<u64>) {
    #[inline(always)]
    fn goes_high<S: Simd>(simd: S, codes: S::u64s, least: u32) -> S::mask64s {
        S::u64s::from_fn(simd, |lane| lot(codes[lane])).simd_ge(u64::from(least))
    }
    taken.clear();
    dispatch!(Level::new(), simd => part_by(
        simd,
        codes,
        halves,
        #[inline(always)] |_, some| goes_high(simd, some, least),
        #[inline(always)] |bits| taken.push(bits),
    ));
}

/// Parts a list as long as some codes in the way that they were.
pub(super) fn part_alike(items: &[u64], halves: [&mut Vec<u64>; 2], taken: &[u64]) {
    dispatch!(Level::new(), simd => part_by(
        simd,
        items,
        halves,
        #[inline(always)] |at, _| SimdMask::from_bitmask(simd, taken[at / 64] >> (at % 64)),
        |_| (),
    ));
}

/// `goes_high` is given each vector and its position, and `note` its answers for each 64 items.
#[inline(always)]
fn part_by<S: Simd>(
    simd: S,
    items: &[u64],
    [low, high]: [&mut Vec<u64>; 2],
    goes_high: impl Fn(usize, S::u64s) -> S::mask64s,
    mut note: impl FnMut(u64),
) {
    let ((whole, rest), mut last, mut moved) = (items.as_chunks(), [0; 64], 0);
    // The zeros after these go to the end of `low`.
    last[..rest.len()].copy_from_slice(rest);
    for first in (0..items.len()).step_by(64) {
        let left = items.len() - first;
        let (low, high) = (window(low, first - moved, left), window(high, moved, left));
        let taken = sift(
            simd,
            whole.get(first / 64).unwrap_or(&last),
            low,
            high,
            #[inline(always)]
            |at, some| goes_high(first + at, some),
        );
        moved += taken.count_ones() as usize;
        note(taken);
    }
    low.truncate(items.len() - moved);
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
fn sift<S: Simd>(
    simd: S,
    codes: &[u64; 64],
    low: &mut [u64],
    high: &mut [u64],
    goes_high: impl Fn(usize, S::u64s) -> S::mask64s,
) -> u64 {
    let (lanes, mut moved, mut taken) = (S::u64s::LEN, 0, 0);
    for at in (0..64).step_by(lanes) {
        let some = S::u64s::from_slice(simd, &codes[at..][..lanes]);
        let moves = goes_high(at, some);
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
    low.extend([0; 2]);
    high.extend([0; 2]);
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = Level::new().as_avx2().filter(|_| crate::cpu::has_fast_deposit()) {
        return interleave_by_pdep(token, low, high, pattern);
    }
    interleave_by_vectors(low, high, pattern);
}

fn interleave_by_vectors(low: &[u64], high: &[u64], pattern: &mut [u64]) {
    dispatch!(Level::new(), simd => {
        interleave_by(low, high, pattern, #[inline(always)] |bits, places| deposit(simd, bits, places));
    });
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    fn interleave_by_pdep(_token: Avx2, low: &[u64], high: &[u64], pattern: &mut [u64]) {
        interleave_by(low, high, pattern, |bits, places| std::arch::x86_64::_pdep_u64(bits, places));
    }
);

#[inline(always)]
fn interleave_by(low: &[u64], high: &[u64], pattern: &mut [u64], deposit: impl Fn(u64, u64) -> u64) {
    let bits_from = |words: &[u64], at: usize| {
        ((u128::from(words[at / 64]) | u128::from(words[at / 64 + 1]) << 64) >> (at % 64)) as u64
    };
    let mut moved = 0;
    for (first, word) in (0..).step_by(64).zip(pattern) {
        let taken = *word;
        *word = deposit(bits_from(low, first - moved), !taken) | deposit(bits_from(high, moved), taken);
        moved += taken.count_ones() as usize;
    }
}

/// Puts the low bits of `bits` where `places` has ones.
#[inline(always)]
fn deposit<S: Simd>(simd: S, bits: u64, places: u64) -> u64 {
    let bytes = mask8x64::from_bitmask(simd, bits).select(u8x64::splat(simd, 1), u8x64::splat(simd, 0));
    bytes.expand(mask8x64::from_bitmask(simd, places)).simd_eq(1).to_bitmask()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::bucket::assert_spreads_evenly;

    #[test]
    fn any_sixteen_bits_of_a_block_spread_its_lots_evenly() {
        assert_spreads_evenly(BLOCK_BITS, |code| lot(code) as usize >> 24);
    }

    #[test]
    fn all_of_a_block_has_one_lot() {
        let mut random = fastrand::Rng::with_seed(1);
        let blocks = (0..64 - BLOCK_BITS).map(|bit| 1 << bit).chain((0..50).map(|_| random.u64(..)));
        for first in blocks.map(|block| block << BLOCK_BITS) {
            assert!((0..1 << BLOCK_BITS).all(|place| lot(first + place) == lot(first)), "{first}");
        }
    }

    #[test]
    fn halves_that_go_together_do_not_cancel() {
        let patterns: [fn(u64) -> u64; 3] =
            [|n| n << 48 | n << 16, |n| n << 48 | (!n & 0xffff) << 16, |n| n << 44 | n << 12];
        for pattern in patterns {
            assert_spreads_evenly(48, |n| lot(pattern(n >> 48)) as usize >> 24);
        }
    }

    #[test]
    fn bits_that_were_parted_are_joined_again_in_either_way() {
        let mut random = fastrand::Rng::with_seed(1);
        let bits_of = |codes: &[u64]| {
            let word = |some: &[u64]| some.iter().rfold(0, |word, code| 2 * word + (code >> 63));
            Vec::from_iter(codes.chunks(64).map(word))
        };
        // The lists keep what earlier rounds left in them.
        let (mut low, mut high, mut taken) = (Vec::new(), Vec::new(), Vec::new());
        for len in [1_000, 0, 1, 63, 64, 65, 5_000, 128] {
            for least in [1, 1 << 26, 1 << 31, u32::MAX] {
                let codes = Vec::from_iter((0..len).map(|_| random.u64(..)));
                part(&codes, least, [&mut low, &mut high], &mut taken);
                let halves = codes.iter().partition(|&&code| lot(code) < least.into());
                assert_eq!((low.clone(), high.clone()), halves);
                part_alike(&codes, [&mut low, &mut high], &taken);
                assert_eq!((low.clone(), high.clone()), halves);

                let (mut low, mut high, mut again) = (bits_of(&low), bits_of(&high), taken.clone());
                interleave(&mut low, &mut high, &mut taken);
                interleave_by_vectors(&low, &high, &mut again);
                assert_eq!([&taken, &again], [&bits_of(&codes); 2]);
            }
        }
    }
}

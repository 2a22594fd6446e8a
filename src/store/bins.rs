//! Keys on their way to the shards of a visited set, and the verdicts on their way back.
//!
//! Codes are dealt by halving the shards again and again, a vector at a time. Each halving notes a bit for
//! each code, by which the verdicts are put back in order.

use std::hash::Hash;
use std::mem::{replace, swap, take};

use fearless_simd::{Level, Simd, dispatch, mask8x64, prelude::*, u8x64};

use super::records::Records;
use super::{hash, ones};

/// The low bits of a code that pick its shard. A table's tags are the lowest seven, which hardly matter here.
pub(super) const SHARD_BITS: u32 = 16;

/// Keys that are offered to one shard together.
pub(crate) struct Bin<K> {
    pub codes: Vec<u64>,
    /// Empty where a code stands for its key exactly.
    pub keys: Vec<K>,
    /// In place of the keys, where their type allows it.
    pub(super) records: Records,
    /// A bit for each code.
    pub is_new: Vec<u64>,
    /// A bit for each code of the bin that this one was split from: whether it came here.
    taken: Vec<u64>,
    /// Where the first bin holds all keys while it deals them.
    spare: (Vec<K>, Records),
}

impl<K> Bin<K> {
    #[inline]
    pub fn with_capacity(codes: usize) -> Self {
        Self {
            codes: Vec::with_capacity(codes),
            keys: Vec::new(),
            records: Records::default(),
            is_new: Vec::new(),
            taken: Vec::new(),
            spare: Default::default(),
        }
    }

    /// The positions of the keys that were new, 64 keys at a time.
    #[inline(always)]
    pub fn granted(&self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        (0..).step_by(64).zip(&self.is_new).map(|(first, &bits)| ones(bits).map(move |at| first + at))
    }
}

impl<K> Default for Bin<K> {
    #[inline]
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

/// Which of `shards` shards owns a code.
#[inline(always)]
pub(crate) fn shard_of(code: u64, shards: usize) -> usize {
    (code as usize % (1 << SHARD_BITS) * shards) >> SHARD_BITS
}

/// Moves each code of the first bin to the bin of its shard, and keeps their order.
#[inline]
pub(super) fn deal_codes<K>(bins: &mut [Bin<K>]) {
    fn halve<K>(bins: &mut [Bin<K>], first: usize, shards: usize) {
        if bins.len() > 1 {
            let (low, high) = bins.split_at_mut(bins.len() / 2);
            let (middle, Bin { codes, taken, .. }) = (first + low.len(), &mut high[0]);
            move_from((middle << SHARD_BITS).div_ceil(shards) as u64, &mut low[0].codes, codes, taken);
            halve(low, first, shards);
            halve(high, middle, shards);
        }
    }
    halve(bins, 0, bins.len());
}

/// Fills empty bins with keys, and their hashes as their codes.
#[inline(always)]
pub(super) fn deal_whole<K: Hash>(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
    let Bin { codes, keys: all, .. } = &mut bins[0];
    // A processor stalls on reading words that were just copied as a block, so hashing comes after.
    all.extend(keys);
    codes.extend(all.iter().map(hash));
    if let [first, _, ..] = bins {
        let (codes, mut all) = (take(&mut first.codes), replace(&mut first.keys, take(&mut first.spare.0)));
        all.drain(..).zip(&codes).for_each(|(key, &code)| bins[shard_of(code, bins.len())].keys.push(key));
        (bins[0].codes, bins[0].spare.0) = (codes, all);
        deal_codes(bins);
    }
}

/// As [`deal_whole`], for a type that [is a record](super::is_record). It takes anything that hashes as the keys do.
#[inline(always)]
pub(crate) fn deal_as_records<K>(keys: impl Iterator<Item = impl Hash>, bins: &mut [Bin<K>]) {
    let Bin { codes, records: all, .. } = &mut bins[0];
    all.clear();
    keys.for_each(|key| all.push_key(&key));
    codes.extend((0..all.len()).map(|at| all.hash_of(at)));
    if let [first, _, ..] = bins {
        let (codes, all) = (take(&mut first.codes), replace(&mut first.records, take(&mut first.spare.1)));
        bins.iter_mut().for_each(|bin| bin.records.clear());
        (0..).zip(&codes).for_each(|(at, &code)| bins[shard_of(code, bins.len())].records.push(all.get(at)));
        (bins[0].codes, bins[0].spare.1) = (codes, all);
        deal_codes(bins);
    }
}

/// Gives the first bin the verdicts of all, in the order that the codes had before they were dealt.
#[inline]
pub(crate) fn merge_verdicts<K>(bins: &mut [Bin<K>]) {
    if bins.len() > 1 {
        let (low, high) = bins.split_at_mut(bins.len() / 2);
        merge_verdicts(low);
        merge_verdicts(high);
        let Bin { is_new, taken, .. } = &mut high[0];
        interleave(&mut low[0].is_new, is_new, taken);
        swap(&mut low[0].is_new, taken);
    }
}

/// Moves the codes whose shard bits are `least` or more from `low` to `high`, and sets their bits in `taken`.
fn move_from(least: u64, low: &mut Vec<u64>, high: &mut Vec<u64>, taken: &mut Vec<u64>) {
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
fn interleave(low: &mut Vec<u64>, high: &mut Vec<u64>, pattern: &mut [u64]) {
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

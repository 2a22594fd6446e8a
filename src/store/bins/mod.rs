//! Keys on their way to the shards of a visited set, and the verdicts on their way back.
//!
//! Codes are dealt by halving the shards again and again. Each halving notes a bit for each code, by
//! which the verdicts are put back in order.

mod halves;

use std::hash::Hash;
use std::mem::{replace, swap, take};
use std::vec::Drain;

use halves::{interleave, move_from};

use super::pages::take_back;
use super::records::Records;
use super::{hash, ones};

/// The low bits of a code pick its shard. The highest of them decide, so a table may take its tags from the lowest.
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
    /// The shard of each whole key that the first bin has dealt.
    routes: Vec<u8>,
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
            routes: Vec::new(),
        }
    }

    /// Empties it for [dealing](super::Visited::deal), and gives its keys to `retire`.
    #[inline]
    pub fn clear(&mut self, was_shared: bool, retire: impl FnOnce(Drain<K>)) {
        let lens = (self.codes.len(), self.keys.len());
        self.codes.clear();
        retire(self.keys.drain(..));
        self.records.clear(was_shared);
        if was_shared {
            take_back(&mut self.codes, lens.0);
            take_back(&mut self.keys, lens.1);
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let keys = (self.keys.capacity() + self.spare.0.capacity()) * size_of::<K>();
        self.codes.capacity() * size_of::<u64>()
            + keys
            + self.records.bytes()
            + self.spare.1.bytes()
            + self.routes.capacity()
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
    if let shards @ 2.. = bins.len() {
        let Bin { codes, keys, spare, routes, .. } = &mut bins[0];
        routes.clear();
        routes.extend(codes.iter().map(|&code| shard_of(code, shards) as u8));
        let (routes, mut all) = (take(routes), replace(keys, take(&mut spare.0)));
        all.drain(..).zip(&routes).for_each(|(key, &shard)| bins[usize::from(shard)].keys.push(key));
        (bins[0].routes, bins[0].spare.0) = (routes, all);
        deal_codes(bins);
    }
}

/// Takes back the keys that were [dealt whole](deal_whole), in the order that they had.
#[inline]
pub(crate) fn recall<K>(bins: &mut [Bin<K>]) -> Drain<'_, K> {
    if bins.len() > 1 {
        let (routes, mut all) = (take(&mut bins[0].routes), take(&mut bins[0].spare.0));
        let mut dealt: Vec<_> = bins.iter_mut().map(|bin| bin.keys.drain(..)).collect();
        all.extend(routes.iter().map(|&shard| dealt[usize::from(shard)].next().expect("it was dealt there")));
        drop(dealt);
        bins.iter_mut().for_each(|bin| take_back(&mut bin.keys, bin.codes.len()));
        (bins[0].routes, bins[0].spare.0) = (routes, all);
        return bins[0].spare.0.drain(..);
    }
    bins[0].keys.drain(..)
}

/// As [`deal_whole`], for a type that [is a record](super::is_record). It takes anything that hashes as the keys do.
#[inline(always)]
pub(crate) fn deal_as_records<K>(keys: impl Iterator<Item = impl Hash>, bins: &mut [Bin<K>]) {
    let Bin { codes, records: all, .. } = &mut bins[0];
    keys.for_each(|key| all.push_key(&key));
    codes.extend((0..all.len()).map(|at| all.hash_of(at)));
    if let [first, _, ..] = bins {
        let (codes, mut all) =
            (take(&mut first.codes), replace(&mut first.records, take(&mut first.spare.1)));
        (0..).zip(&codes).for_each(|(at, &code)| bins[shard_of(code, bins.len())].records.push(all.get(at)));
        all.clear(false);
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

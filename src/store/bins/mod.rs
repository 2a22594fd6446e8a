//! Keys on their way to the shards of a visited set, and the verdicts on their way back.
//!
//! Codes are dealt by halving the shards again and again. Each halving notes a bit for each code, by
//! which the verdicts are put back in order. Small keys go with their codes; others stay in one list, which all
//! the bins point into.

mod halves;

use std::hash::Hash;
use std::mem::{replace, swap, take};
use std::sync::Arc;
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
    /// Empty where a code stands for its key exactly, or while the keys are shared.
    pub(super) own: Keys<K>,
    /// The keys of all the bins that were dealt together.
    shared: Option<Arc<Keys<K>>>,
    /// Where each code's key lies among those, above its shard bits.
    places: Vec<u64>,
    /// A bit for each code.
    pub is_new: Vec<u64>,
    /// A bit for each code of the bin that this one was split from: whether it came here.
    taken: Vec<u64>,
    /// Where the first bin holds all small keys while it deals them.
    spare: Vec<K>,
}

/// Keys as they are or, where their type allows it, as records.
pub(super) struct Keys<K> {
    pub whole: Vec<K>,
    pub records: Records,
}

impl<K> Default for Keys<K> {
    #[inline]
    fn default() -> Self {
        Self { whole: Vec::new(), records: Records::default() }
    }
}

impl<K> Bin<K> {
    #[inline]
    pub fn with_capacity(codes: usize) -> Self {
        Self {
            codes: Vec::with_capacity(codes),
            own: Keys::default(),
            shared: None,
            places: Vec::new(),
            is_new: Vec::new(),
            taken: Vec::new(),
            spare: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn keys(&self) -> &Keys<K> {
        self.shared.as_deref().unwrap_or(&self.own)
    }

    /// Where among its [`keys`](Self::keys) that of a code lies.
    #[inline(always)]
    pub(super) fn place(&self, at: usize) -> usize {
        self.places.get(at).map_or(at, |place| (place >> SHARD_BITS) as usize)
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

/// The memory of some bins that were dealt together.
#[inline]
pub(crate) fn bytes_of<K>(bins: &[Bin<K>]) -> usize {
    let of_keys = |keys: &Keys<K>| keys.whole.capacity() * size_of::<K>() + keys.records.bytes();
    let of_bin = |Bin { codes, own, places, spare, .. }: &Bin<K>| {
        (codes.capacity() + places.capacity()) * size_of::<u64>()
            + spare.capacity() * size_of::<K>()
            + of_keys(own)
    };
    bins.iter().map(of_bin).sum::<usize>() + bins[0].shared.as_deref().map_or(0, of_keys)
}

/// Empties bins for [dealing](super::Visited::deal), and gives their keys to `retire`.
#[inline]
pub(crate) fn clear<K>(bins: &mut [Bin<K>], retire: impl FnMut(Drain<K>)) {
    let was_shared = bins.len() > 1;
    recall(bins, retire);
    for (at, Bin { codes, own, places, .. }) in bins.iter_mut().enumerate() {
        own.records.clear(was_shared);
        for list in [codes, places] {
            // Dealing takes back the lists of the other bins.
            empty(list, was_shared && at == 0, |_| ());
        }
    }
}

/// Gives `take_over` the whole keys of some bins. Those that were [listed](list_whole) come at once, in order.
#[inline]
pub(crate) fn recall<K>(bins: &mut [Bin<K>], mut take_over: impl FnMut(Drain<K>)) {
    // The first bin is the last to let go.
    for bin in bins.iter_mut().rev() {
        if let Some(keys) = bin.shared.take().and_then(Arc::into_inner) {
            bin.own = keys;
        }
    }
    let was_shared = bins.len() > 1;
    bins.iter_mut().for_each(|bin| empty(&mut bin.own.whole, was_shared, &mut take_over));
}

#[inline(always)]
fn empty<T>(list: &mut Vec<T>, was_shared: bool, take_over: impl FnOnce(Drain<T>)) {
    let len = list.len();
    take_over(list.drain(..));
    if was_shared {
        take_back(list, len);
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
            let (middle, Bin { codes, places, taken, .. }) = (first + low.len(), &mut high[0]);
            let least = (middle << SHARD_BITS).div_ceil(shards) as u64;
            if !low[0].places.is_empty() {
                move_from(least, &mut low[0].places, places, taken);
            }
            move_from(least, &mut low[0].codes, codes, taken);
            halve(low, first, shards);
            halve(high, middle, shards);
        }
    }
    halve(bins, 0, bins.len());
}

/// Fills the first of some empty bins with keys, and their hashes as its codes.
#[inline(always)]
fn fill<K: Hash>(keys: impl Iterator<Item = K>, Bin { codes, own, .. }: &mut Bin<K>) {
    // A processor stalls on reading words that were just copied as a block, so hashing comes after.
    own.whole.extend(keys);
    codes.extend(own.whole.iter().map(hash));
}

/// Deals small keys, each to the bin of its shard.
#[inline(always)]
pub(super) fn deal_whole<K: Hash>(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
    fill(keys, &mut bins[0]);
    if let [first, _, ..] = bins {
        let (codes, mut all) =
            (take(&mut first.codes), replace(&mut first.own.whole, take(&mut first.spare)));
        let shards = bins.len();
        all.drain(..).zip(&codes).for_each(|(key, &code)| bins[shard_of(code, shards)].own.whole.push(key));
        (bins[0].codes, bins[0].spare) = (codes, all);
        deal_codes(bins);
    }
}

/// Deals the codes of keys that stay in one list.
#[inline(always)]
pub(super) fn list_whole<K: Hash>(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
    fill(keys, &mut bins[0]);
    share(bins);
}

/// As [`list_whole`], for a type that [is a record](super::is_record). It takes anything that hashes as the keys do.
#[inline(always)]
pub(crate) fn list_as_records<K>(keys: impl Iterator<Item = impl Hash>, bins: &mut [Bin<K>]) {
    let Bin { codes, own: Keys { records, .. }, .. } = &mut bins[0];
    keys.for_each(|key| records.push_key(&key));
    codes.extend((0..records.len()).map(|at| records.hash_of(at)));
    share(bins);
}

#[inline]
fn share<K>(bins: &mut [Bin<K>]) {
    if let [Bin { codes, own, places, .. }, _, ..] = bins {
        let place = |(at, code): (usize, &u64)| ((at as u64) << SHARD_BITS) + code % (1 << SHARD_BITS);
        places.extend(codes.iter().enumerate().map(place));
        let keys = Arc::new(take(own));
        bins.iter_mut().for_each(|bin| bin.shared = Some(Arc::clone(&keys)));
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

//! Keys on their way to the shards of a visited set, and the verdicts on their way back.
//!
//! Codes are dealt by halving the shards again and again. Each halving notes a bit for each code, by
//! which the verdicts are put back in order. Small keys go with their codes; others stay in one list, which all
//! the bins point into.

mod halves;

use std::hash::Hash;
use std::mem::{swap, take};
use std::sync::Arc;
use std::vec::Drain;

use halves::{interleave, lot, part, part_alike};

use super::archive::Repeat;
use super::pages::take_back;
use super::records::Records;
use super::{hash, ones};

/// Codes that differ only in so many low bits form a *block*, and go to one shard.
pub(super) const BLOCK_BITS: u32 = 12;

/// A shorter list of codes is not worth a shard's keeping.
const LEAST_KEPT: usize = 512;

/// Keys that are offered to one shard together.
pub(crate) struct Bin<K> {
    /// Each key's hash; or the key itself, if it is a word or a rank.
    pub codes: Vec<u64>,
    /// Empty where a code stands for its key exactly, or while the keys are shared.
    pub(super) own: Keys<K>,
    /// The keys of all the bins that were dealt together.
    shared: Option<Arc<Keys<K>>>,
    /// Where each code's key lies among those.
    places: Vec<u64>,
    /// A bit for each code.
    pub is_new: Vec<u64>,
    /// A [catalogue](super::Catalogue) also numbers the batch, and says what each code that was not new repeats.
    pub batch: u32,
    pub(super) repeats: Vec<Repeat>,
    fork: Fork,
    /// Where the first bin holds all small keys while it deals them.
    spare: Vec<K>,
}

/// One halving, which belongs to the first bin of its upper half. Only the thread that deals touches it.
#[derive(Default)]
struct Fork {
    codes: Vec<u64>,
    places: Vec<u64>,
    /// A bit for each code: whether it went to the upper half.
    taken: Vec<u64>,
}

/// The lists of a bin that a shard has read. They are now in its core's cache, where they are cheapest to fill again.
pub(crate) struct Empties<K> {
    codes: Vec<u64>,
    places: Vec<u64>,
    keys: Vec<K>,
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
            batch: 0,
            repeats: Vec::new(),
            fork: Fork::default(),
            spare: Vec::new(),
        }
    }

    /// Leaves it only its verdicts and what its dealer needs, if its lists would suit any bin of a `fair` length.
    /// Were much longer ones passed round, all would come to be as long.
    pub fn unload(&mut self, fair: usize) -> Option<Empties<K>> {
        let Self { codes, places, own, .. } = self;
        (LEAST_KEPT..4 * fair).contains(&codes.capacity()).then(|| {
            own.whole.clear();
            Empties { codes: take(codes), places: take(places), keys: take(&mut own.whole) }
        })
    }

    /// Takes lists from `empties` if it was [unloaded](Self::unload). Their old codes and places stay until it is
    /// dealt to, which spares filling them with zeros.
    #[inline]
    pub fn reload(&mut self, empties: &mut Vec<Empties<K>>) {
        if let Some(Empties { codes, places, keys }) = empties.pop_if(|_| self.codes.capacity() == 0) {
            (self.codes, self.places) = (codes, places);
            if self.own.whole.capacity() == 0 {
                self.own.whole = keys;
            }
        }
    }

    #[inline(always)]
    pub(super) fn keys(&self) -> &Keys<K> {
        self.shared.as_deref().unwrap_or(&self.own)
    }

    /// Where among its [`keys`](Self::keys) that of a code lies.
    #[inline(always)]
    pub(super) fn place(&self, at: usize) -> usize {
        self.places.get(at).map_or(at, |&place| place as usize)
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

/// The memory of some bins that were dealt together and, if they are several, of the [`Empties`] of as many.
#[inline]
pub(crate) fn bytes_of<K>(bins: &[Bin<K>]) -> usize {
    let of_keys = |keys: &Keys<K>| keys.whole.capacity() * size_of::<K>() + keys.records.bytes();
    let of_lists =
        |codes: &Vec<u64>, places: &Vec<u64>| (codes.capacity() + places.capacity()) * size_of::<u64>();
    let of_bin = |Bin { codes, own, places, repeats, fork, spare, .. }: &Bin<K>| {
        let has_empties = bins.len() > 1 && codes.capacity() >= LEAST_KEPT;
        (of_lists(codes, places) + of_keys(own)) * (1 + usize::from(has_empties))
            + of_lists(&fork.codes, &fork.places)
            + repeats.capacity() * size_of::<Repeat>()
            + spare.capacity() * size_of::<K>()
    };
    bins.iter().map(of_bin).sum::<usize>() + bins[0].shared.as_deref().map_or(0, of_keys)
}

/// Empties bins for [dealing](super::Visited::deal), and gives their whole keys to `retire`.
#[inline]
pub(crate) fn clear<K>(bins: &mut [Bin<K>], mut retire: impl FnMut(Drain<K>)) {
    let was_shared = bins.len() > 1;
    source(bins).into_iter().for_each(Vec::clear);
    // The first bin is the last to let go of the shared keys.
    for Bin { codes, own, shared, places, .. } in bins.iter_mut().rev() {
        if let Some(keys) = shared.take().and_then(Arc::into_inner) {
            *own = keys;
        }
        let len = own.whole.len();
        retire(own.whole.drain(..));
        if was_shared {
            take_back(&mut own.whole, len);
        }
        own.records.clear(was_shared);
        codes.clear();
        places.clear();
    }
}

/// Which of `shards` shards owns a code.
#[inline(always)]
pub(crate) fn shard_of(code: u64, shards: usize) -> usize {
    ((lot(code) * shards as u64) >> 32) as usize
}

/// The lists from which some bins get their codes and places. A single bin's are its own.
#[inline(always)]
fn source<K>(bins: &mut [Bin<K>]) -> [&mut Vec<u64>; 2] {
    let is_single = bins.len() == 1;
    let Bin { codes, places, fork, .. } = &mut bins[bins.len() / 2];
    if is_single { [codes, places] } else { [&mut fork.codes, &mut fork.places] }
}

/// Deals the codes that `list` puts in an empty list, each to the bin of its shard, and keeps their order.
#[inline(always)]
pub(super) fn deal_codes<K>(bins: &mut [Bin<K>], list: impl FnOnce(&mut Vec<u64>)) {
    let [codes, _] = source(bins);
    list(codes);
    halve(bins, 0, bins.len());
}

/// As [`deal_codes`], and tells each bin the [places](Bin::place) that its codes had in the list.
#[inline(always)]
pub(super) fn deal_with_places<K>(bins: &mut [Bin<K>], list: impl FnOnce(&mut Vec<u64>)) {
    let (shards, [codes, places]) = (bins.len(), source(bins));
    list(codes);
    if shards > 1 {
        places.extend(0..codes.len() as u64);
        halve(bins, 0, shards);
    }
}

fn halve<K>(bins: &mut [Bin<K>], first: usize, shards: usize) {
    if bins.len() > 1 {
        let (low, high) = bins.split_at_mut(bins.len() / 2);
        let (middle, mut fork) = (first + low.len(), take(&mut high[0].fork));
        let least = ((middle as u64) << 32).div_ceil(shards as u64) as u32;
        let ([low_codes, low_places], [high_codes, high_places]) = (source(low), source(high));
        part(&fork.codes, least, [low_codes, high_codes], &mut fork.taken);
        part_alike(&fork.places, [low_places, high_places], &fork.taken);
        high[0].fork = fork;
        halve(low, first, shards);
        halve(high, middle, shards);
    }
}

/// Deals small keys, each to the bin of its shard.
#[inline(always)]
pub(super) fn deal_whole<K: Hash>(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
    let shards = bins.len();
    if shards == 1 {
        return list_whole(keys, bins);
    }
    let mut all = take(&mut bins[0].spare);
    all.extend(keys);
    deal_codes(bins, |codes| codes.extend(all.iter().map(hash)));
    let codes = take(source(bins)[0]);
    all.drain(..).zip(&codes).for_each(|(key, &code)| bins[shard_of(code, shards)].own.whole.push(key));
    (*source(bins)[0], bins[0].spare) = (codes, all);
}

/// Deals the codes of keys that stay in one list.
#[inline(always)]
pub(super) fn list_whole<K: Hash>(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
    // A processor stalls on reading words that were just copied as a block, so hashing comes after.
    bins[0].own.whole.extend(keys);
    share(bins, |keys, codes| codes.extend(keys.whole.iter().map(hash)));
}

/// As [`list_whole`], for a type that [is a record](super::is_record). It takes anything that hashes as the keys do.
#[inline(always)]
pub(crate) fn list_as_records<K>(keys: impl Iterator<Item = impl Hash>, bins: &mut [Bin<K>]) {
    let records = &mut bins[0].own.records;
    keys.for_each(|key| records.push_key(&key));
    share(bins, |Keys { records, .. }, codes| codes.extend((0..records.len()).map(|at| records.hash_of(at))));
}

/// Deals the codes that `list` gives the first bin's keys, which all the bins then point into.
#[inline(always)]
fn share<K>(bins: &mut [Bin<K>], list: impl FnOnce(&Keys<K>, &mut Vec<u64>)) {
    if let [Bin { codes, own, .. }] = bins {
        return list(own, codes);
    }
    let keys = Arc::new(take(&mut bins[0].own));
    deal_with_places(bins, |codes| list(&keys, codes));
    bins.iter_mut().for_each(|bin| bin.shared = Some(Arc::clone(&keys)));
}

/// Gives the first bin the verdicts of all, in the order that the codes had before they were dealt.
#[inline]
pub(crate) fn merge_verdicts<K>(bins: &mut [Bin<K>]) {
    if bins.len() > 1 {
        let (low, high) = bins.split_at_mut(bins.len() / 2);
        merge_verdicts(low);
        merge_verdicts(high);
        let Bin { is_new, fork: Fork { taken, .. }, .. } = &mut high[0];
        interleave(&mut low[0].is_new, is_new, taken);
        swap(&mut low[0].is_new, taken);
    }
}

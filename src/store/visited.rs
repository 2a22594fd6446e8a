//! The states that a breadth-first search has seen: keys in a table, or bits over a rank.

use std::hash::Hash;
use std::mem::needs_drop;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bitvec::prelude::{BitSlice, Lsb0};

use super::pages::{Pages, prefetch, prefetch_owned};
use super::table::Table;
use super::{Probe, fetched, hash, ones, shard_of};
use crate::heap;
use crate::search::{Lease, Limit, Search};

/// Keys that are offered to one shard together.
pub(crate) struct Bin<K> {
    pub probes: Vec<Probe<K>>,
    /// A bit for each.
    pub is_new: Vec<u64>,
}

impl<K> Bin<K> {
    /// The positions of the keys that were new, 64 keys at a time.
    #[inline(always)]
    pub fn granted(&self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        (0..).step_by(64).zip(&self.is_new).map(|(first, &bits)| ones(bits).map(move |at| first + at))
    }
}

impl<K> Default for Bin<K> {
    fn default() -> Self {
        Self { probes: Vec::new(), is_new: Vec::new() }
    }
}

/// How many new keys will come.
#[derive(Clone, Copy)]
pub(crate) enum Forecast {
    /// These, and then more.
    Rising(usize),
    /// These, and then fewer.
    Falling(usize),
    /// The search may end before they all have.
    AtMost(usize),
}

/// One shard of a visited set. Any number of threads read it, or one writes it.
pub(crate) trait Visited: Send + Sync + Sized {
    type Key: Send + Sync;

    /// A key's hash or rank, which [`Probe::new`] and [`shard_of`] take.
    fn code(key: &Self::Key) -> u64;

    /// A function that prefetches for a probe, and may be called while the set changes.
    fn fetcher(&self) -> impl Fn(&Probe<Self::Key>) + use<Self>;

    fn contains(&self, probe: &Probe<Self::Key>) -> bool;

    /// Lets it grow in fewer steps.
    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit>;

    /// Adds a key, and says whether it is new.
    fn insert(&mut self, probe: &Probe<Self::Key>) -> Result<bool, Limit>;

    /// Adds a bin's keys in order, and notes which are new. The thread that made them drops them.
    fn admit(&mut self, bin: &mut Bin<Self::Key>) -> Result<(), Limit>;

    /// Shares the contents among `count` shards, by [`shard_of`].
    fn split(self, count: usize) -> Result<Vec<Self>, Limit>;
}

/// Sets the bits of the probes that `insert` accepts.
#[inline(always)]
fn note_each<'p, K: 'p>(
    probes: impl Iterator<Item = (usize, &'p Probe<K>)>,
    is_new: &mut Vec<u64>,
    mut insert: impl FnMut(usize, &Probe<K>) -> Result<bool, Limit>,
) -> Result<(), Limit> {
    let mut bits = 0;
    is_new.clear();
    for (at, probe) in probes {
        bits |= u64::from(insert(at, probe)?) << (at % 64);
        if at % 64 == 63 {
            is_new.push(std::mem::take(&mut bits));
        }
    }
    is_new.push(bits);
    Ok(())
}

/// The hash by which a table holds a key.
#[inline(always)]
fn table_hash<K: Hash>(key: &K) -> u64 {
    Probe::new(hash(key), (), 0).hash()
}

/// Shards sit side by side, so each gets cache lines of its own.
#[repr(align(128))]
pub(crate) struct KeySet<'a, K> {
    table: Table<K>,
    /// The length that was last forecast.
    foreseen: usize,
    lease: Lease<'a>,
}

impl<'a, K: Hash> KeySet<'a, K> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        Self { table: Table::new(), foreseen: 0, lease: search.lease() }
    }

    /// Makes room for `needed` more keys. If that takes growing, it at most doubles towards the forecast.
    #[inline(always)]
    fn reserve(&mut self, needed: usize) -> Result<(), Limit> {
        if self.table.room() < needed { self.grow(needed) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, needed: usize) -> Result<(), Limit> {
        let Self { table, foreseen, lease } = self;
        let ample = table.grown_bytes(foreseen.saturating_sub(table.len()).min(table.len()).max(needed));
        let bytes = if lease.search().can_spare(ample) { ample } else { table.grown_bytes(needed) };
        table.grow(bytes, table_hash, lease)
    }
}

impl<'a, K: Clone + Eq + Hash + Send + Sync> Visited for KeySet<'a, K> {
    type Key = K;

    #[inline(always)]
    fn code(key: &K) -> u64 {
        hash(key)
    }

    #[inline(always)]
    fn fetcher(&self) -> impl Fn(&Probe<K>) + use<'a, K> {
        let fetch = self.table.fetcher();
        move |probe| fetch(probe.hash())
    }

    #[inline(always)]
    fn contains(&self, probe: &Probe<K>) -> bool {
        self.table.find(probe.hash(), |held| *held == probe.key).is_ok()
    }

    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        let Self { table, foreseen, lease } = self;
        // The sooner it grows, the fewer keys move; but a table that may be the last is left to fill up.
        let (extra, is_due) = match forecast {
            Forecast::Rising(extra) => (extra, extra > table.easy_room()),
            Forecast::Falling(extra) => (extra, extra - extra / 5 > table.room()),
            Forecast::AtMost(extra) => (extra, false),
        };
        *foreseen = table.len() + extra;
        match is_due && lease.search().can_spare(table.grown_bytes(extra)) {
            true => table.grow(table.grown_bytes(extra), table_hash, lease),
            false => Ok(()),
        }
    }

    #[inline(always)]
    fn insert(&mut self, probe: &Probe<K>) -> Result<bool, Limit> {
        self.reserve(1)?;
        let Err(vacancy) = self.table.find(probe.hash(), |held| *held == probe.key) else { return Ok(false) };
        if needs_drop::<K>() {
            self.lease.add(heap::estimate(&probe.key))?;
        }
        self.table.fill(vacancy, probe.hash(), probe.key.clone());
        Ok(true)
    }

    fn admit(&mut self, Bin { probes, is_new }: &mut Bin<K>) -> Result<(), Limit> {
        // In the first-level cache there is no miss to overlap.
        if self.table.bytes() < 2 * self.lease.search().grain() {
            self.reserve(probes.len().min(256))?;
            return note_each(probes.iter().enumerate(), is_new, |_, probe| self.insert(probe));
        }
        // Copying and comparing such a key cost more than the branches that a batch would save.
        if needs_drop::<K>() || size_of::<K>() > 32 {
            return note_each(fetched(probes, self.fetcher()), is_new, |at, probe| {
                if let Some(coming) = probes.get(at + 32).filter(|_| needs_drop::<K>()) {
                    prefetch_owned(&coming.key);
                    self.table.find(coming.hash(), |_| true).into_iter().for_each(prefetch_owned);
                }
                self.insert(probe)
            });
        }
        is_new.resize(probes.len().div_ceil(64), 0);
        let mut from = 0;
        while from < probes.len() {
            // Most keys may be old, so the table grows only once it is nearly full.
            self.reserve((probes.len() - from).min(self.table.len() / 256 + 64))?;
            let to = match from + self.table.room() {
                end if end < probes.len() => end - end % 64,
                _ => probes.len(),
            };
            self.table.insert_all(&probes[from..to], &mut is_new[from / 64..to.div_ceil(64)]);
            from = to;
        }
        Ok(())
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let search = self.lease.search();
        let mut shards: Vec<_> = (0..count).map(|_| Self::new(search)).collect();
        // Keys arrive in hash order, and would pile up at the front of a small table.
        shards.iter_mut().try_for_each(|shard| shard.reserve(self.table.len() / count * 9 / 8))?;
        self.table.drain(
            || search.check().map(drop),
            |key| {
                let code = hash(&key);
                let (shard, probe) = (&mut shards[shard_of(code, count)], Probe::new(code, key, 0));
                shard.reserve(1)?;
                shard.lease.add(heap::estimate(&probe.key))?;
                shard.table.insert_new(probe.hash(), probe.key);
                Ok(())
            },
        )?;
        Ok(shards)
    }
}

/// All shards are views of one array, in which each writes only its own cache lines.
#[derive(Clone)]
pub(crate) struct RankSet<'a>(Arc<(Pages<AtomicU64>, Lease<'a>)>);

impl<'a> RankSet<'a> {
    pub fn new(size: u64, search: &'a Search) -> Result<Self, Limit> {
        let bits = usize::try_from(size).ok().filter(|&bits| bits <= BitSlice::<AtomicU64>::MAX_BITS);
        let words = bits.ok_or(Limit::Memory)?.div_ceil(64);
        let mut lease = search.lease();
        lease.set(words * 8)?;
        Ok(Self(Arc::new((Pages::zeroed(words)?, lease))))
    }

    #[inline(always)]
    fn bits(&self) -> &BitSlice<AtomicU64, Lsb0> {
        BitSlice::from_slice(&self.0.0)
    }
}

impl<'a> Visited for RankSet<'a> {
    type Key = u64;

    #[inline(always)]
    fn code(&rank: &u64) -> u64 {
        rank
    }

    #[inline(always)]
    fn fetcher(&self) -> impl Fn(&Probe<u64>) + use<'a> {
        let words = self.0.0.as_ptr();
        move |probe| prefetch(words.wrapping_add(probe.key as usize / 64))
    }

    #[inline(always)]
    fn contains(&self, &Probe { key: rank, .. }: &Probe<u64>) -> bool {
        self.bits()[rank as usize]
    }

    fn expect(&mut self, _: Forecast) -> Result<(), Limit> {
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, &Probe { key: rank, .. }: &Probe<u64>) -> Result<bool, Limit> {
        // No other shard writes this word, so it needs no locked instruction.
        let (word, bit) = (&self.0.0[rank as usize / 64], 1 << (rank % 64));
        let before = word.load(Relaxed);
        word.store(before | bit, Relaxed);
        Ok(before & bit == 0)
    }

    fn admit(&mut self, Bin { probes, is_new }: &mut Bin<u64>) -> Result<(), Limit> {
        note_each(fetched(probes, self.fetcher()), is_new, |_, probe| self.insert(probe))
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        Ok(vec![self; count])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Limits;
    use crate::store::probe::AHEAD;

    /// Offers bins of keys, most of them repeated, to a set and then to its shards.
    fn agrees_with_a_hash_set<V: Visited>(mut set: V, key: impl Fn(u64) -> V::Key) {
        const KEYS: u64 = 20_000;
        let (mut random, mut model) = (fastrand::Rng::with_seed(1), std::collections::HashSet::new());
        for len in [0, 1, 100, AHEAD, 300, 5_000, 1, 10_000] {
            let numbers: Vec<_> = (0..len).map(|_| random.u64(..KEYS)).collect();
            let probes = (0..).zip(&numbers).map(|(at, &n)| Probe::new(V::code(&key(n)), key(n), at));
            let mut bin = Bin { probes: probes.collect(), is_new: vec![7] };
            set.admit(&mut bin).unwrap();
            assert!(bin.granted().flatten().eq((0..len).filter(|&at| model.insert(numbers[at]))));
        }
        let shards = set.split(3).unwrap();
        for n in 0..KEYS {
            let code = V::code(&key(n));
            assert_eq!(shards[shard_of(code, 3)].contains(&Probe::new(code, key(n), 0)), model.contains(&n));
        }
    }

    #[test]
    fn each_kind_of_set_tells_which_keys_are_new() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        agrees_with_a_hash_set(KeySet::new(&search), |n| n);
        agrees_with_a_hash_set(KeySet::new(&search), |n| [n; 5]);
        agrees_with_a_hash_set(KeySet::new(&search), |n| n.to_string());
        agrees_with_a_hash_set(RankSet::new(20_000, &search).unwrap(), |n| n);
    }

    #[test]
    fn a_rank_takes_a_bit_of_the_budget() {
        let limits = Limits { memory: Some(110_000), ..Limits::default() };
        let search = Search::new(&limits, 0);
        assert!(RankSet::new(800_000, &search).is_ok());
        assert_eq!(RankSet::new(900_000, &search).err(), Some(Limit::Memory));
        assert_eq!(RankSet::new(u64::MAX, &search).err(), Some(Limit::Memory));
    }

    #[test]
    fn a_forecast_that_exceeds_the_budget_is_ignored() {
        let limits = Limits { memory: Some(100_000), ..Limits::default() };
        let search = Search::new(&limits, 0);
        assert_eq!(KeySet::<u64>::new(&search).expect(Forecast::Rising(1_000_000)), Ok(()));
    }
}

//! The states that a breadth-first search has seen: keys in a table, or bits over a rank.

use std::hash::Hash;
use std::mem::needs_drop;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bitvec::prelude::{BitSlice, Lsb0};

use super::bursts::in_bursts;
use super::pages::{Pages, prefetch};
use super::{Table, hash, shard_of};
use crate::heap;
use crate::search::{Lease, Limit, Search};

/// Keys that are offered to one shard together.
pub(crate) struct Bin<K> {
    pub keys: Vec<K>,
    /// The positions of those that were new, in no order.
    pub new: Vec<u32>,
}

impl<K> Default for Bin<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), new: Vec::new() }
    }
}

/// How many new keys will come.
#[derive(Clone, Copy)]
pub(crate) enum Forecast {
    About(usize),
    /// The search may end before they all have.
    AtMost(usize),
}

/// One shard of a visited set. Any number of threads read it, or one writes it.
pub(crate) trait Visited: Send + Sync + Sized {
    type Key: Send + Sync;

    /// A key's hash or rank, which the other methods and [`shard_of`] take.
    fn code(key: &Self::Key) -> u64;

    fn prefetch(&self, code: u64);

    fn contains(&self, code: u64, key: &Self::Key) -> bool;

    /// Lets it grow in fewer steps.
    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit>;

    /// Adds a key, and says whether it is new.
    fn insert(&mut self, code: u64, key: &Self::Key) -> Result<bool, Limit>;

    /// Adds a bin's keys in order, and notes which are new. The thread that made them drops them.
    fn admit(&mut self, bin: &mut Bin<Self::Key>) -> Result<(), Limit> {
        admit_singly(self, bin)
    }

    /// Shares the contents among `count` shards, by [`shard_of`].
    fn split(self, count: usize) -> Result<Vec<Self>, Limit>;
}

#[inline(always)]
fn admit_singly<V: Visited>(shard: &mut V, Bin { keys, new }: &mut Bin<V::Key>) -> Result<(), Limit> {
    new.resize(keys.len(), 0);
    let mut added = 0;
    in_bursts(
        shard,
        0..keys.len(),
        |at| V::code(&keys[at]),
        V::prefetch,
        |shard, burst, codes| {
            burst.zip(codes).try_for_each(|(at, &code)| {
                new[added] = at as u32;
                shard.insert(code, &keys[at]).map(|is_new| added += usize::from(is_new))
            })
        },
    )?;
    new.truncate(added);
    Ok(())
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
        if self.table.room() < needed {
            self.reserve_if_spare(self.foreseen.saturating_sub(self.table.len()).min(self.table.len()))?;
            self.table.reserve(needed, hash, &mut self.lease)?;
        }
        Ok(())
    }

    #[inline]
    fn reserve_if_spare(&mut self, extra: usize) -> Result<(), Limit> {
        let Self { table, lease, .. } = self;
        match table.room() < extra && lease.search().can_spare(table.grown_bytes(extra)) {
            true => table.reserve(extra, hash, lease),
            false => Ok(()),
        }
    }
}

impl<K: Clone + Eq + Hash + Send + Sync> Visited for KeySet<'_, K> {
    type Key = K;

    #[inline(always)]
    fn code(key: &K) -> u64 {
        hash(key)
    }

    #[inline(always)]
    fn prefetch(&self, hash: u64) {
        self.table.prefetch(hash);
    }

    #[inline(always)]
    fn contains(&self, hash: u64, key: &K) -> bool {
        self.table.find(hash, |held| held == key).is_ok()
    }

    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        match forecast {
            Forecast::About(extra) => self.reserve_if_spare(extra)?,
            Forecast::AtMost(extra) => self.foreseen = self.table.len() + extra,
        }
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, code: u64, key: &K) -> Result<bool, Limit> {
        self.reserve(1)?;
        let Err(vacancy) = self.table.find(code, |held| held == key) else { return Ok(false) };
        if needs_drop::<K>() {
            self.lease.add(heap::estimate(key))?;
        }
        self.table.fill(vacancy, code, key.clone());
        Ok(true)
    }

    fn admit(&mut self, bin: &mut Bin<K>) -> Result<(), Limit> {
        // Copying and comparing such a key cost more than the branches that would be saved.
        if needs_drop::<K>() || size_of::<K>() > 32 {
            return admit_singly(self, bin);
        }
        bin.new.clear();
        // In the first-level cache, a batch would not repay its setting up.
        if self.table.bytes() < 2 * self.lease.search().grain() {
            self.reserve(bin.keys.len().min(256))?;
            for (at, key) in (0..).zip(&bin.keys) {
                if self.insert(hash(key), key)? {
                    bin.new.push(at);
                }
            }
            return Ok(());
        }
        let mut from = 0;
        while from < bin.keys.len() {
            // Most keys may be old, so the table grows only once it is nearly full.
            self.reserve((bin.keys.len() - from).min(self.table.len() / 256 + 16))?;
            let to = bin.keys.len().min(from + self.table.room());
            self.table.insert_all(&bin.keys, from..to, &mut bin.new);
            from = to;
        }
        Ok(())
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let search = self.lease.search();
        let mut shards: Vec<_> = (0..count).map(|_| Self::new(search)).collect();
        for shard in &mut shards {
            // Keys arrive in hash order, and would pile up at the front of a small table.
            shard.table.reserve(self.table.len() / count * 9 / 8, hash, &mut shard.lease)?;
        }
        self.table.drain(
            || search.check().map(drop),
            |key| {
                let hash = hash(&key);
                shards[shard_of(hash, count)].insert(hash, &key).map(drop)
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

impl Visited for RankSet<'_> {
    type Key = u64;

    #[inline(always)]
    fn code(&rank: &u64) -> u64 {
        rank
    }

    #[inline(always)]
    fn prefetch(&self, rank: u64) {
        prefetch(self.0.0.as_ptr().wrapping_add(rank as usize / 64));
    }

    #[inline(always)]
    fn contains(&self, rank: u64, _: &u64) -> bool {
        self.bits()[rank as usize]
    }

    fn expect(&mut self, _: Forecast) -> Result<(), Limit> {
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, rank: u64, _: &u64) -> Result<bool, Limit> {
        // No other shard writes this word, so it needs no locked instruction.
        let (word, bit) = (&self.0.0[rank as usize / 64], 1 << (rank % 64));
        let before = word.load(Relaxed);
        word.store(before | bit, Relaxed);
        Ok(before & bit == 0)
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        Ok(vec![self; count])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Limits;
    use crate::store::bursts::BURST;

    /// Offers bins of keys, most of them repeated, to a set and then to its shards.
    fn agrees_with_a_hash_set<V: Visited>(mut set: V, key: impl Fn(u64) -> V::Key) {
        const KEYS: u64 = 20_000;
        let (mut random, mut model) = (fastrand::Rng::with_seed(1), std::collections::HashSet::new());
        for len in [0, 1, 100, BURST, 300, 5_000, 1, 10_000] {
            let numbers: Vec<_> = (0..len).map(|_| random.u64(..KEYS)).collect();
            let mut bin = Bin { keys: numbers.iter().map(|&n| key(n)).collect(), new: vec![7] };
            set.admit(&mut bin).unwrap();
            bin.new.sort_unstable();
            assert!(bin.new.into_iter().eq((0..len as u32).filter(|&at| model.insert(numbers[at as usize]))));
        }
        let shards = set.split(3).unwrap();
        for n in 0..KEYS {
            let code = V::code(&key(n));
            assert_eq!(shards[shard_of(code, 3)].contains(code, &key(n)), model.contains(&n));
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
        assert_eq!(KeySet::<u64>::new(&search).expect(Forecast::About(1_000_000)), Ok(()));
    }
}

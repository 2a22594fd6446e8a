//! The states that a breadth-first search has seen: keys, or bits over a rank.

mod inline;
mod keys;
mod listed;
mod ranks;

use std::hash::Hash;

pub(crate) use keys::KeySet;
pub(crate) use ranks::RankSet;

use super::{Probe, hash, ones};
use crate::search::Limit;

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
    type Key: Hash + Send + Sync;

    /// A key's hash, which [`Probe::new`] and [`shard_of`](super::shard_of) take.
    #[inline(always)]
    fn code(key: &Self::Key) -> u64 {
        hash(key)
    }

    /// A key's code, which picks its shard, and its probe.
    #[inline(always)]
    fn probe(key: Self::Key, ticket: u32) -> (u64, Probe<Self::Key>) {
        let code = Self::code(&key);
        (code, Probe::new(code, key, ticket))
    }

    fn prefetch(&self, probe: &Probe<Self::Key>);

    fn contains(&self, probe: &Probe<Self::Key>) -> bool;

    /// Lets it grow in fewer steps.
    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit>;

    /// Adds a key, and says whether it is new.
    fn insert(&mut self, probe: &Probe<Self::Key>) -> Result<bool, Limit>;

    /// Adds a bin's keys in order, and notes which are new. The thread that made them drops them.
    fn admit(&mut self, bin: &mut Bin<Self::Key>) -> Result<(), Limit>;

    /// Shares the contents among `count` shards, by their codes.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::{Limits, Search};
    use crate::store::probe::AHEAD;
    use crate::store::shard_of;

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
        // At this grain each set begins to prefetch partway through.
        let limits = Limits { grain: Some(500), ..Limits::default() };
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

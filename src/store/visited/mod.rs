//! The states that a breadth-first search has seen: keys, or bits over a rank.

mod catalogue;
mod inline;
mod keys;
mod listed;
mod lists;
mod planned;
mod ranks;
mod words;

use std::hash::Hash;

pub(crate) use catalogue::Catalogue;
pub(crate) use keys::KeySet;
pub(crate) use ranks::RankSet;

use super::Bin;
use crate::search::Limit;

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

    /// What a key takes on its way into the set, besides its code and what it owns.
    #[inline(always)]
    fn key_bytes() -> usize {
        0
    }

    /// Fills bins that are new or [cleared](super::bins::clear), one for each shard.
    fn deal(keys: impl Iterator<Item = Self::Key>, bins: &mut [Bin<Self::Key>]);

    fn prefetch(&self, code: u64);

    /// Whether it has the key at a position of a bin.
    fn contains(&self, bin: &Bin<Self::Key>, at: usize) -> bool;

    /// Lets it grow in fewer steps.
    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit>;

    /// Adds a bin's keys in order, and notes which are new. It may overwrite the codes, but the thread that made the
    /// keys drops them.
    fn admit(&mut self, bin: &mut Bin<Self::Key>) -> Result<(), Limit>;

    /// Drops the keys that came before a [batch](Bin::batch), if it numbers them.
    fn forget_before(&mut self, _batch: u32) -> Result<(), Limit> {
        Ok(())
    }

    /// Its memory, while it holds its keys as bits and could hold them otherwise.
    fn bitmap_bytes(&self) -> Option<usize> {
        None
    }

    /// Whether the budget allows a [`split`](Self::split).
    fn can_split(&self) -> bool {
        true
    }

    /// Shares the contents among `count` shards, by their codes.
    fn split(self, count: usize) -> Result<Vec<Self>, Limit>;
}

/// Sets a bit for each position that `insert` accepts.
#[inline(always)]
fn note_each<T>(
    items: impl Iterator<Item = (usize, T)>,
    is_new: &mut Vec<u64>,
    mut insert: impl FnMut(usize, T) -> Result<bool, Limit>,
) -> Result<(), Limit> {
    let mut bits = 0;
    is_new.clear();
    for (at, item) in items {
        bits |= u64::from(insert(at, item)?) << (at % 64);
        if at % 64 == 63 {
            is_new.push(std::mem::take(&mut bits));
        }
    }
    is_new.push(bits);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::{Limits, Search};
    use crate::store::bins::{clear, merge_verdicts};

    /// Rows that differ in their lengths alone, some of them past what one byte can say.
    fn zeros_in_rows(n: u64) -> Vec<Vec<u8>> {
        [n % 300, n / 300 % 10, n / 3000].map(|len| vec![0; len as usize]).into()
    }

    /// Four of these share each hash.
    #[derive(Clone, PartialEq, Eq)]
    struct Vague(u64);

    impl Hash for Vague {
        fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
            (self.0 / 4).hash(hasher);
        }
    }

    /// Offers keys, most of them repeated, to a set and then to its shards, in bins whose lists go round.
    fn agrees_with_a_hash_set<V: Visited>(set: V, key: impl Fn(u64) -> V::Key, shards: usize) {
        const KEYS: u64 = 30_000;
        let (mut random, mut model) = (fastrand::Rng::with_seed(1), std::collections::HashSet::new());
        let mut offer = |shards: &mut [V], must_have: u64| {
            let (mut bins, mut empties) = (Vec::from_iter(shards.iter().map(|_| Bin::default())), Vec::new());
            for len in [0, 1, 100, 128, 300, 5_000, 1, 10_000, 0, 70] {
                let numbers: Vec<_> =
                    (0..len).map(|at| if at % 100 == 70 { must_have } else { random.u64(1..KEYS) }).collect();
                clear(&mut bins, |_| ());
                bins.iter_mut().for_each(|bin| bin.reload(&mut empties));
                V::deal(numbers.iter().map(|&n| key(n)), &mut bins);
                shards.iter_mut().zip(&mut bins).for_each(|(shard, bin)| shard.admit(bin).unwrap());
                empties
                    .extend(bins.iter_mut().filter(|_| shards.len() > 1).filter_map(|bin| bin.unload(5_000)));
                merge_verdicts(&mut bins);
                assert!(bins[0].granted().flatten().eq((0..len).filter(|&at| model.insert(numbers[at]))));
            }
            let all = &mut Bin::default();
            V::deal((0..KEYS).map(&key), std::slice::from_mut(all));
            for (at, &code) in all.codes.iter().enumerate() {
                let shard = &shards[crate::store::shard_of(code, shards.len())];
                assert_eq!(shard.contains(all, at), model.contains(&(at as u64)));
            }
        };
        // Zero is the one integer that a table of words cannot hold. It comes before the split, or after.
        let mut whole = [set];
        offer(&mut whole, shards as u64 % 2);
        let [set] = whole;
        offer(&mut set.split(shards).unwrap(), 0);
    }

    #[test]
    fn each_kind_of_set_tells_which_keys_are_new() {
        // At this grain a set of small keys begins to take them in batches partway through.
        let limits = Limits { grain: Some(500), ..Limits::default() };
        let search = Search::new(&limits, 0);
        for shards in [2, 3, 13, 64] {
            agrees_with_a_hash_set(KeySet::new(&search), |n| n, shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| n << 49, shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| -(n as i32), shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| (-(n as i32 / 200), -(n as i32 % 200)), shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| [n as u8, 0, 0, 0, (n >> 8) as u8], shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| n.rotate_right(8).to_le_bytes(), shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| u128::from(n) << 64, shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| [n; 3], shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| [n; 5], shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| n.to_string(), shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| vec![n as u16; 7], shards);
            agrees_with_a_hash_set(KeySet::new(&search), zeros_in_rows, shards);
            agrees_with_a_hash_set(KeySet::new(&search), |n| Box::new(Vague(n)), shards);
            agrees_with_a_hash_set(RankSet::new(30_000, &search).unwrap(), |n| n, shards);
        }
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

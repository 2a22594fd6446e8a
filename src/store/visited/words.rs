//! A visited set of keys that fit a word. It holds them mixed in a table or, while they lie close together, as bits.

use std::hash::Hash;
use std::marker::PhantomData;

use super::planned::Planned;
use super::{Forecast, Visited};
use crate::search::{Limit, Search};
use crate::store::Bin;
use crate::store::bins::{clear, deal_codes};
use crate::store::table::{Bitmaps, Line, words_in};
use crate::store::word_mix::{mix, mix_all, unmix, word_of};

pub(crate) struct WordSet<'a, K> {
    held: Held<'a>,
    /// The length at which a table is next compared with bitmaps.
    next_review: usize,
    /// [`Held`] always counts zero as held.
    has_zero: bool,
    keys: PhantomData<K>,
}

enum Held<'a> {
    Sparse(Planned<'a, Line>),
    Dense(Bitmaps<'a>),
}

impl<'a, K> WordSet<'a, K> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        let held = Held::Sparse(Planned::new(search));
        Self { held, next_review: search.grain() / 4, has_zero: false, keys: PhantomData }
    }
}

impl Planned<'_, Line> {
    /// Leaves `words` mixed.
    fn add_all(&mut self, words: &mut [u64], is_new: &mut Vec<u64>) -> Result<(), Limit> {
        mix_all(words);
        self.admit(words.len(), is_new, |set, some, is_new| {
            set.table.insert_all(&words[some], is_new);
            Ok(())
        })
    }
}

impl Held<'_> {
    /// It may leave `words` mixed.
    fn add_all(&mut self, words: &mut [u64], is_new: &mut Vec<u64>) -> Result<(), Limit> {
        let bitmaps = match self {
            Self::Sparse(set) => return set.add_all(words, is_new),
            Self::Dense(bitmaps) => bitmaps,
        };
        let added = bitmaps.insert_while_dense(words, is_new)?;
        if added < words.len() {
            let (mut set, mut verdicts) = (Planned::new(bitmaps.search()), Vec::new());
            set.expect(Forecast::Rising(bitmaps.len()))?;
            bitmaps.drain_words(|words| set.add_all(words, &mut verdicts))?;
            set.add_all(&mut words[added..], &mut verdicts)?;
            is_new.extend(verdicts);
            *self = Self::Sparse(set);
        }
        Ok(())
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let set = match self {
            Self::Sparse(set) => set,
            Self::Dense(bitmaps) => return Ok(bitmaps.split(count)?.into_iter().map(Self::Dense).collect()),
        };
        let mut bins: Vec<Bin<()>> = (0..count).map(|_| Bin::default()).collect();
        let shards = set.split(count, |lines, shards| {
            clear(&mut bins, |_| ());
            deal_codes(&mut bins, |codes| codes.extend(words_in(lines).map(unmix)));
            shards
                .iter_mut()
                .zip(&mut bins)
                .try_for_each(|(shard, bin)| shard.add_all(&mut bin.codes, &mut bin.is_new))
        })?;
        Ok(shards.into_iter().map(Self::Sparse).collect())
    }
}

impl<K: Hash + Send + Sync> Visited for WordSet<'_, K> {
    type Key = K;

    #[inline(always)]
    fn deal(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
        deal_codes(bins, |codes| codes.extend(keys.map(|key| word_of(&key))));
    }

    #[inline(always)]
    fn prefetch(&self, word: u64) {
        match &self.held {
            Held::Sparse(set) => set.table.fetcher()(mix(word)),
            Held::Dense(bitmaps) => bitmaps.prefetch(word),
        }
    }

    #[inline(always)]
    fn contains(&self, bin: &Bin<K>, at: usize) -> bool {
        match (&self.held, bin.codes[at]) {
            (_, 0) => self.has_zero,
            (Held::Sparse(set), word) => set.table.contains(mix(word)),
            (Held::Dense(bitmaps), word) => bitmaps.contains(word),
        }
    }

    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        let Held::Sparse(set) = &mut self.held else { return Ok(()) };
        if set.table.len() > self.next_review {
            self.next_review = 2 * set.table.len();
            if let Some(bitmaps) = Bitmaps::of(&set.table, set.lease.search())? {
                self.held = Held::Dense(bitmaps);
                return Ok(());
            }
        }
        set.expect(forecast)
    }

    fn admit(&mut self, Bin { codes, is_new, .. }: &mut Bin<K>) -> Result<(), Limit> {
        self.held.add_all(codes, is_new)?;
        if !self.has_zero
            && let Some(at) = first_zero(codes)
        {
            is_new[at / 64] |= 1 << (at % 64);
            self.has_zero = true;
        }
        Ok(())
    }

    fn bitmap_bytes(&self) -> Option<usize> {
        if let Held::Dense(bitmaps) = &self.held { Some(bitmaps.bytes()) } else { None }
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let Self { held, next_review, has_zero, keys } = self;
        let shard = |held| Self { held, next_review: next_review / count, has_zero, keys };
        Ok(held.split(count)?.into_iter().map(shard).collect())
    }
}

fn first_zero(codes: &[u64]) -> Option<usize> {
    let has_zero = fearless_simd::dispatch!(fearless_simd::Level::new(), _ => codes.contains(&0));
    has_zero.then(|| codes.iter().position(|&code| code == 0))?
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::search::Limits;
    use crate::store::bins::merge_verdicts;
    use crate::store::shard_of;

    /// Offers words to the shards, compares their verdicts with the model's, and counts those that hold bits.
    fn offer(words: &[u64], shards: &mut [WordSet<u64>], model: &mut HashSet<u64>) -> usize {
        let dealt = |count| {
            let mut bins: Vec<_> = (0..count).map(|_| Bin::default()).collect();
            WordSet::deal(words.iter().copied(), &mut bins);
            bins
        };
        let (all, mut bins) = (&dealt(1)[0], dealt(shards.len()));
        for (at, word) in words.iter().enumerate() {
            assert_eq!(shards[shard_of(all.codes[at], shards.len())].contains(all, at), model.contains(word));
        }
        for (shard, bin) in shards.iter_mut().zip(&mut bins) {
            shard.admit(bin).unwrap();
            shard.expect(Forecast::AtMost(0)).unwrap();
        }
        merge_verdicts(&mut bins);
        assert!(bins[0].granted().flatten().eq((0..words.len()).filter(|&at| model.insert(words[at]))));
        shards.iter().filter(|shard| matches!(shard.held, Held::Dense(_))).count()
    }

    #[test]
    fn words_become_bits_while_they_lie_close_together() {
        for (seed, count) in [(0, 2), (1, 3), (2, 7)] {
            let limits = Limits { grain: Some(16), ..Limits::default() };
            let search = Search::new(&limits, 0);
            let (mut random, mut model) = (fastrand::Rng::with_seed(seed), HashSet::new());
            // Some lie on either side of zero, which itself comes before the change, after the split or last of all.
            let mut words = |len: usize, radius: i64, with_zero: bool| -> Vec<u64> {
                let others = (0..len).map(|_| random.i64(-radius..radius) as u64).filter(|&word| word != 0);
                others.chain(with_zero.then_some(0)).collect()
            };
            let mut whole = [WordSet::new(&search)];
            assert_eq!(offer(&words(5_000, 200_000, seed == 0), &mut whole, &mut model), 0);
            assert_eq!(offer(&words(15_000, 200_000, false), &mut whole, &mut model), 1);
            let [set] = whole;
            let shards = &mut set.split(count).unwrap();
            for len in [0, 1, 64, 200, 30_000] {
                assert_eq!(offer(&words(len, 250_000, seed < 2), shards, &mut model), count);
            }
            let mut mixed = words(20_000, 250_000, seed == 0);
            mixed.extend(words(20_000, i64::MAX, false));
            mixed.extend(mixed.clone());
            assert_eq!(offer(&mixed, shards, &mut model), 0);
            assert!(search.stats().memory < 64 * model.len(), "{}", search.stats().memory);
            assert_eq!(offer(&Vec::from_iter(0..50_000), shards, &mut model), 0);
        }
    }

    #[test]
    fn a_set_changes_back_and_forth() {
        let limits = Limits { grain: Some(16), ..Limits::default() };
        let search = Search::new(&limits, 0);
        let (mut whole, mut model) = ([WordSet::new(&search)], HashSet::new());
        let scattered = Vec::from_iter((1..500).map(|n| n << 20));
        assert_eq!(offer(&Vec::from_iter(0..1_000), &mut whole, &mut model), 1);
        assert_eq!(offer(&scattered, &mut whole, &mut model), 0);
        assert_eq!(offer(&Vec::from_iter(0..80_000), &mut whole, &mut model), 1);
    }

    #[test]
    fn a_shard_that_gets_only_scattered_words_takes_a_table() {
        let limits = Limits { grain: Some(16), ..Limits::default() };
        let search = Search::new(&limits, 0);
        let (mut whole, mut model) = ([WordSet::new(&search)], HashSet::new());
        let words = Vec::from_iter((0..2_000).chain((1..10).map(|n| n << 20)));
        assert_eq!(offer(&words, &mut whole, &mut model), 1);
        let [set] = whole;
        let (shards, scattered) = (&mut set.split(64).unwrap(), Vec::from_iter((1..400).map(|n| n << 20)));
        offer(&scattered, shards, &mut model);
        assert_eq!(offer(&[words, scattered].concat(), shards, &mut model), 1);
    }

    #[test]
    fn bitmaps_become_a_table_in_little_more_memory_than_either_takes() {
        const CLOSE: u64 = 1 << 20;
        let limits = Limits { memory: Some(19 * CLOSE as usize), ..Limits::default() };
        let search = Search::new(&limits, 0);
        let (mut whole, mut model) = ([WordSet::new(&search)], HashSet::new());
        let words = Vec::from_iter((0..CLOSE).chain((1..CLOSE / 32).map(|n| n << 20)));
        let are_bits = Vec::from_iter(words.chunks(1 << 13).map(|some| offer(some, &mut whole, &mut model)));
        assert_eq!((are_bits[100], are_bits.last()), (1, Some(&0)));
    }

    #[test]
    fn close_words_take_under_two_bytes_each_in_any_order() {
        const LEN: u64 = 1 << 20;
        for stride in [1, 0x9e37_79b9] {
            let limits = Limits { memory: Some(2 * LEN as usize), ..Limits::default() };
            let search = Search::new(&limits, 0);
            let (mut set, mut bin) = (WordSet::new(&search), [Bin::default()]);
            for first in (0..LEN).step_by(1 << 10) {
                bin[0].codes.clear();
                WordSet::deal((first..first + (1 << 10)).map(|n| n * stride % LEN), &mut bin);
                set.expect(Forecast::AtMost(0)).and_then(|()| set.admit(&mut bin[0])).unwrap();
                assert_eq!(bin[0].granted().flatten().count(), 1 << 10);
            }
        }
    }
}

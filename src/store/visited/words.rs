//! A visited set of keys that fit a word. Each is mixed, one to one, into a word that serves as its hash too.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::planned::Planned;
use super::{Forecast, Visited};
use crate::search::{Limit, Search};
use crate::store::Bin;
use crate::store::bins::deal_codes;
use crate::store::table::Line;

pub(crate) struct WordSet<'a, K> {
    set: Planned<'a, Line>,
    /// The table cannot hold this code.
    has_zero: bool,
    keys: PhantomData<K>,
}

/// The last eight bytes that a key shows a hasher. They hold all of it; an array first shows its length.
#[inline(always)]
fn word_of(key: &impl Hash) -> u64 {
    struct Word(u64);

    impl Hasher for Word {
        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) {
            let mut padded = [0; 8];
            padded[..bytes.len()].copy_from_slice(bytes);
            self.0 = self.0.unbounded_shl(8 * bytes.len() as u32) | u64::from_le_bytes(padded);
        }

        #[inline(always)]
        fn finish(&self) -> u64 {
            self.0
        }
    }

    let mut word = Word(0);
    key.hash(&mut word);
    word.finish()
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood; constants by Stafford). Each step can be undone.
fn mix_all(words: &mut [u64]) {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => for word in words {
        let mixed = (*word ^ *word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        *word = mixed ^ mixed >> 31;
    });
}

impl<'a, K> WordSet<'a, K> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        Self { set: Planned::new(search), has_zero: false, keys: PhantomData }
    }
}

fn add_all(set: &mut Planned<Line>, codes: &[u64], is_new: &mut Vec<u64>) -> Result<(), Limit> {
    set.admit(codes.len(), is_new, |set, some, is_new| {
        set.table.insert_all(&codes[some], is_new);
        Ok(())
    })
}

impl<K: Hash + Send + Sync> Visited for WordSet<'_, K> {
    type Key = K;

    #[inline(always)]
    fn deal(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
        bins[0].codes.extend(keys.map(|key| word_of(&key)));
        mix_all(&mut bins[0].codes);
        deal_codes(bins);
    }

    #[inline(always)]
    fn prefetch(&self, code: u64) {
        self.set.table.fetcher()(code);
    }

    #[inline(always)]
    fn contains(&self, bin: &Bin<K>, at: usize) -> bool {
        if bin.codes[at] == 0 { self.has_zero } else { self.set.table.contains(bin.codes[at]) }
    }

    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        self.set.expect(forecast)
    }

    fn admit(&mut self, Bin { codes, is_new, .. }: &mut Bin<K>) -> Result<(), Limit> {
        add_all(&mut self.set, codes, is_new)?;
        if !self.has_zero
            && let Some(at) = first_zero(codes)
        {
            is_new[at / 64] |= 1 << (at % 64);
            self.has_zero = true;
        }
        Ok(())
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let mut bins: Vec<Bin<K>> = (0..count).map(|_| Bin::default()).collect();
        let shards = self.set.split(count, |lines, shards| {
            bins[0].codes.clear();
            bins[0].codes.extend(lines.as_flattened().iter().filter(|&&code| code != 0));
            deal_codes(&mut bins);
            shards
                .iter_mut()
                .zip(&mut bins)
                .try_for_each(|(shard, bin)| add_all(shard, &bin.codes, &mut bin.is_new))
        });
        Ok(shards?.into_iter().map(|set| Self { set, has_zero: self.has_zero, keys: PhantomData }).collect())
    }
}

fn first_zero(codes: &[u64]) -> Option<usize> {
    let has_zero = fearless_simd::dispatch!(fearless_simd::Level::new(), _ => codes.contains(&0));
    has_zero.then(|| codes.iter().position(|&code| code == 0))?
}

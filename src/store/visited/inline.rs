//! A visited set of small keys that own nothing, each in the slot that a probe reads.

use std::hash::Hash;

use super::planned::Planned;
use super::{Forecast, Visited, note_each};
use crate::search::{Limit, Search};
use crate::store::bins::{Keys, deal_whole};
use crate::store::bucket::Bucket;
use crate::store::table::Slots;
use crate::store::{Bin, hash, shard_of};

pub(crate) struct InlineSet<'a, K>(Planned<'a, Bucket<K>>);

impl<'a, K: Hash> InlineSet<'a, K> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        Self(Planned::new(search))
    }
}

impl<K: Clone + Eq + Hash + Send + Sync> Visited for InlineSet<'_, K> {
    type Key = K;

    #[inline(always)]
    fn key_bytes() -> usize {
        size_of::<K>()
    }

    #[inline(always)]
    fn deal(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
        deal_whole(keys, bins);
    }

    #[inline(always)]
    fn prefetch(&self, code: u64) {
        self.0.table.fetcher()(code);
    }

    #[inline(always)]
    fn contains(&self, bin: &Bin<K>, at: usize) -> bool {
        self.0.table.find(bin.codes[at], |held| *held == bin.own.whole[at]).is_ok()
    }

    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        self.0.expect(forecast)
    }

    fn admit(
        &mut self,
        Bin { codes, own: Keys { whole: keys, .. }, is_new, .. }: &mut Bin<K>,
    ) -> Result<(), Limit> {
        let Self(set) = self;
        // In the first-level cache there is no miss to overlap.
        if set.table.bytes() < 2 * set.lease.search().grain() {
            set.reserve(keys.len().min(256))?;
            return note_each(codes.iter().zip(&*keys).enumerate(), is_new, |_, (&code, key)| {
                set.reserve(1).map(|()| set.table.insert(code, key))
            });
        }
        set.admit(keys.len(), is_new, |set, some, is_new| {
            set.table.insert_all(&codes[some.clone()], &keys[some], is_new);
            Ok(())
        })
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let shards = self.0.split(count, |buckets, shards| {
            shards.iter_mut().try_for_each(|shard| shard.reserve(buckets.len() * Bucket::<K>::COUNT))?;
            for bucket in buckets {
                bucket.sift(|key| {
                    let code = hash(&key);
                    shards[shard_of(code, count)].table.insert_new(code, key);
                    None
                });
            }
            Ok(())
        });
        Ok(shards?.into_iter().map(Self).collect())
    }
}

//! A visited set of keys that are large or own memory: a list in order of arrival, and an index of it.
//!
//! Most duplicates are of recent keys, which lie together here. Growing and freeing read the list in order.

use std::hash::Hash;

use super::{Forecast, Visited, note_each};
use crate::heap;
use crate::search::{Lease, Limit, Search};
use crate::store::{Bin, Index, fetched, hash, prefetch, prefetch_owned, reserve_long, shard_of};

/// How many probes early a likely match is fetched from the list. What it owns follows halfway.
const MATCHES_AHEAD: usize = 32;

pub(crate) struct ListedSet<'a, K> {
    keys: Vec<K>,
    index: Index,
    lease: Lease<'a>,
}

impl<'a, K: Eq + Hash> ListedSet<'a, K> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        Self { keys: Vec::new(), index: Index::EMPTY, lease: search.lease() }
    }

    /// After an error the index may be lost, and the search is over.
    #[inline]
    fn reserve(&mut self, extra: usize) -> Result<(), Limit> {
        let Self { keys, index, lease } = self;
        reserve_long(keys, extra, lease)?;
        if index.room() < extra {
            lease.remove(std::mem::replace(index, Index::EMPTY).bytes());
            *index = Index::of(keys.len(), extra, |at| hash(&keys[at]), lease)?;
        }
        Ok(())
    }

    /// There must be room.
    #[inline(always)]
    fn add(&mut self, code: u64, key: &K) -> Result<bool, Limit>
    where
        K: Clone,
    {
        let Err(vacancy) = self.index.find(code, |at| self.keys[at] == *key) else { return Ok(false) };
        self.lease.add(heap::estimate(key))?;
        self.index.push(vacancy, code);
        self.keys.push(key.clone());
        Ok(true)
    }
}

impl<K: Clone + Eq + Hash + Send + Sync> Visited for ListedSet<'_, K> {
    type Key = K;

    #[inline(always)]
    fn prefetch(&self, code: u64) {
        self.index.fetcher()(code);
    }

    #[inline(always)]
    fn contains(&self, bin: &Bin<K>, at: usize) -> bool {
        self.index.find(bin.codes[at], |held| self.keys[held] == bin.keys[at]).is_ok()
    }

    /// Its index is small beside the keys, so it can afford to grow in large steps with no forecast.
    fn expect(&mut self, _: Forecast) -> Result<(), Limit> {
        Ok(())
    }

    fn admit(&mut self, Bin { codes, keys, is_new, .. }: &mut Bin<K>) -> Result<(), Limit> {
        self.reserve(keys.len())?;
        // While the index and the recent keys fit a near cache, there is no miss to overlap.
        if self.keys.len() / 8 < self.lease.search().grain() {
            return note_each(codes.iter().enumerate(), is_new, |at, &code| self.add(code, &keys[at]));
        }
        let (fetch, mut likely) = (self.index.fetcher(), [usize::MAX; MATCHES_AHEAD]);
        note_each(fetched(codes, |&code| fetch(code)), is_new, |at, &code| {
            let position = std::mem::replace(&mut likely[at % MATCHES_AHEAD], usize::MAX);
            if let Some(&coming) = codes.get(at + MATCHES_AHEAD) {
                let position = self.index.find(coming, |_| true).unwrap_or(usize::MAX);
                likely[at % MATCHES_AHEAD] = position;
                prefetch(self.keys.as_ptr().wrapping_add(position));
                prefetch_owned(&keys[at + MATCHES_AHEAD]);
            }
            self.keys
                .get(likely[(at + MATCHES_AHEAD / 2) % MATCHES_AHEAD])
                .into_iter()
                .for_each(prefetch_owned);
            if self.keys.get(position) == Some(&keys[at]) { Ok(false) } else { self.add(code, &keys[at]) }
        })
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let (search, mut lease) = (self.lease.search(), self.lease);
        let (mut shards, mut meter) =
            (Vec::from_iter((0..count).map(|_| Self::new(search))), search.rehearsal());
        for key in self.keys {
            let (Self { keys, lease: own, .. }, bytes) =
                (&mut shards[shard_of(hash(&key), count)], heap::estimate(&key));
            lease.remove(bytes);
            own.add(bytes).and_then(|()| reserve_long(keys, 1, own))?;
            keys.push(key);
            meter.count(1)?;
        }
        // This builds their indexes.
        shards.iter_mut().try_for_each(|shard| shard.reserve(1))?;
        Ok(shards)
    }
}

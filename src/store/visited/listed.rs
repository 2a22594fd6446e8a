//! A visited set of keys that are large or own memory: a list in order of arrival, and an index of it.
//!
//! Most duplicates are of recent keys, which lie together here. Growing and freeing read the list in order.

use std::hash::Hash;

use super::{Bin, Forecast, Visited, note_each, table_hash};
use crate::heap;
use crate::search::{Lease, Limit, Search};
use crate::store::{Index, Probe, fetched, prefetch, prefetch_owned, reserve_long, shard_of};

/// How many probes early a likely match is fetched from the list. What it owns follows halfway.
const MATCHES_AHEAD: usize = 32;

pub(crate) struct ListedSet<'a, K> {
    keys: Vec<K>,
    index: Index,
    lease: Lease<'a>,
}

/// An index keeps spare bits from the top of the low half, so those must not be the bits that pick a bucket.
#[inline(always)]
fn index_hash(hash: u64) -> u64 {
    hash >> 32 << 32 | u64::from((hash as u32).wrapping_mul(0x9e37_79b9))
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
            *index = Index::of(keys.len(), extra, |at| index_hash(table_hash(&keys[at])), lease)?;
        }
        Ok(())
    }

    /// There must be room.
    #[inline(always)]
    fn add(&mut self, probe: &Probe<K>) -> Result<bool, Limit>
    where
        K: Clone,
    {
        let hash = index_hash(probe.hash());
        let Err(vacancy) = self.index.find(hash, |at| self.keys[at] == probe.key) else { return Ok(false) };
        self.lease.add(heap::estimate(&probe.key))?;
        self.index.push(vacancy, hash);
        self.keys.push(probe.key.clone());
        Ok(true)
    }
}

impl<K: Clone + Eq + Hash + Send + Sync> Visited for ListedSet<'_, K> {
    type Key = K;

    #[inline(always)]
    fn prefetch(&self, probe: &Probe<K>) {
        self.index.fetcher()(probe.hash());
    }

    #[inline(always)]
    fn contains(&self, probe: &Probe<K>) -> bool {
        self.index.find(index_hash(probe.hash()), |at| self.keys[at] == probe.key).is_ok()
    }

    /// Its index is small beside the keys, so it can afford to grow in large steps with no forecast.
    fn expect(&mut self, _: Forecast) -> Result<(), Limit> {
        Ok(())
    }

    fn insert(&mut self, probe: &Probe<K>) -> Result<bool, Limit> {
        self.reserve(1)?;
        self.add(probe)
    }

    fn admit(&mut self, Bin { probes, is_new }: &mut Bin<K>) -> Result<(), Limit> {
        self.reserve(probes.len())?;
        // While the index and the recent keys fit a near cache, there is no miss to overlap.
        if self.keys.len() / 8 < self.lease.search().grain() {
            return note_each(probes.iter().enumerate(), is_new, |_, probe| self.add(probe));
        }
        let (fetch, mut likely) = (self.index.fetcher(), [usize::MAX; MATCHES_AHEAD]);
        note_each(fetched(probes, |probe| fetch(probe.hash())), is_new, |at, probe| {
            let position = std::mem::replace(&mut likely[at % MATCHES_AHEAD], usize::MAX);
            if let Some(coming) = probes.get(at + MATCHES_AHEAD) {
                let position = self.index.find(index_hash(coming.hash()), |_| true).unwrap_or(usize::MAX);
                likely[at % MATCHES_AHEAD] = position;
                prefetch(self.keys.as_ptr().wrapping_add(position));
                prefetch_owned(&coming.key);
            }
            self.keys
                .get(likely[(at + MATCHES_AHEAD / 2) % MATCHES_AHEAD])
                .into_iter()
                .for_each(prefetch_owned);
            if self.keys.get(position) == Some(&probe.key) { Ok(false) } else { self.add(probe) }
        })
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let (search, mut lease) = (self.lease.search(), self.lease);
        let (mut shards, mut meter) =
            (Vec::from_iter((0..count).map(|_| Self::new(search))), search.rehearsal());
        for key in self.keys {
            let (Self { keys, lease: own, .. }, bytes) =
                (&mut shards[shard_of(Self::code(&key), count)], heap::estimate(&key));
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

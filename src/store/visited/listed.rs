//! A visited set of keys that are large or own memory: a list in order of arrival, and an index of it.
//!
//! Most duplicates are of recent keys, which lie together here. Growing and freeing read the list in order.

use std::hash::Hash;
use std::marker::PhantomData;

use super::lists::List;
use super::planned::Planned;
use super::{Forecast, Visited};
use crate::search::{Limit, Search};
use crate::store::table::{Line, Matches};
use crate::store::{Bin, fetched, ones, shard_of};

/// How early what a listed key owns is fetched.
const OWNED_AHEAD: usize = 32;

pub(crate) struct ListedSet<'a, K, L> {
    list: L,
    /// Its lease covers the list too.
    index: Planned<'a, Line>,
    matches: Matches,
    /// Positions in a bin, each with that of a listed key that must be compared with it.
    pairs: Vec<(usize, usize)>,
    keys: PhantomData<K>,
}

impl<'a, K, L: List<K>> ListedSet<'a, K, L> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        let (list, index) = (L::default(), Planned::new(search));
        Self { list, index, matches: Matches::default(), pairs: Vec::new(), keys: PhantomData }
    }
}

impl<K: Hash + Send + Sync, L: List<K>> Visited for ListedSet<'_, K, L> {
    type Key = K;

    #[inline(always)]
    fn deal(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
        L::deal(keys, bins);
    }

    #[inline(always)]
    fn prefetch(&self, code: u64) {
        self.index.table.fetcher()(code);
    }

    #[inline(always)]
    fn contains(&self, bin: &Bin<K>, at: usize) -> bool {
        self.index.table.has_position(bin.codes[at], |held| self.list.is_same(held, L::of(bin), at))
    }

    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        self.index.expect(forecast)
    }

    fn admit(&mut self, bin: &mut Bin<K>) -> Result<(), Limit> {
        let (Self { list, index, matches, pairs, .. }, mut is_new) = (self, std::mem::take(&mut bin.is_new));
        let (codes, keys) = (&bin.codes[..], L::of(bin));
        u32::try_from(list.len() + codes.len()).map_err(|_| Limit::Memory)?;
        index.admit(codes.len(), &mut is_new, |Planned { table, lease, .. }, some, is_new| {
            table.push_unmatched(&codes[some.clone()], is_new, matches);
            matches.added.iter().try_for_each(|&at| list.push_copy(keys, some.start + at as usize, lease))?;

            pairs.clear();
            for ((first, likely), bits) in
                some.clone().step_by(64).zip(matches.likely.chunks(64)).zip(&*is_new)
            {
                let matched = ones(!bits & u64::MAX >> (64 - likely.len()));
                pairs.extend(matched.map(|at| (first + at, likely[at] as usize)));
            }
            let mut unequal = Vec::new();
            for (turn, &(at, held)) in fetched(pairs, |&(_, held)| list.prefetch(held)) {
                if let Some(&(at, held)) = pairs.get(turn + OWNED_AHEAD) {
                    keys.prefetch_rest(at);
                    list.prefetch_rest(held);
                }
                if !list.is_same(held, keys, at) {
                    unequal.push(at);
                }
            }

            // Equal keys have one mark, so they all come here, in order, or none does.
            for at in unequal {
                if !table.has_position(codes[at], |held| list.is_same(held, keys, at)) {
                    list.push_copy(keys, at, lease)?;
                    table.push_position(codes[at]);
                    is_new[(at - some.start) / 64] |= 1 << (at % 64);
                }
            }
            Ok(())
        })?;
        bin.is_new = is_new;
        Ok(())
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let Self { list, index: Planned { mut lease, .. }, .. } = self;
        let (search, len) = (lease.search(), list.len());
        let (mut shards, mut meter) =
            (Vec::from_iter((0..count).map(|_| Self::new(search))), search.rehearsal());
        shards.iter_mut().try_for_each(|shard| shard.index.reserve(len / count * 9 / 8))?;
        list.hand_over(&mut lease, |one, at| {
            let code = one.code(at);
            let Self { list, index, .. } = &mut shards[shard_of(code, count)];
            list.push_copy(one, at, &mut index.lease)?;
            index.reserve(1)?;
            index.table.push_position(code);
            meter.count(1)
        })?;
        Ok(shards)
    }
}

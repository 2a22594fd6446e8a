//! A visited set of keys that are large or own memory: a list in order of arrival, and an index of it.
//!
//! Most duplicates are of recent keys, which lie together in the list. The index grows without reading it.

use std::hash::Hash;
use std::marker::PhantomData;

use super::lists::List;
use super::planned::Planned;
use super::{Forecast, Visited};
use crate::search::{Limit, Search};
use crate::store::batches::twice_fetched;
use crate::store::table::{Line, Matches};
use crate::store::{Bin, shard_of};

/// A list this short is in a near cache, and has no miss to overlap.
const NEAR_KEYS: usize = 1 << 14;

pub(crate) struct ListedSet<'a, K, L> {
    list: L,
    /// Its lease covers the list too.
    index: Planned<'a, Line>,
    matches: Matches,
    keys: PhantomData<K>,
}

impl<'a, K, L: List<K>> ListedSet<'a, K, L> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        let (list, index) = (L::default(), Planned::new(search));
        Self { list, index, matches: Matches::default(), keys: PhantomData }
    }
}

impl<K: Hash + Send + Sync, L: List<K>> Visited for ListedSet<'_, K, L> {
    type Key = K;

    #[inline(always)]
    fn key_bytes() -> usize {
        size_of::<K>() + Matches::BYTES_EACH
    }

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
        self.index
            .table
            .position(bin.codes[at], |held| self.list.is_same(held, L::of(bin), bin.place(at)))
            .is_some()
    }

    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        self.index.expect(forecast)
    }

    fn admit(&mut self, bin: &mut Bin<K>) -> Result<(), Limit> {
        let (Self { list, index, matches, .. }, mut is_new) = (self, std::mem::take(&mut bin.is_new));
        let (codes, keys) = (&bin.codes[..], L::of(bin));
        u32::try_from(list.len() + codes.len()).map_err(|_| Limit::Memory)?;
        index.admit(codes.len(), &mut is_new, |Planned { table, lease, .. }, some, is_new| {
            table.push_unmatched(&codes[some.clone()], is_new, matches);
            let in_bin = |&at: &u32| bin.place(some.start + at as usize);
            twice_fetched(
                &matches.added,
                |at| keys.prefetch(in_bin(at)),
                |at| keys.prefetch_rest(in_bin(at)),
            )
            .try_for_each(|at| list.push_copy(keys, in_bin(at), lease))?;

            let unequal = mismatches(matches.pairs(is_new), (bin, some.start), list);

            // Equal keys have one mark, so they all come here, in order, or none does.
            for at in unequal {
                if table.position(codes[at], |held| list.is_same(held, keys, bin.place(at))).is_none() {
                    list.push_copy(keys, bin.place(at), lease)?;
                    table.push_position(codes[at]);
                    is_new[(at - some.start) / 64] |= 1 << (at % 64);
                }
            }
            Ok(())
        })?;
        bin.is_new = is_new;
        Ok(())
    }

    /// The keys are copied.
    fn can_split(&self) -> bool {
        self.index.can_be_copied()
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let search = self.index.lease.search();
        let (mut shards, mut meter) =
            (Vec::from_iter((0..count).map(|_| Self::new(search))), search.rehearsal());
        shards.iter_mut().try_for_each(|shard| shard.index.reserve(self.list.len() / count * 9 / 8))?;
        for at in 0..self.list.len() {
            let code = self.list.code(at);
            let Self { list, index, .. } = &mut shards[shard_of(code, count)];
            list.push_copy(&self.list, at, &mut index.lease)?;
            index.reserve(1)?;
            index.table.push_position(code);
            meter.count(1)?;
        }
        Ok(shards)
    }
}

/// The positions in a bin of the keys that differ from the listed key that they are paired with. A pair counts
/// them from `first`.
#[inline]
fn mismatches<K, L: List<K>>(pairs: &[(u32, u32)], (bin, first): (&Bin<K>, usize), list: &L) -> Vec<usize> {
    let keys = L::of(bin);
    let positions = |&(at, held): &(u32, u32)| (first + at as usize, held as usize);
    let on_both = |pair, fetch: fn(&L, usize)| {
        let (at, held) = positions(pair);
        fetch(keys, bin.place(at));
        fetch(list, held);
    };
    let mut unequal = Vec::new();
    let compare = |pair| {
        let (at, held) = positions(pair);
        if !list.is_same(held, keys, bin.place(at)) {
            unequal.push(at);
        }
    };
    match list.len() < NEAR_KEYS {
        true => pairs.iter().for_each(compare),
        false => {
            twice_fetched(pairs, |pair| on_both(pair, L::prefetch), |pair| on_both(pair, L::prefetch_rest))
                .for_each(compare)
        }
    }
    unequal
}

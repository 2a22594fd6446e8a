//! A visited set of small keys that own nothing, each in the slot that a probe reads.

use std::hash::Hash;

use super::{Bin, Forecast, Visited, note_each, table_hash};
use crate::search::{Lease, Limit, Search};
use crate::store::table::Table;
use crate::store::{Probe, shard_of};

pub(crate) struct InlineSet<'a, K> {
    table: Table<K>,
    /// The length that was last forecast.
    foreseen: usize,
    lease: Lease<'a>,
}

impl<'a, K: Hash> InlineSet<'a, K> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        Self { table: Table::new(), foreseen: 0, lease: search.lease() }
    }

    /// Makes room for `needed` more keys. If that takes growing, it at most doubles towards the forecast.
    #[inline(always)]
    fn reserve(&mut self, needed: usize) -> Result<(), Limit> {
        if self.table.room() < needed { self.grow(needed) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, needed: usize) -> Result<(), Limit> {
        let Self { table, foreseen, lease } = self;
        let ample = table.grown_bytes(foreseen.saturating_sub(table.len()).min(table.len()).max(needed));
        let bytes = if lease.search().can_spare(ample) { ample } else { table.grown_bytes(needed) };
        table.grow(bytes, table_hash, lease)
    }
}

impl<'a, K: Clone + Eq + Hash + Send + Sync> Visited for InlineSet<'a, K> {
    type Key = K;

    #[inline(always)]
    fn prefetch(&self, probe: &Probe<K>) {
        self.table.fetcher()(probe.hash());
    }

    #[inline(always)]
    fn contains(&self, probe: &Probe<K>) -> bool {
        self.table.find(probe.hash(), |held| *held == probe.key).is_ok()
    }

    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        let Self { table, foreseen, lease } = self;
        // The sooner it grows, the fewer keys move; but a table that may be the last is left to fill up.
        let (extra, is_due) = match forecast {
            Forecast::Rising(extra) => (extra, extra > table.easy_room()),
            Forecast::Falling(extra) => (extra, extra - extra / 5 > table.room()),
            Forecast::AtMost(extra) => (extra, false),
        };
        *foreseen = table.len() + extra;
        match is_due && lease.search().can_spare(table.grown_bytes(extra)) {
            true => table.grow(table.grown_bytes(extra), table_hash, lease),
            false => Ok(()),
        }
    }

    #[inline(always)]
    fn insert(&mut self, probe: &Probe<K>) -> Result<bool, Limit> {
        self.reserve(1)?;
        let Err(vacancy) = self.table.find(probe.hash(), |held| *held == probe.key) else { return Ok(false) };
        self.table.fill(vacancy, probe.hash(), probe.key.clone());
        Ok(true)
    }

    fn admit(&mut self, Bin { probes, is_new }: &mut Bin<K>) -> Result<(), Limit> {
        // In the first-level cache there is no miss to overlap.
        if self.table.bytes() < 2 * self.lease.search().grain() {
            self.reserve(probes.len().min(256))?;
            return note_each(probes.iter().enumerate(), is_new, |_, probe| self.insert(probe));
        }
        is_new.resize(probes.len().div_ceil(64), 0);
        let mut from = 0;
        while from < probes.len() {
            // Most keys may be old, so the table grows only once it is nearly full.
            self.reserve((probes.len() - from).min(self.table.len() / 256 + 64))?;
            let to = match from + self.table.room() {
                end if end < probes.len() => end - end % 64,
                _ => probes.len(),
            };
            self.table.insert_all(&probes[from..to], &mut is_new[from / 64..to.div_ceil(64)]);
            from = to;
        }
        Ok(())
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        let search = self.lease.search();
        let mut shards: Vec<_> = (0..count).map(|_| Self::new(search)).collect();
        // Keys arrive in hash order, and would pile up at the front of a small table.
        shards.iter_mut().try_for_each(|shard| shard.reserve(self.table.len() / count * 9 / 8))?;
        self.table.drain(
            || search.check().map(drop),
            |key| {
                let (code, probe) = Self::probe(key, 0);
                let shard = &mut shards[shard_of(code, count)];
                shard.reserve(1)?;
                shard.table.insert_new(probe.hash(), probe.key);
                Ok(())
            },
        )?;
        Ok(shards)
    }
}

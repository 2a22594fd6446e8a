//! A table that grows by forecasts, within the budget.

use std::ops::Range;

use super::Forecast;
use crate::search::{Lease, Limit, Search};
use crate::store::table::{Slots, Table};

pub(super) struct Planned<'a, B> {
    pub table: Table<B>,
    /// The length that was last forecast.
    foreseen: usize,
    pub lease: Lease<'a>,
}

impl<'a, B: Slots> Planned<'a, B> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        Self { table: Table::new(), foreseen: 0, lease: search.lease() }
    }

    /// Makes room for `needed` more keys. If that takes growing, it at most doubles towards the forecast.
    #[inline(always)]
    pub fn reserve(&mut self, needed: usize) -> Result<(), Limit> {
        if self.table.room() < needed { self.grow(needed) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, needed: usize) -> Result<(), Limit> {
        let Self { table, foreseen, lease } = self;
        let ample = table.grown_bytes(foreseen.saturating_sub(table.len()).min(table.len()).max(needed));
        let bytes = if lease.search().can_spare(ample) { ample } else { table.grown_bytes(needed) };
        table.grow(bytes, lease)
    }

    pub fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        let Self { table, foreseen, lease } = self;
        // The sooner it grows, the fewer keys move; but a table that may be the last is left to fill up.
        let (extra, is_due) = match forecast {
            Forecast::Rising(extra) => (extra, extra > table.easy_room()),
            Forecast::Falling(extra) => (extra, extra - extra / 5 > table.room()),
            Forecast::AtMost(extra) => (extra, false),
        };
        *foreseen = table.len().saturating_add(extra);
        match is_due && lease.search().can_spare(table.grown_bytes(extra)) {
            true => table.grow(table.grown_bytes(extra), lease),
            false => Ok(()),
        }
    }

    /// Gives `insert` the positions of `len` keys, as many at a time as there is room for, and their bits.
    #[inline]
    pub fn admit(
        &mut self,
        len: usize,
        is_new: &mut Vec<u64>,
        mut insert: impl FnMut(&mut Self, Range<usize>, &mut [u64]) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        is_new.resize(len.div_ceil(64), 0);
        let mut from = 0;
        while from < len {
            // Most keys may be old, so the table grows only once it is nearly full.
            self.reserve((len - from).min(self.table.len() / 256 + 64))?;
            let to = match from + self.table.room() {
                end if end < len => end - end % 64,
                _ => len,
            };
            insert(self, from..to, &mut is_new[from / 64..to.div_ceil(64)])?;
            from = to;
        }
        Ok(())
    }

    /// Whether the budget has room for as much again as the lease covers.
    pub fn can_be_copied(&self) -> bool {
        self.lease.search().can_spare(self.lease.bytes())
    }

    /// A table with room for one of `count` shares. Keys arrive in hash order, and would pile up at the front of a
    /// smaller one.
    fn empty_shard(&self, count: usize) -> Result<Self, Limit> {
        let mut shard = Self::new(self.lease.search());
        shard.reserve(self.table.len() / count * 9 / 8).map(|()| shard)
    }

    /// Shares the entries among `count` tables. `place` moves those of some buckets.
    pub fn split(
        self,
        count: usize,
        mut place: impl FnMut(&mut [B], &mut [Self]) -> Result<(), Limit>,
    ) -> Result<Vec<Self>, Limit> {
        let mut shards = (0..count).map(|_| self.empty_shard(count)).collect::<Result<Vec<_>, _>>()?;
        self.table.drain(self.lease.search(), |buckets| place(buckets, &mut shards))?;
        Ok(shards)
    }
}

//! A table of the positions in a list that holds the keys, at four bytes each, for probes that come singly.

use super::{Table, Vacancy};
use crate::search::{Lease, Limit};
use crate::store::bucket::Bucket;
use crate::store::fetched;

/// The bits of an entry that no position needs hold more of the hash. A wrong match would cost a cache
/// miss in the list.
pub(crate) struct Index {
    table: Table<Bucket<u32>>,
    position_bits: u32,
}

impl Index {
    pub const EMPTY: Self = Self { table: Table::new(), position_bits: 0 };

    /// For a list of `len` items, with room for `extra` and as many again. Reading the list in order is
    /// much faster than following an old table to it.
    #[cold]
    pub fn of(
        len: usize,
        extra: usize,
        hash_of: impl Fn(usize) -> u64,
        lease: &mut Lease,
    ) -> Result<Self, Limit> {
        const BATCH: usize = 1 << 12;
        u32::try_from(len + extra).map_err(|_| Limit::Memory)?;
        let bytes = Self::EMPTY.table.grown_bytes((len + extra) * if len < 1 << 18 { 4 } else { 2 });
        lease.add(bytes)?;
        let (mut table, mut meter) = (Table::of_bytes(bytes)?, lease.search().rehearsal());
        // Its probes are made singly, and each full bucket costs a branch.
        table.capacity = table.easy_room();
        let position_bits = u32::try_from(table.capacity.next_power_of_two() - 1).unwrap_or(u32::MAX);
        let (fetch, mut index) = (table.fetcher(), Self { table, position_bits });
        for first in (0..len).step_by(BATCH) {
            let hashes: Vec<_> = (first..len.min(first + BATCH)).map(&hash_of).collect();
            for (at, &hash) in fetched(&hashes, |&hash| fetch(hash)) {
                index.table.insert_new(hash, index.entry(hash, first + at));
            }
            meter.count(hashes.len() as u64)?;
        }
        Ok(index)
    }

    pub fn room(&self) -> usize {
        self.table.room()
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes()
    }

    #[inline(always)]
    pub fn fetcher(&self) -> impl Fn(u64) + use<> {
        self.table.fetcher()
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(usize) -> bool) -> Result<usize, Vacancy> {
        let position = |entry: u32| (entry & self.position_bits) as usize;
        let is_match = |&entry: &u32| entry == self.entry(hash, position(entry)) && matches(position(entry));
        self.table.find(hash, is_match).map(|&entry| position(entry))
    }

    /// Adds the list's next position, which a search for `hash` missed. There must be [`room`](Self::room).
    #[inline(always)]
    pub fn push(&mut self, vacancy: Vacancy, hash: u64) {
        self.table.fill(vacancy, hash, self.entry(hash, self.table.len));
    }

    #[inline(always)]
    fn entry(&self, hash: u64, position: usize) -> u32 {
        hash as u32 & !self.position_bits | position as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::{Limits, Search};
    use crate::store::hash;

    #[test]
    fn it_finds_each_position_until_it_is_full() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        for len in [0, 1, 1000, 4095, 4096, 4097, 1 << 18] {
            let mut index = Index::of(len, 50, |at| hash(&at), &mut search.lease()).unwrap();
            let room = index.room();
            assert!(room >= len + 50);
            for at in len..len + room {
                index.push(index.find(hash(&at), |_| false).unwrap_err(), hash(&at));
            }
            assert!((0..len + room).all(|at| index.find(hash(&at), |held| held == at).ok() == Some(at)));
        }
    }
}

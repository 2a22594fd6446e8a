//! An open-addressed hash table for one writer, whose probes can be prefetched.

mod batch;
mod index;

use std::hash::Hash;

pub(crate) use index::Index;

use super::bucket::{Bucket, SLOTS, capacity, drop_entries, home};
use super::pages::{HUGE_PAGE, Pages, prefetch};
use crate::search::{Lease, Limit};

/// Entries that are never removed. The caller supplies hashes and equality, and grows the table.
pub(crate) struct Table<T> {
    buckets: Pages<Bucket<T>>,
    len: usize,
    capacity: usize,
    /// Whether most keys of the last batch were new.
    is_filling: bool,
}

/// Where an absent entry belongs. It is good until the table next changes.
pub(crate) struct Vacancy(usize);

impl<T> Table<T> {
    const BUCKET: usize = size_of::<Bucket<T>>();

    pub const fn new() -> Self {
        Self { buckets: Pages::empty(), len: 0, capacity: 0, is_filling: true }
    }

    #[inline]
    fn of_bytes(bytes: usize) -> Result<Self, Limit> {
        let buckets = Pages::zeroed(bytes / Self::BUCKET)?;
        // It is sized for less, so that a search may run a little past a forecast without growing it.
        Ok(Self { capacity: buckets.len() * SLOTS * 9 / 10, buckets, len: 0, is_filling: true })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// How many more entries fit without growing.
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.capacity - self.len
    }

    /// How many more fit before probes begin to meet many full buckets.
    pub fn easy_room(&self) -> usize {
        capacity(self.buckets.len()).saturating_sub(self.len)
    }

    pub fn bytes(&self) -> usize {
        self.buckets.len() * Self::BUCKET
    }

    /// A function that prefetches a hash's bucket, and may be called while the table changes.
    #[inline(always)]
    pub fn fetcher(&self) -> impl Fn(u64) + use<T> {
        let (start, len) = (self.buckets.as_ptr(), self.buckets.len());
        move |hash| prefetch(start.wrapping_add(home(hash, len)))
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(&T) -> bool) -> Result<&T, Vacancy> {
        let mut at = home(hash, self.buckets.len());
        while let Some(bucket) = self.buckets.get(at) {
            if let Some(entry) = bucket.find(hash, &mut matches) {
                return Ok(entry);
            }
            if !bucket.is_full() {
                break;
            }
            at = if at + 1 == self.buckets.len() { 0 } else { at + 1 };
        }
        Err(Vacancy(at))
    }

    /// Adds the entry that a search for `hash` missed. There must be [`room`](Self::room).
    #[inline(always)]
    pub fn fill(&mut self, Vacancy(at): Vacancy, hash: u64, entry: T) {
        debug_assert!(self.room() > 0);
        self.buckets[at].push(hash, entry);
        self.len += 1;
    }

    /// Adds an entry that is known to be absent. There must be [`room`](Self::room).
    #[inline(always)]
    pub fn insert_new(&mut self, hash: u64, entry: T) {
        let mut at = home(hash, self.buckets.len());
        while self.buckets[at].is_full() {
            at = if at + 1 == self.buckets.len() { 0 } else { at + 1 };
        }
        self.fill(Vacancy(at), hash, entry);
    }

    /// The size in bytes to grow to for `extra` more entries. Small tables grow fast, as moving costs
    /// more than memory; large ones by a third, in whole huge pages.
    pub fn grown_bytes(&self, extra: usize) -> usize {
        let needed = ((self.len + extra) * 5).div_ceil(4 * SLOTS) * Self::BUCKET;
        let bytes = needed.max(match self.bytes() {
            tiny @ ..0x1000 => (tiny * 8).max(4 * Self::BUCKET),
            small @ ..0x2_0000 => small * 4,
            medium @ ..HUGE_PAGE => medium * 2,
            large => large + large / 3,
        });
        if bytes < HUGE_PAGE / 2 { bytes } else { bytes.next_multiple_of(HUGE_PAGE) }
    }
}

impl<T: Hash> Table<T> {
    /// Moves to a larger table. After [`Limit::Memory`] it is as it was; after any other error it has
    /// lost entries, and the search is over.
    #[cold]
    pub fn grow(
        &mut self,
        new_bytes: usize,
        hash_of: impl Fn(&T) -> u64,
        lease: &mut Lease,
    ) -> Result<(), Limit> {
        let old_bytes = self.bytes();
        let overlap = if self.buckets.can_discard() { old_bytes.min(2 * HUGE_PAGE) } else { old_bytes };
        let added = new_bytes - old_bytes + overlap;
        lease.add(added)?;
        let old = std::mem::replace(self, Self::of_bytes(new_bytes).inspect_err(|_| lease.remove(added))?);
        let search = lease.search();
        old.drain(
            || search.check().map(drop),
            |entry| {
                self.insert_new(hash_of(&entry), entry);
                Ok(())
            },
        )?;
        lease.remove(overlap);
        Ok(())
    }

    /// Hands over every entry, giving memory back on the way. `pause` is called between huge pages.
    #[inline]
    pub fn drain(
        mut self,
        pause: impl Fn() -> Result<(), Limit>,
        mut take: impl FnMut(T) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let stretch = HUGE_PAGE.div_ceil(Self::BUCKET);
        for from in (0..self.buckets.len()).step_by(stretch) {
            if from > 0 {
                self.buckets.discard(from);
                pause()?;
            }
            for at in from..self.buckets.len().min(from + stretch) {
                let mut taken = Ok(());
                self.buckets[at].sift(|entry| {
                    taken = taken.and_then(|()| take(entry));
                    None
                });
                taken?;
            }
        }
        Ok(())
    }
}

impl<T> Drop for Table<T> {
    #[inline]
    fn drop(&mut self) {
        drop_entries(&mut self.buckets);
    }
}

#[cfg(test)]
mod tests {
    use std::hash::Hasher;
    use std::rc::Rc;

    use super::*;
    use crate::search::{Cancel, Limits, Search};
    use crate::store::{Probe, hash};

    fn filled<T: Hash>(entries: impl Iterator<Item = T>, hash_of: impl Fn(&T) -> u64 + Copy) -> Table<T> {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        let (mut table, mut lease) = (Table::new(), search.lease());
        for entry in entries {
            if table.room() == 0 {
                table.grow(table.grown_bytes(1), hash_of, &mut lease).unwrap();
            }
            table.insert_new(hash_of(&entry), entry);
        }
        table
    }

    #[test]
    fn keeps_every_entry_while_growing_through_huge_pages() {
        // Buckets of these lie across the edges of pages.
        let table = filled((0..400_000_u32).map(|n| [n; 3]), hash);
        assert!(table.bytes() > 2 * HUGE_PAGE && table.bytes() < 400_000 * 27);
        assert_eq!(table.len(), 400_000);
        for n in 0..500_000 {
            assert_eq!(table.find(hash(&[n; 3]), |&entry| entry == [n; 3]).is_ok(), n < 400_000);
        }
    }

    #[test]
    fn equal_hashes_wrap_around_the_end() {
        let table = filled(0..100_u64, |_| u64::MAX);
        assert!((0..200).all(|n| table.find(u64::MAX, |&entry| entry == n).is_ok() == (n < 100)));
    }

    #[test]
    fn drops_each_entry_once() {
        let counter = Rc::new(());
        let table = filled((0..1000_u32).map(|n| (n, counter.clone())), |(n, _)| hash(n));
        assert_eq!(Rc::strong_count(&counter), 1001);
        drop(table);
        assert_eq!(Rc::strong_count(&counter), 1);
    }

    /// Its hash is that of its group alone.
    #[derive(Clone, Copy, Eq)]
    struct Colliding {
        group: u32,
        member: u32,
    }

    impl PartialEq for Colliding {
        fn eq(&self, other: &Self) -> bool {
            assert!((1..=300).contains(&self.member), "this slot holds no key");
            (self.group, self.member) == (other.group, other.member)
        }
    }

    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            self.group.hash(hasher);
        }
    }

    #[test]
    fn a_batch_adds_the_first_of_equal_keys_however_they_collide() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut groups = Vec::from_iter(0..1000_u32);
        // The first groups belong in the last buckets, so their keys wrap around the end.
        groups.sort_by_key(|group| !hash(group));
        for (group_count, members) in [(1, 300), (3, 100), (40, 8), (1000, 1)] {
            let key =
                |_| Colliding { group: groups[random.usize(..group_count)], member: random.u32(1..=members) };
            let keys: Vec<_> = (0..700).map(key).collect();
            let (mut table, mut new) = (Table::of_bytes(1 << 13).unwrap(), Vec::new());
            let probes: Vec<_> = (0..).zip(&keys).map(|(at, key)| Probe::new(hash(key), *key, at)).collect();
            for positions in [0..1, 1..150, 150..153, 153..700] {
                let mut is_new = vec![0; positions.len().div_ceil(64)];
                table.insert_all(&probes[positions.clone()], &mut is_new);
                new.extend(
                    (0..)
                        .zip(positions)
                        .filter(|(at, _)| is_new[at / 64] >> (at % 64) & 1 == 1)
                        .map(|(_, at)| at),
                );
            }
            let firsts = (0..keys.len()).filter(|&at| !keys[..at].contains(&keys[at]));
            assert_eq!(new, firsts.collect::<Vec<_>>());
            assert_eq!(table.len(), new.len());
            assert!(probes.iter().all(|probe| table.find(probe.hash(), |held| *held == probe.key).is_ok()));
        }
    }

    #[test]
    fn a_long_move_heeds_cancellation() {
        let cancel = Cancel::new();
        let limits = Limits { cancel: Some(&cancel), ..Limits::default() };
        let search = Search::new(&limits, 0);
        let hash_of = |at: usize| {
            if at == 70_000 {
                cancel.cancel();
            }
            hash(&at)
        };
        assert_eq!(Index::of(150_000, 0, hash_of, &mut search.lease()).err(), Some(Limit::Cancelled));
        let mut table = Table::<u64>::of_bytes(2 * HUGE_PAGE).unwrap();
        assert_eq!(table.grow(3 * HUGE_PAGE, hash, &mut search.lease()), Err(Limit::Cancelled));
    }

    #[test]
    fn draining_pauses_between_huge_pages() {
        let (table, pauses) = (Table::<u64>::of_bytes(4 * HUGE_PAGE).unwrap(), std::cell::Cell::new(0));
        let pause = || {
            pauses.set(pauses.get() + 1);
            Ok(())
        };
        assert_eq!((table.drain(pause, |_| Ok(())), pauses.get()), (Ok(()), 3));
    }

    #[test]
    fn growing_leases_the_new_table_and_what_is_left_of_the_old() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        let (mut table, mut lease) = (Table::<u64>::new(), search.lease());
        for extra in [10_000, 30_000, 200_000, 1_000_000, 2_000_000] {
            let is_discarded = table.bytes() >= HUGE_PAGE && cfg!(target_os = "linux");
            let left = if is_discarded { table.bytes().min(2 * HUGE_PAGE) } else { table.bytes() };
            table.grow(table.grown_bytes(extra), hash, &mut lease).unwrap();
            assert!(table.room() >= extra && table.bytes() < 2 * extra * size_of::<u64>() + HUGE_PAGE);
            let peak = table.bytes() + left;
            assert!((peak..peak + peak / 32).contains(&search.stats().memory), "{extra}");
        }
    }
}

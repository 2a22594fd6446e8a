//! An open-addressed hash table for one writer, whose probes can be prefetched.

mod batch;
mod bitmaps;
mod index;
mod marks;
mod tagged;
mod words;

pub(super) use bitmaps::Bitmaps;
pub(crate) use index::Index;
pub(super) use marks::{Matches, marked, marks_in};
pub(crate) use tagged::Vacancy;
pub(super) use words::{Line, words_in};

use super::bucket::home;
use super::pages::{HUGE_PAGE, Pages, Zeroable, prefetch};
use crate::search::{Lease, Limit, Search};

const DRAINED_TOGETHER: usize = 128;

/// A table's bucket. An entry that finds its own full goes in the next with room.
pub(crate) trait Slots: Zeroable + Sized {
    const COUNT: usize;

    /// Moves the entries of some consecutive buckets to a table that has room for them.
    fn move_all(buckets: &mut [Self], to: &mut Table<Self>);
}

/// Entries that own nothing and are never removed. The caller grows the table.
pub(crate) struct Table<B> {
    buckets: Pages<B>,
    len: usize,
    capacity: usize,
}

impl<B: Slots> Table<B> {
    pub const fn new() -> Self {
        Self { buckets: Pages::empty(), len: 0, capacity: 0 }
    }

    #[inline]
    fn of_bytes(bytes: usize) -> Result<Self, Limit> {
        let buckets = Pages::zeroed(bytes / size_of::<B>())?;
        // It is sized for less, so that a search may run a little past a forecast without growing it.
        Ok(Self { capacity: buckets.len() * B::COUNT * 9 / 10, buckets, len: 0 })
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
        (self.buckets.len() * B::COUNT * 4 / 5).saturating_sub(self.len)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.buckets)
    }

    /// A function that prefetches a hash's bucket, and may be called while the table changes.
    #[inline(always)]
    pub fn fetcher(&self) -> impl Fn(u64) + use<B> {
        let (start, len) = (self.buckets.as_ptr(), self.buckets.len());
        move |hash| prefetch(start.wrapping_add(home(hash, len)))
    }

    /// The position of the first bucket, from a hash's own on, that `is_last` accepts.
    #[inline(always)]
    fn scan<'t>(&'t self, hash: u64, mut is_last: impl FnMut(&'t B) -> bool) -> usize {
        let mut at = home(hash, self.buckets.len());
        while self.buckets.get(at).is_some_and(|bucket| !is_last(bucket)) {
            at = if at + 1 == self.buckets.len() { 0 } else { at + 1 };
        }
        at
    }

    /// The size in bytes to grow to for `extra` more entries. Small tables grow fast, as moving costs
    /// more than memory; large ones by a third, in whole huge pages.
    pub fn grown_bytes(&self, extra: usize) -> usize {
        let buckets = self.len.saturating_add(extra).saturating_mul(5).div_ceil(4 * B::COUNT);
        let needed = buckets.saturating_mul(size_of::<B>()).min(isize::MAX as usize);
        let bytes = needed.max(match self.bytes() {
            tiny @ ..0x1000 => (tiny * 8).max(4 * size_of::<B>()),
            small @ ..0x2_0000 => small * 4,
            medium @ ..HUGE_PAGE => medium * 2,
            large => large + large / 3,
        });
        if bytes < HUGE_PAGE / 2 { bytes } else { bytes.next_multiple_of(HUGE_PAGE) }
    }

    /// Moves to a larger table. After [`Limit::Memory`] it is as it was; after any other error it has
    /// lost entries, and the search is over.
    #[cold]
    pub fn grow(&mut self, new_bytes: usize, lease: &mut Lease) -> Result<(), Limit> {
        let old_bytes = self.bytes();
        let overlap = if self.buckets.can_discard() { old_bytes.min(2 * HUGE_PAGE) } else { old_bytes };
        let added = new_bytes - old_bytes + overlap;
        lease.add(added)?;
        let old = std::mem::replace(self, Self::of_bytes(new_bytes).inspect_err(|_| lease.remove(added))?);
        old.drain(lease.search(), |buckets| {
            B::move_all(buckets, self);
            Ok(())
        })?;
        lease.remove(overlap);
        Ok(())
    }

    /// Hands over the buckets, a few at a time, and gives their memory back on the way.
    #[inline]
    pub fn drain(
        mut self,
        search: &Search,
        mut take: impl FnMut(&mut [B]) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let (len, page) = (self.buckets.len(), HUGE_PAGE.div_ceil(size_of::<B>()));
        for from in (0..len).step_by(page) {
            if from > 0 {
                self.buckets.discard(from);
                search.check()?;
            }
            self.buckets[from..len.min(from + page)].chunks_mut(DRAINED_TOGETHER).try_for_each(&mut take)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{Hash, Hasher};

    use super::*;
    use crate::search::{Cancel, Limits};
    use crate::store::bucket::Bucket;
    use crate::store::{hash, ones};

    fn filled<T: Hash>(entries: impl Iterator<Item = T>) -> Table<Bucket<T>> {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        let (mut table, mut lease) = (Table::<Bucket<T>>::new(), search.lease());
        for entry in entries {
            if table.room() == 0 {
                table.grow(table.grown_bytes(1), &mut lease).unwrap();
            }
            table.insert_new(hash(&entry), entry);
        }
        table
    }

    #[test]
    fn keeps_every_entry_while_growing_through_huge_pages() {
        // Buckets of these lie across the edges of pages.
        let table = filled((0..400_000_u32).map(|n| [n; 3]));
        assert!(table.bytes() > 2 * HUGE_PAGE && table.bytes() < 400_000 * 27);
        assert_eq!(table.len(), 400_000);
        for n in 0..500_000 {
            assert_eq!(table.find(hash(&[n; 3]), |&entry| entry == [n; 3]).is_ok(), n < 400_000);
        }
    }

    #[test]
    fn keeps_every_word_while_growing_through_huge_pages() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        let (mut table, mut lease) = (Table::<Line>::new(), search.lease());
        // A hundred belong in the last line, and wrap around the end.
        let words: Vec<_> = (0..600_000).map(|n| if n < 100 { !n } else { hash(&n) }).collect();
        for some in words[..500_000].chunks(50) {
            if table.room() < some.len() {
                table.grow(table.grown_bytes(some.len()), &mut lease).unwrap();
            }
            table.insert_all(some, &mut [0]);
        }
        assert!(table.bytes() > 2 * HUGE_PAGE && table.len() == 500_000);
        assert!((0..).zip(words).all(|(at, word)| table.contains(word) == (at < 500_000)));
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

    /// The positions that `insert_all` finds to be new, in batches of uneven length.
    fn new_in_batches(mut insert_all: impl FnMut(std::ops::Range<usize>, &mut [u64])) -> Vec<usize> {
        let mut new = Vec::new();
        for batch in [0..1, 1..150, 150..153, 153..700] {
            let mut is_new = vec![7; batch.len().div_ceil(64)];
            insert_all(batch.clone(), &mut is_new);
            for (first, bits) in batch.step_by(64).zip(is_new) {
                new.extend(ones(bits).map(|at| first + at));
            }
        }
        new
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
            let firsts: Vec<_> = (0..keys.len()).filter(|&at| !keys[..at].contains(&keys[at])).collect();

            let mut table = Table::<Bucket<_>>::of_bytes(1 << 13).unwrap();
            let hashes: Vec<_> = keys.iter().map(hash).collect();
            let new =
                new_in_batches(|some, is_new| table.insert_all(&hashes[some.clone()], &keys[some], is_new));
            assert_eq!((&new, table.len()), (&firsts, firsts.len()));
            assert!(keys.iter().all(|key| table.find(hash(key), |held| held == key).is_ok()));

            let mut table = Table::<Line>::of_bytes(1 << 13).unwrap();
            let words: Vec<_> = keys.iter().map(|key| hash(key) ^ u64::from(key.member)).collect();
            let new = new_in_batches(|some, is_new| table.insert_all(&words[some], is_new));
            assert_eq!((&new, table.len()), (&firsts, firsts.len()));
            assert!(words.iter().all(|&word| table.contains(word)));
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
        let mut table = Table::<Line>::of_bytes(2 * HUGE_PAGE).unwrap();
        assert_eq!(table.grow(3 * HUGE_PAGE, &mut search.lease()), Err(Limit::Cancelled));
    }

    #[test]
    fn growing_leases_the_new_table_and_what_is_left_of_the_old() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        let (mut table, mut lease) = (Table::<Line>::new(), search.lease());
        for extra in [10_000, 30_000, 200_000, 1_000_000, 2_000_000] {
            let is_discarded = table.bytes() >= HUGE_PAGE && cfg!(target_os = "linux");
            let left = if is_discarded { table.bytes().min(2 * HUGE_PAGE) } else { table.bytes() };
            table.grow(table.grown_bytes(extra), &mut lease).unwrap();
            assert!(table.room() >= extra && table.bytes() < 2 * extra * size_of::<u64>() + HUGE_PAGE);
            let peak = table.bytes() + left;
            assert!((peak..peak + peak / 32).contains(&search.stats().memory), "{extra}");
        }
    }
}

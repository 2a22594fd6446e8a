//! The table with which depth-first searches drop duplicates.
//!
//! Threads share it without a lock, and only add to it. Once it is crowded they all pause, and it
//! grows, or evicts its deeper half. An entry that is lost costs work, never an answer.

use std::hash::Hash;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::bucket::{Bucket, capacity, drop_entries, home};
use super::hash;
use super::pages::{HUGE_PAGE, Pages, reclaim};
use crate::heap;
use crate::search::{Lease, Limit, Search};

/// A thread reports what its keys own in steps of this many bytes.
const HEAP_STEP: usize = 1 << 16;

/// Where a task stands in move order. Tasks are numbered in that order, on through the passes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stamp {
    /// The number of the first task of this pass.
    pub pass: u32,
    pub task: u32,
}

/// What one thread has added since it last told the table.
#[derive(Default)]
pub(crate) struct Added {
    entries: usize,
    heap_bytes: usize,
}

struct Visit<K> {
    /// The depth and task of the best path known: the shortest, and then the earliest of its pass.
    path: AtomicU64,
    key: K,
}

impl<K> Visit<K> {
    fn depth(&self) -> u32 {
        (self.path.load(Relaxed) >> 32) as u32
    }
}

/// Counts that threads write, kept off the cache lines that every probe reads.
#[derive(Default)]
#[repr(align(128))]
struct Load {
    entries: AtomicUsize,
    heap_bytes: AtomicUsize,
}

pub(crate) struct Transpositions<'a, K> {
    buckets: Pages<Bucket<Visit<K>>>,
    load: Load,
    /// A thread reports its entries in steps of this many.
    step: usize,
    heap_room: usize,
    is_crowded: AtomicBool,
    most_bytes: usize,
    lease: Lease<'a>,
}

impl<'a, K: Eq + Hash + Send + Sync> Transpositions<'a, K> {
    /// The table grows to `most_bytes`, or as far as the budget allows, and only then evicts.
    #[inline]
    pub fn new(most_bytes: usize, search: &'a Search) -> Self {
        Self {
            buckets: Pages::empty(),
            load: Load::default(),
            step: 0,
            heap_room: 0,
            is_crowded: AtomicBool::new(false),
            most_bytes,
            lease: search.lease(),
        }
    }

    /// Whether it waits for [`make_room`](Self::make_room), and records nothing until then.
    #[inline(always)]
    pub fn is_crowded(&self) -> bool {
        self.is_crowded.load(Relaxed)
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        reclaim(self.buckets.as_ptr().wrapping_add(home(hash, self.buckets.len())));
    }

    /// Records a visit, and says whether it must be searched. It need not be if a shorter path
    /// reached the key, or one as long that is earlier in move order.
    #[inline(always)]
    pub fn admit(&self, hash: u64, key: K, depth: u32, stamp: Stamp, added: &mut Added) -> bool {
        let path = u64::from(depth) << 32 | u64::from(stamp.task);
        for bucket in Self::probe(&self.buckets, hash) {
            if let Some(visit) = bucket.find(hash, |visit| visit.key == key) {
                let known = visit.path.load(Relaxed);
                let is_beaten = known <= path && (known >> 32 < depth.into() || known as u32 >= stamp.pass);
                if !is_beaten {
                    // Of two paths stored at once either may stay, since each was really taken.
                    visit.path.store(path, Relaxed);
                }
                return !is_beaten;
            }
            if !bucket.is_full() {
                let heap_bytes = heap::estimate(&key);
                if !self.is_crowded() && bucket.try_push(hash, Visit { path: path.into(), key }) {
                    (added.entries, added.heap_bytes) = (added.entries + 1, added.heap_bytes + heap_bytes);
                    if added.entries > self.step || added.heap_bytes > HEAP_STEP {
                        self.report(added);
                    }
                }
                return true;
            }
        }
        self.is_crowded.store(self.most_bytes > 0, Relaxed);
        true
    }

    /// Every bucket, from the one where `hash` belongs.
    #[inline(always)]
    fn probe(buckets: &[Bucket<Visit<K>>], hash: u64) -> impl Iterator<Item = &Bucket<Visit<K>>> {
        let (before, after) = buckets.split_at(home(hash, buckets.len()));
        after.iter().chain(before)
    }

    #[cold]
    pub fn report(&self, added: &mut Added) {
        let Added { entries, heap_bytes } = std::mem::take(added);
        let entries = self.load.entries.fetch_add(entries, Relaxed) + entries;
        let heap_bytes = self.load.heap_bytes.fetch_add(heap_bytes, Relaxed) + heap_bytes;
        if entries > capacity(self.buckets.len()) || heap_bytes > self.heap_room {
            self.is_crowded.store(true, Relaxed);
        }
    }

    /// Grows a crowded table, or evicts if it may not grow.
    #[cold]
    pub fn make_room(&mut self) -> Result<(), Limit> {
        let (search, old_bytes) = (self.lease.search(), size_of_val(&*self.buckets));
        let (entries, heap_bytes) = (*self.load.entries.get_mut(), *self.load.heap_bytes.get_mut());
        let needs_buckets = heap_bytes <= self.heap_room || entries > capacity(self.buckets.len());
        let new_bytes = match old_bytes {
            _ if !needs_buckets => 0,
            0 => size_of::<Bucket<Visit<K>>>() * (search.grain() / 1024).clamp(1, 16),
            1..0x2_0000 => 4 * old_bytes,
            0x2_0000..0x8_0000 => 2 * old_bytes,
            0x8_0000..0x100_0000 => (2 * old_bytes).next_multiple_of(HUGE_PAGE),
            _ => (old_bytes + old_bytes / 2).next_multiple_of(HUGE_PAGE),
        };
        let heap_room = self.heap_room.max(3 * heap_bytes);
        // Both tables may live while the entries move.
        let more = new_bytes + heap_room - self.heap_room;
        let may_grow = old_bytes.max(new_bytes) + heap_room <= self.most_bytes && search.can_spare(more);
        if may_grow && self.lease.add(more).is_ok() {
            self.heap_room = heap_room;
            if needs_buckets {
                self.move_to(Pages::zeroed(new_bytes / size_of::<Bucket<Visit<K>>>())?)?;
                self.lease.set(new_bytes + heap_room)?;
            }
        } else if self.buckets.is_empty() {
            self.most_bytes = 0;
        } else {
            self.evict()?;
        }
        self.step = capacity(self.buckets.len()) / 128;
        *self.is_crowded.get_mut() = false;
        Ok(())
    }

    fn move_to(&mut self, grown: Pages<Bucket<Visit<K>>>) -> Result<(), Limit> {
        let mut old = std::mem::replace(&mut self.buckets, grown);
        let (search, len) = (self.lease.search(), old.len());
        // The old pages are given back in waves, and the system hands them out again for the new table.
        let wave = (2 * search.threads() * HUGE_PAGE).div_ceil(size_of::<Bucket<Visit<K>>>());
        let moved = (0..len).step_by(wave).try_for_each(|from| {
            old.discard(from);
            let moved = Self::sift(&mut old[from..len.min(from + wave)], search, |visit, _| {
                let hash = hash(&visit.key);
                Self::probe(&self.buckets, hash).find(|bucket| !bucket.is_full())?.try_push(hash, visit);
                None
            });
            moved.map(drop)
        });
        drop_entries(&mut old);
        moved
    }

    /// Drops the deeper half of the entries, which save the least work.
    fn evict(&mut self) -> Result<(), Limit> {
        let mut depths = Vec::new();
        for bucket in self.buckets.iter_mut().take(64) {
            bucket.sift(|visit| Some(visit).inspect(|visit| depths.push(visit.depth())));
        }
        depths.sort_unstable();
        let median = depths.get(depths.len() / 2).copied().unwrap_or(0);
        let kept = Self::sift(&mut self.buckets, self.lease.search(), |visit, kept| {
            (visit.depth() < median).then(|| {
                (kept.entries, kept.heap_bytes) =
                    (kept.entries + 1, kept.heap_bytes + heap::estimate(&visit.key));
                visit
            })
        })?;
        self.load = Load { entries: kept.entries.into(), heap_bytes: kept.heap_bytes.into() };
        Ok(())
    }

    /// Sifts all entries, a huge page to a task, and adds up what `sift` counts.
    fn sift(
        buckets: &mut [Bucket<Visit<K>>],
        search: &Search,
        sift: impl Fn(Visit<K>, &mut Added) -> Option<Visit<K>> + Sync,
    ) -> Result<Added, Limit> {
        let stretch = HUGE_PAGE.div_ceil(size_of::<Bucket<Visit<K>>>());
        let mut tasks: Vec<_> =
            buckets.chunks_mut(stretch).map(|buckets| (buckets, Added::default())).collect();
        search.for_each(&mut tasks, &|(buckets, total)| {
            let mut counted = Added::default();
            buckets.iter_mut().for_each(|bucket| bucket.sift(|visit| sift(visit, &mut counted)));
            *total = counted;
            search.check().map(drop)
        })?;
        let sum = |part: fn(&Added) -> usize| tasks.iter().map(|(_, added)| part(added)).sum();
        Ok(Added { entries: sum(|added| added.entries), heap_bytes: sum(|added| added.heap_bytes) })
    }

    /// Forgets everything, so that task numbers can start again.
    pub fn clear(&mut self) {
        *self = Self::new(self.most_bytes, self.lease.search());
    }
}

impl<K> Drop for Transpositions<'_, K> {
    #[inline]
    fn drop(&mut self) {
        if !self.lease.search().is_abandoned() {
            drop_entries(&mut self.buckets);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::search::Limits;

    fn admit<K: Eq + Hash + Send + Sync>(
        table: &mut Transpositions<K>,
        key: K,
        depth: u32,
        stamp: Stamp,
    ) -> bool {
        let mut added = Added::default();
        if table.is_crowded() || table.buckets.is_empty() {
            table.make_room().unwrap();
        }
        let is_admitted = table.admit(hash(&key), key, depth, stamp, &mut added);
        table.report(&mut added);
        is_admitted
    }

    #[test]
    fn only_a_shorter_or_earlier_path_drops_a_visit() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        let mut table = Transpositions::new(usize::MAX, &search);
        let mut visit = |depth, pass, task| admit(&mut table, 7_u8, depth, Stamp { pass, task });
        assert!(visit(5, 1, 3));
        assert!(!visit(5, 1, 3), "its own task was there");
        assert!(!visit(5, 1, 4), "an earlier task was there");
        assert!(visit(5, 1, 2), "only a later task was there");
        assert!(visit(5, 5, 5), "only an earlier pass was there");
        assert!(!visit(6, 9, 9), "a shorter path is known");
        assert!(visit(4, 9, 9));
        table.clear();
        assert!(admit(&mut table, 7, 4, Stamp { pass: 9, task: 9 }));
    }

    #[test]
    fn a_table_grows_to_its_cap_and_then_evicts_deep_entries() {
        let limits = Limits { threads: Some(1), ..Limits::default() };
        let search = Search::new(&limits, 0);
        for (most_bytes, forgets) in [(10_000, true), (usize::MAX, false)] {
            let mut table = Transpositions::new(most_bytes, &search);
            let mut admitted = |keys: std::ops::Range<u64>, depth| {
                keys.filter(|&key| admit(&mut table, key, depth, Stamp::default())).count()
            };
            assert_eq!((admitted(0..20, 1), admitted(20..300_000, 2)), (20, 299_980));
            assert!(admitted(0..20, 1) < 3);
            assert_eq!(admitted(20..300_000, 2) > 0, forgets);
            assert!(search.stats().memory <= most_bytes.saturating_mul(2));
        }
    }

    #[test]
    fn threads_share_it_and_each_key_is_dropped_once() {
        let (limits, counter) = (Limits::default(), Arc::new(0_u8));
        let search = Search::new(&limits, 0);
        let mut table = Transpositions::new(usize::MAX, &search);
        (0..1000).for_each(|n| _ = admit(&mut table, (n, counter.clone()), 1, Stamp::default()));
        let admitted = |keys: std::ops::Range<u32>| {
            let keys = keys.map(|n| (n, counter.clone()));
            keys.filter(|key| table.admit(hash(key), key.clone(), 1, Stamp::default(), &mut Added::default()))
                .count()
        };
        let counts = std::thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(|| admitted(0..1200))).map(|thread| thread.join().unwrap())
        });
        assert!(counts.iter().all(|&count| count <= 200) && counts.iter().sum::<usize>() >= 200);
        drop(table);
        assert_eq!(Arc::strong_count(&counter), 1);
    }

    #[test]
    fn what_keys_own_counts_towards_the_cap_and_the_budget() {
        const OWNED: usize = 100_000;
        const CAP: usize = 20_000_000;
        let (limits, counter) = (Limits { threads: Some(1), ..Limits::default() }, Arc::new(0_u8));
        let search = Search::new(&limits, 0);
        let (mut table, mut added) = (Transpositions::new(CAP, &search), Added::default());
        let mut most_held = 0;
        // Small keys come first, so that the table is large and seldom hears of new entries.
        for n in 0..10_600_u32 {
            if table.is_crowded() {
                table.make_room().unwrap();
            }
            let key = (n, (n >= 10_000).then(|| (vec![0_u8; OWNED], counter.clone())));
            assert!(table.admit(hash(&key), key, n % 97, Stamp::default(), &mut added));
            most_held = most_held.max((Arc::strong_count(&counter) - 1) * OWNED);
            assert!(most_held <= search.stats().memory + 2 * OWNED, "after {n} keys");
        }
        assert!(most_held > CAP / 4 && search.stats().memory <= CAP + CAP / 16);
    }
}

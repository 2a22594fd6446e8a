//! Seven entries and a word of tags: the unit of the hash tables whose entries are not words.
//!
//! A probe reads one place, so a caller that hashes a batch first overlaps its misses. `hashbrown` offers
//! no prefetch, keeps its tags elsewhere, and holds both tables while it grows. The gain is in
//! `docs/architecture.md`.

use std::cell::UnsafeCell;
use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::pages::Zeroable;

pub(super) const SLOTS: usize = 7;
const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;
const ONE_MORE: u64 = 1 << 56;
/// Set while a thread writes the next slot.
const BUSY: u64 = 1 << 62;

/// Byte `i` of `tags` is slot `i`'s tag, and the top byte counts the entries. Its owner drops them.
///
/// Invariant: exactly the slots below the count are initialised, and exactly their tags have the
/// high bit set. Only `&mut self` changes such a slot.
#[repr(C)]
pub(crate) struct Bucket<T> {
    tags: AtomicU64,
    slots: [UnsafeCell<MaybeUninit<T>>; SLOTS],
}

// SAFETY: zero tags mean that no slot is initialised. They come first, and pages are aligned to
// them, so zeroing any leading part of a bucket empties it.
unsafe impl<T> Zeroable for Bucket<T> {}

// SAFETY: through `&self`, entries are shared and are moved in, but a slot is written by one thread,
// before any other can read it.
unsafe impl<T: Send + Sync> Sync for Bucket<T> {}

/// What a bucket reads and writes in place of a step that it would skip.
pub(super) struct Decoy<T> {
    read: T,
    written: MaybeUninit<T>,
}

impl<T> Decoy<T> {
    pub fn new(any: T) -> Self {
        Self { read: any, written: MaybeUninit::uninit() }
    }
}

/// Hashes map to buckets in order of their high halves, so growing streams through both tables.
#[inline(always)]
pub(super) fn home(hash: u64, buckets: usize) -> usize {
    ((hash >> 32).wrapping_mul(buckets as u64) >> 32) as usize
}

/// Panics unless words that differ in any sixteen bits, from the `lowest` on, go evenly to 256 places.
#[cfg(test)]
pub(super) fn assert_spreads_evenly(lowest: u32, place: impl Fn(u64) -> usize) {
    for shift in lowest..=48 {
        let mut counts = [0; 256];
        (0..1 << 16).for_each(|n| counts[place(n << shift)] += 1);
        // The mean is 256, and chance alone would pass 350 in one trial of a million.
        assert!(counts.into_iter().max() < Some(350), "{shift}");
    }
}

/// The entries that so many buckets should hold: four fifths, so that probes soon meet one with room.
pub(super) fn capacity(buckets: usize) -> usize {
    buckets * SLOTS * 4 / 5
}

#[inline(always)]
fn count(tags: u64) -> usize {
    (tags >> 56) as usize & SLOTS
}

#[inline(always)]
fn with_entry(tags: u64, hash: u64) -> u64 {
    tags.wrapping_add((hash & 0x7f | 0x80) << (8 * count(tags)) | ONE_MORE)
}

/// The high bit of each tag that matches, and by a borrow sometimes of a later one that nearly does.
#[inline(always)]
fn candidates(tags: u64, hash: u64) -> u64 {
    let differences = tags ^ ((hash & 0x7f | 0x80) * EVERY_BYTE);
    differences.wrapping_sub(EVERY_BYTE) & !differences & (0x80 * EVERY_BYTE)
}

impl<T> Bucket<T> {
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        count(self.tags.load(Relaxed)) == SLOTS
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(&T) -> bool) -> Option<&T> {
        let mut candidates = candidates(self.tags.load(Acquire), hash);
        while candidates != 0 {
            let slot = candidates.trailing_zeros() as usize / 8;
            // SAFETY: this byte's high bit equals the tag's, which is set. The count's never is, so
            // the byte is the tag of a slot that was initialised before the tags were released.
            let entry = unsafe { (*self.slots.get_unchecked(slot).get()).assume_init_ref() };
            if matches(entry) {
                return Some(entry);
            }
            candidates &= candidates - 1;
        }
        None
    }

    /// The bucket must not be full.
    #[inline(always)]
    pub fn push(&mut self, hash: u64, entry: T) {
        let tags = self.tags.get_mut();
        self.slots[count(*tags)].get_mut().write(entry);
        *tags = with_entry(*tags, hash);
    }

    /// With no branch: the first entry with the tag of `hash`, or else the decoy's.
    #[inline(always)]
    pub fn likeliest<'b>(&'b mut self, hash: u64, decoy: &'b Decoy<T>) -> &'b T {
        let candidates = candidates(*self.tags.get_mut(), hash);
        let first = self.slots.as_ptr().cast::<T>().wrapping_add(candidates.trailing_zeros() as usize / 8);
        // SAFETY: it is the decoy, or a candidate's slot, which is initialised as in `find`.
        unsafe { &*select_unpredictable(candidates != 0, first, &raw const decoy.read) }
    }

    /// With no branch: adds an entry that owns nothing if there is room, and says whether there was.
    #[inline(always)]
    pub fn offer(&mut self, hash: u64, entry: T, decoy: &mut Decoy<T>) -> bool {
        let tags = *self.tags.get_mut();
        let has_room = count(tags) < SLOTS;
        let free = self.slots.as_mut_ptr().cast::<MaybeUninit<T>>().wrapping_add(count(tags));
        // SAFETY: it is the decoy, or the first slot that holds nothing.
        unsafe { (*select_unpredictable(has_room, free, &raw mut decoy.written)).write(entry) };
        *self.tags.get_mut() = select_unpredictable(has_room, with_entry(tags, hash), tags);
        has_room
    }

    /// Adds an entry, unless the bucket is full or another thread is adding one.
    #[inline(always)]
    pub fn try_push(&self, hash: u64, entry: T) -> bool {
        let tags = self.tags.load(Relaxed) & !BUSY;
        let Some(slot) = self.slots.get(count(tags)) else { return false };
        if self.tags.compare_exchange(tags, tags | BUSY, Acquire, Relaxed).is_err() {
            return false;
        }
        // SAFETY: this thread alone set `BUSY`, and no thread reads a slot that has no tag.
        unsafe { (*slot.get()).write(entry) };
        self.tags.store(with_entry(tags, hash), Release);
        true
    }

    /// Hands over each entry, and keeps those that `sift` gives back.
    #[inline(always)]
    pub fn sift(&mut self, mut sift: impl FnMut(T) -> Option<T>) {
        let tags = std::mem::take(self.tags.get_mut());
        for slot in 0..count(tags) {
            // SAFETY: the slot was initialised. With the tags cleared nothing reads it again, and
            // `push` overwrites only this slot or an earlier one.
            let entry = unsafe { self.slots[slot].get_mut().assume_init_read() };
            if let Some(kept) = sift(entry) {
                self.push(tags >> (8 * slot), kept);
            }
        }
    }
}

/// Drops the entries of all `buckets`.
#[inline]
pub(super) fn drop_entries<T>(buckets: &mut [Bucket<T>]) {
    if std::mem::needs_drop::<T>() {
        // Writing to an empty bucket would bring back a page that has been discarded.
        let held = buckets.iter_mut().filter(|bucket| bucket.tags.load(Relaxed) != 0);
        held.for_each(|bucket| bucket.sift(|_| None));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::pages::Pages;

    #[test]
    fn a_bucket_keeps_each_entry_that_racing_threads_were_told_it_took() {
        let buckets = Pages::<Bucket<u64>>::zeroed(50_000).unwrap();
        // Both threads fill the first bucket that has room, so they keep meeting.
        let fill = |thread: u64| {
            let (mut taken, mut entries) = (Vec::new(), (thread..).step_by(2));
            for bucket in buckets.iter() {
                while let Some(entry) = entries.next().filter(|_| !bucket.is_full()) {
                    taken.extend(bucket.try_push(entry, entry).then_some((bucket, entry)));
                }
            }
            taken
        };
        let taken = std::thread::scope(|scope| {
            [0, 1]
                .map(|thread| scope.spawn(move || fill(thread)))
                .map(|thread| thread.join().unwrap())
                .concat()
        });
        assert_eq!(taken.len(), SLOTS * buckets.len());
        assert!(taken.iter().all(|&(bucket, entry)| bucket.find(entry, |&held| held == entry).is_some()));
    }
}

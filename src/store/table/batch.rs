//! Inserts many keys at once, with next to no branch on what becomes of each.

use super::{Slots, Table};
use crate::store::batches::{AHEAD, ones};
use crate::store::bucket::home;
use crate::store::pages::{prefetch, prefetch_run};

/// How a batch reads and writes one kind of bucket.
pub(super) trait Prober<B, K> {
    /// With no branch. It may overlook a key now and then.
    fn is_surely_old(&mut self, bucket: &mut B, hash: u64, key: &K) -> bool;

    fn holds(&mut self, bucket: &B, hash: u64, key: &K) -> bool;

    /// With no branch: adds the key if there is room, and says whether there was.
    fn offer(&mut self, bucket: &mut B, hash: u64, key: &K) -> bool;
}

impl<B: Slots> Table<B> {
    /// Adds the keys that are absent, the first of equal ones, and sets their bits in `is_new`. There
    /// must be [`room`](Self::room) for all.
    ///
    /// A key that meets a full bucket waits for a later pass. Equal keys wait together, so they keep
    /// their order.
    #[inline(always)]
    pub(super) fn insert_in_passes<K: Clone>(
        &mut self,
        prober: &mut impl Prober<B, K>,
        hashes: &[u64],
        keys: &[K],
        is_new: &mut [u64],
    ) {
        let (fetch, buckets, mut waiting) =
            (self.fetcher(), &mut self.buckets[..], Vec::with_capacity(hashes.len() / 4));
        let len = buckets.len();

        // Another core may have written the batch, and then the processor does not look far enough ahead.
        let fetch_batch = |first: usize, len: usize| {
            prefetch_run(hashes.as_ptr().wrapping_add(first), len);
            prefetch_run(keys.as_ptr().wrapping_add(first), len);
        };
        fetch_batch(0, hashes.len().min(4 * AHEAD));
        hashes.iter().take(AHEAD).for_each(|&hash| fetch(hash));
        for ((first, due), is_new) in (0..).step_by(64).zip(hashes.chunks(64)).zip(&mut *is_new) {
            fetch_batch(first + 4 * AHEAD, 64);
            // The last keys are fetched again, which spares the loop a test.
            let coming = &hashes[(first + AHEAD).min(hashes.len() - due.len())..][..due.len()];
            let (keys, mut doubtful) = (&keys[first..][..due.len()], 0);
            for at in (0..due.len()).rev() {
                fetch(coming[at]);
                let is_old = prober.is_surely_old(&mut buckets[home(due[at], len)], due[at], &keys[at]);
                doubtful = 2 * doubtful + u64::from(!is_old);
            }
            let (mut added, mut absent) = (0, doubtful);
            for at in ones(doubtful) {
                let bucket = &mut buckets[home(due[at], len)];
                if prober.holds(bucket, due[at], &keys[at]) {
                    absent ^= 1 << at;
                } else {
                    added |= u64::from(prober.offer(bucket, due[at], &keys[at])) << at;
                }
            }
            *is_new = added;
            waiting.extend(ones(absent ^ added).map(|at| {
                prefetch(buckets.as_ptr().wrapping_add(home(due[at], len) + 1));
                first + at
            }));
        }

        let mut distance = 0;
        while !waiting.is_empty() {
            distance = (distance + 1) % len;
            let place = |at: usize| {
                let bucket = home(hashes[at], len) + distance;
                bucket.min(bucket.wrapping_sub(len))
            };
            let mut doubtful = 0;
            for turn in 0..waiting.len() {
                let at = waiting[turn];
                waiting[doubtful] = at;
                doubtful +=
                    usize::from(!prober.is_surely_old(&mut buckets[place(at)], hashes[at], &keys[at]));
            }
            let mut still_waiting = 0;
            for turn in 0..doubtful {
                let at = waiting[turn];
                let bucket = &mut buckets[place(at)];
                if !prober.holds(bucket, hashes[at], &keys[at]) {
                    let is_added = prober.offer(bucket, hashes[at], &keys[at]);
                    prefetch(std::ptr::from_ref(bucket).wrapping_add((!is_added).into()));
                    is_new[at / 64] |= u64::from(is_added) << (at % 64);
                    waiting[still_waiting] = at;
                    still_waiting += usize::from(!is_added);
                }
            }
            waiting.truncate(still_waiting);
        }
        self.len += is_new.iter().map(|bits| bits.count_ones() as usize).sum::<usize>();
    }
}

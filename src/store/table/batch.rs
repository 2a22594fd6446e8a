//! Inserts many keys at once, with no branch on what becomes of each.

use std::hint::black_box;

use super::Table;
use crate::cpu::fastest;
use crate::store::bucket::{Decoy, home};
use crate::store::pages::{prefetch, prefetch_run};
use crate::store::probe::{AHEAD, Probe, ones};

impl<T: Clone + Eq> Table<T> {
    /// Adds the keys that are absent, the first of equal ones, and sets their bits in `is_new`. There
    /// must be [`room`](Self::room) for all, and the keys must own nothing.
    ///
    /// A key that meets a full bucket waits for a later pass, while the next bucket is fetched. Equal
    /// keys wait together, so they keep their order.
    pub fn insert_all(&mut self, probes: &[Probe<T>], is_new: &mut [u64]) {
        fastest!(self.insert_in_passes(probes, is_new));
    }

    #[inline(always)]
    fn insert_in_passes(&mut self, probes: &[Probe<T>], is_new: &mut [u64]) {
        let (fetch, buckets, mut waiting) =
            (self.fetcher(), &mut self.buckets[..], Vec::with_capacity(probes.len() / 4));
        let (len, decoy) = (buckets.len(), &mut Decoy::new(probes[0].key.clone()));
        // If the compiler saw that the decoy is a local, it would bring the branches back.
        let decoy = black_box(decoy);

        // Another core may have written the probes, and then the processor does not look far enough ahead.
        prefetch_run(probes.as_ptr(), probes.len().min(4 * AHEAD));
        probes.iter().take(AHEAD).for_each(|probe| fetch(probe.hash()));
        for ((first, due), is_new) in (0..).step_by(64).zip(probes.chunks(64)).zip(&mut *is_new) {
            prefetch_run(probes.as_ptr().wrapping_add(first + 4 * AHEAD), 64);
            // The last keys are fetched again, which spares the loops a test.
            let coming = &probes[(first + AHEAD).min(probes.len() - due.len())..][..due.len()];
            let (mut added, mut must_wait) = (0, 0);
            let mut note = |at: usize, (is_added, waits): (bool, bool)| {
                (added, must_wait) = (added | u64::from(is_added) << at, must_wait | u64::from(waits) << at);
            };
            if self.is_filling {
                for (at, (probe, coming)) in due.iter().zip(coming).enumerate() {
                    fetch(coming.hash());
                    note(at, buckets[home(probe.hash(), len)].offer(probe.hash(), &probe.key, decoy));
                }
            } else {
                // A probe that only reads takes half the instructions.
                let mut doubtful = 0;
                for (probe, coming) in due.iter().zip(coming).rev() {
                    fetch(coming.hash());
                    let is_old =
                        buckets[home(probe.hash(), len)].surely_holds(probe.hash(), &probe.key, decoy);
                    doubtful = 2 * doubtful + u64::from(!is_old);
                }
                for at in ones(doubtful) {
                    note(at, buckets[home(due[at].hash(), len)].offer(due[at].hash(), &due[at].key, decoy));
                }
            }
            *is_new = added;
            waiting.extend(ones(must_wait).map(|at| {
                prefetch(buckets.as_ptr().wrapping_add(home(due[at].hash(), len) + 1));
                first + at
            }));
        }

        let mut distance = 0;
        while !waiting.is_empty() {
            let mut still_waiting = 0;
            distance += 1;
            for turn in 0..waiting.len() {
                let at = waiting[turn];
                let bucket = home(probes[at].hash(), len) + distance;
                let bucket = &mut buckets[if bucket < len { bucket } else { bucket % len }];
                let (is_added, waits) = bucket.offer(probes[at].hash(), &probes[at].key, decoy);
                prefetch(std::ptr::from_ref(bucket).wrapping_add(waits.into()));
                is_new[at / 64] |= u64::from(is_added) << (at % 64);
                waiting[still_waiting] = at;
                still_waiting += usize::from(waits);
            }
            waiting.truncate(still_waiting);
        }
        let added = is_new.iter().map(|bits| bits.count_ones() as usize).sum::<usize>();
        (self.len, self.is_filling) = (self.len + added, added > probes.len() / 2);
    }
}

//! A cache of the keys that a best-first search has lately reached, and at what distance.

use std::hint::select_unpredictable;

use crate::search::{Lease, Search};

/// It grows freely while it stays in the second-level cache, and further only where that is too little.
const USUAL_BYTES: usize = 1 << 18;
const MOST_BYTES: usize = 1 << 23;

pub(crate) struct Recent<'a, K> {
    slots: Vec<(K, u32)>,
    /// The children that it let through since it was last fitted, and the duplicates among them.
    passed: usize,
    missed: usize,
    lease: Lease<'a>,
}

impl<'a, K: Clone + Eq> Recent<'a, K> {
    /// Whether keys are cheap enough to copy and compare.
    const PAYS: bool = !std::mem::needs_drop::<K>() && size_of::<K>() <= 32;

    pub fn new(search: &'a Search) -> Self {
        Self { slots: Vec::new(), passed: 0, missed: 0, lease: search.lease() }
    }

    /// A function that notes a distance for a key with its hash, and returns the least distance before or
    /// `u32::MAX`. There is none while the cache is empty.
    #[inline(always)]
    pub fn noter(&mut self) -> Option<impl FnMut(u64, K, u32) -> u32> {
        let slots = &mut self.slots[..];
        (Self::PAYS && !slots.is_empty()).then_some(move |hash: u64, key, distance: u32| {
            let slot = &mut slots[(hash >> 8) as usize & (slots.len() - 1)];
            let known = select_unpredictable(slot.0 == key, slot.1, u32::MAX);
            *slot = (key, known.min(distance));
            known
        })
    }

    /// Learns that it `passed` some children, of which `missed` were of no use, and grows to suit a search
    /// of so many `nodes`.
    #[inline]
    pub fn fit(&mut self, (passed, missed): (usize, usize), nodes: usize, any_key: impl FnOnce() -> K) {
        let (len, each) = (self.slots.len(), size_of::<(K, u32)>());
        (self.passed, self.missed) = (self.passed + passed, self.missed + missed);
        let mut most_bytes = USUAL_BYTES;
        if self.passed > 4 * len {
            most_bytes = if self.missed > self.passed / 2 { MOST_BYTES } else { USUAL_BYTES };
            (self.passed, self.missed) = (0, 0);
        }
        let grown = (2 * len).max(8);
        let is_wanted = Self::PAYS && len < nodes / 4 && grown * each <= most_bytes;
        if is_wanted && self.lease.search().can_spare(grown * each) && self.lease.set(grown * each).is_ok() {
            // A key's slot is the one it had, or as far again.
            match len {
                0 => self.slots.resize(grown, (any_key(), u32::MAX)),
                _ => self.slots.extend_from_within(..),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Limits;
    use crate::store::hash;

    #[test]
    fn it_outgrows_the_cache_only_while_it_misses_most_duplicates_and_forgets_nothing_by_growing() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        for (missed, bytes) in [(400_000, USUAL_BYTES), (5_000_000, MOST_BYTES)] {
            let mut recent = Recent::new(&search);
            recent.fit((0, 0), 100, || 0_u32);
            assert_eq!(recent.noter().unwrap()(hash(&7), 7, 3), u32::MAX);
            (0..40).for_each(|_| recent.fit((6_000_000, missed), usize::MAX, || 0));
            assert_eq!(size_of_val(&*recent.slots), bytes);
            assert_eq!([5, 2, 9].map(|distance| recent.noter().unwrap()(hash(&7), 7, distance)), [3, 3, 2]);
        }
    }
}

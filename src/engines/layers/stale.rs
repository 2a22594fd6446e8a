//! States or keys that wait to be dropped, one for each that is made.
//!
//! An allocator is quickest at handing back the block that this thread has just freed.

use std::hash::Hash;
use std::mem::needs_drop;

use crate::heap;
use crate::store::{is_flat, reclaim_owned};

/// How early to take back the memory of a stale value, which another core may hold.
pub(super) const STALE_AHEAD: usize = 24;

pub(super) struct Stale<S>(Vec<S>);

impl<S: Hash> Stale<S> {
    pub const NONE: Self = Self(Vec::new());

    #[inline(always)]
    pub fn extend(&mut self, states: impl IntoIterator<Item = S>) {
        if needs_drop::<S>() {
            self.0.extend(states);
        }
    }

    pub fn keep_at_most(&mut self, len: usize) {
        self.0.truncate(len);
    }

    #[inline(always)]
    pub fn take_one(&mut self) -> Option<S> {
        if !needs_drop::<S>() {
            return None;
        }
        self.0.get(self.0.len().wrapping_sub(STALE_AHEAD)).into_iter().for_each(reclaim_owned);
        self.0.pop()
    }

    /// Appends a clone of each of `fresh` to `list`, in the memory of a stale one while they last.
    #[inline(always)]
    pub fn exchange_for<'s>(&mut self, mut fresh: impl ExactSizeIterator<Item = &'s S>, list: &mut Vec<S>)
    where
        S: Clone + 's,
    {
        if needs_drop::<S>() {
            let first = list.len();
            list.reserve(fresh.len());
            list.extend(self.0.drain(self.0.len().saturating_sub(fresh.len())..));
            let reused = &mut list[first..];
            for (at, fresh) in (0..reused.len()).zip(&mut fresh) {
                reused.get(at + STALE_AHEAD).into_iter().for_each(reclaim_owned);
                // Only a block that fits exactly is written over, as the budget knows nothing of spare capacity.
                match is_flat::<S>() && heap::estimate(&reused[at]) == heap::estimate(fresh) {
                    true => reused[at].clone_from(fresh),
                    false => reused[at] = fresh.clone(),
                }
            }
        }
        list.extend(fresh.cloned());
    }
}

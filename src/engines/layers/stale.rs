//! States or keys that wait to be dropped, one for each that is made.
//!
//! An allocator is quickest at handing back the block that this thread has just freed.

use std::hash::Hash;
use std::mem::needs_drop;

use crate::heap;
use crate::search::{Limit, Search};
use crate::store::{is_flat, reclaim_owned};

/// How early to take back the memory of a stale value, which another core may hold.
const STALE_AHEAD: usize = 24;

pub(super) struct Stale<S> {
    due: Vec<S>,
    /// Lists that join those only as they are needed.
    reserve: Vec<Vec<S>>,
}

impl<S: Hash> Stale<S> {
    pub const NONE: Self = Self { due: Vec::new(), reserve: Vec::new() };

    #[inline(always)]
    pub fn extend(&mut self, states: impl IntoIterator<Item = S>) {
        if needs_drop::<S>() {
            self.due.extend(states);
        }
    }

    pub fn keep_in_reserve(&mut self, states: Vec<S>) {
        self.reserve.push(states);
    }

    #[inline]
    pub fn drop_reserve(&mut self, search: &Search) -> Result<(), Limit> {
        while self.reserve.pop().is_some() {
            search.check()?;
        }
        Ok(())
    }

    pub fn keep_at_most(&mut self, len: usize) {
        self.due.truncate(len);
    }

    #[inline(always)]
    pub fn take_one(&mut self) -> Option<S> {
        if !needs_drop::<S>() {
            return None;
        }
        self.due.get(self.due.len().wrapping_sub(STALE_AHEAD)).into_iter().for_each(reclaim_owned);
        self.due.pop()
    }

    /// Appends a clone of each of `fresh` to `list`, in the memory of a stale one while they last.
    #[inline(always)]
    pub fn exchange_for<'s>(&mut self, mut fresh: impl ExactSizeIterator<Item = &'s S>, list: &mut Vec<S>)
    where
        S: Clone + 's,
    {
        if needs_drop::<S>() {
            while let Some(mut more) = self.reserve.pop_if(|_| self.due.len() < fresh.len()) {
                self.due.append(&mut more);
            }
            let first = list.len();
            list.reserve(fresh.len());
            list.extend(self.due.drain(self.due.len().saturating_sub(fresh.len())..));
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

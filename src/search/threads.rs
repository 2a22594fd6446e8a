//! Threads, started only when a search has grown large enough to repay them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Barrier, Mutex, PoisonError};
use std::time::Duration;

use super::pool::{Patience, Pool, available_cores, lock};
use super::{Limit, Search};

/// About a fifth of a millisecond of cheap nodes: several times what waking a thread costs.
const DEFAULT_GRAIN: usize = 1 << 14;
const MOST_THREADS: usize = 1024;

impl Search<'_> {
    /// How many threads the search may use now. In a batch it grows as other levels finish.
    pub fn threads(&self) -> usize {
        let all = self.limits.threads.unwrap_or_else(available_cores);
        let searches = self.limits.shared.map_or(1, |shared| shared.searches.load(Relaxed).max(1));
        (all / searches).clamp(1, MOST_THREADS)
    }

    /// The nodes of work below which threads are not worth starting.
    #[inline]
    pub fn grain(&self) -> usize {
        self.limits.grain.unwrap_or(DEFAULT_GRAIN)
    }

    /// Runs `task` on each item, on the search's threads, of which the caller is one. Each thread begins with the
    /// item at its own position, and takes no more after an error. A panic in a task reaches the caller. A call
    /// from within a task runs on that task's thread alone.
    pub fn for_each<T: Send>(
        &self,
        items: &mut [T],
        task: &(dyn Fn(&mut T) -> Result<(), Limit> + Sync),
    ) -> Result<(), Limit> {
        let Some(turn) = (items.len() > 1).then(|| self.pool()?.turn()).flatten() else {
            return items.iter_mut().try_for_each(task);
        };
        let mut items = items.iter_mut();
        let firsts: Vec<_> = items.by_ref().take(turn.threads()).map(Mutex::new).collect();
        let waiting = Mutex::new(Ok(items));
        turn.on_every_thread(&|thread| {
            let Some(first) = firsts.get(thread) else { return };
            let mut later = std::iter::from_fn(|| lock(&waiting).as_mut().ok()?.next());
            if let Err(limit) = task(&mut lock(first)).and_then(|()| later.try_for_each(task))
                && let outcome @ Ok(_) = &mut *lock(&waiting)
            {
                *outcome = Err(limit);
            }
        });
        waiting.into_inner().unwrap_or_else(PoisonError::into_inner).map(drop)
    }

    /// How many items [`together`](Self::together) can take. Within a task that is one.
    pub(crate) fn crew(&self) -> usize {
        self.pool().and_then(Pool::turn).map_or(1, |turn| turn.threads())
    }

    /// Runs `task` on all items at once, so that they may wait for each other. An item's position
    /// decides its thread, which keeps its memory in one core's cache.
    pub(crate) fn together<T: Send>(&self, items: &mut [T], task: &(dyn Fn(&mut T) + Sync)) {
        let items: Vec<_> = items.iter_mut().map(Mutex::new).collect();
        let gate = Barrier::new(items.len() - 1);
        let pool = self.pool().filter(|pool| items.len() <= pool.threads());
        pool.expect("there is a thread for each item").wait_for_turn().on_every_thread(&|thread| {
            if let Some(item) = items.get(thread) {
                // If a puzzle uses the pool too, none of its threads may take up those jobs and then wait here.
                if thread > 0 {
                    gate.wait();
                }
                task(&mut lock(item));
            }
        });
    }

    /// For a task of [`together`](Self::together) to wait with, awake for at most so long.
    pub(crate) fn patience(&self, most: Duration) -> Patience<'_> {
        self.pool().expect("the tasks run on it").patience(most)
    }

    fn pool(&self) -> Option<&Pool> {
        match self.threads() {
            1 => self.pool.get(),
            threads => Some(self.pool.get_or_init(|| Pool::borrow(threads))),
        }
    }
}

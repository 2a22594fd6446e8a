//! Threads, started only when a search has grown large enough to repay them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Barrier, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Limit, Search};

/// About a fifth of a millisecond of cheap nodes: several times what waking a thread costs.
const DEFAULT_GRAIN: usize = 1 << 14;
const MOST_THREADS: usize = 1024;

/// A thread pool on loan to one search. It is `None` if the system refused the threads.
pub(super) struct Pool(Option<ThreadPool>);

/// Pools are kept between searches, since starting threads costs more than many searches do.
fn idle_pools() -> MutexGuard<'static, Vec<ThreadPool>> {
    static IDLE: Mutex<Vec<ThreadPool>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    fn borrow(threads: usize) -> Self {
        let mut idle = idle_pools();
        let kept =
            idle.iter().position(|pool| pool.current_num_threads() == threads).map(|at| idle.remove(at));
        drop(idle);
        let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|n| format!("statewalk-{n}"));
        Self(kept.or_else(|| builder.build().ok()))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        const MOST_KEPT: usize = 4;
        let mut idle = idle_pools();
        idle.extend(self.0.take());
        if idle.len() > MOST_KEPT {
            idle.remove(0);
        }
    }
}

/// Asking the system reads several files, so the answer is kept.
pub(crate) fn available_cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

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

    /// Runs `task` on each item, on the search's threads, and stops at the first error. A panic in
    /// a task reaches the caller.
    pub fn for_each<T: Send>(
        &self,
        items: &mut [T],
        task: &(dyn Fn(&mut T) -> Result<(), Limit> + Sync),
    ) -> Result<(), Limit> {
        match (items.len() > 1).then(|| self.pool()).flatten() {
            Some(pool) => pool.install(|| items.par_iter_mut().with_max_len(1).try_for_each(task)),
            None => items.iter_mut().try_for_each(task),
        }
    }

    /// How many items [`together`](Self::together) can take. Once above one, it stays as it is.
    pub(crate) fn crew(&self) -> usize {
        self.pool().map_or(1, ThreadPool::current_num_threads)
    }

    /// Runs `task` on all items at once, so that they may wait for each other. An item's position
    /// decides its thread, which keeps its memory in one core's cache.
    pub(crate) fn together<T: Send>(&self, items: &mut [T], task: &(dyn Fn(&mut T) + Sync)) {
        let items: Vec<_> = items.iter_mut().map(Mutex::new).collect();
        let gate = Barrier::new(items.len());
        let pool = self.pool().filter(|pool| items.len() <= pool.current_num_threads());
        pool.expect("there is a thread for each item").broadcast(|thread| {
            if let Some(item) = items.get(thread.index()) {
                // If a puzzle uses this pool too, no thread may take up its jobs and then wait here.
                gate.wait();
                task(&mut item.lock().unwrap_or_else(PoisonError::into_inner));
            }
        });
    }

    /// Runs `work` on one of the search's threads, so that its many short calls for the others need not
    /// each wake a sleeping caller.
    pub(crate) fn among_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.pool() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    fn pool(&self) -> Option<&ThreadPool> {
        match self.threads() {
            1 => self.pool.get()?,
            threads => self.pool.get_or_init(|| Pool::borrow(threads)),
        }
        .0
        .as_ref()
    }
}

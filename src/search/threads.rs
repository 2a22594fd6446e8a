//! Threads, started only when a search has grown large enough to repay them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Limit, Search};

/// About a fifth of a millisecond of cheap nodes: several times what waking a thread costs.
const DEFAULT_GRAIN: usize = 1 << 14;
const MOST_THREADS: usize = 1024;

/// The threads that work beside the caller's, on loan to one search. It is `None` if the system refused them.
///
/// The caller takes a share itself. If it only woke the others, two of them would often start on one core.
pub(super) struct Pool(Option<ThreadPool>);

/// Pools are kept between searches, since starting threads costs more than many searches do.
fn idle_pools() -> MutexGuard<'static, Vec<ThreadPool>> {
    static IDLE: Mutex<Vec<ThreadPool>> = Mutex::new(Vec::new());
    lock(&IDLE)
}

/// A panic elsewhere is on its way to the caller, and needs no second one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `task` on the calling thread, as number zero, and on each of the pool's.
fn on_every_thread(pool: &ThreadPool, task: &(dyn Fn(usize) + Sync)) {
    /// The others should end with the caller, and falling asleep would cost it about as long as this.
    const PATIENCE: Duration = Duration::from_micros(100);
    let running = AtomicUsize::new(pool.current_num_threads());
    pool.in_place_scope(|scope| {
        scope.spawn_broadcast(|_, thread| {
            task(thread.index() + 1);
            running.fetch_sub(1, Relaxed);
        });
        task(0);
        let ended = Instant::now();
        while running.load(Relaxed) > 0 && ended.elapsed() < PATIENCE {
            std::hint::spin_loop();
        }
    });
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

    /// Runs `task` on each item, on the search's threads, of which the caller is one. Each thread begins with the
    /// item at its own position, and takes no more after an error. A panic in a task reaches the caller.
    pub fn for_each<T: Send>(
        &self,
        items: &mut [T],
        task: &(dyn Fn(&mut T) -> Result<(), Limit> + Sync),
    ) -> Result<(), Limit> {
        let Some(pool) = (items.len() > 1).then(|| self.pool()).flatten() else {
            return items.iter_mut().try_for_each(task);
        };
        let mut items = items.iter_mut();
        let firsts: Vec<_> = items.by_ref().take(self.crew()).map(Mutex::new).collect();
        let waiting = Mutex::new(Ok(items));
        on_every_thread(pool, &|thread| {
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

    /// How many items [`together`](Self::together) can take. Once above one, it stays as it is.
    pub(crate) fn crew(&self) -> usize {
        self.pool().map_or(1, |pool| pool.current_num_threads() + 1)
    }

    /// Runs `task` on all items at once, so that they may wait for each other. An item's position
    /// decides its thread, which keeps its memory in one core's cache.
    pub(crate) fn together<T: Send>(&self, items: &mut [T], task: &(dyn Fn(&mut T) + Sync)) {
        assert!(items.len() <= self.crew(), "there is a thread for each item");
        let gate = Barrier::new(items.len() - 1);
        _ = self.for_each(&mut Vec::from_iter(items.iter_mut().enumerate()), &|(thread, item)| {
            // If a puzzle uses the pool too, none of its threads may take up those jobs and then wait here.
            if *thread > 0 {
                gate.wait();
            }
            task(item);
            Ok(())
        });
    }

    fn pool(&self) -> Option<&ThreadPool> {
        match self.threads() {
            1 => self.pool.get()?,
            threads => self.pool.get_or_init(|| Pool::borrow(threads - 1)),
        }
        .0
        .as_ref()
    }
}

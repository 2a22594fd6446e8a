//! The threads that work beside the caller's, and how they wait for each other.
//!
//! The caller takes a share itself. If it only woke the others, two of them would often start on one core.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError, channel};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder, Yield};

/// A thread pool on loan to one search.
pub(super) struct Pool {
    /// `None` if the system refused the threads.
    helpers: Option<ThreadPool>,
    turn: Mutex<()>,
    /// Whether the helpers seem to be waiting for a `rayon` pool that the caller belongs to.
    must_yield: AtomicBool,
}

/// The sole use of a pool's threads.
pub(super) struct Turn<'p> {
    pool: &'p Pool,
    _held: MutexGuard<'p, ()>,
}

/// A panic elsewhere is on its way to the caller, and needs no second one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Asking the system reads several files, so the answer is kept.
pub(crate) fn available_cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// Pools are kept between searches, since starting threads costs more than many searches do.
static IDLE: Mutex<Vec<ThreadPool>> = Mutex::new(Vec::new());

impl Pool {
    /// For so many threads, with the caller's.
    pub fn borrow(threads: usize) -> Self {
        let (mut idle, count) = (lock(&IDLE), threads - 1);
        let kept = idle.iter().position(|pool| pool.current_num_threads() == count).map(|at| idle.remove(at));
        drop(idle);
        let builder = ThreadPoolBuilder::new().num_threads(count).thread_name(|n| format!("statewalk-{n}"));
        let helpers = kept.or_else(|| builder.build().ok());
        Self { helpers, turn: Mutex::new(()), must_yield: AtomicBool::new(false) }
    }

    /// With the caller's.
    pub fn threads(&self) -> usize {
        1 + self.helpers.as_ref().map_or(0, ThreadPool::current_num_threads)
    }

    pub fn wait_for_turn(&self) -> Turn<'_> {
        Turn { pool: self, _held: lock(&self.turn) }
    }

    /// `None` while the threads are at work, which may be on the very task that asks.
    pub fn turn(&self) -> Option<Turn<'_>> {
        let held = match self.turn.try_lock() {
            Ok(held) => held,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        Some(Turn { pool: self, _held: held })
    }

    /// A thread stays awake only if each has a core of its own.
    pub fn patience(&self, most: Duration) -> Patience<'_> {
        let most = if self.threads() <= available_cores() { most } else { Duration::ZERO };
        Patience { most, now: most, must_yield: &self.must_yield }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        const MOST_KEPT: usize = 4;
        let mut idle = lock(&IDLE);
        idle.extend(self.helpers.take());
        if idle.len() > MOST_KEPT {
            idle.remove(0);
        }
    }
}

impl Turn<'_> {
    pub fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// Runs `task` on the calling thread, as number zero, and on each of the others.
    pub fn on_every_thread(self, task: &(dyn Fn(usize) + Sync)) {
        /// The others should end with the caller, and falling asleep would cost it about as long as this.
        const AWAKE: Duration = Duration::from_micros(100);
        let Some(helpers) = &self.pool.helpers else { return task(0) };
        let (running, ended) = channel::<!>();
        helpers.in_place_scope(|scope| {
            // The channel closes once the last helper has let go of this closure, so the scope has no wait left.
            scope.spawn_broadcast(move |_, thread| {
                let _running = &running;
                task(thread.index() + 1);
            });
            task(0);
            self.pool.patience(AWAKE).wait_for(&ended);
        });
    }
}

/// How long a thread with nothing to do stays awake. Where that keeps failing, the sender is probably waiting
/// for this very core.
pub(crate) struct Patience<'p> {
    most: Duration,
    now: Duration,
    must_yield: &'p AtomicBool,
}

impl Patience<'_> {
    /// `None` if no sender is left. It never yields its core: on a busy machine that would give away the rest of
    /// its time slice.
    pub fn wait_for<T>(&mut self, inbox: &Receiver<T>) -> Option<T> {
        let started = Instant::now();
        while started.elapsed() < self.now {
            match inbox.try_recv() {
                Err(TryRecvError::Empty) => std::hint::spin_loop(),
                received => {
                    self.now = self.most;
                    return received.ok();
                }
            }
        }
        self.now = (self.now / 2).max(self.most / 16);
        self.sleep_for(inbox)
    }

    /// A caller that is a `rayon` thread leaves the other jobs of its pool alone, as they may be whole searches
    /// that would run on this one's clock; unless it waits so long that the puzzle may have put a job there.
    fn sleep_for<T>(&self, inbox: &Receiver<T>) -> Option<T> {
        const STALLED: Duration = Duration::from_secs(1);
        const POLLING: Duration = Duration::from_micros(20);
        loop {
            let polls = self.must_yield.load(Relaxed);
            match inbox.recv_timeout(if polls { POLLING } else { STALLED }) {
                Err(RecvTimeoutError::Timeout) if rayon::yield_now() == Some(Yield::Executed) => {
                    self.must_yield.store(true, Relaxed);
                }
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
        }
    }
}

//! The running search, as an engine sees it.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use super::pool::{Pool, lock};
use super::{Limit, Limits, Outcome, Report, Stats, Stopped};

const MILLISECONDS_BETWEEN_REPORTS: u64 = 50;

/// A search in progress: its limits, statistics, memory budget and threads. Only an
/// [`Engine`](super::Engine) needs one; a [`Solver`](crate::Solver) makes it.
pub struct Search<'a> {
    pub(super) limits: &'a Limits<'a>,
    pub(super) generated: AtomicU64,
    pub(super) memory: AtomicUsize,
    pub(super) peak_memory: AtomicUsize,
    pub(super) pool: OnceLock<Pool>,
    /// Set once, so that every thread stops for the same reason.
    halted: OnceLock<Limit>,
    started: Instant,
    lower_bound: AtomicU64,
    last_report: AtomicU64,
    chosen: Mutex<Option<&'static str>>,
}

impl<'a> Search<'a> {
    #[inline]
    pub(crate) fn new(limits: &'a Limits<'a>, starts: usize) -> Self {
        Self {
            limits,
            generated: AtomicU64::new(starts as u64),
            memory: AtomicUsize::new(0),
            peak_memory: AtomicUsize::new(0),
            pool: OnceLock::new(),
            halted: OnceLock::new(),
            started: Instant::now(),
            lower_bound: AtomicU64::new(0),
            last_report: AtomicU64::new(0),
            chosen: Mutex::new(None),
        }
    }

    /// The longest solution that may be returned. Past it, stop with [`Limit::Depth`].
    #[inline]
    pub fn max_depth(&self) -> Option<u64> {
        self.limits.depth
    }

    /// The dearest solution that may be returned. Past it, stop with [`Limit::Cost`].
    #[inline]
    pub fn max_cost(&self) -> Option<u64> {
        self.limits.cost
    }

    /// The limit on nodes, which a [`meter`](Self::meter) enforces.
    #[inline]
    pub fn max_nodes(&self) -> Option<u64> {
        self.limits.nodes
    }

    /// Records that no solution is shorter, or cheaper, than `lower_bound`. Call it from one thread
    /// at a time.
    #[inline]
    pub fn prove(&self, lower_bound: u64) {
        if lower_bound > self.lower_bound.load(Relaxed) {
            self.lower_bound.store(lower_bound, Relaxed);
        }
    }

    /// Turns what an engine found into an outcome: `Ok(None)` is a proof that there is no solution.
    #[inline]
    pub fn conclude<T>(&self, found: Result<Option<T>, Limit>) -> Outcome<T> {
        match found {
            Ok(Some(answer)) => Outcome::Solved(answer),
            Ok(None) => Outcome::Unsolvable,
            Err(limit) => self.stop(limit, None),
        }
    }

    /// The outcome of a search that met `limit`, with its best solution so far.
    pub fn stop<T>(&self, limit: Limit, best: Option<T>) -> Outcome<T> {
        Outcome::Stopped(Stopped { limit, lower_bound: self.lower_bound.load(Relaxed), best })
    }

    #[inline]
    pub(crate) fn stats(&self) -> Stats {
        Stats {
            generated: self.generated.load(Relaxed),
            depth: self.lower_bound.load(Relaxed),
            memory: self.peak_memory.load(Relaxed),
            elapsed: self.started.elapsed(),
        }
    }

    /// Adds nodes from a [`rehearsal`](Self::rehearsal) that ended the search.
    #[inline]
    pub(crate) fn credit(&self, nodes: u64) {
        self.generated.fetch_add(nodes, Relaxed);
    }

    /// Makes every thread stop at its next check.
    pub(crate) fn halt(&self, limit: Limit) {
        self.halted.get_or_init(|| limit);
    }

    /// Whether a limit has stopped the search and the process is about to end. Freeing millions of
    /// states one by one would then only keep a user waiting.
    #[inline]
    pub(crate) fn is_abandoned(&self) -> bool {
        self.halted.get().is_some() && self.limits.shared.is_some_and(|shared| shared.is_last.load(Relaxed))
    }

    /// Drops a store, unless the search [is abandoned](Self::is_abandoned).
    #[inline]
    pub(crate) fn dispose<T>(&self, store: T) {
        if self.is_abandoned() {
            std::mem::forget(store);
        }
    }

    /// Names the engine that really runs, for the report.
    #[inline]
    pub(crate) fn choose(&self, engine: &'static str) {
        *lock(&self.chosen) = Some(engine);
    }

    #[inline]
    pub(crate) fn report<T>(&mut self, engine: &'static str, outcome: T) -> Report<T> {
        let chosen = *self.chosen.get_mut().unwrap_or_else(PoisonError::into_inner);
        Report { outcome, engine: chosen.unwrap_or(engine), stats: self.stats() }
    }

    /// Whether anything waits on the clock, so that checks must come often however slow a node is.
    #[inline]
    pub(super) fn is_watched(&self) -> bool {
        self.limits.time.is_some() || self.limits.cancel.is_some() || self.limits.progress.is_some()
    }

    /// Tests the limits on nodes and time and the cancellation flag, and reports progress. A
    /// [`Meter`](super::Meter) does so as it counts; call this while waiting for something else.
    pub fn check(&self) -> Result<Stats, Limit> {
        let (stats, limits) = (self.stats(), self.limits);
        let met = if limits.cancel.is_some_and(|cancel| cancel.is_cancelled()) {
            Some(Limit::Cancelled)
        } else if limits.nodes.is_some_and(|most| stats.generated > most) {
            Some(Limit::Nodes)
        } else if limits.time.is_some_and(|most| stats.elapsed > most) {
            Some(Limit::Time)
        } else {
            self.halted.get().copied()
        };
        if let Some(limit) = met {
            return Err(*self.halted.get_or_init(|| limit));
        }
        if let Some(progress) = limits.progress {
            let tick = stats.elapsed.as_millis() as u64 / MILLISECONDS_BETWEEN_REPORTS;
            if self.last_report.load(Relaxed) < tick && self.last_report.fetch_max(tick, Relaxed) < tick {
                progress(&stats);
            }
        }
        Ok(stats)
    }
}

//! Counts one thread's nodes, and consults the shared limits only now and then.

use std::mem::needs_drop;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{Limit, Search};

/// The first interval is short in case nodes are slow; later ones adapt to take about this long.
const PERIOD: Duration = Duration::from_micros(500);
const FIRST_INTERVAL: u64 = 16;
const LONGEST_INTERVAL: u64 = 1 << 16;

/// Counts the nodes of one thread. See [`Search::meter`].
pub struct Meter<'a> {
    search: &'a Search<'a>,
    is_counted: bool,
    /// The nodes from one check to the next.
    interval: u64,
    /// Those of them that may still be counted with no check.
    credit: u64,
    /// `None` if it does not know since when it has been counting.
    last_check: Option<Duration>,
    /// Nodes in a period, as last measured over long enough to tell.
    pace: u64,
    /// Why a child was not [allowed](Self::allows_child).
    refusal: Option<Limit>,
}

impl Search<'_> {
    /// A counter for the calling thread. Counting on it enforces the limits on nodes and time and
    /// the cancellation flag, and drives the progress callback.
    #[inline]
    pub fn meter(&self) -> Meter<'_> {
        let interval = if self.is_watched() || self.max_nodes().is_some() { FIRST_INTERVAL } else { 1 << 10 };
        Meter {
            search: self,
            is_counted: true,
            interval,
            credit: interval - 1,
            last_check: None,
            pace: u64::MAX,
            refusal: None,
        }
    }

    /// A meter for nodes that will be made again unless they end the search. It enforces the limits,
    /// but adds nothing to the statistics.
    #[inline]
    pub(crate) fn rehearsal(&self) -> Meter<'_> {
        let mut meter = self.meter();
        meter.is_counted = false;
        meter
    }
}

impl Meter<'_> {
    /// Adds generated nodes. An error says that the search must end.
    #[inline(always)]
    pub fn count(&mut self, nodes: u64) -> Result<(), Limit> {
        let Some(left) = self.credit.checked_sub(nodes) else { return self.check(nodes) };
        self.credit = left;
        Ok(())
    }

    /// Whether a child may be built. Where states own memory, a single node may outlast a timeout or
    /// outgrow the budget, so each child is counted here, and `make_room` is asked.
    #[inline(always)]
    pub(crate) fn allows_child<State>(&mut self, make_room: impl FnOnce() -> Result<(), Limit>) -> bool {
        if !needs_drop::<State>() {
            return true;
        }
        self.count(1).and_then(|()| make_room()).map_err(|limit| self.refuse(limit)).is_ok()
    }

    /// Leaves no credit, so that each later child meets the refusal in [`check`](Self::check).
    #[cold]
    fn refuse(&mut self, limit: Limit) {
        self.flush(0);
        (self.interval, self.credit, self.refusal) = (1, 0, Some(limit));
    }

    #[inline(always)]
    pub(crate) fn has_refused<State>(&self) -> bool {
        needs_drop::<State>() && self.refusal.is_some()
    }

    /// Counts children that were put to [`allows_child`](Self::allows_child), unless it has.
    #[inline(always)]
    pub(crate) fn count_children<State>(&mut self, children: u64) -> Result<(), Limit> {
        if needs_drop::<State>() { self.refusal.map_or(Ok(()), Err) } else { self.count(children) }
    }

    /// The search's [`grain`](Search::grain), or less if nodes have proved slow.
    #[inline]
    pub(crate) fn grain(&self) -> u64 {
        (self.search.grain() as u64).min(self.pace / 2).max(1)
    }

    /// How many times over the search, with `coming` more nodes, is long enough that first sharing it out costs little.
    pub(crate) fn threads_earned(&self, coming: u64) -> f64 {
        /// Three milliseconds at the usual grain. Threads start with cold caches and heaps, and lose about one.
        const SECONDS_A_NODE: f64 = 200e-9;
        let with_coming = 1.0 + coming as f64 / self.total().max(1) as f64;
        self.search.stats().elapsed.as_secs_f64() * with_coming
            / (self.search.grain() as f64 * SECONDS_A_NODE)
    }

    /// Takes its pace from nodes that other threads made while it stood still.
    pub(crate) fn resume(&mut self, nodes: u64, took: Duration) {
        (self.pace, self.last_check) = (in_a_period(nodes, took), None);
    }

    /// The nodes of the whole search, as far as this thread knows.
    #[inline]
    pub(crate) fn total(&self) -> u64 {
        self.search.generated.load(Relaxed) + self.unreported()
    }

    /// Takes back nodes that were made ahead of their turn, and whose turn never came.
    pub(crate) fn discount(&mut self, nodes: u64) {
        let unreported = nodes.min(self.unreported());
        self.credit += unreported;
        if nodes > unreported {
            self.search.generated.fetch_sub(nodes - unreported, Relaxed);
        }
    }

    #[inline]
    fn unreported(&self) -> u64 {
        self.interval - 1 - self.credit
    }

    /// Reports what it has counted, and so many more.
    #[inline]
    fn flush(&mut self, more: u64) {
        let nodes = self.unreported() + more;
        self.credit = self.interval - 1;
        if nodes > 0 && self.is_counted {
            self.search.generated.fetch_add(nodes, Relaxed);
        }
    }

    #[cold]
    fn check(&mut self, more: u64) -> Result<(), Limit> {
        self.refusal.map_or(Ok(()), Err)?;
        self.flush(more);
        let stats = self.search.check()?;
        let since = self.last_check.replace(stats.elapsed);
        let took = stats.elapsed - since.unwrap_or_default();
        let scale = in_a_period(self.interval, took);
        if since.is_some() && took > PERIOD / 2 {
            self.pace = scale;
        }
        let allowed = self.search.max_nodes().map_or(u64::MAX, |most| most - stats.generated);
        self.interval = scale.min(self.interval * 16).min(LONGEST_INTERVAL).min(allowed).max(1);
        self.credit = self.interval - 1;
        Ok(())
    }
}

fn in_a_period(nodes: u64, took: Duration) -> u64 {
    (PERIOD.as_nanos() as u64).saturating_mul(nodes) / (took.as_nanos() as u64).max(1)
}

impl Drop for Meter<'_> {
    #[inline]
    fn drop(&mut self) {
        self.flush(0);
        // The other threads must wind down for a plugin's panic to reach the caller.
        if std::thread::panicking() {
            self.search.halt(Limit::Cancelled);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::Limits;

    #[test]
    fn a_discount_takes_back_nodes_whether_or_not_they_were_reported() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        let mut meter = search.meter();
        for (counted, discounted, total) in [(10, 4, 6), (5_000, 0, 5_006), (3, 1_009, 4_000)] {
            meter.count(counted).unwrap();
            meter.discount(discounted);
            assert_eq!(meter.total(), total);
        }
        drop(meter);
        assert_eq!(search.stats().generated, 4_000);
    }

    #[test]
    fn after_one_child_is_refused_no_other_is_allowed_or_counted() {
        let limits = Limits::default();
        let search = Search::new(&limits, 0);
        let mut meter = search.meter();
        let rooms = [Ok(()), Ok(()), Err(Limit::Memory), Ok(()), Ok(())];
        assert_eq!(
            rooms.map(|room| meter.allows_child::<String>(|| room)),
            [true, true, false, false, false]
        );
        assert_eq!((meter.count_children::<String>(5), meter.total()), (Err(Limit::Memory), 3));
    }
}

//! The memory budget.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::{Limit, Search};

/// Any machine has this much, so small searches never ask the system.
const ALWAYS_AVAILABLE: usize = 4 << 20;

/// A share of the memory budget, returned when it is dropped. See [`Search::lease`].
pub struct Lease<'a> {
    search: &'a Search<'a>,
    used: usize,
    /// A little more than `used`, so that most changes touch no shared counter.
    held: usize,
}

impl Search<'_> {
    /// An empty share of the memory budget. Grow it before allocating anything large.
    #[inline]
    pub fn lease(&self) -> Lease<'_> {
        Lease { search: self, used: 0, held: 0 }
    }

    /// Whether `bytes` more would leave a quarter of the budget free, for memory that is optional.
    pub(crate) fn can_spare(&self, bytes: usize) -> bool {
        let in_use = self.limits.shared.map_or(&self.memory, |shared| &shared.memory).load(Relaxed);
        self.fits((in_use.saturating_add(bytes) / 3).saturating_mul(4))
    }

    #[inline]
    fn fits(&self, bytes: usize) -> bool {
        match self.limits.memory {
            Some(budget) => bytes <= budget,
            None => bytes <= ALWAYS_AVAILABLE || bytes <= default_budget(),
        }
    }

    fn reserve(&self, bytes: usize) -> Result<(), Limit> {
        if !self.fits(bytes) {
            return Err(Limit::Memory);
        }
        let own = self.memory.fetch_add(bytes, Relaxed) + bytes;
        let all = self.limits.shared.map_or(own, |shared| shared.memory.fetch_add(bytes, Relaxed) + bytes);
        if !self.fits(all) {
            self.release(bytes);
            return Err(Limit::Memory);
        }
        self.peak_memory.fetch_max(own, Relaxed);
        Ok(())
    }

    fn release(&self, bytes: usize) {
        self.memory.fetch_sub(bytes, Relaxed);
        if let Some(shared) = self.limits.shared {
            shared.memory.fetch_sub(bytes, Relaxed);
        }
    }
}

impl<'a> Lease<'a> {
    /// Leases smaller than this are not worth an atomic operation.
    const NEGLIGIBLE: usize = 4 << 10;

    /// Makes the share `bytes` in all. If the budget is too small, it stays as it was.
    #[inline]
    pub fn set(&mut self, bytes: usize) -> Result<(), Limit> {
        if bytes > self.held + Self::NEGLIGIBLE || bytes < self.held - self.held / 8 {
            self.hold(bytes.saturating_add(bytes / 64))?;
        }
        self.used = bytes;
        Ok(())
    }

    /// Grows the share by `bytes`.
    #[inline]
    pub fn add(&mut self, bytes: usize) -> Result<(), Limit> {
        self.set(self.used.saturating_add(bytes))
    }

    /// Shrinks the share by `bytes`.
    #[inline]
    pub fn remove(&mut self, bytes: usize) {
        self.set(self.used.saturating_sub(bytes)).expect("shrinking needs no budget");
    }

    pub(crate) fn bytes(&self) -> usize {
        self.used
    }

    /// Makes the share at least `bytes`.
    #[inline]
    pub(crate) fn cover(&mut self, bytes: usize) -> Result<(), Limit> {
        if bytes > self.used { self.set(bytes) } else { Ok(()) }
    }

    /// Makes room for `extra` items, in steps small enough to use most of the budget.
    #[inline]
    pub(crate) fn reserve<T>(&mut self, items: &mut Vec<T>, extra: usize) -> Result<(), Limit> {
        if items.capacity() - items.len() >= extra {
            return Ok(());
        }
        let doubling = items.len() * size_of::<T>() < 1 << 20;
        let extra = extra.max(if doubling { items.len() } else { items.len() / 8 });
        self.add((items.len() + extra - items.capacity()).saturating_mul(size_of::<T>()))?;
        items.try_reserve_exact(extra).map_err(|_| Limit::Memory)
    }

    /// Takes over another share.
    pub(crate) fn absorb(&mut self, other: Lease) -> Result<(), Limit> {
        let bytes = other.used;
        drop(other);
        self.add(bytes)
    }

    /// Keeps the share for good, for a table that outlives the search.
    pub(crate) fn keep(self) {
        std::mem::forget(self);
    }

    pub(crate) fn search(&self) -> &'a Search<'a> {
        self.search
    }

    #[cold]
    fn hold(&mut self, bytes: usize) -> Result<(), Limit> {
        match bytes.checked_sub(self.held) {
            Some(more) => self.search.reserve(more)?,
            None => self.search.release(self.held - bytes),
        }
        self.held = bytes;
        Ok(())
    }
}

impl Drop for Lease<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.held > 0 {
            self.search.release(self.held);
        }
    }
}

/// Two thirds of what is available when first asked.
fn default_budget() -> usize {
    const IF_UNKNOWN: u64 = 1 << 30;
    static BUDGET: OnceLock<usize> = OnceLock::new();
    *BUDGET
        .get_or_init(|| usize::try_from(available().unwrap_or(IF_UNKNOWN) / 3 * 2).unwrap_or(usize::MAX / 4))
}

/// The least of what the machine, the container and the limit on address space leave.
fn available() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let pid = sysinfo::get_current_pid().ok()?;
    let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory_only);
    let process = system.process(pid)?;
    // A container's free memory leaves out the page cache, which the kernel would give up.
    let container = process.cgroup_limits().or_else(|| system.cgroup_limits());
    let in_container = container.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    // A table that grows is mapped twice for a moment.
    let mappable = address_space().saturating_sub(process.virtual_memory()) / 2;
    Some(system.available_memory().min(in_container).min(mappable))
}

fn address_space() -> u64 {
    #[cfg(unix)]
    for resource in [rlimit::Resource::AS, rlimit::Resource::DATA] {
        match resource.get() {
            Ok((soft, _)) if soft != rlimit::INFINITY => return soft,
            _ => {}
        }
    }
    u64::MAX
}

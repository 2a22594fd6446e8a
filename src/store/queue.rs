//! The open list of a best-first search: a radix heap that also takes priorities out of order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A node that waits to be expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Open {
    pub node: u32,
    /// The low bits of the node's distance when it was queued, to tell a stale entry.
    pub version: u32,
}

/// The priorities in a block differ only in their low six bits.
const BLOCK: u64 = 64;
/// A larger buffer is freed once it is empty.
const WORTH_KEEPING: usize = 1 << 12;

/// Gives the least priority first, and among equals prefers the newest, which is the deepest.
pub(crate) struct OpenList {
    /// The first priority of the block that `near` holds, in a list for each.
    floor: u64,
    near: Lists<Open>,
    /// List `i` holds priorities whose highest bit that differs from `floor` is bit `i`.
    far: Lists<(u64, Open)>,
    /// Only an inconsistent bound or a greedy search puts anything here.
    below: BinaryHeap<(Reverse<u64>, Open)>,
    /// The greatest priority given out.
    reached: u64,
}

/// Up to 64 lists, and a bit for each that is not empty.
struct Lists<T> {
    lists: Vec<Vec<T>>,
    occupied: u64,
}

impl<T> Lists<T> {
    const EMPTY: Self = Self { lists: Vec::new(), occupied: 0 };

    #[inline(always)]
    fn push(&mut self, list: usize, item: T) {
        if self.lists.get(list).is_none_or(|items| items.capacity() == 0) {
            self.begin(list);
        }
        self.lists[list].push(item);
        self.occupied |= 1 << list;
    }

    /// Growing from nothing would cost a small search several allocations for each list.
    #[cold]
    fn begin(&mut self, list: usize) {
        self.lists.reserve_exact(BLOCK as usize - self.lists.len());
        self.lists.resize_with(self.lists.len().max(list + 1), Vec::new);
        self.lists[list].reserve(16);
    }

    fn first(&self) -> Option<usize> {
        (self.occupied != 0).then(|| self.occupied.trailing_zeros() as usize)
    }

    /// Notes that a list has been emptied.
    fn vacate(&mut self, list: usize) {
        self.occupied &= !(1 << list);
        if self.lists[list].capacity() > WORTH_KEEPING {
            self.lists[list] = Vec::new();
        }
    }

    fn bytes(&self) -> usize {
        self.lists.iter().map(Vec::capacity).sum::<usize>() * size_of::<T>()
    }
}

impl OpenList {
    pub fn new() -> Self {
        Self { floor: 0, near: Lists::EMPTY, far: Lists::EMPTY, below: BinaryHeap::new(), reached: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.near.bytes() + self.far.bytes() + self.below.capacity() * size_of::<(u64, Open)>()
    }

    #[inline(always)]
    pub fn push(&mut self, priority: u64, open: Open) {
        match priority ^ self.floor {
            offset @ ..BLOCK => self.near.push(offset as usize, open),
            _ if priority < self.floor => self.below.push((Reverse(priority), open)),
            difference => self.far.push(difference.ilog2() as usize, (priority, open)),
        }
    }

    /// Moves up to `most` entries of the least priority into `batch`, and returns that priority.
    /// If a new priority has `worth_sorting` entries, the farthest from a start will come first.
    #[inline]
    pub fn pop_batch(&mut self, most: usize, worth_sorting: usize, batch: &mut Vec<Open>) -> Option<u64> {
        if let Some((Reverse(priority), open)) = self.below.pop() {
            batch.push(open);
            return Some(priority);
        }
        if self.near.occupied == 0 {
            self.raise_floor()?;
        }
        let offset = self.near.first()?;
        let list = &mut self.near.lists[offset];
        let priority = self.floor + offset as u64;
        if priority > self.reached && list.len() >= worth_sorting {
            list.sort_unstable_by_key(|open| open.version);
        }
        self.reached = self.reached.max(priority);
        batch.extend(list.drain(list.len().saturating_sub(most)..));
        if list.is_empty() {
            self.near.vacate(offset);
        }
        Some(priority)
    }

    fn raise_floor(&mut self) -> Option<()> {
        let level = self.far.first()?;
        let mut entries = std::mem::take(&mut self.far.lists[level]);
        self.floor = entries.iter().map(|&(priority, _)| priority).min()? / BLOCK * BLOCK;
        for (priority, open) in entries.drain(..) {
            self.push(priority, open);
        }
        self.far.lists[level] = entries;
        self.far.vacate(level);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_sorted_list() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut list, mut model) = (OpenList::new(), Vec::new());
        for node in 0..5000 {
            if random.bool() {
                let priority = random.u64(..) >> random.u32(..64);
                list.push(priority, Open { node, version: 0 });
                model.push((priority, node));
            } else {
                let mut batch = Vec::new();
                let priority = list.pop_batch(2, 3, &mut batch);
                assert_eq!(priority, model.iter().map(|&(priority, _)| priority).min());
                assert_eq!(priority.is_some(), (1..=2).contains(&batch.len()));
                for open in batch {
                    model.remove(
                        model.iter().position(|&entry| entry == (priority.unwrap(), open.node)).unwrap(),
                    );
                }
            }
        }
    }

    #[test]
    fn counts_the_bytes_of_entries_at_any_priority() {
        const FLOOR: u64 = 1 << 20;
        for (priority, each) in [(FLOOR, 8), (2 * FLOOR, 16), (0, 16)] {
            let (mut list, open) = (OpenList::new(), Open { node: 0, version: 0 });
            list.push(FLOOR, open);
            list.pop_batch(1, usize::MAX, &mut Vec::new());
            (0..1000).for_each(|_| list.push(priority, open));
            assert!((1000 * each..2000 * each).contains(&list.bytes()), "{priority}");
        }
    }
}

//! Estimates the heap memory of any hashable value, so that the budget holds with no help from it.

use std::hash::{Hash, Hasher};

/// The allocator's header and rounding, for one block.
pub(crate) const BLOCK_OVERHEAD: usize = 24;

/// A value feeds its contents to a hasher, and a slice of integers does so in one call.
#[inline(always)]
pub(crate) fn estimate<T: Hash>(value: &T) -> usize {
    if !std::mem::needs_drop::<T>() {
        return 0;
    }
    let mut counter = ByteCounter(0);
    value.hash(&mut counter);
    counter.0
}

struct ByteCounter(usize);

impl Hasher for ByteCounter {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    /// Collections hash their length first, so each `usize` may stand for a block.
    #[inline]
    fn write_usize(&mut self, _: usize) {
        self.0 += BLOCK_OVERHEAD;
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_what_a_value_owns() {
        assert_eq!(estimate(&[7_u64; 9]), 0);
        assert_eq!(estimate(&vec![7_u32; 100]), 400 + BLOCK_OVERHEAD);
        assert_eq!(estimate(&vec![vec![7_u8; 10]; 2]), 20 + 3 * BLOCK_OVERHEAD);
    }
}

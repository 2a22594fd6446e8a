//! Compiles a function of a state once for each length that a short list in the state may have.
//!
//! In most puzzles every state's list is as long, but only at run time. A loop of known length is unrolled, as one over
//! an array is, and packing a `Vec<u8>` into a key then takes about two fifths fewer instructions.

use std::hash::Hash;
use std::mem::needs_drop;

use crate::heap::{BLOCK_OVERHEAD, estimate};

/// What calls an `F` fastest on values that own as much as `sample`, if that is one short list. Any other value gets
/// the same result, more slowly.
#[inline]
pub(super) fn caller_for<T: Hash, U, F: Fn(&T) -> U>(sample: &T) -> Option<fn(&F, &T) -> U> {
    macro_rules! among {
        ($($bytes:literal)*) => {
            match estimate(sample).checked_sub(BLOCK_OVERHEAD)? {
                $($bytes => Some(call_knowing::<$bytes, T, U, F>),)*
                _ => None,
            }
        };
    }
    among!(5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32)
}

/// As [`Iterator::position`], and faster where the values own short lists of one length.
#[inline]
pub(crate) fn position<T: Hash>(values: &[T], is_wanted: impl Fn(&T) -> bool) -> Option<usize> {
    if const { needs_drop::<T>() }
        && let [first, .., last] = values
        && let Some(call) = caller_for(first).filter(|_| estimate(first) == estimate(last))
    {
        return values.iter().position(|value| call(&is_wanted, value));
    }
    values.iter().position(is_wanted)
}

/// The test tells the optimiser the list's length.
#[inline]
fn call_knowing<const BYTES: usize, T: Hash, U, F: Fn(&T) -> U>(work: &F, value: &T) -> U {
    if estimate(value) == BLOCK_OVERHEAD + BYTES { work(value) } else { call_apart(work, value) }
}

/// Were it inlined, the optimiser would merge the two calls.
#[cold]
#[inline(never)]
fn call_apart<T, U>(work: &impl Fn(&T) -> U, value: &T) -> U {
    work(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_lists_have_a_caller_that_is_right_for_any_length() {
        let lists = Vec::from_iter((0..40).map(|len| Vec::from_iter(1..=len)));
        let sum = |list: &Vec<u8>| list.iter().map(|&item| usize::from(item)).sum::<usize>();
        for sample in &lists {
            let caller = caller_for(sample);
            assert_eq!(caller.is_some(), (5..=32).contains(&sample.len()));
            if let Some(call) = caller {
                assert!(lists.iter().map(|list| call(&sum, list)).eq((0..40).map(|len| len * (len + 1) / 2)));
            }
        }
    }
}

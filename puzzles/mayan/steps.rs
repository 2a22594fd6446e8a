//! How many sideways steps one colour needs before all its blocks could vanish.
//!
//! Only the colour's count in each column is looked at. A block vanishes in a run up, which takes
//! three in its column, or in a run across, and no two runs across share a block. So wherever a
//! column ends with one or two, that many runs across must pass through it. Runs up may share blocks
//! with them: splitting a colour into disjoint runs would overestimate.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::LONGEST_SIDE;
use super::board::FLOOR;

/// The steps of a colour with one or two blocks. Any other count is capped just below.
pub(super) const NEVER: u32 = 15;

/// What one step does to the steps that remain.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    LeftLowers = 0,
    LeftRaises = 1,
    RightLowers = 6,
    RightRaises = 7,
}

/// A byte a column: the colour's count in the middle four bits, and a bit for each [`Effect`]. No step
/// leaves the board, so the two outermost bits at each end are free to hold the steps.
#[derive(Clone, Copy)]
pub(super) struct Steps(u64);

const COUNTS: u64 = 0x3c * FLOOR;
const SLOT_BITS: u32 = 12;

impl Steps {
    /// For counts of a byte a column. They are worked out when first met, since
    /// filling a table would take longer than most levels.
    #[inline(always)]
    pub fn of(counts: u64, columns: u8) -> Self {
        static KNOWN: [[AtomicU64; 1 << SLOT_BITS]; LONGEST_SIDE] =
            [const { [const { AtomicU64::new(0) }; 1 << SLOT_BITS] }; LONGEST_SIDE];
        let slot = counts.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS);
        let slot = &KNOWN[usize::from(columns) % LONGEST_SIDE][slot as usize];
        let mut known = slot.load(Relaxed);
        if known & COUNTS != counts << 2 {
            known = Self::work_out(counts, columns.into()).0;
            slot.store(known, Relaxed);
        }
        Self(known)
    }

    #[inline(always)]
    pub fn fewest(self) -> u32 {
        self.0.rotate_left(2) as u32 & 15
    }

    /// The cells of the columns from which a step has this effect.
    #[inline(always)]
    pub fn cells_where(self, effect: Effect) -> u64 {
        (self.0 >> effect as u32 & FLOOR) * 0xff
    }

    #[cold]
    fn work_out(packed: u64, columns: usize) -> Self {
        let counts = packed.to_le_bytes().map(i32::from);
        let blocks = counts.iter().sum();
        let is_within = |counts: &[i32], steps: u32| {
            steps + 1 >= NEVER || can_arrange(&counts[..columns], blocks, 0, Across::default(), steps as i32)
        };
        let fewest =
            (0..NEVER).find(|&steps| !(1..3).contains(&blocks) && is_within(&counts, steps)).unwrap_or(NEVER);
        let mut word = packed << 2 | u64::from(fewest).rotate_right(2);
        for from in (0..columns).filter(|&from| counts[from] > 0 && fewest < NEVER) {
            let left = (from.wrapping_sub(1), Effect::LeftLowers, Effect::LeftRaises);
            let right = (from + 1, Effect::RightLowers, Effect::RightRaises);
            for (to, lowers, raises) in [left, right].into_iter().filter(|&(to, ..)| to < columns) {
                let mut after = counts;
                (after[from], after[to]) = (after[from] - 1, after[to] + 1);
                if fewest > 0 && is_within(&after, fewest - 1) {
                    word |= 1 << (8 * from + lowers as usize);
                } else if !is_within(&after, fewest) {
                    word |= 1 << (8 * from + raises as usize);
                }
            }
        }
        Self(word)
    }
}

/// The runs across that reach a column from the left, by their length so far.
#[derive(Clone, Copy, Default)]
struct Across {
    one: i32,
    two: i32,
    longer: i32,
}

/// Whether the last `blocks` blocks can be arranged over these columns within `steps`, when `carried`
/// blocks cross into the first from the left.
fn can_arrange(counts: &[i32], blocks: i32, carried: i32, across: Across, steps: i32) -> bool {
    let unfinished = across.one + across.two;
    let Some((count, rest)) = counts.split_first() else { return unfinished == 0 };
    let available = count + carried;
    let least = if rest.is_empty() { blocks } else { available - steps };
    (least.max(unfinished)..=(available + steps).min(blocks)).any(|kept| {
        let passed = available - kept;
        // Going on with a run is never worse than beginning one, and no column needs more than two.
        let extended = across.longer.min(kept - unfinished);
        let spare = kept - unfinished - extended;
        (if kept < 3 { spare } else { 0 }..=spare.min(2)).any(|begun| {
            let across = Across { one: begun, two: across.one, longer: across.two + extended };
            can_arrange(rest, blocks - kept, passed, across, steps - passed.abs())
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps([a, b, c, d, e]: [u8; 5]) -> Steps {
        Steps::of(u64::from_le_bytes([a, b, c, d, e, 0, 0, 0]), 5)
    }

    #[test]
    fn steps_reach_the_nearest_counts_that_could_vanish() {
        let cases = [
            ([0, 0, 0, 0, 0], 0),
            ([0, 0, 3, 0, 0], 0),
            ([0, 1, 1, 1, 0], 0),
            ([0, 3, 1, 1, 0], 0),
            ([1, 2, 2, 1, 0], 0),
            ([1, 2, 1, 1, 0], 1),
            ([1, 2, 1, 0, 0], 2),
            ([0, 1, 1, 0, 1], 1),
            ([1, 0, 1, 0, 1], 2),
            ([2, 0, 0, 0, 2], 4),
            ([1, 1, 0, 0, 0], NEVER),
        ];
        for (counts, fewest) in cases {
            assert_eq!(steps(counts).fewest(), fewest, "{counts:?}");
        }
    }

    #[test]
    fn effects_say_which_steps_help() {
        let of = |effect| steps([0, 1, 1, 0, 1]).cells_where(effect).to_le_bytes().map(|cells| cells & 1);
        assert_eq!(of(Effect::LeftLowers)[1..5], [0, 0, 0, 1]);
        assert_eq!(of(Effect::LeftRaises)[1..5], [1, 1, 0, 0]);
        assert_eq!(of(Effect::RightRaises)[..4], [0; 4]);
        assert_eq!(steps([0, 1, 1, 1, 0]).cells_where(Effect::RightRaises), 0xffff_ff00);
    }
}

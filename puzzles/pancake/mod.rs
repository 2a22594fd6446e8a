//! Pancake sorting: turn over the top few pancakes, until the stack rises in size.
//!
//! It is the shortest of the bundled puzzles, and the one to copy.

mod format;

pub use format::PancakeFormat;
use statewalk::{Bound, Moves, Permutations, Pruning, Puzzle, Rank};

/// `pancake`, in small states where they are enough.
#[cfg(feature = "cli")]
pub fn plugins() -> [statewalk::cli::Plugin; 1] {
    [statewalk::cli::Plugin::new(PancakeFormat::<16>::default()).or(PancakeFormat::<128>::default())]
}

/// The rules for a stack of up to `ROOM` pancakes, where `ROOM` is below 256.
///
/// A state lists the sizes from the top, counted from 0. Past the last pancake it goes on in order,
/// as if larger and larger plates lay beneath.
///
/// ```
/// use statewalk::{Solver, puzzles::pancake::Pancake};
///
/// let puzzle = Pancake::<16>::new(3).unwrap();
/// let solution = Solver::new(&puzzle, puzzle.stack([0, 2, 1])).solve()?.outcome.solved().unwrap();
/// assert_eq!(solution.moves(), [2, 3, 2]);
/// # Ok::<(), statewalk::Unsupported>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Pancake<const ROOM: usize> {
    len: u8,
}

impl<const ROOM: usize> Pancake<ROOM> {
    /// The rules for `len` pancakes, if there is room for them.
    pub fn new(len: usize) -> Option<Self> {
        Some(Self { len: u8::try_from(len).ok().filter(|_| len <= ROOM)? })
    }

    /// The state with these sizes from the top: each of `0..len` once.
    #[inline]
    pub fn stack(&self, sizes: impl IntoIterator<Item = u8>) -> [u8; ROOM] {
        let mut stack = std::array::from_fn(|size| size as u8);
        stack.iter_mut().zip(sizes).for_each(|(place, size)| *place = size);
        stack
    }
}

impl<const ROOM: usize> Puzzle for Pancake<ROOM> {
    type State = [u8; ROOM];
    /// How many are turned over.
    type Move = u8;
    type Key = [u8; ROOM];

    #[inline(always)]
    fn moves(&self, _: &[u8; ROOM], out: &mut impl Moves<u8>) {
        out.extend((1..self.len).map(|below_top| below_top + 1));
    }

    #[inline(always)]
    fn apply(&self, stack: &[u8; ROOM], &count: &u8) -> [u8; ROOM] {
        let mut child = *stack;
        match child.first_chunk_mut().filter(|_| count <= 16) {
            // As one number, sixteen pancakes are turned over with no loop.
            Some(top) => {
                let (all, spared) = (u128::from_le_bytes(*top), 8 * (16 - count));
                *top = (all & !(u128::MAX >> spared) | all.swap_bytes() >> spared).to_le_bytes();
            }
            None => child[..count.into()].reverse(),
        }
        child
    }

    #[inline]
    fn is_goal(&self, stack: &[u8; ROOM]) -> bool {
        *stack == self.stack([])
    }

    #[inline]
    fn canonical_key(&self, stack: &[u8; ROOM]) -> [u8; ROOM] {
        *stack
    }

    // The rest are hints.

    fn bound(&self) -> Option<impl Bound<Self>> {
        Some(Gaps)
    }

    fn pruning(&self) -> Option<impl Pruning<Self>> {
        Some(|_: &[u8; ROOM], last: Option<&u8>, next: &u8| last != Some(next))
    }

    /// Two moves put the largest pancake in its place.
    fn horizon(&self, _: &[u8; ROOM]) -> Option<u64> {
        Some(2 * u64::from(self.len))
    }

    fn rank(&self) -> Option<impl Rank<Self>> {
        Some(Orders(*self, Permutations::new(self.len.into())?))
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn goals(&self) -> Option<Vec<[u8; ROOM]>> {
        Some(vec![self.stack([])])
    }
}

/// Helmert's bound. Touching pancakes that are not next in size make a gap, and a move changes only
/// the pair at the spatula, so it closes at most one.
struct Gaps;

/// Whether there is a gap between `size` and what lies at `depth`.
#[inline]
fn gap<const ROOM: usize>(size: u8, stack: &[u8; ROOM], depth: usize) -> u64 {
    (size.abs_diff(stack.get(depth).copied().unwrap_or(ROOM as u8)) != 1).into()
}

impl<const ROOM: usize> Bound<Pancake<ROOM>> for Gaps {
    type Memo = u64;

    fn memo(&self, stack: &[u8; ROOM]) -> u64 {
        (0..ROOM).map(|depth| gap(stack[depth], stack, depth + 1)).sum()
    }

    #[inline]
    fn estimate(&self, _: &[u8; ROOM], &gaps: &u64) -> u64 {
        gaps
    }

    #[inline]
    fn preview(&self, stack: &[u8; ROOM], gaps: &u64, &count: &u8) -> u64 {
        let depth = usize::from(count);
        gaps + gap(stack[0], stack, depth) - gap(stack[depth - 1], stack, depth)
    }

    #[inline]
    fn update(&self, stack: &[u8; ROOM], gaps: &u64, count: &u8, _: &[u8; ROOM]) -> u64 {
        self.preview(stack, gaps, count)
    }
}

struct Orders<const ROOM: usize>(Pancake<ROOM>, Permutations);

impl<const ROOM: usize> Rank<Pancake<ROOM>> for Orders<ROOM> {
    fn size(&self) -> u64 {
        self.1.count()
    }

    #[inline(always)]
    fn rank(&self, stack: &[u8; ROOM]) -> u64 {
        self.1.rank(*stack)
    }

    #[inline(always)]
    fn unrank(&self, index: u64) -> Option<[u8; ROOM]> {
        Some(self.0.stack(self.1.unrank(index)))
    }
}

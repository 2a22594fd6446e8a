//! An engine of this puzzle's own: linear algebra over GF(2).
//!
//! The presses in the first row decide all others, since each later row must clear the one above.
//! What then remains lit in the last row is linear in the first, so a system of as many unknowns as
//! there are columns gives one solution and the *quiet patterns*, which change nothing. Every other
//! solution is that one plus some quiet patterns.

use std::ops::BitXor;

use smallvec::SmallVec;
use statewalk::{Engine, Limit, Objective, Outcome, Puzzle, Search, Solution, Solutions, Unsupported};

use super::lightest::{Coset, Lightest, lightest_in_a_word};
use super::{Board, Flip, LONGEST_SIDE};

/// Trying 2^34 sums of quiet patterns takes some seconds. More are tried only if the limit on nodes
/// is set high enough for them.
const MOST_QUIET_PATTERNS: usize = 34;
/// Where there are too many, a few groups of this many are tried, to lighten the solution.
const GROUP: usize = 16;
const MOST_GROUPS: usize = 6;

/// Solves a board by Gaussian elimination, and then finds the lightest of its solutions. Where those
/// are too many to try, it stops at once with [`Limit::Nodes`] and the best it has seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Linear;

/// The cells of one row.
#[derive(Clone, Copy, PartialEq)]
struct Row<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> BitXor for Row<WORDS> {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] ^ other.0[at]))
    }
}

impl<const WORDS: usize> Row<WORDS> {
    const EMPTY: Self = Self([0; WORDS]);

    fn only(column: usize) -> Self {
        Self(std::array::from_fn(|at| u64::from(at == column / 64) << (column % 64)))
    }

    fn first(&self) -> Option<usize> {
        let at = self.0.iter().position(|&word| word != 0)?;
        Some(at * 64 + self.0[at].trailing_zeros() as usize)
    }

    fn columns(mut self) -> impl Iterator<Item = usize> {
        let mut at = 0;
        std::iter::from_fn(move || {
            at += self.0[at..].iter().position(|&word| word != 0)?;
            let bit = self.0[at].trailing_zeros() as usize;
            self.0[at] &= self.0[at] - 1;
            Some(at * 64 + bit)
        })
    }

    /// What these presses toggle in their own row, and one cell past its end.
    #[inline]
    fn across(&self) -> Self {
        let word = |at: usize| self.0.get(at).copied().unwrap_or(0);
        Self(std::array::from_fn(|at| {
            word(at) ^ (word(at) << 1 | word(at.wrapping_sub(1)) >> 63) ^ (word(at) >> 1 | word(at + 1) << 63)
        }))
    }

    #[inline]
    fn within(self, mask: &Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & mask.0[at]))
    }
}

/// The equations of one size of board, eliminated.
struct System<const WORDS: usize> {
    rows: usize,
    columns: usize,
    whole_row: Row<WORDS>,
    /// At each column, if there is one: a last row that starts there, and a first row that lights it.
    pivots: SmallVec<Option<[Row<WORDS>; 2]>, 8>,
    /// The first rows of the quiet patterns. Each starts further left than the one before, at a cell
    /// that no other has and that no solution from `pivots` presses.
    quiet: SmallVec<Row<WORDS>, 8>,
}

impl<const WORDS: usize> System<WORDS> {
    fn new(rows: usize, columns: usize, mut pause: impl FnMut() -> Result<(), Limit>) -> Result<Self, Limit> {
        let whole_row =
            Row(std::array::from_fn(|at| !u64::MAX.unbounded_shl(columns.saturating_sub(64 * at) as u32)));
        let pivots = std::iter::repeat_n(None, columns).collect();
        let mut system = Self { rows, columns, whole_row, pivots, quiet: SmallVec::new() };
        for column in (0..columns).rev() {
            pause()?;
            let first = Row::only(column);
            let [last, first] = system.reduce([system.chase(first, |_| Row::EMPTY, |_, _| ()), first]);
            match last.first() {
                Some(pivot) => system.pivots[pivot] = Some([last, first]),
                None => system.quiet.push(first),
            }
        }
        Ok(system)
    }

    /// Presses `first`, then below every cell that is lit. Returns what is lit in the last row.
    #[inline]
    fn chase(
        &self,
        first: Row<WORDS>,
        lit: impl Fn(usize) -> Row<WORDS>,
        mut press: impl FnMut(usize, Row<WORDS>),
    ) -> Row<WORDS> {
        let (mut above, mut here) = (Row::EMPTY, first);
        for row in 0..self.rows {
            press(row, here);
            (above, here) = (here, (lit(row) ^ above ^ here.across()).within(&self.whole_row));
        }
        here
    }

    fn reduce(&self, [mut last, mut first]: [Row<WORDS>; 2]) -> [Row<WORDS>; 2] {
        while let Some([lights, presses]) = last.first().and_then(|column| self.pivots[column]) {
            (last, first) = (last ^ lights, first ^ presses);
        }
        [last, first]
    }

    /// The cells that `first` leads to pressing, in rising order.
    fn cells(&self, first: Row<WORDS>, lit: impl Fn(usize) -> Row<WORDS>) -> Vec<u32> {
        let mut cells = Vec::with_capacity(2 * self.columns);
        self.chase(first, lit, |row, presses| {
            cells.extend(presses.columns().map(|column| (row * self.columns + column) as u32))
        });
        cells
    }

    /// Adds to `found` the lightest ways to give all cells `colour`.
    fn solve(
        &self,
        (board, small_quiet): (&impl Board, &[u64]),
        colour: bool,
        wanted: Wanted,
        found: &mut Vec<Vec<u32>>,
        search: &Search,
    ) -> Result<(), Limit> {
        let lit = |row: usize| {
            let word = |at: usize| {
                if 64 * at < self.columns { board.word_at(row * self.columns + 64 * at) } else { 0 }
            };
            Row(std::array::from_fn(|at| if colour { !word(at) } else { word(at) }))
        };
        let [last, mut first] = self.reduce([self.chase(Row::EMPTY, lit, |_, _| ()), Row::EMPTY]);
        if last != Row::EMPTY {
            return Ok(());
        }
        if wanted == Wanted::Any || self.quiet.is_empty() {
            found.push(self.cells(first, lit));
            return Ok(());
        }
        if !small_quiet.is_empty() {
            let mut presses = 0;
            self.chase(first, lit, |row, pressed| presses |= pressed.0[0] << (row * self.columns));
            found.extend(
                lightest_in_a_word(presses, small_quiet)
                    .map(|word| Row([word]).columns().map(|cell| cell as u32).collect()),
            );
            return Ok(());
        }
        let sum = |first, group: &[Row<WORDS>], choice: u64| {
            (0..group.len()).filter(|bit| choice >> bit & 1 == 1).fold(first, |sum, bit| sum ^ group[bit])
        };
        let lightest = |first, group: &[Row<WORDS>]| {
            let patterns = group.iter().map(|&quiet| self.cells(quiet, |_| Row::EMPTY));
            match Coset::new(self.rows * self.columns, &self.cells(first, lit), patterns, search) {
                Ok(coset) => coset.lightest(wanted == Wanted::All, search),
                Err(limit) => Lightest { choices: vec![0], stopped: Some(limit) },
            }
        };
        let allowed =
            search.max_nodes().map_or(0, |nodes| nodes.max(1).ilog2() as usize).max(MOST_QUIET_PATTERNS);
        if self.quiet.len() <= allowed {
            let Lightest { choices, stopped } = lightest(first, &self.quiet);
            found.extend(choices.into_iter().map(|choice| self.cells(sum(first, &self.quiet, choice), lit)));
            return stopped.map_or(Ok(()), Err);
        }
        let improved = self.quiet.chunks(GROUP).take(MOST_GROUPS).try_for_each(|group| {
            let Lightest { choices, stopped } = lightest(first, group);
            first = sum(first, group, choices[0]);
            stopped.map_or(Ok(()), Err)
        });
        found.push(self.cells(first, lit));
        improved.and(Err(Limit::Nodes))
    }
}

/// The quiet patterns of a board of up to 64 cells, of which every other is a sum.
pub(super) fn quiet_patterns(rows: usize, columns: usize) -> Vec<u64> {
    let system = System::<1>::new(rows, columns, || Ok(())).expect("nothing stops it");
    let mask = |&first| system.cells(first, |_| Row::EMPTY).into_iter().map(|cell| 1 << cell).sum();
    system.quiet.iter().map(mask).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Any,
    First,
    All,
}

/// The best solutions seen, in move order, and the limit that kept them from being proved best.
fn solutions<B: Board, const WORDS: usize>(
    flip: &Flip<B>,
    starts: &[B],
    wanted: Wanted,
    search: &Search,
) -> (Vec<Solution<Flip<B>>>, Option<Limit>) {
    let mut meter = search.meter();
    let system = match System::<WORDS>::new(flip.rows as usize, flip.columns as usize, move || meter.count(1))
    {
        Ok(system) => system,
        Err(limit) => return (Vec::new(), Some(limit)),
    };
    let (mut found, mut stopped) = (Vec::new(), None);
    for (number, start) in starts.iter().enumerate() {
        for &colour in flip.goal.colours() {
            let mut presses = Vec::new();
            stopped = stopped.or(system
                .solve((start, B::quiet_patterns(&flip.presses)), colour, wanted, &mut presses, search)
                .err());
            found.extend(presses.into_iter().map(|cells| (cells.len(), number, cells, colour)));
        }
    }
    found.sort_unstable();
    let fewest = found.first().map_or(0, |best| best.0);
    let best = found.into_iter().take_while(|found| found.0 == fewest);
    let solution = |(len, number, cells, colour): (_, usize, _, _)| {
        Solution::new(starts[number].clone(), cells, flip.board(|_| colour), len as u64)
    };
    (best.map(solution).collect(), stopped)
}

impl Linear {
    fn run<B: Board>(
        flip: &Flip<B>,
        starts: &[B],
        wanted: Wanted,
        search: &Search,
    ) -> Outcome<Vec<Solution<Flip<B>>>> {
        let solved = starts.iter().filter(|start| flip.is_goal(start));
        let solved: Vec<_> = solved.map(|start| Solution::replay(flip, start.clone(), Vec::new())).collect();
        let (best, stopped) = match flip.columns {
            _ if !solved.is_empty() => (solved, None),
            _ if starts.iter().all(|start| flip.is_hopeless(start)) => (Vec::new(), None),
            ..=64 => solutions::<B, 1>(flip, starts, wanted, search),
            _ => solutions::<B, { LONGEST_SIDE.div_ceil(64) }>(flip, starts, wanted, search),
        };
        let Some(length) = best.first().map(Solution::cost) else {
            return search.conclude(stopped.map_or(Ok(None), Err));
        };
        // Every press costs one, and only one of the two limits can be set.
        let limits = [(search.max_depth(), Limit::Depth), (search.max_cost(), Limit::Cost)];
        let exceeded = limits
            .into_iter()
            .find(|&(most, _)| most.is_some_and(|most| length > most))
            .map(|(_, limit)| limit);
        if stopped.is_some() {
            search.prove(starts.iter().map(|start| presses_at_least(flip, start)).min().unwrap_or(0));
        } else if wanted != Wanted::Any {
            search.prove(length);
        }
        match stopped.or(exceeded) {
            Some(limit) => search.stop(limit, exceeded.is_none().then_some(best)),
            None => Outcome::Solved(best),
        }
    }
}

/// A press toggles at most five cells.
fn presses_at_least<B: Board>(flip: &Flip<B>, board: &B) -> u64 {
    let cells = flip.cells();
    let set: u32 = (0..cells as usize).step_by(64).map(|cell| board.word_at(cell).count_ones()).sum();
    let wrong = flip.goal.colours().iter().map(|&colour| if colour { cells - set } else { set });
    wrong.min().unwrap_or(0).div_ceil(5).into()
}

impl<B: Board> Engine<Flip<B>> for Linear {
    fn name(&self) -> &'static str {
        "linear"
    }

    fn solve(
        &self,
        flip: &Flip<B>,
        starts: &[B],
        objective: Objective,
        search: &Search,
    ) -> Result<Outcome<Solution<Flip<B>>>, Unsupported> {
        let wanted = if objective == Objective::Any && search.max_depth().is_none() {
            Wanted::Any
        } else {
            Wanted::First
        };
        Ok(Self::run(flip, starts, wanted, search).map(|mut best| best.swap_remove(0)))
    }

    fn all_shortest<'p>(
        &self,
        flip: &'p Flip<B>,
        starts: &[B],
        search: &Search,
    ) -> Option<Outcome<Solutions<'p, Flip<B>>>> {
        Some(match Self::run(flip, starts, Wanted::All, search) {
            Outcome::Stopped(stopped) => search.stop(stopped.limit, None),
            outcome => {
                outcome.map(|best| Solutions::new(best[0].cost(), Some(best.len() as u128), best.into_iter()))
            }
        })
    }
}

//! The tolls that one colour must pay, crossing between columns, before all its blocks could vanish.
//!
//! Only the colour's count in each column is looked at. A block vanishes in a run up, which takes
//! three in its column, or in a run across, and no two runs across share a block. So wherever a
//! column ends with one or two, that many runs across must pass through it. Runs up may share blocks
//! with them: splitting a colour into disjoint runs would overestimate.

use std::array::from_fn;
use std::sync::OnceLock;

use super::LONGEST_SIDE;
use super::board::{FLOOR, column_counts};

/// What crossing a border costs, once in each direction.
pub(super) const ROUND_TRIP: i8 = 8;

/// An amount under each of sixteen tariffs, which fill one vector register. Sums stop at `i8::MAX`.
pub(super) type Tolls = [i8; 16];

/// What crossing rightwards costs, in each quarter of the board. Any tariffs are sound. These cut the
/// most nodes on random levels, and leave about a fifth more than the best tariff for each node would.
const TARIFFS: [Tolls; 4] = [
    [4, 4, 8, 6, 5, 5, 4, 5, 4, 8, 4, 5, 6, 8, 3, 4],
    [4, 7, 3, 4, 8, 8, 4, 5, 6, 0, 8, 6, 5, 8, 8, 3],
    [4, 2, 2, 6, 0, 0, 3, 4, 7, 4, 0, 1, 4, 0, 0, 8],
    [4, 3, 3, 1, 4, 0, 3, 4, 0, 3, 3, 4, 0, 3, 4, 0],
];

/// A colour with more blocks is taken to pay nothing. The largest table, for eight columns, is 2.6 MiB.
const MOST_BLOCKS: usize = 15;
/// A table of up to so many spreads holds whole bills, as it does for any colour in five columns.
const MOST_BILLS: usize = 1 << 12;

/// What a border adds to a [`Spread`]'s index, by the blocks left of it: the combinatorial number system.
const PLACES: [[u32; MOST_BLOCKS + 1]; LONGEST_SIDE] = {
    let (mut places, mut at) = ([[0; MOST_BLOCKS + 1]; LONGEST_SIDE], 0);
    while at < MOST_BLOCKS * LONGEST_SIDE {
        let (border, blocks) = (at / MOST_BLOCKS, at % MOST_BLOCKS + 1);
        let added = if border > 0 { places[border - 1][blocks] } else { 1 };
        places[border][blocks] = places[border][blocks - 1] + added;
        at += 1;
    }
    places
};

/// The lines of a [`Bill`]. A narrower board uses the first few.
pub(super) type Lines = [Tolls; 2 * LONGEST_SIDE];

/// What a colour has yet to pay, and then what each crossing would add to that.
#[derive(Clone, Copy)]
pub(super) struct Bill<'a>(&'a Lines);

impl<'a> Bill<'a> {
    pub const NOTHING: Self = Self(&[[0; 16]; 2 * LONGEST_SIDE]);

    /// `None` for one or two blocks, which can never vanish. One that no table holds is written in `blank`.
    #[inline(always)]
    pub fn of(blocks: u64, columns: u8, blank: &'a mut Option<Lines>) -> Option<Self> {
        static TABLES: [[OnceLock<Table>; MOST_BLOCKS + 1]; LONGEST_SIDE] =
            [const { [const { OnceLock::new() }; MOST_BLOCKS + 1] }; LONGEST_SIDE];
        let borders = usize::from(columns - 1) % LONGEST_SIDE;
        let spread = Spread(column_counts(blocks).wrapping_mul(FLOOR));
        let table = match spread.blocks() {
            1 | 2 => return None,
            count @ ..=MOST_BLOCKS => TABLES[borders][count].get_or_init(|| Table::new(count, borders)),
            _ => return Some(Self::NOTHING),
        };
        let held = table.bills.get(spread.index(borders) * (1 + 2 * borders)..).and_then(<[_]>::first_chunk);
        Some(Self(held.unwrap_or_else(|| blank.insert(table.lines(spread)))))
    }

    #[inline(always)]
    pub fn due(self) -> &'a Tolls {
        &self.0[0]
    }

    /// It is zero where no block can cross.
    #[inline(always)]
    pub fn added_by(self, crossing: Crossing) -> &'a Tolls {
        &self.0[crossing.line()]
    }
}

/// A block's step between column `border` and the next.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub border: usize,
    pub is_leftwards: bool,
}

impl Crossing {
    #[inline(always)]
    fn line(self) -> usize {
        (1 + 2 * self.border + usize::from(self.is_leftwards)) % (2 * LONGEST_SIDE)
    }

    fn tolls(self, borders: usize) -> Tolls {
        let rightwards = TARIFFS[(4 * self.border + 2) / borders];
        if self.is_leftwards { rightwards.map(|toll| ROUND_TRIP - toll) } else { rightwards }
    }
}

/// How a colour lies over the columns: a byte for each, with its blocks and those further left.
#[derive(Clone, Copy)]
struct Spread(u64);

impl Spread {
    #[inline(always)]
    fn blocks(self) -> usize {
        (self.0 >> 56) as usize
    }

    fn counts(self) -> [u8; LONGEST_SIDE] {
        self.0.wrapping_sub(self.0 << 8).to_le_bytes()
    }

    /// Its position among the spreads of as many blocks.
    #[inline(always)]
    fn index(self, borders: usize) -> usize {
        // The usual widths take the same steps, with no loop.
        let left = (self.0 & !(u64::MAX << (8 * borders))).to_le_bytes();
        let place = |border: usize| PLACES[border][usize::from(left[border] % 16)] as usize;
        (0..4).map(place).sum::<usize>() + if borders > 4 { (4..7).map(place).sum() } else { 0 }
    }

    /// The spread with the next index.
    fn next(self, borders: usize) -> Option<Self> {
        let border = (0..borders).find(|border| self.counts()[border + 1] > 0)?;
        Some(Self(((self.0 >> (8 * border)) + 1) << (8 * border)))
    }

    /// The crossings in one direction that a block can make, each with the index that it leads to from `index`.
    #[inline(always)]
    fn crossings(
        self,
        index: usize,
        borders: usize,
        is_leftwards: bool,
    ) -> impl Iterator<Item = (Crossing, usize)> {
        let (left, counts) = (self.0.to_le_bytes().map(usize::from), self.counts());
        (0..borders).filter(move |border| counts[border + usize::from(is_leftwards)] > 0).map(move |border| {
            let after = if is_leftwards { left[border] + 1 } else { left[border] - 1 };
            let [before, after] = [left[border], after].map(|blocks| PLACES[border][blocks] as usize);
            (Crossing { border, is_leftwards }, index - before + after)
        })
    }
}

/// The least tolls from every spread of some number of blocks.
struct Table {
    borders: usize,
    due: Vec<Tolls>,
    /// The lines that the bills use, end to end; or none, where they would be too many.
    bills: Vec<Tolls>,
}

impl Table {
    /// A cheapest way can make its leftward crossings first, so one sweep for each direction finds it.
    #[cold]
    fn new(blocks: usize, borders: usize) -> Self {
        let first = Spread((blocks as u64 * FLOOR) << (8 * borders));
        let spreads: Vec<_> = std::iter::successors(Some(first), |spread| spread.next(borders)).collect();
        let is_done = |spread: &Spread| can_vanish(&spread.counts()[..=borders], 0, 0, 0);
        let mut due: Vec<_> =
            spreads.iter().map(|spread| [if is_done(spread) { 0 } else { i8::MAX }; 16]).collect();
        for is_leftwards in [false, true] {
            let tolls: Vec<_> =
                (0..borders).map(|border| Crossing { border, is_leftwards }.tolls(borders)).collect();
            for at in (0..spreads.len()).map(|at| if is_leftwards { spreads.len() - 1 - at } else { at }) {
                due[at] = spreads[at].crossings(at, borders, is_leftwards).fold(
                    due[at],
                    |least, (crossing, to)| {
                        let (toll, rest) = (tolls[crossing.border], due[to]);
                        from_fn(|tariff| least[tariff].min(rest[tariff].saturating_add(toll[tariff])))
                    },
                );
            }
        }
        let mut table = Self { borders, due, bills: Vec::new() };
        if spreads.len() <= MOST_BILLS {
            let (used, padding) = (1 + 2 * borders, Bill::NOTHING.0);
            table.bills.reserve_exact(spreads.len() * used + padding.len());
            for spread in spreads {
                table.bills.extend_from_slice(&table.lines(spread)[..used]);
            }
            table.bills.extend(padding);
        }
        table
    }

    #[inline(never)]
    fn lines(&self, spread: Spread) -> Lines {
        let (mut lines, index) = (*Bill::NOTHING.0, spread.index(self.borders));
        let before = self.due[index];
        lines[0] = before;
        for is_leftwards in [false, true] {
            for (crossing, to) in spread.crossings(index, self.borders, is_leftwards) {
                let after = self.due[to];
                lines[crossing.line()] = from_fn(|tariff| after[tariff] - before[tariff]);
            }
        }
        lines
    }
}

/// Whether these columns could vanish, when runs across of `one`, `two` and `more` blocks so far reach
/// them from the left.
fn can_vanish(counts: &[u8], one: u8, two: u8, more: u8) -> bool {
    let Some((&count, rest)) = counts.split_first() else { return one + two == 0 };
    let Some(free) = count.checked_sub(one + two) else { return false };
    // Going on with a run is never worse than beginning one, and no column needs more than two.
    let (extended, spare) = (more.min(free), free.saturating_sub(more));
    (if count < 3 { spare } else { 0 }..=spare.min(2))
        .any(|begun| can_vanish(rest, begun, one, two + extended))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(counts: &[u8]) -> Option<Lines> {
        let blocks = counts.iter().rfold(0, |blocks, &count| blocks << 8 | ((1 << count) - 1));
        Bill::of(blocks, counts.len() as u8, &mut None).map(|bill| *bill.0)
    }

    #[test]
    fn the_even_tariff_counts_the_steps_to_the_nearest_counts_that_could_vanish() {
        let cases: [(&[u8], _); _] = [
            (&[0, 0, 0, 0, 0], Some(0)),
            (&[0, 0, 3, 0, 0], Some(0)),
            (&[0, 1, 1, 1, 0], Some(0)),
            (&[0, 3, 1, 1, 0], Some(0)),
            (&[1, 2, 2, 1, 0], Some(0)),
            (&[1, 2, 1, 1, 0], Some(1)),
            (&[1, 2, 1, 0, 0], Some(2)),
            (&[0, 1, 1, 0, 1], Some(1)),
            (&[1, 0, 1, 0, 1], Some(2)),
            (&[2, 0, 0, 0, 2], Some(4)),
            (&[1, 1, 0, 0, 0], None),
            (&[4], Some(0)),
            (&[2, 2], Some(2)),
            (&[1, 0, 0, 0, 0, 0, 1, 1], Some(5)),
            (&[8, 6, 0, 0, 0, 0, 0, 1], Some(5)),
            (&[8, 7, 0, 0, 0, 0, 0, 1], Some(0)),
        ];
        for (counts, steps) in cases {
            assert_eq!(lines(counts).map(|lines| Bill(&lines).due()[0] / 4), steps, "{counts:?}");
        }
    }

    #[test]
    fn each_tariff_charges_the_cheapest_way_to_counts_that_could_vanish() {
        let all = (0..7_u32.pow(5)).map(|n| from_fn::<u8, 5, _>(|x| (n / 7_u32.pow(x as u32) % 7) as u8));
        let sixes: Vec<_> = all.filter(|counts| counts.iter().sum::<u8>() == 6).collect();
        let ends: Vec<_> = sixes.iter().filter(|counts| can_vanish(&counts[..], 0, 0, 0)).collect();
        let toll = |from: &[u8; 5], to: &[u8; 5], tariff: usize| -> i8 {
            let crossing = |border: usize| {
                let [before, after] = [from, to].map(|counts| counts[..=border].iter().sum::<u8>());
                let rightwards = TARIFFS[border][tariff];
                before.abs_diff(after) as i8
                    * if before > after { rightwards } else { ROUND_TRIP - rightwards }
            };
            (0..4).map(crossing).sum()
        };
        let cheapest = |from: &[u8; 5]| -> Tolls {
            from_fn(|tariff| ends.iter().map(|to| toll(from, to, tariff)).min().unwrap())
        };
        for counts in &sixes {
            let (bill, before) = (Bill(&lines(counts).unwrap()), cheapest(counts));
            assert_eq!(*bill.due(), before, "{counts:?}");
            for (border, direction) in (0..8).map(|n| (n / 2, n % 2)).filter(|(b, d)| counts[b + d] > 0) {
                let mut crossed = *counts;
                crossed[border + direction] -= 1;
                crossed[border + 1 - direction] += 1;
                let added = bill.added_by(Crossing { border, is_leftwards: direction == 1 });
                assert_eq!(from_fn(|at| before[at] + added[at]), cheapest(&crossed));
            }
        }
    }
}

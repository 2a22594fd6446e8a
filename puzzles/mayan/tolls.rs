//! The tolls that one colour must pay, crossing between columns, before all its blocks could vanish.
//!
//! A table for each number of blocks is built when first needed, and kept. Together they take up to
//! 2 MiB for five columns, and 7 MiB for eight.

use std::array::from_fn;
use std::sync::OnceLock;

use super::LONGEST_SIDE;
use super::spread::{Crossing, Spread};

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

/// Tables for more would take eight columns past what a memory budget leaves for the program.
const MOST_BLOCKS: usize = 14;
/// A table of up to so many spreads holds whole bills, as it does for any colour in five columns.
const MOST_BILLS: usize = 1 << 12;

/// The lines of a [`Bill`]. A narrower board uses the first few.
pub(super) type Lines = [Tolls; 2 * LONGEST_SIDE];

/// What a colour has yet to pay, and then what each crossing would add to that.
#[derive(Clone, Copy)]
pub(super) struct Bill<'a>(&'a Lines);

impl<'a> Bill<'a> {
    pub const NOTHING: Self = Self(&[[0; 16]; 2 * LONGEST_SIDE]);

    /// `None` for one or two blocks, which can never vanish. More than [`MOST_BLOCKS`] are taken to pay
    /// nothing. A bill that no table holds is written in `blank`.
    #[inline(always)]
    pub fn of(blocks: u64, columns: u8, blank: &'a mut Option<Lines>) -> Option<Self> {
        static TABLES: [[OnceLock<Table>; MOST_BLOCKS + 1]; LONGEST_SIDE] =
            [const { [const { OnceLock::new() }; MOST_BLOCKS + 1] }; LONGEST_SIDE];
        let borders = usize::from(columns - 1) % LONGEST_SIDE;
        let spread = Spread::of(blocks);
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
        &self.0[line_of(crossing)]
    }
}

#[inline(always)]
fn line_of(Crossing { border, is_leftwards }: Crossing) -> usize {
    (1 + 2 * border + usize::from(is_leftwards)) % (2 * LONGEST_SIDE)
}

fn tolls_of(Crossing { border, is_leftwards }: Crossing, borders: usize) -> Tolls {
    TARIFFS[(4 * border + 2) / borders].map(|toll| if is_leftwards { ROUND_TRIP - toll } else { toll })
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
        let spreads: Vec<_> = Spread::all(blocks, borders).collect();
        let at_once = |spread: &Spread| [if spread.could_vanish(borders) { 0 } else { i8::MAX }; 16];
        let mut due: Vec<_> = spreads.iter().map(at_once).collect();
        for is_leftwards in [false, true] {
            let crossings = (0..borders).map(|border| Crossing { border, is_leftwards });
            let tolls: Vec<_> = crossings.map(|crossing| tolls_of(crossing, borders)).collect();
            for at in (0..spreads.len()).map(|at| if is_leftwards { spreads.len() - 1 - at } else { at }) {
                let cheaper = |least: Tolls, (crossing, to): (Crossing, usize)| {
                    let (toll, rest) = (tolls[crossing.border], due[to]);
                    from_fn(|tariff| least[tariff].min(rest[tariff].saturating_add(toll[tariff])))
                };
                due[at] = spreads[at].crossings(at, borders, is_leftwards).fold(due[at], cheaper);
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
                lines[line_of(crossing)] = from_fn(|tariff| after[tariff] - before[tariff]);
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocks(counts: &[u8]) -> u64 {
        counts.iter().rfold(0, |blocks, &count| blocks << 8 | ((1 << count) - 1))
    }

    fn lines(counts: &[u8]) -> Option<Lines> {
        Bill::of(blocks(counts), counts.len() as u8, &mut None).map(|bill| *bill.0)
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
            (&[8, 5, 0, 0, 0, 0, 0, 1], Some(5)),
            (&[8, 6, 0, 0, 0, 0, 0, 1], Some(0)),
        ];
        for (counts, steps) in cases {
            assert_eq!(lines(counts).map(|lines| Bill(&lines).due()[0] / 4), steps, "{counts:?}");
        }
    }

    #[test]
    fn each_tariff_charges_the_cheapest_way_to_counts_that_could_vanish() {
        let all = (0..7_u32.pow(5)).map(|n| from_fn::<u8, 5, _>(|x| (n / 7_u32.pow(x as u32) % 7) as u8));
        let sixes: Vec<_> = all.filter(|counts| counts.iter().sum::<u8>() == 6).collect();
        let ends: Vec<_> =
            sixes.iter().filter(|counts| Spread::of(blocks(&counts[..])).could_vanish(4)).collect();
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

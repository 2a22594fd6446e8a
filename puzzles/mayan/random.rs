//! Solvable levels, built backwards from the empty board: few random boards have a solution.

use smallvec::SmallVec;
use statewalk::Puzzle;
use statewalk::level::Dice;

use super::board::{self, Board};
use super::{COLOURS, LONGEST_SIDE, Mayan, Position};

/// How often each part of a step is tried before it is given up.
const TRIES: usize = 200;

/// What the user wants a random level to hold.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wishes {
    pub blocks: Option<usize>,
    pub colours: Option<usize>,
}

/// One attempt at a level.
struct Recipe {
    moves: u8,
    blocks: usize,
    palette: Vec<u8>,
    /// Whether to pile blocks up to the top row, which they seldom reach by chance.
    is_towering: bool,
}

/// Blocks of one colour that vanish together.
#[derive(Clone, Copy)]
struct Group {
    colour: u8,
    len: usize,
    /// Two runs that share a block, as an L, a T or a cross, rather than one.
    is_bent: bool,
}

type Column = SmallVec<u8, LONGEST_SIDE>;
type Columns = SmallVec<Column, LONGEST_SIDE>;

fn board_of(columns: &Columns) -> Board {
    Board::from_columns(columns.iter().map(Column::as_slice))
}

impl Wishes {
    /// A board that some `moves` moves clear, unless the wishes are too hard to meet.
    pub fn board(&self, rules: &Mayan, moves: u8, dice: &mut Dice) -> Option<Board> {
        let room = usize::from(rules.columns * rules.rows) * 6 / 7;
        let least = 3 * self.colours.unwrap_or(1);
        let most = (4 + 5 * usize::from(moves)).min(room).max(least);
        let towering_tries = if dice.one_in(3) { TRIES / 4 } else { 0 };
        (0..TRIES).filter(|_| moves > 0).find_map(|tried| {
            let blocks = self.blocks.unwrap_or_else(|| dice.roll(least..=most));
            let mut palette: Vec<_> = (1..=self.colours.unwrap_or(COLOURS) as u8).collect();
            dice.shuffle(&mut palette);
            let usual_colours = blocks.div_ceil(9).min(COLOURS)..=(blocks / 3).min(COLOURS);
            palette.truncate(self.colours.unwrap_or_else(|| dice.roll(usual_colours)));
            Recipe { moves, blocks, palette, is_towering: tried < towering_tries }.bake(rules, dice)
        })
    }
}

impl Recipe {
    /// It may fail by chance.
    fn bake(&self, rules: &Mayan, dice: &mut Dice) -> Option<Board> {
        let groups = self.groups(dice)?;
        // The last move of a solution clears something; the other groups go to any move.
        let mut cleared_by: Vec<_> = (0..groups.len())
            .map(|group| if group == 0 { 0 } else { dice.roll(0..=usize::from(self.moves) - 1) })
            .collect();
        cleared_by.sort_unstable();

        let mut columns: Columns = (0..rules.columns).map(|_| Column::new()).collect();
        let mut rest = &groups[..];
        for step in 0..self.moves.into() {
            let groups = rest.split_off(..cleared_by.iter().filter(|&&by| by == step).count())?;
            columns = (0..TRIES / 10).find_map(|_| self.step_back(rules, &columns, groups, dice))?;
        }
        let reaches_top = columns.iter().any(|column| column.len() == usize::from(rules.rows));
        (reaches_top || !self.is_towering).then(|| board_of(&columns))
    }

    /// The blocks in groups of three to five. Each colour gets one group before any gets two.
    fn groups(&self, dice: &mut Dice) -> Option<Vec<Group>> {
        let most = self.blocks / 3;
        let count = dice.roll(self.blocks.div_ceil(5).max(self.palette.len()).min(most)..=most);
        let mut spare = self.blocks - 3 * count;
        let group = |number: usize| {
            let colour = *self.palette.get(number).or_else(|| dice.pick(&self.palette))?;
            let extra = dice.roll(spare.saturating_sub(2 * (count - 1 - number))..=spare.min(2));
            spare -= extra;
            Some(Group { colour, len: 3 + extra, is_bent: extra == 2 && !dice.one_in(4) })
        };
        let mut groups = (0..count).map(group).collect::<Option<Vec<_>>>()?;
        dice.shuffle(&mut groups);
        Some(groups)
    }

    /// A board from which one move leads to `after`, clearing `groups` in a cascade.
    fn step_back(
        &self,
        rules: &Mayan,
        after: &Columns,
        groups: &[Group],
        dice: &mut Dice,
    ) -> Option<Columns> {
        let mut columns = after.clone();
        for &group in groups {
            columns = (0..TRIES).find_map(|_| self.with_group(rules, &columns, group, dice))?;
        }
        let target = board_of(after);
        (0..TRIES).find_map(|_| {
            let before = self.undragged(rules, &columns, dice)?;
            let position = Position { board: board_of(&before), moves_left: 1 };
            let mut leads_there = false;
            if position.board.runs() == 0 {
                rules.successors(&position, &mut |_: super::Drag, child: Position| {
                    leads_there = leads_there || child.board == target
                });
            }
            leads_there.then_some(before)
        })
    }

    /// Wedges in a group, if no other block is then in a run.
    fn with_group(&self, rules: &Mayan, columns: &Columns, group: Group, dice: &mut Dice) -> Option<Columns> {
        // A group is a bar across, and a stem that goes up through one of its blocks.
        let width = match group.is_bent {
            true => 3,
            false if dice.one_in(if self.is_towering { 2 } else { 3 }) => 1,
            false => group.len,
        };
        let height = group.len + 1 - width;
        let stem = self.column(columns, dice);
        let left = stem.checked_sub(dice.roll(0..=width - 1))?;
        let foot = dice.roll(0..=columns[stem].len());
        let bar = foot + dice.roll(0..=height - 1);
        let (mut columns, mut cells) = (columns.clone(), 0);
        for x in left..left + width {
            for y in if x == stem { foot..foot + height } else { bar..bar + 1 } {
                let has_room = |column: &&mut Column| (y..rules.rows.into()).contains(&column.len());
                columns.get_mut(x).filter(has_room)?.insert(y, group.colour);
                cells |= 1 << board::cell(x as u8, y as u8);
            }
        }
        (board_of(&columns).runs() == cells).then_some(columns)
    }

    /// Swaps two blocks back, or lifts a column's top block back into the column beside it.
    fn undragged(&self, rules: &Mayan, columns: &Columns, dice: &mut Dice) -> Option<Columns> {
        let x = self.column(columns, dice);
        let beside = if dice.one_in(2) { x + 1 } else { x.checked_sub(1)? };
        let mut columns = columns.clone();
        let [far, near] = columns.get_disjoint_mut([x, beside]).ok()?;
        let reaches_top = self.is_towering && far.len() + 1 == usize::from(rules.rows) && !dice.one_in(4);
        let y = if reaches_top { far.len() } else { dice.roll(0..=far.len()) };
        if (reaches_top || dice.one_in(3)) && far.len() < rules.rows.into() {
            far.insert(y, near.pop()?);
        } else {
            std::mem::swap(near.get_mut(y)?, far.get_mut(y)?);
        }
        Some(columns)
    }

    /// A random column; in a tower, most likely the tallest.
    fn column(&self, columns: &Columns, dice: &mut Dice) -> usize {
        let draws = if self.is_towering { 4 } else { 1 };
        let drawn = (0..draws).map(|_| dice.roll(0..=columns.len() - 1));
        drawn.max_by_key(|&x| columns[x].len()).expect("there is a draw")
    }
}

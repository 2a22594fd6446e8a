//! Levels in the judge's format, and their pictures.

use statewalk::Solution;
use statewalk::level::{
    About, Cell, Claim, Colour, Dice, Format, Level, LevelError, Line, Picture, Text, dimensions,
};

use super::board::{self, Board};
use super::gravity::fall;
use super::random::Wishes;
use super::{COLOURS, Drag, LONGEST_SIDE, Mayan, Position};

/// The most moves that a level may ask for.
const MOST_MOVES: usize = 200;

/// Reads the judge's format.
#[derive(Clone, Copy, Debug, Default)]
pub struct MayanFormat {
    rules: Mayan,
    wishes: Wishes,
}

impl MayanFormat {
    /// Reads levels to be played by these rules.
    pub fn new(rules: Mayan) -> Self {
        Self { rules, ..Self::default() }
    }

    fn layout(&self) -> String {
        let columns = self.rules.columns;
        format!(
            "a level is the number of moves, then {columns} lines, each a column's colours from the bottom up and then 0"
        )
    }

    /// The numbers of each line. A level on one line is cut after the first number and after each 0.
    fn records<'a>(&self, text: &Text<'a>) -> Result<Vec<(Line<'a>, Vec<usize>)>, LevelError> {
        let lines = text.numeric_lines().take(LONGEST_SIDE + 2);
        let records =
            lines.map(|line| Ok((line, line.numbers("a whole number")?))).collect::<Result<Vec<_>, _>>()?;
        let [(line, numbers)] = &records[..] else { return Ok(records) };
        let (moves, columns) = numbers.split_at(1);
        let parts = std::iter::once(moves).chain(columns.split_inclusive(|&number| number == 0));
        Ok(parts.take(LONGEST_SIDE + 2).map(|part| (*line, part.to_vec())).collect())
    }

    fn column(&self, x: usize, numbers: &[usize]) -> Result<Vec<u8>, String> {
        let (height, rows) = (numbers.iter().take_while(|&&number| number != 0).count(), self.rules.rows);
        match numbers.iter().find(|&&colour| colour > COLOURS) {
            Some(colour) => Err(format!("there is no colour {colour}; they go from 1 to {COLOURS}")),
            None if height == numbers.len() => Err(format!("column {x} lacks its closing 0")),
            None if height + 1 < numbers.len() => Err(format!("column {x} goes on after its 0")),
            None if height > rows.into() => {
                Err(format!("column {x} has {height} blocks, but the board is {rows} high"))
            }
            None => Ok(numbers[..height].iter().map(|&colour| colour as u8).collect()),
        }
    }

    fn picture(&self, board: &Board, vanishing: u64) -> Picture {
        Picture::new(self.rules.rows.into(), self.rules.columns.into(), |row, x| {
            let cell = board::cell(x as u8, self.rules.rows - 1 - row as u8);
            match board.colour(cell) {
                0 => Cell::EMPTY,
                colour if vanishing >> cell & 1 == 1 => Cell::new('*', Colour::Hue(colour - 1)),
                colour => Cell::new(colour, Colour::Hue(colour - 1)),
            }
        })
    }
}

impl Format for MayanFormat {
    type Puzzle = Mayan;

    fn about(&self) -> About {
        let layout = "The number of moves n, then a line for each of the five columns: its colours (1 to 10) from the \
                      bottom up, then 0. A move is X Y G: drag the block in column X and row Y, both from 0, right \
                      (G = 1) or left (G = -1). The answer is exactly n moves, or -1.";
        About::new(
            "mayan",
            "The Mayan Puzzle (NOIP 2011): clear the board in exactly n moves",
            layout,
            "2\n1 0\n1 2 0\n2 2 0\n0\n1 0\n",
        )
        .no_solution("-1")
        .option("shortest", "", "Find the fewest moves up to n, instead of exactly n")
        .option("size", "COLUMNSxROWS", "The size of the board, up to 8x8 [default: 5x7]")
        .option("blocks", "N", "The blocks in a random level")
        .option("colours", "N", "The colours in a random level")
    }

    fn set_option(&mut self, name: &str, value: &str) -> Result<(), String> {
        let within = |least, most| {
            value.parse().ok().filter(|n| (least..=most).contains(n)).ok_or_else(|| match least <= most {
                true => format!("it goes from {least} to {most}"),
                false => "the board is too small for a run".into(),
            })
        };
        match name {
            "shortest" => self.rules = self.rules.ending_early(),
            "size" => {
                let sized = dimensions(value).and_then(|(columns, rows)| self.rules.with_size(columns, rows));
                self.rules = sized.ok_or(format!("it goes from 1x1 to {LONGEST_SIDE}x{LONGEST_SIDE}"))?;
            }
            "blocks" => {
                self.wishes.blocks = Some(within(3, usize::from(self.rules.columns * self.rules.rows))?)
            }
            _ => {
                self.wishes.colours =
                    Some(within(1, self.wishes.blocks.map_or(COLOURS, |blocks| COLOURS.min(blocks / 3)))?)
            }
        }
        Ok(())
    }

    fn read(&self, text: &Text) -> Result<Level<Mayan>, LevelError> {
        let records = self.records(text)?;
        let ((first, moves), rest) = records
            .split_first()
            .ok_or_else(|| text.error(format_args!("there is no level here; {}", self.layout())))?;
        let moves_left = match moves[..] {
            [moves @ ..=MOST_MOVES] => moves as u64,
            [moves] => {
                return Err(
                    first.error(format_args!("{moves} moves are too many; the limit is {MOST_MOVES}"))
                );
            }
            _ => return Err(first.error(format_args!("the number of moves is missing; {}", self.layout()))),
        };
        let wanted = usize::from(self.rules.columns);
        let read = |(x, (line, numbers)): (_, &(Line, Vec<_>))| {
            self.column(x, numbers).map_err(|cause| line.error(cause))
        };
        let columns = rest.iter().take(wanted).enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
        if let Some((line, _)) = rest.get(wanted) {
            return Err(line.error(format_args!("text is left over after the level's {wanted} columns")));
        }
        if columns.len() < wanted {
            let last = rest.last().map_or(first, |(line, _)| line);
            return Err(last.error(format_args!(
                "the level ends after {} columns; {}",
                columns.len(),
                self.layout()
            )));
        }
        let board = Board::from_columns(columns.iter().map(Vec::as_slice));
        let run: Vec<_> =
            board::cells(board.runs()).map(|cell| format!("({}, {})", cell / 8, cell % 8)).collect();
        if !run.is_empty() {
            let (line, _) = &rest[board.runs().trailing_zeros() as usize / 8];
            return Err(
                line.error(format_args!("the level starts with a run, at (column, row) {}", run.join(" ")))
            );
        }
        Ok(Level { puzzle: self.rules, start: Position { board, moves_left } })
    }

    fn print(&self, rules: &Mayan, position: &Position) -> String {
        let column =
            |x| position.board.column(x).map(|colour| format!("{colour} ")).collect::<String>() + "0\n";
        format!("{}\n{}", position.moves_left, (0..rules.columns).map(column).collect::<String>())
    }

    fn write_move(&self, _: &Mayan, Drag { x, y, direction }: &Drag) -> String {
        format!("{x} {y} {direction}")
    }

    fn read_move(&self, rules: &Mayan, position: &Position, words: &str) -> Result<Drag, String> {
        let numbers: Option<Vec<i8>> = words.split(' ').map(|word| word.parse().ok()).collect();
        let Some(&[x @ 0..8, y @ 0..8, direction @ (1 | -1)]) = numbers.as_deref() else {
            return Err("a move is a column, a row and then 1 or -1".into());
        };
        let drag = Drag { x: x as u8, y: y as u8, direction };
        let has_block = |cell| position.board.colour(cell) != 0;
        if position.moves_left == 0 {
            Err("no moves are left".into())
        } else if !has_block(drag.cells().0) {
            Err(format!("there is no block in column {x}, row {y}"))
        } else if !(0..rules.columns as i8).contains(&(x + direction)) {
            Err("the block would leave the board".into())
        } else if direction == -1 && has_block(drag.cells().1) {
            Ok(Drag { x: drag.x - 1, direction: 1, ..drag })
        } else {
            Ok(drag)
        }
    }

    fn write_answer(&self, rules: &Mayan, solution: &Solution<Mayan>) -> String {
        solution.moves().iter().map(|drag| self.write_move(rules, drag) + "\n").collect()
    }

    fn read_answer(&self, _: &Level<Mayan>, text: &Text) -> Result<Claim, LevelError> {
        Ok(Claim::read(text, 3))
    }

    fn draw(&self, _: &Mayan, position: &Position) -> Picture {
        self.picture(&position.board, 0)
    }

    fn frames(&self, _: &Mayan, position: &Position, drag: &Drag) -> Vec<Picture> {
        let (from, to) = drag.cells();
        let mut board = position.board.swapped(from, to);
        let mut frames = Vec::new();
        loop {
            frames.push(self.picture(&board, 0));
            board = fall(board, board.blocks());
            frames.push(self.picture(&board, 0));
            let runs = board.runs();
            if runs == 0 {
                frames.dedup();
                frames.pop();
                return frames;
            }
            frames.push(self.picture(&board, runs));
            board = Board(board.0.map(|plane| plane & !runs));
        }
    }

    fn random(&self, dice: &mut Dice, moves: usize) -> Level<Mayan> {
        let moves = moves.min(MOST_MOVES) as u8;
        let board = self.wishes.board(&self.rules, moves, dice);
        // A move too many or too few makes some levels unsolvable, and others hard in a new way.
        let moves_left = if dice.one_in(6) {
            (moves + dice.roll(0..=2) as u8).clamp(2, MOST_MOVES as u8 + 1) - 1
        } else {
            moves
        };
        Level {
            puzzle: self.rules,
            start: Position { board: board.unwrap_or_default(), moves_left: moves_left.into() },
        }
    }

    fn unpadded(&self, rules: &Mayan) -> Option<Mayan> {
        Some(rules.ending_early())
    }
}

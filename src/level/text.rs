//! The reader of levels as people type them.
//!
//! It passes over what cannot change a level (line ends, blank lines, comments, separators, a
//! title) and refuses, with a line and a cause, whatever it would have to guess.

use std::fmt::Display;

use smallvec::SmallVec;

pub(super) const NO_LEVEL: &str = "there is no level here";
pub(super) const PARTED_ROWS: &str = "a blank line parts the rows here; a file holds one board";

/// Why a level was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct LevelError {
    line: usize,
    cause: String,
    is_too_large: bool,
}

impl LevelError {
    /// A fault on a line, counted from 1.
    pub fn new(line: usize, cause: impl Display) -> Self {
        Self { line, cause: cause.to_string(), is_too_large: false }
    }

    /// Marks the level as only too large for this format, so that a roomier one may take it.
    pub fn too_large(self) -> Self {
        Self { is_too_large: true, ..self }
    }

    /// Whether [`too_large`](Self::too_large) marked it.
    pub fn is_too_large(&self) -> bool {
        self.is_too_large
    }
}

#[inline]
fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

/// The text of one level.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    text: &'a str,
    /// The number of its line, if it comes from a batch.
    batch_line: Option<usize>,
}

/// A line that is neither blank nor a comment.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub(super) text: &'a str,
    pub(super) number: usize,
    blanks_before: usize,
    follows_comment: bool,
}

/// A rectangle of cells.
#[derive(Clone, Debug)]
pub struct Grid<T> {
    pub(super) cells: SmallVec<T, 64>,
    pub(super) columns: usize,
    pub(super) lines: SmallVec<usize, 8>,
}

impl<'a> Text<'a> {
    /// A whole file.
    pub fn new(text: &'a str) -> Self {
        Self { text, batch_line: None }
    }

    /// Line `number` of a batch, in which `/` stands for a line break.
    pub fn batch_line(text: &'a str, number: usize) -> Self {
        Self { text, batch_line: Some(number) }
    }

    /// Whether this is a line of a batch with no `/`, as each row of an ordinary board would be.
    pub fn is_lone_row(&self) -> bool {
        self.batch_line.is_some() && !self.text.contains('/')
    }

    /// Whether this is a line of a batch whose closing `/` says that its rows are as written.
    pub fn is_closed(&self) -> bool {
        self.batch_line.is_some() && self.text.trim_end().ends_with('/')
    }

    /// A fault of the level as a whole.
    pub fn error(&self, cause: impl Display) -> LevelError {
        LevelError::new(self.lines().next().map_or(self.batch_line.unwrap_or(1), |line| line.number), cause)
    }

    /// Every line as it is written, without its end.
    #[inline]
    pub(super) fn raw_lines(&self) -> impl Iterator<Item = Line<'a>> + Clone + use<'a> {
        let (mut rest, batch_line, mut count) = (Some(self.text), self.batch_line, 0);
        std::iter::from_fn(move || {
            let all = rest?;
            let is_end =
                |byte| if batch_line.is_some() { byte == b'/' } else { byte == b'\n' || byte == b'\r' };
            let end = all.bytes().position(is_end).unwrap_or(all.len());
            rest = all.get(end + if all[end..].starts_with("\r\n") { 2 } else { 1 }..);
            count += 1;
            let number = batch_line.unwrap_or(count);
            Some(Line { text: &all[..end], number, blanks_before: 0, follows_comment: false })
        })
    }

    /// The lines that are neither blank nor comments.
    pub fn lines(&self) -> impl Iterator<Item = Line<'a>> + Clone + use<'a> {
        let mut lines = self.raw_lines();
        std::iter::from_fn(move || {
            let (mut blanks_before, mut follows_comment) = (0, false);
            loop {
                let Line { text, number, .. } = lines.next()?;
                let text = text.trim_matches(is_separator);
                match text.bytes().next() {
                    None => blanks_before += 1,
                    Some(b'#') => follows_comment = true,
                    _ => return Some(Line { text, number, blanks_before, follows_comment }),
                }
            }
        })
    }

    /// The lines of whole numbers, less a title above them.
    pub fn numeric_lines(&self) -> impl Iterator<Item = Line<'a>> + use<'a> {
        let mut lines = self.lines();
        let has_title = lines.next().is_some_and(|first| first.may_be_title(|c| c.is_ascii_digit()));
        self.lines().skip((has_title && lines.next().is_some()).into())
    }

    /// Rows in which each character but a separator is a cell. `expected` names the cells, for errors.
    /// If `#` or a space is a cell, use [`verbatim_grid`](Self::verbatim_grid).
    pub fn grid_of_characters<T>(
        &self,
        expected: &str,
        cell: impl Fn(char) -> Option<T>,
    ) -> Result<Grid<T>, LevelError> {
        let characters = |line: &Line<'a>| line.text.chars().filter(|&c| !is_separator(c));
        self.grid(
            |line| characters(line).count(),
            |c| cell(c).is_some(),
            |line, cells| {
                for c in characters(line) {
                    cells.push(cell(c).ok_or_else(|| line.unknown(c.encode_utf8(&mut [0; 4]), expected))?);
                }
                Ok(())
            },
        )
    }

    /// Rows in which each word is a cell. `expected` names the cells, for errors.
    pub fn grid_of_words<T>(
        &self,
        expected: &str,
        cell: impl Fn(&str) -> Option<T>,
    ) -> Result<Grid<T>, LevelError> {
        self.grid(
            |line| line.words().count(),
            |c| cell(c.encode_utf8(&mut [0; 4])).is_some(),
            |line, cells| {
                for word in line.words() {
                    cells.push(cell(word).ok_or_else(|| line.unknown(word, expected))?);
                }
                Ok(())
            },
        )
    }

    #[inline]
    fn grid<T>(
        &self,
        length: impl Fn(&Line<'a>) -> usize,
        is_cell: impl Fn(char) -> bool,
        read_row: impl Fn(&Line<'a>, &mut SmallVec<T, 64>) -> Result<(), LevelError>,
    ) -> Result<Grid<T>, LevelError> {
        let mut lines = self.lines();
        let mut first = lines.next().ok_or_else(|| self.error(NO_LEVEL))?;
        let is_unlike = |row: Line<'a>| length(&row) != length(&first) && !first.is_damaged(&row, &is_cell);
        if first.may_be_title(&is_cell) && lines.clone().next().is_some_and(is_unlike) {
            first = lines.next().expect("it was just seen");
        }
        let mut grid = Grid { cells: SmallVec::new(), columns: 0, lines: SmallVec::inline([first.number]) };
        read_row(&first, &mut grid.cells)?;
        grid.columns = grid.cells.len();
        let (mut spacing, mut after_square) = (None, None);
        for line in lines {
            let before = grid.cells.len();
            read_row(&line, &mut grid.cells)?;
            let (found, columns) = (grid.cells.len() - before, grid.columns);
            if found != columns {
                return Err(
                    line.error(format_args!("this row has {found} cells, but the first has {columns}"))
                );
            }
            if *spacing.get_or_insert(line.blanks_before) != line.blanks_before {
                return Err(line.error(PARTED_ROWS));
            }
            if line.follows_comment && columns > 1 && grid.rows() == columns {
                after_square = Some(line);
            }
            grid.lines.push(line.number);
        }
        match after_square {
            Some(line) if grid.rows().is_multiple_of(grid.columns) => {
                Err(line.error("a second board seems to start here; a file holds one"))
            }
            _ => Ok(grid),
        }
    }
}

impl<'a> Line<'a> {
    /// What stands between spaces, tabs, commas and semicolons.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.split(is_separator).filter(|word| !word.is_empty())
    }

    /// The words as whole numbers. `expected` names them, for errors.
    pub fn numbers(&self, expected: &str) -> Result<Vec<usize>, LevelError> {
        self.words().map(|word| word.parse().map_err(|_| self.unknown(word, expected))).collect()
    }

    /// One of its words as a text of its own, for a level that stands among other fields.
    pub fn part(&self, word: &'a str) -> Text<'a> {
        Text::batch_line(word, self.number)
    }

    /// A fault on this line.
    pub fn error(&self, cause: impl Display) -> LevelError {
        LevelError::new(self.number, cause)
    }

    /// Quotes the word with its control characters escaped, so that it is safe on a terminal.
    #[cold]
    pub(super) fn unknown(&self, word: &str, expected: &str) -> LevelError {
        let shown: String = word.chars().take(24).collect();
        let more = if shown.len() < word.len() { "..." } else { "" };
        let advice = if word.contains('/') { "; a / stands for a line break only with --batch" } else { "" };
        self.error(format_args!("expected {expected}, found {shown:?}{more}{advice}"))
    }

    /// Whether most of its characters are not cells, and no more than half of its words are.
    #[inline]
    fn may_be_title(&self, is_cell: impl Fn(char) -> bool) -> bool {
        let marks = self.text.chars().filter(|&c| !is_separator(c));
        marks.map(|c| if is_cell(c) { -1 } else { 1 }).sum::<i64>() > 0
            && 2 * self.words_of_cells(is_cell) <= self.words().count()
    }

    /// Whether it is a row like `row` with some cells spoilt, as `NaN,1` is.
    #[cold]
    fn is_damaged(&self, row: &Self, is_cell: impl Fn(char) -> bool) -> bool {
        self.words().count() == row.words().count() && 2 * self.words_of_cells(is_cell) >= row.words().count()
    }

    #[cold]
    fn words_of_cells(&self, is_cell: impl Fn(char) -> bool) -> usize {
        self.words().filter(|word| word.chars().all(&is_cell)).count()
    }
}

impl<T> Grid<T> {
    /// The cells, row by row.
    pub fn cells(&self) -> &[T] {
        &self.cells
    }

    /// How many rows there are: at least one.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// How many cells each row has: at least one.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// A fault at a position of [`cells`](Self::cells).
    pub fn error(&self, cell: usize, cause: impl Display) -> LevelError {
        LevelError::new(self.lines[(cell / self.columns).min(self.rows() - 1)], cause)
    }
}

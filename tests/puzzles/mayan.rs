//! The Mayan Puzzle.

use proptest::collection::vec;
use proptest::prelude::*;
use statewalk::level::{Dice, Format, Level, Text};
use statewalk::puzzles::mayan::{self, MayanFormat};
use statewalk::{Bound, DEAD, Puzzle};

use crate::compare::{first_answer, move_by_move, move_counts, walks};
use crate::reference::mayan::Mayan;
use crate::seeded::seeded;

/// The sample of NOIP 2011.
const SAMPLE: &str = "3\n1 0\n2 1 0\n2 3 4 0\n3 1 0\n2 4 3 4 0\n";

fn format(columns: usize, rows: usize, shortest: bool) -> MayanFormat {
    let rules = mayan::Mayan::default().with_size(columns, rows).unwrap();
    MayanFormat::new(if shortest { rules.ending_early() } else { rules })
}

/// Stacks the blocks, less each that would complete a run. Three colours make many cascades.
fn level(moves: usize, rows: usize, least_colour: u8, offered: &[Vec<u8>]) -> String {
    let (mut columns, mut text) = (Vec::<Vec<u8>>::new(), format!("{moves}\n"));
    for offered in offered {
        let mut column = Vec::new();
        for colour in offered.iter().map(|shade| least_colour + shade) {
            let beside = columns.iter().rev().take(2).filter(|left| left.get(column.len()) == Some(&colour));
            if column.len() < rows && beside.count() < 2 && !column.ends_with(&[colour; 2]) {
                column.push(colour);
                text += &format!("{colour} ");
            }
        }
        columns.push(column);
        text += "0\n";
    }
    text
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_size_plays_as_the_model(
        offered in vec(vec(0..3_u8, 0..14), 1..=8),
        rows in prop_oneof![1..=8_usize, 7..=8_usize],
        least_colour in 1..=8_u8,
        moves in 0..25_usize,
        shortest: bool,
        walk in walks(25),
    ) {
        let model = Mayan::parse(&level(moves, rows, least_colour, &offered), rows, shortest);
        move_by_move(&format(offered.len(), rows, shortest), model, &walk);
    }

    #[test]
    fn a_shortlist_has_every_move_that_the_bound_would_allow(
        offered in vec(vec(0..4_u8, 0..7), 1..=8),
        allowance in 0..7_u64,
    ) {
        let text = level(20, 8, 1, &offered);
        let Level { puzzle, start } = format(offered.len(), 8, true).read(&Text::new(&text)).unwrap();
        let (bound, mut moves, mut listed) = (puzzle.bound().unwrap(), Vec::new(), Vec::new());
        let memo = bound.memo(&start);
        puzzle.moves(&start, &mut moves);
        bound.shortlist(&start, &memo, allowance, &mut listed);
        for drag in moves.iter().filter(|drag| !listed.contains(drag)) {
            prop_assert!(bound.estimate(&puzzle.apply(&start, drag), &memo) > allowance, "{drag:?}");
        }
    }
}

/// Random boards are nearly never solvable, so these come from the plugin's own generator.
#[test]
fn every_engine_gives_the_first_answer() {
    let mut dice = Dice::new(2011);
    let mut lengths = Vec::new();
    for _ in 0..200 {
        let (columns, rows) = *dice.pick(&[(5, 7), (5, 7), (8, 8), (3, 8), (8, 2), (4, 4)]).unwrap();
        let (shortest, moves) = (dice.one_in(2), dice.roll(1..=3));
        let format = format(columns, rows, shortest);
        let mut level = format.random(&mut dice, moves);
        // With a move too few, many have no solution.
        level.start.moves_left -= u64::from(dice.one_in(3));
        let model = Mayan::parse(&format.print(&level.puzzle, &level.start), rows, shortest);
        lengths.extend(first_answer(&format, &model).map(|answer| answer.map(|moves| moves.len())));
    }
    for length in [None, Some(1), Some(2), Some(3)] {
        assert!(lengths.iter().filter(|&&found| found == length).count() >= 5, "few answers of {length:?}");
    }
}

#[test]
fn runs_may_share_blocks() {
    let model = Mayan::parse("1\n1 2 2 0\n2 1 1 0\n1 0\n1 0\n0\n", 7, false);
    assert_eq!(first_answer(&MayanFormat::default(), &model), Some(Some(vec!["0 0 1".into()])));
}

#[test]
fn no_number_of_moves_makes_a_position_dead() {
    let Level { puzzle, start } = MayanFormat::default().read(&Text::new(SAMPLE)).unwrap();
    let (bound, endless) = (puzzle.bound().unwrap(), mayan::Position { moves_left: u64::MAX, ..start });
    assert_ne!(bound.estimate(&endless, &bound.memo(&endless)), DEAD);
}

#[test]
fn move_counts_are_pinned() {
    assert_eq!(move_counts(&MayanFormat::default(), Mayan::parse(SAMPLE, 7, false)), [12, 138, 1525]);
}

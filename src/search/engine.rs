//! The trait that every search engine implements.

use std::borrow::Cow;

use super::{Outcome, Search, Solution, Solutions};
use crate::puzzle::Puzzle;

/// What makes one solution better than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// The fewest moves.
    Shortest,
    /// The least sum of [`Puzzle::cost`].
    Cheapest,
    /// Nothing: any solution will do.
    Any,
}

/// Why a question cannot be put to an engine: a missing hint, or a setting that it cannot honour.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unsupported(Cow<'static, str>);

impl Unsupported {
    /// Wraps a sentence that says what is missing, such as "enumerate needs a horizon".
    pub fn new(reason: impl Into<Cow<'static, str>>) -> Self {
        Self(reason.into())
    }
}

/// A way to search. The built-in ones are in [`engines`](crate::engines), and a puzzle can bring its
/// own through [`Puzzle::preferred_engine`].
///
/// An engine counts its work on a [`Search::meter`], covers its memory with a [`Search::lease`],
/// honours [`Search::max_depth`], and builds its outcome with [`Search::conclude`].
pub trait Engine<P: Puzzle>: Sync {
    /// The name that reports give and `--engine` takes.
    fn name(&self) -> &'static str;

    /// Whether, of several shortest solutions, it returns the first in move order.
    fn finds_first(&self) -> bool {
        true
    }

    /// Searches for a best solution from any of `starts`.
    fn solve(
        &self,
        puzzle: &P,
        starts: &[P::State],
        objective: Objective,
        search: &Search,
    ) -> Result<Outcome<Solution<P>>, Unsupported>;

    /// Counts and lists the shortest solutions, if the engine has its own way to. On `None`, the
    /// solver takes their length from [`solve`](Self::solve) and counts over keys.
    fn all_shortest<'p>(
        &self,
        _puzzle: &'p P,
        _starts: &[P::State],
        _search: &Search,
    ) -> Option<Outcome<Solutions<'p, P>>> {
        None
    }
}

macro_rules! forward_engine {
    ($($pointer:ty),*) => {$(
        impl<P: Puzzle, E: Engine<P> + ?Sized> Engine<P> for $pointer {
            fn name(&self) -> &'static str {
                (**self).name()
            }

            fn finds_first(&self) -> bool {
                (**self).finds_first()
            }

            fn solve(
                &self,
                puzzle: &P,
                starts: &[P::State],
                objective: Objective,
                search: &Search,
            ) -> Result<Outcome<Solution<P>>, Unsupported> {
                (**self).solve(puzzle, starts, objective, search)
            }

            fn all_shortest<'p>(
                &self,
                puzzle: &'p P,
                starts: &[P::State],
                search: &Search,
            ) -> Option<Outcome<Solutions<'p, P>>> {
                (**self).all_shortest(puzzle, starts, search)
            }
        }
    )*};
}

forward_engine!(&E, Box<E>);

impl<P: Puzzle> Engine<P> for ! {
    fn name(&self) -> &'static str {
        match *self {}
    }

    fn solve(
        &self,
        _: &P,
        _: &[P::State],
        _: Objective,
        _: &Search,
    ) -> Result<Outcome<Solution<P>>, Unsupported> {
        match *self {}
    }
}

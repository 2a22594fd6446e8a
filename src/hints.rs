//! The hints that are more than a number, each with its law.

use crate::puzzle::{Moves, Puzzle, Successors};

/// The estimate of a state from which no goal can be reached.
pub const DEAD: u64 = u64::MAX;

/// A lower bound on the distance to a goal. Any closure `|state: &State| -> u64` is one; implement
/// the trait to carry work from parent to child.
///
/// **Law:** an estimate is never above the true distance, and is [`DEAD`] only where no goal can be
/// reached. It need not be consistent.
pub trait Bound<P: Puzzle>: Send + Sync {
    /// What is known about a state that makes its estimate, and its children's, cheap.
    type Memo: Clone + Default + Send + Sync;

    /// Computes a memo from scratch.
    fn memo(&self, state: &P::State) -> Self::Memo;

    /// The bound for a state, given its memo.
    fn estimate(&self, state: &P::State, memo: &Self::Memo) -> u64;

    /// The child's memo from the parent's.
    ///
    /// **Law:** it gives the estimates that a fresh [`memo`](Self::memo) gives.
    #[inline(always)]
    fn update(&self, _parent: &P::State, _memo: &Self::Memo, _mv: &P::Move, child: &P::State) -> Self::Memo {
        self.memo(child)
    }

    /// A bound for the child that `mv` would make, so that a hopeless child is never built.
    #[inline(always)]
    fn preview(&self, _parent: &P::State, _memo: &Self::Memo, _mv: &P::Move) -> u64 {
        0
    }

    /// For a bound that can judge all moves at once: lists those whose children may be within
    /// `allowance` of a goal, and returns a bound for the other children. `None` lists nothing, and
    /// leaves the engine to judge each child.
    ///
    /// **Law:** the moves are legal and in move order. The bound is above `allowance`, and not above
    /// the true distance of any child that was left out.
    #[inline(always)]
    fn shortlist(
        &self,
        _parent: &P::State,
        _memo: &Self::Memo,
        _allowance: u64,
        _out: &mut impl Moves<P::Move>,
    ) -> Option<u64> {
        None
    }
}

impl<P: Puzzle, F: Fn(&P::State) -> u64 + Send + Sync> Bound<P> for F {
    type Memo = ();

    fn memo(&self, _: &P::State) {}

    #[inline(always)]
    fn estimate(&self, state: &P::State, (): &()) -> u64 {
        self(state)
    }
}

/// Rejects moves that need not be tried. Any closure
/// `|state: &State, last: Option<&Move>, next: &Move| -> bool` is one.
///
/// **Law:** from every start, each move of the first shortest solution is allowed.
pub trait Pruning<P: Puzzle>: Send + Sync {
    /// Whether to try `next` in `state`, which `last` led to.
    fn allows(&self, state: &P::State, last: Option<&P::Move>, next: &P::Move) -> bool;

    /// Whether *every* shortest solution survives, which lets counting use the rule. Where moves
    /// commute, a solution need only survive with its moves in move order.
    fn keeps_all(&self) -> bool {
        false
    }

    /// Offers the allowed moves. Override it to generate them without trying the others.
    ///
    /// **Law:** they are those that [`allows`](Self::allows) accepts, in move order.
    #[inline(always)]
    fn successors(&self, puzzle: &P, state: &P::State, last: Option<&P::Move>, out: &mut impl Successors<P>) {
        puzzle.successors(state, &mut Allowed { pruning: Some(self), state, last, out });
    }
}

impl<P: Puzzle, F: Fn(&P::State, Option<&P::Move>, &P::Move) -> bool + Send + Sync> Pruning<P> for F {
    #[inline(always)]
    fn allows(&self, state: &P::State, last: Option<&P::Move>, next: &P::Move) -> bool {
        self(state, last, next)
    }
}

/// Passes on the successors that a pruning rule allows.
pub(crate) struct Allowed<'a, P: Puzzle, R: ?Sized, S> {
    pub pruning: Option<&'a R>,
    pub state: &'a P::State,
    pub last: Option<&'a P::Move>,
    pub out: &'a mut S,
}

impl<P: Puzzle, R: Pruning<P> + ?Sized, S: Successors<P>> Successors<P> for Allowed<'_, P, R, S> {
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, child: impl FnOnce(&P::Move) -> P::State) {
        if self.pruning.is_none_or(|pruning| pruning.allows(self.state, self.last, &mv)) {
            self.out.offer(mv, child);
        }
    }
}

/// A dense numbering of keys. [`Permutations`](crate::Permutations) helps to write one.
///
/// **Law:** each key has one index of its own, below [`size`](Self::size). If the puzzle is
/// reversible, so is every state that [`unrank`](Self::unrank) gives, reachable or not.
pub trait Rank<P: Puzzle>: Send + Sync {
    /// One more than the greatest index.
    fn size(&self) -> u64;

    /// The index of a state.
    fn rank(&self, state: &P::State) -> u64;

    /// A state with this index, or `None` if no state has it.
    fn unrank(&self, index: u64) -> Option<P::State>;

    /// Must be `true` if symmetric states share an index: a census of states cannot use it then.
    fn merges_states(&self) -> bool {
        false
    }
}

/// Whether a hint's type shows at compile time that it is never there.
pub(crate) const fn is_absent<Hint>() -> bool {
    size_of::<Option<Hint>>() == 0
}

/// A hint that a puzzle lacks is `None::<!>`, so the code that would use it compiles to nothing.
impl<P: Puzzle> Bound<P> for ! {
    type Memo = ();

    fn memo(&self, _: &P::State) {}

    fn estimate(&self, _: &P::State, (): &()) -> u64 {
        match *self {}
    }
}

impl<P: Puzzle> Pruning<P> for ! {
    fn allows(&self, _: &P::State, _: Option<&P::Move>, _: &P::Move) -> bool {
        match *self {}
    }
}

impl<P: Puzzle> Rank<P> for ! {
    fn size(&self) -> u64 {
        match *self {}
    }

    fn rank(&self, _: &P::State) -> u64 {
        match *self {}
    }

    fn unrank(&self, _: u64) -> Option<P::State> {
        match *self {}
    }
}

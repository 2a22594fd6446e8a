//! A puzzle together with the hints that one search may soundly use.

use crate::hints::{Allowed, Bound, Pruning};
use crate::puzzle::{Applying, Puzzle, Successors};

/// Engines go through this, so that each is written once for puzzles with and without hints.
pub(crate) struct Walk<'p, P, B = !, R = !> {
    pub puzzle: &'p P,
    pub bound: Option<B>,
    pub pruning: Option<R>,
}

impl<'p, P: Puzzle> Walk<'p, P> {
    /// The rules alone.
    pub fn plain(puzzle: &'p P) -> Self {
        Self { puzzle, bound: None, pruning: None }
    }

    /// With the hints that keep the first shortest solution.
    #[inline]
    pub fn hinted(puzzle: &'p P) -> Walk<'p, P, impl Bound<P>, impl Pruning<P>> {
        Walk { puzzle, bound: puzzle.bound(), pruning: puzzle.pruning() }
    }
}

impl<P: Puzzle, B: Bound<P>, R: Pruning<P>> Walk<'_, P, B, R> {
    #[inline(always)]
    pub fn expand(&self, state: &P::State, last: Option<&P::Move>, out: &mut impl Successors<P>) {
        match &self.pruning {
            Some(pruning) => pruning.successors(self.puzzle, state, last, out),
            None => self.puzzle.successors(state, out),
        }
    }

    /// As [`expand`](Self::expand), through the bound's [`shortlist`](Bound::shortlist) if it has one.
    #[inline(always)]
    pub fn expand_shortlist(
        &self,
        (state, memo): (&P::State, &B::Memo),
        last: Option<&P::Move>,
        allowance: u64,
        out: &mut impl Successors<P>,
    ) -> Option<u64> {
        let out = &mut Allowed { pruning: self.pruning.as_ref(), state, last, out };
        self.bound.as_ref()?.shortlist(
            state,
            memo,
            allowance,
            &mut Applying { puzzle: self.puzzle, state, out },
        )
    }

    #[inline(always)]
    pub fn memo(&self, state: &P::State) -> B::Memo {
        self.bound.as_ref().map(|bound| bound.memo(state)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn estimate(&self, state: &P::State, memo: &B::Memo) -> u64 {
        self.bound.as_ref().map_or(0, |bound| bound.estimate(state, memo))
    }

    pub fn fresh_estimate(&self, state: &P::State) -> u64 {
        self.estimate(state, &self.memo(state))
    }

    #[inline(always)]
    pub fn preview(&self, (parent, memo): (&P::State, &B::Memo), mv: &P::Move) -> u64 {
        self.bound.as_ref().map_or(0, |bound| bound.preview(parent, memo, mv))
    }

    #[inline(always)]
    pub fn update(&self, (parent, memo): (&P::State, &B::Memo), mv: &P::Move, child: &P::State) -> B::Memo {
        self.bound.as_ref().map(|bound| bound.update(parent, memo, mv, child)).unwrap_or_default()
    }

    /// Builds a child with its memo and estimate. If the bound's preview is already above
    /// `allowance`, returns that instead.
    #[inline(always)]
    pub fn child(
        &self,
        parent: (&P::State, &B::Memo),
        mv: &P::Move,
        allowance: u64,
        build: impl FnOnce(&P::Move) -> P::State,
    ) -> Result<(P::State, B::Memo, u64), u64> {
        let preview = self.preview(parent, mv);
        if preview > allowance {
            return Err(preview);
        }
        let child = build(mv);
        let Some(bound) = &self.bound else { return Ok((child, B::Memo::default(), 0)) };
        let memo = bound.update(parent.0, parent.1, mv, &child);
        let estimate = bound.estimate(&child, &memo);
        Ok((child, memo, estimate))
    }

    /// The [`child`](Self::child) alone, or its estimate if that is above `allowance`.
    #[inline(always)]
    pub fn child_within(
        &self,
        parent: (&P::State, &B::Memo),
        mv: &P::Move,
        allowance: u64,
        build: impl FnOnce(&P::Move) -> P::State,
    ) -> Result<P::State, u64> {
        let (child, _, estimate) = self.child(parent, mv, allowance, build)?;
        if estimate <= allowance { Ok(child) } else { Err(estimate) }
    }
}

/// Shows a function each move, and builds no child.
pub(crate) struct MovesOnly<F>(pub F);

impl<P: Puzzle, F: FnMut(P::Move)> Successors<P> for MovesOnly<F> {
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, _: impl FnOnce(&P::Move) -> P::State) {
        self.0(mv);
    }
}

//! A puzzle together with the hints that one search may soundly use.

use crate::hints::{Allowed, Bound, DEAD, Pruning};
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

    /// The estimate of a child.
    ///
    /// Callers build it themselves. In a `Result`, a state of bytes would overlap the error and be copied in pieces, each
    /// of which stalls the processor.
    #[inline(always)]
    pub fn appraise(&self, parent: (&P::State, &B::Memo), mv: &P::Move, child: &P::State) -> u64 {
        self.estimate(child, &self.update(parent, mv, child))
    }
}

/// Turns away the children whose estimates are above an allowance, and remembers the least of those.
pub(crate) struct Cutoff {
    allowance: u64,
    pub least_cut: u64,
}

impl Cutoff {
    pub fn above(allowance: u64) -> Self {
        Self { allowance, least_cut: DEAD }
    }

    #[inline(always)]
    pub fn cuts(&mut self, estimate: u64) -> bool {
        if estimate > self.allowance {
            self.least_cut = estimate.min(self.least_cut);
        }
        estimate > self.allowance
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

//! A puzzle seen so that each of its paths is one solution to be counted.

use std::marker::PhantomData;

use crate::hints::{Bound, Pruning};
use crate::puzzle::{Moves, Puzzle, Successors};
use crate::search::{MovesOnly, Objective, Walk};

/// Where moves commute, only the ordering that follows the start's move list is a path here.
pub(super) struct Sequences<'p, P: Puzzle> {
    pub puzzle: &'p P,
    pub objective: Objective,
    pub roots: Vec<Place<P::State>>,
    /// Each start's moves, if reorderings are to be merged.
    orders: Option<Vec<Vec<P::Move>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place<S> {
    pub state: S,
    /// Which of the orders applies.
    start: u32,
    /// One more than the last move's position in that order.
    passed: u32,
}

/// Symmetry does not respect an order of moves, so ordered paths keep their whole states.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key<K, S> {
    Class(K),
    Ordered(Place<S>),
}

impl<'p, P: Puzzle> Sequences<'p, P> {
    pub fn new(puzzle: &'p P, starts: &[P::State], objective: Objective, merges_reorderings: bool) -> Self {
        let orders = merges_reorderings.then(|| {
            let moves_of = |start| {
                let mut moves = Vec::new();
                puzzle.moves(start, &mut moves);
                moves
            };
            starts.iter().map(moves_of).collect()
        });
        let roots = (0..)
            .zip(starts)
            .map(|(start, state)| Place { state: state.clone(), start, passed: 0 })
            .collect();
        Self { puzzle, objective, roots, orders }
    }

    /// The children of a place that `last` led to. The search over keys does not know `last`, and
    /// so prunes only where the place itself records it.
    pub fn children(
        &self,
        place: &Place<P::State>,
        last: Option<Option<&P::Move>>,
        out: &mut impl Successors<Self>,
    ) {
        let Place { state, start, passed } = place;
        let order = self.orders.as_ref().map(|orders| &orders[*start as usize]);
        let recorded = order.map(|order| passed.checked_sub(1).map(|at| &order[at as usize]));
        let last = recorded.or(last.filter(|_| !self.puzzle.moves_commute()));
        let is_sound = last.is_some() && self.objective == Objective::Shortest;
        let pruning = self.puzzle.pruning().filter(|pruning| is_sound && pruning.keeps_all());
        let walk: Walk<P, !, _> = Walk { puzzle: self.puzzle, bound: None, pruning };
        let (start, from) = (*start, passed.saturating_sub(1) as usize);
        walk.expand(
            state,
            last.flatten(),
            &mut Placing { order: order.map(Vec::as_slice), start, from, out, sequences: PhantomData },
        );
    }

    /// The puzzle's bound for the objective.
    pub fn guide(&self) -> impl Bound<Self> {
        let (puzzle, is_costed) = (self.puzzle, self.objective == Objective::Cheapest);
        Guide {
            in_moves: Walk { puzzle, bound: puzzle.bound().filter(|_| !is_costed), pruning: None },
            in_cost: Walk { puzzle, bound: puzzle.cost_bound().filter(|_| is_costed), pruning: None },
            is_costed,
        }
    }
}

/// Gives each child its place, and drops those whose move comes before `from` in the order.
struct Placing<'o, 'p, P: Puzzle, S> {
    order: Option<&'o [P::Move]>,
    start: u32,
    from: usize,
    out: &'o mut S,
    sequences: PhantomData<&'p P>,
}

impl<'p, P: Puzzle, S: Successors<Sequences<'p, P>>> Successors<P> for Placing<'_, 'p, P, S> {
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, build: impl FnOnce(&P::Move) -> P::State) {
        let (start, passed) =
            match self.order.map(|order| order[self.from..].iter().position(|listed| *listed == mv)) {
                None => (0, 0),
                Some(Some(offset)) => (self.start, (self.from + offset + 1) as u32),
                Some(None) => return,
            };
        self.out.offer(mv, |mv| Place { state: build(mv), start, passed });
    }
}

/// At most one of its walks has a bound.
struct Guide<'p, P, M, C> {
    in_moves: Walk<'p, P, M>,
    in_cost: Walk<'p, P, C>,
    is_costed: bool,
}

impl<P: Puzzle, M: Bound<P>, C: Bound<P>> Bound<Sequences<'_, P>> for Guide<'_, P, M, C> {
    type Memo = (M::Memo, C::Memo);

    #[inline(always)]
    fn memo(&self, Place { state, .. }: &Place<P::State>) -> Self::Memo {
        (self.in_moves.memo(state), self.in_cost.memo(state))
    }

    #[inline(always)]
    fn estimate(&self, Place { state, .. }: &Place<P::State>, memo: &Self::Memo) -> u64 {
        match self.in_moves.estimate(state, &memo.0).max(self.in_cost.estimate(state, &memo.1)) {
            // Even with no bound, this spares the last layer, which is often most of the search.
            0 if !self.is_costed => (!self.in_moves.puzzle.is_goal(state)).into(),
            estimate => estimate,
        }
    }

    #[inline(always)]
    fn update(
        &self,
        parent: &Place<P::State>,
        memo: &Self::Memo,
        mv: &P::Move,
        child: &Place<P::State>,
    ) -> Self::Memo {
        let (parent, child) = (&parent.state, &child.state);
        (
            self.in_moves.update((parent, &memo.0), mv, child),
            self.in_cost.update((parent, &memo.1), mv, child),
        )
    }

    #[inline(always)]
    fn preview(&self, Place { state, .. }: &Place<P::State>, memo: &Self::Memo, mv: &P::Move) -> u64 {
        self.in_moves.preview((state, &memo.0), mv).max(self.in_cost.preview((state, &memo.1), mv))
    }
}

impl<P: Puzzle> Puzzle for Sequences<'_, P> {
    type State = Place<P::State>;
    type Move = P::Move;
    type Key = Key<P::Key, P::State>;

    fn moves(&self, place: &Self::State, out: &mut impl Moves<P::Move>) {
        self.children(place, None, &mut MovesOnly(|mv| out.push(mv)));
    }

    fn apply(&self, place: &Self::State, mv: &P::Move) -> Self::State {
        let mut found = None;
        self.children(place, None, &mut |listed, child| _ = (listed == *mv).then(|| found = Some(child)));
        found.expect("the move is legal")
    }

    fn is_goal(&self, place: &Self::State) -> bool {
        self.puzzle.is_goal(&place.state)
    }

    fn canonical_key(&self, place: &Self::State) -> Self::Key {
        match self.orders {
            Some(_) => Key::Ordered(place.clone()),
            None => Key::Class(self.puzzle.canonical_key(&place.state)),
        }
    }

    fn successors(&self, place: &Self::State, out: &mut impl Successors<Self>) {
        self.children(place, None, out);
    }

    fn cost(&self, place: &Self::State, mv: &P::Move) -> u64 {
        match self.objective {
            Objective::Cheapest => self.puzzle.cost(&place.state, mv),
            _ => 1,
        }
    }

    fn heap_bytes(&self, place: &Self::State) -> usize {
        self.puzzle.heap_bytes(&place.state)
    }

    fn cost_bound(&self) -> Option<impl Bound<Self>> {
        Some(self.guide())
    }
}

//! The rules of a puzzle, and the hints it may add.

use std::fmt::Debug;
use std::hash::Hash;

use crate::hints::{Bound, Pruning, Rank};
use crate::search::{Engine, Search};

/// The rules of a puzzle.
///
/// Four methods are required, and they are enough for threads, limits, counting and the checker.
/// The value holds the rules (a board size, tables, a borrowed map); the start is an argument of
/// the search.
///
/// ```
/// use statewalk::{Moves, Puzzle, Solver};
///
/// /// Reach a number by adding one and doubling.
/// struct Reach(u32);
///
/// impl Puzzle for Reach {
///     type State = u32;
///     type Move = char;
///     type Key = u32;
///
///     fn moves(&self, &n: &u32, out: &mut impl Moves<char>) {
///         if n < self.0 {
///             out.extend(['+', '*']);
///         }
///     }
///     fn apply(&self, &n: &u32, &op: &char) -> u32 {
///         if op == '+' { n + 1 } else { n * 2 }
///     }
///     fn is_goal(&self, &n: &u32) -> bool {
///         n == self.0
///     }
///     fn canonical_key(&self, &n: &u32) -> u32 {
///         n
///     }
/// }
///
/// let report = Solver::new(&Reach(10), 1).solve()?;
/// assert_eq!(report.outcome.solved().unwrap().moves(), ['+', '*', '+', '*']);
/// # Ok::<(), statewalk::Unsupported>(())
/// ```
///
/// The methods from [`bound`](Self::bound) on are *hints*. A lawful hint changes what an answer
/// costs, never the answer. Each states its law, and the checker tests all of them.
pub trait Puzzle: Sync + Sized {
    /// A position. Small `Copy` states are fastest; one that owns a `Vec` works too.
    type State: Clone + Eq + Hash + Debug + Send + Sync;
    /// What turns one state into the next.
    type Move: Clone + Eq + Debug + Send + Sync;
    /// What visited sets store: a `u64`, a `u128`, an array, or the state itself.
    type Key: Clone + Eq + Hash + Send + Sync;

    /// Lists every legal move, in the same order each time. Of several shortest solutions, the
    /// *first* is the one that comes first in this order.
    fn moves(&self, state: &Self::State, out: &mut impl Moves<Self::Move>);

    /// The state after a legal move.
    fn apply(&self, state: &Self::State, mv: &Self::Move) -> Self::State;

    /// Whether the puzzle is solved in this state.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// Identifies a state. Giving symmetric states one key makes searches visit only one of them.
    ///
    /// **Law:** states with equal keys are both goals or neither, and have the same successor keys,
    /// as often each and at the same costs. Engines compare whole keys, never hashes alone.
    fn canonical_key(&self, state: &Self::State) -> Self::Key;

    /// Offers each move with its child. Override it when the two share work.
    ///
    /// **Law:** it agrees with [`moves`](Self::moves) and [`apply`](Self::apply), order included.
    #[inline(always)]
    fn successors(&self, state: &Self::State, out: &mut impl Successors<Self>) {
        self.moves(state, &mut Applying { puzzle: self, state, out });
    }

    /// What a move costs. Zero is legal. Only questions about the *cheapest* solution minimise it.
    #[inline(always)]
    fn cost(&self, _state: &Self::State, _mv: &Self::Move) -> u64 {
        1
    }

    /// Whether reorderings of a solution count as one solution.
    ///
    /// **Law:** two different moves made in turn are legal in the other order too, and end in the
    /// same state at the same cost.
    fn moves_commute(&self) -> bool {
        false
    }

    /// The heap memory that a state owns, for the memory budget. The default estimates it from
    /// the bytes that the state hashes, and is zero for a state with no destructor.
    #[inline(always)]
    fn heap_bytes(&self, state: &Self::State) -> usize {
        crate::heap::estimate(state)
    }

    /// A lower bound on the moves to a goal: a closure `|state: &State| -> u64`, or a [`Bound`].
    fn bound(&self) -> Option<impl Bound<Self>> {
        None::<!>
    }

    /// A lower bound on the cost of reaching a goal, under the law of [`Bound`].
    fn cost_bound(&self) -> Option<impl Bound<Self>> {
        None::<!>
    }

    /// Moves that need not be tried: a closure `|state, last, next| -> bool`, or a [`Pruning`].
    fn pruning(&self) -> Option<impl Pruning<Self>> {
        None::<!>
    }

    /// A length past which searching from `start` is pointless.
    ///
    /// **Law:** if `start` has a solution, the shortest is no longer than this.
    fn horizon(&self, _start: &Self::State) -> Option<u64> {
        None
    }

    /// A dense numbering of the keys, so that a bit can stand for a visited state.
    fn rank(&self) -> Option<impl Rank<Self>> {
        None::<!>
    }

    /// Whether moves can be undone.
    ///
    /// **Law:** after any move, some move leads back to the very state before it.
    fn is_reversible(&self) -> bool {
        false
    }

    /// The goal states, for searching backwards.
    ///
    /// **Law:** each is a goal, and every reachable goal has the key of one of them.
    fn goals(&self) -> Option<Vec<Self::State>> {
        None
    }

    /// The engine that [`Auto`](crate::engines::Auto) tries first: a built-in one, or the puzzle's
    /// own, which can then be chosen by name too.
    fn preferred_engine(&self) -> Option<impl Engine<Self>> {
        None::<!>
    }

    /// Called between the passes of iterative deepening, with the nodes that the last pass took.
    /// Once enough work has gone by, a puzzle can build a
    /// [`PatternDatabase`](crate::PatternDatabase) here, within the limits of `search`; the next
    /// pass asks for [`bound`](Self::bound) afresh.
    fn improve_bound(&self, _nodes: u64, _search: &Search) {}
}

/// Receives the moves of a state, by [`push`](Self::push) or [`extend`](Extend::extend). An engine acts
/// on each as it arrives, so no list is built. A `Vec` is one.
///
/// ```
/// use statewalk::Moves;
///
/// fn turns(out: &mut impl Moves<i8>) {
///     out.push(0);
///     out.extend([-1, 1]);
/// }
///
/// let mut list = Vec::new();
/// turns(&mut list);
/// list.extend([2]);
/// assert_eq!(list, [0, -1, 1, 2]);
/// ```
pub trait Moves<M>: Extend<M> {
    /// Adds the next move.
    fn push(&mut self, mv: M);
}

impl<M> Moves<M> for Vec<M> {
    fn push(&mut self, mv: M) {
        Vec::push(self, mv);
    }
}

/// Receives moves with their children. A closure `|mv: Move, child: State|` is one.
pub trait Successors<P: Puzzle> {
    /// Adds the next move. `child` is not called if the engine can reject the move without it.
    fn offer(&mut self, mv: P::Move, child: impl FnOnce(&P::Move) -> P::State);
}

impl<P: Puzzle, F: FnMut(P::Move, P::State)> Successors<P> for F {
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, child: impl FnOnce(&P::Move) -> P::State) {
        let child = child(&mv);
        self(mv, child);
    }
}

/// Turns moves into successors.
pub(crate) struct Applying<'a, P: Puzzle, S> {
    pub puzzle: &'a P,
    pub state: &'a P::State,
    pub out: &'a mut S,
}

impl<P: Puzzle, S: Successors<P>> Moves<P::Move> for Applying<'_, P, S> {
    #[inline(always)]
    fn push(&mut self, mv: P::Move) {
        self.out.offer(
            mv,
            #[inline(always)]
            |mv| self.puzzle.apply(self.state, mv),
        );
    }
}

impl<P: Puzzle, S: Successors<P>> Extend<P::Move> for Applying<'_, P, S> {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = P::Move>>(&mut self, moves: I) {
        for mv in moves {
            self.push(mv);
        }
    }
}

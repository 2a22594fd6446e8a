//! A puzzle from two closures.

use std::fmt::Debug;
use std::hash::Hash;

use crate::hints::{Bound, Rank};
use crate::puzzle::{Moves, Puzzle, Successors};

/// A puzzle from a successor function and a goal test. Every move costs one.
///
/// ```
/// use statewalk::{Solver, from_fn};
///
/// let puzzle = from_fn(|&n: &u32| [n + 1, n * 2], |&n| n == 10);
/// let solution = Solver::new(&puzzle, 1).solve()?.outcome.solved().unwrap();
/// assert!(solution.states(&puzzle).eq([1, 2, 4, 5, 10]));
/// # Ok::<(), statewalk::Unsupported>(())
/// ```
pub fn from_fn<S, I, F, G>(successors: F, is_goal: G) -> FnPuzzle<S, Unweighted<F>, G>
where
    I: IntoIterator<Item = S>,
    F: Fn(&S) -> I,
    G: Fn(&S) -> bool,
{
    FnPuzzle { edges: Unweighted(successors), is_goal, bound: None, rank: None, goals: None }
}

/// A puzzle from a function that gives each successor with its cost, and a goal test. **Ask for
/// [`Objective::Cheapest`](crate::Objective::Cheapest)**, or the solver minimises moves and not cost.
///
/// ```
/// use statewalk::{Objective, Solver, from_weighted_fn};
///
/// let puzzle = from_weighted_fn(|&n: &u32| [(n + 1, 1), (n * 2, 4)], |&n| n == 12);
/// let solution = Solver::new(&puzzle, 1).objective(Objective::Cheapest).solve()?.outcome.solved().unwrap();
/// assert_eq!(solution.cost(), 9);
///
/// // The default objective finds the fewest moves, whatever they cost.
/// let solution = Solver::new(&puzzle, 1).solve()?.outcome.solved().unwrap();
/// assert_eq!((solution.moves().len(), solution.cost()), (4, 10));
/// # Ok::<(), statewalk::Unsupported>(())
/// ```
pub fn from_weighted_fn<S, I, F, G>(successors: F, is_goal: G) -> FnPuzzle<S, Weighted<F>, G>
where
    I: IntoIterator<Item = (S, u64)>,
    F: Fn(&S) -> I,
    G: Fn(&S) -> bool,
{
    FnPuzzle { edges: Weighted(successors), is_goal, bound: None, rank: None, goals: None }
}

/// The puzzle that [`from_fn`] and [`from_weighted_fn`] make.
pub struct FnPuzzle<S, E, G, B = !, R = !> {
    edges: E,
    is_goal: G,
    bound: Option<B>,
    rank: Option<R>,
    goals: Option<Vec<S>>,
}

impl<S, E, G, B, R> FnPuzzle<S, E, G, B, R> {
    /// Adds a lower bound on the cost of reaching a goal. After [`from_fn`] that is also a bound on
    /// the moves.
    pub fn with_bound<H: Fn(&S) -> u64>(self, bound: H) -> FnPuzzle<S, E, G, Estimate<H>, R> {
        let Self { edges, is_goal, rank, goals, .. } = self;
        FnPuzzle { edges, is_goal, bound: Some(Estimate(bound)), rank, goals }
    }

    /// Numbers the states below `size`, under the law of [`Rank`], so that arrays can stand in for
    /// hash tables.
    ///
    /// ```
    /// use statewalk::{Solver, from_fn};
    ///
    /// let clock = from_fn(|&hour: &u64| [(hour + 5) % 12], |&hour| hour == 1).with_rank(12, |&hour| hour, Some);
    /// assert_eq!(Solver::new(&clock, 0).solve()?.outcome.solved().unwrap().moves().len(), 5);
    /// # Ok::<(), statewalk::Unsupported>(())
    /// ```
    pub fn with_rank<I, U>(self, size: u64, rank: I, unrank: U) -> FnPuzzle<S, E, G, B, Numbering<I, U>>
    where
        I: Fn(&S) -> u64,
        U: Fn(u64) -> Option<S>,
    {
        let Self { edges, is_goal, bound, goals, .. } = self;
        FnPuzzle { edges, is_goal, bound, rank: Some(Numbering { size, rank, unrank }), goals }
    }

    /// Declares that every move can be undone and lists the goals, which is what
    /// [`Bidirectional`](crate::engines::Bidirectional) needs.
    pub fn reversible(self, goals: impl IntoIterator<Item = S>) -> Self {
        Self { goals: Some(goals.into_iter().collect()), ..self }
    }
}

/// A move of an [`FnPuzzle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// Which of the successors was taken, from zero.
    pub index: usize,
    /// What it cost.
    pub cost: u64,
}

/// The two kinds of successor function.
pub trait Edges<S>: Sync {
    const UNIT_COST: bool;

    fn of(&self, state: &S) -> impl Iterator<Item = (S, u64)>;
}

pub struct Unweighted<F>(F);

impl<S, I: IntoIterator<Item = S>, F: Fn(&S) -> I + Sync> Edges<S> for Unweighted<F> {
    const UNIT_COST: bool = true;

    #[inline(always)]
    fn of(&self, state: &S) -> impl Iterator<Item = (S, u64)> {
        self.0(state).into_iter().map(|child| (child, 1))
    }
}

pub struct Weighted<F>(F);

impl<S, I: IntoIterator<Item = (S, u64)>, F: Fn(&S) -> I + Sync> Edges<S> for Weighted<F> {
    const UNIT_COST: bool = false;

    #[inline(always)]
    fn of(&self, state: &S) -> impl Iterator<Item = (S, u64)> {
        self.0(state).into_iter()
    }
}

/// A bound from a closure, or none.
pub trait Estimates<S>: Sync {
    fn as_bound<P: Puzzle<State = S>>(&self) -> Option<impl Bound<P>>;
}

impl<S> Estimates<S> for ! {
    fn as_bound<P: Puzzle<State = S>>(&self) -> Option<impl Bound<P>> {
        None::<!>
    }
}

pub struct Estimate<H>(H);

impl<S, H: Fn(&S) -> u64 + Sync> Estimates<S> for Estimate<H> {
    fn as_bound<P: Puzzle<State = S>>(&self) -> Option<impl Bound<P>> {
        Some(&self.0)
    }
}

/// A rank from closures, or none.
pub trait Numbers<S>: Sync {
    fn as_rank<P: Puzzle<State = S>>(&self) -> Option<impl Rank<P>>;
}

impl<S> Numbers<S> for ! {
    fn as_rank<P: Puzzle<State = S>>(&self) -> Option<impl Rank<P>> {
        None::<!>
    }
}

pub struct Numbering<I, U> {
    size: u64,
    rank: I,
    unrank: U,
}

impl<S, I: Fn(&S) -> u64 + Sync, U: Fn(u64) -> Option<S> + Sync> Numbers<S> for Numbering<I, U> {
    fn as_rank<P: Puzzle<State = S>>(&self) -> Option<impl Rank<P>> {
        Some(self)
    }
}

impl<P: Puzzle, I, U> Rank<P> for &Numbering<I, U>
where
    I: Fn(&P::State) -> u64 + Sync,
    U: Fn(u64) -> Option<P::State> + Sync,
{
    fn size(&self) -> u64 {
        self.size
    }

    #[inline(always)]
    fn rank(&self, state: &P::State) -> u64 {
        (self.rank)(state)
    }

    #[inline(always)]
    fn unrank(&self, index: u64) -> Option<P::State> {
        (self.unrank)(index)
    }
}

impl<S, E, G, B, R> Puzzle for FnPuzzle<S, E, G, B, R>
where
    S: Clone + Eq + Hash + Debug + Send + Sync,
    E: Edges<S>,
    G: Fn(&S) -> bool + Sync,
    B: Estimates<S>,
    R: Numbers<S>,
{
    type State = S;
    type Move = Step;
    type Key = S;

    fn moves(&self, state: &S, out: &mut impl Moves<Step>) {
        self.successors(state, &mut |step, _| out.push(step));
    }

    fn apply(&self, state: &S, step: &Step) -> S {
        self.edges.of(state).nth(step.index).expect("the step belongs to this state").0
    }

    #[inline(always)]
    fn is_goal(&self, state: &S) -> bool {
        (self.is_goal)(state)
    }

    #[inline(always)]
    fn canonical_key(&self, state: &S) -> S {
        state.clone()
    }

    #[inline(always)]
    fn successors(&self, state: &S, out: &mut impl Successors<Self>) {
        for (index, (child, cost)) in self.edges.of(state).enumerate() {
            out.offer(Step { index, cost }, |_| child);
        }
    }

    #[inline(always)]
    fn cost(&self, _: &S, step: &Step) -> u64 {
        step.cost
    }

    fn bound(&self) -> Option<impl Bound<Self>> {
        self.cost_bound().filter(|_| E::UNIT_COST)
    }

    fn cost_bound(&self) -> Option<impl Bound<Self>> {
        self.bound.as_ref()?.as_bound()
    }

    fn rank(&self) -> Option<impl Rank<Self>> {
        self.rank.as_ref()?.as_rank()
    }

    fn is_reversible(&self) -> bool {
        self.goals.is_some()
    }

    fn goals(&self) -> Option<Vec<S>> {
        self.goals.clone()
    }
}

//! The front door: a puzzle, its starts, an engine and limits, and the questions one can ask.

use std::time::Duration;

use ahash::AHashSet;
use smallvec::SmallVec;

use crate::engines::census::{Census, census};
use crate::engines::distances::{Distances, distances};
use crate::engines::pattern_database::PatternDatabase;
use crate::engines::{self, Auto, optimal};
use crate::puzzle::Puzzle;
use crate::search::{
    Cancel, Engine, Limit, Limits, Objective, Outcome, Report, Search, Solution, Solutions, Stats,
    Unsupported,
};

/// Asks questions about a puzzle from one or more starts.
///
/// ```
/// use std::time::Duration;
/// use statewalk::{Outcome, Solver, engines::Iddfs, from_fn};
///
/// let puzzle = from_fn(|&n: &u64| [n + 1, n * 3], |&n| n == 100);
/// let solver = Solver::new(&puzzle, 1).engine(Iddfs::new()).timeout(Duration::from_secs(5));
/// match solver.solve()?.outcome {
///     Outcome::Solved(solution) => assert_eq!(solution.moves().len(), 7),
///     other => panic!("{other:?}"),
/// }
/// # Ok::<(), statewalk::Unsupported>(())
/// ```
///
/// A question fails with [`Unsupported`] if the engine lacks a hint that it needs, or if a setting
/// would have no effect. A limit is not an error: it is [`Outcome::Stopped`].
pub struct Solver<'a, P: Puzzle, E = Auto> {
    puzzle: &'a P,
    starts: SmallVec<P::State, 1>,
    engine: E,
    objective: Objective,
    limits: Limits<'a>,
}

impl<'a, P: Puzzle> Solver<'a, P> {
    /// Searches from one start, for the shortest solution, with the engine [`Auto`] on all cores.
    #[inline]
    pub fn new(puzzle: &'a P, start: P::State) -> Self {
        let starts = SmallVec::inline([start]);
        Self { puzzle, starts, engine: Auto, objective: Objective::Shortest, limits: Limits::default() }
    }

    /// Searches from several starts at once. Of equally good solutions, an earlier start's is first.
    pub fn from_starts(puzzle: &'a P, starts: impl IntoIterator<Item = P::State>) -> Self {
        let mut seen = AHashSet::with_hasher(crate::store::HASHER);
        let starts = starts.into_iter().filter(|start| seen.insert(start.clone())).collect();
        Self { puzzle, starts, engine: Auto, objective: Objective::Shortest, limits: Limits::default() }
    }
}

/// # Settings
impl<'a, P: Puzzle, E: Engine<P>> Solver<'a, P, E> {
    /// Uses this engine.
    #[inline]
    pub fn engine<F: Engine<P>>(self, engine: F) -> Solver<'a, P, F> {
        let Self { puzzle, starts, objective, limits, .. } = self;
        Solver { puzzle, starts, engine, objective, limits }
    }

    /// Uses the engine of [`engines::all`] that has this name.
    pub fn engine_named(self, name: &str) -> Result<Solver<'a, P, Box<dyn Engine<P> + 'a>>, Unsupported> {
        let engine = engines::named(self.puzzle, name)?;
        Ok(self.engine(engine))
    }

    /// Says what makes a solution good. The default is [`Objective::Shortest`].
    pub fn objective(self, objective: Objective) -> Self {
        Self { objective, ..self }
    }

    /// Uses at most this many threads. Answers do not depend on it. Zero counts as one.
    pub fn threads(mut self, threads: usize) -> Self {
        self.limits.threads = Some(threads);
        self
    }

    /// Looks at no solution of more moves than this.
    pub fn max_depth(mut self, moves: u64) -> Self {
        self.limits.depth = Some(moves);
        self
    }

    /// Looks at no solution that costs more than this. It needs [`Objective::Cheapest`].
    pub fn max_cost(mut self, cost: u64) -> Self {
        self.limits.cost = Some(cost);
        self
    }

    /// Stops soon after this many nodes have been generated.
    pub fn max_nodes(mut self, nodes: u64) -> Self {
        self.limits.nodes = Some(nodes);
        self
    }

    /// Stops rather than use more bytes than this. The default is two thirds of the memory that the
    /// machine or its container has free.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.limits.memory = Some(bytes);
        self
    }

    /// Stops after this long.
    pub fn timeout(mut self, time: Duration) -> Self {
        self.limits.time = Some(time);
        self
    }

    /// Stops when `cancel` is raised.
    pub fn cancel_on(mut self, cancel: &'a Cancel) -> Self {
        self.limits.cancel = Some(cancel);
        self
    }

    /// Calls `report` about twenty times a second, from any of the search's threads.
    pub fn on_progress(mut self, report: &'a (dyn Fn(&Stats) + Sync)) -> Self {
        self.limits.progress = Some(report);
        self
    }

    /// Sets the nodes of work below which threads and tables are not worth starting, and in
    /// proportion the time that a search first runs alone. The default suits real searches; a test sets
    /// it to 1 so that a tiny puzzle runs the code of a large one.
    pub fn grain(mut self, nodes: usize) -> Self {
        self.limits.grain = Some(nodes.clamp(1, 1 << 30));
        self
    }
}

#[cfg(feature = "cli")]
impl<'a, P: Puzzle> Solver<'a, P> {
    /// Takes all limits at once, among them those that a batch of levels shares.
    pub(crate) fn limits(self, limits: Limits<'a>) -> Self {
        Self { limits, ..self }
    }
}

/// # Questions
impl<'a, P: Puzzle, E: Engine<P>> Solver<'a, P, E> {
    /// A best solution.
    #[inline]
    pub fn solve(&self) -> Result<Report<Outcome<Solution<P>>>, Unsupported> {
        self.ask(|search| self.engine.solve(self.puzzle, &self.starts, self.objective, search))
    }

    /// All best solutions, counted and ready to be listed. Symmetric ones all count; reorderings
    /// count once if [moves commute](Puzzle::moves_commute).
    ///
    /// ```
    /// use statewalk::{Solver, from_fn};
    ///
    /// let grid = from_fn(|&(x, y): &(u32, u32)| [(x + 1, y), (x, y + 1)], |&at| at == (30, 30));
    /// let routes = Solver::new(&grid, (0, 0)).solutions()?.outcome.solved().unwrap();
    /// assert_eq!(routes.count(), Some(118_264_581_564_861_424));
    /// assert_eq!(routes.into_iter().take(3).count(), 3);
    /// # Ok::<(), statewalk::Unsupported>(())
    /// ```
    pub fn solutions(&self) -> Result<Report<Outcome<Solutions<'a, P>>>, Unsupported> {
        let Self { puzzle, starts, objective, .. } = self;
        self.ask(|search| {
            match (*objective == Objective::Shortest)
                .then(|| self.engine.all_shortest(puzzle, starts, search))
                .flatten()
            {
                Some(outcome) => Ok(outcome),
                None => self.at_optimum(search, |optimum| {
                    optimal::solutions(*puzzle, starts, *objective, optimum, search)
                }),
            }
        })
    }

    /// The states that lie on a best solution, nearest first.
    pub fn states_on_solutions(&self) -> Result<Report<Outcome<Vec<P::State>>>, Unsupported> {
        let Self { puzzle, starts, objective, .. } = self;
        self.ask(|search| {
            self.at_optimum(search, |optimum| optimal::states(*puzzle, starts, *objective, optimum, search))
        })
    }

    /// The distance of every reachable state, in moves or, for [`Objective::Cheapest`], in cost.
    ///
    /// ```
    /// use statewalk::{Solver, from_fn};
    ///
    /// let clock = from_fn(|&hour: &u8| [(hour + 1) % 12, (hour + 5) % 12], |_| false);
    /// let distances = Solver::new(&clock, 0).distances()?.outcome;
    /// assert_eq!(distances.get(&11), Some(3));
    /// # Ok::<(), statewalk::Unsupported>(())
    /// ```
    pub fn distances(&self) -> Result<Report<Distances<P::State>>, Unsupported> {
        self.require_optimal()?;
        self.ask_only("astar", |search| Ok(distances(self.puzzle, &self.starts, self.objective, search)))
    }

    /// How many states lie at each number of moves from the starts.
    ///
    /// ```
    /// use statewalk::{Solver, from_fn};
    ///
    /// let cube = from_fn(|&corner: &u8| [corner ^ 1, corner ^ 2, corner ^ 4], |_| false);
    /// assert_eq!(Solver::new(&cube, 0).census()?.outcome.depths, [1, 3, 3, 1]);
    /// # Ok::<(), statewalk::Unsupported>(())
    /// ```
    pub fn census(&self) -> Result<Report<Census<P::State>>, Unsupported> {
        self.ask_in_layers(|search| Ok(census(self.puzzle, &self.starts, false, search)))
    }

    /// As [`census`](Self::census), counting states of equal key as one.
    pub fn census_of_classes(&self) -> Result<Report<Census<P::State>>, Unsupported> {
        self.ask_in_layers(|search| Ok(census(self.puzzle, &self.starts, true, search)))
    }

    /// The table of distances from the starts, which are the goals of this abstraction. See
    /// [`PatternDatabase::build`].
    pub fn pattern_database(
        &self,
        entries: usize,
        entry: impl Fn(&P::State) -> usize + Sync,
    ) -> Result<Report<Result<PatternDatabase, Limit>>, Unsupported> {
        if self.limits.depth.is_some() {
            return Err(Unsupported::new("a pattern database takes no limit on depth"));
        }
        self.ask_in_layers(|search| PatternDatabase::build(self.puzzle, &self.starts, entries, entry, search))
    }

    #[inline]
    fn ask<T>(
        &self,
        question: impl FnOnce(&Search) -> Result<T, Unsupported>,
    ) -> Result<Report<T>, Unsupported> {
        match self.objective {
            Objective::Cheapest if self.limits.depth.is_some() => {
                return Err(Unsupported::new("the cheapest solution takes a limit on cost, not on depth"));
            }
            Objective::Shortest | Objective::Any if self.limits.cost.is_some() => {
                return Err(Unsupported::new("a limit on cost applies only to the cheapest solution"));
            }
            _ => {}
        }
        let mut search = Search::new(&self.limits, self.starts.len());
        let outcome = question(&search)?;
        Ok(search.report(self.engine.name(), outcome))
    }

    /// Asks a question that one engine alone answers.
    fn ask_only<T>(
        &self,
        engine: &'static str,
        question: impl FnOnce(&Search) -> Result<T, Unsupported>,
    ) -> Result<Report<T>, Unsupported> {
        if !["auto", engine].contains(&self.engine.name()) {
            return Err(Unsupported::new(format!(
                "{} cannot answer this question; {engine} can",
                self.engine.name()
            )));
        }
        Ok(Report { engine, ..self.ask(question)? })
    }

    fn ask_in_layers<T>(
        &self,
        question: impl FnOnce(&Search) -> Result<T, Unsupported>,
    ) -> Result<Report<T>, Unsupported> {
        match self.objective {
            Objective::Shortest => self.ask_only("bfs", question),
            _ => Err(Unsupported::new("this question counts moves, and takes no other objective")),
        }
    }

    /// Has the engine find how good the best solution is, and goes on from there.
    fn at_optimum<T>(
        &self,
        search: &Search,
        then: impl FnOnce(u64) -> Result<T, Limit>,
    ) -> Result<Outcome<T>, Unsupported> {
        self.require_optimal()?;
        let best = self.engine.solve(self.puzzle, &self.starts, self.objective, search)?.into_result();
        let optimum = |best: Solution<P>| match self.objective {
            Objective::Cheapest => best.cost(),
            _ => best.moves().len() as u64,
        };
        Ok(search.conclude(best.and_then(|best| best.map(optimum).map(then).transpose())))
    }

    fn require_optimal(&self) -> Result<(), Unsupported> {
        match self.objective {
            Objective::Any => {
                Err(Unsupported::new("this question is about the shortest or the cheapest, not about any"))
            }
            _ => Ok(()),
        }
    }
}

//! Best-first search, under `astar`, the distances and the counting of solutions.

mod nodes;
mod parents;
mod store;

use std::hash::Hash;
use std::mem::needs_drop;

use nodes::NO_PARENT;
pub(super) use nodes::Nodes;
use parents::Parents;
use store::{Child, Store};

use crate::cpu::Beside;
use crate::hints::{Bound, DEAD, Rank};
use crate::puzzle::{Puzzle, Successors};
use crate::search::{Lease, Limit, Meter, Objective, Search, Walk};
use crate::store::Open;

/// How many nodes of equal priority are expanded together, so that their cache misses overlap. At the last
/// priority a wide batch is waste, so it stays small beside the `nodes` before.
fn batch_len(nodes: usize) -> usize {
    (1 + nodes / 64).min(16).max(nodes / 512).min(256)
}

/// What a goal does to the search.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AtGoal {
    Finish,
    /// It is not expanded, and the search goes on. Each node keeps all its nearest parents.
    TurnBack,
    Ignore,
}

/// What a move adds to a distance.
#[inline(always)]
pub(super) fn step<P: Puzzle>(puzzle: &P, objective: Objective, state: &P::State, mv: &P::Move) -> u64 {
    if objective == Objective::Cheapest { puzzle.cost(state, mv) } else { 1 }
}

/// A sum that stays short of `DEAD` unless `estimate` is that.
#[inline(always)]
pub(super) fn sum(distance: u64, estimate: u64) -> u64 {
    distance.saturating_add(estimate).min(DEAD - 1).max(estimate)
}

pub(super) struct BestFirst<'a, P: Puzzle, B, K, F, R> {
    walk: Walk<'a, P, B>,
    objective: Objective,
    /// Nodes that cannot lead to a solution this good are cut.
    most: u64,
    store: Store<'a, P, K, F, R>,
    meter: Meter<'a>,
    pub least_cut: u64,
}

impl<'a, P: Puzzle, B: Bound<P>, K: Clone + Eq + Hash, F: Fn(&P::State) -> K, R: Rank<P>>
    BestFirst<'a, P, B, K, F, R>
{
    /// With a rank of the keys, [`Nodes::find`] may find nothing afterwards.
    pub fn new(
        walk: Walk<'a, P, B>,
        keys: (F, Option<R>),
        objective: Objective,
        most: u64,
        search: &'a Search,
    ) -> Self {
        let store = Store::new(walk.puzzle, keys, objective != Objective::Any, search);
        Self { walk, objective, most, store, meter: search.meter(), least_cut: DEAD }
    }

    pub fn nodes(&self) -> &Nodes<P::State> {
        &self.store.nodes
    }

    /// What a run that [turned back](AtGoal::TurnBack) has kept.
    pub fn take_parents(&mut self) -> Parents {
        self.store.parents.take().unwrap_or_default()
    }

    /// The nodes, with the lease that covers them.
    pub fn into_nodes(self) -> (Nodes<P::State>, Lease<'a>) {
        (self.store.nodes, self.store.lease)
    }

    /// Expands nodes until none is left, or until a goal finishes the search.
    pub fn run(&mut self, starts: &[P::State], at_goal: AtGoal) -> Result<Option<usize>, Limit> {
        let search = self.store.lease.search();
        self.store.outlives_a_stop = at_goal == AtGoal::Ignore;
        self.store.parents = (at_goal == AtGoal::TurnBack).then(Parents::default);
        for start in starts {
            match self.walk.fresh_estimate(start) {
                priority if priority > self.most => self.least_cut = self.least_cut.min(priority),
                priority => self.store.offer(Child {
                    state: start.clone(),
                    code: 0,
                    parent: NO_PARENT,
                    distance: 0,
                    priority,
                }),
            }
        }
        let (mut batch, mut open_lease) = (Vec::new(), search.lease());
        // Greedy search follows one line at a time.
        let (is_greedy, mut reached) = (self.objective == Objective::Any, 0);
        for round in 0_u64.. {
            self.walk.puzzle.beside(|| self.store.settle())?;
            if round % 16 == 0 {
                open_lease.set(self.store.open.bytes())?;
            }
            // The order within a priority matters only if that is a good part of the search.
            let worth_sorting = self.nodes().len() / 32;
            let batch_len = if is_greedy { 1 } else { batch_len(self.nodes().len()) };
            let Some(priority) = self.store.open.pop_batch(batch_len, worth_sorting, &mut batch) else {
                break;
            };
            if !is_greedy && priority > reached {
                search.prove(priority.min(self.least_cut));
                reached = priority;
            }
            if let Some(goal) = self.walk.puzzle.beside(|| self.expand(&mut batch, priority, at_goal))? {
                return Ok(Some(goal));
            }
        }
        Ok(None)
    }

    /// Expands nodes of one priority, last first, unless it meets a goal that finishes the search.
    #[inline]
    fn expand(
        &mut self,
        batch: &mut Vec<Open>,
        priority: u64,
        at_goal: AtGoal,
    ) -> Result<Option<usize>, Limit> {
        let Self { walk, objective, most, store, meter, least_cut } = self;
        let (objective, most) = (*objective, *most);
        // Partial expansion: with unit moves and a bound, about half of all children would wait
        // past the end of the search. Their parent waits for them instead, if they are cheap to remake.
        let is_partial =
            objective == Objective::Shortest && walk.bound.is_some() && !needs_drop::<P::State>();
        let dearest = if is_partial { priority } else { most };
        batch.iter().for_each(|open| store.nodes.prefetch(open.node));
        for open in batch.drain(..).rev() {
            let node = open.node as usize;
            let (state, distance) = (store.nodes.state(node), store.nodes.distance(node));
            // A version is only half a distance, so a node may pass twice, and must not be a parent twice.
            if distance as u32 != open.version
                || store.parents.as_mut().is_some_and(|parents| parents.is_repeat(node))
            {
                continue;
            }
            match at_goal {
                AtGoal::Finish if walk.puzzle.is_goal(state) => return Ok(Some(node)),
                AtGoal::TurnBack if walk.puzzle.is_goal(state) => continue,
                _ => {}
            }
            let state = state.clone();
            let mut expansion = Expansion {
                walk,
                objective,
                parent: (&state, &walk.memo(&state)),
                number: open.node,
                distance,
                slack: dearest - distance,
                least_deferred: DEAD,
                offered: 0,
                store,
                meter,
            };
            walk.expand(&state, None, &mut expansion);
            let Expansion { least_deferred, offered, .. } = expansion;
            meter.count_children::<P::State>(offered)?;
            if least_deferred <= most {
                store.open.push(least_deferred, open);
            } else if least_deferred != DEAD {
                *least_cut = least_deferred.min(*least_cut);
            }
            store.settle_if_due()?;
        }
        Ok(None)
    }
}

/// Receives the children of one node.
struct Expansion<'e, 'a, P: Puzzle, B: Bound<P>, K, F, R> {
    walk: &'e Walk<'a, P, B>,
    objective: Objective,
    parent: (&'e P::State, &'e B::Memo),
    number: u32,
    distance: u64,
    /// What a move and its child's estimate may add up to.
    slack: u64,
    least_deferred: u64,
    offered: u64,
    store: &'e mut Store<'a, P, K, F, R>,
    meter: &'e mut Meter<'a>,
}

impl<P: Puzzle, B: Bound<P>, K: Clone + Eq + Hash, F: Fn(&P::State) -> K, R: Rank<P>> Successors<P>
    for Expansion<'_, '_, P, B, K, F, R>
{
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, build: impl FnOnce(&P::Move) -> P::State) {
        if !self.meter.allows_child::<P::State>(|| self.store.settle_if_due()) {
            return;
        }
        self.offered += 1;
        let step = step(self.walk.puzzle, self.objective, self.parent.0, &mv);
        let allowance = self.slack.saturating_sub(step);
        let mut estimate = self.walk.preview(self.parent, &mv);
        if estimate <= allowance {
            let state = build(&mv);
            estimate = self.walk.appraise(self.parent, &mv, &state);
            if step <= self.slack && estimate <= allowance {
                let distance = self.distance + step;
                let priority = if self.objective == Objective::Any { estimate } else { distance + estimate };
                return self.store.offer(Child { state, code: 0, parent: self.number, distance, priority });
            }
        }
        self.least_deferred = self.least_deferred.min(sum(sum(self.distance, step.min(DEAD - 1)), estimate));
    }
}

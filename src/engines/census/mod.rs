//! The number of states at each distance.

pub(super) mod sweep;

use std::mem::needs_drop;

use sweep::Sweep;

use super::layers::{ByHash, ByKey, ByState, Identity, Layers, Rules, is_dense_better};
use crate::hints::Rank;
use crate::puzzle::Puzzle;
use crate::search::{Lease, Limit, Search, Walk};
use crate::store::is_record;

const FARTHEST_KEPT: usize = 8;

/// How many states lie at each distance from the starts. Goals do not stop it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census<S> {
    /// The count at distance 0, 1, 2 and so on. Each is exact, even if the census was stopped.
    pub depths: Vec<u64>,
    /// Up to eight states at the last of those distances.
    pub farthest: Vec<S>,
    /// The limit that ended the census early, if one did.
    pub stopped: Option<Limit>,
}

impl<S> Census<S> {
    /// The states at all distances.
    pub fn total(&self) -> u64 {
        self.depths.iter().sum()
    }
}

/// A census being taken.
struct Count<'a, S> {
    census: Census<S>,
    lease: Lease<'a>,
}

impl<S> Count<'_, S> {
    /// Records a layer, and says whether there was one.
    fn add(&mut self, len: u64, states: impl Iterator<Item = S>) -> Result<bool, Limit> {
        let (Census { depths, farthest, .. }, search) = (&mut self.census, self.lease.search());
        if len == 0 {
            return Ok(false);
        }
        if search.max_depth().is_some_and(|most| depths.len() as u64 > most) {
            return Err(Limit::Depth);
        }
        search.prove(depths.len() as u64);
        self.lease.reserve(depths, 1)?;
        depths.push(len);
        farthest.clear();
        farthest.extend(states.take(FARTHEST_KEPT.min(len as usize)));
        Ok(true)
    }
}

/// Counts classes of equal key if `merges_symmetric` is set, and whole states if not.
pub(crate) fn census<P: Puzzle>(
    puzzle: &P,
    starts: &[P::State],
    merges_symmetric: bool,
    search: &Search,
) -> Census<P::State> {
    let census = Census { depths: Vec::new(), farthest: Vec::new(), stopped: None };
    let mut count = Count { census, lease: search.lease() };
    let rank = puzzle.rank().filter(|rank| merges_symmetric || !rank.merges_states());
    let outgrown = |hashed| rank.as_ref().is_some_and(|rank| is_dense_better(rank.size(), 2, hashed, search));
    let hashed = match merges_symmetric {
        true => count_hashed(puzzle, ByKey, starts, &mut count, &outgrown),
        false => count_states(puzzle, starts, &mut count, &outgrown),
    };
    let ended = hashed.and_then(|counted| match &rank {
        Some(rank) if counted == Counted::Outgrown => count_dense(puzzle, rank, starts, &mut count),
        _ => Ok(()),
    });
    Census { stopped: ended.err(), ..count.census }
}

/// How a count by hashing ended.
#[derive(PartialEq)]
enum Counted {
    Whole,
    /// `outgrown` said so of the count of states.
    Outgrown,
    InDoubt,
}

fn count_states<P: Puzzle>(
    puzzle: &P,
    starts: &[P::State],
    count: &mut Count<P::State>,
    outgrown: &dyn Fn(u64) -> bool,
) -> Result<Counted, Limit> {
    // Starting again would use up a limit on nodes.
    if const { needs_drop::<P::State>() }
        && !is_record::<P::State>()
        && count.lease.search().max_nodes().is_none()
    {
        let counted = count_hashed(puzzle, ByHash::new(), starts, count, outgrown)?;
        if counted != Counted::InDoubt {
            return Ok(counted);
        }
    }
    count_hashed(puzzle, ByState, starts, count, outgrown)
}

fn count_hashed<P: Puzzle>(
    puzzle: &P,
    identity: impl Identity<P>,
    starts: &[P::State],
    count: &mut Count<P::State>,
    outgrown: &dyn Fn(u64) -> bool,
) -> Result<Counted, Limit> {
    let search = count.lease.search();
    let mut layers =
        Layers::new(Rules { walk: Walk::plain(puzzle), identity, most: u64::MAX }, starts, search)?;
    layers.forget_paths();
    let mut forgotten = 0;
    while !layers.is_in_doubt() {
        // A count that came to be in doubt has left its first layers.
        let is_known = layers.depth() < count.census.depths.len() as u64;
        if !is_known && !count.add(layers.layer().len() as u64, layers.layer().states().cloned())? {
            return Ok(Counted::Whole);
        }
        if outgrown(layers.nodes()) {
            return Ok(Counted::Outgrown);
        }
        // A reversible move changes the distance by at most one, so two layers are enough to know
        // every duplicate.
        if puzzle.is_reversible() && layers.is_worth_forgetting(layers.nodes() - forgotten) {
            forgotten = layers.nodes() - layers.layer().len() as u64;
            layers.advance_and_forget()?;
        } else {
            layers.advance()?;
        }
    }
    layers.give_up().map(|()| Counted::InDoubt)
}

fn count_dense<P: Puzzle>(
    puzzle: &P,
    rank: &impl Rank<P>,
    starts: &[P::State],
    count: &mut Count<P::State>,
) -> Result<(), Limit> {
    let mut sweep = Sweep::new(puzzle, rank, starts, false, count.lease.search())?;
    count.census.depths.clear();
    while count.add(sweep.len(), sweep.states())? {
        sweep.advance(&|_| ())?;
    }
    Ok(())
}

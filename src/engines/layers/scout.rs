//! Looks through the next layer for a goal, without storing it.
//!
//! Where layers grow fast, the last is most of the search. Making its states may cost a tenth of
//! storing them, which then repays making every earlier layer twice.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::{Identity, Layers};
use crate::cpu::Beside;
use crate::hints::{Bound, Pruning};
use crate::puzzle::Puzzle;
use crate::search::{Limit, Meter, Solution, lock};
use crate::store::Run;

/// About half of what it costs to store a child, as the goal lies halfway through its layer.
const NANOSECONDS_SAVED: f64 = 6.0;
/// The clock, and a cold cache, may add this much to a sample.
const NOISE: Duration = Duration::from_nanos(150);
const MOST_SAMPLED: usize = 512;
/// Storing costs little while the set fits a cache.
pub(super) const LEAST_EARLY_GROWTH: f64 = 3.0;

pub(crate) enum Scouted<P: Puzzle> {
    Goal(Solution<P>),
    NoGoal,
    /// Looking would not have paid.
    Unknown,
}

/// Consecutive parents, and what was seen of their children.
struct Leg<'r, P: Puzzle> {
    first: usize,
    run: Run<'r, P::State, P::Move>,
    offered: u64,
    /// The position of the first goal's parent, and the move from there.
    goal: Option<(usize, P::Move)>,
}

impl<P: Puzzle, B: Bound<P>, R: Pruning<P>, I: Identity<P>> Layers<'_, P, B, R, I> {
    pub fn scout(&self) -> Result<Scouted<P>, Limit> {
        let (search, len, children) = (self.search, self.layer().len(), self.progress.expected_children());
        let is_allowed = search.max_nodes().is_none_or(|most| self.meter.total() + children < most);
        let least_growth = if self.nodes() < search.grain() as u64 { LEAST_EARLY_GROWTH } else { 1.25 };
        if self.progress.growth < least_growth || children < search.grain() as u64 / 128 || !is_allowed {
            return Ok(Scouted::Unknown);
        }
        let (sampled, mut end) = (len.div_ceil(16).min(MOST_SAMPLED), 0);
        let runs = self.layer().runs(0..sampled).chain(self.layer().runs(sampled..len));
        let mut legs: Vec<_> = runs
            .map(|run| {
                end += run.states.len();
                Leg { first: end - run.states.len(), run, offered: 0, goal: None }
            })
            .collect();
        let in_sample = legs.partition_point(|leg| leg.first < sampled);
        let (sample, rest) = legs.split_at_mut(in_sample);

        let started = Instant::now();
        if !self.look(sample, 1)? {
            let offered = sample.iter().map(|leg| leg.offered).sum::<u64>();
            let saved = (offered + children / 256) as f64 * NANOSECONDS_SAVED * (self.progress.growth - 1.0);
            if started.elapsed() > Duration::from_nanos(saved as u64) + NOISE {
                return Ok(Scouted::Unknown);
            }
            self.look(rest, self.threads_for(children / 4))?;
        }
        let mut offered = 0;
        for leg in legs {
            offered += leg.offered;
            if let Some((parent, mv)) = leg.goal {
                search.credit(offered);
                let parent = self.nodes() - (len - parent) as u64;
                return Ok(Scouted::Goal(self.path_to(parent).then(self.rules.walk.puzzle, mv)));
            }
        }
        Ok(Scouted::NoGoal)
    }

    /// Takes the legs in order until one has a goal, and says whether one had.
    fn look(&self, legs: &mut [Leg<P>], threads: usize) -> Result<bool, Limit> {
        let (queue, is_found) = (Mutex::new(legs.iter_mut()), AtomicBool::new(false));
        // A leg that has been taken must be looked through, as the goal may lie in a later one.
        let next = || (!is_found.load(Relaxed)).then(|| lock(&queue).next())?;
        self.search.for_each(&mut vec![(); threads], &|()| {
            let mut meter = self.search.rehearsal();
            while let Some(leg) = next() {
                self.rules.walk.puzzle.beside(|| self.look_along(leg, &mut meter))?;
                is_found.fetch_or(leg.goal.is_some(), Relaxed);
            }
            Ok(())
        })?;
        Ok(is_found.into_inner())
    }

    #[inline]
    fn look_along(&self, leg: &mut Leg<P>, meter: &mut Meter) -> Result<(), Limit> {
        let (walk, Run { states, lasts }, mut total) = (&self.rules.walk, &leg.run, 0);
        for (at, state) in states.iter().enumerate() {
            let (mut offered, mut goal) = (0, None);
            walk.expand(state, lasts.get(at), &mut |mv, child| {
                offered += 1;
                if walk.puzzle.is_goal(&child) {
                    std::hint::cold_path();
                    goal.get_or_insert(mv);
                }
            });
            total += offered;
            if let Some(mv) = goal {
                leg.goal = Some((leg.first + at, mv));
                break;
            }
            meter.count(offered)?;
        }
        leg.offered = total;
        Ok(())
    }
}

//! The first layers of a search from one start, made a child at a time.
//!
//! Batches repay their set-up only where there are cache misses to overlap, and many searches end sooner.

mod sifter;

use std::iter::successors;

use sifter::{End, Sifter};

use super::progress::{Progress, Tally};
use super::scout::LEAST_EARLY_GROWTH;
use super::{Identity, Layers};
use crate::cpu::Beside;
use crate::hints::{Bound, DEAD, Pruning};
use crate::puzzle::Puzzle;
use crate::search::{Cutoff, Limit, Meter, Reach, Search, Solution, Walk};
use crate::store::{Forecast, Link, Roster, Visited, first_capacity};

/// How a node other than the start was reached.
struct Origin<M> {
    parent: u32,
    /// The move's place among those that the parent offered.
    choice: u32,
    mv: M,
}

/// Whole layers, with no goal among them.
pub(crate) struct Opening<'a, P: Puzzle> {
    /// In the order that they were found.
    states: Vec<P::State>,
    origins: Vec<Origin<P::Move>>,
    /// Where the newest layer begins.
    newest: usize,
    progress: Progress,
    meter: Meter<'a>,
}

pub(crate) enum Opened<'a, P: Puzzle> {
    /// With the first shortest solution, if there is one.
    Ended(Option<Solution<P>>),
    Paused(Opening<'a, P>),
}

impl<'a, P: Puzzle> Opening<'a, P> {
    /// Searches for as long as the next layer is expected to leave it within `room` small nodes.
    #[inline]
    pub fn explore(
        puzzle: &P,
        start: &P::State,
        reach: &Reach,
        room: usize,
        search: &'a Search,
    ) -> Result<Opened<'a, P>, Limit> {
        if puzzle.is_goal(start) {
            return Ok(Opened::Ended(Some(Solution::replay(puzzle, start.clone(), Vec::new()))));
        }
        let room = room.min(Roster::MOST / 2);
        puzzle.beside(|| Self::grow(&Walk::hinted(puzzle), start, reach, room, search))
    }

    #[inline]
    fn grow(
        walk: &Walk<P, impl Bound<P>, impl Pruning<P>>,
        start: &P::State,
        reach: &Reach,
        room: usize,
        search: &'a Search,
    ) -> Result<Opened<'a, P>, Limit> {
        let mut opening = Self {
            states: Vec::with_capacity(first_capacity::<P::State>()),
            origins: Vec::with_capacity(first_capacity::<P::Move>()),
            newest: 0,
            progress: Progress::at_starts(usize::from(walk.fresh_estimate(start) != DEAD)),
            meter: search.meter(),
        };
        opening.states.push(start.clone());
        let mut sifter = Sifter::new(walk, start, 2 * room, search.lease());
        loop {
            search.prove(opening.floor());
            if !opening.progress.can_advance(reach.most) {
                return reach.exhausted(opening.progress.least_cut(), search).map(Opened::Ended);
            }
            if !opening.has_room(sifter.load, room) {
                return Ok(Opened::Paused(opening));
            }
            match opening.advance(&mut sifter, reach.most)? {
                Some(End::Goal) => return Ok(Opened::Ended(Some(opening.path_to_last(walk.puzzle)))),
                Some(End::Full) => return Ok(Opened::Paused(opening)),
                None => {}
            }
        }
    }

    #[inline]
    pub fn states(&self) -> &[P::State] {
        &self.states
    }

    /// No solution is shorter than this.
    #[inline]
    pub fn floor(&self) -> u64 {
        self.progress.depth + 1
    }

    /// Whether the next layer will fit, and would gain neither from threads nor from scouting.
    #[inline]
    fn has_room(&self, load: usize, room: usize) -> bool {
        let (len, children) = (self.states.len(), self.progress.expected_children());
        (len + self.progress.expected_nodes()).saturating_mul(load) <= room * len
            && children < self.meter.grain()
            && (self.progress.growth < LEAST_EARLY_GROWTH || children < room as u64 / 4)
    }

    /// Adds the next layer up to its first goal, or none of it if it proves too large.
    #[inline]
    fn advance(
        &mut self,
        sifter: &mut Sifter<P, impl Bound<P>, impl Pruning<P>>,
        most: u64,
    ) -> Result<Option<End>, Limit> {
        let (parents, mut offered) = (self.newest..self.states.len(), 0);
        sifter.cutoff = Cutoff::above(most - self.floor());
        for parent in parents.clone() {
            let brood = sifter.expand(self, parent);
            offered += brood;
            self.meter.count_children::<P::State>(brood)?;
            if sifter.end.is_some() {
                break;
            }
        }
        if let Some(End::Full) = sifter.end {
            self.meter.discount(offered);
            self.origins.truncate(parents.end - 1);
        } else {
            let least_cut = sifter.cutoff.least_cut.saturating_add(self.floor());
            let tally =
                Tally { expanded: parents.len() as u64, offered, load: offered, least_cut, ..Tally::EMPTY };
            self.progress.advance(tally, sifter.children.len());
            self.newest = parents.end;
            self.states.append(&mut sifter.children);
        }
        Ok(sifter.end)
    }

    #[inline]
    fn path_to_last(&self, puzzle: &P) -> Solution<P> {
        let (mut moves, mut cost) = (Vec::with_capacity(self.progress.depth as usize), 0_u64);
        let before = |origin: &&Origin<_>| self.origins.get((origin.parent as usize).checked_sub(1)?);
        for Origin { parent, mv, .. } in successors(self.origins.last(), before) {
            cost = cost.saturating_add(puzzle.cost(&self.states[*parent as usize], mv));
            moves.push(mv.clone());
        }
        moves.reverse();
        Solution::new(self.states[0].clone(), moves, self.states[self.origins.len()].clone(), cost)
    }
}

impl<'a, P: Puzzle, B: Bound<P>, R: Pruning<P>, I: Identity<P>> Layers<'a, P, B, R, I> {
    /// Takes over from an opening at the same start, as if it had made those layers itself.
    pub fn catch_up(&mut self, opening: Opening<'a, P>) -> Result<(), Limit> {
        let Opening { mut states, origins, newest, progress, meter } = opening;
        let (walk, found) = (&self.rules.walk, &mut self.found);
        self.seen[0].expect(Forecast::Rising(states.len() + progress.expected_nodes()))?;
        for some in states.chunks(meter.grain() as usize) {
            self.search.check()?;
            self.rules.identity.admit(walk.puzzle, some, &mut self.seen[0], &mut found.lease)?;
        }
        let link = |origin: &Origin<_>| Link { parent: origin.parent.into(), choice: origin.choice };
        found.trail.iter_mut().for_each(|trail| trail.open.extend(origins.iter().map(link)));
        found.nodes = states.len() as u64;
        let piece = &mut found.layer.open;
        piece.states = states.split_off(newest);
        piece.heap_bytes = piece.states.iter().map(|state| walk.puzzle.heap_bytes(state)).sum();
        if walk.pruning.is_some() {
            piece.lasts.extend(origins.into_iter().skip(newest.saturating_sub(1)).map(|origin| origin.mv));
        }
        (self.progress, self.meter) = (progress, meter);
        found.lease.set(found.layer.bytes())
    }
}

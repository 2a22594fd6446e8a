//! What the workers of a crew take a lock for, twice a stretch: the layer that they claim from, and the
//! one that they add to in order.

use super::progress::Tally;
use super::{Found, Halt};
use crate::puzzle::Puzzle;
use crate::store::{Layer, Piece, Segment};

/// Consecutive nodes of a layer.
pub(super) struct Stretch<P: Puzzle> {
    /// The position of the first.
    pub start: usize,
    pub parents: Layer<P::State, P::Move>,
}

/// The new children of the stretch at `start`, and the position among them of the first that was spotted.
pub(super) struct Harvest<P: Puzzle> {
    pub start: usize,
    pub tally: Tally,
    pub piece: Piece<P::State, P::Move>,
    pub segment: Option<Segment>,
    pub spotted: Option<usize>,
}

pub(super) struct Ledger<'l, 'a, P: Puzzle> {
    unclaimed: &'l mut Layer<P::State, P::Move>,
    claimed: usize,
    /// Harvests that are ahead of their turn.
    early: Vec<Harvest<P>>,
    found: &'l mut Found<'a, P>,
    /// Of the harvests that are in `found`, or why no more will be.
    pub outcome: Result<Tally, Halt>,
}

impl<'l, 'a, P: Puzzle> Ledger<'l, 'a, P> {
    pub fn new(layer: &'l mut Layer<P::State, P::Move>, found: &'l mut Found<'a, P>) -> Self {
        Self { unclaimed: layer, claimed: 0, early: Vec::new(), found, outcome: Ok(Tally::EMPTY) }
    }

    /// The next `usual` nodes, or fewer, so that all `workers` have a part and end together.
    pub fn claim(&mut self, usual: usize, workers: usize) -> Option<Stretch<P>> {
        let (start, left) = (self.claimed, self.unclaimed.len());
        let least = usual.min((start + left) / workers).div_ceil(4).max(1);
        let len = left.div_ceil(2 * workers).clamp(least, usual).min(left);
        self.claimed += len;
        (len > 0).then(|| Stretch { start, parents: self.unclaimed.split_front(len) })
    }

    pub fn record(&mut self, harvest: Harvest<P>) -> Result<(), Halt> {
        self.early.push(harvest);
        let mut total = self.outcome?;
        while let Some(due) = self.early.iter().position(|early| early.start as u64 == total.expanded) {
            let Harvest { tally, piece, segment, spotted, .. } = self.early.swap_remove(due);
            let len = piece.states.len();
            self.found.layer.push(piece);
            self.found.trail.iter_mut().zip(segment).for_each(|(trail, segment)| trail.push(segment));
            total.add(tally);
            self.outcome = self.found.note(len, spotted, self.waiting_bytes()).map(|()| total);
            self.outcome?;
        }
        self.found.note(0, None, self.waiting_bytes())
    }

    fn waiting_bytes(&self) -> usize {
        self.unclaimed.bytes() + self.early.iter().map(|early| early.piece.bytes()).sum::<usize>()
    }
}

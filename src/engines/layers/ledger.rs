//! What the workers of a crew take a lock for, twice a stretch: the layer that they claim from, and the
//! one that they add to in order.

use std::collections::VecDeque;
use std::mem::needs_drop;
use std::sync::Arc;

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
    pub piece: Arc<Piece<P::State, P::Move>>,
    pub segment: Option<Segment>,
    pub spotted: Option<usize>,
}

/// A worker that asks for a stretch.
pub(super) struct Claimant {
    pub number: usize,
    /// The nodes that it would like.
    pub usual: usize,
    /// The start of a stretch that must be done before it can claim again. To pass over an earlier one could leave
    /// every worker waiting.
    pub free_after: Option<usize>,
}

/// A stretch that waits for the worker that made its first state.
struct SetAside<P: Puzzle> {
    stretch: Stretch<P>,
    maker: usize,
    /// Of the pieces that end in it.
    bytes: usize,
}

pub(super) struct Ledger<'l, 'a, P: Puzzle> {
    uncut: &'l mut Layer<P::State, P::Move>,
    /// The position of its first node.
    cut: usize,
    set_aside: VecDeque<SetAside<P>>,
    /// Harvests that are ahead of their turn.
    early: Vec<Harvest<P>>,
    found: &'l mut Found<'a, P>,
    /// Of the harvests that are in `found`, or why no more will be.
    pub outcome: Result<Tally, Halt>,
}

impl<'l, 'a, P: Puzzle> Ledger<'l, 'a, P> {
    pub fn new(layer: &'l mut Layer<P::State, P::Move>, found: &'l mut Found<'a, P>) -> Self {
        Self {
            uncut: layer,
            cut: 0,
            set_aside: VecDeque::new(),
            early: Vec::new(),
            found,
            outcome: Ok(Tally::EMPTY),
        }
    }

    /// The first stretch or, where states own memory, a near one whose states are in the claimant's own cache.
    pub fn claim(&mut self, claimant: &Claimant, workers: usize) -> Option<Stretch<P>> {
        if !needs_drop::<P::State>() {
            return self.cut_off(self.next_len(claimant.usual, workers));
        }
        let is_own = |waiting: &SetAside<P>| waiting.maker == claimant.number;
        while self.set_aside.len() < 2 * workers && !self.set_aside.iter().any(is_own) {
            let (len, bytes) = (self.next_len(claimant.usual, workers), self.uncut.bytes());
            let most = len + len / 2;
            let (maker, made) = self.uncut.first_maker(most);
            let Some(stretch) =
                self.cut_off(if (len.div_ceil(4)..most).contains(&made) { made } else { len })
            else {
                break;
            };
            self.set_aside.push_back(SetAside { stretch, maker, bytes: bytes - self.uncut.bytes() });
        }
        let may_pass_over = Some(self.set_aside.front()?.stretch.start) >= claimant.free_after;
        let own = self.set_aside.iter().position(is_own).filter(|_| may_pass_over);
        self.set_aside.remove(own.unwrap_or(0)).map(|waiting| waiting.stretch)
    }

    /// The `usual` nodes, or fewer, so that all `workers` have a part and end together.
    fn next_len(&self, usual: usize, workers: usize) -> usize {
        let left = self.uncut.len();
        let least = usual.min((self.cut + left) / workers).div_ceil(2).max(1);
        left.div_ceil(2 * workers).clamp(least, usual).min(left)
    }

    fn cut_off(&mut self, len: usize) -> Option<Stretch<P>> {
        self.cut += len;
        (len > 0).then(|| Stretch { start: self.cut - len, parents: self.uncut.split_front(len) })
    }

    pub fn record(&mut self, harvest: Harvest<P>) -> Result<(), Halt> {
        self.early.push(harvest);
        let mut total = self.outcome?;
        while let Some(due) = self.early.iter().position(|early| early.start as u64 == total.expanded) {
            let Harvest { tally, piece, segment, spotted, .. } = self.early.swap_remove(due);
            let len = piece.states.len();
            self.found.layer.push_closed(piece);
            self.found.trail.iter_mut().zip(segment).for_each(|(trail, segment)| trail.push(segment));
            total.add(tally);
            self.outcome = self.found.note(len, spotted, self.waiting_bytes()).map(|()| total);
            self.outcome?;
        }
        self.found.note(0, None, self.waiting_bytes())
    }

    fn waiting_bytes(&self) -> usize {
        let set_aside = self.set_aside.iter().map(|waiting| waiting.bytes);
        self.uncut.bytes()
            + set_aside.chain(self.early.iter().map(|early| early.piece.bytes())).sum::<usize>()
    }
}

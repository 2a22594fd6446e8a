//! The nodes of a breadth-first search that tells states apart by their hashes, kept so that each child that was
//! dropped can be compared with the state that it seemed to repeat.
//!
//! The thread that made the child compares it. Were another core to read it, its memory would have to be taken back
//! from there for the next child; what is kept here is never written again.

use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::batches::twice_fetched;
use super::{Bin, Layer, Piece, prefetch, prefetch_owned};
use crate::cpu::fastest;

/// Where a child stood: the number of its batch, and its place in that.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub batch: u32,
    pub place: u32,
}

/// The child at a place in its batch has the hash of an earlier one.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub place: u32,
    pub of: Address,
}

/// The children of one batch that were new.
struct Shelf<S, M> {
    /// Their layer shares it.
    piece: Arc<Piece<S, M>>,
    /// For each 64 children: a bit for each that was new, and how many were before them.
    ranks: Box<[(u64, usize)]>,
}

/// A place for the shelves of some batches, which threads fill in any order.
type Room<S, M> = Box<[OnceLock<Shelf<S, M>>]>;

pub(crate) struct Archive<S, M> {
    /// Each is twice as long as the one before.
    rooms: [OnceLock<Room<S, M>>; u32::BITS as usize],
    /// The first batches of the last two whole layers, and that of the layer after.
    layer_starts: [u32; 3],
    oldest: u32,
    /// Of the whole layers.
    bytes: usize,
    /// Whether a child has repeated a state from before those two layers.
    reaches_back: AtomicBool,
    is_in_doubt: AtomicBool,
}

impl<S: Eq + Hash, M> Archive<S, M> {
    pub fn new() -> Self {
        Self {
            rooms: [const { OnceLock::new() }; _],
            layer_starts: [0; 3],
            oldest: 0,
            bytes: 0,
            reaches_back: false.into(),
            is_in_doubt: false.into(),
        }
    }

    /// Whether a child was dropped for a state that differs from it, or that has been forgotten.
    pub fn is_in_doubt(&self) -> bool {
        self.is_in_doubt.load(Relaxed)
    }

    /// Its memory, less that of the layer that has last [begun](Self::begin_layer).
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The first batch, from `batch` on and in the newest layer, that is not on its shelf yet.
    pub fn first_missing(&self, batch: u32) -> u32 {
        let mut missing = batch.max(self.layer_starts[2]);
        while self.shelf(missing).is_some() {
            missing += 1;
        }
        missing
    }

    /// Keeps the states that a bin's [merged verdicts](super::bins::merge_verdicts) grant.
    pub fn shelve<K>(&self, bin: &Bin<K>, piece: Arc<Piece<S, M>>) {
        let mut new = 0;
        let rank = |&bits: &u64| {
            let before = new;
            new += bits.count_ones() as usize;
            (bits, before)
        };
        let (room, at) = locate(bin.batch);
        let room = self.rooms[room].get_or_init(|| (0..1_usize << room).map(|_| OnceLock::new()).collect());
        room[at].get_or_init(|| Shelf { piece, ranks: bin.is_new.iter().map(rank).collect() });
    }

    /// Compares each child that a bin calls a repeat with its original. All batches up to the bin's must have been
    /// shelved.
    pub fn audit<'c, K>(&self, Bin { repeats, .. }: &Bin<K>, child: impl Fn(usize) -> &'c S)
    where
        S: 'c,
    {
        let mut originals = Vec::with_capacity(repeats.len());
        fastest!(for repeat in repeats {
            let Some(original) = self.state(repeat.of) else { break };
            originals.push(original);
        });
        if !self.reaches_back.load(Relaxed)
            && repeats.iter().any(|repeat| repeat.of.batch < self.layer_starts[0])
        {
            self.reaches_back.store(true, Relaxed);
        }
        let children = repeats.iter().map(|repeat| child(repeat.place as usize));
        // If an original was forgotten, there are fewer of those than children.
        if !twice_fetched(&originals, |&state| prefetch(state), |&state| prefetch_owned(state))
            .copied()
            .eq(children)
        {
            self.is_in_doubt.store(true, Relaxed);
        }
    }

    #[inline(always)]
    fn state(&self, Address { batch, place }: Address) -> Option<&S> {
        let Shelf { piece, ranks } = self.shelf(batch)?;
        let (bits, before) = ranks[place as usize / 64];
        Some(&piece.states[before + (bits & !(u64::MAX << (place % 64))).count_ones() as usize])
    }

    #[inline(always)]
    fn shelf(&self, batch: u32) -> Option<&Shelf<S, M>> {
        let (room, at) = locate(batch);
        self.rooms[room].get()?[at].get()
    }

    /// Notes that the shelves so far hold whole layers.
    pub fn begin_layer(&mut self) {
        let ([_, before, first], end) = (self.layer_starts, self.first_missing(0));
        let shelves = (first..end).filter_map(|batch| self.shelf(batch));
        self.bytes +=
            shelves.map(|shelf| shelf.bytes() + 2 * size_of::<OnceLock<Shelf<S, M>>>()).sum::<usize>();
        self.layer_starts = [before, first, end];
    }

    /// Hands over all but the last two whole layers, unless a child has ever repeated an older state. That cannot
    /// happen where every move can be undone.
    pub fn forget(&mut self, mut retire: impl FnMut(Piece<S, M>)) {
        while self.oldest < self.layer_starts[0] && !*self.reaches_back.get_mut() {
            let (room, at) = locate(self.oldest);
            let shelf =
                self.rooms[room].get_mut().and_then(|room| room[at].take()).expect("its layer is whole");
            (self.oldest, self.bytes) = (self.oldest + 1, self.bytes - shelf.bytes());
            Arc::into_inner(shelf.piece).map(&mut retire);
        }
    }

    /// The first batch that it has not forgotten.
    pub fn oldest(&self) -> u32 {
        self.oldest
    }

    /// All its states, if it has any.
    pub fn take_all(&mut self) -> Option<Layer<S, M>> {
        let (mut layer, rooms) = (Layer::default(), self.rooms.iter_mut().filter_map(OnceLock::take));
        rooms.flatten().filter_map(OnceLock::into_inner).for_each(|shelf| layer.push_closed(shelf.piece));
        (layer.len() > 0).then_some(layer)
    }
}

impl<S, M> Shelf<S, M> {
    fn bytes(&self) -> usize {
        size_of::<Piece<S, M>>() + self.piece.bytes() + size_of_val(&*self.ranks)
    }
}

/// A batch's room, and its place there.
#[inline(always)]
fn locate(batch: u32) -> (usize, usize) {
    let room = (batch + 1).ilog2();
    (room as usize, (batch + 1 - (1 << room)) as usize)
}

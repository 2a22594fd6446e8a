//! Takes an opening's children one at a time, and keeps those that are new.

use std::mem::needs_drop;

use super::{Opening, Origin};
use crate::hints::{Bound, Pruning};
use crate::puzzle::{Puzzle, Successors};
use crate::search::{Cutoff, Lease, Meter, Walk};
use crate::store::{Roster, first_capacity, hash};

/// Why a layer was left unfinished.
#[derive(Clone, Copy)]
pub(super) enum End {
    /// The last of the children is a goal.
    Goal,
    Full,
}

pub(super) struct Sifter<'w, P: Puzzle, B, R> {
    walk: &'w Walk<'w, P, B, R>,
    /// The new children of this layer.
    pub children: Vec<P::State>,
    /// That of all nodes so far, with one that is large counted as several.
    pub load: usize,
    most_load: usize,
    lease: Lease<'w>,
    /// At the moves that a child has left.
    pub cutoff: Cutoff,
    pub end: Option<End>,
    by_key: Roster,
    /// Keys that own memory are dear to make and to keep. They are left out of this, and a child is first
    /// looked for [by its state](Self::by_state).
    keys: Vec<P::Key>,
    by_state: Roster,
}

/// The bytes of the largest node that counts as one.
const SMALL_NODE: usize = 256;
/// For lists that may be half empty, and the rosters.
const SLACK: usize = 3;

#[inline(always)]
fn bytes_of<P: Puzzle>(puzzle: &P, state: &P::State) -> usize {
    size_of::<(P::State, P::Key, Origin<P::Move>)>() + puzzle.heap_bytes(state)
}

impl<'w, P: Puzzle, B: Bound<P>, R: Pruning<P>> Sifter<'w, P, B, R> {
    #[inline]
    pub fn new(walk: &'w Walk<P, B, R>, start: &P::State, most_load: usize, lease: Lease<'w>) -> Self {
        let mut sifter = Self {
            walk,
            children: Vec::with_capacity(first_capacity::<P::State>()),
            load: bytes_of(walk.puzzle, start).div_ceil(SMALL_NODE),
            most_load,
            lease,
            cutoff: Cutoff::above(0),
            end: None,
            by_key: Roster::default(),
            keys: Vec::with_capacity(if needs_drop::<P::Key>() { 0 } else { first_capacity::<P::Key>() }),
            by_state: Roster::default(),
        };
        sifter.admit(&[], start);
        sifter
    }

    /// Expands one of the opening's nodes, and returns how many children it was offered.
    #[inline(always)]
    pub fn expand(&mut self, Opening { states, origins, meter, .. }: &mut Opening<P>, parent: usize) -> u64 {
        let (walk, state) = (self.walk, &states[parent]);
        let last = walk.pruning.as_ref().and_then(|_| Some(origins.get(parent.checked_sub(1)?)?.mv.clone()));
        let memo = walk.memo(state);
        let mut brood =
            Brood { sifter: self, earlier: states, origins, meter, parent: (parent, &memo), offered: 0 };
        walk.expand(state, last.as_ref(), &mut brood);
        brood.offered.into()
    }

    /// Whether no state that came `earlier`, and no child, has this one's key. If so, it must be the next child.
    #[inline(always)]
    fn admit(&mut self, earlier: &[P::State], state: &P::State) -> bool {
        let Self { walk: Walk { puzzle, .. }, children, by_key, keys, by_state, .. } = self;
        if needs_drop::<P::Key>() {
            let held = |at: usize| earlier.get(at).unwrap_or_else(|| &children[at - earlier.len()]);
            let code = hash(state);
            !by_state.has(code, |at| held(at) == state) && {
                let key = puzzle.canonical_key(state);
                by_key.add(hash(&key), |at| puzzle.canonical_key(held(at)) == key)
                    && by_state.add(code, |_| false)
            }
        } else {
            let key = puzzle.canonical_key(state);
            by_key.add(hash(&key), |at| keys[at] == key).then(|| keys.push(key)).is_some()
        }
    }
}

/// Receives the children of one node.
struct Brood<'b, 'w, 'm, P: Puzzle, B: Bound<P>, R> {
    sifter: &'b mut Sifter<'w, P, B, R>,
    earlier: &'b [P::State],
    origins: &'b mut Vec<Origin<P::Move>>,
    meter: &'b mut Meter<'m>,
    parent: (usize, &'b B::Memo),
    offered: u32,
}

impl<P: Puzzle, B: Bound<P>, R: Pruning<P>> Successors<P> for Brood<'_, '_, '_, P, B, R> {
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, build: impl FnOnce(&P::Move) -> P::State) {
        let Self { sifter, earlier, origins, meter, parent: (parent, memo), offered } = self;
        if sifter.end.is_some() || !meter.allows_child::<P::State>(|| Ok(())) {
            return;
        }
        let (walk, choice) = (sifter.walk, std::mem::replace(offered, *offered + 1));
        let before = (&earlier[*parent], *memo);
        if sifter.cutoff.cuts(walk.preview(before, &mv)) {
            return;
        }
        let state = build(&mv);
        if !sifter.cutoff.cuts(walk.appraise(before, &mv, &state)) && sifter.admit(earlier, &state) {
            let bytes = bytes_of(walk.puzzle, &state);
            sifter.load += bytes.div_ceil(SMALL_NODE);
            if walk.puzzle.is_goal(&state) {
                sifter.end = Some(End::Goal);
            } else if sifter.load >= sifter.most_load || sifter.lease.add(SLACK * bytes).is_err() {
                sifter.end = Some(End::Full);
            }
            sifter.children.push(state);
            origins.push(Origin { parent: *parent as u32, choice, mv });
        }
    }
}

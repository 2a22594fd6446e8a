//! Tells states apart by their hashes, and confirms each duplicate afterwards.
//!
//! The [`Archive`] shares the layers' own states, so no child is copied for the set or read by another thread.

use std::sync::Arc;

use super::{Hand, Identity, Layers};
use crate::puzzle::Puzzle;
use crate::search::{Lease, Limit, Search};
use crate::store::{Archive, Bin, Catalogue, Piece, Visited, hash};

/// Until the archive holds so many bytes for each node of a grain, it forgets nothing. Most puzzles whose moves lead
/// back to old layers have shown so by then.
const PROBATION_BYTES: usize = 512;

/// As [`ByState`](super::ByState), unless the search comes to be [in doubt](Identity::is_in_doubt).
pub(crate) struct ByHash<P: Puzzle>(Archive<P::State, P::Move>);

impl<P: Puzzle> ByHash<P> {
    pub fn new() -> Self {
        Self(Archive::new())
    }
}

impl<P: Puzzle> Identity<P> for ByHash<P> {
    type Key = u64;
    type Set<'a> = Catalogue<'a>;

    const IGNORES_KEYS: bool = true;

    fn empty_set<'a>(&self, search: &'a Search) -> Result<Self::Set<'a>, Limit> {
        Ok(Catalogue::new(search))
    }

    #[inline(always)]
    fn key(&self, _: &P, state: &P::State) -> u64 {
        hash(state)
    }

    fn admit(
        &self,
        puzzle: &P,
        states: &[P::State],
        set: &mut Catalogue,
        lease: &mut Lease,
    ) -> Result<Bin<u64>, Limit> {
        let mut bin = self.bin_of(puzzle, states);
        set.admit(&mut bin)?;
        let new = || bin.granted().flatten().map(|at| &states[at]);
        let heap_bytes = new().map(|state| puzzle.heap_bytes(state)).sum();
        lease.add(size_of_val(states) + heap_bytes)?;
        self.0.shelve(
            &bin,
            Arc::new(Piece { states: new().cloned().collect(), heap_bytes, ..Piece::default() }),
        );
        self.0.audit(&bin, |at| &states[at]);
        Ok(bin)
    }

    #[inline(always)]
    fn archive(&self) -> Option<&Archive<P::State, P::Move>> {
        Some(&self.0)
    }

    #[inline(always)]
    fn archive_mut(&mut self) -> Option<&mut Archive<P::State, P::Move>> {
        Some(&mut self.0)
    }
}

impl<P: Puzzle, B, R, I: Identity<P>> Layers<'_, P, B, R, I> {
    /// Readies the archive for the next layer, whose states will take the memory of those that it forgets.
    #[inline]
    pub(super) fn turn_archive(&mut self) {
        let Self { rules, search, seen, hands, found, .. } = self;
        let Some(archive) = rules.identity.archive_mut() else { return };
        archive.begin_layer();
        // Only a layer that was given, and not made, has an open piece, which the archive does not share.
        found.archived_bytes = archive.bytes() + found.layer.open.bytes();
        if archive.bytes() / PROBATION_BYTES >= search.grain() || archive.oldest() > 0 {
            hands.resize_with(seen.len(), || Hand::EMPTY);
            archive.forget(|piece| hands[piece.maker].spent.keep_in_reserve(piece.states));
        }
    }

    /// Frees the states before the search starts again, and keeps to the limits meanwhile.
    pub fn give_up(mut self) -> Result<(), Limit> {
        self.unshelve();
        while let len @ 1.. = self.found.layer.len().min(self.search.grain()) {
            self.found.layer.pass(len, drop);
            self.search.check()?;
        }
        Ok(())
    }

    /// Replaces the newest layer by all that an archive holds.
    #[inline]
    pub(super) fn unshelve(&mut self) {
        if let Some(archived) = self.rules.identity.archive_mut().and_then(Archive::take_all) {
            let newest = std::mem::replace(&mut self.found.layer, archived);
            self.search.dispose(newest);
        }
    }
}

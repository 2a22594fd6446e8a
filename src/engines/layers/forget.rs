//! Cuts the visited set down to the last layers, on as many threads as it has shards.

use smallvec::SmallVec;

use super::{Identity, Layers};
use crate::hints::{Bound, Pruning};
use crate::puzzle::Puzzle;
use crate::search::Limit;
use crate::store::{Archive, Bin, Forecast, Layer, Visited, bins};

/// The slices of a layer that one thread deals before the shards take their bins.
const SLICES_EACH: usize = 8;
/// A key may be held twice while it is dealt, in lists that may be half empty.
const ROOM_TO_DEAL: usize = 4;

impl<'a, P: Puzzle, B: Bound<P>, R: Pruning<P>, I: Identity<P>> Layers<'a, P, B, R, I> {
    /// Whether the set, which holds so many keys, is several times the size of one rebuilt from the last layers.
    pub fn is_worth_forgetting(&self, held: u64) -> bool {
        // A rebuilt set is a table, where a key takes a word or more.
        let words_of = |shard: &I::Set<'a>| match shard.bitmap_bytes() {
            Some(bytes) => (bytes / size_of::<u64>()) as u64,
            None => held / self.seen.len() as u64,
        };
        let words: u64 = self.seen.iter().map(words_of).sum();
        words > 6 * self.layer().len() as u64 && words > 16 * self.search.grain() as u64
    }

    /// Makes the whole next layer, and forgets all states but its own and those of the layer before. With an
    /// archive, the set forgets only what that has.
    pub fn advance_and_forget(&mut self) -> Result<(), Limit> {
        if let Some(oldest) = self.rules.identity.archive().map(Archive::oldest) {
            self.search.for_each(&mut self.seen, &|shard| shard.forget_before(oldest))?;
            return self.advance();
        }
        let empty = self.seen.iter().map(|_| self.rules.identity.empty_set(self.search));
        let mut shards = empty.collect::<Result<SmallVec<_, 1>, _>>()?;
        let advanced = self.add_layer_to(&mut shards).and_then(|()| self.advance());
        let forgotten = std::mem::take(&mut self.seen);
        let was_split_meanwhile = forgotten.len() != shards.len();
        self.dispose(Layer::default(), forgotten);
        if was_split_meanwhile {
            self.hands.clear();
        }
        let ended = advanced.and_then(|()| self.add_layer_to(&mut shards));
        self.seen = shards;
        ended
    }

    fn add_layer_to(&self, shards: &mut [I::Set<'a>]) -> Result<(), Limit> {
        let (search, layer, count) = (self.search, self.layer(), shards.len());
        // A wave is a small part of the layer, and is over within the meter's period.
        let each = (layer.len() / (8 * count) + 64).min(self.meter.grain() as usize);
        let mut lease = search.lease();
        let state_bytes = layer.bytes() / layer.len().max(1);
        lease.set(ROOM_TO_DEAL * (count * each).min(layer.len()) * (state_bytes + size_of::<u64>()))?;
        let runs = layer.runs(0..layer.len());
        let slices: Vec<_> = runs.flat_map(|run| run.states.chunks(each.div_ceil(SLICES_EACH))).collect();
        search.for_each(shards, &|shard| shard.expect(Forecast::Rising(layer.len() / count)))?;
        let mut bins: Vec<Vec<_>> =
            (0..count).map(|_| (0..count).map(|_| Bin::default()).collect()).collect();
        slices.chunks(count * SLICES_EACH).try_for_each(|wave| self.add_wave(wave, &mut bins, shards))
    }

    /// `bins` has a row for each thread that deals, and a column for each shard.
    fn add_wave(
        &self,
        wave: &[&[P::State]],
        bins: &mut [Vec<Bin<I::Key>>],
        shards: &mut [I::Set<'a>],
    ) -> Result<(), Limit> {
        let mut rows: Vec<_> = wave.chunks(SLICES_EACH).zip(bins).collect();
        self.search.for_each(&mut rows, &|(slices, bins)| {
            bins::clear(bins, |_| ());
            self.rules.identity.deal(self.rules.walk.puzzle, slices.iter().copied().flatten(), || (), bins);
            Ok(())
        })?;
        let mut columns: Vec<_> = shards.iter_mut().map(|shard| (shard, Vec::new())).collect();
        for (_, row) in rows {
            columns.iter_mut().zip(row).for_each(|((_, column), bin)| column.push(bin));
        }
        self.search.for_each(&mut columns, &|(shard, bins)| {
            bins.iter_mut().try_for_each(|bin| shard.admit(bin))?;
            self.search.check().map(drop)
        })
    }
}

//! Each unseen state looks for a neighbour in the layer. That stops at the first, so it is cheaper late
//! in a census, when most children are old. It needs reversible moves.

use super::{Chunk, Sweep};
use crate::cpu::fastest;
use crate::hints::Rank;
use crate::puzzle::{Puzzle, Successors};
use crate::search::Limit;
use crate::store::{Mark, Selection};

impl<P: Puzzle, R: Rank<P>> Sweep<'_, P, R> {
    pub(super) fn pull(&self, chunks: &mut [Chunk]) -> Result<(), Limit> {
        let (layer, next) = (Mark::at_depth(self.depth), Mark::at_depth(self.depth + 1));
        self.search.for_each(chunks, &|chunk| {
            let mut meter = self.search.meter();
            self.in_batches(chunk.range.clone(), Mark::Unseen, |indices| {
                fastest!({
                    let mut unseen = Vec::with_capacity(indices.len());
                    for &index in indices.iter().filter(|&&index| index < self.rank.size()) {
                        unseen.extend(self.rank.unrank(index).map(|state| (index, state)));
                    }
                    for (index, state) in &unseen {
                        let mut puller = Puller { sweep: self, layer, is_found: false, tried: 0 };
                        self.puzzle.successors(state, &mut puller);
                        if puller.is_found {
                            self.marks.mark_own(Selection::only(*index), next);
                            chunk.claimed += 1;
                        }
                        meter.count(puller.tried)?;
                    }
                    Ok(())
                })
            })
        })?;
        self.search.for_each(chunks, &|chunk| {
            chunk
                .range
                .clone()
                .for_each(|word| self.marks.mark_own(self.marks.select(word, layer), Mark::Done));
            Ok(())
        })
    }
}

/// Looks for a child in the layer, and builds no more once it has one.
struct Puller<'p, 'a, P, R> {
    sweep: &'p Sweep<'a, P, R>,
    layer: Mark,
    is_found: bool,
    tried: u64,
}

impl<P: Puzzle, R: Rank<P>> Successors<P> for Puller<'_, '_, P, R> {
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, build: impl FnOnce(&P::Move) -> P::State) {
        if !self.is_found {
            self.tried += 1;
            self.is_found = self.sweep.marks.is(self.sweep.rank.rank(&build(&mv)), self.layer);
        }
    }
}

//! Each state of the layer claims its unseen children, in the marks that all threads share.

use super::{Chunk, Sweep};
use crate::hints::Rank;
use crate::puzzle::{Puzzle, Successors};
use crate::search::Limit;
use crate::store::{Mark, Selection};

const BUFFER: usize = 256;

impl<P: Puzzle, R: Rank<P>> Sweep<'_, P, R> {
    pub(super) fn push(&self, chunk: &mut Chunk, visit: &impl Fn(&P::State)) -> Result<(), Limit> {
        let mut meter = self.search.meter();
        let (mut buffer, mut buffered, mut flood) = ([0; BUFFER], 0, Vec::new());
        for position in chunk.range.clone() {
            let selection = match &self.listed {
                Some(listed) => Selection::only(listed[position]),
                None => self.marks.select(position, Mark::at_depth(self.depth)),
            };
            for index in selection.indices() {
                let state = self.state(index);
                visit(&state);
                let (buffer, flood) = (&mut buffer, &mut flood);
                let mut pusher =
                    Pusher { sweep: self, parent: &state, buffer, buffered, offered: 0, chunk, flood };
                self.puzzle.successors(&state, &mut pusher);
                buffered = pusher.buffered;
                meter.count(pusher.offered)?;
            }
            self.marks.mark_all(selection, Mark::Done);
        }
        self.claim_all(&buffer[..buffered], chunk, &mut flood);
        Ok(())
    }

    #[inline(never)]
    fn claim_all(&self, indices: &[u64], chunk: &mut Chunk, flood: &mut Vec<u64>) {
        indices.iter().for_each(|&index| self.claim(index, Mark::at_depth(self.depth + 1), chunk, flood));
    }

    /// Marks a state, and all that free moves join to it.
    #[inline(always)]
    pub(super) fn claim(&self, mut index: u64, mark: Mark, chunk: &mut Chunk, flood: &mut Vec<u64>) {
        loop {
            if self.marks.is(index, Mark::Unseen) && self.marks.mark(index, mark) {
                chunk.claimed += 1;
                if chunk.claimed <= chunk.most_listed {
                    chunk.listed.push(index);
                }
                if self.has_free_moves {
                    let state = self.state(index);
                    self.puzzle.successors(&state, &mut |mv: P::Move, child: P::State| {
                        if self.puzzle.cost(&state, &mv) == 0 {
                            flood.push(self.rank.rank(&child));
                        }
                    });
                }
            }
            let Some(next) = flood.pop() else { return };
            index = next;
        }
    }
}

/// Collects the unseen children of a state.
struct Pusher<'p, 'a, P: Puzzle, R> {
    sweep: &'p Sweep<'a, P, R>,
    parent: &'p P::State,
    buffer: &'p mut [u64; BUFFER],
    buffered: usize,
    offered: u64,
    chunk: &'p mut Chunk,
    flood: &'p mut Vec<u64>,
}

impl<P: Puzzle, R: Rank<P>> Successors<P> for Pusher<'_, '_, P, R> {
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, build: impl FnOnce(&P::Move) -> P::State) {
        let Sweep { puzzle, rank, marks, .. } = self.sweep;
        if puzzle.cost(self.parent, &mv) == 0 && self.sweep.has_free_moves {
            return;
        }
        self.offered += 1;
        let index = rank.rank(&build(&mv));
        // With no branch on the mark, the processor overlaps the misses of many children.
        self.buffer[self.buffered % BUFFER] = index;
        self.buffered += usize::from(marks.is(index, Mark::Unseen));
        if self.buffered == BUFFER {
            self.sweep.claim_all(self.buffer, self.chunk, self.flood);
            self.buffered = 0;
        }
    }
}

//! Each thread sets a bit for every child in a plane of its own, with no test and no atomic operation,
//! and the planes are then merged a word at a time. It takes a bit more an index for each thread, so it
//! is kept to spaces whose plane fits a cache.

use std::iter::{once, repeat_with};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Chunk, Sweep};
use crate::cpu::fastest;
use crate::hints::Rank;
use crate::puzzle::Puzzle;
use crate::search::{Limit, Meter};
use crate::store::{Mark, Plane};

const LARGEST_PLANE: usize = 8 << 20;

impl<P: Puzzle, R: Rank<P>> Sweep<'_, P, R> {
    pub(super) fn is_worth_spraying(&self, threads: usize) -> bool {
        let (words, more_planes) = (self.marks.words(), threads.saturating_sub(self.planes.len()));
        // The merge reads every word of every plane, however small the layer is.
        let repays_merging = self.listed.is_none() && self.len > (words * threads / 64) as u64;
        let fits = || 4 * words <= LARGEST_PLANE && self.search.can_spare(4 * words * more_planes);
        !self.has_free_moves && repays_merging && fits()
    }

    pub(super) fn spray(&mut self, chunks: &mut [Chunk], threads: usize) -> Result<(), Limit> {
        let mut planes = std::mem::take(&mut self.planes);
        while planes.len() < threads {
            planes.push(Plane::beside(&self.marks, self.search)?);
        }
        let (layer, turn) = (Mark::at_depth(self.depth), AtomicUsize::new(threads));
        self.search.for_each(&mut Vec::from_iter((0..threads).zip(&mut planes)), &|(first, plane)| {
            let mut meter = self.search.meter();
            // Old bits would do no harm, but this also takes the plane back from the cores that read it.
            plane.clear();
            for chunk in
                once(*first).chain(repeat_with(|| turn.fetch_add(1, Relaxed))).map_while(|at| chunks.get(at))
            {
                self.in_batches(chunk.range.clone(), layer, |parents| {
                    self.spray_from(parents, plane, &mut meter)
                })?;
            }
            Ok(())
        })?;
        chunks[0].claimed = self.marks.merge(&planes[..threads], self.depth, self.search)?;
        self.planes = planes;
        Ok(())
    }

    /// Loads may wait until they know where earlier stores go, so many children are ranked before a bit is set.
    #[inline(never)]
    fn spray_from(&self, parents: &[u64], plane: &mut Plane, meter: &mut Meter) -> Result<(), Limit> {
        const ROOM: usize = 1024;
        fastest!({
            // In a loop of their own, the slow steps of several unrankings overlap.
            let mut states = Vec::with_capacity(parents.len());
            for &index in parents {
                states.push(self.state(index));
            }
            let (puzzle, rank) = (self.puzzle, self.rank);
            let (mut ranks, mut len, mut first_waiting) = ([0; ROOM], 0, 0);
            for (at, parent) in states.iter().enumerate() {
                let before = len;
                // With no test for room, this can become vector code.
                puzzle.successors(parent, &mut |_, child| {
                    ranks[len % ROOM] = rank.rank(&child);
                    len += 1;
                });
                if len > ROOM {
                    meter.discount(before as u64);
                    return self.spray_singly(&states[first_waiting..], plane, meter);
                }
                meter.count((len - before) as u64)?;
                if len > ROOM / 4 {
                    plane.set_all(&ranks[..len]);
                    (len, first_waiting) = (0, at + 1);
                }
            }
            plane.set_all(&ranks[..len]);
            Ok(())
        })
    }

    /// For parents with any number of children.
    #[cold]
    fn spray_singly(&self, parents: &[P::State], plane: &mut Plane, meter: &mut Meter) -> Result<(), Limit> {
        parents.iter().try_for_each(|parent| {
            let mut offered = 0;
            self.puzzle.successors(parent, &mut |_, child| {
                offered += 1;
                plane.set_all(&[self.rank.rank(&child)]);
            });
            meter.count(offered)
        })
    }
}

//! Breadth-first search in two bits a state, with no frontier: each layer is a sweep over the ranks.
//!
//! There are three ways to make a layer, a file each, and [`Sweep::advance`] picks the cheapest.

mod pull;
mod push;
mod spray;

use std::ops::Range;

use crate::hints::Rank;
use crate::puzzle::Puzzle;
use crate::search::{Limit, Search};
use crate::store::{Mark, Plane, TwoBits};

const CHUNKS_PER_THREAD: usize = 64;

pub(crate) struct Sweep<'a, P, R> {
    puzzle: &'a P,
    rank: &'a R,
    search: &'a Search<'a>,
    marks: TwoBits<'a>,
    /// Whether moves that cost nothing stay within a layer. They must be reversible.
    has_free_moves: bool,
    depth: u64,
    len: u64,
    unseen: u64,
    /// The whole layer, if it is small.
    listed: Option<Vec<u64>>,
    planes: Vec<Plane<'a>>,
}

/// Small layers are listed, so that a deep space is not swept at each step. The lists take no lease, and so are kept
/// to a few megabytes, or a few hundredths of the marks.
fn longest_listed(size: u64) -> u64 {
    (size / 1024).min((size / 8192).max(1 << 17))
}

/// One task's part of a sweep, and the states of the next layer that it was first to mark.
#[repr(align(128))]
struct Chunk {
    /// Positions in the list, or words of the marks.
    range: Range<usize>,
    claimed: u64,
    listed: Vec<u64>,
    most_listed: u64,
}

impl Chunk {
    /// One of so many chunks, in a space of `size` indices.
    fn new(range: Range<usize>, chunks: usize, size: u64) -> Self {
        // Early chunks claim more than their share.
        let most_listed = longest_listed(size) / chunks.div_ceil(2) as u64 + 64;
        Self { range, claimed: 0, listed: Vec::new(), most_listed }
    }
}

impl<'a, P: Puzzle, R: Rank<P>> Sweep<'a, P, R> {
    pub fn new(
        puzzle: &'a P,
        rank: &'a R,
        starts: &[P::State],
        has_free_moves: bool,
        search: &'a Search,
    ) -> Result<Self, Limit> {
        let marks = TwoBits::new(rank.size(), search)?;
        let mut sweep = Self {
            puzzle,
            rank,
            search,
            marks,
            has_free_moves,
            depth: 0,
            len: 0,
            unseen: rank.size(),
            listed: None,
            planes: Vec::new(),
        };
        let mut chunk = Chunk::new(0..0, 1, rank.size());
        let mut flood = Vec::new();
        starts.iter().for_each(|start| sweep.claim(rank.rank(start), Mark::Even, &mut chunk, &mut flood));
        sweep.begin_layer(vec![chunk]);
        Ok(sweep)
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The states of the layer, in order of rank.
    pub fn states(&self) -> impl Iterator<Item = P::State> {
        let words = if self.listed.is_some() { 0 } else { self.marks.words() };
        let swept = (0..words).flat_map(|word| self.marks.select(word, Mark::at_depth(self.depth)).indices());
        self.listed.iter().flatten().copied().chain(swept).map(|index| self.state(index))
    }

    /// Makes the next layer. A sweep with free moves shows `visit` each state of this one.
    pub fn advance(&mut self, visit: &(impl Fn(&P::State) + Sync)) -> Result<(), Limit> {
        // A chunk may end before its meter has counted enough to look.
        self.search.check()?;
        let pulls =
            self.puzzle.is_reversible() && !self.has_free_moves && self.unseen < self.len + self.len / 2;
        if pulls {
            self.listed = None;
        }
        let positions = self.listed.as_ref().map_or(self.marks.words(), Vec::len);
        let threads = if self.len >= self.search.grain() as u64 / 4 { self.search.threads() } else { 1 };
        let step = if threads > 1 { positions.div_ceil(threads * CHUNKS_PER_THREAD) } else { positions };
        let firsts = (0..positions).step_by(step.max(1));
        let count = firsts.len();
        let mut chunks: Vec<_> = firsts
            .map(|from| Chunk::new(from..positions.min(from + step), count, self.rank.size()))
            .collect();
        if pulls {
            self.pull(&mut chunks)?;
        } else if self.is_worth_spraying(threads) {
            self.spray(&mut chunks, threads)?;
        } else {
            self.search.for_each(&mut chunks, &|chunk| self.push(chunk, visit))?;
        }
        self.depth += 1;
        self.begin_layer(chunks);
        Ok(())
    }

    fn begin_layer(&mut self, chunks: Vec<Chunk>) {
        self.len = chunks.iter().map(|chunk| chunk.claimed).sum();
        self.unseen -= self.len;
        let is_whole = chunks.iter().all(|chunk| chunk.listed.len() as u64 == chunk.claimed);
        self.listed = (is_whole && self.len <= longest_listed(self.rank.size())).then(|| {
            let mut listed: Vec<_> = chunks.into_iter().flat_map(|chunk| chunk.listed).collect();
            listed.sort_unstable();
            listed
        });
    }

    #[inline(always)]
    fn state(&self, index: u64) -> P::State {
        self.rank.unrank(index).expect("the puzzle breaks the law of its rank; run the checker")
    }

    /// Shows `visit` the indices in some words that have a mark, a few hundred at a time.
    #[inline(always)]
    fn in_batches(
        &self,
        mut words: Range<usize>,
        mark: Mark,
        mut visit: impl FnMut(&[u64]) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        const BATCH: usize = 256;
        let mut batch = [0; BATCH + TwoBits::PER_WORD as usize];
        while !words.is_empty() {
            let len = self.marks.list(&mut words, mark, &mut batch);
            visit(&batch[..len])?;
        }
        Ok(())
    }
}

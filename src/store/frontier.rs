//! One layer of a breadth-first search, in pieces that are freed as they are expanded.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// Some nodes, in order.
pub(crate) struct Piece<S, M> {
    pub states: Vec<S>,
    /// The move that led to each state. It is empty unless move pruning needs them.
    pub lasts: Vec<M>,
    /// What the states own on the heap.
    pub heap_bytes: usize,
    /// The worker that allocated that. If another freed it and used it again, the two would soon be
    /// writing the same cache lines.
    pub maker: usize,
}

impl<S, M> Default for Piece<S, M> {
    #[inline]
    fn default() -> Self {
        Self { states: Vec::new(), lasts: Vec::new(), heap_bytes: 0, maker: 0 }
    }
}

impl<S, M> Piece<S, M> {
    #[inline]
    pub fn bytes(&self) -> usize {
        self.states.capacity() * size_of::<S>() + self.lasts.capacity() * size_of::<M>() + self.heap_bytes
    }

    /// Whether `extra` more nodes would make it reallocate, or what it owns is most of it.
    #[inline]
    pub fn is_short_of(&self, extra: usize) -> bool {
        self.states.len() + extra > self.states.capacity() || self.heap_bytes > self.bytes() / 2
    }

    #[inline]
    pub fn clear(&mut self) {
        self.states.clear();
        self.lasts.clear();
        self.heap_bytes = 0;
    }
}

/// A view of consecutive nodes of one piece.
pub(crate) struct Run<'r, S, M> {
    pub states: &'r [S],
    pub lasts: &'r [M],
}

/// A queue of pieces. A small layer is all in `open`, and allocates nothing else.
pub(crate) struct Layer<S, M> {
    /// Layers that were [split](Self::split_front) within a piece share it.
    closed: VecDeque<Arc<Piece<S, M>>>,
    pub open: Piece<S, M>,
    closed_len: usize,
    closed_bytes: usize,
    /// The nodes of the first piece that are done with.
    passed: usize,
}

impl<S, M> Default for Layer<S, M> {
    #[inline]
    fn default() -> Self {
        Self::reusing(Piece::default())
    }
}

impl<S, M> Layer<S, M> {
    /// An empty layer that reuses the buffers of `spare`.
    #[inline]
    pub fn reusing(mut spare: Piece<S, M>) -> Self {
        spare.clear();
        Self { closed: VecDeque::new(), open: spare, closed_len: 0, closed_bytes: 0, passed: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.closed_len + self.open.states.len() - self.passed
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.closed_bytes + self.open.bytes()
    }

    /// The nodes at these positions.
    #[inline]
    pub fn runs(&self, positions: Range<usize>) -> impl Iterator<Item = Run<'_, S, M>> {
        let (mut from, mut to) = (self.passed + positions.start, self.passed + positions.end);
        self.closed.iter().map(Arc::as_ref).chain([&self.open]).map_while(
            move |Piece { states, lasts, .. }| {
                let range = (to > 0).then(|| from.min(states.len())..to.min(states.len()))?;
                (from, to) = (from - range.start, to - range.end);
                Some(Run { states: &states[range.clone()], lasts: lasts.get(range).unwrap_or_default() })
            },
        )
    }

    pub fn states(&self) -> impl Iterator<Item = &S> {
        self.runs(0..self.len()).flat_map(|run| run.states)
    }

    /// Who made the first node, and how many in a row from there on, counted until they are `enough`.
    pub fn first_maker(&self, enough: usize) -> (usize, usize) {
        let maker = self.closed.front().map_or(self.open.maker, |piece| piece.maker);
        let mut made = 0;
        for piece in self.closed.iter().map(Arc::as_ref).chain([&self.open]) {
            if piece.maker != maker || made >= self.passed + enough {
                break;
            }
            made += piece.states.len();
        }
        (maker, made - self.passed)
    }

    /// Ends the open piece and goes on with `next`.
    pub fn push(&mut self, next: Piece<S, M>) {
        let done = std::mem::replace(&mut self.open, next);
        if !done.states.is_empty() {
            self.push_closed(Arc::new(done));
        }
    }

    /// Adds a piece before the open one, which must be empty.
    pub fn push_closed(&mut self, piece: Arc<Piece<S, M>>) {
        if !piece.states.is_empty() {
            self.closed_len += piece.states.len();
            self.closed_bytes += piece.bytes();
            self.closed.push_back(piece);
        }
    }

    /// Passes the first `len` nodes, and hands over each closed piece that no layer needs any more.
    #[inline]
    pub fn pass(&mut self, len: usize, mut retire: impl FnMut(Piece<S, M>)) {
        self.passed += len;
        while let Some(len) = self.closed.front().map(|piece| piece.states.len().min(self.closed_len))
            && let Some(piece) = self.closed.pop_front_if(|_| len <= self.passed)
        {
            self.passed -= len;
            self.closed_len -= len;
            self.closed_bytes -= piece.bytes();
            Arc::into_inner(piece).map(&mut retire);
        }
    }

    /// Takes the first `len` nodes away as a layer of their own, and copies none.
    pub fn split_front(&mut self, len: usize) -> Self {
        self.push(Piece::default());
        let (passed, closed_len, mut covered) = (self.passed, self.passed + len, 0);
        let is_needed = |piece: &&Arc<Piece<S, M>>| {
            covered += piece.states.len();
            covered - piece.states.len() < closed_len
        };
        let closed: VecDeque<_> = self.closed.iter().take_while(is_needed).cloned().collect();
        let closed_bytes = closed.iter().map(|piece| piece.bytes()).sum();
        self.pass(len, drop);
        Self { closed, open: Piece::default(), closed_len, closed_bytes, passed }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn piece(states: Range<u32>) -> Piece<u32, u16> {
        let lasts = states.clone().map(|state| state as u16).collect();
        Piece { heap_bytes: 10 * states.len(), states: states.collect(), lasts, maker: 0 }
    }

    #[test]
    fn a_layer_frees_and_stops_counting_each_piece_that_it_passes() {
        let mut layer = Layer::reusing(Piece::default());
        [0..5, 5..5, 5..12, 12..15].into_iter().for_each(|states| layer.push(piece(states)));
        let mut retired = Vec::new();
        for (step, passed, freed) in [(0, 0, 0), (4, 4, 0), (1, 5, 5), (8, 13, 12), (2, 15, 12)] {
            layer.pass(step, |piece| retired.extend(piece.states));
            assert!(retired.iter().copied().eq(0..freed) && layer.states().copied().eq(passed..15));
            assert_eq!(layer.bytes(), (15 - freed as usize) * (4 + 2 + 10));
        }
    }

    #[test]
    fn a_piece_that_was_split_is_handed_over_by_the_last_layer_to_pass_it() {
        let mut layer = Layer::default();
        [0..5, 5..12, 12..15].into_iter().for_each(|states| layer.push(piece(states)));
        let fronts = [3, 3, 2, 7].map(|len| layer.split_front(len));
        let mut retired = Vec::new();
        for (mut front, (states, freed)) in
            fronts.into_iter().zip([(0..3, 0), (3..6, 5), (6..8, 5), (8..15, 15)])
        {
            assert!(front.states().copied().eq(states));
            front.pass(front.len(), |piece| retired.extend(piece.states));
            assert!(retired.iter().copied().eq(0..freed));
        }
        assert_eq!((layer.len(), layer.bytes()), (0, 0));
    }
}

//! The nodes that a depth-first search holds: at each depth, the children of one block of parents.

use std::mem::needs_drop;

use crate::puzzle::Puzzle;

/// A node that is neither a goal nor cut.
pub(super) struct Node<P: Puzzle, Memo> {
    pub state: P::State,
    pub memo: Memo,
    pub last: Option<P::Move>,
    /// A position in the other arena; or, for a task's root, its link.
    pub parent: u32,
}

impl<P: Puzzle, Memo: Clone> Clone for Node<P, Memo> {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), memo: self.memo.clone(), last: self.last.clone(), ..*self }
    }
}

/// Whether a state or a node costs next to nothing to copy and to compare.
pub(super) const fn is_light<T>() -> bool {
    !needs_drop::<T>() && size_of::<T>() <= 64
}

/// The top of a subtree to search.
pub(super) struct Root<P: Puzzle, Memo> {
    pub node: Node<P, Memo>,
    pub depth: u32,
    /// The state that it was reached from, if that [is light](is_light).
    pub before: Option<P::State>,
}

impl<P: Puzzle, Memo: Clone> Clone for Root<P, Memo> {
    fn clone(&self) -> Self {
        Self { node: self.node.clone(), before: self.before.clone(), ..*self }
    }
}

/// The nodes of one depth, in move order, as positions in an arena.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub start: usize,
    /// The first that has not been expanded.
    pub next: usize,
    pub end: usize,
}

pub(super) struct Stack<P: Puzzle, Memo> {
    /// Frames take turns between two arenas, so that parents can be read while children are added.
    pub arenas: [Vec<Node<P, Memo>>; 2],
    /// The first holds only the root.
    pub frames: Vec<Frame>,
    pub root_depth: u32,
    pub before_root: Option<P::State>,
}

impl<P: Puzzle, Memo> Stack<P, Memo> {
    #[inline]
    pub fn new() -> Self {
        Self {
            arenas: [Vec::with_capacity(12), Vec::with_capacity(12)],
            frames: Vec::with_capacity(16),
            root_depth: 0,
            before_root: None,
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.arenas.iter_mut().for_each(Vec::clear);
        self.frames.clear();
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let nodes = self.arenas[0].capacity() + self.arenas[1].capacity();
        nodes * size_of::<Node<P, Memo>>() + self.frames.capacity() * size_of::<Frame>()
    }

    /// How many nodes wait to be expanded.
    pub fn waiting(&self) -> usize {
        self.frames.iter().map(|frame| frame.end - frame.next).sum()
    }

    /// The node at a position of a frame's arena.
    #[inline]
    pub fn node(&self, level: usize, at: usize) -> &Node<P, Memo> {
        &self.arenas[level % 2][at]
    }

    /// That node, as the root of a stack of its own.
    pub fn subtree(&self, level: usize, at: usize) -> Root<P, Memo>
    where
        Memo: Clone,
    {
        let node = self.node(level, at).clone();
        let before = match level.checked_sub(1) {
            Some(above) => {
                is_light::<P::State>().then(|| self.node(above, node.parent as usize).state.clone())
            }
            None => self.before_root.clone(),
        };
        Root { node, depth: self.root_depth + level as u32, before }
    }

    /// The level and position of a node and of each of its ancestors, up to the root.
    #[inline]
    pub fn lineage(&self, level: usize, at: usize) -> impl Iterator<Item = (usize, usize)> {
        let parent = |&(level, at): &(usize, usize)| {
            Some((level.checked_sub(1)?, self.node(level, at).parent as usize))
        };
        std::iter::successors(Some((level, at)), parent)
    }
}

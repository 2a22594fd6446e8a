//! Every way into a node that is as short as the shortest known.

use super::nodes::NO_PARENT;
use crate::search::{Lease, Limit};
use crate::store::reserve_long;

const NO_EDGE: u32 = u32::MAX;

/// A linked list for each node.
#[derive(Default)]
pub(crate) struct Parents {
    first: Vec<u32>,
    /// Whether each has been expanded at its present distance.
    is_expanded: Vec<bool>,
    /// A parent, and the next edge of the same child.
    edges: Vec<(u32, u32)>,
}

impl Parents {
    /// Makes room for so many more nodes and edges.
    pub(super) fn reserve(&mut self, extra: usize, lease: &mut Lease) -> Result<(), Limit> {
        if self.edges.len() + extra >= NO_EDGE as usize {
            return Err(Limit::Memory);
        }
        reserve_long(&mut self.first, extra, lease)?;
        reserve_long(&mut self.is_expanded, extra, lease)?;
        reserve_long(&mut self.edges, extra, lease)
    }

    /// Begins the list of the next node, or of one that has come nearer.
    #[inline]
    pub(super) fn begin(&mut self, node: usize, parent: u32) {
        if node == self.first.len() {
            self.first.push(NO_EDGE);
            self.is_expanded.push(false);
        }
        (self.first[node], self.is_expanded[node]) = (NO_EDGE, false);
        self.add(node, parent);
    }

    #[inline]
    pub(super) fn add(&mut self, node: usize, parent: u32) {
        if parent != NO_PARENT {
            let next = std::mem::replace(&mut self.first[node], self.edges.len() as u32);
            self.edges.push((parent, next));
        }
    }

    /// Notes that a node is about to be expanded, and says whether it has been since it last came nearer.
    #[inline]
    pub(super) fn is_repeat(&mut self, node: usize) -> bool {
        std::mem::replace(&mut self.is_expanded[node], true)
    }

    /// A parent comes once for each of its moves that leads here.
    pub fn of(&self, node: usize) -> impl Iterator<Item = usize> {
        let edge = |at: u32| self.edges.get(at as usize);
        std::iter::successors(edge(self.first[node]), move |&&(_, next)| edge(next))
            .map(|&(parent, _)| parent as usize)
    }
}

//! The inner loop of a depth-first search: a block of parents, and what becomes of each child.

use std::mem::needs_drop;

use super::stack::{Node, is_light};
use crate::hints::{Bound, DEAD, Pruning, is_absent};
use crate::puzzle::{Puzzle, Successors};
use crate::search::{Lease, Meter, Walk};

/// A state with no destructor owns nothing, whatever its puzzle says.
#[inline(always)]
pub(super) fn owned_by<P: Puzzle>(puzzle: &P, state: &P::State) -> usize {
    if needs_drop::<P::State>() { puzzle.heap_bytes(state) } else { 0 }
}

/// A block ends once its children own this much.
const BLOCK_HEAP_BYTES: usize = 1 << 12;

/// Some nodes of one depth, to be expanded together.
pub(super) struct Block<'s, State> {
    pub depth: u64,
    /// Longer solutions are cut.
    pub limit: u64,
    /// It ends once it has made this many children.
    pub width: u64,
    /// The state before its only node, if that is a root.
    pub before_root: Option<&'s State>,
    /// Whether its nodes may themselves be past the limit.
    pub must_judge: bool,
}

impl<State: Clone> Block<'_, State> {
    /// Expands `parents` from position `next` on. The arena of `children` holds their parents too.
    #[inline]
    pub fn expand<P: Puzzle<State = State>, B: Bound<P>, R: Pruning<P>>(
        self,
        walk: &Walk<P, B, R>,
        parents: &[Node<P, B::Memo>],
        next: usize,
        children: &mut Vec<Node<P, B::Memo>>,
        accounts: &mut Accounts,
    ) -> Yield<P::Move> {
        let (allowance, most_heap_bytes) =
            (self.limit.saturating_sub(self.depth + 1), accounts.heap_bytes + BLOCK_HEAP_BYTES);
        let mut yielded = Yield { next, offered: 0, least_cut: DEAD, goals: 0, goal: None };
        let mut least_passed_over = DEAD;
        for (position, parent) in (next as u32..).zip(&parents[next..]) {
            yielded.next += 1;
            if self.must_judge {
                let least = walk.estimate(&parent.state, &parent.memo).max(1).saturating_add(self.depth);
                if least > self.limit {
                    least_passed_over = least_passed_over.min(least);
                    continue;
                }
            }
            let before = || self.before_root.unwrap_or_else(|| &children[parent.parent as usize].state);
            let grandparent = Brood::<P, B, R>::DROPS_MOVES_BACK.then(|| before().clone());
            let yielded = &mut yielded;
            Brood {
                walk,
                parent,
                position,
                allowance,
                grandparent,
                is_shortlisted: false,
                children,
                yielded,
                accounts,
            }
            .raise();
            let is_heavy = needs_drop::<P::State>() && accounts.heap_bytes > most_heap_bytes
                || accounts.meter.has_refused::<P::State>();
            if yielded.offered >= self.width || yielded.goals > 0 || is_heavy {
                break;
            }
        }
        let least_cut = yielded.least_cut.saturating_add(self.depth + allowance + 2).min(least_passed_over);
        Yield { least_cut, ..yielded }
    }
}

/// What came of expanding a block of parents, besides the children that were kept.
pub(super) struct Yield<M> {
    /// The position of the first parent that is left.
    pub next: usize,
    pub offered: u64,
    /// The least length that a cut node could lead to; while the block runs, its excess over the limit, less one.
    pub least_cut: u64,
    pub goals: u64,
    /// The move to the first goal.
    pub goal: Option<M>,
}

impl<M> Yield<M> {
    /// Says whether an estimate is within the allowance, and notes it if not. One that is wraps
    /// around, which spares a test, and saturates to `DEAD` when the limit is added back.
    #[inline(always)]
    fn judge(&mut self, estimate: u64, allowance: u64) -> bool {
        let (excess, is_within) = estimate.overflowing_sub(allowance + 1);
        self.least_cut = self.least_cut.min(excess);
        is_within
    }
}

/// One thread's nodes and memory.
pub(super) struct Accounts<'a> {
    pub meter: Meter<'a>,
    pub lease: Lease<'a>,
    pub heap_bytes: usize,
}

/// Receives the children of one node.
struct Brood<'b, 'w, 'a, P: Puzzle, B: Bound<P>, R> {
    walk: &'b Walk<'w, P, B, R>,
    parent: &'b Node<P, B::Memo>,
    position: u32,
    /// The moves that a child has left.
    allowance: u64,
    /// A child with this state is dropped.
    grandparent: Option<P::State>,
    /// Whether the bound has passed these children already.
    is_shortlisted: bool,
    children: &'b mut Vec<Node<P, B::Memo>>,
    yielded: &'b mut Yield<P::Move>,
    accounts: &'b mut Accounts<'a>,
}

impl<P: Puzzle, B: Bound<P>, R: Pruning<P>> Brood<'_, '_, '_, P, B, R> {
    /// A move straight back is the commonest duplicate, and for a small state one comparison finds it.
    /// A puzzle that prunes is trusted to have seen to that.
    const DROPS_MOVES_BACK: bool = is_light::<P::State>() && is_absent::<R>();

    #[inline(always)]
    fn raise(mut self) {
        let (walk, Node { state, memo, last, .. }) = (self.walk, self.parent);
        self.is_shortlisted = true;
        match walk.expand_shortlist((state, memo), last.as_ref(), self.allowance, &mut self) {
            Some(left_out) => _ = self.yielded.judge(left_out, self.allowance),
            None => {
                self.is_shortlisted = false;
                walk.expand(state, last.as_ref(), &mut self);
            }
        }
    }
}

impl<P: Puzzle, B: Bound<P>, R: Pruning<P>> Successors<P> for Brood<'_, '_, '_, P, B, R> {
    #[inline(always)]
    fn offer(&mut self, mv: P::Move, build: impl FnOnce(&P::Move) -> P::State) {
        let (Accounts { meter, lease, heap_bytes }, yielded) = (&mut *self.accounts, &mut *self.yielded);
        if !meter.allows_child::<P::State>(|| lease.cover(*heap_bytes)) {
            return;
        }
        yielded.offered += 1;
        let Node { state: parent, memo, .. } = self.parent;
        let preview = if self.is_shortlisted { 0 } else { self.walk.preview((parent, memo), &mv) };
        if preview > self.allowance {
            yielded.judge(preview, self.allowance);
            return;
        }
        let state = build(&mv);
        let memo = self.walk.update((parent, memo), &mv, &state);
        let estimate = if self.is_shortlisted { 0 } else { self.walk.estimate(&state, &memo) };
        let estimate = match estimate {
            0 if self.walk.puzzle.is_goal(&state) => {
                std::hint::cold_path();
                yielded.goals += 1;
                yielded.goal.get_or_insert(mv);
                return;
            }
            0 => 1,
            estimate => estimate,
        };
        let is_within = yielded.judge(estimate, self.allowance);
        let is_kept = is_within & (self.grandparent.as_ref() != Some(&state));
        let child = Node { state, memo, last: Some(mv), parent: self.position };
        // That is hard to predict, so a small child is pushed and then maybe dropped.
        let is_doubtful = !is_absent::<B>() || Self::DROPS_MOVES_BACK && self.allowance > 0;
        if is_doubtful && is_light::<Node<P, B::Memo>>() {
            let len = self.children.len();
            self.children.push(child);
            self.children.truncate(len + usize::from(is_kept));
        } else if is_kept {
            *heap_bytes += owned_by(self.walk.puzzle, &child.state);
            self.children.push(child);
        }
    }
}

//! The ways in which a breadth-first search tells states apart.

use std::hash::Hash;

use crate::heap;
use crate::hints::Rank;
use crate::puzzle::Puzzle;
use crate::search::{Lease, Limit, Search};
use crate::store::{Archive, Bin, KeySet, RankSet, Visited, bins, hash, is_record};

pub(crate) trait Identity<P: Puzzle>: Send + Sync {
    type Key: Hash + Send + Sync;
    type Set<'a>: Visited<Key = Self::Key>;

    /// Whether states that differ are told apart even if they have one key.
    const IGNORES_KEYS: bool = false;

    fn empty_set<'a>(&self, search: &'a Search) -> Result<Self::Set<'a>, Limit>;

    fn key(&self, puzzle: &P, state: &P::State) -> Self::Key;

    /// [Deals](Visited::deal) the keys of some states. `before_each` is called before one is made.
    #[inline(always)]
    fn deal<'s>(
        &self,
        puzzle: &P,
        states: impl Iterator<Item = &'s P::State>,
        mut before_each: impl FnMut(),
        bins: &mut [Bin<Self::Key>],
    ) where
        P::State: 's,
    {
        let key = |state| {
            before_each();
            self.key(puzzle, state)
        };
        Self::Set::deal(states.map(key), bins);
    }

    /// The keys of some states, for a set of one shard.
    #[inline]
    fn bin_of(&self, puzzle: &P, states: &[P::State]) -> Bin<Self::Key> {
        let mut bin = Bin::default();
        self.deal(puzzle, states.iter(), || (), std::slice::from_mut(&mut bin));
        bin
    }

    /// Adds states that are no stretch's children to a set of one shard, and returns its verdicts. The lease grows by
    /// any copies that are kept outside the set.
    #[inline]
    fn admit(
        &self,
        puzzle: &P,
        states: &[P::State],
        set: &mut Self::Set<'_>,
        _: &mut Lease,
    ) -> Result<Bin<Self::Key>, Limit> {
        let mut bin = self.bin_of(puzzle, states);
        set.admit(&mut bin).map(|()| bin)
    }

    /// Whether a child may have been dropped that was no duplicate. The search must then start again in another way.
    #[inline(always)]
    fn is_in_doubt(&self) -> bool {
        self.archive().is_some_and(Archive::is_in_doubt)
    }

    /// What must confirm the duplicates, where the set only compares hashes.
    #[inline(always)]
    fn archive(&self) -> Option<&Archive<P::State, P::Move>> {
        None
    }

    #[inline(always)]
    fn archive_mut(&mut self) -> Option<&mut Archive<P::State, P::Move>> {
        None
    }
}

/// Symmetric states are one.
pub(crate) struct ByKey;

impl<P: Puzzle> Identity<P> for ByKey {
    type Key = P::Key;
    type Set<'a> = KeySet<'a, P::Key>;

    #[inline]
    fn empty_set<'a>(&self, search: &'a Search) -> Result<Self::Set<'a>, Limit> {
        Ok(KeySet::new(search))
    }

    #[inline(always)]
    fn key(&self, puzzle: &P, state: &P::State) -> P::Key {
        puzzle.canonical_key(state)
    }
}

/// Symmetric states are distinct. A [record](is_record) is written down without being cloned.
pub(crate) struct ByState;

impl ByState {
    /// Whether states can stand for their keys, in no more memory than those would take.
    #[inline(always)]
    pub fn may_stand_for_keys<P: Puzzle>() -> bool {
        is_record::<P::State>() || typeid::of::<P::State>() == typeid::of::<P::Key>()
    }

    /// Whether each of these states hashes as its key does, and owns no more than it hashes. Unless two share
    /// all 64 bits of a hash, each then has a key of its own.
    #[inline]
    pub fn stands_for_keys<'s, P: Puzzle<State: 's>>(
        puzzle: &P,
        states: impl IntoIterator<Item = &'s P::State>,
    ) -> bool {
        let is_lean = |state| is_record::<P::State>() || puzzle.heap_bytes(state) <= heap::estimate(state);
        states.into_iter().all(|state| is_lean(state) && hash(&puzzle.canonical_key(state)) == hash(state))
    }
}

impl<P: Puzzle> Identity<P> for ByState {
    type Key = P::State;
    type Set<'a> = KeySet<'a, P::State>;

    const IGNORES_KEYS: bool = true;

    fn empty_set<'a>(&self, search: &'a Search) -> Result<Self::Set<'a>, Limit> {
        Ok(KeySet::new(search))
    }

    #[inline(always)]
    fn key(&self, _: &P, state: &P::State) -> P::State {
        state.clone()
    }

    #[inline(always)]
    fn deal<'s>(
        &self,
        _: &P,
        states: impl Iterator<Item = &'s P::State>,
        mut before_each: impl FnMut(),
        bins: &mut [Bin<P::State>],
    ) where
        P::State: 's,
    {
        match is_record::<P::State>() {
            true => bins::list_as_records(states, bins),
            false => <Self as Identity<P>>::Set::deal(states.inspect(|_| before_each()).cloned(), bins),
        }
    }
}

/// As [`ByKey`], in one bit a key.
pub(crate) struct ByRank<R>(pub R);

impl<P: Puzzle, R: Rank<P>> Identity<P> for ByRank<R> {
    type Key = u64;
    type Set<'a> = RankSet<'a>;

    fn empty_set<'a>(&self, search: &'a Search) -> Result<Self::Set<'a>, Limit> {
        RankSet::new(self.0.size(), search)
    }

    #[inline(always)]
    fn key(&self, _: &P, state: &P::State) -> u64 {
        self.0.rank(state)
    }
}

/// Whether a search that has hashed this many states should start again with `bits` bits an index.
///
/// Clearing 1,024 indices costs less than hashing one state, so small searches never pay for a large
/// array, and large ones lose next to nothing by the restart.
pub(crate) fn is_dense_better(size: u64, bits: u64, hashed: u64, search: &Search) -> bool {
    const ALWAYS_CHEAP: u64 = 1 << 16;
    (size <= ALWAYS_CHEAP || hashed >= size / 1024)
        && usize::try_from(size / 8 * bits).is_ok_and(|bytes| search.can_spare(bytes))
}

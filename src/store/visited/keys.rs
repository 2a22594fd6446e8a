//! The visited set that suits a type of key.

use std::hash::Hash;
use std::mem::needs_drop;

use super::inline::InlineSet;
use super::listed::ListedSet;
use super::words::WordSet;
use super::{Forecast, Visited};
use crate::search::{Limit, Search};
use crate::store::Bin;
use crate::store::bins::{deal_as_records, deal_whole};
use crate::store::faithful::{is_record, is_word};
use crate::store::records::Records;
use crate::store::table::Matches;

/// Shards sit side by side, so each gets cache lines of its own.
#[repr(align(128))]
pub(crate) enum KeySet<'a, K> {
    Words(WordSet<'a, K>),
    Inline(InlineSet<'a, K>),
    Recorded(ListedSet<'a, K, Records>),
    Listed(ListedSet<'a, K, Vec<K>>),
}

/// Compiles `$work` for the one kind of set that the key can have. `$wrap` is its variant.
macro_rules! with_set {
    ($any:expr, $set:ident $(as $wrap:ident)? => $work:expr) => {
        match $any {
            KeySet::Words($set) if Self::IS_INLINE && is_word::<K>() => { $(let $wrap = Self::Words;)? $work }
            KeySet::Inline($set) if Self::IS_INLINE && !is_word::<K>() => { $(let $wrap = Self::Inline;)? $work }
            KeySet::Recorded($set) if !Self::IS_INLINE && is_record::<K>() => { $(let $wrap = Self::Recorded;)? $work }
            KeySet::Listed($set) if !Self::IS_INLINE && !is_record::<K>() => { $(let $wrap = Self::Listed;)? $work }
            _ => unreachable!("the type of key decides"),
        }
    };
}

impl<'a, K: Clone + Eq + Hash + Send + Sync> KeySet<'a, K> {
    /// Copying and comparing any other key costs more than the branches that a batch of probes saves.
    const IS_INLINE: bool = !needs_drop::<K>() && size_of::<K>() <= 32;

    #[inline]
    pub fn new(search: &'a Search) -> Self {
        match Self::IS_INLINE {
            true if is_word::<K>() => Self::Words(WordSet::new(search)),
            true => Self::Inline(InlineSet::new(search)),
            false if is_record::<K>() => Self::Recorded(ListedSet::new(search)),
            false => Self::Listed(ListedSet::new(search)),
        }
    }
}

impl<K: Clone + Eq + Hash + Send + Sync> Visited for KeySet<'_, K> {
    type Key = K;

    #[inline(always)]
    fn key_bytes() -> usize {
        match Self::IS_INLINE {
            true if is_word::<K>() => 0,
            true => size_of::<K>(),
            false => size_of::<K>() + Matches::BYTES_EACH,
        }
    }

    #[inline(always)]
    fn deal(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
        if is_word::<K>() {
            WordSet::deal(keys, bins)
        } else if is_record::<K>() {
            deal_as_records(keys, bins)
        } else {
            deal_whole(keys, bins)
        }
    }

    #[inline(always)]
    fn prefetch(&self, code: u64) {
        with_set!(self, set => set.prefetch(code));
    }

    #[inline(always)]
    fn contains(&self, bin: &Bin<K>, at: usize) -> bool {
        with_set!(self, set => set.contains(bin, at))
    }

    #[inline]
    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        with_set!(self, set => set.expect(forecast))
    }

    #[inline]
    fn admit(&mut self, bin: &mut Bin<K>) -> Result<(), Limit> {
        with_set!(self, set => set.admit(bin))
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        with_set!(self, set as wrap => Ok(set.split(count)?.into_iter().map(wrap).collect()))
    }
}

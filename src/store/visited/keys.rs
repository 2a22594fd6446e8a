//! The visited set that suits a type of key.

use std::hash::Hash;
use std::mem::needs_drop;

use super::inline::InlineSet;
use super::listed::ListedSet;
use super::words::WordSet;
use super::{Forecast, Visited};
use crate::search::{Limit, Search};
use crate::store::Bin;
use crate::store::faithful::{is_record, is_word};
use crate::store::records::Records;

/// Shards sit side by side, so each gets cache lines of its own.
#[repr(align(128))]
pub(crate) enum KeySet<'a, K> {
    Words(WordSet<'a, K>),
    Inline(InlineSet<'a, K>),
    Recorded(ListedSet<'a, K, Records>),
    Listed(ListedSet<'a, K, Vec<K>>),
}

/// Invokes `$work!(variant, type, arguments)` for the one kind of set that the key can have.
macro_rules! for_kind {
    ($work:ident!($($argument:tt)*)) => {
        // Any other key would spread a bucket over too many cache lines, and be dear to move as the table grows.
        if const { !needs_drop::<K>() && size_of::<K>() <= 16 } {
            match is_word::<K>() {
                true => $work!(Words, WordSet<K>, $($argument)*),
                false => $work!(Inline, InlineSet<K>, $($argument)*),
            }
        } else if is_record::<K>() {
            $work!(Recorded, ListedSet<K, Records>, $($argument)*)
        } else {
            $work!(Listed, ListedSet<K, Vec<K>>, $($argument)*)
        }
    };
}

/// Calls a function of the set's type. `Self(..)` puts what it returns in the variant.
macro_rules! call {
    ($variant:ident, $set:ty, Self($function:ident $arguments:tt)) => {
        Self::$variant(<$set>::$function $arguments)
    };
    ($variant:ident, $set:ty, $function:ident $arguments:tt) => {
        <$set>::$function $arguments
    };
}

/// Evaluates `$work` on the set inside `$any`. `$wrap` is its variant.
macro_rules! inside {
    ($variant:ident, $_:ty, $any:expr, $set:ident $(as $wrap:ident)? => $work:expr) => {{
        let KeySet::$variant($set) = $any else { unreachable!("the type of key decides") };
        $(let $wrap = Self::$variant;)?
        $work
    }};
}

impl<'a, K: Clone + Eq + Hash + Send + Sync> KeySet<'a, K> {
    #[inline]
    pub fn new(search: &'a Search) -> Self {
        for_kind!(call!(Self(new(search))))
    }
}

impl<K: Clone + Eq + Hash + Send + Sync> Visited for KeySet<'_, K> {
    type Key = K;

    #[inline(always)]
    fn key_bytes() -> usize {
        for_kind!(call!(key_bytes()))
    }

    #[inline(always)]
    fn deal(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
        for_kind!(call!(deal(keys, bins)));
    }

    #[inline(always)]
    fn prefetch(&self, code: u64) {
        for_kind!(inside!(self, set => set.prefetch(code)));
    }

    #[inline(always)]
    fn contains(&self, bin: &Bin<K>, at: usize) -> bool {
        for_kind!(inside!(self, set => set.contains(bin, at)))
    }

    #[inline]
    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        for_kind!(inside!(self, set => set.expect(forecast)))
    }

    #[inline]
    fn admit(&mut self, bin: &mut Bin<K>) -> Result<(), Limit> {
        for_kind!(inside!(self, set => set.admit(bin)))
    }

    fn bitmap_bytes(&self) -> Option<usize> {
        for_kind!(inside!(self, set => set.bitmap_bytes()))
    }

    fn can_split(&self) -> bool {
        for_kind!(inside!(self, set => set.can_split()))
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        for_kind!(inside!(self, set as wrap => Ok(set.split(count)?.into_iter().map(wrap).collect())))
    }
}

//! The visited set that suits a type of key.

use std::hash::Hash;
use std::mem::needs_drop;

use super::inline::InlineSet;
use super::listed::ListedSet;
use super::{Bin, Forecast, Visited};
use crate::search::{Limit, Search};
use crate::store::Probe;

/// Shards sit side by side, so each gets cache lines of its own.
#[repr(align(128))]
pub(crate) enum KeySet<'a, K> {
    Inline(InlineSet<'a, K>),
    Listed(ListedSet<'a, K>),
}

/// Compiles `$work` for the one kind of set that the key can have.
macro_rules! with_set {
    ($either:expr, $set:ident => $work:expr) => {
        match $either {
            KeySet::Inline($set) if Self::IS_INLINE => $work,
            KeySet::Listed($set) if !Self::IS_INLINE => $work,
            _ => unreachable!("the type of key decides"),
        }
    };
}

impl<'a, K: Eq + Hash> KeySet<'a, K> {
    /// Copying and comparing any other key costs more than the branches that a batch of probes saves.
    const IS_INLINE: bool = !needs_drop::<K>() && size_of::<K>() <= 32;

    #[inline]
    pub fn new(search: &'a Search) -> Self {
        if Self::IS_INLINE {
            Self::Inline(InlineSet::new(search))
        } else {
            Self::Listed(ListedSet::new(search))
        }
    }
}

impl<K: Clone + Eq + Hash + Send + Sync> Visited for KeySet<'_, K> {
    type Key = K;

    #[inline(always)]
    fn prefetch(&self, probe: &Probe<K>) {
        with_set!(self, set => set.prefetch(probe));
    }

    #[inline(always)]
    fn contains(&self, probe: &Probe<K>) -> bool {
        with_set!(self, set => set.contains(probe))
    }

    #[inline]
    fn expect(&mut self, forecast: Forecast) -> Result<(), Limit> {
        with_set!(self, set => set.expect(forecast))
    }

    #[inline]
    fn insert(&mut self, probe: &Probe<K>) -> Result<bool, Limit> {
        with_set!(self, set => set.insert(probe))
    }

    #[inline]
    fn admit(&mut self, bin: &mut Bin<K>) -> Result<(), Limit> {
        with_set!(self, set => set.admit(bin))
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        Ok(match self {
            Self::Inline(set) => set.split(count)?.into_iter().map(Self::Inline).collect(),
            Self::Listed(set) => set.split(count)?.into_iter().map(Self::Listed).collect(),
        })
    }
}

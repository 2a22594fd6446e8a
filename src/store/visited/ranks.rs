//! A visited set of one bit for each index of a rank.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bitvec::prelude::{BitSlice, Lsb0};

use super::{Forecast, Visited, note_each};
use crate::search::{Lease, Limit, Search};
use crate::store::bins::deal_codes;
use crate::store::pages::{Pages, prefetch};
use crate::store::{Bin, fetched};

/// All shards are views of one array, in which each writes only its own blocks.
#[derive(Clone)]
pub(crate) struct RankSet<'a>(Arc<(Pages<AtomicU64>, Lease<'a>)>);

impl<'a> RankSet<'a> {
    pub fn new(size: u64, search: &'a Search) -> Result<Self, Limit> {
        let fits = |&bits: &usize| bits <= BitSlice::<AtomicU64>::MAX_BITS;
        let bits = usize::try_from(size).ok().filter(fits);
        let words = bits.ok_or(Limit::Memory)?.div_ceil(64);
        let mut lease = search.lease();
        lease.set(words * 8)?;
        Ok(Self(Arc::new((Pages::zeroed(words)?, lease))))
    }

    #[inline(always)]
    fn bits(&self) -> &BitSlice<AtomicU64, Lsb0> {
        BitSlice::from_slice(&self.0.0)
    }

    /// Says whether the bit was clear. No other shard writes its word, so it needs no locked instruction.
    #[inline(always)]
    fn set(&self, rank: u64) -> bool {
        let (word, bit) = (&self.0.0[rank as usize / 64], 1 << (rank % 64));
        let before = word.load(Relaxed);
        word.store(before | bit, Relaxed);
        before & bit == 0
    }
}

impl<'a> Visited for RankSet<'a> {
    type Key = u64;

    #[inline(always)]
    fn deal(ranks: impl Iterator<Item = u64>, bins: &mut [Bin<u64>]) {
        deal_codes(bins, |codes| codes.extend(ranks));
    }

    #[inline(always)]
    fn prefetch(&self, code: u64) {
        prefetch(self.0.0.as_ptr().wrapping_add(code as usize / 64));
    }

    #[inline(always)]
    fn contains(&self, bin: &Bin<u64>, at: usize) -> bool {
        self.bits()[bin.codes[at] as usize]
    }

    fn expect(&mut self, _: Forecast) -> Result<(), Limit> {
        Ok(())
    }

    fn admit(&mut self, Bin { codes, is_new, .. }: &mut Bin<u64>) -> Result<(), Limit> {
        note_each(fetched(codes, |&code| self.prefetch(code)), is_new, |_, code| Ok(self.set(*code)))
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        Ok(vec![self; count])
    }
}

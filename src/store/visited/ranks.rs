//! A visited set of one bit for each index of a rank.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bitvec::prelude::{BitSlice, Lsb0};

use super::{Forecast, Visited, note_each};
use crate::search::{Lease, Limit, Search};
use crate::store::bins::{SHARD_BITS, deal_codes};
use crate::store::pages::{Pages, prefetch};
use crate::store::{Bin, fetched};

/// All shards are views of one array, in which each writes only its own cache lines.
#[derive(Clone)]
pub(crate) struct RankSet<'a>(Arc<(Pages<AtomicU64>, Lease<'a>)>);

impl<'a> RankSet<'a> {
    pub fn new(size: u64, search: &'a Search) -> Result<Self, Limit> {
        let fits = |&bits: &usize| bits <= BitSlice::<AtomicU64>::MAX_BITS && size <= u64::MAX >> SHARD_BITS;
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

    /// A code is a rank above the bits that pick a shard, which are the same for a whole cache line.
    #[inline(always)]
    fn deal(ranks: impl Iterator<Item = u64>, bins: &mut [Bin<u64>]) {
        let shard_bits = |rank: u64| ((rank >> 9) as u32).wrapping_mul(0x9e37_79b9) >> (32 - SHARD_BITS);
        deal_codes(bins, |codes| {
            codes.extend(ranks.map(|rank| rank << SHARD_BITS | u64::from(shard_bits(rank))))
        });
    }

    #[inline(always)]
    fn prefetch(&self, code: u64) {
        prefetch(self.0.0.as_ptr().wrapping_add((code >> SHARD_BITS) as usize / 64));
    }

    #[inline(always)]
    fn contains(&self, bin: &Bin<u64>, at: usize) -> bool {
        self.bits()[(bin.codes[at] >> SHARD_BITS) as usize]
    }

    fn expect(&mut self, _: Forecast) -> Result<(), Limit> {
        Ok(())
    }

    fn admit(&mut self, Bin { codes, is_new, .. }: &mut Bin<u64>) -> Result<(), Limit> {
        note_each(fetched(codes, |&code| self.prefetch(code)), is_new, |_, code| {
            Ok(self.set(code >> SHARD_BITS))
        })
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        Ok(vec![self; count])
    }
}

//! A visited set of one bit for each index of a rank.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bitvec::prelude::{BitSlice, Lsb0};

use super::{Bin, Forecast, Visited, note_each};
use crate::search::{Lease, Limit, Search};
use crate::store::pages::{Pages, prefetch};
use crate::store::{Probe, fetched};

/// All shards are views of one array, in which each writes only its own cache lines.
#[derive(Clone)]
pub(crate) struct RankSet<'a>(Arc<(Pages<AtomicU64>, Lease<'a>)>);

impl<'a> RankSet<'a> {
    pub fn new(size: u64, search: &'a Search) -> Result<Self, Limit> {
        let bits = usize::try_from(size).ok().filter(|&bits| bits <= BitSlice::<AtomicU64>::MAX_BITS);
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

    /// Ranks that share a cache line share a code, and so a shard.
    #[inline(always)]
    fn code(&rank: &u64) -> u64 {
        (rank >> 9).wrapping_mul(0x9e37_79b9)
    }

    #[inline(always)]
    fn prefetch(&self, probe: &Probe<u64>) {
        prefetch(self.0.0.as_ptr().wrapping_add(probe.key as usize / 64));
    }

    #[inline(always)]
    fn contains(&self, &Probe { key: rank, .. }: &Probe<u64>) -> bool {
        self.bits()[rank as usize]
    }

    fn expect(&mut self, _: Forecast) -> Result<(), Limit> {
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, probe: &Probe<u64>) -> Result<bool, Limit> {
        Ok(self.set(probe.key))
    }

    fn admit(&mut self, Bin { probes, is_new }: &mut Bin<u64>) -> Result<(), Limit> {
        note_each(fetched(probes, |probe| self.prefetch(probe)), is_new, |_, probe| Ok(self.set(probe.key)))
    }

    fn split(self, count: usize) -> Result<Vec<Self>, Limit> {
        Ok(vec![self; count])
    }
}

//! A key on its way to a set, and how the cache misses of many are overlapped.

/// A miss in a virtual machine can take as long as this many probes.
pub(super) const AHEAD: usize = 128;

/// A key, with the half of its hash that tables use. The other half picks its shard.
pub(crate) struct Probe<K> {
    pub key: K,
    hash: u32,
    /// Whose key it is, for the one who asks.
    pub ticket: u32,
}

impl<K> Probe<K> {
    #[inline(always)]
    pub fn new(code: u64, key: K, ticket: u32) -> Self {
        Self { key, hash: (code >> 32) as u32, ticket }
    }

    /// A bucket is picked by the highest bits and a tag by the lowest, so they stay apart up to 2^25
    /// buckets a shard. Past that, more keys are compared.
    #[inline(always)]
    pub fn hash(&self) -> u64 {
        u64::from(self.hash) << 32 | u64::from(self.hash)
    }
}

/// Each item with its position, some time after `fetch` has seen it.
#[inline(always)]
pub(crate) fn fetched<T>(items: &[T], fetch: impl Fn(&T)) -> impl Iterator<Item = (usize, &T)> {
    items.iter().take(AHEAD).for_each(&fetch);
    items.iter().enumerate().inspect(move |(at, _)| items.get(at + AHEAD).into_iter().for_each(&fetch))
}

/// The positions of the ones in a word, lowest first.
#[inline(always)]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let lowest = bits.trailing_zeros();
        bits &= bits - 1;
        lowest as usize
    })
}

//! Loops over a batch of probes: overlapping their cache misses, and following a bit for each.

/// A miss in a virtual machine can take as long as this many probes.
pub(super) const AHEAD: usize = 128;

/// Each item with its position, some time after `fetch` has seen it.
#[inline(always)]
pub(crate) fn fetched<'i, T>(items: &'i [T], fetch: impl Fn(&'i T)) -> impl Iterator<Item = (usize, &'i T)> {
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

/// Each item, long after `fetch` has seen it, and shortly after `fetch_rest` has.
#[inline(always)]
pub(super) fn twice_fetched<'i, T>(
    items: &'i [T],
    fetch: impl Fn(&'i T),
    fetch_rest: impl Fn(&'i T),
) -> impl Iterator<Item = &'i T> {
    const REST_AHEAD: usize = 32;
    fetched(items, fetch).map(move |(at, item)| {
        items.get(at + REST_AHEAD).into_iter().for_each(&fetch_rest);
        item
    })
}

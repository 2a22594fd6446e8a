//! Overlaps the cache misses of many probes.

use std::ops::Range;

/// A miss in a virtual machine can take as long as this many probes.
pub(super) const BURST: usize = 128;

/// Shows `probe` each burst of `positions` with their codes, a burst after `fetch` has seen those.
///
/// A prefetch that misses the page tables holds up all that follows it, so they are issued together.
#[inline(always)]
pub(crate) fn in_bursts<S: ?Sized, E>(
    store: &mut S,
    positions: Range<usize>,
    code_of: impl Fn(usize) -> u64,
    fetch: impl Fn(&S, u64),
    mut probe: impl FnMut(&mut S, Range<usize>, &[u64]) -> Result<(), E>,
) -> Result<(), E> {
    let [due, coming] = &mut [[0; BURST]; 2];
    let (mut due, mut coming, mut fetched) = (due, coming, positions.start..positions.start);
    while fetched.start < positions.end {
        let next = fetched.end..positions.end.min(fetched.end + BURST);
        coming.iter_mut().zip(next.clone()).for_each(|(code, at)| *code = code_of(at));
        coming[..next.len()].iter().for_each(|&code| fetch(store, code));
        probe(store, fetched.clone(), &due[..fetched.len()])?;
        (due, coming, fetched) = (coming, due, next);
    }
    Ok(())
}

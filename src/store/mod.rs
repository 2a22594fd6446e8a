//! Visited sets, frontiers and tables. `bucket` and `pages` hold all of the crate's unsafe code.

mod archive;
mod batches;
pub(crate) mod bins;
#[allow(unsafe_code)]
mod bucket;
mod dense_index;
mod faithful;
mod frontier;
#[allow(unsafe_code)]
mod pages;
mod queue;
mod recent;
mod records;
mod roster;
mod table;
mod trail;
mod transpositions;
mod two_bits;
mod visited;
mod word_mix;

use std::hash::Hash;

pub(crate) use archive::Archive;
pub(crate) use batches::{fetched, ones};
pub(crate) use bins::{Bin, Empties, shard_of};
pub(crate) use dense_index::DenseIndex;
pub(crate) use faithful::{is_flat, is_record, wide_integers_in};
pub(crate) use frontier::{Layer, Piece, Run};
#[cfg(feature = "cli")]
pub(crate) use pages::return_freed_memory_promptly;
pub(crate) use pages::{prefetch, prefetch_owned, reclaim_owned, reserve_long};
pub(crate) use queue::{Open, OpenList};
pub(crate) use recent::Recent;
pub(crate) use roster::Roster;
pub(crate) use table::{Index, Vacancy};
pub(crate) use trail::{Link, Segment, Trail};
pub(crate) use transpositions::{Added, Stamp, Transpositions};
pub(crate) use two_bits::{Mark, Plane, Selection, TwoBits};
pub(crate) use visited::{Catalogue, Forecast, KeySet, RankSet, Visited};

/// Its seeds are fixed so that a search does the same work on every run.
pub(crate) const HASHER: ahash::RandomState = ahash::RandomState::with_seeds(
    0x9e37_79b9_7f4a_7c15,
    0xbf58_476d_1ce4_e5b9,
    0x94d0_49bb_1331_11eb,
    0xd6e8_feb8_6659_fd93,
);

/// Where a list begins, so that a small search seldom grows it. It is too little to need a lease.
pub(crate) const fn first_capacity<T>() -> usize {
    if size_of::<T>() <= 128 { 32 } else { 0 }
}

/// The canonical hash, of a key.
#[inline(always)]
pub(crate) fn hash(key: &impl Hash) -> u64 {
    HASHER.hash_one(key)
}

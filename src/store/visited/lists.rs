//! The two ways to list keys that are large or own memory: whole, or as records.

use std::hash::Hash;

use crate::heap;
use crate::search::{Lease, Limit};
use crate::store::bins::{list_as_records, list_whole};
use crate::store::records::Records;
use crate::store::{Bin, hash, prefetch, prefetch_owned, reserve_long};

pub(crate) trait List<K>: Default + Send + Sync {
    /// As [`Visited::deal`](super::Visited::deal).
    fn deal(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]);

    /// The keys that a bin's [places](Bin::place) point into.
    fn of(bin: &Bin<K>) -> &Self;

    fn len(&self) -> usize;

    fn code(&self, at: usize) -> u64;

    fn prefetch(&self, at: usize);

    /// Starts loading what [`prefetch`](Self::prefetch) has led to.
    fn prefetch_rest(&self, at: usize);

    fn is_same(&self, at: usize, other: &Self, other_at: usize) -> bool;

    fn push_copy(&mut self, other: &Self, at: usize, lease: &mut Lease) -> Result<(), Limit>;
}

impl<K: Clone + Eq + Hash + Send + Sync> List<K> for Vec<K> {
    #[inline(always)]
    fn deal(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
        list_whole(keys, bins);
    }

    #[inline(always)]
    fn of(bin: &Bin<K>) -> &Self {
        &bin.keys().whole
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn code(&self, at: usize) -> u64 {
        hash(&self[at])
    }

    #[inline(always)]
    fn prefetch(&self, at: usize) {
        prefetch(self.as_ptr().wrapping_add(at));
    }

    #[inline(always)]
    fn prefetch_rest(&self, at: usize) {
        prefetch_owned(&self[at]);
    }

    #[inline(always)]
    fn is_same(&self, at: usize, other: &Self, other_at: usize) -> bool {
        self[at] == other[other_at]
    }

    #[inline(always)]
    fn push_copy(&mut self, other: &Self, at: usize, lease: &mut Lease) -> Result<(), Limit> {
        lease.add(heap::estimate(&other[at]))?;
        reserve_long(self, 1, lease)?;
        self.push(other[at].clone());
        Ok(())
    }
}

impl<K: Hash> List<K> for Records {
    #[inline(always)]
    fn deal(keys: impl Iterator<Item = K>, bins: &mut [Bin<K>]) {
        list_as_records(keys, bins);
    }

    #[inline(always)]
    fn of(bin: &Bin<K>) -> &Self {
        &bin.keys().records
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn code(&self, at: usize) -> u64 {
        self.hash_of(at)
    }

    #[inline(always)]
    fn prefetch(&self, at: usize) {
        self.prefetch(at);
    }

    #[inline(always)]
    fn prefetch_rest(&self, at: usize) {
        self.prefetch_words(at);
    }

    #[inline(always)]
    fn is_same(&self, at: usize, other: &Self, other_at: usize) -> bool {
        let (one, other) = (self.get(at), other.get(other_at));
        one.len() == other.len() && one.iter().zip(other).all(|(one, other)| one == other)
    }

    #[inline(always)]
    fn push_copy(&mut self, other: &Self, at: usize, lease: &mut Lease) -> Result<(), Limit> {
        self.push_within(other.get(at), lease)
    }
}

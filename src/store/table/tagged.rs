//! A table of any small entries, each with a tag from its hash.

use std::hash::Hash;
use std::hint::black_box;

use super::batch::Prober;
use super::{Slots, Table};
use crate::cpu::fastest;
use crate::store::bucket::{Bucket, Decoy, SLOTS};
use crate::store::hash;

/// Where an absent entry belongs. It is good until the table next changes.
pub(crate) struct Vacancy(usize);

impl<T: Hash> Slots for Bucket<T> {
    const COUNT: usize = SLOTS;

    #[inline]
    fn move_all(buckets: &mut [Self], to: &mut Table<Self>) {
        for bucket in buckets {
            bucket.sift(|entry| {
                to.insert_new(hash(&entry), entry);
                None
            });
        }
    }
}

impl<T: Hash> Table<Bucket<T>> {
    #[inline(always)]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(&T) -> bool) -> Result<&T, Vacancy> {
        let mut found = None;
        let at = self.scan(
            hash,
            #[inline(always)]
            |bucket| {
                found = bucket.find(hash, &mut matches);
                found.is_some() || !bucket.is_full()
            },
        );
        found.ok_or(Vacancy(at))
    }

    /// Adds the entry that a search for `hash` missed. There must be [`room`](Self::room).
    #[inline(always)]
    pub fn fill(&mut self, Vacancy(at): Vacancy, hash: u64, entry: T) {
        debug_assert!(self.room() > 0);
        self.buckets[at].push(hash, entry);
        self.len += 1;
    }

    /// Adds an entry that is known to be absent. There must be [`room`](Self::room).
    #[inline(always)]
    pub fn insert_new(&mut self, hash: u64, entry: T) {
        self.fill(Vacancy(self.scan(hash, |bucket| !bucket.is_full())), hash, entry);
    }
}

impl<T: Clone + Eq + Hash> Table<Bucket<T>> {
    /// Adds a key, and says whether it is new. There must be [`room`](Self::room).
    #[inline(always)]
    pub fn insert(&mut self, hash: u64, key: &T) -> bool {
        let vacancy = self.find(hash, |held| held == key).err();
        vacancy.map(|vacancy| self.fill(vacancy, hash, key.clone())).is_some()
    }

    /// As [`insert`](Self::insert) on each of at least one key, with a bit of `is_new` for each.
    pub fn insert_all(&mut self, hashes: &[u64], keys: &[T], is_new: &mut [u64]) {
        let is_first_new = self.insert(hashes[0], &keys[0]);
        let mut decoy = Decoy::new(keys[0].clone());
        // If the compiler saw that the decoy is a local, it would bring the branches back.
        let decoy = black_box(&mut decoy);
        fastest!(self.insert_in_passes(decoy, hashes, keys, is_new));
        is_new[0] |= u64::from(is_first_new);
    }
}

/// Its key must be in the table.
impl<T: Clone + Eq> Prober<Bucket<T>, T> for Decoy<T> {
    #[inline(always)]
    fn is_surely_old(&mut self, bucket: &mut Bucket<T>, hash: u64, key: &T) -> bool {
        bucket.likeliest(hash, self) == key
    }

    #[inline(always)]
    fn holds(&mut self, bucket: &Bucket<T>, hash: u64, key: &T) -> bool {
        bucket.find(hash, |held| held == key).is_some()
    }

    #[inline(always)]
    fn offer(&mut self, bucket: &mut Bucket<T>, hash: u64, key: &T) -> bool {
        bucket.offer(hash, key.clone(), self)
    }
}

//! Keys as the bytes that they show a hasher, end to end in one block.
//!
//! The standard library's types show no run of bytes that begins another's, so zeros can pad them to whole words.

use std::hash::{BuildHasher, Hash, Hasher};

use super::HASHER;
use super::pages::{prefetch, reserve_long, take_back};
use crate::search::{Lease, Limit};

type Word = [u8; 8];

#[derive(Default)]
pub(crate) struct Records {
    bytes: Vec<u8>,
    len: usize,
    /// The words of the first. In most puzzles all have as many.
    width: usize,
    /// The word at which each starts, and then the end. It is empty while all have one width.
    bounds: Vec<usize>,
}

impl Records {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes.capacity() + self.bounds.capacity() * size_of::<usize>()
    }

    #[inline]
    pub fn clear(&mut self, was_shared: bool) {
        let bytes = self.bytes.len();
        self.bytes.clear();
        if was_shared {
            take_back(&mut self.bytes, bytes);
        }
        self.bounds.clear();
        self.len = 0;
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> &[Word] {
        let words = self.bytes.as_chunks().0;
        match self.bounds[..] {
            [] => &words[at * self.width..][..self.width],
            _ => &words[self.bounds[at]..self.bounds[at + 1]],
        }
    }

    #[inline(always)]
    pub fn hash_of(&self, at: usize) -> u64 {
        let mut hasher = HASHER.build_hasher();
        self.get(at).iter().for_each(|&word| hasher.write_u64(u64::from_ne_bytes(word)));
        hasher.finish()
    }

    /// Starts loading a record, or what says where it is. The position need not be valid.
    #[inline(always)]
    pub fn prefetch(&self, at: usize) {
        match self.bounds[..] {
            [] => prefetch(self.bytes.as_ptr().cast::<Word>().wrapping_add(at.wrapping_mul(self.width))),
            _ => prefetch(self.bounds.as_ptr().wrapping_add(at)),
        }
    }

    /// Starts loading a record, unless [`prefetch`](Self::prefetch) has.
    #[inline(always)]
    pub fn prefetch_words(&self, at: usize) {
        self.bounds
            .get(at)
            .into_iter()
            .for_each(|&start| prefetch(self.bytes.as_ptr().cast::<Word>().wrapping_add(start)));
    }

    #[inline(always)]
    pub fn push_key(&mut self, key: &impl Hash) {
        key.hash(&mut Writer(&mut self.bytes));
        let end = self.bytes.len().next_multiple_of(size_of::<Word>());
        self.bytes.extend(Word::default());
        self.bytes.truncate(end);
        self.end_record();
    }

    #[inline(always)]
    pub fn push(&mut self, record: &[Word]) {
        self.bytes.extend_from_slice(record.as_flattened());
        self.end_record();
    }

    /// As [`push`](Self::push), within the budget.
    #[inline(always)]
    pub fn push_within(&mut self, record: &[Word], lease: &mut Lease) -> Result<(), Limit> {
        reserve_long(&mut self.bytes, size_of_val(record), lease)?;
        if self.len > 0 && (record.len() != self.width || !self.bounds.is_empty()) {
            let extra = self.len + 2 - self.bounds.len();
            reserve_long(&mut self.bounds, extra, lease)?;
        }
        self.push(record);
        Ok(())
    }

    #[inline(always)]
    fn end_record(&mut self) {
        let end = self.bytes.len() / size_of::<Word>();
        if self.len == 0 {
            self.width = end;
        }
        self.len += 1;
        if end != self.len * self.width || !self.bounds.is_empty() {
            self.bounds.extend((self.bounds.len()..self.len).map(|at| at * self.width));
            self.bounds.push(end);
        }
    }
}

struct Writer<'b>(&'b mut Vec<u8>);

impl Hasher for Writer<'_> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// Most are short lengths.
    #[inline(always)]
    fn write_usize(&mut self, number: usize) {
        self.0.push(number.min(u8::MAX.into()) as u8);
        if number >= u8::MAX.into() {
            self.0.extend(number.to_ne_bytes());
        }
    }

    fn finish(&self) -> u64 {
        unreachable!("no type that is written asks for a hash")
    }
}

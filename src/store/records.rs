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
    /// The first `even` records all have `width` words, as in most puzzles all do.
    even: usize,
    width: usize,
    /// The word at which each of the others ends.
    ends: Vec<usize>,
}

impl Records {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.even + self.ends.len()
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes.capacity() + self.ends.capacity() * size_of::<usize>()
    }

    #[inline]
    pub fn clear(&mut self, was_shared: bool) {
        let bytes = self.bytes.len();
        self.bytes.clear();
        if was_shared {
            take_back(&mut self.bytes, bytes);
        }
        self.ends.clear();
        self.even = 0;
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> &[Word] {
        let words = self.bytes.as_chunks().0;
        match at.checked_sub(self.even) {
            None => &words[at * self.width..][..self.width],
            Some(0) => &words[at * self.width..self.ends[0]],
            Some(uneven) => &words[self.ends[uneven - 1]..self.ends[uneven]],
        }
    }

    #[inline(always)]
    pub fn hash_of(&self, at: usize) -> u64 {
        let mut hasher = HASHER.build_hasher();
        // The multiplications of pairs do not wait for each other.
        let (pairs, last) = self.get(at).as_flattened().as_chunks();
        pairs.iter().for_each(|&pair| hasher.write_u128(u128::from_ne_bytes(pair)));
        last.first_chunk().into_iter().for_each(|&word| hasher.write_u64(u64::from_ne_bytes(word)));
        hasher.finish()
    }

    /// Starts loading a record, or what says where it is.
    #[inline(always)]
    pub fn prefetch(&self, at: usize) {
        match at.checked_sub(self.even) {
            None => prefetch(self.bytes.as_ptr().cast::<Word>().wrapping_add(at * self.width)),
            Some(uneven) => prefetch(self.ends.as_ptr().wrapping_add(uneven)),
        }
    }

    /// Starts loading a record, unless [`prefetch`](Self::prefetch) has.
    #[inline(always)]
    pub fn prefetch_words(&self, at: usize) {
        if at >= self.even {
            prefetch(self.get(at).as_ptr());
        }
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
        if !self.is_even_with(record.len()) {
            reserve_long(&mut self.ends, 1, lease)?;
        }
        self.push(record);
        Ok(())
    }

    /// Whether all would be even with one more of so many words.
    #[inline(always)]
    fn is_even_with(&self, words: usize) -> bool {
        self.ends.is_empty() && (self.even == 0 || words == self.width)
    }

    #[inline(always)]
    fn end_record(&mut self) {
        let end = self.bytes.len() / size_of::<Word>();
        let past_even = end - self.even * self.width;
        if self.is_even_with(past_even) {
            (self.even, self.width) = (self.even + 1, past_even);
        } else {
            self.ends.push(end);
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

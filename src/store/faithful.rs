//! The types of key whose hash is known to show all that they compare. Only what they show need be stored.
//!
//! Any other type may hash less, so it is stored and compared whole. The optimiser settles each test.

use std::any::TypeId;
use std::mem::needs_drop;

macro_rules! is_one_of {
    ($key:ty: $($known:ty),*) => { $(typeid::of::<$key>() == TypeId::of::<$known>())||* };
}

/// Whether a type is one of some others, in which `Item` stands for any plain value.
macro_rules! is_for_plain_items {
    ($key:ident: $($known:ty),*) => {{
        #[inline(always)]
        fn with<$key, Item: 'static>() -> bool {
            is_one_of!($key: $($known),*)
        }
        is_for_plain_items!(@any $key: u8, i8, u16, i16, u32, i32, u64, i64, usize, isize, bool, char)
    }};
    (@any $key:ident: $($item:ty),*) => { $(with::<$key, $item>())||* };
}

/// Whether it is an integer, a pair of integers or an array of bytes, of four to eight bytes in all.
#[inline(always)]
pub(super) fn is_word<K>() -> bool {
    is_one_of!(K: u64, i64, usize, isize, u32, i32)
        || is_one_of!(K: (u32, u32), (i32, i32), (u16, u16), (i16, i16))
        || is_one_of!(K: [u8; 4], [u8; 5], [u8; 6], [u8; 7], [u8; 8])
}

/// How many integers it has, if it is a pair or a triple of them that is wider than a word.
#[inline(always)]
pub(crate) fn wide_integers_in<K>() -> Option<u32> {
    let is_pair = is_one_of!(K: (u64, u64), (i64, i64), (usize, usize), (isize, isize));
    let is_triple = is_one_of!(K: (u64, u64, u64), (i64, i64, i64), (usize, usize, usize), (isize, isize, isize))
        || is_one_of!(K: (u32, u32, u32), (i32, i32, i32));
    is_pair.then_some(2).or(is_triple.then_some(3))
}

/// Whether it is a string, or a list or grid of plain values.
#[inline(always)]
pub(crate) fn is_record<K>() -> bool {
    is_flat::<K>() || (needs_drop::<K>() && is_for_plain_items!(K: Vec<Vec<Item>>))
}

/// Whether it is a [record](is_record) that owns a single block.
#[inline(always)]
pub(crate) fn is_flat<K>() -> bool {
    needs_drop::<K>()
        && (is_one_of!(K: String) || is_for_plain_items!(K: Vec<Item>, Box<[Item]>, Vec<(Item, Item)>))
}

//! The types of key whose hash is known to show all that they compare. Only what they show need be stored.
//!
//! Any other type may hash less, so it is stored and compared whole. The optimiser settles each test.

use std::any::TypeId;

macro_rules! is_one_of {
    ($key:ty: $($known:ty),*) => { $(typeid::of::<$key>() == TypeId::of::<$known>())||* };
}

/// Whether it is an integer, a pair of integers or an array of bytes, of four to eight bytes in all.
#[inline(always)]
pub(super) fn is_word<K>() -> bool {
    is_one_of!(K: u64, i64, usize, isize, u32, i32)
        || is_one_of!(K: (u32, u32), (i32, i32), (u16, u16), (i16, i16))
        || is_one_of!(K: [u8; 4], [u8; 5], [u8; 6], [u8; 7], [u8; 8])
}

/// Whether it is a string, or a list or grid of plain values.
#[inline(always)]
pub(crate) fn is_record<K>() -> bool {
    macro_rules! holds_one_of {
        ($($item:ty),*) => {
            $(is_one_of!(K: Vec<$item>, Box<[$item]>, Vec<Vec<$item>>, Vec<($item, $item)>))||*
        };
    }
    std::mem::needs_drop::<K>()
        && (is_one_of!(K: String)
            || holds_one_of!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize, bool, char))
}

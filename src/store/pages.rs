//! Zeroed memory, on huge pages when it is large, and prefetching.
//!
//! A `Vec` cannot ask for huge pages, nor give back its front while its back is being read.

use std::alloc::{self, Layout};
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;

use memmap2::MmapMut;

use crate::search::{Lease, Limit};

pub(super) const HUGE_PAGE: usize = 2 << 20;
const CACHE_LINE: usize = 64;

/// # Safety
///
/// Zero bytes must be a valid value of the type, and zeroing any leading part of a value must leave
/// it valid.
pub(crate) unsafe trait Zeroable {}

// SAFETY: any bytes are a valid integer.
unsafe impl Zeroable for AtomicU64 {}
// SAFETY: likewise.
unsafe impl Zeroable for u32 {}
// SAFETY: likewise.
unsafe impl Zeroable for u64 {}
// SAFETY: an array is valid if each of its items is.
unsafe impl<T: Zeroable, const N: usize> Zeroable for [T; N] {}

/// A slice that starts as zeros. It never runs its items' destructors.
pub(super) struct Pages<T> {
    start: NonNull<T>,
    len: usize,
    /// Owns the memory if it is large; the allocator does otherwise.
    mapping: Option<MmapMut>,
}

// SAFETY: it owns its items, as a `Box<[T]>` does.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: a shared reference to it gives only shared references to its items.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T> Pages<T> {
    pub const fn empty() -> Self {
        Self { start: NonNull::dangling(), len: 0, mapping: None }
    }

    #[inline]
    fn layout(len: usize) -> Result<Layout, Limit> {
        let layout = Layout::array::<T>(len).map_err(|_| Limit::Memory)?;
        // Aligned allocation is slow, and pointless for what stays in the first-level cache.
        if layout.size() < 1 << 14 {
            Ok(layout)
        } else {
            layout.align_to(CACHE_LINE).map_err(|_| Limit::Memory)
        }
    }
}

impl<T: Zeroable> Pages<T> {
    #[inline]
    pub fn zeroed(len: usize) -> Result<Self, Limit> {
        let layout = Self::layout(len)?;
        if layout.size() == 0 {
            return Ok(Self { start: NonNull::dangling(), len, mapping: None });
        }
        if layout.size() < HUGE_PAGE / 2 || layout.align() > 4096 {
            // SAFETY: the layout's size is not zero.
            let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).ok_or(Limit::Memory)?;
            return Ok(Self { start: start.cast(), len, mapping: None });
        }
        let mut mapping =
            MmapMut::map_anon(layout.size().next_multiple_of(HUGE_PAGE)).map_err(|_| Limit::Memory)?;
        // Without huge pages the memory is only slower.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(memmap2::Advice::HugePage);
        let start = NonNull::new(mapping.as_mut_ptr()).ok_or(Limit::Memory)?;
        Ok(Self { start: start.cast(), len, mapping: Some(mapping) })
    }

    /// Whether [`discard`](Self::discard) gives memory back.
    pub fn can_discard(&self) -> bool {
        cfg!(target_os = "linux") && self.mapping.is_some()
    }

    /// Gives the system, if it can take them, the whole huge pages below item `end`, whose items may
    /// then read as zeros.
    pub fn discard(&mut self, end: usize) {
        let bytes = end.min(self.len) * size_of::<T>() / HUGE_PAGE * HUGE_PAGE;
        #[cfg(target_os = "linux")]
        if let Some(mapping) = self.mapping.as_ref().filter(|_| bytes > 0) {
            // SAFETY: the range lies within the mapping and `&mut self` shows that nothing borrows
            // it. Its bytes read as zeros afterwards, which `Zeroable` allows.
            let _ = unsafe { mapping.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, 0, bytes) };
        }
        #[cfg(not(target_os = "linux"))]
        let _ = bytes;
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `start` is aligned and owns `len` items, which zeroing made valid.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `&mut self` makes the access exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T> Drop for Pages<T> {
    #[inline]
    fn drop(&mut self) {
        if self.mapping.is_none()
            && let Ok(layout) = Self::layout(self.len)
            && layout.size() > 0
        {
            // SAFETY: `zeroed` allocated `start` with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr().cast(), layout) };
        }
    }
}

/// Makes room for `extra` items in a list that may grow long. While the budget has room to spare it
/// at least doubles, and asks for huge pages: each fresh small page costs a fault.
#[inline]
pub(crate) fn reserve_long<T>(list: &mut Vec<T>, extra: usize, lease: &mut Lease) -> Result<(), Limit> {
    let bytes = size_of_val(&**list);
    if list.capacity() - list.len() >= extra || bytes < HUGE_PAGE / 2 || !lease.search().can_spare(3 * bytes)
    {
        return lease.reserve(list, extra);
    }
    lease.reserve(list, extra.max(list.len() * if bytes < 4 * HUGE_PAGE { 3 } else { 1 }))?;
    #[cfg(target_os = "linux")]
    {
        // SAFETY: it takes no pointer.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        // Advice for a part would split the block's mapping, and the allocator could then only grow it by
        // copying. The allocator's own words lie on either side.
        let (block, len) = (list.as_mut_ptr().cast::<libc::c_void>(), list.capacity() * size_of::<T>() + 8);
        let offset = block.addr() % page;
        // SAFETY: this advice changes neither the contents of memory nor the right to use it.
        unsafe { libc::madvise(block.wrapping_byte_sub(offset), offset + len, libc::MADV_HUGEPAGE) };
    }
    Ok(())
}

/// Once a large block has been freed, glibc keeps up to 64 MiB of freed memory for each thread, which
/// takes a process past its budget. Fixing its thresholds turns that off, for the whole process.
#[cfg(feature = "cli")]
pub(crate) fn return_freed_memory_promptly() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for threshold in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it takes no pointer, and changes only where later allocations come from.
        unsafe { libc::mallopt(threshold, 1 << 18) };
    }
}

/// Another core has read this much of a list that is now empty. A fill takes those cache lines back many
/// times faster than single writes would.
#[inline(always)]
pub(super) fn take_back<T>(list: &mut Vec<T>, len: usize) {
    list.spare_capacity_mut()[..len].fill_with(std::mem::MaybeUninit::zeroed);
}

/// Starts loading what a value owns.
#[inline(always)]
pub(crate) fn prefetch_owned<T: Hash>(value: &T) {
    for_each_block(value, prefetch);
}

/// As [`prefetch_owned`], and also takes the memory from other cores that have read it.
#[inline(always)]
pub(crate) fn reclaim_owned<T: Hash>(value: &T) {
    for_each_block(value, reclaim);
}

/// A slice of integers shows a hasher its address, unread.
#[inline(always)]
fn for_each_block<T: Hash>(value: &T, visit: impl Fn(*const u8)) {
    struct Visitor<F>(F);

    impl<F: Fn(*const u8)> Hasher for Visitor<F> {
        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) {
            // Anything so short is a copy of one field.
            if bytes.len() > 8 {
                self.0(bytes.as_ptr());
            }
        }

        fn finish(&self) -> u64 {
            0
        }
    }

    if std::mem::needs_drop::<T>() {
        value.hash(&mut Visitor(visit));
    }
}

/// Starts loading `len` consecutive values. The addresses need not be valid.
#[inline(always)]
pub(super) fn prefetch_run<T>(start: *const T, len: usize) {
    (0..len * size_of::<T>())
        .step_by(CACHE_LINE)
        .for_each(|byte| prefetch(start.cast::<u8>().wrapping_add(byte)));
}

/// Starts loading the first cache lines of a value. The address need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    for line in first_lines(address) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: SSE is part of x86-64, and a prefetch neither faults nor reads.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(line);
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: a prefetch neither faults nor reads.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) line, options(nostack, readonly, preserves_flags));
        }
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let _ = line;
    }
}

/// As [`prefetch`], and also takes the lines from other cores that have read them.
#[inline(always)]
pub(super) fn reclaim<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    {
        static HAS_PREFETCHW: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| std::arch::x86_64::__cpuid(0x8000_0001).ecx >> 8 & 1 == 1);
        if *HAS_PREFETCHW {
            // SAFETY: the processor has the instruction, and a prefetch neither faults nor reads.
            return first_lines(address).for_each(|line| unsafe {
                std::arch::asm!("prefetchw [{}]", in(reg) line, options(nostack, readonly, preserves_flags));
            });
        }
    }
    prefetch(address);
}

#[inline(always)]
fn first_lines<T>(address: *const T) -> impl Iterator<Item = *const i8> {
    // Unless its size is a power of two, a value may end in one line more.
    let (size, may_straddle) = (size_of::<T>(), !size_of::<T>().is_power_of_two());
    (0..(size.div_ceil(CACHE_LINE) + usize::from(may_straddle && size > 24)).min(6))
        .map(move |line| address.cast::<i8>().wrapping_add((line * CACHE_LINE).min(size - 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn discarding_clears_only_whole_huge_pages_below_the_end() {
        const PAGE: usize = HUGE_PAGE / size_of::<u32>();
        for (len, end, cleared) in [(99, 99, 0), (3 * PAGE, PAGE - 1, 0), (3 * PAGE, 2 * PAGE + 9, 2 * PAGE)]
        {
            let mut pages = Pages::<u32>::zeroed(len).unwrap();
            assert_eq!(pages.can_discard(), len > PAGE && cfg!(target_os = "linux"));
            pages.fill(1);
            pages.discard(end);
            let cleared = if pages.can_discard() { cleared } else { 0 };
            assert!(!pages[..cleared].contains(&1) && !pages[cleared..].contains(&0), "{len}, {end}");
        }
    }

    #[test]
    fn items_may_need_more_alignment_than_a_page_has() {
        #[repr(align(0x10_0000))]
        struct Aligned(#[expect(dead_code)] u8);
        // SAFETY: any bytes are a valid integer.
        unsafe impl Zeroable for Aligned {}

        let pages = Pages::<Aligned>::zeroed(2).unwrap();
        assert!(pages.start.is_aligned() && pages.mapping.is_none());
    }
}

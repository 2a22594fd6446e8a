//! Lets a plain build use the instructions that the processor turns out to have.

/// Compiles a hot loop twice, once for x86-64-v3, and runs the one that suits. Only what is inlined
/// into it gains. As a macro it gives each copy closures of its own, so that a puzzle's code has one
/// caller in each, and is inlined as readily as without it.
macro_rules! fastest {
    ($work:expr) => {
        match () {
            #[cfg(target_arch = "x86_64")]
            () if let Some(token) = fearless_simd::Level::new().as_avx2() => fearless_simd::Simd::vectorize(
                token,
                #[inline(always)]
                || $work,
            ),
            () => $work,
        }
    };
}

pub(crate) use fastest;

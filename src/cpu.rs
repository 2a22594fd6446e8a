//! Gets the best code for hot loops from a plain build.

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

/// Whether `pdep`, if the processor has it, takes a few cycles. AMD's families before Zen 3 run it as microcode.
#[cfg(target_arch = "x86_64")]
pub(crate) fn has_fast_deposit() -> bool {
    static FAMILY: std::sync::LazyLock<u32> = std::sync::LazyLock::new(|| {
        let signature = std::arch::x86_64::__cpuid(1).eax;
        (signature >> 8 & 0xf) + (signature >> 20 & 0xff)
    });
    !(0x15..0x19).contains(&*FAMILY)
}

/// Compiles a hot loop beside a puzzle's own methods, so that they can be inlined into it without asking to be.
///
/// rustc puts a trait's provided method in the codegen unit of its `Self` type, and between units only short
/// functions are inlined. Left to chance, that can cost a cheap puzzle two thirds of its speed.
pub(crate) trait Beside {
    /// `work` should call one `#[inline]` function. With `always`, that would lose what its arguments
    /// tell the optimiser about aliasing.
    #[inline(never)]
    fn beside<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

impl<P> Beside for P {}

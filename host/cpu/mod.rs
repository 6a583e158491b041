//! The CPU back end: the kernel crate's formulas in loops that rayon shares out and the compiler vectorises.
//!
//! The loops are generic over sample types, so a program compiles only those that it uses.

#[forbid(unsafe_code)]
mod bands;
#[forbid(unsafe_code)]
pub mod clahe;
#[forbid(unsafe_code)]
pub mod count;
#[forbid(unsafe_code)]
pub mod map;
#[forbid(unsafe_code)]
mod runs;
#[forbid(unsafe_code)]
pub mod statistics;

/// Runs `work`, which must be `#[inline(always)]`, compiled for the widest vectors that pay on this processor.
#[inline(always)]
fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has these features.
        return unsafe { with_avx2(work) };
    }
    work()
}

//! The choice of vector instructions, made at run time.

use multiversion::multiversion;

/// Runs `work`, which must be `#[inline(always)]`, compiled for the widest vectors that pay on this processor. Every
/// AArch64 processor has NEON, so it needs no choice.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Like [`vectorised`], for loops that read tables. The compiler gathers vectors from them only with AVX-512.
#[inline(always)]
pub fn with_gathers<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if avx512::is_available() {
        // SAFETY: the processor has the features.
        return unsafe { avx512::run(work) };
    }
    vectorised(work)
}

/// Asks for memory that will soon be used. The processor does not foresee the short rows of a tile by itself.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch(bytes: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    for line in bytes.chunks(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, which reads nothing that a program can see.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()) };
    }
}

/// Looks up as many leading bytes as byte shuffles can, and says how many.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn look_up_leading(table: &[u8], src: &[u8], dst: &mut [u8]) -> usize {
    #[cfg(target_arch = "x86_64")]
    if avx512::is_available() {
        // SAFETY: the processor has the features.
        return unsafe { avx512::look_up(table, src, dst) };
    } else if avx2::is_available() {
        // SAFETY: the processor has the features.
        return unsafe { avx2::look_up(table, src, dst) };
    }
    0
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    #[inline]
    pub fn is_available() -> bool {
        is_x86_feature_detected!("avx2")
    }

    /// A shuffle looks up 16 entries, and gives 0 where the index has its top bit set.
    #[target_feature(enable = "avx2")]
    pub fn look_up(table: &[u8], src: &[u8], dst: &mut [u8]) -> usize {
        let (rows, vectors) = (&table.as_chunks::<16>().0[..16], src.as_chunks::<32>().0);
        for (dst, &src) in dst.as_chunks_mut::<32>().0.iter_mut().zip(vectors) {
            let (mut indices, mut found) = (cast(src), _mm256_setzero_si256());
            for &row in rows {
                let in_row = _mm256_adds_epu8(indices, _mm256_set1_epi8(0x70));
                found = _mm256_or_si256(
                    found,
                    _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(row)), in_row),
                );
                indices = _mm256_sub_epi8(indices, _mm256_set1_epi8(16));
            }
            *dst = cast(found);
        }
        size_of_val(vectors)
    }
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    /// Asking for VBMI leaves out the first processors with AVX-512, which it slows down.
    #[inline]
    pub fn is_available() -> bool {
        is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512dq")
    }

    #[target_feature(enable = "avx512vbmi,avx512vl,avx512dq")]
    pub fn run<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// A permutation looks up 128 entries, and the top bit of the index chooses between two.
    #[target_feature(enable = "avx512vbmi")]
    pub fn look_up(table: &[u8], src: &[u8], dst: &mut [u8]) -> usize {
        let (quarters, vectors) = (table.as_chunks::<64>().0, src.as_chunks::<64>().0);
        let [a, b, c, d] = [0, 1, 2, 3].map(|quarter| cast(quarters[quarter]));
        for (dst, &src) in dst.as_chunks_mut::<64>().0.iter_mut().zip(vectors) {
            let indices = cast(src);
            let (low, high) =
                (_mm512_permutex2var_epi8(a, indices, b), _mm512_permutex2var_epi8(c, indices, d));
            *dst = cast(_mm512_mask_blend_epi8(_mm512_movepi8_mask(indices), low, high));
        }
        size_of_val(vectors)
    }
}

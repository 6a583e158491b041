//! The choice of vector instructions, made at run time.

/// Runs `work`, which must be `#[inline(always)]`, compiled for the widest vectors that pay on this processor.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_available() {
        // SAFETY: the processor has the features.
        return unsafe { avx2::run(work) };
    }
    work()
}

/// Looks up as many leading bytes as byte shuffles can, and says how many.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn look_up_leading(table: &[u8], src: &[u8], dst: &mut [u8]) -> usize {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_available() {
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
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
    }

    #[target_feature(enable = "avx2,fma")]
    pub fn run<R>(work: impl FnOnce() -> R) -> R {
        work()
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

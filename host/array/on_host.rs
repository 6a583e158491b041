//! Single samples of small arrays in host memory, for checking settings.

use cutone_kernels::formula::functor::Value;

use super::{DynArray, PerAxis, Strided};
use crate::runtime::Context;

/// A borrow of samples that the host can read.
#[derive(Clone, Copy)]
pub struct OnHost<'a>(&'a Strided);

impl DynArray<'_> {
    pub(crate) fn on_host_only(&self) -> Option<OnHost<'_>> {
        (std::ptr::eq(self.allocation().context, Context::cpu()) && !self.strided.is_empty())
            .then_some(OnHost(&self.strided))
    }
}

/// The sizes that hold each of the `arrays`, from the last axis back.
pub fn broadcast(arrays: [Option<OnHost<'_>>; 2]) -> PerAxis<usize> {
    let sizes =
        |back: usize| arrays.iter().flatten().filter_map(move |array| array.0.sizes.iter().rev().nth(back));
    (0..).map_while(|back| sizes(back).max().copied()).collect()
}

impl OnHost<'_> {
    /// The sample at an `index` of an array of those [`broadcast`] `sizes`, along which a short axis repeats.
    pub fn value(self, sizes: &[usize], mut index: usize) -> f64 {
        let (Strided { address, depth, .. }, mut offset, mut bytes) = (self.0, 0, [0; 8]);
        for ((own, stride), size) in self.0.sizes.iter().zip(&self.0.strides).rev().zip(sizes) {
            (offset, index) = (offset + (index % size % own) as isize * stride, index / size);
        }
        let sample = std::ptr::with_exposed_provenance::<u8>(*address as usize)
            .wrapping_offset(offset * depth.bytes() as isize);
        // SAFETY: each index is within its axis, so this is one of the borrowed samples, which are in host memory.
        unsafe { sample.copy_to_nonoverlapping(bytes.as_mut_ptr(), depth.bytes()) };
        f64::decode(u64::from_le_bytes(bytes), *depth)
    }
}

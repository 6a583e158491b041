//! The kernels of `adjust`: two for bytes, and one for all other depths.

use crate::abi::Kernel;
use crate::abi::adjust::{Adjusting, THREADS};
#[cfg(feature = "device")]
use crate::device::adjust::run;

pub static BYTES: Kernel<Adjusting> = kernel!("adjust_u8", THREADS, Adjusting, run::<true, false>);
/// For a source whose runs are not aligned. In one kernel with the other, it would cost that 5% on an H100.
pub static UNALIGNED_BYTES: Kernel<Adjusting> =
    kernel!("adjust_u8_unaligned", THREADS, Adjusting, run::<true, true>);
pub static WIDE: Kernel<Adjusting> = kernel!("adjust", THREADS, Adjusting, run::<false, false>);

//! The kernel of `adjust`: one for bytes, and one for all other depths.

use crate::abi::Kernel;
use crate::abi::adjust::{Adjusting, THREADS};
#[cfg(feature = "device")]
use crate::device::adjust::run;

pub static BYTES: Kernel<Adjusting> = kernel!("adjust_u8", THREADS, Adjusting, run::<true>);
pub static WIDE: Kernel<Adjusting> = kernel!("adjust", THREADS, Adjusting, run::<false>);

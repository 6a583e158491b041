//! The kernels that add samples up.

use crate::abi::Kernel;
use crate::abi::measure::{AVERAGING_THREADS, Averaging, Measuring};
use crate::abi::survey::THREADS;
#[cfg(feature = "device")]
use crate::device::measure::{average, frames};

/// For `u16`, `i16` and `i32`.
pub static INTEGERS: Kernel<Measuring> = kernel!("measure_integers", THREADS, Measuring, frames::of_integers);
pub static OTHERS: Kernel<Measuring> = kernel!("measure_others", THREADS, Measuring, frames::of_others);
pub static AVERAGE: Kernel<Averaging> = kernel!("average", AVERAGING_THREADS, Averaging, average::run);

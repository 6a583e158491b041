//! The kernels that add samples up.

use crate::abi::Kernel;
use crate::abi::measure::{AVERAGING_THREADS, Averaging, Measuring};
use crate::abi::survey::THREADS;
#[cfg(feature = "device")]
use crate::device::measure::{average, frames};

/// For those of more than 8 bits.
pub static INTEGERS: Kernel<Measuring> = kernel!("measure_integers", THREADS, Measuring, frames::of_integers);
pub static FLOATS: Kernel<Measuring> = kernel!("measure_floats", THREADS, Measuring, frames::of_floats);
pub static AVERAGE: Kernel<Averaging> = kernel!("average", AVERAGING_THREADS, Averaging, average::run);

//! The kernels that add samples up.

use crate::abi::Kernel;
use crate::abi::measure::{AVERAGING_THREADS, Averaging, Measuring, THREADS};
#[cfg(feature = "device")]
use crate::device::measure::{average, frames};

pub static INTEGERS: Kernel<Measuring> = kernel!("measure_integers", THREADS, Measuring, frames::run::<true>);
pub static FLOATS: Kernel<Measuring> = kernel!("measure_floats", THREADS, Measuring, frames::run::<false>);
pub static AVERAGE: Kernel<Averaging> = kernel!("average", AVERAGING_THREADS, Averaging, average::run);

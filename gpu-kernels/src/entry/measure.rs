//! The kernels that add samples up.

use crate::abi::Kernel;
use crate::abi::measure::{AVERAGING_THREADS, Averaging, Measuring, THREADS};
#[cfg(feature = "device")]
use crate::device::measure::{average, frames};

pub static MEASURE: Kernel<Measuring> = kernel!("measure", THREADS, Measuring, frames::run);
pub static AVERAGE: Kernel<Averaging> = kernel!("average", AVERAGING_THREADS, Averaging, average::run);

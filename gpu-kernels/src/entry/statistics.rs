//! The kernels that turn full histograms into tables and levels.

use crate::abi::statistics::{OTSU_THREADS, Percentiles, Reduction, THREADS, ToneTabling};
use crate::abi::{Kernel, WARP};
#[cfg(feature = "device")]
use crate::device::statistics as body;

/// Writes running totals in the layout of the counts, perhaps over them.
pub static ACCUMULATE: Kernel<Reduction> = kernel!("accumulate", THREADS, Reduction, body::accumulate);
/// The same in 64 bits, for a caller's counts.
pub static ACCUMULATE_GIVEN: Kernel<Reduction> =
    kernel!("accumulate_given", THREADS, Reduction, body::accumulate_given);
pub static PERCENTILES: Kernel<Percentiles> = kernel!("percentiles", THREADS, Percentiles, body::percentiles);
/// Has a thread per value along y.
pub static TABLE: Kernel<ToneTabling> = kernel!("tone_table", 256, ToneTabling, body::tone_table);
/// Writes each frame's level. A thread takes a multiple of 4 levels.
pub static OTSU: Kernel<Reduction> = kernel!("otsu", OTSU_THREADS, Reduction, body::otsu::run);
/// Writes the level again where a caller's counts add up to 2^32 or more.
pub static OTSU_OF_LARGE: Kernel<Reduction> =
    kernel!("otsu_of_large", WARP, Reduction, body::otsu::run_on_large);

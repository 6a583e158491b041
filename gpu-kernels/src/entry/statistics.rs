//! The kernels that turn full histograms into tables and levels.

use crate::abi::Kernel;
use crate::abi::statistics::{OTSU_THREADS, Percentiles, Reduction, THREADS, ToneTabling};
#[cfg(feature = "device")]
use crate::device::statistics as body;

/// Writes running totals in the layout of the counts, perhaps over them.
pub static ACCUMULATE: Kernel<Reduction> = kernel!("accumulate", THREADS, Reduction, body::accumulate);
pub static PERCENTILES: Kernel<Percentiles> = kernel!("percentiles", THREADS, Percentiles, body::percentiles);
/// Has a thread per value along y.
pub static TABLE: Kernel<ToneTabling> = kernel!("tone_table", 256, ToneTabling, body::tone_table);
/// Writes each frame's level. A thread takes a multiple of 4 levels, and either at most 32 or a multiple of 32.
pub static OTSU: Kernel<Reduction> = kernel!("otsu", OTSU_THREADS, Reduction, body::otsu::run);

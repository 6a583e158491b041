//! The kernels that read samples of any depth.

use crate::abi::Kernel;
use crate::abi::survey::{BINNING_THREADS, ManySearches, Searching, THREADS, ValueCounting};
#[cfg(feature = "device")]
use crate::device::survey::{bins, many, search};

pub static EXTREMES: Kernel<Searching> = kernel!("survey_extremes", THREADS, Searching, search::extremes);
pub static DIGITS: Kernel<Searching> = kernel!("survey_digits", THREADS, Searching, search::digits);
pub static BINS: Kernel<ValueCounting> = kernel!("survey_bins", BINNING_THREADS, ValueCounting, bins::run);
pub static COUNT_MANY: Kernel<ManySearches> =
    kernel!("survey_count_many", BINNING_THREADS, ManySearches, many::count);
pub static NARROW_MANY: Kernel<ManySearches> =
    kernel!("survey_narrow_many", THREADS, ManySearches, many::narrow);

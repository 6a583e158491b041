//! The kernels that count whole frames.

use crate::abi::Kernel;
use crate::abi::adjust::Tabulating;
use crate::abi::count::{ByteCounting, Histogram, THREADS, WideSelection};
#[cfg(feature = "device")]
use crate::device::adjust::table;
#[cfg(feature = "device")]
use crate::device::count::{bytes, histogram, select};
use crate::formula::bins::{EvenScale, LevelSearch, ValueBins};

/// A kernel for each number of samples after which the channels repeat, so that their constants stay in registers.
pub struct CountKernels<P> {
    unmasked_gray: Kernel<P>,
    period_3: Kernel<P>,
    period_4: Kernel<P>,
}

impl<P> CountKernels<P> {
    pub fn kernel(&self, channels: u32, masked: bool) -> &Kernel<P> {
        match (channels, masked) {
            (1, false) => &self.unmasked_gray,
            (3, _) => &self.period_3,
            _ => &self.period_4,
        }
    }
}

/// The period is the last generic argument of the body.
macro_rules! family {
    ($name:literal, $parameters:ty, $module:ident::$body:ident $(, $argument:ty)*) => {
        CountKernels {
            unmasked_gray: kernel!($name, THREADS, $parameters, $module::$body::<$($argument,)* 1>),
            period_3: kernel!(concat!($name, "_period3"), THREADS, $parameters, $module::$body::<$($argument,)* 3>),
            period_4: kernel!(concat!($name, "_period4"), THREADS, $parameters, $module::$body::<$($argument,)* 4>),
        }
    };
}

/// A group of four samples has its own constants for each, so one kernel serves any number of channels.
macro_rules! family_of_floats {
    ($name:literal, $parameters:ty, $module:ident::$body:ident $(, $argument:ty)*) => {{
        let others = kernel!(concat!($name, "_channels"), THREADS, $parameters, $module::$body::<$($argument,)* 4>);
        CountKernels {
            unmasked_gray: kernel!($name, THREADS, $parameters, $module::$body::<$($argument,)* 1>),
            period_3: others,
            period_4: others,
        }
    }};
}

type Even = Histogram<EvenScale>;
type Range = Histogram<LevelSearch>;

pub static BYTES: CountKernels<ByteCounting> = family!("count_u8", ByteCounting, bytes::run);
pub static ADJUSTING_TABLES: CountKernels<Tabulating> = family!("adjust_table", Tabulating, table::run);
/// For a bin for each value, signed or not.
pub static VALUES_B16: CountKernels<Even> = family!("count_b16", Even, histogram::run_by_value);
pub static EVEN_U16: CountKernels<Even> = family!("count_even_u16", Even, histogram::run, u16, EvenScale);
pub static EVEN_I16: CountKernels<Even> = family!("count_even_i16", Even, histogram::run, i16, EvenScale);
/// For channels that all have the same bins.
pub static EVEN_F32: CountKernels<Histogram<ValueBins>> =
    family_of_floats!("count_even_f32", Histogram<ValueBins>, histogram::run_even_floats);
pub static RANGE_U16: CountKernels<Range> =
    family!("count_range_u16", Range, histogram::run, u16, LevelSearch);
pub static RANGE_F32: CountKernels<Range> =
    family_of_floats!("count_range_f32", Range, histogram::run, f32, LevelSearch);
pub static HIGH_BYTES: CountKernels<WideSelection> =
    family!("select_high_b16", WideSelection, select::high_bytes);
pub static LOW_BYTES: CountKernels<WideSelection> =
    family!("select_low_b16", WideSelection, select::low_bytes);
pub static FLOAT_BYTES: CountKernels<WideSelection> =
    family_of_floats!("select_f32", WideSelection, select::float_bytes);

//! Every operation as a check that any [`Scene`] can be put through. The types are chosen to reach every kernel.

pub mod arithmetic;
pub mod channels;
pub mod clahe;
pub mod counting;
pub mod per_sample;
pub mod staged;
pub mod tone;

use arithmetic::{combine, combine_to, flat_field, mean_of_frames};
use channels::{convert_color, pick, planar, split_and_merge};
use clahe::{color, gray};
use counting::{calc_hist, each, hist_even, hist_range, same};
use cutone::ColorSpace::{Lab, YCrCb};
use cutone::EqualizeRule::{OpenCv, Pillow};
use cutone::dynamic::Depth::{F32, U8, U16};
use cutone::f16;
use per_sample::{bitwise, convert, copy_and_fill, divide, divide_by_plane, look_up, threshold};
use rayon::prelude::*;
use staged::{continuous, each_channel, equalized_list, in_color, volume};
use tone::{equalize, match_histogram, otsu, percentiles, statistics, stretch, stretch_over};

use crate::scene::Scene;

#[derive(Clone, Copy)]
pub struct Check {
    name: &'static str,
    run: fn(&Scene),
}

macro_rules! checks {
    ($($function:ident $(::<$($type:tt),+>)? ($($argument:expr),*)),+ $(,)?) => {
        &[$(Check {
            name: stringify!($function $(<$($type),+>)? ($($argument),*)),
            run: |scene| $function $(::<$($type),+>)? (scene $(, $argument)*),
        }),+]
    };
}

pub const BITWISE: &[Check] = checks! {
    bitwise::<u8>(), bitwise::<[u8; 3]>(), bitwise::<[i16; 2]>(), bitwise::<[f32; 4]>(),
    bitwise::<[f64; 3]>(), copy_and_fill::<u8>(), copy_and_fill::<[u8; 3]>(), copy_and_fill::<[i16; 2]>(),
    copy_and_fill::<[f32; 4]>(), copy_and_fill::<[f64; 3]>(),
};

pub const ARITHMETIC: &[Check] = checks! {
    divide::<u8, u8>(), divide::<[u8; 3], [f32; 3]>(), divide::<[i16; 2], [i8; 2]>(),
    divide::<[f32; 4], [f32; 4]>(), divide::<i32, f64>(), divide_by_plane::<[u8; 4]>(),
    divide_by_plane::<[u16; 3]>(), divide_by_plane::<[i16; 2]>(), divide_by_plane::<f32>(),
    convert::<[u8; 3], [f32; 3]>(), convert::<u16, u8>(), convert::<[f64; 2], [i32; 2]>(),
    convert::<[f32; 4], [i8; 4]>(), threshold::<u8>(), threshold::<[i8; 3]>(), threshold::<[u16; 4]>(),
    threshold::<[i16; 2]>(), threshold::<i32>(), threshold::<[f32; 3]>(), threshold::<[f64; 2]>(),
};

pub const COMBINING: &[Check] = checks! {
    combine::<u8>(), combine::<[u8; 3]>(), combine::<[u16; 4]>(), combine::<i16>(), combine::<[f32; 2]>(),
    combine::<[i8; 3]>(), combine::<i32>(), combine::<[f64; 3]>(), combine_to::<[u8; 3], [f32; 3]>(),
    combine_to::<u16, f32>(), combine_to::<[f32; 2], [i16; 2]>(), flat_field::<[u8; 3], [u8; 3], [u8; 3]>(),
    flat_field::<u16, u16, u16>(), flat_field::<u16, u16, f32>(), flat_field::<[f32; 2], [f32; 2], [f32; 2]>(),
    flat_field::<u8, f32, u8>(), flat_field::<[u16; 4], [f32; 4], [u16; 4]>(), flat_field::<u16, f32, f32>(),
    flat_field::<[i16; 3], [i16; 3], [u8; 3]>(), mean_of_frames::<[u8; 3]>(), mean_of_frames::<i16>(),
    mean_of_frames::<[f32; 2]>(), mean_of_frames::<f64>(), stretch_over::<[u8; 3], [u8; 3], [f32; 3]>(),
    stretch_over::<[u16; 2], [u8; 2], f32>(), stretch_over::<i16, u16, f32>(),
    stretch_over::<[f32; 4], [f32; 4], [f32; 4]>(),
};

pub const CHANNELS: &[Check] = checks! {
    split_and_merge::<u8, 3>(), split_and_merge::<i16, 4>(), split_and_merge::<f32, 2>(),
    split_and_merge::<f64, 3>(), pick::<[u8; 4], [u8; 3]>(), pick::<[u16; 3], u16>(), pick::<f32, [f32; 4]>(),
    planar::<[u8; 3], f16, [u8; 3]>(), planar::<[u8; 4], f32, [u16; 3]>(), planar::<u16, f16, u16>(),
    planar::<[u16; 2], f32, [u8; 4]>(), planar::<[f32; 3], f16, [f32; 2]>(), planar::<[f32; 4], f32, [f32; 4]>(),
    convert_color::<[u8; 3]>(), convert_color::<[u8; 4]>(),
};

/// Statistics and percentiles that need no count for each value.
pub const MEASURES: &[Check] = checks! {
    statistics::<u8>(), statistics::<[i8; 3]>(), statistics::<[u16; 4]>(), statistics::<[i16; 3]>(),
    statistics::<[i32; 2]>(), statistics::<f32>(), statistics::<[f64; 3]>(), percentiles::<f32>(),
    percentiles::<[f32; 3]>(), stretch::<f32, u8>(), stretch::<[f32; 4], [u16; 4]>(),
};

pub const LOOK_UP: &[Check] = checks! {
    look_up::<u8, u8>(), look_up::<u8, [u8; 3]>(), look_up::<[u8; 3], u16>(),
    look_up::<[u8; 4], [f32; 4]>(), look_up::<u16, [u8; 4]>(), look_up::<[u16; 2], [u16; 2]>(),
    look_up::<[u16; 3], f32>(),
};

/// Histograms whose bins are few unless the scene can afford many.
pub const BINNED: &[Check] = checks! {
    hist_even::<u8, _>(same), hist_even::<[u8; 2], _>(each::<2>), hist_even::<[u8; 3], _>(each::<3>),
    hist_even::<u16, _>(same), hist_even::<[u16; 3], _>(each::<3>), hist_even::<[u16; 4], _>(each::<4>),
    hist_even::<i16, _>(same), hist_even::<[i16; 3], _>(each::<3>), hist_even::<[i16; 2], _>(each::<2>),
    hist_range::<u8>(), hist_range::<[u8; 3]>(), hist_range::<[u8; 4]>(), hist_range::<u16>(),
    hist_range::<[u16; 2]>(), hist_range::<[u16; 3]>(), hist_range::<i16>(), hist_range::<[i16; 3]>(),
    hist_range::<[i16; 4]>(), hist_range::<f32>(), hist_range::<[f32; 2]>(), hist_range::<[f32; 3]>(),
};

pub const TONE_8: &[Check] = checks! {
    calc_hist::<u8>(), calc_hist::<[u8; 3]>(), equalize::<u8>(OpenCv), equalize::<[u8; 3]>(Pillow),
    equalize::<[u8; 4]>(OpenCv), percentiles::<[u8; 4]>(), otsu::<u8>(),
    otsu::<[u8; 3]>(), stretch::<u8, u8>(), stretch::<[u8; 2], [u16; 2]>(), stretch::<[u8; 3], [f32; 3]>(),
    match_histogram::<u8>(), match_histogram::<[u8; 3]>(),
};

/// Each channel of each frame costs 65,536 bins.
pub const TONE_16: &[Check] = checks! {
    calc_hist::<u16>(), calc_hist::<[u16; 4]>(), percentiles::<[u16; 2]>(), otsu::<[u16; 2]>(),
    stretch::<u16, u8>(), stretch::<[u16; 3], [u16; 3]>(), stretch::<u16, f32>(),
    match_histogram::<[u16; 2]>(), equalize::<[u16; 2]>(OpenCv), percentiles::<i16>(),
    stretch::<[i16; 4], [u8; 4]>(), stretch::<i16, u16>(),
};

pub const CLAHE_8: &[Check] = checks! {
    gray::<u8>(8, 0), gray::<u8>(5, 2), color::<[u8; 3]>(Lab), color::<[u8; 4]>(Lab),
    color::<[u8; 3]>(YCrCb), color::<[u8; 4]>(YCrCb),
};

/// Each tile costs thousands of bins.
pub const CLAHE_16: &[Check] = checks! {
    gray::<u16>(12, 0), gray::<u16>(12, 4), gray::<u16>(13, 0), gray::<u16>(14, 1), gray::<u16>(16, 0),
};

/// What has no fused route.
pub const STAGED: &[Check] = checks! {
    each_channel::<u8>(8, 0), each_channel::<[u8; 3]>(8, 0), each_channel::<[u8; 2]>(1, 7), each_channel::<u16>(10, 6),
    each_channel::<[u16; 4]>(9, 7), in_color::<[u8; 3]>(Lab), in_color::<[u8; 4]>(YCrCb), continuous::<u8>(U8, 256),
    continuous::<[u16; 3]>(U8, 100), continuous::<i16>(U16, 2), continuous::<[f32; 2]>(F32, 256), volume::<i16>(U8),
    volume::<[f32; 2]>(F32), equalized_list::<u8>(), equalized_list::<[u8; 4]>(),
};

/// The same with thousands of bins.
pub const STAGED_16: &[Check] = checks! {
    each_channel::<u16>(16, 0), each_channel::<[u16; 2]>(14, 2), continuous::<[u16; 4]>(U16, 4096), equalized_list::<[u16; 2]>(),
};

pub fn all() -> Vec<Check> {
    [
        BITWISE, ARITHMETIC, COMBINING, CHANNELS, MEASURES, LOOK_UP, BINNED, TONE_8, TONE_16, CLAHE_8,
        CLAHE_16, STAGED,
    ]
    .concat()
}

impl Check {
    pub fn run(&self, scene: &Scene) {
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| (self.run)(scene))).is_err() {
            panic!("{} fails in {scene:?}", self.name);
        }
    }
}

pub fn run(checks: &[Check], scene: &Scene) {
    checks.par_iter().for_each(|check| check.run(scene));
}

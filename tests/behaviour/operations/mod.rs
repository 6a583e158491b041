//! Every operation as a check that any [`Scene`] can be put through. The types are chosen to reach every kernel.

pub mod clahe;
pub mod counting;
pub mod per_sample;
pub mod tone;

use clahe::{color, gray};
use counting::{calc_hist, each, hist_even, hist_range, same};
use cutone::ColorSpace::{Lab, YCrCb};
use per_sample::{bitwise, convert, copy_and_fill, divide, divide_by_plane, look_up, threshold};
use rayon::prelude::*;
use tone::{equalize, match_histogram, otsu, percentiles, stretch};

use crate::scene::Scene;

#[derive(Clone, Copy)]
pub struct Check {
    name: &'static str,
    run: fn(&Scene),
}

macro_rules! checks {
    ($($function:ident $(::<$($type:ty),+>)? ($($argument:expr),*)),+ $(,)?) => {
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
    calc_hist::<u8>(), calc_hist::<[u8; 3]>(), equalize(), percentiles::<[u8; 4]>(), otsu::<u8>(),
    otsu::<[u8; 3]>(), stretch::<u8, u8>(), stretch::<[u8; 2], [u16; 2]>(), stretch::<[u8; 3], [f32; 3]>(),
    match_histogram::<u8>(), match_histogram::<[u8; 3]>(),
};

/// Each channel of each frame costs 65,536 bins.
pub const TONE_16: &[Check] = checks! {
    calc_hist::<u16>(), calc_hist::<[u16; 4]>(), percentiles::<[u16; 2]>(), otsu::<[u16; 2]>(),
    stretch::<u16, u8>(), stretch::<[u16; 3], [u16; 3]>(), stretch::<u16, f32>(),
    match_histogram::<[u16; 2]>(),
};

pub const CLAHE_8: &[Check] = checks! {
    gray::<u8>(8, 0), gray::<u8>(5, 2), color::<[u8; 3]>(Lab), color::<[u8; 4]>(Lab),
    color::<[u8; 3]>(YCrCb), color::<[u8; 4]>(YCrCb),
};

/// Each tile costs thousands of bins.
pub const CLAHE_16: &[Check] = checks! {
    gray::<u16>(12, 0), gray::<u16>(12, 4), gray::<u16>(13, 0), gray::<u16>(14, 1), gray::<u16>(16, 0),
};

pub fn all() -> Vec<Check> {
    [BITWISE, ARITHMETIC, LOOK_UP, BINNED, TONE_8, TONE_16, CLAHE_8, CLAHE_16].concat()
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

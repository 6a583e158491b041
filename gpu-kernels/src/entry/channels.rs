//! The kernels that read or write whole pixels.

use crate::abi::{Kernel, color, regroup, relight, restride};
#[cfg(feature = "device")]
use crate::device;
use crate::formula::depth::Depth;

macro_rules! regroup {
    ($name:literal, $($body:tt)*) => {
        &const { kernel!($name, regroup::THREADS, regroup::Parameters, device::regroup::$($body)*) }
    };
}

macro_rules! recolor {
    ($name:literal, $from:literal, $to:literal) => {
        &const { kernel!($name, color::THREADS, color::Parameters, device::color::run::<$from, $to>) }
    };
}

macro_rules! restride {
    ($name:literal, $bytes:literal) => {
        &const { kernel!($name, restride::THREADS, restride::Parameters, device::restride::copy::<$bytes>) }
    };
}

/// Moves samples unchanged.
pub fn copying(depth: Depth) -> &'static Kernel<regroup::Parameters> {
    match depth.bytes() {
        1 => regroup!("regroup_b8", copy::<1>),
        2 => regroup!("regroup_b16", copy::<2>),
        4 => regroup!("regroup_b32", copy::<4>),
        _ => regroup!("regroup_b64", copy::<8>),
    }
}

/// Moves samples through a line.
pub fn converting(from: Depth, to: Depth) -> Option<&'static Kernel<regroup::Parameters>> {
    Some(match (from, to) {
        (Depth::U8, Depth::F32) => regroup!("regroup_u8_f32", convert::<u8, f32>),
        (Depth::U8, Depth::F16 | Depth::BF16) => regroup!("regroup_u8_half", to_half::<u8>),
        (Depth::U16, Depth::F32) => regroup!("regroup_u16_f32", convert::<u16, f32>),
        (Depth::U16, Depth::F16 | Depth::BF16) => regroup!("regroup_u16_half", to_half::<u16>),
        (Depth::F32, Depth::F32) => regroup!("regroup_f32_f32", convert::<f32, f32>),
        (Depth::F32, Depth::F16 | Depth::BF16) => regroup!("regroup_f32_half", to_half::<f32>),
        (Depth::F32, Depth::U8) => regroup!("regroup_f32_u8", convert::<f32, u8>),
        (Depth::F32, Depth::U16) => regroup!("regroup_f32_u16", convert::<f32, u16>),
        (Depth::F16 | Depth::BF16, Depth::U8) => regroup!("regroup_half_u8", from_half::<u8>),
        (Depth::F16 | Depth::BF16, Depth::U16) => regroup!("regroup_half_u16", from_half::<u16>),
        (Depth::F16 | Depth::BF16, Depth::F32) => regroup!("regroup_half_f32", from_half::<f32>),
        _ => return None,
    })
}

/// From three or four channels to as many, or to gray.
pub fn recoloring(has_alpha: bool, gives_gray: bool) -> &'static Kernel<color::Parameters> {
    match (has_alpha, gives_gray) {
        (false, false) => recolor!("recolor_3", 3, 3),
        (true, false) => recolor!("recolor_4", 4, 4),
        (false, true) => recolor!("gray_of_3", 3, 1),
        (true, true) => recolor!("gray_of_4", 4, 1),
    }
}

pub fn recoloring_planes(gives_gray: bool) -> &'static Kernel<color::Planes> {
    static COLOR: Kernel<color::Planes> =
        kernel!("recolor_planes", color::THREADS, color::Planes, device::color::run_on_planes::<false>);
    static GRAY: Kernel<color::Planes> =
        kernel!("gray_of_planes", color::THREADS, color::Planes, device::color::run_on_planes::<true>);
    if gives_gray { &GRAY } else { &COLOR }
}

/// For any depths, and for the [common](relight::COMMON) ones.
pub const TO_LIGHTNESS: [Kernel<relight::Parameters>; 2] = [
    kernel!("to_lightness", relight::THREADS, relight::Parameters, device::relight::run::<false, false>),
    kernel!(
        "to_lightness_common",
        relight::THREADS,
        relight::Parameters,
        device::relight::run::<false, true>
    ),
];
pub const FROM_LIGHTNESS: [Kernel<relight::Parameters>; 2] = [
    kernel!("from_lightness", relight::THREADS, relight::Parameters, device::relight::run::<true, false>),
    kernel!(
        "from_lightness_common",
        relight::THREADS,
        relight::Parameters,
        device::relight::run::<true, true>
    ),
];

/// Moves elements of so many `bytes` to other strides.
pub fn restriding(bytes: usize) -> &'static Kernel<restride::Parameters> {
    match bytes {
        1 => restride!("restride_b8", 1),
        2 => restride!("restride_b16", 2),
        4 => restride!("restride_b32", 4),
        _ => restride!("restride_b64", 8),
    }
}

//! What an example works on if it is given no file: photographs, and scenes that are made up here.

use std::array;

use anyhow::Result;
use cutone::{Pixel, Shape};

use crate::Picture;

pub type Sample = fn() -> Result<Picture>;

pub const CAMERA: Sample =
    || Picture::decode("the sample camera.png", include_bytes!("../images/camera.png"));
pub const CELL: Sample = || Picture::decode("the sample cell.png", include_bytes!("../images/cell.png"));
pub const COFFEE: Sample =
    || Picture::decode("the sample coffee.png", include_bytes!("../images/coffee.png"));

/// `pixel` gets a place from -1 to 1 along each axis, and some noise from 0 to 1.
fn draw<P: Pixel>(name: &str, shape: Shape, pixel: impl Fn([f32; 3], f32) -> P) -> Result<Picture> {
    let Shape { width, height, frames } = shape;
    let along = |position: usize, length: usize| (2 * (position % length) + 1) as f32 / length as f32 - 1.0;
    let pixels = (0..width * height * frames).map(|index| {
        let mixed = (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let noise = ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 56) as f32 / 256.0;
        pixel(
            [along(index, width), along(index / width, height), along(index / width / height, frames)],
            noise,
        )
    });
    Ok(Picture::from_pixels(name, &pixels.collect::<Vec<_>>(), shape))
}

/// 1 inside an ellipse and 0 outside, with a soft edge.
fn blob([x, y]: [f32; 2], centre: [f32; 2], radii: [f32; 2]) -> f32 {
    (12.0 * (1.0 - ((x - centre[0]) / radii[0]).hypot((y - centre[1]) / radii[1]))).clamp(0.0, 1.0)
}

/// A still street in 14 bits. Something hot enters it halfway through the clip.
pub const THERMAL: Sample = || {
    draw("a made-up thermal clip", Shape::new(320, 256).with_frames(25), |[x, y, time], noise| {
        let is_house = y > 0.12 * (3.0 * x).floor().rem_euclid(3.0) - 0.6 && y < 0.3;
        let is_window = is_house && (19.0 * x).sin() > 0.3 && (22.0 * y).sin() > 0.2;
        let ground = if y >= 0.3 { 160.0 + 8.0 * (9.0 * x / y).sin() } else { 40.0 * y };
        let street =
            7000.0 + ground + 200.0 * f32::from(is_house) + 25.0 * f32::from(is_window) + 4.0 * noise;
        let engine = f32::from(time > -0.2)
            * blob([x, y], [time, 0.55], [0.25, 0.15])
            * (2500.0 + 150.0 * (30.0 * x).sin());
        (street + engine) as u16
    })
};

/// A chest in Hounsfield units, with faint detail in both the lungs and the soft tissue.
pub const CT: Sample = || {
    draw("a made-up CT volume", Shape::new(256, 256).with_frames(33), |[x, y, z], noise| {
        let (at, texture) =
            ([x, y], (23.0 * x + 5.0 * (7.0 * y + z).sin()).sin() * (19.0 * y - 3.0 * z).sin());
        let lung = blob([x.abs(), y], [0.42, -0.05], [0.26 - 0.08 * z * z, 0.42]);
        let lesion = blob(at, [0.0, -0.3], [0.09, 0.09]) * (1.0 - z * z);
        let body = 1040.0 + 12.0 * texture + 35.0 * lesion - lung * (850.0 - 25.0 * texture)
            + 900.0 * blob(at, [0.0, 0.45], [0.12, 0.12]);
        (blob(at, [0.0, 0.0], [0.92, 0.72]) * (body + 8.0 * noise) - 1000.0) as i16
    })
};

/// The back of an eye: faint vessels on a disc that darkens towards its edge, in a black surround.
pub const FUNDUS: Sample = || {
    draw("a made-up fundus", Shape::new(384, 384), |[x, y, _], noise| {
        let (angle, distance) = (y.atan2(x - 0.35), y.hypot(x - 0.35));
        let vessel = |count: f32, bend: f32| {
            (-300.0 * distance * (count * angle + bend * (5.0 * distance).sin()).sin().powi(2) / count).exp()
        };
        let light = (1.0 - 0.5 * (x * x + y * y)) * (1.0 - 0.1 * vessel(3.0, 1.0) - 0.05 * vessel(8.0, -1.7))
            + 0.01 * noise;
        let (nerve, is_inside) = (blob([x, y], [0.35, 0.0], [0.13, 0.15]), x.hypot(y) < 0.93);
        array::from_fn::<_, 3, _>(|channel| {
            (f32::from(is_inside) * light * ([190.0, 90.0, 40.0][channel] + 50.0 * nerve)) as u8
        })
    })
};

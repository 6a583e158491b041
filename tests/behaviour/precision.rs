//! Float results lie as close to plain f64 arithmetic as their type allows.

use approx::assert_relative_eq;
use cutone::{Divide, Image, Pixel, Result, Sample, Stream};
use proptest::collection::vec;

use crate::common::{assert_statistics, streams, upload};
use crate::oracle::{self, Value};
use crate::properties::for_all;

/// Up to three roundings in `f32`.
const F32_ERROR: f64 = 2.0 * f32::EPSILON as f64;

/// The `magnitude` of the terms bounds the error where they cancel.
fn assert_close<S: Sample + Into<f64>>(
    stream: &Stream,
    found: Result<Image<S>>,
    magnitude: f64,
    exact: impl Fn(usize) -> f64,
) {
    let error = if size_of::<S>() == 4 { F32_ERROR } else { 2.0 * f64::EPSILON };
    for (index, found) in stream.download(found.unwrap()).unwrap().into_iter().enumerate() {
        assert_relative_eq!(found.into(), exact(index), max_relative = error, epsilon = error * magnitude);
    }
}

#[test]
fn quotients() {
    for_all(0, 24, (vec((-1e6..1e6f32, 1e-3..1e3f32), 1..200), 0.01..300.0f64), |(pairs, scale)| {
        let (a, b): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let ([top, bottom], settings) =
            ([&a, &b].map(|values| |i: usize| f64::from(values[i])), &Divide::new().scale(scale));
        for stream in &streams().collect::<Vec<_>>() {
            let [a, b] = [&a, &b].map(|values| upload(stream, values, (values.len(), 1)));
            assert_close::<f32>(stream, stream.divide(&a, &b, settings), 0.0, |i| top(i) * scale / bottom(i));
            assert_close::<f64>(stream, stream.divide(&a, &b, settings), 0.0, |i| top(i) * scale / bottom(i));
            assert_close::<f32>(stream, stream.divide(&a, 7.0, settings), 0.0, |i| top(i) * scale / 7.0);
            assert_close::<f32>(stream, stream.divide_scalar_by(7.0, &b, settings), 0.0, |i| {
                7.0 * scale / bottom(i)
            });
            assert_close(stream, stream.divide_by_plane(&a, &b), 0.0, |i| top(i) / bottom(i));
        }
    });
}

#[test]
fn conversions() {
    for_all(0, 24, (vec(0..=255u8, 1..200), -9.0..9.0f64, -500.0..500.0f64), |(values, alpha, beta)| {
        let exact = |i: usize| f64::from(values[i]) * alpha + beta;
        for stream in streams() {
            let src = upload(&stream, &values, (values.len(), 1));
            assert_close::<f32>(&stream, stream.convert_scale(&src, alpha, beta), beta.abs(), exact);
            assert_close::<f64>(&stream, stream.convert_scale(&src, alpha, beta), beta.abs(), exact);
        }
    });
}

/// A frame of `usual` samples, with one `odd` one far into it.
fn assert_measured<S: Value + Pixel<Sample = S>>(usual: S, odd: S) {
    let mut samples = vec![usual; 401 * 333];
    samples[90_001] = odd;
    for stream in streams() {
        let image = upload(&stream, &samples, (401, 333));
        let of = stream.download(stream.statistics(&image).unwrap()).unwrap()[0];
        let found = [of.count as f64, of.minimum, of.maximum, of.sum, of.mean, of.deviation];
        assert_statistics(found, oracle::statistics(&samples), S::IS_INTEGER);
    }
}

#[test]
fn statistics_of_many_samples_at_the_ends_of_their_type() {
    assert_measured(u8::MAX, 0);
    assert_measured(i8::MIN, i8::MAX);
    assert_measured(u16::MAX, u16::MAX - 1);
    assert_measured(i16::MIN, i16::MAX);
    assert_measured(i32::MIN, i32::MIN + 1);
    assert_measured(f32::MAX, f32::NEG_INFINITY);
    assert_measured(1e9, f64::NAN);
}

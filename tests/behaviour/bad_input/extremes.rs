//! Extreme values that are accepted have defined results.

use cutone::{Clahe, Divide, Image, Result, Sample, Stream};

use crate::common::{streams, upload};
use crate::oracle::{self, Value};

const NUMBERS: [f64; 9] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 5e-324, -0.0, -1.0, 1.0];

/// Any NaN equals any other.
#[track_caller]
fn assert_values<D: Sample>(stream: &Stream, found: Result<Image<D>>, expected: impl Iterator<Item = D>) {
    let (found, expected): (_, Vec<_>) = (stream.download(found.unwrap()).unwrap(), expected.collect());
    assert_eq!(format!("{found:?}"), format!("{expected:?}"), "on {}", stream.device());
}

fn arithmetic<S: Value, D: Value>() {
    let values = NUMBERS.map(S::store);
    for stream in &streams().collect::<Vec<_>>() {
        let image = upload(stream, &values, (values.len(), 1));
        for (first, second) in NUMBERS.into_iter().flat_map(|first| NUMBERS.map(|second| (first, second))) {
            let each = values.iter().map(|&value| oracle::convert::<S, D>(value, first, second));
            assert_values(stream, stream.convert_scale(&image, first, second), each);

            let settings = &Divide::new().scale(second);
            let each = values.iter().map(|value| oracle::divide::<S, D>(value.get(), first, second, true));
            assert_values(stream, stream.divide(&image, first, settings), each);
            let each = values.iter().map(|value| oracle::divide::<S, D>(first, value.get(), second, true));
            assert_values(stream, stream.divide_scalar_by(first, &image, settings), each);
        }
    }
}

#[test]
fn scales_and_scalars_that_are_not_finite() {
    arithmetic::<u8, u8>();
    arithmetic::<i32, i32>();
    arithmetic::<i32, f64>();
    arithmetic::<f32, f32>();
    arithmetic::<f32, i8>();
    arithmetic::<f64, i32>();
}

#[test]
fn the_smallest_i32_over_minus_one_is_clamped() {
    for stream in streams() {
        let [a, b] = [[i32::MIN, i32::MIN], [-1, 0]].map(|pixels| upload(&stream, &pixels, (2, 1)));
        assert_values(&stream, stream.divide(&a, &b, Divide::new()), [i32::MAX, 0].into_iter());
        assert_values(
            &stream,
            stream.divide(&a, &b, Divide::new().ieee(true)),
            [i32::MAX, i32::MIN].into_iter(),
        );
    }
}

#[test]
fn nothing_is_above_nan_and_nan_is_above_nothing() {
    for stream in streams() {
        let image = upload(&stream, &[f32::NAN, f32::INFINITY, f32::NEG_INFINITY], (3, 1));
        assert_values(&stream, stream.threshold(&image, f32::NAN), [0, 0, 0].into_iter());
        assert_values(&stream, stream.threshold(&image, f32::NEG_INFINITY), [0, 255, 0].into_iter());
    }
}

#[test]
fn clip_limits_at_the_ends_mean_none_or_the_strongest() {
    let pixels: Vec<u8> = (0..40 * 30).map(|index| (index % 23) as u8).collect();
    for stream in streams() {
        let image = upload(&stream, &pixels, (40, 30));
        let with = |limit| stream.download(stream.clahe(&image, Clahe::new().grid(2, 1).clip_limit(limit))?);
        for limit in [f64::INFINITY, f64::MAX, 1e10, -1.0, f64::NEG_INFINITY] {
            assert_eq!(with(limit).unwrap(), with(0.0).unwrap(), "{limit}");
        }
        assert_eq!(with(5e-324).unwrap(), with(0.1).unwrap());
        assert_ne!(with(0.1).unwrap(), with(0.0).unwrap());
    }
}

//! The most bins, the widest ranges and the oddest levels.

use cutone::traits::HistRangeSample;
use cutone::{EvenBins, Levels, even_levels};

use crate::common::{streams, upload};
use crate::devices;
use crate::operations::counting::{hist_between_levels, hist_in_bins};
use crate::oracle::{Value, count_range};
use crate::scene::{Content, Scene};

fn noise() -> Scene {
    Scene { content: Content::Noise, ..Scene::new(devices::all(), (301, 47)).in_odd_views() }
}

fn bins(bins: usize, lower: i32, upper: i32) -> EvenBins {
    EvenBins::new(bins, lower, upper).unwrap()
}

#[test]
fn the_most_even_bins_in_each_of_four_channels() {
    let ranges = [(0, 65_536), (1000, 1003), (-70_000, 70_000), (i32::MIN, i32::MAX)];
    let each = ranges.map(|(lower, upper)| bins(65_536, lower, upper));
    hist_in_bins::<[u16; 4]>(&noise(), &each, each);
    hist_in_bins::<[u8; 4]>(&Scene { masked: true, ..noise() }, &each, each);
}

#[test]
fn even_ranges_at_the_ends_of_i32_and_of_the_sample() {
    let ranges =
        [(i32::MIN, i32::MIN + 1), (i32::MAX - 1, i32::MAX), (i32::MIN, i32::MAX), (i32::MIN, 1), (0, 1)];
    for (lower, upper) in
        ranges.into_iter().chain([(-32_768, -32_000), (32_000, 32_768), (255, 65_536), (65_535, i32::MAX)])
    {
        for even in [bins(1, lower, upper), bins(7, lower, upper)] {
            hist_in_bins::<u8>(&noise(), &[even], even);
            hist_in_bins::<u16>(&noise(), &[even], even);
            hist_in_bins::<i16>(&noise(), &[even], even);
        }
    }
}

#[test]
fn the_most_levels() {
    let every_value: Vec<i32> = (0..=65_536).collect();
    let shifted = every_value.iter().map(|level| level - 32_768).collect();
    let crowded = every_value.iter().map(|level| level / 700).collect();
    let widest = even_levels(65_537, i32::MIN, i32::MAX).unwrap();
    hist_between_levels::<[i16; 4]>(&noise(), &[every_value.clone(), shifted, crowded, widest]);
    hist_between_levels::<u16>(&noise(), &[every_value]);
    hist_between_levels::<f32>(
        &noise(),
        &[(0..=65_536).map(|level| 1.0002f32.powi(level) - 400.0).collect()],
    );
}

fn assert_counted<S>(values: &[S], levels: &[S::Level])
where
    S: Value + HistRangeSample<Level: Value>,
{
    for stream in streams() {
        let (image, placed) =
            (upload(&stream, values, (values.len(), 1)), Levels::new(&stream, levels).unwrap());
        let found = stream.download(stream.hist_range(&image, &placed).unwrap()).unwrap();
        assert_eq!(found, count_range(values, levels), "{levels:?} on {}", stream.device());
    }
}

#[test]
fn infinite_equal_and_tiny_float_levels() {
    let (infinity, tiny) = (f32::INFINITY, f32::from_bits(1));
    let ends = [0.0, tiny, f32::MIN_POSITIVE, 1.0, f32::MAX, infinity];
    let around = ends.into_iter().flat_map(|end| [end.next_down(), end, end.next_up()]);
    let values: Vec<_> = around.flat_map(|value| [value, -value]).chain([f32::NAN, -f32::NAN]).collect();
    for levels in [
        &[-infinity, infinity][..],
        &[-infinity, -infinity, 0.0, infinity, infinity],
        &[infinity, infinity],
        &[-infinity, -1.0, -1.0, -1.0, 1.0, 1.0, infinity],
        &[f32::MIN, -1.0, 0.0, 1.0, f32::MAX],
        &[-tiny, -0.0, 0.0, tiny, 2.0 * tiny],
        &[0.0, -0.0, 1.0],
        &[1.0, 1.0, 1.0],
    ] {
        assert_counted(&values, levels);
    }
}

#[test]
fn integer_levels_that_f32_cannot_hold() {
    for levels in
        [&[i32::MIN, i32::MIN + 1, -1, 0, 0, 255, 65_535, 65_536, (1 << 24) + 1, i32::MAX][..], &[5, 5]]
    {
        assert_counted::<u8>(&[0, 1, 5, 254, 255], levels);
        assert_counted::<u16>(&[0, 5, 254, 255, 65_534, 65_535], levels);
        assert_counted::<i16>(&[i16::MIN, -2, -1, 0, 5, i16::MAX], levels);
    }
}

#[test]
fn even_levels_span_all_of_i32_or_nothing() {
    assert_eq!(even_levels(3, i32::MIN, i32::MAX).unwrap(), [i32::MIN, 0, i32::MAX]);
    assert_eq!(even_levels(3, 4, 4).unwrap(), [4, 4, 4]);
}

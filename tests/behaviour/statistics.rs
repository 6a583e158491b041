//! The histograms on which a parallel search for Otsu's level or a percentile could part from the serial rule.

use cutone::traits::ToneSample;
use cutone::{EvenBins, Masked, Pixel, Stream};
use cutone_kernels::formula::otsu::{Class, Estimate};

use crate::common::{assert_same, streams, upload};
use crate::oracle::{self, Value};
use crate::random::Random;

/// Pairs of a level and its count.
type Levels = Vec<(usize, usize)>;

fn pixels_of<S: Value>(levels: &[(usize, usize)]) -> Vec<S> {
    levels.iter().flat_map(|&(level, count)| std::iter::repeat_n(S::store(level as f64), count)).collect()
}

fn assert_otsu<S: Value + ToneSample + Pixel<Sample = S>>(levels: &[(usize, usize)]) {
    let pixels = pixels_of::<S>(levels);
    let (expected, width) = (oracle::otsu(&pixels), 1 << pixels.len().trailing_zeros().min(12));
    for stream in streams() {
        let image = upload(&stream, &pixels, (width, pixels.len() / width));
        // A GPU makes no histogram of a small frame, so the two are different searches.
        let counts = stream.calc_hist(&image).unwrap();
        for level in [stream.otsu_threshold(&image), stream.otsu_from_histogram(&counts)] {
            let found = stream.download(level.unwrap()).unwrap();
            assert_eq!(found, [expected], "{:?} on {}", &levels[..levels.len().min(9)], stream.device());
        }
    }
}

/// A mirrored histogram with a middle level, so that the variances tie in pairs and rounding decides.
fn mirrored(random: &mut Random, top: usize, pairs: usize) -> Levels {
    let middle = top / 4 + random.below(top / 2);
    let mut levels = vec![(middle, 1 + random.below(9))];
    for _ in 0..pairs {
        let (distance, count) = (1 + random.below(top / 4), 1 + random.below(9));
        levels.extend([(middle - distance, count), (middle + distance, count)]);
    }
    levels
}

#[test]
fn otsu_of_constant_and_two_valued_frames() {
    for levels in
        [&[(0, 5)][..], &[(255, 7)], &[(0, 1), (255, 1)], &[(7, 3), (8, 1000)], &[(31, 999), (200, 1)]]
    {
        assert_otsu::<u8>(levels);
        assert_otsu::<u16>(&levels.iter().map(|&(level, count)| (257 * level, count)).collect::<Levels>());
    }
}

#[test]
fn otsu_of_exact_ties() {
    let mut random = Random(1);
    for pairs in [1, 1, 1, 1, 2, 2, 3, 5, 17, 40, 300, 3000] {
        assert_otsu::<u8>(&mirrored(&mut random, 255, pairs));
        assert_otsu::<u16>(&mirrored(&mut random, 65_535, pairs));
    }
    for ramp in [0..65_535, 1..65_536, 60_000..60_257, 127..130] {
        assert_otsu::<u16>(&ramp.map(|level| (level, 1)).collect::<Levels>());
    }
}

#[test]
fn otsu_of_a_small_frame_with_a_count_beyond_15_bits() {
    assert_otsu::<u16>(&[(3, 9000), (30_000, 40_000), (65_535, 4248)]);
}

#[test]
fn otsu_of_sparse_and_dense_histograms() {
    let mut random = Random(2);
    for (first, step, len) in [(0, 1, 65_536), (0, 16, 4096), (0, 257, 256), (65_000, 1, 536), (9, 5000, 13)]
    {
        assert_otsu::<u16>(
            &(0..len).map(|index| (first + step * index, random.below(4))).collect::<Levels>(),
        );
    }
}

/// From 2^23 pixels on, a class of one pixel is passed over, and the recurrence forgets a dark one's value.
#[test]
fn otsu_where_a_class_can_be_too_small() {
    const LARGE: usize = (1 << 23) + 4096;
    assert_otsu::<u8>(&[(9, LARGE - 1), (200, 1)]);
    assert_otsu::<u8>(&[(9, LARGE - 2), (200, 2)]);
    assert_otsu::<u8>(&[(97, 1), (98, 1), (100, LARGE - 7), (107, 5)]);
    assert_otsu::<u8>(&[(9, (1 << 23) - 1), (200, 1)]);
}

/// The bound itself, at every level of histograms with more pixels than a test's image could have.
#[test]
fn the_margin_of_otsu_covers_the_rounding_of_the_recurrence() {
    let (mut random, mut checked) = (Random(3), 0);
    for _ in 0..60 {
        let len = random.pick(&[3, 40, 1000, 20_000, 65_536]);
        let (first, most) = (random.below(65_537 - len), random.pick(&[2, 100, u32::MAX as usize / 2 / len]));
        let mut counts = vec![0; 65_536];
        counts[first..first + len].fill_with(|| random.below(most) as u32);
        counts[first + random.below(len)] += random.pick(&[1, 1 << 20, 1 << 30]);
        counts[65_535] += 1;
        checked += usize::from(check_margin(&counts));
    }
    assert!(checked >= 50, "the bound applied to only {checked} of 60 histograms");
}

/// Returns whether the bound applies, which needs a best level that the recurrence is sure to score.
fn check_margin(counts: &[u32]) -> bool {
    let mut all = Class::default();
    let mut darker_class = |(level, &count)| {
        all = all + Class::of_level(level, count);
        all
    };
    let classes: Vec<Class> = (0..).zip(counts).map(&mut darker_class).collect();
    let serial = oracle::otsu_variances(counts);
    let Some(first_candidate) = serial.iter().position(|&variance| variance > 0.0) else { return false };
    let estimate = Estimate::new(all, classes[..first_candidate].last().copied().unwrap_or_default());
    let estimates: Vec<f64> = classes.iter().map(|&darker| estimate.variance(darker)).collect();
    let best = (0..counts.len()).max_by(|&a, &b| estimates[a].total_cmp(&estimates[b])).unwrap();
    if !estimate.is_sure_candidate(classes[best]) {
        return false;
    }
    for level in (0..counts.len()).filter(|&level| serial[level] > 0.0) {
        let lead = |variances: &[f64]| 1.0 - variances[level] / variances[best];
        let (error, margin) =
            (lead(&serial) - lead(&estimates), estimate.margin(classes[best], [classes[level]; 2]));
        assert!(
            error.abs() <= margin / 2.0 + lead(&estimates) / 1024.0,
            "{error} exceeds {margin} at {level}"
        );
    }
    true
}

/// Percentiles that share a high byte, lie on either side of one's end, or are the first or last of theirs.
#[test]
fn percentiles_around_the_ends_of_a_high_byte() {
    let pixels = pixels_of::<u16>(
        &[0, 255, 256, 257, 511, 512, 65_279, 65_280, 65_534, 65_535].map(|level| (level, 5000)),
    );
    for stream in streams() {
        let image = upload(&stream, &pixels, (250, 200));
        for first in [0.0, 10.0, 20.0, 30.0, 50.0, 60.0, 70.0] {
            let percents = [first, first + 1e-6, first + 20.0, first + 30.0];
            let found = stream.download(stream.percentiles(&image, &percents).unwrap()).unwrap();
            assert_eq!(found, oracle::percentiles(&pixels, &percents), "{percents:?} on {}", stream.device());
        }
    }
}

#[test]
fn a_mask_that_selects_nothing_leaves_a_stretch_the_whole_range() {
    for stream in streams() {
        let (image, mask) =
            (upload(&stream, &[257u16, 514, 65_535], (3, 1)), stream.zeros::<u8>((3, 1)).unwrap());
        let nothing = Masked::new(&image, &mask);
        assert_eq!(
            stream.download(stream.percentiles(nothing, &[0.0, 50.0, 100.0]).unwrap()).unwrap(),
            [0; 3]
        );
        assert_eq!(
            stream.download(stream.stretch::<u8, _>(nothing, 1.0, 99.0).unwrap()).unwrap(),
            [1, 2, 255]
        );
    }
}

/// Blocks add up their counts in scratch that each launch must leave zero for the next.
#[test]
fn calls_on_one_stream_leave_no_counts_behind() {
    let mut random = Random(4);
    for stream in streams() {
        for frames in [1, 3, 2] {
            let deep: Vec<u16> = (0..frames * 256 * 192).map(|_| random.below(1 << 16) as u16).collect();
            let bytes: Vec<u8> = deep.iter().map(|&value| value as u8).collect();
            assert_counted(&stream, &deep, frames);
            assert_counted(&stream, &bytes, frames);
        }
    }
}

fn assert_counted<S>(stream: &Stream, pixels: &[S], frames: usize)
where
    S: Value + ToneSample + Pixel<Sample = S>,
{
    let (image, each) = (upload(stream, pixels, (256, 192, frames)), || pixels.chunks(256 * 192));
    let (bins, percents) = (EvenBins::new(100, 3, 40_000).unwrap(), [2.0, 98.0]);
    let counts: Vec<_> = each().flat_map(|frame| oracle::count_even(frame, bins)).collect();
    assert_same(&stream.download(stream.hist_even(&image, bins).unwrap()).unwrap(), &counts, stream.device());
    let values: Vec<_> = each().flat_map(|frame| oracle::percentiles(frame, &percents)).collect();
    assert_same(
        &stream.download(stream.percentiles(&image, &percents).unwrap()).unwrap(),
        &values,
        stream.device(),
    );
}

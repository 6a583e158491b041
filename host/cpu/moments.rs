//! The moments of a batch of samples, which is folded in lanes that each see one channel.

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::Depths;
use cutone_kernels::formula::moments::Moments;
use cutone_kernels::formula::number::{Number, is_finite};

use super::vectors::vectorised;
use crate::pixel_type::is_float;

/// Every number of channels divides it, and its sums fill the vector registers.
const LANES: usize = 48;
/// A batch stays in the first-level cache. It holds whole rounds of the lanes at any depth.
pub const BATCH_BYTES: usize = 64 * LANES * size_of::<f64>();

/// Takes in a `batch` of whole pixels.
pub fn add<S: Number>(moments: &mut [Moments], batch: &[S]) {
    let channels = moments.len();
    let own = if Depths::COUNTABLE.contains(S::DEPTH) {
        of_short_integers(batch, channels)
    } else {
        of_wide(batch, channels)
    };
    for (moments, own) in moments.iter_mut().zip(own) {
        *moments = moments.merged(own, !is_float(S::DEPTH));
    }
}

/// Folds each lane by itself, with `step(so far, sample, lane)`. Several small loops vectorise where one that did all
/// would not.
#[inline(always)]
fn fold<S: Copy, T: Copy>(batch: &[S], start: T, step: impl Fn(T, S, usize) -> T + Copy) -> [T; LANES] {
    let (rounds, rest) = batch.as_chunks::<LANES>();
    let mut lanes = vectorised(
        #[inline(always)]
        move || {
            let mut lanes = [start; LANES];
            for round in rounds {
                for lane in 0..LANES {
                    lanes[lane] = step(lanes[lane], round[lane], lane);
                }
            }
            lanes
        },
    );
    rest.iter().enumerate().for_each(|(lane, &sample)| lanes[lane] = step(lanes[lane], sample, lane));
    lanes
}

/// Combines the lanes of each channel.
#[inline(always)]
fn by_channel<T: Copy>(
    mut lanes: [T; LANES],
    channels: usize,
    combine: impl Fn(T, T) -> T,
) -> [T; MAX_CHANNELS] {
    // Halving twice leaves 12 lanes, which every number of channels still divides.
    for half in [LANES / 2, LANES / 4] {
        (0..half).for_each(|lane| lanes[lane] = combine(lanes[lane], lanes[lane + half]));
    }
    for lane in (channels..LANES / 4).rev() {
        lanes[lane - channels] = combine(lanes[lane - channels], lanes[lane]);
    }
    std::array::from_fn(|channel| lanes[channel])
}

/// The least and the greatest of the finite samples. A NaN fails every comparison.
#[inline(always)]
fn extremes<S: Number, const ARE_FINITE: bool>(batch: &[S], channels: usize) -> [[f64; MAX_CHANNELS]; 2] {
    let (bottom, top) = (S::store_f64(f64::NEG_INFINITY), S::store_f64(f64::INFINITY));
    let lesser =
        move |least: S, next: S| if (ARE_FINITE || next > bottom) & (next < least) { next } else { least };
    let greater =
        move |most: S, next: S| if (ARE_FINITE || next < top) & (next > most) { next } else { most };
    let least = fold(batch, top, move |least, sample, _| lesser(least, sample));
    let most = fold(batch, bottom, move |most, sample, _| greater(most, sample));
    [by_channel(least, channels, lesser).map(S::to_f64), by_channel(most, channels, greater).map(S::to_f64)]
}

/// A batch is so small that no sum here wraps, and that of the squares is exact in an `f64`.
fn of_short_integers<S: Number>(batch: &[S], channels: usize) -> [Moments; MAX_CHANNELS] {
    let value = |sample: S| sample.pattern() as i32;
    let square = |sample: S| value(sample).wrapping_mul(value(sample)) as u32;
    let [least, most] = extremes::<S, true>(batch, channels);
    let sums = fold(batch, 0i32, |sum, sample, _| sum.wrapping_add(value(sample)));
    let squares = match size_of::<S>() {
        1 => fold(batch, 0u32, |sum, sample, _| sum.wrapping_add(square(sample))).map(u64::from),
        _ => fold(batch, 0u64, |sum, sample, _| sum.wrapping_add(square(sample).into())),
    };
    let (sums, squares) =
        (by_channel(sums, channels, |a, b| a + b), by_channel(squares, channels, |a, b| a + b));
    std::array::from_fn(|channel| Moments {
        count: (batch.len() / channels) as u32,
        minimum: least[channel],
        maximum: most[channel],
        whole_sum: sums[channel].into(),
        centre: 0.0,
        distances: sums[channel].into(),
        squared_distances: squares[channel] as f64,
    })
}

fn of_wide<S: Number>(batch: &[S], channels: usize) -> [Moments; MAX_CHANNELS] {
    let sums = totals(batch, channels, |sample, _| sample);
    // A NaN or an infinity shows in the sum, so most batches need no test of each sample.
    if !is_float(S::DEPTH) || sums[..channels].iter().all(|sum| sum.is_finite()) {
        let counts = [(batch.len() / channels) as f64; MAX_CHANNELS];
        return about_centres::<S, true>(batch, channels, counts, sums);
    }
    let counts = totals(batch, channels, move |value, _| if is_finite(value) { 1.0 } else { 0.0 });
    let sums = totals(batch, channels, move |value, _| if is_finite(value) { value } else { 0.0 });
    about_centres::<S, false>(batch, channels, counts, sums)
}

/// Each channel's sum of `term(sample, lane)`.
#[inline(always)]
fn totals<S: Number>(
    batch: &[S],
    channels: usize,
    term: impl Fn(f64, usize) -> f64 + Copy,
) -> [f64; MAX_CHANNELS] {
    by_channel(
        fold(batch, 0.0, move |sum, sample, lane| sum + term(sample.to_f64(), lane)),
        channels,
        |a, b| a + b,
    )
}

#[inline(always)]
fn about_centres<S: Number, const ARE_FINITE: bool>(
    batch: &[S],
    channels: usize,
    counts: [f64; MAX_CHANNELS],
    sums: [f64; MAX_CHANNELS],
) -> [Moments; MAX_CHANNELS] {
    let are_integers = !is_float(S::DEPTH);
    let [least, most] = extremes::<S, ARE_FINITE>(batch, channels);
    let mut centres = [0.0; LANES];
    for lane in 0..LANES {
        centres[lane] = match lane.checked_sub(channels) {
            Some(earlier) => centres[earlier],
            None => Moments::centre_of(sums[lane], counts[lane] as u32, are_integers),
        };
    }
    let distance = |value: f64, lane: usize| {
        let distance = value - centres[lane];
        // Masking its bits leaves the compiler no branch to put the squaring behind.
        f64::from_bits(distance.to_bits() & u64::from(ARE_FINITE || is_finite(value)).wrapping_neg())
    };
    let distances = totals(batch, channels, distance);
    let squares = totals(batch, channels, |value, lane| distance(value, lane).powi(2));
    std::array::from_fn(|channel| Moments {
        count: counts[channel] as u32,
        minimum: least[channel],
        maximum: most[channel],
        whole_sum: if are_integers { sums[channel] as i64 } else { 0 },
        centre: centres[channel],
        distances: distances[channel],
        squared_distances: squares[channel],
    })
}

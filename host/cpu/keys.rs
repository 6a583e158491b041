//! The two passes of a [selection](cutone_kernels::formula::selection), over samples that are not counted by value.

use std::array;
use std::ops::Range;

use bytemuck::Pod;
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::number::Number;
use cutone_kernels::formula::order::{Key, Order};
use cutone_kernels::formula::selection::{MOST_SELECTED, Progress};

use super::bands::LEAST_SHARED_WORK;
use super::count::{for_each_selected, frames_in};
use super::vectors::vectorised;
use crate::job::Source;

pub const DIGIT_BITS: u32 = 11;
pub const DIGITS: usize = 1 << DIGIT_BITS;
/// A row of digits for each search.
pub const SLOTS_PER_CHANNEL: usize = MOST_SELECTED as usize * DIGITS;
/// Every number of channels divides it, and it fills whole vectors.
const LANES: usize = 48;

/// The least and the greatest key of each channel. They fall where there is none.
pub type Extremes = [[u64; 2]; MAX_CHANNELS];
const NO_KEYS: [u64; 2] = [u64::MAX, 0];

pub fn widest(first: [u64; 2], second: [u64; 2]) -> [u64; 2] {
    [first[0].min(second[0]), first[1].max(second[1])]
}

/// Calls a function for an unsigned type with the size of the samples, and for the key that holds it.
macro_rules! by_size {
    ($order:expr, $function:ident $arguments:tt) => {
        match $order.depth.bytes() {
            2 => $function::<u16, u32> $arguments,
            4 => $function::<u32, u32> $arguments,
            _ => $function::<u64, u64> $arguments,
        }
    };
}

/// Of the keys within each channel's `bounds`, in a `span` of the rows from this `frame` on.
pub fn extremes(
    src: Source<'_>,
    frame: usize,
    span: Range<usize>,
    order: Order,
    bounds: Extremes,
) -> Extremes {
    if span.len() > 1 && span.len() * src.pixels.shape.width > 4 * LEAST_SHARED_WORK {
        let (middle, half) =
            (span.start.midpoint(span.end), |span| extremes(src, frame, span, order, bounds));
        let (top, bottom) = super::threads::join(|| half(span.start..middle), || half(middle..span.end));
        return array::from_fn(|channel| widest(top[channel], bottom[channel]));
    }
    match order.depth {
        Depth::U8 => of_integers::<u8>(src, frame, span, order),
        Depth::I8 => of_integers::<i8>(src, frame, span, order),
        Depth::U16 => of_integers::<u16>(src, frame, span, order),
        Depth::I16 => of_integers::<i16>(src, frame, span, order),
        _ => by_size!(order, extremes_in_lanes(src, frame, span, order, bounds)),
    }
}

/// Countable samples have no bounds here, since a search that needs those counts them.
fn of_integers<S: Number + Ord>(src: Source<'_>, frame: usize, span: Range<usize>, order: Order) -> Extremes {
    const WIDER: usize = 2 * LANES;
    let [bottom, top] = order.finite.map(|key| S::from_pattern(order.pattern(key)));
    let (mut least, mut greatest) = ([top; WIDER], [bottom; WIDER]);
    for (frame, rows) in frames_in(src, frame, span) {
        for_each_selected(src, frame, rows, |samples: &[S]| {
            vectorised(
                #[inline(always)]
                || {
                    let ((rounds, rest), (mut low, mut high)) =
                        (samples.as_chunks::<WIDER>(), (least, greatest));
                    for round in rounds {
                        for lane in 0..WIDER {
                            (low[lane], high[lane]) =
                                (low[lane].min(round[lane]), high[lane].max(round[lane]));
                        }
                    }
                    (least, greatest) = (low, high);
                    for ((low, high), &sample) in least.iter_mut().zip(&mut greatest).zip(rest) {
                        (*low, *high) = ((*low).min(sample), (*high).max(sample));
                    }
                },
            );
        });
    }
    let (key, channels) =
        (|sample: S| order.key(sample.pattern() & order.finite[1]), src.pixels.pixel_type.channels);
    let of_lane = |lane: usize| {
        if least[lane] <= greatest[lane] { [key(least[lane]), key(greatest[lane])] } else { NO_KEYS }
    };
    array::from_fn(|channel| (channel..WIDER).step_by(channels).map(of_lane).fold(NO_KEYS, widest))
}

fn extremes_in_lanes<P: Pod + Into<K>, K: Key>(
    src: Source<'_>,
    frame: usize,
    span: Range<usize>,
    order: Order,
    bounds: Extremes,
) -> Extremes {
    let channels = src.pixels.pixel_type.channels;
    let [first, last]: [[K; LANES]; 2] =
        [0, 1].map(|end| array::from_fn(|lane| K::cut(bounds[lane % channels][end])));
    let mut found = [[K::max_value(); LANES], [K::zero(); LANES]];
    for (frame, rows) in frames_in(src, frame, span) {
        for_each_selected(src, frame, rows, |samples: &[P]| {
            vectorised(
                #[inline(always)]
                || {
                    let (rounds, rest) = samples.as_chunks::<LANES>();
                    let [least, greatest] = &mut found;
                    let mut take = |lane: usize, sample: P| {
                        let key: K = order.key(sample.into());
                        let is_within = (first[lane] <= key) & (key <= last[lane]);
                        least[lane] = least[lane].min(if is_within { key } else { K::max_value() });
                        greatest[lane] = greatest[lane].max(if is_within { key } else { K::zero() });
                    };
                    for round in rounds {
                        (0..LANES).for_each(|lane| take(lane, round[lane]));
                    }
                    rest.iter().enumerate().for_each(|(lane, &sample)| take(lane, sample));
                },
            );
        });
    }
    let of_lane = |lane: usize| found.each_ref().map(|keys| keys[lane].into());
    array::from_fn(|channel| (channel..LANES).step_by(channels).map(of_lane).fold(NO_KEYS, widest))
}

/// Adds some rows of a frame to the counts of each channel's next digit.
pub fn count_digits(
    src: Source<'_>,
    frame: usize,
    rows: Range<usize>,
    order: Order,
    progress: &[Progress],
    counts: &mut [u32],
) {
    by_size!(order, count_in_runs(src, frame, rows, order, progress, counts));
}

fn count_in_runs<P: Pod + Into<K>, K: Key>(
    src: Source<'_>,
    frame: usize,
    rows: Range<usize>,
    order: Order,
    progress: &[Progress],
    counts: &mut [u32],
) {
    const RUN: usize = 256;
    let (channels, mut slots) = (progress.len(), [0; RUN]);
    for_each_selected(src, frame, rows, |samples: &[P]| {
        let each_channel = progress.iter().zip(counts.chunks_mut(SLOTS_PER_CHANNEL)).enumerate();
        for (channel, (progress, counts)) in each_channel.filter(|(_, (progress, _))| progress.needs_digit())
        {
            let digits = progress.digits::<K>(DIGIT_BITS);
            let slot_of = |sample: P| digits.slot(order.key(sample.into()), DIGITS as u32);
            for run in samples.chunks(RUN * channels) {
                let slots = &mut slots[..run.len() / channels];
                vectorised(
                    #[inline(always)]
                    || match channels {
                        1 => slots.iter_mut().zip(run).for_each(|(slot, &sample)| *slot = slot_of(sample)),
                        _ => slots
                            .iter_mut()
                            .zip(run.chunks_exact(channels))
                            .for_each(|(slot, pixel)| *slot = slot_of(pixel[channel])),
                    },
                );
                for &slot in &*slots {
                    if let Some(count) = counts.get_mut(slot as usize) {
                        *count += 1;
                    }
                }
            }
        }
    });
}

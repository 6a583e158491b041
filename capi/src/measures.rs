//! Histograms, percentiles and statistics.

use cutone::dynamic::{self, Depth, DynArray};
use cutone::traits::Level;
use cutone::{EvenBins, Levels, Stream};

use crate::array::{Operand, cutone_array, cutone_numbers};
use crate::settings::{cutone_range, read};
use crate::status::{Result, created, cutone_status, destroy, guarded, invalid, present};
use crate::stream::{Call, cutone_stream};

/// Counts each value of 8 or 16 bits. Like every histogram, `dst` is of i32 and has the source's axes of pictures, then its
/// channels if it has that axis, and then the bins.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_calc_hist(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| call.apply(dynamic::calc_hist()))
}

/// Counts in even bins from `lower` to below `upper`.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_hist_even(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    bins: usize,
    lower: f64,
    upper: f64,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        call.apply(dynamic::hist_even(&[EvenBins::between(bins, lower, upper)?]))
    })
}

/// Writes `count` levels from `lower` to `upper` on the host, by NPP's rule.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_even_levels(
    levels: *mut i32,
    count: usize,
    lower: i32,
    upper: i32,
) -> cutone_status {
    guarded(|| {
        let (levels, made) =
            (present("levels", std::ptr::NonNull::new(levels))?, cutone::even_levels(count, lower, upper)?);
        // SAFETY: C vouches for room for so many.
        unsafe { levels.as_ptr().copy_from_nonoverlapping(made.as_ptr(), count) };
        Ok(())
    })
}

/// The edges of a histogram's bins, ready for any stream of one device.
pub struct cutone_levels(AnyLevels);

enum AnyLevels {
    I32(Levels<i32>),
    F32(Levels<f32>),
    F64(Levels<f64>),
}

fn prepared<L: Level + cutone::Sample>(stream: &Stream, edges: &DynArray<'_>) -> Result<Levels<L>> {
    let (&([len] | [_, len]), samples) = (edges.shape(), edges.to_vec(stream)?) else {
        return invalid(format!("`edges` has the shape {:?}, but must have one axis or two", edges.shape()));
    };
    Ok(Levels::per_channel(stream, &samples.chunks(len.max(1)).collect::<Vec<_>>())?)
}

/// From a row of `edges` of i32, f32 or f64, or a row for each channel. It waits for those on a GPU.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_levels_create(
    stream: Option<&cutone_stream>,
    edges: Option<&cutone_array>,
    created: Option<&mut *mut cutone_levels>,
) -> cutone_status {
    self::created(created, || {
        let stream = present("stream", stream)?;
        let (edges, stream) = (present("edges", edges)?.borrow("edges", stream)?, &stream.inner);
        Ok(cutone_levels(match edges.depth() {
            Depth::I32 => AnyLevels::I32(prepared(stream, &edges)?),
            Depth::F32 => AnyLevels::F32(prepared(stream, &edges)?),
            Depth::F64 => AnyLevels::F64(prepared(stream, &edges)?),
            other => return invalid(format!("`edges` are of {other}, but must be of i32, f32 or f64")),
        }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cutone_levels_destroy(levels: Option<Box<cutone_levels>>) {
    destroy(levels);
}

/// Counts from each level to below the next.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_hist_range(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    levels: Option<&cutone_levels>,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| match &present("levels", levels)?.0 {
        AnyLevels::I32(levels) => call.apply(dynamic::hist_range(levels)),
        AnyLevels::F32(levels) => call.apply(dynamic::hist_range(levels)),
        AnyLevels::F64(levels) => call.apply(dynamic::hist_range(levels)),
    })
}

/// Exact percentiles, which must not fall. `dst` has the source's type and axes, without D and H, and with the percents along W.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_percentiles(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    percents: cutone_numbers,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| call.apply(dynamic::percentiles(percents.get("percents")?)))
}

/// The two ends that a `range` finds, in the shape of two percentiles. They are f32, or f64 for that type and integers of over 16 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_tone_range(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    range: *const cutone_range,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        // SAFETY: C vouches for the settings.
        let range = unsafe { read(range) }?;
        match range.ends(call.stream)? {
            Operand::Numbers([]) => call.apply(dynamic::tone_range(range.automatic()?)),
            _ => invalid("a range that is to be found has no `ends`".to_owned()),
        }
    })
}

/// Six f64 in place of a histogram's bins: the count, the minimum, the maximum, the sum, the mean and the deviation.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_statistics(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| call.apply(dynamic::statistics()))
}

/// Otsu's level in the source's type, for each picture and channel.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_otsu_threshold(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| call.apply(dynamic::otsu_threshold()))
}

/// The mean of the pictures, as one of f32.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_mean_of_frames(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    dst: Option<&cutone_array>,
) -> cutone_status {
    Call::run(stream, [src, None, dst], |call| call.apply(dynamic::mean_of_frames()))
}

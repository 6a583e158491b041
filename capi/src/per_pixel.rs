//! The per-pixel operations.

use std::mem::MaybeUninit;

use bytemuck::Contiguous;
use cutone::dynamic;
use cutone::{ColorModel, Divide};

use crate::array::{cutone_array, cutone_numbers, cutone_operand, listed};
use crate::settings::chosen;
use crate::status::{cutone_status, guarded, present};
use crate::stream::{Call, cutone_stream};

/// `src + other`, rounded and clamped. Here and below, pixels outside a mask keep what `dst` holds.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_add(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    other: cutone_operand,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::add(other.input(), None))
    })
}

/// `src - other`
#[unsafe(no_mangle)]
pub extern "C" fn cutone_subtract(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    other: cutone_operand,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::subtract(other.input(), None))
    })
}

/// `minuend - src`
#[unsafe(no_mangle)]
pub extern "C" fn cutone_subtract_from_scalar(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    minuend: cutone_numbers,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        call.apply(dynamic::subtract_from_scalar(minuend.get("minuend")?, None))
    })
}

/// `src * scale * other`
#[unsafe(no_mangle)]
pub extern "C" fn cutone_multiply(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    other: cutone_operand,
    scale: f64,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::multiply(other.input(), scale, None))
    })
}

/// `src * scale / other`. A zero divisor gives 0, or with `ieee` the stored infinity or NaN.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_divide(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    other: cutone_operand,
    scale: f64,
    ieee: bool,
) -> cutone_status {
    Call::run(stream, [src, None, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::divide(other.input(), Divide::new().scale(scale).ieee(ieee), None))
    })
}

/// `dividend * scale / src`, likewise.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_divide_scalar_by(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    dividend: cutone_numbers,
    scale: f64,
    ieee: bool,
) -> cutone_status {
    Call::run(stream, [src, None, dst], |call| {
        call.apply(dynamic::divide_scalar_by(
            dividend.get("dividend")?,
            Divide::new().scale(scale).ieee(ieee),
            None,
        ))
    })
}

/// Divides every channel by one `plane` of f32.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_divide_by_plane(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    plane: Option<&cutone_array>,
) -> cutone_status {
    Call::run(stream, [src, None, dst], |call| {
        call.apply(dynamic::divide_by_plane(&call.array("plane", plane)?))
    })
}

/// The distance between `src` and `other`.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_absdiff(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    other: cutone_operand,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::absdiff(other.input()))
    })
}

/// The lesser of the two.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_min(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    other: cutone_operand,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::min(other.input()))
    })
}

/// The greater of the two.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_max(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    other: cutone_operand,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::max(other.input()))
    })
}

/// A number stands for its bits in the source's type, of which it must be a value.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_bitwise_and(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    other: cutone_operand,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::bitwise_and(other.input()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cutone_bitwise_or(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    other: cutone_operand,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::bitwise_or(other.input()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cutone_bitwise_xor(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    other: cutone_operand,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::bitwise_xor(other.input()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cutone_bitwise_not(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| call.apply(dynamic::bitwise_not()))
}

/// `src * alpha + other * beta + gamma`
#[unsafe(no_mangle)]
pub extern "C" fn cutone_add_weighted(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    alpha: f64,
    other: cutone_operand,
    beta: f64,
    gamma: f64,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        let other = other.borrow("other", call.stream)?;
        call.apply(dynamic::add_weighted(alpha, other.input(), beta, gamma, None))
    })
}

/// `(src - dark) * gain / (flat - dark)`
#[unsafe(no_mangle)]
pub extern "C" fn cutone_flat_field(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    dark: Option<&cutone_array>,
    flat: Option<&cutone_array>,
    gain: cutone_numbers,
) -> cutone_status {
    Call::run(stream, [src, None, dst], |call| {
        let (dark, flat) = (call.array("dark", dark)?, call.array("flat", flat)?);
        call.apply(dynamic::flat_field(&dark, &flat, gain.get("gain")?, None))
    })
}

/// `src * alpha + beta`
#[unsafe(no_mangle)]
pub extern "C" fn cutone_convert_scale(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    alpha: cutone_numbers,
    beta: cutone_numbers,
) -> cutone_status {
    Call::run(stream, [src, None, dst], |call| {
        call.apply(dynamic::convert_scale(alpha.get("alpha")?, beta.get("beta")?, None))
    })
}

/// Bytes that are 255 where `src > level`, and else 0.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_threshold(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    level: cutone_operand,
) -> cutone_status {
    Call::run(stream, [src, None, dst], |call| {
        let level = level.borrow("level", call.stream)?;
        call.apply(dynamic::threshold(level.input()))
    })
}

/// Between any strides, which splits and merges channels, and between the host and a GPU.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_copy(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| call.apply(dynamic::copy()))
}

/// Sets the pixels of `dst` to a `value` of its type.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_fill(
    stream: Option<&cutone_stream>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    value: cutone_numbers,
) -> cutone_status {
    match dst {
        Some(_) => Call::run(stream, [dst, mask, dst], |call| call.apply(dynamic::fill(value.get("value")?))),
        None => guarded(|| present("dst", None)),
    }
}

/// Makes the channels of `dst` from these `channels` of the source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_pick_channels(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    channels: *const usize,
    count: usize,
) -> cutone_status {
    Call::run(stream, [src, None, dst], |call| {
        // SAFETY: C vouches for the list.
        call.apply(dynamic::pick_channels(unsafe { listed("channels", channels, count) }?))
    })
}

#[derive(Clone, Copy, Contiguous)]
#[repr(u32)]
pub enum cutone_model {
    CUTONE_GRAY,
    CUTONE_RGB,
    CUTONE_BGR,
    CUTONE_HSV,
    CUTONE_LAB,
    CUTONE_YCRCB,
}

/// Converts bytes by OpenCV's formulas.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_convert_color(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    from: MaybeUninit<cutone_model>,
    to: MaybeUninit<cutone_model>,
) -> cutone_status {
    Call::run(stream, [src, None, dst], |call| {
        use ColorModel::*;
        let model = |name, given| {
            chosen(name, given).map(|model: cutone_model| [Gray, Rgb, Bgr, Hsv, Lab, YCrCb][model as usize])
        };
        call.apply(dynamic::convert_color(model("from", from)?, model("to", to)?))
    })
}

//! Single samples of any depth, on the host. An `f64` holds each of them exactly.

use bytemuck::pod_read_unaligned;
use cutone::dynamic::Depth;

pub fn is_float(depth: Depth) -> bool {
    matches!(depth, Depth::F32 | Depth::F64)
}

pub fn is_signed_integer(depth: Depth) -> bool {
    matches!(depth, Depth::I8 | Depth::I16 | Depth::I32)
}

/// The value of full brightness or opacity.
pub fn white(depth: Depth) -> f64 {
    let bits = 8 * depth.bytes() as i32 - i32::from(is_signed_integer(depth));
    if is_float(depth) { 1.0 } else { 2f64.powi(bits) - 1.0 }
}

/// The least value of an integer type.
pub fn least(depth: Depth) -> f64 {
    if is_signed_integer(depth) { -white(depth) - 1.0 } else { 0.0 }
}

/// The least of a type's values from black to white, and one above them.
pub fn all_values(depth: Depth) -> [f64; 2] {
    [least(depth), if is_float(depth) { 1f64.next_up() } else { white(depth) + 1.0 }]
}

pub fn load(depth: Depth, sample: &[u8]) -> f64 {
    match depth {
        Depth::U8 => sample[0].into(),
        Depth::I8 => sample[0].cast_signed().into(),
        Depth::U16 => pod_read_unaligned::<u16>(sample).into(),
        Depth::I16 => pod_read_unaligned::<i16>(sample).into(),
        Depth::I32 => pod_read_unaligned::<i32>(sample).into(),
        Depth::F32 => pod_read_unaligned::<f32>(sample).into(),
        _ => pod_read_unaligned(sample),
    }
}

pub fn load_all(depth: Depth, samples: &[u8]) -> impl Iterator<Item = f64> {
    samples.chunks(depth.bytes()).map(move |sample| load(depth, sample))
}

/// Rounds and clamps the `value` to the type.
pub fn store(depth: Depth, value: f64, sample: &mut [u8]) {
    let whole = value.round_ties_even();
    match depth {
        Depth::U8 => sample[0] = whole as u8,
        Depth::I8 => sample[0] = (whole as i8).cast_unsigned(),
        Depth::U16 => sample.copy_from_slice(&(whole as u16).to_ne_bytes()),
        Depth::I16 => sample.copy_from_slice(&(whole as i16).to_ne_bytes()),
        Depth::I32 => sample.copy_from_slice(&(whole as i32).to_ne_bytes()),
        Depth::F32 => sample.copy_from_slice(&(value as f32).to_ne_bytes()),
        _ => sample.copy_from_slice(&value.to_ne_bytes()),
    }
}

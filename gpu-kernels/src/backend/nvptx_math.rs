//! Rounding and fused arithmetic as single PTX instructions. `host_math.rs` states what each returns.
//!
//! A float-to-integer `as` costs six more instructions than `cvt`, which saturates by itself.

macro_rules! instruction {
    ($name:literal, $out:ident $(, $class:ident $input:expr)+) => {{
        let result;
        // SAFETY: the instruction touches only its operand registers.
        unsafe {
            core::arch::asm!(
                concat!($name, " {}", $(instruction!(@operand $class),)+ ";"),
                out($out) result, $(in($class) $input,)+ options(pure, nomem, nostack),
            )
        };
        result
    }};
    (@operand $class:ident) => { ", {}" };
}
pub(super) use instruction;

#[inline(always)]
pub fn round_f32(value: f32, min: i32, max: i32) -> i32 {
    match (min, max) {
        (0, 0xff) => instruction!("cvt.rni.sat.u8.f32", reg32, reg32 value),
        (0, 0xffff) => instruction!("cvt.rni.sat.u16.f32", reg32, reg32 value),
        _ => i32::clamp(instruction!("cvt.rni.s32.f32", reg32, reg32 value), min, max),
    }
}

#[inline(always)]
pub fn round_f64(value: f64, min: i32, max: i32) -> i32 {
    let whole: i32 = instruction!("cvt.rni.s32.f64", reg32, reg64 value);
    // From f64, `cvt` turns NaN into the sign bit.
    if value.is_nan() { 0 } else { whole.clamp(min, max) }
}

#[inline(always)]
pub fn truncate(value: f32) -> u32 {
    instruction!("cvt.rzi.u32.f32", reg32, reg32 value)
}

#[inline(always)]
pub fn truncate_to_byte(value: f32) -> u32 {
    instruction!("cvt.rzi.sat.u8.f32", reg32, reg32 value)
}

#[inline(always)]
pub fn round_down(value: f32) -> f32 {
    instruction!("cvt.rmi.f32.f32", reg32, reg32 value)
}

/// This one becomes part of the instruction that uses it, which `abs` does not.
#[inline(always)]
pub fn magnitude(value: f32) -> f32 {
    instruction!("abs.f32", reg32, reg32 value)
}

/// `as` would pick a 16-bit conversion for narrow values, which runs at a quarter of the rate.
#[inline(always)]
pub fn to_f32(value: i32) -> f32 {
    instruction!("cvt.rn.f32.s32", reg32, reg32 value)
}

#[inline(always)]
pub fn floor(value: f32) -> i32 {
    instruction!("cvt.rmi.s32.f32", reg32, reg32 value)
}

#[inline(always)]
pub fn to_f16(value: f32) -> u16 {
    instruction!("cvt.rn.f16.f32", reg16, reg32 value)
}

#[inline(always)]
pub fn from_f16(bits: u16) -> f32 {
    instruction!("cvt.f32.f16", reg32, reg16 bits)
}

#[inline(always)]
pub fn sqrt(value: f64) -> f64 {
    instruction!("sqrt.rn.f64", reg64, reg64 value)
}

/// Picking a byte is one instruction, where a shift and a mask are two. Pick 4 is a zero byte.
#[inline(always)]
pub fn byte_at(word: u32, shift: u32) -> u32 {
    instruction!("prmt.b32", reg32, reg32 word, reg32 0u32, reg32 0x4440 | shift / 8)
}

/// One instruction picks the byte, multiplies and adds.
#[inline(always)]
pub fn add_byte_times(start: u32, word: u32, shift: u32, factor: u8) -> u32 {
    instruction!("dp4a.u32.u32", reg32, reg32 word, reg32 u32::from(factor) << shift, reg32 start)
}

#[inline(always)]
pub fn add_top_byte_times(start: u32, word: u32, factor: u16) -> u32 {
    instruction!("dp2a.hi.u32.u32", reg32, reg32 u32::from(factor) << 16, reg32 word, reg32 start)
}

/// In this order, which the compiler would reverse, the two become one instruction from compute capability 9.0 on.
#[inline(always)]
pub fn from_zero_to(most: i32, value: i32) -> i32 {
    let not_above: i32 = instruction!("min.s32", reg32, reg32 value, reg32 most);
    instruction!("max.s32", reg32, reg32 not_above, reg32 0i32)
}

#[inline(always)]
pub fn fma_f32(a: f32, b: f32, c: f32) -> f32 {
    instruction!("fma.rn.f32", reg32, reg32 a, reg32 b, reg32 c)
}

#[inline(always)]
pub fn fma_f64(a: f64, b: f64, c: f64) -> f64 {
    instruction!("fma.rn.f64", reg64, reg64 a, reg64 b, reg64 c)
}

#[inline(always)]
pub fn round(value: f64) -> f64 {
    instruction!("cvt.rni.f64.f64", reg64, reg64 value)
}

#[inline(always)]
pub fn truncate_f64(value: f64) -> u32 {
    instruction!("cvt.rzi.u32.f64", reg32, reg64 value)
}

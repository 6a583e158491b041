//! The sample types, and how a result is stored in each.

use bytemuck::Pod;

pub use super::depth::Depth;
use super::depth::Depths;
use crate::backend::math;

/// A sample type, as the formulas and loops see it.
pub trait Number: Pod + Send + Sync + PartialOrd {
    const DEPTH: Depth;
    const BYTES: u32 = size_of::<Self>() as u32;

    fn to_f32(self) -> f32;
    fn to_f64(self) -> f64;
    /// Integers round to nearest, ties to even, and clamp; NaN gives 0.
    fn store_f32(value: f32) -> Self;
    fn store_f64(value: f64) -> Self;
    /// The sample in the low bytes of `pattern`.
    fn from_pattern(pattern: u64) -> Self;
    /// The sample's bits in the low bytes. A signed integer's sign fills the others.
    fn pattern(self) -> u64;
}

/// Each row has a type's conversions to `f32`, from `f32` and from `f64`, and those from and to its bits.
macro_rules! numbers {
    ($($($sample:ty = $depth:ident),+ => |$x:ident| $conversions:tt;)*) => {
        $($(numbers!($sample, $depth, $x, $conversions);)+)*
    };
    ($sample:ty, $depth:ident, $x:ident, [$to_f32:expr, $f32:expr, $f64:expr, $from_bits:expr, $to_bits:expr $(,)?]) => {
        #[allow(clippy::unnecessary_cast, clippy::useless_conversion, reason = "it depends on the type")]
        impl Number for $sample {
            const DEPTH: Depth = Depth::$depth;

            #[inline(always)]
            fn to_f32(self) -> f32 {
                let $x = self;
                $to_f32
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn store_f32($x: f32) -> Self {
                $f32 as Self
            }

            #[inline(always)]
            fn store_f64($x: f64) -> Self {
                $f64 as Self
            }

            #[inline(always)]
            fn from_pattern($x: u64) -> Self {
                $from_bits
            }

            #[inline(always)]
            fn pattern(self) -> u64 {
                let $x = self;
                $to_bits as u64
            }
        }
    };
}

numbers! {
    u8 = U8, i8 = I8, u16 = U16, i16 = I16, i32 = I32 => |x| [
        math::to_f32(x.into()),
        math::round_f32(x, Self::MIN.into(), Self::MAX.into()),
        math::round_f64(x, Self::MIN.into(), Self::MAX.into()),
        x as Self,
        x,
    ];
    u32 = U32, i64 = I64 => |x| [x as f32, math::round(x.into()), math::round(x), x as Self, x];
    f32 = F32, f64 = F64 => |x| [x as f32, x, x, Self::from_bits(x as _), x.to_bits()];
}

/// Compares with the greatest value, since a test against infinity becomes an instruction that valgrind gets wrong for NaN.
#[inline(always)]
pub fn is_finite<S: Number>(sample: S) -> bool {
    match S::DEPTH {
        Depth::F64 => sample.to_f64().abs() <= f64::MAX,
        depth if Depths::FLOATS.contains(depth) => sample.to_f32().abs() <= f32::MAX,
        _ => true,
    }
}

//! The seven sample types, and how a result is stored in each.

use bytemuck::Pod;
use num_traits::AsPrimitive;

pub use super::depth::Depth;
use crate::backend::math;

/// A sample type, as the formulas and loops see it.
pub trait Number: Pod + Send + Sync + PartialOrd + AsPrimitive<i32> + AsPrimitive<f64> {
    const DEPTH: Depth;
    const BYTES: u32 = size_of::<Self>() as u32;

    fn to_f32(self) -> f32;
    /// Integers round to nearest, ties to even, and clamp; NaN gives 0.
    fn store_f32(value: f32) -> Self;
    fn store_f64(value: f64) -> Self;
    /// The sample in the low bytes of `pattern`.
    fn from_pattern(pattern: u64) -> Self;
    /// The sample's bits in the low bytes. The others may hold anything.
    fn pattern(self) -> u64;
}

macro_rules! integer_samples {
    ($($sample:ty => $depth:ident),*) => {$(
        impl Number for $sample {
            const DEPTH: Depth = Depth::$depth;

            #[inline(always)]
            fn to_f32(self) -> f32 {
                math::to_f32(self.into())
            }

            #[inline(always)]
            fn store_f32(value: f32) -> Self {
                math::round_f32(value, Self::MIN.into(), Self::MAX.into()) as Self
            }

            #[inline(always)]
            fn store_f64(value: f64) -> Self {
                math::round_f64(value, Self::MIN.into(), Self::MAX.into()) as Self
            }

            #[inline(always)]
            fn from_pattern(pattern: u64) -> Self {
                pattern as Self
            }

            #[inline(always)]
            fn pattern(self) -> u64 {
                self as u64
            }
        }
    )*};
}

macro_rules! float_samples {
    ($($sample:ty => $depth:ident),*) => {$(
        impl Number for $sample {
            const DEPTH: Depth = Depth::$depth;

            #[inline(always)]
            fn to_f32(self) -> f32 {
                self.as_()
            }

            #[inline(always)]
            fn store_f32(value: f32) -> Self {
                value.as_()
            }

            #[inline(always)]
            fn store_f64(value: f64) -> Self {
                value.as_()
            }

            #[inline(always)]
            fn from_pattern(pattern: u64) -> Self {
                Self::from_bits(pattern.as_())
            }

            #[inline(always)]
            fn pattern(self) -> u64 {
                self.to_bits().into()
            }
        }
    )*};
}

integer_samples!(u8 => U8, i8 => I8, u16 => U16, i16 => I16, i32 => I32);
float_samples!(f32 => F32, f64 => F64);

/// Compares with the greatest value, since a test against infinity becomes an instruction that valgrind gets wrong for NaN.
#[inline(always)]
pub fn is_finite<S: Number>(sample: S) -> bool {
    match S::DEPTH {
        Depth::F32 => sample.to_f32().abs() <= f32::MAX,
        Depth::F64 => AsPrimitive::<f64>::as_(sample).abs() <= f64::MAX,
        _ => true,
    }
}

/// A type whose samples are converted through `f32`: a [`Number`], or [`Half`].
pub trait Stored {
    const DEPTH: Depth;

    /// The value of the sample in the low bytes of `pattern`.
    fn load(pattern: u64) -> f32;
    /// The nearest sample, in the low bytes.
    fn store(value: f32) -> u64;
}

impl<N: Number> Stored for N {
    const DEPTH: Depth = N::DEPTH;

    #[inline(always)]
    fn load(pattern: u64) -> f32 {
        N::from_pattern(pattern).to_f32()
    }

    #[inline(always)]
    fn store(value: f32) -> u64 {
        N::store_f32(value).pattern()
    }
}

/// Stands for `f16`.
pub enum Half {}

impl Stored for Half {
    const DEPTH: Depth = Depth::F16;

    #[inline(always)]
    fn load(pattern: u64) -> f32 {
        math::from_f16(pattern as u16)
    }

    #[inline(always)]
    fn store(value: f32) -> u64 {
        math::to_f16(value).into()
    }
}

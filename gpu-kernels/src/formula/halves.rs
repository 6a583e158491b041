//! The two floats of 16 bits. Each is its `f32`, and stores the nearest to one, ties to even.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

use super::number::{Depth, Number};
use crate::backend::math;

/// Written out, since only GPUs from compute capability 8.0 on have the instruction.
#[inline(always)]
fn to_bf16(value: f32) -> u16 {
    let bits = value.to_bits();
    let rounded = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
    if value.is_nan() { 0x7fff } else { (rounded >> 16) as u16 }
}

#[inline(always)]
fn from_bf16(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

macro_rules! halves {
    ($($name:ident: $widen:path, $narrow:path;)*) => {$(
        #[derive(Clone, Copy, Debug, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(u16);

        impl PartialEq for $name {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        impl PartialOrd for $name {
            #[inline(always)]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }
        }

        impl Number for $name {
            const DEPTH: Depth = Depth::$name;

            #[inline(always)]
            fn to_f32(self) -> f32 {
                $widen(self.0)
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.to_f32().into()
            }

            #[inline(always)]
            fn store_f32(value: f32) -> Self {
                Self($narrow(value))
            }

            #[inline(always)]
            fn store_f64(value: f64) -> Self {
                Self::store_f32(value as f32)
            }

            #[inline(always)]
            fn from_pattern(pattern: u64) -> Self {
                Self(pattern as u16)
            }

            #[inline(always)]
            fn pattern(self) -> u64 {
                self.0.into()
            }
        }
    )*};
}

halves! {
    F16: math::from_f16, math::to_f16;
    BF16: from_bf16, to_bf16;
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::{BF16, F16, Number};

    fn check<H: Number>(widen: fn(u16) -> f32, narrow: fn(f32) -> u16) {
        for bits in 0..=u16::MAX {
            let (found, value) = (H::from_pattern(bits.into()).to_f32(), widen(bits));
            assert!(found.to_bits() == value.to_bits() || found.is_nan() && value.is_nan(), "{bits:#x}");
            // Ties, their neighbours, and what lies beyond the greatest half.
            let tie = value.midpoint(widen(bits.wrapping_add(1)));
            for value in [value, tie, tie.next_up(), tie.next_down(), value * 1.000_25, value * 4.0] {
                let stored = H::store_f32(value);
                assert!(
                    stored.pattern() == narrow(value).into() || value.is_nan() && stored.to_f32().is_nan(),
                    "{value:e}"
                );
            }
        }
    }

    #[test]
    fn every_half_converts_as_in_the_half_crate() {
        check::<F16>(|bits| f16::from_bits(bits).to_f32(), |value| f16::from_f32(value).to_bits());
        check::<BF16>(|bits| bf16::from_bits(bits).to_f32(), |value| bf16::from_f32(value).to_bits());
    }
}

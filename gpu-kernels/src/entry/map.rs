//! The per-sample kernels of each functor.
//!
//! Same-type calls and the most common mixed ones have a kernel of their own, and a general one serves the rest.

use crate::abi::Kernel;
use crate::abi::map::{Parameters, Signature, THREADS};
#[cfg(feature = "device")]
use crate::device::map as body;
use crate::formula::arithmetic::{Arithmetic, Division, FlatField, Linear, Threshold};
use crate::formula::bitwise::{Fill, Logic};
use crate::formula::curve::ThroughCurve;
use crate::formula::depth::{Depth, Depths};
use crate::formula::functor::{EitherWay, Functor, WithNumber};
use crate::formula::mapping::{BinCentre, ExactStretch, LinearStretch, LookUp};

/// A functor that the GPU can run.
pub trait Compiled<const N: usize>: Functor<N> {
    /// A call takes the first whose signature admits it.
    fn kernels() -> &'static [(Signature<N>, Kernel<Parameters<Self, N>>)];
}

/// Each line is a kernel: its name, its method, its depths, and any further methods of [`Signature`].
macro_rules! compile {
    (@for Tabulated, $signature:expr) => { $signature.tabulating() };
    (@for $method:ident, $signature:expr) => { $signature };
    ($functor:ty, $inputs:literal; $(
        $name:ident: $method:ident $input:tt -> $result:ident $(.$option:ident($($argument:expr)?))*;
    )+) => {
        impl Compiled<$inputs> for $functor {
            fn kernels() -> &'static [(Signature<$inputs>, Kernel<Parameters<Self, $inputs>>)] {
                static KERNELS: &[(Signature<$inputs>, Kernel<Parameters<$functor, $inputs>>)] = &[$({
                    const SIGNATURE: Signature<$inputs> =
                        compile!(@for $method, Signature::new($input, $result))$(.$option($($argument)?))*;
                    #[cfg(feature = "device")]
                    enum Declared {}
                    #[cfg(feature = "device")]
                    impl body::Declaration<$inputs> for Declared {
                        const SIGNATURE: Signature<$inputs> = SIGNATURE;
                    }
                    let kernel = kernel!(
                        stringify!($name),
                        THREADS,
                        Parameters<$functor, $inputs>,
                        body::run::<$functor, body::$method, Declared, $inputs>
                    );
                    (SIGNATURE, kernel)
                }),+];
                KERNELS
            }
        }
    };
}

const U8: Depths = Depths::of(&[Depth::U8]);
const U16: Depths = Depths::of(&[Depth::U16]);
const I16: Depths = Depths::of(&[Depth::I16]);
const I32: Depths = Depths::of(&[Depth::I32]);
const F32: Depths = Depths::of(&[Depth::F32]);
const F64: Depths = Depths::of(&[Depth::F64]);
// The depths with samples of so many bits.
const B8: Depths = Depths::of_size(1);
const B16: Depths = Depths::of_size(2);
const B32: Depths = Depths::of_size(4);
const B64: Depths = Depths::of_size(8);
const ANY: Depths = Depths::ALL;
const UNCOUNTABLE: Depths = ANY.without(Depths::COUNTABLE);
const NARROW: Depths = Depths::NARROW;
const TONES: Depths = Depths::TONES;
const NARROW_TONES: Depths = TONES.without(F64);
const NARROW_OR_I32: Depths = NARROW.and(I32);
const UP_TO_B16: Depths = B8.and(B16);
const COUNTABLE: Depths = Depths::COUNTABLE;
const ANY_BUT_I64: Depths = ANY.without(Depths::of(&[Depth::I64]));
const WIDE_INTEGERS: Depths = Depths::WIDE.without(F64);
const I16_OR_HALVES: Depths = I16.and(Depths::HALVES);
const NARROW_BUT_B8: Depths = NARROW.without(B8);
const OF_SENSORS: Depths = NARROW.without(Depths::of(&[Depth::I8]));
const OF_RANGES: Depths = F32.and(F64);

compile! { Fill, 0;
    fill_b8: Words [] -> B8;
    fill_b32: Words [] -> B32;
    fill_b8_masked: Words [] -> B8.masked();
    fill_b16_masked: Words [] -> B16.masked();
    fill_b32_masked: Words [] -> B32.masked();
    fill_b64_masked: Words [] -> B64.masked();
}

compile! { WithNumber<Logic>, 1;
    logic_scalar_b8: Words [B8] -> B8;
    logic_scalar_b16: Words [B16] -> B16;
    logic_scalar_b32: Words [B32] -> B32;
    logic_scalar_b8_masked: Words [B8] -> B8.masked();
    logic_scalar_b16_masked: Words [B16] -> B16.masked();
    logic_scalar_b32_masked: Words [B32] -> B32.masked();
    logic_scalar_b64_masked: Words [B64] -> B64.masked();
}

compile! { Logic, 2;
    logic_image_b8: Words [B8, B8] -> B8;
    logic_image_b16: Words [B16, B16] -> B16;
    logic_image_b32: Words [B32, B32] -> B32;
    logic_image_b8_masked: Words [B8, B8] -> B8.masked();
    logic_image_b16_masked: Words [B16, B16] -> B16.masked();
    logic_image_b32_masked: Words [B32, B32] -> B32.masked();
    logic_image_b64_masked: Words [B64, B64] -> B64.masked();
}

compile! { Division<f32>, 2;
    divide_u8_u8: Direct [U8, U8] -> U8;
    divide_u16_u16: Direct [U16, U16] -> U16;
    divide_i16_i16: Direct [I16, I16] -> I16;
    divide_f32_f32: Direct [F32, F32] -> F32;
    divide_u8_f32: Direct [U8, U8] -> F32;
    divide_u16_f32: Direct [U16, U16] -> F32;
    divide_plane_u8: Direct [U8, F32] -> U8.spreading(1);
    divide_plane_u16: Direct [U16, F32] -> U16.spreading(1);
    divide_plane_i16: Direct [I16, F32] -> I16.spreading(1);
    divide_plane_f32: Direct [F32, F32] -> F32.spreading(1);
    divide_in_f32: Direct [NARROW, NARROW] -> NARROW_OR_I32.general(4).spreading(1);
}

compile! { Division<f64>, 2;
    divide_i32_i32: Direct [I32, I32] -> I32;
    divide_f64_f64: Direct [F64, F64] -> F64;
    divide_in_f64: Direct [ANY_BUT_I64, ANY_BUT_I64] -> ANY_BUT_I64.general(8);
}

compile! { WithNumber<EitherWay<Division<f32>>>, 1;
    divide_scalar_f32_f32: Direct [F32] -> F32;
    divide_whole_u16_u16: Direct [U16] -> U16;
    divide_whole_i16_i16: Direct [I16] -> I16;
    divide_scalar_in_f32: Direct [NARROW_BUT_B8] -> NARROW_OR_I32.general(4);
}

compile! { WithNumber<EitherWay<Division<f64>>>, 1;
    divide_scalar_b8_b8: Tabulated [B8] -> B8;
    divide_scalar_b8_b16: Tabulated [B8] -> B16;
    divide_scalar_b8_b32: Tabulated [B8] -> B32;
    divide_scalar_b8_b64: Tabulated [B8] -> F64;
    divide_scalar_u16_u16: Direct [U16] -> U16;
    divide_scalar_i16_i16: Direct [I16] -> I16;
    divide_scalar_i32_i32: Direct [I32] -> I32;
    divide_scalar_f64_f64: Direct [F64] -> F64;
    divide_scalar_u16_f32: Direct [U16] -> F32;
    divide_scalar_in_f64: Direct [ANY_BUT_I64] -> ANY_BUT_I64.general(8);
}

compile! { Arithmetic<f32>, 2;
    combine_u8_u8: Direct [U8, U8] -> U8;
    combine_u16_u16: Direct [U16, U16] -> U16;
    combine_i16_i16: Direct [I16, I16] -> I16;
    combine_f32_f32: Direct [F32, F32] -> F32;
    combine_u8_f32: Direct [U8, U8] -> F32;
    combine_u16_f32: Direct [U16, U16] -> F32;
    combine_u8_u8_masked: Direct [U8, U8] -> U8.masked();
    combine_in_f32: Direct [NARROW, NARROW] -> NARROW_OR_I32.general(4).masked();
}

compile! { Arithmetic<f64>, 2;
    combine_in_f64: Direct [ANY_BUT_I64, ANY_BUT_I64] -> ANY_BUT_I64.general(8).masked();
}

compile! { WithNumber<Arithmetic<f32>>, 1;
    combine_scalar_f32_f32: Direct [F32] -> F32;
    combine_scalar_f32_f32_masked: Direct [F32] -> F32.masked();
    combine_whole_u16_u16: Direct [U16] -> U16;
    combine_whole_i16_i16: Direct [I16] -> I16;
    combine_scalar_in_f32: Direct [NARROW_BUT_B8] -> NARROW_OR_I32.general(4).masked();
}

compile! { WithNumber<Arithmetic<f64>>, 1;
    combine_scalar_b8_b8: Tabulated [B8] -> B8;
    combine_scalar_b8_b8_masked: Tabulated [B8] -> B8.masked();
    combine_scalar_b8_b32: Tabulated [B8] -> B32;
    combine_scalar_u16_u16: Direct [U16] -> U16;
    combine_scalar_u16_u16_masked: Direct [U16] -> U16.masked();
    combine_scalar_i16_i16: Direct [I16] -> I16;
    combine_scalar_in_f64: Direct [ANY_BUT_I64] -> ANY_BUT_I64.general(8).masked();
}

compile! { FlatField, 3;
    flat_field_u8_u8: Direct [U8, U8, U8] -> U8;
    flat_field_u16_u16: Direct [U16, U16, U16] -> U16;
    flat_field_u16_f32: Direct [U16, U16, U16] -> F32;
    flat_field_f32_f32: Direct [F32, F32, F32] -> F32;
    flat_field_averaged_u8_u8: Direct [U8, F32, F32] -> U8;
    flat_field_averaged_u16_u16: Direct [U16, F32, F32] -> U16;
    flat_field_averaged_u16_f32: Direct [U16, F32, F32] -> F32;
    flat_field: Direct [OF_SENSORS, OF_SENSORS, OF_SENSORS] -> OF_SENSORS.general(4);
}

compile! { Linear<f32>, 1;
    convert_u8_u8: Direct [U8] -> U8;
    convert_u16_u16: Direct [U16] -> U16;
    convert_i16_i16: Direct [I16] -> I16;
    convert_f32_f32: Direct [F32] -> F32;
    convert_u8_u16: Direct [U8] -> U16;
    convert_u8_f32: Direct [U8] -> F32;
    convert_u16_u8: Direct [U16] -> U8;
    convert_u16_f32: Direct [U16] -> F32;
    convert_f32_u8: Direct [F32] -> U8;
    convert_f32_u16: Direct [F32] -> U16;
    convert_b8_b8: Tabulated [B8] -> B8;
    convert_in_f32: Direct [NARROW_OR_I32] -> NARROW_OR_I32.general(4);
    convert_f64_in_f32: Direct [F64] -> COUNTABLE.general(4);
}

compile! { Linear<f64>, 1;
    convert_i32_i32: Direct [I32] -> I32.keeping_registers();
    convert_f64_f64: Direct [F64] -> F64;
    convert_in_f64: Direct [ANY] -> ANY.general(8);
}

compile! { WithNumber<Threshold<f32>>, 1;
    threshold_b8: Tabulated [B8] -> U8.with_row(B8);
    threshold_u16: Direct [U16] -> U8.with_row(U16);
    threshold_f32: Direct [F32] -> U8.with_row(F32);
    threshold_in_f32: Direct [I16_OR_HALVES] -> U8.with_row(I16_OR_HALVES).general(4);
}

compile! { WithNumber<Threshold<f64>>, 1;
    threshold_f64: Direct [F64] -> U8.with_row(F64);
}

compile! { Threshold<f32>, 2;
    compare_u8: Direct [U8, U8] -> U8;
    compare_u16: Direct [U16, U16] -> U8;
    compare_f32: Direct [F32, F32] -> U8;
    compare_in_f32: Direct [UP_TO_B16, UP_TO_B16] -> U8.general(4);
}

compile! { Threshold<f64>, 2;
    compare_f64: Direct [F64, F64] -> U8;
}

compile! { WithNumber<Threshold<i64>>, 1;
    threshold_in_i64: Direct [WIDE_INTEGERS] -> U8.with_row(WIDE_INTEGERS).general(8);
}

compile! { Threshold<i64>, 2;
    compare_in_i64: Direct [WIDE_INTEGERS, WIDE_INTEGERS] -> U8.general(8);
}

compile! { ExactStretch<u8>, 1;
    stretch_b8_u8: Tabulated [B8] -> U8.with_row(F32);
    stretch_u16_u8: Direct [U16] -> U8.with_row(F32).with_strips_of(4);
    stretch_i16_u8: Direct [I16] -> U8.with_row(F32).with_strips_of(4);
}

compile! { ExactStretch<u16>, 1;
    stretch_b8_u16: Tabulated [B8] -> U16.with_row(F32);
    stretch_u16_u16: Direct [U16] -> U16.with_row(F32).with_strips_of(4);
    stretch_i16_u16: Direct [I16] -> U16.with_row(F32).with_strips_of(4);
}

compile! { LinearStretch<f32>, 1;
    stretch_over_u8_u8: Tabulated [U8] -> U8.with_row(F32);
    stretch_over_u8_f32: Tabulated [U8] -> F32.with_row(F32);
    stretch_over_u16_u8: Direct [U16] -> U8.with_row(F32).with_strips_of(2);
    stretch_over_u16_f32: Direct [U16] -> F32.with_row(F32).with_strips_of(2);
    stretch_over_f32_u8: Direct [F32] -> U8.with_row(F32).with_strips_of(2);
    stretch_over_f32_f32: Direct [F32] -> F32.with_row(F32);
    stretch_over: Direct [NARROW] -> NARROW_TONES.with_row(F32).general(4);
}

compile! { LinearStretch<f64>, 1;
    stretch_in_f64: Direct [ANY] -> TONES.with_row(OF_RANGES).general(8);
}

compile! { ThroughCurve<f32>, 1;
    curve_f32_f32: Direct [F32] -> F32.with_row(I32).with_strips_of(4).keeping_registers();
    curve_in_f32: Direct [NARROW] -> NARROW.with_row(I32).general(8).with_strips_of(4).keeping_registers();
}

compile! { ThroughCurve<f64>, 1;
    curve_in_f64: Direct [ANY] -> ANY.with_row(I32).general(8).with_strips_of(4);
}

compile! { BinCentre, 1;
    bin_centre: Direct [U8] -> UNCOUNTABLE.with_row(F64).general(8);
}

compile! { LookUp<u64>, 1;
    look_up_u8_f64: Tabulated [U8] -> F64.spreading(0).with_row(F64);
    look_up_u16_f64: Direct [U16] -> F64.spreading(0).with_row(F64);
}

compile! { LookUp<u32>, 1;
    look_up_u8_u8: Tabulated [U8] -> U8.spreading(0).with_row(U8);
    look_up_u8_u16: Tabulated [U8] -> U16.spreading(0).with_row(U16);
    look_up_u8_f32: Tabulated [U8] -> F32.spreading(0).with_row(F32);
    look_up_u16_u8: Direct [U16] -> U8.spreading(0).with_row(U8);
    look_up_u16_u16: Direct [U16] -> U16.spreading(0).with_row(U16);
    look_up_u16_f32: Direct [U16] -> F32.spreading(0).with_row(F32);
    look_up_texture_u8_u8: Direct [U8] -> U8.spreading(0).with_texture(U8);
    look_up_texture_u8_u16: Direct [U8] -> U16.spreading(0).with_texture(U16);
    look_up_texture_u8_f32: Direct [U8] -> F32.spreading(0).with_texture(F32);
    look_up_texture_u16_u8: Direct [U16] -> U8.spreading(0).with_texture(U8);
    look_up_texture_u16_u16: Direct [U16] -> U16.spreading(0).with_texture(U16);
    look_up_texture_u16_f32: Direct [U16] -> F32.spreading(0).with_texture(F32);
}

//! From the types that a case names at run time to those of generic code.

use cutone::{Pixel, Sample};

/// Evaluates `$body` with `$name` as the sample type of an array.
macro_rules! with_sample {
    ($array:expr, $name:ident in any, $body:expr) => {
        with_sample!($array, $name in [U8 u8, I8 i8, U16 u16, I16 i16, I32 i32, F32 f32, F64 f64], $body)
    };
    ($array:expr, $name:ident in tones, $body:expr) => {
        with_sample!($array, $name in [U8 u8, U16 u16], $body)
    };
    ($array:expr, $name:ident in [$($dtype:ident $sample:ty),+], $body:expr) => {
        match $array.dtype {
            $(safetensors::Dtype::$dtype => {
                type $name = $sample;
                $body
            })+
            other => panic!("unexpected type {other:?}"),
        }
    };
}

/// The same for its pixel type.
macro_rules! with_pixel {
    ($array:expr, $name:ident in $samples:tt, $body:expr) => {
        with_sample!($array, Channel in $samples, with_pixel!(@ $array, $name, $body, 1 Channel, 2 [Channel; 2], 3 [Channel; 3], 4 [Channel; 4]))
    };
    (@ $array:expr, $name:ident, $body:expr, $($channels:literal $pixel:ty),+) => {
        match $array.channels() {
            $($channels => {
                type $name = $pixel;
                $body
            })+
            other => panic!("unexpected {other} channels"),
        }
    };
}

/// Evaluates `$body` with `$src` under the mask, if there is one.
macro_rules! masked {
    ($src:ident, $mask:expr, $body:expr) => {
        match &$mask {
            Some(mask) => {
                let $src = Masked::new($src, mask.view());
                $body
            }
            None => $body,
        }
    };
}

/// A setting with a value per channel, in the form that `Self` takes it.
pub trait Channels: Pixel {
    type Each<T: Copy>: Copy;
    fn each<T: Copy>(values: &[T]) -> Self::Each<T>;
}

impl<S: Sample, const N: usize> Channels for [S; N]
where
    Self: Pixel,
{
    type Each<T: Copy> = [T; N];

    fn each<T: Copy>(values: &[T]) -> [T; N] {
        values.try_into().unwrap()
    }
}

macro_rules! single_channels {
    ($($sample:ty),+) => {$(
        impl Channels for $sample {
            type Each<T: Copy> = T;

            fn each<T: Copy>(values: &[T]) -> T {
                values[0]
            }
        }
    )+};
}

single_channels!(u8, i8, u16, i16, i32, f32, f64);

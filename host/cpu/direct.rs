//! Loops of their own for the commonest per-sample calls, where converting runs to floats and back would be most of the work.
//! They give the bytes of the general loop.

use std::any::Any;
use std::array;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use cutone_kernels::formula::arithmetic::{Arithmetic, Combination, Division, Threshold};
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::functor::{Functor, WithNumber};
use cutone_kernels::formula::mapping::ExactStretch;
use cutone_kernels::formula::number::Number;

use super::map::HostRow;
use super::vectors::vectorised;
use crate::layout::PixelType;

/// Gets the bytes of equally many samples of each input and of the result.
pub type Loop<'a> = Box<dyn Fn(&[&[u8]], &mut [u8]) + 'a>;

fn of_each<'a, S: Pod, D: Pod, const N: usize>(
    function: impl Fn([S; N]) -> D + Copy + 'a,
) -> Option<Loop<'a>> {
    Some(Box::new(move |inputs, dst| {
        let dst = cast_slice_mut::<_, D>(dst);
        let inputs: [&[S]; N] = array::from_fn(|input| cast_slice(inputs[input]));
        vectorised(
            #[inline(always)]
            move || {
                let inputs = inputs.map(|input| &input[..dst.len()]);
                for x in 0..dst.len() {
                    dst[x] = function(array::from_fn(|input| inputs[input][x]));
                }
            },
        );
    }))
}

/// The loop for a `functor` on inputs of these `depths`, if it has one.
pub fn loop_for<'a>(
    functor: &dyn Any,
    depths: &[Depth],
    result: PixelType,
    row: HostRow<'a>,
) -> Option<Loop<'a>> {
    if depths.iter().any(|&depth| depth != depths[0]) {
        return None;
    }
    match depths.first()? {
        Depth::U8 => of_integers::<u8>(functor, result, row),
        Depth::U16 => of_integers::<u16>(functor, result, row),
        Depth::I16 => of_integers::<i16>(functor, result, row),
        _ => None,
    }
}

trait Integer: Number + Ord {
    const RANGE: [f32; 2];
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            const RANGE: [f32; 2] = [Self::MIN as f32, Self::MAX as f32];

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.saturating_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.saturating_sub(other)
            }
        }
    )*};
}

integers!(u8, u16, i16);

fn of_integers<'a, S: Integer>(functor: &dyn Any, result: PixelType, row: HostRow<'a>) -> Option<Loop<'a>> {
    let (keeps_depth, gives_gray_bytes) = (result.depth == S::DEPTH, result == PixelType::BYTES);
    if let Some(&Arithmetic::<f32> { alpha, beta, gamma, combination }) =
        functor.downcast_ref().filter(|_| keeps_depth)
    {
        return match (combination, [alpha, beta, gamma]) {
            (Combination::Sum, [1.0, 1.0, 0.0]) => of_each(|[a, b]: [S; 2]| a.plus(b)),
            (Combination::Sum, [1.0, -1.0, 0.0]) => of_each(|[a, b]: [S; 2]| a.minus(b)),
            (Combination::Distance, [1.0, -1.0, 0.0]) => of_each(|[a, b]: [S; 2]| a.max(b).minus(a.min(b))),
            (Combination::Least, _) => of_each(|[a, b]: [S; 2]| a.min(b)),
            (Combination::Greatest, _) => of_each(|[a, b]: [S; 2]| a.max(b)),
            _ => None,
        };
    }
    if let Some(&division) = functor.downcast_ref::<Division<f32>>().filter(|_| keeps_depth) {
        return of_each(move |pair: [S; 2]| S::store_f32(division.apply((), pair.map(S::to_f32), row)));
    }
    if let Some(threshold) = functor.downcast_ref::<WithNumber<Threshold<f32>>>().filter(|_| gives_gray_bytes)
    {
        let (level, above) = (threshold.constants(0, row), u8::store_f32(threshold.functor.above));
        let (last_below, is_within) =
            (S::store_f32(level.floor()), (S::RANGE[0]..=S::RANGE[1]).contains(&level));
        return of_each(move |[sample]: [S; 1]| if sample > last_below { above } else { 0 })
            .filter(|_| is_within);
    }
    // Bytes are looked up sooner.
    let stretch = functor.downcast_ref::<ExactStretch<u8>>().filter(|_| gives_gray_bytes && S::BYTES > 1)?;
    let ramp = stretch.constants(0, row);
    of_each(move |[sample]: [S; 1]| ramp.to_byte(sample.to_f32()))
}

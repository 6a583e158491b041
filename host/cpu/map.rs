//! Operations that compute each sample by itself.
//!
//! A run is converted to the functor's working type, computed and converted to the result's depth, so each
//! functor has one loop for all depths. A few calls have a [`direct`] one.

use std::array;

use bytemuck::{bytes_of_mut, cast_slice, cast_slice_mut};
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::bitwise::Bits;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::functor::{FrameRow, Functor, Value};
use cutone_kernels::with_number;

use super::direct;
use super::look_up::apply_table;
use super::runs::{Compute, RUN, RUN_BYTES, Runs, share_out};
use super::vectors::vectorised;
use crate::job::{Map, Target};
use crate::layout::PixelType;
use crate::runtime::Region;

/// Every number of channels divides it.
const PERIOD: usize = 12;
/// A frame with fewer pixels does not repay a table of 256.
const LEAST_TABULATED_PIXELS: usize = 1024;

#[derive(Clone, Copy)]
pub struct HostRow<'a> {
    /// Empty if there is none.
    bytes: &'a [u8],
    depth: Depth,
}

impl<'a> HostRow<'a> {
    fn of(rows: Option<Region<'a>>, frame: usize) -> Self {
        rows.map_or(Self { bytes: &[], depth: Depth::U8 }, |rows| Self {
            bytes: rows.row(frame, 0),
            depth: rows.pixel_type.depth,
        })
    }
}

impl FrameRow for HostRow<'_> {
    fn is_present(self) -> bool {
        !self.bytes.is_empty()
    }

    fn sample<V: Value>(self, index: u32) -> V {
        with_number!(self.depth, |S| V::from_sample(cast_slice::<_, S>(self.bytes)[index as usize]))
    }

    #[inline(always)]
    fn word(self, index: u32) -> u32 {
        u32::from_le_bytes(self.bytes.as_chunks().0[index as usize])
    }
}

pub fn map<F: Functor<N>, const N: usize>(target: Target<'_>, map: Map<'_, F, N>) {
    let (depths, result) = (map.images(&target).map(|input| input.pixel_type.depth), target.dst.pixel_type);
    let has_one_byte = matches!(depths[..], [Depth::U8 | Depth::I8]);
    let tabulates = F::IS_COSTLY && has_one_byte && target.dst.shape.area() >= LEAST_TABULATED_PIXELS;
    share_out(target, map.inputs, &|runs| {
        let (functor, row) = (map.functor, HostRow::of(map.rows, runs.frame()));
        if let Some(direct) = direct::loop_for(&functor, &depths, result, row) {
            return runs.for_each_long(&mut |inputs, dst| direct(&inputs, dst));
        }
        let period: [_; PERIOD] =
            array::from_fn(|index| functor.constants((index % result.channels) as u32, row));
        let constants = [period; RUN / PERIOD];
        let (mut loaded, mut computed) = ([[F::Value::default(); RUN]; N], [F::Value::default(); RUN]);
        let compute = &mut |samples: [&[u8]; N], dst: &mut [u8]| {
            let (len, mut inputs) = (dst.len() / result.sample_bytes(), [&[][..]; N]);
            for (input, buffer) in loaded.iter_mut().enumerate() {
                inputs[input] = load(samples[input], depths[input], buffer);
            }
            let is_native = result.depth == F::Value::NATIVE;
            let values = if is_native { cast_slice_mut(dst) } else { &mut computed[..len] };
            let constants = constants.as_flattened();
            vectorised(
                #[inline(always)]
                move || {
                    let (values, constants) = (&mut values[..len], &constants[..len]);
                    let inputs: [_; N] = array::from_fn(|input| &inputs[input][..len]);
                    functor.specialize(
                        #[inline(always)]
                        |functor| {
                            for x in 0..len {
                                values[x] = functor.apply(
                                    constants[x],
                                    array::from_fn(|input| inputs[input][x]),
                                    row,
                                );
                            }
                        },
                    );
                },
            );
            if !is_native {
                store(&computed, result.depth, dst);
            }
        };
        if tabulates { tabulate(runs, result, compute) } else { runs.for_each(compute) }
    });
}

/// The samples as values, of which there may be more.
pub fn load<'a, V: Value>(samples: &'a [u8], depth: Depth, buffer: &'a mut [V]) -> &'a [V] {
    if depth == V::NATIVE {
        return cast_slice(samples);
    }
    with_number!(depth, |S| convert(cast_slice::<_, S>(samples), buffer, V::from_sample));
    buffer
}

pub fn store<V: Value>(values: &[V], depth: Depth, dst: &mut [u8]) {
    with_number!(depth, |D| convert(values, cast_slice_mut::<_, D>(dst), V::to_sample));
}

#[inline(always)]
fn convert<S: Copy, D>(from: &[S], to: &mut [D], conversion: impl Fn(S) -> D) {
    vectorised(
        #[inline(always)]
        || to.iter_mut().zip(from).for_each(|(to, &from)| *to = conversion(from)),
    );
}

/// Computes each of the 256 values of the one input once, and looks the samples up.
fn tabulate<const N: usize>(runs: Runs<'_, N>, result: PixelType, compute: &mut Compute<'_, N>) {
    let values: [u8; 256 * MAX_CHANNELS] = array::from_fn(|index| (index / result.channels) as u8);
    let mut table = [0u64; 256 * MAX_CHANNELS];
    let table = &mut bytes_of_mut(&mut table)[..256 * result.pixel_bytes()];
    for (entries, values) in table.chunks_mut(RUN * result.sample_bytes()).zip(values.chunks(RUN)) {
        compute([values; N], entries);
    }
    runs.for_each_long(&mut |inputs, dst| apply_table(table, result, Depth::U8, inputs[0], dst));
}

/// Like [`map`] for a bitwise functor, to which all depths are just bytes.
pub fn map_bits<F: Functor<N, Value = u64, Constants: Bits>, const N: usize>(
    target: Target<'_>,
    map: Map<'_, F, N>,
) {
    let result = target.dst.pixel_type;
    share_out(target, map.inputs, &|runs| {
        let (functor, row) = (map.functor, HostRow::of(map.rows, runs.frame()));
        let mut period = [0; PERIOD * size_of::<u64>()];
        for (sample, channel) in
            period.chunks_mut(result.sample_bytes()).zip((0..result.channels as u32).cycle())
        {
            sample.copy_from_slice(&functor.constants(channel, row).to_bits().to_le_bytes()[..sample.len()]);
        }
        let constants = [period; RUN_BYTES / (PERIOD * size_of::<u64>())];
        runs.for_each_long(&mut |inputs, dst| {
            let constants = constants.as_flattened();
            vectorised(
                #[inline(always)]
                move || {
                    let done = combine::<F, N, 8>(functor, row, constants, inputs, dst);
                    let rest = inputs.map(|input| &input[done..]);
                    combine::<F, N, 1>(functor, row, &constants[done..], rest, &mut dst[done..]);
                },
            );
        });
    });
}

/// Computes as many leading words of `BYTES` as `dst` holds, and returns their bytes.
#[inline(always)]
fn combine<F: Functor<N, Value = u64, Constants: Bits>, const N: usize, const BYTES: usize>(
    functor: F,
    row: HostRow<'_>,
    constants: &[u8],
    inputs: [&[u8]; N],
    dst: &mut [u8],
) -> usize {
    let dst = dst.as_chunks_mut::<BYTES>().0;
    let constants = &constants.as_chunks::<BYTES>().0[..dst.len()];
    let inputs: [_; N] = array::from_fn(|input| &inputs[input].as_chunks::<BYTES>().0[..dst.len()]);
    let word = |bytes: [u8; BYTES]| {
        let mut word = [0; 8];
        word[..BYTES].copy_from_slice(&bytes);
        u64::from_le_bytes(word)
    };
    for x in 0..dst.len() {
        let words = array::from_fn(|input| word(inputs[input][x]));
        let result = functor.apply(Bits::from_bits(word(constants[x])), words, row);
        dst[x].copy_from_slice(&result.to_le_bytes()[..BYTES]);
    }
    size_of_val(dst)
}

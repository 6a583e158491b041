//! The one per-sample loop. It handles alignment, ragged ends, channels, masks and frames, so that a
//! [`Functor`] is little more than its formula.

mod direct;
mod reader;
mod tabulated;
mod words;

pub use direct::Direct;
use reader::{DeviceRow, Reader, StripStart};
pub use tabulated::Tabulated;
pub use words::Words;

use super::group::{Group, store_single};
use super::lanes::{Lanes, pixel_and_channel};
use super::{frame, stepping};
use crate::abi::map::{Parameters, Signature, TypedPlane};
use crate::backend::gpu;
use crate::formula::depth::{Depth, Depths};
use crate::formula::functor::{Functor, Value};

/// Carries a kernel's signature as a constant.
pub trait Declaration<const N: usize> {
    const SIGNATURE: Signature<N>;
}

/// A functor with what it needs for one frame.
#[derive(Clone, Copy)]
pub struct FrameFunctor<F, const N: usize> {
    functor: F,
    row: DeviceRow,
    /// The channel that the frame is, if it is a plane.
    plane: u32,
    signature: Signature<N>,
    inputs: [Depth; N],
    result: Depth,
}

impl<F: Functor<N>, const N: usize> FrameFunctor<F, N> {
    #[inline(always)]
    fn constants(&self, channel: u32) -> F::Constants {
        self.functor.constants(self.plane + channel, self.row)
    }

    #[inline(always)]
    fn result_bytes(&self) -> u32 {
        self.signature.result.select_size(
            self.result,
            #[inline(always)]
            |bytes| bytes,
        )
    }

    /// From the bits of a sample of each input to those of the result.
    #[inline(always)]
    fn compute(&self, constants: F::Constants, samples: [u64; N]) -> u64 {
        let mut values = [F::Value::default(); N];
        for input in 0..N {
            values[input] = decode(samples[input], self.signature.inputs[input], self.inputs[input]);
        }
        encode(self.functor.apply(constants, values, self.row), self.signature.result, self.result)
    }
}

// Functions with a branch per depth fold away on the GPU. In the twin, one copy serves all kernels.
#[cfg_attr(target_arch = "nvptx64", inline(always))]
fn decode<V: Value>(pattern: u64, depths: Depths, depth: Depth) -> V {
    depths.select(
        depth,
        #[inline(always)]
        |depth| V::decode(pattern, depth),
    )
}

#[cfg_attr(target_arch = "nvptx64", inline(always))]
fn encode<V: Value>(value: V, depths: Depths, depth: Depth) -> u64 {
    depths.select(
        depth,
        #[inline(always)]
        |depth| value.encode(depth),
    )
}

/// How a kernel gets from the bits of its inputs to those of the result.
pub trait Method<F: Functor<N>, const N: usize> {
    /// What a thread keeps for a channel.
    type Lane: Copy;

    /// The whole block calls this first.
    #[inline(always)]
    unsafe fn prepare(_: &FrameFunctor<F, N>, _channels: u32) {}

    fn lane(work: &FrameFunctor<F, N>, channel: u32) -> Self::Lane;
    unsafe fn of_single(work: &FrameFunctor<F, N>, lane: Self::Lane, samples: [u64; N]) -> u64;
    unsafe fn of_group(work: &FrameFunctor<F, N>, lanes: &Lanes<Self::Lane>, groups: [Group; N]) -> Group;
}

#[inline(always)]
pub unsafe fn run<F: Functor<N>, M: Method<F, N>, D: Declaration<N>, const N: usize>(
    parameters: &Parameters<F, N>,
) {
    let (Parameters { sweep, height, channels, dst, .. }, signature) = (*parameters, D::SIGNATURE);
    if signature.keeps_registers
        || signature.is_masked
        || signature.result.contains(Depth::F64) && F::IS_COSTLY
    {
        gpu::prefer_registers_to_blocks();
    }
    let (frame, index) = (frame(), gpu::block_x() * gpu::threads() + gpu::thread());
    if frame >= parameters.frames {
        return;
    }
    let (strip, has_strip) = (sweep.strip(index), index < sweep.strips());
    let dst_row = dst.plane.row(frame, strip.first_row);
    let (x, mut to) = signature.result.select_size(
        dst.depth,
        #[inline(always)]
        |bytes| {
            let x = sweep.x(strip, dst_row, signature.packing(bytes));
            (x, dst_row + u64::from(x * bytes))
        },
    );
    let (pixel, channel) = pixel_and_channel(x, channels);
    let origin = StripStart {
        frame,
        row: strip.first_row,
        x,
        pixel,
        channel,
        channels,
        rows_at_once: sweep.rows_at_once,
    };

    // A branch here would make the compiler copy the method's preparation into both of its arms.
    let own_height = core::hint::select_unpredictable(has_strip, height, 0);
    let mask =
        TypedPlane { plane: parameters.mask.patch(frame, 0, 0), depth: Depth::U8, is_spread: channels > 1 };
    let mut mask = Reader::new(&mask, const { Depths::of(&[Depth::U8]) }, true, &origin);
    let (mut readers, mut inputs) = ([mask; N], [Depth::U8; N]);
    for input in 0..N {
        let (plane, may_spread) = (&parameters.inputs[input], signature.spread_input == Some(input));
        (readers[input], inputs[input]) =
            (Reader::new(plane, signature.inputs[input], may_spread, &origin), plane.depth);
        readers[input].prefetch(&origin, own_height, signature.strip_rows);
    }
    let is_masked = signature.is_masked && parameters.mask.is_present();
    if is_masked {
        mask.prefetch(&origin, own_height, signature.strip_rows);
    }
    gpu::wait_for_earlier_kernels();
    let row = DeviceRow::new(
        &parameters.row,
        signature.reads_texture.then_some(parameters.texture),
        signature.row,
        frame,
    );
    let plane = if signature.takes_planes() { pixel_and_channel(frame, parameters.planes).1 } else { 0 };
    let work = FrameFunctor { functor: parameters.functor, row, plane, signature, inputs, result: dst.depth };
    M::prepare(&work, channels);
    if !has_strip {
        return;
    }

    let lanes = Lanes::new(channel, channels, channels == 3, |channel| M::lane(&work, channel));
    let dst_step = dst.plane.pitch * u64::from(sweep.rows_at_once);
    let rows = stepping(strip.first_row, height, sweep.rows_at_once);
    if strip.is_group {
        for _ in rows {
            let mut groups = [Group::default(); N];
            for input in 0..N {
                groups[input] = readers[input].next_group(&origin, signature.len);
            }
            let result = M::of_group(&work, &lanes, groups);
            let selected = if is_masked { Some(mask.next_group(&origin, signature.len)) } else { None };
            store_group(result, (selected, parameters.blanks), to, &signature, dst.depth);
            to += dst_step;
        }
    } else {
        for _ in rows {
            let mut samples = [0; N];
            for input in 0..N {
                samples[input] = readers[input].next_single();
            }
            let result = M::of_single(&work, lanes.at(0), samples);
            let is_selected = !is_masked || mask.next_single() != 0;
            if is_selected || parameters.blanks {
                let result = if is_selected { result } else { 0 };
                signature.result.select_size(
                    dst.depth,
                    #[inline(always)]
                    |bytes| store_single(to, signature.packing(bytes), result),
                );
            }
            to += dst_step;
        }
    }
}

/// Wherever a byte of `mask` is zero it `blanks` the destination, or else keeps what that holds.
#[cfg_attr(target_arch = "nvptx64", inline(always))]
unsafe fn store_group<const N: usize>(
    group: Group,
    (mask, blanks): (Option<Group>, bool),
    to: u64,
    signature: &Signature<N>,
    depth: Depth,
) {
    signature.result.select_size(
        depth,
        #[inline(always)]
        |bytes| {
            let packing = signature.packing(bytes);
            let Some(mask) = mask else { return group.store(to, packing) };
            let before = if blanks { Group::default() } else { Group::load_aligned(to, packing) };
            let merged = Group::from_fn(
                packing,
                #[inline(always)]
                |index| {
                    let (new, old) = (group.get(bytes, index), before.get(bytes, index));
                    if mask.get(1, index) == 0 { old } else { new }
                },
            );
            merged.store(to, packing);
        },
    );
}

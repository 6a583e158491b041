//! Operations that compute each sample by itself.

use std::marker::PhantomData;

use cutone_kernels::abi::map::{Parameters, Signature, TypedPlane};
use cutone_kernels::entry::map::Compiled;
use cutone_kernels::formula::bitwise::Fill;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::mapping::LookUp;
use cutone_kernels::formula::order::Order;

use super::Gpu;
use super::plan::map::plan;
use crate::job::{Map, SOURCE, Target};
use crate::layout::PixelType;
use crate::runtime::{Region, RegionMut};
use crate::{Error, Result};

/// The most images that a functor reads.
const MAX_INPUTS: usize = 3;

/// Whether a kernel is compiled for this call.
fn admits<F, const N: usize>(signature: &Signature<N>, parameters: &Parameters<F, N>) -> bool {
    let Parameters { inputs, mask, row, texture, dst, .. } = parameters;
    let admits_input = |(index, input): (usize, &TypedPlane)| {
        signature.inputs[index].contains(input.depth)
            && (!input.is_spread || signature.spread_input == Some(index))
    };
    signature.result.contains(dst.depth)
        && inputs.iter().enumerate().all(admits_input)
        && (signature.is_masked || !mask.is_present())
        && signature.reads_texture == (*texture != 0)
        && (!row.plane.is_present() || signature.row.contains(row.depth))
}

impl Gpu<'_> {
    pub fn map<F: Compiled<N>, const N: usize>(self, target: Target<'_>, map: Map<'_, F, N>) -> Result<()> {
        let (inputs, Target { dst, write_mask, .. }) = (map.images(&target), &target);
        let typed = |image: Region<'_>| TypedPlane {
            plane: image.plane(),
            depth: image.pixel_type.depth,
            is_spread: image.pixel_type.channels < dst.pixel_type.channels,
        };
        let mut parameters = Parameters {
            inputs: inputs.map(typed),
            mask: Region::mask(*write_mask),
            row: map.rows.map_or(TypedPlane::ABSENT, typed),
            texture: map.texture.unwrap_or(0),
            dst: typed(dst.shared()),
            height: dst.shape.height as u32,
            frames: dst.shape.frames as u32,
            channels: dst.pixel_type.channels as u32,
            planes: target.planes as u32,
            blanks: target.blanks,
            sweep: Default::default(),
            functor: map.functor,
        };
        let (signature, kernel) =
            F::kernels()
                .iter()
                .find(|(signature, _)| admits(signature, &parameters))
                .ok_or(Error::Unsupported { what: "this combination of pixel types on a GPU" })?;
        let grid;
        (grid, parameters.sweep) =
            plan(self.properties, signature, dst, inputs.iter().chain(write_mask).map(|input| &**input));

        const { assert!(N <= MAX_INPUTS) };
        let mut operands = [None; 3 + MAX_INPUTS];
        operands[0] = dst.write();
        // In place, the source is the destination, which is listed already.
        let read = map.inputs.into_iter().map(|input| input.or(target.src)).chain([*write_mask, map.rows]);
        operands[1..]
            .iter_mut()
            .zip(read)
            .for_each(|(operand, image)| *operand = image.and_then(Region::read));
        // SAFETY: the kernel's signature admits these depths, and the plan sweeps `dst`, whose shape every input
        // and the mask have. In place, each thread reads only the samples that it then writes.
        unsafe { self.queue.launch(kernel, grid, &parameters, &operands) }
    }

    /// Kernels move entries by their size, and index by unsigned samples.
    pub fn look_up(
        self,
        Target { src, dst, .. }: Target<'_>,
        tables: Region<'_>,
        texture: Option<u64>,
    ) -> Result<()> {
        let by_size = |pixels: PixelType| {
            pixels.with_depth(
                [Depth::U8, Depth::U16, Depth::F32, Depth::F64][pixels.sample_bytes().ilog2() as usize],
            )
        };
        let (flipped_bits, result) =
            (Order::of(src.unwrap_or(dst.shared()).pixel_type.depth).flipped_bits(), by_size(dst.pixel_type));
        let target = Target {
            src: src.map(|src| src.retyped(by_size(src.pixel_type))),
            ..Target::in_place(dst.retyped(result))
        };
        let (columns, last) = (tables.pixel_type.channels as u32, tables.shape.width as u32 - 1);
        let rows = Some(tables.retyped(by_size(tables.pixel_type)));
        if result.depth == Depth::F64 {
            let functor = LookUp::<u64> { columns, last, flipped_bits, entry: PhantomData };
            return self.map(target, Map::new(functor, [SOURCE]).with_rows(rows));
        }
        let functor = LookUp::<u32> { columns, last, flipped_bits, entry: PhantomData };
        self.map(target, Map { functor, inputs: [SOURCE], rows, texture })
    }

    pub fn clear(self, dst: RegionMut<'_>) -> Result<()> {
        self.map(Target::in_place(dst), Map::new(Fill([0; 4]), []))
    }
}

//! Operations that read or write whole pixels: regrouping channels, and converting colour.

use std::ops::Deref;

use cutone_kernels::abi::regroup::{self, Side};
use cutone_kernels::abi::{MAX_CHANNELS, Plane, color};
use cutone_kernels::entry::channels::{converting, copying, recoloring, recoloring_planes};
use cutone_kernels::formula::arithmetic::Linear;
use cutone_kernels::formula::color::{Conversion, LAB_TABLE_BYTES, lab_tables};
use cutone_kernels::formula::depth::Depth;

use super::Gpu;
use super::plan::channels::{self as plan, Tiling};
use crate::job::{Channels, Regrouping, Target};
use crate::layout::Layout;
use crate::runtime::{Region, Scratch};
use crate::{Error, Result, Shape};

fn side<R: Deref<Target = Layout>>(channels: &Channels<R>) -> Side {
    let stacked = channels.stacked as u64;
    let all = channels.layouts().map(Layout::plane).flat_map(|plane| {
        let (address, frame_stride) = (plane.address, plane.frame_stride * stacked);
        (0..stacked).map(move |index| Plane {
            address: address + index * plane.frame_stride,
            frame_stride,
            ..plane
        })
    });
    let mut planes = [Plane::ABSENT; MAX_CHANNELS];
    let plane_count = planes.iter_mut().zip(all).map(|(place, plane)| *place = plane).count() as u32;
    Side { planes, plane_count, channels: channels.first().pixel_type.channels as u32 }
}

/// Whether a frame can be taken as one long row, which makes the longest segments.
fn has_joined_rows(image: &Layout) -> bool {
    image.pitch == image.row_bytes() && image.pitch * image.shape.height <= i32::MAX as usize
}

impl Gpu<'_> {
    pub fn regroup(self, Regrouping { src, dst, picks, linear }: Regrouping<'_>) -> Result<()> {
        let (from, to) = (src.as_ref().map_or(dst.first(), Channels::first).pixel_type.depth, dst.first());
        let kernel =
            if linear.is_some() { converting(from, to.pixel_type.depth) } else { Some(copying(from)) };
        let kernel = kernel.ok_or(Error::Unsupported { what: "this combination of pixel types on a GPU" })?;
        let frames = to.shape.frames / dst.stacked;
        let are_rows_joined =
            dst.layouts().chain(src.iter().flat_map(Channels::layouts)).all(has_joined_rows);
        let shape =
            if are_rows_joined { Shape::new(to.shape.area(), 1) } else { to.shape }.with_frames(frames);
        let src_side = src.as_ref().map_or_else(|| side(&dst), side);
        let Tiling { grid, tile_width, tile_rows, tiles_across, segment_bytes } =
            plan::regrouping(self.properties, shape, &src_side, from.bytes());
        let parameters = regroup::Parameters {
            src: src_side,
            dst: side(&dst),
            picks: picks.map(|channel| channel as u32),
            linear: linear.unwrap_or(Linear { alpha: [1.0; MAX_CHANNELS], beta: [0.0; MAX_CHANNELS] }),
            width: shape.width as u32,
            height: shape.height as u32,
            frames: frames as u32,
            tile_width,
            tile_rows,
            tiles_across,
            segment_bytes,
            is_brain_float: [from, to.pixel_type.depth].contains(&Depth::BF16),
        };
        let operands: [_; 2 * MAX_CHANNELS] =
            std::array::from_fn(|index| match index.checked_sub(MAX_CHANNELS) {
                None => dst.images[index].as_ref()?.write(),
                Some(index) => src?.images[index]?.read(),
            });
        // SAFETY: the tiles cover the frames of both sides, which have one size, and the picks name the source's planes.
        unsafe { self.queue.launch(kernel, grid, &parameters, &operands) }
    }

    /// A picture of the source has so many `planes`, which follow each other as frames.
    pub fn recolor(
        self,
        target: Target<'_>,
        planes: usize,
        conversion: Conversion,
        is_blue_first: bool,
    ) -> Result<()> {
        let (src, dst, mut scratch) = (target.src(), &target.dst, Scratch::of(self.queue)?);
        let tables = &lab_tables()[..LAB_TABLE_BYTES as usize];
        let tables = conversion
            .reads_tables()
            .then(|| scratch.buffers.lab_tables.get(self.queue, tables))
            .transpose()?;
        let operands = [dst.write(), target.src.and_then(Region::read), tables.and_then(Region::read)];
        let lab_tables = tables.map_or(0, |tables| tables.address);
        if planes > 1 {
            let shape = if has_joined_rows(&src) && has_joined_rows(dst) {
                Shape::new(src.shape.area(), 1)
            } else {
                src.shape
            };
            let shape = shape.with_frames(src.shape.frames / planes);
            Error::check_limit("pixels in a plane to convert", shape.area() as u128, i32::MAX as u64)?;
            let is_aligned = [&*src, &**dst].iter().all(|side| {
                let pitch = if shape.height == 1 { 0 } else { side.pitch };
                (side.address as usize | side.frame_stride | pitch)
                    .is_multiple_of(color::PLANAR_GROUP as usize)
            });
            let parameters = color::Planes {
                aligned: if is_aligned { shape.width as u32 / color::PLANAR_GROUP } else { 0 },
                src: src.plane(),
                dst: dst.plane(),
                lab_tables,
                width: shape.width as u32,
                height: shape.height as u32,
                pictures: shape.frames as u32,
                channels: planes as u32,
                conversion,
                is_blue_first,
            };
            let grid = plan::recoloring_planes(self.properties, conversion, shape);
            let kernel = recoloring_planes(conversion == Conversion::ToGray);
            // SAFETY: both sides have these pictures, with the planes that the conversion reads and writes.
            return unsafe { self.queue.launch(kernel, grid, &parameters, &operands) };
        }
        let (grid, sweep, strip_rows) = plan::recoloring(self.properties, conversion, &src, dst);
        let parameters = color::Parameters {
            src: src.plane(),
            dst: dst.plane(),
            lab_tables,
            height: dst.shape.height as u32,
            frames: dst.shape.frames as u32,
            sweep,
            strip_rows,
            conversion,
            is_blue_first,
        };
        let kernel = recoloring(src.pixel_type.channels == 4, conversion == Conversion::ToGray);
        // SAFETY: the sweep covers `dst`, which has the source's size, and the kernel is for their channels.
        unsafe { self.queue.launch(kernel, grid, &parameters, &operands) }
    }
}

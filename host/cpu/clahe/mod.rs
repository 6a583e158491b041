//! CLAHE: each tile's table, then the blend. A pixel is `BYTES` bytes, and a table's entry an `E`.

mod blend;
mod tables;

use std::sync::Arc;

use cutone_kernels::formula::clahe::{Brightness, FullRange, Lightness};
use cutone_kernels::formula::color::{self, Lab, YCrCb};
use cutone_kernels::formula::number::Number;

pub(super) use self::blend::pieces;
use crate::Result;
use crate::job::{ColorSpace, Target, Tiles};
use crate::runtime::{Buffers, Queue, RegionMut, frame_chunks, packed_bytes};

/// The pixels that pass through a loop's stages at once, so that they stay in the first-level cache.
pub(super) const STRIP: usize = 512;
/// How many rows ahead a loop over a tile or a cell prefetches.
const ROWS_AHEAD: usize = 3;

pub fn clahe(
    queue: &Arc<Queue>,
    mut target: Target<'_>,
    tiles: &Tiles<'_>,
    scratch: &mut Buffers,
) -> Result<()> {
    let pixels = target.dst.pixel_type;
    frame_chunks(target.dst.shape.frames, packed_bytes([tiles.tables(pixels, 1)])).try_for_each(|frames| {
        let [tables] = scratch.work.images(queue, [tiles.tables(pixels, frames.len())])?;
        let (tiles, target) = (&tiles.serving(&frames)?, target.frames(frames)?);
        match tiles.color {
            Some((ColorSpace::YCrCb, _)) => through(YCrCb, target, tiles, tables),
            Some((ColorSpace::Lab, _)) => through(Lab(color::lab_tables()), target, tiles, tables),
            None if pixels.sample_bytes() == 2 => enhance::<2, u16>(target, tiles, tables, tiles.field),
            None if tiles.has_plain_bytes(pixels) => enhance::<1, u8>(target, tiles, tables, FullRange),
            None => enhance::<1, u8>(target, tiles, tables, tiles.field),
        }
        Ok(())
    })
}

fn through(
    space: impl color::ColorConversion + Sync,
    target: Target<'_>,
    tiles: &Tiles<'_>,
    tables: RegionMut<'_>,
) {
    let lightness = Lightness { space, field: tiles.field, blue_first: tiles.is_blue_first() };
    if target.dst.pixel_type.channels == 3 {
        enhance::<3, u8>(target, tiles, tables, lightness);
    } else {
        enhance::<4, u8>(target, tiles, tables, lightness);
    }
}

fn enhance<const BYTES: usize, E: Number>(
    target: Target<'_>,
    tiles: &Tiles<'_>,
    mut tables: RegionMut<'_>,
    brightness: impl Brightness + Sync,
) {
    tables::build::<BYTES, E>(target.src(), tiles, brightness, tables.reborrow());
    blend::blend::<BYTES, E>(target, tiles, brightness, tables.shared());
}

#[inline(always)]
pub(super) fn word<const BYTES: usize>(pixel: [u8; BYTES]) -> u32 {
    let mut word = [0; 4];
    word[..BYTES].copy_from_slice(&pixel);
    u32::from_le_bytes(word)
}

//! CLAHE, by the [`Route`] that its tiles name. [`cutone_kernels::abi::clahe`] describes the kernels.

mod continuous;
mod list;
mod small_frames;
mod sparse;
mod stages;
mod tables;
mod video;

use cutone_kernels::abi::Plane;
use cutone_kernels::abi::clahe::{Limits, Tiling};
use cutone_kernels::entry::clahe::{self, FusedKernels};
use cutone_kernels::formula::color;

use super::Gpu;
use crate::Result;
use crate::job::{ColorSpace, Route, Target, Tiles};
use crate::layout::PixelType;
use crate::runtime::{Buffers, Constant, Region};

fn family(tiles: &Tiles<'_>, pixels: PixelType) -> &'static FusedKernels {
    match (tiles.color, pixels.pixel_bytes()) {
        (None, _) if tiles.channels > 1 => &clahe::U8_CHANNELS,
        (None, 1) if tiles.has_plain_bytes(pixels) => &clahe::U8,
        (None, 1) => &clahe::U8_FIELD,
        (None, _) => &clahe::U16,
        (Some((ColorSpace::Lab, _)), 1) => &clahe::LAB_PLANAR,
        (Some((ColorSpace::Lab, _)), 3) => &clahe::LAB_3,
        (Some((ColorSpace::Lab, _)), _) => &clahe::LAB_4,
        (Some((ColorSpace::YCrCb, _)), 1) => &clahe::YCRCB_PLANAR,
        (Some((ColorSpace::YCrCb, _)), 3) => &clahe::YCRCB_3,
        (Some((ColorSpace::YCrCb, _)), _) => &clahe::YCRCB_4,
    }
}

fn tiling(tiles: &Tiles<'_>, src: Region<'_>, lab_tables: Option<Region<'_>>) -> Tiling {
    let Tiles { across, down, field, .. } = *tiles;
    Tiling {
        src: src.plane(),
        mask: Region::mask(tiles.mask),
        across,
        down,
        field,
        blue_first: tiles.is_blue_first(),
        lab_tables: lab_tables.map_or(0, |tables| tables.address),
        entries: tiles.entries() as u32,
        channels: tiles.channels as u32,
        toned_channels: tiles.toned_channels as u32,
        limits: limits(tiles.limits),
    }
}

fn limits(limits: Option<Region<'_>>) -> Limits {
    Limits {
        plane: limits.map_or(Plane::ABSENT, |limits| limits.plane()),
        are_wide: limits.is_some_and(|limits| limits.pixel_type.sample_bytes() == 8),
    }
}

fn lab_tables<'a>(gpu: Gpu<'_>, bytes: u32, lab: &'a mut Constant) -> Result<Option<Region<'a>>> {
    (bytes > 0).then(|| lab.get(gpu.queue, &color::lab_tables()[..bytes as usize])).transpose()
}

impl Gpu<'_> {
    pub fn clahe(self, target: Target<'_>, tiles: &Tiles<'_>, scratch: &mut Buffers) -> Result<()> {
        let family = family(tiles, target.dst.pixel_type);
        let in_groups = if tiles.mask.is_some() { &family.masked } else { &family.plain };
        match (tiles.route, &family.for_bytes) {
            (Route::LargeTiles, _) => tables::run(self, target, tiles, in_groups, None, scratch),
            (Route::SmallTiles, Some(kernels)) => tables::run(
                self,
                target,
                tiles,
                in_groups,
                Some(&kernels.small_tiles[usize::from(tiles.mask.is_some())]),
                scratch,
            ),
            (Route::SmallFrames, Some(kernels)) => {
                small_frames::run(self, target, tiles, in_groups.format, &kernels.small_frames, scratch)
            }
            (Route::Sparse, _) => sparse::run(self, target, tiles, scratch),
            (route, _) => unreachable!("{route:?} has no kernels for a batch of {:?}", in_groups.format),
        }
    }
}

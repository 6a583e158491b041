//! The usual route: each tile's table, then the blend.

use cutone_kernels::abi::clahe::{LargeTiles, SmallTiles, Tiling};
use cutone_kernels::abi::{Grid, Kernel};
use cutone_kernels::entry::clahe::{BLEND_U16_IN_WINDOWS, InGroups};

use super::super::plan::clahe as plan;
use super::{Gpu, lab_tables, tiling};
use crate::Result;
use crate::job::{Target, Tiles};
use crate::runtime::{Buffers, Region, RegionMut, frame_chunks, packed_bytes};

/// The launches for some frames, and their scratch.
struct Chunk<'a> {
    gpu: Gpu<'a>,
    tiles: &'a Tiles<'a>,
    family: &'static InGroups,
    target: Target<'a>,
    tables: RegionMut<'a>,
    lab_tables: Option<Region<'a>>,
}

/// Without a kernel for `small_tiles`, they are counted as large ones.
pub fn run(
    gpu: Gpu<'_>,
    mut target: Target<'_>,
    tiles: &Tiles<'_>,
    family: &'static InGroups,
    small_tiles: Option<&Kernel<SmallTiles>>,
    scratch: &mut Buffers,
) -> Result<()> {
    let (pixels, format) = (target.dst.pixel_type, family.format);
    let chunks =
        frame_chunks(target.dst.shape.frames / tiles.planes, packed_bytes([tiles.tables(pixels, 1)]));
    // The last chunk may need the most room for merged counts, and nothing may fail once the first is written.
    let merged_bytes = chunks
        .clone()
        .filter(|_| small_tiles.is_none())
        .map(|frames| plan::tables::large(gpu.properties, tiles, format, frames.len()).merged_bytes as usize)
        .max()
        .filter(|&bytes| bytes > 0);
    for frames in chunks {
        let [tables] = scratch.work.images(gpu.queue, [tiles.tables(pixels, frames.len())])?;
        let merged_counts = merged_bytes.map(|bytes| scratch.zeros.bytes(gpu.queue, bytes)).transpose()?;
        let lab_tables = lab_tables(gpu, format.color_bytes, &mut scratch.lab_tables)?;
        let tiles = &tiles.serving(&frames)?;
        let target = target.frames(frames.start * tiles.planes..frames.end * tiles.planes)?;
        let chunk = Chunk { gpu, tiles, family, target, tables, lab_tables };
        match small_tiles {
            Some(kernel) => chunk.count_small_tiles(kernel)?,
            None => chunk.count_large_tiles(merged_counts)?,
        }
        chunk.blend()?;
    }
    Ok(())
}

impl Chunk<'_> {
    fn tiling(&self) -> Tiling {
        tiling(self.tiles, self.target.src(), self.lab_tables)
    }

    fn frames(&self) -> usize {
        self.tables.shape.frames
    }

    fn all_tiles(&self) -> u32 {
        (self.tiles.per_frame() * self.frames()) as u32
    }

    fn count_small_tiles(&self, kernel: &Kernel<SmallTiles>) -> Result<()> {
        let plan = plan::tables::small(self.gpu.properties, self.tiles, self.family.format, self.frames());
        let parameters = SmallTiles {
            tiling: self.tiling(),
            clipping: self.tiles.clipping,
            tables: self.tables.address,
            threads_per_tile: plan.threads_per_tile,
            prefetches: plan.prefetches,
        };
        let operands = [
            self.tables.write(),
            self.target.src().read(),
            self.lab_tables.and_then(Region::read),
            self.tiles.limits.and_then(Region::read),
            self.tiles.mask.and_then(Region::read),
        ];
        // SAFETY: the kernel and the plan are for the format of the source, which the tiles cover, and `tables`
        // has a row for each tile.
        unsafe { self.gpu.queue.launch(kernel, plan.grid, &parameters, &operands) }
    }

    fn count_large_tiles(&self, merged_counts: Option<RegionMut<'_>>) -> Result<()> {
        let plan = plan::tables::large(self.gpu.properties, self.tiles, self.family.format, self.frames());
        let (all_tiles, [per_launch, parts, windows]) = (self.all_tiles(), plan.grid.blocks);
        let merged_counts = merged_counts.as_ref().filter(|_| plan.merged_bytes > 0);
        let operands = [
            self.tables.write(),
            merged_counts.and_then(RegionMut::write),
            self.target.src().read(),
            self.lab_tables.and_then(Region::read),
            self.tiles.limits.and_then(Region::read),
            self.tiles.mask.and_then(Region::read),
        ];
        for first_tile in (0..all_tiles).step_by(per_launch as usize) {
            let parameters = LargeTiles {
                tiling: self.tiling(),
                clipping: self.tiles.clipping,
                tables: self.tables.address,
                counters: plan.counters,
                first_tile,
                merged_counts: merged_counts.map_or(0, |counts| counts.address),
            };
            let grid = Grid { blocks: [per_launch.min(all_tiles - first_tile), parts, windows], ..plan.grid };
            // SAFETY: the kernel and the plan are for the format of the source and its mask, which the tiles
            // cover. `tables` has a row for each tile, and the merged counts are zero and sized for the longest
            // launch.
            unsafe { self.gpu.queue.launch(&self.family.large_tiles, grid, &parameters, &operands) }?;
        }
        Ok(())
    }

    fn blend(&self) -> Result<()> {
        let (src, dst) = (self.target.src(), &self.target.dst);
        let (extents, tables) =
            (plan::blend::Extents::of_batch(self.tiles, self.family.format, &src, dst), self.tables.shared());
        let plan = plan::blend::plan(self.gpu.properties, self.tiles, self.family.format, &extents);
        let (grid, parameters) = (plan.grid, plan.parameters(self.tiling(), tables.address, dst.plane()));
        let kernel = if parameters.window < parameters.tiling.entries {
            &BLEND_U16_IN_WINDOWS[usize::from(self.family.format.is_masked)]
        } else {
            &self.family.blend
        };
        let operands = [
            dst.write(),
            src.read(),
            tables.read(),
            self.lab_tables.and_then(Region::read),
            self.tiles.mask.and_then(Region::read),
        ];
        // SAFETY: the kernel and the plan are for the format and the extents of these images, and `tables` has a
        // row for each tile. In place, each thread reads only the pixels that it then writes.
        unsafe { self.gpu.queue.launch(kernel, grid, &parameters, &operands) }
    }
}

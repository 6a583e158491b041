//! The routes without tables: each pixel's four entries and then their blend, or a whole frame by its ranks.

use cutone_kernels::abi::clahe::{Sparse, SparseToning};
use cutone_kernels::abi::{Grid, Kernel, Plane};
use cutone_kernels::entry::clahe::{
    EQUALIZE_SPARSE, MATCH_SPARSE, OTSU_SPARSE, SPARSE_BLEND, SPARSE_ENTRIES,
};
use cutone_kernels::formula::order::Order;

use super::super::plan::clahe::sparse as plan;
use super::{Gpu, tiling};
use crate::Result;
use crate::job::{Target, Tiles};
use crate::runtime::{Buffers, Region, frame_chunks, packed_bytes};

pub fn run(gpu: Gpu<'_>, mut target: Target<'_>, tiles: &Tiles<'_>, scratch: &mut Buffers) -> Result<()> {
    let (shape, pixels) = (target.dst.shape, target.dst.pixel_type);
    let entries_for = |frames: usize| [(shape.with_frames(4 * frames), pixels)];
    // Charging each tile at least a byte keeps the blocks of a launch within the limit of a grid.
    for frames in frame_chunks(shape.frames, packed_bytes(entries_for(1)).max(tiles.per_frame())) {
        let [entries] = scratch.work.images(gpu.queue, entries_for(frames.len()))?;
        let tiles = &tiles.serving(&frames)?;
        let (count, target) = (frames.len(), target.frames(frames)?);
        let parameters = Sparse {
            tiling: tiling(tiles, target.src(), None),
            clipping: tiles.clipping,
            entries: entries.plane(),
            dst: target.dst.plane(),
        };
        let (src, mask) = (target.src().read(), tiles.mask.and_then(Region::read));
        let (grid, operands) = (
            plan::entries(gpu.properties, tiles, count),
            [entries.write(), src, mask, tiles.limits.and_then(Region::read)],
        );
        // SAFETY: the source has the 16-bit gray pixels that the tiles cover, `entries` has four samples for each,
        // and the router has checked that a tile's ranks fit in shared memory.
        unsafe { gpu.queue.launch(&SPARSE_ENTRIES, grid, &parameters, &operands) }?;
        let (grid, operands) =
            (plan::blend(tiles, count), [target.dst.write(), entries.shared().read(), src, mask]);
        // SAFETY: the destination has the shape of the source, whose entries the launch above writes. In place, each
        // thread uses only the pixels that it then writes.
        unsafe { gpu.queue.launch(&SPARSE_BLEND, grid, &parameters, &operands) }?;
    }
    Ok(())
}

impl Gpu<'_> {
    /// Matches each frame to its row of a `reference`'s running totals, or without one, equalises it. Each is one of the
    /// `tiles`, for which the router has chosen [`Route::Sparse`](crate::job::Route::Sparse).
    pub fn tone_sparse(
        self,
        target: Target<'_>,
        tiles: &Tiles<'_>,
        reference: Option<Region<'_>>,
    ) -> Result<()> {
        let kernel = if reference.is_some() { &MATCH_SPARSE } else { &EQUALIZE_SPARSE };
        let grid = plan::toning(self.properties, tiles, target.dst.shape.frames);
        self.by_ranks((kernel, grid), target, tiles, reference)
    }

    /// Writes Otsu's level of each such frame, as a pixel.
    pub fn otsu_sparse(self, target: Target<'_>, tiles: &Tiles<'_>) -> Result<()> {
        let grid = plan::otsu(self.properties, tiles, target.dst.shape.frames);
        self.by_ranks((&OTSU_SPARSE, grid), target, tiles, None)
    }

    fn by_ranks(
        self,
        (kernel, grid): (&Kernel<SparseToning>, Grid),
        target: Target<'_>,
        tiles: &Tiles<'_>,
        reference: Option<Region<'_>>,
    ) -> Result<()> {
        let (src, dst) = (target.src(), &target.dst);
        let parameters = SparseToning {
            tiling: tiling(tiles, src, None),
            dst: dst.plane(),
            reference: reference.map_or(Plane::ABSENT, |reference| reference.plane()),
            reference_bytes: reference.map_or(0, |reference| reference.pixel_type.sample_bytes() as u32),
            flipped_bits: Order::of(src.pixel_type.depth).flipped_bits(),
        };
        let operands =
            [dst.write(), src.read(), tiles.mask.and_then(Region::read), reference.and_then(Region::read)];
        // SAFETY: the source has the 16-bit channels that the tiles cover, and the destination as many of those pixels as
        // the kernel writes. The reference has a total for each of their values, and the router has checked that a frame's
        // ranks fit in shared memory. In place, a channel is counted before any of it is written.
        unsafe { self.queue.launch(kernel, grid, &parameters, &operands) }
    }
}

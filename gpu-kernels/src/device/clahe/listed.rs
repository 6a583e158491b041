//! The usual route for a list of gray pictures. A block reads its picture's parameters, and goes on as for a frame.

use super::format::{Bytes, PixelFormat};
use super::{blend, small_tiles};
use crate::abi::clahe::{BYTE_ENTRIES, Blend, ByPlace, Listed, SmallTiles, Tiling};
use crate::abi::stages::PatchLayout;
use crate::backend::gpu;
use crate::device::stages::listed_patch;
use crate::formula::clahe::Clipping;

/// Fewer rows do not repay what a thread of the blend works out first, and more leave the last blocks working alone.
const ROWS_PER_THREAD: u32 = 8;

#[inline(always)]
fn own_tiling(shared: &Tiling, picture: &PatchLayout) -> Tiling {
    Tiling {
        src: picture.src.plane,
        across: picture.extents[0].axis,
        down: picture.extents[1].axis,
        ..*shared
    }
}

/// The planned blocks suit the largest picture. A smaller one leaves some of them unused.
#[inline(always)]
fn own_blocks(planned: &Blend, Tiling { across, down, .. }: &Tiling) -> ByPlace<ByPlace<u32>> {
    let columns = Blend::most_columns(<Bytes>::FORMAT, across.most_in(planned.cells_per_territory));
    // The period and a block's threads are powers of two, which spares each thread the divisions.
    let div_ceil = |count: u32, power: u32| (count + power - 1) >> (power | 1).ilog2();
    let blocks_for = |height: u32, most: u32| {
        let rows_at_once = div_ceil(height.div_ceil(ROWS_PER_THREAD), planned.period) * planned.period;
        let blocks = div_ceil(columns * rows_at_once, gpu::threads()).min(most);
        ByPlace { outer: blocks, inner: blocks }
    };
    let most = Blend::blocks_per_row(planned.blocks_per_territory);
    ByPlace {
        outer: blocks_for(down.tile_length.div_ceil(2), most.outer),
        inner: blocks_for(down.tile_length, most.inner),
    }
}

#[inline(always)]
pub unsafe fn tables(Listed { shared, list, clip_limit }: &Listed<SmallTiles>) {
    gpu::wait_for_earlier_kernels();
    let tiling = own_tiling(&shared.tiling, &listed_patch(*list, gpu::block_z()));
    let clipping =
        Clipping::new(*clip_limit, tiling.across.tile_length * tiling.down.tile_length, BYTE_ENTRIES);
    small_tiles::run::<Bytes>(&SmallTiles { tiling, clipping, ..*shared });
}

#[inline(always)]
pub unsafe fn blend(Listed { shared, list, .. }: &Listed<Blend>) {
    gpu::wait_for_earlier_kernels();
    let picture = listed_patch(*list, super::territory::frame());
    let tiling = own_tiling(&shared.tiling, &picture);
    blend::run::<Bytes>(&Blend {
        tiling,
        dst: picture.dst.plane,
        blocks_per_territory: own_blocks(shared, &tiling),
        ..*shared
    });
}

//! The usual route for a list of gray pictures. A block reads its picture's parameters, and goes on as for a frame.

use super::format::Bytes;
use super::{blend, large_tiles};
use crate::abi::clahe::{BYTE_ENTRIES, Blend, LargeTiles, Listed, Tiling};
use crate::abi::stages::Patch;
use crate::backend::gpu;
use crate::device::stages::listed_patch;
use crate::formula::clahe::Clipping;

#[inline(always)]
fn own_tiling(shared: &Tiling, picture: &Patch) -> Tiling {
    Tiling {
        src: picture.src.plane,
        across: picture.extents[0].axis,
        down: picture.extents[1].axis,
        ..*shared
    }
}

#[inline(always)]
pub unsafe fn tables(Listed { shared, list, clip_limit }: &Listed<LargeTiles>) {
    gpu::wait_for_earlier_kernels();
    let tiles_each = (shared.tiling.across.tiles * shared.tiling.down.tiles).max(1);
    let tiling =
        own_tiling(&shared.tiling, &listed_patch(*list, (shared.first_tile + gpu::block_x()) / tiles_each));
    let clipping =
        Clipping::new(*clip_limit, tiling.across.tile_length * tiling.down.tile_length, BYTE_ENTRIES);
    large_tiles::run::<Bytes>(&LargeTiles { tiling, clipping, ..*shared });
}

#[inline(always)]
pub unsafe fn blend(Listed { shared, list, .. }: &Listed<Blend>) {
    gpu::wait_for_earlier_kernels();
    let picture = listed_patch(*list, super::territory::frame());
    blend::run::<Bytes>(&Blend {
        tiling: own_tiling(&shared.tiling, &picture),
        dst: picture.dst.plane,
        ..*shared
    });
}

//! The usual route for a list of gray pictures. A block reads its picture's parameters, and goes on as for a frame.

use super::format::Bytes;
use super::{blend, small_tiles};
use crate::abi::clahe::{BYTE_ENTRIES, Blend, Listed, SmallTiles, Tiling};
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
pub unsafe fn tables(Listed { shared, list, clip_limit }: &Listed<SmallTiles>) {
    gpu::wait_for_earlier_kernels();
    let tiling = own_tiling(&shared.tiling, &listed_patch(*list, gpu::block_z()));
    let clipping =
        Clipping::new(*clip_limit, tiling.across.tile_length * tiling.down.tile_length, BYTE_ENTRIES);
    small_tiles::run::<Bytes>(&SmallTiles { tiling, clipping, prefetches: false, ..*shared });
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

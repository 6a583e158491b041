//! The mean of a batch.

use cutone_kernels::abi::measure::{AVERAGED_AT_ONCE, AVERAGING_THREADS};
use cutone_kernels::abi::{Grid, Packing, Sweep};

use crate::layout::Layout;

pub fn averaging(dst: &Layout) -> (Grid, Sweep) {
    let samples = (dst.shape.width * dst.pixel_type.channels) as u32;
    let sweep = Sweep::new(&dst.plane(), samples, Packing::samples(4, AVERAGED_AT_ONCE), |_| true)
        .with_strips_of(1, dst.shape.height as u32);
    let blocks = [sweep.strips().div_ceil(AVERAGING_THREADS), 1, 1];
    (Grid { blocks, threads: AVERAGING_THREADS, shared_bytes: 0 }, sweep)
}

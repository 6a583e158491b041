//! Reads a launch's tone ranges.

use super::group::load_u64;
use crate::abi::Ranges;
use crate::backend::gpu;

#[inline(always)]
pub unsafe fn range_of(
    Ranges { rows, ends, toned, are_wide }: &Ranges,
    frame: u32,
    channel: u32,
) -> [f64; 2] {
    let end = |end: u32| {
        let (row, index) =
            (rows.row(frame, 0), u64::from(end * ends.columns + channel.min(ends.columns - 1)));
        match are_wide {
            true => f64::from_bits(load_u64(row + 8 * index)),
            false => f32::from_bits(gpu::load(row + 4 * index, 4)[0]).into(),
        }
    };
    toned.range(channel, if rows.is_present() { [end(0), end(1)] } else { ends.numbers })
}

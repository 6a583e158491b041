//! The histogram of samples of any depth.

use super::{VALUES_AT_ONCE, Walk};
use crate::abi::survey::ValueCounting;
use crate::backend::gpu;
use crate::device::count::SharedCounters;
use crate::device::group::load_u64;
use crate::device::lanes::pick;
use crate::device::ranges::range_of;
use crate::device::{block_share, frame};
use crate::formula::bins::Binner;
use crate::formula::depth::Depths;

#[inline(always)]
pub unsafe fn run(parameters: &ValueCounting) {
    gpu::prefer_registers_to_blocks();
    let ValueCounting { columns, ranges, .. } = parameters;
    if frame() >= columns.frames {
        return;
    }
    let (counters, windows) = (
        SharedCounters { address: gpu::shared_memory(), size: parameters.counters },
        parameters.windows.max(1),
    );
    let first_bin = gpu::block_x() % windows * counters.size.slots;
    counters.clear();
    let walk = Walk::start(columns, gpu::block_x() / windows);
    let mut own = pick(&parameters.channel_bins, walk.channel());
    if ranges.rows.is_present() {
        own.rule.range = range_of(ranges, frame(), walk.channel());
    }
    let (binner, first_slot) =
        (Binner::new(parameters.kind, own.rule), own.first_bin.wrapping_sub(first_bin));
    gpu::barrier();
    walk.for_each_value(Depths::ALL, |values| {
        let mut bins = [0; VALUES_AT_ONCE];
        binner.sort(values, &mut bins, |index| {
            f64::from_bits(load_u64(parameters.levels + 8 * u64::from(index)))
        });
        (0..VALUES_AT_ONCE).for_each(|row| counters.count(first_slot.wrapping_add(bins[row])));
    });
    gpu::barrier();
    for slot in block_share(counters.size.slots.min(parameters.bins - first_bin)) {
        let count = counters.total(slot);
        if count != 0 {
            gpu::add(parameters.counts.row(frame(), 0) + 4 * u64::from(first_bin + slot), count);
        }
    }
}

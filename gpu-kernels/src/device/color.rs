//! Converts 8-bit colour, a few whole pixels at a time.

use super::group::{Group, load_single, store_single};
use super::{frame, prefetch_strip, stage, stepping};
use crate::abi::color::{Parameters, packing};
use crate::backend::{gpu, math};
use crate::formula::color::{Conversion, LAB_TABLE_BYTES, LabMemory};

/// The Lab tables at the start of shared memory.
#[derive(Clone, Copy)]
pub struct StagedLab(());

impl StagedLab {
    /// It is read only once the block has staged the tables.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Self(())
    }
}

impl LabMemory for StagedLab {
    #[inline(always)]
    fn read(&self, table: u32, offset: u32, bytes: u32) -> u32 {
        // SAFETY: whoever made `self` vouched that the block has staged the tables, and the offset lies within one.
        unsafe { gpu::load_shared(gpu::shared_memory() + offset + table, bytes)[0] }
    }
}

/// A fourth channel is copied.
#[inline(always)]
unsafe fn convert(conversion: Conversion, is_blue_first: bool, pixel: u64) -> u64 {
    let channel = |index: u32| math::byte_at(pixel as u32, 8 * index) as i32;
    let [a, b, c] = conversion.apply([channel(0), channel(1), channel(2)], is_blue_first, StagedLab::new());
    (pixel as u32 & 0xff00_0000 | (a + (b << 8) + (c << 16)) as u32).into()
}

/// From pixels of `FROM` channels to as many, or to gray.
#[inline(always)]
pub unsafe fn run<const FROM: u32, const TO: u32>(parameters: &Parameters) {
    let Parameters { src, dst, height, sweep, is_blue_first, .. } = *parameters;
    let (frame, index) = (frame(), gpu::block_x() * gpu::threads() + gpu::thread());
    if frame >= parameters.frames {
        return;
    }
    let (strip, conversion) =
        (sweep.strip(index), if TO == 1 { Conversion::ToGray } else { parameters.conversion });
    let x = sweep.x(strip, dst.row(frame, strip.first_row), packing(TO));
    let mut from = src.row(frame, strip.first_row) + u64::from(x * FROM);
    let mut to = dst.row(frame, strip.first_row) + u64::from(x * TO);
    let (src_step, dst_step) =
        (src.pitch * u64::from(sweep.rows_at_once), dst.pitch * u64::from(sweep.rows_at_once));
    let height = core::hint::select_unpredictable(index < sweep.strips(), height, 0);
    prefetch_strip(from, src_step, strip.first_row, sweep.rows_at_once, height, parameters.strip_rows);
    gpu::wait_for_earlier_kernels();
    if conversion.reads_tables() {
        stage(parameters.lab_tables, gpu::shared_memory(), LAB_TABLE_BYTES / 16, 16);
        gpu::barrier();
    }
    for _ in stepping(strip.first_row, height, sweep.rows_at_once) {
        if strip.is_group {
            let group = Group::load(from, packing(FROM));
            let converted = conversion.specialize(
                #[inline(always)]
                |conversion| {
                    Group::from_fn(packing(TO), |index| {
                        convert(conversion, is_blue_first, group.get(FROM, index))
                    })
                },
            );
            converted.store(to, packing(TO));
        } else {
            store_single(
                to,
                packing(TO),
                convert(conversion, is_blue_first, load_single(from, packing(FROM))),
            );
        }
        (from, to) = (from + src_step, to + dst_step);
    }
}

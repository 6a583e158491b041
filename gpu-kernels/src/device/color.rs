//! Converts 8-bit colour, a few whole pixels at a time.

use super::group::{Group, load_single, store_single};
use super::{frame, prefetch_strip, stage, stepping};
use crate::abi::color::{PLANAR_GROUP, Parameters, Planes, THREADS, packing};
use crate::abi::{Packing, Plane};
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

/// The first `len` bytes of a group in one plane. Without a branch by alignment, the loads of all planes overlap.
#[inline(always)]
unsafe fn load_singly(at: u64, len: u32) -> u32 {
    let byte = |index: u32| if index < len { gpu::load(at + u64::from(index), 1)[0].into() } else { 0 };
    Group::from_fn(Packing::samples(1, PLANAR_GROUP), byte).words[0]
}

#[inline(always)]
unsafe fn store_to_plane(at: u64, len: u32, word: u32) {
    if len == PLANAR_GROUP && at.is_multiple_of(4) {
        return gpu::store(at, 4, [word; 4]);
    }
    for index in 0..PLANAR_GROUP {
        if index < len {
            gpu::store(at + u64::from(index), 1, [word >> (8 * index) & 0xff; 4]);
        }
    }
}

/// From three or four planes to as many, or to gray.
#[inline(always)]
pub unsafe fn run_on_planes<const TO_GRAY: bool>(parameters: &Planes) {
    let Planes { src, dst, width, height, channels, is_blue_first, .. } = *parameters;
    let conversion = if TO_GRAY { Conversion::ToGray } else { parameters.conversion };
    let picture = frame();
    if picture >= parameters.pictures {
        return;
    }
    let (across, results) = (width.div_ceil(PLANAR_GROUP), if TO_GRAY { 1 } else { channels });
    let (first, step) = (gpu::block_x() * THREADS + gpu::thread(), gpu::blocks_x() * THREADS);
    let place = |group: u32| {
        let y = if height == 1 { 0 } else { group / across };
        (y, (group - y * across) * PLANAR_GROUP)
    };
    let (src_start, dst_start) = (src.row(picture * channels, 0), dst.row(picture * results, 0));
    let offset = |side: &Plane, (y, x): (u32, u32)| {
        u64::from(y) * u64::from(gpu::recomputed(side.pitch as u32)) + u64::from(x)
    };
    // The eight lanes that share a sector each ask for it in another round.
    let ahead = first + gpu::thread() % 8 * step;
    if ahead < across * height {
        let at = src_start + offset(&src, place(ahead));
        (0..3).for_each(|plane| gpu::prefetch(at + plane * src.frame_stride));
    }
    gpu::wait_for_earlier_kernels();
    if conversion.reads_tables() {
        stage(parameters.lab_tables, gpu::shared_memory(), LAB_TABLE_BYTES / 16, 16);
        gpu::barrier();
    }
    for group in stepping(first, across * height, step) {
        let (y, x) = place(group);
        let (from, to) = (src_start + offset(&src, (y, x)), dst_start + offset(&dst, (y, x)));
        let (len, is_aligned) = ((width - x).min(PLANAR_GROUP), x < parameters.aligned * PLANAR_GROUP);
        let of_planes = |load: &dyn Fn(u64) -> u32| {
            let word = |plane: u64| load(from + plane * src.frame_stride);
            [word(0), word(1), word(2), if results == 4 { word(3) } else { 0 }]
        };
        let words = match is_aligned {
            true => of_planes(&|at| gpu::load(at, 4)[0]),
            false if TO_GRAY && len == PLANAR_GROUP => of_planes(&|at| load_singly(at, PLANAR_GROUP)),
            false => of_planes(&|at| load_singly(at, len)),
        };
        let converted = conversion.specialize(
            #[inline(always)]
            |conversion| {
                let mut converted = [0, 0, 0, words[3]];
                for index in 0..PLANAR_GROUP {
                    let sample = |plane: usize| math::byte_at(words[plane], 8 * index) as i32;
                    let pixel =
                        conversion.apply([sample(0), sample(1), sample(2)], is_blue_first, StagedLab::new());
                    for plane in 0..3 {
                        converted[plane] += (pixel[plane] as u32) << (8 * index);
                    }
                }
                converted
            },
        );
        for plane in 0..4u32 {
            if plane < results {
                store_to_plane(to + u64::from(plane) * dst.frame_stride, len, converted[plane as usize]);
            }
        }
    }
}

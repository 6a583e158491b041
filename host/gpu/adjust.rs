//! A chain of tone steps.

use cutone_kernels::abi::Plane;
use cutone_kernels::abi::adjust::{Adjusting, Groups, MEETING_BYTES, Pictures, RUN};
use cutone_kernels::abi::map::TypedPlane;
use cutone_kernels::entry::adjust::{BYTES, UNALIGNED_BYTES, WIDE};
use cutone_kernels::formula::depth::Depth;

use super::Gpu;
use super::plan::adjust::{self as plan, AdjustPlan};
use crate::job::{Adjustment, Source, Target};
use crate::layout::Layout;
use crate::runtime::{Region, RegionMut, Scratch};
use crate::{Error, Result, Shape};

/// Kernels count groups, and the samples of a row, in 32 bits.
const MOST_GROUPS: usize = 1 << 30;

fn pictures(image: &Layout, planes: usize, groups: &Groups) -> Pictures {
    let (plane, bytes) = (image.plane(), image.pixel_type.sample_bytes() as u64);
    let pitch = if groups.height == 1 { 0 } else { plane.pitch };
    let is_aligned = (plane.address | pitch | plane.frame_stride).is_multiple_of(u64::from(RUN) * bytes);
    Pictures {
        plane: Plane { frame_stride: plane.frame_stride * planes as u64, ..plane },
        group_bytes: groups.group_step * bytes as u32,
        run_stride: if planes > 1 { plane.frame_stride } else { u64::from(groups.run_step) * bytes },
        depth: image.pixel_type.depth,
        aligned: if is_aligned { groups.whole } else { 0 },
    }
}

fn typed(rows: Option<Region<'_>>) -> TypedPlane {
    rows.map_or(TypedPlane::ABSENT, |rows| TypedPlane {
        plane: rows.plane(),
        depth: rows.pixel_type.depth,
        is_spread: false,
    })
}

impl Gpu<'_> {
    /// For a job that [is one table](Adjustment::is_one_table), with a row of `tables` for each picture.
    pub fn adjust_by_table(
        self,
        target: Target<'_>,
        job: &Adjustment<'_>,
        mut tables: RegionMut<'_>,
    ) -> Result<()> {
        self.tabulate(Source::new(target.src(), job.mask), job, tables.reborrow())?;
        self.look_up(target, tables.shared(), None)
    }

    /// `measured` is [scratch](Adjustment::measured).
    pub fn adjust(self, target: Target<'_>, job: &Adjustment<'_>, measured: RegionMut<'_>) -> Result<()> {
        let (src, passes) = (target.src(), job.most_passes());
        // One long row has one partial group at most.
        let is_one_row = [&*src, &*target.dst]
            .into_iter()
            .chain(job.mask.as_deref())
            .all(|image| image.pitch == image.row_bytes())
            && src.shape.area() * job.channels <= MOST_GROUPS;
        let shape = if is_one_row { Shape::new(src.shape.area(), 1) } else { src.shape };
        let groups = plan::groups(shape, job.channels, job.planes > 1);
        let (len, count) = (groups.across as usize * shape.height, src.shape.frames / job.planes);
        Error::check_limit("groups of four pixels in a picture to adjust", len as u128, MOST_GROUPS as u64)?;
        let AdjustPlan { grid, block_groups, counters } = plan::plan(self.properties, job, len, count);

        let mut scratch = Scratch::of(self.queue)?;
        let meeting_bytes = plan::most_shared_pictures(self.properties) * MEETING_BYTES as usize;
        let meetings = (passes > 0 && grid.blocks[0] > 1)
            .then(|| scratch.buffers.zeros.bytes(self.queue, meeting_bytes))
            .transpose()?;
        let adjusting = Adjusting {
            src: pictures(&src, job.planes, &groups),
            dst: pictures(&target.dst, job.planes, &groups),
            mask: Region::mask(job.mask),
            groups,
            pictures: count as u32,
            block_groups,
            thread_step: [grid.threads / groups.across, grid.threads % groups.across],
            first_sweep: 0,
            last_sweep: passes as u32,
            kind: job.kind,
            channels: job.channels as u32,
            toned_channels: job.toned_channels as u32,
            len: job.len as u32,
            chain: job.chain,
            amounts: bytemuck::cast(job.amounts),
            step_rows: typed(job.step_rows),
            amount_rows: typed(job.amount_rows),
            measured: measured.plane(),
            lines: job.lines,
            counters,
            meetings: meetings.as_ref().map_or(0, |meetings| meetings.address),
        };
        let [src, mask, steps, amounts] =
            [target.src, job.mask, job.step_rows, job.amount_rows].map(|input| input?.read());
        let operands = [
            target.dst.write(),
            measured.write(),
            meetings.as_ref().and_then(RegionMut::write),
            src,
            mask,
            steps,
            amounts,
        ];
        let kernel = match (job.kind.depth, adjusting.src.aligned) {
            (Depth::U8, 0) => &UNALIGNED_BYTES,
            (Depth::U8, _) => &BYTES,
            _ => &WIDE,
        };
        let launches = if meetings.is_some() { passes as u32 + 1 } else { 1 };
        for first_sweep in 0..launches {
            let last_sweep = if launches > 1 { first_sweep } else { adjusting.last_sweep };
            // SAFETY: the images and the mask have these groups, and each picture with several blocks has a zeroed meeting. Sweeps
            // run in order, so a stage or a table is written before it is read. A thread keeps only the samples that it alone writes.
            unsafe {
                self.queue.launch(
                    kernel,
                    grid,
                    &Adjusting { first_sweep, last_sweep, ..adjusting },
                    &operands,
                )
            }?;
        }
        Ok(())
    }
}

//! Everything that counts whole frames: histograms, and the results that follow from counts in the same launch.

use cutone_kernels::abi::adjust::Tabulating;
use cutone_kernels::abi::count::{
    BYTE_VALUES, ByteCounting, ChannelBins, Counting, FromTotals, Histogram, Merging, WideSelection,
    histogram_spare_bytes,
};
use cutone_kernels::abi::{Kernel, MAX_CHANNELS};
use cutone_kernels::entry::count::{self, CountKernels};
use cutone_kernels::formula::adjust::{MOST_STEPS, Stage};
use cutone_kernels::formula::bins::BinKind;
use cutone_kernels::formula::number::Depth;
use cutone_kernels::formula::selection::Selection;

use super::Gpu;
use super::plan::count::{self as plan, CountPlan};
use crate::Result;
use crate::job::{Adjustment, Binning, Rules, Source};
use crate::runtime::{Access, Region, RegionMut, Scratch};

/// With more bins, clearing the counts in a launch of its own is faster than passing them through partial sums.
const MOST_SUMMED_BINS: u32 = 4096;

fn channel_bins<Rule: Copy>(
    rules: [Rule; MAX_CHANNELS],
    binning: &Binning<'_>,
) -> [ChannelBins<Rule>; MAX_CHANNELS] {
    std::array::from_fn(|channel| ChannelBins::new(rules[channel], binning.first_bin(channel) as u32))
}

fn kernel_for<'k, P>(family: &'k CountKernels<P>, src: Source<'_>) -> &'k Kernel<P> {
    family.kernel(src.pixels.pixel_type.channels as u32, src.count_mask.is_some())
}

impl Gpu<'_> {
    /// Overwrites `counts`, which has a row of all the bins for each frame.
    pub fn count(self, src: Source<'_>, binning: &Binning<'_>, counts: RegionMut<'_>) -> Result<()> {
        let (bins, pixels) = (binning.total_bins() as u32, src.pixels.pixel_type);
        match (binning.rules, pixels.depth) {
            (Rules::Even(_), Depth::U8 | Depth::I8) if binning.is_by_value(pixels) => {
                self.count_bytes(src, FromTotals::Counts, None, counts)
            }
            (Rules::Even(scales), Depth::U8 | Depth::I8) => self.count_bytes(
                src,
                FromTotals::EvenBins { bins, channel_bins: channel_bins(scales, binning) },
                None,
                counts,
            ),
            (Rules::Even(scales), depth) => {
                let family = match depth {
                    _ if binning.is_by_value(pixels) => &count::VALUES_B16,
                    Depth::I16 => &count::EVEN_I16,
                    _ => &count::EVEN_U16,
                };
                self.count_wide(kernel_for(family, src), src, channel_bins(scales, binning), None, counts)
            }
            (Rules::Range(searches, table), Depth::U8 | Depth::I8) => {
                let result = FromTotals::RangeBins {
                    bins,
                    channel_bins: channel_bins(searches, binning),
                    table: table.address,
                };
                self.count_bytes(src, result, Some(table), counts)
            }
            (Rules::Range(searches, table), depth) => {
                let family = if depth == Depth::F32 { &count::RANGE_F32 } else { &count::RANGE_U16 };
                self.count_wide(
                    kernel_for(family, src),
                    src,
                    channel_bins(searches, binning),
                    Some(table),
                    counts,
                )
            }
            (Rules::Values(BinKind::Even, own, None), Depth::F32)
                if own[..pixels.channels]
                    .iter()
                    .all(|bins| (bins.range, bins.bins) == (own[0].range, own[0].bins)) =>
            {
                self.count_wide(
                    kernel_for(&count::EVEN_F32, src),
                    src,
                    channel_bins(own, binning),
                    None,
                    counts,
                )
            }
            (Rules::Values(kind, own, table), _) => {
                self.count_values(src, kind, channel_bins(own, binning), table, counts)
            }
        }
    }

    /// Counts an 8-bit source, and writes each frame's `result` to its row of `dst`. `table` is what `result` reads.
    pub(super) fn count_bytes(
        self,
        src: Source<'_>,
        result: FromTotals,
        table: Option<Region<'_>>,
        dst: RegionMut<'_>,
    ) -> Result<()> {
        let is_signed = src.pixels.pixel_type.depth == Depth::I8;
        let parameters = |counting| ByteCounting { counting, dst: dst.plane(), result, is_signed };
        let operands = [dst.write(), table.and_then(|table| table.read())];
        self.launch_counting(
            kernel_for(&count::BYTES, src),
            src,
            self.gathering(src, BYTE_VALUES),
            parameters,
            operands,
        )
    }

    /// Counts bytes, and writes each frame's row of `tables` for a `job` that [is one table](Adjustment::is_one_table).
    pub(super) fn tabulate(self, src: Source<'_>, job: &Adjustment<'_>, tables: RegionMut<'_>) -> Result<()> {
        let stages: [_; MOST_STEPS as usize] = std::array::from_fn(|index| {
            Stage::new(job.kind, job.chain.step(index as u32), job.amounts[index])
        });
        let (chain, toned_channels, stages) = (job.chain, job.toned_channels as u32, bytemuck::cast(stages));
        let parameters =
            |counting| Tabulating { counting, tables: tables.plane(), chain, toned_channels, stages };
        let kernel = kernel_for(&count::ADJUSTING_TABLES, src);
        self.launch_counting(
            kernel,
            src,
            self.gathering(src, BYTE_VALUES),
            parameters,
            [tables.write(), None],
        )
    }

    /// Selects among `u16`, `i16` or `f32`. `narrowed` is scratch, as [`WideSelection`] describes it.
    pub(super) fn select_wide(
        self,
        src: Source<'_>,
        selection: Selection,
        narrowed: RegionMut<'_>,
        dst: RegionMut<'_>,
    ) -> Result<()> {
        let highest = selection.order.depth.bytes() as u32 - 1;
        (0..=highest).rev().try_for_each(|byte| {
            let family = match (selection.order.depth, byte) {
                (Depth::F32, _) => &count::FLOAT_BYTES,
                (_, 0) => &count::LOW_BYTES,
                _ => &count::HIGH_BYTES,
            };
            let plan =
                self.gathering(src, BYTE_VALUES * if byte == highest { 1 } else { selection.searches });
            let parameters = |counting| WideSelection {
                counting,
                selection,
                byte,
                narrowed: narrowed.plane(),
                dst: dst.plane(),
            };
            self.launch_counting(
                kernel_for(family, src),
                src,
                plan,
                parameters,
                [narrowed.write(), dst.write()],
            )
        })
    }

    fn gathering(self, src: Source<'_>, slots_per_channel: u32) -> CountPlan {
        let slots = slots_per_channel * src.pixels.pixel_type.channels as u32;
        plan::gathering(self.properties, src, slots)
    }

    fn count_wide<Rule: Copy>(
        self,
        kernel: &Kernel<Histogram<Rule>>,
        src: Source<'_>,
        channel_bins: [ChannelBins<Rule>; MAX_CHANNELS],
        table: Option<Region<'_>>,
        mut counts: RegionMut<'_>,
    ) -> Result<()> {
        let bins = counts.shape.width as u32;
        let staged_words =
            plan::staged_words(self.properties, table.map_or(0, |table| table.shape.width as u32));
        let plan = plan::plan(self.properties, src, bins, histogram_spare_bytes(staged_words));
        let is_cleared = plan.counting.merging.contributors > 1 && bins > MOST_SUMMED_BINS;
        let [pixels, mask, table_access] =
            [Some(src.pixels), src.count_mask, table].map(|input| input?.read());
        let (counts_plane, windows) = (counts.plane(), plan.windows);
        let parameters = |counting| Histogram {
            counting,
            counts: counts_plane,
            is_cleared,
            bins,
            windows,
            table: table.map_or(0, |table| table.address),
            staged_words,
            channel_bins,
        };
        if bins <= MOST_SUMMED_BINS {
            return self.launch_counting(kernel, src, plan, parameters, [counts.write(), table_access]);
        }

        if is_cleared {
            self.queue.rehearse(kernel, &[pixels, mask, table_access])?;
            self.clear(counts.reborrow())?;
        }
        let operands = [counts.write(), pixels, mask, table_access];
        // SAFETY: the plan is for this source and mask, the kernel is for their format, and `counts` has a row of
        // all the bins for each frame. The staged words lie within `table`.
        unsafe { self.queue.launch(kernel, plan.grid, &parameters(plan.counting), &operands) }
    }

    /// Launches a kernel whose parts add up their counts in partial sums.
    ///
    /// Those are reserved even for frames of one part. Otherwise the short last chunk of a batch could be refused
    /// for lack of memory after the earlier chunks have been written.
    fn launch_counting<P>(
        self,
        kernel: &Kernel<P>,
        src: Source<'_>,
        CountPlan { grid, counting, .. }: CountPlan,
        parameters: impl FnOnce(Counting) -> P,
        [written, other]: [Option<Access<'_>>; 2],
    ) -> Result<()> {
        let mut scratch = Scratch::of(self.queue)?;
        let bytes = plan::partial_sum_bytes(self.properties, counting.merging.counters.slots);
        let partial_sums = scratch.buffers.zeros.bytes(self.queue, bytes)?;
        let merging = Merging { partial_sums: partial_sums.address, ..counting.merging };
        let parameters = parameters(Counting { merging, ..counting });
        let [pixels, mask] = [Some(src.pixels), src.count_mask].map(|input| input?.read());

        // SAFETY: the plan is for this source and mask, and the kernel is for their format. The partial sums are
        // zero and as many as the plan's slots need. The callers' parameters add only `written` and `other`.
        unsafe {
            self.queue.launch(
                kernel,
                grid,
                &parameters,
                &[written, partial_sums.write(), pixels, mask, other],
            )
        }
    }
}

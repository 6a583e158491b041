//! Everything that counts whole frames: histograms, and the results that follow from counts in the same launch.

use cutone_kernels::abi::MAX_CHANNELS;
use cutone_kernels::abi::count::{
    BYTE_VALUES, ByteCounting, ChannelBins, Counting, FromTotals, Histogram, Selection, WideSelection,
    histogram_spare_bytes,
};
use cutone_kernels::entry::count::{self, CountKernels};
use cutone_kernels::formula::number::Depth;

use super::Gpu;
use super::plan::count::{self as plan, CountPlan};
use crate::Result;
use crate::job::{Binning, Rules, Source};
use crate::runtime::{Access, Region, RegionMut, Scratch};

/// With more bins, clearing the counts in a launch of its own is faster than passing them through partial sums.
const MOST_SUMMED_BINS: u32 = 4096;

fn channel_bins<Rule: Copy>(
    rules: [Rule; MAX_CHANNELS],
    binning: &Binning<'_>,
) -> [ChannelBins<Rule>; MAX_CHANNELS] {
    std::array::from_fn(|channel| ChannelBins::new(rules[channel], binning.first_bin(channel) as u32))
}

impl Gpu<'_> {
    /// Overwrites `counts`, which has a row of all the bins for each frame.
    pub fn count(self, src: Source<'_>, binning: &Binning<'_>, counts: RegionMut<'_>) -> Result<()> {
        let bins = binning.total_bins() as u32;
        match (binning.rules, src.pixels.pixel_type.depth) {
            (Rules::Even(scales), depth) => {
                let channel_bins = channel_bins(scales, binning);
                let family = match depth {
                    Depth::U8 if binning.is_by_value(src.pixels.pixel_type) => {
                        return self.count_bytes(src, FromTotals::Counts, None, counts);
                    }
                    Depth::U8 => {
                        return self.count_bytes(
                            src,
                            FromTotals::EvenBins { bins, channel_bins },
                            None,
                            counts,
                        );
                    }
                    Depth::U16 => &count::EVEN_U16,
                    Depth::I16 => &count::EVEN_I16,
                    _ => unreachable!("{depth:?} is no HistEvenSample"),
                };
                self.count_wide(family, src, channel_bins, None, counts)
            }
            (Rules::Range(searches, table), depth) => {
                let channel_bins = channel_bins(searches, binning);
                let family = match depth {
                    Depth::U8 => {
                        let result = FromTotals::RangeBins { bins, channel_bins, table: table.address };
                        return self.count_bytes(src, result, Some(table), counts);
                    }
                    Depth::U16 => &count::RANGE_U16,
                    Depth::I16 => &count::RANGE_I16,
                    Depth::F32 => &count::RANGE_F32,
                    _ => unreachable!("{depth:?} is no HistRangeSample"),
                };
                self.count_wide(family, src, channel_bins, Some(table), counts)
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
        let parameters = |counting| ByteCounting { counting, dst: dst.plane(), result };
        let operands = [dst.write(), table.and_then(|table| table.read())];
        self.launch_counting(&count::BYTES, src, self.gathering(src, BYTE_VALUES), parameters, operands)
    }

    /// Selects among samples of 16 or 32 bits. `narrowed` is scratch, as [`WideSelection`] describes it.
    pub(super) fn select_wide(
        self,
        src: Source<'_>,
        selection: Selection,
        narrowed: RegionMut<'_>,
        dst: RegionMut<'_>,
    ) -> Result<()> {
        let highest = selection.depth.bytes() as u32 - 1;
        (0..=highest).rev().try_for_each(|byte| {
            let family = match (selection.depth, byte) {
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
            self.launch_counting(family, src, plan, parameters, [narrowed.write(), dst.write()])
        })
    }

    fn gathering(self, src: Source<'_>, slots_per_channel: u32) -> CountPlan {
        let slots = slots_per_channel * src.pixels.pixel_type.channels as u32;
        let plan = plan::gathering(self.properties, &src.pixels, src.count_mask.as_deref(), slots);
        if src.is_pooled { plan.pooled() } else { plan }
    }

    fn count_wide<Rule: Copy>(
        self,
        family: &CountKernels<Histogram<Rule>>,
        src: Source<'_>,
        channel_bins: [ChannelBins<Rule>; MAX_CHANNELS],
        table: Option<Region<'_>>,
        mut counts: RegionMut<'_>,
    ) -> Result<()> {
        let bins = counts.shape.width as u32;
        let staged_words =
            plan::staged_words(self.properties, table.map_or(0, |table| table.shape.width as u32));
        let plan = plan::plan(
            self.properties,
            &src.pixels,
            src.count_mask.as_deref(),
            bins,
            histogram_spare_bytes(staged_words),
        );
        let is_cleared = plan.counting.parts > 1 && bins > MOST_SUMMED_BINS;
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
            return self.launch_counting(family, src, plan, parameters, [counts.write(), table_access]);
        }
        let kernel = family.kernel(plan.counting.channels, mask.is_some());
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
        family: &CountKernels<P>,
        src: Source<'_>,
        CountPlan { grid, counting, .. }: CountPlan,
        parameters: impl FnOnce(Counting) -> P,
        [written, other]: [Option<Access<'_>>; 2],
    ) -> Result<()> {
        let mut scratch = Scratch::of(self.queue)?;
        let bytes = plan::partial_sum_bytes(self.properties, counting.counters.slots);
        let partial_sums = scratch.buffers.zeros.bytes(self.queue, bytes)?;
        let parameters = parameters(Counting { partial_sums: partial_sums.address, ..counting });
        let [pixels, mask] = [Some(src.pixels), src.count_mask].map(|input| input?.read());
        let kernel = family.kernel(counting.channels, mask.is_some());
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

//! Selections and histograms of samples of any depth.

use cutone_kernels::abi::MAX_CHANNELS;
use cutone_kernels::abi::count::{BYTE_VALUES, ChannelBins, Merging};
use cutone_kernels::abi::survey::{DIGIT_BITS, Searching, ValueCounting};
use cutone_kernels::entry::survey::{BINS, DIGITS, EXTREMES};
use cutone_kernels::formula::bins::{BinKind, ValueBins};
use cutone_kernels::formula::range::{Ends, Toned};
use cutone_kernels::formula::selection::{Goal, Selection};

use super::Gpu;
use super::plan::count::partial_sum_bytes;
use super::plan::survey as plan;
use crate::Result;
use crate::job::{Source, ToneRanges};
use crate::runtime::{Region, RegionMut, Scratch};

impl Gpu<'_> {
    /// Launches every pass that the samples could need. `progress` is scratch, as [`Searching`] describes it.
    pub(super) fn search(
        self,
        src: Source<'_>,
        selection: Selection,
        progress: RegionMut<'_>,
        dst: RegionMut<'_>,
    ) -> Result<()> {
        let (pixels, mut scratch) = (src.pixels.pixel_type, Scratch::of(self.queue)?);
        let mut pass = |rows_per_channel: Option<u32>, is_first: bool| {
            let slots = rows_per_channel.map(|rows| rows * pixels.channels as u32 * BYTE_VALUES);
            let (grid, columns, merging) = plan::pass(self.properties, src, slots);
            let sums = scratch
                .buffers
                .zeros
                .bytes(self.queue, partial_sum_bytes(self.properties, merging.counters.slots))?;
            let parameters = Searching {
                columns,
                merging: Merging { partial_sums: sums.address, ..merging },
                selection,
                progress: progress.plane(),
                dst: dst.plane(),
                result_bytes: dst.pixel_type.sample_bytes() as u32,
                is_first,
            };
            let operands = [
                progress.write(),
                dst.write(),
                sums.write(),
                src.pixels.read(),
                src.count_mask.and_then(Region::read),
            ];
            // SAFETY: the plan is for this source and mask and for this kernel. The partial sums are zero and as many as
            // its slots need, and `progress` and `dst` have a row for each frame, or one for all if those are pooled.
            unsafe {
                self.queue.launch(
                    if slots.is_some() { &DIGITS } else { &EXTREMES },
                    grid,
                    &parameters,
                    &operands,
                )
            }
        };
        pass(None, true)?;
        let is_shared = plan::pass(self.properties, src, None).2.contributors > 1;
        match selection.goal {
            Goal::Extremes => {}
            _ if !is_shared => pass(Some(selection.searches), false)?,
            _ => (0..8 * pixels.sample_bytes() as u32 / DIGIT_BITS)
                .try_for_each(|digit| pass(Some(if digit == 0 { 1 } else { selection.searches }), false))?,
        }
        if selection.goal == Goal::OwnRange { pass(None, false) } else { Ok(()) }
    }

    /// Overwrites `counts`. The `table` has the levels or the ranges.
    pub(super) fn count_values(
        self,
        src: Source<'_>,
        kind: BinKind,
        channel_bins: [ChannelBins<ValueBins>; MAX_CHANNELS],
        table: Option<Region<'_>>,
        mut counts: RegionMut<'_>,
    ) -> Result<()> {
        let (bins, pixels) = (counts.shape.width as u32, src.pixels.pixel_type);
        let (grid, columns, counters, windows) = plan::histogram(self.properties, src, bins);
        let ranges = ToneRanges {
            ends: Ends::in_rows(pixels.channels),
            rows: table.filter(|_| kind != BinKind::Levels),
            toned: Toned::new(pixels.channels, pixels.depth),
        };
        let parameters = ValueCounting {
            columns,
            counts: counts.plane(),
            ranges: ranges.described(),
            levels: table.map_or(0, |table| table.address),
            channel_bins,
            counters,
            bins,
            windows,
            kind,
        };
        let [pixels, mask, table] = [Some(src.pixels), src.count_mask, table].map(|input| input?.read());
        self.queue.rehearse(&BINS, &[pixels, mask, table])?;
        self.clear(counts.reborrow())?;
        // SAFETY: the plan is for this source and mask, `counts` has a row of all the bins for each frame, and the table
        // has what the kind of bins reads.
        unsafe { self.queue.launch(&BINS, grid, &parameters, &[counts.write(), pixels, mask, table]) }
    }
}

//! Selections and histograms of samples of any depth.

use cutone_kernels::abi::count::{BYTE_VALUES, ChannelBins, Merging};
use cutone_kernels::abi::survey::{DIGIT_BITS, ManySearches, Searching, ValueCounting};
use cutone_kernels::abi::{Grid, MAX_CHANNELS};
use cutone_kernels::entry::survey::{BINS, COUNT_MANY, DIGITS, EXTREMES, NARROW_MANY};
use cutone_kernels::formula::bins::{BinKind, ValueBins};
use cutone_kernels::formula::order::Order;
use cutone_kernels::formula::range::{Ends, Toned};
use cutone_kernels::formula::selection::{Goal, Progress, Selection};
use cutone_kernels::formula::tone::Percent;

use super::Gpu;
use super::plan::count::partial_sum_bytes;
use super::plan::survey as plan;
use crate::job::{Row, Source, Summary, ToneRanges, with_rows};
use crate::layout::PixelType;
use crate::runtime::{Buffers, Region, RegionMut, Scratch, Zeros};
use crate::{Rect, Result};

#[derive(Clone, Copy)]
enum Pass {
    FirstExtremes,
    /// With so many rows of slots for each channel.
    Digits {
        rows: u32,
        is_first: bool,
    },
    LastExtremes,
}

/// The most that a key has.
fn digits(src: Source<'_>) -> u32 {
    8 * src.pixels.pixel_type.sample_bytes() as u32 / DIGIT_BITS
}

impl Gpu<'_> {
    /// Launches every pass that the samples could need. `progress` is scratch, as [`Searching`] describes it.
    pub(super) fn search(
        self,
        src: Source<'_>,
        selection: Selection,
        progress: RegionMut<'_>,
        dst: RegionMut<'_>,
    ) -> Result<()> {
        let mut scratch = Scratch::of(self.queue)?;
        let mut pass =
            |kind| self.pass(src, (selection, kind), [&progress, &dst], &mut scratch.buffers.zeros);
        pass(Pass::FirstExtremes)?;
        let is_shared = plan::pass(self.properties, src, None).2.contributors > 1;
        match selection.goal {
            Goal::Extremes => {}
            _ if !is_shared => pass(Pass::Digits { rows: selection.searches, is_first: true })?,
            _ => (0..digits(src)).try_for_each(|digit| {
                pass(Pass::Digits {
                    rows: if digit == 0 { 1 } else { selection.searches },
                    is_first: digit == 0,
                })
            })?,
        }
        if selection.goal == Goal::OwnRange { pass(Pass::LastExtremes) } else { Ok(()) }
    }

    fn pass(
        self,
        src: Source<'_>,
        (selection, kind): (Selection, Pass),
        [progress, dst]: [&RegionMut<'_>; 2],
        zeros: &mut Zeros,
    ) -> Result<()> {
        let (kernel, rows) =
            if let Pass::Digits { rows, .. } = kind { (&DIGITS, Some(rows)) } else { (&EXTREMES, None) };
        let slots = rows.map(|rows| rows * src.pixels.pixel_type.channels as u32 * BYTE_VALUES);
        let (grid, columns, merging) = plan::pass(self.properties, src, slots);
        let sums = zeros.bytes(self.queue, partial_sum_bytes(self.properties, merging.counters.slots))?;
        let parameters = Searching {
            columns,
            merging: Merging { partial_sums: sums.address, ..merging },
            selection,
            progress: progress.plane(),
            dst: dst.plane(),
            result_bytes: dst.pixel_type.sample_bytes() as u32,
            rows: rows.unwrap_or(0),
            is_first: matches!(kind, Pass::FirstExtremes | Pass::Digits { is_first: true, .. }),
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
        unsafe { self.queue.launch(kernel, grid, &parameters, &operands) }
    }

    /// Percentiles that do not decrease, in as few passes as shared memory allows.
    pub(super) fn search_many(
        self,
        src: Source<'_>,
        percents: &[f64],
        mut dst: RegionMut<'_>,
        scratch: &mut Buffers,
    ) -> Result<()> {
        let PixelType { depth, channels } = src.pixels.pixel_type;
        let at_once = plan::most_searches(self.properties, channels).min(percents.len());
        let (_, first) =
            Summary::Percentiles(&percents[..1]).selections(depth).next().expect("there is a percent");
        let rows = [
            size_of::<Progress>(),
            at_once * ManySearches::SEARCH_BYTES as usize,
            4 * at_once * BYTE_VALUES as usize,
        ]
        .map(|bytes| Row(channels * bytes, PixelType::BYTES));
        let mut for_sums = Scratch::of(self.queue)?;
        with_rows(self.queue, scratch, dst.shape.frames, rows, |frames, [progress, searches, mut counts]| {
            let (src, mut dst) = (src.serving(frames.clone())?, dst.reborrow().frames(frames)?);
            self.pass(src, (first, Pass::FirstExtremes), [&progress, &dst], &mut for_sums.buffers.zeros)?;
            self.clear(counts.reborrow())?;
            for (x, percents) in (0..).step_by(at_once).zip(percents.chunks(at_once)) {
                let dst = dst.reborrow().crop(Rect::new(x, 0, percents.len(), 1))?;
                (0..digits(src)).try_for_each(|digit| {
                    self.digit_of_many(src, (percents, digit), [&progress, &searches, &counts, &dst])
                })?;
            }
            Ok(())
        })
    }

    fn digit_of_many(
        self,
        src: Source<'_>,
        (percents, digit): (&[f64], u32),
        rows: [&RegionMut<'_>; 4],
    ) -> Result<()> {
        let (PixelType { depth, channels }, len) = (src.pixels.pixel_type, percents.len() as u32);
        let slots = if digit == 0 { 1 } else { len } * channels as u32 * BYTE_VALUES;
        let (grid, columns, counters) = plan::many(self.properties, src, slots);
        let [progress, searches, counts, dst] = rows.map(|rows| rows.plane());
        let mut all = [[[[Percent::new(0.0); 4]; 4]; 4]; 2];
        let places = all.as_flattened_mut().as_flattened_mut().as_flattened_mut();
        places.iter_mut().zip(percents).for_each(|(place, &percent)| *place = Percent::new(percent));
        let parameters = ManySearches {
            columns,
            order: Order::of(depth),
            progress,
            searches,
            counts,
            dst,
            counters,
            len,
            percents: all,
            digit,
        };
        let [a, b, c, d] = rows.map(RegionMut::write);
        let operands = [a, b, c, d, src.pixels.read(), src.count_mask.and_then(Region::read)];
        let narrowing = Grid {
            blocks: [(rows[0].shape.frames * channels) as u32, 1, 1],
            threads: NARROW_MANY.max_threads,
            shared_bytes: ManySearches::PREFIX_BYTES,
        };
        // SAFETY: the plan is for this source and mask. Each of the `rows` has one for each frame, or one for all if those
        // are pooled, with room for these percents.
        unsafe {
            self.queue.launch(&COUNT_MANY, grid, &parameters, &operands)?;
            self.queue.launch(&NARROW_MANY, narrowing, &parameters, &operands)
        }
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

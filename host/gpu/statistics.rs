//! Tables and levels from histograms that have a bin for each value of their destination's format.

use cutone_kernels::abi::count::FromTotals;
use cutone_kernels::abi::statistics::{
    Histograms, OtsuMemory, PERCENTILES_PER_LAUNCH, Percentiles, Reduction, SCAN_BYTES, ToneTabling,
};
use cutone_kernels::abi::{Grid, Kernel, Plane};
use cutone_kernels::entry::statistics;
use cutone_kernels::formula::arithmetic::Linear;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::order::Order;
use cutone_kernels::formula::selection::{Goal, MOST_SELECTED, Progress, Selection};

use super::Gpu;
use crate::job::{Binning, Map, Row, SOURCE, Source, Summary, Target, with_rows};
use crate::layout::{Layout, PixelType};
use crate::runtime::{Buffers, Region, RegionMut};
use crate::{Rect, Result};

/// Up to so many percentiles are found sooner a selection at a time, of which each takes 55 microseconds of 4K floats on an H100.
const MOST_IN_TURN: usize = 16;

/// `pixel_type` is that of the tables or levels that are made of them.
fn histograms(counts: &Layout, pixel_type: PixelType) -> Histograms {
    Histograms {
        plane: counts.plane(),
        channels: pixel_type.channels as u32,
        sample_bytes: pixel_type.sample_bytes() as u32,
        count_bytes: counts.pixel_type.sample_bytes() as u32,
        flipped_bits: Order::of(pixel_type.depth).flipped_bits(),
    }
}

/// A block per histogram, with a thread per four bins as far as the kernel allows.
fn grid<P>(kernel: &Kernel<P>, counts: &Layout, pixel_type: PixelType) -> Grid {
    Grid {
        blocks: [(counts.shape.frames * pixel_type.channels) as u32, 1, 1],
        threads: kernel.max_threads.min(pixel_type.values() as u32 / 4),
        shared_bytes: SCAN_BYTES.max(OtsuMemory::BYTES),
    }
}

impl Gpu<'_> {
    /// Launches a kernel that reads `counts`, or without them, the counts that `dst` holds.
    fn reduce(
        self,
        kernel: &Kernel<Reduction>,
        counts: Option<Region<'_>>,
        pixel_type: PixelType,
        dst: RegionMut<'_>,
    ) -> Result<()> {
        let layout = counts.unwrap_or(dst.shared());
        let parameters = Reduction { counts: histograms(&layout, pixel_type), dst: dst.plane() };
        // SAFETY: the grid has a block for each histogram of `layout`, which has a bin for each value of the pixel
        // type, and `dst` has a row for each frame.
        unsafe {
            self.queue.launch(
                kernel,
                grid(kernel, &layout, pixel_type),
                &parameters,
                &[dst.write(), layout.read()],
            )
        }
    }

    /// Writes each frame's summary to its row of `dst`.
    pub fn summarise(
        self,
        src: Source<'_>,
        summary: Summary<'_>,
        mut dst: RegionMut<'_>,
        scratch: &mut Buffers,
    ) -> Result<()> {
        let pixels @ PixelType { depth, .. } = src.pixels.pixel_type;
        match summary {
            Summary::EqualizingTable { channels, is_pillow } if depth.bytes() == 1 => self.count_bytes(
                src,
                FromTotals::EqualizingTable { channels: channels as u32, is_pillow },
                None,
                dst,
            ),
            Summary::EqualizingTable { channels, .. } => {
                self.with_counts(src, dst, scratch, |mut counts, dst| {
                    self.accumulate(None, pixels, counts.reborrow())?;
                    self.tone_tables(counts.shared(), None, channels, dst)
                })
            }
            Summary::OtsuLevel => {
                self.with_counts(src, dst, scratch, |counts, dst| self.otsu(counts.shared(), dst))
            }
            Summary::Percentiles(percents)
                if percents.len() > MOST_SELECTED as usize && pixels.is_countable() =>
            {
                self.with_counts(src, dst, scratch, |counts, dst| {
                    self.percentiles(counts.shared(), summary, dst)
                })
            }
            Summary::Percentiles(percents) if percents.len() > MOST_IN_TURN => {
                self.search_many(src, percents, dst, scratch)
            }
            Summary::Percentiles(_) | Summary::ToneRange { .. } => {
                summary.selections(depth).try_for_each(|(x, selection)| {
                    let columns = Rect::new(x, 0, dst.shape.width - x, 1);
                    self.select(src, selection, dst.reborrow().crop(columns)?, scratch)
                })
            }
        }
    }

    pub fn otsu(self, counts: Region<'_>, levels: RegionMut<'_>) -> Result<()> {
        self.reduce(&statistics::OTSU, Some(counts), levels.pixel_type, levels)
    }

    /// [`otsu`](Self::otsu) of a caller's counts. `spare` has room for them in 32 bits.
    pub fn otsu_of_given(
        self,
        counts: Region<'_>,
        mut levels: RegionMut<'_>,
        spare: RegionMut<'_>,
    ) -> Result<()> {
        let (words, pixel_type) = (PixelType::new(Depth::U32, 1), levels.pixel_type);
        let mut spare = spare.retyped(words);
        // The quick kernel reads four counts of 32 bits at once.
        let is_narrow = counts.pixel_type.sample_bytes() == 4;
        let are_aligned = is_narrow && (counts.address | counts.plane().frame_stride).is_multiple_of(16);
        if !are_aligned {
            let target = Target {
                src: Some(if is_narrow { counts.retyped(words) } else { counts }),
                ..Target::in_place(spare.reborrow())
            };
            self.map(target, Map::new(Linear { alpha: [1.0f64; _], beta: [0.0; _] }, [SOURCE]))?;
        }
        self.otsu(if are_aligned { counts } else { spare.shared() }, levels.reborrow())?;
        self.reduce(&statistics::OTSU_OF_LARGE, Some(counts), pixel_type, levels)
    }

    fn select(
        self,
        src: Source<'_>,
        selection: Selection,
        mut dst: RegionMut<'_>,
        scratch: &mut Buffers,
    ) -> Result<()> {
        // A few depths have faster kernels of their own, for plain percentiles and for ranges of `f32`.
        let depth = selection.order.depth;
        let has_own_kernels = match selection.goal {
            Goal::Percentiles => true,
            Goal::Range => !dst.pixel_type.is_wide(),
            Goal::Extremes => !dst.pixel_type.is_wide() && depth == Depth::U8,
            Goal::OwnRange => false,
        } && matches!(depth, Depth::U8 | Depth::U16 | Depth::I16 | Depth::F32);
        if has_own_kernels && depth == Depth::U8 {
            return self.count_bytes(src, FromTotals::Selection(selection), None, dst);
        }
        let progress = Row(size_of::<Progress>() * dst.pixel_type.channels, PixelType::BYTES);
        with_rows(self.queue, scratch, dst.shape.frames, [progress], |frames, [progress]| {
            let (src, dst) = (src.serving(frames.clone())?, dst.reborrow().frames(frames)?);
            match has_own_kernels {
                true => self.select_wide(src, selection, progress, dst),
                false => self.search(src, selection, progress, dst),
            }
        })
    }

    /// Counts every value of a chunk of frames at a time, and hands `finish` those counts and their rows of `dst`.
    fn with_counts(
        self,
        src: Source<'_>,
        mut dst: RegionMut<'_>,
        scratch: &mut Buffers,
        finish: impl Fn(RegionMut<'_>, RegionMut<'_>) -> Result<()>,
    ) -> Result<()> {
        let pixel_type = src.pixels.pixel_type;
        with_rows(self.queue, scratch, dst.shape.frames, [Row::counts(pixel_type)], |frames, [mut counts]| {
            self.count(src.serving(frames.clone())?, &Binning::by_value(pixel_type), counts.reborrow())?;
            finish(counts, dst.reborrow().frames(frames)?)
        })
    }

    /// Writes the running totals of a caller's `counts`, in 64 bits. Without them, `totals` holds the counts and is overwritten.
    pub fn accumulate(
        self,
        counts: Option<Region<'_>>,
        pixel_type: PixelType,
        totals: RegionMut<'_>,
    ) -> Result<()> {
        let kernel = if counts.is_some() { &statistics::ACCUMULATE_GIVEN } else { &statistics::ACCUMULATE };
        self.reduce(kernel, counts, pixel_type, totals)
    }

    fn percentiles(self, counts: Region<'_>, summary: Summary<'_>, mut dst: RegionMut<'_>) -> Result<()> {
        const { assert!(PERCENTILES_PER_LAUNCH == MOST_SELECTED as usize) };
        let (kernel, pixel_type) = (&statistics::PERCENTILES, dst.pixel_type);
        for (x, Selection { percents, searches: len, .. }) in summary.selections(pixel_type.depth) {
            let dst = dst.reborrow().crop(Rect::new(x, 0, len as usize, 1))?;
            let parameters = Percentiles {
                counts: histograms(&counts, pixel_type),
                dst: dst.plane(),
                percents: percents[0],
                len,
            };
            // SAFETY: the grid has a block for each histogram of `counts`, and `dst` is cropped to the `len`
            // results that each writes.
            unsafe {
                self.queue.launch(
                    kernel,
                    grid(kernel, &counts, pixel_type),
                    &parameters,
                    &[dst.write(), counts.read()],
                )
            }?;
        }
        Ok(())
    }

    /// Tables that match the leading `channels` to a `reference`, or without one, equalise them. Both have running totals.
    pub fn tone_tables(
        self,
        totals: Region<'_>,
        reference: Option<Region<'_>>,
        channels: usize,
        tables: RegionMut<'_>,
    ) -> Result<()> {
        let (kernel, pixel_type) = (&statistics::TABLE, tables.pixel_type);
        let parameters = ToneTabling {
            totals: histograms(&totals, pixel_type),
            reference: reference.map_or(Plane::ABSENT, |reference| reference.plane()),
            reference_bytes: reference.map_or(0, |reference| reference.pixel_type.sample_bytes() as u32),
            table: tables.plane(),
            mapped_channels: channels as u32,
        };
        let (histograms, most) = (
            (totals.shape.frames * pixel_type.channels) as u32,
            pixel_type.values() as u32 / kernel.max_threads,
        );
        // To equalise, each thread starts with a search. So there are no more than fill the GPU.
        let filling =
            self.properties.multiprocessors * self.properties.threads_per_multiprocessor / kernel.max_threads;
        let blocks =
            [histograms, if reference.is_some() { most } else { (filling / histograms).clamp(1, most) }, 1];
        let grid = Grid { blocks, threads: kernel.max_threads, shared_bytes: 0 };
        // SAFETY: the grid has blocks for each histogram of `tables`, and the totals and the reference have a bin
        // for each entry.
        unsafe {
            self.queue.launch(
                kernel,
                grid,
                &parameters,
                &[tables.write(), totals.read(), reference.and_then(Region::read)],
            )
        }
    }
}

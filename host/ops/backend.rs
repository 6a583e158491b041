//! The steps that operations are made of, on whichever back end a stream has.

use std::sync::Arc;

use cutone_kernels::entry::map::Compiled;
use cutone_kernels::formula::bitwise::{Bits, Logic};
use cutone_kernels::formula::color::Conversion;
use cutone_kernels::formula::functor::WithNumber;

use crate::gpu::Gpu;
use crate::job::{
    Adjustment, Binning, Lighting, Map, Patch, PerFrameSettings, Previous, Regrouping, SOURCE, Source,
    Summary, Target, TileGrid, Tiles, ToneRanges,
};
use crate::layout::PixelType;
use crate::runtime::{Buffers, Constant, Queue, Region, RegionMut, Zeros};
use crate::{Error, Result, Shape, cpu};

#[derive(Clone, Copy)]
pub struct Backend<'a> {
    pub queue: &'a Arc<Queue>,
    /// `None` on the CPU.
    pub gpu: Option<Gpu<'a>>,
}

/// Makes a step on the GPU, or else its counterpart on the CPU, which cannot fail. Arguments after a semicolon
/// are for the GPU alone.
macro_rules! either {
    ($backend:ident, $on_gpu:ident, $on_cpu:path, $($argument:expr),* $(; $($extra:expr),*)?) => {
        match $backend.gpu {
            Some(gpu) => gpu.$on_gpu($($argument),* $($(, $extra)*)?),
            None => {
                $on_cpu($($argument),*);
                Ok(())
            }
        }
    };
}

impl Backend<'_> {
    pub fn check_device(self, name: &'static str, operand: Region<'_>) -> Result<()> {
        self.queue.context.check_owns(name, operand.context())
    }

    pub fn check_destination(self, dst: &RegionMut<'_>, shape: Shape, pixel_type: PixelType) -> Result<()> {
        self.check_device("destination", dst.shared())?;
        dst.pixel_type.check("destination", pixel_type)?;
        Error::check_shape("destination", shape, dst.shape)
    }

    /// Runs the `steps` of an operation on an image of this `shape`, keeping the CPU's threads awake between them.
    pub fn with_threads_awake(self, shape: Shape, steps: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        if self.gpu.is_some() { steps() } else { cpu::with_threads_awake(shape.area() * shape.frames, steps) }
    }

    pub fn map<F: Compiled<N>, const N: usize>(self, target: Target<'_>, map: Map<'_, F, N>) -> Result<()> {
        either!(self, map, cpu::map::map, target, map)
    }

    /// [`map`](Self::map) for a bitwise functor.
    pub fn map_bits<F: Compiled<N, Value = u64, Constants: Bits>, const N: usize>(
        self,
        target: Target<'_>,
        map: Map<'_, F, N>,
    ) -> Result<()> {
        either!(self, map, cpu::map::map_bits, target, map)
    }

    pub fn copy(self, target: Target<'_>) -> Result<()> {
        self.map_bits(target, Map::new(WithNumber { functor: Logic::OR, numbers: [0; _] }, [SOURCE]))
    }

    /// `tables` has a row of entries for each frame, or one for all. Samples beyond a row get its last entry.
    pub fn look_up(self, target: Target<'_>, tables: Region<'_>, texture: Option<u64>) -> Result<()> {
        either!(self, look_up, cpu::look_up::look_up, target, tables; texture)
    }

    /// `measured` is [scratch](Adjustment::measured).
    pub fn adjust(self, target: Target<'_>, job: &Adjustment<'_>, measured: RegionMut<'_>) -> Result<()> {
        either!(self, adjust, cpu::adjust::adjust, target, job, measured)
    }

    /// Overwrites `counts`, which has a row of all the bins for each frame.
    pub fn count(self, src: Source<'_>, binning: &Binning<'_>, counts: RegionMut<'_>) -> Result<()> {
        either!(self, count, cpu::count::count, src, binning, counts)
    }

    /// Running totals in 64 bits of a caller's `counts` of each value of `counted`, or else of what `totals` holds.
    pub fn accumulate(
        self,
        counts: Option<Region<'_>>,
        counted: PixelType,
        totals: RegionMut<'_>,
    ) -> Result<()> {
        either!(self, accumulate, cpu::statistics::accumulate, counts, counted, totals)
    }

    pub fn matching_tables(
        self,
        totals: Region<'_>,
        reference: Region<'_>,
        channels: usize,
        tables: RegionMut<'_>,
    ) -> Result<()> {
        let Some(gpu) = self.gpu else {
            cpu::statistics::matching_tables(totals, reference, channels, tables);
            return Ok(());
        };
        gpu.tone_tables(totals, Some(reference), channels, tables)
    }

    /// The level of each row of `counts`, which starts on 16 bytes.
    pub fn otsu(self, counts: Region<'_>, levels: RegionMut<'_>) -> Result<()> {
        either!(self, otsu, cpu::statistics::otsu, counts, levels)
    }

    /// The same for a caller's counts. `spare` has room for them in 32 bits.
    pub fn otsu_of_given(
        self,
        counts: Region<'_>,
        levels: RegionMut<'_>,
        spare: RegionMut<'_>,
    ) -> Result<()> {
        either!(self, otsu_of_given, cpu::statistics::otsu, counts, levels; spare)
    }

    /// Each frame of `dst` gets a row of statistics for each channel.
    pub fn measure(self, src: Source<'_>, dst: RegionMut<'_>) -> Result<()> {
        either!(self, measure, cpu::measure::measure, src, dst)
    }

    pub fn average(self, src: Region<'_>, dst: RegionMut<'_>) -> Result<()> {
        either!(self, average, cpu::measure::average, src, dst)
    }

    pub fn regroup(self, regrouping: Regrouping<'_>) -> Result<()> {
        either!(self, regroup, cpu::channels::regroup, regrouping)
    }

    pub fn recolor(
        self,
        target: Target<'_>,
        planes: usize,
        conversion: Conversion,
        is_blue_first: bool,
    ) -> Result<()> {
        either!(self, recolor, cpu::color::recolor, target, planes, conversion, is_blue_first)
    }

    /// Writes each frame's summary to its row of `dst`.
    pub fn summarise(
        self,
        src: Source<'_>,
        summary: Summary<'_>,
        dst: RegionMut<'_>,
        scratch: &mut Buffers,
    ) -> Result<()> {
        match self.gpu {
            Some(gpu) => gpu.summarise(src, summary, dst, scratch),
            None => cpu::statistics::summarise(self.queue, src, summary, dst, scratch),
        }
    }

    pub fn clahe(self, target: Target<'_>, tiles: &Tiles<'_>, scratch: &mut Buffers) -> Result<()> {
        match self.gpu {
            Some(gpu) => gpu.clahe(target, tiles, scratch),
            None => cpu::clahe::clahe(self.queue, target, tiles, scratch),
        }
    }
}

/// CLAHE in stages. Counts and tables are those of the whole scene.
impl Backend<'_> {
    /// Adds what `src` has of each tile.
    pub fn count_tiles(
        self,
        patch: &Patch<'_>,
        src: Region<'_>,
        counts: RegionMut<'_>,
        lab: &mut Constant,
    ) -> Result<()> {
        either!(self, count_tiles, cpu::stages::count_tiles, patch, src, counts; lab)
    }

    pub fn finish_tiles(
        self,
        scene: &TileGrid,
        per_frame: &PerFrameSettings<'_>,
        counts: Region<'_>,
        tables: RegionMut<'_>,
    ) -> Result<()> {
        either!(self, finish_tiles, cpu::stages::finish_tiles, scene, per_frame, counts, tables)
    }

    /// The two steps above at once. Later chunks of a batch must not allocate, so only a call that `is_alone` shares tiles.
    pub fn tile_tables(
        self,
        whole: &Patch<'_>,
        src: Region<'_>,
        tables: RegionMut<'_>,
        is_alone: bool,
        scratch: (&mut Zeros, &mut Constant),
    ) -> Result<()> {
        either!(self, tile_tables, cpu::stages::tile_tables, whole, src, tables; is_alone, scratch)
    }

    pub fn apply_tiles(
        self,
        patch: &Patch<'_>,
        target: Target<'_>,
        tables: Region<'_>,
        lab: &mut Constant,
    ) -> Result<()> {
        either!(self, apply_tiles, cpu::stages::apply_tiles, patch, target, tables; lab)
    }

    pub fn to_lightness(
        self,
        lighting: &Lighting<'_>,
        src: Region<'_>,
        lightness: RegionMut<'_>,
    ) -> Result<()> {
        either!(self, to_lightness, cpu::relight::to_lightness, lighting, src, lightness)
    }

    /// Gives the source's colours this `lightness`.
    pub fn with_lightness(
        self,
        lighting: &Lighting<'_>,
        target: Target<'_>,
        lightness: Region<'_>,
    ) -> Result<()> {
        either!(self, with_lightness, cpu::relight::with_lightness, lighting, target, lightness)
    }

    /// `followed` gets the previous range, and then the smoothed one of each frame.
    pub fn follow_ranges(
        self,
        own: &ToneRanges<'_>,
        previous: &Previous<'_>,
        followed: RegionMut<'_>,
    ) -> Result<()> {
        either!(self, follow_ranges, cpu::stages::follow_ranges, own, previous, followed)
    }

    /// Smooths each frame's `tables`, and leaves the last frame as the `previous` one.
    pub fn smooth_tables(
        self,
        scene: &TileGrid,
        followed: Region<'_>,
        previous: &mut Previous<'_>,
        tables: RegionMut<'_>,
    ) -> Result<()> {
        either!(self, smooth_tables, cpu::stages::smooth_tables, scene, followed, previous, tables)
    }
}

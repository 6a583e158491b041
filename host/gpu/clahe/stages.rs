//! The launches of CLAHE in stages.

use cutone_kernels::abi::Plane;
use cutone_kernels::abi::stages::{
    self as abi, Elements, Extent, Finishing, PatchPixels, TileApplying, TileCounting, TileTabling,
};
use cutone_kernels::entry::stages::{self, FINISH, StageKernels};
use cutone_kernels::formula::depth::Depth;

use super::super::plan::clahe::stages::{self as plan, Load, Sharing, TileCountPlan};
use super::{Gpu, lab_tables, limits};
use crate::Result;
use crate::job::{ColorSpace, Patch, PerFrameSettings, Target, TileGrid};
use crate::layout::Layout;
use crate::runtime::{Access, Constant, Region, RegionMut, Zeros};

pub fn family(scene: &TileGrid) -> &'static StageKernels {
    match scene.color {
        Some((ColorSpace::Lab, _)) => &stages::LAB,
        Some((ColorSpace::YCrCb, _)) => &stages::YCRCB,
        None if scene.is_continuous() => &stages::CONTINUOUS,
        None if scene.pixel_type.depth == Depth::U8 => &stages::U8,
        None => &stages::U16,
    }
}

/// A patch as the kernels take it.
pub fn describe(patch: &Patch<'_>, src: &Layout, dst: Option<&Layout>) -> abi::PatchLayout {
    let (planes, size) = (patch.scene.planes as u64, patch.size(src.shape));
    let elements = |image: &Layout| {
        let plane = image.plane();
        let channel_stride = if planes > 1 { plane.frame_stride } else { 1 };
        Elements { plane: Plane { frame_stride: plane.frame_stride * planes, ..plane }, channel_stride }
    };
    let extent = |side: usize| Extent {
        axis: patch.scene.axes[side],
        origin: patch.origin[side],
        size: size[side],
        filler: [0; 2],
    };
    abi::PatchLayout {
        src: elements(src),
        mask: Region::mask(patch.mask),
        dst: dst.map(elements).unwrap_or_default(),
        extents: [0, 1, 2].map(extent),
    }
}

fn tabling(scene: &TileGrid, per_frame: &PerFrameSettings<'_>, counts: Plane, tables: Plane) -> TileTabling {
    TileTabling {
        counts,
        tables,
        rule: scene.rule,
        clip_limit: per_frame.clip_limit,
        limits: limits(per_frame.limits),
        entry_bytes: scene.tables().1.sample_bytes() as u32,
    }
}

/// A patch or a list, ready for any stage.
pub struct Stages<'a> {
    pub gpu: Gpu<'a>,
    pub load: Load,
    pub per_frame: PerFrameSettings<'a>,
    pub patch: abi::PatchLayout,
    /// The source, the mask and the destination of a patch.
    pub images: [Option<Access<'a>>; 3],
    /// A list's patches, and the images that they describe.
    pub list: Option<(Region<'a>, &'a [Option<Access<'a>>])>,
    pub lab_tables: Option<Region<'a>>,
}

impl<'a> Stages<'a> {
    fn of_patch(
        gpu: Gpu<'a>,
        patch: &Patch<'a>,
        src: Region<'a>,
        dst: Option<&'a RegionMut<'_>>,
        lab: &'a mut Constant,
    ) -> Result<Self> {
        let (Patch { scene, per_frame, origin, mask }, size) = (*patch, patch.size(src.shape));
        let elements = size.iter().map(|&side| side as usize).product::<usize>() * scene.channels();
        let color_bytes = family(&scene).color_bytes;
        Ok(Self {
            gpu,
            load: Load { scene, origin, size, listed: None, elements, color_bytes },
            per_frame,
            patch: describe(patch, &src, dst.map(|dst| &**dst)),
            images: [src.read(), mask.and_then(Region::read), dst.and_then(RegionMut::write)],
            list: None,
            lab_tables: lab_tables(gpu, color_bytes, lab)?,
        })
    }

    fn pixels(&self, Sharing { first, covered, parts, elements_per_part, .. }: Sharing) -> PatchPixels {
        let scene = &self.load.scene;
        PatchPixels {
            patch: self.patch,
            list: self.list.map_or(0, |(patches, _)| patches.address),
            lab_tables: self.lab_tables.map_or(0, |tables| tables.address),
            ranges: self.per_frame.ranges_of(scene).described(),
            field: scene.field,
            depth: scene.pixel_type.depth,
            is_blue_first: scene.is_blue_first(),
            has_alpha: scene.pixel_type.channels * scene.planes == 4,
            element_bytes: (scene.pixel_type.pixel_bytes() / scene.channels()) as u32,
            channels: scene.channels() as u32,
            bins: scene.bins() as u32,
            first,
            covered,
            parts,
            elements_per_part,
        }
    }

    /// All operands but a list's images, with those of the stage itself.
    fn operands<'b>(&'b self, own: Option<Access<'b>>) -> [Option<Access<'b>>; 8] {
        let ([src, mask, dst], PerFrameSettings { limits, ranges, .. }) = (self.images, self.per_frame);
        let [patches, limits, ranges, lab_tables] =
            [self.list.map(|(patches, _)| patches), limits, ranges, self.lab_tables]
                .map(|region| region?.read());
        [dst, own, src, mask, patches, limits, ranges, lab_tables]
    }

    fn listed(&self) -> &[Option<Access<'a>>] {
        self.list.map_or(&[], |(_, images)| images)
    }

    /// Adds to the `result` if it `is_counts`, and else writes it as the tables.
    fn count(&self, plan: &TileCountPlan, result: &RegionMut<'_>, is_counts: bool) -> Result<()> {
        let (counts, tables) =
            if is_counts { (result.plane(), Plane::ABSENT) } else { (Plane::ABSENT, result.plane()) };
        let parameters = TileCounting {
            pixels: self.pixels(plan.sharing),
            tabling: tabling(&self.load.scene, &self.per_frame, counts, tables),
            counters: plan.counters,
            windows: plan.windows,
        };
        let (kernel, operands) = (&family(&self.load.scene).count, self.operands(result.write()));
        // SAFETY: the plan and the kernel are for this load, whose patches lie within the operands, and `result`
        // has the scene's counts or tables.
        unsafe {
            self.gpu.queue.launch_many(kernel, plan.sharing.grid, &parameters, &operands, self.listed())
        }
    }

    /// For a whole scene or list. Unless it `may_share` tiles, it allocates nothing after an earlier, larger call.
    pub fn make_tables(&self, tables: &RegionMut<'_>, may_share: bool, zeros: &mut Zeros) -> Result<()> {
        let (scene, plan) = (&self.load.scene, plan::count(self.gpu.properties, &self.load, may_share));
        if plan.has_whole_tiles() {
            return self.count(&plan, tables, false);
        }
        let (shape, words) = scene.counts();
        let counts = zeros.image(self.gpu.queue, (shape.with_frames(tables.shape.frames), words))?;
        // Once there are counts, nothing may keep them from being cleared.
        self.gpu.queue.rehearse(&FINISH, &[tables.write()])?;
        self.count(&plan, &counts, true)?;
        finish(
            self.gpu,
            scene,
            &self.per_frame,
            self.list.map(|(patches, _)| patches),
            counts.write(),
            tables,
        )
    }

    pub fn apply(&self, tables: Region<'_>, result: Depth) -> Result<()> {
        let (family, plan) =
            (family(&self.load.scene), plan::apply(self.gpu.properties, &self.load, &tables));
        let parameters = TileApplying {
            pixels: self.pixels(plan.sharing),
            tables: tables.plane(),
            cells_per_territory: plan.cells_per_territory,
            copies: plan.copies.unwrap_or(1),
            result,
            heeds_mask: !self.load.scene.rule.equalizes(),
        };
        let kernel = if plan.copies.is_some() { &family.apply_staged } else { &family.apply_direct };
        let operands = self.operands(tables.read());
        // SAFETY: the plan and the kernel are for this load, whose patches lie within the operands, and `tables`
        // are the scene's. In place, each thread uses only the elements that it then writes.
        unsafe {
            self.gpu.queue.launch_many(kernel, plan.sharing.grid, &parameters, &operands, self.listed())
        }
    }
}

/// `counts` that are to be written are left zero.
fn finish(
    gpu: Gpu<'_>,
    scene: &TileGrid,
    per_frame: &PerFrameSettings<'_>,
    list: Option<Region<'_>>,
    counts: Option<Access<'_>>,
    tables: &RegionMut<'_>,
) -> Result<()> {
    let counted = counts.map_or(Plane::ABSENT, |counts| counts.layout.plane());
    let parameters = Finishing {
        tabling: tabling(scene, per_frame, counted, tables.plane()),
        list: list.map_or(0, |patches| patches.address),
        area: scene.area() as u32,
        layers: tables.shape.frames as u32,
        channels: scene.channels() as u32,
        bins: scene.bins() as u32,
        clears: counts.is_some_and(|counts| counts.writes),
    };
    let operands =
        [tables.write(), counts, list.and_then(Region::read), per_frame.limits.and_then(Region::read)];
    // SAFETY: the counts and the tables are laid out for `scene`, and the grid covers their layers. A list has a
    // patch for each layer.
    unsafe { gpu.queue.launch(&FINISH, plan::finish(scene, tables.shape.frames), &parameters, &operands) }
}

impl Gpu<'_> {
    pub fn count_tiles(
        self,
        patch: &Patch<'_>,
        src: Region<'_>,
        counts: RegionMut<'_>,
        lab: &mut Constant,
    ) -> Result<()> {
        let stages = Stages::of_patch(self, patch, src, None, lab)?;
        stages.count(&plan::count(self.properties, &stages.load, true), &counts, true)
    }

    pub fn finish_tiles(
        self,
        scene: &TileGrid,
        per_frame: &PerFrameSettings<'_>,
        counts: Region<'_>,
        tables: RegionMut<'_>,
    ) -> Result<()> {
        finish(self, scene, per_frame, None, counts.read(), &tables)
    }

    pub fn tile_tables(
        self,
        whole: &Patch<'_>,
        src: Region<'_>,
        tables: RegionMut<'_>,
        may_share: bool,
        (zeros, lab): (&mut Zeros, &mut Constant),
    ) -> Result<()> {
        Stages::of_patch(self, whole, src, None, lab)?.make_tables(&tables, may_share, zeros)
    }

    pub fn apply_tiles(
        self,
        patch: &Patch<'_>,
        target: Target<'_>,
        tables: Region<'_>,
        lab: &mut Constant,
    ) -> Result<()> {
        Stages::of_patch(self, patch, target.src(), Some(&target.dst), lab)?
            .apply(tables, target.dst.pixel_type.depth)
    }
}

//! Pictures of different sizes, as the layers of one launch.

use cutone_kernels::abi::clahe::{Listed, SmallTiles};
use cutone_kernels::abi::{Plane, stages as abi};
use cutone_kernels::entry::clahe::{self, LISTED_BLEND, LISTED_TABLES};

use super::super::plan::clahe as plan;
use super::super::plan::clahe::stages::Load;
use super::stages::{Stages, describe, family};
use super::{Gpu, lab_tables, tiling};
use crate::job::{Patch, PerFrameSettings, Picture, Route, RouteInput, TileGrid, route};
use crate::layout::PixelType;
use crate::runtime::{Access, Buffers, Region, RegionMut, frame_chunks, packed_bytes};
use crate::{Result, Shape};

/// Some pictures of a list, ready for its kernels.
struct SentList<'a> {
    /// The layout of each picture, on the device.
    layouts: RegionMut<'a>,
    first: abi::PatchLayout,
    /// All that those layouts describe.
    images: Vec<Option<Access<'a>>>,
    /// Room for each picture's tables.
    tables: RegionMut<'a>,
}

impl<'a> SentList<'a> {
    /// The scratch for so many `pictures`: their tables and their layouts.
    fn room(largest: &TileGrid, pictures: usize) -> [(Shape, PixelType); 2] {
        let layouts = Shape::new(pictures * size_of::<abi::PatchLayout>(), 1);
        [largest.with_pictures(pictures).tables(), (layouts, PixelType::BYTES)]
    }

    fn new(
        gpu: Gpu<'_>,
        pictures: &'a [Picture<'_>],
        [tables, mut layouts]: [RegionMut<'a>; 2],
    ) -> Result<Self> {
        let described: Vec<_> = pictures.iter().map(describe_picture).collect();
        gpu.queue.send(bytemuck::cast_slice(&described), layouts.reborrow())?;
        let images = pictures.iter().flat_map(|Picture { target, mask, .. }| {
            [target.dst.write(), target.src.and_then(Region::read), mask.and_then(Region::read)]
        });
        Ok(Self { layouts, first: described[0], images: images.collect(), tables })
    }
}

fn describe_picture(Picture { scene, target, mask }: &Picture<'_>) -> abi::PatchLayout {
    let whole = Patch { scene: *scene, per_frame: PerFrameSettings::new(0.0), origin: [0; 3], mask: *mask };
    describe(&whole, &target.src(), Some(&target.dst))
}

impl Gpu<'_> {
    /// There is at least one picture. Launches are planned for the one with the largest tiles.
    pub fn enhance_list(
        self,
        pictures: &[Picture<'_>],
        per_frame: &PerFrameSettings<'_>,
        scratch: &mut Buffers,
    ) -> Result<()> {
        let scenes = pictures.iter().map(|picture| &picture.scene);
        let scene = scenes.clone().fold(&pictures[0].scene, |a, b| if b.area() > a.area() { b } else { a });
        let input = RouteInput::list(scene, scenes, pictures.iter().any(|picture| picture.mask.is_some()));
        let largest = Patch { scene: *scene, per_frame: *per_frame, origin: [0; 3], mask: None };
        match route(&input, Some(self.properties)) {
            Route::Listed => self.enhance_gray_list(pictures, &largest, scratch),
            _ => self.enhance_list_in_stages(pictures, &largest, scratch),
        }
    }

    fn enhance_list_in_stages(
        self,
        pictures: &[Picture<'_>],
        largest: &Patch<'_>,
        scratch: &mut Buffers,
    ) -> Result<()> {
        let (scene, result) = (largest.scene, pictures[0].target.dst.pixel_type.depth);
        let color_bytes = family(&scene).color_bytes;
        let lab_tables = lab_tables(self, color_bytes, &mut scratch.lab_tables)?;
        for chunk in frame_chunks(pictures.len(), packed_bytes([scene.tables(), scene.counts()])) {
            let (listed, is_all) = (&pictures[chunk.clone()], chunk.len() == pictures.len());
            let room = scratch.work.images(self.queue, SentList::room(&scene, listed.len()))?;
            let SentList { layouts, first, images, tables } = SentList::new(self, listed, room)?;
            let elements =
                listed.iter().map(|picture| picture.scene.shape().area()).sum::<usize>() * scene.channels();
            let size = scene.axes.map(|axis| axis.length);
            let stages = Stages {
                gpu: self,
                load: Load { scene, origin: [0; 3], size, listed: Some(listed.len()), elements, color_bytes },
                per_frame: largest.per_frame.serving(&chunk)?,
                patch: first,
                images: [None; 3],
                list: Some((layouts.shared(), &images)),
                lab_tables,
            };
            stages.make_tables(&tables, is_all, &mut scratch.zeros)?;
            stages.apply(tables.shared(), result)?;
        }
        Ok(())
    }

    fn enhance_gray_list(
        self,
        pictures: &[Picture<'_>],
        largest: &Patch<'_>,
        scratch: &mut Buffers,
    ) -> Result<()> {
        let room = scratch.work.images(self.queue, SentList::room(&largest.scene, pictures.len()))?;
        let SentList { layouts, images, tables, .. } = SentList::new(self, pictures, room)?;
        let (tiles, list, clip_limit) =
            (&largest.tiles(Route::Listed), layouts.shared(), largest.per_frame.clip_limit);
        let (format, tiling) = (clahe::U8.plain.format, tiling(tiles, pictures[0].target.src(), None));
        let plan::tables::SmallPlan { grid, threads_per_tile, prefetches } =
            plan::tables::listed(self.properties, tiles, pictures.len());
        let shared = SmallTiles {
            tiling,
            clipping: tiles.clipping,
            tables: tables.address,
            threads_per_tile,
            prefetches,
        };
        let parameters = Listed { shared, list: list.address, clip_limit };
        let operands = [tables.write(), list.read(), tiles.limits.and_then(Region::read)];
        // SAFETY: the list describes only `images`, which are gray bytes with one grid, and `tables` has a row for
        // each of their tiles.
        unsafe { self.queue.launch_many(&LISTED_TABLES, grid, &parameters, &operands, &images) }?;

        let extents = plan::blend::Extents::of_list(tiles, format, pictures);
        let plan = plan::blend::plan(self.properties, tiles, format, &extents);
        let shared = plan.parameters(tiling, tables.address, Plane::ABSENT);
        let (parameters, operands) =
            (Listed { shared, list: list.address, clip_limit }, [tables.shared().read(), list.read()]);
        // SAFETY: each block keeps within its own picture of the list, whose tables the launch above writes. In place,
        // each thread reads only the pixels that it then writes.
        unsafe { self.queue.launch_many(&LISTED_BLEND, plan.grid, &parameters, &operands, &images) }
    }
}

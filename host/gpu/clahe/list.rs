//! Pictures of different sizes, as the layers of one launch.

use cutone_kernels::abi::clahe::{Listed, SmallTiles};
use cutone_kernels::abi::{Plane, stages as abi};
use cutone_kernels::entry::clahe::{self, LISTED_BLEND, LISTED_TABLES};

use super::super::plan::clahe as plan;
use super::super::plan::clahe::stages::Load;
use super::stages::{Stages, describe, family};
use super::{Gpu, lab_tables, tiling};
use crate::job::{Patch, PerFrameSettings, Picture, TileGrid, Tiles};
use crate::layout::PixelType;
use crate::runtime::{Access, Buffers, Region, RegionMut, frame_chunks, packed_bytes};
use crate::{Result, Shape};

/// The stages give each picture as many blocks as it needs, which pays if one is larger than this many times the mean.
const MOST_OVER_MEAN: usize = 4;
/// They also count larger tiles faster.
const LARGEST_FUSED_TILE: usize = 1 << 15;

fn describe_picture(Picture { scene, target, mask }: &Picture<'_>) -> abi::PatchLayout {
    let whole = Patch { scene: *scene, per_frame: PerFrameSettings::new(0.0), origin: [0; 3], mask: *mask };
    describe(&whole, &target.src(), Some(&target.dst))
}

impl Gpu<'_> {
    /// There is at least one picture.
    pub fn enhance_list(
        self,
        pictures: &[Picture<'_>],
        per_frame: &PerFrameSettings<'_>,
        scratch: &mut Buffers,
    ) -> Result<()> {
        let largest =
            pictures.iter().fold(&pictures[0], |a, b| if b.scene.area() > a.scene.area() { b } else { a });
        let (scene, result) = (largest.scene, largest.target.dst.pixel_type.depth);
        let color_bytes = family(&scene).color_bytes;
        let lab_tables = lab_tables(self, color_bytes, &mut scratch.lab_tables)?;
        for chunk in frame_chunks(pictures.len(), packed_bytes([scene.tables(), scene.counts()])) {
            let (listed, is_all) = (&pictures[chunk.clone()], chunk.len() == pictures.len());
            let patches: Vec<abi::PatchLayout> = listed.iter().map(describe_picture).collect();
            // SAFETY: a patch is plain numbers without padding.
            let bytes =
                unsafe { std::slice::from_raw_parts(patches.as_ptr().cast::<u8>(), size_of_val(&*patches)) };
            let pieces =
                [scene.with_pictures(listed.len()).tables(), (Shape::new(bytes.len(), 1), PixelType::BYTES)];
            let [tables, mut list] = scratch.work.images(self.queue, pieces)?;
            self.queue.send(bytes, list.reborrow())?;

            let images: Vec<_> = listed
                .iter()
                .flat_map(|Picture { target, mask, .. }| {
                    [target.dst.write(), target.src.and_then(Region::read), mask.and_then(Region::read)]
                })
                .collect();
            let (per_frame, list) = (per_frame.serving(&chunk)?, (list.shared(), &images[..]));
            if let Some(tiles) = fused(listed, &scene, &per_frame).filter(|_| is_all) {
                return self.enhance_gray_list(listed, &tiles, per_frame.clip_limit, list, tables);
            }
            let elements =
                listed.iter().map(|picture| picture.scene.shape().area()).sum::<usize>() * scene.channels();
            let size = scene.axes.map(|axis| axis.length);
            let stages = Stages {
                gpu: self,
                load: Load { scene, origin: [0; 3], size, listed: Some(listed.len()), elements, color_bytes },
                per_frame,
                patch: patches[0],
                images: [None; 3],
                list: Some(list),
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
        tiles: &Tiles<'_>,
        clip_limit: f64,
        (list, images): (Region<'_>, &[Option<Access<'_>>]),
        tables: RegionMut<'_>,
    ) -> Result<()> {
        let (format, tiling) = (clahe::U8.format, tiling(tiles, pictures[0].target.src(), None));
        let plan::tables::SmallPlan { grid, threads_per_tile, prefetches } =
            plan::tables::listed(self.properties, tiles, pictures.len());
        let shared = SmallTiles {
            tiling,
            clipping: tiles.clipping,
            tables: tables.address,
            threads_per_tile,
            prefetches,
        };
        let (parameters, operands) = (
            Listed { shared, list: list.address, clip_limit },
            [tables.write(), list.read(), tiles.limits.and_then(Region::read)],
        );
        // SAFETY: see the back end's module.
        unsafe { self.queue.launch_many(&LISTED_TABLES, grid, &parameters, &operands, images) }?;

        let plan = plan::blend::plan(
            self.properties,
            tiles,
            format,
            &plan::blend::Extents::of_list(tiles, format, pictures),
        );
        let parameters = Listed {
            shared: plan.parameters(tiling, tables.address, Plane::ABSENT),
            list: list.address,
            clip_limit,
        };
        // SAFETY: the same. In place, each thread reads only the pixels that it then writes.
        unsafe {
            self.queue.launch_many(
                &LISTED_BLEND,
                plan.grid,
                &parameters,
                &[tables.shared().read(), list.read()],
                images,
            )
        }
    }
}

/// The tiles of the `largest` picture, if the pictures are plain bytes that are small and alike enough to share a plan.
fn fused<'a>(
    pictures: &[Picture<'_>],
    largest: &TileGrid,
    per_frame: &PerFrameSettings<'a>,
) -> Option<Tiles<'a>> {
    let tiles = Patch { scene: *largest, per_frame: *per_frame, origin: [0; 3], mask: None }.fused()?;
    let is_plain = |Picture { scene, mask, .. }: &Picture<'_>| {
        mask.is_none() && scene.axes.iter().all(|axis| axis.length < 1 << 16)
    };
    let areas: usize = pictures.iter().map(|picture| picture.scene.area()).sum();
    let are_alike =
        largest.area() <= LARGEST_FUSED_TILE && largest.area() * pictures.len() <= MOST_OVER_MEAN * areas;
    (tiles.has_plain_bytes(largest.pixel_type) && are_alike && pictures.iter().all(is_plain)).then_some(tiles)
}

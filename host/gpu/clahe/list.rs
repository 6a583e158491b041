//! Pictures of different sizes, as the layers of one launch.

use cutone_kernels::abi::stages as abi;

use super::super::plan::clahe::stages::Load;
use super::stages::{Stages, describe, family};
use super::{Gpu, lab_tables};
use crate::job::{Patch, Picture, Tuning};
use crate::layout::PixelType;
use crate::runtime::{Buffers, Region, frame_chunks, packed_bytes};
use crate::{Result, Shape};

fn describe_picture(Picture { scene, target, mask }: &Picture<'_>) -> abi::Patch {
    let whole = Patch { scene: *scene, tuning: Tuning::new(0.0), origin: [0; 3], mask: *mask };
    describe(&whole, &target.src(), Some(&target.dst))
}

impl Gpu<'_> {
    /// There is at least one picture.
    pub fn enhance_list(
        self,
        pictures: &[Picture<'_>],
        tuning: &Tuning<'_>,
        scratch: &mut Buffers,
    ) -> Result<()> {
        let largest =
            pictures.iter().fold(&pictures[0], |a, b| if b.scene.area() > a.scene.area() { b } else { a });
        let (scene, result) = (largest.scene, largest.target.dst.pixel_type.depth);
        let color_bytes = family(&scene).color_bytes;
        let lab_tables = lab_tables(self, color_bytes, &mut scratch.lab_tables)?;
        for chunk in frame_chunks(pictures.len(), packed_bytes([scene.tables(), scene.counts()])) {
            let (listed, is_all) = (&pictures[chunk.clone()], chunk.len() == pictures.len());
            let patches: Vec<abi::Patch> = listed.iter().map(describe_picture).collect();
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
            let elements =
                listed.iter().map(|picture| picture.scene.shape().area()).sum::<usize>() * scene.channels();
            let size = scene.axes.map(|axis| axis.length);
            let stages = Stages {
                gpu: self,
                load: Load { scene, origin: [0; 3], size, listed: Some(listed.len()), elements, color_bytes },
                tuning: tuning.serving(&chunk)?,
                patch: patches[0],
                images: [None; 3],
                list: Some((list.shared(), &images)),
                lab_tables,
            };
            stages.make_tables(&tables, is_all, &mut scratch.zeros)?;
            stages.apply(tables.shared(), result)?;
        }
        Ok(())
    }
}

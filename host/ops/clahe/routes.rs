//! Runs checked CLAHE of whole pictures by the route that [`route`] chooses.

use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::range::Ends;
use cutone_kernels::formula::video::Followed;

use super::plane::Staged;
use crate::job::{Patch, PerFrameSettings, Picture, Previous, Route, RouteInput, Target, route};
use crate::layout::PixelType;
use crate::ops::Backend;
use crate::runtime::{Buffers, frame_chunks, packed_bytes};
use crate::{Rect, Result, Shape};

/// There is at least one picture.
pub fn enhance_each(
    backend: Backend<'_>,
    pictures: Vec<Picture<'_>>,
    per_frame: &PerFrameSettings<'_>,
    scratch: &mut Buffers,
) -> Result<()> {
    let Picture { scene, target, .. } = &pictures[0];
    let first = Patch { scene: *scene, per_frame: *per_frame, origin: [0; 3], mask: None };
    if let Some(gpu) = backend.gpu.filter(|_| !first.has_plane(target.dst.pixel_type.depth)) {
        return gpu.enhance_list(&pictures, per_frame, scratch);
    }
    pictures.into_iter().enumerate().try_for_each(|(index, Picture { scene, target, mask })| {
        let whole = Patch { scene, per_frame: per_frame.serving(&(index..index + 1))?, origin: [0; 3], mask };
        enhance(backend, &whole, target, None, scratch)
    })
}

pub fn enhance(
    backend: Backend<'_>,
    whole: &Patch<'_>,
    target: Target<'_>,
    previous: Option<Previous<'_>>,
    scratch: &mut Buffers,
) -> Result<()> {
    if whole.scene.toned_channels == 0 && !whole.scene.is_continuous() {
        return backend.copy(target);
    }
    match route(&RouteInput::batch(&whole.scene, whole.mask.is_some()), backend.gpu.map(|gpu| gpu.properties))
    {
        Route::Stages => enhance_in_stages(backend, whole, target, previous, scratch),
        fused => backend.clahe(target, &whole.tiles(fused), scratch),
    }
}

fn enhance_in_stages(
    backend: Backend<'_>,
    whole: &Patch<'_>,
    mut target: Target<'_>,
    mut previous: Option<Previous<'_>>,
    scratch: &mut Buffers,
) -> Result<()> {
    let (scene, pictures) = (&whole.scene, whole.scene.axes[2].length as usize);
    let (one, result) = (scene.with_pictures(1), target.dst.pixel_type.depth);
    let bytes_per_picture = packed_bytes([one.tables(), one.counts(), whole.plane(one.shape(), result)]);
    // A volume's layers are blended with each other, so it is not cut.
    for chunk in frame_chunks(if scene.is_volume() { 1 } else { pictures }, bytes_per_picture) {
        let (chunk, mut part) =
            if scene.is_volume() { (0..pictures, *whole) } else { (chunk.clone(), whole.serving(&chunk)?) };
        let target = target.frames(chunk.start * scene.planes..chunk.end * scene.planes)?;
        let (channels, followed_rows) =
            (scene.channels(), if previous.is_some() { chunk.len() + 1 } else { 1 });
        let followed =
            (Shape::new(Followed::WORDS, 1).with_frames(followed_rows), PixelType::new(Depth::F64, channels));
        let [mut tables, mut followed, plane] = scratch
            .work
            .images(backend.queue, [part.scene.tables(), followed, part.plane(target.dst.shape, result)])?;
        if let Some(previous) = &previous {
            backend.follow_ranges(&part.per_frame.ranges_of(scene), previous, followed.reborrow())?;
            part.per_frame.ends = Ends::in_rows(channels);
            part.per_frame.ranges =
                Some(followed.shared().frames(1..followed_rows)?.crop(Rect::new(0, 0, 2, 1))?);
        }
        let staged = Staged::new(backend, part, target.src(), plane)?;
        let (aids, is_alone) = ((&mut scratch.zeros, &mut scratch.lab_tables), chunk.len() == pictures);
        backend.tile_tables(
            &staged.patch,
            staged.counted(target.src()),
            tables.reborrow(),
            is_alone,
            aids,
        )?;
        if let Some(previous) = &mut previous {
            backend.smooth_tables(&part.scene, followed.shared(), previous, tables.reborrow())?;
        }
        staged.apply(backend, target, tables.shared(), &mut scratch.lab_tables)?;
    }
    Ok(())
}

//! Runs checked CLAHE of whole pictures by the route that [`route`] chooses.

use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::mapping::Ends;

use crate::job::{Patch, PerFrameSettings, Picture, Previous, Route, RouteInput, Target, route};
use crate::layout::PixelType;
use crate::ops::Backend;
use crate::runtime::{Buffers, frame_chunks, packed_bytes};
use crate::{Result, Shape};

pub fn enhance_each(
    backend: Backend<'_>,
    pictures: Vec<Picture<'_>>,
    per_frame: &PerFrameSettings<'_>,
    scratch: &mut Buffers,
) -> Result<()> {
    if let Some(gpu) = backend.gpu {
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
    let one = scene.with_pictures(1);
    // A volume's layers are blended with each other, so it is not cut.
    let chunks = frame_chunks(
        if scene.is_volume() { 1 } else { pictures },
        packed_bytes([one.tables(), one.counts()]),
    );
    for chunk in chunks {
        let (chunk, mut part) =
            if scene.is_volume() { (0..pictures, *whole) } else { (chunk.clone(), whole.serving(&chunk)?) };
        let target = target.frames(chunk.start * scene.planes..chunk.end * scene.planes)?;
        let (channels, followed_rows) =
            (scene.channels(), if previous.is_some() { chunk.len() + 1 } else { 1 });
        let ranges = (Shape::new(2, 1).with_frames(followed_rows), PixelType::new(Depth::F32, channels));
        let [mut tables, mut followed] = scratch.work.images(backend.queue, [part.scene.tables(), ranges])?;
        if let Some(previous) = &previous {
            backend.follow_ranges(&part.per_frame, previous, followed.reborrow())?;
            part.per_frame.ends = Ends { numbers: [0.0; 2], columns: channels as u32 };
            part.per_frame.ranges = Some(followed.shared().frames(1..followed_rows)?);
        }
        let aids = (&mut scratch.zeros, &mut scratch.lab_tables);
        backend.tile_tables(&part, target.src(), tables.reborrow(), chunk.len() == pictures, aids)?;
        if let Some(previous) = &mut previous {
            backend.smooth_tables(&part.scene, followed.shared(), previous, tables.reborrow())?;
            previous.is_absent = false;
        }
        backend.apply_tiles(&part, target, tables.shared(), &mut scratch.lab_tables)?;
    }
    Ok(())
}

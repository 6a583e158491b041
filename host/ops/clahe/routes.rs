//! Runs checked CLAHE of whole pictures by the route that [`route`] chooses.

use std::array;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::range::Ends;
use cutone_kernels::formula::video::Followed;

use super::plane::Staged;
use crate::job::{
    Channels, Patch, PerFrameSettings, Picture, Previous, Regrouping, Route, RouteInput, Target, TileGrid,
    route,
};
use crate::layout::PixelType;
use crate::ops::Backend;
use crate::runtime::{Buffers, RegionMut, Scratch, frame_chunks, packed_bytes};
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
    let input = RouteInput::batch(&whole.scene, whole.mask.is_some()).video(previous.is_some());
    match route(&input, backend.gpu.map(|gpu| gpu.properties)) {
        staged @ (Route::Stages | Route::ContinuousTiles | Route::ContinuousFrames) => {
            enhance_in_stages((backend, staged), whole, target, previous, scratch)
        }
        Route::ByChannel => enhance_by_channel(backend, whole, target, scratch),
        fused => backend.clahe(target, &whole.tiles(fused), scratch),
    }
}

fn enhance_by_channel(
    backend: Backend<'_>,
    whole: &Patch<'_>,
    mut target: Target<'_>,
    scratch: &mut Buffers,
) -> Result<()> {
    let (shape, PixelType { depth, channels }) = (target.dst.shape, whole.scene.pixel_type);
    let (gray, mut for_planes) = (PixelType::new(depth, 1), Scratch::for_copies(backend.queue)?);
    let chunks = frame_chunks(shape.frames, packed_bytes([(shape.with_frames(channels), gray)]));
    // A short last chunk may need other scratch, so it is tried before anything is written.
    let rehearsal = chunks.clone().skip(1).last().map(|chunk| (chunk, false));
    for (chunk, is_written) in rehearsal.into_iter().chain(chunks.map(|chunk| (chunk, true))) {
        let (part, target) = (whole.serving(&chunk)?, target.frames(chunk.clone())?);
        let room =
            |channel| if channel < channels { shape.with_frames(chunk.len()) } else { Shape::new(1, 1) };
        let mut planes: [_; MAX_CHANNELS] =
            for_planes.buffers.work.images(backend.queue, array::from_fn(|channel| (room(channel), gray)))?;
        let planes = &mut planes[..channels];
        backend.split(target.src(), planes.iter_mut().map(RegionMut::reborrow))?;
        let part = Patch { scene: TileGrid { pixel_type: gray, toned_channels: 1, ..part.scene }, ..part };
        for plane in planes.iter_mut().take(whole.scene.toned_channels) {
            enhance(backend, &part, Target::in_place(plane.reborrow()), None, scratch)?;
        }
        if is_written {
            let src = Channels::separate(planes.iter().map(RegionMut::shared));
            backend.regroup(Regrouping::copying(Some(src), Channels::interleaved(target.dst)))?;
        }
    }
    Ok(())
}

fn enhance_in_stages(
    (backend, route): (Backend<'_>, Route),
    whole: &Patch<'_>,
    mut target: Target<'_>,
    mut previous: Option<Previous<'_>>,
    scratch: &mut Buffers,
) -> Result<()> {
    let (scene, pictures) = (&whole.scene, whole.scene.axes[2].length as usize);
    let (one, result) = (scene.with_pictures(1), target.dst.pixel_type.depth);
    // Whole frames keep their tables on the chip.
    let in_frames = backend.gpu.filter(|_| route == Route::ContinuousFrames);
    let kept = |rows| if in_frames.is_some() { (Shape::new(1, 1), PixelType::WORDS) } else { rows };
    let bytes_per_picture =
        packed_bytes([kept(one.tables()), kept(one.counts()), whole.plane(one.shape(), result)]);
    // A volume's layers are blended with each other, so it is not cut.
    for chunk in frame_chunks(if scene.is_volume() { 1 } else { pictures }, bytes_per_picture) {
        let (chunk, mut part) =
            if scene.is_volume() { (0..pictures, *whole) } else { (chunk.clone(), whole.serving(&chunk)?) };
        let target = target.frames(chunk.start * scene.planes..chunk.end * scene.planes)?;
        let (channels, followed_rows) =
            (scene.channels(), if previous.is_some() { chunk.len() + 1 } else { 1 });
        let followed =
            (Shape::new(Followed::WORDS, 1).with_frames(followed_rows), PixelType::new(Depth::F64, channels));
        let [mut tables, mut followed, plane] = scratch.work.images(
            backend.queue,
            [kept(part.scene.tables()), followed, part.plane(target.dst.shape, result)],
        )?;
        if let Some(previous) = &previous {
            backend.follow_ranges(&part.per_frame.ranges_of(scene), previous, followed.reborrow())?;
            part.per_frame.ends = Ends::in_rows(channels);
            part.per_frame.ranges =
                Some(followed.shared().frames(1..followed_rows)?.crop(Rect::new(0, 0, 2, 1))?);
        }
        let staged = Staged::new(backend, part, target.src(), plane)?;
        if let Some(gpu) = in_frames {
            staged.map(backend, target, |patch, target| gpu.continuous_frames(patch, target))?;
            continue;
        }
        let (aids, is_alone) = ((&mut scratch.zeros, &mut scratch.lab_tables), chunk.len() == pictures);
        let counted = staged.counted(target.src());
        match backend.gpu.filter(|_| route == Route::ContinuousTiles) {
            Some(gpu) => gpu.continuous_tiles(&staged.patch, counted, tables.reborrow()),
            None => backend.tile_tables(&staged.patch, counted, tables.reborrow(), is_alone, aids),
        }?;
        if let Some(previous) = &mut previous {
            backend.smooth_tables(&part.scene, followed.shared(), previous, tables.reborrow())?;
        }
        staged.apply(backend, target, tables.shared(), &mut scratch.lab_tables)?;
    }
    Ok(())
}

//! CLAHE of whole pictures: a batch, a volume or a list.

use std::iter::once;

use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::mapping::Ends;

use super::ClaheRule;
use super::tuning::Pending;
use crate::job::{Patch, Picture, Previous, Scene, Target};
use crate::layout::PixelType;
use crate::ops::{AutoRange, Backend, Call, Operation, list};
use crate::runtime::{Buffers, Region, Scratch, frame_chunks, packed_bytes};
use crate::{Error, Result, Shape};

/// [`Stream::clahe_with`](crate::Stream::clahe_with), with a result of this `depth`. By its rule it is also
/// [`clahe`](crate::Stream::clahe), [`clahe_color`](crate::Stream::clahe_color) and
/// [`clahe_continuous`](crate::Stream::clahe_continuous).
pub fn clahe<'a>(rule: impl Into<ClaheRule<'a>>, depth: Depth) -> impl Operation {
    Enhancement { rule: rule.into(), depth }
}

struct Enhancement<'a> {
    rule: ClaheRule<'a>,
    depth: Depth,
}

impl Operation for Enhancement<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        Batch::checked(&self.rule, self.depth, call)?.enhance(None)
    }

    fn run_each(&self, calls: Vec<Call<'_>>) -> Result<()> {
        let Some(&Call { backend, pixel_type, shape, .. }) = calls.first() else { return Ok(()) };
        let (first, pending) =
            (self.rule.scene(shape, pixel_type)?, self.rule.pending(backend, pixel_type, calls.len())?);
        if self.rule.volume().is_some() || pending.own_range.as_ref().is_some_and(AutoRange::get_joint_frames)
        {
            return Err(Error::Unsupported { what: "a volume or a joint range in a list" });
        }
        let scene =
            |shape| pending.check_source(pixel_type, shape).and_then(|()| self.rule.scene(shape, pixel_type));
        let pictures = list::pictures(calls, first.result(self.depth)?, scene)?;
        let all = Shape::new(pictures.iter().map(|picture| picture.scene.shape().area()).sum(), 1);
        backend
            .in_stages(all, || enhance_list(backend, pictures, &pending))
            .map_err(|error| first.explain(error))
    }
}

fn enhance_list(backend: Backend<'_>, pictures: Vec<Picture<'_>>, pending: &Pending<'_>) -> Result<()> {
    let (mut scratch, mut spare) = (Scratch::of(backend.queue)?, None);
    let sources = pictures.iter().map(|picture| (picture.target.src(), picture.mask));
    let tuning = pending.settle(backend, sources, &mut scratch.buffers, &mut spare)?;
    if let Some(gpu) = backend.gpu {
        return gpu.enhance_list(&pictures, &tuning, &mut scratch.buffers);
    }
    pictures.into_iter().enumerate().try_for_each(|(index, Picture { scene, target, mask })| {
        let whole = Patch { scene, tuning: tuning.serving(&(index..index + 1))?, origin: [0; 3], mask };
        enhance(backend, &whole, target, None, &mut scratch.buffers)
    })
}

/// A call that has passed its checks.
pub(super) struct Batch<'a> {
    pub backend: Backend<'a>,
    pub scene: Scene,
    pending: Pending<'a>,
    target: Target<'a>,
    mask: Option<Region<'a>>,
}

impl<'a> Batch<'a> {
    pub fn checked(rule: &'a ClaheRule<'_>, depth: Depth, mut call: Call<'a>) -> Result<Self> {
        let Call { backend, pixel_type, shape, .. } = call;
        let scene = rule.scene(shape, pixel_type)?;
        let (pictures, result) = (shape.frames / scene.planes, scene.result(depth)?);
        let (pending, mask) = (rule.pending(backend, pixel_type, pictures)?, call.take_mask(pictures)?);
        pending.check_source(pixel_type, shape)?;
        call.check_countable()?;
        Ok(Self { backend, scene, pending, target: call.target(result)?, mask })
    }

    /// The frames of a video follow the `previous` one.
    pub fn enhance(self, previous: Option<Previous<'_>>) -> Result<()> {
        let Self { backend, scene, pending, target, mask } = self;
        let steps = || {
            // The first set is the one that every other operation uses, and may be large already.
            let (mut scratch, mut spare) = (Scratch::of(backend.queue)?, None);
            let tuning =
                pending.settle(backend, once((target.src(), mask)), &mut scratch.buffers, &mut spare)?;
            enhance(
                backend,
                &Patch { scene, tuning, origin: [0; 3], mask },
                target,
                previous,
                &mut scratch.buffers,
            )
        };
        backend.in_stages(scene.shape(), steps).map_err(|error| scene.explain(error))
    }
}

fn enhance(
    backend: Backend<'_>,
    whole: &Patch<'_>,
    mut target: Target<'_>,
    mut previous: Option<Previous<'_>>,
    scratch: &mut Buffers,
) -> Result<()> {
    if let Some(tiles) = whole.fused().filter(|tiles| backend.can_fuse(tiles, whole.scene.pixel_type)) {
        return backend.clahe(target, &tiles, scratch);
    }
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
            backend.follow_ranges(&part.tuning, previous, followed.reborrow())?;
            part.tuning.ends = Ends { numbers: [0.0; 2], columns: channels as u32 };
            part.tuning.ranges = Some(followed.shared().frames(1..followed_rows)?);
        }
        let aids = (&mut scratch.zeros, &mut scratch.lab_tables);
        backend.tile_tables(&part, target.src(), tables.reborrow(), chunk.len() == pictures, aids)?;
        if let Some(previous) = &mut previous {
            backend.follow_tables(&part.scene, followed.shared(), previous, tables.reborrow())?;
            previous.is_absent = false;
        }
        backend.apply_tiles(&part, target, tables.shared(), &mut scratch.lab_tables)?;
    }
    Ok(())
}

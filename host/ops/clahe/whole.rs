//! CLAHE of whole pictures: a batch, a volume or a list.

use std::iter::once;

use cutone_kernels::formula::depth::Depth;

use super::ClaheRule;
use super::per_frame::Pending;
use super::routes::{enhance, enhance_each};
use crate::job::{Patch, Picture, Previous, Target, TileGrid};
use crate::ops::{AutoRange, Backend, Call, Operation, list};
use crate::runtime::{Region, Scratch};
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
            .with_threads_awake(all, || enhance_list(backend, pictures, &pending))
            .map_err(|error| first.explain(error))
    }
}

fn enhance_list(backend: Backend<'_>, pictures: Vec<Picture<'_>>, pending: &Pending<'_>) -> Result<()> {
    let (mut scratch, mut spare) = (Scratch::of(backend.queue)?, None);
    let sources = pictures.iter().map(|picture| (picture.target.src(), picture.mask));
    let per_frame = pending.compute_now(backend, sources, &mut scratch.buffers, &mut spare)?;
    enhance_each(backend, pictures, &per_frame, &mut scratch.buffers)
}

/// A call that has passed its checks.
pub(super) struct Batch<'a> {
    pub backend: Backend<'a>,
    pub scene: TileGrid,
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
            let per_frame =
                pending.compute_now(backend, once((target.src(), mask)), &mut scratch.buffers, &mut spare)?;
            enhance(
                backend,
                &Patch { scene, per_frame, origin: [0; 3], mask },
                target,
                previous,
                &mut scratch.buffers,
            )
        };
        backend.with_threads_awake(scene.shape(), steps).map_err(|error| scene.explain(error))
    }
}

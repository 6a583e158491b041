//! CLAHE of whole pictures: a batch, a volume or a list.

use std::iter::once;

use cutone_kernels::formula::depth::Depth;

use super::per_frame::Pending;
use super::routes::{enhance, enhance_each};
use super::rule::ClaheRule;
use crate::array::Role;
use crate::job::{Patch, Picture, Previous, TileGrid};
use crate::ops::Method;
use crate::ops::list::Calls;
use crate::ops::{Backend, Call, ChannelUse, Form, Operation, Outline, Reach, Subject, list};
use crate::runtime::Scratch;
use crate::{Error, Result, Shape};

/// [`Stream::clahe_with`](crate::Stream::clahe_with), with a result of this `depth`. By its rule it is also
/// [`clahe`](crate::Stream::clahe), [`clahe_color`](crate::Stream::clahe_color) and
/// [`clahe_continuous`](crate::Stream::clahe_continuous).
pub fn clahe<'a>(rule: impl Into<ClaheRule<'a>>, depth: impl Into<Option<Depth>>) -> impl Operation {
    Enhancement { rule: rule.into(), depth: depth.into() }
}

struct Enhancement<'a> {
    rule: ClaheRule<'a>,
    depth: Option<Depth>,
}

impl Operation for Enhancement<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        self.rule.outline(src, self.depth)
    }

    fn method(&self, _: &Subject<'_>) -> Method<'_> {
        Method::Clahe(&self.rule)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        self.rule.enhance(call, None)
    }

    fn run_each(&self, calls: Calls<'_, '_>) -> Result<()> {
        let mut calls = calls.peekable();
        let Some(call) = calls.peek() else { return Ok(()) };
        let (backend, first, pending) = (call.backend, self.rule.whole_scene(call)?, self.rule.pending(call));
        let pictures = list::pictures(calls, |call| self.rule.whole_scene(call))?;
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

impl ClaheRule<'_> {
    /// Whether the pictures of a batch are the slices of a volume, for want of an axis of slices.
    pub(super) fn joins_as_volume(&self, src: &Subject<'_>) -> Result<bool> {
        match (self.volume(), src.axes(Role::Slice), src.axes(Role::Picture)) {
            (None, ..) | (_, Some(1), _) => Ok(false),
            (_, _, None | Some(1)) => Ok(true),
            _ => Err(Error::InvalidAxes {
                reason:
                    "a grid of three numbers needs a volume: name its slices D or Z in the layout, as in DHW"
                        .into(),
            }),
        }
    }

    pub(super) fn outline(&self, src: &Subject<'_>, depth: Option<Depth>) -> Result<Outline<'_>> {
        let (is_volume, own_range) = (self.volume().is_some(), self.own_range());
        let joins_range = own_range.is_some_and(|own| own.get_joint_frames());
        if src.entry.is_some() && (is_volume || joins_range) {
            return Err(Error::Unsupported { what: "a volume or a joint range in a list" });
        }
        let joins_as_volume = self.joins_as_volume(src)?;
        if is_volume && joins_range && !joins_as_volume && src.pictures > 1 {
            return Err(Error::Unsupported { what: "a joint range for several volumes" });
        }
        let frames = if src.array.is_some() && !joins_as_volume { src.slices() } else { src.shape.frames };
        let scene = self.scene(src.shape.with_frames(frames), src.pixel_type)?;
        let toned_channels = src.toned_channels(self.keep_alpha());
        let mut outline = TileGrid { toned_channels, ..scene }.outline(src, depth)?;
        let pictures = if src.entry.is_some() { src.pictures } else { src.pictures / scene.planes };
        outline.operands = self.operands(src.pixel_type, if joins_as_volume { 1 } else { pictures })?;
        (outline.joins_pictures, outline.takes_lists) = (joins_as_volume || joins_range, true);
        if let Some(own) = own_range {
            let own = own.clone().joint_channels(own.get_joint_channels() || scene.color.is_some());
            match own
                .joint_frames(outline.joins_pictures)
                .outline(src, toned_channels, outline.result, Form::Image)?
                .channels
            {
                ChannelUse::Joined(2..) => outline.channels = ChannelUse::Interleaved,
                channels => outline = outline.apart_if(channels == ChannelUse::Apart),
            }
        }
        if is_volume || joins_range || (own_range.is_some() && src.slices() > 1) {
            outline.reach = Reach::Stack;
        }
        src.check_counted("pixels in a frame to count", src.shape.area()).map(|()| outline)
    }

    pub(super) fn whole_scene(&self, call: &Call<'_>) -> Result<TileGrid> {
        let shape = call.shape();
        self.scene_of(call, shape.with_frames(shape.frames / call.planes[0] * self.planes()))
    }

    /// The frames of a video follow the `previous` one.
    pub(super) fn enhance(&self, call: Call<'_>, previous: Option<Previous<'_>>) -> Result<()> {
        let (scene, mut pending) = (self.whole_scene(&call)?, self.pending(&call));
        if let Some((search, _)) = &mut pending.own_range {
            // A video must tell a blank frame from others.
            search.falls_back = previous.is_none();
        }
        let Call { backend, target, count_mask: mask, .. } = call;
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

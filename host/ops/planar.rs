//! Between interleaved images and the planes of a tensor.

use cutone_kernels::formula::depth::{Depth, Depths};

use super::channels::{picking, regroup};
use super::depths::CONVERT;
use super::{Call, ChannelUse, Form, Operation, Outline, Planar, Subject};
use crate::layout::{Layout, PixelType};
use crate::pixel_type::check_channel_count;
use crate::{Error, Result};

const TENSOR_DEPTHS: Depths = Depths::HALVES.and(Depths::of(&[Depth::F32]));
const PICTURE_DEPTHS: Depths = Depths::of(&[Depth::U8, Depth::U16, Depth::F32]);

/// [`Stream::to_planar`](crate::Stream::to_planar), with a result of this `depth` like
/// [`Tensor::planes`](crate::Tensor::planes). Samples of any depth can also stay as they are.
pub fn to_planar(settings: Planar, depth: impl Into<Option<Depth>>) -> impl Operation {
    Replaning { direction: Direction::ToPlanes, settings, depth: depth.into() }
}

/// [`Stream::from_planar`](crate::Stream::from_planar), with a result of this `depth`. Samples of any depth can also stay
/// as they are.
///
/// In an image so many `channels` follow each other as frames. An array has its own number, and by default the layout
/// `...CHW`.
pub fn from_planar(
    channels: impl Into<Option<usize>>,
    settings: Planar,
    depth: impl Into<Option<Depth>>,
) -> impl Operation {
    Replaning { direction: Direction::FromPlanes(channels.into()), settings, depth: depth.into() }
}

/// Refuses planes that are not whole pictures of so many `channels`, and returns their number.
pub fn pictures_in(planes: &Layout, channels: usize) -> Result<usize> {
    check_channel_count(channels)?;
    planes.pixel_type.check("image of planes", PixelType::new(planes.pixel_type.depth, 1))?;
    let frames = planes.shape.frames;
    Error::check_length("planes for whole pictures", frames.next_multiple_of(channels), frames)?;
    Ok(frames / channels)
}

#[derive(Clone, Copy)]
enum Direction {
    ToPlanes,
    FromPlanes(Option<usize>),
}

struct Replaning {
    direction: Direction,
    settings: Planar,
    depth: Option<Depth>,
}

/// The channels of a source of planes, of which the caller has `named` so many.
fn planes_in(src: &Subject<'_>, named: Option<usize>) -> Result<usize> {
    if src.array.is_some() {
        let channels = src.pixel_type.channels;
        return Error::check_length("planes", named.unwrap_or(channels), channels).map(|()| channels);
    }
    let channels = named.ok_or(Error::Unsupported { what: "an image of planes without their number" })?;
    pictures_in(&Layout::packed(src.shape, src.pixel_type)?, channels).map(|_| channels)
}

impl Operation for Replaning {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        // Each end comes with the depths that have a kernel.
        let (channels, form, usual, [from, to]) = match self.direction {
            Direction::ToPlanes => {
                (src.pixel_type.channels, Form::Planar, Depth::F32, [PICTURE_DEPTHS, TENSOR_DEPTHS])
            }
            Direction::FromPlanes(named) => {
                (planes_in(src, named)?, Form::Interleaved, Depth::U8, [TENSOR_DEPTHS, PICTURE_DEPTHS])
            }
        };
        let (lines, depth) = (self.settings.lines(channels)?, src.result_or(self.depth, usual).depth);
        let mut outline = picking(src, channels, lines.iter().map(|line| line.pick), form)?;
        outline.result.depth = depth;
        outline.planes = if form == Form::Planar { [1, lines.len()] } else { [channels, 1] };
        outline.is_copy = depth == src.pixel_type.depth && lines.iter().all(|line| line.is_identity());
        if !outline.is_copy {
            src.check_depth(from, CONVERT)?;
            PixelType::new(depth, outline.result.channels / outline.planes[1]).check_depth("result", to)?;
        }
        if outline.channels == ChannelUse::Alike && lines.iter().any(|line| line.numbers != lines[0].numbers)
        {
            outline.channels = ChannelUse::Apart;
        }
        Ok(outline)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let lines = self.settings.lines(call.all_channels)?;
        let is_copy =
            call.pixel_type().depth == call.result().depth && lines.iter().all(|line| line.is_identity());
        regroup(call, |channel| lines[channel].pick, (!is_copy).then_some(&|channel| lines[channel].numbers))
    }

    fn usual_layout(&self) -> Option<&str> {
        matches!(self.direction, Direction::FromPlanes(_)).then_some("...CHW")
    }
}

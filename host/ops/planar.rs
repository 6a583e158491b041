//! Between interleaved images and the planes of a tensor.

use cutone_kernels::formula::arithmetic::Linear;
use cutone_kernels::formula::depth::{Depth, Depths};

use super::depths::ENTRY_DEPTHS;
use super::{Call, Operation, Planar};
use crate::job::{Channels, Regrouping};
use crate::layout::{Layout, PixelType};
use crate::pixel_type::check_channel_count;
use crate::{Error, Result};

const TENSOR_DEPTHS: Depths = Depths::of(&[Depth::F32, Depth::F16]);

/// [`Stream::to_planar`](crate::Stream::to_planar), with a result of this `depth` like
/// [`Tensor::planes`](crate::Tensor::planes). Samples of any depth can also stay as they are.
pub fn to_planar(settings: Planar, depth: Depth) -> impl Operation {
    ToPlanar { settings, depth }
}

/// [`Stream::from_planar`](crate::Stream::from_planar) of a source in which so many `channels` follow each other as
/// frames, with a result of this `depth`. Samples of any depth can also stay as they are.
pub fn from_planar(channels: usize, settings: Planar, depth: Depth) -> impl Operation {
    FromPlanar { channels, settings, depth }
}

/// Refuses planes that are not whole pictures of so many `channels`, and returns their number.
pub fn pictures_in(planes: &Layout, channels: usize) -> Result<usize> {
    check_channel_count(channels)?;
    planes.pixel_type.check("image of planes", PixelType::new(planes.pixel_type.depth, 1))?;
    let frames = planes.shape.frames;
    Error::check_length("planes for whole pictures", frames.next_multiple_of(channels), frames)?;
    Ok(frames / channels)
}

/// The line that samples go through, unless they stay as they are. Each end comes with the depths that have a kernel.
fn line(
    linear: Linear<f32>,
    from: (PixelType, Depths),
    to: (PixelType, Depths),
) -> Result<Option<Linear<f32>>> {
    if from.0.depth == to.0.depth && linear.alpha == [1.0; 4] && linear.beta == [0.0; 4] {
        return Ok(None);
    }
    from.0.check_depth("source", from.1)?;
    to.0.check_depth("result", to.1).map(|()| Some(linear))
}

struct ToPlanar {
    settings: Planar,
    depth: Depth,
}

impl Operation for ToPlanar {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let (Call { backend, pixel_type, shape, .. }, plane) = (&call, PixelType::new(self.depth, 1));
        let (backend, (channels, picks, linear)) = (*backend, self.settings.checked(pixel_type.channels)?);
        let linear = line(linear, (*pixel_type, ENTRY_DEPTHS), (plane, TENSOR_DEPTHS))?;
        let planes = shape.with_frames(shape.frames * channels);
        let (src, dst) = call.reshaping(planes, plane, Layout::packed)?;
        let (src, dst) = (Some(Channels::interleaved(src)), Channels::stacked(dst, channels));
        backend.regroup(Regrouping { src, dst, picks, linear })
    }
}

struct FromPlanar {
    channels: usize,
    settings: Planar,
    depth: Depth,
}

impl Operation for FromPlanar {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, shape, .. } = call;
        let frames = pictures_in(&Layout::packed(shape, pixel_type)?, self.channels)?;
        let (channels, picks, linear) = self.settings.checked(self.channels)?;
        let result = PixelType::new(self.depth, channels);
        let linear = line(linear, (pixel_type, TENSOR_DEPTHS), (result, ENTRY_DEPTHS))?;
        let (src, dst) = call.reshaping(shape.with_frames(frames), result, Layout::padded)?;
        let (src, dst) = (Some(Channels::stacked(src, self.channels)), Channels::interleaved(dst));
        backend.regroup(Regrouping { src, dst, picks, linear })
    }
}

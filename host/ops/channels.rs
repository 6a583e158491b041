//! Splitting, merging and picking channels.

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::arithmetic::Linear;

use super::{Backend, Call, ChannelUse, DynOperand, DynView, Form, Operand, Operation, Outline, Subject};
use crate::array::DynArray;
use crate::job::{Channels, Regrouping, Target, for_channels};
use crate::layout::PixelType;
use crate::runtime::{Region, RegionMut};
use crate::{Error, Result};

/// [`Stream::pick_channels`](crate::Stream::pick_channels). To split an image, pick each channel, or use
/// [`to_planar`](super::to_planar).
pub fn pick_channels(channels: &[usize]) -> impl Operation {
    Picking(channels)
}

/// [`Stream::merge`](crate::Stream::merge) of the source, which becomes the first channel, and one to three `others`.
pub fn merge<'a>(others: &'a [DynView<'a>]) -> impl Operation {
    Merging(others)
}

/// [`merge`] for arrays, of which there may be any number.
pub fn merge_arrays<'a>(others: &'a [DynArray<'a>]) -> impl Operation {
    Merging(others)
}

/// The outline of a result whose channels are these `picks` of the source's `channels`.
pub(super) fn picking<'a>(
    src: &Subject<'_>,
    channels: usize,
    picks: impl Iterator<Item = usize> + Clone,
    form: Form,
) -> Result<Outline<'a>> {
    let result = PixelType::new(src.pixel_type.depth, picks.clone().count());
    if result.channels == 0 || (result.channels > MAX_CHANNELS && src.array.is_none()) {
        return Err(Error::InvalidChannelCount { channels: result.channels });
    }
    if let Some(channel) = picks.clone().find(|&channel| channel >= channels) {
        return Err(Error::NoSuchChannel { channel, channels });
    }
    // Channels that stay in their order need no kernel of four.
    let stay = channels > MAX_CHANNELS && picks.clone().eq(0..channels);
    let channels = if stay { ChannelUse::Alike } else { ChannelUse::Picked(picks.collect()) };
    Ok(Outline { form, channels, is_copy: true, ..Outline::per_pixel(result) })
}

/// Runs a call of [`picking`]. `pick` and `line` are asked about the result's channels, as the caller counts them.
pub(super) fn regroup(
    call: Call<'_>,
    pick: impl Fn(usize) -> usize,
    line: Option<&dyn Fn(usize) -> [f32; 2]>,
) -> Result<()> {
    let (from, to) = (call.planes[0] * call.pixel_type().channels, call.planes[1] * call.result().channels);
    let Call { backend, target: Target { src, dst, .. }, planes, first_channel, .. } = call;
    // A call with only some of the channels has the picked ones already.
    let is_whole = from == call.all_channels;
    let picks = for_channels(to, |channel| if is_whole { pick(first_channel + channel) } else { channel });
    let linear = line.map(|line| {
        let [alpha, beta] =
            [0, 1].map(|part| for_channels(to, |channel| line(first_channel + channel)[part]));
        Linear { alpha, beta }
    });
    let (src, dst) = (src.map(|src| Channels::stacked(src, planes[0])), Channels::stacked(dst, planes[1]));
    backend.regroup(Regrouping { src, dst, picks, linear })
}

struct Picking<'a>(&'a [usize]);

impl Operation for Picking<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        picking(src, src.pixel_type.channels, self.0.iter().copied(), Form::WithChannels)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        regroup(call, |channel| self.0[channel], None)
    }
}

struct Merging<'a, T>(&'a [T]);

/// What can be merged.
trait Mergeable {
    fn operand(&self) -> DynOperand<'_>;
}

impl Mergeable for DynView<'_> {
    fn operand(&self) -> DynOperand<'_> {
        (*self).into()
    }
}

impl Mergeable for DynArray<'_> {
    fn operand(&self) -> DynOperand<'_> {
        self.into()
    }
}

impl<T: Mergeable> Operation for Merging<'_, T> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let gray = PixelType::new(src.pixel_type.depth, 1);
        src.pixel_type.check("source", gray)?;
        let names = ["second channel", "third channel", "fourth channel"]
            .into_iter()
            .chain(std::iter::repeat("further channel"));
        let merged = Outline::per_pixel(PixelType { channels: self.0.len() + 1, ..gray });
        let merged = Outline { form: Form::WithChannels, channels: ChannelUse::Merged, ..merged };
        let planes = self
            .0
            .iter()
            .zip(names)
            .map(|(plane, name)| Operand::new(name, plane.operand(), Form::Image, gray));
        Ok(planes.fold(merged, Outline::with))
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let Call {
            backend, target: Target { src, dst, .. }, operands: [second, third, fourth], planes, ..
        } = call;
        let src = src.map(|first| Channels { images: [Some(first), second, third, fourth], stacked: 1 });
        backend.regroup(Regrouping::copying(src, Channels::stacked(dst, planes[1])))
    }
}

impl Backend<'_> {
    /// There is one of `planes` for each channel of `src`. It is the one operation with several destinations.
    pub fn split<'a>(self, src: Region<'a>, planes: impl IntoIterator<Item = RegionMut<'a>>) -> Result<()> {
        let (dst, gray) = (Channels::separate(planes), PixelType::new(src.pixel_type.depth, 1));
        self.check_device("source", src)?;
        dst.images.iter().flatten().try_for_each(|plane| self.check_destination(plane, src.shape, gray))?;
        self.regroup(Regrouping::copying(Some(Channels::interleaved(src)), dst))
    }
}

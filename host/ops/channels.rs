//! Splitting, merging and picking channels.

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::Depths;

use super::{Backend, Call, DynView, Operation};
use crate::job::{Channels, Regrouping, for_channels};
use crate::layout::PixelType;
use crate::pixel_type::check_channel_count;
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

/// Refuses `picks` that an image of so many `channels` cannot serve.
pub fn checked_picks(picks: &[usize], channels: usize) -> Result<[usize; MAX_CHANNELS]> {
    check_channel_count(picks.len())?;
    match picks.iter().find(|&&channel| channel >= channels) {
        Some(&channel) => Err(Error::NoSuchChannel { channel, channels }),
        None => Ok(for_channels(picks.len(), |index| picks[index])),
    }
}

struct Picking<'a>(&'a [usize]);

impl Operation for Picking<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, .. } = call;
        call.check_depth(Depths::NUMBERS)?;
        let picks = checked_picks(self.0, pixel_type.channels)?;
        let target = call.target(PixelType::new(pixel_type.depth, self.0.len()))?;
        let (src, dst) = (target.src.map(Channels::interleaved), Channels::interleaved(target.dst));
        backend.regroup(Regrouping { picks, ..Regrouping::copying(src, dst) })
    }
}

struct Merging<'a>(&'a [DynView<'a>]);

impl Operation for Merging<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, gray, channels) =
            (call.backend, PixelType::new(call.pixel_type.depth, 1), self.0.len() + 1);
        call.check_depth(Depths::NUMBERS)?;
        call.pixel_type.check("source", gray)?;
        check_channel_count(channels)?;
        let mut images = [None; MAX_CHANNELS];
        for ((place, &image), name) in
            images[1..].iter_mut().zip(self.0).zip(["second channel", "third channel", "fourth channel"])
        {
            *place = Some(call.image(name, image, gray)?);
        }
        let target = call.target(PixelType { channels, ..gray })?;
        images[0] = target.src;
        let src = target.src.map(|_| Channels { images, stacked: 1 });
        backend.regroup(Regrouping::copying(src, Channels::interleaved(target.dst)))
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

//! Counts on a device.

use std::fmt;

use cutone_kernels::abi::MAX_CHANNELS;

use crate::api::traits::Download;
use crate::api::traits::sealed::Sealed;
use crate::job::{Binning, for_channels};
use crate::layout::PixelType;
use crate::ops::check_bin_count;
use crate::pixel_type::check_channel_count;
use crate::{Device, Error, HostView, Image, Pixel, Result, Stream, View};

/// A `u32` count for each bin of each channel of each frame, on a device.
///
/// [`Stream::download`] returns them in that order: a frame's channels one after another, then the next frame.
///
/// ```
/// # use cutone::{Device, Histogram};
/// # let stream = Device::cpu().stream()?;
/// let kept = Histogram::from_counts(&stream, &[2, 3], &[1, 2, 30, 40, 50])?;
/// assert_eq!((kept.bins(), kept.frame_count()), (&[2, 3][..], 1));
/// assert_eq!(stream.download(&kept)?[2..], [30, 40, 50]);
/// # Ok::<(), cutone::Error>(())
/// ```
pub struct Histogram {
    /// A row per frame.
    pub(super) counts: Image<i32>,
    /// Zero for the channels that it lacks.
    pub(super) bins: [usize; MAX_CHANNELS],
}

fn checked(bins: &[usize]) -> Result<[usize; MAX_CHANNELS]> {
    check_channel_count(bins.len())?;
    bins.iter().copied().try_for_each(check_bin_count)?;
    Ok(for_channels(bins.len(), |channel| bins[channel]))
}

fn present(bins: &[usize; MAX_CHANNELS]) -> &[usize] {
    &bins[..bins.partition_point(|&bins| bins > 0)]
}

impl Histogram {
    /// A destination for the `_into` forms, with `bins[c]` bins in channel `c`.
    ///
    /// # Errors
    /// There are not 1 to 4 channels of 1 to 65,536 bins, or no frames.
    pub fn zeros(stream: &Stream, bins: &[usize], frames: usize) -> Result<Self> {
        let bins = checked(bins)?;
        Ok(Self { counts: stream.zeros((bins.iter().sum(), 1, frames))?, bins })
    }

    /// Uploads the counts of one frame or more, in the order in which they are downloaded.
    ///
    /// # Errors
    /// The bins are invalid, or the counts are not whole frames.
    pub fn from_counts(stream: &Stream, bins: &[usize], counts: &[u32]) -> Result<Self> {
        let (all_bins, per_frame) = (checked(bins)?, bins.iter().sum());
        let frames = counts.len().div_ceil(per_frame).max(1);
        Error::check_length("counts", frames * per_frame, counts.len())?;
        let counts = stream.upload(HostView::new(bytemuck::cast_slice(counts), (per_frame, 1, frames))?)?;
        Ok(Self { counts, bins: all_bins })
    }

    /// The number of bins in each channel.
    pub fn bins(&self) -> &[usize] {
        present(&self.bins)
    }

    /// The number of frames.
    pub fn frame_count(&self) -> usize {
        self.counts.shape().frames
    }

    /// Where the counts are.
    pub fn device(&self) -> Device {
        self.counts.device()
    }

    /// The counts as an image with a row per frame, to [`export`](Stream::export) or to compute with. Its samples
    /// are the bits of the `u32` counts, so one of 2^31 or more reads as negative.
    pub fn counts(&self) -> View<'_, i32> {
        self.counts.as_view()
    }

    /// One frame's counts, to [`download`](Stream::download).
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let clip = stream.upload(HostView::new(&[0u8, 0, 1, 2], (2, 1, 2))?)?;
    /// let histogram = stream.calc_hist(&clip)?;
    /// assert_eq!(stream.download(histogram.frame(1)?)?[..3], [0, 1, 1]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn frame(&self, index: usize) -> Result<impl Download<Item = u32>> {
        self.counts.frame(index).map(FrameCounts)
    }

    /// The counts, if there is one for each value of each channel of `P`.
    pub(super) fn of_each_value<P: Pixel>(&self, stream: &Stream) -> Result<View<'_, i32>> {
        self.check(stream, &Binning::by_value(PixelType::of::<P>()).bins).map(|()| self.counts())
    }

    /// Refuses a histogram on another device or with other bins.
    pub(super) fn check(&self, stream: &Stream, bins: &[usize; MAX_CHANNELS]) -> Result<()> {
        stream.backend().check_device("histogram", self.counts.buffer.region())?;
        if self.bins == *bins {
            return Ok(());
        }
        Err(Error::BinsMismatch { expected: present(bins).to_vec(), found: self.bins().to_vec() })
    }
}

struct FrameCounts<'a>(View<'a, i32>);

impl Sealed for FrameCounts<'_> {}

impl Download for FrameCounts<'_> {
    type Item = u32;

    fn read_back(&self, stream: &Stream) -> Result<Vec<u32>> {
        stream.download_region(self.0.region())
    }
}

impl Sealed for Histogram {}

impl Download for &Histogram {
    type Item = u32;

    fn read_back(&self, stream: &Stream) -> Result<Vec<u32>> {
        stream.download_region(self.counts.buffer.region())
    }
}

download_by_value!(Histogram => u32);

impl fmt::Debug for Histogram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Histogram")
            .field("bins", &self.bins())
            .field("frames", &self.frame_count())
            .field("device", &self.device())
            .finish()
    }
}

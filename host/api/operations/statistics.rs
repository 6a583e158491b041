//! Count, extremes, sum, mean and deviation.

use std::fmt;

use cutone_kernels::formula::moments::RESULTS;

use crate::api::traits::sealed::Sealed;
use crate::api::traits::{Download, MaybeMasked};
use crate::pixel_type::check_channel_count;
use crate::{Device, Error, Image, Result, Stream, View, ops};

/// The finite, selected samples of one channel of one frame. With none, all is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ChannelStatistics {
    /// How many there are.
    pub count: usize,
    /// The least.
    pub minimum: f64,
    /// The greatest.
    pub maximum: f64,
    /// That of integers is exact until it is rounded to `f64`.
    pub sum: f64,
    /// The sum over the count.
    pub mean: f64,
    /// The standard deviation of the population, as in OpenCV's `meanStdDev`.
    pub deviation: f64,
}

/// [`ChannelStatistics`] for each channel of each frame, on a device.
///
/// [`Stream::download`] returns them in that order: a frame's channels one after another, then the next frame.
pub struct Statistics(Image<f64>);

impl Statistics {
    /// A destination for [`Stream::statistics_into`].
    ///
    /// # Errors
    /// There are not 1 to 4 channels, or no frames.
    pub fn zeros(stream: &Stream, channels: usize, frames: usize) -> Result<Self> {
        check_channel_count(channels)?;
        stream.zeros((RESULTS, channels, frames)).map(Self)
    }

    /// The numbers as an image, to [`export`](Stream::export) or to compute with. A frame has a row for each channel, in
    /// the order of the fields of [`ChannelStatistics`].
    pub fn values(&self) -> View<'_, f64> {
        self.0.as_view()
    }

    /// Where the numbers are.
    pub fn device(&self) -> Device {
        self.0.device()
    }
}

/// # Statistics
impl Stream {
    /// Count, extremes, sum, mean and deviation of each channel of each frame, in one pass. NaN and infinities are
    /// skipped, and a [mask](crate::Masked) selects the pixels.
    ///
    /// A device gives the same bits on every run. Between devices, the last digits of a deviation and of the sum and mean
    /// of floats may differ.
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let depths = stream.upload(HostView::new(&[1.0f32, 3.0, f32::NAN], (3, 1))?)?;
    /// let found = stream.download(stream.statistics(&depths)?)?[0];
    /// assert_eq!((found.count, found.maximum, found.mean, found.deviation), (2, 3.0, 2.0, 1.0));
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn statistics(&self, src: impl MaybeMasked) -> Result<Statistics> {
        self.run_new(ops::statistics(), src).map(Statistics)
    }

    /// [`statistics`](Self::statistics) over those of as many channels and frames.
    pub fn statistics_into(&self, src: impl MaybeMasked, dst: &mut Statistics) -> Result<()> {
        let (image, _) = src.image_and_mask();
        Error::check_length("channels in the statistics", image.pixel_type().channels, dst.0.height())?;
        Error::check_length("frames in the statistics", image.shape().frames, dst.0.shape().frames)?;
        self.run_into(ops::statistics(), src, &mut dst.0)
    }
}

impl Sealed for Statistics {}

impl Download for &Statistics {
    type Item = ChannelStatistics;

    fn read_back(&self, stream: &Stream) -> Result<Vec<ChannelStatistics>> {
        let named = |[count, minimum, maximum, sum, mean, deviation]: [f64; RESULTS]| ChannelStatistics {
            count: count as usize,
            minimum,
            maximum,
            sum,
            mean,
            deviation,
        };
        Ok(stream.download_region(self.values().region())?.into_iter().map(named).collect())
    }
}

download_by_value!(Statistics => ChannelStatistics);

impl fmt::Debug for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Statistics")
            .field("channels", &self.0.height())
            .field("frames", &self.0.shape().frames)
            .field("device", &self.device())
            .finish()
    }
}

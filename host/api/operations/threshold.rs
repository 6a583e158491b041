//! Otsu's level, and the binary threshold.

use crate::api::traits::{AsView, AsViewMut, Countable, MaybeMasked, Operand};
use crate::layout::PixelType;
use crate::{Histogram, Image, Pixel, Result, Stream, ops};

/// # Thresholds
impl Stream {
    /// The level that best splits each channel in two by Otsu's method, as an image with one pixel per frame.
    /// A [mask](crate::Masked) selects the pixels, and a constant frame of `u8` or `u16` gives 0. Floats and wide
    /// integers are counted in 256 bins between their extremes.
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let page = stream.upload(HostView::new(&[20u8, 30, 200, 220], (2, 2))?)?;
    /// let level = stream.otsu_threshold(&page)?;
    /// assert_eq!(stream.download(stream.threshold(&page, &level)?)?, [0, 0, 255, 255]);
    /// assert_eq!(stream.download(&level)?, [30]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn otsu_threshold<P: Pixel>(&self, src: impl MaybeMasked<Pixel = P>) -> Result<Image<P>> {
        self.run_new(ops::otsu_threshold(), src)
    }

    /// [`otsu_threshold`](Self::otsu_threshold) into a destination with one pixel per frame.
    pub fn otsu_threshold_into<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        self.run_into(ops::otsu_threshold(), src, dst)
    }

    /// [`otsu_threshold`](Self::otsu_threshold) of the pixels of `P` that [`calc_hist`](Self::calc_hist) has counted.
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let histogram = stream.calc_hist(stream.upload(HostView::new(&[20u8, 30, 200, 220], (2, 2))?)?)?;
    /// assert_eq!(stream.download(stream.otsu_from_histogram::<u8>(&histogram)?)?, [30]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    ///
    /// # Errors
    /// The histogram does not have a bin for each value of each channel.
    pub fn otsu_from_histogram<P: Pixel<Sample: Countable>>(
        &self,
        histogram: &Histogram,
    ) -> Result<Image<P>> {
        self.run_new(ops::otsu_from_histogram(PixelType::of::<P>()), histogram.of_each_value::<P>(self)?)
    }

    /// [`otsu_from_histogram`](Self::otsu_from_histogram) into a destination with one pixel per frame.
    pub fn otsu_from_histogram_into<P: Pixel<Sample: Countable>>(
        &self,
        histogram: &Histogram,
        dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        self.run_into(
            ops::otsu_from_histogram(PixelType::of::<P>()),
            histogram.of_each_value::<P>(self)?,
            dst,
        )
    }

    /// 255 where a sample is above the level, and 0 elsewhere. A gray result can serve as a mask.
    ///
    /// The level is a pixel, one sample for all channels, or an image. That has the source's size, to compare pixel by
    /// pixel, or one pixel per frame, like the result of [`otsu_threshold`](Self::otsu_threshold) or of one [percentile](Self::percentiles).
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let scores = stream.upload(HostView::new(&[0.2f32, 0.5, 0.9], (3, 1))?)?;
    /// assert_eq!(stream.download(stream.threshold(&scores, 0.5)?)?, [0, 0, 255]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn threshold<P: Pixel>(
        &self,
        src: impl AsView<Pixel = P>,
        level: impl Operand<P>,
    ) -> Result<Image<P::With<u8>>> {
        self.run_new(ops::threshold(level.operand()), src)
    }

    /// [`threshold`](Self::threshold) into `dst`.
    pub fn threshold_into<P: Pixel>(
        &self,
        src: impl AsView<Pixel = P>,
        level: impl Operand<P>,
        dst: impl AsViewMut<Pixel = P::With<u8>>,
    ) -> Result<()> {
        self.run_into(ops::threshold(level.operand()), src, dst)
    }

    /// [`threshold`](Self::threshold) in place.
    pub fn threshold_in_place<P: Pixel<Sample = u8>>(
        &self,
        image: impl AsViewMut<Pixel = P>,
        level: impl Operand<P>,
    ) -> Result<()> {
        self.run_in_place(ops::threshold(level.operand()), image)
    }
}

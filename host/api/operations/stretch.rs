//! The linear stretch over a tone range.

use crate::api::pixel::depth_of;
use crate::api::traits::{AsViewMut, MaybeMasked, MaybeMaskedMut, StretchRule, Tone};
use crate::{AutoRange, Image, Pixel, Result, Stream, ops};

/// # Stretching
///
/// # Errors
/// A percentile is outside 0 to 100 or below the one before it, or two numbers are not finite or do not increase.
impl Stream {
    /// Maps each channel's values between the percentiles `low` and `high` onto the whole of `u8` or `u16`, or
    /// onto 0 to 1 in a float, and clamps the rest. A mask limits the percentiles, not the output.
    ///
    /// ```
    /// # use cutone::{Device, HostView, Image};
    /// # let stream = Device::cpu().stream()?;
    /// let thermal = stream.upload(HostView::new(&[7000u16, 7100, 7500, 60000], (2, 2))?)?;
    /// let display: Image<u8> = stream.stretch(&thermal, 0.0, 75.0)?;
    /// assert_eq!(stream.download(&display)?, [0, 51, 255, 255]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn stretch<Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        low: f64,
        high: f64,
    ) -> Result<Image<Q>> {
        self.stretch_over(src, AutoRange::new().percentiles(low, high))
    }

    /// [`stretch`](Self::stretch) into `dst`.
    pub fn stretch_into<Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        low: f64,
        high: f64,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.stretch_over_into(src, AutoRange::new().percentiles(low, high), dst)
    }

    /// [`stretch`](Self::stretch) in place.
    pub fn stretch_in_place<P: Pixel<Sample: Tone>>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        low: f64,
        high: f64,
    ) -> Result<()> {
        self.stretch_over_in_place(image, AutoRange::new().percentiles(low, high))
    }

    /// Like [`stretch`](Self::stretch), over any [`ToneRange`](crate::traits::ToneRange), which a [`Stretch`](crate::Stretch) can give
    /// further settings. Only an [`AutoRange`] takes a mask. A pair on the device
    /// that is not finite or does not increase gives the low end.
    ///
    /// ```
    /// # use cutone::{AutoRange, Device, HostView, Image};
    /// # let stream = Device::cpu().stream()?;
    /// let ct = stream.upload(HostView::new(&[-1000i16, -160, 40, 3000], (4, 1))?)?;
    /// let soft_tissue: Image<u8> = stream.stretch_over(&ct, [-160.0, 240.0])?;
    /// assert_eq!(stream.download(&soft_tissue)?, [0, 0, 128, 255]);
    ///
    /// let photo = stream.upload(HostView::new(&[[50u8, 50, 50], [200, 100, 60]], (2, 1))?)?;
    /// let same_hues: Image<[u8; 3]> = stream.stretch_over(&photo, AutoRange::new().joint_channels(true))?;
    /// assert_eq!(stream.download(&same_hues)?, [[0, 0, 0], [255, 85, 17]]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn stretch_over<Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        range: impl StretchRule,
    ) -> Result<Image<Q>> {
        self.run_new(ops::stretch(range.stretch(), depth_of::<Q>()), src)
    }

    /// [`stretch_over`](Self::stretch_over) into `dst`.
    pub fn stretch_over_into<Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        range: impl StretchRule,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.run_into(ops::stretch(range.stretch(), depth_of::<Q>()), src, dst)
    }

    /// [`stretch_over`](Self::stretch_over) in place.
    pub fn stretch_over_in_place<P: Pixel<Sample: Tone>>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        range: impl StretchRule,
    ) -> Result<()> {
        self.run_in_place(ops::stretch(range.stretch(), depth_of::<P>()), image)
    }
}

//! Flat-field correction, and the averaging of its frames.

use crate::api::pixel::depth_of;
use crate::api::traits::{AsView, AsViewMut, Calibration, PerChannel, SensorSample};
use crate::{Image, Pixel, Result, Stream, ops};

/// # Flat-field correction
impl Stream {
    /// `(raw - dark) * gain / (flat - dark)` in one pass, and 0 where `flat` is not above `dark`. The gain is one number
    /// for all channels or an array with one for each, and is what a pixel as bright as the flat frame becomes.
    ///
    /// ```
    /// # use cutone::{Device, HostView, Image};
    /// # let stream = Device::cpu().stream()?;
    /// let darks = stream.upload(HostView::new(&[99u16, 100, 101, 100], (2, 1, 2))?)?;
    /// let flat = stream.upload(HostView::new(&[1100u16, 600], (2, 1))?)?;
    /// let raw = stream.upload(HostView::new(&[600u16, 350], (2, 1))?)?;
    /// let even: Image<u16> = stream.flat_field(&raw, stream.mean_of_frames(&darks)?, &flat, 1000.0)?;
    /// assert_eq!(stream.download(&even)?, [500, 500]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn flat_field<
        Q: Pixel<Channels = P::Channels, Sample: SensorSample>,
        P: Pixel<Sample: SensorSample>,
    >(
        &self,
        raw: impl AsView<Pixel = P>,
        dark: impl AsView<Pixel: Calibration<P>>,
        flat: impl AsView<Pixel: Calibration<P>>,
        gain: impl PerChannel<f64, P>,
    ) -> Result<Image<Q>> {
        self.run_new(
            ops::flat_field(dark.as_view(), flat.as_view(), gain.per_channel(), depth_of::<Q>()),
            raw,
        )
    }

    /// [`flat_field`](Self::flat_field) into `dst`.
    pub fn flat_field_into<
        Q: Pixel<Channels = P::Channels, Sample: SensorSample>,
        P: Pixel<Sample: SensorSample>,
    >(
        &self,
        raw: impl AsView<Pixel = P>,
        dark: impl AsView<Pixel: Calibration<P>>,
        flat: impl AsView<Pixel: Calibration<P>>,
        gain: impl PerChannel<f64, P>,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.run_into(
            ops::flat_field(dark.as_view(), flat.as_view(), gain.per_channel(), depth_of::<Q>()),
            raw,
            dst,
        )
    }

    /// [`flat_field`](Self::flat_field) over the raw image.
    pub fn flat_field_in_place<P: Pixel<Sample: SensorSample>>(
        &self,
        image: impl AsViewMut<Pixel = P>,
        dark: impl AsView<Pixel: Calibration<P>>,
        flat: impl AsView<Pixel: Calibration<P>>,
        gain: impl PerChannel<f64, P>,
    ) -> Result<()> {
        self.run_in_place(
            ops::flat_field(dark.as_view(), flat.as_view(), gain.per_channel(), depth_of::<P>()),
            image,
        )
    }

    /// One frame of `f32` with the mean of a batch's frames, which are added in `f64`.
    pub fn mean_of_frames<P: Pixel>(&self, src: impl AsView<Pixel = P>) -> Result<Image<P::With<f32>>> {
        self.run_new(ops::mean_of_frames(), src)
    }

    /// [`mean_of_frames`](Self::mean_of_frames) into one frame.
    pub fn mean_of_frames_into<P: Pixel>(
        &self,
        src: impl AsView<Pixel = P>,
        dst: impl AsViewMut<Pixel = P::With<f32>>,
    ) -> Result<()> {
        self.run_into(ops::mean_of_frames(), src, dst)
    }
}

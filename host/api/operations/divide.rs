//! Saturating division.

use std::borrow::Borrow;

use crate::api::pixel::depth_of;
use crate::api::traits::{AsView, AsViewMut, PerChannel, SensorSample, Term};
use crate::{Divide, Image, Pixel, Result, Stream, ops};

/// # Division
///
/// Integer results round to nearest, ties to even, and clamp. A zero divisor gives 0 unless [`Divide::ieee`]
/// says otherwise.
impl Stream {
    /// `src * scale / divisor` in any depth. The divisor is an image, one number for all channels, or an array
    /// with one for each.
    ///
    /// ```
    /// # use cutone::{Device, Divide, HostView, Image};
    /// # let stream = Device::cpu().stream()?;
    /// let a = stream.upload(HostView::new(&[7u8, 5, 3], (3, 1))?)?;
    /// let b = stream.upload(HostView::new(&[2u8, 4, 0], (3, 1))?)?;
    /// let percent: Image<f32> = stream.divide(&a, &b, Divide::new().scale(100.0))?;
    /// assert_eq!(stream.download(&percent)?, [350.0, 125.0, 0.0]);
    /// let halves: Image<u8> = stream.divide(&a, 2.0, Divide::new())?;
    /// assert_eq!(stream.download(&halves)?, [4, 2, 2]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn divide<Q: Pixel<Channels = P::Channels>, P: Pixel>(
        &self,
        src: impl AsView<Pixel = P>,
        divisor: impl Term<P>,
        settings: impl Borrow<Divide>,
    ) -> Result<Image<Q>> {
        self.run_new(ops::divide(divisor.term(), settings.borrow().clone(), depth_of::<Q>()), src)
    }

    /// [`divide`](Self::divide) into `dst`.
    pub fn divide_into<Q: Pixel<Channels = P::Channels>, P: Pixel>(
        &self,
        src: impl AsView<Pixel = P>,
        divisor: impl Term<P>,
        settings: impl Borrow<Divide>,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.run_into(ops::divide(divisor.term(), settings.borrow().clone(), depth_of::<Q>()), src, dst)
    }

    /// [`divide`](Self::divide) over the dividend.
    pub fn divide_in_place<P: Pixel>(
        &self,
        image: impl AsViewMut<Pixel = P>,
        divisor: impl Term<P>,
        settings: impl Borrow<Divide>,
    ) -> Result<()> {
        self.run_in_place(ops::divide(divisor.term(), settings.borrow().clone(), depth_of::<P>()), image)
    }

    /// `dividend * scale / src` in any depth. The dividend is one number for all channels or an array with one
    /// for each.
    ///
    /// ```
    /// # use cutone::{Device, Divide, HostView, Image};
    /// # let stream = Device::cpu().stream()?;
    /// let disparity = stream.upload(HostView::new(&[8u16, 50, 0], (3, 1))?)?;
    /// let depth: Image<f32> = stream.divide_scalar_by(100.0, &disparity, Divide::new().ieee(true))?;
    /// assert_eq!(stream.download(&depth)?, [12.5, 2.0, f32::INFINITY]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn divide_scalar_by<Q: Pixel<Channels = P::Channels>, P: Pixel>(
        &self,
        dividend: impl PerChannel<f64, P>,
        src: impl AsView<Pixel = P>,
        settings: impl Borrow<Divide>,
    ) -> Result<Image<Q>> {
        self.run_new(
            ops::divide_scalar_by(dividend.per_channel(), settings.borrow().clone(), depth_of::<Q>()),
            src,
        )
    }

    /// [`divide_scalar_by`](Self::divide_scalar_by) into `dst`.
    pub fn divide_scalar_by_into<Q: Pixel<Channels = P::Channels>, P: Pixel>(
        &self,
        dividend: impl PerChannel<f64, P>,
        src: impl AsView<Pixel = P>,
        settings: impl Borrow<Divide>,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.run_into(
            ops::divide_scalar_by(dividend.per_channel(), settings.borrow().clone(), depth_of::<Q>()),
            src,
            dst,
        )
    }

    /// [`divide_scalar_by`](Self::divide_scalar_by) over the divisor.
    pub fn divide_scalar_by_in_place<P: Pixel>(
        &self,
        dividend: impl PerChannel<f64, P>,
        image: impl AsViewMut<Pixel = P>,
        settings: impl Borrow<Divide>,
    ) -> Result<()> {
        self.run_in_place(
            ops::divide_scalar_by(dividend.per_channel(), settings.borrow().clone(), depth_of::<P>()),
            image,
        )
    }

    /// Every channel over the same `f32` plane, such as a map of gains. Where the plane is zero, so is
    /// the result.
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let rgb = stream.upload(HostView::new(&[[10u8, 20, 200], [1, 2, 3]], (2, 1))?)?;
    /// let gain = stream.upload(HostView::new(&[0.5f32, 0.0], (2, 1))?)?;
    /// assert_eq!(stream.download(stream.divide_by_plane(&rgb, &gain)?)?, [[20, 40, 255], [0, 0, 0]]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn divide_by_plane<P: Pixel<Sample: SensorSample>>(
        &self,
        src: impl AsView<Pixel = P>,
        plane: impl AsView<Pixel = f32>,
    ) -> Result<Image<P>> {
        self.run_new(ops::divide_by_plane(plane.as_view()), src)
    }

    /// [`divide_by_plane`](Self::divide_by_plane) into `dst`.
    pub fn divide_by_plane_into<P: Pixel<Sample: SensorSample>>(
        &self,
        src: impl AsView<Pixel = P>,
        plane: impl AsView<Pixel = f32>,
        dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        self.run_into(ops::divide_by_plane(plane.as_view()), src, dst)
    }

    /// [`divide_by_plane`](Self::divide_by_plane) in place.
    pub fn divide_by_plane_in_place<P: Pixel<Sample: SensorSample>>(
        &self,
        image: impl AsViewMut<Pixel = P>,
        plane: impl AsView<Pixel = f32>,
    ) -> Result<()> {
        self.run_in_place(ops::divide_by_plane(plane.as_view()), image)
    }
}

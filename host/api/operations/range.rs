//! Percentiles, and the tone range between two of them.

use std::borrow::Borrow;

use crate::api::traits::{AsViewMut, MaybeMasked};
use crate::{AutoRange, Image, Pixel, Result, Sample, Stream, ops};

/// # Percentiles and tone ranges
///
/// Percentile `p` of a channel is the lowest value with at least `p` percent of the frame's pixels, and at least
/// one, at or below it. It is exact. NaN and infinities are skipped, and a [mask](crate::Masked) selects the pixels.
/// With no pixels, every percentile is 0.
///
/// # Errors
/// A percentile is outside 0 to 100, or below the one before it.
impl Stream {
    /// An image with a column per percentile and one row per frame.
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let depths = stream.upload(HostView::new(&[900u16, 100, 300, 5000], (2, 2))?)?;
    /// assert_eq!(stream.download(stream.percentiles(&depths, &[0.0, 50.0, 100.0])?)?, [100, 300, 5000]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn percentiles<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        percents: &[f64],
    ) -> Result<Image<P>> {
        self.run_new(ops::percentiles(percents), src)
    }

    /// [`percentiles`](Self::percentiles) into a destination of that shape.
    pub fn percentiles_into<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        percents: &[f64],
        dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        self.run_into(ops::percentiles(percents), src, dst)
    }

    /// A low and a high pixel of [`f32` or `f64`](Sample::End) for each frame, or for all of them if they are
    /// [joint](AutoRange::joint_frames). It stays on the device, to compute with and to
    /// [stretch over](Self::stretch_over).
    ///
    /// ```
    /// # use cutone::{AutoRange, Device, HostView, Image};
    /// # let stream = Device::cpu().stream()?;
    /// let mut steady = stream.upload(HostView::new(&[0.0f32, 1000.0], (2, 1))?)?;
    /// let frame = stream.upload(HostView::new(&[200u16, 400, 1400], (3, 1))?)?;
    /// let own = stream.tone_range(&frame, AutoRange::new())?;
    /// stream.add_weighted_in_place(&mut steady, 0.5, &own, 0.5, 0.0)?;
    /// assert_eq!(stream.download(&steady)?, [100.0, 1200.0]);
    /// let shown: Image<u8> = stream.stretch_over(&frame, &steady)?;
    /// assert_eq!(stream.download(&shown)?, [23, 70, 255]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn tone_range<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        settings: impl Borrow<AutoRange>,
    ) -> Result<Image<P::With<<P::Sample as Sample>::End>>> {
        self.run_new(ops::tone_range(settings.borrow().clone()), src)
    }

    /// [`tone_range`](Self::tone_range) into a destination of that shape.
    pub fn tone_range_into<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        settings: impl Borrow<AutoRange>,
        dst: impl AsViewMut<Pixel = P::With<<P::Sample as Sample>::End>>,
    ) -> Result<()> {
        self.run_into(ops::tone_range(settings.borrow().clone()), src, dst)
    }
}

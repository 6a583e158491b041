//! Global histogram equalisation.

use std::borrow::Borrow;

use crate::api::traits::{AsView, AsViewMut, MaybeMasked, MaybeMaskedMut, Tone};
use crate::{Equalize, Image, Pixel, Result, Stream, ops};

/// # Equalisation
impl Stream {
    /// Spreads each frame's values evenly over 0 to 255, like OpenCV's `equalizeHist`. A constant frame is kept.
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let dull = stream.upload(HostView::new(&[100u8, 101, 102, 103], (2, 2))?)?;
    /// assert_eq!(stream.download(stream.equalize_hist(&dull)?)?, [0, 85, 170, 255]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn equalize_hist(&self, src: impl AsView<Pixel = u8>) -> Result<Image<u8>> {
        self.run_new(ops::equalize(Equalize::new()), src)
    }

    /// [`equalize_hist`](Self::equalize_hist) into `dst`.
    pub fn equalize_hist_into(
        &self,
        src: impl AsView<Pixel = u8>,
        dst: impl AsViewMut<Pixel = u8>,
    ) -> Result<()> {
        self.run_into(ops::equalize(Equalize::new()), src, dst)
    }

    /// [`equalize_hist`](Self::equalize_hist) in place.
    pub fn equalize_hist_in_place(&self, image: impl AsViewMut<Pixel = u8>) -> Result<()> {
        self.run_in_place(ops::equalize(Equalize::new()), image)
    }

    /// [`equalize_hist`](Self::equalize_hist) for each of one to four channels of `u8`, `u16` or a float, by OpenCV's rule or
    /// Pillow's. A [mask](crate::Masked) selects what is counted, and if it selects nothing the frame is kept.
    ///
    /// ```
    /// # use cutone::{Device, Equalize, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let dull = stream.upload(HostView::new(&[1000u16, 1001, 1002, 1003], (2, 2))?)?;
    /// assert_eq!(stream.download(stream.equalize(&dull, Equalize::new())?)?, [0, 21845, 43690, 65535]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    ///
    /// # Errors
    /// Pillow's rule is asked for `u16`.
    pub fn equalize<P: Pixel<Sample: Tone>>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        settings: impl Borrow<Equalize>,
    ) -> Result<Image<P>> {
        self.run_new(ops::equalize(settings.borrow().clone()), src)
    }

    /// [`equalize`](Self::equalize) into `dst`.
    pub fn equalize_into<P: Pixel<Sample: Tone>>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        settings: impl Borrow<Equalize>,
        dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        self.run_into(ops::equalize(settings.borrow().clone()), src, dst)
    }

    /// [`equalize`](Self::equalize) in place.
    pub fn equalize_in_place<P: Pixel<Sample: Tone>>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        settings: impl Borrow<Equalize>,
    ) -> Result<()> {
        self.run_in_place(ops::equalize(settings.borrow().clone()), image)
    }
}

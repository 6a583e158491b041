//! And, or, xor and not.

use crate::api::traits::{AsViewMut, MaybeMasked, MaybeMaskedMut, Operand};
use crate::{Image, Pixel, Result, Stream, ops};

/// # Bitwise operations
///
/// They combine bit patterns, those of floats too. The other operand is a pixel, one sample for all channels,
/// or an image. Under a [mask](crate::Masked) only the selected pixels are written.
impl Stream {
    binary! {
        /// The bits that are set in both operands.
        ///
        /// ```
        /// # use cutone::{Device, HostView};
        /// # let stream = Device::cpu().stream()?;
        /// let rgb = stream.upload(HostView::new(&[[0x12u8, 0x34, 0x56]], (1, 1))?)?;
        /// assert_eq!(stream.download(stream.bitwise_and(&rgb, 0xf0)?)?, [[0x10, 0x30, 0x50]]);
        /// assert_eq!(stream.download(stream.bitwise_and(&rgb, [0xff, 0, 0])?)?, [[0x12, 0, 0]]);
        /// # Ok::<(), cutone::Error>(())
        /// ```
        bitwise_and, bitwise_and_into, bitwise_and_in_place: Operand::operand
    }

    binary! {
        /// The bits that are set in either operand.
        ///
        /// ```
        /// # use cutone::{Device, HostView};
        /// # let stream = Device::cpu().stream()?;
        /// let left = stream.upload(HostView::new(&[255u8, 0, 0], (3, 1))?)?;
        /// let right = stream.upload(HostView::new(&[0u8, 0, 255], (3, 1))?)?;
        /// assert_eq!(stream.download(stream.bitwise_or(&left, &right)?)?, [255, 0, 255]);
        /// # Ok::<(), cutone::Error>(())
        /// ```
        bitwise_or, bitwise_or_into, bitwise_or_in_place: Operand::operand
    }

    binary! {
        /// The bits in which the operands differ.
        ///
        /// ```
        /// # use cutone::{Device, HostView};
        /// # let stream = Device::cpu().stream()?;
        /// let values = stream.upload(HostView::new(&[1.5f32, -2.0], (2, 1))?)?;
        /// assert_eq!(stream.download(stream.bitwise_xor(&values, -0.0)?)?, [-1.5, 2.0]);
        /// # Ok::<(), cutone::Error>(())
        /// ```
        bitwise_xor, bitwise_xor_into, bitwise_xor_in_place: Operand::operand
    }

    /// Every bit inverted.
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let gray = stream.upload(HostView::new(&[0u8, 55], (2, 1))?)?;
    /// assert_eq!(stream.download(stream.bitwise_not(&gray)?)?, [255, 200]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn bitwise_not<P: Pixel>(&self, src: impl MaybeMasked<Pixel = P>) -> Result<Image<P>> {
        self.run_new(ops::bitwise_not(), src)
    }

    /// [`bitwise_not`](Self::bitwise_not) into `dst`.
    pub fn bitwise_not_into<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        self.run_into(ops::bitwise_not(), src, dst)
    }

    /// [`bitwise_not`](Self::bitwise_not) in place.
    pub fn bitwise_not_in_place<P: Pixel>(&self, image: impl MaybeMaskedMut<Pixel = P>) -> Result<()> {
        self.run_in_place(ops::bitwise_not(), image)
    }
}

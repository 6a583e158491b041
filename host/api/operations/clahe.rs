//! Contrast-limited adaptive histogram equalisation.

use std::borrow::Borrow;

use crate::api::pixel::depth_of;
use crate::api::traits::{AsViewMut, ColorPixel, MaybeMasked, MaybeMaskedMut, Tone, ToneSample};
use crate::{ChannelOrder, Clahe, ClaheRule, Image, Pixel, Result, Stream, ops};

/// # CLAHE
///
/// Contrast-limited adaptive histogram equalisation, with the bytes of OpenCV's. Tiles that reach past a view
/// mirror the view itself, never its parent. Scratch memory depends on the tiles and bins, not on the pixels. Under
/// a [mask](crate::Masked), only the selected pixels are counted and enhanced, and the others are copied.
///
/// # Errors
/// The clip limit is NaN, the grid or the bits are out of range, or the tables do not fit in memory.
impl Stream {
    /// Enhances a gray image of `u8` or `u16`, or each of up to four channels alone.
    ///
    /// ```
    /// # use cutone::{Clahe, Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let x_ray = stream.upload(HostView::new(&[1000u16, 1001, 1002, 1003], (2, 2))?)?;
    /// let enhanced = stream.clahe(&x_ray, Clahe::new().clip_limit(0.0).grid(1, 1).bits(12))?;
    /// assert_eq!(stream.download(&enhanced)?, [1024, 2048, 3071, 4095]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn clahe<P: Pixel<Sample: ToneSample>>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        settings: impl Borrow<Clahe>,
    ) -> Result<Image<P>> {
        self.run_new(ops::clahe(settings.borrow(), depth_of::<P>()), src)
    }

    /// [`clahe`](Self::clahe) into `dst`.
    pub fn clahe_into<P: Pixel<Sample: ToneSample>>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        settings: impl Borrow<Clahe>,
        dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        self.run_into(ops::clahe(settings.borrow(), depth_of::<P>()), src, dst)
    }

    /// [`clahe`](Self::clahe) in place.
    pub fn clahe_in_place<P: Pixel<Sample: ToneSample>>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        settings: impl Borrow<Clahe>,
    ) -> Result<()> {
        self.run_in_place(ops::clahe(settings.borrow(), depth_of::<P>()), image)
    }

    /// Enhances the lightness of a colour image. The result is that of converting to the settings'
    /// [`ColorSpace`](crate::ColorSpace), enhancing its first channel and converting back, but no converted
    /// image is stored.
    ///
    /// ```
    /// # use cutone::{ChannelOrder, Clahe, Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let photo = stream.upload(HostView::new(&[[90u8, 90, 90, 7], [99, 99, 99, 8]], (2, 1))?)?;
    /// let enhanced = stream.clahe_color(&photo, Clahe::new().clip_limit(0.0).grid(1, 1), ChannelOrder::Rgb)?;
    /// assert_eq!(stream.download(&enhanced)?, [[119, 119, 119, 7], [255, 255, 255, 8]]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn clahe_color<P: ColorPixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        settings: impl Borrow<Clahe>,
        order: ChannelOrder,
    ) -> Result<Image<P>> {
        self.run_new(ops::clahe(ClaheRule::color(settings.borrow().clone(), order), depth_of::<P>()), src)
    }

    /// [`clahe_color`](Self::clahe_color) into `dst`.
    pub fn clahe_color_into<P: ColorPixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        settings: impl Borrow<Clahe>,
        order: ChannelOrder,
        dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        self.run_into(
            ops::clahe(ClaheRule::color(settings.borrow().clone(), order), depth_of::<P>()),
            src,
            dst,
        )
    }

    /// [`clahe_color`](Self::clahe_color) in place.
    pub fn clahe_color_in_place<P: ColorPixel>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        settings: impl Borrow<Clahe>,
        order: ChannelOrder,
    ) -> Result<()> {
        self.run_in_place(
            ops::clahe(ClaheRule::color(settings.borrow().clone(), order), depth_of::<P>()),
            image,
        )
    }

    /// CLAHE by any [`ClaheRule`], which also offers planar colour and a clip limit per frame. Only the continuous rule
    /// can give another type than the source's.
    ///
    /// ```
    /// # use cutone::{Clahe, ClaheRule, Device, HostView, Image};
    /// # let stream = Device::cpu().stream()?;
    /// let batch = stream.upload(HostView::new(&[100u8; 2 * 64 * 64], (64, 64, 2))?)?;
    /// let rule = ClaheRule::from(Clahe::new().grid(1, 1)).clip_limits(&[2.0, 0.0]);
    /// let enhanced: Image<u8> = stream.clahe_with(&batch, rule)?;
    /// assert_eq!(stream.download(enhanced.frame(0)?)?[0], 103);
    /// assert_eq!(stream.download(enhanced.frame(1)?)?[0], 255);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn clahe_with<'a, Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        rule: impl Into<ClaheRule<'a>>,
    ) -> Result<Image<Q>> {
        self.run_new(ops::clahe(rule, depth_of::<Q>()), src)
    }

    /// [`clahe_with`](Self::clahe_with) into `dst`.
    pub fn clahe_with_into<'a, Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        rule: impl Into<ClaheRule<'a>>,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.run_into(ops::clahe(rule, depth_of::<Q>()), src, dst)
    }

    /// [`clahe_with`](Self::clahe_with) in place.
    pub fn clahe_with_in_place<'a, P: Pixel<Sample: Tone>>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        rule: impl Into<ClaheRule<'a>>,
    ) -> Result<()> {
        self.run_in_place(ops::clahe(rule, depth_of::<P>()), image)
    }
}

//! Conversion between colour models.

use crate::api::traits::{AsView, AsViewMut};
use crate::{ColorModel, Image, Pixel, Result, Stream, ops};

/// # Colour
impl Stream {
    /// Converts `u8` from RGB or BGR to any [`ColorModel`], or back, like OpenCV's `cvtColor`. A fourth channel is
    /// copied, except to gray, and gray becomes three equal channels.
    ///
    /// ```
    /// # use cutone::{ColorModel, Device, HostView, Image};
    /// # let stream = Device::cpu().stream()?;
    /// let green = stream.upload(HostView::new(&[[0u8, 255, 0]], (1, 1))?)?;
    /// let gray: Image<u8> = stream.convert_color(&green, ColorModel::Rgb, ColorModel::Gray)?;
    /// assert_eq!(stream.download(&gray)?, [150]);
    /// let hsv: Image<[u8; 3]> = stream.convert_color(&green, ColorModel::Rgb, ColorModel::Hsv)?;
    /// assert_eq!(stream.download(&hsv)?, [[60, 255, 255]]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    ///
    /// # Errors
    /// Neither model is RGB or BGR, or an image has other channels than its model.
    pub fn convert_color<Q: Pixel<Sample = u8>, P: Pixel<Sample = u8>>(
        &self,
        src: impl AsView<Pixel = P>,
        from: ColorModel,
        to: ColorModel,
    ) -> Result<Image<Q>> {
        self.run_new(ops::convert_color(from, to), src)
    }

    /// [`convert_color`](Self::convert_color) into `dst`.
    pub fn convert_color_into<Q: Pixel<Sample = u8>, P: Pixel<Sample = u8>>(
        &self,
        src: impl AsView<Pixel = P>,
        from: ColorModel,
        to: ColorModel,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.run_into(ops::convert_color(from, to), src, dst)
    }

    /// [`convert_color`](Self::convert_color) in place.
    pub fn convert_color_in_place<P: Pixel<Sample = u8>>(
        &self,
        image: impl AsViewMut<Pixel = P>,
        from: ColorModel,
        to: ColorModel,
    ) -> Result<()> {
        self.run_in_place(ops::convert_color(from, to), image)
    }
}

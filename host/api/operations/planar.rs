//! Between interleaved images and tensors.

use std::borrow::Borrow;

use crate::api::dynamic::DynImage;
use crate::api::pixel::depth_of;
use crate::api::traits::{AsView, AsViewMut, TensorSample, ToneOutput};
use crate::layout::PixelType;
use crate::pixel_type::check_channel_count;
use crate::{Image, Pixel, Planar, Result, Stream, Tensor, ops};

/// # Tensors
///
/// # Errors
/// A list in the settings has the wrong length or a channel that the source lacks, or a deviation is 0.
impl Stream {
    /// A model's input from a batch of `u8`, `u16` or `f32`: reordered, normalised and planar, in one pass.
    ///
    /// ```
    /// # use cutone::{Device, HostView, Image, Planar, Tensor};
    /// # let stream = Device::cpu().stream()?;
    /// let bgr = stream.upload(HostView::new(&[[0u8, 64, 128], [255, 0, 0]], (2, 1))?)?;
    /// let settings = Planar::new().channels(&[2, 1, 0]).normalize(&[128.0], &[64.0]);
    /// let input: Tensor<f32> = stream.to_planar(&bgr, &settings)?;
    /// assert_eq!(stream.download(&input)?[..4], [0.0, -2.0, -1.0, -2.0]);
    ///
    /// let back: Image<[u8; 3]> = stream.from_planar(&input, settings.inverse())?;
    /// assert_eq!(stream.download(&back)?, stream.download(&bgr)?);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn to_planar<T: TensorSample, P: Pixel<Sample: ToneOutput>>(
        &self,
        src: impl AsView<Pixel = P>,
        settings: impl Borrow<Planar>,
    ) -> Result<Tensor<T>> {
        let planes: DynImage =
            self.apply(ops::to_planar(settings.borrow().clone(), T::DEPTH), src.as_view())?;
        let channels = planes.shape().frames / src.as_view().shape().frames;
        Tensor::from_planes(planes, channels)
    }

    /// [`to_planar`](Self::to_planar) into `dst`.
    pub fn to_planar_into<T: TensorSample, P: Pixel<Sample: ToneOutput>>(
        &self,
        src: impl AsView<Pixel = P>,
        settings: impl Borrow<Planar>,
        dst: &mut Tensor<T>,
    ) -> Result<()> {
        let (src, settings) = (src.as_view(), settings.borrow());
        let channels = settings.lines(P::CHANNELS)?.len();
        check_channel_count(channels)?;
        dst.check(src.shape(), channels)?;
        self.apply_into(ops::to_planar(settings.clone(), T::DEPTH), src, dst.planes_mut())
    }

    /// The way back, to `u8`, `u16` or `f32`. Integers round to nearest, ties to even, and clamp. To undo
    /// [`to_planar`](Self::to_planar), give the [`inverse`](Planar::inverse) of its settings.
    pub fn from_planar<P: Pixel<Sample: ToneOutput>, T: TensorSample>(
        &self,
        src: &Tensor<T>,
        settings: impl Borrow<Planar>,
    ) -> Result<Image<P>> {
        let operation = ops::from_planar(src.channels(), settings.borrow().clone(), depth_of::<P>());
        self.run_allocating(&operation, src.planes(), None, Some(PixelType::of::<P>()))
            .map(Image::from_buffer)
    }

    /// [`from_planar`](Self::from_planar) into `dst`.
    pub fn from_planar_into<P: Pixel<Sample: ToneOutput>, T: TensorSample>(
        &self,
        src: &Tensor<T>,
        settings: impl Borrow<Planar>,
        mut dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        let operation = ops::from_planar(src.channels(), settings.borrow().clone(), depth_of::<P>());
        self.apply_into(operation, src.planes(), dst.as_view_mut())
    }
}

//! The planar batch that models take.

use std::fmt;
use std::marker::PhantomData;

use crate::api::dynamic::{DynImage, DynView, DynViewMut};
use crate::api::traits::sealed::Sealed;
use crate::api::traits::{Download, TensorSample};
use crate::driver::Contents;
use crate::layout::{Layout, PixelType};
use crate::ops::pictures_in;
use crate::pixel_type::check_channel_count;
use crate::runtime::Buffer;
use crate::{Device, Error, Result, Shape, Stream};

/// A batch of `f32`, [`f16`](struct@crate::f16) or [`bf16`](crate::bf16) on a device, with a plane for each channel: NCHW.
///
/// One that cutone allocates has no gaps. [`Stream::download`] returns its samples in that order.
///
/// ```
/// # use cutone::{Device, HostView, Planar, Tensor, f16};
/// # let stream = Device::cpu().stream()?;
/// let mut input = Tensor::<f16>::zeros(&stream, (2, 1), 3)?;
/// let photo = stream.upload(HostView::new(&[[0u8, 64, 128], [4, 8, 16]], (2, 1))?)?;
/// stream.to_planar_into(&photo, Planar::new().scale(&[0.25]), &mut input)?;
/// assert_eq!(stream.download(&input)?, [0.0, 1.0, 16.0, 2.0, 32.0, 4.0].map(f16::from_f32));
/// let address_for_the_model = input.planes().export(&stream)?.address;
/// # Ok::<(), cutone::Error>(())
/// ```
pub struct Tensor<T: TensorSample> {
    planes: DynImage,
    channels: usize,
    sample: PhantomData<T>,
}

impl<T: TensorSample> Tensor<T> {
    /// So many `channels` for each frame of `shape`.
    ///
    /// # Errors
    /// The shape is empty or past a limit, or there are not 1 to 4 channels.
    pub fn zeros(stream: &Stream, shape: impl Into<Shape>, channels: usize) -> Result<Self> {
        check_channel_count(channels)?;
        let shape = shape.into();
        let layout = Layout::packed(
            shape.with_frames(shape.frames.saturating_mul(channels)),
            PixelType::new(T::DEPTH, 1),
        )?;
        Self::from_planes(DynImage(Buffer::with_layout(&stream.queue, layout, Contents::Zeros)?), channels)
    }

    /// Takes over an image like [`planes`](Self::planes), which may be [uploaded](DynImage::upload) or lie in a
    /// model's [own buffer](DynImage::adopt).
    ///
    /// # Errors
    /// Its pixels are not `T`, or its frames are not whole pictures of 1 to 4 `channels`.
    pub fn from_planes(planes: impl Into<DynImage>, channels: usize) -> Result<Self> {
        let planes = planes.into();
        planes.pixel_type().check("image of planes", PixelType::new(T::DEPTH, 1))?;
        pictures_in(&planes.0.region(), channels)?;
        Ok(Self { planes, channels, sample: PhantomData })
    }

    /// The width, height and number of pictures.
    pub fn shape(&self) -> Shape {
        let planes = self.planes.shape();
        planes.with_frames(planes.frames / self.channels)
    }

    /// The planes in a picture.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// Where the samples are.
    pub fn device(&self) -> Device {
        self.planes.device()
    }

    /// The planes as the frames of an image with one channel, to [`export`](DynView::export) or to compute with.
    pub fn planes(&self) -> DynView<'_> {
        self.planes.as_view()
    }

    /// The [`planes`](Self::planes), to write to.
    pub fn planes_mut(&mut self) -> DynViewMut<'_> {
        self.planes.as_view_mut()
    }

    /// Refuses a destination for pictures of another shape or with other channels.
    pub(super) fn check(&self, shape: Shape, channels: usize) -> Result<()> {
        Error::check_length("channels in the tensor", channels, self.channels)?;
        Error::check_shape("tensor", shape, self.shape())
    }
}

impl<T: TensorSample> Sealed for Tensor<T> {}

impl<T: TensorSample> Download for &Tensor<T> {
    type Item = T;

    fn read_back(&self, stream: &Stream) -> Result<Vec<T>> {
        stream.download_region(self.planes().0)
    }
}

download_by_value!(<T: TensorSample> Tensor => T);

impl<T: TensorSample> fmt::Debug for Tensor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Tensor<{}>({} with {} channels on {})",
            T::DEPTH,
            self.shape(),
            self.channels,
            self.device()
        )
    }
}

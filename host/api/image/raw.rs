//! Sharing device memory with other libraries, without a copy.

use crate::api::dynamic::{DynImage, DynView, DynViewMut};
use crate::api::traits::{AsView, AsViewMut};
use crate::layout::{Layout, PixelType};
use crate::runtime::{Buffer, Owner};
use crate::{Error, Image, Pixel, Result, Shape, Stream};

/// Where an image's pixels are, in the terms that CUDA libraries share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RawImage {
    /// The first pixel's `CUdeviceptr`. On the CPU device it is a host address.
    pub address: u64,
    /// The width, height and number of frames.
    pub shape: Shape,
    /// Bytes from one row to the next.
    pub pitch: usize,
    /// Bytes from one frame to the next.
    pub frame_stride: usize,
}

impl RawImage {
    /// Frames that follow each other directly.
    pub fn new(address: u64, shape: impl Into<Shape>, pitch: usize) -> Self {
        let shape = shape.into();
        Self { address, shape, pitch, frame_stride: pitch.saturating_mul(shape.height) }
    }

    /// Frames that start `frame_stride` bytes apart.
    #[must_use]
    pub fn with_frame_stride(self, frame_stride: usize) -> Self {
        Self { frame_stride, ..self }
    }

    fn of(&Layout { address, shape, pitch, frame_stride, .. }: &Layout) -> Self {
        Self { address, shape, pitch, frame_stride }
    }
}

/// # Other libraries' memory
impl Stream {
    /// An image over another library's device memory, which is never freed here.
    ///
    /// Work that is already queued on this stream counts as having written it.
    ///
    /// ```no_run
    /// # use cutone::{Clahe, Device, RawImage};
    /// # let (their_stream, their_pointer) = (std::ptr::null_mut(), 0);
    /// // SAFETY: both outlive these values, and the buffer is used only on that stream.
    /// let stream = unsafe { Device::cuda(0)?.adopt_stream(their_stream) }?;
    /// let mut frame = unsafe { stream.adopt_image::<u8>(RawImage::new(their_pointer, (1920, 1080), 2048)) }?;
    /// stream.clahe_in_place(&mut frame, Clahe::new())?;
    /// # Ok::<(), cutone::Error>(())
    /// ```
    ///
    /// # Safety
    /// - The rows are memory of this stream's GPU, initialised wherever they are read, and stay allocated until
    ///   all work on the image has finished. Dropping the image does not wait for that.
    /// - Nothing else writes them while work on the image may run, or reads them while such work writes.
    ///   Queueing the other work on this stream is enough if no other stream uses the image. If one does, call
    ///   [`export`](Self::export) or [`export_mut`](Self::export_mut) before each piece of that work.
    /// - No single call writes through one image what it reads through another.
    ///
    /// # Errors
    /// The device is the CPU, the driver does not know the memory as this GPU's, rows or frames overlap, or the
    /// address or a stride is not a multiple of the sample's size.
    pub unsafe fn adopt_image<P: Pixel>(&self, raw: RawImage) -> Result<Image<P>> {
        if self.cuda_handle().is_none() {
            return Err(Error::Unsupported { what: "adopting memory with no owner without a CUDA device" });
        }
        // SAFETY: the caller's contract.
        unsafe { self.adopt(raw, PixelType::of::<P>(), None) }.map(Image::from_buffer)
    }

    /// Like [`adopt_image`](Self::adopt_image), with an `owner` that keeps the memory alive. It works on the CPU
    /// device too, over host memory.
    ///
    /// The owner is dropped once the image has been dropped and its last queued use has finished: at once if it
    /// has, and otherwise by whichever thread next allocates, adopts or waits for a stream on this device.
    ///
    /// ```
    /// # use cutone::{Device, RawImage};
    /// let stream = Device::cpu().stream()?;
    /// let mut pixels = vec![1u8, 2, 3, 4];
    /// let raw = RawImage::new(pixels.as_mut_ptr().expose_provenance() as u64, (2, 2), 2);
    /// // SAFETY: the vector holds the rows, and nothing else can reach it any more.
    /// let image = unsafe { stream.adopt_image_with_owner::<u8>(raw, pixels) }?;
    /// assert_eq!(stream.download(stream.bitwise_not(&image)?)?, [254, 253, 252, 251]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    ///
    /// # Safety
    /// That of [`adopt_image`](Self::adopt_image), except that the rows are memory of this stream's device and need
    /// stay allocated only while `owner` exists.
    pub unsafe fn adopt_image_with_owner<P: Pixel>(
        &self,
        raw: RawImage,
        owner: impl Send + 'static,
    ) -> Result<Image<P>> {
        // SAFETY: the caller's contract.
        unsafe { self.adopt(raw, PixelType::of::<P>(), Some(Box::new(owner))) }.map(Image::from_buffer)
    }

    /// # Safety
    /// That of the public forms.
    unsafe fn adopt(&self, raw: RawImage, pixel_type: PixelType, owner: Option<Owner>) -> Result<Buffer> {
        let layout = Layout::strided(raw.shape, pixel_type, raw.pitch, raw.frame_stride)?;
        // SAFETY: the caller's contract.
        unsafe { Buffer::adopt(&self.queue, layout.at(raw.address), owner) }
    }

    /// Lets another library read an image, in work that it queues on this stream's
    /// [`cuda_handle`](Self::cuda_handle).
    ///
    /// The stream is ordered after the image's writers. Queue that work before the image is next written or
    /// dropped, and both will wait for it.
    pub fn export(&self, image: &impl AsView) -> Result<RawImage> {
        DynView::from(image.as_view()).export(self)
    }

    /// Like [`export`](Self::export), for work that also writes. Queue it before the image is next used.
    pub fn export_mut(&self, mut image: impl AsViewMut) -> Result<RawImage> {
        DynViewMut::from(image.as_view_mut()).export_mut(self)
    }
}

pub(super) fn worth_keeping<O: Send + 'static>(owner: O) -> Option<Owner> {
    std::mem::needs_drop::<O>().then(|| Box::new(owner) as Owner)
}

impl DynImage {
    /// Like [`Stream::adopt_image_with_owner`]. With an `owner` that has nothing to drop, such as `()`, it is like
    /// [`Stream::adopt_image`], and costs no event.
    ///
    /// # Safety
    /// Until the owner is dropped, or else until the image is dropped and its work has finished, `raw` is initialised
    /// memory of the stream's device. Any other use of it is ordered with this image's by the stream.
    pub unsafe fn adopt(
        stream: &Stream,
        raw: RawImage,
        pixel_type: PixelType,
        owner: impl Send + 'static,
    ) -> Result<Self> {
        // SAFETY: the caller's contract.
        unsafe { stream.adopt(raw, pixel_type, worth_keeping(owner)) }.map(Self)
    }
}

impl DynView<'_> {
    /// Like [`Stream::export`].
    pub fn export(self, stream: &Stream) -> Result<RawImage> {
        stream.queue.submit(&[self.0.read()], || Ok(())).map(|()| RawImage::of(&self.0))
    }
}

impl DynViewMut<'_> {
    /// Like [`Stream::export_mut`].
    pub fn export_mut(self, stream: &Stream) -> Result<RawImage> {
        stream.queue.submit(&[self.0.write()], || Ok(())).map(|()| RawImage::of(&self.0))
    }
}

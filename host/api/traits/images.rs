//! The things that can stand for an image.

use super::sealed::Sealed;
use crate::ops::{DynView, DynViewMut};
use crate::{HostView, HostViewMut, Image, Masked, Pixel, Result, Stream, View, ViewMut};

impl<T: Sealed> Sealed for &T {}
impl<T: Sealed> Sealed for &mut T {}
impl<P: Pixel> Sealed for Image<P> {}
impl<P: Pixel> Sealed for View<'_, P> {}
impl<P: Pixel> Sealed for ViewMut<'_, P> {}
impl<P: Pixel> Sealed for HostView<'_, P> {}
impl<P: Pixel> Sealed for HostViewMut<'_, P> {}
impl<I, M> Sealed for Masked<I, M> {}

/// Device pixels to read: an [`Image`], [`View`] or [`ViewMut`], or a reference to one.
pub trait AsView: Sealed {
    /// The type of the pixels.
    type Pixel: Pixel;

    /// All of them.
    fn as_view(&self) -> View<'_, Self::Pixel>;
}

/// Device pixels to write: `&mut` [`Image`], [`ViewMut`] or `&mut` [`ViewMut`].
pub trait AsViewMut: AsView {
    /// All of them.
    fn as_view_mut(&mut self) -> ViewMut<'_, Self::Pixel>;
}

impl<P: Pixel> AsView for Image<P> {
    type Pixel = P;

    fn as_view(&self) -> View<'_, P> {
        Image::as_view(self)
    }
}

impl<P: Pixel> AsView for View<'_, P> {
    type Pixel = P;

    fn as_view(&self) -> View<'_, P> {
        *self
    }
}

impl<P: Pixel> AsView for ViewMut<'_, P> {
    type Pixel = P;

    fn as_view(&self) -> View<'_, P> {
        ViewMut::as_view(self)
    }
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<T: AsView> AsView for $reference {
            type Pixel = T::Pixel;

            fn as_view(&self) -> View<'_, T::Pixel> {
                T::as_view(self)
            }
        }
    )*};
}

references!(&T, &mut T);

// Not for an `Image` by value, which would be dropped with the result in it.
impl<P: Pixel> AsViewMut for &mut Image<P> {
    fn as_view_mut(&mut self) -> ViewMut<'_, P> {
        Image::as_view_mut(self)
    }
}

impl<P: Pixel> AsViewMut for ViewMut<'_, P> {
    fn as_view_mut(&mut self) -> ViewMut<'_, P> {
        ViewMut::as_view_mut(self)
    }
}

impl<T: AsViewMut> AsViewMut for &mut T {
    fn as_view_mut(&mut self) -> ViewMut<'_, T::Pixel> {
        T::as_view_mut(self)
    }
}

/// Anything that is [`AsView`], alone or [`Masked`].
pub trait MaybeMasked: Sealed {
    /// The type of the pixels.
    type Pixel: Pixel;

    #[doc(hidden)]
    fn image_and_mask(&self) -> (DynView<'_>, Option<DynView<'_>>);
}

/// Anything that is [`AsViewMut`], alone or [`Masked`].
pub trait MaybeMaskedMut: MaybeMasked {
    #[doc(hidden)]
    fn image_and_mask_mut(&mut self) -> (DynViewMut<'_>, Option<DynView<'_>>);
}

impl<I: AsView> MaybeMasked for I {
    type Pixel = I::Pixel;

    fn image_and_mask(&self) -> (DynView<'_>, Option<DynView<'_>>) {
        (self.as_view().into(), None)
    }
}

impl<I: AsView, M: AsView<Pixel = u8>> MaybeMasked for Masked<I, M> {
    type Pixel = I::Pixel;

    fn image_and_mask(&self) -> (DynView<'_>, Option<DynView<'_>>) {
        let (image, mask) = self.parts();
        (image.as_view().into(), Some(mask.into()))
    }
}

impl<I: AsViewMut> MaybeMaskedMut for I {
    fn image_and_mask_mut(&mut self) -> (DynViewMut<'_>, Option<DynView<'_>>) {
        (self.as_view_mut().into(), None)
    }
}

impl<I: AsViewMut, M: AsView<Pixel = u8>> MaybeMaskedMut for Masked<I, M> {
    fn image_and_mask_mut(&mut self) -> (DynViewMut<'_>, Option<DynView<'_>>) {
        let (image, mask) = self.parts_mut();
        (image.as_view_mut().into(), Some(mask.into()))
    }
}

/// Host pixels to upload: a [`HostView`], or a reference to an `image` buffer or a 2-D `ndarray` array.
pub trait AsHostView: Sealed {
    /// The type of the pixels.
    type Pixel: Pixel;

    #[doc(hidden)]
    fn as_host_view(&self) -> Result<HostView<'_, Self::Pixel>>;
}

/// Host pixels to download into: a [`HostViewMut`], or `&mut` of it, an `image` buffer or a 2-D `ndarray` array.
pub trait AsHostViewMut: Sealed {
    /// The type of the pixels.
    type Pixel: Pixel;

    #[doc(hidden)]
    fn as_host_view_mut(&mut self) -> Result<HostViewMut<'_, Self::Pixel>>;
}

impl<P: Pixel> AsHostView for HostView<'_, P> {
    type Pixel = P;

    fn as_host_view(&self) -> Result<HostView<'_, P>> {
        Ok(*self)
    }
}

impl<T: AsHostView> AsHostView for &T {
    type Pixel = T::Pixel;

    fn as_host_view(&self) -> Result<HostView<'_, T::Pixel>> {
        T::as_host_view(self)
    }
}

impl<P: Pixel> AsHostViewMut for HostViewMut<'_, P> {
    type Pixel = P;

    fn as_host_view_mut(&mut self) -> Result<HostViewMut<'_, P>> {
        Ok(HostViewMut::from_region(self.region.reborrow()))
    }
}

impl<T: AsHostViewMut> AsHostViewMut for &mut T {
    type Pixel = T::Pixel;

    fn as_host_view_mut(&mut self) -> Result<HostViewMut<'_, T::Pixel>> {
        T::as_host_view_mut(self)
    }
}

/// What can be read back: anything that is [`AsView`], a [`Histogram`](crate::Histogram),
/// [`Statistics`](crate::Statistics) or a [`Tensor`](crate::Tensor), or a reference to one of those, to
/// [`Levels`](crate::Levels) or to a [`LookUpTable`](crate::LookUpTable).
pub trait Download: Sealed {
    /// A pixel, a count, a channel's statistics, a sample, a level or an entry.
    type Item;

    #[doc(hidden)]
    fn read_back(&self, stream: &Stream) -> Result<Vec<Self::Item>>;
}

impl<I: AsView> Download for I {
    type Item = I::Pixel;

    fn read_back(&self, stream: &Stream) -> Result<Vec<I::Pixel>> {
        stream.download_region(self.as_view().region())
    }
}

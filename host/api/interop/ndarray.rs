//! Arrays of the `ndarray` crate.

use ndarray::{Array, ArrayBase, ArrayView, ArrayViewMut, Data, DataMut, Dimension, Ix2, IxDyn};

use crate::api::pixel::depth_of;
use crate::api::traits::sealed::Sealed;
use crate::api::traits::{AsHostView, AsHostViewMut, AsView};
use crate::array::{DynArray, Strided};
use crate::layout::{Layout, PixelType};
use crate::runtime::{HostRegion, HostRegionMut};
use crate::{Error, HostView, HostViewMut, Pixel, Result, Sample, Shape, Stream};

fn wrong_axes<P: Pixel>(axes: &[usize]) -> Error {
    let channels = if P::CHANNELS == 1 { String::new() } else { format!(", {}", P::CHANNELS) };
    let expected = format!("[rows, columns{channels}] or [frames, rows, columns{channels}]");
    Error::InvalidLayout { reason: format!("an array's axes must be {expected}, not {axes:?}") }
}

fn wrong_strides(strides: &[isize], flaw: &str) -> Error {
    let reason = format!("an array with strides {strides:?} has {flaw}; use `as_standard_layout`");
    Error::InvalidLayout { reason }
}

/// Exactly the array's elements.
fn layout<P: Pixel>(first: *const P::Sample, axes: &[usize], strides: &[isize]) -> Result<Layout> {
    let (outer, channels) = axes.split_at(axes.len().saturating_sub(usize::from(P::CHANNELS > 1)));
    let shape = match *outer {
        _ if channels.iter().product::<usize>() != P::CHANNELS => return Err(wrong_axes::<P>(axes)),
        [height, width] => Shape::new(width, height),
        [frames, height, width] => Shape { width, height, frames },
        _ => return Err(wrong_axes::<P>(axes)),
    };
    let (packed, columns) = (Layout::packed(shape, PixelType::of::<P>())?, outer.len() - 1);
    // The stride of an axis of length one means nothing.
    let stride = |axis: usize, otherwise: usize| match axes.get(axis) {
        Some(2..) => usize::try_from(strides[axis]).map_or(0, |stride| stride * size_of::<P::Sample>()),
        _ => otherwise,
    };
    let (sample, pixel) = (size_of::<P::Sample>(), size_of::<P>());
    if stride(columns, pixel) != pixel || stride(columns + 1, sample) != sample {
        return Err(wrong_strides(strides, "no contiguous rows"));
    }
    let pitch = stride(columns - 1, packed.pitch);
    let layout =
        Layout::strided(shape, packed.pixel_type, pitch, stride(0, 0)).map_err(|error| match error {
            Error::InvalidLayout { .. } => {
                wrong_strides(strides, "rows or frames that overlap or are out of order")
            }
            error => error,
        })?;
    Ok(layout.at(first.expose_provenance() as u64))
}

impl<'a, P: Pixel> HostView<'a, P> {
    /// An array whose axes are rows and columns, with frames before them for a batch and channels after them
    /// if `P` has several. Rows must be contiguous, but may have gaps between them.
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let frames = ndarray::Array4::<u8>::zeros((8, 48, 64, 3));
    /// let batch = stream.upload(HostView::<[u8; 3]>::from_array(frames.view())?)?;
    /// let back: ndarray::Array4<u8> = stream.download_array(&batch)?;
    /// assert_eq!(back, frames);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn from_array<D: Dimension>(array: ArrayView<'a, P::Sample, D>) -> Result<Self> {
        let layout = layout::<P>(array.as_ptr(), array.shape(), array.strides())?;
        // SAFETY: the rows are the view's elements.
        Ok(Self::from_region(unsafe { HostRegion::from_layout(layout) }))
    }
}

impl<'a, P: Pixel> HostViewMut<'a, P> {
    /// Like [`HostView::from_array`].
    pub fn from_array<D: Dimension>(mut array: ArrayViewMut<'a, P::Sample, D>) -> Result<Self> {
        let layout = layout::<P>(array.as_mut_ptr(), array.shape(), array.strides())?;
        // SAFETY: the rows are the elements of a view that this call consumes.
        Ok(Self::from_region(unsafe { HostRegionMut::from_layout(layout) }))
    }
}

impl<S: Sample, C: Data<Elem = S>> Sealed for ArrayBase<C, Ix2, S> {}

impl<S: Sample, C: Data<Elem = S>> AsHostView for ArrayBase<C, Ix2, S> {
    type Pixel = S;

    fn as_host_view(&self) -> Result<HostView<'_, S>> {
        HostView::from_array(self.view())
    }
}

impl<S: Sample, C: DataMut<Elem = S>> AsHostViewMut for &mut ArrayBase<C, Ix2, S> {
    type Pixel = S;

    fn as_host_view_mut(&mut self) -> Result<HostViewMut<'_, S>> {
        HostViewMut::from_array(self.view_mut())
    }
}

fn strided<S: Sample>(first: *const S, axes: &[usize], strides: &[isize]) -> Result<Strided> {
    Strided::new(first.expose_provenance() as u64, depth_of::<S>(), axes, strides)
}

/// A read-only array on the host, with any strides.
impl<'a, S: Sample, D: Dimension> TryFrom<ArrayView<'a, S, D>> for DynArray<'a> {
    type Error = Error;

    fn try_from(array: ArrayView<'a, S, D>) -> Result<Self> {
        strided(array.as_ptr(), array.shape(), array.strides()).map(|strided| Self::on_host(strided, true))
    }
}

/// An array on the host to write to, with any strides.
///
/// ```
/// use cutone::dynamic::{self, DynArray};
/// # let stream = cutone::Device::cpu().stream()?;
///
/// let mut stack = ndarray::Array5::<u16>::zeros((2, 5, 4, 32, 32));
/// let mut array = DynArray::try_from(stack.view_mut())?.with_layout("TCZYX")?;
/// stream.apply_array_in_place(dynamic::add(100.0, None), &mut array)?;
/// assert_eq!(stack[[1, 4, 3, 31, 31]], 100);
/// # Ok::<(), cutone::Error>(())
/// ```
impl<'a, S: Sample, D: Dimension> TryFrom<ArrayViewMut<'a, S, D>> for DynArray<'a> {
    type Error = Error;

    fn try_from(mut array: ArrayViewMut<'a, S, D>) -> Result<Self> {
        strided(array.as_mut_ptr().cast_const(), array.shape(), array.strides())
            .map(|strided| Self::on_host(strided, false))
    }
}

/// # With the `ndarray` feature
impl Stream {
    /// Waits for an image and returns it with the axes of [`HostView::from_array`]. The axis of frames is left
    /// out if `D` has no room for it, which needs a single frame.
    pub fn download_array<D: Dimension, P: Pixel>(
        &self,
        src: impl AsView<Pixel = P>,
    ) -> Result<Array<P::Sample, D>> {
        let Shape { width, height, frames } = src.as_view().shape();
        let all = [frames, height, width, P::CHANNELS];
        let axes = &all[..if P::CHANNELS == 1 { 3 } else { 4 }];
        let axes = if frames == 1 && D::NDIM == Some(axes.len() - 1) { &axes[1..] } else { axes };
        Error::check_length("array axes", axes.len(), D::NDIM.unwrap_or(axes.len()))?;
        Array::from_shape_vec(IxDyn(axes), self.download_region(src.as_view().region())?)
            .and_then(Array::into_dimensionality)
            .map_err(|error| Error::InvalidLayout { reason: error.to_string() })
    }
}

//! Making, viewing and reading arrays.

use std::fmt;
use std::ops::Range;

use super::{Depth, DynArray, DynView, DynViewMut, PixelType};
use crate::api::pixel::depth_of;
use crate::api::traits::Download;
use crate::api::traits::sealed::Sealed;
use crate::array::{Memory, PerAxis, Roles, Strided};
use crate::dispatch::read_back;
use crate::driver::Contents;
use crate::runtime::{Allocation, Region};
use crate::{Device, Error, Result, Sample, Stream};

fn in_index_order(depth: Depth, shape: &[usize]) -> Result<Strided> {
    Strided::dense(depth, shape, (0..shape.len()).rev())
}

impl DynArray<'static> {
    /// Zeros on the stream's device, without gaps and with the last axis innermost.
    pub fn zeros(stream: &Stream, shape: &[usize], depth: Depth) -> Result<Self> {
        let strided = in_index_order(depth, shape)?;
        let (allocation, address) = Allocation::for_array(&stream.queue, strided.bytes(), Contents::Zeros)?;
        Ok(Self {
            memory: Memory::Owned(allocation),
            strided: strided.at(address),
            roles: None,
            is_read_only: false,
        })
    }
}

impl<'a> DynArray<'a> {
    fn over<S: Sample>(first: *const S, len: usize, shape: &[usize], is_read_only: bool) -> Result<Self> {
        let strided = in_index_order(depth_of::<S>(), shape)?;
        Error::check_length("samples in the slice", shape.iter().product(), len)?;
        Ok(Self::on_host(strided.at(first.expose_provenance() as u64), is_read_only))
    }

    /// A read-only array on the host, whose `samples` fill the `shape` with the last axis innermost.
    pub fn from_slice<S: Sample>(samples: &'a [S], shape: &[usize]) -> Result<Self> {
        Self::over(samples.as_ptr(), samples.len(), shape, true)
    }

    /// Like [`from_slice`](Self::from_slice), to write to.
    pub fn from_slice_mut<S: Sample>(samples: &'a mut [S], shape: &[usize]) -> Result<Self> {
        Self::over(samples.as_mut_ptr().cast_const(), samples.len(), shape, false)
    }

    fn of_image(image: Region<'a>, is_read_only: bool) -> Self {
        let (memory, strided) = (Memory::Borrowed(image.allocation()), Strided::of_image(&image));
        Self { memory, strided, roles: None, is_read_only }
    }

    /// Says what its axes mean when it is a source, by a capital for each.
    ///
    /// `H` or `Y` is rows, `W` or `X` columns, `C` channels, and `D` or `Z` the slices of a volume. Any other capital is
    /// separate pictures, and a leading `...` stands for any number of those. With no layout an array is `W`, `HW`, `HWC`
    /// or `NHWC`, and has at most four channels.
    ///
    /// Whatever is counted is counted over a whole volume. CLAHE with a grid of two numbers has its own tiles in each slice.
    pub fn with_layout(self, layout: &str) -> Result<Self> {
        Ok(Self { roles: Some(Roles::parse(layout, self.shape())?), ..self })
    }

    /// Its layout, or else the default one, in the letters `N`, `D`, `H`, `W` and `C`.
    pub fn roles(&self) -> Result<String> {
        self.roles_or(None).map(|roles| roles.letters())
    }

    /// The same samples, to read.
    pub fn view(&self) -> DynArray<'_> {
        let (memory, strided) = (Memory::Borrowed(self.allocation()), self.strided.clone());
        DynArray { memory, strided, roles: self.roles.clone(), is_read_only: true }
    }

    /// The same samples, for a shorter time.
    pub fn view_mut(&mut self) -> DynArray<'_> {
        DynArray { is_read_only: self.is_read_only, ..self.view() }
    }

    /// Keeps every `step`th index of a `range` along an `axis`. A negative step starts at the range's last index.
    pub fn slice(mut self, axis: usize, range: Range<usize>, step: isize) -> Result<Self> {
        if range.start > range.end || self.shape().get(axis).is_none_or(|&size| range.end > size) || step == 0
        {
            let reason = format!(
                "axis {axis} of the shape {:?} has no indices {range:?} in steps of {step}",
                self.shape()
            );
            return Err(Error::InvalidAxes { reason });
        }
        let (len, stride) = (range.len().div_ceil(step.unsigned_abs()), self.strided.strides[axis]);
        let first = if step < 0 && len > 0 { range.end - 1 } else { range.start };
        self.strided.narrow(axis, first..first + len.min(1));
        (self.strided.sizes[axis], self.strided.strides[axis]) =
            (len, if len > 1 { stride * step } else { stride });
        Ok(self)
    }

    /// With these of its `axes`, each once, in their order. Its layout is reordered with them.
    pub fn permute(self, axes: &[usize]) -> Result<Self> {
        let rank = self.shape().len();
        if axes.len() != rank || !(0..rank).all(|axis| axes.contains(&axis)) {
            return Err(Error::InvalidAxes { reason: format!("{axes:?} is no order of {rank} axes") });
        }
        let roles = self
            .roles
            .as_ref()
            .map(|roles| Roles(axes.iter().map(|&axis| roles.0[axis]).collect::<PerAxis<_>>()));
        Ok(Self { strided: self.strided.rearranged(axes.iter().copied().map(Some)), roles, ..self })
    }

    /// The type of its samples.
    pub fn depth(&self) -> Depth {
        self.strided.depth
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.strided.sizes
    }

    /// The samples from one index of each axis to the next.
    pub fn strides(&self) -> &[isize] {
        &self.strided.strides
    }

    /// Where it lies. That is the CPU for any memory of the host.
    pub fn device(&self) -> Device {
        Device(self.allocation().context)
    }

    /// Waits for its samples, and returns them with the last axis innermost. [`Stream::download`] returns their bytes.
    pub fn to_vec<S: Sample>(&self, stream: &Stream) -> Result<Vec<S>> {
        PixelType::new(self.depth(), 1).check("array", PixelType::of::<S>())?;
        self.read_back_as(stream)
    }

    /// `T` is as large as a sample.
    fn read_back_as<T: bytemuck::Pod>(&self, stream: &Stream) -> Result<Vec<T>> {
        let bytes = self.strided.bytes();
        let mut samples =
            bytemuck::try_zeroed_vec(bytes / size_of::<T>()).map_err(|()| Error::OutOfMemory { bytes })?;
        read_back(stream.backend(), &self.samples(), bytemuck::cast_slice_mut(&mut samples)).map(|()| samples)
    }
}

/// The axes are frames, rows, columns and channels.
impl<'a> From<DynView<'a>> for DynArray<'a> {
    fn from(image: DynView<'a>) -> Self {
        Self::of_image(image.0, true)
    }
}

/// The axes are frames, rows, columns and channels.
impl<'a> From<DynViewMut<'a>> for DynArray<'a> {
    fn from(image: DynViewMut<'a>) -> Self {
        Self::of_image(image.0.into_shared(), false)
    }
}

impl Sealed for DynArray<'_> {}

impl Download for &DynArray<'_> {
    type Item = u8;

    fn read_back(&self, stream: &Stream) -> Result<Vec<u8>> {
        match self.depth().bytes() {
            1 => self.read_back_as(stream),
            2 => self.read_back_as::<u16>(stream).map(|samples| bytemuck::cast_slice(&samples).to_vec()),
            4 => self.read_back_as::<u32>(stream).map(|samples| bytemuck::cast_slice(&samples).to_vec()),
            _ => self.read_back_as::<u64>(stream).map(|samples| bytemuck::cast_slice(&samples).to_vec()),
        }
    }
}

impl fmt::Debug for DynArray<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = self.roles.as_ref().map_or(String::new(), |roles| format!(" as {}", roles.letters()));
        write!(f, "DynArray({:?} of {}{layout} on {})", self.shape(), self.depth(), self.device())
    }
}

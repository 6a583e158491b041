//! Where an array's samples lie.

use std::cmp::Reverse;
use std::ops::Range;

use cutone_kernels::formula::depth::Depth;
use smallvec::{SmallVec, smallvec};

use crate::layout::{Layout, MAX_BYTES, PixelType};
use crate::{Error, Result, Shape};

/// NumPy has the same limit.
const MOST_AXES: u64 = 64;

/// A value for each axis. The usual arrays stay off the heap.
pub type PerAxis<T> = SmallVec<[T; 6]>;

/// Its samples, and the bytes between the first and the last, are within the limit of an image's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strided {
    /// Of the sample whose indices are all 0.
    pub address: u64,
    pub depth: Depth,
    pub sizes: PerAxis<usize>,
    /// In samples. That of an axis of one sample means nothing.
    pub strides: PerAxis<isize>,
}

fn check_size(depth: Depth, sizes: &[usize]) -> Result<()> {
    Error::check_limit("axes in an array", sizes.len() as u128, MOST_AXES)?;
    let bytes =
        sizes.iter().fold(depth.bytes() as u128, |bytes, &size| bytes.saturating_mul(size.max(1) as u128));
    Error::check_limit("bytes in an array", bytes, MAX_BYTES)
}

impl Strided {
    /// A caller's description, checked.
    pub fn new(address: u64, depth: Depth, sizes: &[usize], strides: &[isize]) -> Result<Self> {
        check_size(depth, sizes)?;
        Error::check_length("strides for the array's axes", sizes.len(), strides.len())?;
        if sizes.contains(&0) {
            return Self::in_index_order(depth, sizes);
        }
        let reaches = sizes
            .iter()
            .zip(strides)
            .map(|(&size, stride)| (size as u128 - 1) * stride.unsigned_abs() as u128);
        let bytes = reaches.fold(1, u128::saturating_add).saturating_mul(depth.bytes() as u128);
        Error::check_limit("bytes that an array spans", bytes, MAX_BYTES)?;
        let strided =
            Self { address, depth, sizes: PerAxis::from_slice(sizes), strides: PerAxis::from_slice(strides) };
        let Range { start, end } = strided.span();
        if !address.is_multiple_of(depth.bytes() as u64) || start > address || end <= address {
            let reason = format!("{address:#x} cannot be the address of this array of {depth}");
            return Err(Error::InvalidLayout { reason });
        }
        Ok(strided)
    }

    /// Without gaps, at address 0. The `order` names each axis of several samples once, from the innermost out.
    pub fn dense(depth: Depth, sizes: &[usize], order: impl IntoIterator<Item = usize>) -> Result<Self> {
        check_size(depth, sizes)?;
        let (mut strides, mut stride): (PerAxis<_>, _) = (smallvec![0; sizes.len()], 1);
        for axis in order {
            strides[axis] = stride;
            stride *= sizes[axis].max(1) as isize;
        }
        Ok(Self { address: 0, depth, sizes: PerAxis::from_slice(sizes), strides })
    }

    /// [`dense`](Self::dense), with the last axis innermost.
    pub fn in_index_order(depth: Depth, sizes: &[usize]) -> Result<Self> {
        Self::dense(depth, sizes, (0..sizes.len()).rev())
    }

    /// An image's frames, rows, columns and channels.
    pub fn of_image(image: &Layout) -> Self {
        let (Shape { width, height, frames }, PixelType { depth, channels }) =
            (image.shape, image.pixel_type);
        let strides = [image.frame_stride / depth.bytes(), image.pitch / depth.bytes(), channels, 1];
        Self {
            address: image.address,
            depth,
            sizes: smallvec![frames, height, width, channels],
            strides: strides.into_iter().map(|stride| stride as isize).collect(),
        }
    }

    pub fn at(self, address: u64) -> Self {
        Self { address, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.sizes.contains(&0)
    }

    /// Of the samples alone.
    pub fn bytes(&self) -> usize {
        self.sizes.iter().product::<usize>() * self.depth.bytes()
    }

    /// The stride in samples, which is 0 where one sample stands for the whole axis.
    pub fn step(&self, axis: usize) -> isize {
        if self.sizes[axis] > 1 { self.strides[axis] } else { 0 }
    }

    /// The addresses that it covers along the axes whose stride in bytes `counts`.
    pub(super) fn span_along(&self, counts: impl Fn(u64) -> bool) -> Range<u64> {
        let bytes = self.depth.bytes();
        let mut span = self.address..self.address.wrapping_add(bytes as u64);
        for axis in 0..self.sizes.len() {
            let stride = (self.step(axis).unsigned_abs() * bytes) as u64;
            let reach = if counts(stride) { stride * self.sizes[axis].saturating_sub(1) as u64 } else { 0 };
            if self.step(axis) < 0 {
                span.start = span.start.wrapping_sub(reach);
            } else {
                span.end = span.end.wrapping_add(reach);
            }
        }
        span
    }

    pub fn span(&self) -> Range<u64> {
        self.span_along(|_| true)
    }

    /// Its span as one row of bytes, which may be longer than a row of an image can be.
    pub fn covering(&self) -> Layout {
        let Range { start, end } = self.span();
        let bytes = (end - start) as usize;
        let shape = Shape::new(bytes, 1);
        Layout { address: start, pitch: bytes, frame_stride: bytes, shape, pixel_type: PixelType::BYTES }
    }

    /// The axes from the innermost out. Those of one sample keep their place, and repeated samples count as far apart.
    pub fn memory_order(&self) -> PerAxis<usize> {
        let axes = || (0..self.sizes.len()).rev();
        let mut long: PerAxis<_> = axes().filter(|&axis| self.sizes[axis] > 1).collect();
        long.sort_unstable_by_key(|&axis| (self.strides[axis].unsigned_abs().wrapping_sub(1), Reverse(axis)));
        let mut long = long.into_iter();
        axes().map(|axis| if self.sizes[axis] > 1 { long.next().unwrap_or(axis) } else { axis }).collect()
    }

    /// Whether it has no gaps, and the last axis innermost.
    pub fn is_in_index_order(&self) -> bool {
        let step = |stride: usize, (&size, &own): (&usize, &isize)| {
            (size == 1 || own == stride as isize).then(|| stride * size)
        };
        self.sizes.iter().zip(&self.strides).rev().try_fold(1, step).is_some()
    }

    /// The same axes in the same order, without gaps, at address 0.
    pub fn packed(&self) -> Result<Self> {
        Self::dense(self.depth, &self.sizes, self.memory_order())
    }

    /// Whether each index leads to the same sample in both.
    pub fn is_same_view(&self, other: &Self) -> bool {
        (self.address, self.depth, &self.sizes) == (other.address, other.depth, &other.sizes)
            && (0..self.sizes.len()).all(|axis| self.step(axis) == other.step(axis))
    }

    /// Keeps the indices of a `range` that lies inside the axis.
    pub fn narrow(&mut self, axis: usize, range: Range<usize>) {
        if !range.is_empty() {
            let offset = self.step(axis) * (range.start * self.depth.bytes()) as isize;
            self.address = self.address.wrapping_add_signed(offset as i64);
        }
        self.sizes[axis] = range.len();
    }

    /// With these of its axes, and one of a single sample for each `None`.
    pub fn rearranged(&self, axes: impl Iterator<Item = Option<usize>>) -> Self {
        let (sizes, strides) =
            axes.map(|axis| axis.map_or((1, 0), |at| (self.sizes[at], self.strides[at]))).unzip();
        Self { sizes, strides, ..*self }
    }
}

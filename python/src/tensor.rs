//! An array's place in memory, and the image that it makes.

use cutone::dynamic::{Depth, PixelType};
use cutone::{RawImage, Shape};

use crate::errors::{Result, wrong_type, wrong_value};

pub const MOST_AXES: usize = 4;

const DEPTHS: [(&str, Depth); 8] = [
    ("uint8", Depth::U8),
    ("int8", Depth::I8),
    ("uint16", Depth::U16),
    ("int16", Depth::I16),
    ("int32", Depth::I32),
    ("float16", Depth::F16),
    ("float32", Depth::F32),
    ("float64", Depth::F64),
];

pub fn depth_named(name: &str) -> Result<Depth> {
    match DEPTHS.iter().find(|(known, _)| *known == name) {
        Some(&(_, depth)) => Ok(depth),
        None => unsupported(name),
    }
}

pub fn unsupported<T>(name: &str) -> Result<T> {
    wrong_type(format!("{name} is not supported: use uint8, int8, uint16, int16, int32, float32 or float64"))
}

pub fn name_of(depth: Depth) -> &'static str {
    DEPTHS.iter().find(|(_, known)| *known == depth).map_or("unknown", |(name, _)| name)
}

/// An axis that an array lacks has size 1.
#[derive(Clone, Copy, PartialEq)]
pub struct Axis {
    pub size: usize,
    /// In bytes, and 0 where the size is 1.
    pub stride: i64,
}

impl Axis {
    pub const ABSENT: Self = Self { size: 1, stride: 0 };

    fn steps_by(self, bytes: usize) -> bool {
        self.size <= 1 || self.stride == bytes as i64
    }

    /// Its stride, if each step passes at least so many `bytes`.
    fn clearing(self, bytes: usize) -> Option<usize> {
        if self.size <= 1 {
            Some(bytes)
        } else {
            (self.stride >= bytes as i64).then_some(self.stride as usize)
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Tensor {
    pub address: u64,
    /// `None` on the host.
    pub gpu: Option<usize>,
    pub depth: Depth,
    pub rank: usize,
    pub axes: [Axis; MOST_AXES],
    pub is_read_only: bool,
    /// Its depth is then `U8`.
    pub is_bool: bool,
}

impl Tensor {
    pub fn shape(&self) -> Vec<usize> {
        self.axes[..self.rank].iter().map(|axis| axis.size).collect()
    }

    pub fn bytes(&self) -> usize {
        self.axes.iter().map(|axis| axis.size).product::<usize>() * self.depth.bytes()
    }

    fn is_aligned(&self) -> bool {
        self.axes
            .iter()
            .fold(self.address, |bits, axis| bits | axis.stride as u64)
            .is_multiple_of(self.depth.bytes() as u64)
    }

    pub fn is_contiguous(&self) -> bool {
        let step = |bytes: usize, axis: &Axis| axis.steps_by(bytes).then_some(bytes * axis.size);
        self.is_aligned() && self.axes.iter().rev().try_fold(self.depth.bytes(), step).is_some()
    }

    /// Its frames, rows, columns and channels. The `layout` has a letter for each axis.
    pub fn named(&self, layout: &str) -> Result<[Axis; 4]> {
        if layout.len() != self.rank {
            return wrong_value(format!(
                "an array of shape {:?} does not have the layout {layout}",
                self.shape()
            ));
        }
        let axes = b"NHWC".map(|letter| {
            layout.bytes().position(|named| named == letter).map_or(Axis::ABSENT, |index| self.axes[index])
        });
        if axes[3].size > 4 {
            return wrong_value(format!(
                "an array of shape {:?} has {} channels as {layout}, and at most 4 are supported: name its `layout`, such as NHW or CHW",
                self.shape(),
                axes[3].size
            ));
        }
        Ok(axes)
    }

    /// The image where it lies, with each channel as a frame if it is to be `planar`. `None` if its strides allow none.
    pub fn image(
        &self,
        [frames, rows, columns, channels]: [Axis; 4],
        is_planar: bool,
    ) -> Option<(RawImage, PixelType)> {
        let (frames, channels) = match is_planar && channels.size > 1 {
            true if frames.size > 1 && frames.stride != channels.stride * channels.size as i64 => {
                return None;
            }
            true => (Axis { size: frames.size * channels.size, ..channels }, Axis::ABSENT),
            false => (frames, channels),
        };
        let (shape, pixel_type) = (
            Shape::new(columns.size, rows.size).with_frames(frames.size),
            PixelType::new(self.depth, channels.size),
        );
        if self.bytes() == 0 {
            // The library names what is empty.
            return Some((RawImage::new(0, shape, 0), pixel_type));
        }
        let pixel_bytes = channels.size * self.depth.bytes();
        let pitch = rows.clearing(columns.size * pixel_bytes)?;
        let frame_stride = frames.clearing((rows.size - 1) * pitch + columns.size * pixel_bytes)?;
        (self.is_aligned() && channels.steps_by(self.depth.bytes()) && columns.steps_by(pixel_bytes))
            .then_some((
                RawImage::new(self.address, shape, pitch).with_frame_stride(frame_stride),
                pixel_type,
            ))
    }

    pub fn is_same_view(&self, other: &Self) -> bool {
        (self.address, self.gpu, self.depth, self.axes) == (other.address, other.gpu, other.depth, other.axes)
    }

    /// The first address and the length that the axes span whose stride `counts`.
    fn span(&self, counts: impl Fn(i64) -> bool) -> (i64, i64) {
        let reaches = self
            .axes
            .iter()
            .filter(|axis| counts(axis.stride))
            .map(|axis| axis.stride * (axis.size as i64 - 1));
        reaches.fold((self.address as i64, self.depth.bytes() as i64), |(start, length), reach| {
            (start + reach.min(0), length + reach.abs())
        })
    }

    /// Views that interleave, such as two crops side by side, are told apart modulo one of the strides.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let ((start, length), (other_start, other_length)) = (self.span(|_| true), other.span(|_| true));
        let are_apart_modulo = |period: i64| {
            let [(start, length), (other_start, other_length)] =
                [self, other].map(|tensor| tensor.span(|stride| stride % period != 0));
            let distance = (other_start - start).rem_euclid(period);
            distance >= length && period - distance >= other_length
        };
        self.gpu == other.gpu
            && start < other_start + other_length
            && other_start < start + length
            && !self.axes.iter().any(|axis| axis.stride != 0 && are_apart_modulo(axis.stride.abs()))
    }
}

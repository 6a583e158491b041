//! Where an image's bytes lie, and the limits on its size.

use std::ops::Range;

use cutone_kernels::abi::Plane;

pub use crate::pixel_type::PixelType;
use crate::pixel_type::check_channel_count;
use crate::{Error, Rect, Result, Shape};

/// Rows start on a cache line, unless they are shorter than one.
const ROW_ALIGNMENT: usize = 128;
/// Kernels index within a row, a frame and a batch in 32 bits, and so do the driver's copies.
const MAX_COUNT: u64 = i32::MAX as u64;
const MAX_ROW_BYTES: u64 = MAX_COUNT + 1 - ROW_ALIGNMENT as u64;
/// More than any address space, yet safe to round up and add to.
pub const MAX_BYTES: u64 = isize::MAX as u64 / 2;

/// Never empty, within the limits above, aligned to its samples, and with no two rows overlapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub address: u64,
    pub pitch: usize,
    pub frame_stride: usize,
    pub shape: Shape,
    pub pixel_type: PixelType,
}

impl Layout {
    /// Without gaps, at address 0.
    pub fn packed(shape: Shape, pixel_type: PixelType) -> Result<Self> {
        Self::with_pitch(shape, pixel_type, row_bytes(shape, pixel_type)?)
    }

    /// With aligned rows, at address 0.
    pub fn padded(shape: Shape, pixel_type: PixelType) -> Result<Self> {
        let bytes = row_bytes(shape, pixel_type)?;
        Self::with_pitch(
            shape,
            pixel_type,
            bytes.next_multiple_of(bytes.next_power_of_two().min(ROW_ALIGNMENT)),
        )
    }

    /// With frames that follow each other, at address 0.
    pub fn with_pitch(shape: Shape, pixel_type: PixelType, pitch: usize) -> Result<Self> {
        Self::strided(shape, pixel_type, pitch, pitch.saturating_mul(shape.height))
    }

    /// At address 0. The stride of a single frame is ignored.
    pub fn strided(shape: Shape, pixel_type: PixelType, pitch: usize, frame_stride: usize) -> Result<Self> {
        let (row_bytes, sample_bytes) = (row_bytes(shape, pixel_type)?, pixel_type.sample_bytes());
        let invalid = |reason| Err(Error::InvalidLayout { reason });
        if pitch < row_bytes {
            return invalid(format!("a pitch of {pitch} bytes is less than a row's {row_bytes}"));
        }
        Error::check_limit("bytes from row to row", pitch as u128, MAX_COUNT)?;
        let frame_bytes = (shape.height as u128 - 1) * pitch as u128 + row_bytes as u128;
        let frame_stride = if shape.frames == 1 { pitch.saturating_mul(shape.height) } else { frame_stride };
        let bytes = (shape.frames as u128 - 1) * frame_stride as u128 + frame_bytes;
        Error::check_limit("bytes in an image", bytes, MAX_BYTES)?;
        if (frame_stride as u128) < frame_bytes {
            return invalid(format!(
                "a frame stride of {frame_stride} bytes is less than a frame's {frame_bytes}"
            ));
        }
        if let Some(stride) = [pitch, frame_stride].iter().find(|stride| !stride.is_multiple_of(sample_bytes))
        {
            return invalid(format!(
                "a stride of {stride} bytes is not a whole number of {sample_bytes}-byte samples"
            ));
        }
        Ok(Self { address: 0, pitch, frame_stride, shape, pixel_type })
    }

    pub fn at(self, address: u64) -> Self {
        Self { address, ..self }
    }

    /// The same bytes as pixels of another type, of which a row has a whole, aligned number.
    pub fn retyped(&self, pixel_type: PixelType) -> Self {
        let offsets = self.address as usize | self.pitch | self.frame_stride;
        assert!(
            self.row_bytes().is_multiple_of(pixel_type.pixel_bytes())
                && offsets.is_multiple_of(pixel_type.sample_bytes())
        );
        Self {
            shape: Shape { width: self.row_bytes() / pixel_type.pixel_bytes(), ..self.shape },
            pixel_type,
            ..*self
        }
    }

    pub fn row_bytes(&self) -> usize {
        self.shape.width * self.pixel_type.pixel_bytes()
    }

    /// From the first byte to the last.
    pub fn bytes(&self) -> usize {
        (self.shape.frames - 1) * self.frame_stride + (self.shape.height - 1) * self.pitch + self.row_bytes()
    }

    /// Whether there are no gaps between rows or frames.
    pub fn is_packed(&self) -> bool {
        self.bytes() == self.row_bytes() * self.shape.height * self.shape.frames
    }

    /// Whether each frame's rows continue those of the one before.
    pub fn rows_run_on(&self) -> bool {
        self.frame_stride == self.pitch * self.shape.height
    }

    /// A single frame stands for every frame.
    #[inline]
    pub fn row_address(&self, frame: usize, y: usize) -> u64 {
        let frame = if self.shape.frames == 1 { 0 } else { frame };
        assert!(frame < self.shape.frames && y < self.shape.height);
        self.address + (frame * self.frame_stride + y * self.pitch) as u64
    }

    pub fn plane(&self) -> Plane {
        let frame_stride = if self.shape.frames == 1 { 0 } else { self.frame_stride as u64 };
        Plane { address: self.address, pitch: self.pitch as u64, frame_stride }
    }

    pub fn crop(&self, rect: Rect) -> Result<Self> {
        let shape = Shape { width: rect.width, height: rect.height, ..self.shape };
        if rect.x.saturating_add(rect.width) > self.shape.width
            || rect.y.saturating_add(rect.height) > self.shape.height
        {
            return Err(Error::RectOutOfBounds { rect, shape: self.shape });
        }
        row_bytes(shape, self.pixel_type)?;
        let address = self.row_address(0, rect.y) + (rect.x * self.pixel_type.pixel_bytes()) as u64;
        Ok(Self { address, shape, ..*self })
    }

    pub fn frames(&self, Range { start, end }: Range<usize>) -> Result<Self> {
        if start > end || end > self.shape.frames {
            return Err(Error::FramesOutOfBounds { start, end, frames: self.shape.frames });
        }
        let shape = self.shape.with_frames(end - start);
        row_bytes(shape, self.pixel_type)?;
        Ok(Self { address: self.row_address(start, 0), shape, ..*self })
    }
}

/// Refuses a shape that is empty or past a limit.
fn row_bytes(shape: Shape, pixel_type: PixelType) -> Result<usize> {
    check_channel_count(pixel_type.channels)?;
    if shape.width == 0 || shape.height == 0 || shape.frames == 0 {
        return Err(Error::EmptyImage { shape });
    }
    Error::check_limit(
        "bytes in a row",
        shape.width as u128 * pixel_type.pixel_bytes() as u128,
        MAX_ROW_BYTES,
    )?;
    Error::check_limit("rows in a frame", shape.height as u128, MAX_COUNT)?;
    Error::check_limit("frames in a batch", shape.frames as u128, MAX_COUNT)?;
    Ok(shape.width * pixel_type.pixel_bytes())
}

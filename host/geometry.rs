//! Sizes, rectangles and places, in pixels.

use std::fmt;

/// The size of an image. A single image is a batch of one frame.
///
/// Wherever a shape is asked for, `(width, height)` and `(width, height, frames)` will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Pixels in a row.
    pub width: usize,
    /// Rows in a frame.
    pub height: usize,
    /// Frames in the batch.
    pub frames: usize,
}

impl Shape {
    /// One frame.
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height, frames: 1 }
    }

    /// A batch of `frames` frames of this size.
    #[must_use]
    pub const fn with_frames(self, frames: usize) -> Self {
        Self { frames, ..self }
    }

    /// Pixels in one frame of a shape that has passed the layout's limits.
    pub(crate) fn area(self) -> usize {
        self.width * self.height
    }
}

impl From<(usize, usize)> for Shape {
    fn from((width, height): (usize, usize)) -> Self {
        Self::new(width, height)
    }
}

impl From<(usize, usize, usize)> for Shape {
    fn from((width, height, frames): (usize, usize, usize)) -> Self {
        Self { width, height, frames }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.frames != 1 {
            write!(f, "{} frames of ", self.frames)?;
        }
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A rectangle of pixels, the same in every frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first column.
    pub x: usize,
    /// The first row.
    pub y: usize,
    /// Columns.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

impl Rect {
    /// Takes its arguments in OpenCV's order.
    pub const fn new(x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { x, y, width, height }
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} at ({}, {})", self.width, self.height, self.x, self.y)
    }
}

/// Where a patch starts in its scene.
///
/// Wherever an origin is asked for, `(x, y)` and `(x, y, frame)` will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The first column.
    pub x: usize,
    /// The first row.
    pub y: usize,
    /// The first frame of a batch, or slice of a volume.
    pub frame: usize,
}

impl From<(usize, usize)> for Origin {
    fn from((x, y): (usize, usize)) -> Self {
        Self { x, y, frame: 0 }
    }
}

impl From<(usize, usize, usize)> for Origin {
    fn from((x, y, frame): (usize, usize, usize)) -> Self {
        Self { x, y, frame }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.frame {
            0 => write!(f, "({}, {})", self.x, self.y),
            frame => write!(f, "({}, {}) of frame {frame}", self.x, self.y),
        }
    }
}

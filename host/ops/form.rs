//! How an operand or a result is shaped beside the source, as an image and as an array.

use cutone_kernels::formula::moments::RESULTS;

use crate::Shape;
use crate::array::{PerAxis, Role, Roles};
use crate::layout::PixelType;

/// The arrays of a call are compared along these axes, and then those of pictures in the source's order.
pub const C: usize = 0;
pub const X: usize = 1;
pub const Y: usize = 2;
pub const Z: usize = 3;
pub const PICTURES: usize = 4;

/// The common axis for each of an array's.
pub fn common_axes(roles: &Roles) -> PerAxis<usize> {
    let mut pictures = PICTURES..;
    let common =
        |&role| if role == Role::Picture { pictures.next().unwrap_or(PICTURES) } else { role as usize };
    roles.0.iter().map(common).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The source's size. An array gains an axis of channels if it needs one.
    Image,
    /// The same, and `HWC` loses its channels.
    Gray,
    /// The same, always with an axis of channels.
    WithChannels,
    /// The same, with that axis before the slices and rows.
    Planar,
    /// The same, with that axis last.
    Interleaved,
    /// The same, for all pictures together.
    Mean,
    /// Pictures of a size of their own.
    Reference,
    /// A row of so many pixels for each picture.
    Row(usize),
    /// A row of any length for each picture, with its channels last.
    Table,
    /// A pixel for each picture.
    Pixel,
    /// A pixel for each picture, or else an image.
    Levels,
    /// A sample for each picture.
    Number,
    /// So many bins for each channel of each picture. In an image, the channels share a row.
    Counts(usize),
    /// So many numbers for each picture, such as the bins of all its channels.
    Numbers(usize),
    /// A row of statistics for each channel of each picture.
    Statistics,
    /// Frames, rows and columns that owe nothing to the source's.
    Whole(Shape),
}

impl Form {
    /// Whether it has a pixel for each of the source's.
    pub fn is_image(self) -> bool {
        matches!(
            self,
            Self::Image | Self::Gray | Self::WithChannels | Self::Planar | Self::Interleaved | Self::Mean
        )
    }

    /// Its channels, columns, rows and slices beside a `source` that has those, if it has so many `channels`. Sizes
    /// that it chooses for itself are its `own`.
    pub fn sizes(self, source: [usize; 4], own: [usize; 4], channels: usize) -> [usize; 4] {
        match self {
            Self::Reference => [channels, own[X], own[Y], own[Z]],
            Self::Levels if own[X] * own[Y] * own[Z] == 1 => [channels, 1, 1, 1],
            Self::Row(width) | Self::Counts(width) => [channels, width, 1, 1],
            Self::Table => [channels, own[X], 1, 1],
            Self::Pixel => [channels, 1, 1, 1],
            Self::Number => [1; 4],
            Self::Numbers(bins) => [1, bins, 1, 1],
            Self::Statistics => [channels, RESULTS, 1, 1],
            Self::Whole(Shape { width, height, frames }) => [1, width, height, frames],
            _ => [channels, source[X], source[Y], source[Z]],
        }
    }

    /// It as an image, for a `source` whose frames are pictures.
    pub fn image(self, source: Shape, own: Shape, pixels: PixelType) -> (Shape, PixelType) {
        let sizes = |shape: Shape| [1, shape.width, shape.height, 1];
        let [channels, width, height, _] = self.sizes(sizes(source), sizes(own), pixels.channels);
        let (shape, gray) = (Shape { width, height, frames: source.frames }, PixelType::new(pixels.depth, 1));
        match self {
            Self::Counts(_) => (Shape { width: channels * width, ..shape }, gray),
            Self::Statistics => (Shape { height: channels, ..shape }, gray),
            Self::Whole(shape) => (shape, gray),
            _ => (shape, PixelType::new(pixels.depth, channels)),
        }
    }

    /// Its common axes as an array, if it has so many `channels` and the `source` has those axes.
    pub fn axes(self, source: &[usize], channels: usize) -> PerAxis<usize> {
        let kept = |is_kept: fn(usize) -> bool| source.iter().copied().filter(move |&axis| is_kept(axis));
        let (pictures, own_channels) = (kept(|axis| axis >= PICTURES), kept(|axis| axis == C));
        let geometry = [Z, Y, X].into_iter().filter(|axis| source.contains(axis));
        let is_added = !source.contains(&C) && (channels > 1 || self == Self::WithChannels);
        match self {
            Self::Gray if source == [Y, X, C] => geometry.collect(),
            Self::Planar => pictures.chain([C]).chain(geometry).collect(),
            Self::Interleaved => pictures.chain(geometry).chain([C]).collect(),
            Self::Row(_) => kept(|axis| axis != Y && axis != Z).collect(),
            Self::Table => pictures.chain([X, C]).collect(),
            Self::Pixel => pictures.chain(own_channels).collect(),
            Self::Number => pictures.collect(),
            Self::Counts(_) | Self::Statistics => pictures.chain(own_channels).chain([X]).collect(),
            Self::Numbers(_) => pictures.chain([X]).collect(),
            Self::Whole(_) => [Z, Y, X].into_iter().collect(),
            _ => source.iter().copied().chain(is_added.then_some(C)).collect(),
        }
    }
}

//! What an operation says about itself once it has checked a source: its result, its operands, and which pixels
//! belong together. Images and arrays are checked, allocated and cut up from this alone.
#![allow(missing_debug_implementations, reason = "callers cannot name these types")]

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::depth::{Depth, Depths};
use smallvec::SmallVec;

use super::depths::{ARITHMETIC_DEPTHS, CONVERT};
use super::form::Form;
use super::operands::{DynOperand, Input, Operand, check_per_channel};
use crate::array::{Role, Roles, Strided};
use crate::driver::Contents;
use crate::job::TileGrid;
use crate::layout::PixelType;
use crate::{Error, Result, Shape};

/// Counts are 32 bits wide.
pub fn check_countable(what: &'static str, pixels: usize) -> Result<()> {
    Error::check_limit(what, pixels as u128, u32::MAX.into())
}

/// What an operation is told of its source.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// An array's may have any number of channels.
    pub(crate) pixel_type: PixelType,
    /// An array's frames are all its pictures and slices, or one if it has none.
    pub(crate) shape: Shape,
    /// Those of the batch, or of the list that the source is part of.
    pub(crate) pictures: usize,
    /// Its place in a list.
    pub(crate) entry: Option<usize>,
    pub(crate) array: Option<(&'a Roles, &'a Strided)>,
    /// That of a destination which the caller has given.
    pub(crate) dst_depth: Option<Depth>,
    /// It is seen in pieces, whose counts are added in 64 bits.
    pub(crate) is_in_pieces: bool,
}

impl<'a> Subject<'a> {
    pub(crate) fn of_array(roles: &'a Roles, strided: &'a Strided) -> Result<Self> {
        let [channels, width, height, slices, pictures] =
            [Role::Channel, Role::Column, Role::Row, Role::Slice, Role::Picture]
                .map(|role| roles.size(role, &strided.sizes));
        if channels == 0 {
            return Err(Error::InvalidChannelCount { channels });
        }
        if width * height * slices == 0 {
            return Err(Error::EmptyImage { shape: Shape { width, height, frames: slices * pictures } });
        }
        Ok(Self {
            pixel_type: PixelType::new(strided.depth, channels),
            shape: Shape { width, height, frames: slices * pictures.max(1) },
            pictures,
            entry: None,
            array: Some((roles, strided)),
            dst_depth: None,
            is_in_pieces: false,
        })
    }

    /// A refusal says what to do `instead`.
    pub(super) fn check_depth(&self, depths: Depths, instead: &str) -> Result<()> {
        match depths.contains(self.pixel_type.depth) {
            true => Ok(()),
            false => Err(self.pixel_type.mismatch("source", format_args!("channels of {depths}: {instead}"))),
        }
    }

    /// The leading channels that a tone operation changes. Those of a volume are bands, unless the caller says otherwise.
    pub(super) fn toned_channels(&self, keep_alpha: Option<bool>) -> usize {
        self.pixel_type.toned_channels(keep_alpha.or((self.axes(Role::Slice) > Some(0)).then_some(false)))
    }

    /// How many axes of an array have this `role`.
    pub(super) fn axes(&self, role: Role) -> Option<usize> {
        self.array.map(|(roles, _)| roles.axes(role).count())
    }

    pub(crate) fn slices(&self) -> usize {
        self.array.map_or(1, |(roles, strided)| roles.size(Role::Slice, &strided.sizes))
    }

    /// The pixels of a picture or a volume.
    pub(crate) fn counted_pixels(&self) -> usize {
        self.shape.area() * self.slices()
    }

    pub(super) fn check_countable(&self) -> Result<()> {
        self.check_counted("pixels in a frame to count", self.counted_pixels())
    }

    /// So many of its samples are counted together.
    pub(super) fn check_counted(&self, what: &'static str, samples: usize) -> Result<()> {
        if self.is_in_pieces { Ok(()) } else { check_countable(what, samples) }
    }

    /// Whether its channels lie together as those of an image do.
    pub(crate) fn is_interleaved(&self) -> bool {
        let are_neighbours = |(roles, strided): (&Roles, &Strided)| {
            roles.axes(Role::Channel).all(|axis| strided.sizes[axis] == 1 || strided.strides[axis] == 1)
        };
        self.pixel_type.channels <= MAX_CHANNELS && self.array.is_none_or(are_neighbours)
    }

    /// Its pixels in the depth that was `asked` for, or else in the destination's, or else in the `usual` one.
    pub(super) fn result_or(&self, asked: Option<Depth>, usual: Depth) -> PixelType {
        self.pixel_type.with_depth(asked.or(self.dst_depth).unwrap_or(usual))
    }

    pub(super) fn result(&self, asked: Option<Depth>) -> PixelType {
        self.result_or(asked, self.pixel_type.depth)
    }

    /// [`result`](Self::result) for tones, checked.
    pub(super) fn tones(&self, asked: Option<Depth>) -> Result<PixelType> {
        let result = self.result_or(asked, self.pixel_type.tones().depth);
        result.check_depth("result", Depths::TONES).map(|()| result)
    }
}

/// Which pixels a result depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// One, so that any axes can serve as rows and columns.
    Pixel,
    /// All of a picture or a volume, in any order. They come as one frame.
    Counts,
    /// The same, but they may also come as the frames of a [pooled](super::Call::is_pooled) call.
    PooledCounts,
    /// Those of a picture or a slice, each in its place.
    Tiles,
    /// The same, and the slices of a volume come as all the frames of a call.
    Stack,
}

#[derive(Clone, PartialEq, Eq)]
pub enum ChannelUse {
    /// Each is treated as a gray picture would be.
    Alike,
    /// Each by itself, with its own settings.
    Apart,
    /// The same, by kernels that also take up to four planes in one call.
    ByNumbers,
    /// [`Apart`](Self::Apart), and they never share a call.
    OneByOne,
    /// So many leading ones are counted together.
    Joined(usize),
    /// Up to four, in one call, as the channels of an image.
    Interleaved,
    /// Up to four, in one call, where both sides may be [planes](super::Call::planes) instead.
    Mixed,
    /// Each of the result's comes from this one of the source's. Either side may be planes.
    Picked(SmallVec<[usize; MAX_CHANNELS]>),
    /// The first of the result's is the source, and the others are the operands.
    Merged,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MaskUse {
    Refused,
    /// It selects the pixels that are written.
    Writing,
    /// The same in a new destination, whose other pixels become zero.
    Blanking,
    /// It selects those that are counted.
    Counting,
}

pub struct Outline<'a> {
    pub(crate) result: PixelType,
    pub(crate) form: Form,
    pub(crate) reach: Reach,
    pub(crate) channels: ChannelUse,
    /// The source's leading channels that are not alpha.
    pub(crate) toned_channels: usize,
    /// All pictures are treated as the slices of one volume.
    pub(crate) joins_pictures: bool,
    /// Calls come in the order of the pictures, and their frames follow the last axis of pictures or slices.
    pub(crate) is_sequence: bool,
    /// The result is added to the destination.
    pub(crate) accumulates: bool,
    /// Samples are only moved.
    pub(crate) is_copy: bool,
    pub(crate) takes_lists: bool,
    pub(crate) mask_use: MaskUse,
    pub(crate) mask: Option<DynOperand<'a>>,
    /// In the order in which a call gets them.
    pub(crate) operands: [Option<Operand<'a>>; 3],
    /// Those that follow, which only merging arrays has.
    pub(crate) further_operands: Vec<Operand<'a>>,
    /// How many frames of a source and of a destination make a picture, if they are images.
    pub(crate) planes: [usize; 2],
    /// The tiles that are to blame if the result does not fit in memory.
    pub(crate) tiles: Option<TileGrid>,
}

impl<'a> Outline<'a> {
    /// Each pixel gives a pixel of the `result`.
    pub(super) fn per_pixel(result: PixelType) -> Self {
        Self {
            result,
            form: Form::Image,
            reach: Reach::Pixel,
            channels: ChannelUse::Alike,
            toned_channels: usize::MAX,
            joins_pictures: false,
            is_sequence: false,
            accumulates: false,
            is_copy: false,
            takes_lists: false,
            mask_use: MaskUse::Refused,
            mask: None,
            operands: [None; 3],
            further_operands: Vec::new(),
            planes: [1; 2],
            tiles: None,
        }
    }

    /// [`per_pixel`](Self::per_pixel) for arithmetic, with a result of this `depth`.
    pub(super) fn of_arithmetic(src: &Subject<'_>, depth: Option<Depth>) -> Result<Self> {
        src.check_depth(ARITHMETIC_DEPTHS, CONVERT)?;
        let result = src.result(depth);
        result.check_depth("result", ARITHMETIC_DEPTHS).map(|()| Self::per_pixel(result))
    }

    /// The `result` follows from counting each picture, or what a mask selects of it.
    pub(super) fn counting(src: &Subject<'_>, result: PixelType, form: Form) -> Result<Self> {
        src.check_countable()?;
        Ok(Self { form, reach: Reach::Counts, mask_use: MaskUse::Counting, ..Self::per_pixel(result) })
    }

    pub(super) fn writing_under_mask(self) -> Self {
        Self { mask_use: MaskUse::Writing, ..self }
    }

    /// With one more operand, if any.
    pub(super) fn with(mut self, operand: impl Into<Option<Operand<'a>>>) -> Self {
        match self.operands.iter_mut().find(|place| place.is_none()) {
            Some(place) => *place = operand.into(),
            None => self.further_operands.extend(operand.into()),
        }
        self
    }

    pub(super) fn apart_if(self, channels_differ: bool) -> Self {
        if channels_differ && self.channels == ChannelUse::Alike {
            Self { channels: ChannelUse::Apart, ..self }
        } else {
            self
        }
    }

    /// With a list of so many settings: one for all channels, or one for each.
    pub(super) fn with_list(self, src: &Subject<'_>, what: &'static str, len: usize) -> Result<Self> {
        check_per_channel(what, len, src.pixel_type.channels).map(|()| self.apart_if(len > 1))
    }

    /// With an image like the source, or with numbers.
    pub(super) fn with_input(self, src: &Subject<'_>, name: &'static str, input: Input<'a>) -> Result<Self> {
        match input.image() {
            Some(image) => Ok(self.with(Operand::new(name, image, Form::Image, src.pixel_type))),
            None => self.with_numbers(src, input),
        }
    }

    pub(super) fn with_numbers(self, src: &Subject<'_>, input: Input<'_>) -> Result<Self> {
        input.checked_len(src.pixel_type).map(|len| self.apart_if(len > 1).by_numbers())
    }

    /// Channels that are apart differ only in the numbers of a functor, which reads no other image.
    pub(super) fn by_numbers(self) -> Self {
        if self.channels == ChannelUse::Apart {
            Self { channels: ChannelUse::ByNumbers, ..self }
        } else {
            self
        }
    }

    /// For a destination that holds nothing yet.
    pub(crate) fn for_new_result(self) -> Self {
        if self.mask_use == MaskUse::Writing { Self { mask_use: MaskUse::Blanking, ..self } } else { self }
    }

    /// The source's channels after so many are alpha.
    pub(super) fn toning(self, src: &Subject<'_>, toned_channels: usize) -> Self {
        Self { toned_channels, ..self }.apart_if(toned_channels < src.pixel_type.channels)
    }

    pub(crate) fn with_mask(self, mask: Option<DynOperand<'a>>) -> Result<Self> {
        match (self.mask, mask, self.mask_use) {
            (_, None, _) => Ok(self),
            (Some(_), ..) => Err(Error::Unsupported { what: "a second mask" }),
            (.., MaskUse::Refused) => Err(Error::Unsupported { what: "a mask for this operation" }),
            (None, mask, _) => Ok(Self { mask, ..self }),
        }
    }

    /// The checks that hold for every operation.
    pub(crate) fn check(&self, src: &Subject<'_>) -> Result<()> {
        if src.entry.is_some() && !self.takes_lists {
            return Err(Error::Unsupported { what: "a list of pictures for this operation" });
        }
        Ok(())
    }

    /// Whether some of the destination is read or left as it is, so that a new one starts as zeros.
    pub(crate) fn keeps_content(&self) -> bool {
        self.accumulates || (self.mask_use == MaskUse::Writing && self.mask.is_some())
    }

    /// What a new destination starts with.
    pub(crate) fn new_contents(&self) -> Contents {
        if self.keeps_content() { Contents::Zeros } else { Contents::Unwritten }
    }

    pub(crate) fn mask(&self) -> Option<Operand<'a>> {
        self.mask.map(|mask| Operand::plane("mask", mask, Form::Image, Depth::U8))
    }

    pub(crate) fn explain(&self, error: Error) -> Error {
        match &self.tiles {
            Some(tiles) => tiles.explain(error),
            None => error,
        }
    }
}

//! Runs an operation on images. The destination is allocated last, so that a refused call has taken and written nothing.

use crate::layout::{Layout, PixelType};
use crate::ops::{Backend, Call, DynView, Form, Operation, Outline, Subject};
use crate::pixel_type::check_channel_count;
use crate::runtime::{Buffer, Region, RegionMut};
use crate::{Error, Result};

/// Where a call reads and writes.
pub enum Place<'a> {
    /// The result is allocated and left in the slot.
    New {
        src: Region<'a>,
        slot: &'a mut Option<Buffer>,
        /// The type that a typed method has promised.
        promised: Option<PixelType>,
    },
    Given {
        src: Region<'a>,
        dst: RegionMut<'a>,
    },
    /// In place.
    Same(RegionMut<'a>),
}

impl Place<'_> {
    fn src(&self) -> Region<'_> {
        match self {
            Self::New { src, .. } | Self::Given { src, .. } => *src,
            Self::Same(image) => image.shared(),
        }
    }

    fn dst(&self) -> Option<&RegionMut<'_>> {
        if let Self::Given { dst, .. } | Self::Same(dst) = self { Some(dst) } else { None }
    }
}

/// A call that has passed every check.
struct Checked<'a> {
    outline: Outline<'a>,
    place: Place<'a>,
    mask: Option<Region<'a>>,
    operands: [Option<Region<'a>>; 3],
    /// That of a new destination.
    result: Layout,
}

/// The `entry` of a list comes with the list's length.
fn check<'a>(
    backend: Backend<'_>,
    operation: &'a dyn Operation,
    place: Place<'a>,
    mask: Option<DynView<'a>>,
    entry: Option<(usize, usize)>,
) -> Result<Checked<'a>> {
    let (Layout { shape, pixel_type, .. }, device) = (*place.src(), backend.queue.context);
    backend.check_device("source", place.src())?;
    let subject = Subject {
        pixel_type,
        shape,
        pictures: entry.map_or(shape.frames, |(_, len)| len),
        entry: entry.map(|(index, _)| index),
        array: None,
        is_in_pieces: false,
        dst_depth: place.dst().map(|dst| dst.pixel_type.depth),
    };
    let mut outline = operation.outline(&subject)?;
    if let Some(mask) = mask {
        outline = outline.with_mask(Some(mask.into()))?;
    }
    if let Place::New { .. } = place {
        outline = outline.for_new_result();
    }
    outline.check(&subject)?;
    let [src_planes, dst_planes] = outline.planes;
    if entry.is_some() {
        Error::check_shape("picture in the list", shape.with_frames(src_planes), shape)?;
    }
    check_channel_count(outline.result.channels)?;
    let (pictures, mut operands) = (shape.with_frames(shape.frames / src_planes), [None; 3]);
    for (index, operand) in outline.operands.iter().enumerate() {
        let Some(operand) = operand else { continue };
        let previous = operands[index.saturating_sub(1)].filter(|_| operand.masks_previous);
        operands[index] =
            operand.image(device, previous.map_or(pictures, |image: Region<'_>| image.shape))?;
    }
    let mask = outline.mask().map_or(Ok(None), |mask| mask.image(device, pictures))?;

    let (form, channels) = (outline.form, outline.result.channels.div_ceil(dst_planes));
    let is_joined = outline.joins_pictures && (form == Form::Mean || !form.is_image());
    let frames = if is_joined { 1 } else { pictures.frames * dst_planes };
    let (shape, pixel_type) =
        form.image(shape.with_frames(frames), shape, PixelType { channels, ..outline.result });
    let result = match form {
        Form::Planar | Form::Whole(_) => Layout::packed(shape, pixel_type)?,
        _ => Layout::padded(shape, pixel_type)?,
    };
    match &place {
        Place::New { promised, .. } => {
            promised.map_or(Ok(()), |promised| promised.check("result", pixel_type))?
        }
        Place::Same(_) if !matches!(form, Form::Image | Form::Gray | Form::WithChannels) => {
            return Err(Error::Unsupported { what: "writing a result of another shape in place" });
        }
        Place::Given { dst, .. } | Place::Same(dst) => backend.check_destination(dst, shape, pixel_type)?,
    }
    Ok(Checked { outline, place, mask, operands, result })
}

impl<'a> Checked<'a> {
    fn into_call(self, backend: Backend<'a>) -> Result<Call<'a>> {
        let Self { outline, place, mask, operands, result } = self;
        let all_channels = place.src().pixel_type.channels * outline.planes[0];
        let (src, dst) = match place {
            Place::New { src, slot, .. } => {
                let buffer = Buffer::with_layout(backend.queue, result, outline.new_contents())
                    .map_err(|error| outline.explain(error))?;
                (Some(src), slot.insert(buffer).region_mut())
            }
            Place::Given { src, dst } => (Some(src), dst),
            Place::Same(image) => (None, image),
        };
        Ok(Call::new(backend, &outline, (src, dst), mask, operands, all_channels))
    }
}

pub fn run_image(
    backend: Backend<'_>,
    operation: &dyn Operation,
    place: Place<'_>,
    mask: Option<DynView<'_>>,
) -> Result<()> {
    operation.run(check(backend, operation, place, mask, None)?.into_call(backend)?)
}

/// Checks every picture of a list, and only then allocates.
pub fn run_images<'a>(
    backend: Backend<'a>,
    operation: &'a dyn Operation,
    pictures: impl ExactSizeIterator<Item = (Place<'a>, Option<DynView<'a>>)>,
) -> Result<()> {
    let (len, mut first) = (pictures.len(), None);
    let checked = pictures.enumerate().map(|(index, (place, mask))| {
        let pixel_type = place.src().pixel_type;
        pixel_type.check("picture in the list", *first.get_or_insert(pixel_type))?;
        check(backend, operation, place, mask, Some((index, len)))
    });
    let checked = checked.collect::<Result<Vec<_>>>()?;
    let calls: Vec<_> =
        checked.into_iter().map(|checked| checked.into_call(backend)).collect::<Result<_>>()?;
    operation.run_each(&mut calls.into_iter())
}

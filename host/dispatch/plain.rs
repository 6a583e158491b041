//! The commonest call on arrays, in which all have one shape, and no gaps but those between the rows of one picture. They are images as they are, and a small call
//! would spend much of its time on finding that out by aligning and folding them.

use cutone_kernels::formula::MAX_CHANNELS;

use crate::Shape;
use crate::array::{DynArray, Role, Roles};
use crate::layout::{Layout, PixelType};
use crate::ops::{Backend, Call, ChannelUse, Form, Given, Operand, Outline, Reach, Subject};

/// In pixels. Each frame then becomes a row.
const LARGEST_FLATTENED_FRAME: usize = 1 << 14;

/// The channels of an image, if the axes are those of one or of its planes, and how many of its frames a call takes together.
fn channels_and_planes(
    outline: &Outline<'_>,
    src: &Subject<'_>,
    roles: &Roles,
    is_on_gpu: bool,
) -> Option<[usize; 2]> {
    use ChannelUse::{Alike, Apart, ByNumbers, Mixed};
    use Role::{Channel, Column, Picture, Row};
    let (pictures, channels) =
        (roles.0.iter().take_while(|&&role| role == Picture).count(), src.pixel_type.channels);
    let takes_planes = channels <= MAX_CHANNELS && outline.mask.is_none();
    match (&roles.0[pictures..], &outline.channels) {
        ([Row, Column] | [Channel, Row, Column], Alike) => Some([1, 1]),
        ([Channel, Row, Column], Mixed) if takes_planes => Some([1, channels]),
        ([Channel, Row, Column], ByNumbers) if takes_planes && is_on_gpu => Some([1, channels]),
        ([Row, Column, Channel], Alike | Apart | ByNumbers | Mixed) => {
            src.is_interleaved().then_some([channels, 1])
        }
        _ => None,
    }
}

/// The one call that does it all. `None` leaves the work, and every refusal, to the general way.
///
/// # Safety
/// The arrays are borrowed while the call is in use, and `dst` exclusively unless it is `src`.
pub unsafe fn call<'a>(
    backend: Backend<'a>,
    outline: &Outline<'a>,
    (subject, roles, src): (&Subject<'_>, &Roles, &'a DynArray<'a>),
    dst: &'a DynArray<'a>,
) -> Option<Call<'a>> {
    let is_simple = outline.form == Form::Image
        && outline.reach != Reach::Stack
        && !outline.joins_pictures
        && !outline.is_sequence;
    if !is_simple
        || outline.result.channels != subject.pixel_type.channels
        || dst.is_read_only
        || src.strided.is_empty()
    {
        return None;
    }
    let [channels, planes] = channels_and_planes(outline, subject, roles, backend.gpu.is_some())?;
    let shape = subject.shape.with_frames(subject.pictures * subject.pixel_type.channels / channels);
    // Short rows waste threads, and small frames the tables that blocks fill.
    let is_flattened = outline.reach == Reach::Pixel
        && shape.area() <= LARGEST_FLATTENED_FRAME
        && [src, dst].iter().all(|array| array.strided.is_in_index_order());
    let may_have_pitch = !is_flattened
        && matches!(roles.0[..], [Role::Row, Role::Column] | [Role::Row, Role::Column, Role::Channel]);
    let shape = match (is_flattened, planes) {
        (true, 1) => Shape::new(shape.area(), shape.frames),
        (true, _) => Shape::new(shape.area(), 1).with_frames(shape.frames),
        (false, _) => shape,
    };
    let image = |array: &DynArray<'_>, depth| {
        let (own, pixels) = (&array.strided, PixelType::new(depth, channels));
        let is_here = std::ptr::eq(array.allocation().context, backend.queue.context);
        let layout = match own.strides[..] {
            _ if !is_here || own.depth != depth || own.sizes != src.strided.sizes => return None,
            _ if own.is_in_index_order() => Layout::packed(shape, pixels),
            [pitch, column] | [pitch, column, 1]
                if may_have_pitch && pitch > 0 && column == channels as isize =>
            {
                Layout::strided(shape, pixels, (pitch as usize).saturating_mul(depth.bytes()), 0)
            }
            _ => return None,
        };
        Some(layout.ok()?.at(own.address))
    };
    let written = image(dst, outline.result.depth)?;
    let read = |array: &'a DynArray<'a>, image: Layout| {
        let is_apart = image.address + image.bytes() as u64 <= written.address
            || written.address + written.bytes() as u64 <= image.address;
        // SAFETY: the image is the array's samples, which the call does not write.
        is_apart.then(|| unsafe { array.allocation().region(image) })
    };
    let operand = |operand: Option<Operand<'a>>| match operand {
        None => Some(None),
        Some(Operand { given: Given::Array(array), form: Form::Image, pixel_type, .. })
            if pixel_type.channels >= channels =>
        {
            read(array, image(array, pixel_type.depth)?).map(Some)
        }
        Some(_) => None,
    };
    let (source, mask) = (image(src, subject.pixel_type.depth)?, operand(outline.mask())?);
    let operands =
        [operand(outline.operands[0])?, operand(outline.operands[1])?, operand(outline.operands[2])?];
    let src = if source == written { None } else { Some(read(src, source)?) };
    // SAFETY: the image is the destination's samples, and all else that the call reads lies apart from them.
    let dst = unsafe { dst.allocation().region_mut(written) };
    Some(
        Call::new(backend, outline, (src, dst), mask, operands, subject.pixel_type.channels)
            .in_planes(outline, [planes; 2]),
    )
}

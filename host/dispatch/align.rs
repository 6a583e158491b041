//! Checks a call's arrays against its source, and gives them common axes.

use std::iter::once;

use cutone_kernels::formula::depth::Depth;
use smallvec::smallvec;

use super::task::{Part, Slot, Task};
use crate::array::{DynArray, PerAxis, Role, Roles, Samples, Strided};
use crate::layout::PixelType;
use crate::ops::form::{C, PICTURES, X, Y, Z, common_axes};
use crate::ops::{Backend, Description, Form, Given, Operand, OperandChannels, Outline, Subject};
use crate::runtime::Allocation;
use crate::{Error, Result};

/// An array's form, its samples along the common axes, and [which those are](Part::axes).
type Placement<'a> = (Form, Samples<'a>, PerAxis<usize>);

/// What an array is measured against.
#[derive(Clone)]
struct Frame {
    /// Along each common axis.
    sizes: PerAxis<usize>,
    /// The common axis for each of the source's own.
    axes: PerAxis<usize>,
}

impl Frame {
    /// `samples` along all common axes, if their own are these `axes`.
    fn spread<'a>(&self, samples: &Samples<'a>, axes: &[usize]) -> Samples<'a> {
        let surplus = samples.strided.sizes.len() - axes.len();
        let own = (0..self.sizes.len())
            .map(|common| axes.iter().position(|&axis| axis == common).map(|at| surplus + at));
        Samples { allocation: samples.allocation, strided: samples.strided.rearranged(own) }
    }

    /// The sizes of an `operand` in this `form`, if those that it chooses for itself are its `own`.
    fn expected(&self, operand: &Operand<'_>, form: Form, own: &[usize]) -> PerAxis<usize> {
        let first = |sizes: &[usize]| [C, X, Y, Z].map(|axis| sizes[axis].max(1));
        let channels = match operand.channels {
            OperandChannels::Plane => self.sizes[C],
            _ => operand.pixel_type.channels,
        };
        let is_shared = operand.pictures == Some(1) || matches!(form, Form::Whole(_));
        let pictures = self.sizes[PICTURES..].iter().map(|&size| if is_shared { 1 } else { size });
        form.sizes(first(&self.sizes), first(own), channels).into_iter().chain(pictures).collect()
    }

    fn fits(&self, operand: &Operand<'_>, form: Form, own: &[usize]) -> bool {
        let may_be_one = |axis: usize| match axis {
            C => operand.channels != OperandChannels::All,
            X | Y => false,
            Z => !matches!(form, Form::Whole(_)),
            _ => true,
        };
        let expected = self.expected(operand, form, own);
        (0..own.len()).all(|axis| own[axis] == expected[axis] || (own[axis] == 1 && may_be_one(axis)))
    }

    /// An array's axes are told by their number: it may leave out some, in one of two orders.
    fn array<'a>(&self, operand: &Operand<'_>, samples: &Samples<'a>) -> Result<Placement<'a>> {
        let (sizes, is_plane) = (&samples.strided.sizes, operand.channels == OperandChannels::Plane);
        // Levels with all the source's axes follow those, even if their sizes would fit a pixel for each picture.
        let as_pixels = (operand.form == Form::Levels).then_some(Form::Pixel);
        let forms = match sizes.len() == self.axes.len() {
            true => [Some(operand.form), as_pixels],
            false => [as_pixels, Some(operand.form)],
        };
        let forms = forms.into_iter().flatten();
        for (form, channels_first) in forms.flat_map(|form| [(form, is_plane), (form, false)]) {
            let mut axes = form.axes(&self.axes, 1);
            let (pictures, is_free) = (PICTURES..self.sizes.len(), !matches!(form, Form::Whole(_)));
            let optional = once(C)
                .filter(|_| channels_first)
                .chain(self.axes.iter().copied().filter(|axis| pictures.contains(axis)));
            for left_out in optional.chain([Z, C]).filter(|_| is_free) {
                if axes.len() > sizes.len() {
                    axes.retain(|axis| *axis != left_out);
                }
            }
            let Some(surplus) = sizes.len().checked_sub(axes.len()) else { continue };
            let spread = self.spread(samples, &axes);
            if sizes[..surplus].iter().all(|&size| size == 1)
                && self.fits(operand, form, &spread.strided.sizes)
            {
                return Ok((form, spread, axes));
            }
        }
        Err(Error::ArrayShapeMismatch {
            operand: operand.name,
            expected: self.describe(operand),
            found: sizes.to_vec(),
        })
    }

    fn describe(&self, operand: &Operand<'_>) -> String {
        let form = if operand.form == Form::Levels { Form::Image } else { operand.form };
        let [small, large] = [2, 3].map(|own| self.expected(operand, form, &[own; 4]));
        let size = |&axis: &usize| {
            if small[axis] == large[axis] { small[axis].to_string() } else { "any".to_owned() }
        };
        let axes = form.axes(&self.axes, 1);
        let mut text = format!("[{}]", axes.iter().map(size).collect::<Vec<_>>().join(", "));
        let optional = [
            (axes.iter().any(|&axis| axis >= PICTURES), "the leading axes of pictures"),
            (axes.contains(&C) && operand.channels != OperandChannels::All, "the axis of channels"),
        ];
        let optional: Vec<_> =
            optional.into_iter().filter_map(|(is_optional, name)| is_optional.then_some(name)).collect();
        if !optional.is_empty() {
            text += &format!(", or that without {}", optional.join(" or "));
        }
        text
    }

    /// `samples` with frames, rows, columns and channels, of which the frames are all pictures or one for all.
    fn frames<'a>(&self, operand: &Operand<'_>, samples: &Samples<'a>) -> Result<Placement<'a>> {
        let Strided { sizes, strides, .. } = &samples.strided;
        let is_whole = matches!(operand.form, Form::Whole(_));
        let mut spread = self.spread(samples, &[if is_whole { Z } else { usize::MAX }, Y, X, C]);
        let own = &mut spread.strided;
        if let Form::Counts(bins) = operand.form
            && own.sizes[C] == 1
            && own.sizes[X].is_multiple_of(bins)
        {
            (own.sizes[C], own.strides[C], own.sizes[X]) = (own.sizes[X] / bins, bins as isize, bins);
        }
        if sizes[0] != 1 && !is_whole {
            let pictures = self.expected(operand, operand.form, &own.sizes)[PICTURES..].iter().product();
            let what =
                if let Given::Numbers(_) = operand.given { "clip limits" } else { "frames in an operand" };
            Error::check_length(what, pictures, sizes[0])?;
            let mut stride = strides[0];
            for &axis in self.axes.iter().rev().filter(|&&axis| axis >= PICTURES) {
                (own.sizes[axis], own.strides[axis]) = (self.sizes[axis], stride);
                stride *= self.sizes[axis] as isize;
            }
        }
        if self.fits(operand, operand.form, &own.sizes) {
            return Ok((operand.form, spread, PerAxis::new()));
        }
        Err(Error::ArrayShapeMismatch {
            operand: operand.name,
            expected: self.describe(operand),
            found: sizes.to_vec(),
        })
    }

    fn part<'a>(&self, operand: &Operand<'a>, slot: Slot) -> Result<Part<'a>> {
        let samples = match operand.given {
            Given::Array(array) => array.samples(),
            Given::Image(image) => Samples::of_image(image.0),
            Given::Numbers(numbers) => {
                let strided = Strided::dense(Depth::F64, &[numbers.len(), 1, 1, 1], [0])?;
                Samples {
                    allocation: Allocation::of_host(),
                    strided: strided.at(numbers.as_ptr().expose_provenance() as u64),
                }
            }
        };
        let depth = |depth| PixelType::new(depth, 1);
        depth(samples.strided.depth).check(operand.name, depth(operand.pixel_type.depth))?;
        let (form, samples, axes) = match operand.given {
            Given::Array(_) => self.array(operand, &samples)?,
            Given::Image(_) | Given::Numbers(_) => self.frames(operand, &samples)?,
        };
        let form = match form {
            Form::Levels if [X, Y, Z].iter().all(|&axis| samples.strided.sizes[axis] == 1) => Form::Pixel,
            Form::Levels => Form::Image,
            form => form,
        };
        Ok(Part {
            name: operand.name,
            slot,
            form,
            samples,
            axes,
            is_plane: operand.channels == OperandChannels::Plane,
        })
    }
}

fn check_fits(dst: &DynArray<'_>, result: &Description) -> Result<()> {
    if dst.strided.sizes[..] != *result.shape() {
        let (expected, found) = (format!("{:?}", result.shape()), dst.strided.sizes.to_vec());
        return Err(Error::ArrayShapeMismatch { operand: "destination", expected, found });
    }
    PixelType::new(dst.strided.depth, 1).check("destination", PixelType::new(result.depth(), 1))?;
    match dst.is_read_only {
        true => Err(Error::InvalidDestination { reason: "it is read-only".into() }),
        false => Ok(()),
    }
}

/// [`arrange`], for arrays that the `backend` can use.
pub fn align<'a>(
    backend: Backend<'_>,
    outline: &'a Outline<'a>,
    src: (&Subject<'_>, &Roles, &'a DynArray<'a>),
    dst: (&Description, Option<&'a DynArray<'a>>),
) -> Result<Task<'a>> {
    let task = arrange(outline, src, dst)?;
    for part in task.parts.iter().filter(|part| !part.must_travel(backend)) {
        backend.queue.context.check_owns(part.name, part.samples.context())?;
    }
    Ok(task)
}

/// The task of a source with these `roles`. Without a `dst`, its destination is yet to be [placed](Task::place).
///
/// That of a list's picture has one more axis, the last, along which its operands serve the whole list.
pub fn arrange<'a>(
    outline: &'a Outline<'a>,
    (subject, roles, src): (&Subject<'_>, &Roles, &'a DynArray<'a>),
    (result, dst): (&Description, Option<&'a DynArray<'a>>),
) -> Result<Task<'a>> {
    dst.map_or(Ok(()), |dst| check_fits(dst, result))?;
    let axes = common_axes(roles);
    let len = PICTURES + roles.axes(Role::Picture).count() + usize::from(subject.entry.is_some());
    let mut frame = Frame { sizes: smallvec![1; len], axes };
    let source = frame.spread(&src.samples(), &frame.axes);
    frame.sizes.clone_from(&source.strided.sizes);
    let dst = dst.map_or_else(
        || Samples { allocation: src.allocation(), strided: result.strided.clone() },
        DynArray::samples,
    );
    let part =
        |name, slot, form, samples| Part { name, slot, form, samples, axes: PerAxis::new(), is_plane: false };
    let mut task = Task {
        outline,
        parts: vec![
            part("source", Slot::Source, Form::Image, source),
            part("destination", Slot::Destination, outline.form, frame.spread(&dst, &result.axes)),
        ],
        sizes: frame.sizes.clone(),
        start: smallvec![0; len],
        outer: frame.axes.iter().copied().filter(|&axis| axis >= Z).collect(),
        all_channels: subject.pixel_type.channels,
    };
    if let Some(mask) = outline.mask() {
        task.parts.push(frame.part(&mask, Slot::Mask)?);
    }
    if outline.form.is_image() {
        task.sizes[C] = outline.result.channels;
    }
    if subject.entry.is_some() {
        (frame.sizes[len - 1], task.sizes[len - 1]) = (subject.pictures, subject.pictures);
        frame.axes =
            once(len - 1).chain(frame.axes.iter().copied().filter(|&axis| axis < PICTURES)).collect();
    }
    for (index, operand) in outline
        .operands
        .iter()
        .map(Option::as_ref)
        .chain(outline.further_operands.iter().map(Some))
        .enumerate()
    {
        let Some(operand) = operand else { continue };
        let part = match task.parts.last().filter(|_| operand.masks_previous) {
            Some(previous) => {
                let frame = Frame { sizes: previous.samples.strided.sizes.clone(), ..frame.clone() };
                let mut mask = Part { form: previous.form, ..frame.part(operand, Slot::Operand(index))? };
                // The slices become rows of one image, so a mask that serves all must have as many.
                let own = &mut mask.samples.strided;
                (own.strides[Z], own.sizes[Z]) = (own.step(Z), frame.sizes[Z]);
                mask
            }
            None => frame.part(operand, Slot::Operand(index))?,
        };
        task.parts.push(part);
    }
    Ok(task)
}

impl<'a> Task<'a> {
    /// Gives the destination its memory, which has the shape of the `result`.
    pub fn place(&mut self, dst: &Samples<'a>, result: &Description) {
        let frame = Frame { sizes: self.sizes.clone(), axes: PerAxis::new() };
        self.parts[1].samples = frame.spread(dst, &result.axes);
    }
}

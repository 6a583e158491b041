//! One call: borrows the arrays, checks how they lie, and runs the operation on them.

use cutone::dynamic::{DynImage, Operation, PixelType};
use cutone::{RawImage, Stream};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use crate::devices;
use crate::dlpack::{self, Held, Lease};
use crate::errors::{Result, wrong_type, wrong_value};
use crate::operations::{self, Argument, Video};
use crate::tensor::{Axis, Tensor};

/// An array and its layout.
type Operand<'py> = (Bound<'py, PyAny>, Bound<'py, PyString>);

/// What an operation can do with planar channels.
const EACH_PLANE: u8 = 1;
const PLANAR_COLOR: u8 = 2;
const ONLY_PLANES: u8 = 3;

struct Borrowed {
    tensor: Tensor,
    axes: [Axis; 4],
    lease: Option<Lease>,
    /// Its framework may reuse it on another stream than the call's.
    must_be_held: bool,
}

struct Borrower<'py> {
    source_type: Bound<'py, PyAny>,
    stream: Option<usize>,
    /// The stream is the current one of the source's framework.
    is_current: bool,
}

impl<'py> Borrower<'py> {
    fn borrow(&mut self, (array, layout): &Operand<'py>) -> Result<Borrowed> {
        let (tensor, lease) = match dlpack::view(array)? {
            Some((tensor, current))
                if tensor.gpu.is_none() || *self.stream.get_or_insert(current) == current =>
            {
                (tensor, None)
            }
            _ => dlpack::borrow(array, *self.stream.get_or_insert(0))
                .map(|(tensor, lease)| (tensor, Some(lease)))?,
        };
        let must_be_held = lease.is_some()
            && tensor.gpu.is_some()
            && !(self.is_current && array.get_type().is(&self.source_type));
        Ok(Borrowed { tensor, axes: tensor.named(layout.to_str()?)?, lease, must_be_held })
    }
}

fn device_name(gpu: Option<usize>) -> String {
    gpu.map_or("the host".into(), |ordinal| format!("GPU {ordinal}"))
}

/// The arrays of a call: its sources, as many results, and then all others.
struct Arrays {
    all: Vec<Borrowed>,
    pictures: usize,
}

impl Arrays {
    /// Whether the call is in place. `None` if a result is an array that is also read in another way.
    fn check_sharing(&self, are_results_new: bool) -> Result<Option<bool>> {
        let (home, results) = (self.all[0].tensor.gpu, self.pictures..2 * self.pictures);
        if let Some(other) = self.all.iter().find(|array| array.tensor.gpu != home) {
            return wrong_value(format!(
                "an array is on {}, but the image is on {}",
                device_name(other.tensor.gpu),
                device_name(home)
            ));
        }
        if self.all[..results.end].iter().any(|array| array.tensor.is_bool) {
            return wrong_type("only a mask can be of bool: view the image as uint8");
        }
        let (mut in_place, mut is_read_too) = (0, false);
        for result in results.clone().filter(|_| !are_results_new) {
            let out = &self.all[result].tensor;
            if out.is_read_only || out.axes.iter().any(|axis| axis.size > 1 && axis.stride == 0) {
                return wrong_value("`out` is read-only, or broadcast");
            }
            for (index, Borrowed { tensor, .. }) in
                self.all.iter().enumerate().filter(|(index, _)| *index != result)
            {
                if out.is_same_view(tensor) && !results.contains(&index) {
                    in_place += usize::from(index + self.pictures == result);
                    is_read_too |= index + self.pictures != result;
                } else if out.bytes() > 0 && out.may_overlap(tensor) {
                    return wrong_value(
                        "`out` partly overlaps another array: it must be the same view, or apart",
                    );
                }
            }
        }
        Ok((!is_read_too && in_place % self.pictures == 0).then_some(in_place > 0))
    }

    /// Each array as an image, and the frames that a picture of the source has become. `None` if one needs a copy.
    fn images(
        &self,
        planar: u8,
        dense: Option<[usize; 4]>,
        is_list: bool,
    ) -> Option<(Vec<(RawImage, PixelType)>, usize)> {
        let Borrowed { tensor, axes: source @ [frames, .., channels], .. } = &self.all[0];
        let is_planar = planar == ONLY_PLANES || tensor.image(*source, false).is_none();
        let may_be_planar = planar >= PLANAR_COLOR || (planar == EACH_PLANE && !is_list);
        // Counts and statistics have a row, or a part of the only row, for each channel.
        let dense = dense.map(|size| match (size, channels.size.max(1)) {
            _ if !is_planar || planar != EACH_PLANE => size,
            ([width, 1, frames, _], planes) => [width / planes, 1, frames * planes, 1],
            ([width, _, frames, _], planes) => [width, 1, frames * planes, 1],
        });
        let image = |(index, Borrowed { tensor, axes, .. }): (usize, &Borrowed)| match dense {
            Some([width, height, frames, channels]) if index == self.pictures => {
                let raw = RawImage::new(
                    tensor.address,
                    (width, height, frames),
                    width * channels * tensor.depth.bytes(),
                );
                let is_whole = tensor.is_contiguous() && tensor.bytes() == raw.frame_stride * frames;
                is_whole.then_some((raw, PixelType::new(tensor.depth, channels)))
            }
            _ => {
                // The planes of a batch take only an operand of as many, or one plane for all.
                let planes = [axes[0].size, axes[3].size];
                let fits = planes == [frames.size, channels.size]
                    || (planes[1] == 1 && (planes[0] == 1 || planar == PLANAR_COLOR));
                let is_whole_result = index >= 2 * self.pictures || axes[3].size == channels.size;
                tensor
                    .image(*axes, is_planar)
                    .filter(|_| !is_planar || (may_be_planar && fits && is_whole_result))
            }
        };
        Some((
            self.all.iter().enumerate().map(image).collect::<Option<_>>()?,
            if is_planar { channels.size } else { 1 },
        ))
    }
}

/// Runs the operation of this `name`. It says `False`, and has done nothing, if some array needs a copy. An
/// empty name only checks the arrays.
///
/// Among the `arguments`, a tuple is an operand and a list is numbers. A `dense` result is an image of that width, height,
/// frames and channels, whatever its axes. Without a `stream`, the call takes the source's current one or the legacy one.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "keywords would cost each call a microsecond")]
pub fn run<'py>(
    py: Python<'py>,
    name: &str,
    arguments: &Bound<'py, PyTuple>,
    sources: Vec<Operand<'py>>,
    results: Vec<Operand<'py>>,
    masks: Vec<Option<Operand<'py>>>,
    are_results_new: bool,
    is_list: bool,
    planar: u8,
    dense: Option<[usize; 4]>,
    stream: Option<(usize, bool, Bound<'py, PyAny>)>,
) -> Result<bool> {
    let pictures = sources.len();
    if pictures == 0 || results.len() != pictures {
        return wrong_value(format!("`out` has {} arrays for {pictures} pictures", results.len()));
    }
    let mut borrower = Borrower {
        source_type: sources[0].0.get_type().into_any(),
        stream: stream.as_ref().map(|(handle, ..)| *handle),
        is_current: stream.as_ref().is_some_and(|(_, is_current, _)| *is_current),
    };
    let mut all = Vec::with_capacity(2 * pictures + 2);
    let mut add =
        |operand: &Operand<'py>| borrower.borrow(operand).map(|array| (all.len(), all.push(array)).0);
    sources.iter().chain(&results).try_for_each(|operand| add(operand).map(drop))?;
    let masks =
        masks.iter().map(|mask| mask.as_ref().map(&mut add).transpose()).collect::<Result<Vec<_>>>()?;
    let argument = |argument: Bound<'py, PyAny>| {
        Ok(match () {
            () if argument.is_none() => Argument::Absent,
            () if argument.is_instance_of::<PyTuple>() => Argument::Image(add(&argument.extract()?)?),
            () if argument.is_instance_of::<PyList>() => Argument::Numbers(argument.extract()?),
            () if argument.is_instance_of::<PyString>() => Argument::Text(argument.extract()?),
            () if argument.is_instance_of::<Video>() => {
                Argument::Video(argument.extract().map_err(PyErr::from)?)
            }
            () => Argument::Number(argument.extract()?),
        })
    };
    let arguments = arguments.iter().map(argument).collect::<Result<Vec<_>>>()?;

    let mut arrays = Arrays { all, pictures };
    let sharing = arrays.check_sharing(are_results_new)?.filter(|_| !name.is_empty());
    let Some((is_in_place, (layouts, planes))) = sharing.zip(arrays.images(planar, dense, is_list)) else {
        return Ok(false);
    };
    let runner = match arrays.all[0].tensor.gpu {
        Some(ordinal) => {
            devices::gpu(py, ordinal, borrower.stream.unwrap_or(0), stream.as_ref().map(|(.., owner)| owner))?
        }
        None => devices::cpu(py)?,
    };
    let held: Vec<_> =
        arrays.all.iter_mut().map(|array| array.must_be_held.then(|| Held(array.lease.take()))).collect();
    let outcome = runner.run(py, |stream| {
        // SAFETY: each array is memory of the stream's device, and is kept alive by its lease or its object until the CPU
        // is done. On a GPU it is held until then too, or else reused only in the order of this stream. No result shares
        // memory with another array, but for its own source in place, which is then not used.
        let adopt = |((raw, pixel_type), held)| unsafe {
            match held {
                Some(held) => DynImage::adopt(stream, raw, pixel_type, held),
                None => DynImage::adopt(stream, raw, pixel_type, ()),
            }
        };
        let mut images = layouts.into_iter().zip(held).map(adopt).collect::<cutone::Result<Vec<_>>>()?;
        let (sources, rest) = images.split_at_mut(pictures);
        let (results, others) = rest.split_at_mut(pictures);
        let image = |index: usize| others[index - 2 * pictures].as_view();
        let masks: Vec<_> = masks.iter().map(|mask| mask.map(image)).collect();
        let context = operations::Context {
            stream,
            arguments: &arguments,
            image: &image,
            planes,
            depth: results[0].pixel_type().depth,
        };
        operations::with(name, context, &mut |operation| {
            apply(
                stream,
                operation.masked_each(&masks),
                (!is_in_place).then_some(&*sources),
                results,
                is_list,
            )
        })
    });
    dlpack::end_leases(py);
    outcome.map(|()| true)
}

fn apply(
    stream: &Stream,
    operation: impl Operation,
    sources: Option<&[DynImage]>,
    results: &mut [DynImage],
    is_list: bool,
) -> cutone::Result<()> {
    match (sources, is_list) {
        (Some(sources), true) => stream.apply_each_into(operation, sources, results),
        (Some(sources), false) => stream.apply_into(operation, &sources[0], &mut results[0]),
        (None, true) => stream.apply_each_in_place(operation, results),
        (None, false) => stream.apply_in_place(operation, &mut results[0]),
    }
}

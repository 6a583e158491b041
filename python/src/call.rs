//! One call: borrows the arrays, and runs the operation on them.

use cutone::Stream;
use cutone::dynamic::{DynImage, Operation};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::arrays::{Arrays, Borrowed};
use crate::devices::{self, GivenStream};
use crate::dlpack::{self, Exchange, Held};
use crate::errors::{Result, wrong_value};
use crate::operations::{self, Argument, Video};
use crate::tensor::Tensor;

/// An array and its layout.
type Operand<'py> = (Bound<'py, PyAny>, PyBackedStr);

/// Runs the operation of this `name`. It says `False`, and has done nothing, if some array needs a copy. An
/// empty name only checks the arrays.
///
/// Among the `arguments`, a tuple is an operand and a list is numbers. A `dense` result is an image of that width, height,
/// frames and channels, whatever its axes. Without a `stream`, the call takes the source's current stream or the legacy one.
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
    stream: Option<GivenStream<'py>>,
) -> Result<bool> {
    let pictures = sources.len();
    if pictures == 0 || results.len() != pictures {
        return wrong_value(format!("`out` has {} arrays for {pictures} pictures", results.len()));
    }
    let mut call = Call::new(name, pictures, are_results_new, planar);
    (call.is_list, call.dense, call.stream) = (is_list, dense, stream.as_ref().map(|(handle, ..)| *handle));
    call.stream_owner = stream.as_ref().map(|(.., owner)| owner);
    let ordered = stream.as_ref().filter(|(_, is_current, _)| *is_current).map(|_| sources[0].0.get_type());
    // The exchange of the latest array that had one, and its current stream.
    let (mut exchange, mut current) = (None::<Exchange>, None);
    let mut add = |call: &mut Call<'_, 'py>, (array, layout): &Operand<'py>| {
        if !exchange.as_ref().is_some_and(|exchange| exchange.serves(array)) {
            (exchange, current) = (Exchange::of(array.get_type())?, None);
        }
        if let Some(exchange) = &exchange
            && let Some(tensor) = exchange.view(array)?
        {
            if let (Some(ordinal), None) = (tensor.gpu, current) {
                current = Some(exchange.current_stream(py, ordinal)?);
            }
            if current.is_none_or(|current| *call.stream.get_or_insert(current) == current) {
                return call.add_view(tensor, layout);
            }
        }
        let (tensor, lease) = dlpack::borrow(array, *call.stream.get_or_insert(0))?;
        let must_be_held =
            tensor.gpu.is_some() && !ordered.as_ref().is_some_and(|kind| array.get_type().is(kind));
        Ok(call.add(Borrowed { tensor, axes: tensor.named(layout)?, lease: Some(lease), must_be_held }))
    };
    sources.iter().chain(&results).try_for_each(|operand| add(&mut call, operand).map(drop))?;
    let masks = masks.iter().map(|mask| mask.as_ref().map(|mask| add(&mut call, mask)).transpose());
    let masks = masks.collect::<Result<Vec<_>>>()?;
    let arguments = read_arguments(arguments, |operand| add(&mut call, &operand.extract()?))?;
    call.run(py, &arguments, &masks)
}

/// `add` borrows the operand in a tuple, and gives its index.
pub fn read_arguments<'py>(
    arguments: &Bound<'py, PyTuple>,
    mut add: impl FnMut(&Bound<'py, PyAny>) -> Result<usize>,
) -> Result<Vec<Argument>> {
    // A caller's tuple of numbers is no operand.
    let is_number = |first: &PyResult<Bound<'py, PyAny>>| {
        first
            .as_ref()
            .map_or(true, |first| first.is_instance_of::<PyFloat>() || first.is_instance_of::<PyInt>())
    };
    let mut all = Vec::with_capacity(arguments.len());
    for argument in arguments.iter_borrowed() {
        all.push(match () {
            () if argument.is_none() => Argument::Absent,
            () if argument.is_exact_instance_of::<PyTuple>() && !is_number(&argument.get_item(0)) => {
                Argument::Image(add(&argument)?)
            }
            () if argument.is_exact_instance_of::<PyList>() || argument.is_exact_instance_of::<PyTuple>() => {
                Argument::Numbers(argument.extract()?)
            }
            () if argument.is_instance_of::<PyString>() => Argument::Text(argument.extract()?),
            () if argument.is_exact_instance_of::<Video>() => {
                Argument::Video(argument.extract().map_err(PyErr::from)?)
            }
            () => Argument::Number(argument.extract()?),
        });
    }
    Ok(all)
}

pub struct Call<'a, 'py> {
    name: &'a str,
    arrays: Arrays,
    are_results_new: bool,
    is_list: bool,
    planar: u8,
    dense: Option<[usize; 4]>,
    pub stream: Option<usize>,
    stream_owner: Option<&'a Bound<'py, PyAny>>,
}

impl<'a, 'py> Call<'a, 'py> {
    pub fn new(name: &'a str, pictures: usize, are_results_new: bool, planar: u8) -> Self {
        let arrays = Arrays { all: Vec::with_capacity(2 * pictures + 1), pictures };
        Self {
            name,
            arrays,
            are_results_new,
            is_list: false,
            planar,
            dense: None,
            stream: None,
            stream_owner: None,
        }
    }

    fn add(&mut self, array: Borrowed) -> usize {
        self.arrays.all.push(array);
        self.arrays.all.len() - 1
    }

    /// An array that outlives the call, and on a GPU is reused only in the order of its stream.
    pub fn add_view(&mut self, tensor: Tensor, layout: &str) -> Result<usize> {
        Ok(self.add(Borrowed { tensor, axes: tensor.named(layout)?, lease: None, must_be_held: false }))
    }

    /// `masks` has an array's index, or none, for each picture.
    pub fn run(self, py: Python<'py>, arguments: &[Argument], masks: &[Option<usize>]) -> Result<bool> {
        let Self { name, mut arrays, are_results_new, is_list, planar, dense, stream, stream_owner } = self;
        let (pictures, sharing) =
            (arrays.pictures, arrays.check_sharing(are_results_new)?.filter(|_| !name.is_empty()));
        let Some((is_in_place, (layouts, planes))) = sharing.zip(arrays.images(planar, dense, is_list))
        else {
            return Ok(false);
        };
        let runner = match arrays.all[0].tensor.gpu {
            Some(ordinal) => devices::gpu(py, ordinal, stream.unwrap_or(0), stream_owner)?,
            None => devices::cpu(py)?,
        };
        let outcome = runner.run(py, |stream| {
            // SAFETY: each array is memory of the stream's device, and is kept alive by its lease or its object until the
            // CPU is done; as in PyTorch's own operations, no other thread may replace a tensor's storage meanwhile. On a
            // GPU it is held until then too, or else reused only in the order of this stream. No result shares memory with
            // another array, but for its own source in place, which is then not used.
            let adopt = |((raw, pixel_type), array): (_, &mut Borrowed)| unsafe {
                match array.must_be_held {
                    true => DynImage::adopt(stream, raw, pixel_type, Held(array.lease.take())),
                    false => DynImage::adopt(stream, raw, pixel_type, ()),
                }
            };
            let mut images = Vec::with_capacity(layouts.len());
            for array in layouts.into_iter().zip(&mut arrays.all) {
                images.push(adopt(array)?);
            }
            let (sources, rest) = images.split_at_mut(pictures);
            let (results, others) = rest.split_at_mut(pictures);
            let image = |index: usize| others[index - 2 * pictures].as_view();
            let masks: Vec<_> = masks.iter().map(|mask| mask.map(image)).collect();
            let context = operations::Context {
                stream,
                arguments,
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

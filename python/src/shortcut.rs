//! The commonest call, from a PyTorch tensor to another like it, with no Python in between.

use std::sync::OnceLock;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple, PyType};

use crate::call::{Call, read_arguments};
use crate::dlpack::Exchange;
use crate::errors::Result;

struct Torch {
    exchange: Exchange,
    empty_like: Py<PyAny>,
    note_write: Py<PyAny>,
}

static TORCH: OnceLock<Torch> = OnceLock::new();

#[pyfunction]
pub fn enable_shortcut(kind: Bound<'_, PyType>, empty_like: Py<PyAny>, note_write: Py<PyAny>) -> Result<()> {
    if let Some(exchange) = Exchange::of(kind)? {
        _ = TORCH.set(Torch { exchange, empty_like, note_write });
    }
    Ok(())
}

/// The result of such a call, or `None` for any other, which then has done nothing.
///
/// An operand among the `arguments` is a tuple of one tensor, which has the image's axes.
#[pyfunction]
pub fn shortcut<'py>(
    name: &str,
    arguments: &Bound<'py, PyTuple>,
    image: &Bound<'py, PyAny>,
    options: &Bound<'py, PyDict>,
    planar: u8,
) -> Result<Option<Bound<'py, PyAny>>> {
    let (py, mut out, mut named) = (image.py(), None, None);
    let Some(torch @ Torch { exchange, .. }) = TORCH.get() else { return Ok(None) };
    let Some(source) = exchange.view(image)? else { return Ok(None) };
    for (key, value) in options {
        match key.cast::<PyString>().map_err(PyErr::from)?.to_str()? {
            "out" => out = Some(value),
            "layout" if value.is_instance_of::<PyString>() => named = Some(value),
            _ => return Ok(None),
        }
    }
    let layout = match (named.as_ref().map(|layout| layout.extract()).transpose()?, source.rank) {
        (None | Some("HW"), 2) => "HW",
        (None, 3) => "HWC",
        (None, 4) => "NHWC",
        (Some(layout @ ("HWC" | "NHW" | "CHW")), 3) | (Some(layout @ ("NHWC" | "NCHW")), 4) => layout,
        _ => return Ok(None),
    };
    let like_source = |array: &Bound<'py, PyAny>| -> Result<_> {
        Ok(exchange.view(array)?.filter(|tensor| tensor.rank == source.rank))
    };
    let is_new = out.is_none();
    let mut call = Call::new(name, 1, is_new, planar);
    let (result, destination) = match out {
        Some(out) => like_source(&out).map(|tensor| (out, tensor))?,
        None => {
            let new = torch.empty_like.bind(py).call1((image,))?;
            exchange.view(&new).map(|tensor| (new, tensor))?
        }
    };
    let Some(destination) = destination else { return Ok(None) };
    call.add_view(source, layout)?;
    call.add_view(destination, layout)?;
    let mut is_other_call = false;
    let arguments = read_arguments(arguments, |operand| match like_source(&operand.get_item(0)?)? {
        Some(tensor) if operand.len()? == 1 => call.add_view(tensor, layout),
        _ => {
            is_other_call = true;
            Ok(0)
        }
    })?;
    if is_other_call {
        return Ok(None);
    }
    call.stream = source.gpu.map(|ordinal| exchange.current_stream(py, ordinal)).transpose()?;
    if !call.run(py, &arguments, &[None])? {
        return Ok(None);
    }
    if !is_new {
        torch.note_write.call1(py, (&result,))?;
    }
    Ok(Some(result))
}

//! Hands a call to the package if one of its arrays holds more than samples, as a masked array does.
//!
//! Such an array shows itself by an error when it is first looked at, before anything is written. So other calls pay nothing.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::errors::{Failure, Result};
use crate::frameworks;

type Object<'py> = Bound<'py, PyAny>;

/// The result of the call to the function of this `name`, if its `failure` is only the package's `Wrapped`.
#[cold]
pub fn hand_over<'py>(
    failure: Failure,
    name: &str,
    (image, mask, options): (&Object<'py>, &Option<Object<'py>>, &Bound<'py, PyDict>),
    arguments: &[(&str, &Object<'py>)],
) -> Result<Object<'py>> {
    let py = image.py();
    let error = failure.0.value(py);
    if !error.is_instance(&frameworks::module(py)?.getattr("Wrapped")?)? {
        return Err(failure);
    }
    let arguments = arguments.iter().copied().into_py_dict(py)?;
    Ok(error.call_method1("run", (name, image, mask, options, arguments))?)
}

//! The library's errors as Python's.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cutone::Error;
use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    cutone,
    DeviceError,
    PyRuntimeError,
    "A GPU is missing, has failed, or cannot do this now."
);

/// Takes both kinds of error with `?`.
pub struct Failure(pub PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        error
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        let is_overflow = Python::attach(|py| error.is_instance_of::<PyOverflowError>(py));
        Self(if is_overflow { PyValueError::new_err("a number is out of range") } else { error })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            Error::TypeMismatch { .. } => PyTypeError::new_err(message),
            Error::OutOfMemory { .. } | Error::TablesTooLarge { .. } => PyMemoryError::new_err(message),
            Error::NoGpu { .. }
            | Error::NoSuchGpu { .. }
            | Error::DriverTooOld { .. }
            | Error::GpuTooOld { .. }
            | Error::Driver { .. }
            | Error::DeviceFault { .. }
            | Error::Capturing { .. } => DeviceError::new_err(message),
            _ => PyValueError::new_err(message),
        })
    }
}

pub fn wrong_value<T>(message: impl Into<String>) -> Result<T> {
    Err(PyValueError::new_err(message.into()).into())
}

pub fn wrong_type<T>(message: impl Into<String>) -> Result<T> {
    Err(PyTypeError::new_err(message.into()).into())
}

/// A panic would reach Python as an exception that `except Exception` misses.
pub fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(DeviceError::new_err("cutone has failed internally").into()))
}

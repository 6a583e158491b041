//! The library's errors as Python's.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cutone::Error;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::depths;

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
        Self(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = in_python_terms(&error.to_string());
        Self(match error {
            Error::TypeMismatch { .. } => PyTypeError::new_err(message),
            Error::OutOfMemory { .. } | Error::TablesTooLarge { .. } => PyMemoryError::new_err(message),
            _ if error.__is_of_device() => DeviceError::new_err(message),
            _ => PyValueError::new_err(message),
        })
    }
}

/// The library's messages name Rust's types and functions.
fn in_python_terms(message: &str) -> String {
    let terms =
        [("Device::cpu()", "the CPU"), ("Device::trim()", "cutone.trim()"), ("the destination", "`out`")];
    let mut message =
        terms.iter().fold(message.to_owned(), |message, (rust, python)| message.replace(rust, python));
    for (name, depth) in depths::NAMES {
        for channels in 1..=4 {
            message =
                message.replace(&format!("[{depth}; {channels}]"), &format!("{channels} channels of {name}"));
        }
    }
    let is_between_words = |letter: char| !letter.is_alphanumeric();
    let renamed = message.split_inclusive(is_between_words).flat_map(|piece| {
        let (word, end) = piece.split_at(piece.trim_end_matches(is_between_words).len());
        let known = depths::NAMES.iter().find(|(_, depth)| depth.to_string() == word);
        [known.map_or(word, |(name, _)| name), end]
    });
    renamed.collect()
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

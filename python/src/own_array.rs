//! A result on a GPU, for a framework that takes it through DLPack.

use std::sync::Arc;

use cutone::dynamic::DynArray;
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;

use crate::devices::{NamedStream, Process};
use crate::dlpack;
use crate::errors::Result;

/// A result on a GPU, which any framework takes with `from_dlpack`.
#[pyclass(frozen, module = "cutone._native")]
pub struct Array {
    array: Arc<DynArray<'static>>,
    ordinal: usize,
}

impl Array {
    pub fn new(array: Arc<DynArray<'static>>, ordinal: usize) -> Self {
        Self { array, ordinal }
    }
}

#[pymethods]
impl Array {
    fn __dlpack_device__(&self) -> (u32, usize) {
        (dlpk::sys::DLDeviceType::kDLCUDA as u32, self.ordinal)
    }

    #[pyo3(signature = (*, stream=None, max_version=None, dl_device=None, copy=None))]
    fn __dlpack__(
        &self,
        py: Python<'_>,
        stream: Option<i64>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, usize)>,
        copy: Option<bool>,
    ) -> Result<Py<PyAny>> {
        let _ = max_version;
        if copy == Some(true) || dl_device.is_some_and(|device| device != self.__dlpack_device__()) {
            return Err(PyBufferError::new_err("this array can only be lent where it lies").into());
        }
        // The per-thread stream, 2, waits for the legacy one.
        let consumer = match stream {
            None | Some(..=2) => NamedStream::LEGACY,
            Some(handle) => NamedStream(handle as usize, None),
        };
        let consumer = Process::get(py)?.stream(py, self.ordinal, &consumer)?;
        let raw = self.array.export(&consumer.stream)?;
        Ok(dlpack::lend(py, &raw, self.ordinal, self.array.clone())?)
    }
}

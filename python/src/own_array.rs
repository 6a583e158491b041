//! The library's own memory on a GPU, which frameworks take through DLPack.

use std::sync::Arc;

use cutone::dynamic::{DynArray, RawArray};
use pyo3::exceptions::{PyBufferError, PyIndexError};
use pyo3::prelude::*;
use pyo3::types::{PySlice, PyTuple};

use crate::depths::depth_named;
use crate::devices::{NamedStream, Process, first_gpu};
use crate::dlpack;
use crate::errors::Result;

/// An array on a GPU or a part of one, which any framework takes with `from_dlpack`.
#[pyclass(frozen, module = "cutone._native")]
pub struct Array {
    whole: Arc<DynArray<'static>>,
    ordinal: usize,
    /// In samples, as are the strides.
    offset: isize,
    shape: Vec<usize>,
    strides: Vec<isize>,
}

impl Array {
    pub fn new(whole: Arc<DynArray<'static>>, ordinal: usize) -> Self {
        Self { ordinal, offset: 0, shape: whole.shape().to_vec(), strides: whole.strides().to_vec(), whole }
    }

    /// For work that is queued on the `stream` next.
    fn export(&self, py: Python<'_>, stream: &NamedStream<'_>) -> Result<RawArray<'_>> {
        let RawArray { address, depth, .. } =
            self.whole.export(&Process::get(py)?.stream(py, self.ordinal, stream)?.stream)?;
        Ok(RawArray::new(
            address.wrapping_add_signed(self.offset as i64 * depth.bytes() as i64),
            depth,
            &self.shape,
            &self.strides,
        ))
    }
}

#[pymethods]
impl Array {
    /// On the first GPU.
    #[staticmethod]
    fn zeros(py: Python<'_>, shape: Vec<usize>, dtype: &str) -> Result<Self> {
        let (ordinal, depth) = (first_gpu(py)?, depth_named(dtype)?);
        let legacy = Process::get(py)?.stream(py, ordinal, &NamedStream::LEGACY)?;
        Ok(Self::new(Arc::new(py.detach(|| DynArray::zeros(&legacy.stream, &shape, depth))?), ordinal))
    }

    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.shape)
    }

    /// In bytes, as NumPy's.
    #[getter]
    fn strides(&self) -> Vec<isize> {
        self.strides.iter().map(|stride| stride * self.whole.depth().bytes() as isize).collect()
    }

    /// For work on the legacy stream.
    #[getter]
    fn address(&self, py: Python<'_>) -> Result<u64> {
        Ok(self.export(py, &NamedStream::LEGACY)?.address)
    }

    /// By an index or a slice for each of the first axes.
    fn __getitem__(&self, key: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut keys = key
            .cast::<PyTuple>()
            .map_or_else(|_| vec![key.clone()], |keys| keys.iter().collect())
            .into_iter();
        let (mut offset, mut shape, mut strides) = (self.offset, Vec::new(), Vec::new());
        for (&size, &stride) in self.shape.iter().zip(&self.strides) {
            let key = keys.next().unwrap_or_else(|| PySlice::full(key.py()).into_any());
            if let Ok(slice) = key.cast::<PySlice>() {
                let kept = slice.indices(size as isize)?;
                offset += if kept.slicelength > 0 { kept.start * stride } else { 0 };
                shape.push(kept.slicelength);
                strides.push(if kept.slicelength > 1 { kept.step * stride } else { stride });
            } else {
                let index = key.extract().ok().filter(|&index: &usize| index < size);
                offset += stride
                    * index.ok_or_else(|| PyIndexError::new_err(format!("{key} is no index below {size}")))?
                        as isize;
            }
        }
        match keys.next() {
            None => Ok(Self { whole: self.whole.clone(), ordinal: self.ordinal, offset, shape, strides }),
            Some(_) => Err(PyIndexError::new_err("there are more indices than axes")),
        }
    }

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
        Ok(dlpack::lend(py, &self.export(py, &consumer)?, self.ordinal, self.whole.clone())?)
    }
}

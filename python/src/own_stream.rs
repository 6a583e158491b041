//! A stream for a program that has no framework to make one.

use cutone::Device;
use pyo3::prelude::*;

use crate::devices::{GpuStream, NamedStream, Process, first_gpu};
use crate::errors::Result;

enum Queue {
    Own(cutone::Stream),
    Legacy(std::sync::Arc<GpuStream>),
}

/// On the first GPU.
#[pyclass(frozen, module = "cutone._native")]
pub struct Stream(Queue);

impl Stream {
    fn queue(&self) -> &cutone::Stream {
        match &self.0 {
            Queue::Own(stream) => stream,
            Queue::Legacy(legacy) => &legacy.stream,
        }
    }
}

#[pymethods]
impl Stream {
    #[new]
    #[pyo3(signature = (is_default=false))]
    fn new(py: Python<'_>, is_default: bool) -> Result<Self> {
        let ordinal = first_gpu(py)?;
        Ok(Self(match is_default {
            true => Queue::Legacy(Process::get(py)?.stream(py, ordinal, &NamedStream::LEGACY)?),
            false => Queue::Own(py.detach(|| Device::cuda(ordinal)?.stream())?),
        }))
    }

    #[getter]
    fn cuda_stream(&self) -> usize {
        self.queue().cuda_handle().map_or(0, |handle| handle.expose_provenance())
    }

    fn synchronize(&self, py: Python<'_>) -> Result<()> {
        Ok(py.detach(|| self.queue().synchronize())?)
    }

    fn is_done(&self) -> Result<bool> {
        Ok(self.queue().is_done()?)
    }
}

//! A dense array in the library's own GPU memory: a host array's copy, or a result for a framework that lends no memory.

use std::ptr;
use std::sync::Arc;

use cutone::dynamic::Depth;
use cutone::{HostView, HostViewMut, Image, Shape};
use pyo3::prelude::*;

use crate::errors::{Result, wrong_value};
use crate::tensor::{Tensor, depth_named, name_of};
use crate::{devices, dlpack};

/// Longer arrays are cut into rows, whose length has a limit.
const MOST_ROW_BYTES: usize = 1 << 30;

/// A result on a GPU, which any framework takes with `from_dlpack`.
#[pyclass(frozen, module = "cutone._native")]
pub struct Array {
    bytes: Arc<Image<u8>>,
    shape: Vec<usize>,
    depth: Depth,
    ordinal: usize,
}

impl Array {
    /// The bytes of a contiguous host array of this shape and type.
    fn bytes_of(&self, tensor: &Tensor) -> Result<*mut [u8]> {
        if tensor.gpu.is_some()
            || !tensor.is_contiguous()
            || (tensor.shape(), tensor.depth) != (self.shape.clone(), self.depth)
        {
            return wrong_value("a transfer needs a contiguous host array of the same shape and type");
        }
        Ok(ptr::slice_from_raw_parts_mut(
            ptr::with_exposed_provenance_mut(tensor.address as usize),
            tensor.bytes(),
        ))
    }
}

#[pymethods]
impl Array {
    /// Zeros, or a copy of a host array's `content`, made on the legacy stream.
    #[new]
    #[pyo3(signature = (shape, dtype, ordinal, content=None))]
    fn new(
        py: Python<'_>,
        shape: Vec<usize>,
        dtype: &str,
        ordinal: usize,
        content: Option<&Bound<'_, PyAny>>,
    ) -> Result<Self> {
        let (depth, runner) = (
            depth_named(if dtype == "bool" { "uint8" } else { dtype })?,
            devices::gpu(py, ordinal, 0, None)?,
        );
        let rows = shape.iter().rfold(Shape::new(depth.bytes(), 1), |rows, &size| {
            match rows.width.saturating_mul(size) {
                width if rows.height == 1 && width <= MOST_ROW_BYTES => Shape::new(width, 1),
                _ => Shape::new(rows.width, rows.height.saturating_mul(size)),
            }
        });
        let mut array = Self {
            bytes: Arc::new(runner.run(py, |stream| Ok(stream.zeros_packed(rows)?))?),
            shape,
            depth,
            ordinal,
        };
        if let Some(content) = content {
            let (tensor, _lease) = dlpack::borrow(content, 0)?;
            // SAFETY: the lease keeps the bytes alive.
            let bytes = unsafe { &*array.bytes_of(&tensor)? };
            let image = Arc::get_mut(&mut array.bytes).expect("it has not been lent yet");
            runner.run(py, |stream| Ok(stream.upload_into(HostView::new(bytes, rows)?, image)?))?;
        }
        Ok(array)
    }

    /// Waits for the array, and copies it into a host array.
    fn download(&self, py: Python<'_>, out: &Bound<'_, PyAny>) -> Result<()> {
        let (tensor, _lease) = dlpack::borrow(out, 0)?;
        if tensor.is_read_only {
            return wrong_value("`out` is read-only");
        }
        // SAFETY: the lease keeps the bytes alive, and they may be written.
        let bytes = unsafe { &mut *self.bytes_of(&tensor)? };
        devices::gpu(py, self.ordinal, 0, None)?.run(py, |stream| {
            Ok(stream.download_into(&*self.bytes, HostViewMut::new(bytes, self.bytes.shape())?)?)
        })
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
            return Err(pyo3::exceptions::PyBufferError::new_err(
                "this array can only be lent where it lies",
            )
            .into());
        }
        // The per-thread stream, 2, waits for the legacy one.
        let consumer = match stream {
            None | Some(..=2) => 0,
            Some(handle) => handle as usize,
        };
        let raw = devices::gpu(py, self.ordinal, consumer, None)?
            .run(py, |stream| Ok(stream.export(&*self.bytes)?))?;
        Ok(dlpack::lend(py, (raw.address, self.ordinal), &self.shape, self.depth, self.bytes.clone())?)
    }
}

/// The shape and the name of the type of anything with `__dlpack__`.
#[pyfunction]
pub fn inspect(array: &Bound<'_, PyAny>) -> Result<(Vec<usize>, &'static str)> {
    if let Ok(own) = array.cast::<Array>().map(Bound::get) {
        return Ok((own.shape.clone(), name_of(own.depth)));
    }
    let (tensor, _lease) = dlpack::borrow(array, 0)?;
    Ok((tensor.shape(), if tensor.is_bool { "bool" } else { name_of(tensor.depth) }))
}

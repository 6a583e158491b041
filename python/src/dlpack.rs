//! Borrows arrays through DLPack, and lends them.

use std::ffi::{CStr, c_void};
use std::sync::Mutex;
use std::{ptr, slice};

use cutone::dynamic::{Depth, RawArray};
use dlpk::sys::{
    self, DLDataType, DLDataTypeCode, DLDevice, DLDeviceType, DLManagedTensor, DLManagedTensorVersioned,
    DLPackExchangeAPI, DLTensor,
};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyType;
use smallvec::SmallVec;

use crate::depths::unsupported;
use crate::devices::lock;
use crate::errors::{Result, wrong_type, wrong_value};
use crate::turns::Span;

const CAPSULE: &CStr = c"dltensor";
const VERSIONED_CAPSULE: &CStr = c"dltensor_versioned";

const INT: u8 = DLDataTypeCode::kDLInt as u8;
const UINT: u8 = DLDataTypeCode::kDLUInt as u8;
const FLOAT: u8 = DLDataTypeCode::kDLFloat as u8;
const BFLOAT: u8 = DLDataTypeCode::kDLBfloat as u8;
const BOOL: u8 = DLDataTypeCode::kDLBool as u8;

/// A consumed capsule, whose deleter is called once.
pub enum Lease {
    Plain(*mut DLManagedTensor),
    Versioned(*mut DLManagedTensorVersioned),
}

// SAFETY: only the deleter is called through it, which DLPack allows on any thread.
unsafe impl Send for Lease {}

impl Drop for Lease {
    fn drop(&mut self) {
        // SAFETY: the tensor is live until here.
        unsafe {
            match *self {
                Self::Plain(tensor) => (*tensor).deleter.map(|delete| delete(tensor)),
                Self::Versioned(tensor) => (*tensor).deleter.map(|delete| delete(tensor)),
            };
        }
    }
}

/// A lease that lasts until a GPU's work is done. The library drops it on any thread and under its own locks, where a
/// deleter must not wait for the GIL, so it ends at the next [`end_leases`].
pub struct Held(pub Option<Lease>);

static FINISHED: Mutex<Vec<Lease>> = Mutex::new(Vec::new());

impl Drop for Held {
    fn drop(&mut self) {
        lock(&FINISHED).extend(self.0.take());
    }
}

pub fn end_leases(_: Python<'_>) {
    let finished = std::mem::take(&mut *lock(&FINISHED));
    drop(finished);
}

fn gpu_of(device_type: u32, device_id: i32) -> Result<Option<usize>> {
    use DLDeviceType::{kDLCPU, kDLCUDA, kDLCUDAHost, kDLCUDAManaged};
    if [kDLCPU as u32, kDLCUDAHost as u32].contains(&device_type) {
        Ok(None)
    } else if [kDLCUDA as u32, kDLCUDAManaged as u32].contains(&device_type) {
        Ok(Some(device_id as usize))
    } else {
        wrong_value(format!(
            "an array is on a device of DLPack's type {device_type}, but must be on the host or a CUDA GPU"
        ))
    }
}

/// An array's place in memory.
#[derive(PartialEq)]
pub struct Tensor {
    pub address: u64,
    /// `None` on the host.
    pub gpu: Option<usize>,
    pub depth: Depth,
    shape: SmallVec<[usize; 4]>,
    /// In samples.
    strides: SmallVec<[isize; 4]>,
    pub is_read_only: bool,
    /// Its depth is then `U8`.
    pub is_bool: bool,
}

impl Tensor {
    /// # Safety
    /// `raw` points to a valid tensor.
    unsafe fn read(raw: *const DLTensor, is_read_only: bool) -> Result<Self> {
        // SAFETY: the caller's contract. The enums are read as numbers, since a newer producer may have more values.
        let ((device_type, device_id), (code, bits, lanes), address) = unsafe {
            let (device, dtype) = (&raw const (*raw).device, &raw const (*raw).dtype);
            (
                (*(&raw const (*device).device_type).cast::<u32>(), (*device).device_id),
                (*(&raw const (*dtype).code).cast::<u8>(), (*dtype).bits, (*dtype).lanes),
                (*raw).data.expose_provenance() as u64 + (*raw).byte_offset,
            )
        };
        let depth = match (code, bits, lanes) {
            (UINT | BOOL, 8, 1) => Depth::U8,
            (INT, 8, 1) => Depth::I8,
            (UINT, 16, 1) => Depth::U16,
            (INT, 16, 1) => Depth::I16,
            (UINT, 32, 1) => Depth::U32,
            (INT, 32, 1) => Depth::I32,
            (INT, 64, 1) => Depth::I64,
            (FLOAT, 16, 1) => Depth::F16,
            (BFLOAT, 16, 1) => Depth::BF16,
            (FLOAT, 32, 1) => Depth::F32,
            (FLOAT, 64, 1) => Depth::F64,
            _ => {
                // The later codes are all those of small floats.
                let kinds = ["int", "uint", "float", "handle", "bfloat", "complex", "bool"];
                return unsupported(&format!("{}{bits}", kinds.get(usize::from(code)).unwrap_or(&"float")));
            }
        };
        // SAFETY: a valid tensor has a size for each axis, and a stride for each or else none at all.
        let (sizes, steps) = unsafe {
            let list = |start: *mut i64| {
                (!start.is_null()).then(|| slice::from_raw_parts(start, (*raw).ndim as usize))
            };
            (list((*raw).shape).unwrap_or_default(), list((*raw).strides))
        };
        let dense = |axis: usize| sizes[axis + 1..].iter().product();
        let stride = |axis: usize| steps.map_or_else(|| dense(axis), |steps| steps[axis]) as isize;
        Ok(Self {
            address,
            gpu: gpu_of(device_type, device_id)?,
            depth,
            shape: sizes.iter().map(|&size| size as usize).collect(),
            strides: (0..sizes.len()).map(stride).collect(),
            is_read_only,
            is_bool: code == BOOL,
        })
    }

    pub fn raw(&self) -> RawArray<'_> {
        RawArray::new(self.address, self.depth, &self.shape, &self.strides)
    }

    /// From its lowest byte to past its highest.
    pub fn span(&self) -> Span {
        let bytes = self.depth.bytes() as i64;
        let reaches = (self.shape.iter().zip(&self.strides))
            .map(|(&size, &stride)| (size as i64 - 1).saturating_mul(stride as i64).saturating_mul(bytes));
        reaches.fold(self.address..self.address.saturating_add_signed(bytes), |span, reach| {
            span.start.saturating_add_signed(reach.min(0))..span.end.saturating_add_signed(reach.max(0))
        })
    }
}

/// The functions with which PyTorch shows a tensor and its stream, in a fraction of the time of `__dlpack__`.
pub struct Exchange {
    kind: Py<PyType>,
    show: unsafe extern "C" fn(*mut c_void, *mut DLTensor) -> i32,
    find_stream: unsafe extern "C" fn(DLDeviceType, i32, *mut *mut c_void) -> i32,
}

impl Exchange {
    /// Those of this `kind` of array, if it has them.
    pub fn of(kind: &Bound<'_, PyType>) -> Result<Option<Self>> {
        let Some(capsule) = kind.getattr_opt("__dlpack_c_exchange_api__")? else { return Ok(None) };
        // SAFETY: a capsule of this name holds a table that is never freed, and whose start every version shares.
        let table = unsafe {
            capsule_pointer(&capsule, c"dlpack_exchange_api")
                .filter(|header| {
                    (*header.cast::<sys::DLPackExchangeAPIHeader>()).version.major
                        == sys::DLPACK_MAJOR_VERSION
                })
                .map(|table| &*table.cast::<DLPackExchangeAPI>())
        };
        let functions =
            table.and_then(|table| table.dltensor_from_py_object_no_sync.zip(table.current_work_stream));
        Ok(functions.map(|(show, find_stream)| Self { kind: kind.clone().unbind(), show, find_stream }))
    }

    /// The array as it is now, without a lease.
    pub fn view(&self, array: &Bound<'_, PyAny>) -> Result<Tensor> {
        if !array.get_type().is(&self.kind) {
            return wrong_type("a tensor has changed its class during the call");
        }
        let mut raw = std::mem::MaybeUninit::uninit();
        // SAFETY: the GIL is held and the object is of the table's type. The call fills in the tensor or sets an error.
        unsafe {
            if (self.show)(array.as_ptr().cast(), raw.as_mut_ptr()) == 0 {
                return Tensor::read(raw.as_ptr(), false);
            }
        }
        // The further lines are a stack trace.
        let cause = PyErr::fetch(array.py()).value(array.py()).to_string();
        wrong_type(format!("a tensor cannot be read: {}", cause.lines().next().unwrap_or_default()))
    }

    pub fn current_stream(&self, py: Python<'_>, ordinal: usize) -> Result<usize> {
        let mut stream = ptr::null_mut();
        // SAFETY: the GIL is held. The call fills in the stream or sets an error.
        match unsafe { (self.find_stream)(DLDeviceType::kDLCUDA, ordinal as i32, &mut stream) } {
            0 => Ok(stream.expose_provenance()),
            _ => Err(PyErr::fetch(py).into()),
        }
    }
}

fn capsule_pointer(capsule: &Bound<'_, PyAny>, name: &CStr) -> Option<*mut c_void> {
    // SAFETY: the first call takes any object, and the second cannot fail after it.
    unsafe {
        (ffi::PyCapsule_IsValid(capsule.as_ptr(), name.as_ptr()) != 0)
            .then(|| ffi::PyCapsule_GetPointer(capsule.as_ptr(), name.as_ptr()))
    }
}

/// Takes over what `__dlpack__` has returned.
pub fn consume(capsule: &Bound<'_, PyAny>) -> Result<(Tensor, Lease)> {
    // SAFETY: a capsule's name says what it holds, and renaming it makes that ours. Every version of the versioned
    // struct starts with its version and its deleter.
    unsafe {
        if let Some(managed) = capsule_pointer(capsule, VERSIONED_CAPSULE) {
            let managed = managed.cast::<DLManagedTensorVersioned>();
            ffi::PyCapsule_SetName(capsule.as_ptr(), c"used_dltensor_versioned".as_ptr());
            let (lease, major) = (Lease::Versioned(managed), (*managed).version.major);
            if major != sys::DLPACK_MAJOR_VERSION {
                return wrong_type(format!("an array comes in version {major} of DLPack, but 1 is needed"));
            }
            let is_read_only = (*managed).flags & sys::DLPACK_FLAG_BITMASK_READ_ONLY != 0;
            Ok((Tensor::read(&raw const (*managed).dl_tensor, is_read_only)?, lease))
        } else if let Some(managed) = capsule_pointer(capsule, CAPSULE) {
            let managed = managed.cast::<DLManagedTensor>();
            ffi::PyCapsule_SetName(capsule.as_ptr(), c"used_dltensor".as_ptr());
            let lease = Lease::Plain(managed);
            Ok((Tensor::read(&raw const (*managed).dl_tensor, false)?, lease))
        } else {
            wrong_type("__dlpack__ did not give a DLPack capsule")
        }
    }
}

#[repr(C)]
struct Loan<O> {
    managed: DLManagedTensor,
    shape: Vec<i64>,
    strides: Vec<i64>,
    _owner: O,
}

/// An unversioned capsule, which every consumer takes, of an array on a GPU. Its `owner` needs no GIL.
pub fn lend<O: Send + 'static>(
    py: Python<'_>,
    array: &RawArray<'_>,
    ordinal: usize,
    owner: O,
) -> PyResult<Py<PyAny>> {
    unsafe extern "C" fn delete<O>(managed: *mut DLManagedTensor) {
        // SAFETY: it is the start of a boxed loan.
        drop(unsafe { Box::from_raw(managed.cast::<Loan<O>>()) });
    }
    unsafe extern "C" fn drop_capsule(capsule: *mut ffi::PyObject) {
        // SAFETY: a capsule that still has its name was never consumed.
        unsafe {
            if ffi::PyCapsule_IsValid(capsule, CAPSULE.as_ptr()) != 0 {
                drop(Lease::Plain(ffi::PyCapsule_GetPointer(capsule, CAPSULE.as_ptr()).cast()));
            }
        }
    }
    let code = match array.depth {
        Depth::U8 | Depth::U16 | Depth::U32 => DLDataTypeCode::kDLUInt,
        Depth::I8 | Depth::I16 | Depth::I32 | Depth::I64 => DLDataTypeCode::kDLInt,
        Depth::BF16 => DLDataTypeCode::kDLBfloat,
        _ => DLDataTypeCode::kDLFloat,
    };
    let mut shape: Vec<i64> = array.shape.iter().map(|&size| size as i64).collect();
    let mut strides: Vec<i64> = array.strides.iter().map(|&stride| stride as i64).collect();
    let dl_tensor = DLTensor {
        data: ptr::with_exposed_provenance_mut(array.address as usize),
        device: DLDevice { device_type: DLDeviceType::kDLCUDA, device_id: ordinal as i32 },
        ndim: shape.len() as i32,
        dtype: DLDataType { code, bits: 8 * array.depth.bytes() as u8, lanes: 1 },
        shape: shape.as_mut_ptr(),
        strides: strides.as_mut_ptr(),
        byte_offset: 0,
    };
    let managed = DLManagedTensor { dl_tensor, manager_ctx: ptr::null_mut(), deleter: Some(delete::<O>) };
    let loan = Box::into_raw(Box::new(Loan { managed, shape, strides, _owner: owner }));
    // SAFETY: the capsule owns the loan, and its name is static.
    unsafe {
        Bound::from_owned_ptr_or_err(
            py,
            ffi::PyCapsule_New(loan.cast(), CAPSULE.as_ptr(), Some(drop_capsule)),
        )
    }
    .map(Bound::unbind)
}

//! Borrows arrays through DLPack, and lends them.

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::Mutex;

use cutone::dynamic::Depth;
use dlpk::sys::{
    self, DLDataType, DLDataTypeCode, DLDevice, DLDeviceType, DLManagedTensor, DLManagedTensorVersioned,
    DLPackExchangeAPI, DLTensor,
};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use pyo3::{ffi, intern};

use crate::devices::lock;
use crate::errors::{Result, wrong_type, wrong_value};
use crate::tensor::{Axis, MOST_AXES, Tensor, unsupported};

const CAPSULE: &CStr = c"dltensor";
const VERSIONED_CAPSULE: &CStr = c"dltensor_versioned";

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

/// # Safety
/// `raw` points to a valid tensor.
unsafe fn read(raw: *const DLTensor, is_read_only: bool) -> Result<Tensor> {
    // SAFETY: the caller's contract. The enums are read as numbers, since a newer producer may have more values.
    let (device_type, device_id, code, bits, lanes, rank, data, offset, shape, strides) = unsafe {
        let (device_type, code) = (
            *(&raw const (*raw).device.device_type).cast::<u32>(),
            *(&raw const (*raw).dtype.code).cast::<u8>(),
        );
        let (rank, strides) = ((*raw).ndim as usize, (*raw).strides);
        (
            device_type,
            (*raw).device.device_id,
            code,
            (*raw).dtype.bits,
            (*raw).dtype.lanes,
            rank,
            (*raw).data,
            (*raw).byte_offset,
            (*raw).shape,
            strides,
        )
    };
    let kind = ["int", "uint", "float", "handle", "bfloat", "complex", "bool"]
        .get(code as usize)
        .unwrap_or(&"unknown");
    let depth = match (*kind, bits, lanes) {
        ("uint" | "bool", 8, 1) => Depth::U8,
        ("int", 8, 1) => Depth::I8,
        ("uint", 16, 1) => Depth::U16,
        ("int", 16, 1) => Depth::I16,
        ("int", 32, 1) => Depth::I32,
        ("float", 16, 1) => Depth::F16,
        ("float", 32, 1) => Depth::F32,
        ("float", 64, 1) => Depth::F64,
        _ => return unsupported(&format!("{kind}{bits}")),
    };
    if rank > MOST_AXES {
        return wrong_value(format!("an array has {rank} axes, but no `layout` has more than {MOST_AXES}"));
    }
    let (mut axes, mut dense) = ([Axis::ABSENT; MOST_AXES], 1);
    for index in (0..rank).rev() {
        // SAFETY: both lists have a number for each axis. Without strides, the tensor is dense.
        let (size, stride) =
            unsafe { (*shape.add(index), if strides.is_null() { dense } else { *strides.add(index) }) };
        axes[index] =
            Axis { size: size as usize, stride: if size > 1 { stride * depth.bytes() as i64 } else { 0 } };
        dense *= size;
    }
    Ok(Tensor {
        address: data.expose_provenance() as u64 + offset,
        gpu: gpu_of(device_type, device_id)?,
        depth,
        rank,
        axes,
        is_read_only,
        is_bool: *kind == "bool",
    })
}

/// The functions with which PyTorch shows a tensor and its stream, in a fraction of the time of `__dlpack__`.
pub struct Exchange {
    kind: Py<PyType>,
    show: unsafe extern "C" fn(*mut c_void, *mut DLTensor) -> i32,
    find_stream: unsafe extern "C" fn(DLDeviceType, i32, *mut *mut c_void) -> i32,
}

impl Exchange {
    /// Those of this `kind` of array, if it has them.
    pub fn of(kind: Bound<'_, PyType>) -> Result<Option<Self>> {
        let Some(capsule) = kind.getattr_opt(intern!(kind.py(), "__dlpack_c_exchange_api__"))? else {
            return Ok(None);
        };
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
        Ok(functions.map(|(show, find_stream)| Self { kind: kind.unbind(), show, find_stream }))
    }

    pub fn serves(&self, array: &Bound<'_, PyAny>) -> bool {
        array.get_type_ptr().cast() == self.kind.as_ptr()
    }

    /// The array without a lease, if it is of this kind. It must outlive the view's use.
    pub fn view(&self, array: &Bound<'_, PyAny>) -> Result<Option<Tensor>> {
        if !self.serves(array) {
            return Ok(None);
        }
        let mut raw = std::mem::MaybeUninit::uninit();
        // SAFETY: the GIL is held and the object is of the table's type. The call fills in the tensor or sets an error.
        let tensor = unsafe {
            if (self.show)(array.as_ptr().cast(), raw.as_mut_ptr()) != 0 {
                // The further lines are a stack trace.
                let cause = PyErr::fetch(array.py()).value(array.py()).to_string();
                return wrong_type(format!(
                    "a tensor cannot be read: {}",
                    cause.lines().next().unwrap_or_default()
                ));
            }
            read(raw.as_ptr(), false)?
        };
        // Integers have neither of the flags below, and asking takes time.
        if !matches!(tensor.depth, Depth::F16 | Depth::F32 | Depth::F64) {
            return Ok(Some(tensor));
        }
        check_no_gradients(array)?;
        // The imaginary part of a conjugate keeps its sign in a flag, which DLPack drops.
        if let Some(is_negated) = array.getattr_opt(intern!(array.py(), "is_neg"))?
            && is_negated.call0()?.is_truthy()?
        {
            return wrong_value("a tensor is a negated view: `resolve_neg` it first");
        }
        Ok(Some(tensor))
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

fn check_no_gradients(array: &Bound<'_, PyAny>) -> Result<()> {
    match array.getattr_opt(intern!(array.py(), "requires_grad"))? {
        Some(flag) if flag.is_truthy()? => {
            wrong_value("a tensor requires gradients, which cutone does not compute: `detach` it first")
        }
        _ => Ok(()),
    }
}

/// Work that is queued on `stream` afterwards sees the array's content. 0 is the legacy stream.
pub fn borrow(array: &Bound<'_, PyAny>, stream: usize) -> Result<(Tensor, Lease)> {
    let py = array.py();
    check_no_gradients(array)?;
    let (device_type, device_id) = array.call_method0(intern!(py, "__dlpack_device__"))?.extract()?;
    let arguments = PyDict::new(py);
    if gpu_of(device_type, device_id)?.is_some() {
        arguments.set_item(intern!(py, "stream"), stream.max(1))?;
    }
    arguments.set_item(intern!(py, "max_version"), (sys::DLPACK_MAJOR_VERSION, 0))?;
    let export = || array.call_method(intern!(py, "__dlpack__"), (), Some(&arguments));
    let capsule =
        export().or_else(|error| match error.is_instance_of::<pyo3::exceptions::PyTypeError>(py) {
            // The protocol's way to tell an older producer.
            true => arguments.del_item("max_version").and_then(|()| export()),
            false => Err(error),
        })?;
    // SAFETY: a capsule's name says what it holds, and renaming it makes that ours.
    unsafe {
        if let Some(managed) =
            capsule_pointer(&capsule, VERSIONED_CAPSULE).map(<*mut c_void>::cast::<DLManagedTensorVersioned>)
        {
            ffi::PyCapsule_SetName(capsule.as_ptr(), c"used_dltensor_versioned".as_ptr());
            let lease = Lease::Versioned(managed);
            Ok((
                read(
                    &raw const (*managed).dl_tensor,
                    (*managed).flags & sys::DLPACK_FLAG_BITMASK_READ_ONLY != 0,
                )?,
                lease,
            ))
        } else if let Some(managed) =
            capsule_pointer(&capsule, CAPSULE).map(<*mut c_void>::cast::<DLManagedTensor>)
        {
            ffi::PyCapsule_SetName(capsule.as_ptr(), c"used_dltensor".as_ptr());
            let lease = Lease::Plain(managed);
            Ok((read(&raw const (*managed).dl_tensor, false)?, lease))
        } else {
            wrong_type("__dlpack__ did not give a DLPack capsule")
        }
    }
}

#[repr(C)]
struct Loan<O> {
    managed: DLManagedTensor,
    shape: Vec<i64>,
    _owner: O,
}

/// An unversioned capsule, which every consumer takes, of a dense array on a GPU. Its `owner` needs no GIL.
pub fn lend<O: Send + 'static>(
    py: Python<'_>,
    (address, ordinal): (u64, usize),
    shape: &[usize],
    depth: Depth,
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
    let code = match depth {
        Depth::U8 | Depth::U16 => DLDataTypeCode::kDLUInt,
        Depth::I8 | Depth::I16 | Depth::I32 => DLDataTypeCode::kDLInt,
        _ => DLDataTypeCode::kDLFloat,
    };
    let mut shape: Vec<i64> = shape.iter().map(|&size| size as i64).collect();
    let dl_tensor = DLTensor {
        data: ptr::with_exposed_provenance_mut(address as usize),
        device: DLDevice { device_type: DLDeviceType::kDLCUDA, device_id: ordinal as i32 },
        ndim: shape.len() as i32,
        dtype: DLDataType { code, bits: 8 * depth.bytes() as u8, lanes: 1 },
        shape: shape.as_mut_ptr(),
        strides: ptr::null_mut(),
        byte_offset: 0,
    };
    let managed = DLManagedTensor { dl_tensor, manager_ctx: ptr::null_mut(), deleter: Some(delete::<O>) };
    let loan = Box::into_raw(Box::new(Loan { managed, shape, _owner: owner }));
    // SAFETY: the capsule owns the loan, and its name is static.
    unsafe {
        Bound::from_owned_ptr_or_err(
            py,
            ffi::PyCapsule_New(loan.cast(), CAPSULE.as_ptr(), Some(drop_capsule)),
        )
    }
    .map(Bound::unbind)
}

//! Errors as C sees them.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use cutone::Error;

/// What a call returns. `cutone_last_error` names the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum cutone_status {
    CUTONE_OK,
    /// A null pointer, or a shape, a stride, an address or a setting that does not fit.
    CUTONE_INVALID_ARGUMENT,
    CUTONE_WRONG_TYPE,
    CUTONE_OUT_OF_MEMORY,
    /// A GPU is missing, has failed, or cannot do this now.
    CUTONE_DEVICE_ERROR,
    /// A fault of cutone's own.
    CUTONE_INTERNAL_ERROR,
}

use cutone_status::*;

pub struct Failure(cutone_status, String);

pub type Result<T> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::TypeMismatch { .. } => CUTONE_WRONG_TYPE,
            Error::OutOfMemory { .. } | Error::TablesTooLarge { .. } => CUTONE_OUT_OF_MEMORY,
            _ if error.__is_of_device() => CUTONE_DEVICE_ERROR,
            _ => CUTONE_INVALID_ARGUMENT,
        };
        Self(
            status,
            error.to_string().replace("Device::cpu()", "the CPU").replace("Device::trim()", "cutone_trim"),
        )
    }
}

pub fn invalid<T>(message: String) -> Result<T> {
    Err(Failure(CUTONE_INVALID_ARGUMENT, message))
}

pub fn present<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.map_or_else(|| invalid(format!("`{name}` is a null pointer")), Ok)
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Every function that can fail runs in this, so that no panic reaches C.
pub fn guarded(work: impl FnOnce() -> Result<()>) -> cutone_status {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return CUTONE_OK,
        Ok(Err(failure)) => failure,
        Err(_) => Failure(CUTONE_INTERNAL_ERROR, "cutone has failed internally".to_owned()),
    };
    // A thread that is ending has no place for it.
    _ = LAST_ERROR.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    status
}

/// Hands what `make` makes to C, or else null.
pub fn created<T>(slot: Option<&mut *mut T>, make: impl FnOnce() -> Result<T>) -> cutone_status {
    guarded(|| {
        let slot = present("created", slot)?;
        *slot = std::ptr::null_mut();
        *slot = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

pub fn destroy<T>(object: Option<Box<T>>) {
    _ = catch_unwind(AssertUnwindSafe(|| drop(object)));
}

/// The message of this thread's latest call that failed, which lasts until its next one. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

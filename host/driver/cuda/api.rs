//! The driver's functions, as a table that is loaded at run time.
//!
//! Results are integers. `cust::sys` returns a closed enum that lacks codes of current drivers, and receiving
//! one of those in it is undefined behaviour.
#![allow(non_snake_case, reason = "the driver's names")]

use std::error::Error as _;
use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

use libloading::Library;

use super::structs::{Copy2d, LaunchConfig, LinearResource, PoolProperties, Sampling};
use crate::{Error, Result};

/// A `CUresult`.
pub type Code = u32;
/// An opaque pointer of the driver's.
pub type Raw = usize;
/// The major and the minor number.
pub type Version = (u32, u32);

pub const OUT_OF_MEMORY: Code = 2;
pub const NOT_READY: Code = 600;
pub const CAPTURE_IMPLICIT: Code = 906;

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
/// The first with all of [`Functions`].
const OLDEST_DRIVER: Version = (11, 3);

/// Declares a group of functions that a driver has either all or none of.
macro_rules! table {
    ($(#[$attribute:meta])* $table:ident { $(fn $name:ident($($parameter:ident: $type:ty),* $(,)?);)* }) => {
        $(#[$attribute])*
        pub struct $table {
            $(pub $name: unsafe extern "system" fn($($parameter: $type),*) -> Code,)*
        }

        impl $table {
            fn find(library: &'static Library) -> Result<Self> {
                // SAFETY: the prototypes are those of cuda.h, and the library is never unloaded.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name)).map_err(unusable)?,)* }) }
            }
        }
    };
}

table!(VersionFunction {
    fn cuDriverGetVersion(version: &mut u32);
});

table!(#[expect(dead_code, reason = "each feature's loader leaves a few out")] Functions {
    fn cuInit(flags: u32);
    fn cuGetErrorString(code: Code, text: &mut *const c_char);
    fn cuDeviceGetCount(count: &mut i32);
    fn cuDeviceGet(device: &mut i32, ordinal: i32);
    fn cuDeviceGetName(name: *mut c_char, capacity: i32, device: i32);
    fn cuDeviceGetAttribute(value: &mut u32, attribute: u32, device: i32);
    fn cuDeviceTotalMem_v2(bytes: &mut usize, device: i32);
    fn cuDevicePrimaryCtxRetain(context: &mut Raw, device: i32);
    fn cuCtxGetCurrent(context: &mut Raw);
    fn cuCtxPushCurrent_v2(context: Raw);
    fn cuCtxPopCurrent_v2(context: &mut Raw);
    fn cuThreadExchangeStreamCaptureMode(mode: &mut u32);

    fn cuMemAlloc_v2(address: &mut u64, bytes: usize);
    fn cuMemFree_v2(address: u64);
    fn cuMemHostAlloc(address: &mut Raw, bytes: usize, flags: u32);
    fn cuMemFreeHost(address: Raw);
    fn cuMemsetD8Async(address: u64, value: u8, bytes: usize, stream: Raw);
    fn cuMemcpyAsync(to: u64, from: u64, bytes: usize, stream: Raw);
    fn cuMemcpy2DAsync_v2(copy: &Copy2d, stream: Raw);
    fn cuPointerGetAttribute(value: *mut c_void, attribute: u32, address: u64);
    fn cuTexObjectCreate(texture: &mut u64, resource: &LinearResource, sampling: &Sampling, view: *const c_void);
    fn cuTexObjectDestroy(texture: u64);

    fn cuStreamCreate(stream: &mut Raw, flags: u32);
    fn cuStreamDestroy_v2(stream: Raw);
    fn cuStreamGetCtx(stream: Raw, context: &mut Raw);
    fn cuStreamSynchronize(stream: Raw);
    fn cuStreamQuery(stream: Raw);
    fn cuStreamWaitEvent(stream: Raw, event: Raw, flags: u32);
    fn cuEventCreate(event: &mut Raw, flags: u32);
    fn cuEventDestroy_v2(event: Raw);
    fn cuEventRecord(event: Raw, stream: Raw);
    fn cuEventSynchronize(event: Raw);
    fn cuEventQuery(event: Raw);
    fn cuEventElapsedTime(milliseconds: &mut f32, start: Raw, end: Raw);

    fn cuStreamGetCaptureInfo_v2(
        stream: Raw,
        status: &mut u32,
        id: &mut u64,
        graph: Option<&mut Raw>,
        dependencies: Option<&mut Raw>,
        dependency_count: Option<&mut usize>,
    );
    fn cuUserObjectCreate(
        object: &mut Raw,
        data: *const (),
        destroy: unsafe extern "system" fn(*const ()),
        references: u32,
        flags: u32,
    );
    fn cuUserObjectRelease(object: Raw, references: u32);
    fn cuGraphRetainUserObject(graph: Raw, object: Raw, references: u32, flags: u32);

    fn cuModuleLoadData(module: &mut Raw, text: *const c_char);
    fn cuModuleUnload(module: Raw);
    fn cuModuleGetFunction(function: &mut Raw, module: Raw, name: *const c_char);
    fn cuFuncSetAttribute(function: Raw, attribute: u32, value: u32);
    fn cuLaunchKernel(
        function: Raw,
        blocks_x: u32,
        blocks_y: u32,
        blocks_z: u32,
        threads_x: u32,
        threads_y: u32,
        threads_z: u32,
        shared_bytes: u32,
        stream: Raw,
        parameters: *const *const c_void,
        extra: *const c_void,
    );
});

table!(PoolFunctions {
    fn cuMemPoolCreate(pool: &mut Raw, properties: &PoolProperties);
    fn cuMemPoolSetAttribute(pool: Raw, attribute: u32, value: &u64);
    fn cuMemPoolGetAttribute(pool: Raw, attribute: u32, value: &mut u64);
    fn cuMemPoolTrimTo(pool: Raw, bytes: usize);
    fn cuMemAllocFromPoolAsync(address: &mut u64, bytes: usize, pool: Raw, stream: Raw);
    fn cuMemFreeAsync(address: u64, stream: Raw);
});

table!(OverlapFunctions {
    fn cuLaunchKernelEx(
        config: &LaunchConfig<'_>,
        function: Raw,
        parameters: *const *const c_void,
        extra: *const c_void,
    );
});

pub struct Api {
    pub version: Version,
    pub functions: Functions,
    pub pools: Option<PoolFunctions>,
    pub overlap: Option<OverlapFunctions>,
}

/// Loads the driver on first use.
#[inline]
pub fn get() -> Result<&'static Api> {
    static API: LazyLock<Result<Api>> = LazyLock::new(load);
    API.as_ref().map_err(Error::clone)
}

fn load() -> Result<Api> {
    // SAFETY: the driver's initialisers ask nothing of the program that loads it.
    static DRIVER: LazyLock<Result<Library>> =
        LazyLock::new(|| unsafe { Library::new(LIBRARY) }.map_err(unusable));
    let library = DRIVER.as_ref().map_err(Error::clone)?;
    let mut number = 0;
    // SAFETY: the argument is a reference. A failure leaves it zero, and `cuInit` will then say why.
    unsafe { (VersionFunction::find(library)?.cuDriverGetVersion)(&mut number) };
    let version = (number / 1000, number % 1000 / 10);
    if number != 0 && version < OLDEST_DRIVER {
        return Err(Error::DriverTooOld { found: version, needed: OLDEST_DRIVER });
    }
    Ok(Api {
        version,
        functions: Functions::find(library)?,
        pools: PoolFunctions::find(library).ok(),
        overlap: OverlapFunctions::find(library).ok(),
    })
}

fn unusable(error: libloading::Error) -> Error {
    let cause = error.source().unwrap_or(&error);
    Error::NoGpu { reason: format!("the NVIDIA driver, {LIBRARY}, cannot be loaded: {cause}") }
}

/// Calls a driver function and turns its code into a [`Result`] that names it.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::cuda::api::get().and_then(|api| call!(api.functions => $name($($argument),*)))
    };
    ($table:expr => $name:ident($($argument:expr),* $(,)?)) => {
        match ($table.$name)($($argument),*) {
            0 => Ok(()),
            code => Err($crate::driver::cuda::api::failure(stringify!($name), code)),
        }
    };
}
pub(super) use call;

#[cold]
pub fn failure(call: &'static str, code: Code) -> Error {
    let description = describe(code);
    match code {
        214 | 226 | 700 | 702 | 710 | 714..=719 | 721 | 810 | 911 => Error::DeviceFault { code, description },
        _ => Error::Driver { call, code, description },
    }
}

fn describe(code: Code) -> String {
    let mut text = std::ptr::null();
    // SAFETY: the driver leaves the pointer null or aims it at a static string.
    let known = unsafe {
        let is_known = get().is_ok_and(|api| (api.functions.cuGetErrorString)(code, &mut text) == 0);
        (is_known && !text.is_null()).then(|| CStr::from_ptr(text))
    };
    match (known, code) {
        (Some(text), _) => text.to_string_lossy().into_owned(),
        (None, 34) => "the loaded libcuda is the toolkit's stub, not the driver".to_owned(),
        (None, _) => "unknown error".to_owned(),
    }
}

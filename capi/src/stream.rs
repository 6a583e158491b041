//! Where calls run, and the one path of them all.

use std::ffi::c_void;
use std::sync::OnceLock;

use cutone::dynamic::{DynArray, Operation};
use cutone::{Device, Stream};

use crate::array::cutone_array;
use crate::status::{Result, created, cutone_status, destroy, guarded, present};

/// Where calls run. It keeps their scratch memory, so keep it for as long as its CUDA stream.
pub struct cutone_stream {
    pub(crate) inner: Stream,
    /// For arrays of the host, if the other is a GPU's.
    host: OnceLock<Stream>,
}

pub type Given<'a, T> = Option<&'a T>;

impl cutone_stream {
    fn new(inner: Stream) -> Self {
        Self { inner, host: OnceLock::new() }
    }

    pub(crate) fn of_host(&self) -> Result<&Stream> {
        match self.host.get() {
            Some(host) => Ok(host),
            None => Ok(Device::cpu().stream().map(|host| self.host.get_or_init(|| host))?),
        }
    }
}

/// A call whose stream and images have been checked.
pub struct Call<'a> {
    pub stream: &'a cutone_stream,
    src: DynArray<'static>,
    mask: Option<DynArray<'static>>,
    dst: DynArray<'static>,
}

impl Call<'_> {
    /// `build` hands the operation to [`apply`](Self::apply).
    pub fn run(
        stream: Given<cutone_stream>,
        [src, mask, dst]: [Given<cutone_array>; 3],
        build: impl FnOnce(&mut Call<'_>) -> Result<()>,
    ) -> cutone_status {
        guarded(|| {
            let stream = present("stream", stream)?;
            let (src, dst) =
                (present("src", src)?.source("src", stream)?, present("dst", dst)?.borrow("dst", stream)?);
            build(&mut Call {
                stream,
                src,
                mask: mask.map(|mask| mask.borrow("mask", stream)).transpose()?,
                dst,
            })
        })
    }

    pub fn array(&self, name: &str, array: Given<cutone_array>) -> Result<DynArray<'static>> {
        present(name, array)?.borrow(name, self.stream)
    }

    pub fn apply(&mut self, operation: impl Operation) -> Result<()> {
        let (stream, operation) = (&self.stream.inner, &operation as &dyn Operation);
        Ok(match &self.mask {
            Some(mask) => stream.apply_array_into(operation.masked(mask), &self.src, &mut self.dst),
            None => stream.apply_array_into(operation, &self.src, &mut self.dst),
        }?)
    }
}

/// The number of usable GPUs, which is 0 without a driver.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_cuda_count() -> usize {
    std::panic::catch_unwind(Device::cuda_count).unwrap_or(0)
}

/// Finds the GPU whose memory has this `address`.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_cuda_ordinal(address: *const c_void, ordinal: Option<&mut usize>) -> cutone_status {
    guarded(|| {
        *present("ordinal", ordinal)? = Device::__ordinal_holding(address.addr() as u64)?;
        Ok(())
    })
}

/// Waits for a `cudaStream_t` or `CUstream` of any GPU, as before the CPU reads what it downloads. NULL is the default stream of the
/// thread's current GPU, if it has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_cuda_synchronize(cuda_stream: *mut c_void) -> cutone_status {
    // SAFETY: C vouches for the stream.
    guarded(|| Ok(unsafe { Device::__wait_for_stream(cuda_stream) }?))
}

/// For the CPU, where a call returns when its work is done.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_stream_cpu(created: Option<&mut *mut cutone_stream>) -> cutone_status {
    self::created(created, || Ok(cutone_stream::new(Device::cpu().stream()?)))
}

/// For a `cudaStream_t` or `CUstream` of the GPU's primary context, or NULL for its legacy default stream. Destroy this one first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_stream_cuda(
    ordinal: usize,
    cuda_stream: *mut c_void,
    created: Option<&mut *mut cutone_stream>,
) -> cutone_status {
    self::created(created, || {
        // SAFETY: the caller keeps the stream alive until this one has been destroyed.
        Ok(cutone_stream::new(unsafe { Device::cuda(ordinal)?.adopt_stream(cuda_stream) }?))
    })
}

/// Its work goes on. Like the other `destroy` functions it takes NULL, and no other call may be using the object.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_stream_destroy(stream: Option<Box<cutone_stream>>) {
    destroy(stream);
}

/// Waits for all work on the stream.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_synchronize(stream: Option<&cutone_stream>) -> cutone_status {
    guarded(|| Ok(present("stream", stream)?.inner.synchronize()?))
}

/// Waits for cutone's work on the stream's device, and frees its scratch and pooled memory there.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_trim(stream: Option<&cutone_stream>) -> cutone_status {
    guarded(|| Ok(present("stream", stream)?.inner.device().trim()?))
}

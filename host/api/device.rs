//! Where images live and operations run.

use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, ptr};

#[cfg(feature = "__gpu")]
use crate::driver::cuda;
use crate::runtime::{Context, Queue};
use crate::{Result, Stream};

/// A GPU or the CPU. Every operation gives the same bytes on all of them, but for the bits of a NaN and the last
/// digits of [`statistics`](Stream::statistics).
///
/// Handles to the same GPU are equal and share one memory pool. CUDA does not survive `fork`: a child process cannot
/// use a GPU if its parent has.
///
/// ```
/// let device = cutone::Device::best();
/// println!("running on {device}");
/// let stream = device.stream()?;
/// # Ok::<(), cutone::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(pub(crate) &'static Context);

/// The bytes that a [`Device`] holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// In images, histograms, levels and tables that are alive.
    pub images: usize,
    /// Working memory that streams keep between calls.
    pub scratch: usize,
    /// Free, but kept for the next allocation.
    pub pooled: usize,
}

impl Device {
    /// The CPU. It works in the current [rayon](https://docs.rs/rayon) thread pool, and each call returns
    /// when its work is done.
    pub fn cpu() -> Self {
        Self(Context::cpu())
    }

    /// The NVIDIA GPU with this ordinal, through its primary context.
    ///
    /// # Errors
    /// The build has neither `cuda` nor `cuda-dynamic`, there is no driver or no such GPU, or either is too old.
    pub fn cuda(ordinal: usize) -> Result<Self> {
        cfg_select! {
            feature = "__gpu" => Context::cuda(ordinal, cuda::Features::All).map(Self),
            _ => {
                let _ = ordinal;
                Err(crate::Error::CudaNotBuilt)
            }
        }
    }

    /// How many GPUs are new enough for the kernels; 0 if there is no usable driver or the build has no GPU support.
    ///
    /// Ordinals are the driver's, so an older GPU keeps its own although it is not counted.
    pub fn cuda_count() -> usize {
        usable_ordinals().len()
    }

    /// The first GPU that can be used, or else the CPU. [`Device::cuda`] says why one cannot.
    pub fn best() -> Self {
        usable_ordinals().into_iter().find_map(|ordinal| Self::cuda(ordinal).ok()).unwrap_or_else(Self::cpu)
    }

    /// For the bindings: the GPU whose memory has this address. None is opened.
    #[cfg(feature = "__gpu")]
    #[doc(hidden)]
    pub fn __ordinal_holding(address: u64) -> Result<usize> {
        cuda::ordinal_holding(address)
    }

    /// For the bindings: waits for a `CUstream` of any GPU. None is opened.
    ///
    /// # Safety
    /// `handle` is null or a live stream.
    #[cfg(feature = "__gpu")]
    #[doc(hidden)]
    pub unsafe fn __wait_for_stream(handle: *mut c_void) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { cuda::wait_for_foreign(handle.expose_provenance()) }
    }

    /// The GPU's model, or `CPU`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The GPU's ordinal, or `None` for the CPU.
    pub fn cuda_ordinal(&self) -> Option<usize> {
        self.0.ordinal
    }

    /// A new stream. It does not synchronise with CUDA's legacy default stream.
    pub fn stream(&self) -> Result<Stream> {
        Queue::create(self.0).map(Stream::new)
    }

    /// Works on another library's `CUstream`, which is never destroyed here. Null is the legacy default stream.
    ///
    /// On any other adopted stream, a kernel does not start early to overlap the one before it, which costs a few
    /// microseconds. The driver can hang if a stream is destroyed under such kernels.
    ///
    /// # Safety
    /// - `handle` is null or a stream that stays alive until the returned value has been dropped. If that value
    ///   is leaked, the stream stays alive for good.
    /// - Whoever captures it into a CUDA graph keeps the rules of [`Stream::cuda_handle`].
    ///
    /// # Errors
    /// The device is the CPU, or the stream is the per-thread one or not of this GPU's primary context.
    pub unsafe fn adopt_stream(&self, handle: *mut c_void) -> Result<Stream> {
        // SAFETY: the caller's contract. Dropping the `Stream` closes the queue.
        unsafe { Queue::adopt(self.0, handle.expose_provenance()) }.map(Stream::new)
    }

    /// What this library holds on the device now.
    pub fn memory_usage(&self) -> Result<MemoryUsage> {
        let scratch = self.0.scratch_bytes.load(Relaxed);
        let images = self.0.allocated_bytes.load(Relaxed).saturating_sub(scratch);
        Ok(MemoryUsage { images, scratch, pooled: self.0.pooled_bytes()? })
    }

    /// Sets how much free memory a GPU's pool keeps for later allocations; at first 1 GiB. The rest goes back to
    /// the system at the next wait for a stream or an event, where other libraries can have it.
    ///
    /// Raise it if a loop allocates and drops more than that between waits.
    pub fn set_pool_limit(&self, bytes: usize) -> Result<()> {
        self.0.limit_pool(bytes)
    }

    /// Waits for this device's streams, then gives their scratch and all pooled memory back to the system. The
    /// scratch of a captured graph stays until the graph is destroyed.
    pub fn trim(&self) -> Result<()> {
        self.0.trim()
    }
}

fn usable_ordinals() -> Vec<usize> {
    cfg_select! {
        feature = "__gpu" => cuda::usable().unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// Devices for this package's own tests. They are not public API.
#[cfg(feature = "__twin")]
#[doc(hidden)]
impl Device {
    pub fn __twin(shared_bytes: u32, memory_bytes: usize) -> Self {
        Self(Context::twin(shared_bytes, memory_bytes))
    }

    #[cfg(feature = "__gpu")]
    pub fn __cuda_with_fewest_features(ordinal: usize) -> Result<Self> {
        Context::cuda(ordinal, cuda::Features::Fewest).map(Self)
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.label())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

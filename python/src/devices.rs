//! The streams and threads that calls run on, and what a `fork` leaves of them.

use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use cutone::{Device, Stream};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::dlpack;
use crate::errors::{DeviceError, Result};
use crate::levels::KeptLevels;
use crate::turns::Turns;

/// Each keeps its scratch memory.
const MOST_KEPT_STREAMS: usize = 16;
pub const LEGACY_STREAM: usize = 0;

/// Only ever locked under the GIL, which a thread that forks holds, so a child finds it free.
static PROCESS: Mutex<Option<&'static Process>> = Mutex::new(None);
static HAS_USED_CUDA: AtomicBool = AtomicBool::new(false);
static HAS_PARENT_USED_CUDA: AtomicBool = AtomicBool::new(false);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A stream's handle as a framework or a caller names it.
#[derive(FromPyObject)]
pub struct NamedStream<'py>(
    pub usize,
    /// Keeps the stream from being destroyed. Without one, the handle is good for this call alone.
    pub Option<Bound<'py, PyAny>>,
);

impl NamedStream<'_> {
    pub const LEGACY: Self = Self(LEGACY_STREAM, None);
}

pub struct GpuStream {
    pub stream: Stream,
    pub ordinal: usize,
    pub handle: usize,
    /// It is dropped after the stream above.
    _keeper: Option<Py<PyAny>>,
}

/// A forked child has none of its parent's threads, calls or streams, so it starts with a new one of these.
pub struct Process {
    pub cpu: Stream,
    pub turns: Turns,
    pub levels: KeptLevels,
    threads: OnceLock<ThreadPool>,
    /// The latest used is last.
    kept_streams: Mutex<Vec<Arc<GpuStream>>>,
    used_gpus: Mutex<Vec<Device>>,
}

impl Process {
    pub fn get(_: Python<'_>) -> Result<&'static Self> {
        let mut current = lock(&PROCESS);
        if let Some(process) = *current {
            return Ok(process);
        }
        Ok(current.insert(Box::leak(Box::new(Self {
            cpu: Device::cpu().stream()?,
            turns: Turns::default(),
            levels: KeptLevels::default(),
            threads: OnceLock::new(),
            kept_streams: Mutex::default(),
            used_gpus: Mutex::default(),
        }))))
    }

    pub fn threads(&'static self, _: Python<'_>) -> Result<&'static ThreadPool> {
        if let Some(threads) = self.threads.get() {
            return Ok(threads);
        }
        let threads =
            ThreadPoolBuilder::new().build().map_err(|error| DeviceError::new_err(error.to_string()))?;
        Ok(self.threads.get_or_init(|| threads))
    }

    pub fn kept_stream(&self, ordinal: usize, handle: usize) -> Option<Arc<GpuStream>> {
        let mut kept = lock(&self.kept_streams);
        let index = kept.iter().rposition(|stream| (stream.ordinal, stream.handle) == (ordinal, handle))?;
        kept[index..].rotate_left(1);
        kept.last().cloned()
    }

    /// Only a stream that cannot be destroyed is kept, with its scratch, for later calls.
    pub fn stream(
        &self,
        py: Python<'_>,
        ordinal: usize,
        NamedStream(handle, keeper): &NamedStream<'_>,
    ) -> Result<Arc<GpuStream>> {
        let handle = *handle;
        if let Some(kept) = self.kept_stream(ordinal, handle) {
            return Ok(kept);
        }
        start_using_cuda()?;
        // SAFETY: whoever named the stream vouches for it during this call. The value outlives the call only with a
        // keeper, or if it is the legacy stream.
        let stream = py.detach(|| unsafe {
            Device::cuda(ordinal)?.adopt_stream(ptr::with_exposed_provenance_mut(handle))
        })?;
        let mut used = lock(&self.used_gpus);
        if !used.contains(&stream.device()) {
            used.push(stream.device());
        }
        drop(used);
        let stream =
            Arc::new(GpuStream { stream, ordinal, handle, _keeper: keeper.clone().map(Bound::unbind) });
        if keeper.is_some() || handle == LEGACY_STREAM {
            let mut kept = lock(&self.kept_streams);
            kept.push(stream.clone());
            let oldest = (kept.len() > MOST_KEPT_STREAMS).then(|| kept.remove(0));
            // Dropping its keeper may run Python code.
            drop(kept);
            drop(oldest);
        }
        Ok(stream)
    }
}

/// The package calls this in the child of each fork.
#[pyfunction]
pub fn note_fork() {
    *lock(&PROCESS) = None;
    HAS_PARENT_USED_CUDA.store(HAS_USED_CUDA.load(Relaxed), Relaxed);
}

fn start_using_cuda() -> Result<()> {
    if HAS_PARENT_USED_CUDA.load(Relaxed) {
        let message = "CUDA does not survive a fork, and the parent process has used it: \
                       start workers with the `spawn` method";
        return Err(DeviceError::new_err(message).into());
    }
    HAS_USED_CUDA.store(true, Relaxed);
    Ok(())
}

/// The GPU that `device="cuda"` means. If none is usable it is 0, whose opening then says why.
pub fn first_gpu(py: Python<'_>) -> Result<usize> {
    static FIRST: OnceLock<usize> = OnceLock::new();
    start_using_cuda()?;
    Ok(py.detach(|| *FIRST.get_or_init(|| Device::best().cuda_ordinal().unwrap_or(0))))
}

/// The number of usable GPUs, which is 0 without a driver. Those below compute capability 7.0 are not counted.
#[pyfunction]
pub fn cuda_count(py: Python<'_>) -> usize {
    start_using_cuda().map_or(0, |()| py.detach(Device::cuda_count))
}

/// Waits for cutone's work, then frees its scratch and pooled memory and lets go of the arrays that it holds.
#[pyfunction]
pub fn trim(py: Python<'_>) -> Result<()> {
    let process = Process::get(py)?;
    let gpus = lock(&process.used_gpus).clone();
    let outcome = py.detach(|| {
        process.levels.clear();
        gpus.iter().chain([&Device::cpu()]).try_for_each(Device::trim)
    });
    dlpack::end_leases(py);
    Ok(outcome?)
}

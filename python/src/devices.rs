//! The streams and threads that calls run on, and what a `fork` leaves of them.

use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use cutone::{Device, Stream};
use pyo3::prelude::*;
use pyo3::types::PyInt;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{DeviceError, Result, without_panic};

/// Each keeps its scratch memory.
const MOST_STREAMS: usize = 16;

/// Counts the forks since the import, from 1. Asking for the process's number would cost each call a system call.
static GENERATION: AtomicU32 = AtomicU32::new(1);

/// The package calls this in the child of each fork.
#[pyfunction]
pub fn note_fork() {
    GENERATION.fetch_add(1, Relaxed);
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Runner {
    pub stream: Stream,
    /// `None` on a GPU.
    threads: Option<ThreadPool>,
    /// Keeps a framework's stream alive. It is dropped after the field above.
    owner: OnceLock<Py<PyAny>>,
}

impl Runner {
    /// Runs `work` without the GIL.
    pub fn run<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&Stream) -> Result<T> + Send) -> Result<T> {
        py.detach(|| {
            without_panic(|| match &self.threads {
                Some(threads) => threads.install(|| work(&self.stream)),
                None => work(&self.stream),
            })
        })
    }
}

/// A forked child has none of its parent's threads, so each process has a pool of its own.
pub fn cpu(_: Python<'_>) -> Result<Arc<Runner>> {
    // The GIL is held, as it is at a fork, so a child never finds this locked.
    static LATEST: Mutex<Option<(u32, Arc<Runner>)>> = Mutex::new(None);
    let mut latest = lock(&LATEST);
    if let Some((_, runner)) = latest.as_ref().filter(|(owner, _)| *owner == GENERATION.load(Relaxed)) {
        return Ok(runner.clone());
    }
    let threads =
        ThreadPoolBuilder::new().build().map_err(|error| DeviceError::new_err(error.to_string()))?;
    let runner =
        Arc::new(Runner { stream: Device::cpu().stream()?, threads: Some(threads), owner: OnceLock::new() });
    std::mem::forget(latest.replace((GENERATION.load(Relaxed), runner.clone())));
    Ok(runner)
}

fn check_not_forked() -> Result<()> {
    static OPENED_BY: AtomicU32 = AtomicU32::new(0);
    let generation = GENERATION.load(Relaxed);
    match OPENED_BY.compare_exchange(0, generation, Relaxed, Relaxed) {
        Err(opener) if opener != generation => Err(DeviceError::new_err(
            "CUDA does not survive a fork, and the parent process has used it: start workers with the `spawn` method",
        )
        .into()),
        _ => Ok(()),
    }
}

/// `handle` is a live stream of that GPU, or 0 for the legacy one. If it can be destroyed, it lives as long as its `owner`.
pub fn gpu(
    py: Python<'_>,
    ordinal: usize,
    handle: usize,
    owner: Option<&Bound<'_, PyAny>>,
) -> Result<Arc<Runner>> {
    let runner = adopted(py, ordinal, handle)?;
    // The handle may have come first, by way of `__dlpack__`.
    if let Some(owner) = owner.filter(|owner| !owner.is_none() && !owner.is_instance_of::<PyInt>()) {
        runner.owner.get_or_init(|| owner.clone().unbind());
    }
    Ok(runner)
}

fn adopted(py: Python<'_>, ordinal: usize, handle: usize) -> Result<Arc<Runner>> {
    type Adopted = ((usize, usize), Arc<Runner>);
    static RECENT: Mutex<Vec<Adopted>> = Mutex::new(Vec::new());
    check_not_forked()?;
    {
        let mut recent = lock(&RECENT);
        if let Some(index) = recent.iter().rposition(|(key, _)| *key == (ordinal, handle)) {
            recent[index..].rotate_left(1);
            return Ok(recent[recent.len() - 1].1.clone());
        }
    }
    // SAFETY: the contract of `gpu`, which the package's documentation passes on for a bare handle.
    let stream = py.detach(|| unsafe {
        Device::cuda(ordinal)?.adopt_stream(ptr::with_exposed_provenance_mut(handle))
    })?;
    let runner = Arc::new(Runner { stream, threads: None, owner: OnceLock::new() });
    let mut recent = lock(&RECENT);
    recent.push(((ordinal, handle), runner.clone()));
    let oldest = (recent.len() > MOST_STREAMS).then(|| recent.remove(0));
    // Dropping its owner may run Python code.
    drop(recent);
    drop(oldest);
    Ok(runner)
}

/// The number of usable GPUs, which is 0 without a driver.
#[pyfunction]
pub fn cuda_count(py: Python<'_>) -> usize {
    check_not_forked().map_or(0, |()| py.detach(Device::cuda_count))
}

/// A handle, whether it is the current stream of the source's framework, and its owner.
pub type GivenStream<'py> = (usize, bool, Bound<'py, PyAny>);

/// Makes the `later` stream wait for the work that the `earlier` one has now.
#[pyfunction]
pub fn join(py: Python<'_>, ordinal: usize, earlier: GivenStream<'_>, later: GivenStream<'_>) -> Result<()> {
    let [earlier, later] = [earlier, later].map(|(handle, _, owner)| gpu(py, ordinal, handle, Some(&owner)));
    let earlier = earlier?;
    later?.run(py, |stream| Ok(stream.wait_for(&earlier.stream.record()?)?))
}

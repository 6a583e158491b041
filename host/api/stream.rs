//! The queue that operations are put on. Their methods are in `operations`.

use std::ffi::c_void;
use std::sync::Arc;
use std::{fmt, ptr};

use crate::gpu::Gpu;
use crate::runtime::Queue;
use crate::{Device, Event, Result};

/// An ordered queue of work on one [`Device`]. All operations are its methods.
///
/// On a GPU an operation returns once it is queued, and a download waits for what came before it. An image
/// may pass freely between the streams of its device: each use is ordered after those it depends on. Streams
/// overlap with each other, so give each thread its own. The order is kept per image, so writes to two views of
/// one image take turns.
///
/// Most operations come in three forms:
///
/// | Form | Result |
/// | --- | --- |
/// | `name(src, …)` | A new image, from the device's pool |
/// | `name_into(src, …, dst)` | Written to `dst`, which has the shape of `src`. A warm call allocates nothing |
/// | `name_in_place(image, …)` | Written over the source |
///
/// Each works on any view and on every frame of a batch, with statistics per frame. A second image, a mask or
/// a reference has either as many frames as the source or just one, which then serves them all.
///
/// # Errors
/// Any operation can fail because shapes or devices differ, memory is short or the driver fails.
pub struct Stream {
    pub(crate) queue: Arc<Queue>,
}

impl Stream {
    pub(crate) fn new(queue: Arc<Queue>) -> Self {
        Self { queue }
    }

    /// `None` on the CPU.
    pub(crate) fn gpu(&self) -> Option<Gpu<'_>> {
        self.queue.context.properties.as_ref().map(|properties| Gpu { queue: &self.queue, properties })
    }

    /// The device that runs this stream.
    pub fn device(&self) -> Device {
        Device(self.queue.context)
    }

    /// Waits until all queued work is done.
    pub fn synchronize(&self) -> Result<()> {
        self.queue.synchronize()
    }

    /// Whether all queued work is done.
    pub fn is_done(&self) -> Result<bool> {
        self.queue.is_done()
    }

    /// An event that happens when the work queued so far is done.
    pub fn record(&self) -> Result<Event> {
        Ok(Event::new(self.device(), self.queue.record_timed()?))
    }

    /// Holds later work back until an event of this device has happened. Images need no such help.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.queue.context.check_owns("event", event.device.0)?;
        self.queue.wait(&event.raw)
    }

    /// The `CUstream`, for another library to queue work on; `None` on the CPU. It is valid until this
    /// value is dropped.
    ///
    /// # Graph capture
    /// A caller may capture the stream into a CUDA graph. `_into` and `_in_place` calls are captured, even as a
    /// stream's first, provided that other streams have finished with their operands. Their scratch belongs to the
    /// graph and is freed after it. Calls that would allocate an image, transfer or wait return
    /// [`Error::Capturing`](crate::Error::Capturing) and leave the capture intact.
    ///
    /// From compute capability 9.0 on, the kernels of a stream that cutone created are joined by programmatic edges.
    /// To inspect such a graph, use the driver's functions that return edge data.
    ///
    /// Replays escape the tracking that keeps safe code safe. Whoever captures must therefore:
    /// - end the capture before dropping this stream, and not call it from another thread meanwhile;
    /// - keep every operand alive while the graph may run;
    /// - replay on this stream, or else order each replay against its work and against other replays;
    /// - let a replay finish before another stream uses its operands.
    pub fn cuda_handle(&self) -> Option<*mut c_void> {
        self.queue.context.ordinal.map(|_| ptr::with_exposed_provenance_mut(self.queue.raw()))
    }
}

/// For the bindings. It is not public API.
#[doc(hidden)]
impl Stream {
    /// Runs `work` on this thread, and what its calls on the CPU share out in the `pool`.
    pub fn __with_pool<R>(pool: &'static rayon::ThreadPool, work: impl FnOnce() -> R) -> R {
        crate::cpu::threads::with_pool(pool, work)
    }

    pub fn __is_captured(&self) -> bool {
        self.queue.forbid_capture("").is_err()
    }
}

/// For this package's own tests. It is not public API.
#[cfg(feature = "__twin")]
#[doc(hidden)]
impl Stream {
    pub fn __twin(&self) -> Option<crate::driver::twin::Controls> {
        let twin = self.queue.context.driver.as_twin()?;
        Some(crate::driver::twin::Controls { twin, stream: self.queue.raw() })
    }

    /// Gray bytes whose rows have no padding, as only other libraries' images are otherwise.
    pub fn __packed_zeros(&self, shape: crate::Shape) -> Result<crate::dynamic::DynImage> {
        let layout = crate::layout::Layout::packed(shape, crate::layout::PixelType::BYTES)?;
        crate::runtime::Buffer::with_layout(&self.queue, layout, crate::driver::Contents::Zeros)
            .map(crate::dynamic::DynImage)
    }
}

/// Queued work goes on.
impl Drop for Stream {
    fn drop(&mut self) {
        self.queue.close();
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("device", &self.device()).finish_non_exhaustive()
    }
}

//! Streams outside a queue: those of other libraries, and dropped ones.
//!
//! CUDA allows destroying a stream that still has work, but it can hang the GPU if the work is overlapping launches. On an H100 with
//! driver 580, kernels of the destroyed stream and of a newer one then fill the multiprocessors, and wait for predecessors that never run.
//! For the same reason launches do not overlap on a stream that somebody else may destroy.

use std::sync::Mutex;

use super::api::{Raw, call};
use super::{PrimaryContext, STREAM_PER_THREAD, is_ready};
use crate::Result;
use crate::sync::lock;

/// Waits for a stream of any context. A default stream has no work without a driver or a current context.
///
/// # Safety
/// `stream` is live, or a default one.
pub unsafe fn wait_for_foreign(stream: Raw) -> Result<()> {
    let mut context = PrimaryContext(0);
    // SAFETY: the caller's contract.
    unsafe {
        match call!(cuStreamGetCtx(stream, &mut context.0)) {
            Err(_) if stream <= STREAM_PER_THREAD => Ok(()),
            found => found.and_then(|()| context.make_current(|| call!(cuStreamSynchronize(stream)))),
        }
    }
}

/// Dropped streams that were still busy when last asked.
#[derive(Default)]
pub struct Retired(Mutex<Vec<Raw>>);

impl Retired {
    /// Destroys `stream`, and those before it, as far as they have finished. The context is current.
    ///
    /// # Safety
    /// `stream` is live, and nothing else uses it again.
    pub unsafe fn add(&self, stream: Raw) -> Result<()> {
        let mut streams = lock(&self.0);
        streams.push(stream);
        // SAFETY: the list owns its streams.
        let is_busy = |&mut stream: &mut Raw| is_ready(unsafe { call!(cuStreamQuery(stream)) }) == Ok(false);
        // SAFETY: the same, and this one has left it.
        let destroy = |stream| unsafe { call!(cuStreamDestroy_v2(stream)) };
        streams.extract_if(.., |stream| !is_busy(stream)).try_for_each(destroy)
    }
}

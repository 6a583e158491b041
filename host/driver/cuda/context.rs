//! The primary context, which is current only for the length of each call into the driver.

use super::api::{Raw, call};
use crate::Result;
use crate::driver::Handle;

const CAPTURE_MODE_RELAXED: u32 = 2;

/// Retained for good, because the last release would reset it under every other user.
#[derive(Clone, Copy)]
pub struct PrimaryContext(pub Raw);

/// Calls its closure at the end of its scope, however that is left.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

impl PrimaryContext {
    /// Calls `work` with this context current.
    pub fn make_current<T>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut current = 0;
        // SAFETY: the argument is a reference.
        unsafe { call!(cuCtxGetCurrent(&mut current)) }?;
        // Asking is far cheaper than switching, and a framework's thread has the context already.
        if current == self.0 {
            return work();
        }
        // SAFETY: the context is never released.
        unsafe { call!(cuCtxPushCurrent_v2(self.0)) }?;
        // SAFETY: this undoes the call above.
        let _pop = Finally(|| _ = unsafe { call!(cuCtxPopCurrent_v2(&mut 0)) });
        work()
    }

    /// Like [`make_current`](Self::make_current), and allows the calls that a graph capture in progress would
    /// ban on every thread, such as allocations.
    pub fn enter<T>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.make_current(|| {
            let mut mode = CAPTURE_MODE_RELAXED;
            // SAFETY: the mode is valid.
            unsafe { call!(cuThreadExchangeStreamCaptureMode(&mut mode)) }?;
            // SAFETY: this undoes the call above.
            let restore = move || _ = unsafe { call!(cuThreadExchangeStreamCaptureMode(&mut mode)) };
            let _restore = Finally(restore);
            work()
        })
    }

    /// A handle that calls `destroy` inside this context. A destructor cannot report a failure, so it is ignored.
    pub fn own<Kind>(
        self,
        raw: Raw,
        destroy: impl FnOnce(Raw) -> Result<()> + Send + Sync + 'static,
    ) -> Handle<Kind> {
        Handle::owned(raw, move |raw| _ = self.enter(|| destroy(raw)))
    }
}

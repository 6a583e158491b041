//! Keeps host memory as it is until the copies that use it have run.

use super::{Context, Queue};
use crate::Result;
use crate::driver::RawEvent;

/// The queued copies of some host memory. Dropping it waits for them, so an owner declares it before that memory.
pub struct PendingCopies {
    context: &'static Context,
    /// Follows every copy so far. Waiting for it leaves the streams' later work alone.
    done: RawEvent,
}

impl PendingCopies {
    pub fn none(context: &'static Context) -> Result<Self> {
        Ok(Self { context, done: context.driver.create_event(false)? })
    }

    pub fn are_done(&self) -> Result<bool> {
        self.context.has_happened(&self.done)
    }

    pub fn wait(&self) -> Result<()> {
        self.context.synchronize_event(&self.done)
    }

    /// Makes the queue's later work wait for these copies.
    pub fn precede(&self, queue: &Queue) -> Result<()> {
        self.context.driver.wait(&queue.stream, &self.done)
    }

    /// Adds whatever `copy` queues, even if it then fails. The earlier copies are done, or [precede](Self::precede) it.
    pub fn add(&self, queue: &Queue, copy: impl FnOnce() -> Result<()>) -> Result<()> {
        let driver = self.context.driver;
        copy().and(driver.record(&self.done, &queue.stream).or_else(|_| driver.synchronize(&queue.stream)))
    }
}

impl Drop for PendingCopies {
    fn drop(&mut self) {
        // Waiting fails only on a faulted device, which copies nothing more.
        let _ = self.wait();
    }
}

//! A stream, as the allocations that it has used remember it.

use std::ptr;
use std::sync::{Arc, Mutex};

use cutone_kernels::abi::{Grid, Kernel};

use super::scratch::Buffers;
use super::{Allocation, Context};
use crate::driver::{Capture, Launch, Operand, RawEvent, RawStream};
use crate::layout::Layout;
use crate::sync::lock;
use crate::{Error, Result};

/// Bytes that a piece of work reads, or also writes.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub allocation: &'a Allocation,
    pub layout: Layout,
    pub writes: bool,
}

pub struct Queue {
    pub context: &'static Context,
    pub(super) stream: RawStream,
    marker: Mutex<Marker>,
    /// A set for each call that has been in progress at once.
    pub(super) scratch: Mutex<Vec<Buffers>>,
}

/// Recorded only when another stream has to wait, so work on one stream costs no event.
struct Marker {
    event: RawEvent,
    /// The stream is closed and perhaps destroyed. The event follows all its work.
    is_final: bool,
}

impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Queue {
    pub fn create(context: &'static Context) -> Result<Arc<Self>> {
        Self::over(context, context.driver.create_stream()?)
    }

    /// # Safety
    /// `raw` is a live stream until [`close`](Self::close) returns.
    pub unsafe fn adopt(context: &'static Context, raw: usize) -> Result<Arc<Self>> {
        // SAFETY: the caller's contract. A closed queue never uses its stream.
        Self::over(context, unsafe { context.driver.adopt_stream(raw) }?)
    }

    fn over(context: &'static Context, stream: RawStream) -> Result<Arc<Self>> {
        // Closing needs this stream, and cannot report a failure.
        context.reclaimer.stream()?;
        let marker = Mutex::new(Marker { event: context.driver.create_event(false)?, is_final: false });
        let queue = Arc::new(Self { context, stream, marker, scratch: Mutex::default() });
        let mut queues = lock(&context.queues);
        queues.retain(|queue| queue.strong_count() > 0);
        queues.push(Arc::downgrade(&queue));
        Ok(queue)
    }

    /// Ends the stream's use. Its work goes on.
    pub fn close(&self) {
        self.free_scratch();
        // This records the marker. That fails for the legacy stream during somebody's capture, so a stream that
        // stays valid is then left open. Any other can fail only on a faulted device, which runs nothing more.
        let is_recorded = self.context.reclaimer.wait_for(self).is_ok();
        lock(&self.marker).is_final = is_recorded || !self.stream.stays_valid();
    }

    /// From now on the stream may be captured.
    pub fn raw(&self) -> usize {
        self.stream.share()
    }

    pub(super) fn free_scratch(&self) {
        let buffers = std::mem::take(&mut *lock(&self.scratch));
        drop(buffers);
    }

    /// Makes later work on `other` wait for all that this queue holds now.
    pub(super) fn precede(&self, other: &RawStream) -> Result<()> {
        let (driver, marker) = (self.context.driver, lock(&self.marker));
        if !marker.is_final {
            driver.forbid_capture(&self.stream, "waiting for that stream's work from outside")?;
            driver.record(&marker.event, &self.stream)?;
        }
        driver.wait(other, &marker.event)
    }

    /// Calls `work` unless the queue is closed, and keeps it from closing meanwhile.
    pub(super) fn while_open<T>(&self, work: impl FnOnce(&RawStream) -> T) -> Option<T> {
        let marker = lock(&self.marker);
        (!marker.is_final).then(|| work(&self.stream))
    }

    pub(super) fn is_closed(&self) -> bool {
        lock(&self.marker).is_final
    }

    fn is_gone(&self) -> bool {
        let marker = lock(&self.marker);
        marker.is_final && self.context.has_happened(&marker.event) == Ok(true)
    }

    /// Whether all its work has run. A stream that is being captured cannot be asked.
    pub(super) fn is_idle(&self) -> bool {
        self.while_open(|_| self.is_done() == Ok(true)).unwrap_or_else(|| self.is_gone())
    }

    pub(super) fn capture(&self) -> Result<Capture> {
        self.context.driver.capture(&self.stream)
    }

    pub fn forbid_capture(&self, action: &'static str) -> Result<()> {
        self.context.driver.forbid_capture(&self.stream, action)
    }

    pub fn synchronize(&self) -> Result<()> {
        self.forbid_capture("waiting for the stream")?;
        self.context.reclaimer.synchronize(&self.stream)
    }

    pub fn is_done(&self) -> Result<bool> {
        self.forbid_capture("asking whether the stream is done")?;
        self.context.driver.is_done(&self.stream)
    }

    pub fn record_timed(&self) -> Result<RawEvent> {
        self.forbid_capture("recording an event")?;
        let event = self.context.driver.create_event(true)?;
        self.context.driver.record(&event, &self.stream)?;
        Ok(event)
    }

    pub fn wait(&self, event: &RawEvent) -> Result<()> {
        self.forbid_capture("waiting for an event")?;
        self.context.driver.wait(&self.stream, event)
    }

    /// Calls `enqueue` after ordering this stream behind the operands' other users, then becomes a user.
    pub fn submit<const N: usize>(
        self: &Arc<Self>,
        operands: &[Option<Access<'_>>; N],
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.submit_any(operands.iter().flatten(), &mut [0; N], enqueue)
    }

    /// `waited_at` has room for a time per operand.
    fn submit_any<'a>(
        self: &Arc<Self>,
        operands: impl Iterator<Item = &'a Access<'a>> + Clone,
        waited_at: &mut [u64],
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if self.stream.is_legacy() && self.capture()? == Capture::Elsewhere {
            return Err(Error::Capturing { action: "working on the legacy default stream" });
        }
        for (operand, time) in operands.clone().zip(&mut *waited_at) {
            *time = self.wait_for_users(operand)?;
        }
        let outcome = enqueue();
        for (operand, time) in operands.zip(waited_at) {
            lock(&operand.allocation.users).note(self, operand.writes, *time, |queue| queue.is_gone());
        }
        outcome
    }

    fn wait_for_users(self: &Arc<Self>, operand: &Access<'_>) -> Result<u64> {
        self.context.check_owns("image", operand.allocation.context)?;
        let users = lock(&operand.allocation.users);
        for other in users.conflicts(self, operand.writes) {
            match self.forbid_capture("using an operand that another stream is still working on") {
                Ok(()) => other.precede(&self.stream)?,
                // A graph cannot wait for work outside it, but need not wait for work that is done.
                Err(Error::Capturing { .. }) if other.is_idle() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(users.now())
    }

    /// Does all of a launch that can be refused, for callers that must write something before it.
    pub fn rehearse<P, const N: usize>(
        self: &Arc<Self>,
        kernel: &Kernel<P>,
        operands: &[Option<Access<'_>>; N],
    ) -> Result<()> {
        self.submit(operands, || self.context.driver.load(kernel.name))
    }

    /// # Safety
    /// With this grid and these parameters the kernel keeps its contract and touches only `operands`.
    pub unsafe fn launch<P, const N: usize>(
        self: &Arc<Self>,
        kernel: &Kernel<P>,
        grid: Grid,
        parameters: &P,
        operands: &[Option<Access<'_>>; N],
    ) -> Result<()> {
        let launch = describe(kernel, grid, parameters);
        let launch = Launch { operands: &operands.each_ref().map(for_driver), ..launch };
        // SAFETY: the caller's contract. The operands outlive the kernel, since this stream is now their user.
        self.submit(operands, || unsafe { self.context.driver.launch(&launch, &self.stream) })
    }

    /// [`launch`](Self::launch) with any number of `further` operands. Only those take heap memory.
    ///
    /// # Safety
    /// With this grid and these parameters the kernel keeps its contract and touches only the operands of both lists.
    pub unsafe fn launch_many<P, const N: usize>(
        self: &Arc<Self>,
        kernel: &Kernel<P>,
        grid: Grid,
        parameters: &P,
        operands: &[Option<Access<'_>>; N],
        further: &[Option<Access<'_>>],
    ) -> Result<()> {
        if further.is_empty() {
            // SAFETY: the caller vouches for the launch, and `operands` are all that it touches.
            return unsafe { self.launch(kernel, grid, parameters, operands) };
        }
        let operands = operands.iter().chain(further);
        let listed: Vec<_> = operands.clone().map(for_driver).collect();
        let launch = Launch { operands: &listed, ..describe(kernel, grid, parameters) };
        // SAFETY: the caller vouches for the launch. The operands outlive it, since this stream is now their user.
        let enqueue = || unsafe { self.context.driver.launch(&launch, &self.stream) };
        self.submit_any(operands.flatten(), &mut vec![0; listed.len()], enqueue)
    }
}

fn for_driver<'a>(operand: &'a Option<Access<'_>>) -> Option<Operand<'a>> {
    operand.as_ref().map(|Access { layout, writes, .. }| Operand { layout, writes: *writes })
}

/// A launch that still lacks its operands.
fn describe<'a, P>(kernel: &Kernel<P>, grid: Grid, parameters: &'a P) -> Launch<'a> {
    debug_assert!(grid.threads <= kernel.max_threads);
    Launch {
        name: kernel.name,
        grid,
        parameters: ptr::from_ref(parameters).cast(),
        operands: &[],
        #[cfg(feature = "__twin")]
        parameter_bytes: size_of::<P>(),
        #[cfg(feature = "__twin")]
        // SAFETY: a reference is passed like a pointer, and the twin passes one to a copy of the parameters.
        body: unsafe { std::mem::transmute::<unsafe fn(&P), unsafe fn(*const _)>(kernel.body) },
    }
}

//! The CUDA driver. No other module calls it or `cust`.

mod api;
mod context;
mod graph;
mod header;
mod kernels;
mod loader;
mod memory;
mod open;
mod pool;
mod ptx;
mod streams;
mod structs;

use std::sync::Arc;
use std::time::Duration;

use api::{Raw, call};
use context::PrimaryContext;
use kernels::Kernels;
use memory::Memory;
pub use open::{Features, open, ordinal_holding, usable};
use pool::Pool;
use streams::Retired;
pub use streams::wait_for_foreign;

use super::{
    Capture, Contents, Direction, Driver, Handle, Launch, RawEvent, RawPinned, RawStream, RawTexture,
};
use crate::layout::Layout;
use crate::{Error, Result};

const STREAM_NON_BLOCKING: u32 = 1;
const STREAM_PER_THREAD: Raw = 2;
const EVENT_DISABLE_TIMING: u32 = 2;

struct Cuda {
    context: PrimaryContext,
    memory: Memory,
    kernels: Kernels,
    retired: Retired,
}

/// Calls the driver inside the context, with arguments that cannot be invalid.
macro_rules! with_handles {
    ($cuda:expr, $($call:tt)*) => {
        // SAFETY: the arguments are live handles, flags and references.
        $cuda.context.enter(|| unsafe { call!($($call)*) })
    };
}

/// A handle that the named function destroys.
macro_rules! owned {
    ($cuda:expr, $raw:expr, $destroy:ident) => {
        // SAFETY: a handle is destroyed once, after its last use.
        $cuda.context.own($raw, |raw| unsafe { call!($destroy(raw as _)) })
    };
}

fn is_ready(query: Result<()>) -> Result<bool> {
    match query {
        Err(Error::Driver { code: api::NOT_READY, .. }) => Ok(false),
        query => query.map(|()| true),
    }
}

impl Driver for Cuda {
    fn alignment(&self) -> usize {
        256
    }

    fn allocate(&self, bytes: usize, contents: Contents, stream: &RawStream) -> Result<u64> {
        self.context.enter(|| self.memory.allocate(bytes, contents, stream))
    }

    unsafe fn free(&self, address: u64, bytes: usize, stream: &RawStream) -> Result<()> {
        // SAFETY: the caller's contract.
        self.context.enter(|| unsafe { self.memory.free(address, bytes, stream) })
    }

    fn pooled_bytes(&self) -> Result<usize> {
        self.with_pool(Pool::idle_bytes)
    }

    fn limit_pool(&self, bytes: usize) -> Result<()> {
        self.with_pool(|pool| pool.set_limit(bytes))
    }

    fn trim_pool(&self) -> Result<()> {
        self.with_pool(Pool::trim)
    }

    fn allocate_pinned(&'static self, bytes: usize) -> Result<RawPinned> {
        let address = self.context.enter(|| self.memory.allocate_pinned(bytes))?;
        Ok(owned!(self, address, cuMemFreeHost))
    }

    unsafe fn copy(
        &self,
        from: &Layout,
        to: &Layout,
        direction: Direction,
        stream: &RawStream,
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        self.context.enter(|| unsafe { memory::copy(from, to, direction, stream) })
    }

    fn create_texture(&'static self, row: &Layout) -> Result<RawTexture> {
        let texture = self.context.enter(|| memory::create_texture(row))?;
        Ok(owned!(self, texture as Raw, cuTexObjectDestroy))
    }

    fn load(&self, name: &'static str) -> Result<()> {
        self.function(name).map(drop)
    }

    unsafe fn launch(&self, launch: &Launch<'_>, stream: &RawStream) -> Result<()> {
        let function = self.function(launch.name)?;
        // SAFETY: the caller's contract. A launch is allowed during any capture, so it skips the cost of `enter`.
        self.context.make_current(|| unsafe { self.kernels.launch(function, launch, stream) })
    }

    fn create_stream(&'static self) -> Result<RawStream> {
        let mut stream = 0;
        with_handles!(self, cuStreamCreate(&mut stream, STREAM_NON_BLOCKING))?;
        // SAFETY: a handle is given up once, after its last use.
        Ok(self.context.own(stream, |stream| unsafe { self.retired.add(stream) }))
    }

    unsafe fn adopt_stream(&self, raw: Raw) -> Result<RawStream> {
        if raw == STREAM_PER_THREAD {
            return Err(Error::Unsupported {
                what: "adopting the per-thread stream, which differs between threads,",
            });
        }
        let (stream, mut context) = (Handle::unowned(raw), 0);
        with_handles!(self, cuStreamGetCtx(stream.raw(), &mut context))?;
        if context != self.context.0 {
            return Err(Error::Unsupported {
                what: "adopting a stream from outside this device's primary context",
            });
        }
        Ok(stream)
    }

    fn check_foreign(&self, layout: &Layout, stream: &RawStream) -> Result<()> {
        // Asking about an address is allowed during any capture. It mostly needs no context, which takes time to make current.
        let check = || self.memory.check_foreign(layout, stream);
        check().or_else(|_| self.context.make_current(check))
    }

    fn synchronize(&self, stream: &RawStream) -> Result<()> {
        with_handles!(self, cuStreamSynchronize(stream.raw()))
    }

    fn is_done(&self, stream: &RawStream) -> Result<bool> {
        is_ready(with_handles!(self, cuStreamQuery(stream.raw())))
    }

    fn capture(&self, stream: &RawStream) -> Result<Capture> {
        if stream.may_be_captured() {
            self.context.make_current(|| graph::capture(stream))
        } else {
            Ok(Capture::None)
        }
    }

    fn give_to_graph(&self, token: Arc<()>, stream: &RawStream) -> Result<()> {
        self.context.enter(|| graph::give_to_graph(token, stream))
    }

    fn create_event(&'static self, timed: bool) -> Result<RawEvent> {
        let mut event = 0;
        with_handles!(self, cuEventCreate(&mut event, if timed { 0 } else { EVENT_DISABLE_TIMING }))?;
        Ok(owned!(self, event, cuEventDestroy_v2))
    }

    fn record(&self, event: &RawEvent, stream: &RawStream) -> Result<()> {
        with_handles!(self, cuEventRecord(event.raw(), stream.raw()))
    }

    fn wait(&self, stream: &RawStream, event: &RawEvent) -> Result<()> {
        with_handles!(self, cuStreamWaitEvent(stream.raw(), event.raw(), 0))
    }

    fn synchronize_event(&self, event: &RawEvent) -> Result<()> {
        with_handles!(self, cuEventSynchronize(event.raw()))
    }

    fn has_happened(&self, event: &RawEvent) -> Result<bool> {
        is_ready(with_handles!(self, cuEventQuery(event.raw())))
    }

    fn elapsed(&self, start: &RawEvent, end: &RawEvent) -> Result<Option<Duration>> {
        let mut milliseconds = 0.0;
        with_handles!(self, cuEventElapsedTime(&mut milliseconds, start.raw(), end.raw()))?;
        Ok(Some(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default()))
    }
}

impl Cuda {
    fn function(&self, name: &'static str) -> Result<Raw> {
        self.kernels.find(name).map_or_else(|| self.context.enter(|| self.kernels.load(name)), Ok)
    }

    fn with_pool<T: Default>(&self, work: impl FnOnce(&Pool) -> Result<T>) -> Result<T> {
        self.memory.pool.as_ref().map_or_else(|| Ok(T::default()), |pool| self.context.enter(|| work(pool)))
    }
}

//! What the runtime asks of a device. The default methods describe one that works while it is called.

#[cfg(feature = "__gpu")]
pub mod cuda;
pub mod host;
#[cfg(feature = "__twin")]
pub mod twin;

use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use cutone_kernels::abi::Grid;

use crate::layout::Layout;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Zeros,
    /// For memory that is wholly written before it is read. On the CPU it is zero all the same.
    Unwritten,
}

/// What launch planning knows of a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Properties {
    pub multiprocessors: u32,
    pub threads_per_multiprocessor: u32,
    pub shared_bytes_per_block: u32,
    pub texture_alignment: usize,
}

impl Properties {
    /// Whether so many `tiles`, with a block each, keep every multiprocessor busy.
    pub fn is_filled_by(&self, tiles: usize) -> bool {
        tiles > 4 * self.multiprocessors as usize
    }
}

/// A device that is ready for work.
pub struct Opened {
    pub driver: &'static dyn Driver,
    pub name: String,
    /// `None` unless it is a CUDA device.
    pub ordinal: Option<usize>,
    /// `None` on the CPU.
    pub properties: Option<Properties>,
}

/// A driver's object, valid until it is dropped.
pub struct Handle<Kind> {
    raw: usize,
    destroy: Option<Box<dyn FnOnce(usize) + Send + Sync>>,
    /// Whether anybody else knows the object.
    is_shared: AtomicBool,
    kind: PhantomData<Kind>,
}

pub enum StreamKind {}
pub enum EventKind {}
pub enum TextureKind {}
pub enum PinnedKind {}

pub type RawStream = Handle<StreamKind>;
pub type RawEvent = Handle<EventKind>;
pub type RawTexture = Handle<TextureKind>;
/// The address of host memory that the device can copy asynchronously.
pub type RawPinned = Handle<PinnedKind>;

impl<Kind> Handle<Kind> {
    pub(super) fn owned(raw: usize, destroy: impl FnOnce(usize) + Send + Sync + 'static) -> Self {
        Self { raw, destroy: Some(Box::new(destroy)), is_shared: false.into(), kind: PhantomData }
    }

    pub(super) fn unowned(raw: usize) -> Self {
        Self { raw, destroy: None, is_shared: true.into(), kind: PhantomData }
    }

    pub fn raw(&self) -> usize {
        self.raw
    }
}

impl RawStream {
    /// The handle, for another library.
    pub fn share(&self) -> usize {
        self.is_shared.store(true, Relaxed);
        self.raw
    }

    /// A stream that only this library knows cannot be captured, which saves asking the driver.
    #[allow(dead_code, reason = "only a GPU is asked")]
    pub fn may_be_captured(&self) -> bool {
        self.is_shared.load(Relaxed)
    }

    /// Nobody else can destroy the stream: it is ours, or the legacy default stream under one of its two names.
    pub fn stays_valid(&self) -> bool {
        self.destroy.is_some() || self.is_legacy()
    }

    pub fn is_legacy(&self) -> bool {
        self.destroy.is_none() && self.raw <= 1
    }
}

impl<Kind> Drop for Handle<Kind> {
    fn drop(&mut self) {
        if let Some(destroy) = self.destroy.take() {
            destroy(self.raw);
        }
    }
}

/// Memory that a kernel reads, or also writes.
#[allow(dead_code, reason = "only the twin reads it")]
pub struct Operand<'a> {
    pub layout: &'a Layout,
    pub writes: bool,
}

/// One kernel launch.
#[allow(dead_code, reason = "the GPU and its twin each read a part")]
pub struct Launch<'a> {
    pub name: &'static str,
    pub grid: Grid,
    pub parameters: *const c_void,
    /// Everything that the kernel touches.
    pub operands: &'a [Option<Operand<'a>>],
    #[cfg(feature = "__twin")]
    pub parameter_bytes: usize,
    /// One thread's work, given the parameters.
    #[cfg(feature = "__twin")]
    pub body: unsafe fn(*const c_void),
}

/// How a stream stands to the capture of CUDA graphs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[allow(dead_code, reason = "only a GPU or its twin is captured")]
pub enum Capture {
    #[default]
    None,
    /// Its work goes into the graph of the capture with this id.
    Into(u64),
    /// It is the legacy default stream, and any use of it would break another stream's capture.
    Elsewhere,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Upload,
    Download,
}

pub trait Driver: Send + Sync {
    /// What every address from [`allocate`](Self::allocate) is a multiple of.
    fn alignment(&self) -> usize {
        host::ALIGNMENT
    }

    /// The memory may be used in the order of `stream`.
    fn allocate(&self, bytes: usize, _: Contents, _stream: &RawStream) -> Result<u64> {
        host::allocate_zeroed(bytes)
    }

    /// # Safety
    /// `address` and `bytes` are those of one allocation, all of whose uses are ordered before this.
    unsafe fn free(&self, address: u64, bytes: usize, _stream: &RawStream) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { host::free(address, bytes) };
        Ok(())
    }

    /// Bytes that are freed but kept for reuse.
    fn pooled_bytes(&self) -> Result<usize> {
        Ok(0)
    }

    /// From the next wait on, at most about `bytes` are kept for reuse.
    fn limit_pool(&self, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn trim_pool(&self) -> Result<()> {
        Ok(())
    }

    /// Filled with zeros.
    fn allocate_pinned(&'static self, bytes: usize) -> Result<RawPinned> {
        // SAFETY: the handle frees its own allocation, once.
        let free = move |address| unsafe { host::free(address as u64, bytes) };
        Ok(Handle::owned(host::allocate_zeroed(bytes)? as usize, free))
    }

    /// # Safety
    /// The layouts have the same shape and format, are disjoint, and stay valid until the copy has run.
    unsafe fn copy(&self, from: &Layout, to: &Layout, _: Direction, _stream: &RawStream) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { host::copy(from, to) };
        Ok(())
    }

    /// An integer texture over the samples of one row, at an address with the device's texture alignment.
    fn create_texture(&'static self, _row: &Layout) -> Result<RawTexture> {
        Ok(Handle::unowned(0))
    }

    /// Makes a kernel ready to launch.
    fn load(&self, _name: &'static str) -> Result<()> {
        Ok(())
    }

    /// # Safety
    /// The parameters have the kernel's type, and with this grid it touches only the operands.
    unsafe fn launch(&self, _: &Launch<'_>, _stream: &RawStream) -> Result<()> {
        Err(Error::Unsupported { what: "launching a kernel on the CPU" })
    }

    fn create_stream(&'static self) -> Result<RawStream> {
        Ok(Handle::unowned(0))
    }

    /// # Safety
    /// `raw` is a live stream for as long as the handle is used.
    unsafe fn adopt_stream(&self, _raw: usize) -> Result<RawStream> {
        Err(Error::Unsupported { what: "sharing a stream without a CUDA device" })
    }

    /// Refuses memory that is known not to be this device's.
    fn check_foreign(&self, layout: &Layout, _: &RawStream) -> Result<()> {
        let null = || Error::InvalidLayout { reason: "the address is null".to_owned() };
        if layout.address == 0 { Err(null()) } else { Ok(()) }
    }

    fn synchronize(&self, _: &RawStream) -> Result<()> {
        Ok(())
    }

    fn is_done(&self, _: &RawStream) -> Result<bool> {
        Ok(true)
    }

    fn capture(&self, _: &RawStream) -> Result<Capture> {
        Ok(Capture::None)
    }

    /// Keeps `token` until the graph that the stream is captured into can never run again.
    fn give_to_graph(&self, _token: Arc<()>, _: &RawStream) -> Result<()> {
        Ok(())
    }

    fn create_event(&'static self, _timed: bool) -> Result<RawEvent> {
        Ok(Handle::unowned(0))
    }

    fn record(&self, _: &RawEvent, _: &RawStream) -> Result<()> {
        Ok(())
    }

    /// Later work on the stream starts after the event's latest record.
    fn wait(&self, _: &RawStream, _: &RawEvent) -> Result<()> {
        Ok(())
    }

    fn synchronize_event(&self, _: &RawEvent) -> Result<()> {
        Ok(())
    }

    fn has_happened(&self, _: &RawEvent) -> Result<bool> {
        Ok(true)
    }

    /// The time between two events that have happened, if the device has its own clock.
    fn elapsed(&self, _start: &RawEvent, _end: &RawEvent) -> Result<Option<Duration>> {
        Ok(None)
    }

    /// Refuses an `action` that would break a graph being captured on `stream`.
    fn forbid_capture(&self, stream: &RawStream, action: &'static str) -> Result<()> {
        if self.capture(stream)? == Capture::None { Ok(()) } else { Err(Error::Capturing { action }) }
    }

    #[cfg(feature = "__twin")]
    fn as_twin(&self) -> Option<&twin::Twin> {
        None
    }
}

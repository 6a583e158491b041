//! Host memory that is copied while the host does something else.

use std::panic::RefUnwindSafe;
use std::sync::Mutex;
use std::{fmt, slice};

use super::pending_copies::PendingCopies;
use super::{Context, Queue};
use crate::driver::{RawPinned, host};
use crate::layout::{Layout, PixelType};
use crate::sync::lock;
use crate::{Result, Shape};

pub struct Pinned {
    pub context: &'static Context,
    pub layout: Layout,
    copies: PendingCopies,
    /// Held while a copy is queued, so that each follows the one before.
    queueing: Mutex<()>,
    _memory: RawPinned,
}

impl Pinned {
    pub fn zeros(context: &'static Context, shape: Shape, pixel_type: PixelType) -> Result<Self> {
        let layout = Layout::packed(shape, pixel_type)?;
        let memory = context.driver.allocate_pinned(layout.bytes())?;
        Ok(Self {
            context,
            layout: layout.at(memory.raw() as u64),
            copies: PendingCopies::none(context)?,
            queueing: Mutex::default(),
            _memory: memory,
        })
    }

    pub fn is_ready(&self) -> Result<bool> {
        self.copies.are_done()
    }

    pub fn bytes(&self) -> Result<&[u8]> {
        self.copies.wait()?;
        // SAFETY: the memory is initialised, no download is pending, and starting one needs `&mut self`.
        Ok(unsafe { slice::from_raw_parts(host::pointer(self.layout.address), self.layout.bytes()) })
    }

    pub fn bytes_mut(&mut self) -> Result<&mut [u8]> {
        self.copies.wait()?;
        // SAFETY: the memory is initialised, no copy is pending, and starting one needs a borrow.
        Ok(unsafe { slice::from_raw_parts_mut(host::pointer(self.layout.address), self.layout.bytes()) })
    }

    /// Queues a `copy` of this memory behind the earlier ones. The memory is neither lent out nor freed before
    /// whatever part of it was queued has run.
    pub(super) fn track(&self, queue: &Queue, copy: impl FnOnce() -> Result<()>) -> Result<()> {
        queue.context.check_owns("pinned image", self.context)?;
        queue.forbid_capture("copying a pinned image")?;
        let _turn = lock(&self.queueing);
        self.copies.precede(queue)?;
        self.copies.add(queue, copy)
    }
}

// A host view may refer to this, and a panic leaves nothing here half changed.
impl RefUnwindSafe for Pinned {}

impl fmt::Debug for Pinned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pinned")
    }
}

//! Sharing arrays with other libraries, without a copy.

use super::raw::worth_keeping;
use crate::api::dynamic::{Depth, DynArray};
use crate::array::{Memory, Strided};
use crate::runtime::Allocation;
use crate::{Result, Stream};

/// Where an array's samples lie, as DLPack describes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RawArray<'a> {
    /// Of the sample whose indices are all 0.
    pub address: u64,
    /// The type of its samples.
    pub depth: Depth,
    /// The size of each axis.
    pub shape: &'a [usize],
    /// The samples from one index of each axis to the next, which may be 0 or negative.
    pub strides: &'a [isize],
    /// It is never a destination.
    pub is_read_only: bool,
}

impl<'a> RawArray<'a> {
    /// One that may be written.
    pub fn new(address: u64, depth: Depth, shape: &'a [usize], strides: &'a [isize]) -> Self {
        Self { address, depth, shape, strides, is_read_only: false }
    }

    /// The same one, read-only or not.
    #[must_use]
    pub fn read_only(self, is_read_only: bool) -> Self {
        Self { is_read_only, ..self }
    }
}

impl DynArray<'static> {
    /// An array over another library's memory on the stream's device. The `owner` is dropped once the array has been
    /// dropped and all work on it has finished.
    ///
    /// The arrays of one call may share memory. A destination that is the same view as an input is written in place, and
    /// one that otherwise overlaps an input or itself is refused.
    ///
    /// # Safety
    /// Until the owner is dropped, the samples are initialised, and writable unless they are read-only. All other use of
    /// them is ordered with this array's: on a GPU by the `stream`, and on the host by not happening during a call.
    pub unsafe fn adopt(stream: &Stream, raw: RawArray<'_>, owner: impl Send + 'static) -> Result<Self> {
        let strided = Strided::new(raw.address, raw.depth, raw.shape, raw.strides)?;
        let allocation = match strided.is_empty() {
            true => Allocation::of_nothing(stream.queue.context),
            // SAFETY: the caller's contract.
            false => unsafe { Allocation::adopt(&stream.queue, &strided.covering(), worth_keeping(owner)) }?,
        };
        Ok(Self { memory: Memory::Owned(allocation), strided, roles: None, is_read_only: raw.is_read_only })
    }
}

impl DynArray<'_> {
    /// Where its samples lie, for work that another library queues on `stream` next. That work may write them unless they
    /// are read-only, and must do so only while no other borrow of the array is in use.
    pub fn export(&self, stream: &Stream) -> Result<RawArray<'_>> {
        stream.queue.submit(&[self.samples().access(!self.is_read_only)], || Ok(()))?;
        Ok(RawArray::new(self.strided.address, self.depth(), self.shape(), self.strides())
            .read_only(self.is_read_only))
    }
}

//! Small uploads that an operation makes for itself, without waiting for the stream.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::{Context, HostRegion, Pinned, Queue, RegionMut};
use crate::layout::{Layout, PixelType};
use crate::sync::lock;
use crate::{Result, Shape};

/// A host that is so many uploads ahead of the device waits for the oldest.
const MOST_BUFFERS: usize = 256;
const LEAST_BYTES: usize = 4096;

/// Pinned buffers, in the order in which they were last sent.
#[derive(Default)]
pub struct Outbox(Mutex<VecDeque<Pinned>>);

impl Outbox {
    fn take(&self, context: &'static Context, bytes: usize) -> Result<Pinned> {
        let mut buffers = lock(&self.0);
        let fits = |buffer: &Pinned| buffer.layout.bytes() >= bytes;
        let ready = buffers.iter().position(fits).filter(|&oldest| buffers[oldest].is_ready() == Ok(true));
        let index = ready.or((buffers.len() >= MOST_BUFFERS).then_some(0));
        let kept = index.and_then(|index| buffers.remove(index));
        drop(buffers);
        let shape = Shape::new(bytes.next_power_of_two().max(LEAST_BYTES), 1);
        kept.filter(fits).map_or_else(|| Pinned::zeros(context, shape, PixelType::BYTES), Ok)
    }

    pub fn free(&self) {
        let buffers = std::mem::take(&mut *lock(&self.0));
        drop(buffers);
    }
}

impl Queue {
    /// Uploads `bytes`, which fill `dst` without gaps and may be dropped at once.
    pub fn send(self: &Arc<Self>, bytes: &[u8], dst: RegionMut<'_>) -> Result<()> {
        let layout = Layout::packed(dst.shape, dst.pixel_type)?;
        if self.context.properties.is_none() {
            return self.upload(HostRegion::new(bytes, layout)?, dst);
        }
        self.forbid_capture("passing a list or clip limits from the host")?;
        let mut buffer = self.context.outbox.take(self.context, bytes.len())?;
        buffer.bytes_mut()?[..layout.bytes()].copy_from_slice(bytes);
        let sent =
            self.upload(HostRegion { layout: layout.at(buffer.layout.address), pinned: Some(&buffer) }, dst);
        lock(&self.context.outbox.0).push_back(buffer);
        sent
    }
}

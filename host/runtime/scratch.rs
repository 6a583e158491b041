//! Working memory that a stream keeps between calls, so that a warm call allocates nothing.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::allocation::ALIGNMENT;
use super::{Allocation, HostRegion, Queue, Region, RegionMut};
use crate::driver::{Capture, Contents};
use crate::layout::{Layout, PixelType};
use crate::sync::lock;
use crate::{Result, Shape};

/// A batch that needs more scratch than this is worked through in chunks of frames.
const BUDGET: usize = 256 << 20;

/// The chunks of a batch, the first of which is the longest. None has more frames than a grid has rows.
pub fn frame_chunks(frames: usize, bytes_per_frame: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let step = (BUDGET / bytes_per_frame).clamp(1, u16::MAX.into());
    (0..frames).step_by(step).map(move |start| start..frames.min(start + step))
}

/// The size of some images without gaps.
pub fn packed_bytes<const N: usize>(pieces: [(Shape, PixelType); N]) -> usize {
    pieces.iter().map(|(shape, pixel_type)| shape.area() * shape.frames * pixel_type.pixel_bytes()).sum()
}

/// An allocation that grows on demand, and how many bytes it was made for.
#[derive(Default)]
pub struct Slot(Option<(Allocation, usize)>);

/// Runs `make` on the queue, unless that is being captured. A graph needs memory that is ready whenever it is
/// replayed, so `make` then runs on a stream of its own, which is waited for.
fn allocate(queue: &Arc<Queue>, make: impl FnOnce(&Arc<Queue>) -> Result<Allocation>) -> Result<Allocation> {
    let Capture::Into(_) = queue.capture()? else { return make(queue) };
    let aside = Queue::create(queue.context)?;
    let made = make(&aside).and_then(|allocation| aside.synchronize().map(|()| allocation));
    aside.close();
    let mut allocation = made?;
    allocation.give_to_graph(queue).map(|()| allocation)
}

impl Slot {
    fn reserve(
        &mut self,
        queue: &Arc<Queue>,
        bytes: usize,
        make: impl FnOnce(&Arc<Queue>) -> Result<Allocation>,
    ) -> Result<&Allocation> {
        let kept = match self.0.take_if(|(_, capacity)| *capacity >= bytes) {
            Some(kept) => kept,
            None => {
                // The old memory goes only once the new is there, so a refused call changes nothing.
                let allocation = allocate(queue, make)?;
                queue.context.scratch_bytes.fetch_add(allocation.bytes(), Relaxed);
                *self = Self(None);
                (allocation, bytes)
            }
        };
        Ok(&self.0.insert(kept).0)
    }

    /// Packed images that are unwritten, or that hold what earlier users left in `contents`.
    fn carve<const N: usize>(
        &mut self,
        queue: &Arc<Queue>,
        pieces: [(Shape, PixelType); N],
        contents: Contents,
    ) -> Result<[RegionMut<'_>; N]> {
        let (mut layouts, mut bytes) = ([Layout::packed(pieces[0].0, pieces[0].1)?; N], 0);
        for (layout, (shape, pixel_type)) in layouts.iter_mut().zip(pieces) {
            *layout = Layout::packed(shape, pixel_type)?.at(bytes as u64);
            bytes += layout.bytes().next_multiple_of(ALIGNMENT);
        }
        let allocation =
            self.reserve(queue, bytes, |queue| Allocation::new(queue, bytes, ALIGNMENT, contents))?;
        Ok(layouts.map(|layout| RegionMut::new(allocation, layout.at(allocation.address + layout.address))))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Some((allocation, _)) = &self.0 {
            allocation.context.scratch_bytes.fetch_sub(allocation.bytes(), Relaxed);
        }
    }
}

/// Memory that a call writes before it reads.
#[derive(Default)]
pub struct Work(Slot);

impl Work {
    /// So many unwritten `bytes`, and their address.
    pub fn room(&mut self, queue: &Arc<Queue>, bytes: usize) -> Result<(&Allocation, u64)> {
        let make = |queue: &Arc<Queue>| Allocation::new(queue, bytes, ALIGNMENT, Contents::Unwritten);
        self.0.reserve(queue, bytes, make).map(|allocation| (allocation, allocation.address))
    }

    /// Grows to so many `bytes`, unless that would leave no room for the scratch of a batch.
    pub fn grow_if_spare(&mut self, queue: &Arc<Queue>, bytes: usize) -> Result<()> {
        let new = |queue: &Arc<Queue>, bytes| Allocation::new(queue, bytes, ALIGNMENT, Contents::Unwritten);
        self.0.reserve(queue, bytes, |queue| new(queue, BUDGET).and_then(|_left| new(queue, bytes))).map(drop)
    }

    pub fn images<const N: usize>(
        &mut self,
        queue: &Arc<Queue>,
        pieces: [(Shape, PixelType); N],
    ) -> Result<[RegionMut<'_>; N]> {
        self.0.carve(queue, pieces, Contents::Unwritten)
    }
}

/// Memory that every kernel finds zero and leaves zero.
#[derive(Default)]
pub struct Zeros(Slot);

impl Zeros {
    pub fn bytes(&mut self, queue: &Arc<Queue>, bytes: usize) -> Result<RegionMut<'_>> {
        self.image(queue, (Shape::new(bytes, 1), PixelType::BYTES))
    }

    pub fn image(&mut self, queue: &Arc<Queue>, piece: (Shape, PixelType)) -> Result<RegionMut<'_>> {
        self.0.carve(queue, [piece], Contents::Zeros).map(|[region]| region)
    }
}

/// A table that is uploaded on first use.
#[derive(Default)]
pub struct Constant(Slot);

impl Constant {
    /// Every call passes the same `table`.
    pub fn get(&mut self, queue: &Arc<Queue>, table: &'static [u8]) -> Result<Region<'_>> {
        let layout = Layout::packed(Shape::new(table.len(), 1), PixelType::BYTES)?;
        let allocation = self.0.reserve(queue, table.len(), |queue| {
            let allocation = Allocation::new(queue, table.len(), ALIGNMENT, Contents::Unwritten)?;
            let region = RegionMut::new(&allocation, layout.at(allocation.address));
            queue.upload_constant(HostRegion::new(table, layout)?, region)?;
            Ok(allocation)
        })?;
        Ok(Region::new(allocation, layout.at(allocation.address)))
    }
}

#[derive(Default)]
pub struct Buffers {
    pub work: Work,
    pub zeros: Zeros,
    pub lab_tables: Constant,
    /// The capture that they serve. A graph shares no scratch with other graphs or with calls outside it.
    capture: Capture,
    /// They hold copies of arrays, and leave the other sets at the size that operations need.
    is_for_copies: bool,
}

/// One call's loan of a stream's buffers. No lock is held meanwhile, so a call from inside rayon cannot deadlock.
pub struct Scratch<'a> {
    queue: &'a Queue,
    pub buffers: Buffers,
}

impl<'a> Scratch<'a> {
    pub fn of(queue: &'a Queue) -> Result<Self> {
        Self::lent(queue, false)
    }

    pub fn for_copies(queue: &'a Queue) -> Result<Self> {
        Self::lent(queue, true)
    }

    fn lent(queue: &'a Queue, is_for_copies: bool) -> Result<Self> {
        let capture = queue.capture()?;
        let mut kept = lock(&queue.scratch);
        kept.retain(|buffers| buffers.capture == capture || buffers.capture == Capture::None);
        let suits = |buffers: &Buffers| (buffers.capture, buffers.is_for_copies) == (capture, is_for_copies);
        let buffers = match kept.iter().rposition(suits) {
            Some(index) => kept.remove(index),
            None => Buffers { capture, is_for_copies, ..Buffers::default() },
        };
        Ok(Self { queue, buffers })
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        lock(&self.queue.scratch).push(std::mem::take(&mut self.buffers));
    }
}

//! Small uploads that an operation makes for itself, without waiting for the stream.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::pending_copies::PendingCopies;
use super::{Context, HostRegion, Queue, RegionMut};
use crate::driver::Direction;
use crate::layout::{Layout, PixelType};
use crate::sync::lock;
use crate::{Result, Shape};

/// A host that is so many uploads ahead of the device waits for the oldest.
const MOST_PARCELS: usize = 256;
/// CUDA does not wait for a copy of so many bytes of ordinary memory. Between kernels, such a copy also takes an H100
/// several microseconds less than one of pinned memory.
const PIECE_BYTES: usize = 64 << 10;

/// Bytes that stay as they are until their copy has run, since CUDA does not promise to have read them sooner.
struct Parcel {
    copies: PendingCopies,
    bytes: Vec<u8>,
}

/// In the order in which they were last sent.
#[derive(Default)]
pub struct Outbox(Mutex<VecDeque<Parcel>>);

impl Outbox {
    fn pack(&self, context: &'static Context, bytes: &[u8]) -> Result<Parcel> {
        let mut parcels = lock(&self.0);
        let is_full = parcels.len() >= MOST_PARCELS;
        let oldest = parcels.pop_front_if(|oldest| is_full || oldest.copies.are_done() == Ok(true));
        drop(parcels);
        let mut parcel = match oldest {
            Some(parcel) => parcel.copies.wait().map(|()| parcel)?,
            None => Parcel { copies: PendingCopies::none(context)?, bytes: Vec::new() },
        };
        bytes.clone_into(&mut parcel.bytes);
        Ok(parcel)
    }

    pub fn free(&self) {
        let parcels = std::mem::take(&mut *lock(&self.0));
        drop(parcels);
    }
}

impl Queue {
    /// Uploads `bytes`, which fill `dst` without gaps and may be dropped at once.
    pub fn send(self: &Arc<Self>, bytes: &[u8], dst: RegionMut<'_>) -> Result<()> {
        let (Context { driver, outbox, properties, .. }, layout) =
            (self.context, Layout::packed(dst.shape, dst.pixel_type)?);
        if properties.is_none() {
            return self.upload(HostRegion::new(bytes, layout)?, dst);
        }
        assert!(dst.is_packed() && bytes.len() == layout.bytes());
        self.forbid_capture("passing a list or clip limits from the host")?;
        let parcel = outbox.pack(self.context, bytes)?;
        let copy = |(piece, address): (&[u8], u64)| {
            let row = Layout::packed(Shape::new(piece.len(), 1), PixelType::BYTES)?;
            let from = row.at(piece.as_ptr().expose_provenance() as u64);
            // SAFETY: the parcel outlasts the copy, and `submit` keeps the destination alive.
            unsafe { driver.copy(&from, &row.at(address), Direction::Upload, &self.stream) }
        };
        let mut pieces = parcel.bytes.chunks(PIECE_BYTES).zip((dst.address..).step_by(PIECE_BYTES));
        let sent = self.submit(&[dst.write()], || parcel.copies.add(self, || pieces.try_for_each(copy)));
        lock(&outbox.0).push_back(parcel);
        sent
    }
}

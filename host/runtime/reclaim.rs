//! Releases memory after its last user, without making the host wait.
//!
//! A pool is sure to reuse memory only on the stream that freed it. Freed elsewhere, it would pile up for as long as
//! the host runs ahead of the device. So a block that other streams still use is kept here, and is freed on its
//! *home*, the stream that allocated it, when that next allocates.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::Queue;
use crate::driver::{Driver, RawEvent, RawStream, RawTexture};
use crate::sync::lock;
use crate::{Error, Result};

/// A stream that allocates waits for the users of all but its latest dropped blocks: so many, or so many bytes.
const MOST_PENDING_BLOCKS: usize = 64;
const MOST_PENDING_BYTES: usize = 256 << 20;

/// Whatever keeps another library's memory alive.
pub type Owner = Box<dyn Send>;

/// What an allocation has to release.
#[derive(Default)]
pub struct Holdings {
    /// The address and size that the driver handed out.
    pub block: Option<(u64, usize)>,
    pub home: Weak<Queue>,
    /// Unlike a free, dropping these two is not stream-ordered.
    pub texture: Option<RawTexture>,
    pub owner: Option<Owner>,
    /// Alive for as long as a captured graph may use the memory.
    pub graph: Weak<()>,
}

impl Holdings {
    pub fn bytes(&self) -> usize {
        self.block.map_or(0, |(_, bytes)| bytes)
    }

    pub fn is_empty(&self) -> bool {
        self.block.is_none() && self.is_stream_ordered()
    }

    fn is_stream_ordered(&self) -> bool {
        self.texture.is_none() && self.owner.is_none()
    }
}

/// A dropped allocation, with an event behind each user's last work.
struct Pending {
    holdings: Holdings,
    last_uses: Vec<RawEvent>,
}

pub struct Reclaimer {
    driver: &'static dyn Driver,
    /// Follows the work of closed queues.
    stream: OnceLock<RawStream>,
    /// Oldest first.
    pending: Mutex<Vec<Pending>>,
    /// Allocations that a graph still uses, or with a user that was being captured.
    postponed: Mutex<Vec<(Holdings, Vec<Arc<Queue>>)>>,
}

impl Reclaimer {
    pub fn new(driver: &'static dyn Driver) -> Self {
        Self { driver, stream: OnceLock::new(), pending: Mutex::default(), postponed: Mutex::default() }
    }

    pub fn stream(&self) -> Result<&RawStream> {
        if let Some(stream) = self.stream.get() {
            return Ok(stream);
        }
        let created = self.driver.create_stream()?;
        Ok(self.stream.get_or_init(|| created))
    }

    /// Orders the reclaimer's stream after the queue's work.
    pub fn wait_for(&self, queue: &Queue) -> Result<()> {
        queue.precede(self.stream()?)
    }

    /// The bytes that have been dropped and not yet handed to the driver.
    pub fn pending_bytes(&self) -> usize {
        lock(&self.pending).iter().map(|pending| pending.holdings.bytes()).sum()
    }

    /// Whether anything that has been dropped still waits for its users.
    pub fn is_waiting(&self) -> bool {
        !lock(&self.pending).is_empty() || !lock(&self.postponed).is_empty()
    }

    pub fn release(&self, holdings: Holdings, users: Vec<Arc<Queue>>) {
        let is_in_graph = holdings.graph.strong_count() > 0;
        match if is_in_graph { Err(IN_GRAPH) } else { self.free_or_mark(&holdings, &users) } {
            Ok(None) => {}
            Ok(Some(last_uses)) => lock(&self.pending).push(Pending { holdings, last_uses }),
            Err(Error::Capturing { .. }) => lock(&self.postponed).push((holdings, users)),
            // Nobody can be told, and what may be in use must not be destroyed.
            Err(_) => std::mem::forget(holdings),
        }
    }

    /// Frees the block if no stream has to wait for that. Otherwise returns the events to wait for.
    fn free_or_mark(&self, holdings: &Holdings, users: &[Arc<Queue>]) -> Result<Option<Vec<RawEvent>>> {
        let home = holdings.home.upgrade();
        let is_ordered = |user: &Arc<Queue>| Some(user) == home.as_ref() && holdings.is_stream_ordered();
        if users.iter().all(|user| is_ordered(user) || user.is_idle()) {
            match home.as_ref().and_then(|home| home.while_open(|stream| self.free(holdings, stream))) {
                Some(outcome) => return outcome.map(|()| None),
                None if users.iter().all(|user| user.is_idle()) => {
                    return self.free(holdings, self.stream()?).map(|()| None);
                }
                None => {}
            }
        }
        let last_use = |user: &Arc<Queue>| {
            let on_own_stream = user.while_open(|stream| self.mark(stream));
            on_own_stream.unwrap_or_else(|| self.wait_for(user).and_then(|()| self.mark(self.stream()?)))
        };
        users.iter().map(last_use).collect::<Result<_>>().map(Some)
    }

    fn mark(&self, stream: &RawStream) -> Result<RawEvent> {
        self.driver.forbid_capture(stream, "freeing memory")?;
        let event = self.driver.create_event(false)?;
        self.driver.record(&event, stream).map(|()| event)
    }

    /// `stream` is ordered after every user, and on success the holdings are not released again.
    fn free(&self, holdings: &Holdings, stream: &RawStream) -> Result<()> {
        let Some((address, bytes)) = holdings.block else { return Ok(()) };
        self.driver.forbid_capture(stream, "freeing memory")?;
        // SAFETY: the allocation is dropped, so its users are final.
        unsafe { self.driver.free(address, bytes, stream) }
    }

    fn is_finished(&self, pending: &Pending) -> bool {
        pending.last_uses.iter().all(|event| self.driver.has_happened(event) == Ok(true))
    }

    /// Frees on `stream` the allocations that are `wanted`, which sees the oldest first, and says if there were any.
    fn free_pending(&self, stream: &RawStream, wanted: impl FnMut(&mut Pending) -> bool) -> bool {
        let postponed = std::mem::take(&mut *lock(&self.postponed));
        postponed.into_iter().for_each(|(holdings, users)| self.release(holdings, users));
        // An owner's destructor may call this library, so the lock is released first.
        let taken: Vec<_> = lock(&self.pending).extract_if(.., wanted).collect();
        let frees_memory = taken.iter().any(|pending| pending.holdings.block.is_some());
        for Pending { holdings, last_uses } in taken {
            let waited = last_uses.iter().try_for_each(|event| self.driver.wait(stream, event));
            // On failure the block is lost, since nobody can be told.
            let _ = waited.and_then(|()| self.free(&holdings, stream));
        }
        frees_memory
    }

    /// Before `queue` allocates: frees on it what it allocated earlier, and what has no open home.
    pub fn recycle(&self, queue: &Queue) {
        let is_own = |pending: &Pending| {
            pending.holdings.home.upgrade().is_none_or(|home| *home == *queue || home.is_closed())
        };
        let (mut blocks, mut bytes) = (lock(&self.pending).iter().filter(|pending| is_own(pending)))
            .fold((0, 0), |(blocks, bytes), pending| (blocks + 1, bytes + pending.holdings.bytes()));
        // Work mostly finishes in order, so asking stops at the first that has not.
        let mut is_worth_asking = true;
        self.free_pending(&queue.stream, |pending| {
            if !is_own(pending) {
                return false;
            }
            (blocks, bytes) =
                (usize::saturating_sub(blocks, 1), bytes.saturating_sub(pending.holdings.bytes()));
            let is_overdue = blocks >= MOST_PENDING_BLOCKS || bytes >= MOST_PENDING_BYTES;
            is_overdue && pending.holdings.is_stream_ordered() || {
                is_worth_asking = is_worth_asking && self.is_finished(pending);
                is_worth_asking
            }
        });
    }

    /// When memory is short: frees every block on `queue`, and says if there were any.
    pub fn recycle_all(&self, queue: &Queue) -> bool {
        self.free_pending(&queue.stream, |pending| {
            pending.holdings.is_stream_ordered() || self.is_finished(pending)
        })
    }

    /// Waits for `stream`, and frees on it whatever is finished by then.
    pub fn synchronize(&self, stream: &RawStream) -> Result<()> {
        self.driver.synchronize(stream)?;
        // A pool gives memory back only once the host has waited for its free.
        if self.free_pending(stream, |pending| self.is_finished(pending)) {
            self.driver.synchronize(stream)?;
        }
        Ok(())
    }

    /// Waits until everything that has been dropped is free.
    pub fn finish(&self, queues: &[Arc<Queue>]) -> Result<()> {
        let stream = self.stream()?;
        // The first round may queue more frees, and lets go of owners that hold images.
        for _ in 0..2 {
            queues.iter().try_for_each(|queue| self.wait_for(queue))?;
            self.synchronize(stream)?;
        }
        Ok(())
    }
}

const IN_GRAPH: Error = Error::Capturing { action: "freeing a graph's memory" };

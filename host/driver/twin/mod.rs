//! A device for tests that runs the real kernels on the host, with every access checked.
//!
//! Its streams defer allocations, frees, copies and launches until somebody waits, so a missing wait shows as a
//! wrong result or as a use of memory that is not live. Misuse of the driver panics.

mod controls;
mod schedule;
mod work;

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

pub use controls::Controls;
use cutone_kernels::abi::Grid;
use cutone_kernels::backend::twin;
use schedule::{Point, Schedule, Task};
use work::{Block, Graph, OwnedLaunch, Work};

use super::{
    Capture, Contents, Direction, Driver, Handle, Launch, Opened, Properties, RawEvent, RawPinned, RawStream,
    RawTexture,
};
use crate::layout::Layout;
use crate::sync::lock;
use crate::{Error, Result};

const TEXTURE_ALIGNMENT: usize = 512;

pub struct Twin {
    shared_bytes: u32,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    schedule: Schedule,
    free_bytes: usize,
    /// By address, until their free is queued.
    blocks: BTreeMap<u64, Arc<Block>>,
    events: BTreeMap<usize, Point>,
    /// By stream.
    captures: BTreeMap<usize, Graph>,
    /// The kernels that have been launched, while a test is asking.
    launches: Option<Vec<(&'static str, Grid)>>,
    last_id: usize,
}

/// A new device with few multiprocessors, so that small images take the same paths as large ones on a GPU.
pub fn create(number: usize, shared_bytes: u32, memory_bytes: usize) -> Opened {
    let properties = Properties {
        multiprocessors: 6,
        threads_per_multiprocessor: 1024,
        shared_bytes_per_block: shared_bytes,
        texture_alignment: TEXTURE_ALIGNMENT,
    };
    let mut state = State { free_bytes: memory_bytes, ..State::default() };
    state.schedule.reseed(shared_bytes.into());
    Opened {
        driver: Box::leak(Box::new(Twin { shared_bytes, state: Mutex::new(state) })),
        name: format!("twin {number} with {} KB", shared_bytes >> 10),
        ordinal: None,
        properties: Some(properties),
    }
}

impl Twin {
    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl State {
    fn next_id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }

    fn push(&mut self, stream: usize, task: Task) {
        assert!(!self.captures.contains_key(&stream), "only launches can be captured");
        self.schedule.push(stream, task);
    }

    fn queue(&mut self, stream: &RawStream, work: Work) {
        self.push(stream.raw(), Task::Run(Arc::new(work)));
    }

    fn end_of(&self, stream: &RawStream) -> Point {
        assert!(!self.captures.contains_key(&stream.raw()), "captured work cannot be waited for");
        self.schedule.end_of(stream.raw())
    }

    /// Memory that is in no block is the caller's.
    fn blocks_of<'a>(&self, layouts: impl IntoIterator<Item = &'a Layout>) -> Vec<Arc<Block>> {
        let block_of = |layout: &Layout| {
            let (_, block) = self.blocks.range(..=layout.address).next_back()?;
            (layout.address < block.address + block.bytes as u64).then(|| block.clone())
        };
        layouts.into_iter().filter_map(block_of).collect()
    }
}

impl Driver for Twin {
    fn allocate(&self, bytes: usize, contents: Contents, stream: &RawStream) -> Result<u64> {
        let mut state = self.state();
        let left = state.free_bytes.checked_sub(bytes).ok_or(Error::OutOfMemory { bytes })?;
        let block = Block::zeros(bytes)?;
        if contents == Contents::Unwritten {
            block.poison();
        }
        state.free_bytes = left;
        state.blocks.insert(block.address, block.clone());
        state.queue(stream, Work::Allocate(block.clone()));
        Ok(block.address)
    }

    unsafe fn free(&self, address: u64, bytes: usize, stream: &RawStream) -> Result<()> {
        let mut state = self.state();
        let block = state.blocks.remove(&address).expect("memory is freed once");
        state.free_bytes += bytes;
        state.queue(stream, Work::Free(block));
        Ok(())
    }

    fn allocate_pinned(&'static self, bytes: usize) -> Result<RawPinned> {
        let block = Block::zeros(bytes)?;
        block.is_live.store(true, Relaxed);
        self.state().blocks.insert(block.address, block.clone());
        Ok(Handle::owned(block.address as usize, move |_| {
            self.state().blocks.remove(&block.address);
            block.is_live.store(false, Relaxed);
        }))
    }

    unsafe fn copy(&self, from: &Layout, to: &Layout, _: Direction, stream: &RawStream) -> Result<()> {
        let mut state = self.state();
        let blocks = state.blocks_of([from, to]);
        state.queue(stream, Work::Copy { from: *from, to: *to, blocks });
        Ok(())
    }

    fn create_texture(&'static self, row: &Layout) -> Result<RawTexture> {
        assert!(row.address.is_multiple_of(TEXTURE_ALIGNMENT as u64));
        Ok(Handle::unowned(twin::texture(row.address, row.pixel_type.sample_bytes() as u32) as usize))
    }

    unsafe fn launch(&self, launch: &Launch<'_>, stream: &RawStream) -> Result<()> {
        let (name, grid, [x, y, z]) = (launch.name, launch.grid, launch.grid.blocks);
        assert!(grid.shared_bytes <= self.shared_bytes, "{name} needs too much shared memory: {grid:?}");
        let fits = (1..1 << 31).contains(&x) && (1..1 << 16).contains(&y) && (1..1 << 16).contains(&z);
        assert!(fits, "{name} has too few or too many blocks: {grid:?}");
        let mut state = self.state();
        state.launches.iter_mut().for_each(|launches| launches.push((name, grid)));
        let blocks = state.blocks_of(launch.operands.iter().flatten().map(|operand| operand.layout));
        // SAFETY: the caller's contract.
        let work = Work::Launch { kernel: unsafe { OwnedLaunch::new(launch) }, blocks };
        match state.captures.get_mut(&stream.raw()) {
            Some(graph) => graph.launches.push(work),
            None => state.queue(stream, work),
        }
        Ok(())
    }

    fn create_stream(&'static self) -> Result<RawStream> {
        Ok(Handle::owned(self.state().next_id(), |id| self.state().schedule.destroy(id)))
    }

    fn synchronize(&self, stream: &RawStream) -> Result<()> {
        let mut state = self.state();
        let end = state.end_of(stream);
        state.schedule.run_to(end);
        Ok(())
    }

    fn is_done(&self, stream: &RawStream) -> Result<bool> {
        let mut state = self.state();
        let end = state.end_of(stream);
        Ok(state.schedule.poll(end))
    }

    fn capture(&self, stream: &RawStream) -> Result<Capture> {
        Ok(self.state().captures.get(&stream.raw()).map_or(Capture::None, |graph| Capture::Into(graph.id)))
    }

    fn give_to_graph(&self, token: Arc<()>, stream: &RawStream) -> Result<()> {
        self.state().captures.get_mut(&stream.raw()).expect("the stream is captured").tokens.push(token);
        Ok(())
    }

    fn create_event(&'static self, _timed: bool) -> Result<RawEvent> {
        let mut state = self.state();
        let id = state.next_id();
        state.events.insert(id, Point::default());
        Ok(Handle::owned(id, |id| _ = self.state().events.remove(&id)))
    }

    fn record(&self, event: &RawEvent, stream: &RawStream) -> Result<()> {
        let mut state = self.state();
        let end = state.end_of(stream);
        state.events.insert(event.raw(), end);
        Ok(())
    }

    fn wait(&self, stream: &RawStream, event: &RawEvent) -> Result<()> {
        let mut state = self.state();
        let point = state.events[&event.raw()];
        state.push(stream.raw(), Task::Wait(point));
        Ok(())
    }

    fn synchronize_event(&self, event: &RawEvent) -> Result<()> {
        let state = &mut *self.state();
        state.schedule.run_to(state.events[&event.raw()]);
        Ok(())
    }

    fn has_happened(&self, event: &RawEvent) -> Result<bool> {
        let state = &mut *self.state();
        Ok(state.schedule.poll(state.events[&event.raw()]))
    }

    fn as_twin(&self) -> Option<&Twin> {
        Some(self)
    }
}

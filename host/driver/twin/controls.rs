//! What tests do to a twin's stream, where they would ask the CUDA driver about a GPU's.
#![allow(missing_debug_implementations, reason = "callers cannot name this type")]

use std::sync::Arc;

use cutone_kernels::abi::Grid;

use super::Twin;
use super::schedule::Task;
use super::work::{Graph, Work};

#[derive(Clone, Copy)]
pub struct Controls {
    pub(crate) twin: &'static Twin,
    pub(crate) stream: usize,
}

impl Controls {
    /// Chooses the order in which all of the device's streams will take turns.
    pub fn reseed(self, seed: u64) {
        self.twin.state().schedule.reseed(seed);
    }

    /// The most bytes that the device has needed at once.
    pub fn peak_bytes(self) -> usize {
        self.twin.state().schedule.meter.peak
    }

    /// The kernels that `work` launches on any of the device's streams.
    pub fn launches(self, work: impl FnOnce()) -> Vec<(&'static str, Grid)> {
        self.twin.state().launches = Some(Vec::new());
        work();
        self.twin.state().launches.take().unwrap_or_default()
    }

    /// Holds back what is queued from now on. Waiting for it panics.
    pub fn stall(self) {
        self.twin.state().schedule.push(self.stream, Task::Stall);
    }

    pub fn end_stall(self) {
        self.twin.state().schedule.end_stall(self.stream);
    }

    /// Captures the launches of `work`, and returns what queues them again. Any other use of the stream panics.
    pub fn capture(self, work: impl FnOnce()) -> Box<dyn Fn()> {
        let id = self.twin.state().next_id() as u64;
        self.twin.state().captures.insert(self.stream, Graph { id, ..Graph::default() });
        work();
        let graph = self.twin.state().captures.remove(&self.stream).unwrap_or_default();
        assert!(!graph.launches.is_empty(), "nothing was captured");
        let replay = Arc::new(Work::Replay(graph));
        Box::new(move || self.twin.state().push(self.stream, Task::Run(replay.clone())))
    }
}

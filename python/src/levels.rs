//! The levels of the latest histograms, kept on their devices so that a repeated call uploads nothing.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use cutone::traits::Level;
use cutone::{Levels, Stream};

use crate::devices::lock;
use crate::errors::Result;

const MOST_KEPT: usize = 16;

/// The lists, and the `Levels` made of them.
type Entry = (Vec<Vec<f64>>, Arc<dyn Any + Send + Sync>);

/// The latest made is last.
#[derive(Default)]
pub struct KeptLevels(Mutex<VecDeque<Entry>>);

impl KeptLevels {
    /// The `lists` on the stream's device, with each level as `convert` gives it.
    pub fn on<L: Level>(
        &self,
        stream: &Stream,
        lists: &[Vec<f64>],
        convert: fn(f64) -> L,
    ) -> Result<Arc<Levels<L>>> {
        let is_it = |(kept, levels): &Entry| {
            levels
                .clone()
                .downcast::<Levels<L>>()
                .ok()
                .filter(|levels| levels.device() == stream.device() && kept == lists)
        };
        let found = lock(&self.0).iter().rev().find_map(is_it);
        if let Some(levels) = found {
            if stream.__is_captured() {
                // A graph reads them in every replay, and nothing tells when it is gone.
                std::mem::forget(levels.clone());
            }
            return Ok(levels);
        }
        let converted: Vec<Vec<L>> =
            lists.iter().map(|list| list.iter().copied().map(convert).collect()).collect();
        let levels = Arc::new(Levels::per_channel(stream, &converted)?);
        let mut kept = lock(&self.0);
        kept.push_back((lists.to_vec(), levels.clone()));
        let oldest = (kept.len() > MOST_KEPT).then(|| kept.pop_front());
        // Freeing may wait for a GPU.
        drop(kept);
        drop(oldest);
        Ok(levels)
    }

    pub fn clear(&self) {
        let kept = std::mem::take(&mut *lock(&self.0));
        drop(kept);
    }
}

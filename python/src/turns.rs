//! Lets calls that write the same memory take turns, so that none loses what another has added.

use std::ops::Range;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::devices::lock;

/// Host and GPU memory share one space of addresses.
pub type Span = Range<u64>;

#[derive(Default)]
pub struct Turns {
    state: Mutex<State>,
    ended: Condvar,
}

#[derive(Default)]
struct State {
    taken: Vec<Span>,
    /// Waking nobody would still cost a system call.
    waiting: usize,
}

pub struct Turn<'a> {
    turns: &'a Turns,
    spans: &'a [Span],
}

impl Turns {
    /// Waits until no other call writes any of the `spans`. The caller must not hold the GIL, nor be a thread of the
    /// pool, which could be the very thread that the other call runs on.
    pub fn take<'a>(&'a self, spans: &'a [Span]) -> Turn<'a> {
        let is_wanted =
            |taken: &Span| spans.iter().any(|span| span.start < taken.end && taken.start < span.end);
        let mut state = lock(&self.state);
        while state.taken.iter().any(is_wanted) {
            state.waiting += 1;
            state = self.ended.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
        state.taken.extend_from_slice(spans);
        Turn { turns: self, spans }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.turns.state);
        state.taken.retain(|taken| !self.spans.contains(taken));
        if state.waiting > 0 {
            self.turns.ended.notify_all();
        }
    }
}

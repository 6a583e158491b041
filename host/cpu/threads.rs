//! The threads that share an operation's work: those of the rayon pool that the caller is in, or has named.

use std::cell::Cell;

use rayon::ThreadPool;
use rayon::prelude::*;

thread_local!(static NAMED: Cell<Option<&'static ThreadPool>> = const { Cell::new(None) });

/// Runs `work` on this thread, and what it shares out in the `pool`. Unlike `install`, that wakes no thread for small work.
pub fn with_pool<R>(pool: &'static ThreadPool, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<&'static ThreadPool>);
    impl Drop for Restore {
        fn drop(&mut self) {
            NAMED.set(self.0);
        }
    }
    let _restore = Restore(NAMED.replace(Some(pool)));
    work()
}

pub fn count() -> usize {
    NAMED.get().map_or_else(rayon::current_num_threads, ThreadPool::current_num_threads)
}

/// From inside the pool, its threads stay awake between the steps of `work`.
pub fn inside_pool<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    match NAMED.get() {
        _ if count() == 1 => work(),
        Some(pool) => pool.install(work),
        None => rayon::scope(|_| work()),
    }
}

pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    match NAMED.get() {
        _ if count() == 1 => (first(), second()),
        Some(pool) => pool.join(first, second),
        None => rayon::join(first, second),
    }
}

pub fn for_each_part(parts: usize, work: &(dyn Fn(usize) + Sync)) {
    if parts == 1 || count() == 1 {
        return (0..parts).for_each(work);
    }
    inside_pool(|| (0..parts).into_par_iter().for_each(work));
}

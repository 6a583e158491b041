//! Schedules the threads of each block of a twin launch.

use core::cell::{Cell, RefCell};
use core::ptr;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::vec::Vec;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::memory::{Grant, SharedMemory};
use crate::launch::{Grid, WARP};

/// Why a thread gave way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pause {
    Barrier,
    Shuffle { value: u32, lane: u32 },
    Finished,
}

/// What the running thread can see.
pub(super) struct RunningLaunch {
    pub grid: Grid,
    pub grants: Vec<Grant>,
    pub shared: RefCell<SharedMemory>,
    pub block: Cell<[u32; 3]>,
    pub thread: Cell<u32>,
    pub has_waited: Cell<bool>,
    yielder: Cell<*const Yielder<u32, Pause>>,
}

type Thread = Coroutine<u32, Pause, (), DefaultStack>;

std::thread_local! {
    static LAUNCH: Cell<*const RunningLaunch> = const { Cell::new(ptr::null()) };
}

/// A few sets of stacks serve all callers, since a process may hold only so many mappings.
static STACKS: [Mutex<Vec<DefaultStack>>; 4] = [const { Mutex::new(Vec::new()) }; 4];
static LAUNCHES: AtomicUsize = AtomicUsize::new(0);

/// Runs `body` once per thread of the grid.
///
/// # Safety
/// Every grant must be host memory that is valid for the access it grants.
pub unsafe fn run(grid: Grid, grants: Vec<Grant>, body: &dyn Fn()) {
    assert!(grid.threads.is_multiple_of(WARP), "blocks are made of whole warps");
    let launch = RunningLaunch {
        grid,
        grants,
        shared: RefCell::new(SharedMemory::new(grid.shared_bytes)),
        block: Cell::default(),
        thread: Cell::default(),
        has_waited: Cell::default(),
        yielder: Cell::new(ptr::null()),
    };
    let mut stacks = STACKS.iter().find_map(|set| set.try_lock().ok()).unwrap_or_else(|| {
        let set = &STACKS[LAUNCHES.fetch_add(1, Ordering::Relaxed) % STACKS.len()];
        set.lock().unwrap_or_else(PoisonError::into_inner)
    });
    LAUNCH.set(&launch);
    let [across, down, deep] = grid.blocks;
    for block in (0..deep).flat_map(|z| (0..down).flat_map(move |y| (0..across).map(move |x| [x, y, z]))) {
        launch.block.set(block);
        launch.run_block(&mut stacks, body);
    }
    LAUNCH.set(ptr::null());
}

/// The launch that the calling kernel code belongs to.
pub(super) fn current<'a>() -> &'a RunningLaunch {
    // SAFETY: kernel code runs only inside `run`, which keeps the launch alive.
    unsafe { LAUNCH.get().as_ref() }.expect("kernel code runs only inside a launch")
}

impl RunningLaunch {
    /// Gives way until the scheduler has met the request, and returns its answer.
    pub fn pause(&self, why: Pause) -> u32 {
        let (yielder, has_waited) = (self.yielder.get(), self.has_waited.get());
        // SAFETY: the yielder is the running thread's own, and lives as long as that thread.
        let answer = unsafe { &*yielder }.suspend(why);
        self.yielder.set(yielder);
        self.has_waited.set(has_waited);
        answer
    }

    fn run_block(&self, stacks: &mut Vec<DefaultStack>, body: &dyn Fn()) {
        self.shared.borrow_mut().start_block();
        let spawn = |_| {
            let stack =
                stacks.pop().unwrap_or_else(|| DefaultStack::new(256 << 10).expect("a thread's stack"));
            // SAFETY: the coroutine ends or is dropped within this call, which `self` and `body` outlive.
            unsafe {
                Thread::with_stack_unchecked(stack, |yielder: &Yielder<u32, Pause>, _| {
                    self.yielder.set(yielder);
                    self.has_waited.set(false);
                    body();
                })
            }
        };
        let mut threads: Vec<Thread> = (0..self.grid.threads).map(spawn).collect();
        loop {
            let mut warps =
                threads.chunks_mut(WARP as usize).zip(0..).map(|(warp, i)| self.run_warp(warp, i));
            let first = warps.next();
            assert!(warps.all(|pause| Some(pause) == first), "some warps missed a barrier");
            if first == Some(Pause::Finished) {
                break;
            }
            self.shared.borrow_mut().pass_barrier();
        }
        stacks.extend(threads.into_iter().map(Thread::into_stack));
    }

    /// Runs a warp up to its next barrier or its end.
    fn run_warp(&self, warp: &mut [Thread], index: u32) -> Pause {
        let mut answers = [0; WARP as usize];
        loop {
            let pauses: [Pause; WARP as usize] = core::array::from_fn(|lane| {
                self.thread.set(index * WARP + lane as u32);
                match warp[lane].resume(answers[lane]) {
                    CoroutineResult::Yield(pause) => pause,
                    CoroutineResult::Return(()) => Pause::Finished,
                }
            });
            if !matches!(pauses[0], Pause::Shuffle { .. }) {
                assert!(pauses.iter().all(|&pause| pause == pauses[0]), "a warp diverged: {pauses:?}");
                return pauses[0];
            }
            let requests = pauses.map(|pause| match pause {
                Pause::Shuffle { value, lane } => (value, lane),
                _ => panic!("some lanes missed a shuffle"),
            });
            answers = requests.map(|(_, lane)| requests[(lane % WARP) as usize].0);
        }
    }
}

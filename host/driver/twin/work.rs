//! What a twin's stream does when its turn comes, and the checks on the memory that it touches.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use cutone_kernels::abi::Grid;
use cutone_kernels::backend::twin::{self, Grant};

use crate::Result;
use crate::driver::{Launch, Operand, host};
use crate::layout::Layout;

/// New memory holds this, as far as it is cheap to fill, so that a kernel cannot rely on zeros.
const POISON: u8 = 0xa5;
const POISONED_BYTES: usize = 64 << 20;

/// An allocation. Its bytes last as long as any task names them, so a use after the free fails cleanly.
pub struct Block {
    pub address: u64,
    pub bytes: usize,
    /// Its allocation has run, and its free has not.
    pub is_live: AtomicBool,
}

impl Block {
    pub fn zeros(bytes: usize) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { address: host::allocate_zeroed(bytes)?, bytes, is_live: false.into() }))
    }

    pub fn poison(&self) {
        // SAFETY: the bytes are the block's, which nothing has used yet.
        unsafe { host::pointer::<u8>(self.address).write_bytes(POISON, self.bytes.min(POISONED_BYTES)) };
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block owns the memory, and no task names it any more.
        unsafe { host::free(self.address, self.bytes) };
    }
}

/// The bytes that are live in the order in which work has run, which is what a pool would need.
#[derive(Default)]
pub struct Meter {
    live: usize,
    pub peak: usize,
}

/// A launch that owns its parameters.
pub struct OwnedLaunch {
    name: &'static str,
    grid: Grid,
    body: unsafe fn(*const c_void),
    parameters: Box<[MaybeUninit<u128>]>,
    grants: Vec<Grant>,
}

impl OwnedLaunch {
    /// # Safety
    /// The contract of the driver's `launch`.
    pub unsafe fn new(launch: &Launch<'_>) -> Self {
        let bytes = launch.parameter_bytes;
        let mut parameters = Box::new_uninit_slice(bytes.div_ceil(size_of::<u128>()));
        // SAFETY: both sides have that many bytes.
        unsafe {
            ptr::copy_nonoverlapping(launch.parameters.cast::<u8>(), parameters.as_mut_ptr().cast(), bytes)
        };
        let grants = launch.operands.iter().flatten().map(grant).collect();
        Self { name: launch.name, grid: launch.grid, body: launch.body, parameters, grants }
    }

    fn run(&self) {
        // SAFETY: whoever launched the kernel vouched for its parameters, and its operands are live host memory.
        let run = || unsafe {
            twin::run(self.grid, self.grants.clone(), &|| (self.body)(self.parameters.as_ptr().cast()));
        };
        // The call that queued the kernel has long returned, so a backtrace would not name it.
        let outcome = panic::catch_unwind(AssertUnwindSafe(run));
        assert!(outcome.is_ok(), "the kernel {} failed with {:?}", self.name, self.grid);
    }
}

fn grant(Operand { layout, writes }: &Operand<'_>) -> Grant {
    let (row_bytes, rows, frames) =
        (layout.row_bytes() as u64, layout.shape.height as u64, layout.shape.frames as u64);
    Grant { plane: layout.plane(), row_bytes, rows, frames, writable: *writes }
}

/// Launches that were captured, and what lasts as long as they may run.
#[derive(Default)]
pub struct Graph {
    pub id: u64,
    pub launches: Vec<Work>,
    pub tokens: Vec<Arc<()>>,
}

pub enum Work {
    Allocate(Arc<Block>),
    Free(Arc<Block>),
    Copy { from: Layout, to: Layout, blocks: Vec<Arc<Block>> },
    Launch { kernel: OwnedLaunch, blocks: Vec<Arc<Block>> },
    Replay(Graph),
}

fn check_live(blocks: &[Arc<Block>], user: &str) {
    let are_live = blocks.iter().all(|block| block.is_live.load(Relaxed));
    assert!(are_live, "{user} ran before its memory was allocated or after it was freed");
}

impl Work {
    pub fn run(&self, meter: &mut Meter) {
        match self {
            Self::Allocate(block) => {
                block.is_live.store(true, Relaxed);
                meter.live += block.bytes;
                meter.peak = meter.peak.max(meter.live);
            }
            Self::Free(block) => {
                assert!(block.is_live.swap(false, Relaxed), "memory was freed before it was allocated");
                meter.live -= block.bytes;
            }
            Self::Copy { from, to, blocks } => {
                check_live(blocks, "a copy");
                // SAFETY: whoever queued the copy vouched for both sides until now.
                unsafe { host::copy(from, to) };
            }
            Self::Launch { kernel, blocks } => {
                check_live(blocks, kernel.name);
                kernel.run();
            }
            Self::Replay(graph) => graph.launches.iter().for_each(|launch| launch.run(meter)),
        }
    }
}

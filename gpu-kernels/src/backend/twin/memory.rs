//! The checks on a twin thread's memory accesses.

use std::vec::Vec;

/// Rows of bytes that a launch may read, and perhaps write. The gaps between them are out of bounds.
#[derive(Clone, Copy, Debug)]
pub struct Grant {
    pub plane: crate::launch::Plane,
    pub row_bytes: u64,
    pub rows: u64,
    pub frames: u64,
    pub writable: bool,
}

impl Grant {
    pub(super) fn holds(&self, address: u64, bytes: u32) -> bool {
        let Some(mut offset) = address.checked_sub(self.plane.address) else { return false };
        // Without gaps, a frame is one long row.
        let joined = if self.plane.pitch == self.row_bytes { self.rows } else { 1 };
        for (count, stride) in
            [(self.frames, self.plane.frame_stride), (self.rows / joined, self.plane.pitch)]
        {
            if count > 1 {
                offset -= (offset / stride).min(count - 1) * stride;
            }
        }
        offset + u64::from(bytes) <= self.row_bytes * joined
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SharedAccess {
    Read,
    Write,
    Atomic,
}

/// The latest use of a byte of shared memory. `who` packs the access and the thread, so that comparing is cheap.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(8))]
struct Use {
    phase: u32,
    who: u32,
}

const SEVERAL_THREADS: u32 = 0xffff;

/// Shared memory. A phase is the stretch between two barriers.
pub(super) struct SharedMemory {
    bytes: Vec<u8>,
    uses: Vec<Use>,
    phase: u32,
    first_phase_of_block: u32,
}

impl SharedMemory {
    /// Not zero, so that a kernel which forgets to add it fails.
    pub const BASE: u32 = 1024;

    pub fn new(bytes: u32) -> Self {
        let len = bytes as usize;
        Self {
            bytes: std::vec![0; len],
            uses: std::vec![Use::default(); len],
            phase: 0,
            first_phase_of_block: 0,
        }
    }

    pub fn start_block(&mut self) {
        self.pass_barrier();
        self.first_phase_of_block = self.phase;
    }

    pub fn pass_barrier(&mut self) {
        self.phase += 1;
    }

    /// Checks and records an access, and lends its bytes.
    #[inline(always)]
    pub fn access<const BYTES: usize>(
        &mut self,
        address: u32,
        access: SharedAccess,
        thread: u32,
    ) -> &mut [u8; BYTES] {
        assert!((address as usize).is_multiple_of(BYTES), "misaligned shared access at {address}");
        let (index, size) = (address.wrapping_sub(Self::BASE) as usize / BYTES, self.bytes.len());
        let Some(uses) = self.uses.as_chunks_mut::<BYTES>().0.get_mut(index) else {
            panic!("shared access at {address} is outside {size} bytes");
        };
        let follow = |last: Use| {
            let (last_access, last_thread) = (last.who >> 16, last.who & 0xffff);
            let written = last.phase >= self.first_phase_of_block;
            assert!(written || access == SharedAccess::Write, "uninitialised shared memory at {address}");
            let contested = last.phase == self.phase && last_thread != thread;
            let compatible = access as u32 == last_access && access != SharedAccess::Write;
            assert!(!contested || compatible, "a shared {access:?} at {address} races with another thread");
            let strongest = if last.phase == self.phase && access == SharedAccess::Read {
                last_access
            } else {
                access as u32
            };
            Use { phase: self.phase, who: strongest << 16 | if contested { SEVERAL_THREADS } else { thread } }
        };
        *uses = if uses.iter().all(|last| *last == uses[0]) {
            [follow(uses[0]); BYTES]
        } else {
            uses.map(follow)
        };
        &mut self.bytes.as_chunks_mut().0[index]
    }
}

//! The checks on a twin thread's memory accesses.

use std::vec::Vec;

/// Rows of bytes that a launch may read, and perhaps write. The gaps between them are out of bounds.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub plane: crate::launch::Plane,
    pub row_bytes: u64,
    pub rows: u64,
    pub frames: u64,
    pub writable: bool,
}

impl Window {
    pub(super) fn holds(&self, address: u64, bytes: u32) -> bool {
        let Some(mut offset) = address.checked_sub(self.plane.address) else { return false };
        for (count, stride) in [(self.frames, self.plane.frame_stride), (self.rows, self.plane.pitch)] {
            if count > 1 {
                offset -= (offset / stride).min(count - 1) * stride;
            }
        }
        offset + u64::from(bytes) <= self.row_bytes
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Access {
    #[default]
    Read,
    Write,
    Atomic,
}

/// A byte of shared memory and its latest use.
#[derive(Clone, Copy, Default)]
struct SharedByte {
    value: u8,
    access: Access,
    thread: u16,
    phase: u32,
}

const SEVERAL_THREADS: u16 = u16::MAX;

/// Shared memory. A phase is the stretch between two barriers.
pub(super) struct SharedMemory {
    bytes: Vec<SharedByte>,
    phase: u32,
    first_phase_of_block: u32,
}

impl SharedMemory {
    /// Not zero, so that a kernel which forgets to add it fails.
    pub const BASE: u32 = 1024;

    pub fn new(bytes: u32) -> Self {
        Self { bytes: std::vec![SharedByte::default(); bytes as usize], phase: 0, first_phase_of_block: 0 }
    }

    pub fn start_block(&mut self) {
        self.pass_barrier();
        self.first_phase_of_block = self.phase;
    }

    pub fn pass_barrier(&mut self) {
        self.phase += 1;
    }

    /// Reads into `data`, or writes it. An atomic access adds it.
    pub fn access(&mut self, address: u32, data: &mut [u8], access: Access, thread: u16) {
        assert!((address as usize).is_multiple_of(data.len()), "misaligned shared access at {address}");
        let start = address.wrapping_sub(Self::BASE) as usize;
        let size = self.bytes.len();
        let Some(bytes) = self.bytes.get_mut(start..start + data.len()) else {
            panic!("shared access at {start} is outside {size} bytes");
        };
        let mut carry = 0;
        for (byte, data) in bytes.iter_mut().zip(data) {
            let written = byte.phase >= self.first_phase_of_block;
            assert!(written || access == Access::Write, "uninitialised shared memory at {start}");
            let contested = byte.phase == self.phase && byte.thread != thread;
            let compatible = access == byte.access && access != Access::Write;
            assert!(!contested || compatible, "shared race at {start}: {:?}, then {access:?}", byte.access);
            if byte.phase != self.phase || access != Access::Read {
                byte.access = access;
            }
            (byte.thread, byte.phase) = (if contested { SEVERAL_THREADS } else { thread }, self.phase);
            match access {
                Access::Read => *data = byte.value,
                Access::Write => byte.value = *data,
                Access::Atomic => {
                    carry = (carry >> 8) + u16::from(byte.value) + u16::from(*data);
                    byte.value = carry as u8;
                }
            }
        }
    }
}

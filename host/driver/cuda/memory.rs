//! Allocation, copies and textures. The context is current throughout.

use std::collections::BTreeSet;
use std::ptr;
use std::sync::Mutex;

use super::api::{self, Raw, call};
use super::structs::{Copy2d, DEVICE_MEMORY, HOST_MEMORY, LinearResource, Sampling, Side2d};
use super::{Pool, graph};
use crate::driver::{Capture, Contents, Direction, RawStream, host};
use crate::layout::Layout;
use crate::sync::lock;
use crate::{Error, Result};

const RESOURCE_LINEAR: u32 = 2;
const POINTER_DEVICE_ORDINAL: u32 = 9;
const TEXTURE_READ_AS_INTEGER: u32 = 1;

pub struct Memory {
    device: i32,
    total_bytes: usize,
    pub pool: Option<Pool>,
    /// On a GPU that shares the host's memory, such as a Jetson, a pool may get only a part of it.
    is_integrated: bool,
    /// The addresses that did not come from the pool.
    plain: Mutex<BTreeSet<u64>>,
}

fn naming_size(bytes: usize) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Driver { code: api::OUT_OF_MEMORY, .. } => Error::OutOfMemory { bytes },
        error => error,
    }
}

impl Memory {
    pub fn new(device: i32, pool: Option<Pool>, is_integrated: bool) -> Result<Self> {
        let mut total_bytes = 0;
        // SAFETY: the arguments are a reference and a device.
        unsafe { call!(cuDeviceTotalMem_v2(&mut total_bytes, device)) }?;
        Ok(Self { device, total_bytes, pool, is_integrated, plain: Mutex::default() })
    }

    pub fn allocate(&self, bytes: usize, contents: Contents, stream: &RawStream) -> Result<u64> {
        if bytes > self.total_bytes {
            return Err(Error::OutOfMemory { bytes });
        }
        let pooled = self.pool.as_ref().map(|pool| pool.allocate(bytes, stream));
        let address = pooled
            .filter(|outcome| outcome.is_ok() || !self.is_integrated)
            .unwrap_or_else(|| self.allocate_plain(bytes))
            .map_err(naming_size(bytes))?;
        if contents == Contents::Zeros {
            // SAFETY: the memory is new, and on failure nobody else learns of it.
            unsafe {
                call!(cuMemsetD8Async(address, 0, bytes, stream.raw()))
                    .inspect_err(|_| _ = self.free(address, bytes, stream))
            }?;
        }
        Ok(address)
    }

    fn allocate_plain(&self, bytes: usize) -> Result<u64> {
        let mut address = 0;
        // SAFETY: the argument is a reference.
        unsafe { call!(cuMemAlloc_v2(&mut address, bytes)) }?;
        lock(&self.plain).insert(address);
        Ok(address)
    }

    /// # Safety
    /// `address` and `bytes` are those of one allocation, and `stream` is ordered after all its uses.
    pub unsafe fn free(&self, address: u64, bytes: usize, stream: &RawStream) -> Result<()> {
        let is_plain = lock(&self.plain).remove(&address);
        // SAFETY: the caller's contract.
        unsafe {
            match self.pool.as_ref().filter(|_| !is_plain) {
                Some(pool) => pool.free(address, bytes, stream),
                None => call!(cuStreamSynchronize(stream.raw())).and_then(|()| call!(cuMemFree_v2(address))),
            }
        }
    }

    pub fn allocate_pinned(&self, bytes: usize) -> Result<Raw> {
        let mut address = 0;
        // SAFETY: the zeros go into the memory just allocated.
        unsafe {
            call!(cuMemHostAlloc(&mut address, bytes, 0)).map_err(naming_size(bytes))?;
            host::pointer::<u8>(address as u64).write_bytes(0, bytes);
        }
        Ok(address)
    }

    /// Pool memory has no context to compare, so this compares devices.
    pub fn check_foreign(&self, layout: &Layout, stream: &RawStream) -> Result<()> {
        // Memory that a graph allocates is unknown to the driver until the graph runs.
        let may_be_a_graphs =
            || layout.address != 0 && matches!(graph::capture(stream), Ok(Capture::Into(_)));
        for address in [layout.address, layout.address + layout.bytes() as u64 - 1] {
            if !device_holding(address).map_or_else(may_be_a_graphs, |device| device == self.device) {
                return Err(Error::InvalidLayout {
                    reason: format!("{address:#x} is not memory of GPU {}", self.device),
                });
            }
        }
        Ok(())
    }
}

pub fn device_holding(address: u64) -> Option<i32> {
    let mut device = -1;
    // SAFETY: the attribute is an i32, and any address may be asked about.
    let known =
        unsafe { call!(cuPointerGetAttribute((&raw mut device).cast(), POINTER_DEVICE_ORDINAL, address)) };
    (known.is_ok() && device >= 0).then_some(device)
}

/// # Safety
/// The contract of the driver's `copy`.
pub unsafe fn copy(from: &Layout, to: &Layout, direction: Direction, stream: &RawStream) -> Result<()> {
    let (shape, row_bytes) = (to.shape, to.row_bytes());
    if from.is_packed() && to.is_packed() {
        // SAFETY: the caller's contract.
        return unsafe { call!(cuMemcpyAsync(to.address, from.address, to.bytes(), stream.raw())) };
    }
    let rows_run_on = from.rows_run_on() && to.rows_run_on();
    let (copies, rows) =
        if rows_run_on { (1, shape.height * shape.frames) } else { (shape.frames, shape.height) };
    let (from_type, to_type) = if direction == Direction::Upload {
        (HOST_MEMORY, DEVICE_MEMORY)
    } else {
        (DEVICE_MEMORY, HOST_MEMORY)
    };
    for frame in 0..copies {
        let side = |layout: &Layout, memory_type| {
            let (address, pitch) = (layout.row_address(frame, 0), layout.pitch);
            Side2d {
                memory_type,
                host_address: address,
                device_address: address,
                pitch,
                ..Default::default()
            }
        };
        let rectangle = Copy2d { from: side(from, from_type), to: side(to, to_type), row_bytes, rows };
        // SAFETY: the caller's contract.
        unsafe { call!(cuMemcpy2DAsync_v2(&rectangle, stream.raw())) }?;
    }
    Ok(())
}

pub fn create_texture(row: &Layout) -> Result<u64> {
    let resource = LinearResource {
        resource_type: RESOURCE_LINEAR,
        address: row.address,
        // Unsigned integers of 1, 2 and 4 bytes are formats 1, 2 and 3.
        format: row.pixel_type.sample_bytes().ilog2() + 1,
        channels: 1,
        bytes: row.row_bytes(),
        ..Default::default()
    };
    let (sampling, mut texture) = (Sampling { flags: TEXTURE_READ_AS_INTEGER, ..Default::default() }, 0);
    // SAFETY: the arguments are references. Nothing is read until a kernel names the texture.
    unsafe { call!(cuTexObjectCreate(&mut texture, &resource, &sampling, ptr::null())) }?;
    Ok(texture)
}

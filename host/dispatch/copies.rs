//! Copies of the parts that cannot be used where they lie: those with unsuitable strides, and those on the host.
//!
//! # Safety
//! The unsafe functions here have one contract. What they write may be written, shares no memory with what they read, and
//! is used by nothing else meanwhile. What they read is initialised, and is written by nothing meanwhile.

use std::ptr;

use smallvec::SmallVec;

use super::fold::Fold;
use super::task::{Part, Slot, Task};
use crate::array::{Samples, Strided};
use crate::driver::{Contents, host};
use crate::job::Restriding;
use crate::layout::{Layout, MAX_BYTES, PixelType};
use crate::ops::Backend;
use crate::runtime::{ALIGNMENT, Allocation, Context, HostRegion, HostRegionMut, Scratch};
use crate::{Error, Result, Shape, cpu};

/// So few bytes are sent without waiting for the stream.
const MOST_SENT_BYTES: usize = 64 << 10;
/// A transfer's rows are at least so long, if the array is.
const LEAST_ROW_BYTES: usize = 4096;

/// # Safety
/// The module's contract. Both are on the back end's device.
pub unsafe fn restride(backend: Backend<'_>, src: &Samples<'_>, dst: &Samples<'_>) -> Result<()> {
    let copy = Restriding::new(src, dst);
    match backend.gpu {
        Some(gpu) => gpu.restride(&copy),
        None => {
            // SAFETY: the caller's contract.
            unsafe { cpu::restride::restride(&copy) };
            Ok(())
        }
    }
}

fn room(copy: &Strided) -> usize {
    copy.bytes().next_multiple_of(ALIGNMENT)
}

fn room_of_all(copied: &[(usize, Strided)]) -> Result<usize> {
    let bytes = copied.iter().map(|(_, copy)| room(copy)).fold(0, usize::saturating_add);
    Error::check_limit("bytes to copy", bytes as u128, MAX_BYTES).map(|()| bytes)
}

/// Gets the scratch that [`with_copies`] will use, if the device can spare it.
pub fn reserve_copies(backend: Backend<'_>, copied: &[(usize, Strided)]) -> Result<()> {
    Scratch::for_copies(backend.queue)?.buffers.work.grow_if_spare(backend.queue, room_of_all(copied)?)
}

/// Gives `work` the task with each of the `copied` parts in scratch, as its `Strided` says.
///
/// # Safety
/// The module's contract, for the task's parts.
pub unsafe fn with_copies(
    backend: Backend<'_>,
    task: &Task<'_>,
    copied: &[(usize, Strided)],
    work: impl FnOnce(&Task<'_>) -> Result<()>,
) -> Result<()> {
    if copied.is_empty() {
        return work(task);
    }
    let mut scratch = Scratch::for_copies(backend.queue)?;
    let ((allocation, mut address), mut fitting) =
        (scratch.buffers.work.room(backend.queue, room_of_all(copied)?)?, task.clone());
    for (at, copy) in copied {
        let (part, samples) = (&task.parts[*at], Samples { allocation, strided: copy.clone().at(address) });
        if part.slot != Slot::Destination || task.outline.keeps_content() {
            // SAFETY: the scratch is lent to this call alone.
            unsafe { restride(backend, &part.samples, &samples) }?;
        }
        (fitting.parts[*at].samples, address) = (samples, address + room(copy) as u64);
    }
    work(&fitting)?;
    match copied.iter().find(|(at, _)| task.parts[*at].slot == Slot::Destination) {
        // SAFETY: the work has written all of the copy, and the caller lends the destination.
        Some(&(at, _)) => unsafe { restride(backend, &fitting.parts[at].samples, &task.parts[at].samples) },
        None => Ok(()),
    }
}

impl Fold {
    /// The parts that must be copied, and how their copies lie.
    pub fn copied(&self, task: &Task<'_>) -> Result<SmallVec<[(usize, Strided); 2]>> {
        let copied = task.parts.iter().enumerate().filter(|(_, part)| self.copies(task, part));
        copied.map(|(at, part)| Ok((at, self.copy_of(task, part)?))).collect()
    }
}

/// Samples without gaps as an image that a transfer takes.
fn transferred(dense: &Strided) -> Result<Layout> {
    let (sizes, bytes) =
        (dense.memory_order().into_iter().map(|axis| dense.sizes[axis]), dense.depth.bytes());
    let width =
        sizes.fold(1, |width, size| if width * bytes < LEAST_ROW_BYTES { width * size } else { width });
    let shape = Shape::new(width, dense.bytes() / bytes / width);
    Layout::packed(shape, PixelType::new(dense.depth, 1)).map(|layout| layout.at(dense.address))
}

/// Host memory that lies as `dense` does: `samples` themselves if they do, and else a vector that is returned too.
fn packed_on_host<'a>(samples: &Samples<'a>, dense: &Strided) -> Result<(Samples<'a>, Option<Vec<u64>>)> {
    if samples.strided.is_same_view(&dense.clone().at(samples.strided.address)) {
        return Ok((samples.clone(), None));
    }
    let bytes = dense.bytes();
    let mut words =
        bytemuck::try_zeroed_vec::<u64>(bytes.div_ceil(8)).map_err(|()| Error::OutOfMemory { bytes })?;
    let strided = dense.clone().at(words.as_mut_ptr().expose_provenance() as u64);
    Ok((Samples { allocation: Allocation::of_host(), strided }, Some(words)))
}

/// # Safety
/// The module's contract. `dst` has no gaps.
unsafe fn upload(backend: Backend<'_>, src: &Samples<'_>, dst: &Samples<'_>) -> Result<()> {
    let ((packed, spare), image) = (packed_on_host(src, &dst.strided)?, transferred(&dst.strided)?);
    let address = packed.strided.address;
    // SAFETY: the caller's contract covers `src` and `dst`, and the spare memory is this function's own.
    unsafe {
        if spare.is_some() {
            cpu::restride::restride(&Restriding::new(src, &packed));
        }
        let dst = dst.allocation.region_mut(image);
        match image.bytes() {
            bytes @ ..=MOST_SENT_BYTES => {
                backend.queue.send(std::slice::from_raw_parts(host::pointer(address), bytes), dst)
            }
            _ => backend.queue.upload(HostRegion::from_layout(image.at(address)), dst),
        }
    }
}

/// # Safety
/// The module's contract. `src` has no gaps.
unsafe fn download(backend: Backend<'_>, src: &Samples<'_>, dst: &Samples<'_>) -> Result<()> {
    let ((packed, spare), image) = (packed_on_host(dst, &src.strided)?, transferred(&src.strided)?);
    // SAFETY: the caller's contract covers `src` and `dst`, and the spare memory is this function's own.
    unsafe {
        backend.queue.download(
            src.allocation.region(image),
            HostRegionMut::from_layout(image.at(packed.strided.address)),
        )?;
        if spare.is_some() {
            cpu::restride::restride(&Restriding::new(&packed, dst));
        }
    }
    Ok(())
}

impl Part<'_> {
    /// Whether it lies on the host, and the work is done elsewhere.
    pub fn must_travel(&self, backend: Backend<'_>) -> bool {
        backend.gpu.is_some() && ptr::eq(self.samples.context(), Context::cpu())
    }
}

/// Gives `work` the task with all parts on the back end's device. It has finished with the host's memory on return.
///
/// # Safety
/// The module's contract, for the task's parts.
pub unsafe fn on_device(
    backend: Backend<'_>,
    task: &Task<'_>,
    work: impl FnOnce(&Task<'_>) -> Result<()>,
) -> Result<()> {
    let travelling = || task.parts.iter().enumerate().filter(|(_, part)| part.must_travel(backend));
    if travelling().next().is_none() {
        return work(task);
    }
    let allocate = |(_, part): (usize, &Part<'_>)| {
        let dense = part.samples.strided.packed()?;
        let (allocation, address) = Allocation::for_array(backend.queue, dense.bytes(), Contents::Unwritten)?;
        Ok((allocation, dense.at(address)))
    };
    let (memory, mut arrived) = (travelling().map(allocate).collect::<Result<Vec<_>>>()?, task.clone());
    for ((at, part), (allocation, strided)) in travelling().zip(&memory) {
        arrived.parts[at].samples = Samples { allocation, strided: strided.clone() };
        if part.slot != Slot::Destination || task.outline.keeps_content() {
            // SAFETY: the device's memory is this function's own.
            unsafe { upload(backend, &part.samples, &arrived.parts[at].samples) }?;
        }
    }
    work(&arrived)?;
    match travelling().find(|(_, part)| part.slot == Slot::Destination) {
        // SAFETY: the work has written all of the copy, and the caller lends the destination.
        Some((at, part)) => unsafe { download(backend, &arrived.parts[at].samples, &part.samples) },
        None => Ok(()),
    }
}

/// Waits for `src`, and fills `bytes` with its samples in the order of their indices.
pub fn read_back(backend: Backend<'_>, src: &Samples<'_>, bytes: &mut [u8]) -> Result<()> {
    let Strided { depth, sizes, .. } = &src.strided;
    let dense = Strided::in_index_order(*depth, sizes)?;
    assert!(
        bytes.len() == dense.bytes()
            && (bytes.is_empty() || bytes.as_ptr().addr().is_multiple_of(depth.bytes()))
    );
    let dst = Samples {
        allocation: Allocation::of_host(),
        strided: dense.clone().at(bytes.as_mut_ptr().expose_provenance() as u64),
    };
    let is_on_host = ptr::eq(src.context(), Context::cpu());
    if !is_on_host {
        backend.queue.context.check_owns("source", src.context())?;
    }
    // SAFETY: `src` is borrowed, `dst` is the slice, and the spare memory is this function's own.
    unsafe {
        if bytes.is_empty() {
            Ok(())
        } else if is_on_host {
            cpu::restride::restride(&Restriding::new(src, &dst));
            Ok(())
        } else if src.strided.is_in_index_order() {
            download(backend, src, &dst)
        } else {
            let (allocation, address) =
                Allocation::for_array(backend.queue, dense.bytes(), Contents::Unwritten)?;
            let spare = Samples { allocation: &allocation, strided: dense.at(address) };
            restride(backend, src, &spare).and_then(|()| download(backend, &spare, &dst))
        }
    }
}

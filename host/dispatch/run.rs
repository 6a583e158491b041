//! Does the work of a task, in pieces where its copies would be too large.
//!
//! # Safety
//! The unsafe functions here take a task that has passed [`check_memory`], or a piece of one. Its arrays are borrowed for the
//! whole call, and its destination exclusively.

use smallvec::SmallVec;

use super::copies::{on_device, reserve_copies, restride, with_copies};
use super::fold::Channels;
use super::task::{Slot, Task};
use crate::Result;
use crate::array::{Strided, Use, check_destinations};
use crate::ops::form::C;
use crate::ops::{Backend, ChannelUse, Operation};

/// Larger copies are made in pieces, down to what the operation needs at once.
const MOST_COPIED_BYTES: usize = 256 << 20;
/// A GPU moves whole sectors, so pieces that take turns in memory after fewer bytes each cost as much as the whole. On an H100,
/// a stretch of 13 interleaved bands of 1.1 GB takes 12.5 ms band by band, and 2.9 at once.
const LEAST_RUN_BYTES: usize = 512;
/// So few picked channels are copied one by one, which spares a pass over all the others.
const MOST_GATHERED_CHANNELS: usize = 3;

/// The arrays of a call may share memory.
pub fn check_memory(tasks: &[Task<'_>]) -> Result<()> {
    let mut uses = SmallVec::<[Use<'_>; 6]>::new();
    for (entry, task) in tasks.iter().enumerate() {
        // The operands of a list are the same for each picture.
        for part in task.parts.iter().filter(|part| entry == 0 || !matches!(part.slot, Slot::Operand(_))) {
            let entry =
                if tasks.len() > 1 && matches!(part.slot, Slot::Operand(_)) { usize::MAX } else { entry };
            uses.push(Use {
                name: part.name,
                samples: &part.samples,
                entry,
                writes: part.slot == Slot::Destination,
            });
        }
    }
    check_destinations(&mut uses)
}

/// Cuts a task whose `copies` are too large along the outermost axis that helps, and gives the pieces. Along it they
/// span at least `run_bytes` of the source.
fn pieces<'a>(
    task: &Task<'a>,
    copies: &[(usize, Strided)],
    run_bytes: usize,
    is_allowed: impl Fn(usize) -> bool,
) -> Option<impl Iterator<Item = Task<'a>>> {
    let bytes_along = |axis: usize| {
        let shrinking =
            copies.iter().filter(|(at, copy)| task.parts[*at].follows(axis) && copy.sizes[axis] > 1);
        shrinking.map(|(_, copy)| copy.bytes()).fold(0, usize::saturating_add)
    };
    let helps =
        |&axis: &usize| bytes_along(axis) > MOST_COPIED_BYTES && task.can_cut(axis) && is_allowed(axis);
    let axis = (0..task.sizes.len()).filter(helps).max_by_key(|&axis| task.distance(axis))?;
    let size = task.sizes[axis];
    let apart =
        task.source().samples.strided.step(axis).unsigned_abs() * task.source().samples.strided.depth.bytes();
    let least = run_bytes.checked_div(apart).unwrap_or(0).max(1);
    let step = (size / bytes_along(axis).div_ceil(MOST_COPIED_BYTES)).max(least);
    let piece = move |start| task.piece(axis, start..size.min(start + step));
    (step < size).then(|| (0..size).step_by(step).map(piece))
}

/// The pieces for copies on the device. A GPU parts neighbours in memory only if it has no room for them together.
fn pieces_on_device<'a>(
    backend: Backend<'_>,
    task: &Task<'a>,
    copies: &[(usize, Strided)],
) -> Option<impl Iterator<Item = Task<'a>>> {
    let cut = |run_bytes| pieces(task, copies, run_bytes, |_| true);
    let small = cut(0)?;
    match backend.gpu {
        Some(_) => cut(LEAST_RUN_BYTES).or_else(|| reserve_copies(backend, copies).is_err().then_some(small)),
        None => Some(small),
    }
}

/// # Safety
/// See the module.
pub unsafe fn run(backend: Backend<'_>, operation: &dyn Operation, task: &Task<'_>) -> Result<()> {
    let travelling = task.parts.iter().enumerate().filter(|(_, part)| part.must_travel(backend));
    let travelling: SmallVec<[_; 2]> =
        travelling.map(|(at, part)| (at, part.samples.strided.clone())).collect();
    // Pieces of an inner axis would each have to be gathered on the host.
    let is_outermost = |axis| {
        (0..task.sizes.len())
            .all(|other| task.sizes[other] == 1 || task.distance(other) <= task.distance(axis))
    };
    // SAFETY: a piece of a task, and a task with copies in place of some parts, keep the contract.
    unsafe {
        match pieces(task, &travelling, 0, is_outermost) {
            Some(mut pieces) => pieces.try_for_each(|piece| run(backend, operation, &piece)),
            None => on_device(backend, task, |task| run_on_device(backend, operation, task)),
        }
    }
}

/// # Safety
/// See the module.
unsafe fn run_on_device(backend: Backend<'_>, operation: &dyn Operation, task: &Task<'_>) -> Result<()> {
    let fold = task.cheapest_fold(backend.gpu.is_some())?;
    let copied = fold.copied(task)?;
    // SAFETY: a piece of a task, and a task with copies in place of some parts, keep the contract. The fold copies what
    // the destination would overwrite, and each call ends before the next.
    unsafe {
        if let (ChannelUse::Joined(joined), Channels::AsAxis) = (&task.outline.channels, fold.channels)
            && (task.start[C] + 1..task.start[C] + task.sizes[C]).contains(joined)
        {
            let sides = [0..*joined, *joined..task.sizes[C]];
            return sides
                .into_iter()
                .try_for_each(|side| run_on_device(backend, operation, &task.piece(C, side)));
        }
        if !copied.is_empty()
            && let Some(done) = copy_directly(backend, task)
        {
            return done;
        }
        match pieces_on_device(backend, task, &copied) {
            Some(mut pieces) => pieces.try_for_each(|piece| run_on_device(backend, operation, &piece)),
            None => with_copies(backend, task, &copied, |task| {
                task.calls(backend, &fold).try_for_each(|call| operation.run(call))
            }),
        }
    }
}

/// Does an operation that only moves samples without any scratch, if that is faster.
///
/// # Safety
/// See the module.
unsafe fn copy_directly(backend: Backend<'_>, task: &Task<'_>) -> Option<Result<()>> {
    let [src, dst] = &task.parts[..] else { return None };
    if !task.outline.is_copy || task.is_overwritten(src) {
        return None;
    }
    let copy_channel = |(channel, &pick): (usize, &usize)| {
        let (mut src, mut dst) = (src.samples.clone(), dst.samples.clone());
        src.strided.narrow(C, pick..pick + 1);
        dst.strided.narrow(C, channel..channel + 1);
        // SAFETY: the two do not overlap.
        unsafe { restride(backend, &src, &dst) }
    };
    match &task.outline.channels {
        ChannelUse::Picked(picks) if !picks.iter().copied().eq(0..src.size(C)) => (picks.len()
            <= MOST_GATHERED_CHANNELS)
            .then(|| picks.iter().enumerate().try_for_each(copy_channel)),
        // SAFETY: the two do not overlap.
        _ => Some(unsafe { restride(backend, &src.samples, &dst.samples) }),
    }
}

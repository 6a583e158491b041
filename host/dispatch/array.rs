//! Runs an operation on arrays.
//!
//! # Safety
//! Arrays of a call may share memory, so every task is [checked](check_memory) first. The unsafe functions here take only
//! such a task or a piece of it, whose arrays are borrowed for the whole call, and its destination exclusively.

use smallvec::SmallVec;

use super::align::align;
use super::copies::{on_device, restride, with_copies};
use super::fold::{Channels, Fold};
use super::task::{Slot, Task};
use crate::array::{DynArray, Memory, Roles, Strided, Use, check_destinations};
use crate::driver::Contents;
use crate::layout::PixelType;
use crate::ops::form::{C, X, Y, Z};
use crate::ops::{Backend, Call, ChannelUse, Description, Operation, Outline, Subject};
use crate::runtime::Allocation;
use crate::{Error, Result};

/// Larger copies are made in pieces, down to what the operation needs at once.
const MOST_COPIED_BYTES: usize = 256 << 20;
/// So few picked channels are copied one by one, which spares a pass over all the others.
const MOST_GATHERED_CHANNELS: usize = 3;

pub enum Destination<'a, 'b> {
    New(&'a mut Option<DynArray<'static>>),
    Given(&'a mut DynArray<'b>),
    /// The source, which the caller has borrowed exclusively.
    Source,
}

/// A source that has passed the operation's own checks.
struct Outlined<'a> {
    src: &'a DynArray<'a>,
    roles: Roles,
    outline: Outline<'a>,
    result: Description,
    /// In a list, its place and the list's length.
    entry: Option<(usize, usize)>,
}

fn subject<'a>(
    src: &'a DynArray<'_>,
    roles: &'a Roles,
    entry: Option<(usize, usize)>,
) -> Result<Subject<'a>> {
    let subject = Subject::of_array(roles, &src.strided)?;
    let Some((index, len)) = entry else { return Ok(subject) };
    Error::check_length("pictures in an entry of the list", 1, subject.pictures)?;
    Ok(Subject { entry: Some(index), pictures: len, ..subject })
}

impl<'a> Outlined<'a> {
    fn new(
        operation: &'a dyn Operation,
        (src, mask): (&'a DynArray<'a>, Option<&'a DynArray<'a>>),
        dst: Option<&DynArray<'_>>,
        entry: Option<(usize, usize)>,
    ) -> Result<Self> {
        let roles = src.roles_or(operation.usual_layout())?;
        let subject = Subject { dst_depth: dst.map(|dst| dst.strided.depth), ..subject(src, &roles, entry)? };
        let outline = operation.outline(&subject)?.with_mask(mask.map(Into::into))?.checked(&subject)?;
        let result = Description::new(&outline, &subject, &roles, &src.strided)?;
        if let Some(dst) = dst {
            check_fits(dst, &result)?;
        }
        Ok(Self { src, roles, outline, result, entry })
    }

    fn task(&'a self, backend: Backend<'_>, dst: Option<&'a DynArray<'_>>) -> Result<Task<'a>> {
        let subject = subject(self.src, &self.roles, self.entry)?;
        let mut task = align(&self.outline, (&subject, &self.roles, &self.src.samples()), &self.result)?;
        if let Some(dst) = dst {
            task.place(&dst.samples(), &self.result);
        }
        for part in task.parts.iter().filter(|part| !part.must_travel(backend)) {
            backend.queue.context.check_owns(part.name, part.samples.context())?;
        }
        Ok(task)
    }
}

fn check_fits(dst: &DynArray<'_>, result: &Description) -> Result<()> {
    if dst.strided.sizes[..] != *result.shape() {
        let (expected, found) = (format!("{:?}", result.shape()), dst.strided.sizes.to_vec());
        return Err(Error::ArrayShapeMismatch { operand: "destination", expected, found });
    }
    PixelType::new(dst.strided.depth, 1).check("destination", PixelType::new(result.depth(), 1))?;
    match dst.is_read_only {
        true => Err(Error::InvalidDestination { reason: "it is read-only".into() }),
        false => Ok(()),
    }
}

fn check_memory(tasks: &[Task<'_>]) -> Result<()> {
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

pub fn run_array(
    backend: Backend<'_>,
    operation: &dyn Operation,
    src: &DynArray<'_>,
    dst: Destination<'_, '_>,
) -> Result<()> {
    let (slot, given) = match dst {
        Destination::New(slot) => (Some(slot), None),
        Destination::Given(dst) => (None, Some(&*dst)),
        Destination::Source => (None, Some(src)),
    };
    let outlined = Outlined::new(operation, (src, None), given, None)?;
    let (Outlined { outline, result, .. }, mut task) = (&outlined, outlined.task(backend, given)?);
    if let Some(slot) = slot {
        let contents = if outline.keeps_content() { Contents::Zeros } else { Contents::Unwritten };
        let (allocation, address) = Allocation::for_array(backend.queue, result.strided.bytes(), contents)
            .map_err(|error| outline.explain(error))?;
        let (memory, strided) = (Memory::Owned(allocation), result.strided.clone().at(address));
        let dst =
            slot.insert(DynArray { memory, strided, roles: result.roles(outline.form), is_read_only: false });
        task.place(&dst.samples(), result);
    }
    if src.strided.is_empty() {
        return Ok(());
    }
    check_memory(std::slice::from_ref(&task))?;
    // SAFETY: the task has been checked.
    unsafe { run(backend, operation, &task) }
}

/// Cuts a task whose `copies` are too large along the outermost axis that helps, and gives the pieces.
fn pieces<'a>(
    task: &Task<'a>,
    copies: &[(usize, Strided)],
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
    let step = (size / bytes_along(axis).div_ceil(MOST_COPIED_BYTES)).max(1);
    Some((0..size).step_by(step).map(move |start| task.piece(axis, start..size.min(start + step))))
}

/// # Safety
/// See the module.
unsafe fn run(backend: Backend<'_>, operation: &dyn Operation, task: &Task<'_>) -> Result<()> {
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
        match pieces(task, &travelling, is_outermost) {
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
        match pieces(task, &copied, |_| true) {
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

/// `masks` has an entry for each of the `pictures`, or none at all.
pub fn run_arrays(
    backend: Backend<'_>,
    operation: &dyn Operation,
    pictures: &[DynArray<'_>],
    masks: &[Option<DynArray<'_>>],
    dsts: &mut [DynArray<'_>],
) -> Result<()> {
    let (len, dsts) = (pictures.len(), &*dsts);
    Error::check_length("destinations", len, dsts.len())?;
    Error::check_length("masks", if masks.is_empty() { 0 } else { len }, masks.len())?;
    let outline = |index: usize| {
        let mask = masks.get(index).and_then(Option::as_ref);
        Outlined::new(operation, (&pictures[index], mask), Some(&dsts[index]), Some((index, len)))
    };
    let outlined = (0..len).map(outline).collect::<Result<Vec<_>>>()?;
    let tasks = outlined.iter().zip(dsts).map(|(outlined, dst)| outlined.task(backend, Some(dst)));
    let mut tasks = tasks.collect::<Result<Vec<_>>>()?;
    let Some(first) = tasks.first() else { return operation.run_each(Vec::new()) };
    let pixels =
        |task: &Task<'_>, part: usize| PixelType::new(task.parts[part].samples.strided.depth, task.sizes[C]);
    for task in &tasks {
        pixels(task, 0).check("picture in the list", pixels(first, 0))?;
        pixels(task, 1).check("destination", pixels(first, 1))?;
    }
    check_memory(&tasks)?;
    let Some(channels) = first
        .ways_of_channels()
        .into_iter()
        .find(|&way| tasks.iter().all(|task| is_listable(backend, task, way)))
    else {
        let mut alone =
            tasks.iter().enumerate().map(|(index, task)| task.piece(task.sizes.len() - 1, index..index + 1));
        // SAFETY: the tasks have been checked.
        return alone.try_for_each(|task| unsafe { run(backend, operation, &task) });
    };
    let mut shared = first.clone();
    shared.parts.retain(|part| matches!(part.slot, Slot::Operand(_)));
    tasks.iter_mut().for_each(|task| task.parts.retain(|part| !matches!(part.slot, Slot::Operand(_))));
    let (own, mut all) = (listed_fold(channels), listed_fold(channels));
    all.axes.push(shared.sizes.len() - 1);
    all.frames.end = all.axes.len();
    // SAFETY: the tasks have been checked, so no operand is written and each call has samples of its own.
    unsafe {
        on_device(backend, &shared, |shared| {
            with_copies(backend, shared, &all.copied(shared)?, |shared| {
                let operands = shared.operands(&all);
                let calls = tasks.iter().flat_map(|task| task.calls(backend, &own));
                operation.run_each(calls.map(|call| Call { operands, ..call }).collect())
            })
        })
    }
}

/// Each picture, or each of its planes, as an entry of a list.
fn listed_fold(channels: Channels) -> Fold {
    let axes = [X, Y].into_iter().chain((channels == Channels::AsAxis).then_some(C)).collect();
    Fold { channels, axes, columns: 1, inner: 2, frames: 2..2 }
}

/// Whether a picture can be part of one launch for its whole list.
fn is_listable(backend: Backend<'_>, task: &Task<'_>, channels: Channels) -> bool {
    let (fold, mut own) =
        (listed_fold(channels), task.parts.iter().filter(|part| !matches!(part.slot, Slot::Operand(_))));
    task.sizes[Z] == 1
        && (channels != Channels::AsAxis || task.outline.channels == ChannelUse::Alike)
        && own.all(|part| !part.must_travel(backend) && !fold.copies(task, part))
}

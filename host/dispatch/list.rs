//! Runs an operation on a list of arrays, in shared launches if each lies like an image.

use super::align::align;
use super::copies::{on_device, with_copies};
use super::fold::{Channels, Fold};
use super::run::{check_memory, run};
use super::task::{Slot, Task};
use crate::array::DynArray;
use crate::layout::PixelType;
use crate::ops::form::{C, X, Y, Z};
use crate::ops::list::collect_entries;
use crate::ops::{Backend, Call, ChannelUse, Description, Operation, Subject};
use crate::{Error, Result};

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
    let roles =
        pictures.iter().map(|src| src.roles_or(operation.usual_layout())).collect::<Result<Vec<_>>>()?;
    let outline = |index: usize| {
        let subject = Subject::of_array(&roles[index], &pictures[index].strided)?;
        Error::check_length("pictures in an entry of the list", 1, subject.pictures)?;
        let subject = Subject {
            entry: Some(index),
            pictures: len,
            dst_depth: Some(dsts[index].strided.depth),
            ..subject
        };
        let outline = operation
            .outline(&subject)?
            .with_mask(masks.get(index).and_then(Option::as_ref).map(Into::into))?;
        outline.check(&subject).map(|()| (subject, outline))
    };
    let outlines = collect_entries((0..len).map(outline))?;
    let task = |index: usize| {
        let ((subject, outline), roles, src) = (&outlines[index], &roles[index], &pictures[index]);
        let result = Description::new(outline, subject, roles, &src.strided)?;
        align(backend, outline, (subject, roles, src), (&result, Some(&dsts[index])))
    };
    let mut tasks = collect_entries((0..len).map(task))?;
    let Some(first) = tasks.first() else { return operation.run_each(&mut std::iter::empty()) };
    let pixels =
        |task: &Task<'_>, part: usize| PixelType::new(task.parts[part].samples.strided.depth, task.sizes[C]);
    for task in &tasks {
        pixels(task, 0).check("picture in the list", pixels(first, 0))?;
        pixels(task, 1).check("destination", pixels(first, 1))?;
    }
    check_memory(&tasks)?;
    let Some(channels) = first
        .ways_of_channels(backend.gpu.is_some())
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
                let mut calls = tasks.iter().flat_map(|task| task.calls(backend, &own));
                // A range tells the number, which spares the operation's list from growing.
                let count = len * own.looped().map(|axis| shared.sizes[axis]).product::<usize>();
                let mut next = || calls.next().expect("each picture has as many calls");
                operation.run_each(&mut (0..count).map(|_| Call { operands, ..next() }))
            })
        })
    }
}

/// Each picture, or each of its planes, as an entry of a list.
fn listed_fold(channels: Channels) -> Fold {
    let axes = [X, Y].into_iter().chain((channels == Channels::AsAxis).then_some(C)).collect();
    Fold { channels, axes, columns: 1, inner: 2, frames: 2..2, shares_mask: false }
}

/// Whether a picture can be part of one launch for its whole list.
fn is_listable(backend: Backend<'_>, task: &Task<'_>, channels: Channels) -> bool {
    let (fold, mut own) =
        (listed_fold(channels), task.parts.iter().filter(|part| !matches!(part.slot, Slot::Operand(_))));
    task.sizes[Z] == 1
        && task.ways_of_channels(backend.gpu.is_some()).contains(&channels)
        && (channels != Channels::AsAxis || task.outline.channels == ChannelUse::Alike)
        && own.all(|part| !part.must_travel(backend) && !fold.copies(task, part))
}

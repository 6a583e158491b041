//! Runs an operation on an array.

use super::align::align;
use super::plain;
use super::run::{check_memory, run};
use crate::Result;
use crate::array::{DynArray, Memory};
use crate::ops::{Backend, Description, Operation, Subject};
use crate::runtime::Allocation;

pub enum Destination<'a, 'b> {
    New(&'a mut Option<DynArray<'static>>),
    Given(&'a mut DynArray<'b>),
    /// The source, which the caller has borrowed exclusively.
    Source,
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
    let roles = src.roles_or(operation.usual_layout())?;
    let subject = Subject::of_array(&roles, &src.strided)?;
    let subject = Subject { dst_depth: given.map(|dst| dst.strided.depth), ..subject };
    let outline = operation.outline(&subject)?;
    let outline = if given.is_some() { outline } else { outline.for_new_result() };
    outline.check(&subject)?;
    // SAFETY: `Destination` holds the exclusive borrow, or says that the caller does.
    let plain_call = |dst| unsafe { plain::call(backend, &outline, (&subject, &roles, src), dst) };
    if let Some(call) = given.and_then(plain_call) {
        return operation.run(call);
    }
    let result = Description::new(&outline, &subject, &roles, &src.strided)?;
    let mut task = align(backend, &outline, (&subject, &roles, src), (&result, given))?;
    operation.check_host_arrays(&subject)?;
    if let Some(slot) = slot {
        let (allocation, address) =
            Allocation::for_array(backend.queue, result.strided.bytes(), outline.new_contents())
                .map_err(|error| outline.explain(error))?;
        let (memory, strided) = (Memory::Owned(allocation), result.strided.clone().at(address));
        let dst =
            slot.insert(DynArray { memory, strided, roles: result.roles(outline.form), is_read_only: false });
        task.place(&dst.samples(), &result);
    }
    if src.strided.is_empty() {
        return Ok(());
    }
    check_memory(std::slice::from_ref(&task))?;
    // SAFETY: the task has been checked, and its arrays are borrowed as above.
    unsafe { run(backend, operation, &task) }
}

//! The way to `cutone._frameworks`, which knows what each kind of array can do beyond DLPack.

use std::sync::{Arc, Mutex};

use cutone::dynamic::{Description, DynArray};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};

use crate::depths::name_of;
use crate::devices::{GpuStream, NamedStream, Process, lock};
use crate::dlpack::{self, Exchange, Lease, Tensor};
use crate::errors::Result;

pub fn module(py: Python<'_>) -> PyResult<&Bound<'_, PyModule>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    Ok(MODULE.get_or_try_init(py, || py.import("cutone._frameworks").map(Bound::unbind))?.bind(py))
}

/// One type of array. Its `hooks` are Python's `Framework`, which says what they and the fields read from it mean.
pub struct Framework {
    kind: Py<PyType>,
    pub hooks: Py<PyAny>,
    pub exchange: Option<Exchange>,
    quick_export: Option<Py<PyAny>>,
    empty_like: Option<Py<PyAny>>,
    note_writes: Option<Py<PyAny>>,
    pub imports_results: bool,
    pub is_own_class: bool,
    watchers: Vec<Py<PyAny>>,
}

impl Framework {
    pub fn of(array: &Bound<'_, PyAny>) -> Result<&'static Self> {
        static KNOWN: Mutex<Vec<&'static Framework>> = Mutex::new(Vec::new());
        let is_its = |known: &&&Self| known.kind.as_ptr() == array.get_type_ptr().cast();
        if let Some(known) = lock(&KNOWN).iter().find(is_its) {
            return Ok(known);
        }
        let (kind, hooks) = (array.get_type(), module(array.py())?.call_method1("framework_of", (array,))?);
        let optional = |name| hooks.getattr(name).map(|hook| (!hook.is_none()).then(|| hook.unbind()));
        let framework = Box::leak(Box::new(Self {
            exchange: if hooks.getattr("has_exchange")?.is_truthy()? { Exchange::of(&kind)? } else { None },
            quick_export: optional("quick_export")?,
            empty_like: optional("empty_like")?,
            note_writes: optional("note_writes")?,
            imports_results: hooks.getattr("imports_results")?.is_truthy()?,
            is_own_class: hooks.getattr("is_own_class")?.is_truthy()?,
            watchers: hooks.getattr("watchers")?.extract()?,
            kind: kind.unbind(),
            hooks: hooks.unbind(),
        }));
        lock(&KNOWN).push(framework);
        Ok(framework)
    }

    /// The array as it is, with no stream ordered after its own.
    pub fn quick_export(&self, array: &Bound<'_, PyAny>) -> Option<(Tensor, Lease)> {
        dlpack::consume(&self.quick_export.as_ref()?.bind(array.py()).call1((array,)).ok()?).ok()
    }

    /// Whether two types, such as a class and its subclass, belong to one library.
    pub fn is_like(&self, py: Python<'_>, other: &Self) -> bool {
        self.hooks.bind(py).get_type().is(other.hooks.bind(py).get_type())
    }

    /// Whether a tracer or a mode sees what the framework does now. One that would record a wrong trace is an error.
    pub fn is_watched(&self, py: Python<'_>) -> Result<bool> {
        for watcher in &self.watchers {
            if watcher.bind(py).call0()?.is_truthy()? {
                self.hooks.bind(py).call_method0("check_not_traced")?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The stream on which it now works on that GPU, if it tells.
    pub fn current_stream(
        &self,
        py: Python<'_>,
        process: &Process,
        ordinal: usize,
    ) -> Result<Option<Arc<GpuStream>>> {
        if let Some(exchange) = &self.exchange
            && let Some(kept) = process.kept_stream(ordinal, exchange.current_stream(py, ordinal)?)
        {
            return Ok(Some(kept));
        }
        let named: Option<NamedStream<'_>> =
            self.hooks.bind(py).call_method1(intern!(py, "current_stream"), (ordinal,))?.extract()?;
        named.map(|named| process.stream(py, ordinal, &named)).transpose()
    }

    /// The call has written `lent`, which is `out` or stands in for it.
    pub fn note_write(&self, out: &Bound<'_, PyAny>, lent: &Bound<'_, PyAny>) -> Result<()> {
        let py = out.py();
        match &self.note_writes {
            Some(note_writes) => note_writes.call1(py, ((out,),)),
            None => self.hooks.call_method1(py, intern!(py, "note_write"), (out, lent)),
        }?;
        Ok(())
    }

    /// Memory for a `result` beside `like`, whose samples are the `source`, or `None` if the framework has none to lend.
    pub fn allocate<'py>(
        &self,
        like: &Bound<'py, PyAny>,
        source: &DynArray<'_>,
        result: &Description,
    ) -> Result<Option<Bound<'py, PyAny>>> {
        let py = like.py();
        if let Some(empty_like) = self.empty_like.as_ref().filter(|_| is_just_like(source, result)) {
            return Ok(Some(empty_like.bind(py).call1((like,))?));
        }
        let (shape, strides) = (PyTuple::new(py, result.shape())?, PyTuple::new(py, result.strides())?);
        let arguments = (like, shape, strides, name_of(result.depth()), result.needs_zeros());
        let memory = self.hooks.bind(py).call_method1(intern!(py, "allocate"), arguments)?;
        Ok((!memory.is_none()).then_some(memory))
    }
}

fn is_just_like(source: &DynArray<'_>, result: &Description) -> bool {
    let has_its_stride =
        |axis: usize| source.shape()[axis] == 1 || source.strides()[axis] == result.strides()[axis];
    !result.needs_zeros()
        && (result.depth(), result.shape()) == (source.depth(), source.shape())
        && (0..source.shape().len()).all(has_its_stride)
}

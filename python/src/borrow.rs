//! From a caller's arrays to the library's, in the order of the stream that works on them.

use std::ptr;
use std::sync::Arc;

use cutone::Stream;
use cutone::dynamic::{Depth, DynArray};
use pyo3::intern;
use pyo3::prelude::*;
use smallvec::SmallVec;

use crate::devices::{GpuStream, LEGACY_STREAM, NamedStream, Process};
use crate::dlpack::{self, Held, Lease, Tensor};
use crate::errors::{Result, wrong_value};
use crate::frameworks::Framework;

/// A tensor with no memory has its offset for an address, and no offset is this large.
const LARGEST_OFFSET: u64 = 1 << 40;
/// Asks `__dlpack__` to order nothing.
const NO_STREAM: i64 = -1;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// A caller's `out`.
    Write,
    /// Memory that the call has just allocated.
    New,
}

/// An array whose device is known.
pub struct Located<'py> {
    pub framework: &'static Framework,
    /// Whether the caller's object is of a class whose methods are its framework's own.
    is_own_class: bool,
    /// The caller's object, or a stand-in that DLPack can describe.
    pub lent: Bound<'py, PyAny>,
    /// `None` on the host.
    pub gpu: Option<usize>,
    access: Access,
    /// What a quick export or the exchange API shows. The latter has no lease to keep that memory from being replaced.
    view: Option<(Tensor, Option<Lease>)>,
}

impl<'py> Located<'py> {
    pub fn new(array: &Bound<'py, PyAny>, access: Access) -> Result<Self> {
        let (py, framework) = (array.py(), Framework::of(array)?);
        let is_own_class = framework.is_own_class;
        let hook = |name| framework.hooks.bind(py).call_method1(name, (array,));
        let Some(exchange) = &framework.exchange else {
            // The hooks mend or explain whatever a quick export refuses.
            let is_usable = |(tensor, _): &(Tensor, Lease)| {
                tensor.address.is_multiple_of(tensor.depth.bytes() as u64)
                    && !(tensor.is_read_only && access == Access::Write)
            };
            if let Some((tensor, lease)) = framework.quick_export(array).filter(is_usable) {
                let (lent, gpu) = (array.clone(), tensor.gpu);
                return Ok(Self {
                    framework,
                    is_own_class,
                    lent,
                    gpu,
                    access,
                    view: Some((tensor, Some(lease))),
                });
            }
            let lent = match access {
                Access::Read => hook(intern!(py, "readable"))?,
                Access::Write => hook(intern!(py, "writable"))?,
                Access::New => array.clone(),
            };
            let gpu = framework.hooks.bind(py).call_method1(intern!(py, "gpu_of"), (&lent,))?.extract()?;
            return Ok(Self { framework, is_own_class, lent, gpu, access, view: None });
        };
        let view = exchange.view(array)?;
        let gpu = view.gpu;
        if view.address < LARGEST_OFFSET {
            hook(intern!(py, "check_has_memory"))?;
        }
        // The hooks take time, and most tensors need none: only floats have gradients or a sign kept in a flag.
        let is_float = matches!(view.depth, Depth::F16 | Depth::BF16 | Depth::F32 | Depth::F64);
        let lent = match access {
            Access::Read if is_float => Some(hook(intern!(py, "readable"))?),
            Access::Write if is_float || array.call_method0(intern!(py, "is_inference"))?.is_truthy()? => {
                Some(hook(intern!(py, "writable"))?)
            }
            _ => None,
        };
        if let Some(lent) = lent.filter(|lent| !lent.is(array)) {
            let framework = Framework::of(&lent)?;
            let view = framework
                .exchange
                .as_ref()
                .map(|exchange| exchange.view(&lent))
                .transpose()?
                .map(|view| (view, None));
            return Ok(Self { framework, is_own_class, lent, gpu, access, view });
        }
        Ok(Self { framework, is_own_class, lent: array.clone(), gpu, access, view: Some((view, None)) })
    }

    fn export(&self, stream: Option<i64>) -> Result<(Tensor, Lease)> {
        let py = self.lent.py();
        dlpack::consume(
            &self.framework.hooks.bind(py).call_method1(intern!(py, "export"), (&self.lent, stream))?,
        )
    }
}

pub fn device_name(gpu: Option<usize>) -> String {
    gpu.map_or("the host".into(), |ordinal| format!("GPU {ordinal}"))
}

/// A framework, and its current stream if it names one.
type OwnStream = (&'static Framework, Option<Arc<GpuStream>>);

/// What keeps the arrays of one call valid. Those that [`borrow`](Self::borrow) gives may be used only after
/// [`check_unchanged`](Self::check_unchanged), with no Python code run in between, and while this lives.
pub struct Loans<'py> {
    py: Python<'py>,
    pub process: &'static Process,
    /// Where the call works. `None` on the CPU.
    gpu: Option<Arc<GpuStream>>,
    is_stream_given: bool,
    /// Of each framework that the call has met on the GPU.
    own_streams: SmallVec<[OwnStream; 2]>,
    /// The other streams whose later work must not overtake the call's.
    followers: Vec<Arc<GpuStream>>,
    views: Vec<(&'static Framework, Bound<'py, PyAny>, Tensor)>,
    leases: Vec<Lease>,
    /// Through a subclass, a mode or another framework. PyTorch's own code leaves its tensors alone.
    has_run_foreign_code: bool,
}

impl<'py> Loans<'py> {
    /// For work on the CPU, or on a GPU: on the `given` stream, or else on that of the `source`.
    pub fn new(source: &Located<'py>, gpu: Option<usize>, given: Option<&NamedStream<'py>>) -> Result<Self> {
        let py = source.lent.py();
        let mut loans = Self {
            py,
            process: Process::get(py)?,
            gpu: None,
            is_stream_given: given.is_some(),
            own_streams: SmallVec::new(),
            followers: Vec::new(),
            views: Vec::new(),
            leases: Vec::new(),
            has_run_foreign_code: false,
        };
        if let Some(ordinal) = gpu {
            let is_own = given.is_none() && source.gpu.is_some();
            loans.gpu =
                Some(match if is_own { loans.own_stream(source.framework, ordinal)? } else { None } {
                    Some(own) => own,
                    None => loans.process.stream(py, ordinal, given.unwrap_or(&NamedStream::LEGACY))?,
                });
        }
        Ok(loans)
    }

    pub fn is_on_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    pub fn stream(&self) -> &Stream {
        self.gpu.as_ref().map_or(&self.process.cpu, |gpu| &gpu.stream)
    }

    fn own_stream(
        &mut self,
        framework: &'static Framework,
        ordinal: usize,
    ) -> Result<Option<Arc<GpuStream>>> {
        if let Some((_, stream)) = self.own_streams.iter().find(|(met, _)| ptr::eq(*met, framework)) {
            return Ok(stream.clone());
        }
        let stream = framework.current_stream(self.py, self.process, ordinal)?;
        self.own_streams.push((framework, stream.clone()));
        Ok(stream)
    }

    /// The array is on the host or on the call's GPU. `check` sees it first.
    pub fn borrow(
        &mut self,
        mut array: Located<'py>,
        check: impl FnOnce(&Tensor) -> Result<()>,
    ) -> Result<DynArray<'static>> {
        let work = array.gpu.and_then(|_| self.gpu.clone());
        let is_in_order = work.as_ref().map_or(Ok(true), |work| self.is_in_order(&array, work))?;
        let (tensor, lease) = match array.view.take() {
            Some(view) if is_in_order => view,
            _ => {
                // DLPack's name for the legacy stream is 1.
                let handle =
                    |work: &Arc<GpuStream>| if is_in_order { NO_STREAM } else { work.handle.max(1) as i64 };
                array.export(work.as_ref().map(handle)).map(|(tensor, lease)| (tensor, Some(lease)))?
            }
        };
        if tensor.gpu != work.as_ref().map(|work| work.ordinal) {
            return wrong_value(format!(
                "an array says that it is elsewhere, but is on {}",
                device_name(tensor.gpu)
            ));
        }
        check(&tensor)?;
        let stream = work.as_ref().map_or(&self.process.cpu, |work| &work.stream);
        let raw = tensor.raw().read_only(tensor.is_read_only && array.access != Access::New);
        // SAFETY: the tensor is memory of the stream's device. Until the call returns, its lease or `check_unchanged`
        // vouches for it; as in PyTorch's own operations, no other thread may replace a tensor's storage meanwhile. On a
        // GPU it is then reused only in the order of this stream, or else is held until the work is done.
        let adopted = unsafe {
            if is_in_order {
                self.leases.extend(lease);
                DynArray::adopt(stream, raw, ())
            } else {
                DynArray::adopt(stream, raw, Held(lease))
            }
        }?;
        self.has_run_foreign_code |= !array.is_own_class;
        if array.framework.exchange.is_some() {
            if self.views.is_empty() {
                self.has_run_foreign_code |= array.framework.is_watched(self.py)?;
            }
            self.views.push((array.framework, array.lent, tensor));
        }
        Ok(adopted)
    }

    /// Whether the array's framework works on the call's stream. If not, its own stream is made to follow the call's,
    /// unless the caller has named a stream and so taken charge of that.
    fn is_in_order(&mut self, array: &Located<'py>, work: &GpuStream) -> Result<bool> {
        let follower = match self.own_stream(array.framework, work.ordinal)? {
            Some(own) if own.handle == work.handle => return Ok(true),
            _ if self.is_stream_given => None,
            Some(own) => Some(own),
            // One that names no stream is taken to read its array on the legacy one.
            None if array.access == Access::Write && work.handle != LEGACY_STREAM => {
                Some(self.process.stream(self.py, work.ordinal, &NamedStream::LEGACY)?)
            }
            None => None,
        };
        let is_new =
            |follower: &Arc<GpuStream>| self.followers.iter().all(|other| other.handle != follower.handle);
        let follower = follower.filter(is_new);
        self.followers.extend(follower);
        Ok(false)
    }

    /// Python code that ran since a tensor was borrowed, such as another array's `__dlpack__`, may have freed its memory.
    pub fn check_unchanged(&self) -> Result<()> {
        for (framework, array, borrowed) in self.views.iter().filter(|_| self.has_run_foreign_code) {
            if let Some(exchange) = &framework.exchange
                && exchange.view(array)? != *borrowed
            {
                return wrong_value("a tensor's storage or shape was changed during the call");
            }
        }
        Ok(())
    }

    /// Call it once the work is queued.
    pub fn order_followers(&self) -> Result<()> {
        if !self.followers.is_empty() {
            let done = self.stream().record()?;
            self.followers.iter().try_for_each(|follower| follower.stream.wait_for(&done))?;
        }
        Ok(())
    }
}

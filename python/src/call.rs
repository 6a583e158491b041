//! The one path of every call: parse, borrow, describe, allocate, run.

use std::sync::Arc;

use cutone::Stream;
use cutone::dynamic::{Description, DynArray};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};
use smallvec::{SmallVec, smallvec};

use crate::arguments::{Operand, Parse};
use crate::borrow::{Access, Loans, Located, device_name};
use crate::devices::{self, NamedStream};
use crate::dlpack::{self, Tensor};
use crate::errors::{Result, without_panic, wrong_type, wrong_value};
use crate::frameworks::{self, Framework};
use crate::own_array::Array;
use crate::pieces::Stage;
use crate::step::{Build, Goal, Inputs, Step};
use crate::turns::Span;

type Object<'py> = Bound<'py, PyAny>;
/// A call without a list keeps these off the heap.
type PerPicture<T> = SmallVec<[T; 1]>;

/// A call whose arguments are being parsed. That runs a caller's code, so nothing is borrowed before [`run`](Self::run).
pub struct Call<'py> {
    image: Object<'py>,
    mask: Option<Object<'py>>,
    operands: Vec<(&'static str, Object<'py>)>,
    layout: Option<PyBackedStr>,
    out: Option<Object<'py>>,
    device: Option<String>,
    stream: Option<NamedStream<'py>>,
    stage: Option<Stage>,
    is_list: bool,
    takes_host_operands: bool,
    is_transfer: bool,
    /// The memory of `out`, and any other that the operation changes. Other calls may be using both.
    written: Option<Span>,
    state: Option<Span>,
}

impl<'py> Call<'py> {
    pub fn new(image: Object<'py>, mask: Option<Object<'py>>, options: &Bound<'py, PyDict>) -> Result<Self> {
        let mut call = Self {
            image,
            mask,
            operands: Vec::new(),
            layout: None,
            out: None,
            device: None,
            stream: None,
            stage: None,
            is_list: false,
            takes_host_operands: false,
            is_transfer: false,
            written: None,
            state: None,
        };
        for (key, value) in options {
            match key.cast::<PyString>().map_err(PyErr::from)?.to_str()? {
                "layout" | "out" | "device" | "stream" if value.is_none() => {}
                "layout" => call.layout = Some(Parse::parse("layout", &value)?),
                "out" => call.out = Some(value),
                "piece" => call.stage = Some(Stage::parse(&value)?),
                "device" => call.device = Some(value.str()?.to_string()),
                "stream" => {
                    let named = frameworks::module(value.py())?.call_method1("given_stream", (value,))?;
                    call.stream = Some(named.extract()?);
                }
                unknown => return wrong_type(format!("there is no argument `{unknown}`")),
            }
        }
        if let Some(stage) = &mut call.stage {
            stage.layout = call.layout.take();
        }
        Ok(call)
    }

    pub fn py(&self) -> Python<'py> {
        self.image.py()
    }

    pub fn add_operand(&mut self, name: &'static str, array: &Object<'py>) -> Operand {
        self.operands.push((name, array.clone()));
        Operand(self.operands.len() - 1)
    }

    /// The image may also be a list of pictures. `mask` and `out` are then lists too.
    pub fn or_list(self) -> Self {
        Self { is_list: is_list(&self.image), ..self }
    }

    /// Its operands are a few numbers for each picture, which are carried from the host to an image on a GPU.
    pub fn with_settings_from_host(self) -> Self {
        Self { takes_host_operands: true, ..self }
    }

    /// Its image and its `out` may lie one on the host and one on a GPU.
    pub fn across_devices(self) -> Self {
        Self { is_transfer: true, ..self }
    }

    /// The operation changes this state, so calls that share it take turns.
    pub fn changing(self, state: Span) -> Self {
        Self { state: Some(state), ..self }
    }

    /// `build` hands the operation to [`Step::apply`].
    pub fn run(self, build: impl Fn(&mut Step<'_>) -> Result<()> + Sync) -> Result<Object<'py>> {
        let py = self.image.py();
        let result = without_panic(|| self.run_any(&build));
        dlpack::end_leases(py);
        result
    }

    fn run_any(mut self, build: Build<'_>) -> Result<Object<'py>> {
        let pictures = self.pictures()?;
        let first = Located::new(&pictures[0], Access::Read)?;
        let (framework, home, gpu) = (first.framework, first.gpu, self.chosen_gpu(first.gpu)?);
        let loans = Loans::new(&first, gpu, self.stream.as_ref())?;
        let mut arrays = Borrower {
            loans,
            home,
            is_transfer: self.is_transfer,
            carried_to: gpu.filter(|_| self.device.is_some() || self.stage.is_some()),
        };
        let inputs = self.borrow_inputs(&mut arrays, first, &pictures)?;
        let mut results = Vec::with_capacity(pictures.len());

        if self.stage.as_ref().is_some_and(|stage| !stage.gives_array()) {
            let mut answer = None;
            self.work(&arrays.loans, build, &inputs, Goal::Answer(&mut answer))?;
            let given = self.mask.iter().chain(self.operands.iter().map(|(_, array)| array)).cloned();
            return Ok(answer.expect("the stage has answered").into_object(self.image.py(), given)?);
        }
        if let Some(out) = self.out.take() {
            let mut outs = PerPicture::new();
            for out in self.entries("out", &out, pictures.len())? {
                let located = Located::new(&out, Access::Write)?;
                outs.push((Framework::of(&out)?, out, located.lent.clone()));
                results.push(arrays.image("out", located, |tensor| self.note_written(tensor.span()))?);
            }
            self.work(&arrays.loans, build, &inputs, Goal::Write(&mut results))?;
            for (framework, out, lent) in outs {
                framework.note_write(&out, &lent)?;
            }
            return Ok(out);
        }

        let (mut described, mut memories) = (Vec::with_capacity(pictures.len()), PerPicture::new());
        let (stream, goal) = (&arrays.loans.process.cpu, Goal::Describe(&mut described));
        build(&mut Step { stream, inputs: &inputs, stage: self.stage.as_ref(), goal })?;
        for ((picture, source), description) in pictures.iter().zip(&inputs.sources).zip(&described) {
            let memory = Framework::of(picture)?.allocate(picture, source, description)?;
            results.push(arrays.result(memory.as_ref(), description)?);
            memories.push(memory);
        }
        self.work(&arrays.loans, build, &inputs, Goal::Write(&mut results))?;
        if !self.is_list
            && !framework.imports_results
            && let Some(memory) = memories[0].take()
        {
            return Ok(memory);
        }
        let mut delivered = (memories.into_iter().zip(results).zip(&pictures))
            .map(|((memory, result), like)| deliver(framework, like, memory, result));
        match self.is_list {
            true => Ok(PyList::new(self.image.py(), delivered.collect::<Result<Vec<_>>>()?)?.into_any()),
            false => delivered.next().expect("a call has a picture"),
        }
    }

    /// One span covers all the `out` of a list, so that taking a turn costs the same for any list.
    fn note_written(&mut self, span: Span) {
        let all = self.written.get_or_insert(span.clone());
        *all = all.start.min(span.start)..all.end.max(span.end);
    }

    /// Runs the operation without the GIL, when its turn has come.
    fn work(&self, loans: &Loans<'py>, build: Build<'_>, inputs: &Inputs, goal: Goal<'_>) -> Result<()> {
        let (py, process, stream) = (self.image.py(), loans.process, loans.stream());
        let threads = (!loans.is_on_gpu()).then(|| process.threads(py)).transpose()?;
        let spans: SmallVec<[Span; 2]> = self.written.iter().chain(&self.state).cloned().collect();
        let stage = self.stage.as_ref();
        loans.check_unchanged()?;
        py.detach(|| {
            let _turn = (!spans.is_empty()).then(|| process.turns.take(&spans));
            let work = || build(&mut Step { stream, inputs, stage, goal });
            match threads {
                Some(threads) => Stream::__with_pool(threads, work),
                None => work(),
            }
        })?;
        loans.order_followers()
    }

    fn pictures(&self) -> Result<PerPicture<Object<'py>>> {
        match self.is_list.then(|| self.image.extract::<Vec<_>>()).transpose()? {
            None => Ok(smallvec![self.image.clone()]),
            Some(pictures) if pictures.is_empty() => wrong_value("the list has no pictures"),
            Some(pictures) => Ok(pictures.into()),
        }
    }

    /// What `value` has for each of the call's pictures.
    fn entries(&self, name: &str, value: &Object<'py>, pictures: usize) -> Result<PerPicture<Object<'py>>> {
        if !self.is_list {
            return Ok(smallvec![value.clone()]);
        }
        match is_list(value).then(|| value.extract::<Vec<_>>()).transpose()? {
            Some(entries) if entries.len() == pictures => Ok(entries.into()),
            _ => wrong_value(format!(
                "`{name}` must be a list with an entry for each of the {pictures} pictures"
            )),
        }
    }

    /// Where the call works, for an image at `home`. `None` is the CPU.
    fn chosen_gpu(&self, home: Option<usize>) -> Result<Option<usize>> {
        let Some(device) = self.device.as_deref() else { return Ok(home) };
        let chosen = match (device, device.strip_prefix("cuda:").map(str::parse)) {
            ("cpu", _) => None,
            ("cuda", _) => Some(home.map_or_else(|| devices::first_gpu(self.image.py()), Ok)?),
            (_, Some(Ok(ordinal))) => Some(ordinal),
            _ => {
                return wrong_value(format!(
                    "`device` is '{device}', but must be 'cpu', 'cuda' or such as 'cuda:1'"
                ));
            }
        };
        if home.is_some() && home != chosen {
            let home = device_name(home);
            return wrong_value(format!(
                "`device` is '{device}', but the image is on {home} and is processed there"
            ));
        }
        Ok(chosen)
    }

    fn borrow_inputs(
        &self,
        arrays: &mut Borrower<'py>,
        first: Located<'py>,
        pictures: &[Object<'py>],
    ) -> Result<Inputs> {
        let (framework, mut sources) = (first.framework, Vec::with_capacity(pictures.len()));
        let others = pictures[1..].iter().map(|picture| Located::new(picture, Access::Read));
        for picture in [Ok(first)].into_iter().chain(others) {
            let picture = picture?;
            if self.is_list && !picture.framework.is_like(self.image.py(), framework) {
                return wrong_type("the pictures of a list must be of one kind of array");
            }
            let source = arrays.image("image", picture, |_| {})?;
            sources.push(match &self.layout {
                Some(layout) => source.with_layout(layout)?,
                None => source,
            });
        }
        let masks = self.mask.as_ref().map(|mask| self.entries("mask", mask, pictures.len())).transpose()?;
        let masks = (masks.iter().flatten())
            .map(|mask| (!mask.is_none()).then(|| arrays.operand("mask", mask)).transpose())
            .collect::<Result<_>>()?;
        arrays.carried_to = arrays.carried_to.or(arrays.home.filter(|_| self.takes_host_operands));
        let operands = self.operands.iter().map(|(name, array)| arrays.operand(name, array));
        Ok(Inputs {
            sources,
            is_list: self.is_list,
            has_out: self.out.is_some(),
            masks,
            operands: operands.collect::<Result<_>>()?,
        })
    }
}

fn is_list(value: &Object<'_>) -> bool {
    value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>()
}

/// Borrows the arrays that lie where the call can use them.
struct Borrower<'py> {
    loans: Loans<'py>,
    /// The image's GPU.
    home: Option<usize>,
    is_transfer: bool,
    /// The GPU that `device` names, to which host arrays are carried.
    carried_to: Option<usize>,
}

impl<'py> Borrower<'py> {
    fn check_beside_image(&self, name: &str, gpu: Option<usize>) -> Result<()> {
        if gpu == self.home || self.is_transfer {
            return Ok(());
        }
        wrong_value(format!(
            "`{name}` is on {}, but the image is on {}",
            device_name(gpu),
            device_name(self.home)
        ))
    }

    /// A source or a result, which `inspect` sees first.
    fn image(
        &mut self,
        name: &str,
        array: Located<'py>,
        inspect: impl FnOnce(&Tensor),
    ) -> Result<DynArray<'static>> {
        self.check_beside_image(name, array.gpu)?;
        self.loans.borrow(array, |tensor| {
            inspect(tensor);
            if tensor.is_bool {
                wrong_type("only a mask can be of bool: view the image as uint8")
            } else {
                Ok(())
            }
        })
    }

    fn operand(&mut self, name: &str, array: &Object<'py>) -> Result<DynArray<'static>> {
        let array = Located::new(array, Access::Read)?;
        if self.carried_to.is_none() || (array.gpu.is_some() && array.gpu != self.carried_to) {
            self.check_beside_image(name, array.gpu)?;
        }
        self.loans.borrow(array, |_| Ok(()))
    }

    /// A new result, in the `memory` that a framework has lent or else in the library's own.
    fn result(&mut self, memory: Option<&Object<'py>>, result: &Description) -> Result<DynArray<'static>> {
        match memory {
            Some(memory) => self.image("result", Located::new(memory, Access::New)?, |_| {}),
            None => Ok(DynArray::zeros(self.loans.stream(), result.shape(), result.depth())?),
        }
    }
}

/// A new result as the kind of array that `like` is.
fn deliver<'py>(
    framework: &Framework,
    like: &Object<'py>,
    object: Option<Object<'py>>,
    result: DynArray<'static>,
) -> Result<Object<'py>> {
    let py = like.py();
    let memory = match (object, result.device().cuda_ordinal()) {
        (Some(object), _) if !framework.imports_results => return Ok(object),
        (Some(object), None) => object,
        // Only the library can make the importer's stream wait for the result.
        (_, ordinal) => Bound::new(py, Array::new(Arc::new(result), ordinal.unwrap_or(0)))?.into_any(),
    };
    Ok(framework.hooks.bind(py).call_method1(intern!(py, "imported"), (memory, like))?)
}

//! The one path of every call: parse, borrow, describe, allocate, run.

use std::sync::Arc;

use cutone::dynamic::{Description, DynArray};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};

use crate::arguments::{Operand, Parse};
use crate::borrow::{Access, Loans, Located, device_name};
use crate::devices::{self, NamedStream, Process};
use crate::dlpack::{self, Tensor};
use crate::errors::{Result, without_panic, wrong_type, wrong_value};
use crate::frameworks::{self, Framework};
use crate::own_array::Array;
use crate::step::{Build, Goal, Inputs, Step};
use crate::turns::Span;

type Object<'py> = Bound<'py, PyAny>;

/// A call whose arguments are being parsed. That runs a caller's code, so nothing is borrowed before [`run`](Self::run).
pub struct Call<'py> {
    image: Object<'py>,
    mask: Option<Object<'py>>,
    operands: Vec<(&'static str, Object<'py>)>,
    layout: Option<PyBackedStr>,
    out: Option<Object<'py>>,
    device: Option<String>,
    stream: Option<NamedStream<'py>>,
    is_list: bool,
    /// The memory that it changes and that other calls may know.
    written: Vec<Span>,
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
            is_list: false,
            written: Vec::new(),
        };
        for (key, value) in options {
            match key.cast::<PyString>().map_err(PyErr::from)?.to_str()? {
                "layout" | "out" | "device" | "stream" if value.is_none() => {}
                "layout" => call.layout = Some(Parse::parse("layout", &value)?),
                "out" => call.out = Some(value),
                "device" => call.device = Some(value.str()?.to_string()),
                "stream" => {
                    let named = frameworks::module(value.py())?.call_method1("given_stream", (value,))?;
                    call.stream = Some(named.extract()?);
                }
                unknown => return wrong_type(format!("there is no argument `{unknown}`")),
            }
        }
        Ok(call)
    }

    pub fn add_operand(&mut self, name: &'static str, array: &Object<'py>) -> Operand {
        self.operands.push((name, array.clone()));
        Operand(self.operands.len() - 1)
    }

    /// The image may also be a list of pictures. `mask` and `out` are then lists too.
    pub fn or_list(self) -> Self {
        Self { is_list: is_list(&self.image), ..self }
    }

    /// The operation changes this state, so calls that share it take turns.
    pub fn changing(mut self, state: Span) -> Self {
        self.written.push(state);
        self
    }

    /// `build` hands the operation to [`Step::apply`].
    pub fn run(self, build: impl Fn(&mut Step<'_>) -> Result<()> + Sync) -> Result<Object<'py>> {
        let py = self.image.py();
        let result = without_panic(|| self.run_any(&build));
        dlpack::end_leases(py);
        result
    }

    fn run_any(mut self, build: Build<'_>) -> Result<Object<'py>> {
        let (py, pictures) = (self.image.py(), self.pictures()?);
        let (process, first) = (Process::get(py)?, Located::new(&pictures[0], Access::Read)?);
        let (framework, home) = (first.framework, first.gpu);
        let gpu = self.chosen_gpu(home)?;
        let loans = Loans::new(&first, gpu, self.stream.as_ref())?;
        let mut arrays = Borrower { loans, home, carried_to: self.device.as_ref().and(gpu) };
        let inputs = self.borrow_inputs(&mut arrays, first, &pictures)?;

        let (mut objects, mut results) = (Vec::new(), Vec::new());
        let outs = self.out.as_ref().map(|out| self.entries("out", out, pictures.len())).transpose()?;
        if let Some(outs) = &outs {
            let mut all: Option<Span> = None;
            for out in outs {
                let out = Located::new(out, Access::Write)?;
                objects.push(Some(out.lent.clone()));
                results.push(arrays.image("out", out, |tensor| {
                    let (span, before) = (tensor.span(), all.take().unwrap_or_else(|| tensor.span()));
                    all = Some(span.start.min(before.start)..span.end.max(before.end));
                })?);
            }
            self.written.extend(all);
        } else {
            let mut described = Vec::with_capacity(pictures.len());
            let goal = Goal::Describe(&mut described);
            build(&mut Step { stream: &process.cpu, inputs: &inputs, goal })?;
            for ((picture, source), description) in pictures.iter().zip(&inputs.sources).zip(&described) {
                let (object, result) = arrays.allocate(picture, source, description)?;
                objects.push(object);
                results.push(result);
            }
        }

        let (loans, written) = (&arrays.loans, &self.written);
        let (stream, threads) = (loans.stream(), gpu.is_none().then(|| process.threads(py)).transpose()?);
        loans.check_unchanged()?;
        py.detach(|| {
            let _turn = (!written.is_empty()).then(|| process.turns.take(written));
            let goal = Goal::Write(&mut results);
            let work = || build(&mut Step { stream, inputs: &inputs, goal });
            match threads {
                Some(threads) => threads.install(work),
                None => work(),
            }
        })?;
        loans.order_followers()?;

        if let Some((given, outs)) = self.out.zip(outs) {
            for (out, lent) in outs.iter().zip(objects) {
                Framework::of(out)?.hooks.bind(py).call_method1(intern!(py, "note_write"), (out, lent))?;
            }
            return Ok(given);
        }
        let mut delivered = (objects.into_iter().zip(results).zip(&pictures))
            .map(|((object, result), like)| deliver(framework, like, object, result));
        match self.is_list {
            true => Ok(PyList::new(py, delivered.collect::<Result<Vec<_>>>()?)?.into_any()),
            false => delivered.next().expect("a call has a picture"),
        }
    }

    fn pictures(&self) -> Result<Vec<Object<'py>>> {
        let pictures: Vec<_> = if self.is_list { self.image.extract()? } else { vec![self.image.clone()] };
        if pictures.is_empty() { wrong_value("the list has no pictures") } else { Ok(pictures) }
    }

    /// What `value` has for each of the call's pictures.
    fn entries(&self, name: &str, value: &Object<'py>, pictures: usize) -> Result<Vec<Object<'py>>> {
        match self.is_list.then(|| is_list(value).then(|| value.extract::<Vec<_>>())) {
            None => Ok(vec![value.clone()]),
            Some(Some(Ok(entries))) if entries.len() == pictures => Ok(entries),
            Some(_) => wrong_value(format!(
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
        let operands = self.operands.iter().map(|(name, array)| arrays.operand(name, array));
        Ok(Inputs { sources, is_list: self.is_list, masks, operands: operands.collect::<Result<_>>()? })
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
    /// The GPU that `device` names, to which host arrays are carried.
    carried_to: Option<usize>,
}

impl<'py> Borrower<'py> {
    fn check_beside_image(&self, name: &str, gpu: Option<usize>) -> Result<()> {
        if gpu == self.home {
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

    /// A result beside the `picture`: its framework's own array if that lends memory, and the library's view of it.
    fn allocate(
        &mut self,
        picture: &Object<'py>,
        source: &DynArray<'_>,
        result: &Description,
    ) -> Result<(Option<Object<'py>>, DynArray<'static>)> {
        let framework = Framework::of(picture)?;
        let has_its_stride =
            |axis: usize| source.shape()[axis] == 1 || source.strides()[axis] == result.strides()[axis];
        let is_like_source = !result.needs_zeros()
            && (result.depth(), result.shape()) == (source.depth(), source.shape())
            && (0..source.shape().len()).all(has_its_stride);
        let memory = match &framework.empty_like {
            Some(empty_like) if is_like_source => Some(empty_like.bind(picture.py()).call1((picture,))?),
            _ => framework.allocate(picture, result)?,
        };
        let array = match &memory {
            Some(memory) => self.image("result", Located::new(memory, Access::New)?, |_| {})?,
            None => DynArray::zeros(self.loans.stream(), result.shape(), result.depth())?,
        };
        Ok((memory, array))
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

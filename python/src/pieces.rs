//! A call as one stage of an operation on a whole array, of which the image is a piece.

use cutone::Stream;
use cutone::dynamic::{self, Depth, Description, DynArray, Operation, Piece, Piecewise, Tally};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyBytes, PyDict, PyTuple};

use crate::depths::{depth_named, name_of};
use crate::errors::{Result, wrong_value};
use crate::step::Inputs;

type Axes = Vec<Option<usize>>;

/// The option `piece`, and the whole's layout.
pub struct Stage {
    name: PyBackedStr,
    shape: Vec<usize>,
    pub depth: Depth,
    origin: Vec<usize>,
    state: PyBackedBytes,
    tally: PyBackedBytes,
    pub layout: Option<PyBackedStr>,
}

/// What a stage gives, if that is no array.
pub enum Answer {
    Bytes(Vec<u8>),
    Plan(Box<Plan>),
}

pub struct Plan {
    result: Description,
    result_axes: Axes,
    is_image: bool,
    layout: String,
    separate: Vec<bool>,
    passes: usize,
    reference_passes: Vec<usize>,
    needs_all_channels: bool,
    /// For the mask, if any, and each operand.
    operand_axes: Vec<Option<Axes>>,
}

impl Stage {
    pub fn parse(option: &Bound<'_, PyAny>) -> Result<Self> {
        let (name, shape, dtype, origin, state, tally): (_, _, PyBackedStr, _, _, _) = option.extract()?;
        Ok(Self { name, shape, depth: depth_named(&dtype)?, origin, state, tally, layout: None })
    }

    pub fn gives_array(&self) -> bool {
        self.name == "apply"
    }

    fn whole<'a>(&self, operation: &'a dyn Operation) -> Result<Piecewise<'a>> {
        Ok(Piecewise::new(operation, &self.shape, self.layout.as_deref(), self.depth)?)
    }

    fn resumed<'a>(&self, operation: &'a dyn Operation) -> Result<Piecewise<'a>> {
        let mut whole = self.whole(operation)?;
        if !self.state.is_empty() {
            whole.resume(&self.state)?;
        }
        Ok(whole)
    }

    fn piece<'a>(&'a self, inputs: &'a Inputs) -> Piece<'a> {
        let piece = Piece::new(&inputs.sources[0], &self.origin);
        inputs.mask(0).map_or(piece, |mask| piece.masked(mask))
    }

    /// A piece's result is shaped like its conversion to the depth of the whole's.
    pub fn describe(&self, operation: &dyn Operation, inputs: &Inputs) -> Result<Description> {
        let (depth, piece) = (self.whole(operation)?.describe().depth(), inputs.sources[0].view());
        Ok(dynamic::convert_scale(&[1.0], &[0.0], depth).describe(&piece.with_layout("...W")?)?)
    }

    pub fn apply(
        &self,
        stream: &Stream,
        operation: &dyn Operation,
        inputs: &Inputs,
        dst: &mut DynArray<'_>,
    ) -> Result<()> {
        Ok(self.resumed(operation)?.apply_into(stream, &self.piece(inputs), dst)?)
    }

    pub fn answer(&self, stream: &Stream, operation: &dyn Operation, inputs: &Inputs) -> Result<Answer> {
        if self.name == "plan" {
            return match inputs.mask(0) {
                Some(mask) => self.plan(&operation.masked(mask), inputs),
                None => self.plan(operation, inputs),
            };
        }
        let mut whole = self.resumed(operation)?;
        Ok(Answer::Bytes(match &*self.name {
            "measure" => whole.measure(stream, &self.piece(inputs))?.to_bytes(),
            "measure_reference" => whole.measure_reference(stream, &self.piece(inputs))?.to_bytes(),
            "conclude" => {
                whole.conclude(stream, &Tally::from_bytes(&self.tally)?).map(|()| whole.state().to_vec())?
            }
            "result" => whole.result()?,
            unknown => return wrong_value(format!("there is no stage `{unknown}`")),
        }))
    }

    fn plan(&self, operation: &dyn Operation, inputs: &Inputs) -> Result<Answer> {
        let whole = self.whole(operation)?;
        let arrays = inputs.mask(0).into_iter().chain(&inputs.operands);
        Ok(Answer::Plan(Box::new(Plan {
            result: whole.describe().clone(),
            result_axes: whole.result_axes(),
            is_image: whole.is_image(),
            layout: whole.roles(),
            separate: whole.separate_axes(),
            passes: whole.passes(),
            reference_passes: (0..whole.passes()).filter(|&pass| whole.reads_reference(pass)).collect(),
            needs_all_channels: whole.needs_all_channels(),
            operand_axes: arrays.map(|array| whole.operand_axes(array)).collect::<cutone::Result<_>>()?,
        })))
    }
}

impl Answer {
    /// `arrays` are the call's mask, if any, and its operands.
    pub fn into_object<'py>(
        self,
        py: Python<'py>,
        arrays: impl Iterator<Item = Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let plan = match self {
            Self::Bytes(bytes) => return Ok(PyBytes::new(py, &bytes).into_any()),
            Self::Plan(plan) => *plan,
        };
        let operands = arrays.zip(plan.operand_axes).filter_map(|(array, axes)| Some((array, axes?)));
        let fields = PyDict::new(py);
        fields.set_item("shape", PyTuple::new(py, plan.result.shape())?)?;
        fields.set_item("dtype", name_of(plan.result.depth()))?;
        fields.set_item("axes", plan.result_axes)?;
        fields.set_item("is_image", plan.is_image)?;
        fields.set_item("layout", plan.layout)?;
        fields.set_item("separate", plan.separate)?;
        fields.set_item("passes", plan.passes)?;
        fields.set_item("reference_passes", plan.reference_passes)?;
        fields.set_item("needs_all_channels", plan.needs_all_channels)?;
        fields.set_item("operands", operands.collect::<Vec<_>>())?;
        Ok(fields.into_any())
    }
}

#[pyfunction]
pub fn add_tallies(py: Python<'_>, tallies: Vec<PyBackedBytes>) -> Result<Bound<'_, PyBytes>> {
    let sum = py.detach(|| {
        tallies
            .iter()
            .map(|tally| Tally::from_bytes(tally))
            .sum::<cutone::Result<Tally>>()
            .map(|sum| sum.to_bytes())
    })?;
    Ok(PyBytes::new(py, &sum))
}

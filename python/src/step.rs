//! What a function builds its operation from. It does so to describe the result, and again without the GIL to run.

use cutone::Stream;
use cutone::dynamic::{Depth, Description, DynArray, DynRange, Input, Operation};

use crate::arguments::{Operand, Range, Values};
use crate::errors::Result;
use crate::pieces::{Answer, Stage};

pub type Build<'a> = &'a (dyn Fn(&mut Step<'_>) -> Result<()> + Sync);

/// The arrays that a call reads.
pub struct Inputs {
    /// One, unless the call has a list.
    pub sources: Vec<DynArray<'static>>,
    pub is_list: bool,
    pub has_out: bool,
    /// None at all, or an entry for each source.
    pub masks: Vec<Option<DynArray<'static>>>,
    pub operands: Vec<DynArray<'static>>,
}

impl Inputs {
    pub fn mask(&self, source: usize) -> Option<&DynArray<'static>> {
        self.masks.get(source).and_then(Option::as_ref)
    }
}

pub enum Goal<'a> {
    Describe(&'a mut Vec<Description>),
    Write(&'a mut [DynArray<'static>]),
    /// For a stage that gives no array.
    Answer(&'a mut Option<Answer>),
}

pub struct Step<'a> {
    /// While describing it is the CPU's, since the GIL is held and nothing may wait for a GPU.
    pub stream: &'a Stream,
    pub inputs: &'a Inputs,
    pub stage: Option<&'a Stage>,
    pub goal: Goal<'a>,
}

impl<'a> Step<'a> {
    pub fn source(&self) -> &'a DynArray<'static> {
        &self.inputs.sources[0]
    }

    /// That of the source, or of the whole that it is a piece of.
    pub fn depth(&self) -> Depth {
        self.stage.map_or(self.source().depth(), |stage| stage.depth)
    }

    pub fn array(&self, operand: Operand) -> &'a DynArray<'static> {
        &self.inputs.operands[operand.0]
    }

    pub fn input<'v>(&self, values: &'v Values) -> Input<'v>
    where
        'a: 'v,
    {
        match values {
            Values::Number(number) => (*number).into(),
            Values::Numbers(numbers) => numbers.into(),
            Values::Array(operand) => self.array(*operand).into(),
        }
    }

    pub fn range(&self, range: &Range) -> DynRange<'a> {
        match range {
            Range::Found(settings) => settings.clone().into(),
            Range::Ends(ends) => (*ends).into(),
            Range::Array(operand) => self.array(*operand).into(),
        }
    }

    pub fn apply(&mut self, operation: impl Operation) -> Result<()> {
        self.apply_any(&operation)
    }

    fn apply_any(&mut self, operation: &dyn Operation) -> Result<()> {
        let Inputs { sources, is_list, masks, .. } = self.inputs;
        let (stream, inputs, mask_of) = (self.stream, self.inputs, |index| self.inputs.mask(index));
        match (&mut self.goal, self.stage) {
            (Goal::Describe(results), Some(stage)) => results.push(stage.describe(operation, inputs)?),
            (Goal::Write(results), Some(stage)) => stage.apply(stream, operation, inputs, &mut results[0])?,
            (Goal::Answer(answer), stage) => {
                **answer = stage.map(|stage| stage.answer(stream, operation, inputs)).transpose()?;
            }
            (Goal::Describe(results), None) => {
                for (index, source) in sources.iter().enumerate() {
                    results.push(match mask_of(index) {
                        Some(mask) => operation.__masked_anew(mask, true).describe(source),
                        None => operation.describe(source),
                    }?);
                }
            }
            (Goal::Write(results), None) if *is_list => {
                self.stream.apply_each_array_into(operation, sources, masks, results)?;
            }
            (Goal::Write(results), None) => match mask_of(0) {
                Some(mask) => self.stream.apply_array_into(
                    operation.__masked_anew(mask, !inputs.has_out),
                    &sources[0],
                    &mut results[0],
                ),
                None => self.stream.apply_array_into(operation, &sources[0], &mut results[0]),
            }?,
        }
        Ok(())
    }
}

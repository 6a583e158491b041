//! What a function builds its operation from. It does so to describe the result, and again without the GIL to run.

use cutone::Stream;
use cutone::dynamic::{Description, DynArray, DynRange, Input, Operation};

use crate::arguments::{Operand, Range, Values};
use crate::errors::Result;

pub type Build<'a> = &'a (dyn Fn(&mut Step<'_>) -> Result<()> + Sync);

/// The arrays that a call reads.
pub struct Inputs {
    /// One, unless the call has a list.
    pub sources: Vec<DynArray<'static>>,
    pub is_list: bool,
    /// None at all, or an entry for each source.
    pub masks: Vec<Option<DynArray<'static>>>,
    pub operands: Vec<DynArray<'static>>,
}

pub enum Goal<'a> {
    Describe(&'a mut Vec<Description>),
    Write(&'a mut [DynArray<'static>]),
}

pub struct Step<'a> {
    /// While describing it is the CPU's, since the GIL is held and nothing may wait for a GPU.
    pub stream: &'a Stream,
    pub inputs: &'a Inputs,
    pub goal: Goal<'a>,
}

impl<'a> Step<'a> {
    pub fn source(&self) -> &'a DynArray<'static> {
        &self.inputs.sources[0]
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
        let mask_of = |index: usize| masks.get(index).and_then(Option::as_ref);
        match &mut self.goal {
            Goal::Describe(results) => {
                for (index, source) in sources.iter().enumerate() {
                    results.push(match mask_of(index) {
                        Some(mask) => operation.masked(mask).describe(source),
                        None => operation.describe(source),
                    }?);
                }
            }
            Goal::Write(results) if *is_list => {
                self.stream.apply_each_array_into(operation, sources, masks, results)?;
            }
            Goal::Write(results) => match mask_of(0) {
                Some(mask) => {
                    self.stream.apply_array_into(operation.masked(mask), &sources[0], &mut results[0])
                }
                None => self.stream.apply_array_into(operation, &sources[0], &mut results[0]),
            }?,
        }
        Ok(())
    }
}

//! A chain of tone steps.

use cutone::dynamic::{self, Depth, Input};
use cutone::{Adjust, Step};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::with;
use crate::arguments::{Argument, Operand, Parse, Values, is_plain};
use crate::call::Call;
use crate::errors::{Result, wrong_value};

fn all_steps() -> impl Iterator<Item = Step> {
    (0..).map_while(Step::from_number)
}

/// A name or a number.
impl Parse for Step {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        let step = match value.extract::<&str>() {
            Ok(text) => all_steps().find(|step| step.to_string() == text),
            Err(_) => value.extract().ok().and_then(Step::from_number),
        };
        let names = || all_steps().map(|step| step.to_string()).collect::<Vec<_>>();
        step.map_or_else(
            || wrong_value(format!("`{name}` has {value:?}, but each must be one of {:?}", names())),
            Ok,
        )
    }
}

pub enum Steps {
    Listed(Vec<Step>),
    Array(Operand),
}

impl Argument for Steps {
    fn read<'py>(name: &'static str, value: &Bound<'py, PyAny>, call: &mut Call<'py>) -> Result<Self> {
        match is_plain(value) || value.is_none() || value.is_instance_of::<PyString>() {
            true => Vec::parse(name, value).map(Self::Listed),
            false => Ok(Self::Array(call.add_operand(name, value))),
        }
    }
}

impl Argument for Option<Values> {
    fn read<'py>(name: &'static str, value: &Bound<'py, PyAny>, call: &mut Call<'py>) -> Result<Self> {
        (!value.is_none()).then(|| Values::read(name, value, call)).transpose()
    }
}

functions!(
    fn adjust(
        call: Call,
        steps: Steps,
        amounts: Option<Values>,
        dtype: Option<Depth>,
        mean: Option<Vec<f64>>,
        deviation: Option<Vec<f64>>,
        keep_alpha: Option<bool>,
    ) {
        call.with_settings_from_host().run(|step| {
            let len = match &steps {
                Steps::Listed(steps) => steps.len(),
                // More are refused anyway.
                Steps::Array(rows) => {
                    step.array(*rows).shape().last().map_or(1, |&len| len.min(u8::MAX.into()))
                }
            };
            // A step that needs an amount refuses NaN.
            let absent = vec![f64::NAN; if amounts.is_none() { len } else { 0 }];
            let amounts = amounts.as_ref().map_or(Input::from(&absent), |amounts| step.input(amounts));
            let mut settings = match &steps {
                Steps::Listed(steps) => Adjust::new(steps, amounts),
                Steps::Array(rows) => Adjust::per_picture(step.array(*rows), amounts),
            };
            if mean.is_some() || deviation.is_some() {
                settings = settings
                    .normalize(mean.as_deref().unwrap_or(&[0.0]), deviation.as_deref().unwrap_or(&[1.0]));
            }
            step.apply(dynamic::adjust(with(settings, keep_alpha, Adjust::keep_alpha), dtype))
        })
    }
);

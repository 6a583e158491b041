//! Histograms, percentiles and statistics.

use cutone::dynamic::{self, Depth};
use cutone::{AutoRange, EvenBins};
use pyo3::prelude::*;

use super::with;
use crate::arguments::{Parse, common_length};
use crate::devices::Process;
use crate::errors::Result;

pub fn auto_range(
    (low, high): (Vec<f64>, Vec<f64>),
    joint_channels: bool,
    joint_frames: bool,
    keep_alpha: Option<bool>,
) -> Result<AutoRange> {
    let range = match common_length("`low` and `high`", [low.len(), high.len()])? {
        1 => AutoRange::new().percentiles(low[0], high[0]),
        channels => {
            let pairs: Vec<_> =
                (0..channels).map(|at| (low[at % low.len()], high[at % high.len()])).collect();
            AutoRange::new().channel_percentiles(&pairs)
        }
    };
    let range = range.joint_channels(joint_channels).joint_frames(joint_frames);
    Ok(with(range, keep_alpha, AutoRange::keep_alpha))
}

#[pyfunction]
pub fn even_levels(
    count: &Bound<'_, PyAny>,
    lower: &Bound<'_, PyAny>,
    upper: &Bound<'_, PyAny>,
) -> Result<Vec<i32>> {
    let (lower, upper) = (Parse::parse("lower", lower)?, Parse::parse("upper", upper)?);
    Ok(cutone::even_levels(Parse::parse("count", count)?, lower, upper)?)
}

functions!(
    fn calc_hist(call: Call) {
        call.run(|step| step.apply(dynamic::calc_hist()))
    }

    fn hist_even(call: Call, bins: Vec<usize>, lower: Vec<f64>, upper: Vec<f64>) {
        let channels = common_length("`bins`, `lower` and `upper`", [bins.len(), lower.len(), upper.len()])?;
        let even = |at: usize| {
            EvenBins::between(bins[at % bins.len()], lower[at % lower.len()], upper[at % upper.len()])
        };
        let bins = (0..channels).map(even).collect::<cutone::Result<Vec<_>>>()?;
        call.run(|step| step.apply(dynamic::hist_even(&bins)))
    }

    fn hist_range(call: Call, levels: Vec<Vec<f64>>) {
        let kept = &Process::get(call.py())?.levels;
        call.run(|step| {
            // A sample that was written as 0.1 then lies on the level 0.1, and not beside it.
            if matches!(step.depth(), Depth::F16 | Depth::BF16 | Depth::F32) {
                step.apply(dynamic::hist_range(&*kept.on(step.stream, &levels, |level| level as f32)?))
            } else {
                step.apply(dynamic::hist_range(&*kept.on(step.stream, &levels, |level| level)?))
            }
        })
    }

    fn percentiles(call: Call, percents: Vec<f64>) {
        call.run(|step| step.apply(dynamic::percentiles(&percents)))
    }

    fn tone_range(
        call: Call,
        low: Vec<f64>,
        high: Vec<f64>,
        joint_channels: bool,
        joint_frames: bool,
        keep_alpha: Option<bool>,
    ) {
        let settings = auto_range((low, high), joint_channels, joint_frames, keep_alpha)?;
        call.run(|step| step.apply(dynamic::tone_range(settings.clone())))
    }

    fn statistics(call: Call) {
        call.run(|step| step.apply(dynamic::statistics()))
    }

    fn mean_of_frames(call: Call) {
        call.run(|step| step.apply(dynamic::mean_of_frames()))
    }

    fn otsu_threshold(call: Call) {
        call.run(|step| step.apply(dynamic::otsu_threshold()))
    }

    fn otsu_from_histogram(call: Call) {
        call.run(|step| step.apply(dynamic::otsu_from_histogram(None)))
    }
);

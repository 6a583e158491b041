//! Histograms, percentiles and statistics.

use cutone::dynamic::{self, Depth};
use cutone::{AutoRange, EvenBins, Levels};
use pyo3::prelude::*;

use crate::arguments::{Parse, whole};
use crate::errors::{Result, wrong_value};

pub fn auto_range(
    low: f64,
    high: f64,
    joint_channels: bool,
    joint_frames: bool,
    keep_alpha: bool,
) -> AutoRange {
    let range = AutoRange::new().percentiles(low, high);
    range.joint_channels(joint_channels).joint_frames(joint_frames).keep_alpha(keep_alpha)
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

fn converted<T>(lists: &[Vec<f64>], convert: impl Fn(f64) -> Result<T>) -> Result<Vec<Vec<T>>> {
    lists.iter().map(|list| list.iter().map(|&level| convert(level)).collect()).collect()
}

functions!(
    fn calc_hist(call: Call) {
        call.run(|step| step.apply(dynamic::calc_hist()))
    }

    fn hist_even(call: Call, bins: Vec<usize>, lower: Vec<i32>, upper: Vec<i32>) {
        let lengths = [bins.len(), lower.len(), upper.len()];
        let channels = lengths.into_iter().fold(1, usize::max);
        if lengths.iter().any(|length| ![1, channels].contains(length)) {
            return wrong_value(format!(
                "`bins`, `lower` and `upper` have {lengths:?} numbers, but each needs one, or one for each channel"
            ));
        }
        let even = |at: usize| {
            EvenBins::new(bins[at % bins.len()], lower[at % lower.len()], upper[at % upper.len()])
        };
        let bins = (0..channels).map(even).collect::<cutone::Result<Vec<_>>>()?;
        call.run(|step| step.apply(dynamic::hist_even(&bins)))
    }

    fn hist_range(call: Call, levels: Vec<Vec<f64>>) {
        call.run(|step| {
            if step.source().depth() == Depth::F32 {
                let lists = converted(&levels, |level| Ok(level as f32))?;
                step.apply(dynamic::hist_range(&Levels::per_channel(step.stream, &lists)?))
            } else {
                let lists = converted(&levels, |level| whole::<i32>("levels", level))?;
                step.apply(dynamic::hist_range(&Levels::per_channel(step.stream, &lists)?))
            }
        })
    }

    fn percentiles(call: Call, percents: Vec<f64>) {
        call.run(|step| step.apply(dynamic::percentiles(&percents)))
    }

    fn tone_range(
        call: Call,
        low: f64,
        high: f64,
        joint_channels: bool,
        joint_frames: bool,
        keep_alpha: bool,
    ) {
        let settings = auto_range(low, high, joint_channels, joint_frames, keep_alpha);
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

//! Operations that map each frame's tones through one curve.

use cutone::dynamic::{self, Depth, DynRange};
use cutone::{Equalize, EqualizeRule, Matching, Stretch};
use pyo3::prelude::*;

use super::measures::auto_range;
use super::with;
use crate::arguments::{Operand, Range, Values};

fn stretching(
    range: DynRange<'_>,
    to: Option<[f64; 2]>,
    clip: bool,
    keep_alpha: Option<bool>,
) -> Stretch<'_> {
    let settings = with(Stretch::over(range).clip(clip), keep_alpha, Stretch::keep_alpha);
    with(settings, to, |settings, [start, end]| settings.to(start, end))
}

functions!(
    fn equalize_hist(call: Call, rule: EqualizeRule, keep_alpha: Option<bool>) {
        let settings = with(Equalize::new().rule(rule), keep_alpha, Equalize::keep_alpha);
        call.or_list().run(|step| step.apply(dynamic::equalize(settings.clone())))
    }

    fn stretch(
        call: Call,
        low: Vec<f64>,
        high: Vec<f64>,
        joint_channels: bool,
        joint_frames: bool,
        to: Option<[f64; 2]>,
        clip: bool,
        keep_alpha: Option<bool>,
        dtype: Option<Depth>,
    ) {
        let range = auto_range((low, high), joint_channels, joint_frames, keep_alpha)?;
        call.run(|step| {
            step.apply(dynamic::stretch(stretching(range.clone().into(), to, clip, keep_alpha), dtype))
        })
    }

    fn stretch_over(
        call: Call,
        range: Range,
        to: Option<[f64; 2]>,
        clip: bool,
        keep_alpha: Option<bool>,
        dtype: Option<Depth>,
    ) {
        call.run(|step| {
            step.apply(dynamic::stretch(stretching(step.range(&range), to, clip, keep_alpha), dtype))
        })
    }

    fn match_histogram(
        call: Call,
        reference: Operand,
        reference_mask: Option<Operand>,
        keep_alpha: Option<bool>,
    ) {
        let settings = with(Matching::new(), keep_alpha, Matching::keep_alpha);
        call.run(|step| {
            let mask = reference_mask.map(|mask| step.array(mask));
            step.apply(dynamic::match_array(step.array(reference), mask, settings.clone()))
        })
    }

    fn threshold(call: Call, level: Values) {
        call.run(|step| step.apply(dynamic::threshold(step.input(&level))))
    }

    fn look_up(call: Call, table: Operand) {
        call.run(|step| step.apply(dynamic::look_up_rows(step.array(table))))
    }
);

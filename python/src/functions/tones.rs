//! Operations that map each frame's tones through one curve.

use cutone::dynamic::{self, Depth};
use cutone::{Equalize, EqualizeRule, Matching};
use pyo3::prelude::*;

use super::measures::auto_range;
use crate::arguments::{Operand, Range, Values};

functions!(
    fn equalize_hist(call: Call, rule: EqualizeRule, keep_alpha: bool) {
        call.or_list()
            .run(|step| step.apply(dynamic::equalize(Equalize::new().rule(rule).keep_alpha(keep_alpha))))
    }

    fn stretch(
        call: Call,
        low: f64,
        high: f64,
        joint_channels: bool,
        joint_frames: bool,
        keep_alpha: bool,
        dtype: Option<Depth>,
    ) {
        let range = auto_range(low, high, joint_channels, joint_frames, keep_alpha);
        call.run(|step| step.apply(dynamic::stretch(range.clone(), dtype)))
    }

    fn stretch_over(call: Call, range: Range, dtype: Option<Depth>) {
        call.run(|step| step.apply(dynamic::stretch(step.range(&range), dtype)))
    }

    fn match_histogram(call: Call, reference: Operand, reference_mask: Option<Operand>, keep_alpha: bool) {
        call.run(|step| {
            let (mask, settings) =
                (reference_mask.map(|mask| step.array(mask)), Matching::new().keep_alpha(keep_alpha));
            step.apply(dynamic::match_array(step.array(reference), mask, settings))
        })
    }

    fn threshold(call: Call, level: Values) {
        call.run(|step| step.apply(dynamic::threshold(step.input(&level))))
    }

    fn look_up(call: Call, table: Operand) {
        call.run(|step| step.apply(dynamic::look_up_rows(step.array(table))))
    }
);

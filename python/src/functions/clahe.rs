//! CLAHE of whole pictures and volumes.

use cutone::dynamic::{self, Depth};
use cutone::{ChannelOrder, Clahe, ClaheRule, ColorSpace, ContinuousClahe};
use pyo3::prelude::*;

use super::with;
use crate::arguments::{Range, Values};
use crate::errors::{Result, wrong_value};

/// What the channels are, which every form of CLAHE is told.
#[derive(Clone, Copy, PartialEq)]
pub struct Channels {
    pub color: Option<ColorSpace>,
    pub order: ChannelOrder,
    pub keep_alpha: Option<bool>,
}

impl Channels {
    pub fn exact_rule(
        self,
        (across, down): (usize, usize),
        bits: Option<u32>,
        shift: u32,
    ) -> ClaheRule<'static> {
        let settings = with(Clahe::new().grid(across, down).shift(shift), bits, Clahe::bits);
        let settings = with(settings, self.keep_alpha, Clahe::keep_alpha);
        match self.color {
            Some(space) => ClaheRule::color(settings.color_space(space), self.order),
            None => settings.into(),
        }
    }

    pub fn continuous(self, settings: ContinuousClahe) -> ContinuousClahe {
        let settings = with(settings, self.keep_alpha, ContinuousClahe::keep_alpha);
        with(settings, self.color, |settings, space| settings.color(space, self.order))
    }
}

pub fn continuous_settings(grid: &[usize], bins: usize) -> Result<ContinuousClahe> {
    let settings = ContinuousClahe::new().bins(bins);
    match *grid {
        [across, down] => Ok(settings.grid(across, down)),
        [across, down, deep] => Ok(settings.grid(across, down).volume(deep)),
        _ => wrong_value(format!("`grid` must be two or three numbers, not {grid:?}")),
    }
}

functions!(
    fn clahe(
        call: Call,
        clip_limit: Values,
        grid: (usize, usize),
        color: Option<ColorSpace>,
        order: ChannelOrder,
        keep_alpha: Option<bool>,
        bits: Option<u32>,
        shift: u32,
    ) {
        let channels = Channels { color, order, keep_alpha };
        call.or_list().run(|step| {
            let rule = channels.exact_rule(grid, bits, shift).clip_limits(step.input(&clip_limit));
            step.apply(dynamic::clahe(rule, None))
        })
    }

    fn clahe_continuous(
        call: Call,
        clip_limit: Values,
        grid: Vec<usize>,
        color: Option<ColorSpace>,
        order: ChannelOrder,
        keep_alpha: Option<bool>,
        range: Range,
        bins: usize,
        dtype: Option<Depth>,
    ) {
        let settings = Channels { color, order, keep_alpha }.continuous(continuous_settings(&grid, bins)?);
        call.or_list().run(|step| {
            let rule = ClaheRule::continuous(settings.clone(), step.range(&range));
            step.apply(dynamic::clahe(rule.clip_limits(step.input(&clip_limit)), dtype))
        })
    }
);

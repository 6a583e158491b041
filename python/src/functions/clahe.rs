//! CLAHE of whole pictures, volumes and video.

use std::ptr;
use std::sync::{Mutex, MutexGuard, TryLockError};

use cutone::dynamic::{self, Depth};
use cutone::{ChannelOrder, Clahe, ClaheRule, ClaheVideo, ColorSpace, ContinuousClahe};
use pyo3::prelude::*;

use crate::arguments::{Parse, Range, Values};
use crate::devices::Process;
use crate::errors::{Result, wrong_type, wrong_value};
use crate::step::Goal;
use crate::turns::Span;

pub fn exact_rule(
    (across, down): (usize, usize),
    color: Option<ColorSpace>,
    order: ChannelOrder,
    bits: Option<u32>,
    shift: u32,
) -> ClaheRule<'static> {
    let settings = Clahe::new().grid(across, down).shift(shift);
    let settings = if let Some(bits) = bits { settings.bits(bits) } else { settings };
    match color {
        Some(space) => ClaheRule::color(settings.color_space(space), order),
        None => settings.into(),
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

#[pyclass(frozen, module = "cutone._native")]
pub struct Video {
    settings: ContinuousClahe,
    smoothing: f32,
    memory: Mutex<ClaheVideo>,
}

impl Video {
    /// What a call must have its turn at before it uses the [`memory`](Self::memory).
    fn span(&self) -> Span {
        let address = ptr::from_ref(self).addr() as u64;
        address..address + 1
    }

    fn memory(&self) -> Result<MutexGuard<'_, ClaheVideo>> {
        self.memory.try_lock().or_else(|error| match error {
            TryLockError::Poisoned(memory) => Ok(memory.into_inner()),
            TryLockError::WouldBlock => wrong_value("the video was in use when this process was forked"),
        })
    }
}

#[pymethods]
impl Video {
    #[new]
    fn new(
        clip_limit: &Bound<'_, PyAny>,
        grid: &Bound<'_, PyAny>,
        bins: &Bound<'_, PyAny>,
        smoothing: &Bound<'_, PyAny>,
    ) -> Result<Self> {
        let ((across, down), smoothing) =
            (Parse::parse("grid", grid)?, f64::parse("smoothing", smoothing)? as f32);
        let settings = continuous_settings(&[across, down], Parse::parse("bins", bins)?)?
            .clip_limit(Parse::parse("clip_limit", clip_limit)?);
        let memory = ClaheVideo::new(settings.clone(), smoothing);
        memory.check()?;
        Ok(Self { settings, smoothing, memory: Mutex::new(memory) })
    }

    fn reset(&self, py: Python<'_>) -> Result<()> {
        let (process, spans) = (Process::get(py)?, [self.span()]);
        py.detach(|| {
            let _turn = process.turns.take(&spans);
            self.memory().map(|mut memory| memory.reset())
        })
    }
}

impl Parse for Py<Video> {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        match value.getattr_opt("_memory")?.and_then(|memory| memory.cast_into().ok()) {
            Some(video) => Ok(video.unbind()),
            None => wrong_type(format!("`{name}` must be a ClaheVideo, not {}", value.get_type().name()?)),
        }
    }
}

functions!(
    fn clahe(
        call: Call,
        clip_limit: Values,
        grid: (usize, usize),
        color: Option<ColorSpace>,
        order: ChannelOrder,
        bits: Option<u32>,
        shift: u32,
    ) {
        call.or_list().run(|step| {
            let rule = exact_rule(grid, color, order, bits, shift).clip_limits(step.input(&clip_limit));
            step.apply(dynamic::clahe(rule, None))
        })
    }

    fn clahe_continuous(
        call: Call,
        clip_limit: Values,
        grid: Vec<usize>,
        range: Range,
        bins: usize,
        dtype: Option<Depth>,
    ) {
        let settings = continuous_settings(&grid, bins)?;
        call.or_list().run(|step| {
            let rule = ClaheRule::continuous(settings.clone(), step.range(&range));
            step.apply(dynamic::clahe(rule.clip_limits(step.input(&clip_limit)), dtype))
        })
    }

    fn clahe_video(call: Call, video: Py<Video>, range: Range, dtype: Option<Depth>) {
        let video = video.get();
        call.changing(video.span()).run(|step| {
            // The result is described before the call has its turn, and does not depend on earlier frames.
            let memory = match step.goal {
                Goal::Describe(_) => &mut ClaheVideo::new(video.settings.clone(), video.smoothing),
                Goal::Write(_) => &mut *video.memory()?,
            };
            step.apply(dynamic::clahe_video(step.range(&range), memory, dtype))
        })
    }
);

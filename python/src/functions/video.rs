//! CLAHE of video.

use std::ptr;
use std::sync::{Mutex, MutexGuard, TryLockError};

use cutone::dynamic::{self, Depth};
use cutone::{ChannelOrder, ClaheVideo, ColorSpace, ContinuousClahe};
use pyo3::prelude::*;

use super::clahe::{Channels, continuous_settings};
use crate::arguments::{Parse, Range};
use crate::devices::Process;
use crate::errors::{Result, wrong_type, wrong_value};
use crate::step::Goal;
use crate::turns::Span;

#[pyclass(frozen, module = "cutone._native")]
pub struct Video {
    settings: ContinuousClahe,
    smoothing: f32,
    memory: Mutex<Memory>,
}

/// A call can say what the channels are, so the first frame after a reset settles that.
struct Memory {
    video: ClaheVideo,
    channels: Channels,
    has_frames: bool,
}

impl Video {
    /// What a call must have its turn at before it uses the [`memory`](Self::memory).
    fn span(&self) -> Span {
        let address = ptr::from_ref(self).addr() as u64;
        address..address + 1
    }

    fn memory(&self) -> Result<MutexGuard<'_, Memory>> {
        self.memory.try_lock().or_else(|error| match error {
            TryLockError::Poisoned(memory) => Ok(memory.into_inner()),
            TryLockError::WouldBlock => wrong_value("the video was in use when this process was forked"),
        })
    }

    fn afresh(&self, channels: Channels) -> ClaheVideo {
        ClaheVideo::new(channels.continuous(self.settings.clone()), self.smoothing)
    }

    fn memory_of(&self, channels: Channels) -> Result<MutexGuard<'_, Memory>> {
        let mut memory = self.memory()?;
        if memory.channels != channels {
            if memory.has_frames {
                return wrong_value(
                    "the video's earlier frames had another `color`, `order` or `keep_alpha`: `reset` it first",
                );
            }
            (memory.video, memory.channels) = (self.afresh(channels), channels);
        }
        Ok(memory)
    }
}

#[pymethods]
impl Video {
    #[new]
    fn new(
        clip_limit: &Bound<'_, PyAny>,
        grid: &Bound<'_, PyAny>,
        color: &Bound<'_, PyAny>,
        order: &Bound<'_, PyAny>,
        keep_alpha: &Bound<'_, PyAny>,
        bins: &Bound<'_, PyAny>,
        smoothing: &Bound<'_, PyAny>,
    ) -> Result<Self> {
        let ((across, down), smoothing) =
            (Parse::parse("grid", grid)?, f64::parse("smoothing", smoothing)? as f32);
        let settings = continuous_settings(&[across, down], Parse::parse("bins", bins)?)?
            .clip_limit(Parse::parse("clip_limit", clip_limit)?);
        let channels = Channels {
            color: Parse::parse("color", color)?,
            order: Parse::parse("order", order)?,
            keep_alpha: Parse::parse("keep_alpha", keep_alpha)?,
        };
        let video = ClaheVideo::new(channels.continuous(settings.clone()), smoothing);
        video.check()?;
        Ok(Self { settings, smoothing, memory: Mutex::new(Memory { video, channels, has_frames: false }) })
    }

    fn reset(&self, py: Python<'_>) -> Result<()> {
        let (process, spans) = (Process::get(py)?, [self.span()]);
        py.detach(|| {
            let _turn = process.turns.take(&spans);
            let mut memory = self.memory()?;
            memory.video.reset();
            memory.has_frames = false;
            Ok(())
        })
    }
}

impl Parse for Py<Video> {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        match value.cast::<Video>() {
            Ok(video) => Ok(video.clone().unbind()),
            Err(_) => wrong_type(format!("`{name}` must be a ClaheVideo, not {}", value.get_type().name()?)),
        }
    }
}

functions!(
    fn clahe_video(
        call: Call,
        video: Py<Video>,
        color: Option<ColorSpace>,
        order: ChannelOrder,
        keep_alpha: Option<bool>,
        range: Range,
        dtype: Option<Depth>,
    ) {
        let (video, channels) = (video.get(), Channels { color, order, keep_alpha });
        call.changing(video.span()).run(|step| {
            let range = step.range(&range);
            // The result is described before the call has its turn, and does not depend on earlier frames.
            if let Goal::Describe(_) = step.goal {
                return step.apply(dynamic::clahe_video(range, &mut video.afresh(channels), dtype));
            }
            let mut memory = video.memory_of(channels)?;
            step.apply(dynamic::clahe_video(range, &mut memory.video, dtype))?;
            memory.has_frames = true;
            Ok(())
        })
    }
);

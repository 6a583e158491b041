//! Continuous CLAHE that follows a video from frame to frame.

use std::cell::RefCell;
use std::fmt;

use cutone_kernels::formula::bitwise::Fill;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::range::whole_range;
use cutone_kernels::formula::video::{Followed, Following};

use super::rule::ClaheRule;
use crate::driver::Contents;
use crate::job::{Map, Previous, Target};
use crate::layout::PixelType;
use crate::ops::{Call, ContinuousClahe, DynRange, Operation, Outline, Subject};
use crate::runtime::Buffer;
use crate::{Error, Rect, Result, Shape};

/// What is kept of the latest frame. A call with only some of the channels takes its rows of `range` and its columns of
/// `tables`.
struct Latest {
    range: Buffer,
    tables: Buffer,
    /// Those of the frame, which for colour are more than it has tables.
    channels: usize,
    is_running: bool,
}

/// The memory of a video for [`Stream::clahe_video`](crate::Stream::clahe_video): the range and the tables of its
/// latest frame. They stay on the device of its first frame.
pub struct ClaheVideo {
    settings: ContinuousClahe,
    smoothing: f32,
    latest: Option<Latest>,
}

impl ClaheVideo {
    /// Each frame moves the range and the tables by the share `smoothing` towards its own. It is above 0 and at most 1,
    /// which is no smoothing; 0.1 settles in about a second of video.
    pub fn new(settings: ContinuousClahe, smoothing: f32) -> Self {
        Self { settings, smoothing, latest: None }
    }

    /// Forgets the earlier frames, as after a scene cut.
    pub fn reset(&mut self) {
        self.latest.iter_mut().for_each(|latest| latest.is_running = false);
    }

    /// Refuses settings that no frame could use, which the first frame would otherwise do.
    pub fn check(&self) -> Result<()> {
        if !(self.smoothing > 0.0 && self.smoothing <= 1.0) {
            let (value, expected) = (self.smoothing.into(), "above 0 and at most 1");
            return Err(Error::InvalidSetting { setting: "smoothing", value, expected });
        }
        if self.settings.get_volume().is_some() {
            return Err(Error::Unsupported { what: "a video of volumes" });
        }
        let rule = ClaheRule::continuous(self.settings.clone(), [0.0, 1.0]);
        let pixels = PixelType::new(Depth::U8, 3);
        rule.scene(Shape::new(1, 1), pixels).and(rule.operands(pixels, 1)).map(drop)
    }

    fn running(&self) -> Option<&Latest> {
        self.latest.as_ref().filter(|latest| latest.is_running)
    }

    fn enhance(&mut self, rule: &ClaheRule<'_>, call: Call<'_>) -> Result<()> {
        let (backend, scene, per_frame) =
            (call.backend, rule.whole_scene(&call)?, rule.pending(&call).per_frame);
        if let Some(running) = self.running() {
            backend.check_device("video", running.range.region())?;
        }
        if scene.color.is_some() && per_frame.ends.columns > 1 {
            return Err(Error::Unsupported { what: "a range for each channel in a video of colour" });
        }
        let fits = |latest: &Latest| {
            latest.channels == call.all_channels
                && backend.check_device("video", latest.range.region()).is_ok()
        };
        let zeros = |shape, depth| {
            Buffer::new(backend.queue, shape, PixelType::new(depth, 1), Contents::Zeros)
                .map_err(|error| scene.explain(error))
        };
        let (all_tables, entries, tiles) = (
            if scene.color.is_some() { 1 } else { call.all_channels },
            scene.entries(),
            scene.tiles_per_layer(),
        );
        let latest = match self.latest.take().filter(fits) {
            Some(latest) => latest,
            None => Latest {
                range: zeros(Shape::new(Followed::WORDS, all_tables), Depth::F64)?,
                tables: zeros(Shape::new(all_tables * entries, tiles), Depth::F32)?,
                channels: call.all_channels,
                is_running: false,
            },
        };
        let Latest { range, tables, is_running, .. } = self.latest.insert(latest);
        if !*is_running {
            backend.map_bits(Target::in_place(range.region_mut()), Map::new(Fill([0; _]), []))?;
        }
        let (first, channels) = (call.first_channel, scene.channels());
        let previous = Previous {
            range: range.region_mut().crop(Rect::new(0, first, Followed::WORDS, channels))?,
            tables: tables.region_mut().crop(Rect::new(first * entries, 0, channels * entries, tiles))?,
            following: Following {
                whole_range: whole_range(scene.pixel_type.depth),
                smoothing: self.smoothing,
                is_wary: rule.own_range().is_some(),
                is_wide: scene.pixel_type.is_wide() || per_frame.needs_f64,
            },
        };
        rule.enhance(call, Some(previous))?;
        *is_running = true;
        Ok(())
    }
}

impl fmt::Debug for ClaheVideo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ClaheVideo({:?}, smoothed by {})", self.settings, self.smoothing)
    }
}

/// [`Stream::clahe_video`](crate::Stream::clahe_video), with a result of this `depth`.
pub fn clahe_video<'a>(
    range: impl Into<DynRange<'a>>,
    video: &mut ClaheVideo,
    depth: impl Into<Option<Depth>>,
) -> impl Operation {
    let rule = ClaheRule::continuous(video.settings.clone(), range);
    NextFrames { rule, video: RefCell::new(video), depth: depth.into() }
}

struct NextFrames<'a, 'v> {
    rule: ClaheRule<'a>,
    video: RefCell<&'v mut ClaheVideo>,
    depth: Option<Depth>,
}

impl Operation for NextFrames<'_, '_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let video = self.video.borrow();
        video.check()?;
        if src.slices() > 1 {
            return Err(Error::Unsupported { what: "a video of volumes" });
        }
        let outline = self.rule.outline(src, self.depth)?;
        if let Some(running) = video.running() {
            Error::check_length(
                "channels in the video's next frame",
                running.channels,
                src.pixel_type.channels,
            )?;
        }
        Ok(Outline { is_sequence: true, takes_lists: false, ..outline.apart_if(true) })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        self.video.borrow_mut().enhance(&self.rule, call)
    }
}

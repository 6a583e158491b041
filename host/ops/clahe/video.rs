//! Continuous CLAHE that follows a video from frame to frame.

use std::cell::RefCell;
use std::fmt;

use cutone_kernels::formula::depth::Depth;

use super::ClaheRule;
use super::whole::Batch;
use crate::driver::Contents;
use crate::job::Previous;
use crate::layout::PixelType;
use crate::ops::{Call, ContinuousClahe, DynRange, Operation};
use crate::runtime::Buffer;
use crate::{Error, Result, Shape};

/// The memory of a video for [`Stream::clahe_video`](crate::Stream::clahe_video): the range and the tables of its
/// latest frame. They stay on the device of its first frame.
pub struct ClaheVideo {
    settings: ContinuousClahe,
    smoothing: f32,
    /// The range and the tables.
    latest: Option<[Buffer; 2]>,
    is_running: bool,
}

impl ClaheVideo {
    /// Each frame moves the range and the tables by the share `smoothing` towards its own. It is above 0 and at most 1,
    /// which is no smoothing; 0.1 settles in about a second of video.
    pub fn new(settings: ContinuousClahe, smoothing: f32) -> Self {
        Self { settings, smoothing, latest: None, is_running: false }
    }

    /// Forgets the earlier frames, as after a scene cut.
    pub fn reset(&mut self) {
        self.is_running = false;
    }

    fn enhance(&mut self, range: DynRange<'_>, depth: Depth, call: Call<'_>) -> Result<()> {
        let (smoothing, ranges) = (self.smoothing, PixelType::new(Depth::F32, call.pixel_type.channels));
        if !(smoothing > 0.0 && smoothing <= 1.0) {
            return Err(Error::InvalidSetting {
                setting: "smoothing",
                value: smoothing.into(),
                expected: "above 0 and at most 1",
            });
        }
        if self.settings.get_volume().is_some() {
            return Err(Error::Unsupported { what: "a video of volumes" });
        }
        let mut fits = false;
        if let Some([range, _]) = &self.latest {
            let (on_device, kept) =
                (call.backend.check_device("video", range.region()), range.region().pixel_type.channels);
            fits = on_device.is_ok() && kept == ranges.channels;
            if self.is_running {
                on_device.and(Error::check_length(
                    "channels in the video's next frame",
                    kept,
                    ranges.channels,
                ))?;
            }
        }
        let rule = ClaheRule::continuous(self.settings.clone(), range);
        let batch = Batch::checked(&rule, depth, call)?;
        let zeros = |(shape, pixel_type)| {
            Buffer::new(batch.backend.queue, shape, pixel_type, Contents::Zeros)
                .map_err(|error| batch.scene.explain(error))
        };
        let latest = match self.latest.take().filter(|_| fits) {
            Some(latest) => latest,
            None => [zeros((Shape::new(2, 1), ranges))?, zeros(batch.scene.with_pictures(1).tables())?],
        };
        let [range, tables] = self.latest.insert(latest).each_mut().map(Buffer::region_mut);
        batch.enhance(Some(Previous { range, tables, is_absent: !self.is_running, smoothing }))?;
        self.is_running = true;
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
    depth: Depth,
) -> impl Operation {
    NextFrames { range: range.into(), video: RefCell::new(video), depth }
}

struct NextFrames<'a, 'v> {
    range: DynRange<'a>,
    video: RefCell<&'v mut ClaheVideo>,
    depth: Depth,
}

impl Operation for NextFrames<'_, '_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        self.video.borrow_mut().enhance(self.range.clone(), self.depth, call)
    }
}

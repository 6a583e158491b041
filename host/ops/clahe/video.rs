//! Continuous CLAHE that follows a video from frame to frame.

use std::cell::RefCell;
use std::fmt;

use cutone_kernels::formula::depth::Depth;

use super::rule::ClaheRule;
use crate::driver::Contents;
use crate::job::{Channels, Previous, Regrouping, Target};
use crate::layout::PixelType;
use crate::ops::{Backend, Call, ChannelUse, ContinuousClahe, DynRange, Operation, Outline, Subject};
use crate::runtime::Buffer;
use crate::{Error, Rect, Result, Shape};

/// What is kept of some channels.
struct Latest {
    range: Buffer,
    tables: Buffer,
    is_running: bool,
}

impl Latest {
    /// A copy of what it keeps of one `channel`.
    fn plane(&self, backend: Backend<'_>, channel: usize) -> Result<Self> {
        let (ranges, all_tables) = (self.range.region(), self.tables.region());
        let (entries, gray) =
            (all_tables.shape.width / ranges.pixel_type.channels, PixelType::new(Depth::F32, 1));
        let own = all_tables.crop(Rect::new(channel * entries, 0, entries, all_tables.shape.height))?;
        let mut range = Buffer::new(backend.queue, ranges.shape, gray, Contents::Unwritten)?;
        let mut tables = Buffer::new(backend.queue, own.shape, gray, Contents::Unwritten)?;
        let (src, dst) = (Channels::interleaved(ranges), Channels::interleaved(range.region_mut()));
        backend.regroup(Regrouping { picks: [channel; _], ..Regrouping::copying(Some(src), dst) })?;
        backend.copy(Target { src: Some(own), ..Target::in_place(tables.region_mut()) })?;
        Ok(Self { range, tables, is_running: self.is_running })
    }
}

/// The memory of a video for [`Stream::clahe_video`](crate::Stream::clahe_video): the range and the tables of its
/// latest frame. They stay on the device of its first frame.
pub struct ClaheVideo {
    settings: ContinuousClahe,
    smoothing: f32,
    /// One for all channels, or one for each once they have come one by one.
    latest: Vec<Option<Latest>>,
}

impl ClaheVideo {
    /// Each frame moves the range and the tables by the share `smoothing` towards its own. It is above 0 and at most 1,
    /// which is no smoothing; 0.1 settles in about a second of video.
    pub fn new(settings: ContinuousClahe, smoothing: f32) -> Self {
        Self { settings, smoothing, latest: Vec::new() }
    }

    /// Forgets the earlier frames, as after a scene cut.
    pub fn reset(&mut self) {
        self.latest.iter_mut().flatten().for_each(|latest| latest.is_running = false);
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
        rule.scene(Shape::new(1, 1), PixelType::BYTES).and(rule.operands(PixelType::BYTES, 1)).map(drop)
    }

    fn running(&self) -> Option<&Latest> {
        self.latest.iter().flatten().find(|latest| latest.is_running)
    }

    fn enhance(&mut self, rule: &ClaheRule<'_>, call: Call<'_>) -> Result<()> {
        let (backend, channels, scene) = (call.backend, call.pixel_type().channels, rule.whole_scene(&call)?);
        if let Some(running) = self.running() {
            backend.check_device("video", running.range.region())?;
        }
        let fits = |latest: &Latest| {
            let range = latest.range.region();
            range.pixel_type.channels == channels && backend.check_device("video", range).is_ok()
        };
        let zeros = |(shape, pixel_type)| {
            Buffer::new(backend.queue, shape, pixel_type, Contents::Zeros)
                .map_err(|error| scene.explain(error))
        };
        if let [Some(whole @ Latest { is_running: true, .. })] = &self.latest[..]
            && channels < call.all_channels
        {
            let planes = (0..call.all_channels).map(|channel| whole.plane(backend, channel).map(Some));
            self.latest = planes.collect::<Result<_>>()?;
        }
        self.latest.resize_with(call.all_channels / channels, || None);
        let place = &mut self.latest[call.first_channel];
        let latest = match place.take().filter(fits) {
            Some(latest) => latest,
            None => Latest {
                range: zeros((Shape::new(2, 1), PixelType::new(Depth::F32, channels)))?,
                tables: zeros(scene.with_pictures(1).tables())?,
                is_running: false,
            },
        };
        let Latest { range, tables, is_running } = place.insert(latest);
        let (range, tables) = (range.region_mut(), tables.region_mut());
        rule.enhance(
            call,
            Some(Previous { range, tables, is_absent: !*is_running, smoothing: self.smoothing }),
        )?;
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
        let must_interleave = src.array.is_none() || outline.channels == ChannelUse::Interleaved;
        let is_planar = match video.running() {
            Some(running) => {
                let kept = video.latest.len() * running.range.region().pixel_type.channels;
                Error::check_length("channels in the video's next frame", kept, src.pixel_type.channels)?;
                video.latest.len() > 1
            }
            None => !must_interleave && !src.is_interleaved(),
        };
        if is_planar && must_interleave {
            return Err(Error::Unsupported {
                what: "an image or joint channels in a video that has had planes",
            });
        }
        let channels = match (is_planar, must_interleave) {
            (true, _) => ChannelUse::OneByOne,
            (_, true) => ChannelUse::Interleaved,
            _ => ChannelUse::InterleavedUnlessMasked,
        };
        Ok(Outline { channels, is_sequence: true, takes_lists: false, ..outline })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        self.video.borrow_mut().enhance(&self.rule, call)
    }
}

//! Flags that several examples take.

use anyhow::{Context, Result};
use clap::ValueEnum;
use cutone::dynamic::{self, Depth, PixelType};
use cutone::{AutoRange, ChannelOrder, Clahe, ClaheRule, ColorSpace, ContinuousClahe, Device};

use crate::samples::Sample;
use crate::{Common, Job, Part, under};

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum DeviceChoice {
    /// A GPU if the build and the machine have one, or else the CPU
    #[default]
    Auto,
    /// The CPU
    Cpu,
    /// The first GPU, or an error that says why it cannot be used
    Cuda,
}

impl DeviceChoice {
    pub fn open(self) -> cutone::Result<Device> {
        match self {
            Self::Auto => Ok(Device::best()),
            Self::Cpu => Ok(Device::cpu()),
            Self::Cuda => Device::cuda(0),
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Bits {
    #[value(name = "8")]
    Eight,
    #[value(name = "16")]
    Sixteen,
    /// Floats
    #[value(name = "32")]
    Float,
}

impl Bits {
    pub fn depth(self) -> Depth {
        match self {
            Self::Eight => Depth::U8,
            Self::Sixteen => Depth::U16,
            Self::Float => Depth::F32,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Space {
    Lab,
    Ycrcb,
}

#[derive(clap::Args)]
pub struct ClaheOptions {
    #[command(flatten)]
    common: Common,
    /// The clip limit: higher gives more contrast and more noise, and 0 means no limit
    #[arg(long, default_value_t = 2.0, allow_negative_numbers = true)]
    clip: f64,
    /// The number of tiles
    #[arg(long, value_name = "ACROSSxDOWN", default_value = "8x8", value_parser = parse_pair)]
    grid: (usize, usize),
    /// The space in which a colour image's lightness is enhanced
    #[arg(long, value_enum, default_value = "lab")]
    space: Space,
}

impl ClaheOptions {
    /// RGB stays together even with no-data, so that it keeps its hue.
    #[track_caller]
    pub fn start(&self, sample: Sample) -> Result<Job> {
        let job = self.common.start(sample)?;
        Ok(if job.input.is_color() { job.in_color() } else { job })
    }

    fn space(&self) -> ColorSpace {
        match self.space {
            Space::Lab => ColorSpace::Lab,
            Space::Ycrcb => ColorSpace::YCrCb,
        }
    }

    pub fn settings(&self) -> Clahe {
        Clahe::new().clip_limit(self.clip).grid(self.grid.0, self.grid.1).color_space(self.space())
    }

    pub fn continuous(&self, job: &Job) -> ContinuousClahe {
        let settings = ContinuousClahe::new().clip_limit(self.clip).grid(self.grid.0, self.grid.1);
        if job.pixel_type().channels == 3 {
            settings.color(self.space(), ChannelOrder::Rgb)
        } else {
            settings
        }
    }

    /// The rule that suits a part, and the depth that it gives.
    pub fn rule(&self, job: &Job, part: &Part<'_>) -> Result<(ClaheRule<'static>, Depth)> {
        Ok(match job.pixel_type() {
            PixelType { depth: Depth::U8, channels: 3 } => {
                (ClaheRule::color(self.settings(), ChannelOrder::Rgb), Depth::U8)
            }
            PixelType { depth: depth @ (Depth::U8 | Depth::U16), channels: 1 } => {
                (self.settings().into(), depth)
            }
            PixelType { depth, channels } => {
                let whole = dynamic::tone_range(AutoRange::robust().joint_channels(true).joint_frames(true));
                let ends = job.numbers(&job.stream.apply(under(part.mask(), whole), &part.image)?)?;
                let black = if channels == 3 { ends[0].min(0.0) } else { ends[0] };
                let rule = ClaheRule::continuous(self.continuous(job), [black, ends[channels]]);
                (rule, if matches!(depth, Depth::U16 | Depth::I16) { Depth::U16 } else { Depth::F32 })
            }
        })
    }
}

#[derive(clap::Args)]
pub struct ValueRange {
    /// The lowest value that is counted [default: 0, or -32768 for signed samples]
    #[arg(long, allow_negative_numbers = true)]
    lower: Option<i32>,
    /// One more than the highest value that is counted [default: 256, 65536 for 16 bits, or 32768 for signed ones]
    #[arg(long, allow_negative_numbers = true)]
    upper: Option<i32>,
}

impl ValueRange {
    pub fn bounds(&self, job: &Job) -> Result<(i32, i32)> {
        let (lower, upper) =
            if job.depth() == Depth::I16 { (-32_768, 32_768) } else { (0, job.values()? as i32) };
        Ok((self.lower.unwrap_or(lower), self.upper.unwrap_or(upper)))
    }
}

pub fn parse_pair(text: &str) -> Result<(usize, usize)> {
    let (first, second) = text.split_once(['x', 'X']).context("write two numbers around an x, like 16x9")?;
    Ok((first.parse()?, second.parse()?))
}

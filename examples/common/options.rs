//! Flags that several examples take.

use anyhow::{Context, Result};
use clap::ValueEnum;
use cutone::{Clahe, ColorSpace, Device};

use super::{Common, Picture};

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
pub enum Depth {
    #[value(name = "8")]
    Eight,
    #[value(name = "16")]
    Sixteen,
}

#[derive(Clone, Copy, ValueEnum)]
enum Space {
    Lab,
    Ycrcb,
}

#[derive(clap::Args)]
pub struct ClaheOptions {
    #[command(flatten)]
    pub common: Common,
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
    pub fn settings(&self) -> Clahe {
        let space = match self.space {
            Space::Lab => ColorSpace::Lab,
            Space::Ycrcb => ColorSpace::YCrCb,
        };
        Clahe::new().clip_limit(self.clip).grid(self.grid.0, self.grid.1).color_space(space)
    }
}

#[derive(clap::Args)]
pub struct ValueRange {
    /// The lowest value that is counted
    #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
    pub lower: i32,
    /// One more than the highest value that is counted [default: 256, or 65536 for 16 bits]
    #[arg(long, allow_negative_numbers = true)]
    upper: Option<i32>,
}

impl ValueRange {
    pub fn upper(&self, picture: &Picture) -> i32 {
        self.upper.unwrap_or(picture.values())
    }
}

pub fn parse_pair(text: &str) -> Result<(usize, usize)> {
    let (first, second) = text.split_once(['x', 'X']).context("write two numbers around an x, like 16x9")?;
    Ok((first.parse()?, second.parse()?))
}

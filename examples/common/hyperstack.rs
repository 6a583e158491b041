//! ImageJ's description of a TIFF, which says what the pages are.

use anyhow::{Context, Result, ensure};

/// From one page to the next the channel changes first, then the slice and then the time.
#[derive(Clone, Copy, PartialEq)]
pub struct Axes {
    pub channels: usize,
    pub slices: usize,
    pub times: usize,
}

impl Axes {
    /// `None` unless ImageJ's `description` gives a number of images.
    pub fn parse(description: &str) -> Result<Option<Self>> {
        if !is_imagej(description) {
            return Ok(None);
        }
        let count = |key: &str| {
            let text = description.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
            let number = |text: &str| {
                let count = text.trim().parse::<u32>().ok().filter(|&count| count > 0);
                count.with_context(|| format!("its ImageJ description has {key}={text}"))
            };
            text.map(number).transpose()
        };
        let Some(images) = count("images")? else { return Ok(None) };
        let (channels, times) = (count("channels")?.unwrap_or(1), count("frames")?.unwrap_or(1));
        let slices = count("slices")?.unwrap_or(images / channels / times);
        ensure!(
            [channels, slices, times].map(u128::from).iter().product::<u128>() == images.into(),
            "its ImageJ description has {images} images, but {channels} channels, {slices} slices and {times} frames"
        );
        Ok(Some(Self { channels: channels as usize, slices: slices as usize, times: times as usize }))
    }

    pub fn pages(self) -> usize {
        self.channels * self.slices * self.times
    }

    pub fn page(self, channel: usize, slice: usize, time: usize) -> usize {
        (time * self.slices + slice) * self.channels + channel
    }
}

pub fn is_imagej(description: &str) -> bool {
    description.starts_with("ImageJ=")
}

/// Without the display range and the calibration of values, which a result would no longer fit.
pub fn description_of_result(description: &str) -> String {
    let is_about_values = |line: &str| {
        let key = line.split('=').next().unwrap_or_default();
        let is_coefficient = key.strip_prefix('c').is_some_and(|index| index.parse::<u8>().is_ok());
        is_coefficient || ["min", "max", "cf", "vunit", "zeroclip"].contains(&key)
    };
    description.split_inclusive('\n').filter(|line| !is_about_values(line)).collect()
}

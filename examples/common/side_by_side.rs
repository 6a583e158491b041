//! A result beside its input, to look at.

use anyhow::Result;
use cutone::dynamic::{self, Depth, DynImage, PixelType};
use cutone::{AutoRange, Rect, Shape};

use crate::selection::Selection;
use crate::{Job, Picture, floats};

/// The middle page of each, in 8 bits.
pub fn draw(job: &Job, input: &Picture, result: &Picture) -> Result<Picture> {
    let (Shape { width, height, frames }, channels) = (result.shape, result.pixel_type.channels);
    let mut pair = DynImage::zeros(&job.stream, (2 * width, height), PixelType::new(Depth::U8, channels))?;
    for (left, picture) in [(0, input), (width, result)] {
        let bands = 0..picture.pixel_type.channels;
        let order: Vec<_> = bands.clone().cycle().take(channels).collect();
        let page = Selection { bands, pages: vec![frames / 2], label: String::new() }.copy_from(picture);
        let shown = match page.pixel_type.depth {
            Depth::U8 => job.upload(&page)?,
            _ => job.stream.apply(
                dynamic::stretch(AutoRange::new().joint_channels(true), Depth::U8),
                &job.upload(&floats::exact(&page))?,
            )?,
        };
        let half = pair.as_view_mut().view_mut(Rect::new(left, 0, width, height))?;
        job.stream.apply_into(dynamic::pick_channels(&order), &shown, half)?;
    }
    job.download(&pair)
}

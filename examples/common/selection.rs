//! Which samples of a picture are processed together.

use std::ops::Range;

use anyhow::{Result, ensure};
use cutone::dynamic::PixelType;

use crate::Picture;

#[derive(Clone)]
pub struct Selection {
    /// One band, or the three of a colour.
    pub bands: Range<usize>,
    pub pages: Vec<usize>,
    /// Such as "band 2: ", or empty if there is no other selection.
    pub label: String,
}

impl Selection {
    /// Every sample but alpha, once. A selection has `bands_at_once`, and the slices or else the times of one channel.
    pub fn all(picture: &Picture, bands_at_once: usize, prefers_times: bool) -> Vec<Self> {
        let axes = picture.axes();
        let is_along_time = axes.slices == 1 || (prefers_times && axes.times > 1);
        let (length, other_axis, others) = if is_along_time {
            (axes.times, "slice", axes.slices)
        } else {
            (axes.slices, "time", axes.times)
        };
        let groups = picture.bands() / bands_at_once;
        let selection = |index: usize| {
            let (group, other, channel) = (index % groups, index / groups % others, index / groups / others);
            let page = |step| match is_along_time {
                true => axes.page(channel, other, step),
                false => axes.page(channel, step, other),
            };
            let places =
                [("channel", channel, axes.channels), (other_axis, other, others), ("band", group, groups)];
            let named = places.iter().filter(|(.., count)| *count > 1);
            Self {
                bands: group * bands_at_once..(group + 1) * bands_at_once,
                pages: (0..length).map(page).collect(),
                label: named.map(|(axis, place, _)| format!("{axis} {}: ", place + 1)).collect(),
            }
        };
        (0..axes.channels * others * groups).map(selection).collect()
    }

    /// The pages of `other` that go with these of the `input`. A single page goes with all.
    pub fn pages_in(&self, other: &Picture, input: &Picture) -> Result<Vec<usize>> {
        let (frames, channels) = (other.shape.frames, other.axes().channels);
        if frames == input.shape.frames && (other.hyperstack.is_none() || other.axes() == input.axes()) {
            return Ok(self.pages.clone());
        }
        ensure!(
            frames == 1 || channels == input.axes().channels,
            "{other} must have one page, or the channels of {input}"
        );
        Ok((self.pages[0] % channels..frames).step_by(channels).collect())
    }

    /// Where its samples lie in the bytes of a `picture`, in order.
    fn runs(&self, picture: &Picture) -> impl Iterator<Item = Range<usize>> + use<'_> {
        let (page_bytes, size) = (picture.page_bytes(), picture.pixel_type.depth.bytes());
        let (step, length) = match self.bands.len() == picture.pixel_type.channels {
            true => (page_bytes, page_bytes),
            false => (picture.pixel_bytes(), self.bands.len() * size),
        };
        let starts = move |page: &usize| (page * page_bytes..(page + 1) * page_bytes).step_by(step);
        let skipped = self.bands.start * size;
        self.pages.iter().flat_map(starts).map(move |start| start + skipped..start + skipped + length)
    }

    pub fn copy_from(&self, picture: &Picture) -> Picture {
        let mut bytes = Vec::new();
        self.runs(picture).for_each(|run| bytes.extend_from_slice(&picture.bytes[run]));
        let pixel_type = PixelType::new(picture.pixel_type.depth, self.bands.len());
        Picture {
            name: picture.name.clone(),
            no_data: picture.no_data,
            ..Picture::new(picture.shape.with_frames(self.pages.len()), pixel_type, bytes)
        }
    }

    pub fn copy_into(&self, picture: &mut Picture, mut bytes: &[u8]) {
        for run in self.runs(picture) {
            let (own, rest) = bytes.split_at(run.len());
            picture.bytes[run].copy_from_slice(own);
            bytes = rest;
        }
    }
}

//! Smooths the ranges and the tables of a video from frame to frame.

use cutone_kernels::formula::continuous::{Smoothing, smoothed_range};

use super::{range_in, range_of};
use crate::job::{PerFrameSettings, Previous, TileGrid};
use crate::runtime::{Region, RegionMut};

pub fn follow_ranges(own: &PerFrameSettings<'_>, previous: &Previous<'_>, mut followed: RegionMut<'_>) {
    let channels = followed.pixel_type.channels;
    for channel in 0..channels {
        let mut range =
            if previous.is_absent { [0.0; 2] } else { range_in(previous.range.shared(), 0, channel) };
        for row in 0..followed.shape.frames {
            if let Some(frame) = row.checked_sub(1) {
                range = smoothed_range(range, range_of(own, frame, channel), previous.smoothing);
            }
            let ends = followed.row_mut::<f32>(row, 0);
            [ends[channel], ends[channels + channel]] = range;
        }
    }
}

pub fn smooth_tables(
    scene: &TileGrid,
    followed: Region<'_>,
    previous: &mut Previous<'_>,
    mut tables: RegionMut<'_>,
) {
    let (frames, entries) = (tables.shape.frames, scene.entries());
    for (frame, tile) in
        (0..frames).flat_map(|frame| (0..scene.tiles_per_layer()).map(move |tile| (frame, tile)))
    {
        let (own, latest) = (tables.row_mut::<f32>(frame, tile), previous.tables.row_mut::<f32>(0, tile));
        for (channel, (own, latest)) in own.chunks_mut(entries).zip(latest.chunks(entries)).enumerate() {
            let [before, now] = [frame, frame + 1].map(|row| range_in(followed, row, channel));
            let smoothing = Smoothing::new(before, now, scene.bins() as u32, previous.smoothing);
            for (tone, edge) in own.iter_mut().zip(0..) {
                *tone = smoothing.tone(edge, *tone, |edge| latest[edge as usize]);
            }
        }
        latest.copy_from_slice(own);
    }
    previous.range.row_mut::<f32>(0, 0).copy_from_slice(followed.row(frames, 0));
}

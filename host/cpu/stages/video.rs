//! Smooths the ranges and the tables of a video from frame to frame.

use cutone_kernels::formula::video::{Followed, Smoothing};

use crate::job::{Previous, TileGrid, ToneRanges};
use crate::runtime::{Region, RegionMut};

fn followed_in(rows: Region<'_>, frame: usize, channel: usize) -> Followed {
    Followed::from_words(|word| rows.row(frame, 0)[word * rows.pixel_type.channels + channel])
}

pub fn follow_ranges(own: &ToneRanges<'_>, previous: &Previous<'_>, mut followed: RegionMut<'_>) {
    let channels = followed.pixel_type.channels;
    for channel in 0..channels {
        let mut latest = Followed::from_words(|word| previous.range.shared().row(0, channel)[word]);
        for row in 0..followed.shape.frames {
            if let Some(frame) = row.checked_sub(1) {
                latest = latest.next(own.of(frame, channel), &previous.following);
            }
            let slots = followed.row_mut::<u64>(row, 0)[channel..].iter_mut().step_by(channels);
            slots.zip(latest.words()).for_each(|(slot, word)| *slot = word);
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
            let [before, now] = [frame, frame + 1].map(|row| followed_in(followed, row, channel));
            let smoothing = Smoothing::new(&before, &now, scene.bins() as u32, previous.following.smoothing);
            for (tone, edge) in own.iter_mut().zip(0..) {
                *tone = smoothing.tone(edge, *tone, |edge| latest[edge as usize]);
            }
        }
        latest.copy_from_slice(own);
    }
    for channel in 0..scene.channels() {
        previous.range.row_mut(0, channel).copy_from_slice(&followed_in(followed, frames, channel).words());
    }
}

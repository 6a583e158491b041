//! The cases of CLAHE beyond one whole gray image by OpenCV's rule.

use anyhow::Result;
use cutone::traits::{ColorPixel, SensorSample, Tone, ToneSample};
use cutone::{
    AutoRange, ChannelOrder, ClaheRule, ClaheVideo, ColorSpace, ContinuousClahe, HostView, Image, Masked,
    Rect, Shape, TileCounts, TileTables,
};

use crate::defaults::{CLAHE, UHD, ellipse, gray};
use crate::pictures::{Input, Pictures};
use crate::workload::{Copies, Setup, Workload};

pub fn color<'a, P: ColorPixel<Sample = u8>>(
    s: &'a Setup<'a>,
    src: Copies<P>,
    space: ColorSpace,
) -> Result<Workload<'a>> {
    s.transform(src, move |_, src, dst| {
        s.stream.clahe_color_into(src, CLAHE.color_space(space), ChannelOrder::Rgb, dst)
    })
}

pub fn masked<'a, S: ToneSample>(s: &'a Setup<'a>, src: Copies<S>) -> Result<Workload<'a>> {
    let masks = s.copies(UHD, |_, _, shape| ellipse(shape))?;
    s.transform(src, move |slot, src, dst| {
        s.stream.clahe_into(Masked::new(src, masks.view(slot)?), CLAHE, dst)
    })
}

/// 64 pictures with sides from 300 to 1,000, which have 28 million pixels.
pub fn mixed<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    const SLOTS: usize = 10;
    let side = |index: usize| 300 + index * 389 % 701;
    let left = usize::from(s.input == Input::View);
    let rects: Vec<_> =
        (0..64).map(|index| Rect::new(left, 0, side(index + 1), side(7 * index + 3))).collect();
    let picture = |rect: &Rect| {
        let shape = Shape::new(left + rect.width, rect.height);
        s.stream.upload(HostView::new(&s.pictures.gray(s.input, shape), shape)?)
    };
    let list = |_| rects.iter().map(picture).collect::<Result<Vec<_>, _>>();
    let results = |_| {
        rects
            .iter()
            .map(|rect| s.stream.zeros((rect.width, rect.height)))
            .collect::<Result<Vec<Image<u8>>, _>>()
    };
    let lists = (0..SLOTS).map(list).collect::<Result<Vec<_>, _>>()?;
    let mut dsts = (0..SLOTS).map(results).collect::<Result<Vec<_>, _>>()?;
    Ok(Workload::new(SLOTS, move |slot| {
        let views = lists[slot].iter().zip(&rects).map(|(picture, &rect)| picture.view(rect));
        s.stream.clahe_each_into(views.collect::<Result<Vec<_>, _>>()?, CLAHE, &mut dsts[slot])
    }))
}

/// Each frame has its own clip limit, on the device.
pub fn with_limits<'a>(s: &'a Setup<'a>, src: Copies<u8>) -> Result<Workload<'a>> {
    let limits: Vec<f32> = (0..src.view(0)?.shape().frames).map(|frame| 1.0 + (frame % 4) as f32).collect();
    let limits = s.stream.upload(HostView::new(&limits, (1, 1, limits.len()))?)?;
    s.transform::<u8, u8>(src, move |_, src, dst| {
        s.stream.clahe_with_into(src, ClaheRule::from(CLAHE).clip_limits(&limits), dst)
    })
}

pub fn in_stages<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    let src = gray(s)?;
    let scene = src.view(0)?.shape();
    let (mut counts, mut tables) =
        (TileCounts::zeros(s.stream, scene, CLAHE)?, TileTables::zeros(s.stream, scene, CLAHE)?);
    s.transform::<u8, u8>(src, move |_, src, dst| {
        s.stream.fill(counts.values_mut(), 0)?;
        s.stream.count_tiles(src, (0, 0), &mut counts)?;
        s.stream.tile_tables_into(&counts, &mut tables)?;
        s.stream.apply_tiles_into(src, (0, 0), &tables, dst)
    })
}

pub fn planar<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    let src = s.copies(UHD.with_frames(3), |pictures: &Pictures, input, shape| {
        let pixels = pictures.color(input, shape.with_frames(1));
        (0..3).flat_map(|channel| pixels.iter().map(move |pixel| pixel[channel])).collect()
    })?;
    s.transform::<u8, u8>(src, |_, src, dst| {
        s.stream.clahe_with_into(src, ClaheRule::color_planes(CLAHE, ChannelOrder::Rgb, 3), dst)
    })
}

/// Over the range from 0 to `high`.
pub fn continuous<'a, S: SensorSample, D: Tone>(
    s: &'a Setup<'a>,
    src: Copies<S>,
    high: f32,
    tiles_deep: Option<usize>,
) -> Result<Workload<'a>> {
    let settings = tiles_deep.map_or(ContinuousClahe::new(), |tiles| ContinuousClahe::new().volume(tiles));
    s.transform::<S, D>(src, move |_, src, dst| {
        s.stream.clahe_continuous_into(src, [0.0, high], &settings, dst)
    })
}

/// A thermal camera's frame of 14 bits, over its own range.
pub fn video<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    let src = s.copies(Shape::new(640, 512), |pictures, input, shape| pictures.deep(input, shape, 14))?;
    let mut video = ClaheVideo::new(ContinuousClahe::new(), 0.1);
    s.transform::<u16, u8>(src, move |_, src, dst| {
        s.stream.clahe_video_into(src, AutoRange::new(), &mut video, dst)
    })
}

//! The cases of floats and of many bands.

use anyhow::Result;
use cutone::dynamic::{self, Depth, DynArray};
use cutone::{AutoRange, ChannelOrder, ColorSpace, ContinuousClahe, Shape, f16};

use crate::defaults::{UHD, float};
use crate::workload::{Setup, Workload};

const BANDS: usize = 13;
const SIDE: usize = 2048;

/// The reference is the same picture with its tones squared.
pub fn matching<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    let reference = s.copies(UHD, |pictures, input, shape| {
        pictures.float(input, shape).into_iter().map(|value| value * value).collect()
    })?;
    s.transform(float(s)?, move |slot, src, dst| {
        s.stream.match_histogram_into(src, reference.view(slot)?, dst)
    })
}

pub fn clahe_of_halves<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    let src = s.copies(UHD, |pictures, input, shape| {
        pictures.float(input, shape).into_iter().map(f16::from_f32).collect()
    })?;
    crate::clahe::continuous::<_, f16>(s, src, 256.0, None)
}

pub fn clahe_of_colors<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    let src = s.copies(UHD, |pictures, input, shape| {
        pictures
            .color(input, shape)
            .into_iter()
            .map(|pixel| pixel.map(|channel| f32::from(channel) / 255.0))
            .collect()
    })?;
    let settings = ContinuousClahe::new().color(ColorSpace::Lab, ChannelOrder::Rgb);
    s.transform::<_, [f32; 3]>(src, move |_, src, dst| {
        s.stream.clahe_continuous_into(src, [0.0, 1.0], &settings, dst)
    })
}

/// A satellite scene, as planes or interleaved.
pub fn stretch_bands<'a>(s: &'a Setup<'a>, layout: &'static str) -> Result<Workload<'a>> {
    let planes = s.copies(Shape::new(SIDE, SIDE).with_frames(BANDS), |pictures, input, shape| {
        pictures.deep(input, shape, 16)
    })?;
    let (slots, height) = (planes.slots(), planes.view(0)?.shape().height);
    // An image has frames, rows, columns and one channel.
    let (shape, axes) = if layout == "CHWN" {
        ([BANDS, height, SIDE, 1], [0, 1, 2, 3])
    } else {
        ([height, SIDE, BANDS, 1], [1, 2, 0, 3])
    };
    let new = |depth| DynArray::zeros(s.stream, &shape, depth)?.with_layout(layout);
    let scene = |slot| -> Result<_> {
        let (planes, mut scene) =
            (DynArray::from(dynamic::DynView::from(planes.view(slot)?)), new(Depth::U16)?);
        s.stream.apply_array_into(
            dynamic::copy(),
            &planes.permute(&axes)?.with_layout(layout)?,
            &mut scene,
        )?;
        Ok((scene, new(Depth::U8)?))
    };
    let mut scenes = (0..slots).map(scene).collect::<Result<Vec<_>>>()?;
    Ok(Workload::new(slots, move |slot| {
        let (src, dst) = &mut scenes[slot];
        s.stream.apply_array_into(dynamic::stretch(AutoRange::new().percentiles(2.0, 98.0), None), src, dst)
    }))
}

//! The cases of `adjust`.

use anyhow::Result;
use cutone::dynamic::{self, Depth, DynArray};
use cutone::{Adjust, Step};

use crate::defaults::{UHD, gray};
use crate::layouts::TRAINING_BATCH;
use crate::workload::{Setup, Workload};

const PICTURES: usize = 256;
const IMAGENET: [[f64; 3]; 2] = [[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]];

/// From 0 to 1, evenly spread and in no simple order.
fn share(index: usize) -> f32 {
    (index as f64 * 0.618_033_988_749_895).fract() as f32
}

/// A row of `steps` with their amounts for each picture. It lives as long as the program, as the workload borrows it.
fn on_device(s: &Setup<'_>, steps: Vec<(Step, f32)>) -> Result<Adjust<'static>> {
    let (shape, (numbers, amounts)): (_, (Vec<_>, Vec<_>)) = (
        [PICTURES, steps.len() / PICTURES],
        steps.into_iter().map(|(step, amount)| (step as u8, amount)).unzip(),
    );
    let sent = |rows: DynArray<'_>| {
        s.stream.apply_array(dynamic::copy(), &rows).map(|rows| &*Box::leak(Box::new(rows)))
    };
    Ok(Adjust::per_picture(
        sent(DynArray::from_slice(&numbers, &shape)?)?,
        sent(DynArray::from_slice(&amounts, &shape)?)?,
    ))
}

/// The pictures go through the 24 orders in turn.
pub fn jitter<'a>(s: &'a Setup<'a>, is_normalized: bool) -> Result<Workload<'a>> {
    let of_picture = |picture: usize| {
        let (mut left, mut order) =
            (vec![Step::Brightness, Step::Contrast, Step::Saturation, Step::Hue], picture);
        (0..4).map(move |place| {
            let (step, share) = (left.remove(order % (4 - place)), share(4 * picture + place));
            order /= 4 - place;
            (step, if step == Step::Hue { 0.2 * share - 0.1 } else { 0.6 + 0.8 * share })
        })
    };
    let settings = on_device(s, (0..PICTURES).flat_map(of_picture).collect())?;
    match is_normalized {
        true => TRAINING_BATCH
            .colors(s, dynamic::adjust(settings.normalize(&IMAGENET[0], &IMAGENET[1]), Depth::F16)),
        false => TRAINING_BATCH.colors(s, dynamic::adjust(settings, None)),
    }
}

/// The pictures go through the 49 pairs in turn.
pub fn two_tones<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    use Step::{Autocontrast, Brightness, Contrast, Equalize, Posterize, Saturation, Solarize};
    let tones = [
        (Brightness, 1.3),
        (Saturation, 1.3),
        (Contrast, 1.3),
        (Posterize, 4.0),
        (Solarize, 100.0),
        (Autocontrast, 0.0),
        (Equalize, 0.0),
    ];
    let steps = (0..PICTURES).flat_map(|picture| [tones[picture / 7 % 7], tones[picture % 7]]);
    TRAINING_BATCH.colors(s, dynamic::adjust(on_device(s, steps.collect())?, None))
}

pub fn tables<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    let settings = Adjust::new(&[Step::Autocontrast, Step::Gamma, Step::Equalize], &[0.0, 0.7, 0.0]);
    s.transform::<_, u8>(gray(s)?, move |_, src, dst| s.stream.adjust_into(src, &settings, dst))
}

pub fn gamma<'a>(s: &'a Setup<'a>) -> Result<Workload<'a>> {
    let src = s.copies(UHD, |pictures, input, shape| {
        pictures.float(input, shape).into_iter().map(|value| value / 256.0).collect()
    })?;
    s.transform::<_, f32>(src, |_, src, dst| s.stream.adjust_into(src, Adjust::new(&[Step::Gamma], 0.7), dst))
}

//! A chain of tone steps gives the bytes of its steps one by one, whatever the device fuses.

use Depth::{BF16, F16, F32, F64, I16, I64, U8, U16};
use Step::*;
use cutone::dynamic::{self, Depth, DynArray, DynImage, DynView, Operation, PixelType};
use cutone::{Adjust, Device, Planar, Shape, Step, Stream};

use crate::common::{DynFramed, assert_same, assert_says, streams, upload};
use crate::devices::launches_on_twin;
use crate::random::Random;

const FOR_ANY_CHANNELS: [Step; 8] =
    [None, Brightness, Gamma, Invert, Solarize, Posterize, Autocontrast, Equalize];
const FOR_COLORS: [Step; 4] = [Contrast, Saturation, Hue, Grayscale];

fn top(depth: Depth) -> f64 {
    match depth {
        U8 => 255.0,
        U16 => 65_535.0,
        _ => 1.0,
    }
}

fn drawn_step(random: &mut Random, has_colors: bool, depth: Depth) -> (Step, f64) {
    let step = if has_colors && random.below(5) < 2 {
        random.pick(&FOR_COLORS)
    } else {
        random.pick(&FOR_ANY_CHANNELS)
    };
    let amount = match step {
        Hue => random.between(-0.5, 0.5),
        Solarize => random.between(0.3, 1.0) * top(depth),
        Posterize => 3.0 + random.below(6) as f64,
        _ => random.between(0.3, 1.8),
    };
    (step, f64::from(amount as f32))
}

/// Dull noise, with a NaN in floats.
fn picture(random: &mut Random, shape: Shape, pixels: PixelType) -> DynImage {
    let (cpu, len) =
        (Device::cpu().stream().unwrap(), shape.width * shape.height * shape.frames * pixels.channels);
    let mut values: Vec<f64> =
        (0..len).map(|_| random.between(0.4, 0.9).powi(2) * top(pixels.depth)).collect();
    values[random.below(len)] = f64::NAN;
    let wide =
        DynImage::upload(&cpu, bytemuck::cast_slice(&values), shape, PixelType::new(F64, pixels.channels))
            .unwrap();
    cpu.apply(dynamic::convert_scale(&[1.0], &[0.0], pixels.depth), &wide).unwrap()
}

/// Every NaN and both zeros as one value each.
fn values(bytes: &[u8], depth: Depth) -> Vec<u64> {
    let (cpu, shape) = (Device::cpu().stream().unwrap(), (bytes.len() / depth.bytes(), 1));
    let image = DynImage::upload(&cpu, bytes, shape, PixelType::new(depth, 1)).unwrap();
    let wide = cpu.download(cpu.apply(dynamic::convert_scale(&[1.0], &[0.0], F64), &image).unwrap()).unwrap();
    let wide: Vec<f64> = bytemuck::pod_collect_to_vec(&wide);
    wide.into_iter().map(|value| if value.is_nan() { u64::MAX } else { value.to_bits() }).collect()
}

fn under<'a>(mask: Option<DynView<'a>>, operation: impl Operation + 'a) -> Box<dyn Operation + 'a> {
    match mask {
        Some(mask) => Box::new(operation.masked(mask)),
        Option::None => Box::new(operation),
    }
}

fn check_chain(stream: &Stream, seed: u64, shape: Shape) {
    let (random, cpu) = (&mut Random(seed), Device::cpu().stream().unwrap());
    let pixels = PixelType::new(
        random.pick(&[U8, U8, U8, U8, U16, F16, BF16, F32, F64]),
        random.pick(&[1, 1, 2, 3, 3, 3, 4, 4]),
    );
    let keep_alpha = pixels.channels.is_multiple_of(2) && random.below(3) > 0;
    let (len, has_colors) = (1 + random.below(8), keep_alpha || pixels.channels % 2 == 1);
    let (own_steps, own_amounts) = (random.below(3) > 0, random.below(2) > 0);
    let chains = if own_steps { shape.frames } else { 1 };
    let drawn: Vec<_> = (0..chains * len).map(|_| drawn_step(random, has_colors, pixels.depth)).collect();
    let (steps, amounts): (Vec<_>, Vec<_>) = drawn.iter().copied().unzip();
    let src = picture(random, shape, pixels);
    let mask: Vec<u8> =
        (0..shape.width * shape.height * shape.frames).map(|_| random.pick(&[0, 1, 9])).collect();
    let masks = (random.below(3) == 0).then(|| [&cpu, stream].map(|on| upload(on, &mask, shape)));
    let result = if random.below(3) == 0 { random.pick(&[F16, BF16, F32]) } else { pixels.depth };
    let (mean, deviation) = (&[0.4, 0.5, 0.6, 0.0][..pixels.channels], [0.25]);

    let mut expected = Vec::new();
    for frame in 0..shape.frames {
        let mut image = cpu.apply(dynamic::copy(), src.as_view().frame(frame).unwrap()).unwrap();
        let mask = masks.as_ref().map(|[mask, _]| mask.frame(frame).unwrap().into());
        for &(step, amount) in &drawn[frame % chains * len..][..len] {
            let step = [step];
            image = cpu
                .apply(
                    under(
                        mask,
                        dynamic::adjust(Adjust::new(&step, amount).keep_alpha(keep_alpha), Option::None),
                    ),
                    &image,
                )
                .unwrap();
        }
        if result != pixels.depth {
            image = cpu
                .apply(
                    dynamic::adjust(Adjust::new(&[], &[0.0; 0]).normalize(mean, &deviation), result),
                    &image,
                )
                .unwrap();
        }
        expected.extend(cpu.download(&image).unwrap());
    }

    let rows = Shape::new(len, 1).with_frames(chains);
    let step_rows = upload(stream, &steps.iter().map(|&step| step as i64).collect::<Vec<_>>(), rows);
    let amount_rows = upload(stream, &amounts.iter().map(|&amount| amount as f32).collect::<Vec<_>>(), rows);
    let mut settings = match (own_steps, own_amounts) {
        (true, _) => Adjust::per_picture(&step_rows, &amount_rows),
        (false, true) => Adjust::new(&steps, &amount_rows),
        (false, false) => Adjust::new(&steps, &amounts),
    };
    if result != pixels.depth {
        settings = settings.normalize(mean, &deviation);
    }
    let operation = under(
        masks.as_ref().map(|[_, mask]| mask.into()),
        dynamic::adjust(settings.keep_alpha(keep_alpha), result),
    );
    let mut margins = || (random.pick(&[0, 0, 1, 4]), random.below(2));
    let mut framed = DynFramed::new(stream, &cpu.download(&src).unwrap(), (shape, pixels), margins());
    let found = if result == pixels.depth && seed.is_multiple_of(2) {
        stream.apply_in_place(operation, framed.view_mut()).unwrap();
        framed.read(stream)
    } else {
        let mut dst =
            DynFramed::poisoned(stream, (shape, PixelType::new(result, pixels.channels)), margins());
        stream.apply_into(operation, framed.view(), dst.view_mut()).unwrap();
        dst.read(stream)
    };
    let what = format!(
        "seed {seed}: {:?} on {shape} of {pixels} to {result}, on {}",
        &drawn[..len],
        stream.device()
    );
    assert_same(&values(&found, result), &values(&expected, result), what);
}

#[test]
fn random_chains_equal_their_steps() {
    // Rows are whole groups or not.
    let shapes = [(5, 3, 4), (1, 1, 2), (64, 40, 2), (131, 37, 3), (16, 16, 9)];
    for stream in streams() {
        for (seed, (width, height, frames)) in (0..150).zip(shapes.into_iter().cycle()) {
            check_chain(&stream, seed, Shape::new(width, height).with_frames(frames));
        }
    }
}

#[test]
fn so_do_those_of_pictures_that_blocks_share() {
    for stream in streams() {
        (150..180).for_each(|seed| check_chain(&stream, seed, Shape::new(403 + seed as usize % 2, 330)));
    }
}

#[test]
fn so_do_those_of_large_pictures_and_batches() {
    for device in crate::devices::fast() {
        for seed in 0..24 {
            let shape =
                if seed % 2 == 0 { Shape::new(1003, 300) } else { Shape::new(60, 52).with_frames(300) };
            check_chain(&device.stream().unwrap(), seed, shape);
        }
    }
}

#[test]
fn normalising_is_that_of_a_tensor() {
    let (mean, deviation) = ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]);
    for stream in streams() {
        let src = upload(&stream, &Random(1).values::<[u8; 3]>(35 * 9), (35, 9));
        let settings = Adjust::new(&[Hue], 0.2);
        let found =
            stream.adjust::<[f32; 3], _>(&src, settings.clone().normalize(&mean, &deviation)).unwrap();
        let turned = stream.adjust::<[u8; 3], _>(&src, settings).unwrap();
        let tensor = stream
            .to_planar::<f32, _>(&turned, Planar::new().scale(&[1.0 / 255.0]).normalize(&mean, &deviation));
        let expected = stream.from_planar::<[f32; 3], _>(&tensor.unwrap(), Planar::new()).unwrap();
        assert_eq!(stream.download(found).unwrap(), stream.download(expected).unwrap());
    }
}

#[test]
fn launches_follow_the_chain_and_do_not_grow_with_the_batch() {
    let launches = |steps: &[Step], channels: usize, frames: usize| {
        let launches = launches_on_twin(|twin| {
            let (stream, shape) = (
                twin.stream().unwrap(),
                Shape::new(256, if frames > 2 { 16 } else { 128 }).with_frames(frames),
            );
            let mut image = DynImage::zeros(&stream, shape, PixelType::new(U8, channels)).unwrap();
            let amounts = vec![0.5; steps.len()];
            stream
                .apply_in_place(dynamic::adjust(Adjust::new(steps, &amounts), Option::None), &mut image)
                .unwrap();
            stream.synchronize().unwrap();
        });
        launches.iter().filter(|(name, _)| name.starts_with("adjust")).count()
    };
    for frames in [1, 2] {
        assert_eq!(launches(&[Brightness, Hue, Gamma, Saturation], 3, frames), 1);
        // A look-up follows this one.
        assert_eq!(launches(&[Autocontrast, Gamma, Contrast, Equalize], 1, frames), 1);
        assert_eq!(launches(&[Hue, Contrast, Gamma, Equalize, Autocontrast], 3, frames), 2);
        assert_eq!(launches(&[Equalize, Hue, Equalize], 3, frames), 3);
    }
    // Here each block has a picture to itself.
    assert_eq!(launches(&[Equalize, Hue, Equalize], 3, 40), 1);
}

#[test]
fn a_device_leaves_out_what_is_unknown_or_bad() {
    let (shape, rows) = (Shape::new(40, 30).with_frames(4), Shape::new(2, 1).with_frames(4));
    let steps = [[-1, 6], [12, 6], [4, 6], [6, 5]].map(|row| row.map(|step: i16| step));
    let amounts = [[1.0, 0.0], [1.0, f32::NAN], [0.6, 0.0], [0.0, f32::INFINITY]];
    for stream in streams() {
        let (steps, amounts) =
            (upload(&stream, steps.as_flattened(), rows), upload(&stream, amounts.as_flattened(), rows));
        let src = upload(&stream, &Random(2).values::<[u8; 3]>(40 * 30 * 4), shape);
        let found = stream.adjust::<[u8; 3], _>(&src, Adjust::per_picture(&steps, &amounts)).unwrap();
        assert_eq!(
            stream.download(found).unwrap(),
            stream.download(stream.bitwise_not(&src).unwrap()).unwrap()
        );

        let (bands, hue) = (upload(&stream, &[[9u8, 200]; 6], (3, 2)), upload(&stream, &[Hue as u8], (1, 1)));
        let found = stream.adjust::<[u8; 2], _>(&bands, Adjust::per_picture(&hue, 0.3)).unwrap();
        assert_eq!(stream.download(found).unwrap(), [[9, 200]; 6]);
    }
}

#[test]
fn the_host_refuses_what_is_unknown_or_bad() {
    for stream in streams() {
        let refuse = |settings: Adjust<'_>, pixels: PixelType, result: Option<Depth>, phrases: &[&str]| {
            let src = DynArray::zeros(&stream, &[2, 4, 5, pixels.channels], pixels.depth).unwrap();
            assert_says(&stream.apply_array(dynamic::adjust(settings, result), &src).unwrap_err(), phrases);
        };
        let (rgb, none) = (PixelType::new(U8, 3), Option::None);
        refuse(Adjust::new(&[Gamma, Hue], &[1.0, 0.6]), rgb, none, &["`hue` is 0.6", "-0.5 to 0.5"]);
        refuse(Adjust::new(&[Brightness], f64::NAN), rgb, none, &["`brightness` is NaN"]);
        refuse(Adjust::new(&[Posterize], 9.0), rgb, none, &["`posterize` is 9"]);
        refuse(
            Adjust::new(&[Solarize], 128.0),
            PixelType::new(F32, 3),
            none,
            &["`solarize` is 128", "1 in floats"],
        );
        refuse(Adjust::new(&[Saturation], 1.0), PixelType::new(U8, 2), none, &["`saturation`", "2 channels"]);
        refuse(Adjust::new(&[Invert; 9], &[0.0; 9]), rgb, none, &["steps: 9", "limit is 8"]);
        refuse(Adjust::new(&[Invert; 2], 1.0), rgb, none, &["amounts", "expected 2, found 1"]);
        refuse(Adjust::new(&[Invert], 0.0), PixelType::new(I16, 3), none, &["`stretch`"]);
        refuse(Adjust::new(&[Invert], 0.0), rgb, Some(U16), &["result"]);
        refuse(Adjust::new(&[Invert], 0.0).normalize(&[0.5], &[0.0]), rgb, none, &["deviation is 0"]);
        refuse(Adjust::new(&[Invert], 0.0).normalize(&[0.5], &[1.0]), rgb, Some(U8), &["result"]);

        let steps = DynArray::from_slice(&[1i64, 6, 12, 6], &[2, 2]).unwrap();
        refuse(Adjust::per_picture(&steps, &[1.0, 1.0]), rgb, none, &["12 is not the number of a step"]);
        let amounts = DynArray::from_slice(&[1.0f32, -2.0], &[2, 1]).unwrap();
        refuse(Adjust::new(&[Gamma], &amounts), rgb, none, &["`gamma` is -2"]);
        let too_many = DynArray::zeros(&stream, &[3, 1], I64).unwrap();
        refuse(Adjust::per_picture(&too_many, 1.0), rgb, none, &["array of steps", "[3, 1]"]);
    }
}

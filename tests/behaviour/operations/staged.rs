//! CLAHE with masks, limits, channels, planes, lists and the continuous rule. The CPU gives the expected bytes, from one
//! plain picture at a time.

use bytemuck::{cast_slice, pod_collect_to_vec};
use cutone::dynamic::{self, Depth, DynImage, DynView, Operation, PixelType};
use cutone::{
    AutoRange, ChannelOrder, Clahe, ClaheRule, ColorSpace, ContinuousClahe, Device, Equalize, Pixel, Rect,
    Stream,
};

use crate::common::{DynFramed, through_stages, upload};
use crate::oracle::Value;
use crate::scene::{Plain, Scene, assert_same};

fn cpu() -> Stream {
    Device::cpu().stream().unwrap()
}

fn place<P: Pixel>(stream: &Stream, plain: &Plain<P>, margins: (usize, usize)) -> DynFramed {
    DynFramed::new(stream, cast_slice(&plain.samples), (plain.shape, PixelType::of::<P>()), margins)
}

fn limits(scene: &Scene) -> Vec<f64> {
    let mut random = scene.random();
    (0..scene.shape.frames).map(|_| random.pick(&[0.0, 1.5, 4.0, 40.0])).collect()
}

fn grid(scene: &Scene) -> Clahe {
    Clahe::new().grid(scene.grid.0, scene.grid.1)
}

fn frame(view: DynView, index: usize) -> DynView {
    view.frame(index % view.shape().frames).unwrap()
}

/// A source and its mask, on the CPU.
struct Operands {
    src: DynFramed,
    mask: Option<Plain<u8>>,
}

impl Operands {
    fn new<P: Pixel<Sample: Value>>(scene: &Scene) -> Self {
        Self { src: place(&cpu(), &scene.source::<P>(), (0, 0)), mask: scene.mask() }
    }

    /// The bytes of `enhance(picture, mask, clip limit)` for each frame.
    fn by_picture(
        &self,
        scene: &Scene,
        enhance: impl Fn(DynView, &[Option<DynView>], f64) -> DynImage,
    ) -> Vec<u8> {
        let mask = self.mask.as_ref().map(|mask| place(&cpu(), mask, (0, 0)));
        let one = |(index, limit)| {
            let masks = [mask.as_ref().map(|mask| frame(mask.view(), index))];
            cpu().download(enhance(frame(self.src.view(), index), &masks, limit)).unwrap()
        };
        limits(scene).into_iter().enumerate().flat_map(one).collect()
    }

    /// Runs the `rule` with a limit per picture: as a batch, in stages unless it finds its own range, and as a list.
    fn check(&self, scene: &Scene, rule: &ClaheRule, depth: Depth, has_stages: bool, expected: &[u8]) {
        let (whole, limits) = (self.src.view(), limits(scene));
        let (bytes, planes) = (self.src.read(&cpu()), whole.shape().frames / limits.len());
        let result = PixelType::new(depth, whole.pixel_type().channels);
        for stream in scene.streams() {
            let placed =
                || DynFramed::new(&stream, &bytes, (whole.shape(), whole.pixel_type()), scene.margins[0]);
            let (src, mask) =
                (placed(), self.mask.as_ref().map(|mask| place(&stream, mask, scene.margins[3])));
            let (src, mask) = (src.view(), mask.as_ref().map(DynFramed::view));
            let narrow: Vec<f32> = limits.iter().map(|&limit| limit as f32).collect();
            let on_device = upload(&stream, &narrow, (1, 1, narrow.len()));
            let rule = if scene.seed.is_multiple_of(2) {
                rule.clone().clip_limits(&limits)
            } else {
                rule.clone().clip_limits(&on_device)
            };
            let (operation, same) =
                (dynamic::clahe(&rule, depth), |found: &[u8]| assert_same(found, expected, &stream.device()));

            let is_in_place = scene.in_place && result == whole.pixel_type();
            let mut dst = if is_in_place {
                placed()
            } else {
                DynFramed::poisoned(&stream, (whole.shape(), result), scene.margins[1])
            };
            match is_in_place {
                true => stream.apply_in_place((&operation).masked_each(&[mask]), dst.view_mut()).unwrap(),
                false => stream.apply_into((&operation).masked_each(&[mask]), src, dst.view_mut()).unwrap(),
            }
            same(&dst.read(&stream));
            if has_stages {
                same(
                    &stream
                        .download(through_stages(&stream, &rule, (src, mask, planes), depth, scene.seed))
                        .unwrap(),
                );
            }
            let masks: Vec<_> = (0..limits.len()).map(|index| mask.map(|mask| frame(mask, index))).collect();
            let pictures =
                (0..limits.len()).map(|index| src.frames(index * planes..(index + 1) * planes).unwrap());
            let results = stream.apply_each(operation.masked_each(&masks), pictures).unwrap();
            same(&results.iter().flat_map(|result| stream.download(result).unwrap()).collect::<Vec<_>>());
        }
    }
}

/// Enhances each channel as a gray picture.
fn by_channel(picture: DynView, enhance: impl Fn(DynView) -> DynImage) -> DynImage {
    let channel = |index| enhance(cpu().apply(dynamic::pick_channels(&[index]), picture).unwrap().as_view());
    let mut channels: Vec<_> = (0..picture.pixel_type().channels).map(channel).collect();
    let others: Vec<_> = channels[1..].iter().map(DynImage::as_view).collect();
    if others.is_empty() {
        channels.remove(0)
    } else {
        cpu().apply(dynamic::merge(&others), &channels[0]).unwrap()
    }
}

pub fn each_channel<P: Pixel<Sample: Value>>(scene: &Scene, bits: u32, shift: u32) {
    let (operands, settings, depth) =
        (Operands::new::<P>(scene), grid(scene).bits(bits).shift(shift), PixelType::of::<P>().depth);
    let expected = operands.by_picture(scene, |picture, masks, limit| {
        by_channel(picture, |gray| {
            cpu()
                .apply(dynamic::clahe(settings.clone().clip_limit(limit), depth).masked_each(masks), gray)
                .unwrap()
        })
    });
    operands.check(scene, &settings.into(), depth, true, &expected);
}

/// Interleaved and planar.
pub fn in_color<P: Pixel<Sample = u8>>(scene: &Scene, space: ColorSpace) {
    let order = if scene.seed.is_multiple_of(3) { ChannelOrder::Bgr } else { ChannelOrder::Rgb };
    let (operands, settings) = (Operands::new::<P>(scene), grid(scene).color_space(space));
    let expected = operands.by_picture(scene, |picture, masks, limit| {
        let rule = ClaheRule::color(settings.clone().clip_limit(limit), order);
        cpu().apply(dynamic::clahe(rule, Depth::U8).masked_each(masks), picture).unwrap()
    });
    operands.check(scene, &ClaheRule::color(settings.clone(), order), Depth::U8, true, &expected);

    let planar = |bytes: &[u8]| -> Vec<u8> {
        let pictures = bytes.chunks(bytes.len() / scene.shape.frames);
        pictures
            .flat_map(|picture| {
                (0..P::CHANNELS).flat_map(|plane| picture[plane..].iter().step_by(P::CHANNELS))
            })
            .copied()
            .collect()
    };
    let kind = (scene.shape.with_frames(scene.shape.frames * P::CHANNELS), PixelType::of::<u8>());
    let operands = Operands {
        src: DynFramed::new(&cpu(), &planar(&operands.src.read(&cpu())), kind, (0, 0)),
        ..operands
    };
    operands.check(
        scene,
        &ClaheRule::color_planes(settings, order, P::CHANNELS),
        Depth::U8,
        true,
        &planar(&expected),
    );
}

pub fn continuous<P: Pixel<Sample: Value>>(scene: &Scene, depth: Depth, bins: usize) {
    let (operands, settings) =
        (Operands::new::<P>(scene), ContinuousClahe::new().grid(scene.grid.0, scene.grid.1).bins(bins));
    let (is_given, numbers) =
        (scene.seed % 4 < 2, [P::Sample::RANGE.0 as f32 * 0.8, P::Sample::RANGE.1 as f32 * 0.7]);
    let rule = |settings| match is_given {
        true => ClaheRule::continuous(settings, numbers),
        false => ClaheRule::continuous(settings, AutoRange::new().percentiles(2.0, 99.0)),
    };
    let expected = operands.by_picture(scene, |picture, masks, limit| {
        let operation = dynamic::clahe(rule(settings.clone().clip_limit(limit)), depth);
        by_channel(picture, |gray| cpu().apply((&operation).masked_each(masks), gray).unwrap())
    });
    operands.check(scene, &rule(settings), depth, is_given, &expected);
}

/// The range that is found in the volume is that of all its frames.
pub fn volume<P: Pixel<Sample: Value>>(scene: &Scene, depth: Depth) {
    let settings =
        ContinuousClahe::new().grid(scene.grid.0, scene.grid.1).volume(scene.shape.frames.div_ceil(3).min(4));
    let (src, mask) = (scene.source::<P>(), scene.mask());
    let results = |stream: &Stream| {
        let (src, mask) = (
            place(stream, &src, scene.margins[0]),
            mask.as_ref().map(|mask| place(stream, mask, scene.margins[3])),
        );
        let (src, mask) = (src.view(), mask.as_ref().map(DynFramed::view));
        let own = dynamic::clahe(ClaheRule::continuous(settings.clone(), AutoRange::new()), depth);
        let range = stream
            .apply(dynamic::tone_range(AutoRange::robust().joint_frames(true)).masked_each(&[mask]), src)
            .unwrap();
        let staged = through_stages(
            stream,
            &ClaheRule::continuous(settings.clone(), &range),
            (src, mask, 1),
            depth,
            scene.seed,
        );
        [stream.apply(own.masked_each(&[mask]), src).unwrap(), staged]
            .map(|result| stream.download(result).unwrap())
    };
    let [expected, _] = results(&cpu());
    for stream in scene.streams() {
        results(&stream).iter().for_each(|found| assert_same(found, &expected, &stream.device()));
    }
}

/// Crops of all sizes, through the typed methods.
pub fn equalized_list<P: Pixel<Sample: Value + cutone::traits::ToneSample>>(scene: &Scene) {
    let (src, mut random, settings) = (scene.source::<P>(), scene.random(), Equalize::new().keep_alpha(true));
    let crops: Vec<_> = (0..scene.shape.frames.min(70) + 2)
        .map(|index| {
            (
                index % scene.shape.frames,
                Rect::new(0, 0, 1 + random.below(scene.shape.width), 1 + random.below(scene.shape.height)),
            )
        })
        .collect();
    for stream in scene.streams() {
        let placed = src.on(&stream);
        let views: Vec<_> = crops
            .iter()
            .map(|&(index, rect)| placed.view().frame(index).unwrap().view(rect).unwrap())
            .collect();
        let mut copies: Vec<_> = views.iter().map(|view| stream.copy(view).unwrap()).collect();
        stream.equalize_each_in_place(&mut copies, &settings).unwrap();
        for ((view, new), in_place) in
            views.iter().zip(stream.equalize_each(&views, &settings).unwrap()).zip(copies)
        {
            let expected: Vec<u8> =
                pod_collect_to_vec(&stream.download(stream.equalize(view, &settings).unwrap()).unwrap());
            for found in [new, in_place] {
                assert_same(cast_slice(&stream.download(found).unwrap()), &expected, &stream.device());
            }
        }
    }
}

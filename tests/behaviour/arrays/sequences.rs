//! Lists, scenes in patches and videos of arrays give what whole arrays give.

use cutone::dynamic::{self, Depth, DynArray, Operation, Scene};
use cutone::{AutoRange, ChannelOrder, Clahe, ClaheRule, ClaheVideo, ContinuousClahe, Equalize, Stream};
use ndarray::{ArrayD, Axis, Slice};

use super::model::{Placed, Values, any_channels, assert_bits, cpu, layout_and_sizes, read, without};
use crate::common::streams;
use crate::devices::is_twin;
use crate::random::Random;

fn for_seeds(seeds: u64, check: impl Fn(&Stream, &mut Random, &str)) {
    for (first, stream) in (0..).step_by(1000).zip(streams()) {
        for seed in first..first + if is_twin(&stream.device()) { seeds / 4 } else { seeds } {
            check(&stream, &mut Random(seed), &format!("seed {seed} on {}", stream.device()));
        }
    }
}

fn whole(operation: impl Operation, src: &Values, layout: &str) -> ArrayD<u64> {
    let (stream, placed) = (cpu(), Placed::of(&mut Random(0), &cpu(), src, layout));
    read(&stream, &stream.apply_array(operation, &placed.view().with_layout(layout).unwrap()).unwrap())
}

#[test]
fn a_list_gives_what_each_picture_gives() {
    for_seeds(60, |stream, random, what| {
        let (kind, len) = (random.below(4), 1 + random.below(4));
        let channels = if kind == 0 { random.pick(&[3, 4]) } else { any_channels(random) };
        let (layout, _) = layout_and_sizes(random, channels, "C", "TNZ");
        let pictures: Vec<_> = (0..len)
            .map(|at| Values::noise(random, Depth::U8, [1, 1, channels, 1, 6 + at, 30 - at]))
            .collect();
        // The first picture has no mask, and a later one may have one for each channel.
        let (mask_channels, mask_layout) = if kind > 0 && random.below(2) == 0 {
            (channels, layout.clone())
        } else {
            (1, without(&layout, "C"))
        };
        let mut mask = |at| {
            Values::from_fn(Depth::U8, [1, 1, mask_channels, 1, 6 + at, 30 - at], |_| random.below(3) as f64)
        };
        let masks: Vec<_> = (0..len).map(|at| (at % 2 == 1).then(|| mask(at))).collect();
        let masks: Vec<_> = masks
            .iter()
            .map(|mask| mask.as_ref().map(|mask| Placed::of(random, &cpu(), mask, &mask_layout)))
            .collect();
        let limits: Vec<_> = (0..len).map(|at| 1.0 + 30.0 * at as f64).collect();
        let operation = |limits| -> Box<dyn Operation> {
            let settings = Clahe::new().grid(2, 2);
            match kind {
                0 => Box::new(dynamic::clahe(
                    ClaheRule::color(settings, ChannelOrder::Rgb).clip_limits(limits),
                    None,
                )),
                1 => Box::new(dynamic::clahe(ClaheRule::from(settings).clip_limits(limits), None)),
                2 => Box::new(dynamic::clahe(
                    ClaheRule::continuous(ContinuousClahe::new().grid(2, 1), AutoRange::new()),
                    None,
                )),
                _ => Box::new(dynamic::equalize(Equalize::new().keep_alpha(len % 2 == 0))),
            }
        };
        // Pictures that all lie plainly on the device share their launches.
        let (is_plain, is_masked) = (random.below(2) == 0, random.below(2) == 0);
        let placed: Vec<_> =
            pictures.iter().map(|picture| Placed::of(random, stream, picture, &layout)).collect();
        let plain = |array: DynArray<'_>, layout: &str| {
            let mut plain = DynArray::zeros(stream, array.shape(), Depth::U8).unwrap();
            stream
                .apply_array_into(dynamic::copy(), &array.with_layout(layout).unwrap(), &mut plain)
                .unwrap();
            plain.with_layout(layout).unwrap()
        };
        let sources = placed.iter().map(|one| {
            if is_plain { plain(one.view(), &layout) } else { one.view().with_layout(&layout).unwrap() }
        });
        let sources: Vec<_> = sources.collect();
        let mut dsts: Vec<_> = placed.iter().map(|one| plain(one.view(), &layout)).collect();
        let given: Vec<_> = masks
            .iter()
            .filter(|_| is_masked)
            .map(|mask| mask.as_ref().map(|mask| plain(mask.view(), &mask_layout)))
            .collect();
        stream.apply_each_array_into(operation(&limits[..]), &sources, &given, &mut dsts).expect(what);
        for (at, (picture, dst)) in pictures.iter().zip(&dsts).enumerate() {
            let expected = match masks[at].as_ref().filter(|_| is_masked) {
                Some(mask) => whole(operation(&limits[at..=at]).masked(&mask.view()), picture, &layout),
                None => whole(operation(&limits[at..=at]), picture, &layout),
            };
            assert_bits(&read(stream, dst), &expected, what);
        }
    });
}

#[test]
fn patches_of_a_scene_give_what_the_whole_gives() {
    for_seeds(48, |stream, random, what| {
        let kind = random.below(4);
        let channels = if kind == 0 { random.pick(&[3, 4]) } else { any_channels(random) };
        let (needed, absent) = if kind == 3 { ("Z", "TN") } else { ("", "") };
        let (layout, sizes) = layout_and_sizes(random, channels, needed, absent);
        let limits: Vec<_> = (0..sizes[0] * sizes[1]).map(|at| 1.0 + 30.0 * at as f64).collect();
        let continuous = ContinuousClahe::new().grid(2, 3).bins(21);
        let rule = match kind {
            0 => ClaheRule::color(Clahe::new().grid(2, 2), ChannelOrder::Rgb),
            1 => Clahe::new().grid(3, 2).into(),
            2 => ClaheRule::continuous(continuous, [10.0, 200.0]),
            _ => ClaheRule::continuous(continuous.volume(2), [10.0, 200.0]),
        }
        .clip_limits(&limits);
        let src = Values::noise(random, Depth::U8, sizes);
        let (expected, placed) =
            (whole(dynamic::clahe(&rule, None), &src, &layout), Placed::of(random, stream, &src, &layout));
        let scene = Scene::new(&rule, expected.shape(), Some(&layout), Depth::U8).expect(what);

        let cut = layout.find(random.pick(&without(&layout, "C").chars().collect::<Vec<_>>())).unwrap();
        let (size, half) = (expected.shape()[cut], expected.shape()[cut] / 2);
        let patches = [0..half, half..size].into_iter().filter(|range| !range.is_empty()).map(|range| {
            let origin = layout
                .char_indices()
                .filter(|&(_, letter)| letter != 'C')
                .map(|(at, _)| if at == cut { range.start } else { 0 });
            (origin.collect::<Vec<_>>(), placed.view().slice(cut, range.clone(), 1).unwrap(), range)
        });
        let patches: Vec<_> = patches.collect();
        let shape = scene.count_tiles(&patches[0].0).describe(&patches[0].1).expect(what).shape().to_vec();
        let mut counts = Placed::new(random, stream, &ArrayD::zeros(shape), Depth::I32);
        for (origin, patch, _) in &patches {
            stream.apply_array_into(scene.count_tiles(origin), patch, &mut counts.view_mut()).expect(what);
        }
        let tables = stream.apply_array(scene.tile_tables(), &counts.view()).expect(what);
        let tables = Placed::new(random, stream, &read(stream, &tables), tables.depth());
        for (origin, patch, range) in patches {
            let found =
                stream.apply_array(scene.apply_tiles(&origin, &tables.view(), None), &patch).expect(what);
            assert_bits(
                &read(stream, &found),
                &expected.slice_axis(Axis(cut), Slice::from(range)).to_owned(),
                what,
            );
        }
    });
}

#[test]
fn a_video_follows_each_channel_however_its_frames_lie() {
    for_seeds(24, |stream, random, what| {
        let (channels, settings) = (any_channels(random), ContinuousClahe::new().grid(2, 2).bins(16));
        let clips = [(); 2].map(|()| Values::noise(random, Depth::U16, [2, 3, channels, 1, 5, 11]));
        let mut video = ClaheVideo::new(settings.clone(), 0.3);
        let mut plain_videos: Vec<_> =
            (0..channels).map(|_| ClaheVideo::new(settings.clone(), 0.3)).collect();
        for (index, clip) in clips.iter().enumerate() {
            let layout = random.pick(&["TNCYX", "TNYXC", "CTYNX"]);
            let placed = Placed::of(random, stream, clip, layout);
            // A mask for each channel makes them come one by one, whatever the earlier frames did.
            let mask = Values::from_fn(Depth::U8, clip.sizes(), |at| {
                ((at[2] + at[5]) % 3 != 0 || index == 0).into()
            });
            let (placed_mask, is_masked) =
                (Placed::of(random, stream, &mask, layout), index == 1 || random.below(3) == 0);
            let mask_view = placed_mask.view();
            let operation = dynamic::clahe_video(AutoRange::new(), &mut video, Depth::U8);
            let operation: Box<dyn Operation> =
                if is_masked { Box::new(operation.masked(&mask_view)) } else { Box::new(operation) };
            let found = read(
                stream,
                &stream.apply_array(operation, &placed.view().with_layout(layout).unwrap()).expect(what),
            );
            for (channel, plain) in plain_videos.iter_mut().enumerate() {
                let frames = clip.part("C", &[channel; 6]).image("TN", false);
                let own_mask = mask.part("C", &[channel; 6]).image("TN", false);
                let operation = dynamic::clahe_video(AutoRange::new(), plain, Depth::U8).masked(&own_mask);
                let expected = cpu().apply(operation, &frames).unwrap();
                let order: Vec<_> = "CTNYX".chars().map(|letter| layout.find(letter).unwrap()).collect();
                let own = found.view().permuted_axes(order).index_axis_move(Axis(0), channel);
                assert!(own.iter().map(|&bits| bits as u8).eq(cpu().download(expected).unwrap()), "{what}");
            }
        }
    });
}

//! The continuous rule, limits, stages, video and lists.

use cutone::dynamic::{self, Depth, Operation, PixelType};
use cutone::{
    AutoRange, ChannelOrder, Clahe, ClaheRule, ClaheVideo, ContinuousClahe, Masked, TileCounts, TileTables,
};

use super::{SIZE, harmless, harmless_on};
use crate::common::devices::small_twin;

const FINE: ContinuousClahe = ContinuousClahe::new();
const RANGE: [f32; 2] = [0.0, 9.0];

#[test]
fn settings_of_the_continuous_rule() {
    harmless(|stream, src, dst| {
        for range in [[1.0, 1.0], [2.0, 1.0], [0.0, f32::INFINITY], [f32::NAN, 1.0]] {
            assert_refused!(
                stream.clahe_continuous_into(src, range, FINE, &mut *dst),
                InvalidToneRange,
                "must increase"
            );
        }
        let mut run = |settings| stream.clahe_continuous_into(src, RANGE, settings, &mut *dst);
        assert_refused!(run(FINE.bins(1)), InvalidSetting, "bins is 1", "2 to 4096");
        assert_refused!(run(FINE.bins(4097)), InvalidSetting, "bins is 4097");
        assert_refused!(run(FINE.volume(0)), InvalidSetting, "along a volume is 0");
        assert_refused!(run(FINE.grid(4097, 1)), InvalidGrid, "4097x1");
        assert_refused!(run(FINE.clip_limit(f64::NAN)), InvalidClipLimit);
        assert_refused!(run(FINE.color(cutone::ColorSpace::Lab, ChannelOrder::Rgb)), TypeMismatch, "3 or 4");
        assert_refused!(
            stream.clahe_continuous_into(src, AutoRange::new().percentiles(9.0, 1.0), FINE, &mut *dst),
            DecreasingPercentiles
        );
        assert_refused!(stream.clahe_with::<u16, _>(src, Clahe::new()), TypeMismatch, "result", "u16");
    });
}

#[test]
fn clip_limits_and_planes() {
    harmless(|stream, _, _| {
        let (batch, rule) = (stream.zeros::<u8>((6, 4, 4)).unwrap(), || ClaheRule::from(Clahe::new()));
        let run = |rule| stream.clahe_with::<u8, _>(&batch, rule);
        let (bytes, three) =
            (stream.zeros::<u8>((1, 1, 4)).unwrap(), stream.zeros::<f32>((1, 1, 3)).unwrap());
        assert_refused!(
            run(rule().clip_limits(&[1.0, 2.0])),
            LengthMismatch,
            "clip limits",
            "expected 4, found 2"
        );
        assert_refused!(run(rule().clip_limits(&[1.0, 2.0, f64::NAN, 3.0])), InvalidClipLimit);
        assert_refused!(run(rule().clip_limits(&bytes)), TypeMismatch, "clip limits", "f32 or f64");
        assert_refused!(run(rule().clip_limits(&three)), ShapeMismatch, "clip limits", "3 frames");
        let planar = |channels| ClaheRule::color_planes(Clahe::new(), ChannelOrder::Rgb, channels);
        assert_refused!(run(planar(2)), InvalidSetting, "3 or 4");
        assert_refused!(run(planar(3)), InvalidSetting, "planar frames is 4");
        assert_refused!(
            stream.clahe_with::<u8, _>(Masked::new(&batch, &batch), planar(4)),
            ShapeMismatch,
            "mask"
        );
    });
}

#[test]
fn a_patch_outside_its_scene_and_other_settings() {
    harmless(|stream, src, dst| {
        let mut counts = TileCounts::zeros(stream, (10, 10), Clahe::new()).unwrap();
        let tables = stream.tile_tables(&counts).unwrap();
        for origin in [(5, 0, 0), (0, 7, 0), (0, 0, 1), (usize::MAX, 0, 0)] {
            assert_refused!(stream.count_tiles(src, origin, &mut counts), PatchOutOfBounds, "6x4", "10x10");
            assert_refused!(
                stream.apply_tiles_into(src, origin, &tables, &mut *dst),
                PatchOutOfBounds,
                "6x4",
                "10x10"
            );
        }
        assert!(stream.download(counts.values()).unwrap().iter().all(|&count| count == 0));
        let others: [(_, ClaheRule, _); 4] = [
            ((11, 10), Clahe::new().into(), "11x10"),
            ((10, 10), Clahe::new().grid(16, 4).into(), "16x4 tiles"),
            ((10, 10), Clahe::new().clip_limit(3.0).into(), "clipped at 3"),
            ((10, 10), ClaheRule::continuous(FINE, RANGE), "from 0 to 9"),
        ];
        for (scene, rule, words) in others {
            let (other, mut tables) = (
                TileCounts::zeros(stream, scene, &rule).unwrap(),
                TileTables::zeros(stream, scene, rule).unwrap(),
            );
            assert_refused!(
                stream.add_tile_counts(&mut counts, &other),
                SettingsMismatch,
                words,
                "10x10 of u8 in 8x8 tiles"
            );
            assert_refused!(stream.tile_tables_into(&counts, &mut tables), SettingsMismatch, "tables", words);
        }
        let fewer = Clahe::new().bits(7);
        let tabling = dynamic::tile_tables(&fewer, (10, 10), PixelType::of::<u8>());
        assert_refused!(stream.apply(tabling, counts.values()), ShapeMismatch, "counts", "128x64");
        let applying = dynamic::apply_tiles(&fewer, (10, 10), (0, 0), tables.values(), Depth::U8);
        assert_refused!(
            stream.apply_into(applying, src, dst.as_view_mut()),
            ShapeMismatch,
            "tables",
            "128x64"
        );
        assert_refused!(
            TileCounts::<u8>::zeros(stream, SIZE, ClaheRule::continuous(FINE, AutoRange::new())),
            Unsupported,
            "AutoRange"
        );
        assert_refused!(
            TileCounts::<u8>::zeros(stream, (50_000, 50_000), Clahe::new().grid(1, 1)),
            TooLarge,
            "pixels in a tile"
        );
        assert_refused!(TileCounts::<u8>::zeros(stream, (0, 5), Clahe::new()), EmptyImage);
    });
}

#[test]
fn a_video_that_changes_or_cannot_be_smoothed() {
    harmless(|stream, src, dst| {
        for smoothing in [0.0, -1.0, 1.5, f32::NAN] {
            let video = &mut ClaheVideo::new(FINE, smoothing);
            assert_refused!(
                stream.clahe_video_into(src, RANGE, video, &mut *dst),
                InvalidSetting,
                "smoothing"
            );
        }
        assert_refused!(
            stream.clahe_video_into(src, RANGE, &mut ClaheVideo::new(FINE.volume(2), 0.5), &mut *dst),
            Unsupported,
            "volume"
        );
        let video = &mut ClaheVideo::new(FINE, 0.5);
        stream.clahe_video_in_place(&mut stream.zeros::<[u8; 3]>(SIZE).unwrap(), RANGE, video).unwrap();
        assert_refused!(
            stream.clahe_video_into(src, RANGE, video, &mut *dst),
            LengthMismatch,
            "channels",
            "expected 3, found 1"
        );
        video.reset();
        stream.clahe_video::<u8, _>(src, RANGE, video).unwrap();
    });
}

#[test]
fn a_list_with_a_bad_last_entry() {
    harmless(|stream, src, dst| {
        let (batch, deep) = (stream.zeros::<u8>((6, 4, 2)).unwrap(), stream.zeros::<u16>(SIZE).unwrap());
        let mut small = stream.zeros::<u8>((3, 3)).unwrap();
        let mut run = |last| {
            stream.clahe_each_into([src, last], Clahe::new(), [dst.as_view_mut(), small.as_view_mut()])
        };
        assert_refused!(run(src), ShapeMismatch, "destination", "3x3");
        assert_refused!(run(batch.as_view()), ShapeMismatch, "picture in the list", "2 frames");
        assert_refused!(
            stream.clahe_each_into([src, src], Clahe::new(), [dst.as_view_mut()]),
            LengthMismatch,
            "destinations"
        );
        let operation = dynamic::clahe(Clahe::new(), Depth::U8);
        assert_refused!(
            stream.apply_each(&operation, [dynamic::DynView::from(src), (&deep).into()]),
            TypeMismatch,
            "u16"
        );
        assert_refused!(
            stream.apply_each(operation.masked_each(&[None]), [src, src]),
            LengthMismatch,
            "masks"
        );
        assert_refused!(stream.apply_each(dynamic::copy(), [src]), Unsupported, "a list");
        assert!(stream.clahe_each::<u8, _>(&[src; 0], Clahe::new()).unwrap().is_empty());
    });
}

#[test]
fn tables_that_do_not_fit() {
    harmless_on(&small_twin().stream().unwrap(), |stream, src, dst| {
        let finest = Clahe::new().grid(4096, 4096);
        let errors = [
            stream.clahe_into(src, &finest, &mut *dst),
            stream.clahe_into(Masked::new(src, src), &finest, &mut *dst),
            stream.clahe_continuous_into(src, RANGE, FINE.grid(4096, 4096), &mut *dst),
            stream.clahe_video_into(src, RANGE, &mut ClaheVideo::new(FINE.grid(4096, 4096), 0.5), &mut *dst),
            stream.clahe_each_into([src], &finest, [&mut *dst]),
            TileCounts::<u8>::zeros(stream, SIZE, &finest).map(drop),
        ];
        for error in errors {
            assert_refused!(error, TablesTooLarge, "4096x4096 grid with 256 bins");
        }
    });
}

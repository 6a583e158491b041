//! Channels, tensors, tone ranges and tables that do not fit their images.

use cutone::{
    AutoRange, ColorModel, Histogram, Image, LookUpTable, Planar, Statistics, Stretch, TablePath, Tensor, f16,
};

use super::{SIZE, harmless};

#[test]
fn channels_that_are_not_there() {
    harmless(|stream, src, dst| {
        let rgb = stream.zeros::<[u8; 3]>(SIZE).unwrap();
        assert_refused!(
            stream.pick_channels_into(&rgb, &[3], &mut *dst),
            NoSuchChannel,
            "channel 3",
            "has 3"
        );
        assert_refused!(stream.pick_channels_into(&rgb, &[], &mut *dst), InvalidChannelCount, "0");
        assert_refused!(
            stream.pick_channels::<[u8; 4], _>(&rgb, &[0, 1]),
            TypeMismatch,
            "[u8; 4]",
            "[u8; 2]"
        );
        let convert = |from, to| stream.convert_color::<[u8; 3], _>(&rgb, from, to);
        assert_refused!(convert(ColorModel::Rgb, ColorModel::Gray), TypeMismatch, "result", "[u8; 3]");
        assert_refused!(convert(ColorModel::Hsv, ColorModel::Lab), Unsupported, "RGB or BGR");

        let (pairs, mut short) = (stream.merge([src, src]).unwrap(), stream.zeros::<u8>((6, 3)).unwrap());
        assert_refused!(
            stream.split_into(&pairs, [dst.as_view_mut(), short.as_view_mut()]),
            ShapeMismatch,
            "6x3",
            "6x4"
        );
    });
}

#[test]
fn tensors_and_their_settings() {
    harmless(|stream, src, dst| {
        let (rgb, mut tensor) =
            (stream.zeros::<[u8; 3]>(SIZE).unwrap(), Tensor::<f16>::zeros(stream, SIZE, 3).unwrap());
        let mut fill = |settings: Planar| stream.to_planar_into(&rgb, settings, &mut tensor);
        assert_refused!(fill(Planar::new().scale(&[1.0, 2.0])), LengthMismatch, "scales", "3", "2");
        assert_refused!(fill(Planar::new().offset(&[0.0; 9])), LengthMismatch, "offsets", "9");
        assert_refused!(
            fill(Planar::new().normalize(&[0.0], &[1.0, 0.0, 1.0])),
            InvalidSetting,
            "deviation is 0"
        );
        assert_refused!(fill(Planar::new().scale(&[0.0]).inverse()), InvalidSetting, "scale");
        assert_refused!(fill(Planar::new().channels(&[0, 1, 5])), NoSuchChannel, "5");
        assert_refused!(fill(Planar::new().channels(&[0; 5])), InvalidChannelCount, "5");
        assert_refused!(
            fill(Planar::new().channels(&[0])),
            LengthMismatch,
            "channels in the tensor",
            "1",
            "3"
        );
        let mut batch = Tensor::<f32>::zeros(stream, (6, 4, 2), 1).unwrap();
        assert_refused!(
            stream.to_planar_into(src, Planar::new(), &mut batch),
            ShapeMismatch,
            "tensor",
            "2 frames of 6x4"
        );
        assert_refused!(
            stream.from_planar_into(&tensor, Planar::new(), &mut *dst),
            TypeMismatch,
            "u8",
            "[u8; 3]"
        );

        let planes = || stream.zeros::<f32>((6, 4, 4)).unwrap();
        let (first, second) = (planes(), planes());
        assert_refused!(Tensor::<f32>::from_planes(first, 3), LengthMismatch, "planes", "4");
        assert_refused!(Tensor::<f16>::from_planes(second, 2), TypeMismatch, "f32", "f16");
        assert_refused!(Tensor::<f32>::zeros(stream, SIZE, 0), InvalidChannelCount);
    });
}

#[test]
fn tone_ranges() {
    harmless(|stream, src, dst| {
        for range in [[1.0, 1.0], [2.0, 1.0], [0.0, f32::NAN], [0.0, f32::INFINITY]] {
            assert_refused!(
                stream.stretch_over_into(src, range, &mut *dst),
                InvalidToneRange,
                &range[1].to_string()
            );
        }
        let (three, pairs): (Image<f32>, Image<[f32; 2]>) =
            (stream.zeros((3, 1)).unwrap(), stream.zeros((2, 1)).unwrap());
        assert_refused!(
            stream.stretch_over_into(src, &three, &mut *dst),
            ShapeMismatch,
            "tone range",
            "3x1",
            "2x1"
        );
        assert_refused!(
            stream.stretch_over_into(src, &pairs, &mut *dst),
            TypeMismatch,
            "tone range",
            "[f32; 2]"
        );
        assert_refused!(
            stream.tone_range(src, AutoRange::new().percentiles(60.0, 40.0)),
            DecreasingPercentiles
        );
        let (rgb, stains) = (stream.zeros::<[u8; 3]>(SIZE).unwrap(), [(1.0, 99.0), (2.0, 98.0), (0.0, 95.0)]);
        let own = |pairs| AutoRange::new().channel_percentiles(pairs);
        assert_refused!(stream.tone_range(&rgb, own(&stains[..2])), LengthMismatch, "percentiles", "3", "2");
        assert_refused!(stream.tone_range(&rgb, own(&[])), LengthMismatch, "percentiles");
        assert_refused!(
            stream.tone_range(&rgb, own(&stains).joint_channels(true)),
            Unsupported,
            "share a range"
        );
        for end in [f64::NAN, f64::INFINITY, 1e39] {
            let settings = Stretch::over([0.0, 9.0]).to(0.0, end);
            assert_refused!(stream.stretch_over_into(src, settings, &mut *dst), InvalidSetting, "stretch to");
        }
    });
}

#[test]
fn results_and_tables_for_other_images() {
    harmless(|stream, src, dst| {
        let [mut colour, mut batch] =
            [(3, 1), (1, 2)].map(|(channels, frames)| Statistics::zeros(stream, channels, frames).unwrap());
        assert_refused!(stream.statistics_into(src, &mut colour), LengthMismatch, "channels", "1", "3");
        assert_refused!(stream.statistics_into(src, &mut batch), LengthMismatch, "frames", "1", "2");
        let coarse = Histogram::zeros(stream, &[64], 1).unwrap();
        assert_refused!(stream.otsu_from_histogram::<u8>(&coarse), BinsMismatch, "64", "256");

        let entries = stream.zeros::<u8>((16, 1, 2)).unwrap();
        let table = |bits| LookUpTable::<u8, u8>::from_frames(stream, &entries, bits);
        assert_refused!(table(0), InvalidBits, "0 bits");
        assert_refused!(table(9), InvalidBits, "9 bits");
        assert_refused!(table(5), LengthMismatch, "32", "16");
        let mut table = table(4).unwrap();
        assert_refused!(stream.look_up_into(src, &table, &mut *dst), ShapeMismatch, "table", "2 frames");
        assert_refused!(table.set_path(TablePath::Texture), Unsupported, "per frame");
        assert_refused!(table.set_path(TablePath::Direct), Unsupported, "bytes");
    });
}

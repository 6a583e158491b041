//! Settings that make no sense.

use cutone::{ChannelOrder, Clahe, EvenBins, Histogram, Levels, LookUpTable, TablePath, even_levels};

use super::harmless;

#[test]
fn clahe_grids_and_clip_limits() {
    harmless(|stream, src, dst| {
        let mut rgb = stream.zeros::<[u8; 3]>((640, 480)).unwrap();
        for (across, down) in
            [(0, 8), (8, 0), (4097, 1), (1, 4097), (1 << 32 | 8, 8), (usize::MAX, usize::MAX)]
        {
            let (settings, grid) = (&Clahe::new().grid(across, down), &format!("{across}x{down}"));
            assert_refused!(stream.clahe_into(src, settings, &mut *dst), InvalidGrid, grid, "1 to 4096");
            assert_refused!(stream.clahe_color(&rgb, settings, ChannelOrder::Rgb), InvalidGrid, grid);
        }
        let nan = &Clahe::new().clip_limit(f64::NAN);
        assert_refused!(stream.clahe_in_place(&mut *dst, nan), InvalidClipLimit, "clip limit is NaN");
        assert_refused!(stream.clahe_color_in_place(&mut rgb, nan, ChannelOrder::Bgr), InvalidClipLimit);
    });
}

#[test]
fn clahe_bits_outside_the_sample() {
    harmless(|stream, src, dst| {
        let deep = stream.zeros::<u16>((640, 480)).unwrap();
        for (bits, shift) in [(0, 0), (17, 0), (13, 4), (1, 16), (32, 0), (u32::MAX, 2), (2, u32::MAX)] {
            let (settings, field) =
                (&Clahe::new().bits(bits).shift(shift), &format!("{bits} bits at a shift of {shift}"));
            assert_refused!(stream.clahe_into(src, settings, &mut *dst), InvalidBits, field, "sample's 8");
            assert_refused!(stream.clahe(&deep, settings), InvalidBits, field, "sample's 16");
        }
        assert_refused!(stream.clahe_in_place(&mut *dst, Clahe::new().bits(9)), InvalidBits, "9 bits");
        assert_refused!(stream.clahe_in_place(&mut *dst, Clahe::new().shift(8)), InvalidBits, "shift of 8");
    });
}

#[test]
fn percentiles_out_of_range_or_order() {
    harmless(|stream, src, dst| {
        for bad in [-0.5, 100.5, f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            let named = &format!("percentile {bad} is outside 0 to 100");
            assert_refused!(stream.percentiles(src, &[0.0, 1.0, 2.0, 3.0, bad]), InvalidPercentile, named);
            assert_refused!(stream.stretch_into(src, bad, 100.0, &mut *dst), InvalidPercentile, named);
            assert_refused!(stream.stretch_in_place(&mut *dst, 0.0, bad), InvalidPercentile, named);
        }
        assert_refused!(stream.percentiles(src, &[1.0, 60.0, 40.0]), DecreasingPercentiles, "40 follows 60");
        assert_refused!(stream.stretch_in_place(&mut *dst, 98.0, 2.0), DecreasingPercentiles, "2 follows 98");
        assert_refused!(stream.percentiles(src, &[]), Unsupported, "empty list of percentiles");
    });
}

#[test]
fn bins_and_ranges() {
    harmless(|stream, _, _| {
        for bins in [0, 65_537, usize::MAX] {
            let named = &format!("{bins} bins");
            assert_refused!(EvenBins::new(bins, 0, 256), InvalidBinCount, named, "1 to 65536");
            assert_refused!(Histogram::zeros(stream, &[4, bins], 1), InvalidBinCount, named);
            assert_refused!(Histogram::from_counts(stream, &[bins, bins], &[1]), InvalidBinCount, named);
        }
        for bins in [&[][..], &[1; 5]] {
            let named = &format!("{} channels", bins.len());
            assert_refused!(Histogram::zeros(stream, bins, 1), InvalidChannelCount, named, "1 to 4");
        }
        assert_refused!(
            Histogram::from_counts(stream, &[2, 3], &[1; 7]),
            LengthMismatch,
            "counts",
            "10",
            "7"
        );
        assert_refused!(Histogram::from_counts(stream, &[2], &[]), LengthMismatch, "expected 2, found 0");
    });
    assert_refused!(EvenBins::new(4, 5, 5), EmptyRange, "5..5");
    assert_refused!(EvenBins::new(4, i32::MAX, i32::MIN), EmptyRange, "2147483647..-2147483648");
    assert_refused!(even_levels(4, 5, 4), EmptyRange, "5..4");
    for count in [0, 1, 65_538, usize::MAX] {
        assert_refused!(
            even_levels(count, 0, 9),
            InvalidLevelCount,
            &format!("{count} levels"),
            "2 to 65537"
        );
    }
}

#[test]
fn levels() {
    harmless(|stream, _, _| {
        for count in [0, 1, 65_538] {
            let levels = vec![0; count];
            assert_refused!(Levels::new(stream, &levels), InvalidLevelCount, &format!("{count} levels"));
        }
        assert_refused!(Levels::new(stream, &[f32::NAN, 1.0]), NanLevel, "level 0 of channel 0");
        assert_refused!(
            Levels::per_channel(stream, &[[0.0, 1.0], [0.0, f32::NAN]]),
            NanLevel,
            "level 1 of channel 1"
        );
        // They are equal as `f32`.
        let close = [0, i32::MAX, i32::MAX - 1];
        assert_refused!(
            Levels::new(stream, &close),
            DecreasingLevels,
            "level 2",
            "2147483646, after 2147483647"
        );
        assert_refused!(Levels::new(stream, &[f32::INFINITY, 0.5]), DecreasingLevels, "0.5, after inf");
        // An array can have five channels, so these are refused only where they meet an image.
        let five = Levels::per_channel(stream, &[[0, 1]; 5]).unwrap();
        let image = stream.zeros::<[u8; 4]>((2, 2)).unwrap();
        assert_refused!(stream.hist_range(&image, &five), LengthMismatch, "expected 4, found 5");
        assert_refused!(Levels::per_channel(stream, &[[0, 1]; 0]), InvalidChannelCount, "0 channels");
    });
}

#[test]
fn tables() {
    harmless(|stream, src, _| {
        let entries = vec![0u8; 65_536];
        for length in [0, 255, 257, 65_536] {
            let sides = &format!("expected 256, found {length}");
            assert_refused!(
                LookUpTable::<u8, _>::from_slice(stream, &entries[..length]),
                LengthMismatch,
                "table",
                sides
            );
        }
        assert_refused!(
            LookUpTable::<u16, _>::from_image(stream, src),
            LengthMismatch,
            "expected 65536, found 24"
        );
        let batch = stream.zeros::<u8>((256, 1, 2)).unwrap();
        assert_refused!(LookUpTable::<u8, _>::from_image(stream, &batch), ShapeMismatch, "2 frames of 256x1");

        let mut deep = LookUpTable::<u16, _>::from_slice(stream, &entries).unwrap();
        assert_refused!(deep.set_path(TablePath::Shared), Unsupported, "shared memory");
        assert_eq!(deep.path(), TablePath::Texture);
    });
}

#[test]
#[cfg(not(feature = "__gpu"))]
fn a_gpu_in_a_build_without_one() {
    assert_refused!(cutone::Device::cuda(0), CudaNotBuilt, "`cuda` feature", "Device::cpu()");
    assert_eq!((cutone::Device::cuda_count(), cutone::Device::best()), (0, cutone::Device::cpu()));
}

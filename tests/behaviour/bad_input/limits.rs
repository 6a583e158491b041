//! Sizes past the library's limits, or past the memory.

use cutone::{Clahe, Error, EvenBins, Histogram, HostView, Levels, PinnedImage, Rect, Shape};

use super::{harmless, harmless_on};
use crate::devices::private_twin;

#[test]
fn images_past_the_limits() {
    const MOST: usize = i32::MAX as usize;
    harmless(|stream, _, _| {
        for (shape, what) in [
            ((1 << 26, 1, 1), "bytes in a row: 2147483648"),
            ((usize::MAX, usize::MAX, usize::MAX), "bytes in a row"),
            ((1, MOST + 1, 1), "rows in a frame: 2147483648"),
            ((1, 1, MOST + 1), "frames in a batch: 2147483648"),
            ((1 << 20, MOST, MOST), "bytes in an image"),
        ] {
            assert_refused!(stream.zeros::<[f64; 4]>(shape), TooLarge, what, "the limit is");
            assert_refused!(HostView::<[f64; 4]>::new(&[], shape), TooLarge, what);
            assert_refused!(PinnedImage::<[f64; 4]>::zeros(&stream.device(), shape), TooLarge, what);
        }
        assert_refused!(HostView::<u8>::from_samples(&[0], (1, 1), usize::MAX), TooLarge, "row to row");
        assert_refused!(Histogram::zeros(stream, &[65_536; 4], usize::MAX), TooLarge, "frames");
    });
}

/// On the host the frame costs nothing, as long as its pages are never touched.
#[test]
fn frames_of_2_to_the_32_pixels_are_not_counted() {
    harmless(|stream, _, dst| {
        let (mut frame, levels) =
            (stream.zeros::<u8>((1 << 16, 1 << 16)).unwrap(), Levels::new(stream, &[0, 9]).unwrap());
        let named = "to count: 4294967296, where the limit is 4294967295";
        assert_refused!(stream.calc_hist(&frame), TooLarge, named);
        assert_refused!(stream.hist_even(&frame, EvenBins::new(4, 0, 9)?), TooLarge, named);
        assert_refused!(stream.hist_range(&frame, &levels), TooLarge, named);
        assert_refused!(stream.equalize_hist(&frame), TooLarge, named);
        assert_refused!(stream.percentiles(&frame, &[50.0]), TooLarge, named);
        assert_refused!(stream.stretch::<u8, _>(&frame, 1.0, 99.0), TooLarge, named);
        assert_refused!(stream.otsu_threshold(&frame), TooLarge, named);
        assert_refused!(stream.match_histogram(&frame, &*dst), TooLarge, named);
        assert_refused!(stream.match_histogram_in_place(&mut *dst, &frame), TooLarge, named);
        assert_refused!(stream.clahe_in_place(&mut frame, Clahe::new()), TooLarge, named);
        assert_refused!(stream.clahe(&frame, Clahe::new().grid(1, 1)), TooLarge, "pixels in a tile");

        let corner = Rect::new(65_534, 65_535, 2, 1);
        stream.fill(frame.view_mut(corner).unwrap(), 3).unwrap();
        assert_eq!(stream.download(stream.calc_hist(frame.view(corner).unwrap()).unwrap()).unwrap()[3], 2);
    });
}

#[test]
fn an_image_larger_than_any_memory() {
    harmless(|stream, _, _| {
        let error = stream.zeros::<u8>(Shape::new(1 << 30, 1 << 30)).unwrap_err();
        assert!(matches!(error, Error::OutOfMemory { bytes, .. } if bytes >= 1 << 60), "{error:?}");
    });
}

#[test]
fn scratch_and_results_that_do_not_fit() {
    let device = private_twin(100 << 10);
    harmless_on(&device.stream().unwrap(), |stream, src, dst| {
        let mut deep = stream.zeros::<u16>((6, 4)).unwrap();
        stream.fill(&mut deep, 500).unwrap();
        let mut large = stream.zeros::<u16>((128, 128)).unwrap();
        let before = device.memory_usage().unwrap();
        let finest = Clahe::new().grid(256, 256);
        assert_refused!(stream.clahe_into(src, &finest, &mut *dst), TablesTooLarge, "256x256", "256 bins");
        assert_refused!(
            stream.clahe_in_place(&mut large, &finest),
            TablesTooLarge,
            "256x256",
            "65536 bins",
            "fewer tiles"
        );
        // So many are found in a full histogram, which is scratch.
        assert_refused!(
            stream.percentiles(&deep, &[10.0, 30.0, 50.0, 70.0, 90.0]),
            OutOfMemory,
            "Device::trim()"
        );
        assert_refused!(stream.calc_hist(&deep), OutOfMemory, "bytes do not fit");
        assert_eq!(device.memory_usage().unwrap(), before);
        assert_eq!(stream.download(&deep).unwrap(), [500; 24]);
        assert_eq!(stream.download(stream.otsu_threshold(&deep).unwrap()).unwrap(), [0]);
        stream.clahe_in_place(&mut deep, Clahe::new().grid(1, 1).bits(8)).unwrap();
    });
}

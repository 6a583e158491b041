//! Shapes, rectangles, pitches and arrays that describe no image.

use cutone::{Device, Histogram, HostView, HostViewMut, PinnedImage, RawImage, Rect, Shape};
use ndarray::{Array1, Array2, Array3, Ix2, s};

use super::harmless;

#[test]
fn empty_images() {
    harmless(|stream, src, dst| {
        for shape in [(0, 4, 1), (6, 0, 1), (6, 4, 0), (0, usize::MAX, usize::MAX)].map(Shape::from) {
            let named = &format!("{shape} is empty");
            assert_refused!(stream.zeros::<u8>(shape), EmptyImage, named);
            assert_refused!(HostView::<u8>::new(&[], shape), EmptyImage, named);
            assert_refused!(HostViewMut::<u8>::from_samples(&mut [], shape, 6), EmptyImage, named);
            assert_refused!(PinnedImage::<u8>::zeros(&stream.device(), shape), EmptyImage, named);
        }
        assert_refused!(stream.upload(image::GrayImage::new(0, 3)), EmptyImage, "0x3");
        assert_refused!(stream.upload(Array2::<u8>::zeros((0, 3))), EmptyImage, "3x0");
        assert_refused!(Histogram::zeros(stream, &[4], 0), EmptyImage, "0 frames");
        assert_refused!(src.view(Rect::new(6, 0, 0, 4)), EmptyImage, "0x4");
        assert_refused!(src.view(Rect::new(0, 4, 6, 0)), EmptyImage, "6x0");
        assert_refused!(src.frames(1..1), EmptyImage, "0 frames");
        for (x, y, frame) in [(0, 0, 0), (6, 4, 1)] {
            assert_refused!(dst.as_view_mut().split_at_column(x), EmptyImage, "0x4");
            assert_refused!(dst.as_view_mut().split_at_row(y), EmptyImage, "6x0");
            assert_refused!(dst.as_view_mut().split_at_frame(frame), EmptyImage, "0 frames");
        }
    });
}

#[test]
fn parts_outside_a_view_even_if_inside_its_parent() {
    const FAR: usize = usize::MAX;
    harmless(|_, src, dst| {
        for [x, y, width, height] in [[1, 0, 6, 4], [0, 1, 6, 4], [FAR, 0, 2, 1], [0, 2, 1, FAR], [FAR; 4]] {
            let rect = Rect::new(x, y, width, height);
            assert_refused!(src.view(rect), RectOutOfBounds, &rect.to_string(), "6x4");
            assert_refused!(dst.as_view_mut().view_mut(rect), RectOutOfBounds, &rect.to_string());
        }
        for (start, end) in [(0, 2), (1, 0), (FAR, FAR), (0, FAR)] {
            assert_refused!(
                src.frames(start..end),
                FramesOutOfBounds,
                &format!("{start}..{end}"),
                "batch of 1"
            );
        }
        for past in [7, FAR] {
            assert_refused!(src.frame(past), FramesOutOfBounds, &past.to_string());
            assert_refused!(
                dst.as_view_mut().split_at_column(past),
                RectOutOfBounds,
                &past.to_string(),
                "6x4"
            );
            assert_refused!(dst.as_view_mut().split_at_row(past), RectOutOfBounds, &past.to_string(), "6x4");
            assert_refused!(dst.as_view_mut().split_at_frame(past), FramesOutOfBounds, &past.to_string());
        }
    });
}

#[test]
fn slices_that_do_not_hold_their_layout() {
    let mut samples = [0u16; 11];
    assert_refused!(HostView::new(&samples, (4, 3)), LengthMismatch, "pixels", "expected 12, found 11");
    assert_refused!(HostViewMut::new(&mut samples, (5, 2)), LengthMismatch, "expected 10, found 11");
    assert_refused!(
        HostView::<u16>::from_samples(&samples, (4, 2), 16),
        LengthMismatch,
        "expected 12, found 11"
    );
    assert_refused!(HostViewMut::<u16>::from_samples(&mut samples, (2, 2, 3), 4), LengthMismatch, "12", "11");
    assert_refused!(HostView::<u16>::from_samples(&samples, (4, 2), 4), InvalidLayout, "4 bytes", "row's 8");
    assert_refused!(
        HostView::<u16>::from_samples(&samples, (4, 2), 9),
        InvalidLayout,
        "9 bytes",
        "2-byte samples"
    );
}

#[test]
fn arrays_with_the_wrong_axes_or_strides() {
    let (line, gray, rgb) =
        (Array1::<u8>::zeros(4), Array2::<u8>::zeros((4, 6)), Array3::<u8>::zeros((4, 6, 3)));
    assert_refused!(HostView::<u8>::from_array(line.view()), InvalidLayout, "[rows, columns]", "[4]");
    assert_refused!(HostView::<[u8; 4]>::from_array(rgb.view()), InvalidLayout, "columns, 4]", "[4, 6, 3]");
    assert_refused!(HostView::<[u8; 2]>::from_array(rgb.slice(s![.., .., ..2])), InvalidLayout, "contiguous");
    for columns_apart in [gray.t(), gray.slice(s![.., ..;2]), gray.slice(s![.., ..;-1])] {
        assert_refused!(HostView::<u8>::from_array(columns_apart), InvalidLayout, "as_standard_layout");
    }
    for rows_not_forward in [gray.slice(s![..;-1, ..]), line.broadcast((3, 4)).unwrap()] {
        assert_refused!(HostView::<u8>::from_array(rows_not_forward), InvalidLayout, "as_standard_layout");
    }
}

#[test]
fn batches_as_a_single_frame() {
    harmless(|stream, _, _| {
        let batch = stream.zeros::<u8>((640, 480, 2)).unwrap();
        assert_refused!(
            stream.download_array::<Ix2, _>(&batch),
            LengthMismatch,
            "axes",
            "expected 3, found 2"
        );
        assert_refused!(
            stream.download_image::<image::Luma<u8>>(&batch),
            ShapeMismatch,
            "2 frames",
            "be 640x480"
        );
    });
}

#[test]
fn the_cpu_adopts_nothing() {
    let (stream, mut pixels) = (Device::cpu().stream().unwrap(), [0u8; 4]);
    let raw = RawImage::new(pixels.as_mut_ptr() as u64, (2, 2), 2);
    // SAFETY: the pixels outlive the call.
    assert_refused!(unsafe { stream.adopt_image::<u8>(raw) }, Unsupported, "without a CUDA device");
    // SAFETY: null is always allowed.
    assert_refused!(unsafe { Device::cpu().adopt_stream(std::ptr::null_mut()) }, Unsupported, "CUDA");
}

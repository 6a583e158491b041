//! Transfers from and to pitched slices and the images of other crates.

use cutone::{HostView, HostViewMut, Rect};
use image::{ImageBuffer, Luma, LumaA, Rgb, Rgba};
use ndarray::{Array2, Array3, Array4, ArrayD, s};

use crate::common::{Framed, streams};

/// A pitch of 17 is from opencv_contrib 4211.
#[test]
fn gaps_between_rows_are_neither_read_nor_written() {
    let (width, height, frames) = (16, 3, 2);
    for (pitch, stream) in
        [16, 17, 128, 131].into_iter().flat_map(|pitch| streams().map(move |stream| (pitch, stream)))
    {
        // The last row has no padding.
        let samples: Vec<u8> = (0..(height * frames - 1) * pitch + width).map(|index| index as u8).collect();
        let mut image = Framed::<u8>::poisoned(&stream, (width, height, frames), (1, 1));
        let shape = image.view().shape();
        stream
            .upload_into(HostView::from_samples(&samples, shape, pitch).unwrap(), image.view_mut())
            .unwrap();
        assert_eq!(
            image.read(&stream),
            samples.chunks(pitch).flat_map(|row| &row[..width]).copied().collect::<Vec<_>>()
        );

        stream.bitwise_not_in_place(image.view_mut()).unwrap();
        let mut back = samples.clone();
        stream
            .download_into(image.view(), HostViewMut::from_samples(&mut back, shape, pitch).unwrap())
            .unwrap();
        let expected = samples
            .iter()
            .enumerate()
            .map(|(index, &value)| if index % pitch < width { !value } else { value });
        assert_eq!(back, expected.collect::<Vec<_>>(), "a pitch of {pitch} on {}", stream.device());
    }
}

#[test]
fn a_pitch_is_in_bytes_and_need_not_be_whole_pixels() {
    for stream in streams() {
        let image =
            stream.upload(HostView::<[u16; 3]>::from_samples(&[1, 2, 3, 9, 4, 5, 6, 9], (1, 2), 8).unwrap());
        assert_eq!(stream.download(image.unwrap()).unwrap(), [[1, 2, 3], [4, 5, 6]]);
    }
}

#[test]
fn image_buffers_come_back_the_same() {
    macro_rules! round_trips {
        ($($pixel:expr),+) => {$(
            let buffer = ImageBuffer::from_fn(13, 5, |x, y| $pixel(x as u8 + 16 * y as u8));
            for stream in streams() {
                let (image, mut reused) = (stream.upload(&buffer).unwrap(), ImageBuffer::new(13, 5));
                stream.download_into(&image, &mut reused).unwrap();
                assert_eq!([&stream.download_image(&image).unwrap(), &reused], [&buffer; 2]);
                let part = stream.download_image(image.view(Rect::new(3, 1, 7, 2)).unwrap()).unwrap();
                assert_eq!(image::imageops::crop_imm(&buffer, 3, 1, 7, 2).to_image(), part);
            }
        )+};
    }
    round_trips!(
        |value: u8| Luma([value]),
        |value: u8| LumaA([u16::from(value) << 8, 7]),
        |value: u8| Rgb([value, !value, 1]),
        |value: u8| Rgba([f32::from(value), -0.5, 1e-40, 1.0])
    );
}

#[test]
fn arrays_come_back_the_same() {
    let gray = Array2::from_shape_fn((5, 13), |(y, x)| (100 * y + x) as i16);
    let batch = Array4::from_shape_fn((2, 3, 5, 3), |(frame, y, x, channel)| {
        (frame * 1000 + y * 100 + x * 10 + channel) as f32
    });
    for stream in streams() {
        let image = stream.upload(&gray).unwrap();
        let (plain, any, framed): (Array2<_>, ArrayD<_>, Array3<_>) = (
            stream.download_array(&image).unwrap(),
            stream.download_array(&image).unwrap(),
            stream.download_array(&image).unwrap(),
        );
        assert_eq!((&plain, any.shape(), framed.slice(s![0, .., ..])), (&gray, &[1, 5, 13][..], gray.view()));

        let image = stream.upload(HostView::<[f32; 3]>::from_array(batch.view()).unwrap()).unwrap();
        assert_eq!(image.shape(), (5, 3, 2).into());
        let (all, last): (Array4<_>, Array3<_>) =
            (stream.download_array(&image).unwrap(), stream.download_array(image.frame(1).unwrap()).unwrap());
        assert_eq!((&all, last.view()), (&batch, batch.slice(s![1, .., .., ..])));
    }
}

#[test]
fn slices_of_arrays_transfer_only_their_own_elements() {
    let batch = Array3::from_shape_fn((5, 7, 9), |(frame, y, x)| (frame * 100 + y * 10 + x + 1) as u16);
    for part in [s![..;2, 1..6;2, 2..7], s![1..2, .., 4..5], s![.., 3..4, ..]] {
        let mut expected = Array3::zeros(batch.dim());
        expected.slice_mut(part).assign(&batch.slice(part));
        for stream in streams() {
            let image = stream.upload(HostView::<u16>::from_array(batch.slice(part)).unwrap()).unwrap();
            let mut back = Array3::zeros(batch.dim());
            stream.download_into(&image, HostViewMut::from_array(back.slice_mut(part)).unwrap()).unwrap();
            assert_eq!(back, expected, "on {}", stream.device());
        }
    }
}

//! Calls that leave the working type of their rule for a cheaper one give its bytes, for every 16-bit value.

use cutone::{Divide, Image, Stream};

use crate::common::{assert_same, devices, upload};

fn all_values(stream: &Stream) -> Image<u16> {
    upload(stream, &(0..=u16::MAX).collect::<Vec<_>>(), (256, 256))
}

fn assert_follows(stream: &Stream, result: cutone::Result<Image<u16>>, rule: impl Fn(f64) -> f64) {
    let expected: Vec<_> = (0..=u16::MAX).map(|value| rule(value.into()).round_ties_even() as u16).collect();
    assert_same(&stream.download(result.unwrap()).unwrap(), &expected, stream.device());
}

#[test]
fn whole_numbers_in_f32() {
    for stream in devices::fast().iter().map(|device| device.stream().unwrap()) {
        let values = all_values(&stream);
        for (number, scale) in
            [(2.0, 1.0), (127.0, 127.0), (255.0, 126.0), (4097.0, 127.0), (65_535.0, 127.0)]
        {
            let settings = Divide::new().scale(scale);
            assert_follows(&stream, stream.divide(&values, number, settings), |value| value * scale / number);
            let weighted = stream.add_weighted(&values, scale, number, -scale, 3.0);
            assert_follows(&stream, weighted, |value| value * scale - number * scale + 3.0);
            assert_follows(&stream, stream.multiply(&values, number, scale), |value| value * scale * number);
        }
    }
}

#[test]
fn stretching_to_bytes_in_f32() {
    for stream in devices::fast().iter().map(|device| device.stream().unwrap()) {
        for width in [1, 2, 510, 1021, 32_767, 65_531, 65_534, 65_535u16] {
            let values: Vec<u16> = (u16::MAX - width..=u16::MAX).collect();
            let shown: Image<u8> =
                stream.stretch(upload(&stream, &values, (values.len(), 1)), 0.0, 100.0).unwrap();
            let tone = |distance| (f64::from(distance) * 255.0 / f64::from(width)).round_ties_even() as u8;
            assert_same(
                &stream.download(shown).unwrap(),
                &(0..=width).map(tone).collect::<Vec<_>>(),
                stream.device(),
            );
        }
    }
}

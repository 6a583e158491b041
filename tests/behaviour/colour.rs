//! All 2^24 colours, against the checksums of `tests/reference/colour_checksums.py`.

use cutone::{ChannelOrder, Clahe, ColorModel, ColorSpace, Image};
use cutone_kernels::formula::color::{self, Lab, YCrCb, lab_tables};

use crate::common::upload;
use crate::devices;

fn all_colours() -> impl Iterator<Item = [u8; 3]> {
    (0..1u32 << 24).map(|index| [16, 8, 0].map(|shift| (index >> shift) as u8))
}

fn checksum(pixels: impl IntoIterator<Item = [u8; 3]>) -> u64 {
    pixels.into_iter().zip(0u64..).fold(0, |sum, ([first, second, third], index)| {
        let spread = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let word = u64::from(u32::from_be_bytes([0, first, second, third]));
        sum.wrapping_add(word.wrapping_mul((spread ^ spread >> 32) | 1))
    })
}

fn reference(space: &str, step: &str) -> u64 {
    let all: serde_json::Value =
        serde_json::from_str(include_str!("../reference/colour_checksums.json")).unwrap();
    all[space][step].as_u64().unwrap()
}

fn checksum_of(convert: impl Fn([i32; 3]) -> [i32; 3]) -> u64 {
    checksum(
        all_colours().map(|colour| convert(colour.map(i32::from)).map(|value| value.try_into().unwrap())),
    )
}

fn assert_equals_the_model(name: &str, space: impl color::ColorConversion) {
    let encode = |rgb| {
        let encoded = space.encode(rgb);
        assert_eq!(space.lightness(rgb), encoded[0]);
        encoded
    };
    assert_eq!(checksum_of(encode), reference(name, "encode"));
    assert_eq!(checksum_of(|colour| space.decode(colour)), reference(name, "decode"));
}

#[test]
fn lab_equals_the_model() {
    assert_equals_the_model("lab", Lab(lab_tables()));
}

#[test]
fn ycrcb_equals_the_model() {
    assert_equals_the_model("ycrcb", YCrCb);
}

#[test]
fn convert_color_equals_the_model() {
    let colours: Vec<_> = all_colours().collect();
    for device in devices::fast() {
        let stream = device.stream().unwrap();
        let src = upload(&stream, &colours, (4096, 4096));
        let sum = |image: cutone::Result<Image<[u8; 3]>>| checksum(stream.download(image.unwrap()).unwrap());
        for (name, model) in
            [("lab", ColorModel::Lab), ("ycrcb", ColorModel::YCrCb), ("hsv", ColorModel::Hsv)]
        {
            let found = [(ColorModel::Rgb, model), (model, ColorModel::Rgb)]
                .map(|(from, to)| sum(stream.convert_color(&src, from, to)));
            assert_eq!(found, [reference(name, "encode"), reference(name, "decode")], "{name} on {device}");
        }
        let gray: Image<u8> = stream.convert_color(&src, ColorModel::Rgb, ColorModel::Gray).unwrap();
        assert_eq!(
            sum(stream.convert_color(&gray, ColorModel::Gray, ColorModel::Rgb)),
            reference("gray", "encode")
        );
    }
}

#[test]
fn clahe_equals_the_five_steps_of_cv2() {
    let rgb: Vec<_> = all_colours().collect();
    let bgra: Vec<_> = rgb.iter().map(|&[r, g, b]| [b, g, r, r ^ b]).collect();
    for device in devices::fast() {
        let stream = device.stream().unwrap();
        let (three, four) = (upload(&stream, &rgb, (4096, 4096)), upload(&stream, &bgra, (4096, 4096)));
        for (name, space) in [("lab", ColorSpace::Lab), ("ycrcb", ColorSpace::YCrCb)] {
            let (settings, expected) =
                (Clahe::new().clip_limit(2.0).color_space(space), reference(name, "clahe"));
            let found =
                stream.download(stream.clahe_color(&three, &settings, ChannelOrder::Rgb).unwrap()).unwrap();
            assert_eq!(checksum(found), expected, "RGB through {name} on {device}");

            let found =
                stream.download(stream.clahe_color(&four, &settings, ChannelOrder::Bgr).unwrap()).unwrap();
            assert!(found.iter().zip(&bgra).all(|(found, src)| found[3] == src[3]), "alpha on {device}");
            let as_rgb = found.into_iter().map(|[b, g, r, _]| [r, g, b]);
            assert_eq!(checksum(as_rgb), expected, "BGRA through {name} on {device}");
        }
    }
}

//! What is copied, and how much at once.

use cutone::dynamic::{self, Depth, DynArray, Operation};
use cutone::{AutoRange, ChannelOrder, Clahe, ClaheRule, ColorModel, Device, Equalize, Planar, Stream};

use super::model::{Placed, Values, assert_bits, read, shuffled};
use crate::common::{noise, streams};
use crate::devices::{self, launches_on_twin, private_twin};
use crate::random::Random;

#[test]
fn planes_are_used_where_they_lie() {
    let stream = private_twin(1 << 30).stream().unwrap();
    let (batch, mask) = (
        DynArray::zeros(&stream, &[2, 4, 400, 400], Depth::U8).unwrap(),
        DynArray::zeros(&stream, &[2, 400, 400], Depth::U8).unwrap(),
    );
    let batch = batch.with_layout("NCHW").unwrap();
    let operations: [&dyn Operation; 7] = [
        &dynamic::add(&[1.0, 2.0, 3.0, 4.0], None),
        &dynamic::convert_color(ColorModel::Rgb, ColorModel::Hsv),
        &dynamic::pick_channels(&[2, 1, 0]),
        &dynamic::to_planar(Planar::new().scale(&[1.0, 2.0, 3.0, 4.0]), None),
        &dynamic::equalize(Equalize::new().keep_alpha(true)).masked(&mask),
        &dynamic::stretch(AutoRange::new().joint_channels(true), None),
        &dynamic::clahe(ClaheRule::color(Clahe::new().grid(2, 2), ChannelOrder::Rgb), None),
    ];
    for (index, operation) in operations.into_iter().enumerate() {
        stream.apply_array(operation, &batch).unwrap();
        let scratch = stream.device().memory_usage().unwrap().scratch;
        assert!(scratch < 2 * 4 * 400 * 400, "operation {index} has left {scratch} bytes of scratch");
    }
}

#[test]
fn small_pictures_under_a_mask_take_one_launch_in_either_layout() {
    const PICTURES: usize = 40;
    for (layout, shape) in [("NCHW", [PICTURES, 3, 16, 12]), ("NHWC", [PICTURES, 16, 12, 3])] {
        for masks in [1, PICTURES] {
            let (samples, selected) = (noise(1, PICTURES * 3 * 192), noise(2, masks * 192));
            let selected: Vec<_> = selected.into_iter().map(|byte| byte & 1).collect();
            let sum = |stream: &Stream| {
                let sent = |samples: &[u8], shape: &[usize]| {
                    let flat = DynArray::from_slice(samples, shape).unwrap().with_layout("...W").unwrap();
                    stream.apply_array(dynamic::copy(), &flat).unwrap()
                };
                let (src, mask) =
                    (sent(&samples, &shape).with_layout(layout).unwrap(), sent(&selected, &[masks, 16, 12]));
                let sum = stream.apply_array(dynamic::add(&[1.0, 2.0, 3.0], None).masked(&mask), &src);
                sum.unwrap().to_vec::<u8>(stream).unwrap()
            };
            let expected = sum(&Device::cpu().stream().unwrap());
            assert!(streams().all(|stream| sum(&stream) == expected));
            let launches = launches_on_twin(|twin| drop(sum(&twin.stream().unwrap())));
            let sums: Vec<_> = launches.iter().filter(|(name, _)| name.starts_with("combine")).collect();
            assert_eq!(sums.len(), 1, "{layout}: {launches:?}");
        }
    }
}

#[test]
fn large_copies_are_made_in_pieces() {
    devices::lend(&devices::fast(), |device| {
        let (stream, [pictures, height, width, channels]) = (device.stream().unwrap(), [12, 1024, 1024, 13]);
        let samples: Vec<u16> = (0..pictures * height * width * channels)
            .map(|at| (at % channels + at / (height * width * channels)) as u16)
            .collect();
        let bands = DynArray::from_slice(&samples, &[pictures, height, width, channels])
            .unwrap()
            .with_layout("NHWC")
            .unwrap();
        let expected = |scale: usize| {
            (0..pictures * channels).map(move |at| (at / channels + scale * (at % channels)) as f32)
        };
        let numbers: Vec<_> = (0..channels).map(|channel| channel as f64).collect();
        let sums = stream.apply_array(dynamic::add(&numbers, None), &bands).unwrap();
        for (array, scale) in [(&bands, 1), (&sums, 2)] {
            let ranges = stream
                .apply_array(dynamic::percentiles(&[0.0, 100.0]), array)
                .unwrap()
                .permute(&[1, 0, 2])
                .unwrap();
            let found = ranges.to_vec::<u16>(&stream).unwrap();
            assert!(found.into_iter().map(f32::from).eq(expected(scale).chain(expected(scale))));
        }
        drop(stream);
    });
}

#[test]
fn copies_between_any_strides_span_many_tiles() {
    for (seed, stream) in (0..).zip(streams()) {
        let random = &mut Random(seed);
        for (round, depth) in
            [Depth::U8, Depth::U16, Depth::F32, Depth::F64].repeat(3).into_iter().enumerate()
        {
            let sizes = shuffled(
                random,
                [[1, 1, 2, 13, 9, 330], [1, 1, 1, 1, 150, 170], [2, 3, 2, 3, 2, 300]][round / 4],
            );
            let values = Values::noise(random, depth, sizes.try_into().unwrap());
            let src = Placed::new(random, &stream, &values.bits, depth);
            let order = shuffled(random, 0..6);
            let expected = values.bits.clone().permuted_axes(order.clone());
            let mut dst = Placed::new(random, &stream, &expected.mapv(|_| 1), depth);
            let src = src.view().permute(&order).unwrap().with_layout("...W").unwrap();
            stream.apply_array_into(dynamic::copy(), &src, &mut dst.view_mut()).unwrap();
            assert_bits(&dst.read(&stream), &expected, "copied");
        }
        // More axes than one launch has.
        let samples: Vec<u16> = (0..1 << 9).collect();
        let cube = stream
            .apply_array(
                dynamic::copy(),
                &DynArray::from_slice(&samples, &[2; 9]).unwrap().with_layout("...W").unwrap(),
            )
            .unwrap();
        let reversed = read(&stream, &cube.permute(&[8, 7, 6, 5, 4, 3, 2, 1, 0]).unwrap());
        assert!(reversed.iter().zip(0u16..).all(|(&bits, at)| bits == u64::from(at.reverse_bits() >> 7)));
    }
}

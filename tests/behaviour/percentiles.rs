//! Long lists of percentiles, which a GPU finds together.

use cutone::dynamic::{self, Depth, DynArray, Operation};

use crate::common::{devices, noise};

#[test]
fn many_percentiles_are_those_of_a_sorted_list() {
    // More than one round takes, with some repeated.
    let percents: Vec<f64> = (0..=140).map(|step| (f64::from(step) / 1.4).round().min(100.0)).collect();
    let (pictures, area, channels) = (2, 40 * 52, 3);
    // The first channel is constant, the second has few values, and the third has many of either sign.
    let sample = |(index, pair): (usize, &[u8])| {
        [7.0, f64::from(pair[0] % 5), f64::from(i16::from_le_bytes([pair[0], pair[1]])) * 777.0][index % 3]
    };
    let samples: Vec<f64> =
        noise(3, 2 * pictures * area * channels).chunks(2).enumerate().map(sample).collect();
    let mask: Vec<u8> = (0..pictures * area).map(|index| u8::from(index % 7 != 0)).collect();
    for (stream, depth) in [Depth::F32, Depth::I32, Depth::F64]
        .into_iter()
        .flat_map(|depth| devices::streams().map(move |stream| (stream, depth)))
    {
        let convert = |array: &DynArray<'_>, depth| {
            stream.apply_array(dynamic::convert_scale(&[1.0], &[0.0], depth), array).unwrap()
        };
        let src = convert(&DynArray::from_slice(&samples, &[pictures, 40, 52, channels]).unwrap(), depth);
        let stored: Vec<f64> = convert(&src, Depth::F64).to_vec(&stream).unwrap();
        let selected = DynArray::from_slice(&mask, &[pictures, 40, 52]).unwrap();
        let found = stream.apply_array(dynamic::percentiles(&percents).masked(&selected), &src).unwrap();
        let found: Vec<f64> =
            convert(&found.with_layout("...W").unwrap(), Depth::F64).to_vec(&stream).unwrap();
        for (picture, channel) in
            (0..pictures).flat_map(|picture| (0..channels).map(move |channel| (picture, channel)))
        {
            let pixels = (picture * area..(picture + 1) * area).filter(|&pixel| mask[pixel] != 0);
            let mut sorted: Vec<f64> = pixels.map(|pixel| stored[pixel * channels + channel]).collect();
            sorted.sort_by(f64::total_cmp);
            for (index, &percent) in percents.iter().enumerate() {
                let rank = (percent as usize * sorted.len()).div_ceil(100).max(1);
                let at = (picture * percents.len() + index) * channels + channel;
                assert_eq!(
                    found[at],
                    sorted[rank - 1],
                    "{percent}% of channel {channel} in {depth} on {}",
                    stream.device()
                );
            }
        }
    }
}

//! Counts and tables as objects: shared between processes, reused, and for scenes that are never in memory.

use cutone::dynamic::{self, DynImage};
use cutone::{
    Clahe, ClaheRule, ContinuousClahe, Device, HostView, Image, Rect, Shape, TileCounts, TileTables,
};

use crate::common::{assert_same, noisy_image, streams};

const SCENE: Shape = Shape::new(150, 70);
const CLAHE: Clahe = Clahe::new().clip_limit(3.0).grid(4, 3);

#[test]
fn counts_and_tables_travel_between_devices() {
    let (cpu, halves) =
        (Device::cpu().stream().unwrap(), [Rect::new(0, 0, 61, 70), Rect::new(61, 0, 89, 70)]);
    for (stream, rule) in streams().flat_map(|stream| {
        let rules = [CLAHE.into(), ClaheRule::continuous(ContinuousClahe::new(), [10.0, 200.0])];
        rules.map(|rule| (stream.device().stream().unwrap(), rule))
    }) {
        let [(here, mut total), (there, theirs)] =
            [(&stream, halves[0]), (&cpu, halves[1])].map(|(stream, half)| {
                let (scene, mut counts) =
                    (noisy_image(stream, 1, SCENE), TileCounts::zeros(stream, SCENE, &rule).unwrap());
                stream.count_tiles(scene.view(half).unwrap(), (half.x, 0), &mut counts).unwrap();
                (scene, counts)
            });
        let (sent, mut part) =
            (cpu.download(theirs.values()).unwrap(), TileCounts::zeros(&stream, SCENE, &rule).unwrap());
        stream.upload_into(HostView::new(&sent, part.values().shape()).unwrap(), part.values_mut()).unwrap();
        stream.add_tile_counts(&mut total, &part).unwrap();

        let (tables, mut returned) =
            (stream.tile_tables(&total).unwrap(), TileTables::zeros(&cpu, SCENE, &rule).unwrap());
        let values = tables.values();
        let sent =
            DynImage::upload(&cpu, &stream.download(values).unwrap(), values.shape(), values.pixel_type())
                .unwrap();
        cpu.apply_into(dynamic::copy(), &sent, returned.values_mut()).unwrap();
        let whole = stream.download(stream.clahe_with::<u8, _>(&here, &rule).unwrap()).unwrap();
        assert_same(
            &cpu.download(cpu.apply_tiles::<u8, _>(&there, (0, 0), &returned).unwrap()).unwrap(),
            &whole,
            stream.device(),
        );
    }
}

#[test]
fn the_tables_of_one_frame_serve_a_batch() {
    for stream in streams() {
        let mut batch = noisy_image(&stream, 2, SCENE.with_frames(3));
        let (mut counts, mut tables) = (
            TileCounts::zeros(&stream, SCENE, CLAHE).unwrap(),
            TileTables::zeros(&stream, SCENE, CLAHE).unwrap(),
        );
        stream.count_tiles(batch.frame(1).unwrap(), (0, 0), &mut counts).unwrap();
        stream.tile_tables_into(&counts, &mut tables).unwrap();
        let own = stream.download(stream.clahe(batch.frame(1).unwrap(), CLAHE).unwrap()).unwrap();
        let other: Image<u8> = stream.apply_tiles(batch.frame(2).unwrap(), (0, 0), &tables).unwrap();
        stream.apply_tiles_in_place(&mut batch, (0, 0), &tables).unwrap();
        assert_eq!(
            stream.download(batch.frames(1..3).unwrap()).unwrap(),
            [own, stream.download(other).unwrap()].concat()
        );
    }
}

/// Uploaded numbers need not be counts.
#[test]
fn any_counts_give_the_same_tables_on_every_device() {
    let numbers: Vec<i32> = crate::random::Random(3).values(256 * 12);
    for rule in
        [CLAHE.into(), ClaheRule::continuous(ContinuousClahe::new().grid(4, 3).clip_limit(0.0), [0.0, 1.0])]
    {
        let tables = |stream: &cutone::Stream| {
            let mut counts = TileCounts::<u8>::zeros(stream, SCENE, &rule).unwrap();
            stream.upload_into(HostView::new(&numbers, (256, 12)).unwrap(), counts.values_mut()).unwrap();
            stream.download(stream.tile_tables(&counts).unwrap().values()).unwrap()
        };
        let expected = tables(&Device::cpu().stream().unwrap());
        streams().for_each(|stream| assert_same(&tables(&stream), &expected, stream.device()));
    }
}

/// 16 million tables, whose offsets pass 32 bits.
#[cfg(feature = "__gpu")]
#[test]
fn the_finest_grid_on_a_gpu() {
    let (shape, settings) = (Shape::new(8200, 8195), Clahe::new().grid(4096, 4096));
    let enhance = |device: Device, is_masked: bool| {
        let stream = device.stream().unwrap();
        let src = noisy_image(&stream, 4, shape);
        let all = stream.bitwise_or(&src, 1).unwrap();
        let result = if is_masked {
            stream.clahe(cutone::Masked::new(&src, &all), &settings)
        } else {
            stream.clahe(&src, &settings)
        };
        stream.download(result.unwrap()).unwrap()
    };
    let expected = enhance(Device::cpu(), false);
    for is_masked in [false, true] {
        assert_same(
            &enhance(Device::cuda(0).unwrap(), is_masked),
            &expected,
            format_args!("masked: {is_masked}"),
        );
    }
}

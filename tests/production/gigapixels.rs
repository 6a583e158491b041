//! A scene of ten billion pixels, made a patch at a time.

use cutone::{Clahe, Device, Image, Rect, Stream, TileCounts};

use crate::common::devices::{lend, usage_after_trim};
use crate::common::{assert_same, noise, upload};

const SIDE: usize = 100_000;
/// Patches straddle the tiles.
const PATCH: usize = 10_000;
const SETTINGS: Clahe = Clahe::new().clip_limit(3.0).grid(16, 16);

/// Each patch shows the grain with its own contrast and brightness.
fn tone(index: usize) -> (f64, f64) {
    (0.2 + 0.05 * (index % 7) as f64, (index * 37 % 120) as f64)
}

fn origin(index: usize) -> (usize, usize) {
    (index % (SIDE / PATCH) * PATCH, index / (SIDE / PATCH) * PATCH)
}

/// The counts, a row of each enhanced patch, and the most memory in use.
fn enhance(stream: &Stream, rows: usize) -> (Vec<i32>, Vec<u8>, usize) {
    let grain = upload(stream, &noise(1, PATCH * PATCH), (PATCH, PATCH));
    let (mut patch, patches): (Image<u8>, _) =
        (stream.zeros((PATCH, PATCH)).unwrap(), 0..(SIDE / PATCH).pow(2));
    let mut counts = TileCounts::zeros(stream, (SIDE, SIDE), SETTINGS).unwrap();
    for index in patches.clone().rev() {
        stream.convert_scale_into(&grain, tone(index).0, tone(index).1, &mut patch).unwrap();
        stream.count_tiles(&patch, origin(index), &mut counts).unwrap();
    }
    let (tables, mut samples, mut most_bytes) = (stream.tile_tables(&counts).unwrap(), Vec::new(), 0);
    let last_rows = |rows| Rect::new(0, PATCH - rows, PATCH, rows);
    for index in patches {
        let ((x, y), mut part) = (origin(index), patch.view_mut(last_rows(rows)).unwrap());
        stream
            .convert_scale_into(grain.view(last_rows(rows)).unwrap(), tone(index).0, tone(index).1, &mut part)
            .unwrap();
        stream.apply_tiles_in_place(part, (x, y + PATCH - rows), &tables).unwrap();
        samples.extend(stream.download(patch.view(last_rows(1)).unwrap()).unwrap());
        let usage = stream.device().memory_usage().unwrap();
        most_bytes = most_bytes.max(usage.images + usage.scratch + usage.pooled);
    }
    (stream.download(counts.values()).unwrap(), samples, most_bytes)
}

#[test]
fn it_takes_under_2_gib_of_a_gpu_and_gives_the_cpu_s_bytes() {
    lend(&[Device::cuda(0).unwrap()], |device| {
        usage_after_trim(device);
        let (counts, samples, bytes) = enhance(&device.stream().unwrap(), PATCH);
        println!("at most {} MiB", bytes >> 20);
        assert!(bytes < 2 << 30, "{bytes} bytes");
        assert_eq!(counts.iter().map(|&count| count as usize).sum::<usize>(), SIDE * SIDE);
        let expected = enhance(&Device::cpu().stream().unwrap(), 1);
        assert_same(&counts, &expected.0, "counts");
        assert_same(&samples, &expected.1, "pixels");
    });
}

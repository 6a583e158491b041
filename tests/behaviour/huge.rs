//! Offsets past 2^31 and counts past 2^24.

use std::ops::Range;

use cutone::traits::{Countable, HistRangeSample, ToneSample};
use cutone::{Clahe, Device, EvenBins, Histogram, HostView, Image, Levels, LookUpTable, Masked};
use cutone::{Pixel, Rect, Result, Stream};

use crate::devices;
use crate::oracle::{self, Value};
use crate::scene::{assert_same, pixel};

const SIDE: usize = 46_341;
const TILES: usize = 9;
const TILE: usize = SIDE / TILES;

/// An image of bands of equal rows, which the host can follow without holding it. There is a band for each row of
/// tiles, and one more for the last row of pixels. Rows repeat from tile to tile.
struct Banded {
    stream: Stream,
    image: Image<u8>,
    bands: Vec<(Range<usize>, Vec<u8>)>,
}

impl Banded {
    fn new(device: &Device) -> Self {
        let stream = device.stream().unwrap();
        let mut image = stream.zeros((SIDE, SIDE)).unwrap();
        let edges: Vec<_> = (0..TILES).map(|tile| tile * TILE).chain([SIDE - 1, SIDE]).collect();
        let row = |band: usize| (0..SIDE).map(|x| (3 + 15 * band + x % TILE % 101) as u8).collect();
        let bands: Vec<(_, Vec<u8>)> =
            edges.windows(2).zip(0..).map(|(edges, band)| (edges[0]..edges[1], row(band))).collect();
        for (rows, row) in &bands {
            let (pixels, dst) = (row.repeat(rows.len()), Rect::new(0, rows.start, SIDE, rows.len()));
            let src = HostView::new(&pixels, (SIDE, rows.len())).unwrap();
            stream.upload_into(src, image.view_mut(dst).unwrap()).unwrap();
        }
        Self { stream, image, bands }
    }

    fn counts_from(&self, first_band: usize) -> Vec<u32> {
        let mut counts = vec![0; 256];
        for (rows, row) in &self.bands[first_band..] {
            row.iter().for_each(|&value| counts[usize::from(value)] += rows.len() as u32);
        }
        counts
    }

    fn apply(&mut self, table: &[u8]) {
        self.bands.iter_mut().flat_map(|(_, row)| row).for_each(|value| *value = table[usize::from(*value)]);
    }

    /// The last row of each band from this one on.
    #[track_caller]
    fn assert_rows_from(&self, first_band: usize) {
        for (rows, row) in &self.bands[first_band..] {
            let found = self.stream.download(self.image.view(Rect::new(0, rows.end - 1, SIDE, 1)).unwrap());
            assert_same(&found.unwrap(), row, &self.image.device());
        }
    }

    #[track_caller]
    fn assert_counts(&self) {
        let found = self.stream.download(self.stream.calc_hist(&self.image).unwrap()).unwrap();
        assert_same(&found, &self.counts_from(0), &self.image.device());
    }
}

/// One test, and all in place, so that only one such image is alive at a time.
#[test]
fn just_over_2_to_the_31_pixels() {
    for device in devices::fast() {
        let mut banded = Banded::new(&device);
        banded.assert_counts();

        banded.stream.bitwise_xor_in_place(&mut banded.image, 0x21).unwrap();
        banded.apply(&(0..=255).map(|value| value ^ 0x21).collect::<Vec<_>>());
        banded.assert_rows_from(0);

        let entries: Vec<u8> = (0..=255).map(|value| 250 - value / 2).collect();
        let table = LookUpTable::from_slice(&banded.stream, &entries).unwrap();
        banded.stream.look_up_in_place(&mut banded.image, &table).unwrap();
        banded.apply(&entries);
        banded.assert_rows_from(0);

        banded.stream.equalize_hist_in_place(&mut banded.image).unwrap();
        banded.apply(&oracle::equalizing_table(&banded.counts_from(0), cutone::EqualizeRule::OpenCv));
        banded.assert_rows_from(0);
        banded.assert_counts();

        // The last rows blend only the last tiles' tables, and those are all the same.
        let settings = Clahe::new().clip_limit(0.0).grid(TILES, TILES);
        banded.stream.clahe_in_place(&mut banded.image, settings).unwrap();
        let entry =
            |total| u8::store(((total / TILES as u64) as f32 * (255.0 / (TILE * TILE) as f32)).into());
        banded.apply(
            &oracle::running_totals(&banded.counts_from(TILES - 1))
                .into_iter()
                .map(entry)
                .collect::<Vec<_>>(),
        );
        banded.assert_rows_from(TILES - 1);
    }
}

const FLAT: u8 = 77;

/// One bin takes every pixel of a flat image, or all but one under a mask, which leaves a count that `f32` lacks.
struct Flat {
    stream: Stream,
    size: (usize, usize),
    mask: Image<u8>,
}

impl Flat {
    fn new(device: &Device, size: (usize, usize)) -> Self {
        let stream = device.stream().unwrap();
        let mut mask = stream.zeros(size).unwrap();
        stream.fill(&mut mask, 1).unwrap();
        stream.fill(mask.view_mut(Rect::new(size.0 - 1, size.1 - 1, 1, 1)).unwrap(), 0).unwrap();
        Self { stream, size, mask }
    }

    /// `count` is given the image without the mask and with it.
    #[track_caller]
    fn check<P: Pixel<Sample: Value>>(
        &self,
        count: impl Fn(&Image<P>, Masked<&Image<P>, &Image<u8>>) -> [Result<Histogram>; 2],
    ) {
        let (mut image, all) =
            (self.stream.zeros::<P>(self.size).unwrap(), (self.size.0 * self.size.1) as u32);
        self.stream.fill(&mut image, pixel(|_| Value::store(FLAT.into()))).unwrap();
        for (histogram, pixels) in
            count(&image, Masked::new(&image, &self.mask)).into_iter().zip([all, all - 1])
        {
            let histogram = histogram.unwrap();
            let mut channel = vec![0; histogram.bins()[0]];
            channel[usize::from(FLAT)] = pixels;
            assert_same(
                &self.stream.download(&histogram).unwrap(),
                &channel.repeat(P::CHANNELS),
                &image.device(),
            );
        }
    }

    fn hist_even<P: Pixel<Sample: Value + Countable>>(&self, bins: i32) {
        let even = EvenBins::new(bins as usize, 0, bins).unwrap();
        self.check::<P>(|image, masked| {
            [self.stream.hist_even(image, even), self.stream.hist_even(masked, even)]
        });
    }

    fn hist_range<P: Pixel<Sample: Value + HistRangeSample<Level: Value>>>(&self, bins: i32) {
        let levels: Vec<_> = (0..=bins).map(|level| Value::store(level.into())).collect();
        let levels = &Levels::new(&self.stream, &levels).unwrap();
        self.check::<P>(|image, masked| {
            [self.stream.hist_range(image, levels), self.stream.hist_range(masked, levels)]
        });
    }

    fn calc_hist<P: Pixel<Sample: Value + ToneSample>>(&self) {
        self.check::<P>(|image, masked| [self.stream.calc_hist(image), self.stream.calc_hist(masked)]);
    }

    fn every_path(&self) {
        self.calc_hist::<u8>();
        self.calc_hist::<[u8; 3]>();
        self.calc_hist::<u16>();
        self.hist_even::<u8>(100);
        self.hist_even::<[u8; 4]>(100);
        self.hist_range::<u8>(100);
        for bins in [100, 4096, 65_536] {
            self.hist_even::<u16>(bins);
            self.hist_range::<f32>(bins);
        }
        self.hist_even::<i16>(100);
        self.hist_range::<i16>(100);
        self.hist_range::<u16>(4096);
        self.hist_range::<[u16; 3]>(100);
    }
}

#[test]
fn a_flat_8k_image_is_counted_exactly_by_every_path() {
    devices::fast().iter().for_each(|device| Flat::new(device, (7680, 4320)).every_path());
}

/// Each of a twin's blocks then counts past 16 bits.
#[test]
fn a_smaller_flat_image_is_counted_exactly_on_every_device() {
    devices::all().iter().for_each(|device| Flat::new(device, (900, 450)).every_path());
}

#[test]
fn the_kernels_count_past_2_to_the_24_with_every_access_checked() {
    Flat::new(&devices::private_twin(1 << 30), (4098, 4097)).calc_hist::<u8>();
}

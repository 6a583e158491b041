//! Tables, levels and histograms as things to make, reuse and read back.

use cutone::{Histogram, Levels, LookUpTable, Masked, TablePath};

use crate::common::{Framed, streams, upload};

#[test]
fn a_table_copies_a_view_of_any_shape_and_outlives_it() {
    let entries: Vec<[u16; 3]> = (0..256).map(|value| [value, 257 * value, 999 - value]).collect();
    for stream in streams() {
        let gray = upload(&stream, &[0u8, 17, 255], (3, 1));
        for size in [(256, 1), (16, 16), (1, 256)] {
            let mut source = Framed::new(&stream, &entries, size, (3, 1));
            let mut table = LookUpTable::<u8, _>::from_image(&stream, source.view()).unwrap();
            stream.fill(source.view_mut(), [0; 3]).unwrap();
            drop(source);
            assert_eq!(stream.download(&table).unwrap(), entries);
            for path in [TablePath::Texture, TablePath::Shared] {
                table.set_path(path).unwrap();
                assert_eq!((table.path(), table.device()), (path, stream.device()));
                let found = stream.download(stream.look_up(&gray, &table).unwrap()).unwrap();
                assert_eq!(found, [0, 17, 255].map(|value| entries[value]), "{table:?}");
            }
        }
    }
}

#[test]
fn a_table_for_16_bits_can_be_computed_on_the_device() {
    let values: Vec<u16> = (0..=u16::MAX).collect();
    for stream in streams() {
        let inverted = stream.bitwise_not(upload(&stream, &values, (128, 512))).unwrap();
        let table = LookUpTable::<u16, u16>::from_image(&stream, inverted).unwrap();
        assert_eq!(table.path(), TablePath::Texture);
        let mut image = upload(&stream, &[0u16, 300, 65_535], (1, 3));
        stream.look_up_in_place(&mut image, &table).unwrap();
        assert_eq!(stream.download(image).unwrap(), [65_535, 65_235, 0]);
    }
}

#[test]
fn levels_are_read_back_exactly() {
    for stream in streams() {
        let lists = [vec![i32::MIN, (1 << 24) + 1], vec![1, 1, i32::MAX]];
        let levels = Levels::per_channel(&stream, &lists).unwrap();
        assert_eq!((levels.bins(), levels.device()), (&[1, 2][..], stream.device()));
        assert_eq!(stream.download(&levels).unwrap(), lists.concat());
    }
}

#[test]
fn a_histogram_is_overwritten_not_added_to() {
    for stream in streams() {
        let (batch, mut histogram) =
            (upload(&stream, &[1u8, 1, 0, 2], (2, 1, 2)), Histogram::zeros(&stream, &[256], 2).unwrap());
        assert_eq!(stream.download(&histogram).unwrap(), [0; 512]);
        for _ in 0..2 {
            stream.calc_hist_into(&batch, &mut histogram).unwrap();
        }
        let counts = stream.download(&histogram).unwrap();
        assert_eq!([&counts[..3], &counts[256..259]], [[0, 2, 0], [1, 0, 1]]);
    }
}

#[test]
fn a_saved_histogram_with_the_largest_total_serves_as_a_reference() {
    let mut counts = [0; 256];
    (counts[50], counts[200]) = (1 << 31, (1 << 31) - 1);
    for stream in streams() {
        let saved = Histogram::from_counts(&stream, &[256], &counts).unwrap();
        let matched = stream.match_histogram(upload(&stream, &[1u8, 2, 3, 4], (4, 1)), &saved).unwrap();
        assert_eq!(stream.download(matched).unwrap(), [50, 50, 200, 200]);
        assert_eq!(stream.download(saved).unwrap(), counts);
    }
}

#[test]
fn a_mask_that_selects_nothing_gives_zero_statistics() {
    for stream in streams() {
        let (image, mask) = (upload(&stream, &[0u8, 9], (2, 1)), stream.zeros::<u8>((2, 1)).unwrap());
        let nothing = Masked::new(&image, &mask);
        assert_eq!(stream.download(stream.calc_hist(nothing).unwrap()).unwrap(), [0; 256]);
        assert_eq!(stream.download(stream.percentiles(nothing, &[0.0, 100.0]).unwrap()).unwrap(), [0, 0]);
        assert_eq!(stream.download(stream.otsu_threshold(nothing).unwrap()).unwrap(), [0]);
        assert_eq!(stream.download(stream.stretch::<u8, _>(nothing, 1.0, 99.0).unwrap()).unwrap(), [0, 9]);
        assert_eq!(stream.download(stream.match_histogram(&image, nothing).unwrap()).unwrap(), [0, 9]);
        assert_eq!(stream.download(stream.match_histogram(nothing, &image).unwrap()).unwrap(), [0, 9]);
    }
}

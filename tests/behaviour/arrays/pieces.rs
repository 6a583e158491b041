//! An array that is seen in pieces gives what the whole gives.

use Depth::{BF16, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32};
use cutone::dynamic::{self, Depth, DynArray, Operation, Piece, Piecewise, Tally};
use cutone::{AutoRange, ClaheRule, ContinuousClahe, Equalize, EqualizeRule, Matching, Stream};
use ndarray::{ArrayD, Dimension, IxDyn, Slice};

use super::model::{Placed, Values, assert_bits, cpu, read, shuffled, to_bits};
use crate::common::streams;
use crate::devices::is_twin;
use crate::random::Random;

type Block = Vec<std::ops::Range<usize>>;

/// Cuts up to three axes, but not the `whole` one.
fn blocks(random: &mut Random, shape: &[usize], whole: Option<usize>) -> Vec<Block> {
    let mut cuts: Vec<_> = shape.iter().map(|&size| vec![0, size]).collect();
    for axis in shuffled(random, 0..shape.len()).into_iter().filter(|&axis| Some(axis) != whole).take(3) {
        cuts[axis].insert(1, random.below(shape[axis]));
    }
    let counts: Vec<_> = cuts.iter().map(|cuts| cuts.len() - 1).collect();
    let block =
        |index: IxDyn| cuts.iter().zip(index.slice()).map(|(cuts, &at)| cuts[at]..cuts[at + 1]).collect();
    shuffled(random, ndarray::indices(IxDyn(&counts)).into_iter().map(block))
}

/// The `block` of an array that follows the whole along these `axes`.
fn cut<'a>(
    array: &'a DynArray<'_>,
    axes: impl IntoIterator<Item = Option<usize>>,
    block: &Block,
) -> DynArray<'a> {
    axes.into_iter().enumerate().fold(array.view(), |array, (own, axis)| match axis {
        Some(axis) if array.shape()[own] > 1 || block[axis].is_empty() => {
            let end = block[axis].end.min(array.shape()[own]);
            array.slice(own, block[axis].start..end, 1).unwrap()
        }
        _ => array,
    })
}

pub struct Whole<'a> {
    pub src: DynArray<'a>,
    pub mask: Option<&'a DynArray<'a>>,
    pub reference: Option<&'a DynArray<'a>>,
}

impl Whole<'_> {
    /// Every step goes through bytes, as between processes.
    pub fn check(&self, stream: &Stream, random: &mut Random, operation: &dyn Operation, what: &str) {
        let (Self { src, mask, reference }, layout) = (self, self.src.roles().unwrap());
        let new = |operation| Piecewise::new(operation, src.shape(), Some(&layout), src.depth()).expect(what);
        let under_mask = mask.map(|mask| operation.masked(mask));
        let masked: &dyn Operation = if let Some(masked) = &under_mask { masked } else { operation };
        let mut whole = new(operation);
        if whole.passes() == 0 {
            return assert_eq!(whole.describe().shape(), masked.describe(src).unwrap().shape(), "{what}");
        }
        let expected = read(stream, &stream.apply_array(masked, src).unwrap());
        let mask_axes = mask.map(|mask| new(masked).operand_axes(mask).unwrap().unwrap());
        let own = blocks(random, src.shape(), layout.find('C').filter(|_| whole.needs_all_channels()));
        let with_piece = |block: &Block, visit: &mut dyn FnMut(&Piece<'_>)| {
            let (samples, origin): (_, Vec<_>) =
                (cut(src, (0..block.len()).map(Some), block), block.iter().map(|side| side.start).collect());
            let mask = mask.zip(mask_axes.clone()).map(|(mask, axes)| cut(mask, axes, block));
            let piece = Piece::new(&samples, &origin);
            visit(&mask.as_ref().map_or(piece, |mask| piece.masked(mask)));
        };
        // It lacks only leading axes, of pictures.
        let reference = reference.map(|reference| {
            let axes = whole.operand_axes(reference).unwrap().unwrap();
            let size =
                |axis| axes.iter().position(|&own| own == Some(axis)).map_or(1, |own| reference.shape()[own]);
            let shape: Vec<_> = (0..layout.len()).map(size).collect();
            let bits = read(stream, reference)
                .as_standard_layout()
                .into_owned()
                .into_shape_with_order(shape)
                .unwrap();
            Placed::new(random, stream, &bits, reference.depth())
        });
        for pass in 0..whole.passes() {
            let mut tallies = Vec::new();
            own.iter().for_each(|block| {
                with_piece(block, &mut |piece| tallies.push(whole.measure(stream, piece).expect(what)))
            });
            if let Some(reference) =
                reference.as_ref().filter(|_| whole.reads_reference(pass)).map(Placed::view)
            {
                for block in blocks(random, reference.shape(), None) {
                    let (samples, origin): (_, Vec<_>) = (
                        cut(&reference, (0..block.len()).map(Some), &block),
                        block.iter().map(|side| side.start).collect(),
                    );
                    tallies
                        .push(whole.measure_reference(stream, &Piece::new(&samples, &origin)).expect(what));
                }
            }
            let sum = tallies.iter().map(|tally| Tally::from_bytes(&tally.to_bytes()).unwrap()).sum();
            whole.conclude(stream, &sum).expect(what);
            let state = whole.state().to_vec();
            whole = new(operation);
            whole.resume(&state).expect(what);
        }
        let (shape, depth) = (whole.describe().shape(), whole.describe().depth());
        if !whole.is_image() {
            let found = ArrayD::from_shape_vec(shape, to_bits(&whole.result().unwrap(), depth)).unwrap();
            return match depth == F64 && shape.last() == Some(&6) && whole.passes() == 1 && src.depth() != F64
            {
                true => assert_statistics(&found, &expected, what),
                false => assert_bits(&found, &expected, what),
            };
        }
        for block in &own {
            let part = expected.slice_each_axis(|axis| Slice::from(block[axis.axis.0].clone())).to_owned();
            let mut dst = DynArray::zeros(stream, part.shape(), depth).unwrap();
            with_piece(block, &mut |piece| whole.apply_into(stream, piece, &mut dst).expect(what));
            assert_bits(&read(stream, &dst), &part, what);
        }
    }
}

/// Those of integers, of which only the deviation may differ.
fn assert_statistics(found: &ArrayD<u64>, expected: &ArrayD<u64>, what: &str) {
    for (index, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let [found, expected] = [found, expected].map(f64::from_bits);
        assert!(
            (found - expected).abs() <= if index % 6 == 5 { 1e-9 * expected } else { 0.0 },
            "{what}: {found}, not {expected}"
        );
    }
}

/// Ordinary samples, perhaps all equal, among some of every special value.
fn dirty(random: &mut Random, depth: Depth, sizes: [usize; 6]) -> Values {
    let (centre, spread) = (random.pick(&[0.0, 60.0, -3.0]), random.pick(&[0.0, 1e-3, 4.0, 4.0, 50.0]));
    let is_float = matches!(depth, F16 | BF16 | F32 | F64);
    let specials =
        [0.0, -0.0, 127.0, -9999.0, 3e4, 2e9, -4e18, 1e-42, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    let (rarity, specials) = (random.pick(&[1, 9, 40, 10_000]), &shuffled(random, specials)[..3]);
    let mut values = Values::from_fn(depth, sizes, |_| match random.below(rarity) {
        0 => random.pick(specials),
        _ => centre + spread * random.between(-1.0, 1.0),
    });
    if !is_float && depth.bytes() >= 4 && random.below(2) == 0 {
        // No f64 tells such neighbours apart in 64 bits.
        values.bits.mapv_inplace(|bits| bits ^ 0x55 << (8 * depth.bytes() - 8));
    }
    values
}

#[test]
fn dirty_samples_of_every_type() {
    const DEPTHS: [Depth; 13] = [U8, I8, U16, I16, U32, I32, I64, F16, BF16, F32, F32, F64, F64];
    for (first, stream) in (0..).step_by(1000).zip(streams()) {
        for seed in first..first + if is_twin(&stream.device()) { 13 } else { 130 } {
            let (random, depth) = (&mut Random(seed), DEPTHS[seed as usize % DEPTHS.len()]);
            let (channels, theirs) = (random.pick(&[1, 1, 2, 4]), random.pick(&[depth, depth, U8, F32, F64]));
            let [src, reference] = [(depth, 9, 23), (theirs, 5, 11)].map(|(depth, rows, columns)| {
                let values = dirty(random, depth, [1, 1, channels, 1, rows, columns]);
                Placed::of(random, &stream, &values, "YXC")
            });
            let mask =
                Values::from_fn(U8, [1, 1, channels, 1, 9, 23], |at| (at[2] != 1 && at[5] % 5 > 0).into());
            let mask = Placed::of(random, &stream, &mask, "YXC");
            let (mask, reference) = (mask.view(), reference.view());
            let rule = if depth.bytes() == 1 || matches!(depth, F16 | F32) {
                random.pick(&[EqualizeRule::Pillow, EqualizeRule::OpenCv])
            } else {
                EqualizeRule::OpenCv
            };
            let operations: [&dyn Operation; 8] = [
                &dynamic::percentiles(&[0.0, 0.5, 33.0, 50.0, 99.0, 100.0]),
                &dynamic::tone_range(AutoRange::robust()),
                &dynamic::tone_range(AutoRange::new().joint_channels(true)),
                &dynamic::stretch(AutoRange::new().percentiles(2.0, 98.0), None),
                &dynamic::otsu_threshold(),
                &dynamic::equalize(Equalize::new().rule(rule).keep_alpha(seed % 2 == 0)),
                &dynamic::clahe(
                    ClaheRule::continuous(ContinuousClahe::new().grid(2, 2).bins(16), AutoRange::new()),
                    None,
                ),
                &dynamic::match_array(&reference, None, Matching::new()),
            ];
            for (index, operation) in operations.into_iter().enumerate() {
                let (mask, reference) =
                    ((seed % 3 == 0).then_some(&mask), (index == 7).then_some(&reference));
                let what = format!("call {index} of {depth} with seed {seed} on {}", stream.device());
                Whole { src: src.view(), mask, reference }.check(&stream, random, operation, &what);
            }
        }
    }
}

/// Concludes every pass as if the one `piece` filled so many rows of a whole.
fn of_repeated<'a>(operation: &'a dyn Operation, piece: &DynArray<'_>, doublings: u32) -> Piecewise<'a> {
    let mut whole =
        Piecewise::new(operation, &[1 << doublings, piece.shape()[1]], None, piece.depth()).unwrap();
    for _ in 0..whole.passes() {
        let one = whole.measure(&cpu(), &Piece::new(piece, &[0, 0])).unwrap();
        whole.conclude(&cpu(), &(0..doublings).fold(one, |sum, _| sum.clone() + sum)).unwrap();
    }
    whole
}

#[test]
fn a_whole_of_more_than_2_to_the_32_pixels() {
    let (bytes, floats): (Vec<_>, Vec<_>) =
        (100..164u8).map(|value| (value, f32::from(value).sqrt())).unzip();
    let (bytes, floats) =
        (DynArray::from_slice(&bytes, &[1, 64]).unwrap(), DynArray::from_slice(&floats, &[1, 64]).unwrap());
    let counts = to_bits(&of_repeated(&dynamic::calc_hist(), &bytes, 34).result().unwrap(), I64);
    assert_eq!(
        counts,
        (0..256).map(|value| u64::from((100..164).contains(&value)) << 34).collect::<Vec<_>>()
    );
    for row in [&bytes, &floats] {
        let of_row =
            |operation: &dyn Operation| cpu().download(&cpu().apply_array(operation, row).unwrap()).unwrap();
        for measure in [&dynamic::percentiles(&[10.0, 50.0]) as &dyn Operation, &dynamic::otsu_threshold()] {
            assert_eq!(of_repeated(measure, row, 34).result().unwrap(), of_row(measure));
        }
        let (equalizing, mut dst) =
            (dynamic::equalize(Equalize::new()), DynArray::zeros(&cpu(), &[1, 64], row.depth()).unwrap());
        of_repeated(&equalizing, row, 34).apply_into(&cpu(), &Piece::new(row, &[77, 0]), &mut dst).unwrap();
        assert_eq!(cpu().download(&dst).unwrap(), of_row(&equalizing));
    }
}

#[test]
fn a_sum_of_32_bits_is_rounded_once() {
    // Each of the three rows sums to an odd number above 2^53.
    let row = vec![u32::MAX; (1 << 21) + 3];
    let (piece, measuring) = (DynArray::from_slice(&row, &[1, row.len()]).unwrap(), dynamic::statistics());
    let mut whole = Piecewise::new(&measuring, &[3, row.len()], None, U32).unwrap();
    let tally = (0..3).map(|y| whole.measure(&cpu(), &Piece::new(&piece, &[y, 0])).unwrap()).sum();
    whole.conclude(&cpu(), &tally).unwrap();
    let exact = 3 * row.len() as u64 * u64::from(u32::MAX);
    assert_eq!(f64::from_bits(to_bits(&whole.result().unwrap(), F64)[3]), exact as f64);
}

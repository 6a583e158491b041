//! Measures of one plane, by ordinary operations.

use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::order::Order;

use crate::Result;
use crate::array::{DynArray, Memory, Samples, Strided};
use crate::dispatch::{Destination, read_back, run_array};
use crate::ops::functions::{
    bitwise_not, bitwise_xor, calc_hist, copy, hist_even, percentiles, statistics, threshold,
};
use crate::ops::{Backend, EvenBins, Input, Operation};

/// The most bits of a key that one pass tells apart.
pub const DIGIT_BITS: u32 = 16;

pub fn apply(
    backend: Backend<'_>,
    operation: &dyn Operation,
    src: &DynArray<'_>,
) -> Result<DynArray<'static>> {
    let mut result = None;
    run_array(backend, operation, src, Destination::New(&mut result))?;
    Ok(result.expect("a call that succeeds has its destination"))
}

/// The samples' bytes in index order, filled up to whole words.
pub fn words(backend: Backend<'_>, samples: &Samples<'_>) -> Result<Vec<u64>> {
    let bytes = samples.strided.bytes();
    let mut words =
        bytemuck::try_zeroed_vec(bytes.div_ceil(8)).map_err(|()| crate::Error::OutOfMemory { bytes })?;
    read_back(backend, samples, &mut bytemuck::cast_slice_mut(&mut words)[..bytes]).map(|()| words)
}

/// The bits of each sample.
pub fn patterns(backend: Backend<'_>, array: &DynArray<'_>) -> Result<Vec<u64>> {
    let (words, Strided { depth, .. }) = (words(backend, &array.samples())?, &array.strided);
    let samples = bytemuck::cast_slice::<_, u8>(&words)[..array.strided.bytes()].chunks(depth.bytes());
    Ok(samples.map(|sample| sample.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))).collect())
}

/// The start of some `words` as an array.
pub fn on_host<'a>(words: &'a [u64], depth: Depth, shape: &[usize]) -> Result<DynArray<'a>> {
    let strided = Strided::in_index_order(depth, shape)?;
    assert!(strided.bytes() <= size_of_val(words));
    Ok(DynArray::on_host(strided.at(words.as_ptr().expose_provenance() as u64), true))
}

/// A part of a piece, with the [layout](super::cut::LAYOUT) of all parts.
pub struct Plane<'a> {
    pub backend: Backend<'a>,
    pub samples: DynArray<'a>,
    pub mask: Option<DynArray<'a>>,
}

impl Plane<'_> {
    /// Runs an operation on it, or on `samples` that stand for its own, under its mask.
    fn run_on(&self, samples: &DynArray<'_>, operation: &dyn Operation) -> Result<DynArray<'static>> {
        match &self.mask {
            Some(mask) => apply(self.backend, &operation.masked(mask), samples),
            None => apply(self.backend, operation, samples),
        }
    }

    pub fn run_into(&self, operation: &dyn Operation, dst: &mut DynArray<'_>) -> Result<()> {
        let dst = Destination::Given(dst);
        match &self.mask {
            Some(mask) => run_array(self.backend, &operation.masked(mask), &self.samples, dst),
            None => run_array(self.backend, operation, &self.samples, dst),
        }
    }

    /// The bins that an operation finds occupied in `samples` that stand for its own, with their counts.
    pub fn count(&self, samples: &DynArray<'_>, operation: &dyn Operation) -> Result<Vec<(u64, u64)>> {
        let words = words(self.backend, &self.run_on(samples, operation)?.samples())?;
        let counts = bytemuck::cast_slice::<_, u32>(&words).iter().map(|&count| count.into());
        Ok((0..).zip(counts).filter(|&(_, count)| count > 0).collect())
    }

    /// So many bytes into each sample, as a `depth` that is no wider.
    pub fn bits(&self, offset: usize, depth: Depth) -> DynArray<'_> {
        let own = &self.samples.strided;
        let strides =
            own.strides.iter().map(|stride| stride * (own.depth.bytes() / depth.bytes()) as isize).collect();
        let strided =
            Strided { address: own.address + offset as u64, depth, sizes: own.sizes.clone(), strides };
        DynArray {
            memory: Memory::Borrowed(self.samples.allocation()),
            strided,
            roles: self.samples.roles.clone(),
            is_read_only: true,
        }
    }

    pub fn statistics(&self, samples: &DynArray<'_>) -> Result<[f64; 6]> {
        let words = words(self.backend, &self.run_on(samples, &statistics())?.samples())?;
        Ok(std::array::from_fn(|index| f64::from_bits(words[index])))
    }

    /// The finite samples by the first digit of their keys.
    pub fn first_digits(&self, order: &Order) -> Result<Vec<(u64, u64)>> {
        let (bytes, top) =
            (order.depth.bytes(), if order.depth.bytes() == 1 { Depth::U8 } else { Depth::U16 });
        let shift = 8 * (bytes - top.bytes());
        let counts = self.count(&self.bits(bytes - top.bytes(), top), &calc_hist())?;
        let [first, last] = order.finite.map(|key| key >> shift);
        let digits = counts.into_iter().map(|(bits, count)| (order.key(bits << shift) >> shift, count));
        Ok(digits.filter(|(digit, _)| (first..=last).contains(digit)).collect())
    }

    /// The samples of 32 or 64 bits whose keys are a `prefix`, a digit of so many `bits`, and a `rest` of further bits. They
    /// are counted by that prefix and digit.
    pub fn later_digits(&self, order: &Order, prefix: u64, bits: u32, rest: u32) -> Result<Vec<(u64, u64)>> {
        // Such keys are those of an aligned run of bit patterns, forwards or backwards.
        let len = 1u64 << (bits + rest);
        let first = order.pattern(prefix * len) & !(len - 1);
        let bins = |start: u64| EvenBins::between(1 << bits, start as f64, (start + len) as f64);
        let counts = match order.depth.bytes() {
            4 => self.count(&self.bits(0, Depth::U32), &hist_even(&[bins(first)?]))?,
            _ => {
                // Bins are found in f64, which holds the run's patterns only once they start at 0.
                let moved = apply(
                    self.backend,
                    &bitwise_xor(Input::bytes(&first.to_le_bytes())),
                    &self.bits(0, Depth::I64),
                )?;
                self.count(&moved, &hist_even(&[bins(0)?]))?
            }
        };
        Ok(counts.into_iter().map(|(bin, count)| (order.key(first | bin << rest) >> rest, count)).collect())
    }

    /// The least and the greatest key, if it has finite samples.
    pub fn extremes(&self, order: &Order) -> Result<[u64; 2]> {
        let found = patterns(self.backend, &self.run_on(&self.samples, &percentiles(&[0.0, 100.0]))?)?;
        Ok([order.key(found[0]), order.key(found[1])])
    }

    /// Those among its samples with keys from `first` to `last`, if there are any. Both zeros lie on one side of each.
    pub fn extremes_within(&self, order: &Order, [first, last]: [u64; 2]) -> Result<Option<[u64; 2]>> {
        let backend = self.backend;
        let above = |key: u64| {
            apply(
                backend,
                &threshold(Input::bytes(&order.pattern(key).to_le_bytes()[..order.depth.bytes()])),
                &self.samples,
            )
        };
        let too_high = above(last)?;
        let inside = match first.checked_sub(1) {
            Some(below) => apply(backend, &bitwise_xor(&too_high), &above(below)?)?,
            None => apply(backend, &bitwise_not(), &too_high)?,
        };
        let mask = self.run_on(&inside, &copy())?;
        let selected = Plane { backend, samples: self.samples.view(), mask: Some(mask) };
        if selected.statistics(&inside)?[0] == 0.0 { Ok(None) } else { selected.extremes(order).map(Some) }
    }
}

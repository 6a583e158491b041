//! Tables and levels from full histograms.

pub mod otsu;
mod reduce;

use super::group::{element_of, words_of};
use super::lanes::{pick, pixel_and_channel};
use super::scan::BinScan;
use super::stepping;
use crate::abi::Plane;
use crate::abi::statistics::{Histograms, PERCENTILES_PER_LAUNCH, Percentiles, Reduction, ToneTabling};
use crate::backend::gpu;
use crate::formula::tone::{self, Equalizer};

/// The histogram that this block works on: one channel of one frame.
#[derive(Clone, Copy)]
struct Own {
    histograms: Histograms,
    frame: u32,
    channel: u32,
}

impl Own {
    #[inline(always)]
    fn wait_for(histograms: Histograms) -> Self {
        let (frame, channel) = pixel_and_channel(gpu::block_x(), histograms.channels);
        gpu::wait_for_earlier_kernels();
        Self { histograms, frame, channel }
    }

    /// The address of `bin` in a plane that is laid out like the histograms, with so many `bytes` for each.
    #[inline(always)]
    fn bin_in(&self, plane: &Plane, bytes: u32, bin: u32) -> u64 {
        plane.row(self.frame, 0) + u64::from(bytes * (self.channel * self.histograms.bins() + bin))
    }

    /// The number for a `bin` in such a plane.
    #[inline(always)]
    unsafe fn number_in(&self, plane: &Plane, bytes: u32, bin: u32) -> u64 {
        let at = self.bin_in(plane, bytes, bin);
        element_of(if bytes == 4 { gpu::load(at, 4) } else { gpu::load(at, 8) })
    }

    /// A count of any size and alignment.
    #[inline(always)]
    unsafe fn given(&self, bin: u32) -> u64 {
        tone::given_count(self.number_in(&self.histograms.plane, self.histograms.count_bytes, bin))
    }

    #[inline(always)]
    unsafe fn count(&self, bin: u32) -> u32 {
        self.counts(bin, 1)[0]
    }

    /// The counts of one, two or four bins.
    #[inline(always)]
    unsafe fn counts(&self, first_bin: u32, bins: u32) -> [u32; 4] {
        gpu::load(self.bin_in(&self.histograms.plane, 4, first_bin), 4 * bins)
    }

    #[inline(always)]
    unsafe fn scan<const ROUNDS: usize>(self) -> BinScan<u32, impl Fn(u32) -> [u32; 4], ROUNDS> {
        BinScan::new(self.histograms.bins(), gpu::shared_memory(), move |bin| self.counts(bin, 4))
    }

    /// Writes this channel of pixel `x`.
    #[inline(always)]
    unsafe fn store(&self, dst: &Plane, x: u32, value: u32) {
        let Histograms { channels, sample_bytes, flipped_bits, .. } = self.histograms;
        let value = value ^ flipped_bits;
        let at = dst.row(self.frame, 0) + u64::from((x * channels + self.channel) * sample_bytes);
        if sample_bytes == 1 { gpu::store(at, 1, [value; 4]) } else { gpu::store(at, 2, [value; 4]) }
    }
}

#[inline(always)]
pub unsafe fn accumulate(parameters: &Reduction) {
    let own = Own::wait_for(parameters.counts);
    own.scan::<4>().for_each(|bin, _, totals| gpu::store(own.bin_in(&parameters.dst, 4, bin), 16, totals));
}

#[inline(always)]
pub unsafe fn accumulate_given(parameters: &Reduction) {
    let own = Own::wait_for(parameters.counts);
    let counts = |bin: u32| [own.given(bin), own.given(bin + 1), own.given(bin + 2), own.given(bin + 3)];
    BinScan::<_, _, 1>::new(parameters.counts.bins(), gpu::shared_memory(), counts).for_each(
        |bin, _, totals| {
            for index in 0..4 {
                gpu::store(own.bin_in(&parameters.dst, 8, bin + index as u32), 8, words_of(totals[index]));
            }
        },
    );
}

#[inline(always)]
pub unsafe fn percentiles(parameters: &Percentiles) {
    let own = Own::wait_for(parameters.counts);
    let scan = own.scan::<8>();
    for index in 0..parameters.len.min(PERCENTILES_PER_LAUNCH as u32) {
        let rank = pick(&parameters.percents, index).rank(scan.total);
        if scan.total == 0 && gpu::thread() == 0 {
            own.store(&parameters.dst, index, parameters.counts.flipped_bits);
        }
        if scan.before < rank && rank <= scan.before + scan.own {
            scan.for_each(|bin, before, [a, b, c, last]| {
                if before < rank && rank <= last {
                    let short = u32::from(a < rank) + u32::from(b < rank) + u32::from(c < rank);
                    own.store(&parameters.dst, index, bin + short);
                }
            });
        }
    }
}

#[inline(always)]
pub unsafe fn tone_table(parameters: &ToneTabling) {
    let own = Own::wait_for(parameters.totals);
    let (first, bins) = (gpu::block_y() * gpu::threads() + gpu::thread(), parameters.totals.bins());
    let (totals, reference) =
        (|bin| own.count(bin), |bin| own.number_in(&parameters.reference, parameters.reference_bytes, bin));
    let (is_mapped, is_match) = (own.channel < parameters.mapped_channels, parameters.reference.is_present());
    let equalizer = (is_mapped && !is_match).then(|| Equalizer::of_totals(bins, totals));
    for value in stepping(first, bins, gpu::blocks_y() * gpu::threads()) {
        let entry = match equalizer {
            Some(equalizer) => equalizer.opencv(value, totals(value), bins - 1),
            None if is_mapped => tone::matching_value(value, bins, totals, reference),
            None => value,
        };
        own.store(&parameters.table, value, entry);
    }
}

//! What a thread finds in a picture's pixels, as they are before some step.

use core::hint::select_unpredictable;

use super::Slots;
use super::moves::{Place, each};
use super::program::Program;
use super::seat::Seat;
use super::sweep::Sweep;
use crate::abi::adjust::{RUN, SLOTS, Shared};
use crate::abi::count::Counters;
use crate::backend::{gpu, math};
use crate::device::count::SharedCounters;
use crate::device::lanes::pick;
use crate::device::{frame, stepping};
use crate::formula::adjust::{Colors, LEVELS, luma};
use crate::formula::number::is_finite;
use crate::formula::order::key_of_float;

pub struct Measure<'a, const OF_BYTES: bool> {
    pub program: Program<'a, OF_BYTES>,
    pub sweep: Sweep,
    /// The least and the greatest sample of each slot, or in the same registers a sum and a count.
    found: [[u32; 2]; SLOTS as usize],
}

impl<'a, const OF_BYTES: bool> Measure<'a, OF_BYTES> {
    /// The whole block calls this. A barrier must follow.
    #[inline(always)]
    pub unsafe fn new(program: Program<'a, OF_BYTES>, sweep: Sweep) -> Self {
        let (wanted, seat) = (sweep.wanted::<OF_BYTES>(), Seat::afresh());
        let found = [if wanted.extremes { [f32::MAX.to_bits(), f32::MIN.to_bits()] } else { [0; 2] }; _];
        let measure = Self { program, sweep, found };
        let counters = measure.counters(seat);
        for quad in seat.block_share(if wanted.counts { counters.size.bytes() / 16 } else { 0 }) {
            gpu::store_shared(counters.address + 16 * quad, 16, [0; 4]);
        }
        measure
    }

    #[inline(always)]
    pub fn counters(&self, seat: Seat) -> SharedCounters {
        let Counters { slots, copies } = self.program.adjusting.counters;
        SharedCounters {
            address: seat.shared + Shared::COUNTERS_AT,
            size: Counters { slots, copies: gpu::recomputed(copies) },
        }
    }

    /// The sum and the count, which are added. Or else the extremes' keys, of which the least is complemented, so that both
    /// are raised.
    #[inline(always)]
    pub fn tally(&self, index: u32) -> u64 {
        let is_extreme = self.sweep.wanted::<OF_BYTES>().extremes;
        let pair @ [least, greatest] = pick(&self.found, if is_extreme { index / 2 } else { index });
        match (is_extreme, index.is_multiple_of(2)) {
            (false, _) => bytemuck::cast(pair),
            (true, true) => (!key_of_float(least)).into(),
            (true, false) => key_of_float(greatest).into(),
        }
    }

    /// The bin of a slot's samples that do not count.
    #[inline(always)]
    fn spare_level(&self, slot: u32) -> u32 {
        self.program
            .adjusting
            .counters
            .slots
            .wrapping_sub(self.program.channel(gpu::recomputed(slot)) * LEVELS)
    }

    /// Replaces the samples that are masked, or beyond the row: bytes by their spare level, and others by NaN.
    #[inline(always)]
    unsafe fn leave_out(&self, place: &Place<'_>, slots: &Slots) -> Slots {
        let (groups, mask) = (&self.program.adjusting.groups, &self.program.adjusting.mask);
        let row = mask.patch(gpu::recomputed(frame()), 0, place.y).address;
        // A bit for each sample. The slots of a pixel's channels have the same.
        let (mut counted, mut of_slot, mut known) = (0, 0, u32::MAX);
        for slot in stepping(0, SLOTS, 1) {
            let start = place.column * groups.group_pixels + pick(&groups.slot_pixels, slot);
            if start != known {
                (of_slot, known) = (0, start);
                for index in 0..RUN {
                    let x = start + index * groups.pixel_step;
                    let counts =
                        x < groups.width && (!mask.is_present() || gpu::load(row + u64::from(x), 1)[0] != 0);
                    of_slot |= u32::from(counts) << index;
                }
            }
            counted |= of_slot << (RUN * slot);
        }
        each(|slot, index| {
            let left_out = if OF_BYTES { self.spare_level(slot as u32) } else { f32::NAN.to_bits() };
            select_unpredictable(
                counted >> (RUN as usize * slot + index) & 1 == 1,
                slots[slot][index],
                left_out,
            )
        })
    }

    /// Adds the `gray(index)` of a run of pixels, if it has one.
    #[inline(always)]
    unsafe fn add(&mut self, gray: impl Fn(usize) -> (bool, f32)) {
        let (mut of_bytes, mut sum) = (0, bytemuck::cast::<_, i64>(self.found[0]));
        for index in 0..RUN as usize {
            let (is_counted, gray) = gray(index);
            let summand = select_unpredictable(is_counted, self.program.kind().summand(gray), 0);
            if OF_BYTES {
                of_bytes += summand
            } else {
                sum += i64::from(summand)
            }
            self.found[1][0] += u32::from(is_counted);
        }
        self.found[0] = bytemuck::cast(sum + i64::from(of_bytes as u32));
    }

    #[inline(always)]
    pub unsafe fn take(&mut self, place: &Place<'_>, mut slots: Slots) {
        let (program, wanted, value) =
            (self.program, self.sweep.wanted::<OF_BYTES>(), Program::<OF_BYTES>::value);
        let kind = program.kind();
        if !place.is_whole(0) || program.adjusting.mask.is_present() {
            slots = self.leave_out(place, &slots);
        }
        let is_color = OF_BYTES || kind.colors == Colors::Rgb;
        if wanted.sum && is_color {
            self.add(|pixel| {
                let rgb = Program::<OF_BYTES>::rgb(&slots, pixel);
                // A byte's summand is cut off anyway.
                let gray = if OF_BYTES { luma(rgb) } else { kind.gray(rgb) };
                (if OF_BYTES { slots[0][pixel] < LEVELS } else { is_finite(gray) }, gray)
            });
        }
        if wanted.counts {
            let (stage, counters) =
                (program.stage(self.sweep.pass().start, 0), self.counters(Seat::afresh()));
            program.for_each_toned(&mut slots, !OF_BYTES, |slot, samples| {
                let count = counters.counter_from(program.channel(slot) * LEVELS);
                for index in 0..RUN as usize {
                    let sample = value(samples[index]);
                    let level =
                        select_unpredictable(is_finite(sample), stage.level(sample), self.spare_level(slot));
                    count(if OF_BYTES { samples[index] } else { level });
                }
            });
        } else if wanted.extremes {
            program.for_each_toned(&mut slots, false, |slot, samples| {
                let [least, greatest] = &mut self.found[slot as usize];
                for sample in samples {
                    // The least and the greatest pass over NaN, which is what infinity times 0 is.
                    let finite = math::fma_f32(value(*sample), 0.0, value(*sample));
                    *least = f32::from_bits(*least).min(finite).to_bits();
                    *greatest = f32::from_bits(*greatest).max(finite).to_bits();
                }
            });
        } else if !is_color {
            program.for_each_toned(&mut slots, true, |_, samples| {
                self.add(|index| (is_finite(value(samples[index])), value(samples[index])));
            });
        }
    }
}

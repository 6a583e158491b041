//! A picture's steps in shared memory, and their use on a group.

use super::moves::each;
use super::seat::Seat;
use super::sweep::Sweep;
use super::{Slot, Slots};
use crate::abi::adjust::{Adjusting, RUN, SLOTS, STAGE_BYTES, Shared, equalizing_table_at};
use crate::abi::map::TypedPlane;
use crate::abi::{Packing, WARP};
use crate::backend::{gpu, math};
use crate::device::group::load_single;
use crate::device::lanes::pick;
use crate::device::scan::warp_sum;
use crate::device::{frame, stepping};
use crate::formula::adjust::{
    Chain, Kind, LEVELS, Stage, Step, is_measured, mixes, settled_byte, specialize_curve,
};
use crate::formula::depth::{Depth, Depths};
use crate::formula::functor::Value;

/// If `OF_BYTES`, runs of steps that do not mix are tables.
#[derive(Clone, Copy)]
pub struct Program<'a, const OF_BYTES: bool> {
    pub adjusting: &'a Adjusting,
}

#[inline(always)]
unsafe fn load_of_row(rows: &TypedPlane, index: u32) -> u64 {
    let row = rows.plane.row(frame(), 0);
    Depths::ALL.select_size(rows.depth, |bytes| {
        load_single(row + u64::from(index * bytes), Packing::samples(bytes, 1))
    })
}

/// Where the stage of a channel lies among all, in shared memory and in a picture's row.
#[inline(always)]
pub fn stage_at(step: u32, channel: u32) -> u32 {
    (step * SLOTS + channel) * STAGE_BYTES
}

#[inline(always)]
fn table_at(step: u32, channel: u32) -> u32 {
    gpu::shared_memory() + Shared::TABLES_AT + (step * SLOTS + channel) * LEVELS
}

impl<'a, const OF_BYTES: bool> Program<'a, OF_BYTES> {
    const BYTES: Depths = Depths::of(&[Depth::U8]);
    pub const SOURCES: Depths = if OF_BYTES { Self::BYTES } else { Depths::TONES.without(Self::BYTES) };

    /// The block reads its picture's steps, and returns the number of its sweeps. It waits for earlier kernels only if the steps
    /// are in memory.
    #[inline(always)]
    pub unsafe fn load(&self) -> u32 {
        let adjusting = self.adjusting;
        let (Adjusting { kind, step_rows, amount_rows, .. }, shared) = (adjusting, gpu::shared_memory());
        if step_rows.plane.is_present() || amount_rows.plane.is_present() {
            gpu::wait_for_earlier_kernels();
        }
        if gpu::thread() < WARP {
            let (index, slot) = (gpu::thread() / SLOTS, gpu::thread() % SLOTS);
            let mut number = adjusting.chain.step(index) as u64;
            let mut amount = if index < 4 {
                pick(&adjusting.amounts[0], index)
            } else {
                pick(&adjusting.amounts[1], index)
            };
            if index < adjusting.len && step_rows.plane.is_present() {
                number = load_of_row(step_rows, index);
            }
            if index < adjusting.len && amount_rows.plane.is_present() {
                let bits = load_of_row(amount_rows, index);
                amount = const { Depths::of(&[Depth::F32, Depth::F64]) }
                    .select(amount_rows.depth, |depth| f64::decode(bits, depth));
            }
            let step = kind.step(number, amount);
            let chain = Chain(warp_sum(if slot == 0 { Chain(0).with(index, step).0 } else { 0 }));
            gpu::store_shared(
                shared + stage_at(index, slot),
                STAGE_BYTES,
                bytemuck::cast(Stage::new(*kind, step, amount)),
            );
            if gpu::thread() == 0 {
                let sweeps = Sweep::list(chain, self.kind(), &adjusting.dst);
                gpu::store_shared(shared + Shared::CHAIN_AT, 8, [chain.0, sweeps, 0, 0]);
            }
        }
        gpu::barrier();
        gpu::load_shared(shared + Shared::CHAIN_AT + 4, 4)[0]
    }

    #[inline(always)]
    pub unsafe fn step(&self, index: u32) -> Step {
        Chain(gpu::load_shared(gpu::shared_memory() + Shared::CHAIN_AT, 4)[0]).step(index)
    }

    /// The block reads what earlier launches have measured, which is the steps `before` an index.
    #[inline(always)]
    pub unsafe fn load_measures(&self, before: u32) {
        let thread = Seat::afresh().thread;
        let (index, channel) = (thread / SLOTS, thread % SLOTS);
        if index < before && is_measured(self.step(index)) && channel < self.adjusting.toned_channels {
            let (at, row) = (stage_at(index, channel), self.measured_row());
            gpu::store_shared(
                gpu::shared_memory() + at,
                STAGE_BYTES,
                gpu::load(row + u64::from(at), STAGE_BYTES),
            );
        }
        gpu::barrier();
    }

    /// The compiler is told whether it is of bytes.
    #[inline(always)]
    pub unsafe fn kind(&self) -> Kind {
        let kind = self.adjusting.kind;
        core::hint::assert_unchecked(OF_BYTES || kind.depth != Depth::U8);
        if OF_BYTES { Kind { depth: Depth::U8, ..kind } } else { kind }
    }

    #[inline(always)]
    pub fn channel(&self, slot: u32) -> u32 {
        slot & self.adjusting.groups.channel_bits
    }

    #[inline(always)]
    pub fn is_toned(&self, slot: u32) -> bool {
        self.channel(slot) < self.adjusting.toned_channels
    }

    /// Calls `visit` with each slot that is not alpha. If that `is_long`, the slots take turns in one copy of its code.
    #[inline(always)]
    pub fn for_each_toned(&self, slots: &mut Slots, is_long: bool, mut visit: impl FnMut(u32, &mut Slot)) {
        if !is_long {
            for slot in 0..SLOTS {
                if self.is_toned(slot) {
                    visit(slot, &mut slots[slot as usize]);
                }
            }
            return;
        }
        for slot in stepping(0, gpu::recomputed(SLOTS), 1) {
            let [mut first, second, third, fourth] = *slots;
            if self.is_toned(slot) {
                visit(slot, &mut first);
            }
            *slots = [second, third, fourth, first];
        }
    }

    #[inline(always)]
    pub fn measured_row(&self) -> u64 {
        self.adjusting.measured.row(gpu::recomputed(frame()), 0)
    }

    #[inline(always)]
    pub fn equalizing_table(&self, step: u32, channel: u32) -> u64 {
        self.measured_row() + u64::from(equalizing_table_at(step, channel, self.adjusting.channels))
    }

    #[inline(always)]
    pub unsafe fn stage(&self, step: u32, channel: u32) -> Stage {
        bytemuck::cast(gpu::load_shared(gpu::shared_memory() + stage_at(step, channel), STAGE_BYTES))
    }

    /// What the step at an `index` makes of a `byte` of a channel.
    #[inline(always)]
    pub unsafe fn entry(&self, (index, step): (u32, Step), channel: u32, byte: u32) -> u32 {
        let equalized =
            |level: u32| gpu::load(self.equalizing_table(index, channel) + u64::from(level), 1)[0];
        let stage = self.stage(index, channel);
        settled_byte(stage.curve(self.kind(), step, math::to_f32(byte as i32), equalized))
    }

    /// The block makes the tables of some `steps` of bytes. A barrier must follow.
    #[inline(always)]
    pub unsafe fn make_tables(&self, steps: Chain) {
        let channels = if OF_BYTES { gpu::recomputed(self.adjusting.toned_channels) } else { 0 };
        for entry in Seat::afresh().block_share(channels * LEVELS) {
            let (channel, byte) = (entry / LEVELS, entry % LEVELS);
            let mut mapped = byte;
            for (index, step) in steps.steps() {
                mapped = if mixes(step) { byte } else { self.entry((index, step), channel, mapped) };
                gpu::store_shared(table_at(index, channel) + byte, 1, [mapped; 4]);
            }
        }
    }

    #[inline(always)]
    pub fn value(sample: u32) -> f32 {
        if OF_BYTES { math::to_f32(sample as i32) } else { f32::from_bits(sample) }
    }

    #[inline(always)]
    pub fn rgb(slots: &Slots, pixel: usize) -> [f32; 3] {
        [Self::value(slots[0][pixel]), Self::value(slots[1][pixel]), Self::value(slots[2][pixel])]
    }

    /// Runs some `steps` on samples as they were loaded. Those of bytes are fused.
    #[inline(always)]
    pub unsafe fn run(&self, steps: Chain, slots: &mut Slots) {
        let src = &self.adjusting.src;
        if Self::SOURCES.sized(2).contains(src.depth) {
            *slots = Self::SOURCES.sized(2).select(src.depth, |depth| {
                each(|slot, index| f32::decode(slots[slot][index].into(), depth).to_bits())
            });
        }
        // The steps' numbers are compared as words, which takes fewer instructions than to make a `Step` of each.
        let mut rest = steps;
        while rest.0 != 0 {
            let (index, number) = rest.take_first();
            let is = |step: Step| number == step as u32;
            match () {
                () if is(Step::Hue) => self.mix(index, Step::Hue, slots),
                () if is(Step::Saturation) => self.mix(index, Step::Saturation, slots),
                () if is(Step::Grayscale) => self.mix(index, Step::Grayscale, slots),
                () if OF_BYTES => self.look_up(index, slots),
                () => self.curve(index, steps.step(index), slots),
            }
            if Self::SOURCES.sized(2).contains(src.depth) {
                *slots = Self::SOURCES.sized(2).select(src.depth, |depth| {
                    each(|slot, index| {
                        Kind { depth, ..self.kind() }.settled(Self::value(slots[slot][index])).to_bits()
                    })
                });
            }
        }
    }

    #[inline(always)]
    unsafe fn curve(&self, index: u32, step: Step, slots: &mut Slots) {
        specialize_curve(
            step,
            #[inline(always)]
            |step| {
                self.for_each_toned(
                    slots,
                    matches!(step, Step::Gamma | Step::Posterize | Step::Autocontrast | Step::Equalize),
                    #[inline(always)]
                    |slot, samples| {
                        let (stage, table) = (
                            self.stage(index, self.channel(slot)),
                            self.equalizing_table(index, self.channel(slot)),
                        );
                        let equalized = |level| gpu::load(table + u64::from(level), 1)[0];
                        for sample in samples {
                            *sample =
                                stage.curve(self.kind(), step, Self::value(*sample), equalized).to_bits();
                        }
                    },
                );
            },
        );
    }

    #[inline(always)]
    unsafe fn look_up(&self, index: u32, slots: &mut Slots) {
        self.for_each_toned(slots, false, |slot, samples| {
            let table = table_at(index, self.channel(slot));
            samples.iter_mut().for_each(|sample| *sample = gpu::load_shared(table + *sample, 1)[0]);
        });
    }

    #[inline(always)]
    unsafe fn mix(&self, index: u32, step: Step, slots: &mut Slots) {
        let stage = self.stage(index, 0);
        for pixel in 0..RUN as usize {
            let mixed = stage.mix(self.kind(), step, Self::rgb(slots, pixel));
            for slot in 0..3 {
                slots[slot][pixel] = if OF_BYTES { settled_byte(mixed[slot]) } else { mixed[slot].to_bits() };
            }
        }
    }
}

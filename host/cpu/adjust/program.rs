//! A picture's steps, and their use on a run of pixels.

use std::array;

use bytemuck::{cast_slice, cast_slice_mut};
use cutone_kernels::abi::adjust::{STAGES_BYTES, equalizing_table_at};
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::adjust::{
    Chain, Kind, LEVELS, MOST_STEPS, Stage, Step, is_measured, mixes, specialize_curve, specialize_mixing,
};
use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::functor::Value;

use super::runs::{Level, RUN, Run};
use crate::cpu::look_up::apply_table;
use crate::cpu::vectors::vectorised;
use crate::job::Adjustment;
use crate::layout::PixelType;
use crate::runtime::Region;

const STEPS: usize = MOST_STEPS as usize;
pub type Table = [u8; LEVELS as usize];

#[derive(Clone)]
pub struct Program {
    pub kind: Kind,
    pub toned_channels: usize,
    pub chain: Chain,
    pub stages: [[Stage; MAX_CHANNELS]; STEPS],
    /// Those of the steps that equalise. Once bytes are [prepared](Self::prepared), those of each run of steps.
    pub tables: [[Table; MAX_CHANNELS]; STEPS],
}

fn pattern_in(rows: Region<'_>, picture: usize, index: usize) -> u64 {
    let bytes = rows.pixel_type.sample_bytes();
    rows.row::<u8>(picture, 0)[index * bytes..][..bytes]
        .iter()
        .rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

impl Program {
    /// With nothing measured yet.
    pub fn new(job: &Adjustment<'_>, picture: usize) -> Self {
        let (kind, mut chain) = (job.kind, Chain::default());
        let stages = array::from_fn(|index| {
            let (step_rows, amount_rows) =
                (job.step_rows.filter(|_| index < job.len), job.amount_rows.filter(|_| index < job.len));
            let number = step_rows
                .map_or(job.chain.step(index as u32) as u64, |rows| pattern_in(rows, picture, index));
            let amount = amount_rows.map_or(job.amounts[index], |rows| {
                f64::decode(pattern_in(rows, picture, index), rows.pixel_type.depth)
            });
            let step = kind.step(number, amount);
            chain = chain.with(index as u32, step);
            [Stage::new(kind, step, amount); _]
        });
        Self { kind, toned_channels: job.toned_channels, chain, stages, tables: [[[0; _]; _]; _] }
    }

    /// The channels of the steps that equalise, with the place of each one's table in a row of scratch.
    fn equalizing(&self, channels: usize) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
        let (steps, toned) =
            (self.chain.steps().filter(|&(_, step)| step == Step::Equalize), self.toned_channels);
        steps.flat_map(move |(index, _)| {
            (0..toned).map(move |channel| {
                (
                    index as usize,
                    channel,
                    equalizing_table_at(index, channel as u32, channels as u32) as usize,
                )
            })
        })
    }

    /// Leaves what has been measured in a `row` of scratch.
    pub fn keep(&self, job: &Adjustment<'_>, row: &mut [u8]) {
        row[..STAGES_BYTES as usize].copy_from_slice(cast_slice(&self.stages));
        for (index, channel, at) in self.equalizing(job.channels) {
            row[at..][..size_of::<Table>()].copy_from_slice(&self.tables[index][channel]);
        }
    }

    /// With what has been [kept](Self::keep) in a `row`, if any step needs that.
    pub fn measured(job: &Adjustment<'_>, picture: usize, row: &[u8]) -> Self {
        let mut program = Self::new(job, picture);
        if program.chain.steps().any(|(_, step)| is_measured(step)) {
            cast_slice_mut(&mut program.stages).copy_from_slice(&row[..STAGES_BYTES as usize]);
        }
        for (index, channel, at) in program.equalizing(job.channels) {
            program.tables[index][channel].copy_from_slice(&row[at..][..size_of::<Table>()]);
        }
        program
    }

    /// What the step at an `index` makes of each of some `bytes` of a channel.
    pub fn entries(&self, index: u32, channel: usize, mut bytes: Table) -> Table {
        self.curve(index, channel, &mut bytes);
        bytes
    }

    /// Ready to [`run`](Self::run), which for bytes means that their tables are made.
    pub fn prepared(mut self) -> Self {
        if self.kind.depth != Depth::U8 {
            return self;
        }
        for channel in 0..self.toned_channels {
            let mut table = identity();
            for (index, step) in self.chain.steps() {
                table = if mixes(step) { identity() } else { self.entries(index, channel, table) };
                self.tables[index as usize][channel] = table;
            }
        }
        Self { chain: self.chain.fused(), ..self }
    }

    pub fn run<L: Level>(&self, run: &mut Run<L>) {
        for (index, step) in self.chain.steps() {
            if mixes(step) {
                self.mix(index, step, run);
            }
            for (channel, samples) in run.channels[..self.toned_channels].iter_mut().enumerate() {
                let samples = &mut samples[..run.len];
                match (mixes(step), L::IS_BYTE) {
                    (true, _) => {}
                    (false, true) => look_up(&self.tables[index as usize][channel], cast_slice_mut(samples)),
                    (false, false) => self.curve(index, channel, samples),
                }
                if self.kind.depth.bytes() == 2 {
                    settle(self.kind, cast_slice_mut(samples));
                }
            }
        }
    }

    fn curve<L: Level>(&self, index: u32, channel: usize, samples: &mut [L]) {
        let (kind, stage, table) =
            (L::kind(self.kind), self.stages[index as usize][channel], &self.tables[index as usize][channel]);
        let equalized = |level: u32| table[usize::from(level as u8)].into();
        vectorised(
            #[inline(always)]
            || {
                specialize_curve(
                    self.chain.step(index),
                    #[inline(always)]
                    |step| {
                        for sample in samples.iter_mut() {
                            *sample = L::of(stage.curve(L::kind(kind), step, (*sample).into(), equalized));
                        }
                    },
                )
            },
        );
    }

    fn mix<L: Level>(
        &self,
        index: u32,
        step: Step,
        Run { channels: [red, green, blue, _], len, .. }: &mut Run<L>,
    ) {
        let (kind, stage, len) = (self.kind, self.stages[index as usize][0], RUN.min(*len));
        vectorised(
            #[inline(always)]
            move || {
                specialize_mixing(
                    step,
                    #[inline(always)]
                    |step| {
                        for x in 0..len.min(RUN) {
                            let [r, g, b] = stage.mix(
                                L::kind(kind),
                                step,
                                [red[x].into(), green[x].into(), blue[x].into()],
                            );
                            (red[x], green[x], blue[x]) = (L::of(r), L::of(g), L::of(b));
                        }
                    },
                )
            },
        );
    }
}

pub fn identity() -> Table {
    array::from_fn(|byte| byte as u8)
}

fn look_up(table: &Table, samples: &mut [u8]) {
    let before = &mut [0; RUN][..samples.len()];
    before.copy_from_slice(samples);
    apply_table(table, PixelType::BYTES, Depth::U8, before, samples);
}

fn settle(kind: Kind, samples: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            Depths::TONES.sized(2).select(
                kind.depth,
                #[inline(always)]
                |depth| {
                    samples.iter_mut().for_each(|sample| *sample = Kind { depth, ..kind }.settled(*sample))
                },
            )
        },
    );
}

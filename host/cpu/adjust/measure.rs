//! The passes over a picture that its steps need.

use std::array;
use std::ops::Range;

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::adjust::{Colors, LEVELS, Step, Wanted};
use cutone_kernels::formula::number::is_finite;
use cutone_kernels::formula::tone::Equalizer;

use super::WORK_PER_PIXEL;
use super::program::{Program, identity};
use super::runs::{Level, RUN, Run};
use crate::cpu::bands::rows_per_band;
use crate::cpu::threads;
use crate::cpu::vectors::vectorised;
use crate::job::Adjustment;
use crate::runtime::Region;

type Counts = [u32; LEVELS as usize];

struct Found {
    sum: i64,
    count: u32,
    extremes: [[f32; 2]; MAX_CHANNELS],
    counts: [Counts; MAX_CHANNELS],
}

impl Found {
    const NOTHING: Self = Self { sum: 0, count: 0, extremes: [[f32::MAX, f32::MIN]; _], counts: [[0; _]; _] };

    fn plus(self, other: Self) -> Self {
        let widest = |[a, b]: [f32; 2], [c, d]: [f32; 2]| [a.min(c), b.max(d)];
        Self {
            sum: self.sum + other.sum,
            count: self.count + other.count,
            extremes: array::from_fn(|channel| widest(self.extremes[channel], other.extremes[channel])),
            counts: array::from_fn(|channel| {
                array::from_fn(|level| self.counts[channel][level] + other.counts[channel][level])
            }),
        }
    }

    /// Takes in the pixels of a `run` that a `mask` selects, for the step at an `index`.
    #[inline(always)]
    fn take<L: Level>(
        &mut self,
        program: &Program,
        (index, wanted): (u32, Wanted),
        run: &Run<L>,
        mask: &[u8],
    ) {
        let (kind, len, [red, green, blue, _]) = (L::kind(program.kind), mask.len().min(RUN), &run.channels);
        let is_counted = |x: usize, value: f32| (mask[x] != 0) & (L::IS_BYTE || is_finite(value));
        if wanted.sum {
            let (mut sum, mut count, is_color) = (0, 0, L::IS_BYTE || kind.colors == Colors::Rgb);
            for x in 0..len {
                let gray = if is_color {
                    kind.gray([red[x].into(), green[x].into(), blue[x].into()])
                } else {
                    red[x].into()
                };
                sum += i64::from(if is_counted(x, gray) { kind.summand(gray) } else { 0 });
                count += u32::from(is_counted(x, gray));
            }
            (self.sum, self.count) = (self.sum + sum, self.count + count);
        }
        for (channel, samples) in run.channels[..program.toned_channels].iter().enumerate() {
            let (values, stage) =
                ((0..len).map(|x| (x, samples[x].into())), program.stages[index as usize][0]);
            if wanted.extremes {
                let counted = values.filter(|&(x, value)| is_counted(x, value));
                self.extremes[channel] = counted.fold(self.extremes[channel], |[low, high], (_, value)| {
                    [low.min(value), high.max(value)]
                });
            } else if wanted.counts {
                for (x, value) in values {
                    let level = if L::IS_BYTE {
                        bytemuck::bytes_of(&samples[x])[0]
                    } else {
                        stage.level(value) as u8
                    };
                    self.counts[channel][usize::from(level)] += u32::from(is_counted(x, value));
                }
            }
        }
    }
}

/// A pass over one picture.
struct Pass<'a> {
    job: &'a Adjustment<'a>,
    src: Region<'a>,
    picture: usize,
    /// The steps before it.
    earlier: Program,
    step: (u32, Wanted),
}

impl Pass<'_> {
    fn over<L: Level>(&self, rows: Range<usize>) -> Found {
        let (shape, middle) = (self.src.shape, rows.start.midpoint(rows.end));
        if rows.len() > rows_per_band(shape, WORK_PER_PIXEL * shape.width) {
            let (top, bottom) =
                threads::join(|| self.over::<L>(rows.start..middle), || self.over::<L>(middle..rows.end));
            return top.plus(bottom);
        }
        self.over_band::<L>(rows)
    }

    /// Its buffers stay off the stack of the recursion.
    #[inline(never)]
    fn over_band<L: Level>(&self, rows: Range<usize>) -> Found {
        let (mut found, mut run) = (Found::NOTHING, Run::<L>::new());
        for (y, x) in rows.flat_map(|y| (0..self.src.shape.width).step_by(RUN).map(move |x| (y, x))) {
            run.read(self.src, self.job.planes, (self.picture, y, x));
            self.earlier.run(&mut run);
            let mask = self.job.mask.map_or(&[1; RUN][..], |mask| &mask.row(self.picture, y)[x..]);
            vectorised(
                #[inline(always)]
                || found.take(&self.earlier, self.step, &run, &mask[..run.len]),
            );
        }
        found
    }
}

/// Leaves a picture's measures in its `row` of scratch.
pub fn all_passes<L: Level>(job: &Adjustment<'_>, src: Region<'_>, picture: usize, row: &mut [u8]) {
    let mut program = Program::new(job, picture);
    for steps in program.chain.passes(job.kind) {
        let earlier = Program { chain: program.chain.between(0..steps.start), ..program.clone() }.prepared();
        let wanted = program.chain.wanted(job.kind, &steps);
        let found =
            Pass { job, src, picture, earlier, step: (steps.start, wanted) }.over::<L>(0..src.shape.height);
        (0..job.toned_channels)
            .for_each(|channel| serve(&mut program, (steps.clone(), wanted), channel, &found));
    }
    program.keep(job, row);
}

/// Completes a channel's stages for the `steps` of a pass.
fn serve(program: &mut Program, (steps, wanted): (Range<u32>, Wanted), channel: usize, found: &Found) {
    let (kind, mut counts) = (program.kind, found.counts[channel]);
    for index in steps.clone() {
        let occupied = || (0u32..).zip(counts).filter(|&(_, count)| count > 0);
        let (total, [darkest, brightest]) =
            (counts.iter().sum(), [occupied().next(), occupied().last()].map(Option::unwrap_or_default));
        let stage = &mut program.stages[index as usize][channel];
        match program.chain.step(index) {
            Step::Contrast if wanted.sum && index == steps.start => {
                *stage = stage.with_mean(kind.mean(found.sum, found.count))
            }
            Step::Contrast => {
                let sum = occupied().map(|(byte, count)| i64::from(byte) * i64::from(count)).sum();
                *stage = stage.with_mean(kind.mean(sum, total));
            }
            Step::Autocontrast if wanted.extremes => {
                *stage = stage.with_extremes(found.extremes[channel][0], found.extremes[channel][1])
            }
            Step::Autocontrast => *stage = stage.with_extremes(darkest.0 as f32, brightest.0 as f32),
            Step::Equalize => {
                let (equalizer, mut below) =
                    (Equalizer { total, darkest: darkest.1, brightest: brightest.1 }, 0);
                for (level, entry) in (0..).zip(&mut program.tables[index as usize][channel]) {
                    (*entry, below) = (equalizer.pillow(level, below) as u8, below + counts[level as usize]);
                }
            }
            Step::None => continue,
            _ => {}
        }
        if index + 1 < steps.end {
            let before = std::mem::replace(&mut counts, [0; _]);
            for (byte, count) in program.entries(index, channel, identity()).into_iter().zip(before) {
                counts[usize::from(byte)] += count;
            }
        }
    }
}

//! A chain of tone steps.

use std::array;

use cutone_kernels::formula::adjust::{Chain, Colors, Kind, MOST_STEPS, Step, is_measured};
use cutone_kernels::formula::depth::{Depth, Depths};

use super::settings::Steps;
use super::{
    Adjust, Call, ChannelUse, DynOperand, Form, Given, MaskUse, Operand, Operation, Outline, Planar, Subject,
};
use crate::array::broadcast;
use crate::job::{Adjustment, Row, with_rows};
use crate::layout::PixelType;
use crate::pixel_type::is_float;
use crate::runtime::Scratch;
use crate::{Error, Result};

/// [`Stream::adjust`](crate::Stream::adjust), with a result of this `depth`. By default that is the source's, or `f32` where
/// integers are normalised.
pub fn adjust<'a>(settings: Adjust<'a>, depth: impl Into<Option<Depth>>) -> impl Operation {
    Adjusting { settings, depth: depth.into() }
}

struct Adjusting<'a> {
    settings: Adjust<'a>,
    depth: Option<Depth>,
}

fn kind(depth: Depth, toned_channels: usize) -> Kind {
    let colors = match toned_channels {
        1 => Colors::Gray,
        3 => Colors::Rgb,
        _ => Colors::Bands,
    };
    Kind { depth, colors }
}

/// The length of an operand's rows.
fn row_len(DynOperand(rows): DynOperand<'_>) -> usize {
    match rows {
        Given::Image(image) => image.0.shape.width,
        Given::Array(array) => array.strided.sizes.last().copied().unwrap_or(1),
        Given::Numbers(numbers) => numbers.len(),
    }
}

/// Checks a step, and its amount if the host has that.
fn check_step(kind: Kind, channels: usize, step: Step, amount: Option<f64>) -> Result<()> {
    match amount.and_then(|amount| Some((amount, kind.fault(step, amount)?))) {
        _ if !kind.takes(step) => Err(Error::StepNeedsColor { step, channels }),
        Some((amount, expected)) => Err(Error::InvalidAmount { step, amount, expected }),
        None => Ok(()),
    }
}

impl<'a> Adjusting<'a> {
    fn len(&self) -> usize {
        match self.settings.steps {
            Steps::Listed(steps) => steps.len(),
            Steps::PerPicture(rows) => row_len(rows),
        }
    }

    /// The steps of all pictures, or none.
    fn listed(&self) -> &[Step] {
        if let Steps::Listed(steps) = self.settings.steps { steps } else { &[] }
    }

    /// The steps and the amounts that are given for each picture.
    fn rows(&self) -> [Option<DynOperand<'a>>; 2] {
        let steps = if let Steps::PerPicture(rows) = self.settings.steps { Some(rows) } else { None };
        [steps, self.settings.amounts.image()]
    }

    /// From samples to the result.
    fn scaling(&self, source: Depth, result: Depth) -> Planar {
        let top = if is_float(result) { kind(source, 1).top() } else { 1.0 };
        let [mean, deviation] = self.settings.normal.unwrap_or([&[0.0], &[1.0]]);
        Planar::new().scale(&[1.0 / f64::from(top)]).normalize(mean, deviation)
    }

    fn result(&self, src: &Subject<'_>) -> Result<PixelType> {
        let (source, is_normalized) = (src.pixel_type.depth, self.settings.normal.is_some());
        let result =
            src.result_or(self.depth, if is_normalized && !is_float(source) { Depth::F32 } else { source });
        let own = if is_normalized && !is_float(source) { Depths::NONE } else { Depths::of(&[source]) };
        result.check_depth("result", Depths::FLOATS.without(Depths::WIDE).and(own))?;
        self.scaling(source, result.depth).lines(result.channels).map(|_| result)
    }
}

impl Operation for Adjusting<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        src.check_depth(Depths::TONES, "`stretch` takes any other type to those")?;
        let (len, toned, amounts) =
            (self.len(), src.toned_channels(self.settings.keep_alpha), &self.settings.amounts);
        let (kind, [step_rows, amount_rows]) = (kind(src.pixel_type.depth, toned), self.rows());
        Error::check_limit("steps", len as u128, MOST_STEPS.into())?;
        let given = amount_rows.map(row_len).or(amounts.listed().map(<[f64]>::len));
        Error::check_length(
            "amounts, one for each step",
            len,
            given.ok_or(Error::Unsupported { what: "giving amounts as bytes" })?,
        )?;
        for (index, &step) in self.listed().iter().enumerate() {
            check_step(kind, toned, step, amounts.listed().map(|amounts| amounts[index]))?;
        }

        let result = self.result(src)?;
        let mut outline = match step_rows.is_some() || self.listed().iter().copied().any(is_measured) {
            true => Outline::counting(src, result, Form::Image)?,
            false => Outline { mask_use: MaskUse::Counting, ..Outline::per_pixel(result) },
        };
        if kind.colors == Colors::Rgb {
            let bands = Kind { colors: Colors::Bands, ..kind };
            let are_apart = step_rows.is_none() && self.listed().iter().all(|&step| bands.takes(step));
            outline.channels = if are_apart { ChannelUse::ByNumbers } else { ChannelUse::Mixed };
        }
        let differ = self.settings.normal.is_some_and(|lists| lists.iter().any(|list| list.len() > 1));
        outline = outline.toning(src, toned).apart_if(differ);
        let depths = [Depths::ALL.without(Depths::FLOATS), Depths::of(&[Depth::F32, Depth::F64])];
        for (place, (name, rows)) in
            [("array of steps", step_rows), ("array of amounts", amount_rows)].into_iter().enumerate()
        {
            if let Some(rows) = rows.filter(|_| len > 0) {
                let numbers = PixelType::new(rows.pixel_type().depth, 1);
                numbers.check_depth(name, depths[place])?;
                outline.operands[place] = Some(Operand::new(name, rows, Form::Numbers(len), numbers));
            }
        }
        Ok(outline)
    }

    fn check_host_arrays(&self, src: &Subject<'_>) -> Result<()> {
        let [steps, amounts] = self.rows().map(|rows| match rows?.0 {
            Given::Array(array) => array.on_host_only(),
            _ => None,
        });
        let toned = src.toned_channels(self.settings.keep_alpha);
        let (kind, len, sizes) = (kind(src.pixel_type.depth, toned), self.len(), broadcast([steps, amounts]));
        for index in 0..if steps.or(amounts).is_some() { sizes.iter().product() } else { 0 } {
            let step = match steps.map(|steps| steps.value(&sizes, index)) {
                Some(number) => Step::from_number(number as i64 as u64)
                    .ok_or(Error::UnknownStep { number: number as i64 })?,
                None => self.listed().get(index % len).copied().unwrap_or(Step::None),
            };
            let listed = self.settings.amounts.listed().map(|amounts| amounts[index % len]);
            check_step(kind, toned, step, amounts.map(|amounts| amounts.value(&sizes, index)).or(listed))?;
        }
        Ok(())
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (pixels, planes, [step_rows, amount_rows, _]) =
            (call.pixel_type(), call.planes[0], call.operands);
        let channels = pixels.channels * planes;
        let toned_channels = call.all_toned_channels.saturating_sub(call.first_channel).min(channels);
        let lines = self.scaling(pixels.depth, call.result().depth).lines(call.all_channels)?;
        // A call may have nothing but alpha.
        let len = if toned_channels > 0 { self.len() } else { 0 };
        let amounts = self.settings.amounts.listed().unwrap_or_default();
        let whole = kind(pixels.depth, call.all_toned_channels.min(call.all_channels));
        // Colours come one at a time only if no step needs them together.
        let is_parted = whole.colors == Colors::Rgb && toned_channels < 3;
        let job = Adjustment {
            kind: if is_parted { Kind { colors: Colors::Bands, ..whole } } else { whole },
            channels,
            toned_channels,
            planes,
            len,
            chain: (0..len as u32)
                .zip(self.listed())
                .fold(Chain::default(), |chain, (index, &step)| chain.with(index, step)),
            amounts: array::from_fn(|index| amounts.get(index).copied().unwrap_or(0.0)),
            step_rows,
            amount_rows,
            mask: call.count_mask,
            lines: array::from_fn(|slot| lines[call.first_channel + slot % channels].numbers),
        };
        let (shape, Call { backend, mut target, .. }) = (call.shape(), call);
        let by_table = backend.gpu.filter(|_| job.is_one_table(target.dst.pixel_type.depth));
        let row = if by_table.is_some() { Row::table(pixels) } else { job.measured() };
        backend.with_threads_awake(shape, || {
            let scratch = &mut Scratch::of(backend.queue)?.buffers;
            with_rows(backend.queue, scratch, shape.frames / planes, [row], |pictures, [measured]| {
                let frames = pictures.start * planes..pictures.end * planes;
                let (target, job) = (target.frames(frames)?, job.serving(&pictures)?);
                match by_table {
                    Some(gpu) => gpu.adjust_by_table(target, &job, measured),
                    None => backend.adjust(target, &job, measured),
                }
            })
        })
    }
}

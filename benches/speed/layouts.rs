//! The cases of arrays: planar and interleaved batches, with and without masks.

use anyhow::Result;
use cutone::dynamic::{self, DynArray, Operation};
use cutone::{AutoRange, ChannelOrder, ClaheRule, ColorSpace, ContinuousClahe, Sample, Shape};

use crate::defaults::{CLAHE, UHD, ellipse};
use crate::pictures::Input;
use crate::workload::{Setup, Workload};

/// Pictures of three channels.
#[derive(Clone, Copy)]
pub struct Batch {
    shape: Shape,
    is_planar: bool,
    is_masked: bool,
}

pub const CROPS: Batch = Batch::of(Shape::new(224, 224).with_frames(64));
pub const TRAINING_BATCH: Batch = Batch::of(Shape::new(224, 224).with_frames(256));
pub const ICONS: Batch = Batch::of(Shape::new(32, 32).with_frames(4096));
pub const FRAME: Batch = Batch::of(UHD);

impl Batch {
    const fn of(shape: Shape) -> Self {
        Self { shape, is_planar: true, is_masked: false }
    }

    pub const fn interleaved(self) -> Self {
        Self { is_planar: false, ..self }
    }

    /// All channels of a picture share its mask.
    pub const fn masked(self) -> Self {
        Self { is_masked: true, ..self }
    }

    pub fn colors<'a>(self, s: &'a Setup<'a>, operation: impl Operation + 'a) -> Result<Workload<'a>> {
        self.workload(s, s.pictures.color(s.input, s.taller(self.shape)).as_flattened(), operation)
    }

    pub fn bytes<'a>(self, s: &'a Setup<'a>, operation: impl Operation + 'a) -> Result<Workload<'a>> {
        self.workload(s, &s.pictures.samples::<3>(s.input, s.taller(self.shape)), operation)
    }

    pub fn deep<'a>(self, s: &'a Setup<'a>, operation: impl Operation + 'a) -> Result<Workload<'a>> {
        self.workload(s, &s.pictures.deep_samples::<3>(s.input, s.taller(self.shape), 16), operation)
    }

    pub fn floats<'a>(self, s: &'a Setup<'a>, operation: impl Operation + 'a) -> Result<Workload<'a>> {
        self.workload(s, &s.pictures.float_samples::<3>(s.input, s.taller(self.shape)), operation)
    }

    /// A copy on the device, in this batch's layout, of `samples` that are interleaved.
    fn array<S: Sample>(self, s: &Setup<'_>, samples: &[S]) -> Result<DynArray<'static>> {
        let Shape { width, height, frames } = s.taller(self.shape);
        let interleaved = [frames, height, width, samples.len() / (frames * height * width)];
        let (axes, columns) = if self.is_planar { ([0, 3, 1, 2], 3) } else { ([0, 1, 2, 3], 2) };
        let src = DynArray::from_slice(samples, &interleaved)?.permute(&axes)?;
        let layout = if self.is_planar { "NCHW" } else { "NHWC" };
        let (left, mut wider) = (usize::from(s.input == Input::View), src.shape().to_vec());
        wider[columns] += left;
        let mut array =
            DynArray::zeros(s.stream, &wider, src.depth())?.slice(columns, left..left + width, 1)?;
        s.stream.apply_array_into(dynamic::copy(), &src.with_layout(layout)?, &mut array)?;
        Ok(array.with_layout(layout)?)
    }

    fn workload<'a, S: Sample>(
        self,
        s: &'a Setup<'a>,
        samples: &[S],
        operation: impl Operation + 'a,
    ) -> Result<Workload<'a>> {
        let inside = self.is_masked.then(|| ellipse(s.taller(self.shape)));
        let buffers = |_| -> Result<_> {
            let src = self.array(s, samples)?;
            let mask = inside.as_ref().map(|inside| self.array(s, inside)).transpose()?;
            Ok((s.stream.apply_array(&operation, &src)?, src, mask))
        };
        let mut slots = (0..s.slots(size_of_val(samples))).map(buffers).collect::<Result<Vec<_>>>()?;
        Ok(Workload::new(slots.len(), move |slot| match &mut slots[slot] {
            (dst, src, Some(mask)) => s.stream.apply_array_into((&operation).masked(&*mask), src, dst),
            (dst, src, None) => s.stream.apply_array_into(&operation, src, dst),
        }))
    }
}

pub fn clahe() -> impl Operation {
    dynamic::clahe(CLAHE, None)
}

pub fn clahe_through_lab() -> impl Operation {
    dynamic::clahe(ClaheRule::color(CLAHE.color_space(ColorSpace::Lab), ChannelOrder::Rgb), None)
}

pub fn clahe_over_own_range() -> impl Operation {
    dynamic::clahe(ClaheRule::continuous(ContinuousClahe::new(), AutoRange::new()), None)
}

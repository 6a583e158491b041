//! The statistics of each frame, and the mean of a batch.

use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::moments::RESULTS;

use super::{Call, Operation};
use crate::layout::{Layout, PixelType};
use crate::{Result, Shape};

/// [`Stream::statistics`](crate::Stream::statistics), with a result like [`Statistics::values`](crate::Statistics::values).
pub fn statistics() -> impl Operation {
    Measurement
}

/// [`Stream::mean_of_frames`](crate::Stream::mean_of_frames).
pub fn mean_of_frames() -> impl Operation {
    Averaging
}

struct Measurement;

impl Operation for Measurement {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, shape, .. } = call;
        call.check_depth(Depths::NUMBERS)?;
        let results = Shape { width: RESULTS, height: pixel_type.channels, ..shape };
        let (src, dst) = call.counted_into(results, PixelType::new(Depth::F64, 1))?;
        backend.measure(src, dst)
    }
}

struct Averaging;

impl Operation for Averaging {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, shape, .. } = call;
        call.check_depth(Depths::NUMBERS)?;
        let (src, dst) =
            call.reshaping(shape.with_frames(1), pixel_type.with_depth(Depth::F32), Layout::padded)?;
        backend.average(src, dst)
    }
}

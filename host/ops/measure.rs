//! The statistics of each frame, and the mean of a batch.

use cutone_kernels::formula::depth::Depth;

use super::Method;
use super::{Call, Form, Operation, Outline, Subject};
use crate::array::Role;
use crate::{Error, Result};

/// [`Stream::statistics`](crate::Stream::statistics), with a result like [`Statistics::values`](crate::Statistics::values).
pub fn statistics() -> impl Operation {
    Measurement
}

/// [`Stream::mean_of_frames`](crate::Stream::mean_of_frames).
pub fn mean_of_frames() -> impl Operation {
    MeanOfFrames
}

struct Measurement;

impl Operation for Measurement {
    fn method(&self, _: &Subject<'_>) -> Method<'_> {
        Method::Statistics
    }

    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        Outline::counting(src, src.pixel_type.with_depth(Depth::F64), Form::Statistics)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, (src, dst)) = (call.backend, call.into_counted());
        backend.measure(src, dst)
    }
}

struct MeanOfFrames;

impl Operation for MeanOfFrames {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        if src.axes(Role::Picture) == Some(0) {
            let reason = "a mean needs a batch, but the layout has no axis of pictures: try NHW".into();
            return Err(Error::InvalidAxes { reason });
        }
        Ok(Outline {
            form: Form::Mean,
            joins_pictures: true,
            ..Outline::per_pixel(src.pixel_type.with_depth(Depth::F32))
        })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, (src, dst)) = (call.backend, call.into_counted());
        backend.average(src.pixels, dst)
    }
}

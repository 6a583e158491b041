//! What operations accept. The traits are sealed, and only generic code needs to name them.

mod images;
mod operands;
mod samples;

#[cfg(feature = "image")]
pub use crate::api::interop::image::BufferPixel;
pub use images::{AsHostView, AsHostViewMut, AsView, AsViewMut, Download, MaybeMasked, MaybeMaskedMut};
pub(crate) use operands::Wanted;
pub use operands::{Operand, PerChannel, Reference, StretchRule, Term, ToneRange};
pub use samples::{
    Calibration, ColorPixel, Countable, HistRangeSample, Level, LookUp, SensorSample, TensorSample, Tone,
    ToneOutput, ToneSample,
};

pub(crate) mod sealed {
    pub trait Sealed {}
}

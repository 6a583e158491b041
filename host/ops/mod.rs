//! Each operation once, on pixel types that are values: its outline, then its steps on a back end.

mod adjust;
mod arithmetic;
mod backend;
mod bitwise;
mod call;
mod channels;
mod clahe;
mod color;
mod convert;
pub mod curves;
mod depths;
mod description;
mod divide;
mod equalize;
mod flat_field;
pub mod form;
mod histogram;
pub(crate) mod list;
mod look_up;
mod matching;
mod measure;
mod method;
mod operands;
mod operation;
mod otsu;
mod outline;
mod planar;
mod range;
mod settings;
mod stretch;
mod summary;
mod threshold;
mod transfer;

pub use backend::Backend;
pub use call::Call;
pub use clahe::{ClaheRule, ClaheVideo, SceneSettings};
pub use description::Description;
pub use form::Form;
pub use functions::*;
pub use histogram::{HistogramKind, LevelTable};
pub use look_up::ThroughTable;
pub use matching::{Distribution, Match};
pub use method::Method;
pub use operands::{DynOperand, DynView, DynViewMut, Given, Input, Operand, OperandChannels};
pub use operation::{Operation, Toning};
pub use outline::{ChannelUse, MaskUse, Outline, Reach, Subject, check_countable};
pub use planar::pictures_in;
pub use range::DynRange;
pub use settings::{
    Adjust, AutoRange, Clahe, ContinuousClahe, Divide, Equalize, EqualizeRule, EvenBins, Matching, Planar,
    check_bin_count, check_level_count, even_levels,
};
pub use stretch::Stretch;

/// The operations as [`dynamic`](crate::dynamic) shows them.
pub mod functions {
    pub use super::adjust::*;
    pub use super::arithmetic::*;
    pub use super::bitwise::*;
    pub use super::channels::*;
    pub use super::clahe::{Scene, apply_tiles, clahe, clahe_video, count_tiles, tile_tables};
    pub use super::color::*;
    pub use super::convert::*;
    pub use super::divide::*;
    pub use super::equalize::*;
    pub use super::flat_field::*;
    pub use super::histogram::{calc_hist, hist_even};
    pub use super::look_up::look_up_rows;
    pub use super::matching::{match_array, match_counts, match_histogram};
    pub use super::measure::*;
    pub use super::otsu::*;
    pub use super::planar::{from_planar, to_planar};
    pub use super::range::{percentiles, tone_range};
    pub use super::stretch::stretch;
    pub use super::threshold::*;
}

//! Each operation once, on pixel types that are values: its checks, then the steps of a back end.

mod arithmetic;
mod backend;
mod bitwise;
mod call;
mod channels;
mod clahe;
mod color;
mod convert;
mod depths;
mod description;
mod divide;
mod equalize;
mod flat_field;
pub mod form;
mod histogram;
mod list;
mod look_up;
mod matching;
mod measure;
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

pub use arithmetic::{absdiff, add, add_weighted, max, min, multiply, subtract, subtract_from_scalar};
pub use backend::Backend;
pub use bitwise::{bitwise_and, bitwise_not, bitwise_or, bitwise_xor, copy, fill};
pub use call::Call;
pub use channels::{merge, merge_arrays, pick_channels};
pub use clahe::{
    ClaheRule, ClaheVideo, Scene, SceneSettings, apply_tiles, clahe, clahe_video, count_tiles, tile_tables,
};
pub use color::convert_color;
pub use convert::convert_scale;
pub use depths::{ENTRY_DEPTHS, TONE_DEPTHS};
pub use description::Description;
pub use divide::{divide, divide_by_plane, divide_scalar_by};
pub use equalize::equalize;
pub use flat_field::flat_field;
pub use form::Form;
pub use histogram::{HistogramKind, LevelTable, calc_hist, hist_even};
pub use look_up::{ThroughTable, look_up_rows};
pub use matching::{Distribution, Match, match_array, match_counts, match_histogram};
pub use measure::{mean_of_frames, statistics};
pub use operands::{DynOperand, DynView, DynViewMut, Given, Input, Operand, OperandChannels};
pub use operation::Operation;
pub use otsu::{otsu_from_histogram, otsu_threshold};
pub use outline::{ChannelUse, MaskUse, Outline, Reach, Subject, check_countable};
pub use planar::{from_planar, pictures_in, to_planar};
pub use range::{DynRange, percentiles, tone_range};
pub use settings::{
    AutoRange, Clahe, ContinuousClahe, Divide, Equalize, EqualizeRule, EvenBins, Matching, Planar,
    check_bin_count, check_level_count, even_levels,
};
pub use stretch::stretch;
pub use threshold::threshold;

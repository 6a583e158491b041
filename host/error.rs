//! Everything that can go wrong.

use cutone_kernels::formula::adjust::Step;
use cutone_kernels::formula::depth::Depth;

use crate::geometry::{Origin, Rect, Shape};

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. A call that refuses its arguments has written nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what the fields hold")]
pub enum Error {
    /// A GPU was asked of a build with neither `cuda` nor `cuda-dynamic`.
    #[error(
        "this build has no GPU support: turn on cutone's `cuda` feature or `cuda-dynamic`, or use Device::cpu()"
    )]
    CudaNotBuilt,

    /// The driver cannot be loaded, or shows no usable GPU.
    #[error(
        "no usable NVIDIA GPU ({reason}): check that `nvidia-smi` lists one and that CUDA_VISIBLE_DEVICES \
         does not hide it, or use Device::cpu()"
    )]
    #[non_exhaustive]
    NoGpu { reason: String },

    /// The ordinal is past the last GPU.
    #[error("there is no GPU {ordinal}: the driver shows {count}, so choose an ordinal below {count}")]
    #[non_exhaustive]
    NoSuchGpu { ordinal: usize, count: usize },

    /// The driver predates the calls that the library makes. Versions are (major, minor).
    #[error(
        "the driver is too old: it supports CUDA {}.{} and cutone needs {}.{}, so update the NVIDIA driver",
        found.0, found.1, needed.0, needed.1
    )]
    #[non_exhaustive]
    DriverTooOld { found: (u32, u32), needed: (u32, u32) },

    /// The GPU predates the kernels' instruction set. Compute capabilities are (major, minor).
    #[error(
        "{name} has compute capability {}.{} and cutone needs {}.{}: choose a newer GPU, or use Device::cpu()",
        found.0, found.1, needed.0, needed.1
    )]
    #[non_exhaustive]
    GpuTooOld { name: String, found: (u32, u32), needed: (u32, u32) },

    /// A driver call failed. `code` is its `CUresult`.
    #[error("{call} failed with CUDA error {code}: {description}")]
    #[non_exhaustive]
    Driver { call: &'static str, code: u32, description: String },

    /// Earlier work, perhaps another library's, broke the GPU's context for good.
    #[error(
        "the GPU has faulted with CUDA error {code} ({description}): restart the process to use it again"
    )]
    #[non_exhaustive]
    DeviceFault { code: u32, description: String },

    /// An allocation failed. The device remains usable.
    #[error(
        "out of memory: {bytes} more bytes do not fit; drop images, call Device::trim() or use smaller batches"
    )]
    #[non_exhaustive]
    OutOfMemory { bytes: usize },

    /// Memory ran out for CLAHE with settings whose tables take 1 MiB a frame or more. The device remains usable.
    #[error(
        "the tables of a {}x{} grid with {bins} bins need {bytes} bytes, which do not fit in memory: \
         use fewer tiles or fewer bits (or bins)",
        grid.0, grid.1
    )]
    #[non_exhaustive]
    TablesTooLarge { grid: (usize, usize), bins: usize, bytes: usize },

    /// The call cannot be part of a CUDA graph.
    #[error(
        "{action} is not possible while a stream is being captured: capture only `_into` and `_in_place` \
         calls, on operands that other streams have finished with"
    )]
    #[non_exhaustive]
    Capturing { action: &'static str },

    /// A width, height or frame count is zero.
    #[error("an image of {shape} is empty: it needs at least one column, row and frame")]
    #[non_exhaustive]
    EmptyImage { shape: Shape },

    /// A size is past one of the library's limits.
    #[error("too many {what}: {value}, where the limit is {limit}")]
    #[non_exhaustive]
    TooLarge { what: &'static str, value: u128, limit: u64 },

    /// A rectangle reaches outside its image.
    #[error("the rectangle {rect} is not inside an image of {shape}")]
    #[non_exhaustive]
    RectOutOfBounds { rect: Rect, shape: Shape },

    /// A range of frames reaches outside its batch.
    #[error("frames {start}..{end} are not inside a batch of {frames}")]
    #[non_exhaustive]
    FramesOutOfBounds { start: usize, end: usize, frames: usize },

    /// A patch reaches outside its scene.
    #[error("a patch of {patch} at {origin} is not inside a scene of {scene}")]
    #[non_exhaustive]
    PatchOutOfBounds { patch: Shape, origin: Origin, scene: Shape },

    /// Two sets of tile counts or tables were made for different scenes or settings.
    #[error("the {operand} are for {found}, but must be for {expected}")]
    #[non_exhaustive]
    SettingsMismatch { operand: &'static str, expected: String, found: String },

    /// Two operands do not fit together.
    #[error("the {operand} is {found}, but must be {expected}")]
    #[non_exhaustive]
    ShapeMismatch { operand: &'static str, expected: Shape, found: Shape },

    /// An image whose pixel type is known only at run time has another one than the operation needs.
    #[error("the {operand} has pixels of {found}, but must have {expected}")]
    #[non_exhaustive]
    TypeMismatch { operand: &'static str, expected: String, found: String },

    /// An operand lives on another device than the stream.
    #[error("the {operand} is on {found}, but the stream is on {expected}")]
    #[non_exhaustive]
    DeviceMismatch { operand: &'static str, expected: String, found: String },

    /// A slice, table or list has the wrong length.
    #[error("wrong number of {what}: expected {expected}, found {found}")]
    #[non_exhaustive]
    LengthMismatch { what: &'static str, expected: usize, found: usize },

    /// A histogram has other bins than the operation needs. Each list has a number per channel.
    #[error("the histogram's channels have {found:?} bins, but must have {expected:?}")]
    #[non_exhaustive]
    BinsMismatch { expected: Vec<usize>, found: Vec<usize> },

    /// An address, pitch or stride cannot describe an image.
    #[error("invalid memory layout: {reason}")]
    #[non_exhaustive]
    InvalidLayout { reason: String },

    /// An array's layout is malformed, does not fit its shape or the operation, or is needed and absent.
    #[error("{reason}")]
    #[non_exhaustive]
    InvalidAxes { reason: String },

    /// An array does not fit the source.
    #[error("the {operand} has the shape {found:?}, but must have {expected}")]
    #[non_exhaustive]
    ArrayShapeMismatch { operand: &'static str, expected: String, found: Vec<usize> },

    /// An array cannot take the result.
    #[error("the destination cannot be written, because {reason}")]
    #[non_exhaustive]
    InvalidDestination { reason: String },

    /// A CLAHE grid is empty or too fine.
    #[error("a grid of {across}x{down} tiles is invalid: each side needs 1 to 4096")]
    #[non_exhaustive]
    InvalidGrid { across: usize, down: usize },

    /// A CLAHE clip limit is NaN.
    #[error("the clip limit is {clip_limit}: it must be a number, and 0 turns clipping off")]
    #[non_exhaustive]
    InvalidClipLimit { clip_limit: f64 },

    /// The bits that CLAHE or a table is to use do not lie inside the sample.
    #[error(
        "{bits} bits at a shift of {shift} are invalid: at least one is needed, within the sample's {width}"
    )]
    #[non_exhaustive]
    InvalidBits { bits: u32, shift: u32, width: u32 },

    /// A channel has no bins or too many.
    #[error("{bins} bins are invalid: a channel needs 1 to 65536")]
    #[non_exhaustive]
    InvalidBinCount { bins: usize },

    /// A channel has too few levels or too many.
    #[error("{levels} levels are invalid: a channel needs 2 to 65537, which bound 1 to 65536 bins")]
    #[non_exhaustive]
    InvalidLevelCount { levels: usize },

    /// An image or a histogram has no channels or too many.
    #[error("{channels} channels are invalid: an image has 1 to 4, and an array 1 or more")]
    #[non_exhaustive]
    InvalidChannelCount { channels: usize },

    /// A number that stands for a sample is not one of its depth.
    #[error("{value} is not a value of {depth}")]
    #[non_exhaustive]
    InvalidSample { value: f64, depth: Depth },

    /// A range holds no value.
    #[error("the range {lower}..{upper} is empty")]
    #[non_exhaustive]
    EmptyRange { lower: i32, upper: i32 },

    /// A tone range that is given as numbers cannot be stretched.
    #[error("the tone range from {low} to {high} is invalid: it must increase, by a finite width")]
    #[non_exhaustive]
    InvalidToneRange { low: f32, high: f32 },

    /// A channel is picked that the source lacks.
    #[error("there is no channel {channel}: the source has {channels}, counted from 0")]
    #[non_exhaustive]
    NoSuchChannel { channel: usize, channels: usize },

    /// A number among the settings is outside what it can be.
    #[error("the {setting} is {value}, but must be {expected}")]
    #[non_exhaustive]
    InvalidSetting { setting: &'static str, value: f64, expected: &'static str },

    /// An array of steps holds a number that is no step's.
    #[error("{number} is not the number of a step")]
    #[non_exhaustive]
    UnknownStep { number: i64 },

    /// A step's amount is outside what it can be.
    #[error(
        "the amount of `{step}` is {amount}{}, but must be {expected}",
        if amount.is_nan() { " or missing" } else { "" }
    )]
    #[non_exhaustive]
    InvalidAmount { step: Step, amount: f64, expected: &'static str },

    /// A step needs each pixel's gray, which only one or three channels have.
    #[error(
        "`{step}` needs gray or RGB, but the source has {channels} channels: if the last is alpha, set `keep_alpha`"
    )]
    #[non_exhaustive]
    StepNeedsColor { step: Step, channels: usize },

    /// A level is NaN.
    #[error("level {index} of channel {channel} is NaN")]
    #[non_exhaustive]
    NanLevel { channel: usize, index: usize },

    /// A level is below the one before it.
    #[error("levels must not decrease, but level {index} of channel {channel} is {level}, after {previous}")]
    #[non_exhaustive]
    DecreasingLevels { channel: usize, index: usize, level: f64, previous: f64 },

    /// A percentile is NaN or outside 0 to 100.
    #[error("percentile {percent} is outside 0 to 100")]
    #[non_exhaustive]
    InvalidPercentile { percent: f64 },

    /// A percentile is below the one before it.
    #[error("percentiles are out of order: {percent} follows {previous}")]
    #[non_exhaustive]
    DecreasingPercentiles { percent: f64, previous: f64 },

    /// The arguments are each valid, but the library cannot do this with them.
    #[error("{what} is not supported")]
    #[non_exhaustive]
    Unsupported { what: &'static str },
}

impl Error {
    /// For the bindings: whether a GPU is missing, has failed, or cannot do this now.
    #[doc(hidden)]
    pub fn __is_of_device(&self) -> bool {
        use Error::*;
        matches!(
            self,
            NoGpu { .. }
                | NoSuchGpu { .. }
                | DriverTooOld { .. }
                | GpuTooOld { .. }
                | Driver { .. }
                | DeviceFault { .. }
                | Capturing { .. }
        )
    }

    pub(crate) fn check_limit(what: &'static str, value: u128, limit: u64) -> Result<()> {
        if value <= limit.into() { Ok(()) } else { Err(Self::TooLarge { what, value, limit }) }
    }

    pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if found == expected { Ok(()) } else { Err(Self::LengthMismatch { what, expected, found }) }
    }

    pub(crate) fn check_shape(operand: &'static str, expected: Shape, found: Shape) -> Result<()> {
        if found == expected { Ok(()) } else { Err(Self::ShapeMismatch { operand, expected, found }) }
    }
}

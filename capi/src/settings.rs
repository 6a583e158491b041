//! Reading C's enums and settings, and those that several operations share.

use std::mem::MaybeUninit;

use bytemuck::{Contiguous, Zeroable};
use cutone::dynamic::DynRange;
use cutone::{AutoRange, ChannelOrder, ColorSpace};

use crate::array::{Operand, cutone_numbers, cutone_operand, listed};
use crate::status::{Result, invalid};
use crate::stream::cutone_stream;

/// C may put any number into an enum.
pub fn chosen<E: Contiguous<Int = u32>>(name: &str, given: MaybeUninit<E>) -> Result<E> {
    // SAFETY: C has written the number, which `Contiguous` says is a `u32`.
    let number = unsafe { given.as_ptr().cast::<u32>().read() };
    E::from_integer(number)
        .map_or_else(|| invalid(format!("`{name}` is {number}, but must be at most {}", E::MAX_VALUE)), Ok)
}

/// Settings of an older release lack the later members, which are then zero. Those of a newer one must not use its own. So a
/// new member must start beyond the earlier `sizeof`, not in the padding at its end.
///
/// # Safety
/// The pointer is null, or to a struct that starts with its size and is a valid `T` as far as it goes.
pub unsafe fn read<T: Zeroable>(given: *const T) -> Result<T> {
    let mut settings = T::zeroed();
    if given.is_null() {
        return Ok(settings);
    }
    // SAFETY: the caller's contract.
    let size = unsafe { given.cast::<usize>().read() };
    // The size of a pointer is the usual slip, and would drop every setting.
    if !(2 * size_of::<usize>()..=4096).contains(&size) || !size.is_multiple_of(align_of::<T>()) {
        return invalid(format!("the `size` of the settings is {size}, but must be their `sizeof`"));
    }
    let known = size.min(size_of::<T>());
    // SAFETY: the same, and both structs have at least the `known` bytes.
    let unknown = unsafe {
        given.cast::<u8>().copy_to_nonoverlapping((&raw mut settings).cast(), known);
        listed("settings", given.cast::<u8>().add(known), size - known)?
    };
    match unknown.iter().all(|&byte| byte == 0) {
        true => Ok(settings),
        false => invalid("the settings use a member that this release of cutone lacks".to_owned()),
    }
}

/// Whether the last of two or four channels is alpha, which is neither counted nor enhanced.
#[derive(Clone, Copy, Contiguous)]
#[repr(u32)]
pub enum cutone_alpha {
    /// Only four channels of bytes have alpha, unless they are a volume's.
    CUTONE_ALPHA_BY_TYPE,
    CUTONE_ALPHA_LAST,
    CUTONE_ALPHA_NONE,
}

pub fn with_alpha<S>(
    settings: S,
    alpha: MaybeUninit<cutone_alpha>,
    keep_alpha: fn(S, bool) -> S,
) -> Result<S> {
    Ok(match chosen("alpha", alpha)? {
        cutone_alpha::CUTONE_ALPHA_BY_TYPE => settings,
        cutone_alpha::CUTONE_ALPHA_LAST => keep_alpha(settings, true),
        cutone_alpha::CUTONE_ALPHA_NONE => keep_alpha(settings, false),
    })
}

/// What CLAHE enhances: each channel alone, or the lightness of three in some order.
#[derive(Clone, Copy, Contiguous)]
#[repr(u32)]
pub enum cutone_color {
    CUTONE_EACH_CHANNEL,
    CUTONE_LAB_OF_RGB,
    CUTONE_LAB_OF_BGR,
    CUTONE_YCRCB_OF_RGB,
    CUTONE_YCRCB_OF_BGR,
}

pub fn color(given: MaybeUninit<cutone_color>) -> Result<Option<(ColorSpace, ChannelOrder)>> {
    use cutone_color::*;
    Ok(match chosen("color", given)? {
        CUTONE_EACH_CHANNEL => None,
        CUTONE_LAB_OF_RGB => Some((ColorSpace::Lab, ChannelOrder::Rgb)),
        CUTONE_LAB_OF_BGR => Some((ColorSpace::Lab, ChannelOrder::Bgr)),
        CUTONE_YCRCB_OF_RGB => Some((ColorSpace::YCrCb, ChannelOrder::Rgb)),
        CUTONE_YCRCB_OF_BGR => Some((ColorSpace::YCrCb, ChannelOrder::Bgr)),
    })
}

/// The values that stand for black and white. By default a stretch takes the extremes, and CLAHE leaves outliers out.
///
/// Like all settings it starts with its `sizeof`, so that it can grow, and every other member is 0 by default.
#[derive(Zeroable)]
#[repr(C)]
pub struct cutone_range {
    size: usize,
    /// Two numbers, or a result of `cutone_tone_range`. Without them, the members below find the range.
    ends: cutone_operand,
    /// A low and a high percentile, for all channels or for each in turn.
    percents: cutone_numbers,
    joint_channels: bool,
    joint_frames: bool,
    /// Which channels are counted. An operation's own `alpha` overrules it.
    alpha: MaybeUninit<cutone_alpha>,
}

impl cutone_range {
    pub(crate) fn automatic(&self) -> Result<AutoRange> {
        let range = match self.percents.get("percents")?.as_chunks() {
            ([], []) => AutoRange::new(),
            (&[[low, high]], []) => AutoRange::new().percentiles(low, high),
            (pairs, []) => AutoRange::new()
                .channel_percentiles(&pairs.iter().map(|&pair| pair.into()).collect::<Vec<_>>()),
            _ => return invalid("`percents` must be pairs".to_owned()),
        };
        with_alpha(
            range.joint_channels(self.joint_channels).joint_frames(self.joint_frames),
            self.alpha,
            AutoRange::keep_alpha,
        )
    }

    pub(crate) fn ends(&self, stream: &cutone_stream) -> Result<Operand<'_>> {
        self.ends.borrow("ends", stream)
    }

    /// With its [`ends`](Self::ends).
    pub(crate) fn over<'a>(&self, ends: &'a Operand<'_>) -> Result<DynRange<'a>> {
        match *ends {
            Operand::Array(ref array) => Ok(array.into()),
            Operand::Numbers([]) => Ok(self.automatic()?.into()),
            Operand::Numbers(&[low, high]) => Ok([low, high].into()),
            Operand::Numbers(numbers) => {
                invalid(format!("`ends` must be two numbers, not {}", numbers.len()))
            }
        }
    }
}

//! Sample types as values, alone and in sets.

use core::fmt;

/// The type of a pixel's channels, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u8)]
pub enum Depth {
    /// `u8`.
    U8,
    /// `i8`.
    I8,
    /// `u16`.
    U16,
    /// `i16`.
    I16,
    /// `i32`.
    I32,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `f16`. Only the planes of a tensor have it, and no other operation takes it.
    F16,
}

impl Depth {
    /// The size of a sample.
    #[inline(always)]
    pub const fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

/// The name of the Rust type.
impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::U8 => "u8",
            Self::I8 => "i8",
            Self::U16 => "u16",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::F16 => "f16",
        })
    }
}

/// Evaluates `$body` with `$number` as the type of a [`Depth`] among [`Depths::NUMBERS`].
#[macro_export]
macro_rules! with_number {
    ($depth:expr, |$number:ident| $body:expr) => {
        $crate::with_number!($depth, $number, $body; U8 u8, I8 i8, U16 u16, I16 i16, I32 i32, F32 f32, F64 f64)
    };
    ($depth:expr, $number:ident, $body:expr; $($variant:ident $type:ty),*) => {
        match $depth {
            $($crate::formula::depth::Depth::$variant => {
                type $number = $type;
                $body
            })*
            _ => unreachable!("operations refuse the other depths"),
        }
    };
}

/// The depths that an operation or a kernel takes. Each is named, so that a new depth joins no set by accident.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Depths(u8);

impl Depths {
    const IN_ORDER: [Depth; 8] =
        [Depth::U8, Depth::I8, Depth::U16, Depth::I16, Depth::I32, Depth::F32, Depth::F64, Depth::F16];

    pub const NONE: Self = Self(0);
    /// The seven that are a [`Number`](super::number::Number). Sizes and branches below are for subsets of these.
    pub const NUMBERS: Self = Self::of(Self::IN_ORDER.split_at(7).0);

    pub const fn of(members: &[Depth]) -> Self {
        match members {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    #[inline(always)]
    pub const fn contains(self, depth: Depth) -> bool {
        self.0 & 1 << depth as u8 != 0
    }

    #[inline(always)]
    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The size of the widest member's samples, or 0.
    pub const fn most_bytes(self) -> u32 {
        if self.is_empty() { 0 } else { Self::IN_ORDER[self.0.ilog2() as usize].bytes() as u32 }
    }

    /// Calls `work` with `depth`, which is a member, from a separate branch for each member. Where the set is a
    /// constant, so is the depth in each branch, and a set of one needs no branch.
    #[inline(always)]
    pub fn select<R>(self, depth: Depth, mut work: impl FnMut(Depth) -> R) -> R {
        macro_rules! branches {
            ($($member:ident),*) => {$(
                let is_last = self.0 >> Depth::$member as u8 <= 1;
                if self.contains(Depth::$member) && (is_last || depth == Depth::$member) {
                    return work(Depth::$member);
                }
            )*};
        }
        branches!(U8, I8, U16, I16, I32, F32);
        work(Depth::F64)
    }

    /// Like [`select`](Self::select), with a branch for each size of sample.
    #[inline(always)]
    pub fn select_size<R>(self, depth: Depth, mut work: impl FnMut(u32) -> R) -> R {
        macro_rules! branches {
            ($($bytes:literal: $first:ident $second:ident),*) => {$(
                let is_last = self.0 >> Depth::$second as u8 <= 1;
                let is_member = self.contains(Depth::$first) || self.contains(Depth::$second);
                if is_member && (is_last || depth as u8 <= Depth::$second as u8) {
                    return work($bytes);
                }
            )*};
        }
        branches!(1: U8 I8, 2: U16 I16, 4: I32 F32);
        work(8)
    }
}

/// As in "u8, u16 or f32".
impl fmt::Display for Depths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members = Self::IN_ORDER.into_iter().filter(|&depth| self.contains(depth));
        members
            .zip((0..self.len()).rev())
            .try_for_each(|(depth, later)| write!(f, "{depth}{}", ["", " or ", ", "][later.min(2) as usize]))
    }
}

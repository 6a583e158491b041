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
    /// `f16`.
    F16,
    /// `bf16`.
    BF16,
    /// `u32`.
    U32,
    /// `i64`.
    I64,
}

impl Depth {
    /// The size of a sample.
    #[inline(always)]
    pub const fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::BF16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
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
            Self::BF16 => "bf16",
            Self::U32 => "u32",
            Self::I64 => "i64",
        })
    }
}

/// Evaluates `$body` with `$number` as the [`Number`](crate::formula::number::Number) of a [`Depth`].
#[macro_export]
macro_rules! with_number {
    ($depth:expr, |$number:ident| $body:expr) => {
        $crate::with_number!(
            $depth, $number, $body;
            U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64, F32 f32, F64 f64,
            F16 $crate::formula::halves::F16, BF16 $crate::formula::halves::BF16
        )
    };
    ($depth:expr, $number:ident, $body:expr; $($variant:ident $type:ty),*) => {
        match $depth {
            $($crate::formula::depth::Depth::$variant => {
                type $number = $type;
                $body
            })*
            #[allow(unreachable_patterns, reason = "only other crates must allow for more depths")]
            _ => unreachable!("every depth has a number"),
        }
    };
}

/// The depths that an operation or a kernel takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Depths(u16);

impl Depths {
    const IN_ORDER: [Depth; 11] = {
        use Depth::*;
        [U8, I8, U16, I16, U32, I32, I64, F16, BF16, F32, F64]
    };
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self::of(&Self::IN_ORDER);
    /// The integers with few enough values to count each one.
    pub const COUNTABLE: Self = Self::of(&[Depth::U8, Depth::I8, Depth::U16, Depth::I16]);
    pub const UNSIGNED: Self = Self::of(&[Depth::U8, Depth::U16, Depth::U32]);
    pub const HALVES: Self = Self::of(&[Depth::F16, Depth::BF16]);
    pub const FLOATS: Self = Self::HALVES.and(Self::of(&[Depth::F32, Depth::F64]));
    /// Those with values that an `f32` cannot hold.
    pub const WIDE: Self = Self::of(&[Depth::U32, Depth::I32, Depth::I64, Depth::F64]);
    pub const NARROW: Self = Self::ALL.without(Self::WIDE);
    /// Those that run from black at 0 to white at their top.
    pub const TONES: Self = Self::FLOATS.and(Self::of(&[Depth::U8, Depth::U16]));

    pub const fn of(members: &[Depth]) -> Self {
        match members {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    /// Those whose samples have so many `bytes`.
    pub const fn of_size(bytes: usize) -> Self {
        let (mut set, mut index) = (Self::NONE, 0);
        while index < Self::IN_ORDER.len() {
            if Self::IN_ORDER[index].bytes() == bytes {
                set = set.and(Self::of(&[Self::IN_ORDER[index]]));
            }
            index += 1;
        }
        set
    }

    #[inline(always)]
    pub const fn and(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    #[inline(always)]
    pub const fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    #[inline(always)]
    pub const fn contains(self, depth: Depth) -> bool {
        self.0 >> depth as u8 & 1 != 0
    }

    #[inline(always)]
    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The members whose samples have so many `bytes`.
    #[inline(always)]
    pub const fn sized(self, bytes: u32) -> Self {
        let sized = match bytes {
            1 => const { Self::of_size(1) },
            2 => const { Self::of_size(2) },
            4 => const { Self::of_size(4) },
            _ => const { Self::of_size(8) },
        };
        Self(self.0 & sized.0)
    }

    /// The size of the widest member's samples, or 0.
    pub const fn most_bytes(self) -> u32 {
        let mut bytes = 8;
        while bytes > 0 && self.0 & Self::of_size(bytes).0 == 0 {
            bytes /= 2;
        }
        bytes as u32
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
        branches!(U8, I8, U16, I16, I32, F32, F64, F16, BF16, U32);
        work(Depth::I64)
    }

    /// Like [`select`](Self::select), with a branch for each size of sample.
    #[inline(always)]
    pub fn select_size<R>(self, depth: Depth, mut work: impl FnMut(u32) -> R) -> R {
        let mut rest = self;
        macro_rules! branches {
            ($($bytes:literal),*) => {$(
                let sized = const { Self::of_size($bytes) };
                let is_member = rest.0 & sized.0 != 0;
                rest = rest.without(sized);
                if is_member && (rest.is_empty() || sized.contains(depth)) {
                    return work($bytes);
                }
            )*};
        }
        branches!(1, 2, 4);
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

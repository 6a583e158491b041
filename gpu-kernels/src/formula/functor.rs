//! A per-pixel operation, as the CPU's loop and the GPU's both take it.

use bytemuck::Pod;

use super::MAX_CHANNELS;
use super::depth::Depth;
use super::number::Number;
use crate::backend::select::pick;
use crate::with_number;

/// Computes a sample from those at the same place in `N` images. The loops see to everything else: depths,
/// alignment, channels, masks and frames.
///
/// A functor holds its settings and is passed to the kernel as it is, so it is `repr(C)`.
pub trait Functor<const N: usize>: Copy + Send + Sync + 'static {
    type Value: Value;
    /// What is worked out once for a channel of a frame. It is made of whole words, without padding.
    type Constants: Copy;
    /// Whether looking the result up is faster, where there is one 8-bit input.
    const IS_COSTLY: bool = false;
    /// Whether it has a [`search`](Self::search).
    const SEARCHES: bool = false;

    fn constants(&self, channel: u32, row: impl FrameRow) -> Self::Constants;
    fn apply(&self, constants: Self::Constants, inputs: [Self::Value; N], row: impl FrameRow) -> Self::Value;

    /// [`apply`](Self::apply) in two steps, for a functor with reads that each wait for the one before. A GPU searches for a
    /// whole group before it goes on with any, so that the waits overlap.
    #[inline(always)]
    fn search(&self, _: Self::Constants, _: [Self::Value; N], _: impl FrameRow) -> Found {
        Found::default()
    }

    #[inline(always)]
    fn go_on(
        &self,
        constants: Self::Constants,
        inputs: [Self::Value; N],
        _: Found,
        row: impl FrameRow,
    ) -> Self::Value {
        self.apply(constants, inputs, row)
    }

    /// Calls `work` with the functor, from a separate branch for each of its modes. A loop inside `work` then has no
    /// branch on the mode.
    #[inline(always)]
    fn specialize<R>(self, mut work: impl FnMut(Self) -> R) -> R {
        work(self)
    }

    /// Whether the channels' constants may differ.
    #[inline(always)]
    fn varies_by_channel(&self) -> bool {
        true
    }
}

/// Where in the row a [search](Functor::search) has ended, and what it looked for.
pub type Found = (u32, f32);

/// The current frame's row of an operand that a functor indexes by itself, such as a table or a pair of bounds.
pub trait FrameRow: Copy {
    /// Whether the call has such an operand.
    fn is_present(self) -> bool;
    /// `index` is within the row.
    fn sample<V: Value>(self, index: u32) -> V;
    /// The bits of a sample of a row that is known to have 32 of them.
    #[inline(always)]
    fn word(self, index: u32) -> u32 {
        self.sample(index)
    }

    /// The word so much `further` on. A GPU adds a constant to an address for nothing.
    #[inline(always)]
    fn word_after(self, index: u32, further: u32) -> u32 {
        self.word(index + further)
    }
}

/// The type that a functor works in. A float holds a sample's value, an `i64` that of an integer, and an unsigned
/// integer its bits.
pub trait Value: Pod + Default + Send + Sync {
    /// Samples of this depth are values as they lie in memory.
    const NATIVE: Depth;

    fn from_sample<S: Number>(sample: S) -> Self;
    fn to_sample<D: Number>(self) -> D;

    /// The value of the sample in the low bytes of `pattern`.
    #[inline(always)]
    fn decode(pattern: u64, depth: Depth) -> Self {
        with_number!(depth, |S| Self::from_sample(S::from_pattern(pattern)))
    }

    /// The value as a sample, in the low bytes. The others may hold anything.
    #[inline(always)]
    fn encode(self, depth: Depth) -> u64 {
        with_number!(depth, |D| self.to_sample::<D>().pattern())
    }
}

macro_rules! values {
    ($($value:ty as $native:ident: |$sample:ident| $load:expr, |$result:ident| $store:expr;)*) => {$(
        impl Value for $value {
            const NATIVE: Depth = Depth::$native;

            #[inline(always)]
            fn from_sample<S: Number>($sample: S) -> Self {
                $load
            }

            #[inline(always)]
            fn to_sample<D: Number>(self) -> D {
                let $result = self;
                $store
            }
        }
    )*};
}

values! {
    f32 as F32: |sample| sample.to_f32(), |value| D::store_f32(value);
    f64 as F64: |sample| sample.to_f64(), |value| D::store_f64(value);
    i64 as I64: |sample| sample.pattern() as i64, |value| D::from_pattern(value as u64);
    u32 as I32: |sample| sample.pattern() as u32, |bits| D::from_pattern(bits.into());
    u64 as F64: |sample| sample.pattern(), |bits| D::from_pattern(bits);
}

/// A functor of two images whose second is a number per channel instead: the frame's row where the call has one,
/// and otherwise `numbers`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WithNumber<F: Functor<2>> {
    pub functor: F,
    pub numbers: [F::Value; MAX_CHANNELS],
}

impl<F: Functor<2, Constants = ()>> Functor<1> for WithNumber<F> {
    type Value = F::Value;
    type Constants = F::Value;
    const IS_COSTLY: bool = F::IS_COSTLY;

    #[inline(always)]
    fn constants(&self, channel: u32, row: impl FrameRow) -> F::Value {
        if row.is_present() { row.sample(channel) } else { pick(&self.numbers, channel) }
    }

    #[inline(always)]
    fn apply(&self, number: F::Value, [sample]: [F::Value; 1], row: impl FrameRow) -> F::Value {
        self.functor.apply((), [sample, number], row)
    }

    #[inline(always)]
    fn specialize<R>(mut self, mut work: impl FnMut(Self) -> R) -> R {
        self.functor.specialize(
            #[inline(always)]
            |functor| {
                self.functor = functor;
                work(self)
            },
        )
    }
}

/// A functor whose two inputs can change places, so that one kernel serves both orders.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct EitherWay<F> {
    pub functor: F,
    pub is_reversed: bool,
}

impl<F: Functor<2, Constants = ()>> Functor<2> for EitherWay<F> {
    type Value = F::Value;
    type Constants = ();
    const IS_COSTLY: bool = F::IS_COSTLY;

    #[inline(always)]
    fn constants(&self, _: u32, _: impl FrameRow) {}

    #[inline(always)]
    fn apply(&self, (): (), [first, second]: [F::Value; 2], row: impl FrameRow) -> F::Value {
        let (first, second) = if self.is_reversed { (second, first) } else { (first, second) };
        self.functor.apply((), [first, second], row)
    }
}

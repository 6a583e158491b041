//! The search for percentiles and tone ranges among samples of any depth, by passes over their [keys](super::order).
//!
//! The first pass finds the extremes. Each later one counts a *digit* of the keys' distances from the least, from the
//! highest digit down, so data that span few values need few. A *search* is one percentile of one channel, and its
//! *prefix* is the digits found so far. CLAHE's own range can end with one more pass for extremes.

use bytemuck::{Pod, Zeroable};

use super::MAX_CHANNELS;
use super::arithmetic::Real;
use super::bins::NO_BIN;
use super::order::{Key, Order};
use super::range::{Toned, cast};
use super::tone::{Percent, first_where};

/// The most percentiles that a [`Selection`] finds.
pub const MOST_SELECTED: u32 = 4;
const SEARCHES: usize = MOST_SELECTED as usize;
/// Of the samples that have neither extreme value, those between these percentiles are ordinary.
pub const ORDINARY_PERCENTS: [f64; 2] = [0.01, 99.99];
/// The width of fewer such samples says nothing of what is an outlier.
pub const FEWEST_ORDINARY: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Goal {
    /// The samples at the percents.
    Percentiles,
    /// The range between the second and the third percent. The first is 0 and the last 100.
    Range,
    Extremes,
    /// The extremes of the samples that lie within a width of the [ordinary](ORDINARY_PERCENTS) ones.
    OwnRange,
}

/// A few percentiles of each channel, or the tone range that follows from them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Selection {
    pub percents: [[Percent; SEARCHES]; MAX_CHANNELS],
    pub order: Order,
    pub toned: Toned,
    pub goal: Goal,
    /// How many of a channel's percents are wanted.
    pub searches: u32,
    /// So many leading channels are searched as one.
    pub joined_channels: u32,
    /// A constant channel gets its depth's whole range. If not, both ends are its value.
    pub falls_back: bool,
    /// A range starts at 0 or below.
    pub starts_at_black: bool,
}

impl Selection {
    /// The channels that are searched together with this one.
    #[inline(always)]
    pub fn channels_with(&self, channel: u32) -> core::ops::Range<u32> {
        if channel < self.joined_channels { 0..self.joined_channels } else { channel..channel + 1 }
    }

    /// The rank of a `percent` among so many `samples`. It is 0 if there is nothing to find.
    #[inline(always)]
    pub fn rank(&self, percent: Percent, samples: u32) -> u32 {
        if self.goal == Goal::OwnRange && samples < FEWEST_ORDINARY { 0 } else { percent.rank(samples) }
    }

    /// Two percentiles, or where those meet the extremes. So a nearly blank page stays white, and a constant channel
    /// keeps its level.
    #[inline(always)]
    pub fn range<W: Real>(&self, channel: u32, [minimum, low, high, maximum]: [W; 4]) -> [W; 2] {
        let (low, high) = if low < high { (low, high) } else { (minimum, maximum) };
        let low = if self.starts_at_black && W::zero() < low && low < high { W::zero() } else { low };
        let is_found = channel < self.toned.channels && (low < high || !self.falls_back);
        let [bottom, top] = cast(self.toned.whole_range);
        let (low, high) = if is_found { (low, high) } else { (bottom, top) };
        [low, high]
    }
}

/// What a channel's search needs next.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Pass(u32);

impl Pass {
    pub const NONE: Self = Self(0);
    pub const FIRST_DIGIT: Self = Self(1);
    pub const LATER_DIGIT: Self = Self(2);
    pub const EXTREMES: Self = Self(3);
}

/// What the passes so far have found of one channel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Progress {
    /// The least and the greatest key, which fall if there are no samples.
    extremes: [u64; 2],
    /// The first and the last key that the next pass looks at.
    pub bounds: [u64; 2],
    pub prefixes: [u64; SEARCHES],
    /// Of each search, among the samples that have its prefix.
    pub ranks: [u32; SEARCHES],
    /// How many bits follow the prefixes.
    open_bits: u32,
    pub next: Pass,
    filler: u64,
}

impl Progress {
    /// After the first pass, which has found the `extremes` of the finite samples.
    #[inline(always)]
    pub fn new(selection: &Selection, extremes: [u64; 2]) -> Self {
        let narrows = selection.goal == Goal::OwnRange && extremes[0] < extremes[1];
        let bounds @ [first, last] = if narrows { selection.order.between(extremes) } else { extremes };
        let is_open = selection.goal != Goal::Extremes && first < last;
        // No sample has the prefix of a search that is not wanted.
        let prefix = |search: u32| if search < selection.searches { 0 } else { u64::MAX };
        Self {
            extremes,
            bounds,
            prefixes: [prefix(0), prefix(1), prefix(2), prefix(3)],
            open_bits: if is_open { u64::BITS - (last - first).leading_zeros() } else { 0 },
            next: if is_open { Pass::FIRST_DIGIT } else { Pass::NONE },
            ..Self::zeroed()
        }
    }

    #[inline(always)]
    pub fn needs_digit(&self) -> bool {
        self.next == Pass::FIRST_DIGIT || self.next == Pass::LATER_DIGIT
    }

    #[inline(always)]
    pub fn open_bits(&self) -> u32 {
        self.open_bits
    }

    /// So many `bits` on, for searches whose prefixes are kept elsewhere.
    #[inline(always)]
    pub fn after_bits(self, bits: u32) -> Self {
        let open_bits = self.open_bits.saturating_sub(bits);
        Self { open_bits, next: if open_bits > 0 { Pass::LATER_DIGIT } else { Pass::NONE }, ..self }
    }

    /// The next digit, which has at most so many `bits`.
    #[inline(always)]
    pub fn digits<K: Key>(&self, bits: u32) -> Digits<K> {
        let ([first, last], [a, b, c, d], bits) = (self.bounds, self.prefixes, bits.min(self.open_bits));
        Digits {
            first: K::cut(first),
            span: K::cut(last.wrapping_sub(first)),
            prefixes: [K::cut(a), K::cut(b), K::cut(c), K::cut(d)],
            shift: self.open_bits - bits,
            bits,
        }
    }

    /// The search whose counts serve all that have this `prefix`.
    #[inline(always)]
    pub fn first_search_with(&self, prefix: u64) -> u32 {
        (0..SEARCHES)
            .rev()
            .fold(0, |found, search| if self.prefixes[search] == prefix { search as u32 } else { found })
    }

    /// Takes in what a pass of [`digits`](Self::digits) has `found` for each search: its digit, and its rank among the
    /// samples that have it.
    #[inline(always)]
    pub fn take_digits(&mut self, selection: &Selection, bits: u32, found: impl Fn(u32) -> (u32, u32)) {
        let bits = bits.min(self.open_bits);
        for search in 0..SEARCHES {
            if (search as u32) < selection.searches {
                let (digit, rank) = found(search as u32);
                (self.prefixes[search], self.ranks[search]) =
                    (self.prefixes[search] << bits | u64::from(digit), rank);
            }
        }
        self.open_bits -= bits;
        self.next = if self.open_bits > 0 && self.ranks[0] > 0 { Pass::LATER_DIGIT } else { Pass::NONE };
        if selection.goal == Goal::OwnRange && self.ranks[0] > 0 {
            self.look_for_outliers(&selection.order);
        }
    }

    /// Most pictures have none, which the first digit shows: even the least width that the ordinary samples can
    /// still have reaches both extremes.
    #[inline(always)]
    fn look_for_outliers(&mut self, order: &Order) {
        let ([least, greatest], [first, last]) = (self.extremes, self.bounds);
        let highest_low = first + (self.distance(0) | ((1 << self.open_bits) - 1)).min(last - first);
        let (low, high) = (order.value(highest_low), order.value(first + self.distance(1)));
        let (floor, ceiling) = (low - (high - low), high + (high - low));
        if low < high && floor <= order.value(least) && order.value(greatest) <= ceiling {
            self.next = Pass::NONE;
        } else if low < high && self.open_bits == 0 {
            // The second search runs from the greatest key down.
            self.bounds = [
                first_where(self.extremes, |key| order.value(key) >= floor),
                !first_where([!greatest, !least], |key| order.value(!key) <= ceiling),
            ];
            self.next = Pass::EXTREMES;
        }
    }

    /// Takes in the extremes within the bounds.
    #[inline(always)]
    pub fn take_extremes(&mut self, extremes: [u64; 2]) {
        (self.extremes, self.next) = (extremes, Pass::NONE);
    }

    /// The least from the first bound that a search can still find.
    #[inline(always)]
    fn distance(&self, search: usize) -> u64 {
        self.prefixes[search] << self.open_bits
    }

    fn is_empty(&self) -> bool {
        self.extremes[0] > self.extremes[1]
    }

    /// The bits of what a search has found.
    #[inline(always)]
    pub fn percentile(&self, selection: &Selection, search: usize) -> u64 {
        self.sample_at(&selection.order, self.distance(search))
    }

    /// The bits of the sample at this `distance` from the first bound.
    #[inline(always)]
    pub fn sample_at(&self, order: &Order, distance: u64) -> u64 {
        if self.is_empty() { 0 } else { order.pattern(self.bounds[0].wrapping_add(distance)) }
    }

    /// The range that has been found. Unless it falls back, that of no samples runs from 1 down to 0.
    #[inline(always)]
    pub fn range(&self, selection: &Selection, channel: u32) -> [f64; 2] {
        let end = |end: usize| {
            if self.is_empty() { [1.0, 0.0][end] } else { selection.order.value(self.extremes[end]) }
        };
        let found = |search: usize| selection.order.value(self.bounds[0].wrapping_add(self.distance(search)));
        let (low, high) = if selection.goal == Goal::Range { (found(1), found(2)) } else { (0.0, 0.0) };
        selection.range(channel, [end(0), low, high, end(1)])
    }
}

/// Says where a pass counts a key.
#[derive(Clone, Copy)]
pub struct Digits<K> {
    first: K,
    span: K,
    prefixes: [K; SEARCHES],
    shift: u32,
    bits: u32,
}

impl<K: Key> Digits<K> {
    /// The prefix and the digit. A key beyond the bounds has a prefix that no search has.
    #[inline(always)]
    pub fn split(&self, key: K) -> (K, u32) {
        let distance = key.wrapping_sub(&self.first);
        let digits = distance >> (self.shift % K::zero().count_zeros()) as usize;
        let prefix =
            if distance <= self.span { digits >> (self.bits % 32) as usize } else { K::max_value() >> 1 };
        (prefix, digits.into() as u32 & ((1 << (self.bits % 32)) - 1))
    }

    /// [`slot`](Self::slot) for the first digit, which has no prefix.
    #[inline(always)]
    pub fn first_slot(&self, key: K) -> u32 {
        let distance = key.wrapping_sub(&self.first);
        let digit = distance >> (self.shift % K::zero().count_zeros()) as usize;
        if distance <= self.span { digit.into() as u32 } else { NO_BIN }
    }

    /// The digit, in the row of [the first search](Progress::first_search_with) with the key's prefix, where a row has
    /// so many `slots`. It is [`NO_BIN`] or more if no search has that prefix.
    #[inline(always)]
    pub fn slot(&self, key: K, slots: u32) -> u32 {
        let distance = key.wrapping_sub(&self.first);
        let digits = distance >> (self.shift % K::zero().count_zeros()) as usize;
        let (prefix, mut row) = (digits >> (self.bits % 32) as usize, NO_BIN);
        for search in (0..SEARCHES).rev() {
            row = if prefix == self.prefixes[search] { search as u32 * slots } else { row };
        }
        (if distance <= self.span { row } else { NO_BIN })
            + (digits.into() as u32 & ((1 << (self.bits % 32)) - 1))
    }
}

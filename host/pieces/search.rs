//! Exact percentiles and tone ranges of a whole, a digit of their keys in each pass.
//!
//! The first pass also finds the extremes. For CLAHE's own range, a last one finds those of the samples that are no outliers.
//! Samples of up to 16 bits are one digit, so that their first pass tells all.

use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::order::Order;
use cutone_kernels::formula::selection::{FEWEST_ORDINARY, Goal, ORDINARY_PERCENTS};
use cutone_kernels::formula::tone::first_where;

use super::cut::{Parts, Position};
use super::planes::{DIGIT_BITS, Plane};
use super::tally::{Entry, Owner, Tally, Topic, equal_range, total};
use crate::Result;
use crate::job::RangeSearch;
use crate::ops::form::C;

// The words of a *record*, which is what is known of the samples that share a range. The extremes fall if there are none.
const LEAST: usize = 0;
const GREATEST: usize = 1;
/// The keys of the samples that are no outliers.
const FIRST: usize = 2;
const LAST: usize = 3;
/// Each percentile's digits so far, and its rank among the samples that have them. Rank 0 means that there is none.
const SOUGHT: usize = 4;

pub struct Search {
    pub order: Order,
    /// Its channels are all those of the whole that are not alpha. Its percents are not used.
    pub rule: RangeSearch,
    /// For each channel, or one list for all.
    pub percents: Vec<Vec<f64>>,
    /// The planes that have a record of their own.
    pub groups: Parts,
    pub is_reference: bool,
}

impl Search {
    pub fn new(depth: Depth, rule: RangeSearch, groups: Parts) -> Self {
        let percents = if rule.goal == Goal::OwnRange { ORDINARY_PERCENTS.to_vec() } else { Vec::new() };
        Self { order: Order::of(depth), rule, percents: vec![percents], groups, is_reference: false }
    }

    fn digits(&self) -> usize {
        (8 * self.order.depth.bytes()).div_ceil(DIGIT_BITS as usize)
    }

    pub fn passes(&self) -> usize {
        match self.rule.goal {
            Goal::Extremes => 1,
            Goal::OwnRange if self.digits() > 1 => self.digits() + 1,
            _ => self.digits(),
        }
    }

    fn record_words(&self) -> usize {
        SOUGHT + 2 * self.percents[0].len()
    }

    pub fn words(&self) -> usize {
        self.groups.len() * self.record_words()
    }

    fn record<'a>(&self, words: &'a [u64], at: &Position) -> &'a [u64] {
        &words[self.groups.index(at) * self.record_words()..][..self.record_words()]
    }

    fn owner(&self, at: &Position) -> Owner {
        Owner { index: self.groups.index(at), is_reference: self.is_reference }
    }

    /// The keys of the samples that equal this one. A float has two zeros.
    fn equals(&self, key: u64) -> impl Iterator<Item = u64> {
        let is_zero = Depths::FLOATS.contains(self.order.depth) && self.order.value(key) == 0.0;
        let zero = self.order.key(0u64);
        if is_zero { zero - 1..=zero } else { key..=key }
    }

    pub fn measure(
        &self,
        pass: usize,
        words: &[u64],
        (at, plane): (&Position, &Plane<'_>),
        tally: &mut Tally,
    ) -> Result<()> {
        if at[C] >= self.rule.channels {
            return Ok(());
        }
        let (order, owner, record) = (&self.order, self.owner(at), self.record(words, at));
        let extremes = if pass == 0 {
            let digits = plane.first_digits(order)?;
            let are_needed = self.digits() > 1 && !digits.is_empty() && self.rule.goal != Goal::Percentiles;
            tally.note(owner, Topic::Digits, digits);
            are_needed.then(|| plane.extremes(order)).transpose()?
        } else if pass < self.digits() {
            let rest = DIGIT_BITS * (self.digits() - 1 - pass) as u32;
            let sought = record[SOUGHT..].as_chunks().0.iter().filter(|[_, rank]| *rank > 0);
            let mut prefixes: Vec<_> =
                sought.map(|[prefix, _]| prefix & ((1 << (DIGIT_BITS * pass as u32)) - 1)).collect();
            prefixes.dedup();
            for prefix in prefixes {
                tally.note(owner, Topic::Digits, plane.later_digits(order, prefix, DIGIT_BITS, rest)?);
            }
            None
        } else if has_outliers(record) {
            plane.extremes_within(order, [record[FIRST], record[LAST]])?
        } else {
            None
        };
        for (topic, key) in [Topic::Least, Topic::Greatest].into_iter().zip(extremes.into_iter().flatten()) {
            let mut ties = 0;
            for equal in self.equals(key).filter(|_| pass == 0 && self.rule.goal == Goal::OwnRange) {
                ties += plane.later_digits(order, equal, 0, 0)?.first().map_or(0, |&(_, count)| count);
            }
            tally.note(owner, topic, [(key, ties)]);
        }
        Ok(())
    }

    /// Takes a pass's `tally` into the records of a whole of these `sizes`.
    pub fn conclude(&self, pass: usize, words: &mut [u64], sizes: Position, tally: &Tally) {
        for (at, record) in self.groups.within(sizes).zip(words.chunks_mut(self.record_words())) {
            let counts = |topic| tally.counts(self.owner(&at), topic);
            let digits = counts(Topic::Digits);
            let ends =
                if self.digits() > 1 { [Topic::Least, Topic::Greatest].map(counts) } else { [digits; 2] };
            if pass == 0 {
                self.start(record, &self.percents[at[C] % self.percents.len()], total(digits), ends);
            }
            if pass < self.digits() {
                record[SOUGHT..].as_chunks_mut().0.iter_mut().for_each(|sought| take_digit(sought, digits));
            }
            if self.rule.goal == Goal::OwnRange && pass + 1 == self.digits() {
                self.bound_outliers(record);
            }
            if pass + 1 == self.passes() && has_outliers(record) {
                let is_inside = |key: &u64| (record[FIRST]..=record[LAST]).contains(key);
                let [mut least, mut greatest] =
                    ends.map(|end| end.iter().map(|entry| entry.key).filter(is_inside));
                (record[LEAST], record[GREATEST]) =
                    (least.next().unwrap_or(u64::MAX), greatest.next_back().unwrap_or(0));
            }
        }
    }

    /// `ends` count the samples that are the least and the greatest of some piece.
    fn start(&self, record: &mut [u64], percents: &[f64], samples: u64, ends: [&[Entry]; 2]) {
        let least = ends[0].first().map_or(u64::MAX, |entry| entry.key);
        let greatest = ends[1].last().map_or(0, |entry| entry.key);
        record[..SOUGHT].copy_from_slice(&[least, greatest, 0, u64::MAX]);
        let [below, above] = [(ends[0], least), (ends[1], greatest)].map(|(end, key)| match self.rule.goal {
            Goal::OwnRange => {
                total(self.equals(key).flat_map(|key| equal_range(end, key, |entry| entry.key)))
            }
            _ => 0,
        });
        let among = samples.saturating_sub(below).saturating_sub(above);
        let fewest = if self.rule.goal == Goal::OwnRange { FEWEST_ORDINARY.into() } else { 1 };
        for (sought, &percent) in record[SOUGHT..].as_chunks_mut().0.iter_mut().zip(percents) {
            *sought = [0, if among >= fewest { below + rank(percent, among) } else { 0 }];
        }
    }

    fn bound_outliers(&self, record: &mut [u64]) {
        let ([low, high], order) = (self.found(record), &self.order);
        if low < high {
            let ((floor, ceiling), [least, greatest]) =
                ((low - (high - low), high + (high - low)), order.finite);
            record[FIRST] = first_where([least, greatest], |key| order.value(key) >= floor);
            // This search runs from the greatest key down.
            record[LAST] = !first_where([!greatest, !least], |key| order.value(!key) <= ceiling);
        }
    }

    /// The two percentiles of a range, or zeros.
    fn found(&self, record: &[u64]) -> [f64; 2] {
        match record[SOUGHT..] {
            [low, rank, high, _] if rank > 0 => [low, high].map(|key| self.order.value(key)),
            _ => [0.0; 2],
        }
    }

    /// The bits of each percentile.
    pub fn percentiles(&self, words: &[u64], at: &Position) -> impl Iterator<Item = u64> {
        let sought = self.record(words, at)[SOUGHT..].as_chunks().0.iter();
        sought.map(|&[key, rank]| if rank == 0 { 0 } else { self.order.pattern(key) })
    }

    pub fn range(&self, words: &[u64], at: &Position) -> [f64; 2] {
        let record = self.record(words, at);
        let keys = [record[LEAST], record[GREATEST]];
        let [least, greatest] =
            if keys[0] > keys[1] { [1.0, 0.0] } else { keys.map(|key| self.order.value(key)) };
        let [low, high] = if self.rule.goal == Goal::Range { self.found(record) } else { [0.0; 2] };
        let alone = RangeSearch { channels: usize::from(at[C] < self.rule.channels), ..self.rule };
        alone.selection(self.order.depth).range(0, [least, low, high, greatest])
    }
}

fn has_outliers(record: &[u64]) -> bool {
    record[LEAST] < record[FIRST] || record[LAST] < record[GREATEST]
}

/// [`Percent::rank`](cutone_kernels::formula::tone::Percent::rank) among any number of `samples`.
fn rank(percent: f64, samples: u64) -> u64 {
    let millionths = (percent * 1e6).round_ties_even() as u128;
    ((millionths * u128::from(samples)).div_ceil(100_000_000) as u64).max(1)
}

fn take_digit([prefix, rank]: &mut [u64; 2], digits: &[Entry]) {
    for entry in equal_range(digits, *prefix, |entry| entry.key >> DIGIT_BITS) {
        if *rank <= entry.count {
            *prefix = entry.key;
            return;
        }
        *rank -= entry.count;
    }
}

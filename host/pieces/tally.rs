//! What pieces have been found to hold.

use std::iter::Sum;
use std::ops::Add;

use bytemuck::{Pod, Zeroable, cast_slice, pod_collect_to_vec};

use super::moments::Moments;
use crate::{Error, Result};

/// What a count is of.
#[derive(Clone, Copy)]
pub(super) enum Topic {
    /// The samples whose keys start with these digits.
    Digits,
    /// Those that equal a piece's least or greatest, by key.
    Least,
    Greatest,
    Bins,
}

/// Counts that belong together: those of a range or a plane, of the source or of the reference.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub index: usize,
    pub is_reference: bool,
}

impl Owner {
    fn slot(self, topic: Topic) -> u64 {
        (self.index as u64) << 3 | u64::from(self.is_reference) << 2 | topic as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    slot: u64,
    pub key: u64,
    pub count: u64,
}

/// The measures of some pieces in one pass of a [`Piecewise`](crate::dynamic::Piecewise). Tallies add up, with the same
/// sum in any order. They are on the host, and hold only the counts that are not zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Both are sorted, and no two entries count the same thing.
    entries: Vec<Entry>,
    moments: Vec<Moments>,
}

impl Tally {
    /// For sending it to another process of the same release.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.entries.len().to_le_bytes(), cast_slice(&self.entries), cast_slice(&self.moments)].concat()
    }

    /// The way back from [`to_bytes`](Self::to_bytes).
    ///
    /// # Errors
    /// The bytes are not those of a tally.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let parts = bytes.split_first_chunk().and_then(|(len, rest)| {
            rest.split_at_checked(usize::from_le_bytes(*len).checked_mul(size_of::<Entry>())?)
        });
        let (entries, moments) = parts
            .filter(|(_, moments)| moments.len().is_multiple_of(size_of::<Moments>()))
            .ok_or(Error::Unsupported { what: "reading a tally from bytes that no tally has given" })?;
        Ok(Self { entries: pod_collect_to_vec(entries), moments: pod_collect_to_vec(moments) }.sorted())
    }

    /// [`sorted`](Self::sorted) must follow.
    pub(super) fn note(&mut self, owner: Owner, topic: Topic, counts: impl IntoIterator<Item = (u64, u64)>) {
        let slot = owner.slot(topic);
        self.entries.extend(counts.into_iter().map(|(key, count)| Entry { slot, key, count }));
    }

    pub(super) fn note_moments(&mut self, moments: Moments) {
        self.moments.push(moments);
    }

    /// The stable sort merges runs that are sorted already.
    pub(super) fn sorted(mut self) -> Self {
        self.entries.sort();
        self.moments.sort();
        self.entries.dedup_by(|entry, kept| {
            let is_same = (entry.slot, entry.key) == (kept.slot, kept.key);
            kept.count = kept.count.saturating_add(if is_same { entry.count } else { 0 });
            is_same
        });
        self
    }

    /// By rising key.
    pub(super) fn counts(&self, owner: Owner, topic: Topic) -> &[Entry] {
        equal_range(&self.entries, owner.slot(topic), |entry| entry.slot)
    }

    pub(super) fn moments(&self, plane: usize) -> &[Moments] {
        equal_range(&self.moments, plane as u64, |moments| moments.plane)
    }
}

pub(super) fn equal_range<T>(sorted: &[T], wanted: u64, of: impl Fn(&T) -> u64) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| of(item) < wanted)..];
    &rest[..rest.partition_point(|item| of(item) == wanted)]
}

pub(super) fn total<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> u64 {
    entries.into_iter().fold(0, |total, entry| total.saturating_add(entry.count))
}

impl Add for Tally {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        self.moments.extend(other.moments);
        self.sorted()
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Self::add)
    }
}

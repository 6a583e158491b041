//! Whether arrays share memory. Where that cannot be ruled out cheaply, they are taken to.

use std::ops::Range;

use super::{Samples, Strided};
use crate::{Error, Result};

/// So few arrays are compared pair by pair.
const FEW: usize = 8;

/// An array's part in a call.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub name: &'static str,
    pub samples: &'a Samples<'a>,
    /// Which picture of a list it belongs to.
    pub entry: usize,
    pub writes: bool,
}

impl Strided {
    fn byte_strides(&self) -> impl Iterator<Item = u64> {
        let bytes = self.depth.bytes();
        (0..self.sizes.len())
            .map(move |axis| (self.step(axis).unsigned_abs() * bytes) as u64)
            .filter(|&step| step > 0)
    }

    /// Whether each axis steps past all that the inner ones reach.
    fn has_distinct_samples(&self) -> bool {
        let mut long = self.memory_order().into_iter().filter(|&axis| self.sizes[axis] > 1);
        let widened = |reach: usize, axis: usize| {
            let step = self.step(axis).unsigned_abs();
            (step >= reach).then(|| reach + step * (self.sizes[axis] - 1))
        };
        long.try_fold(1, widened).is_some()
    }

    /// Its addresses modulo a `period`, counted from `base`. The end may be past the period.
    fn residues(&self, base: u64, period: u64) -> Range<u64> {
        let Range { start, end } = self.span_along(|stride| !stride.is_multiple_of(period));
        let first = (start % period + period - base % period) % period;
        first..first + (end - start)
    }

    /// Views that interleave, such as two crops side by side, are told apart modulo one of the strides.
    fn may_overlap(&self, other: &Self) -> bool {
        let are_apart_modulo = |period: u64| {
            let own = self.span_along(|stride| !stride.is_multiple_of(period));
            let others = other.residues(own.start, period);
            others.start >= own.end - own.start && others.end <= period
        };
        let (own, others) = (self.span(), other.span());
        own.start < others.end
            && others.start < own.end
            && !self.byte_strides().chain(other.byte_strides()).any(are_apart_modulo)
    }
}

/// Refuses a destination that shares memory with itself or with another array, unless that is the same view and
/// belongs to the same picture. No array is empty.
pub fn check_destinations(uses: &mut [Use<'_>]) -> Result<()> {
    match uses.iter().find(|used| used.writes && !used.samples.strided.has_distinct_samples()) {
        Some(_) => Err(Error::InvalidDestination {
            reason: "its axes overlap in memory, so that samples would be written twice: give it memory of its own".into(),
        }),
        None => check_apart(uses),
    }
}

/// Sorts many arrays into groups that cannot touch, by their spans or else by their columns in a larger array.
fn check_apart(uses: &mut [Use<'_>]) -> Result<()> {
    let Some(written) = uses.iter().find(|used| used.writes).map(|used| &used.samples.strided) else {
        return Ok(());
    };
    if uses.len() > FEW {
        let base = uses.iter().map(|used| used.samples.strided.span().start).min().unwrap_or(0);
        for period in [None].into_iter().chain(written.byte_strides().map(Some)) {
            let extent = |used: &Use<'_>| match period {
                None => used.samples.strided.span(),
                Some(period) => used.samples.strided.residues(base, period),
            };
            if period.is_some_and(|period| uses.iter().any(|used| extent(used).end > period)) {
                continue;
            }
            uses.sort_by_cached_key(|used| extent(used).start);
            let mut end = 0;
            let mut is_joined = |earlier: &Use<'_>, later: &Use<'_>| {
                end = end.max(extent(earlier).end);
                extent(later).start < end
            };
            let mut groups: Vec<_> = uses.chunk_by_mut(&mut is_joined).collect();
            if groups.len() > 1 {
                return groups.iter_mut().try_for_each(|group| check_apart(group));
            }
        }
    }
    for (index, dst) in uses.iter().enumerate().filter(|(_, used)| used.writes) {
        let clashes = |&(other_index, other): &(usize, &Use<'_>)| {
            let (written, read) = (&dst.samples.strided, &other.samples.strided);
            other_index != index
                && std::ptr::eq(dst.samples.context(), other.samples.context())
                && !(other.entry == dst.entry && written.is_same_view(read))
                && written.may_overlap(read)
        };
        if let Some((_, other)) = uses.iter().enumerate().find(clashes) {
            let whose = if other.entry == dst.entry { "the" } else { "another picture's" };
            let reason =
                format!("it partly overlaps {whose} {}: it must be the same view, or lie apart", other.name);
            return Err(Error::InvalidDestination { reason });
        }
    }
    Ok(())
}

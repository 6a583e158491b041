//! What an operation must know of a whole array before it can treat a piece of it.
#![allow(missing_debug_implementations, reason = "callers cannot name these types")]

use cutone_kernels::formula::selection::Goal;

use super::{AutoRange, ClaheRule, Stretch};

pub enum Method<'a> {
    /// Nothing beyond what its outline says.
    Plain,
    /// The results for the pieces add up.
    Counts,
    Statistics,
    Percentiles(&'a [f64]),
    Range(&'a AutoRange),
    Stretch(&'a Stretch<'a>, &'a AutoRange),
    Otsu,
    Equalize {
        is_pillow: bool,
    },
    Match {
        is_to_counts: bool,
    },
    Clahe(&'a ClaheRule<'a>),
}

impl Method<'_> {
    /// The range that the caller has asked for, and the goal of one that has no percentiles.
    pub fn own_range(&self) -> Option<(&AutoRange, Goal)> {
        match self {
            Self::Range(own) | Self::Stretch(_, own) => Some((own, Goal::Extremes)),
            Self::Clahe(rule) => rule.own_range().map(|own| (own, Goal::OwnRange)),
            _ => None,
        }
    }
}

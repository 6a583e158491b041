//! The tone ranges of a step.

use cutone_kernels::abi::{Plane, Ranges};
use cutone_kernels::formula::arithmetic::Real;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::mapping::LinearStretch;
use cutone_kernels::formula::range::{Ends, Toned, cast};

use super::{Map, SOURCE};
use crate::runtime::Region;

#[derive(Clone, Copy)]
pub struct ToneRanges<'a> {
    pub ends: Ends,
    /// What `ends` reads, unless it has numbers: `f32` or `f64`, for each frame or for all.
    pub rows: Option<Region<'a>>,
    pub toned: Toned,
}

impl<'a> ToneRanges<'a> {
    /// As a kernel takes them.
    pub fn described(&self) -> Ranges {
        Ranges {
            rows: self.rows.map_or(Plane::ABSENT, |rows| rows.plane()),
            ends: self.ends,
            toned: self.toned,
            are_wide: self.rows.is_some_and(|rows| rows.pixel_type.is_wide()),
        }
    }

    /// Reads one of them on the CPU.
    pub fn of(&self, frame: usize, channel: usize) -> [f64; 2] {
        let columns = self.ends.columns as usize;
        let end = |rows: Region<'_>, end: usize| {
            let index = end * columns + channel.min(columns - 1);
            match rows.pixel_type.depth {
                Depth::F64 => rows.row::<f64>(frame, 0)[index],
                _ => rows.row::<f32>(frame, 0)[index].into(),
            }
        };
        self.toned
            .range(channel as u32, self.rows.map_or(self.ends.numbers, |rows| [end(rows, 0), end(rows, 1)]))
    }

    /// The stretch that takes their ends `to` two values, and alpha to 0 and the `top`.
    pub fn stretch<W: Real>(&self, to: [f64; 2], top: f64, clips: bool) -> Map<'a, LinearStretch<W>, 1> {
        let functor = LinearStretch {
            ends: self.ends.cast(),
            toned: Toned { whole_range: cast(self.toned.whole_range), channels: self.toned.channels },
            // Adding this zero keeps the sign of either.
            start: if to[0] == 0.0 { W::neg_zero() } else { W::from_sample(to[0]) },
            span: W::from_sample(to[1] - to[0]),
            top: W::from_sample(top),
            reach: if clips { W::zero() } else { W::infinity() },
        };
        Map::new(functor, [SOURCE]).with_rows(self.rows)
    }
}

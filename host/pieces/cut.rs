//! Pieces, and the planes or pictures that they are cut into.

use cutone_kernels::formula::depth::Depth;

use crate::array::{DynArray, Memory, PerAxis, Role, Roles, Samples, Strided};
use crate::ops::form::{C, PICTURES, X, Y, Z, common_axes};
use crate::{Error, Result};

/// A block of a larger array, with that array's axes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Piece<'a> {
    pub(super) samples: &'a DynArray<'a>,
    pub(super) mask: Option<&'a DynArray<'a>>,
    origin: &'a [usize],
}

impl<'a> Piece<'a> {
    /// The `origin` is where its first sample lies in the whole, along every axis. Its own layout is not read.
    pub fn new(samples: &'a DynArray<'a>, origin: &'a [usize]) -> Self {
        Self { samples, mask: None, origin }
    }

    /// With its part of the operation's [mask](crate::dynamic::Operation::masked).
    pub fn masked(self, mask: &'a DynArray<'a>) -> Self {
        Self { mask: Some(mask), ..self }
    }
}

/// An index along each common axis.
pub type Position = PerAxis<usize>;

/// The array of which there are pieces.
#[derive(Clone)]
pub struct Whole {
    pub roles: Roles,
    pub shape: PerAxis<usize>,
    pub depth: Depth,
}

impl Whole {
    /// `values` along the common axes, where an axis that it lacks has the `absent` one.
    pub fn common(&self, values: &[usize], absent: usize) -> PerAxis<usize> {
        let mut common = PerAxis::from_elem(absent, PICTURES + self.roles.axes(Role::Picture).count());
        common_axes(&self.roles).iter().zip(values).for_each(|(&axis, &value)| common[axis] = value);
        common
    }

    pub fn sizes(&self) -> PerAxis<usize> {
        self.common(&self.shape, 1)
    }

    /// An array with its axes, along the common ones.
    pub fn spread<'a>(&self, samples: Samples<'a>) -> Samples<'a> {
        let axes = common_axes(&self.roles);
        let own = (0..self.sizes().len()).map(|common| axes.iter().position(|&axis| axis == common));
        Samples { strided: samples.strided.rearranged(own), ..samples }
    }

    /// Checks a piece, and gives its origin.
    pub fn place(&self, piece: &Piece<'_>, needs_all_channels: bool) -> Result<Position> {
        let Strided { depth, sizes, .. } = &piece.samples.strided;
        let gray = |depth| crate::layout::PixelType::new(depth, 1);
        gray(*depth).check("piece", gray(self.depth))?;
        Error::check_length("indices in the origin", self.shape.len(), piece.origin.len())?;
        let fits = |axis: usize| {
            let is_cut = !needs_all_channels || self.roles.0[axis] != Role::Channel;
            piece.origin[axis].saturating_add(sizes[axis]) <= self.shape[axis]
                && (is_cut || sizes[axis] == self.shape[axis])
        };
        if sizes.len() == self.shape.len() && (0..sizes.len()).all(fits) {
            return Ok(self.common(piece.origin, 0));
        }
        let channels = if needs_all_channels { ", with all channels" } else { "" };
        let expected = format!("one that fits into {:?} at {:?}{channels}", self.shape, piece.origin);
        Err(Error::ArrayShapeMismatch { operand: "piece", expected, found: sizes.to_vec() })
    }
}

/// Numbers the parts of a whole that differ along some common axes.
#[derive(Clone)]
pub struct Parts {
    /// Those axes, and the whole's size along each.
    along: PerAxis<(usize, usize)>,
}

impl Parts {
    pub fn new(whole: &Whole, differ_along: impl Fn(usize) -> bool) -> Self {
        Self {
            along: whole.sizes().into_iter().enumerate().filter(|&(axis, _)| differ_along(axis)).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.along.iter().map(|&(_, size)| size).product()
    }

    pub fn differ_along(&self, axis: usize) -> bool {
        self.along.iter().any(|&(own, _)| own == axis)
    }

    /// One part serves all along an axis that has no more.
    pub fn index(&self, at: &Position) -> usize {
        self.along.iter().fold(0, |index, &(axis, size)| index * size + at[axis] % size)
    }

    /// The offset of each part within a block of these `sizes`, in the order of their indices.
    pub fn within(&self, sizes: PerAxis<usize>) -> impl Iterator<Item = Position> {
        (0..self.along.iter().map(|&(axis, _)| sizes[axis]).product()).map(move |mut index: usize| {
            let mut offset = Position::from_elem(0, sizes.len());
            for &(axis, _) in self.along.iter().rev() {
                (offset[axis], index) = (index % sizes[axis], index / sizes[axis]);
            }
            offset
        })
    }

    /// The part at this `offset` in some `samples` along the common axes, with the [`LAYOUT`]. It is read-only.
    pub fn view<'a>(&self, samples: &Samples<'a>, offset: &Position) -> DynArray<'a> {
        let mut strided = samples.strided.clone();
        for &(axis, _) in &self.along {
            if strided.sizes[axis] > 1 {
                strided.narrow(axis, offset[axis]..offset[axis] + 1);
            }
        }
        DynArray {
            memory: Memory::Borrowed(samples.allocation),
            strided: strided.rearranged([Z, Y, X, C].into_iter().map(Some)),
            roles: Some(Roles([Role::Slice, Role::Row, Role::Column, Role::Channel].into_iter().collect())),
            is_read_only: true,
        }
    }
}

pub const LAYOUT: &str = "DHWC";

//! The array that an operation gives.

use cutone_kernels::formula::depth::Depth;

use super::form::{Form, PICTURES, common_axes};
use super::outline::{Outline, Subject};
use crate::array::{PerAxis, Role, Roles, Strided};
use crate::{Error, Result};

/// What [`Operation::describe`](super::Operation::describe) says of a result, so that a caller can allocate it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// At address 0.
    pub(crate) strided: Strided,
    /// The common axis for each of its own.
    pub(crate) axes: PerAxis<usize>,
    needs_zeros: bool,
}

impl Description {
    pub(crate) fn new(
        outline: &Outline<'_>,
        src: &Subject<'_>,
        roles: &Roles,
        source: &Strided,
    ) -> Result<Self> {
        let (form, source_axes) = (outline.form, common_axes(roles));
        let needs_zeros = outline.keeps_content();
        if form == Form::Image
            && outline.result.channels == src.pixel_type.channels
            && source.is_in_index_order()
        {
            let strided = Strided::in_index_order(outline.result.depth, &source.sizes)?;
            return Ok(Self { strided, axes: source_axes, needs_zeros });
        }
        let place = |axis: usize| source_axes.iter().position(|&common| common == axis);
        let mut axes = form.axes(&source_axes, outline.result.channels);
        if outline.joins_pictures && (form == Form::Mean || !form.is_image()) {
            if src.pictures == 0 {
                return Err(Error::EmptyImage { shape: src.shape.with_frames(0) });
            }
            axes.retain(|axis| *axis < PICTURES);
        }
        let geometry = [src.pixel_type.channels, src.shape.width, src.shape.height, src.slices()];
        let own = form.sizes(geometry, geometry, outline.result.channels);
        let size =
            |&axis: &usize| own.get(axis).copied().or(place(axis).map(|at| source.sizes[at])).unwrap_or(1);
        let sizes: PerAxis<_> = axes.iter().map(size).collect();
        let is_repeated =
            (0..source.sizes.len()).any(|axis| source.sizes[axis] > 1 && source.strides[axis] == 0);
        let mut order: PerAxis<_> = (0..axes.len()).rev().collect();
        // In the source's order, both are read and written where they lie.
        if form.is_image() && !matches!(form, Form::Planar | Form::Interleaved) && !is_repeated {
            let memory_order = source.memory_order();
            order.sort_unstable_by_key(|&at| {
                memory_order.iter().position(|&axis| source_axes[axis] == axes[at])
            });
        }
        let strided = Strided::dense(outline.result.depth, &sizes, order)?;
        Ok(Self { strided, axes, needs_zeros })
    }

    /// The roles of its axes, if it is an image.
    pub(crate) fn roles(&self, form: Form) -> Option<Roles> {
        let roles = [Role::Channel, Role::Column, Role::Row, Role::Slice];
        let role = |&axis: &usize| roles.get(axis).copied().unwrap_or(Role::Picture);
        form.is_image().then(|| Roles(self.axes.iter().map(role).collect()))
    }

    /// The type of its samples.
    pub fn depth(&self) -> Depth {
        self.strided.depth
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.strided.sizes
    }

    /// Strides in samples that leave no gaps and need no copy. A destination with any others works too.
    pub fn strides(&self) -> &[isize] {
        &self.strided.strides
    }

    /// Whether the operation adds to its destination or leaves some of it, so that a new one must be zero.
    pub fn needs_zeros(&self) -> bool {
        self.needs_zeros
    }
}

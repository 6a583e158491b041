//! Arrays together with their memory.
#![allow(missing_debug_implementations, reason = "callers cannot name `Samples` and `Memory`")]

use super::{Roles, Strided};
use crate::runtime::{Access, Allocation, Context, Region};
use crate::{Error, Result};

/// Samples of one [`Depth`](crate::dynamic::Depth) along any number of axes, with any strides, on a device or the host.
///
/// It owns its memory or borrows it for `'a`. A [layout](Self::with_layout) says what the axes mean, and every
/// operation takes it through [`Stream::apply_array`](crate::Stream::apply_array).
///
/// ```
/// use cutone::dynamic::{self, DynArray};
/// # let stream = cutone::Device::cpu().stream()?;
///
/// let bands: Vec<u16> = (0..13 * 4 * 6).collect();
/// let scene = DynArray::from_slice(&bands, &[13, 4, 6])?.with_layout("CHW")?;
/// let ranges = stream.apply_array(dynamic::tone_range(cutone::AutoRange::new()), &scene)?;
/// assert_eq!(ranges.shape(), [13, 2]);
/// assert_eq!(ranges.to_vec::<f32>(&stream)?[..4], [0.0, 23.0, 24.0, 47.0]);
/// # Ok::<(), cutone::Error>(())
/// ```
pub struct DynArray<'a> {
    pub(crate) memory: Memory<'a>,
    pub(crate) strided: Strided,
    /// `None` until a layout is named.
    pub(crate) roles: Option<Roles>,
    pub(crate) is_read_only: bool,
}

pub enum Memory<'a> {
    Owned(Allocation),
    Borrowed(&'a Allocation),
}

/// A borrow of samples that lie in an allocation.
#[derive(Clone)]
pub struct Samples<'a> {
    pub(crate) allocation: &'a Allocation,
    pub(crate) strided: Strided,
}

impl DynArray<'_> {
    /// The samples that `strided` describes are host memory, borrowed for the array's lifetime, and exclusively unless it
    /// `is_read_only`.
    pub(crate) fn on_host(strided: Strided, is_read_only: bool) -> Self {
        Self { memory: Memory::Borrowed(Allocation::of_host()), strided, roles: None, is_read_only }
    }

    pub(crate) fn allocation(&self) -> &Allocation {
        match &self.memory {
            Memory::Owned(allocation) => allocation,
            Memory::Borrowed(allocation) => allocation,
        }
    }

    pub(crate) fn samples(&self) -> Samples<'_> {
        Samples { allocation: self.allocation(), strided: self.strided.clone() }
    }

    /// Its own roles, or else those of an operation's `usual` layout, or else the default ones.
    pub(crate) fn roles_or(&self, usual: Option<&str>) -> Result<Roles> {
        match (&self.roles, usual) {
            (Some(roles), _) => Ok(roles.clone()),
            (None, Some(layout)) => {
                Roles::parse(layout, &self.strided.sizes).map_err(|_| Error::InvalidAxes {
                    reason: format!(
                        "the source has the shape {:?}, but must have the axes {layout}",
                        self.strided.sizes
                    ),
                })
            }
            (None, None) => Roles::by_default(&self.strided.sizes),
        }
    }
}

impl<'a> Samples<'a> {
    /// An image's frames, rows, columns and channels.
    pub(crate) fn of_image(image: Region<'a>) -> Self {
        Self { allocation: image.allocation(), strided: Strided::of_image(&image) }
    }

    pub(crate) fn context(&self) -> &'static Context {
        self.allocation.context
    }

    /// For the order of work between streams, which goes by whole allocations.
    pub(crate) fn access(&self, writes: bool) -> Option<Access<'a>> {
        Some(Access { allocation: self.allocation, layout: self.strided.covering(), writes })
    }
}

//! The look-up table whose types are known at run time.

use std::fmt;

use cutone_kernels::formula::depth::Depths;

use super::{Depth, DynView, DynViewMut, Operation, PixelType};
use crate::driver::Contents;
use crate::layout::Layout;
use crate::ops::{self, ThroughTable};
use crate::runtime::Buffer;
use crate::{Error, Result, Shape, Stream};

pub(crate) const ENTRIES: &str = "image of a table's entries";

/// How a GPU reads a [`LookUpTable`](crate::LookUpTable). The results are the same, and the CPU ignores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TablePath {
    /// Through the texture cache. It serves every table of up to 32 bits that is the same for all frames.
    Texture,
    /// From a copy in each block's shared memory. It is faster, and serves tables for 8-bit samples.
    Shared,
    /// From where it lies. It serves tables for 16-bit samples.
    Direct,
}

/// A [`LookUpTable`](crate::LookUpTable) whose types are known at run time.
pub struct DynTable {
    entries: Buffer,
    index: Depth,
    path: TablePath,
}

/// [`Stream::look_up`].
pub fn look_up(table: &DynTable) -> impl Operation {
    table.operation()
}

impl DynTable {
    /// Like [`LookUpTable::from_frames`](crate::LookUpTable::from_frames), for samples of the `index` depth.
    ///
    /// # Errors
    /// Also if the index is not an integer of 8 or 16 bits.
    pub fn new<'a>(
        stream: &Stream,
        index: Depth,
        entries: impl Into<DynView<'a>>,
        bits: u32,
    ) -> Result<Self> {
        let entries = entries.into();
        stream.backend().check_device(ENTRIES, entries.0)?;
        Self::filled(stream, (index, bits), entries.shape(), entries.pixel_type(), |dst| {
            stream.apply_into(ops::copy(), entries, dst)
        })
    }

    /// `fill` writes the entries as an image of this `shape`.
    pub(crate) fn filled(
        stream: &Stream,
        (index, bits): (Depth, u32),
        shape: Shape,
        entry: PixelType,
        fill: impl FnOnce(DynViewMut<'_>) -> Result<()>,
    ) -> Result<Self> {
        PixelType::new(index, 1).check_depth("table's index", Depths::COUNTABLE)?;
        let width = 8 * index.bytes() as u32;
        if !(1..=width).contains(&bits) {
            return Err(Error::InvalidBits { bits, shift: 0, width });
        }
        Error::check_length("entries in the table", 1 << bits, shape.area())?;
        let has_texture = shape.frames == 1 && entry.sample_bytes() <= 4;
        let mut entries = if has_texture {
            Buffer::textured(&stream.queue, shape, entry)?
        } else {
            Buffer::with_layout(&stream.queue, Layout::packed(shape, entry)?, Contents::Unwritten)?
        };
        fill(DynViewMut(entries.region_mut()))?;
        let path = match (index.bytes(), has_texture) {
            (1, _) => TablePath::Shared,
            (_, true) => TablePath::Texture,
            _ => TablePath::Direct,
        };
        Ok(Self { entries: entries.flatten()?, index, path })
    }

    /// The entries, as one row per frame.
    pub fn entries(&self) -> DynView<'_> {
        DynView(self.entries.region())
    }

    /// How a GPU reads it.
    pub fn path(&self) -> TablePath {
        self.path
    }

    /// Like [`LookUpTable::set_path`](crate::LookUpTable::set_path).
    pub fn set_path(&mut self, path: TablePath) -> Result<()> {
        let what = match (path, self.index.bytes()) {
            (TablePath::Shared, 2) => "reading a table of 65,536 entries from shared memory",
            (TablePath::Direct, 1) => "reading a table for bytes from where it lies",
            (TablePath::Texture, _) if self.entries().shape().frames > 1 => {
                "reading a table per frame through a texture"
            }
            (TablePath::Texture, _) if self.entries().pixel_type().sample_bytes() > 4 => {
                "reading entries of 64 bits through a texture"
            }
            _ => {
                self.path = path;
                return Ok(());
            }
        };
        Err(Error::Unsupported { what })
    }

    pub(crate) fn operation(&self) -> ThroughTable<'_> {
        let texture = self.entries.texture().filter(|_| self.path == TablePath::Texture);
        ThroughTable { rows: self.entries().into(), index: Depths::of(&[self.index]), texture }
    }
}

impl fmt::Debug for DynTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.entries();
        write!(
            f,
            "DynTable({} to {}, {:?} on {})",
            self.index,
            entries.pixel_type(),
            self.path,
            entries.device()
        )
    }
}

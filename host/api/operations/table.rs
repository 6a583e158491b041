//! The reusable look-up table.

use std::fmt;
use std::marker::PhantomData;

use crate::api::dynamic::table::ENTRIES;
use crate::api::dynamic::{DynTable, DynViewMut};

use crate::api::traits::sealed::Sealed;
use crate::api::traits::{AsView, Countable, Download};
use crate::layout::PixelType;
use crate::{Device, Error, HostView, Pixel, Result, Shape, Stream, TablePath, ViewMut};

/// An entry of type `E` for each value of the sample `S`, on a device, for [`Stream::look_up`].
///
/// [`LookUp`](crate::traits::LookUp) says which images it fits.
///
/// ```
/// # use cutone::{Device, LookUpTable, TablePath};
/// # let stream = Device::cpu().stream()?;
/// let halves: Vec<f32> = (0..256).map(|value| value as f32 / 2.0).collect();
/// let mut table = LookUpTable::<u8, f32>::from_slice(&stream, &halves)?;
/// assert_eq!(table.path(), TablePath::Shared);
/// table.set_path(TablePath::Texture)?;
/// assert_eq!(stream.download(&table)?, halves);
/// # Ok::<(), cutone::Error>(())
/// ```
pub struct LookUpTable<S, E> {
    table: DynTable,
    types: PhantomData<(S, E)>,
}

impl<S: Countable, E: Pixel> LookUpTable<S, E> {
    const BITS: u32 = 8 * size_of::<S>() as u32;

    /// Uploads 256 entries for 8 bits, or 65,536 for 16, from the lowest value up.
    pub fn from_slice(stream: &Stream, entries: &[E]) -> Result<Self> {
        let (index, entry) = (PixelType::of::<S>().depth, PixelType::of::<E>());
        let upload = |dst: DynViewMut<'_>| {
            stream.upload_into(HostView::new(entries, dst.shape())?, ViewMut::new(dst.0))
        };
        DynTable::filled(stream, (index, Self::BITS), Shape::new(entries.len(), 1), entry, upload)
            .map(Self::new)
    }

    /// Copies the entries from one frame with that many pixels, row by row, without waiting for them.
    pub fn from_image(stream: &Stream, entries: impl AsView<Pixel = E>) -> Result<Self> {
        let shape = entries.as_view().shape();
        Error::check_shape(ENTRIES, shape.with_frames(1), shape)?;
        Self::from_frames(stream, entries, Self::BITS)
    }

    /// Like [`from_image`](Self::from_image), with `2^bits` entries in a frame. Larger samples get the last entry.
    /// Several frames make a table for each frame of a batch.
    ///
    /// ```
    /// # use cutone::{Device, HostView, LookUpTable};
    /// # let stream = Device::cpu().stream()?;
    /// let entries = stream.upload(HostView::new(&[0u8, 10, 20, 30, 5, 6, 7, 8], (4, 1, 2))?)?;
    /// let tables = LookUpTable::<u16, u8>::from_frames(&stream, &entries, 2)?;
    /// let batch = stream.upload(HostView::new(&[1u16, 900, 1, 900], (2, 1, 2))?)?;
    /// assert_eq!(stream.download(stream.look_up(&batch, &tables)?)?, [10, 30, 6, 8]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    ///
    /// # Errors
    /// `bits` is 0 or more than a sample has, or a frame has another number of pixels.
    pub fn from_frames(stream: &Stream, entries: impl AsView<Pixel = E>, bits: u32) -> Result<Self> {
        DynTable::new(stream, PixelType::of::<S>().depth, entries.as_view(), bits).map(Self::new)
    }

    fn new(table: DynTable) -> Self {
        Self { table, types: PhantomData }
    }

    /// Overrides the choice of the faster path.
    ///
    /// # Errors
    /// The path does not serve this table.
    pub fn set_path(&mut self, path: TablePath) -> Result<()> {
        self.table.set_path(path)
    }
}

impl<S, E> LookUpTable<S, E> {
    /// How a GPU reads it.
    pub fn path(&self) -> TablePath {
        self.table.path()
    }

    /// Where the entries are.
    pub fn device(&self) -> Device {
        self.table.entries().device()
    }

    pub(super) fn as_dynamic(&self) -> &DynTable {
        &self.table
    }
}

impl<S, E> Sealed for LookUpTable<S, E> {}

impl<S, E: Pixel> Download for &LookUpTable<S, E> {
    type Item = E;

    fn read_back(&self, stream: &Stream) -> Result<Vec<E>> {
        stream.download_region(self.table.entries().0)
    }
}

impl<S, E> fmt::Debug for LookUpTable<S, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sample, entry) = (std::any::type_name::<S>(), std::any::type_name::<E>());
        write!(f, "LookUpTable<{sample}, {entry}>({:?} on {})", self.path(), self.device())
    }
}

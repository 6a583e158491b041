//! CLAHE a stage at a time.

use std::marker::PhantomData;

use crate::api::pixel::depth_of;
use crate::api::traits::{AsViewMut, MaybeMasked, MaybeMaskedMut, Tone};
use crate::{Image, Origin, Pixel, Result, Stream, TileCounts, TileTables, ViewMut};

/// # CLAHE in stages
///
/// For a scene that is too large to hold, or tables that are to serve many frames: count the tiles, make their tables,
/// and apply those. Patches have any size and come in any order. If each pixel is counted once, every byte is that of
/// [`clahe_with`](Self::clahe_with) on the whole scene.
///
/// ```
/// # use cutone::{Clahe, Device, HostView, Image, Rect, TileCounts};
/// # let stream = Device::cpu().stream()?;
/// # let pixels: Vec<u8> = (0..200 * 100).map(|i| (i % 97) as u8).collect();
/// # let scene = stream.upload(HostView::new(&pixels, (200, 100))?)?;
/// let (left, right) = (Rect::new(0, 0, 70, 100), Rect::new(70, 0, 130, 100));
/// let mut counts = TileCounts::zeros(&stream, (200, 100), Clahe::new())?;
/// for patch in [right, left] {
///     stream.count_tiles(scene.view(patch)?, (patch.x, patch.y), &mut counts)?;
/// }
/// let tables = stream.tile_tables(&counts)?;
/// let enhanced: Image<u8> = stream.apply_tiles(scene.view(right)?, (70, 0), &tables)?;
/// assert_eq!(stream.download(&enhanced)?, stream.download(stream.clahe(&scene, Clahe::new())?.view(right)?)?);
/// # Ok::<(), cutone::Error>(())
/// ```
///
/// # Errors
/// A patch reaches outside its scene, or counts or tables were made for other settings.
impl Stream {
    /// Adds a `patch` that starts at `origin` in the scene to the `counts`.
    pub fn count_tiles<P: Pixel>(
        &self,
        patch: impl MaybeMasked<Pixel = P>,
        origin: impl Into<Origin>,
        counts: &mut TileCounts<P>,
    ) -> Result<()> {
        let TileCounts { values, settings, .. } = counts;
        self.run_into(settings.counting(origin.into()), patch, ViewMut::<i32>::new(values.region_mut()))
    }

    /// Adds the counts of a `part` of the scene, such as another process has made, to the `total`.
    pub fn add_tile_counts<P: Pixel>(&self, total: &mut TileCounts<P>, part: &TileCounts<P>) -> Result<()> {
        total.settings.check_same("counts", &part.settings)?;
        self.add_in_place(total.values_mut(), part.values())
    }

    /// The tables for these `counts`. Pixels that were not counted are taken as masked out.
    pub fn tile_tables<P: Pixel>(&self, counts: &TileCounts<P>) -> Result<TileTables<P>> {
        let values = self.run_allocating(&counts.settings.tabling(), counts.values().into(), None, None)?;
        Ok(TileTables { values, settings: counts.settings.clone(), pixel: PhantomData })
    }

    /// [`tile_tables`](Self::tile_tables) into `tables` of the same settings.
    pub fn tile_tables_into<P: Pixel>(
        &self,
        counts: &TileCounts<P>,
        tables: &mut TileTables<P>,
    ) -> Result<()> {
        counts.settings.check_same("tables", &tables.settings)?;
        self.apply_into(counts.settings.tabling(), counts.values(), tables.values_mut())?;
        // They may differ in their range on the device.
        tables.settings = counts.settings.clone();
        Ok(())
    }

    /// Enhances a `patch` that starts at `origin` in the scene. The `tables` of a single picture serve a patch of any
    /// number of frames.
    pub fn apply_tiles<Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        patch: impl MaybeMasked<Pixel = P>,
        origin: impl Into<Origin>,
        tables: &TileTables<P>,
    ) -> Result<Image<Q>> {
        self.run_new(tables.settings.applying(origin.into(), tables.values(), depth_of::<Q>()), patch)
    }

    /// [`apply_tiles`](Self::apply_tiles) into `dst`.
    pub fn apply_tiles_into<Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        patch: impl MaybeMasked<Pixel = P>,
        origin: impl Into<Origin>,
        tables: &TileTables<P>,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.run_into(tables.settings.applying(origin.into(), tables.values(), depth_of::<Q>()), patch, dst)
    }

    /// [`apply_tiles`](Self::apply_tiles) in place.
    pub fn apply_tiles_in_place<P: Pixel<Sample: Tone>>(
        &self,
        patch: impl MaybeMaskedMut<Pixel = P>,
        origin: impl Into<Origin>,
        tables: &TileTables<P>,
    ) -> Result<()> {
        self.run_in_place(tables.settings.applying(origin.into(), tables.values(), depth_of::<P>()), patch)
    }
}

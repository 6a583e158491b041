//! Uploads and downloads.

use super::Backend;
use crate::Result;
use crate::driver::Contents;
use crate::job::Target;
use crate::layout::Layout;
use crate::runtime::{Buffer, HostRegion, HostRegionMut, Region, RegionMut};

/// A GPU's copy engine spends as long on any row as on one of this many bytes.
const SHORT_ROW_BYTES: usize = 256;
/// A frame that does not continue the one before needs a call of the driver, which is worth this many rows.
const ROWS_PER_CALL: usize = 2048;
/// The cost of an allocation and a launch, in rows.
const ROWS_PER_DETOUR: usize = 8192;

impl Backend<'_> {
    pub fn upload(self, src: HostRegion<'_>, dst: RegionMut<'_>) -> Result<()> {
        let Some(mut packed) = self.detour(src.layout(), dst.shared()) else {
            return self.queue.upload(src, dst);
        };
        self.queue.upload(src, packed.region_mut())?;
        self.copy(Target { src: Some(packed.region()), ..Target::in_place(dst) })?;
        if src.is_pinned() { Ok(()) } else { self.queue.synchronize() }
    }

    pub fn download(self, src: Region<'_>, dst: HostRegionMut<'_>) -> Result<()> {
        let Some(mut packed) = self.detour(dst.layout(), src) else { return self.queue.download(src, dst) };
        self.copy(Target { src: Some(src), ..Target::in_place(packed.region_mut()) })?;
        self.queue.download(packed.region(), dst)
    }

    /// An image without gaps for the pixels to pass through, if that is faster and there is room. A transfer that
    /// will be refused gets none.
    fn detour(self, host: &Layout, image: Region<'_>) -> Option<Buffer> {
        let (rows, calls) = (
            image.shape.height * image.shape.frames,
            if image.rows_run_on() { 0 } else { image.shape.frames },
        );
        let wasted_rows =
            (rows + calls * ROWS_PER_CALL).saturating_sub(rows * image.row_bytes() / SHORT_ROW_BYTES);

        let is_faster =
            self.gpu.is_some() && !image.is_packed() && wasted_rows > ROWS_PER_DETOUR.max(rows / 4);
        if !is_faster || host.shape != image.shape || self.check_device("image", image).is_err() {
            return None;
        }
        Buffer::with_layout(
            self.queue,
            Layout::packed(image.shape, image.pixel_type).ok()?,
            Contents::Unwritten,
        )
        .ok()
    }
}

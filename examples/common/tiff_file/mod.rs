//! TIFF and BigTIFF, with their stacks of pages, their bands and their signed and float samples.

mod encode;
mod page;
mod stack;
mod tags;

use std::borrow::Cow;
use std::io::Cursor;

pub use encode::encode;
pub use stack::decode;
pub use tags::KeptTag;

type Decoder<'a> = tiff::decoder::Decoder<Cursor<Cow<'a, [u8]>>>;

/// A damaged header must not ask for all memory.
const MOST_PAGE_BYTES: usize = 4 << 30;
/// The value of `ExtraSamples` for plain alpha. That of premultiplied alpha is one less.
const ALPHA: u16 = 2;

pub fn is_tiff(file: &[u8]) -> bool {
    [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"].iter().any(|start| file.starts_with(*start))
}

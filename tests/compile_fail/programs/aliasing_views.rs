use cutone::{Clahe, Image, Masked, PinnedImage, Rect, Result, Stream};

pub fn source_is_destination(stream: &Stream, mut image: Image<u8>) -> Result<()> {
    stream.clahe_into(&image, Clahe::new(), &mut image) //~ also borrowed as immutable
}

pub fn views_overlap(stream: &Stream, mut image: Image<u8>, rect: Rect) -> Result<()> {
    stream.copy_into(image.view(rect)?, image.view_mut(rect)?) //~ also borrowed as immutable
}

pub fn two_writers(stream: &Stream, mut image: Image<u8>) -> Result<()> {
    let first = image.frame_mut(0)?;
    stream.fill(image.frame_mut(0)?, 1)?; //~ mutable more than once
    stream.fill(first, 2)
}

pub fn image_is_its_own_mask(stream: &Stream, mut image: Image<u8>) -> Result<()> {
    stream.fill(Masked::new(&mut image, &image), 0) //~ also borrowed as mutable
}

pub fn whole_and_part(stream: &Stream, mut image: Image<u8>) -> Result<()> {
    let whole = image.as_view_mut();
    let (left, _) = whole.split_at_column(1)?;
    stream.copy_into(left, whole) //~ use of moved value
}

pub fn destination_is_shared(stream: &Stream, src: Image<u8>, dst: Image<u8>) -> Result<()> {
    stream.copy_into(&src, dst.as_view()) //~ AsViewMut` is not satisfied
}

pub fn pixels_are_lent_during_a_copy(stream: &Stream, src: Image<u8>, mut host: PinnedImage<u8>) -> Result<u8> {
    let pixels = host.pixels()?;
    stream.download_async(&src, &mut host)?; //~ also borrowed as immutable
    Ok(pixels[0])
}

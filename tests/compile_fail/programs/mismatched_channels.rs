use cutone::{Divide, EvenBins, Image, LookUpTable, Masked, Stream};

pub fn between_images(stream: &Stream, rgb: &Image<[u8; 3]>, rgba: &mut Image<[u8; 4]>) {
    let _ = stream.copy_into(rgb, &mut *rgba); //~ Pixel == [u8; 3]
    let _ = stream.convert_scale_into(rgb, 1.0, 0.0, &mut *rgba); //~ Channels
    let _ = stream.bitwise_and(rgb, &*rgba); //~ cannot be combined with pixels of `[u8; 3]`
    let _ = stream.divide::<[u8; 3], _>(rgb, &*rgba, Divide::new()); //~ not an operand of arithmetic on pixels of `[u8; 3]`
    let _ = Masked::new(rgb, rgb); //~ Pixel == u8
}

pub fn in_settings(stream: &Stream, rgb: &Image<[u8; 3]>, bins: EvenBins, table: &LookUpTable<u8, [u8; 4]>) {
    let _ = stream.bitwise_xor(rgb, [1u8, 2]); //~ cannot be combined with pixels of `[u8; 3]`
    let _ = stream.hist_even(rgb, [bins; 4]); //~ is not a setting for the channels of `[u8; 3]`
    let _ = stream.look_up(rgb, table); //~ a table of `[u8; 4]` cannot be applied to `[u8; 3]`
}

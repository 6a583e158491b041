//! A refused call names its cause, allocates nothing large, writes nothing and leaves the stream working.

mod allocator;

/// Asserts the error's variant and that its message holds each of the words.
macro_rules! assert_refused {
    ($call:expr, $variant:ident $(, $words:expr)* $(,)?) => {{
        let error = $crate::bad_input::refusal(|| $call);
        assert!(matches!(error, cutone::Error::$variant { .. }), "{error:?}");
        $(assert!(error.to_string().contains($words), "{:?} is not in: {error}", $words);)*
    }};
}

mod channels;
mod clahe;
mod extremes;
mod layouts;
mod limits;
mod operands;
mod pieces;
mod settings;
mod types;

use cutone::{Error, Result, Stream, View, ViewMut};

use crate::common::{Framed, streams};

const SIZE: (usize, usize) = (6, 4);

#[track_caller]
fn refusal<T>(call: impl FnOnce() -> Result<T>) -> Error {
    let (result, largest) = allocator::largest_during(call);
    let error = result.err().expect("the call was accepted");
    assert!(largest < 4096, "{largest} bytes were allocated before: {error}");
    error
}

/// Gives `attempts` a source and a destination of [`SIZE`], and checks afterwards that they did no harm.
fn harmless_on(stream: &Stream, attempts: impl Fn(&Stream, View<u8>, &mut ViewMut<u8>)) {
    let [first, second] = [[1; 24], [2; 24]];
    let [src, mut dst] = [first, second].map(|pixels| Framed::new(stream, &pixels, SIZE, (1, 1)));
    attempts(stream, src.view(), &mut dst.view_mut());
    assert_eq!(dst.read(stream), second);
    stream.copy_into(src.view(), dst.view_mut()).unwrap();
    assert_eq!(dst.read(stream), first);
}

fn harmless(attempts: impl Fn(&Stream, View<u8>, &mut ViewMut<u8>)) {
    streams().for_each(|stream| harmless_on(&stream, &attempts));
}

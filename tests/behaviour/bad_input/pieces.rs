//! An array in pieces.

use cutone::dynamic::Depth::{F32, U8, U16};
use cutone::dynamic::{self, DynArray, Piece, Piecewise, Tally};
use cutone::{AutoRange, Clahe, ClaheVideo, ContinuousClahe, Device};

#[test]
fn pieces_and_steps_that_do_not_fit() {
    let (stream, samples) = (Device::cpu().stream().unwrap(), [7u8; 24]);
    let (piece, mut dst) =
        (DynArray::from_slice(&samples, &[4, 6]).unwrap(), DynArray::zeros(&stream, &[4, 6], U8).unwrap());
    let (first, enhancing) = (Piece::new(&piece, &[0, 0]), dynamic::clahe(Clahe::new(), None));
    let mut whole = Piecewise::new(&enhancing, &[8, 8], None, U8).unwrap();
    for origin in [[5, 0], [0, usize::MAX]] {
        assert_refused!(
            whole.measure(&stream, &Piece::new(&piece, &origin)),
            ArrayShapeMismatch,
            "piece",
            "[8, 8]"
        );
    }
    assert_refused!(whole.measure(&stream, &Piece::new(&piece, &[0])), LengthMismatch, "origin");
    assert_refused!(
        whole.measure(&stream, &first.masked(&piece.view().slice(0, 0..3, 1).unwrap())),
        ArrayShapeMismatch,
        "mask"
    );
    assert_refused!(whole.measure_reference(&stream, &first), Unsupported, "reference");
    assert_refused!(whole.apply_into(&stream, &first, &mut dst), LengthMismatch, "passes");
    for bytes in [&[][..], &[1; 9], &[0xff; 64]] {
        assert_refused!(whole.resume(bytes), Unsupported, "state");
        assert_refused!(Tally::from_bytes(bytes), Unsupported, "tally");
    }
    whole.conclude(&stream, &Tally::default()).unwrap();
    assert_refused!(whole.conclude(&stream, &Tally::default()), TooLarge, "passes");
    assert_refused!(whole.result(), Unsupported, "each has its own");
    assert_refused!(
        whole.apply_into(&stream, &first, &mut DynArray::zeros(&stream, &[4, 5], U8).unwrap()),
        ArrayShapeMismatch,
        "destination"
    );
    assert_eq!(stream.download(&dst).unwrap(), [0; 24]);

    assert_refused!(Piecewise::new(&enhancing, &[8, 8], None, F32), TypeMismatch, "f32");
    assert_refused!(
        Piecewise::new(&enhancing, &[8, 8], None, U16).unwrap().measure(&stream, &first),
        TypeMismatch,
        "piece"
    );
    let mut video = ClaheVideo::new(ContinuousClahe::new(), 0.1);
    let following = dynamic::clahe_video(AutoRange::new(), &mut video, None);
    assert_refused!(Piecewise::new(&following, &[8, 8], None, U8), Unsupported, "video");
}

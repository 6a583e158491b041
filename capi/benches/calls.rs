//! The host's time for a call through the C functions, beside the same call on Rust's images. It needs a GPU.

use std::mem::MaybeUninit;
use std::ptr::{null, null_mut, with_exposed_provenance_mut};
use std::time::Instant;

use cutone::{Device, RawImage, Result, Stream};
use cutone_c::{
    cutone_array, cutone_bitwise_not, cutone_equalize, cutone_image, cutone_memory, cutone_status,
    cutone_stream_cuda, cutone_type,
};

const CALLS: u32 = 50;
const ROUNDS: usize = 101;

/// The median microseconds of each call. They take turns, so that a busy host slows both alike.
fn microseconds(stream: &Stream, calls: [&mut dyn FnMut(); 2]) -> Result<[f64; 2]> {
    let mut times = calls.map(|call| (call, Vec::new()));
    for _ in 0..ROUNDS {
        for (call, rounds) in &mut times {
            stream.synchronize()?;
            let start = Instant::now();
            (0..CALLS).for_each(|_| call());
            rounds.push(start.elapsed());
        }
    }
    Ok(times.map(|(_, mut rounds)| {
        rounds.select_nth_unstable(ROUNDS / 2).1.as_secs_f64() * 1e6 / f64::from(CALLS)
    }))
}

fn in_c(RawImage { address, shape, pitch, .. }: RawImage) -> cutone_array {
    let (memory, bytes) =
        (MaybeUninit::new(cutone_memory::CUTONE_GPU), MaybeUninit::new(cutone_type::CUTONE_U8));
    // SAFETY: the images outlive the calls.
    unsafe {
        cutone_image(
            with_exposed_provenance_mut(address as usize),
            memory,
            bytes,
            shape.width,
            shape.height,
            1,
            pitch,
        )
    }
}

fn main() -> Result<()> {
    let owner = Device::cuda(0)?.stream()?;
    let (handle, mut created) = (owner.cuda_handle().expect("it is a GPU's"), null_mut());
    // SAFETY: the owner outlives both.
    let (stream, c_stream) = unsafe {
        assert_eq!(cutone_stream_cuda(0, handle, Some(&mut created)), cutone_status::CUTONE_OK);
        (owner.device().adopt_stream(handle)?, Box::from_raw(created))
    };
    let (src, mut dst) = (stream.zeros::<u8>((1001, 777))?, stream.zeros::<u8>((1001, 777))?);
    let (from, to) = (in_c(stream.export(&src)?), in_c(stream.export_mut(&mut dst)?));
    let check = |status| assert_eq!(status, cutone_status::CUTONE_OK);

    println!("| Call | Rust (µs) | C (µs) |\n| --- | ---: | ---: |");
    let [rust, c] = microseconds(
        &stream,
        [&mut || stream.bitwise_not_into(&src, &mut dst).unwrap(), &mut || {
            check(cutone_bitwise_not(Some(&c_stream), Some(&from), None, Some(&to)))
        }],
    )?;
    println!("| `bitwise_not` | {rust:.1} | {c:.1} |");
    // SAFETY: the settings are null.
    let equalize =
        |stream| check(unsafe { cutone_equalize(Some(stream), Some(&from), None, Some(&to), null()) });
    let [rust, c] = microseconds(
        &stream,
        [&mut || stream.equalize_hist_into(&src, &mut dst).unwrap(), &mut || equalize(&c_stream)],
    )?;
    println!("| `equalize` | {rust:.1} | {c:.1} |");
    let adopted = || {
        // SAFETY: as above.
        unsafe { owner.device().adopt_stream(handle) }.unwrap().equalize_hist_into(&src, &mut dst).unwrap()
    };
    let [anew, _] = microseconds(&stream, [&mut { adopted }, &mut || ()])?;
    println!("| `equalize`, on a stream that is adopted for the call | {anew:.1} | |");
    Ok(())
}

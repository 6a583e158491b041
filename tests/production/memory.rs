//! Running out of device memory, and how much of it operations take.

use cutone::{ChannelOrder, Clahe, Device, Error, Image, Pixel, Result, Shape, Stream};

use crate::common::devices::{is_twin, on_each_device, private_twin, small_twin, usage_after_trim};
use crate::common::{assert_same, assert_says, upload};
use crate::operands::Operands;
use crate::operations::PER_PIXEL;
use crate::stall::while_stalled;

fn image_of(stream: &Stream, bytes: usize) -> Result<Image<u8>> {
    let width = bytes.min(1 << 16);
    stream.zeros((width, bytes / width))
}

/// As many images of this size as fit.
pub fn hoard(stream: &Stream, bytes: usize) -> Vec<Image<u8>> {
    const MORE_THAN_FIT: usize = 1000;
    let images: Vec<_> = (0..MORE_THAN_FIT).map_while(|_| image_of(stream, bytes).ok()).collect();
    assert!(images.len() < MORE_THAN_FIT, "the device does not fill up");
    images
}

fn check_recovery_from_full_memory(device: &Device, hoarded_bytes: usize) {
    let start = usage_after_trim(device);
    {
        let (stream, shape) = (device.stream().unwrap(), Shape::new(256, 256));
        let ramp: Vec<u16> = (0..=u16::MAX).collect();
        let mut image = upload(&stream, &ramp, shape);
        stream.bitwise_not_in_place(&mut image).unwrap();
        // Its CLAHE needs twice the hoarded bytes.
        let mut large = stream.zeros::<u16>((1 << 15, hoarded_bytes >> 17)).unwrap();
        let hoarded = hoard(&stream, hoarded_bytes);
        assert!(!hoarded.is_empty());

        let error = image_of(&stream, hoarded_bytes).unwrap_err();
        assert!(matches!(error, Error::OutOfMemory { bytes, .. } if bytes >= hoarded_bytes), "{error:?}");
        assert_says(&error, &["out of memory", "drop images", "trim()"]);

        let error = stream.clahe_in_place(&mut large, Clahe::new().grid(256, 256)).unwrap_err();
        assert!(matches!(error, Error::TablesTooLarge { grid: (256, 256), bins: 65_536, .. }), "{error:?}");
        assert_says(&error, &["fewer tiles or fewer bits"]);

        stream.bitwise_not_in_place(&mut image).unwrap();
        assert_same(&stream.download(&image).unwrap(), &ramp, "inverted twice around the refused calls");

        drop(hoarded);
        image_of(&stream, hoarded_bytes).unwrap();
        stream.clahe_in_place(&mut image, Clahe::new().grid(2, 2).bits(12)).unwrap();
    }
    assert_eq!(usage_after_trim(device), start);
}

#[test]
fn a_full_twin_refuses_images_and_tables_and_recovers() {
    check_recovery_from_full_memory(&small_twin(), 1 << 20);
}

#[cfg(feature = "__gpu")]
#[test]
fn a_full_gpu_refuses_images_and_tables_and_recovers() {
    crate::common::devices::on_each_gpu(|device| check_recovery_from_full_memory(device, 2 << 30));
}

#[cfg(feature = "__gpu")]
#[test]
fn interleaved_bands_are_copied_together_unless_the_gpu_is_full() {
    use cutone::dynamic::{self, Depth, DynArray};
    const BANDS: usize = 13;
    const SHAPE: [usize; 3] = [8192, 8192, BANDS];
    const BYTES: usize = 2 * SHAPE[0] * SHAPE[1] * BANDS;
    crate::common::devices::on_each_gpu(|device| {
        let (stream, bands) = (device.stream().unwrap(), Vec::from_iter(0..BANDS as u16));
        let numbers: Vec<_> = bands.iter().copied().map(f64::from).collect();
        let scene = DynArray::zeros(&stream, &SHAPE, Depth::U16).unwrap().with_layout("HWC").unwrap();
        let scene = stream.apply_array(dynamic::add(&numbers, None), &scene).unwrap();
        let scratch_of_medians = || {
            let medians = stream.apply_array(dynamic::percentiles(&[50.0]), &scene).unwrap();
            assert_eq!(medians.to_vec::<u16>(&stream).unwrap(), bands);
            device.memory_usage().unwrap().scratch
        };
        device.trim().unwrap();
        assert!((BYTES..BYTES + (256 << 20)).contains(&scratch_of_medians()));

        device.trim().unwrap();
        let mut hoarded = hoard(&stream, 512 << 20);
        hoarded.pop();
        assert!(scratch_of_medians() < 512 << 20);
    });
}

#[test]
fn an_impossible_size_is_an_error_and_the_next_call_works() {
    on_each_device(|device| {
        let (start, stream) = (usage_after_trim(device), device.stream().unwrap());
        let error = stream.zeros::<u8>((1 << 30, 1 << 30)).unwrap_err();
        assert!(matches!(error, Error::OutOfMemory { .. }), "{error:?}");
        assert_eq!(device.memory_usage().unwrap(), start);
        assert_eq!(stream.download(stream.zeros::<u8>((2, 1)).unwrap()).unwrap(), [0, 0]);
    });
}

#[test]
fn per_pixel_operations_use_no_scratch() {
    on_each_device(|device| {
        let stream = device.stream().unwrap();
        let mut operands = Operands::new(&stream, Shape::new(131, 37).with_frames(2), 1);
        for operation in PER_PIXEL {
            operation.run(&stream, &mut operands);
            assert_eq!(device.memory_usage().unwrap().scratch, 0, "{operation}");
        }
    });
}

fn scratch_of<P: Pixel>(
    device: &Device,
    shape: Shape,
    operation: impl Fn(&Stream, &mut Image<P>) -> Result<()>,
) -> usize {
    let stream = device.stream().unwrap();
    operation(&stream, &mut stream.zeros(shape).unwrap()).unwrap();
    device.memory_usage().unwrap().scratch
}

#[test]
fn clahe_scratch_depends_on_tiles_and_not_on_pixels() {
    on_each_device(|device| {
        // Small tiles take paths that need even less.
        let side = if is_twin(device) { 1024 } else { 2048 };
        let (small, large) = (Shape::new(2 * side, side), Shape::new(4 * side, 2 * side));
        let (coarse, fine) = (&Clahe::new().grid(2, 2), &Clahe::new().grid(16, 16));
        let gray = |shape, tiles: &Clahe| {
            scratch_of::<u8>(device, shape, |on, image| on.clahe_in_place(image, tiles))
        };
        let deep = |shape| scratch_of::<u16>(device, shape, |on, image| on.clahe_in_place(image, coarse));
        let color = |shape| {
            scratch_of::<[u8; 3]>(device, shape, |on, image| {
                on.clahe_color_in_place(image, coarse, ChannelOrder::Rgb)
            })
        };
        assert_eq!(gray(large, coarse), gray(small, coarse));
        assert_eq!(deep(large), deep(small));
        assert_eq!(color(large), color(small));
        assert!(gray(small, fine) > gray(small, coarse));
    });
}

#[test]
fn ten_times_a_4k_image_takes_at_most_eleven_times_the_memory() {
    const FRAME: Shape = Shape::new(3840, 2160);
    let pipeline_bytes = |device: &Device, shape: Shape| -> Result<usize> {
        let stream = device.stream()?;
        let frame = stream.zeros::<u8>(shape)?;
        let mut enhanced = stream.clahe(&frame, Clahe::new())?;
        stream.equalize_hist_in_place(&mut enhanced)?;
        let level = stream.otsu_threshold(&enhanced)?;
        stream.threshold_in_place(&mut enhanced, &level)?;
        device.memory_usage().map(|usage| usage.images + usage.scratch)
    };
    // A twin would take minutes.
    on_each_device(|device| {
        if !is_twin(device) {
            let one = pipeline_bytes(device, FRAME).unwrap();
            assert!(one >= 2 * FRAME.width * FRAME.height, "{one} bytes cannot hold two frames");
            for tenfold in [Shape::new(5 * FRAME.width, 2 * FRAME.height), FRAME.with_frames(10)] {
                let ten = pipeline_bytes(device, tenfold).unwrap();
                assert!(ten <= 11 * one, "{tenfold} takes {ten} bytes, and {FRAME} takes {one}");
            }
        }
    });
}

#[test]
fn a_stream_that_allocates_stays_close_behind_the_frees() {
    let device = private_twin(1 << 34);
    let [producer, consumer] = [(); 2].map(|()| device.stream().unwrap());
    while_stalled(&consumer, || {
        for _ in 0..12 {
            consumer.export(&image_of(&producer, 128 << 20).unwrap()).unwrap();
        }
        // Each question lets the twin take a step.
        assert!((0..100).all(|_| !producer.is_done().unwrap()), "the allocations did not wait");
    });
    producer.synchronize().unwrap();
    assert!(producer.__twin().unwrap().peak_bytes() <= 512 << 20);
}

#[cfg(feature = "__gpu")]
#[test]
fn handing_images_to_another_stream_keeps_the_pool_under_a_gibibyte() {
    crate::common::devices::lend(&[Device::cuda(0).unwrap()], |device| {
        device.trim().unwrap();
        let [producer, consumer] = [(); 2].map(|()| device.stream().unwrap());
        let (src, mut most) = (producer.zeros::<u16>((3840, 2160)).unwrap(), 0);
        let mut dst = consumer.zeros(src.shape()).unwrap();
        for _ in 0..10_000 {
            consumer.clahe_into(producer.bitwise_not(&src).unwrap(), Clahe::new(), &mut dst).unwrap();
            let usage = device.memory_usage().unwrap();
            most = most.max(usage.images + usage.scratch + usage.pooled);
        }
        println!("at most {most} bytes");
        assert!(most < 1 << 30);
    });
}

#[cfg(feature = "__gpu")]
#[test]
fn an_idle_pool_gives_back_what_exceeds_its_limit() {
    const GRANULE: usize = 64 << 20;
    crate::common::devices::lend(&[Device::cuda(0).unwrap()], |device| {
        let [stream, other] = [(); 2].map(|()| device.stream().unwrap());
        let _in_use = image_of(&stream, 2 << 30).unwrap();
        for limit in [0, 256 << 20, 1 << 30] {
            device.set_pool_limit(limit).unwrap();
            drop([(); 16].map(|()| image_of(&stream, 128 << 20).unwrap()));
            stream.synchronize().unwrap();
            let pooled = device.memory_usage().unwrap().pooled;
            assert!(
                pooled.abs_diff(limit) <= 2 * GRANULE,
                "{pooled} bytes are kept under a limit of {limit}"
            );

            // With two users, the memory is freed on neither's stream.
            other.export(&image_of(&stream, 4 << 30).unwrap()).unwrap();
            let is_given_back = |_| {
                other.synchronize().unwrap();
                device.memory_usage().unwrap().pooled <= limit + 2 * GRANULE
            };
            assert!((0..100_000).any(is_given_back), "the pool stays above a limit of {limit}");
        }
    });
}

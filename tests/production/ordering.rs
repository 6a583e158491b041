//! Work on several streams happens in the order of the calls, and the host goes on meanwhile.

use std::time::Duration;

use cutone::{
    Clahe, ClaheRule, Device, Error, Image, LookUpTable, PinnedImage, Rect, Shape, Stream, TablePath,
};

use crate::common::devices::{lacks_pool, on_each_device, small_twin, usage_after_trim};
use crate::common::{assert_same, inverted, noise, noisy_image, pixel_count};
use crate::stall::while_stalled;

const SHAPE: Shape = Shape::new(301, 77);

/// Two idle streams. `image` holds `pixels`, and `copy` does not.
struct Scene {
    slow: Stream,
    fast: Stream,
    image: Image<u8>,
    copy: Image<u8>,
    pixels: Vec<u8>,
    /// Work behind a stall is pending, except on the CPU.
    is_immediate: bool,
}

fn in_each_scene(test: impl Fn(Scene)) {
    on_each_device(|device| {
        let start = usage_after_trim(device);
        let (slow, fast) = (device.stream().unwrap(), device.stream().unwrap());
        let (image, mut copy) = (noisy_image(&slow, 1, SHAPE), noisy_image(&fast, 2, SHAPE));
        // No kernel can be loaded during a stall.
        fast.copy_into(&image, &mut copy).unwrap();
        fast.bitwise_not_in_place(&mut copy).unwrap();
        fast.fill(&mut copy, 0).unwrap();
        fast.synchronize().unwrap();
        let pixels = noise(1, pixel_count(SHAPE));
        test(Scene { slow, fast, image, copy, pixels, is_immediate: *device == Device::cpu() });
        assert_eq!(usage_after_trim(device), start);
    });
}

#[test]
fn a_reader_waits_for_the_writer() {
    in_each_scene(|Scene { slow, fast, mut image, mut copy, pixels, is_immediate }| {
        while_stalled(&slow, || {
            slow.bitwise_not_in_place(&mut image).unwrap();
            fast.copy_into(&image, &mut copy).unwrap();
            assert_eq!(fast.is_done(), Ok(is_immediate));
        });
        assert_same(&fast.download(&copy).unwrap(), &inverted(&pixels), "what the reader saw");
    });
}

#[test]
fn a_writer_waits_for_the_reader() {
    in_each_scene(|Scene { slow, fast, mut image, mut copy, pixels, is_immediate }| {
        while_stalled(&slow, || {
            slow.copy_into(&image, &mut copy).unwrap();
            fast.fill(&mut image, 7).unwrap();
            assert_eq!(fast.is_done(), Ok(is_immediate));
        });
        assert_same(&fast.download(&copy).unwrap(), &pixels, "what the reader saw");
        assert_same(&slow.download(&image).unwrap(), &vec![7; pixels.len()], "what the writer left");
    });
}

#[test]
fn a_dropped_stream_finishes_its_work() {
    in_each_scene(|Scene { slow, fast, mut image, mut copy, pixels, .. }| {
        let dropped = slow.device().stream().unwrap();
        while_stalled(&slow, || {
            slow.fill(&mut image, 7).unwrap();
            dropped.bitwise_not_in_place(&mut image).unwrap();
            drop(dropped);
            fast.copy_into(&image, &mut copy).unwrap();
        });
        assert_same(&fast.download(&copy).unwrap(), &vec![!7; pixels.len()], "the dropped stream's result");
    });
}

#[test]
fn operands_dropped_in_flight_last_until_their_work_is_done() {
    in_each_scene(|Scene { slow, fast, image, mut copy, pixels, .. }| {
        let mut table = LookUpTable::from_slice(&fast, &Vec::from_iter((0..=u8::MAX).rev())).unwrap();
        table.set_path(TablePath::Texture).unwrap();
        fast.look_up_into(&copy, &table, &mut fast.zeros(SHAPE).unwrap()).unwrap();
        let drop_in_flight = || {
            slow.look_up_into(&image, &table, &mut copy).unwrap();
            drop((image, table));
            // These would wipe the operands if they were given the same memory too early.
            [SHAPE, Shape::new(256, 1)].map(|shape| fast.zeros::<u8>(shape).unwrap())
        };
        let _successors =
            if lacks_pool(&slow.device()) { drop_in_flight() } else { while_stalled(&slow, drop_in_flight) };
        assert_same(&fast.download(&copy).unwrap(), &inverted(&pixels), "the result");
    });
}

#[test]
fn an_event_holds_another_stream_back() {
    in_each_scene(|Scene { slow, fast, is_immediate, .. }| {
        let before = slow.record().unwrap();
        let (held, after) = while_stalled(&slow, || {
            let held = slow.record().unwrap();
            fast.wait_for(&held).unwrap();
            let after = fast.record().unwrap();
            assert_eq!(
                [held.is_done(), after.is_done(), fast.is_done()].map(Result::unwrap),
                [is_immediate; 3]
            );
            (held, after)
        });
        after.synchronize().unwrap();
        assert_eq!([held.is_done(), after.is_done()], [Ok(true), Ok(true)]);
        assert!(after.duration_since(&before).unwrap() >= held.duration_since(&before).unwrap());
        assert_eq!(before.duration_since(&after), Ok(Duration::ZERO));
    });
}

fn pinned(device: &Device, shape: Shape, pixels: &[u8]) -> PinnedImage<u8> {
    let mut pinned = PinnedImage::zeros(device, shape).unwrap();
    assert_same(pinned.pixels().unwrap(), &vec![0; pixels.len()], "a new pinned image");
    pinned.pixels_mut().unwrap().copy_from_slice(pixels);
    pinned
}

#[test]
fn pinned_copies_return_at_once_and_their_pixels_wait() {
    in_each_scene(|Scene { slow, fast, mut copy, pixels, is_immediate, .. }| {
        let mut input = pinned(&slow.device(), SHAPE, &pixels);
        let mut output = PinnedImage::zeros(&slow.device(), SHAPE).unwrap();
        while_stalled(&slow, || {
            slow.upload_async(&input, &mut copy).unwrap();
            fast.bitwise_not_in_place(&mut copy).unwrap();
            fast.download_async(&copy, &mut output).unwrap();
            assert_eq!([input.is_ready(), output.is_ready()], [Ok(is_immediate), Ok(is_immediate)]);
        });
        input.pixels_mut().unwrap().fill(0);
        assert_same(output.pixels().unwrap(), &inverted(&pixels), "the round trip");
        assert_eq!([input.is_ready(), output.is_ready()], [Ok(true), Ok(true)]);
    });
}

#[test]
fn an_upload_from_a_pinned_image_waits_for_the_download_into_it() {
    in_each_scene(|Scene { slow, fast, image, mut copy, pixels, .. }| {
        let mut relay = PinnedImage::zeros(&slow.device(), SHAPE).unwrap();
        while_stalled(&slow, || {
            slow.download_async(&image, &mut relay).unwrap();
            fast.upload_async(&relay, &mut copy).unwrap();
        });
        drop(relay);
        assert_same(&fast.download(&copy).unwrap(), &pixels, "the relayed pixels");
    });
}

#[test]
fn pinned_copies_reach_only_their_view() {
    on_each_device(|device| {
        let (stream, shape) = (device.stream().unwrap(), Shape::new(16, 9).with_frames(2));
        let pixels = noise(1, pixel_count(shape));
        let mut framed = crate::common::Framed::poisoned(&stream, shape, (1, 3));
        stream.upload_async(&pinned(device, shape, &pixels), framed.view_mut()).unwrap();
        assert_same(&framed.read(&stream), &pixels, "the uploaded view");

        let mut row = PinnedImage::zeros(device, (16, 1)).unwrap();
        let refused = stream.download_async(framed.view(), &mut row);
        assert!(matches!(refused, Err(Error::ShapeMismatch { .. })), "{refused:?}");
        let last_row = framed.view().frame(1).and_then(|frame| frame.view(Rect::new(0, 8, 16, 1))).unwrap();
        stream.download_async(last_row, &mut row).unwrap();
        assert_same(row.pixels().unwrap(), &pixels[pixels.len() - 16..], "the downloaded view");
    });
}

#[test]
fn events_and_pinned_images_of_another_device_are_refused() {
    let elsewhere = small_twin();
    let event = elsewhere.stream().unwrap().record().unwrap();
    let pinned = PinnedImage::zeros(&elsewhere, SHAPE).unwrap();
    in_each_scene(|Scene { slow, mut image, .. }| {
        let elapsed = slow.record().unwrap().duration_since(&event).map(drop);
        for refused in [slow.wait_for(&event), slow.upload_async(&pinned, &mut image), elapsed] {
            assert!(matches!(refused, Err(Error::DeviceMismatch { .. })), "{refused:?}");
        }
    });
}

#[test]
fn views_of_a_pinned_image_are_copied_without_waiting() {
    const PATCH: Rect = Rect::new(3, 2, 17, 5);
    in_each_scene(|Scene { slow, fast, image, mut copy, pixels, is_immediate }| {
        let mut ring = PinnedImage::<u8>::zeros(&slow.device(), SHAPE.with_frames(2)).unwrap();
        while_stalled(&slow, || {
            let slot = ring.as_view_mut().frame_mut(1).and_then(|frame| frame.view_mut(PATCH)).unwrap();
            slow.download_into(image.view(PATCH).unwrap(), slot).unwrap();
            fast.upload_into(ring.as_view().frame(1).unwrap(), &mut copy).unwrap();
            assert_eq!(ring.is_ready(), Ok(is_immediate));
        });
        let is_in_patch =
            |index| (2..7).contains(&(index / SHAPE.width)) && (3..20).contains(&(index % SHAPE.width));
        let patched = Vec::from_iter(
            pixels.iter().enumerate().map(|(index, &pixel)| pixel * u8::from(is_in_patch(index))),
        );
        assert_same(&fast.download(&copy).unwrap(), &patched, "the uploaded frame");
        assert_same(ring.pixels().unwrap(), &[vec![0; pixels.len()], patched].concat(), "the pinned frames");
    });
}

#[test]
fn lists_and_clip_limits_are_passed_without_waiting() {
    // Their descriptions take more than one copy.
    const PICTURES: usize = 400;
    let shape = |index: usize| Shape::new(24 + index % 7, 30 - index % 5);
    let results = |stream: &Stream| {
        let list =
            |seed| Vec::from_iter((0..PICTURES).map(|index| noisy_image(stream, seed + index, shape(index))));
        let (pictures, mut results) = ([list(0), list(PICTURES)], [list(0), list(0)]);
        let mut enhance = |call: usize, scale: f64| {
            let limits = Vec::from_iter((0..PICTURES).map(|index| scale * ((index + call) % 3) as f64));
            let rule = ClaheRule::from(Clahe::new().grid(1, 1)).clip_limits(&limits);
            stream.clahe_each_into::<u8, u8>(&pictures[call], rule, &mut results[call]).unwrap();
        };
        enhance(0, 40.0);
        while_stalled(stream, || (0..2).for_each(|call| enhance(call, 1.0)));
        Vec::from_iter(results.iter().flatten().flat_map(|result| stream.download(result).unwrap()))
    };
    on_each_device(|device| {
        let [found, expected] = [device, &Device::cpu()].map(|device| results(&device.stream().unwrap()));
        assert_same(&found, &expected, device);
    });
}

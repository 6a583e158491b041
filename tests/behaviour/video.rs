//! Continuous CLAHE from frame to frame, and with bad operands on the device.

use cutone::{AutoRange, ClaheRule, ClaheVideo, ContinuousClahe, Image, Stream};

use crate::common::{noise, streams, upload};

const SIZE: (usize, usize) = (160, 128);
const SETTINGS: ContinuousClahe = ContinuousClahe::new().clip_limit(3.0).grid(4, 4);

fn is_hot(index: usize) -> bool {
    (60..100).contains(&(index % SIZE.0)) && (40..90).contains(&(index / SIZE.0))
}

/// A cool, textured slope of 14 bits.
fn frame(stream: &Stream, has_hot_object: bool) -> Image<u16> {
    let pixel = |(index, grain): (usize, u8)| {
        7000 + (index % SIZE.0 + index / SIZE.0) as u16
            + u16::from(grain / 4)
            + 900 * u16::from(has_hot_object && is_hot(index))
    };
    upload(stream, &noise(1, SIZE.0 * SIZE.1).into_iter().enumerate().map(pixel).collect::<Vec<_>>(), SIZE)
}

fn next(stream: &Stream, video: &mut ClaheVideo, has_hot_object: bool) -> Vec<u8> {
    stream
        .download(
            stream.clahe_video::<u8, _>(frame(stream, has_hot_object), AutoRange::new(), video).unwrap(),
        )
        .unwrap()
}

#[test]
fn smoothing_by_a_tenth_cuts_the_background_s_jump_fivefold() {
    for stream in streams() {
        // The largest change of any background pixel from one frame to the next, until the video has settled.
        let jump = |smoothing| {
            let video = &mut ClaheVideo::new(SETTINGS, smoothing);
            let frames: Vec<_> = (0..20).map(|index| next(&stream, video, index > 1)).collect();
            let background = (0..SIZE.0 * SIZE.1).filter(|&index| !is_hot(index));
            background
                .flat_map(|index| frames.array_windows().map(move |[a, b]| a[index].abs_diff(b[index])))
                .max()
                .unwrap()
        };
        let (abrupt, smoothed) = (u32::from(jump(1.0)), u32::from(jump(0.1)));
        assert!(abrupt > 100 && smoothed > 0 && abrupt >= 5 * smoothed, "{abrupt} and {smoothed} levels");
    }
}

#[test]
fn a_frame_after_a_reset_is_enhanced_alone() {
    for stream in streams() {
        let alone =
            stream.clahe_continuous::<u8, _>(frame(&stream, true), AutoRange::new(), SETTINGS).unwrap();
        let (alone, video) = (stream.download(alone).unwrap(), &mut ClaheVideo::new(SETTINGS, 0.1));
        next(&stream, video, false);
        assert_ne!(next(&stream, video, true), alone);
        video.reset();
        assert_eq!(next(&stream, video, true), alone);
    }
}

#[test]
fn a_bad_range_on_the_device_gives_zero_and_does_not_disturb_a_video() {
    for stream in streams() {
        let (src, video) = (frame(&stream, false), &mut ClaheVideo::new(SETTINGS, 0.5));
        let good = next(&stream, video, false);
        for pair in [[5.0, 5.0], [9.0, 1.0], [f32::NAN, 1.0], [0.0, f32::INFINITY]] {
            let range = upload(&stream, &pair, (2, 1));
            let tones =
                stream.download(stream.clahe_continuous::<f32, _>(&src, &range, SETTINGS).unwrap()).unwrap();
            assert!(tones.iter().all(|&tone| tone == 0.0), "{pair:?}");
            assert_eq!(
                stream.download(stream.clahe_video::<u8, _>(&src, &range, video).unwrap()).unwrap(),
                good,
                "{pair:?}"
            );
        }
    }
}

#[test]
fn a_bad_clip_limit_on_the_device_is_no_limit() {
    for stream in streams() {
        let src = frame(&stream, true);
        for rule in [
            cutone::Clahe::new().bits(14).grid(2, 2).into(),
            ClaheRule::continuous(SETTINGS, AutoRange::new()),
        ] {
            let run = |rule| stream.download(stream.clahe_with::<u16, _>(&src, rule).unwrap()).unwrap();
            let limits =
                [f64::NAN, f64::INFINITY, -3.0, f64::MAX].map(|limit| upload(&stream, &[limit], (1, 1)));
            for limit in &limits {
                assert!(run(rule.clone().clip_limits(limit)) == run(rule.clone().clip_limits(0.0)));
            }
        }
    }
}

//! Video at the speed of the bus: while one stream computes, the others upload and download.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use common::samples::CAMERA;
use common::{Common, Job, Picture, parse_pair};
use cutone::dynamic::Depth;
use cutone::{Clahe, Device, HostView, Image, PinnedImage, Shape, Stream};

const SETTINGS: Clahe = Clahe::new().clip_limit(2.0);

/// Uploads, enhances and downloads frames tiled from an 8-bit gray image, and compares the rate with that of
/// the copies alone. It checks the results against the CPU's and writes one frame.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The size of a frame
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "3840x2160", value_parser = parse_pair)]
    size: (usize, usize),
    /// The number of frames in flight, each on its own stream
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=32))]
    streams: u8,
    /// How long each of the two measurements lasts
    #[arg(long, default_value = "1", value_parser = parse_seconds)]
    seconds: Duration,
}

fn parse_seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    CopiesAlone,
    Clahe,
}

/// A frame as a decoder or camera would deliver it: straight into pinned memory.
struct Source {
    frame: PinnedImage<u8>,
    enhanced_on_cpu: Vec<u8>,
}

impl Source {
    /// Each `index` pans the picture further, so that no two frames are alike.
    fn new(job: &Job, size: (usize, usize), index: usize) -> Result<Self> {
        let Shape { width, height, .. } = job.input.shape;
        let picture: Vec<u8> = job.input.bytes.iter().step_by(job.input.pixel_bytes()).copied().collect();
        let mut frame = PinnedImage::zeros(&job.stream.device(), size)?;
        for (y, row) in frame.pixels_mut()?.chunks_mut(size.0).enumerate() {
            let panned = picture[y % height * width..][..width].iter().cycle().skip(7 * index);
            row.iter_mut().zip(panned).for_each(|(pixel, &value)| *pixel = value);
        }
        let cpu = Device::cpu().stream()?;
        let enhanced = cpu.clahe(cpu.upload(HostView::new(frame.pixels()?, size)?)?, SETTINGS)?;
        Ok(Self { frame, enhanced_on_cpu: cpu.download(enhanced)? })
    }

    fn expected(&self, work: Work) -> Result<&[u8]> {
        Ok(if work == Work::Clahe { &self.enhanced_on_cpu } else { self.frame.pixels()? })
    }
}

/// A stream with the buffers of one frame in flight.
struct Lane {
    stream: Stream,
    frame: Image<u8>,
    result: PinnedImage<u8>,
}

impl Lane {
    fn new(device: &Device, size: (usize, usize)) -> Result<Self> {
        let stream = device.stream()?;
        Ok(Self { frame: stream.zeros(size)?, result: PinnedImage::zeros(device, size)?, stream })
    }

    /// On a GPU this returns at once.
    fn submit(&mut self, source: &PinnedImage<u8>, work: Work) -> cutone::Result<()> {
        self.stream.upload_async(source, &mut self.frame)?;
        if work == Work::Clahe {
            self.stream.clahe_in_place(&mut self.frame, SETTINGS)?;
        }
        self.stream.download_async(&self.frame, &mut self.result)
    }
}

fn frames_per_second(lanes: &mut [Lane], sources: &[Source], work: Work, duration: Duration) -> Result<f64> {
    let expected = sources.iter().map(|source| source.expected(work)).collect::<Result<Vec<_>>>()?;
    let (start, in_flight, mut frames) = (Instant::now(), lanes.len(), 0);
    while frames < in_flight || start.elapsed() < duration {
        let lane = &mut lanes[frames % in_flight];
        if let Some(finished) = frames.checked_sub(in_flight) {
            // This waits for the lane's last frame. Reading all of it here would measure the host's memory.
            let (result, expected) = (lane.result.pixels()?, expected[finished % sources.len()]);
            let tail = result.len().saturating_sub(1024);
            ensure!(result[tail..] == expected[tail..], "frame {finished} is wrong");
        }
        lane.submit(&sources[frames % sources.len()].frame, work)?;
        frames += 1;
    }
    lanes.iter().try_for_each(|lane| lane.stream.synchronize())?;
    let rate = frames as f64 / start.elapsed().as_secs_f64();
    for frame in frames - in_flight..frames {
        let result = lanes[frame % in_flight].result.pixels()?;
        ensure!(result == expected[frame % sources.len()], "frame {frame} is wrong");
    }
    Ok(rate)
}

fn main() -> Result<()> {
    let Args { common, size, streams, seconds } = Args::parse();
    let job = common.start(CAMERA)?;
    let is_gray = job.depth() == Depth::U8 && job.input.bands() == 1;
    job.require(is_gray && job.input.no_data.is_none(), "8-bit gray without no-data")?;
    let device = job.stream.device();
    // One more source than lanes, so that a lane's stale result cannot pass for the next.
    let sources =
        (0..=streams).map(|index| Source::new(&job, size, index.into())).collect::<Result<Vec<_>>>()?;
    let mut lanes = (0..streams).map(|_| Lane::new(&device, size)).collect::<Result<Vec<_>>>()?;

    let mut measure = |work, duration| frames_per_second(&mut lanes, &sources, work, duration);
    measure(Work::Clahe, seconds / 10)?;
    let (copies, whole) = (measure(Work::CopiesAlone, seconds)?, measure(Work::Clahe, seconds)?);

    println!("{}x{} frames on {streams} streams of {device}, after a warm-up", size.0, size.1);
    println!("upload and download:        {copies:.0} frames per second");
    println!(
        "upload, CLAHE and download: {whole:.0} frames per second, {:.1}% of that",
        100.0 * whole / copies
    );
    println!("the end of every frame and the whole of the last {streams} equal the CPU's result");
    if device.cuda_ordinal().is_none() {
        println!("nothing overlaps on the CPU, so the ratio means something only on a GPU");
    }
    job.write(Picture::from_pixels("a frame", lanes[0].result.pixels()?, size))
}

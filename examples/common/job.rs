//! One run of an example, from its input file to its output file.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cutone::Stream;
use cutone::dynamic::{self, Depth, DynImage, DynView, PixelType};

use crate::number::{load_all, store};
use crate::samples::Sample;
use crate::selection::Selection;
use crate::{DeviceChoice, Part, Picture, chart, no_data, side_by_side, under, white};

const DEFAULT_FOLDER: &str = "example-output";

/// The arguments of every example.
#[derive(Clone, clap::Args)]
pub struct Common {
    /// A PNG, TIFF, JPEG, BMP, WebP or PNM file [default: a bundled sample]
    input: Option<PathBuf>,
    /// The file to write, in the format of its extension [default: example-output/<example>.png or .tif]
    output: Option<PathBuf>,
    /// Replaces OUTPUT if it exists
    #[arg(long)]
    overwrite: bool,
    /// Where to run
    #[arg(long, value_enum, default_value_t)]
    device: DeviceChoice,
    /// Writes the input beside the result, in 8 bits. It shows the middle page of the first band or channel
    #[arg(long)]
    side_by_side: bool,
}

impl Common {
    /// Reads the input, or `sample` if there is none, and opens the device. The job is named after the caller's file.
    #[track_caller]
    pub fn start(&self, sample: Sample) -> Result<Job> {
        let name = Path::new(Location::caller().file()).file_stem().unwrap_or_default();
        if let Some(path) = self.output.as_ref().filter(|_| !self.overwrite) {
            ensure!(!path.exists(), "{} exists: give --overwrite to replace it", path.display());
        }
        let input = self.input.as_deref().map_or_else(sample, Picture::read)?;
        Ok(Job {
            name,
            arguments: self.clone(),
            stream: self.device.open()?.stream()?,
            // An image's mask serves all of its channels, while each band has its own no-data.
            bands_at_once: if input.is_color() && input.no_data.is_none() { 3 } else { 1 },
            input,
            prefers_times: false,
            is_rounded: false,
            times: Cell::default(),
        })
    }
}

/// It hands the example one [`Part`] of the input at a time, and puts the results together with the input's alpha and tags.
pub struct Job {
    name: &'static OsStr,
    arguments: Common,
    pub stream: Stream,
    pub input: Picture,
    bands_at_once: usize,
    prefers_times: bool,
    /// The samples are taken as `f32`.
    pub(crate) is_rounded: bool,
    /// Of the first and the second calls, over all parts.
    pub(crate) times: Cell<[Duration; 2]>,
}

impl Job {
    /// That of each part.
    pub fn pixel_type(&self) -> PixelType {
        let depth = if self.is_rounded { Depth::F32 } else { self.input.pixel_type.depth };
        PixelType::new(depth, self.bands_at_once)
    }

    pub fn depth(&self) -> Depth {
        self.pixel_type().depth
    }

    /// For the corrections, which take only what sensors give. Any other depth becomes `f32`.
    pub fn in_sensor_depth(self) -> Self {
        if matches!(self.depth(), Depth::U8 | Depth::U16 | Depth::I16 | Depth::F32) {
            return self;
        }
        println!("the samples are taken as f32");
        Self { is_rounded: true, ..self }
    }

    /// For an example about colour: any three bands are red, green and blue.
    pub fn in_color(self) -> Self {
        Self { bands_at_once: if self.input.bands() == 3 { 3 } else { 1 }, ..self }
    }

    /// Of a hyperstack with both slices and times, a part has the times of one slice instead of the reverse.
    pub fn along_time(self) -> Self {
        Self { prefers_times: true, ..self }
    }

    /// Refuses an input that is not of the `kind` that the example needs.
    pub fn require(&self, is_met: bool, kind: &str) -> Result<()> {
        ensure!(is_met, "{} is {}, but must be {kind}", self.input.name, self.input.kind());
        Ok(())
    }

    /// How many values a sample can take, for an example that needs 8 or 16 bits without a sign.
    pub fn values(&self) -> Result<usize> {
        self.require(
            matches!(self.depth(), Depth::U8 | Depth::U16),
            "of 8 or 16 bits without a sign, as `stretch` writes",
        )?;
        Ok(white(self.depth()) as usize + 1)
    }

    pub fn convert<'a>(&self, image: impl Into<DynView<'a>>, depth: Depth) -> Result<DynImage> {
        Ok(self.stream.apply(dynamic::convert_scale(&[1.0], &[0.0], depth), image)?)
    }

    /// Every sample, to print or compute with.
    pub fn numbers<'a>(&self, image: impl Into<DynView<'a>>) -> Result<Vec<f64>> {
        Ok(bytemuck::pod_collect_to_vec(&self.stream.download(self.convert(image, Depth::F64)?)?))
    }

    /// Count, minimum, maximum, sum, mean and deviation, for each channel of each page.
    pub fn statistics(&self, image: &DynImage, mask: Option<DynView<'_>>) -> Result<Vec<[f64; 6]>> {
        Ok(self
            .numbers(&self.stream.apply(under(mask, dynamic::statistics()), image)?)?
            .as_chunks()
            .0
            .to_vec())
    }

    /// The largest sample in any channel.
    pub fn brightest(&self, image: &DynImage, mask: Option<DynView<'_>>) -> Result<f64> {
        Ok(self.statistics(image, mask)?.iter().map(|[_, _, maximum, ..]| *maximum).fold(f64::MIN, f64::max))
    }

    /// Saves what `work` makes of each part. No-data becomes NaN, or the least value of an integer.
    pub fn save_tones(&self, work: impl FnMut(&mut Part<'_>) -> Result<DynImage>) -> Result<()> {
        self.save(work, None)
    }

    /// The same for arithmetic, whose no-data keeps its value in integers of the input's depth.
    pub fn save_values(&self, work: impl FnMut(&mut Part<'_>) -> Result<DynImage>) -> Result<()> {
        self.save(work, self.input.no_data)
    }

    fn save(
        &self,
        mut work: impl FnMut(&mut Part<'_>) -> Result<DynImage>,
        own_marker: Option<f64>,
    ) -> Result<()> {
        let mut output: Option<Picture> = None;
        for selection in self.selections() {
            let mut part = Part::new(self, &selection)?;
            let mut result = self.download(&work(&mut part)?)?;
            let PixelType { depth, channels } = result.pixel_type;
            // More than 1 where gray becomes colour.
            let growth = channels / self.bands_at_once;
            let is_one_band = self.input.bands() == 1 && self.input.axes().channels == 1;
            self.require(growth == 1 || is_one_band, "gray or RGB")?;
            if let Some(missing) = &part.missing {
                let marker =
                    no_data::marker(depth, own_marker.filter(|_| depth == self.input.pixel_type.depth));
                no_data::mark(&mut result, |index| missing[index / growth], marker);
            }
            if self.arguments.side_by_side {
                output = Some(side_by_side::draw(self, &selection.copy_from(&self.input), &result)?);
                break;
            }
            let bands = selection.bands.start..selection.bands.start + channels;
            let output = output.get_or_insert_with(|| self.blank_output(&result, growth));
            Selection { bands, ..selection }.copy_into(output, &result.bytes);
        }
        self.print_times();
        self.write(output.context("the input is empty")?)
    }

    /// It has the input's alpha and tags, and the depth and no-data of a part's `result`.
    fn blank_output(&self, result: &Picture, growth: usize) -> Picture {
        let (input, depth) = (&self.input, result.pixel_type.depth);
        let pixel_type = PixelType::new(depth, input.bands() * growth + usize::from(input.has_alpha));
        let mut output = Picture {
            is_rgb: input.is_rgb || growth == 3,
            has_alpha: input.has_alpha,
            no_data: result.no_data,
            hyperstack: input.hyperstack,
            tags: input.tags.clone(),
            ..Picture::new(input.shape, pixel_type, Vec::new())
        };
        let pixel_bytes = output.pixel_bytes();
        output.bytes = vec![0; input.shape.frames * output.page_bytes()];
        if input.has_alpha {
            let PixelType { depth: from, channels } = input.pixel_type;
            let alphas = load_all(from, &input.bytes).skip(channels - 1).step_by(channels);
            let factor = white(depth) / white(from);
            for (alpha, pixel) in alphas.zip(output.bytes.chunks_mut(pixel_bytes)) {
                store(depth, alpha * factor, &mut pixel[pixel_bytes - depth.bytes()..]);
            }
        }
        output
    }

    /// Saves a bar chart of the histograms that `work` makes, with equally many bins in each channel, and prints the
    /// counts if they are few. Slices and times are added up.
    pub fn save_chart(&self, mut work: impl FnMut(&Part<'_>) -> Result<DynImage>) -> Result<()> {
        let (bands, paged_channels) = (self.input.bands(), self.input.axes().channels);
        let mut channels = vec![Vec::new(); bands * paged_channels];
        for selection in self.selections() {
            let histogram = work(&Part::new(self, &selection)?)?;
            let counts: Vec<u32> = bytemuck::pod_collect_to_vec(&self.stream.download(&histogram)?);
            let (bins, first) =
                (histogram.width() / self.bands_at_once, selection.pages[0] % paged_channels * bands);
            for (counts, band) in counts.chunks(bins).zip(selection.bands.cycle()) {
                let totals = &mut channels[first + band];
                totals.resize(bins, 0);
                totals.iter_mut().zip(counts).for_each(|(total, &count)| *total += count as usize);
            }
        }
        self.print_times();
        for (channel, counts) in channels.iter().enumerate().filter(|(_, counts)| counts.len() <= 32) {
            println!("counts of channel {channel}: {counts:?}");
        }
        self.write(Picture::from_pixels("a chart", &chart::draw(&channels), chart::SIZE))
    }

    fn selections(&self) -> Vec<Selection> {
        Selection::all(&self.input, self.bands_at_once, self.prefers_times)
    }

    fn print_times(&self) {
        let [cold, warm] = self.times.get().map(|time| 1e3 * time.as_secs_f64());
        println!("{} of {} on {}", self.name.display(), self.input, self.stream.device());
        println!(
            "took {warm:.3} ms without transfers; the first call, with loading and set-up, took {cold:.3} ms"
        );
    }

    pub(crate) fn upload(&self, picture: &Picture) -> Result<DynImage> {
        Ok(DynImage::upload(&self.stream, &picture.bytes, picture.shape, picture.pixel_type)?)
    }

    pub(crate) fn download(&self, image: &DynImage) -> Result<Picture> {
        Ok(Picture::new(image.shape(), image.pixel_type(), self.stream.download(image)?))
    }

    pub fn write(&self, picture: Picture) -> Result<()> {
        let (path, may_replace) = match &self.arguments.output {
            Some(path) => (path.clone(), self.arguments.overwrite),
            None => {
                fs::create_dir_all(DEFAULT_FOLDER)
                    .with_context(|| format!("cannot make the folder {DEFAULT_FOLDER}"))?;
                let extension =
                    if picture.color_type().is_none() || picture.is_map() { "tif" } else { "png" };
                (Path::new(DEFAULT_FOLDER).join(self.name).with_extension(extension), true)
            }
        };
        picture.write(&path, may_replace)?;
        println!("wrote {}", path.display());
        Ok(())
    }
}

//! One run of an example, from its input file to its output file.

use std::ffi::OsStr;
use std::fs;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cutone::dynamic::{self, Depth, DynImage, DynView, Operation, PixelType};
use cutone::{AutoRange, Rect, Shape, Stream};

use crate::samples::Sample;
use crate::{DeviceChoice, Picture, chart, white};

const DEFAULT_FOLDER: &str = "example-output";

/// The arguments of every example.
#[derive(clap::Args)]
pub struct Common {
    /// A PNG, TIFF, JPEG, BMP, WebP or PNM file [default: a bundled sample]
    input: Option<PathBuf>,
    /// The file to write, in the format of its extension [default: example-output/<example>.png or .tif]
    output: Option<PathBuf>,
    /// Where to run
    #[arg(long, value_enum, default_value_t)]
    device: DeviceChoice,
    /// Writes the input beside the result, in 8 bits. Of a stack, it shows the middle page
    #[arg(long)]
    side_by_side: bool,
}

impl Common {
    /// Reads the input, or `sample` if there is none, and opens the device. The job is named after the caller's file.
    #[track_caller]
    pub fn start(&self, sample: Sample) -> Result<Job> {
        let name = Path::new(Location::caller().file()).file_stem().unwrap_or_default();
        let (input, stream) =
            (self.input.as_deref().map_or_else(sample, Picture::read)?, self.device.open()?.stream()?);
        let (image, alpha) = input.upload(&stream).with_context(|| format!("cannot process {input}"))?;
        Ok(Job {
            name,
            stream,
            input,
            image,
            alpha,
            output: self.output.clone(),
            is_side_by_side: self.side_by_side,
        })
    }
}

pub struct Job {
    name: &'static OsStr,
    pub stream: Stream,
    pub input: Picture,
    /// The input without its alpha, which [`save`](Self::save) puts back.
    pub image: DynImage,
    alpha: Option<DynImage>,
    output: Option<PathBuf>,
    is_side_by_side: bool,
}

impl Job {
    pub fn depth(&self) -> Depth {
        self.image.pixel_type().depth
    }

    /// For the operations that take only what sensors give: any other depth becomes `f32`.
    pub fn in_sensor_depth(mut self) -> Result<Self> {
        if !matches!(self.depth(), Depth::U8 | Depth::U16 | Depth::I16 | Depth::F32) {
            println!("the samples are taken as f32");
            self.image = self.convert(&self.image, 1.0, Depth::F32)?;
        }
        Ok(self)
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

    /// A further picture of the input's type, without its alpha.
    pub fn upload(&self, picture: &Picture) -> Result<DynImage> {
        let (image, _) = picture.upload(&self.stream)?;
        ensure!(
            image.pixel_type() == self.image.pixel_type(),
            "{} is {}, but must be {}",
            picture.name,
            picture.kind(),
            self.input.kind()
        );
        Ok(image)
    }

    pub fn convert<'a>(&self, image: impl Into<DynView<'a>>, factor: f64, depth: Depth) -> Result<DynImage> {
        Ok(self.stream.apply(dynamic::convert_scale(&[factor], &[0.0], depth), image)?)
    }

    /// Every sample, to print or compute with.
    pub fn numbers<'a>(&self, image: impl Into<DynView<'a>>) -> Result<Vec<f64>> {
        Ok(bytemuck::pod_collect_to_vec(&self.stream.download(self.convert(image, 1.0, Depth::F64)?)?))
    }

    /// Count, minimum, maximum, sum, mean and deviation, for each channel of each page.
    pub fn statistics(&self, image: &DynImage) -> Result<Vec<[f64; 6]>> {
        Ok(self.numbers(&self.stream.apply(dynamic::statistics(), image)?)?.as_chunks().0.to_vec())
    }

    /// The largest sample in any channel.
    pub fn brightest(&self, image: &DynImage) -> Result<f64> {
        Ok(self.statistics(image)?.iter().map(|[_, _, maximum, ..]| *maximum).fold(f64::MIN, f64::max))
    }

    /// Runs `work` twice, since a first call also loads kernels and allocates, and prints both times.
    pub fn time<T>(&self, mut work: impl FnMut(&Stream) -> cutone::Result<T>) -> Result<T> {
        let mut timed = || -> Result<(T, f64)> {
            let start = Instant::now();
            let result = work(&self.stream).with_context(|| format!("cannot process {}", self.input))?;
            self.stream.synchronize()?;
            Ok((result, 1e3 * start.elapsed().as_secs_f64()))
        };
        let cold = timed()?.1;
        let (result, warm) = timed()?;
        println!("{} of {} on {}", self.name.display(), self.input, self.stream.device());
        println!(
            "took {warm:.3} ms without transfers; the first call, with loading and set-up, took {cold:.3} ms"
        );
        Ok(result)
    }

    /// Times one operation on the image.
    pub fn apply(&self, operation: impl Operation) -> Result<DynImage> {
        self.time(|stream| stream.apply(&operation, &self.image))
    }

    /// Saves a result of the input's shape, with the input's alpha.
    pub fn save(&self, result: &DynImage) -> Result<()> {
        if self.is_side_by_side {
            return self.save_alone(&self.beside_input(result)?);
        }
        let Some(alpha) = &self.alpha else { return self.save_alone(result) };
        let PixelType { depth, channels } = result.pixel_type();
        let channel = |channel| self.stream.apply(dynamic::pick_channels(&[channel]), result);
        let mut planes = (0..channels).map(channel).collect::<Result<Vec<_>, _>>()?;
        planes.push(self.convert(alpha, white(depth) / white(alpha.pixel_type().depth), depth)?);
        let others: Vec<_> = planes[1..].iter().map(DynImage::as_view).collect();
        self.write(Picture {
            has_alpha: true,
            ..self.download(&self.stream.apply(dynamic::merge(&others), &planes[0])?)?
        })
    }

    /// Saves any image as it is.
    pub fn save_alone(&self, image: &DynImage) -> Result<()> {
        self.write(self.download(image)?)
    }

    /// Saves a bar chart of a histogram with equally many bins in each channel, and prints the counts if they are few.
    /// The pages of a stack are added up.
    pub fn save_chart(&self, histogram: &DynImage) -> Result<()> {
        let mut counts = vec![0; histogram.width()];
        let pages: Vec<u32> = bytemuck::pod_collect_to_vec(&self.stream.download(histogram)?);
        pages
            .iter()
            .enumerate()
            .for_each(|(index, &count)| counts[index % histogram.width()] += count as usize);
        let channels: Vec<_> = counts.chunks(counts.len() / self.image.pixel_type().channels).collect();
        for (channel, counts) in channels.iter().enumerate().filter(|(_, counts)| counts.len() <= 32) {
            println!("counts of channel {channel}: {counts:?}");
        }
        self.write(Picture::from_pixels("a chart", &chart::draw(&channels), chart::SIZE))
    }

    fn beside_input(&self, result: &DynImage) -> Result<DynImage> {
        let (Shape { width, height, frames }, channels) = (result.shape(), result.pixel_type().channels);
        let mut pair =
            DynImage::zeros(&self.stream, (2 * width, height), PixelType::new(Depth::U8, channels))?;
        for (left, image) in [(0, &self.image), (width, result)] {
            let order: Vec<_> = (0..channels).map(|channel| channel % image.pixel_type().channels).collect();
            let page =
                self.stream.apply(dynamic::pick_channels(&order), image.as_view().frame(frames / 2)?)?;
            let range: dynamic::DynRange<'_> = match page.pixel_type().depth {
                Depth::U8 => [0.0, 255.0].into(),
                _ => AutoRange::new().joint_channels(true).into(),
            };
            let half = pair.as_view_mut().view_mut(Rect::new(left, 0, width, height))?;
            self.stream.apply_into(
                dynamic::stretch(range, Depth::U8),
                &self.convert(&page, 1.0, Depth::F32)?,
                half,
            )?;
        }
        Ok(pair)
    }

    fn download(&self, image: &DynImage) -> Result<Picture> {
        let (shape, pixel_type, bytes) = (image.shape(), image.pixel_type(), self.stream.download(image)?);
        Ok(Picture { name: String::new(), shape, pixel_type, has_alpha: false, bytes })
    }

    pub fn write(&self, picture: Picture) -> Result<()> {
        let path = match &self.output {
            Some(path) => path.clone(),
            None => {
                fs::create_dir_all(DEFAULT_FOLDER)
                    .with_context(|| format!("cannot make the folder {DEFAULT_FOLDER}"))?;
                Path::new(DEFAULT_FOLDER)
                    .join(self.name)
                    .with_extension(picture.color_type().map_or("tif", |_| "png"))
            }
        };
        picture.write(&path)?;
        println!("wrote {}", path.display());
        Ok(())
    }
}

//! What an example works on at once: the gray or RGB pages of a file, or those of one band or channel.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cutone::Stream;
use cutone::dynamic::{self, Depth, DynImage, DynView, Operation, PixelType};

use crate::selection::Selection;
use crate::{Job, Picture, floats, no_data};

pub struct Part<'a> {
    job: &'a Job,
    selection: &'a Selection,
    pub image: DynImage,
    /// A mask of the pixels that hold data, if some do not.
    pub valid: Option<DynImage>,
    /// For each sample, if a file marks no-data.
    pub(crate) missing: Option<Vec<bool>>,
}

/// The `operation`, under a `mask` if there is one.
pub fn under<'a>(mask: Option<DynView<'a>>, operation: impl Operation + 'a) -> Box<dyn Operation + 'a> {
    match mask {
        Some(mask) => Box::new(operation.masked(mask)),
        None => Box::new(operation),
    }
}

impl<'a> Part<'a> {
    pub(crate) fn new(job: &'a Job, selection: &'a Selection) -> Result<Self> {
        let samples = selection.copy_from(&job.input);
        let missing = no_data::missing(&samples);
        let image = upload_values(job, &samples).with_context(|| format!("cannot process {}", job.input))?;
        Ok(Self { job, selection, image, valid: valid(job, &samples, missing.as_deref())?, missing })
    }

    /// Prints a finding, and which band or channel it is about.
    pub fn report(&self, finding: &str) {
        println!("{}{finding}", self.selection.label);
    }

    /// A sample of the [`image`](Self::image), with no more digits than its type has.
    pub fn sample_text(&self, sample: f64) -> String {
        if self.job.depth() == Depth::F32 { (sample as f32).to_string() } else { sample.to_string() }
    }

    pub fn mask(&self) -> Option<DynView<'_>> {
        self.valid.as_ref().map(DynImage::as_view)
    }

    /// Runs `work` twice, since a first call also loads kernels and allocates. The job prints both times.
    pub fn time<T>(&self, mut work: impl FnMut(&Stream) -> cutone::Result<T>) -> Result<T> {
        let Job { stream, input, times, .. } = self.job;
        let mut timed = || -> Result<_> {
            let start = Instant::now();
            let result = work(stream).with_context(|| format!("cannot process {input}"))?;
            stream.synchronize()?;
            Ok((result, start.elapsed()))
        };
        let cold = timed()?.1;
        let (result, warm) = timed()?;
        times.update(|[all_cold, all_warm]| [all_cold + cold, all_warm + warm]);
        Ok(result)
    }

    /// Times an operation that treats each pixel alone.
    pub fn apply(&self, operation: impl Operation) -> Result<DynImage> {
        self.time(|stream| stream.apply(&operation, &self.image))
    }

    /// Times an operation that counts pixels, and so must leave no-data out.
    pub fn apply_to_valid(&self, operation: impl Operation) -> Result<DynImage> {
        self.apply(under(self.mask(), operation))
    }

    /// The same part of a further picture, to combine with this one. What is missing there is missing in the result.
    pub fn operand(&mut self, picture: &Picture) -> Result<DynImage> {
        let samples = self.counterpart(picture)?;
        let shape = self.image.shape();
        ensure!(
            [shape, shape.with_frames(1)].contains(&samples.shape),
            "{picture} must have the size of {}",
            self.job.input
        );
        if let Some(theirs) = no_data::missing(&samples) {
            let count = theirs.len() / samples.shape.frames * shape.frames;
            let own = self.missing.get_or_insert_with(|| vec![false; count]);
            own.iter_mut().zip(theirs.iter().cycle()).for_each(|(own, theirs)| *own |= theirs);
        }
        upload_values(self.job, &samples)
    }

    /// The same part of a further picture of any size, and a mask of its pixels that hold data.
    pub fn reference(&self, picture: &Picture) -> Result<(DynImage, Option<DynImage>)> {
        let samples = self.counterpart(picture)?;
        Ok((
            upload_values(self.job, &samples)?,
            valid(self.job, &samples, no_data::missing(&samples).as_deref())?,
        ))
    }

    /// The same part of a dark or flat field, in which nothing may be missing.
    pub fn calibration(&self, picture: &Picture) -> Result<DynImage> {
        let (image, valid) = self.reference(picture)?;
        ensure!(valid.is_none(), "{} has no-data, but must have a value for every pixel", picture.name);
        Ok(image)
    }

    /// A mask of the pixels where the first channel of a `picture` is above 0.
    pub fn selected_by(&self, picture: &Picture) -> Result<DynImage> {
        let pages = self.selection.pages_in(picture, &self.job.input)?;
        let first = Selection { bands: 0..1, pages, label: String::new() }.copy_from(picture);
        let mut mask = self.job.stream.apply(dynamic::threshold(0.0), &self.job.upload(&first)?)?;
        if let Some(valid) = valid(self.job, &first, no_data::missing(&first).as_deref())? {
            self.job.stream.apply_in_place(dynamic::bitwise_and(&valid), &mut mask)?;
        }
        Ok(mask)
    }

    /// One gray band goes with each band of the input.
    fn counterpart(&self, picture: &Picture) -> Result<Picture> {
        let (input, own) = (&self.job.input, self.selection.bands.clone());
        let is_for_all = picture.bands() == 1 && own.len() == 1;
        ensure!(
            picture.pixel_type.depth == input.pixel_type.depth
                && (is_for_all || picture.bands() == input.bands()),
            "{} is {}, but must be {}",
            picture.name,
            picture.kind(),
            input.kind()
        );
        let (bands, pages) = (if is_for_all { 0..1 } else { own }, self.selection.pages_in(picture, input)?);
        Ok(Selection { bands, pages, label: String::new() }.copy_from(picture))
    }
}

fn upload_values(job: &Job, samples: &Picture) -> Result<DynImage> {
    if job.is_rounded { job.upload(&floats::rounded(samples)?) } else { job.upload(samples) }
}

/// A colour pixel holds data if any of its channels does.
fn valid(job: &Job, samples: &Picture, missing: Option<&[bool]>) -> Result<Option<DynImage>> {
    let pixels = missing.unwrap_or_default().chunks(samples.pixel_type.channels);
    let mask: Vec<u8> = pixels.map(|pixel| if pixel.contains(&false) { 255 } else { 0 }).collect();
    let is_needed = mask.contains(&0);
    is_needed
        .then(|| job.upload(&Picture::new(samples.shape, PixelType::new(Depth::U8, 1), mask)))
        .transpose()
}

//! One case on one device in one arrangement.

use bytemuck::cast_slice;
use cutone::{Histogram, Image, Pixel, Result, Shape, Stream, View, ViewMut};
use safetensors::Dtype;

use crate::cases::{self, Array, Case};
use crate::common::{Framed, streams};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Whole images and the allocating call.
    Packed,
    /// Each operand at its own odd offset in a poisoned parent.
    View,
    /// A decoy frame and then the case twice, in every operand.
    Batch,
    /// The same, but with one frame of each second operand for all.
    BatchSharingOperands,
    InPlace,
}

type IntoForm<'a, P, Q> = dyn Fn(View<P>, ViewMut<Q>) -> Result<()> + 'a;

pub struct Trial<'a> {
    pub stream: &'a Stream,
    pub case: &'a Case,
    form: Form,
    label: String,
}

pub fn run_all(operation: &str, run: fn(&Trial)) {
    let cases = cases::read(operation);
    let run_on = &|stream: Stream| {
        for (index, case) in cases.iter().enumerate() {
            for form in [Form::Packed, Form::View, Form::Batch, Form::BatchSharingOperands, Form::InPlace] {
                let label =
                    format!("{operation} case {index} {} as {form:?} on {}", case.settings, stream.device());
                let has_operands = case.arrays.len() > 2;
                if has_operands || form != Form::BatchSharingOperands {
                    run(&Trial { stream: &stream, case, form, label });
                }
            }
        }
    };
    std::thread::scope(|scope| streams().for_each(|stream| _ = scope.spawn(move || run_on(stream))));
}

/// Shows the trial when a call fails or the twin faults.
impl Drop for Trial<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("failed in {}", self.label);
        }
    }
}

impl Trial<'_> {
    pub fn array(&self, name: &str) -> &Array {
        &self.case.arrays[name]
    }

    pub fn frames(&self) -> usize {
        if matches!(self.form, Form::Batch | Form::BatchSharingOperands) { 3 } else { 1 }
    }

    fn margins(&self, role: usize) -> (usize, usize) {
        if self.form == Form::Packed { (0, 0) } else { (2 * role + 1, role % 2 * 2 + 1) }
    }

    fn place<P: Pixel>(&self, array: &Array, frames: usize, role: usize) -> Framed<P> {
        let mut bytes = array.bytes.repeat(frames);
        if frames > 1 {
            bytes[..array.bytes.len()].iter_mut().for_each(|byte| *byte = !*byte / 3);
        }
        let pixels = bytemuck::pod_collect_to_vec(&bytes);
        Framed::new(self.stream, &pixels, array.shape().with_frames(frames), self.margins(role))
    }

    pub fn src<P: Pixel>(&self) -> Framed<P> {
        self.place(self.array("src"), self.frames(), 0)
    }

    /// A second operand, if the case has it.
    pub fn operand<P: Pixel>(&self, name: &str) -> Option<Framed<P>> {
        let frames = if self.form == Form::Batch { self.frames() } else { 1 };
        self.case.arrays.get(name).map(|array| self.place(array, frames, if name == "mask" { 2 } else { 3 }))
    }

    /// Checks the forms with a separate destination.
    pub fn check<P: Pixel, Q: Pixel>(
        &self,
        allocating: &dyn Fn(View<P>) -> Result<Image<Q>>,
        into: &IntoForm<'_, P, Q>,
    ) {
        if self.form == Form::InPlace {
            return;
        }
        let src = self.src::<P>();
        if self.form == Form::Packed {
            let found = self.stream.download(allocating(src.view()).unwrap()).unwrap();
            return self.compare_image(cast_slice(&found), &vec![0; size_of_val(&found[..])]);
        }
        let before = self.case.arrays.get("before");
        let mut dst = match before {
            Some(before) => self.place(before, self.frames(), 1),
            None => Framed::poisoned(self.stream, src.view().shape(), self.margins(1)),
        };
        into(src.view(), dst.view_mut()).unwrap();
        self.compare_image(cast_slice(&dst.read(self.stream)), before.map_or(&[], |before| &before.bytes));
        self.compare(cast_slice(&src.read(self.stream)), self.array("src"));
    }

    /// Checks the in-place form if the result has the source's type.
    pub fn check_in_place<P: Pixel>(&self, in_place: &dyn Fn(ViewMut<P>) -> Result<()>) {
        let (src, expected) = (self.array("src"), self.array("expected"));
        if self.form == Form::InPlace && (src.dtype, &src.axes) == (expected.dtype, &expected.axes) {
            let mut image = self.src::<P>();
            in_place(image.view_mut()).unwrap();
            self.compare_image(cast_slice(&image.read(self.stream)), &src.bytes);
        }
    }

    pub fn check_counts(
        &self,
        allocating: &dyn Fn() -> Result<Histogram>,
        into: &dyn Fn(&mut Histogram) -> Result<()>,
    ) {
        let mut histogram = allocating().unwrap();
        if self.form != Form::Packed {
            let stale = vec![7; self.frames() * histogram.bins().iter().sum::<usize>()];
            histogram = Histogram::from_counts(self.stream, histogram.bins(), &stale).unwrap();
            into(&mut histogram).unwrap();
        }
        self.compare(cast_slice(&self.stream.download(&histogram).unwrap()), self.array("expected"));
    }

    /// Checks a row of statistics per frame, and returns it.
    pub fn check_levels<P: Pixel>(
        &self,
        expected: &[P],
        allocating: &dyn Fn() -> Result<Image<P>>,
        into: &dyn Fn(ViewMut<P>) -> Result<()>,
    ) -> Framed<P> {
        let mut dst = Framed::poisoned(
            self.stream,
            Shape::new(expected.len(), 1).with_frames(self.frames()),
            self.margins(1),
        );
        into(dst.view_mut()).unwrap();
        let found = dst.read(self.stream);
        assert_eq!(found, self.stream.download(allocating().unwrap()).unwrap());
        found.chunks(expected.len()).skip(self.frames() / 2).for_each(|frame| assert_eq!(frame, expected));
        dst
    }

    /// Where a mask governs the output, unselected pixels must hold the `background`.
    fn compare_image(&self, found: &[u8], background: &[u8]) {
        let mut expected = self.array("expected").clone();
        if self.case.arrays.contains_key("before") {
            let mask = &self.array("mask").bytes;
            let pixel_bytes = expected.bytes.len() / mask.len();
            for (index, byte) in
                expected.bytes.iter_mut().enumerate().filter(|(index, _)| mask[index / pixel_bytes] == 0)
            {
                *byte = background[index];
            }
        }
        self.compare(found, &expected);
    }

    fn compare(&self, found: &[u8], expected: &Array) {
        assert_eq!(found.len(), self.frames() * expected.bytes.len());
        let is_bitwise = self.case.settings.get("op").is_some();
        let is_nan = |sample: &[u8]| match expected.dtype {
            Dtype::F32 => bytemuck::pod_read_unaligned::<f32>(sample).is_nan(),
            Dtype::F64 => bytemuck::pod_read_unaligned::<f64>(sample).is_nan(),
            _ => false,
        };
        let size = expected.dtype.bitsize() / 8;
        for (frame, found) in found.chunks(expected.bytes.len()).enumerate().skip(self.frames() / 2) {
            for (index, (found, wanted)) in found.chunks(size).zip(expected.bytes.chunks(size)).enumerate() {
                let is_equal = found == wanted || (!is_bitwise && is_nan(found) && is_nan(wanted));
                assert!(
                    is_equal,
                    "sample {index} of frame {frame} of {:?} is {found:?}, not {wanted:?}",
                    expected.axes
                );
            }
        }
    }
}

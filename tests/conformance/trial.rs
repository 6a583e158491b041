//! One case on one device in one arrangement.

use std::hash::{DefaultHasher, Hasher};

use cutone::dynamic::{Depth, DynImage, Operation};
use cutone::{Shape, Stream};

use crate::cases::{self, Array, Case, is_float, number};
use crate::common::{DynFramed, streams};

/// The arrays of a case that are no input.
const RESULTS: [&str; 5] = ["expected", "at_most", "above", "percentiles", "with_f32_levels"];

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

pub struct Trial<'a> {
    pub stream: &'a Stream,
    pub case: &'a Case,
    pub form: Form,
    /// Every bit counts, even in a NaN or a zero.
    is_bitwise: bool,
    label: String,
}

pub fn run_all(operation: &str, run: fn(&Trial)) {
    let cases = cases::read(operation);
    let run_on = &|stream: Stream| {
        for (index, case) in cases.iter().enumerate() {
            for form in [Form::Packed, Form::View, Form::Batch, Form::BatchSharingOperands, Form::InPlace] {
                let label =
                    format!("{operation} case {index} {} as {form:?} on {}", case.settings, stream.device());
                let has_operands =
                    case.arrays.keys().any(|name| name != "src" && !RESULTS.contains(&name.as_str()));
                if has_operands || form != Form::BatchSharingOperands {
                    run(&Trial { stream: &stream, case, form, is_bitwise: operation == "bitwise", label });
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

    /// The depth of the result.
    pub fn depth(&self) -> Depth {
        self.array("expected").depth
    }

    /// The depth to ask for, which is none where the case tests the default.
    pub fn asked_depth(&self) -> Option<Depth> {
        (self.case.settings["default_type"] != true).then(|| self.depth())
    }

    /// The `settings`, overruled by the case's `keep_alpha` if it has one.
    pub fn with_alpha<S>(&self, settings: S, keep_alpha: impl FnOnce(S, bool) -> S) -> S {
        match self.case.setting::<Option<bool>>("keep_alpha") {
            Some(keep) => keep_alpha(settings, keep),
            None => settings,
        }
    }

    pub fn frames(&self) -> usize {
        if matches!(self.form, Form::Batch | Form::BatchSharingOperands) { 3 } else { 1 }
    }

    fn margins(&self, role: usize) -> (usize, usize) {
        if self.form == Form::Packed { (0, 0) } else { (2 * role + 1, role % 2 * 2 + 1) }
    }

    pub fn place(&self, array: &Array, frames: usize, role: usize) -> DynFramed {
        let mut bytes = array.bytes.repeat(frames);
        if frames > 1 {
            bytes[..array.bytes.len()].iter_mut().for_each(|byte| *byte = !*byte / 3);
        }
        let kind = (array.shape().with_frames(frames), array.pixel_type());
        DynFramed::new(self.stream, &bytes, kind, self.margins(role))
    }

    pub fn src(&self) -> DynFramed {
        self.place(self.array("src"), self.frames(), 0)
    }

    /// A second operand, if the case has it.
    pub fn operand(&self, name: &str) -> Option<DynFramed> {
        let frames = if self.form == Form::Batch { self.frames() } else { 1 };
        self.case
            .arrays
            .get(name)
            .map(|array| self.place(array, frames, if name.ends_with("mask") { 2 } else { 3 }))
    }

    /// Hands the operation on under the case's mask, if it has one.
    fn under_mask<T>(&self, operation: impl Operation, run: impl FnOnce(&dyn Operation) -> T) -> T {
        match self.operand("mask") {
            Some(mask) => run(&operation.masked(mask.view())),
            None => run(&operation),
        }
    }

    /// Checks an operation that gives the case's expected image.
    pub fn check(&self, operation: impl Operation) {
        self.under_mask(operation, |operation| match self.form {
            Form::Packed => self.check_allocating(operation),
            Form::InPlace => self.check_in_place(operation),
            _ => self.check_into(operation),
        });
    }

    fn check_allocating(&self, operation: &dyn Operation) {
        let (result, expected) =
            (self.stream.apply(operation, self.src().view()).unwrap(), self.array("expected"));
        assert_eq!((result.shape(), result.pixel_type()), (expected.shape(), expected.pixel_type()));
        self.compare_image(&self.stream.download(result).unwrap(), &vec![0; expected.bytes.len()]);
    }

    fn check_into(&self, operation: &dyn Operation) {
        let (src, before) = (self.src(), self.case.arrays.get("before"));
        let kind = (src.view().shape(), self.array("expected").pixel_type());
        let mut dst = match before {
            Some(before) => self.place(before, self.frames(), 1),
            None => DynFramed::poisoned(self.stream, kind, self.margins(1)),
        };
        self.stream.apply_into(operation, src.view(), dst.view_mut()).unwrap();
        self.compare_image(&dst.read(self.stream), before.map_or(&[], |before| &before.bytes));
        self.compare(&src.read(self.stream), self.array("src"));
    }

    fn check_in_place(&self, operation: &dyn Operation) {
        if self.array("src").pixel_type() == self.array("expected").pixel_type() {
            let mut image = self.src();
            self.stream.apply_in_place(operation, image.view_mut()).unwrap();
            self.compare_image(&image.read(self.stream), &self.array("src").bytes);
        }
    }

    /// Checks an operation that gives a row of counts or levels for each frame, and returns those rows.
    pub fn check_rows(&self, operation: impl Operation, expected: &Array) -> DynImage {
        let rows = self.reshaped(operation, &self.src());
        assert_eq!(rows.shape(), Shape::new(rows.width(), 1).with_frames(self.frames()));
        self.compare(&self.stream.download(&rows).unwrap(), expected);
        rows
    }

    /// The result of an operation that changes the shape, which is the same in a new image as in a view.
    pub fn reshaped(&self, operation: impl Operation, src: &DynFramed) -> DynImage {
        self.under_mask(operation, |operation| {
            let result = self.stream.apply(operation, src.view()).unwrap();
            let mut dst =
                DynFramed::poisoned(self.stream, (result.shape(), result.pixel_type()), self.margins(1));
            self.stream.apply_into(operation, src.view(), dst.view_mut()).unwrap();
            assert_eq!(self.stream.download(&result).unwrap(), dst.read(self.stream));
            result
        })
    }

    /// The frames of a result that are not decoys.
    pub fn real_frames<'a, T>(
        &self,
        found: &'a [T],
        len: usize,
    ) -> impl Iterator<Item = &'a [T]> + use<'a, T> {
        assert_eq!(found.len(), self.frames() * len);
        found.chunks(len).skip(self.frames() / 2)
    }

    /// Where a mask governs the output, unselected pixels must hold the `background`.
    fn compare_image(&self, found: &[u8], background: &[u8]) {
        let mut expected = self.array("expected").clone();
        if !self.case.arrays.contains_key("before") {
            return self
                .real_frames(found, expected.bytes.len())
                .for_each(|frame| self.compare_result(frame));
        }
        let mask = &self.array("mask").bytes;
        let pixel_bytes = expected.bytes.len() / mask.len();
        for (index, byte) in
            expected.bytes.iter_mut().enumerate().filter(|(index, _)| mask[index / pixel_bytes] == 0)
        {
            *byte = background[index];
        }
        self.compare(found, &expected);
    }

    /// Checks one whole result, which lies from `expected` to `at_most` if the case has a tolerance.
    pub fn compare_result(&self, found: &[u8]) {
        let least = self.array("expected");
        let Some(most) = self.case.arrays.get("at_most") else { return self.compare_samples(found, least) };
        assert_eq!([found.len(), most.bytes.len()], [least.bytes.len(); 2]);
        let size = least.depth.bytes();
        for index in 0..found.len() / size {
            let [value, low, high] = [found, &least.bytes[..], &most.bytes[..]]
                .map(|bytes| number(least.depth, &bytes[index * size..][..size]));
            let is_within = if low.is_nan() { value.is_nan() } else { (low..=high).contains(&value) };
            assert!(
                is_within,
                "sample {index} of {:?} is {value:?}, not from {low:?} to {high:?}",
                least.axes
            );
        }
        let first = self.case.first_result.get_or_init(|| Array { bytes: found.to_vec(), ..least.clone() });
        self.compare_samples(found, first);
        self.print_digest(found.chunks(size).map(|sample| number(least.depth, sample)));
    }

    /// For a result that has a tolerance, so that runs on two kinds of processor can be compared.
    pub fn print_digest(&self, values: impl Iterator<Item = f64>) {
        if self.form == Form::Packed {
            let mut hasher = DefaultHasher::new();
            values
                .for_each(|value| hasher.write_u64(if value.is_nan() { 1 } else { (value + 0.0).to_bits() }));
            println!("digest {:016x} of {}", hasher.finish(), self.label);
        }
    }

    pub fn compare(&self, found: &[u8], expected: &Array) {
        self.real_frames(found, expected.bytes.len()).for_each(|frame| self.compare_samples(frame, expected));
    }

    fn compare_samples(&self, found: &[u8], expected: &Array) {
        assert_eq!(found.len(), expected.bytes.len());
        let (size, by_value) = (expected.depth.bytes(), is_float(expected.depth) && !self.is_bitwise);
        for (index, (found, wanted)) in found.chunks(size).zip(expected.bytes.chunks(size)).enumerate() {
            if found != wanted {
                let [a, b] = [found, wanted].map(|sample| number(expected.depth, sample));
                let is_equal = by_value && (a == b || (a.is_nan() && b.is_nan()));
                assert!(
                    is_equal,
                    "sample {index} of {:?} is {a:?} {found:?}, not {b:?} {wanted:?}",
                    expected.axes
                );
            }
        }
    }
}

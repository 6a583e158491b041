//! From Python's values to typed arguments, with errors that name the argument.

use cutone::dynamic::Depth;
use cutone::{AutoRange, ChannelOrder, ColorModel, ColorSpace, EqualizeRule};
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyFloat, PyInt, PyList, PySequence, PyString, PyTuple};

use crate::call::Call;
use crate::depths::depth_named;
use crate::errors::{Result, wrong_type, wrong_value};
use crate::frameworks;

/// A plain value.
pub trait Parse: Sized {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self>;
}

/// A plain value, or one that may be an array, which the call borrows later.
pub trait Argument: Sized {
    fn read<'py>(name: &'static str, value: &Bound<'py, PyAny>, call: &mut Call<'py>) -> Result<Self>;
}

impl<T: Parse> Argument for T {
    fn read<'py>(name: &'static str, value: &Bound<'py, PyAny>, _: &mut Call<'py>) -> Result<Self> {
        T::parse(name, value)
    }
}

fn wrong_kind<T>(name: &str, wanted: &str, value: &Bound<'_, PyAny>) -> Result<T> {
    wrong_type(format!("`{name}` must be {wanted}, not {}", value.get_type().name()?))
}

impl<T: Parse> Parse for Option<T> {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        if value.is_none() { Ok(None) } else { T::parse(name, value).map(Some) }
    }
}

impl Parse for f64 {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        value.extract().or_else(|error: PyErr| match value.py() {
            py if error.is_instance_of::<PyTypeError>(py) => wrong_kind(name, "a number", value),
            py if error.is_instance_of::<PyOverflowError>(py) => {
                wrong_value(format!("`{name}` is out of range"))
            }
            _ => Err(error.into()),
        })
    }
}

fn whole<T: TryFrom<i64>>(name: &str, number: f64) -> Result<T> {
    match T::try_from(number as i64) {
        Ok(whole) if number.fract() == 0.0 => Ok(whole),
        _ => wrong_value(format!("`{name}` is {number}, which is out of range or not whole")),
    }
}

macro_rules! whole_numbers {
    ($($type:ty),*) => {$(
        impl Parse for $type {
            fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
                whole(name, f64::parse(name, value)?)
            }
        }
    )*};
}

whole_numbers!(usize, u32, i32);

impl Parse for bool {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        Ok(f64::parse(name, value)? != 0.0)
    }
}

impl Parse for PyBackedStr {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        value.extract().or_else(|_| wrong_kind(name, "a string", value))
    }
}

impl Parse for Depth {
    fn parse(_: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        let name =
            frameworks::module(value.py())?.call_method1(intern!(value.py(), "dtype_name"), (value,))?;
        depth_named(name.extract()?)
    }
}

macro_rules! choices {
    ($type:ident { $($text:literal => $variant:ident),* }) => {
        impl Parse for $type {
            fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
                match value.extract::<&str>() {
                    $(Ok($text) => Ok(Self::$variant),)*
                    _ => wrong_value(format!("`{name}` is {value:?}, but must be one of {:?}", [$($text),*])),
                }
            }
        }
    };
}

choices!(ColorSpace { "lab" => Lab, "ycrcb" => YCrCb });
choices!(ChannelOrder { "rgb" => Rgb, "bgr" => Bgr });
choices!(EqualizeRule { "opencv" => OpenCv, "pillow" => Pillow });
choices!(ColorModel { "gray" => Gray, "rgb" => Rgb, "bgr" => Bgr, "hsv" => Hsv, "lab" => Lab, "ycrcb" => YCrCb });

/// The longest of some lists, each of which must be that long or have one entry for all channels.
pub fn common_length<const N: usize>(names: &str, lengths: [usize; N]) -> Result<usize> {
    let channels = lengths.into_iter().fold(1, usize::max);
    if lengths.iter().any(|length| ![1, channels].contains(length)) {
        return wrong_value(format!(
            "{names} have {lengths:?} numbers, but each needs one, or one for each channel"
        ));
    }
    Ok(channels)
}

/// A sequence, an array, or one item for a list of one.
impl<T: Parse> Parse for Vec<T> {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        let listed = match is_plain(value) {
            true => None,
            false => {
                value.getattr_opt(intern!(value.py(), "tolist"))?.map(|tolist| tolist.call0()).transpose()?
            }
        };
        let value = listed.as_ref().unwrap_or(value);
        if is_number(value) || value.is_instance_of::<PyString>() || value.cast::<PySequence>().is_err() {
            return Ok(vec![T::parse(name, value)?]);
        }
        value.try_iter()?.map(|item| T::parse(name, &item?)).collect()
    }
}

fn is_number(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>()
}

pub fn is_plain(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>() || is_number(value)
}

/// The tiles across and down.
impl Parse for (usize, usize) {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        // The usual spelling needs no list.
        if let Ok(pair) = value.cast_exact::<PyTuple>()
            && let Ok(pair) = pair.extract()
        {
            return Ok(pair);
        }
        match Vec::parse(name, value)?[..] {
            [across, down] => Ok((across, down)),
            _ => wrong_value(format!("`{name}` must be two numbers, not {value:?}")),
        }
    }
}

/// The low and the high end of a range.
impl Parse for [f64; 2] {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        match Vec::<f64>::parse(name, value)?[..] {
            [low, high] => Ok([low, high]),
            _ => wrong_value(format!("`{name}` must be two numbers, not {value:?}")),
        }
    }
}

/// An array beside the source, by its index among the call's.
#[derive(Clone, Copy)]
pub struct Operand(pub usize);

impl Argument for Operand {
    fn read<'py>(name: &'static str, value: &Bound<'py, PyAny>, call: &mut Call<'py>) -> Result<Self> {
        Ok(call.add_operand(name, value))
    }
}

impl Argument for Option<Operand> {
    fn read<'py>(name: &'static str, value: &Bound<'py, PyAny>, call: &mut Call<'py>) -> Result<Self> {
        Ok((!value.is_none()).then(|| call.add_operand(name, value)))
    }
}

impl Argument for Vec<Operand> {
    fn read<'py>(name: &'static str, value: &Bound<'py, PyAny>, call: &mut Call<'py>) -> Result<Self> {
        value.try_iter()?.map(|array| Ok(call.add_operand(name, &array?))).collect()
    }
}

pub enum Values {
    Number(f64),
    Numbers(Vec<f64>),
    Array(Operand),
}

impl Argument for Values {
    fn read<'py>(name: &'static str, value: &Bound<'py, PyAny>, call: &mut Call<'py>) -> Result<Self> {
        match () {
            () if is_number(value) || value.is_none() => f64::parse(name, value).map(Self::Number),
            () if is_plain(value) => Vec::parse(name, value).map(Self::Numbers),
            () => Ok(Self::Array(call.add_operand(name, value))),
        }
    }
}

/// A number that stands for a sample's bits, which rounding would change.
pub struct Exact(pub f64);

impl Exact {
    pub fn all(numbers: Vec<Self>) -> Vec<f64> {
        numbers.into_iter().map(|number| number.0).collect()
    }
}

impl Parse for Exact {
    fn parse(name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        let number = f64::parse(name, value)?;
        if number.abs() >= (1u64 << f64::MANTISSA_DIGITS) as f64
            && let Ok(whole) = value.extract::<i128>()
            && whole != number as i128
        {
            return wrong_value(format!(
                "`{name}` is {whole}, but a number has only the 53 bits of a float64: use an image of int64"
            ));
        }
        Ok(Self(number))
    }
}

/// [`Values`] whose numbers are [`Exact`].
pub struct Bits(pub Values);

impl Argument for Bits {
    fn read<'py>(name: &'static str, value: &Bound<'py, PyAny>, call: &mut Call<'py>) -> Result<Self> {
        Ok(Self(match () {
            () if is_number(value) => Values::Number(Exact::parse(name, value)?.0),
            () if is_plain(value) => Values::Numbers(Exact::all(Vec::parse(name, value)?)),
            () => Values::read(name, value, call)?,
        }))
    }
}

/// A range of tones. `None` leaves it to the operation.
pub enum Range {
    Found(AutoRange),
    Ends([f64; 2]),
    Array(Operand),
}

impl Argument for Range {
    fn read<'py>(name: &'static str, value: &Bound<'py, PyAny>, call: &mut Call<'py>) -> Result<Self> {
        match () {
            () if value.is_none() => Ok(Self::Found(AutoRange::new())),
            () if is_plain(value) => Parse::parse(name, value).map(Self::Ends),
            () => Ok(Self::Array(call.add_operand(name, value))),
        }
    }
}

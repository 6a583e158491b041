//! The caller's arrays and numbers.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use bytemuck::{Contiguous, Zeroable};
use cutone::dynamic::{Depth, DynArray, Input, RawArray};

use crate::settings::chosen;
use crate::status::{Result, invalid};
use crate::stream::cutone_stream;

pub const CUTONE_MOST_AXES: usize = 8;

/// The type of a sample.
#[derive(Clone, Copy, Contiguous)]
#[repr(u32)]
pub enum cutone_type {
    CUTONE_U8,
    CUTONE_I8,
    CUTONE_U16,
    CUTONE_I16,
    CUTONE_I32,
    CUTONE_F32,
    CUTONE_F64,
    CUTONE_F16,
    CUTONE_BF16,
    CUTONE_U32,
    CUTONE_I64,
}

const DEPTHS: [Depth; 11] = {
    use Depth::*;
    [U8, I8, U16, I16, I32, F32, F64, F16, BF16, U32, I64]
};

/// Where an array lies.
#[derive(Clone, Copy, Contiguous)]
#[repr(u32)]
pub enum cutone_memory {
    /// On the stream's GPU.
    CUTONE_GPU,
    /// In ordinary memory. A call on a GPU carries it there and back, and waits for that.
    CUTONE_HOST,
}

/// Samples along up to `CUTONE_MOST_AXES` axes, none of which overlap.
#[repr(C)]
pub struct cutone_array {
    /// The sample whose indices are all 0.
    data: *mut c_void,
    memory: MaybeUninit<cutone_memory>,
    r#type: MaybeUninit<cutone_type>,
    axes: usize,
    shape: [usize; CUTONE_MOST_AXES],
    /// The bytes from one index of each axis to the next.
    strides: [isize; CUTONE_MOST_AXES],
    /// Of a source, a capital for each axis: H is rows, W columns, C channels, D the slices of a volume, and any other but X, Y
    /// and Z separate pictures. NULL is "W", "HW", "HWC" or "NHWC". The call's other arrays follow it.
    layout: *const c_char,
}

/// An image of interleaved channels, whose rows start `pitch` bytes apart. Its axes are HWC, or HW for one channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_image(
    data: *mut c_void,
    memory: MaybeUninit<cutone_memory>,
    r#type: MaybeUninit<cutone_type>,
    width: usize,
    height: usize,
    channels: usize,
    pitch: usize,
) -> cutone_array {
    // What does not fit is refused when the array is used.
    let bytes = chosen("type", r#type).map_or(1, |kind| DEPTHS[kind as usize].bytes());
    let stride = |bytes: usize| isize::try_from(bytes).unwrap_or(isize::MAX);
    cutone_array {
        data,
        memory,
        r#type,
        axes: if channels == 1 { 2 } else { 3 },
        shape: [height, width, channels, 0, 0, 0, 0, 0],
        strides: [pitch, channels.saturating_mul(bytes), bytes, 0, 0, 0, 0, 0].map(stride),
        layout: if channels > 4 { c"HWC".as_ptr() } else { std::ptr::null() },
    }
}

impl cutone_array {
    /// The array with its layout.
    pub(crate) fn source(&self, name: &str, stream: &cutone_stream) -> Result<DynArray<'static>> {
        let array = self.borrow(name, stream)?;
        if self.layout.is_null() {
            return Ok(array);
        }
        // SAFETY: C vouches for the string.
        Ok(array.with_layout(&unsafe { CStr::from_ptr(self.layout) }.to_string_lossy())?)
    }

    /// The result must not outlive the call.
    pub(crate) fn borrow(&self, name: &str, stream: &cutone_stream) -> Result<DynArray<'static>> {
        let depth = DEPTHS[chosen("type", self.r#type)? as usize];
        let Some(shape) = self.shape.get(..self.axes) else {
            return invalid(format!("`{name}` has {} axes, but the limit is {CUTONE_MOST_AXES}", self.axes));
        };
        if !shape.contains(&0) {
            self.check_addresses(name, depth.bytes())?;
        }
        let home = match (chosen("memory", self.memory)?, stream.inner.device().cuda_ordinal()) {
            (cutone_memory::CUTONE_GPU, None) => {
                return invalid(format!("`{name}` is in a GPU's memory, but the stream is the CPU's"));
            }
            // The stream may still be filling it, and the host's own copies would not wait for that.
            (cutone_memory::CUTONE_HOST, Some(_)) => {
                stream.inner.synchronize()?;
                stream.of_host()?
            }
            _ => &stream.inner,
        };
        let strides = self.strides.map(|bytes| bytes >> depth.bytes().trailing_zeros());
        let raw = RawArray::new(self.data.expose_provenance() as u64, depth, shape, &strides[..self.axes]);
        // SAFETY: C vouches for the samples, and orders all other use of them by the stream.
        Ok(unsafe { DynArray::adopt(home, raw, ()) }?)
    }

    /// The core would take a source whose pitch is too small for one that repeats its samples on purpose.
    fn check_addresses(&self, name: &str, sample_bytes: usize) -> Result<()> {
        if self.data.is_null() {
            return invalid(format!("the data of `{name}` is a null pointer"));
        }
        let mut order = [0, 1, 2, 3, 4, 5, 6, 7];
        order[..self.axes].sort_unstable_by_key(|&axis| self.strides[axis].unsigned_abs());
        let mut spanned = sample_bytes;
        for axis in order.into_iter().take(self.axes).filter(|&axis| self.shape[axis] > 1) {
            let stride = self.strides[axis].unsigned_abs();
            if stride < spanned || stride & (sample_bytes - 1) != 0 {
                return invalid(format!(
                    "`{name}` has the shape {:?} and a pitch and strides of {:?} bytes, but those must be multiples of \
                     {sample_bytes} with which no samples overlap",
                    &self.shape[..self.axes],
                    &self.strides[..self.axes],
                ));
            }
            spanned = spanned.saturating_add(stride.saturating_mul(self.shape[axis] - 1));
        }
        Ok(())
    }
}

/// A list on the host. Where it serves channels, it has one number for all of them, or one for each.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct cutone_numbers {
    values: *const f64,
    count: usize,
}

impl cutone_numbers {
    pub(crate) fn get(&self, name: &str) -> Result<&[f64]> {
        // SAFETY: C vouches for them.
        unsafe { listed(name, self.values, self.count) }
    }
}

/// # Safety
/// So many values lie there, unless the pointer is null.
pub unsafe fn listed<'a, T>(name: &str, first: *const T, count: usize) -> Result<&'a [T]> {
    const MOST: usize = 1 << 24;
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => invalid(format!("`{name}` is a null pointer, but has a count of {count}")),
        MOST.. => invalid(format!("`{name}` has a count of {count}, but must have less than {MOST}")),
        // SAFETY: the caller's contract.
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// An array, or if that is NULL, numbers.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct cutone_operand {
    array: *const cutone_array,
    numbers: cutone_numbers,
}

#[expect(clippy::large_enum_variant, reason = "a call has one, and allocates nothing")]
pub enum Operand<'a> {
    Array(DynArray<'static>),
    Numbers(&'a [f64]),
}

impl cutone_operand {
    pub(crate) fn borrow(&self, name: &str, stream: &cutone_stream) -> Result<Operand<'_>> {
        // SAFETY: C vouches for the array.
        match unsafe { self.array.as_ref() } {
            Some(array) => array.borrow(name, stream).map(Operand::Array),
            None => self.numbers.get(name).map(Operand::Numbers),
        }
    }
}

impl Operand<'_> {
    pub fn input(&self) -> Input<'_> {
        match self {
            Self::Array(array) => array.into(),
            Self::Numbers(numbers) => (*numbers).into(),
        }
    }
}

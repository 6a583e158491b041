//! NumPy's names for the types of samples.

use cutone::dynamic::Depth;

use crate::errors::{Result, wrong_type};

pub const NAMES: [(&str, Depth); 8] = [
    ("uint8", Depth::U8),
    ("int8", Depth::I8),
    ("uint16", Depth::U16),
    ("int16", Depth::I16),
    ("int32", Depth::I32),
    ("float16", Depth::F16),
    ("float32", Depth::F32),
    ("float64", Depth::F64),
];

pub fn depth_named(name: &str) -> Result<Depth> {
    match NAMES.iter().find(|(known, _)| *known == name) {
        Some(&(_, depth)) => Ok(depth),
        None => unsupported(name),
    }
}

pub fn unsupported<T>(name: &str) -> Result<T> {
    wrong_type(format!("{name} is not supported: use uint8, int8, uint16, int16, int32, float32 or float64"))
}

pub fn name_of(depth: Depth) -> &'static str {
    NAMES.iter().find(|(_, known)| *known == depth).map_or("unknown", |(name, _)| name)
}

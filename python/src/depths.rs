//! NumPy's names for the types of samples.

use cutone::dynamic::Depth;

use crate::errors::{Result, wrong_type};

pub const NAMES: [(&str, Depth); 11] = [
    ("uint8", Depth::U8),
    ("int8", Depth::I8),
    ("uint16", Depth::U16),
    ("int16", Depth::I16),
    ("uint32", Depth::U32),
    ("int32", Depth::I32),
    ("int64", Depth::I64),
    ("float16", Depth::F16),
    ("bfloat16", Depth::BF16),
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
    let [others @ .., last] = NAMES.map(|(name, _)| name);
    wrong_type(format!("{name} is not supported: use {} or {last}", others.join(", ")))
}

pub fn name_of(depth: Depth) -> &'static str {
    NAMES.iter().find(|(_, known)| *known == depth).map_or("unknown", |(name, _)| name)
}

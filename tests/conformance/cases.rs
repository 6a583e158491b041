//! Reads the case files that `tests/reference` describes.

use std::collections::HashMap;
use std::path::PathBuf;

use cutone::Shape;
use cutone::dynamic::{Depth, PixelType};
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Clone)]
pub struct Array {
    pub depth: Depth,
    pub axes: Vec<usize>,
    pub bytes: Vec<u8>,
}

impl Array {
    /// An image has rows, columns, channels and perhaps frames before them, and a table only the last two.
    pub fn shape(&self) -> Shape {
        match self.axes[..] {
            [frames, height, width, _] => Shape { width, height, frames },
            [height, width, _] => Shape::new(width, height),
            _ => Shape::new(self.axes[0], 1),
        }
    }

    pub fn pixel_type(&self) -> PixelType {
        PixelType::new(self.depth, if self.axes.len() > 1 { self.axes[self.axes.len() - 1] } else { 1 })
    }

    pub fn to_vec<T: bytemuck::Pod>(&self) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.bytes)
    }
}

pub struct Case {
    pub settings: Value,
    pub arrays: HashMap<String, Array>,
}

impl Case {
    pub fn setting<T: DeserializeOwned>(&self, name: &str) -> T {
        serde_json::from_value(self.settings[name].clone()).unwrap()
    }
}

/// Counts are unsigned, but lie in images of `i32`.
fn depth(dtype: Dtype) -> Depth {
    match dtype {
        Dtype::U8 => Depth::U8,
        Dtype::I8 => Depth::I8,
        Dtype::U16 => Depth::U16,
        Dtype::I16 => Depth::I16,
        Dtype::I32 | Dtype::U32 => Depth::I32,
        Dtype::F16 => Depth::F16,
        Dtype::F32 => Depth::F32,
        Dtype::F64 => Depth::F64,
        other => panic!("unexpected type {other:?}"),
    }
}

pub fn read(operation: &str) -> Vec<Case> {
    let folder = std::env::var_os("CUTONE_CASES").map_or("tests/cases".into(), PathBuf::from);
    let path = folder.join(format!("{operation}.safetensors"));
    let file = std::fs::read(&path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    let (_, header) = SafeTensors::read_metadata(&file).unwrap();
    let settings: Vec<Value> = serde_json::from_str(&header.metadata().as_ref().unwrap()["cases"]).unwrap();
    let mut cases: Vec<Case> =
        settings.into_iter().map(|settings| Case { settings, arrays: HashMap::new() }).collect();
    for (name, tensor) in SafeTensors::deserialize(&file).unwrap().tensors() {
        let (index, name) = name.split_once('/').unwrap();
        let array = Array {
            depth: depth(tensor.dtype()),
            axes: tensor.shape().to_vec(),
            bytes: tensor.data().to_vec(),
        };
        cases[index.parse::<usize>().unwrap()].arrays.insert(name.to_owned(), array);
    }
    assert!(!cases.is_empty(), "{} has no cases", path.display());
    cases
}

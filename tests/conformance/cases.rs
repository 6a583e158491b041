//! Reads the case files that `tests/reference` describes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use cutone::dynamic::{Depth, PixelType};
use cutone::{Shape, bf16, f16};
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

/// A sample's value, or the nearest to that of an `i64`.
pub fn number(depth: Depth, sample: &[u8]) -> f64 {
    use bytemuck::pod_read_unaligned as read;
    match depth {
        Depth::U8 => read::<u8>(sample).into(),
        Depth::I8 => read::<i8>(sample).into(),
        Depth::U16 => read::<u16>(sample).into(),
        Depth::I16 => read::<i16>(sample).into(),
        Depth::U32 => read::<u32>(sample).into(),
        Depth::I32 => read::<i32>(sample).into(),
        Depth::I64 => read::<i64>(sample) as f64,
        Depth::F16 => read::<f16>(sample).to_f64(),
        Depth::BF16 => read::<bf16>(sample).to_f64(),
        Depth::F32 => read::<f32>(sample).into(),
        Depth::F64 => read::<f64>(sample),
        other => panic!("unexpected type {other}"),
    }
}

pub fn is_float(depth: Depth) -> bool {
    matches!(depth, Depth::F16 | Depth::BF16 | Depth::F32 | Depth::F64)
}

pub struct Case {
    pub settings: Value,
    pub arrays: HashMap<String, Array>,
    /// Where a case has a tolerance, its first result is what every other device and route must give.
    pub first_result: OnceLock<Array>,
}

impl Case {
    pub fn setting<T: DeserializeOwned>(&self, name: &str) -> T {
        serde_json::from_value(self.settings[name].clone()).unwrap()
    }

    /// Puts the zeros back into an array that is stored without them.
    fn expand(&mut self, name: &str) {
        let Some(places) = self.arrays.remove(&format!("{name}.at")) else { return };
        let axes: Vec<usize> = self.setting(&format!("{name}.shape"));
        let array = self.arrays.get_mut(name).unwrap();
        let size = array.depth.bytes();
        let mut bytes = vec![0; axes.iter().product::<usize>() * size];
        for (place, sample) in places.to_vec::<u32>().into_iter().zip(array.bytes.chunks(size)) {
            bytes[place as usize * size..][..size].copy_from_slice(sample);
        }
        (array.axes, array.bytes) = (axes, bytes);
    }
}

fn depth(dtype: Dtype) -> Depth {
    match dtype {
        Dtype::U8 => Depth::U8,
        Dtype::I8 => Depth::I8,
        Dtype::U16 => Depth::U16,
        Dtype::I16 => Depth::I16,
        Dtype::U32 => Depth::U32,
        Dtype::I32 => Depth::I32,
        Dtype::I64 => Depth::I64,
        Dtype::F16 => Depth::F16,
        Dtype::BF16 => Depth::BF16,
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
    let mut cases: Vec<Case> = settings
        .into_iter()
        .map(|settings| Case { settings, arrays: HashMap::new(), first_result: OnceLock::new() })
        .collect();
    for (name, tensor) in SafeTensors::deserialize(&file).unwrap().tensors() {
        let (index, name) = name.split_once('/').unwrap();
        let array = Array {
            depth: depth(tensor.dtype()),
            axes: tensor.shape().to_vec(),
            bytes: tensor.data().to_vec(),
        };
        cases[index.parse::<usize>().unwrap()].arrays.insert(name.to_owned(), array);
    }
    for case in &mut cases {
        for name in ["src", "counts", "expected"] {
            case.expand(name);
        }
    }
    assert!(!cases.is_empty(), "{} has no cases", path.display());
    cases
}

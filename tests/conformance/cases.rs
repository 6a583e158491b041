//! Reads the case files that `tests/reference` describes.

use std::collections::HashMap;
use std::path::PathBuf;

use cutone::Shape;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Clone)]
pub struct Array {
    pub dtype: Dtype,
    pub axes: Vec<usize>,
    pub bytes: Vec<u8>,
}

impl Array {
    pub fn shape(&self) -> Shape {
        Shape::new(self.axes[1], self.axes[0])
    }

    pub fn channels(&self) -> usize {
        self.axes[self.axes.len() - 1]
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
        let array =
            Array { dtype: tensor.dtype(), axes: tensor.shape().to_vec(), bytes: tensor.data().to_vec() };
        cases[index.parse::<usize>().unwrap()].arrays.insert(name.to_owned(), array);
    }
    assert!(!cases.is_empty(), "{} has no cases", path.display());
    cases
}

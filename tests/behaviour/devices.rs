//! Which devices a test can afford.

use cutone::Device;

use crate::common::devices;

pub fn all() -> Vec<Device> {
    devices().to_vec()
}

/// Those that are not twins. The CPU stands in if only twins were chosen, so that no test passes by skipping.
pub fn fast() -> Vec<Device> {
    let is_fast = |device: &Device| device.cuda_ordinal().is_some() || *device == Device::cpu();
    let fast: Vec<_> = all().into_iter().filter(is_fast).collect();
    if fast.is_empty() { vec![Device::cpu()] } else { fast }
}

/// A twin that no other test uses.
pub fn private_twin(memory_bytes: usize) -> Device {
    Device::__twin(64 << 10, memory_bytes)
}

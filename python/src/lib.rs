//! The native half of the Python package. It borrows arrays, and runs operations of `cutone::dynamic` on them.

#[forbid(unsafe_code)]
mod arrays;
mod call;
mod devices;
mod dlpack;
#[forbid(unsafe_code)]
mod errors;
#[forbid(unsafe_code)]
mod operations;
mod own_array;
#[forbid(unsafe_code)]
mod shortcut;
#[forbid(unsafe_code)]
mod tensor;

use pyo3::prelude::*;

#[pyfunction]
fn even_levels(count: usize, lower: i32, upper: i32) -> errors::Result<Vec<i32>> {
    Ok(cutone::even_levels(count, lower, upper)?)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    use super::call::run;
    #[pymodule_export]
    use super::devices::{cuda_count, join, note_fork};
    #[pymodule_export]
    use super::errors::DeviceError;
    #[pymodule_export]
    use super::even_levels;
    #[pymodule_export]
    use super::operations::Video;
    #[pymodule_export]
    use super::own_array::{Array, inspect};
    #[pymodule_export]
    use super::shortcut::{enable_shortcut, shortcut};
}

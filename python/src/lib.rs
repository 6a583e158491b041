//! The native half of the Python package. It borrows arrays, and runs operations of `cutone::dynamic` on them.

#[forbid(unsafe_code)]
mod arguments;
mod borrow;
#[forbid(unsafe_code)]
mod call;
#[forbid(unsafe_code)]
mod depths;
mod devices;
mod dlpack;
#[forbid(unsafe_code)]
mod errors;
#[forbid(unsafe_code)]
mod frameworks;
#[forbid(unsafe_code)]
mod functions;
#[forbid(unsafe_code)]
mod levels;
#[forbid(unsafe_code)]
mod own_array;
#[forbid(unsafe_code)]
mod own_stream;
#[forbid(unsafe_code)]
mod pieces;
#[forbid(unsafe_code)]
mod step;
#[forbid(unsafe_code)]
mod turns;
#[forbid(unsafe_code)]
mod wrapped;

use pyo3::prelude::*;

// A fork must find no lock taken, which the GIL ensures.
#[pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    use super::devices::{cuda_count, note_fork, trim};
    #[pymodule_export]
    use super::errors::DeviceError;
    #[pymodule_export]
    use super::own_array::Array;
    #[pymodule_export]
    use super::own_stream::Stream;
    #[pymodule_export]
    use super::pieces::add_tallies;

    #[pymodule_init]
    fn add_functions(module: &Bound<'_, PyModule>) -> PyResult<()> {
        super::functions::add_to(module)
    }
}

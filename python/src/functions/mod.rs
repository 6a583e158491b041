//! A typed function for each operation. The package's functions give them their defaults and documentation.

use pyo3::prelude::*;

/// Declares functions that Python calls as `name(image, mask, options, arguments...)`, and `add_to` for all of them.
/// Each argument is parsed to its type, under its name, before the body runs the [`Call`](crate::call::Call). A call that
/// meets a [wrapped](crate::wrapped) array is handed to the package.
macro_rules! functions {
    ($(fn $name:ident($call:ident: Call $(, $argument:ident: $type:ty)* $(,)?) $body:block)*) => {
        $(
            #[pyfunction]
            #[allow(unused_mut, clippy::too_many_arguments, reason = "it depends on the function")]
            fn $name<'py>(
                image: Bound<'py, PyAny>,
                mask: Option<Bound<'py, PyAny>>,
                options: &Bound<'py, pyo3::types::PyDict>,
                $($argument: &Bound<'py, PyAny>,)*
            ) -> crate::errors::Result<Bound<'py, PyAny>> {
                let run = || -> crate::errors::Result<Bound<'py, PyAny>> {
                    let mut $call = crate::call::Call::new(image.clone(), mask.clone(), options)?;
                    $(let $argument: $type =
                        crate::arguments::Argument::read(stringify!($argument), $argument, &mut $call)?;)*
                    $body
                };
                run().or_else(|failure| {
                    let arguments = [$((stringify!($argument), $argument)),*];
                    crate::wrapped::hand_over(failure, stringify!($name), (&image, &mask, options), &arguments)
                })
            }
        )*

        pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $(module.add_function(wrap_pyfunction!($name, module)?)?;)*
            Ok(())
        }
    };
}

/// Calls a builder's method only with a setting that was given, so that the default stays the library's.
fn with<S, T>(settings: S, setting: Option<T>, set: impl FnOnce(S, T) -> S) -> S {
    match setting {
        Some(value) => set(settings, value),
        None => settings,
    }
}

mod adjust;
mod arithmetic;
mod channels;
mod clahe;
mod measures;
mod stages;
mod tones;
mod video;

pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    adjust::add_to(module)?;
    arithmetic::add_to(module)?;
    channels::add_to(module)?;
    clahe::add_to(module)?;
    measures::add_to(module)?;
    stages::add_to(module)?;
    tones::add_to(module)?;
    video::add_to(module)?;
    module.add_class::<video::Video>()?;
    module.add_function(wrap_pyfunction!(measures::even_levels, module)?)?;
    module.add_function(wrap_pyfunction!(stages::scene_layout, module)?)
}

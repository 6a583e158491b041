//! Arrays: samples along any number of axes, each with a size, a stride and a role.

mod on_host;
mod overlap;
mod roles;
mod samples;
mod strided;

pub use on_host::broadcast;
pub use overlap::{Use, check_destinations};
pub use roles::{Role, Roles};
pub use samples::{DynArray, Memory, Samples};
pub use strided::{PerAxis, Strided};

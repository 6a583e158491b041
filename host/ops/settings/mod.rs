//! The builders that operations take. They can grow without breaking a caller.

/// A setter and a getter for each field.
macro_rules! accessors {
    ($($(#[$doc:meta])* $name:ident, $getter:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        pub const fn $name(self, $name: $type) -> Self {
            let mut settings = self;
            settings.$name = $name;
            settings
        }

        #[doc = concat!("What [`", stringify!($name), "`](Self::", stringify!($name), ") set.")]
        pub const fn $getter(&self) -> $type {
            self.$name
        }
    )*};
}

mod bins;
mod clahe;
mod continuous;
mod divide;
mod planar;
mod tone;

pub use bins::{EvenBins, check_bin_count, check_level_count, even_levels};
pub use clahe::Clahe;
pub use continuous::ContinuousClahe;
pub use divide::Divide;
pub use planar::Planar;
pub use tone::{AutoRange, Equalize, EqualizeRule, Matching};

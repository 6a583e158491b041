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

/// The setter and the getter of a field `keep_alpha: Option<bool>`.
macro_rules! alpha_accessors {
    () => {
        /// Whether the last of two or four channels is alpha, which is not counted and keeps its level. By default,
        /// four channels of `u8` have alpha, unless they are a volume's.
        pub const fn keep_alpha(self, keep_alpha: bool) -> Self {
            let mut settings = self;
            settings.keep_alpha = Some(keep_alpha);
            settings
        }

        /// Whether [`keep_alpha`](Self::keep_alpha) has been turned on.
        pub const fn get_keep_alpha(&self) -> bool {
            matches!(self.keep_alpha, Some(true))
        }
    };
}

mod adjust;
mod bins;
mod clahe;
mod continuous;
mod divide;
mod planar;
mod tone;

pub use adjust::{Adjust, Steps};
pub use bins::{EvenBins, check_bin_count, check_level_count, even_levels};
pub use clahe::Clahe;
pub use continuous::ContinuousClahe;
pub use divide::Divide;
pub use planar::Planar;
pub use tone::{AutoRange, Equalize, EqualizeRule, Matching};

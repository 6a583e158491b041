//! The counts and the tables of a scene's tiles.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::layout::PixelType;
use crate::ops::{DynView, DynViewMut, SceneSettings};
use crate::runtime::Buffer;
use crate::{ClaheRule, Pixel, Result, Shape, Stream, View, ViewMut};

macro_rules! per_tile {
    ($($(#[$doc:meta])* $name:ident: $layout:ident;)*) => {$(
        $(#[$doc])*
        pub struct $name<P: Pixel> {
            pub(super) values: Buffer,
            pub(super) settings: Arc<SceneSettings>,
            pub(super) pixel: PhantomData<P>,
        }

        impl<P: Pixel> $name<P> {
            /// All zero, for a `scene` of this size that is enhanced by the `rule`. Limits and a range on the device are
            /// copied as they are now.
            ///
            /// # Errors
            /// The rule does not suit the scene or has an [`AutoRange`](crate::AutoRange), a tile has 2^31 pixels or
            /// more, or memory runs out.
            pub fn zeros<'a>(stream: &Stream, scene: impl Into<Shape>, rule: impl Into<ClaheRule<'a>>) -> Result<Self> {
                let settings = Arc::new(SceneSettings::new(stream.backend(), rule.into(), scene.into(), PixelType::of::<P>())?);
                Ok(Self { values: settings.zeros(stream.backend(), settings.scene.$layout())?, settings, pixel: PhantomData })
            }
        }

        impl<P: Pixel> fmt::Debug for $name<P> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.settings)
            }
        }
    )*};
}

per_tile! {
    /// The histograms of a scene's tiles, for [`Stream::count_tiles`]. They remember their scene and rule.
    TileCounts: counts;
    /// The tables of a scene's tiles, for [`Stream::apply_tiles`]. They remember their scene and rule.
    TileTables: tables;
}

impl<P: Pixel> TileCounts<P> {
    /// The counts, to download. Each tile has a row, in reading order, with the bins of one channel after another. Each
    /// picture of a batch or layer of a volume's tiles has a frame.
    pub fn values(&self) -> View<'_, i32> {
        View::new(self.values.region())
    }

    /// The same, to upload into or to clear.
    pub fn values_mut(&mut self) -> ViewMut<'_, i32> {
        ViewMut::new(self.values.region_mut())
    }
}

impl<P: Pixel> TileTables<P> {
    /// The entries, to download. They lie as the [counts](TileCounts::values) do. By OpenCV's rule each bin has one, of
    /// the scene's sample type. By the continuous rule each edge of a bin has an `f32`, from 0 to 1.
    pub fn values(&self) -> DynView<'_> {
        DynView(self.values.region())
    }

    /// The same, to upload into.
    pub fn values_mut(&mut self) -> DynViewMut<'_> {
        DynViewMut(self.values.region_mut())
    }
}

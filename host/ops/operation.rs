//! What all operations have in common.

use super::call::Call;
use super::description::Description;
use super::list::Calls;
use super::method::Method;
use super::operands::{DynOperand, DynView};
use super::outline::{Outline, Subject};
use crate::array::DynArray;
use crate::{Error, Result};

/// An operation with its settings and all of its operands but the source, ready for
/// [`Stream::apply`](crate::Stream::apply) or [`Stream::apply_array`](crate::Stream::apply_array). Nothing is checked
/// until then.
///
/// The trait is sealed. A choice between operations can be kept as a `Box<dyn Operation>`.
pub trait Operation {
    /// Checks the settings against a source.
    #[doc(hidden)]
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>>;

    #[doc(hidden)]
    fn run(&self, call: Call<'_>) -> Result<()>;

    /// Checks the samples of operands that are arrays on the host, once their shapes are known to fit.
    #[doc(hidden)]
    fn check_host_arrays(&self, _: &Subject<'_>) -> Result<()> {
        Ok(())
    }

    /// The pictures of a list. Each has the operands of the whole list.
    #[doc(hidden)]
    fn run_each(&self, _: Calls<'_, '_>) -> Result<()> {
        Err(Error::Unsupported { what: "a list of pictures for this operation" })
    }

    /// The layout of a source that names none, if that is not the default one.
    #[doc(hidden)]
    fn usual_layout(&self) -> Option<&str> {
        None
    }

    /// For a source whose outline it has given.
    #[doc(hidden)]
    fn method(&self, _: &Subject<'_>) -> Method<'_> {
        Method::Plain
    }

    /// The shape, the depth and the best strides of its result for this source. It checks the settings and the source,
    /// but not yet the other arrays.
    fn describe(&self, src: &DynArray<'_>) -> Result<Description> {
        let roles = src.roles_or(self.usual_layout())?;
        let subject = Subject::of_array(&roles, &src.strided)?;
        let outline = self.outline(&subject)?;
        outline.check(&subject)?;
        Description::new(&outline, &subject, &roles, &src.strided)
    }

    /// The same operation under a `u8` mask, which acts as [`Masked`](crate::Masked) describes. An operation
    /// whose typed form takes no mask refuses it. An array's mask may have the source's channels or lack that axis.
    fn masked<'a>(self, mask: impl Into<DynOperand<'a>>) -> impl Operation
    where
        Self: Sized,
    {
        UnderMasks { operation: self, masks: Masks::One(mask.into()), is_result_new: false }
    }

    /// [`masked`](Self::masked) for a binding that allocates the result itself, which then need not be zero.
    #[doc(hidden)]
    fn __masked_anew<'a>(self, mask: impl Into<DynOperand<'a>>, is_result_new: bool) -> impl Operation
    where
        Self: Sized,
    {
        UnderMasks { operation: self, masks: Masks::One(mask.into()), is_result_new }
    }

    /// [`masked`](Self::masked) for a [list](crate::Stream::apply_each), with a mask or none for each picture.
    fn masked_each<'a>(self, masks: &[Option<DynView<'a>>]) -> impl Operation
    where
        Self: Sized,
    {
        UnderMasks { operation: self, masks: Masks::Each(masks), is_result_new: false }
    }
}

enum Masks<'a> {
    One(DynOperand<'a>),
    Each(&'a [Option<DynView<'a>>]),
}

struct UnderMasks<'a, O> {
    operation: O,
    masks: Masks<'a>,
    is_result_new: bool,
}

/// Everything but the outline, for an operation that holds another.
macro_rules! delegate {
    ($self:ident => $inner:expr) => {
        fn run(&$self, call: Call<'_>) -> Result<()> {
            $inner.run(call)
        }

        fn check_host_arrays(&$self, src: &Subject<'_>) -> Result<()> {
            $inner.check_host_arrays(src)
        }

        fn run_each(&$self, calls: Calls<'_, '_>) -> Result<()> {
            $inner.run_each(calls)
        }

        fn usual_layout(&$self) -> Option<&str> {
            $inner.usual_layout()
        }

        fn method(&$self, src: &Subject<'_>) -> Method<'_> {
            $inner.method(src)
        }
    };
}

impl<O: Operation> Operation for UnderMasks<'_, O> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let (entries, entry) = src.entry.map_or((1, 0), |entry| (src.pictures, entry));
        let (masks, mask) = match self.masks {
            Masks::One(mask) => (1, Some(mask)),
            Masks::Each(masks) => (masks.len(), masks.get(entry).copied().flatten().map(Into::into)),
        };
        Error::check_length("masks", entries, masks)?;
        let outline = self.operation.outline(src)?.with_mask(mask)?;
        Ok(if self.is_result_new { outline.for_new_result() } else { outline })
    }

    delegate!(self => self.operation);
}

/// A tone operation for which the channels after so many are alpha, whatever their number and type.
pub struct Toning<O>(pub O, pub usize);

impl<O: Operation> Operation for Toning<O> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        Ok(self.0.outline(src)?.toning(src, self.1))
    }

    delegate!(self => self.0);
}

impl<O: Operation + ?Sized> Operation for &O {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        O::outline(self, src)
    }

    delegate!(self => **self);
}

impl<O: Operation + ?Sized> Operation for Box<O> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        O::outline(self, src)
    }

    delegate!(self => **self);
}

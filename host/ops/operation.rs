//! What all operations have in common.

use super::{Call, DynView};
use crate::{Error, Result};

/// An operation with its settings and all of its operands but the source, ready for
/// [`Stream::apply`](crate::Stream::apply). Nothing is checked until then.
///
/// The trait is sealed. A choice between operations can be kept as a `Box<dyn Operation>`.
pub trait Operation {
    #[doc(hidden)]
    fn run(&self, call: Call<'_>) -> Result<()>;

    #[doc(hidden)]
    fn run_each(&self, _: Vec<Call<'_>>) -> Result<()> {
        Err(Error::Unsupported { what: "a list of pictures for this operation" })
    }

    /// The same operation under a `u8` mask, which acts as [`Masked`](crate::Masked) describes. An operation
    /// whose typed form takes no mask refuses it.
    fn masked<'a>(self, mask: impl Into<DynView<'a>>) -> impl Operation
    where
        Self: Sized,
    {
        UnderMasks { operation: self, masks: [Some(mask.into())] }
    }

    /// [`masked`](Self::masked) for a [list](crate::Stream::apply_each), with a mask or none for each picture.
    fn masked_each<'a>(self, masks: &[Option<DynView<'a>>]) -> impl Operation
    where
        Self: Sized,
    {
        UnderMasks { operation: self, masks }
    }
}

struct UnderMasks<O, M> {
    operation: O,
    masks: M,
}

impl<'a, O: Operation, M: AsRef<[Option<DynView<'a>>]>> Operation for UnderMasks<O, M> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        Error::check_length("masks", 1, self.masks.as_ref().len())?;
        self.operation.run(call.with_mask(self.masks.as_ref()[0])?)
    }

    fn run_each(&self, calls: Vec<Call<'_>>) -> Result<()> {
        Error::check_length("masks", calls.len(), self.masks.as_ref().len())?;
        let masked = calls.into_iter().zip(self.masks.as_ref()).map(|(call, &mask)| call.with_mask(mask));
        self.operation.run_each(masked.collect::<Result<_>>()?)
    }
}

impl<O: Operation + ?Sized> Operation for &O {
    fn run(&self, call: Call<'_>) -> Result<()> {
        O::run(self, call)
    }

    fn run_each(&self, calls: Vec<Call<'_>>) -> Result<()> {
        O::run_each(self, calls)
    }
}

impl<O: Operation + ?Sized> Operation for Box<O> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        O::run(self, call)
    }

    fn run_each(&self, calls: Vec<Call<'_>>) -> Result<()> {
        O::run_each(self, calls)
    }
}

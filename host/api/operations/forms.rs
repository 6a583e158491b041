//! The allocating, `_into` and in-place forms that every operation has.

use crate::api::traits::{AsViewMut, MaybeMasked, MaybeMaskedMut};
use crate::dispatch::{Place, run_image, run_images};
use crate::layout::PixelType;
use crate::ops::{Backend, DynView, DynViewMut, Operation};
use crate::runtime::Buffer;
use crate::{Error, Image, Pixel, Result, Stream};

impl Stream {
    pub(crate) fn backend(&self) -> Backend<'_> {
        Backend { queue: &self.queue, gpu: self.gpu() }
    }

    pub(crate) fn run(
        &self,
        operation: &dyn Operation,
        place: Place<'_>,
        mask: Option<DynView<'_>>,
    ) -> Result<()> {
        run_image(self.backend(), operation, place, mask)
    }

    pub(crate) fn run_allocating(
        &self,
        operation: &dyn Operation,
        src: DynView<'_>,
        mask: Option<DynView<'_>>,
        promised: Option<PixelType>,
    ) -> Result<Buffer> {
        let mut result = None;
        self.run(operation, Place::New { src: src.0, slot: &mut result, promised }, mask)?;
        Ok(result.expect("a call that succeeds has its destination"))
    }

    pub(super) fn run_new<Q: Pixel>(
        &self,
        operation: impl Operation,
        src: impl MaybeMasked,
    ) -> Result<Image<Q>> {
        let (src, mask) = src.image_and_mask();
        self.run_allocating(&operation, src, mask, Some(PixelType::of::<Q>())).map(Image::from_buffer)
    }

    pub(super) fn run_into(
        &self,
        operation: impl Operation,
        src: impl MaybeMasked,
        mut dst: impl AsViewMut,
    ) -> Result<()> {
        let (src, mask) = src.image_and_mask();
        self.run(&operation, Place::Given { src: src.0, dst: dst.as_view_mut().into_region() }, mask)
    }

    pub(super) fn run_in_place(
        &self,
        operation: impl Operation,
        mut image: impl MaybeMaskedMut,
    ) -> Result<()> {
        let (image, mask) = image.image_and_mask_mut();
        self.run(&operation, Place::Same(image.0), mask)
    }
}

/// A picture of a list, and its mask.
type Entry<'a> = (DynView<'a>, Option<DynView<'a>>);

/// The same forms for lists.
impl Stream {
    pub(crate) fn run_each<'a>(
        &'a self,
        operation: &'a dyn Operation,
        places: impl ExactSizeIterator<Item = (Place<'a>, Option<DynView<'a>>)>,
    ) -> Result<()> {
        run_images(self.backend(), operation, places)
    }

    pub(crate) fn run_each_allocating(
        &self,
        operation: &dyn Operation,
        pictures: &[Entry<'_>],
        promised: Option<PixelType>,
    ) -> Result<impl Iterator<Item = Buffer> + use<>> {
        let mut results: Vec<_> = pictures.iter().map(|_| None).collect();
        let places = pictures
            .iter()
            .zip(&mut results)
            .map(|(&(src, mask), slot)| (Place::New { src: src.0, slot, promised }, mask));
        self.run_each(operation, places)?;
        Ok(results.into_iter().flatten())
    }

    pub(crate) fn run_each_given(
        &self,
        operation: &dyn Operation,
        pictures: &[Entry<'_>],
        dsts: Vec<DynViewMut<'_>>,
    ) -> Result<()> {
        Error::check_length("destinations", pictures.len(), dsts.len())?;
        self.run_each(
            operation,
            pictures
                .iter()
                .zip(dsts)
                .map(|(&(src, mask), dst)| (Place::Given { src: src.0, dst: dst.0 }, mask)),
        )
    }

    pub(super) fn run_each_new<Q: Pixel>(
        &self,
        operation: impl Operation,
        pictures: impl IntoIterator<Item: MaybeMasked>,
    ) -> Result<Vec<Image<Q>>> {
        let pictures = Vec::from_iter(pictures);
        let entries: Vec<_> = pictures.iter().map(MaybeMasked::image_and_mask).collect();
        Ok(self
            .run_each_allocating(&operation, &entries, Some(PixelType::of::<Q>()))?
            .map(Image::from_buffer)
            .collect())
    }

    pub(super) fn run_each_into(
        &self,
        operation: impl Operation,
        pictures: impl IntoIterator<Item: MaybeMasked>,
        dsts: impl IntoIterator<Item: AsViewMut>,
    ) -> Result<()> {
        let (pictures, mut dsts) = (Vec::from_iter(pictures), Vec::from_iter(dsts));
        let entries: Vec<_> = pictures.iter().map(MaybeMasked::image_and_mask).collect();
        self.run_each_given(
            &operation,
            &entries,
            dsts.iter_mut().map(|dst| dst.as_view_mut().into()).collect(),
        )
    }

    pub(super) fn run_each_in_place(
        &self,
        operation: impl Operation,
        pictures: impl IntoIterator<Item: MaybeMaskedMut>,
    ) -> Result<()> {
        let mut pictures = Vec::from_iter(pictures);
        let places = pictures.iter_mut().map(MaybeMaskedMut::image_and_mask_mut);
        self.run_each(&operation, places.map(|(image, mask)| (Place::Same(image.0), mask)))
    }
}

/// The three forms of an operation that combines the source with another operand, and keeps its type.
macro_rules! binary {
    ($(#[$doc:meta])* $name:ident, $into:ident, $in_place:ident: $operand:ident::$input:ident) => {
        $(#[$doc])*
        pub fn $name<P: Pixel>(&self, src: impl MaybeMasked<Pixel = P>, other: impl $operand<P>) -> Result<Image<P>> {
            self.run_new(ops::$name(other.$input()), src)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") into `dst`.")]
        pub fn $into<P: Pixel>(
            &self,
            src: impl MaybeMasked<Pixel = P>,
            other: impl $operand<P>,
            dst: impl AsViewMut<Pixel = P>,
        ) -> Result<()> {
            self.run_into(ops::$name(other.$input()), src, dst)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") in place.")]
        pub fn $in_place<P: Pixel>(&self, image: impl MaybeMaskedMut<Pixel = P>, other: impl $operand<P>) -> Result<()> {
            self.run_in_place(ops::$name(other.$input()), image)
        }
    };
}

/// Lets a result that is downloaded by reference be handed over too.
macro_rules! download_by_value {
    ($(<$parameter:ident: $bound:ident>)? $result:ident => $item:ty) => {
        impl$(<$parameter: $bound>)? Download for $result$(<$parameter>)? {
            type Item = $item;

            fn read_back(&self, stream: &Stream) -> Result<Vec<$item>> {
                (&self).read_back(stream)
            }
        }
    };
}

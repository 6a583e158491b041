//! Device memory that knows its users.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::reclaim::{Holdings, Owner};
use super::users::Users;
use super::{Context, Queue, Region, RegionMut};
use crate::driver::{Capture, Contents};
use crate::layout::{Layout, PixelType};
use crate::sync::lock;
use crate::{Error, Result, Shape};

pub const ALIGNMENT: usize = 128;

pub struct Allocation {
    pub context: &'static Context,
    pub(super) address: u64,
    /// Behind a lock only because an owner need not be `Sync`.
    holdings: Mutex<Holdings>,
    pub(super) users: Mutex<Users<Arc<Queue>>>,
}

impl Allocation {
    pub(super) fn new(
        queue: &Arc<Queue>,
        bytes: usize,
        alignment: usize,
        contents: Contents,
    ) -> Result<Self> {
        let context = queue.context;
        queue.forbid_capture("allocating memory")?;
        context.reclaimer.recycle(queue);
        let bytes = bytes + alignment.saturating_sub(context.driver.alignment());
        let allocate = || context.driver.allocate(bytes, contents, &queue.stream);
        let start = allocate()
            .or_else(|error| if context.reclaimer.recycle_all(queue) { allocate() } else { Err(error) })?;
        context.allocated_bytes.fetch_add(bytes, Relaxed);
        let holdings =
            Holdings { block: Some((start, bytes)), home: Arc::downgrade(queue), ..Holdings::default() };
        Ok(Self::at(queue, start.next_multiple_of(alignment as u64), holdings))
    }

    /// Room for an array of so many `bytes`, and its address.
    pub fn for_array(queue: &Arc<Queue>, bytes: usize, contents: Contents) -> Result<(Self, u64)> {
        Self::new(queue, bytes.max(1), ALIGNMENT, contents).map(|allocation| {
            let address = allocation.address;
            (allocation, address)
        })
    }

    /// Stands for all host memory that a borrow keeps alive. Work on it has finished when a call returns.
    pub fn of_host() -> &'static Self {
        static HOST: LazyLock<Allocation> = LazyLock::new(|| Allocation::of_nothing(Context::cpu()));
        &HOST
    }

    /// For an empty array.
    pub fn of_nothing(context: &'static Context) -> Self {
        Self { context, address: 0, holdings: Mutex::default(), users: Mutex::new(Users::none()) }
    }

    /// The `owner` is dropped once the allocation has been dropped and all work on it has finished.
    ///
    /// # Safety
    /// Until then, what its users reach of the `span` is initialised memory, used in the order of `queue`.
    pub unsafe fn adopt(queue: &Arc<Queue>, span: &Layout, owner: Option<Owner>) -> Result<Self> {
        queue.context.driver.check_foreign(span, &queue.stream)?;
        // A program that only adopts would otherwise keep every owner.
        if queue.context.reclaimer.is_waiting() && queue.capture()? == Capture::None {
            queue.context.reclaimer.recycle(queue);
        }
        Ok(Self::at(queue, span.address, Holdings { owner, ..Holdings::default() }))
    }

    fn at(queue: &Arc<Queue>, address: u64, holdings: Holdings) -> Self {
        let users = Mutex::new(Users::written_by(queue));
        Self { context: queue.context, address, holdings: Mutex::new(holdings), users }
    }

    /// Keeps the memory, whose work so far is finished, for as long as the graph that `queue` is captured into.
    pub(super) fn give_to_graph(&mut self, queue: &Arc<Queue>) -> Result<()> {
        let token = Arc::new(());
        lock(&self.holdings).graph = Arc::downgrade(&token);
        self.users = Mutex::new(Users::written_by(queue));
        self.context.driver.give_to_graph(token, &queue.stream)
    }

    pub(super) fn bytes(&self) -> usize {
        lock(&self.holdings).bytes()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let holdings = self.holdings.get_mut().unwrap_or_else(PoisonError::into_inner);
        if holdings.is_empty() {
            return;
        }
        self.context.allocated_bytes.fetch_sub(holdings.bytes(), Relaxed);
        self.context.reclaimer.release(std::mem::take(holdings), lock(&self.users).take());
    }
}

/// An allocation that holds one image.
pub struct Buffer {
    allocation: Allocation,
    layout: Layout,
}

impl Buffer {
    pub fn new(queue: &Arc<Queue>, shape: Shape, pixel_type: PixelType, contents: Contents) -> Result<Self> {
        Self::with_layout(queue, Layout::padded(shape, pixel_type)?, contents)
    }

    pub fn with_layout(queue: &Arc<Queue>, layout: Layout, contents: Contents) -> Result<Self> {
        let allocation = Allocation::new(queue, layout.bytes(), ALIGNMENT, contents)?;
        Ok(Self { layout: layout.at(allocation.address), allocation })
    }

    /// Unwritten and without gaps, under a texture that sees its samples as one row.
    pub fn textured(queue: &Arc<Queue>, shape: Shape, pixel_type: PixelType) -> Result<Self> {
        let (layout, context) = (Layout::packed(shape, pixel_type)?, queue.context);
        let row = Layout::packed(Shape::new(shape.area(), 1), pixel_type)?;
        let alignment = context.properties.map_or(ALIGNMENT, |properties| properties.texture_alignment);
        let allocation = Allocation::new(queue, layout.bytes(), alignment, Contents::Unwritten)?;
        lock(&allocation.holdings).texture =
            Some(context.driver.create_texture(&row.at(allocation.address))?);
        Ok(Self { layout: layout.at(allocation.address), allocation })
    }

    /// The `owner` is dropped once the buffer has been dropped and all work on it has finished.
    ///
    /// # Safety
    /// Until then, the layout's bytes are initialised memory that only this buffer uses, in the order of `queue`.
    pub unsafe fn adopt(queue: &Arc<Queue>, layout: Layout, owner: Option<Owner>) -> Result<Self> {
        let (address, sample_bytes) = (layout.address, layout.pixel_type.sample_bytes() as u64);
        if !address.is_multiple_of(sample_bytes) || address.checked_add(layout.bytes() as u64).is_none() {
            let reason =
                format!("{address:#x} cannot be the address of an image with {sample_bytes}-byte samples");
            return Err(Error::InvalidLayout { reason });
        }
        // SAFETY: the caller's contract.
        Ok(Self { allocation: unsafe { Allocation::adopt(queue, &layout, owner) }?, layout })
    }

    /// The same bytes without gaps, as one row per frame.
    pub fn flatten(mut self) -> Result<Self> {
        assert!(self.layout.is_packed());
        let Layout { shape, pixel_type, address, .. } = self.layout;
        self.layout =
            Layout::packed(Shape { width: shape.area(), height: 1, ..shape }, pixel_type)?.at(address);
        Ok(self)
    }

    pub fn texture(&self) -> Option<u64> {
        lock(&self.allocation.holdings).texture.as_ref().map(|texture| texture.raw() as u64)
    }

    pub fn region(&self) -> Region<'_> {
        Region::new(&self.allocation, self.layout)
    }

    pub fn region_mut(&mut self) -> RegionMut<'_> {
        RegionMut::new(&self.allocation, self.layout)
    }
}

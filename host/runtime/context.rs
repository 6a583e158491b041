//! One device's state. It lasts as long as the process, like the primary context under it.

use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, LazyLock, Mutex, Weak};

use super::Queue;
use super::outbox::Outbox;
use super::reclaim::Reclaimer;
use super::staging::Staging;
#[cfg(feature = "__gpu")]
use crate::driver::cuda;
use crate::driver::{Driver, Opened, Properties, RawEvent, host};
use crate::sync::lock;
use crate::{Error, Result};

pub struct Context {
    pub name: String,
    pub ordinal: Option<usize>,
    /// `None` on the CPU.
    pub properties: Option<Properties>,
    /// The bytes of all live allocations, and the part of them that is scratch.
    pub allocated_bytes: AtomicUsize,
    pub scratch_bytes: AtomicUsize,
    pub(crate) driver: &'static dyn Driver,
    pub(crate) reclaimer: Reclaimer,
    pub(super) staging: Staging,
    pub(super) outbox: Outbox,
    pub(crate) queues: Mutex<Vec<Weak<Queue>>>,
}

impl Context {
    fn new(Opened { driver, name, ordinal, properties }: Opened) -> Self {
        Self {
            name,
            ordinal,
            properties,
            allocated_bytes: AtomicUsize::new(0),
            scratch_bytes: AtomicUsize::new(0),
            driver,
            reclaimer: Reclaimer::new(driver),
            staging: Staging::default(),
            outbox: Outbox::default(),
            queues: Mutex::default(),
        }
    }

    pub fn cpu() -> &'static Self {
        static CPU: LazyLock<Context> = LazyLock::new(|| Context::new(host::open()));
        &CPU
    }

    /// Opens the GPU on first use.
    #[cfg(feature = "__gpu")]
    pub fn cuda(ordinal: usize, features: cuda::Features) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<((usize, cuda::Features), &'static Context)>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        if let Some((_, context)) = open.iter().find(|(key, _)| *key == (ordinal, features)) {
            return Ok(context);
        }
        let context = Box::leak(Box::new(Self::new(cuda::open(ordinal, features)?)));
        open.push(((ordinal, features), context));
        Ok(context)
    }

    /// A new twin. The list numbers the twins, and keeps leak checkers from reporting them.
    #[cfg(feature = "__twin")]
    pub fn twin(shared_bytes: u32, memory_bytes: usize) -> &'static Self {
        static ALL: Mutex<Vec<&'static Context>> = Mutex::new(Vec::new());
        let mut all = lock(&ALL);
        let opened = crate::driver::twin::create(all.len(), shared_bytes, memory_bytes);
        let context = Box::leak(Box::new(Self::new(opened)));
        all.push(context);
        context
    }

    /// A name that no other device has.
    pub fn label(&self) -> String {
        self.ordinal.map_or_else(|| self.name.clone(), |ordinal| format!("GPU {ordinal} ({})", self.name))
    }

    /// Refuses an `operand` that lives on another device.
    pub fn check_owns(&self, operand: &'static str, home: &Self) -> Result<()> {
        if ptr::eq(self, home) {
            return Ok(());
        }
        Err(Error::DeviceMismatch { operand, expected: self.label(), found: home.label() })
    }

    pub fn pooled_bytes(&self) -> Result<usize> {
        Ok(self.driver.pooled_bytes()? + self.reclaimer.pending_bytes())
    }

    pub fn limit_pool(&self, bytes: usize) -> Result<()> {
        self.driver.limit_pool(bytes)
    }

    /// Frees every stream's scratch, waits for all frees, and empties the pool.
    pub fn trim(&self) -> Result<()> {
        let queues: Vec<Arc<Queue>> = lock(&self.queues).iter().filter_map(Weak::upgrade).collect();
        for queue in &queues {
            self.reclaimer.wait_for(queue)?;
        }
        queues.iter().for_each(|queue| queue.free_scratch());
        self.staging.free();
        self.outbox.free();
        self.reclaimer.finish(&queues)?;
        self.driver.trim_pool()
    }

    pub fn synchronize_event(&self, event: &RawEvent) -> Result<()> {
        self.driver.synchronize_event(event)
    }

    pub fn has_happened(&self, event: &RawEvent) -> Result<bool> {
        self.driver.has_happened(event)
    }

    pub fn elapsed(&self, start: &RawEvent, end: &RawEvent) -> Result<Option<std::time::Duration>> {
        self.driver.elapsed(start, end)
    }
}

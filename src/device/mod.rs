//! Devices. Each lives as long as the process. What a reset destroys belongs to its [`Session`].

mod cache;
mod filter;
pub mod limits;
pub mod output;
pub mod pool;
mod resources;
mod session;
pub mod staging;
pub mod store;
mod teardown;
mod usage;
pub mod value_waits;

use std::cell::Cell;
use std::sync::{Arc, OnceLock, Weak};

pub use cache::Block;
pub use filter::short_id;
pub use resources::{Resource, ResourceKey, Stage};
pub use session::Session;
pub use teardown::Teardown;

use crate::abi::{DeviceFlags, hipFuncCachePreferNone};
use crate::error::Result;
use crate::sync::{Mutex, Rank};
use crate::type_map::TypeMap;
use crate::{lifecycle, ze};

thread_local! {
    static CURRENT: Cell<Option<&'static Device>> = const { Cell::new(None) };
}

pub struct Device {
    pub hardware: &'static ze::Device,
    context: ContextSource,
    /// Given when the program first gets to see the device.
    ordinal: OnceLock<i32>,
    /// `None` before the first use, and after a reset.
    started: Mutex<Option<Started>>,
    pub settings: Mutex<Settings>,
}

struct Started {
    session: Arc<Session>,
    /// What higher layers keep until a reset, such as the legacy stream. It is not in the session, because it refers to
    /// the session.
    attachments: TypeMap,
}

enum ContextSource {
    /// The one that all devices of a driver share, so that they can use each other's events and memory.
    Shared(&'static Mutex<Weak<ze::Context>>),
    Adopted(Arc<ze::Context>),
}

/// What a program can set for a device. A reset restores the defaults.
#[derive(Clone)]
pub struct Settings {
    pub flags: DeviceFlags,
    pub cache_config: u32,
    pub stack_bytes: usize,
    pub printf_bytes: usize,
    pub heap_bytes: usize,
    /// The devices whose memory this one may use.
    pub peers: Vec<i32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            flags: DeviceFlags::empty(),
            cache_config: hipFuncCachePreferNone,
            stack_bytes: 1024,
            printf_bytes: 4 << 20,
            heap_bytes: 8 << 20,
            peers: Vec::new(),
        }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Device {
    fn new(hardware: &'static ze::Device, context: ContextSource) -> &'static Self {
        let (started, settings) = (Mutex::new(Rank::Session, None), Mutex::leaf(Settings::default()));
        Box::leak(Box::new(Self { hardware, context, ordinal: OnceLock::new(), started, settings }))
    }

    /// Whether its commands can use the other's memory, given one context.
    pub fn reaches(&self, other: &Self) -> bool {
        self == other || self.hardware.access_to(other.hardware).0
    }

    /// Whether its kernels can use the managed memory that the other has allocated, given one context.
    pub fn reaches_managed_memory_of(&self, other: &Self) -> bool {
        self.hardware.has_cross_device_managed_memory || self.reaches(other)
    }

    /// Whether it can run blocks of this size, for any kernel.
    pub fn allows_block(&self, block: [u32; 3]) -> bool {
        (0..3).all(|axis| block[axis] <= self.hardware.max_block[axis])
            && block.iter().product::<u32>() <= self.hardware.max_block_threads
    }

    /// The calling thread's device.
    #[inline]
    pub fn current() -> Result<&'static Self> {
        match CURRENT.get() {
            Some(device) => Ok(device),
            None => store::by_ordinal(0).inspect(|device| device.make_current()),
        }
    }

    pub fn make_current(&'static self) {
        CURRENT.set(Some(self));
    }

    pub fn ordinal(&self) -> i32 {
        *self.ordinal.get().expect("the store exposes a device before it hands it out")
    }

    /// Starts a session if there is none. No reset can begin while `function` runs.
    #[inline]
    pub fn with_session<T>(&'static self, function: impl FnOnce(&Arc<Session>, &mut TypeMap) -> T) -> Result<T> {
        let mut started = self.started.lock();
        let Started { session, attachments } = match &mut *started {
            Some(started) => started,
            none => self.start(none)?,
        };
        Ok(function(session, attachments))
    }

    #[cold]
    fn start<'a>(&'static self, started: &'a mut Option<Started>) -> Result<&'a mut Started> {
        lifecycle::check()?;
        Ok(started.insert(Started { session: Session::new(self)?, attachments: TypeMap::new() }))
    }

    /// Starts a session if there is none.
    pub fn session(&'static self) -> Result<Arc<Session>> {
        self.with_session(|session, _| session.clone())
    }

    pub fn session_if_started(&self) -> Option<Arc<Session>> {
        self.started.lock().as_ref().map(|started| started.session.clone())
    }

    fn context(&self) -> Result<Arc<ze::Context>> {
        match &self.context {
            ContextSource::Adopted(context) => Ok(context.clone()),
            ContextSource::Shared(shared) => {
                let mut shared = shared.lock();
                match shared.upgrade().filter(|context| context.fault().is_none()) {
                    Some(context) => Ok(context),
                    None => ze::Context::new(self.hardware.driver).inspect(|new| *shared = Arc::downgrade(new)),
                }
            }
        }
    }
}

//! Devices. Each lives as long as the process; what a reset destroys is in its [`Session`].

mod filter;
pub mod properties;
mod session;
pub mod store;

use std::sync::{Arc, OnceLock, Weak};

pub use session::Session;

use crate::abi::{DeviceFlags, hipFuncCachePreferNone};
use crate::error::Result;
use crate::stream::Stream;
use crate::sync::{Mutex, Rank};
use crate::{event, graph, lifecycle, memory, stream, texture, thread, ze};

pub struct Device {
    pub hardware: &'static ze::Device,
    context: ContextSource,
    /// Given when the program first gets to see the device.
    ordinal: OnceLock<i32>,
    /// The legacy stream of the present session.
    legacy: Mutex<Option<Arc<Stream>>>,
    pub settings: Mutex<Settings>,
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
        let (legacy, settings) = (Mutex::new(Rank::Device, None), Mutex::leaf(Settings::default()));
        Box::leak(Box::new(Self { hardware, context, ordinal: OnceLock::new(), legacy, settings }))
    }

    /// Whether its commands can use the other's memory, given one context.
    pub fn reaches(&self, other: &Self) -> bool {
        self == other || self.hardware.access_to(other.hardware).0
    }

    /// The calling thread's device.
    #[inline]
    pub fn current() -> Result<&'static Self> {
        match thread::with(|thread| thread.device.get()) {
            Some(device) => Ok(device),
            None => store::by_ordinal(0).inspect(|device| device.make_current()),
        }
    }

    pub fn make_current(&'static self) {
        thread::with(|thread| thread.device.set(Some(self)));
    }

    pub fn ordinal(&self) -> i32 {
        *self.ordinal.get().expect("the store exposes a device before it hands it out")
    }

    /// Starts a session if there is none.
    #[inline]
    pub fn legacy_stream(&'static self) -> Result<Arc<Stream>> {
        let mut legacy = self.legacy.lock();
        match &*legacy {
            Some(stream) => Ok(stream.clone()),
            None => {
                lifecycle::check()?;
                Ok(legacy.insert(Stream::legacy(Session::new(self)?)?).clone())
            }
        }
    }

    pub fn session(&'static self) -> Result<Arc<Session>> {
        Ok(self.legacy_stream()?.session.clone())
    }

    pub fn session_if_started(&self) -> Option<Arc<Session>> {
        self.legacy.lock().as_ref().map(|stream| stream.session.clone())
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

    /// Ends the session, for a reset or for exit. The next call that needs one starts another.
    pub fn tear_down(&self, is_exit: bool) {
        let Some(legacy) = self.legacy.lock().take() else { return };
        let session = &legacy.session;
        // First the queues. From then on nothing runs, so the rest can go.
        stream::forget_all(session);
        session.queues.close();
        // Another thread may have been making one meanwhile.
        stream::forget_all(session);
        let _ = session.collect_records();
        // Then modules with their variables, events and memory.
        session.modules.clear();
        event::forget_all(session);
        texture::forget_all(session);
        graph::memory::free_all(session);
        memory::release_all(session, is_exit);
        *self.settings.lock() = Settings::default();
    }
}

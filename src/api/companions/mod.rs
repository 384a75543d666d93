//! The libraries that programs load beside HIP, and that need AMD's kernel driver: HSA, ROCm SMI, RCCL and the tracers.
//!
//! They start, and answer questions about hipze's devices. Each has a list of its functions in the `.txt` file of its
//! name. Those that are not defined here lead to `hipze_refuse_<library>`, which gives that library's error.

/// Exports a function that returns the library's status: 0, or the code of its `Err`. The library's file defines
/// `FAILED`, for a panic or for a runtime that has ended.
macro_rules! status_entry {
    ($(#[$meta:meta])* fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> Status $body:block) => {
        $(#[$meta])*
        fn $name($($argument: $type),*) -> Status $body

        const _: () = {
            #[unsafe(export_name = concat!("hipze_", stringify!($name)))]
            unsafe extern "C" fn export($($argument: $type),*) -> i32 {
                let body = std::panic::AssertUnwindSafe(|| $name($($argument),*));
                std::panic::catch_unwind(body).unwrap_or(Err(FAILED)).err().unwrap_or(0)
            }
        };
    };
}

/// Exports the function that stands for all that the library does not offer.
macro_rules! refusal {
    ($library:literal, $status:expr, $why:literal) => {
        #[unsafe(export_name = concat!("hipze_refuse_", $library))]
        extern "C" fn refuse(name: $crate::api::boundary::Text) -> i32 {
            super::warn_once(format!("{} is not supported: {}", name.string().unwrap_or_default(), $why));
            $status
        }
    };
}

mod hsa;
mod hsa_info;
mod hsa_memory;
mod rccl;
mod roctracer;
mod roctx;
mod smi;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::device::{Device, store};
use crate::error::warn_user;
use crate::lifecycle;
use crate::sync::Mutex;

/// The error is a status code of the library.
type Status<T = ()> = Result<T, i32>;

fn warn_once(message: String) {
    static WARNED: Mutex<BTreeSet<String>> = Mutex::leaf(BTreeSet::new());
    let is_new = WARNED.lock().insert(message.clone());
    if is_new {
        warn_user(message);
    }
}

/// How often a library has been started, and not yet shut down.
struct Starts(AtomicU32);

impl Starts {
    const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// Starts the runtime too. `None` after exit, and in the child of a fork.
    fn start(&self) -> Option<()> {
        lifecycle::check().ok()?;
        store::chosen();
        self.0.fetch_add(1, Relaxed);
        Some(())
    }

    fn shut_down(&self) -> Option<()> {
        self.0.try_update(Relaxed, Relaxed, |starts| starts.checked_sub(1)).ok().map(drop)
    }

    /// `None` unless the library is started. As on AMD, it lies below `HIP_VISIBLE_DEVICES`.
    fn devices(&self) -> Option<&'static [&'static Device]> {
        (self.0.load(Relaxed) != 0 && lifecycle::check().is_ok()).then(store::chosen)
    }
}

/// The bus, the device and the function in 16 bits.
fn bus_address(device: &Device) -> u32 {
    let [_, bus, slot] = device.hardware.pci;
    (bus & 0xff) << 8 | (slot & 0x1f) << 3
}

/// As `hipMemGetInfo` has it, without starting the device.
fn free_bytes(device: &Device) -> usize {
    let idle = || device.hardware.free_bytes().unwrap_or(device.hardware.memory_bytes);
    device.session_if_started().map_or_else(idle, |session| crate::memory::usage(&session).0)
}

fn vendor_name(device: &Device) -> &'static str {
    match device.hardware.vendor {
        _ if !device.hardware.is_gpu => "CPU",
        0x8086 => "Intel",
        0x10de => "NVIDIA",
        _ => "Unknown",
    }
}

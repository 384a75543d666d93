//! Makes one call fail, as `HIPZE_DRIVER_FAIL` asks, so that a caller's handling of each can be tested.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use level_zero_sys::*;

use crate::config::{Failure, config};
use crate::counters;
use crate::error::{Error, Fault, Health, lock};

/// Words in the names of the calls that release something. They do so even if they fail, as nobody could try again.
const RELEASING: [&str; 4] = ["Destroy", "Free", "CloseIpc", "Release"];
/// Words in the names of the calls that a lost device still serves, so that no waiter hangs.
const WAITING: [&str; 3] = ["Synchronize", "QueryStatus", "HostSignal"];

static CALLS: AtomicU64 = AtomicU64::new(0);
static CONTEXTS: Mutex<Vec<Weak<Health>>> = Mutex::new(Vec::new());

pub fn note_context(health: Arc<Health>) -> Arc<Health> {
    if config().failure.is_some() {
        lock(&CONTEXTS).push(Arc::downgrade(&health));
    }
    health
}

/// Counts a call. If it is the one to fail, returns its error, and whether the call must still take effect.
#[cold]
pub fn next_call(failure: Failure, name: &str) -> Option<(Error, bool)> {
    let number = CALLS.fetch_add(1, Relaxed) + 1;
    if number == 1 {
        // SAFETY: this library is never unloaded. Handlers that its caller adds later run before this one.
        unsafe { libc::atexit(tell_leaks) };
    }
    (number == failure.call).then_some(())?;
    for health in lock(&CONTEXTS).iter().filter(|_| failure.is_loss).filter_map(Weak::upgrade) {
        health.report(Fault { cause: ZEX_HIPZE_FAULT_OTHER, address: 0, description: "the device is lost".into() });
    }
    let code = match name {
        _ if failure.is_loss => ZE_RESULT_ERROR_DEVICE_LOST,
        "zeMemAllocDevice" | "zeMemAllocShared" | "zePhysicalMemCreate" => ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
        _ => ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
    };
    let is_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_made = is_any(&RELEASING) || failure.is_loss && is_any(&WAITING);
    Some((Error::new(code, format!("failing call {number}, {name}")).printed(), is_made))
}

extern "C" fn tell_leaks() {
    let counts =
        ["contexts", "lists", "event_pools", "events", "modules", "build_logs", "kernels", "allocations", "physical"]
            .map(|kind| (counters::read(&format!("live_{kind}")).unwrap_or_default(), kind));
    for (count, kind) in counts.into_iter().filter(|&(count, _)| count != 0) {
        Error::invalid(format!("{count} {kind} are left at exit")).printed();
    }
}

//! Which sonames of `libamdhip64` the process has loaded.
//!
//! AMD's releases differ in which calls hold up the host, and programs rely on that. A process with several sonames
//! waits wherever one of them would.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A bit for each major version.
static LOADED: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static IS_IGNORING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `load`, which opens a soname only for the runtime to find a function in.
pub fn ignoring<T>(load: impl FnOnce() -> T) -> T {
    IS_IGNORING.set(true);
    let loaded = load();
    IS_IGNORING.set(false);
    loaded
}

/// The constructor of each soname's library calls this.
#[unsafe(export_name = "__hipze_soname_loaded")]
pub extern "C" fn note_loaded(major: u32) {
    if !IS_IGNORING.get() {
        LOADED.fetch_or(1 << (major % u32::BITS), Relaxed);
    }
}

#[inline]
pub fn is_loaded(major: u32) -> bool {
    LOADED.load(Relaxed) & 1 << major != 0
}

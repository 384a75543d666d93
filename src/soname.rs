//! Which sonames of `libamdhip64` the process has loaded.
//!
//! AMD's releases differ in which calls hold up the host, and programs rely on that. A process with several sonames
//! waits wherever one of them would.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A bit for each major version.
static LOADED: AtomicU32 = AtomicU32::new(0);

/// The constructor of each soname's library calls this.
#[unsafe(export_name = "__hipze_soname_loaded")]
pub extern "C" fn note_loaded(major: u32) {
    LOADED.fetch_or(1 << (major % u32::BITS), Relaxed);
}

#[inline]
pub fn is_loaded(major: u32) -> bool {
    LOADED.load(Relaxed) & 1 << major != 0
}

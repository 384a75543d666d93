//! The one AMD GPU that the process sees.
//!
//! Libraries size a launch on the host from `gcnArchName`, and the kernel's tiles from macros such as `__gfx1030__`. So
//! devices report an architecture that the program's code has, and of machine code for several, that one's is run.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use hipze_code_object::{Architecture, CodeObject};

use super::{MADE, registry};
use crate::config::CONFIG;
use crate::error::{Result, warn_user};

static SETTLED: OnceLock<Architecture> = OnceLock::new();

/// What devices report.
pub fn architecture() -> Architecture {
    settled().unwrap_or(Architecture::DEFAULT)
}

/// `None` while the program has no code for a particular architecture.
fn settled() -> Option<Architecture> {
    /// How many modules there had been at the last search that found nothing.
    static SEARCHED: AtomicU64 = AtomicU64::new(0);
    let made = MADE.load(Relaxed);
    let search = || (SEARCHED.load(Relaxed) != made).then(registry::newest_architecture)?;
    let found = SETTLED.get().copied().or(CONFIG.architecture).or_else(search);
    SEARCHED.store(made, Relaxed);
    found.map(|found| *SETTLED.get_or_init(|| found))
}

/// Opens code with the architecture to prefer, and tells the user if it does not fit.
pub fn open_code(
    open: impl FnOnce(Option<Architecture>) -> hipze_compiler_client::Result<CodeObject>,
) -> Result<CodeObject> {
    static LAST_NAMED: AtomicU32 = AtomicU32::new(0);
    let code = open(settled())?;
    if let Some(own) = code.manifest().architecture {
        let identity = *SETTLED.get_or_init(|| own);
        if !own.fits(identity) && LAST_NAMED.swap(own.number(), Relaxed) != own.number() {
            warn_user(format_args!(
                "some device code was compiled as {own}, but this process's devices are {identity}. Host code that \
                 goes by that name may not match its kernels: build all with --offload-arch={identity}, or set \
                 HIPZE_ARCH={own}"
            ));
        }
    }
    Ok(code)
}

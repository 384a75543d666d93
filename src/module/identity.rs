//! The one AMD GPU that the process sees.
//!
//! Libraries size a launch on the host from `gcnArchName`, and the kernel's tiles from macros such as `__gfx1030__`. So
//! devices report an architecture that the program's code has, and of machine code for several, that one's is run.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use hipze_code_object::convention::WARP_SIZE;
use hipze_code_object::{Architecture, CodeObject};

use super::{MADE, registry};
use crate::config::CONFIG;
use crate::error::{Result, warn_user};
use crate::sync::Mutex;

static SETTLED: OnceLock<Architecture> = OnceLock::new();

/// What devices report.
pub fn architecture() -> Architecture {
    settled().unwrap_or(Architecture::DEFAULT)
}

/// `None` while the program has no code for a particular architecture.
fn settled() -> Option<Architecture> {
    /// How many modules there had been at the last search that found nothing.
    static SEARCHED: AtomicU64 = AtomicU64::new(0);
    let search = || {
        let made = MADE.load(Relaxed);
        let found = (SEARCHED.load(Relaxed) != made).then(registry::newest_architecture)?;
        if found.is_none() {
            SEARCHED.store(made, Relaxed);
        }
        found
    };
    let found = SETTLED.get().copied().or(CONFIG.architecture).or_else(search)?;
    Some(*SETTLED.get_or_init(|| found))
}

/// Opens code with the architecture to prefer, and tells the user if it does not fit.
pub fn open_code(
    open: impl FnOnce(Option<Architecture>) -> hipze_compiler_client::Result<CodeObject>,
) -> Result<CodeObject> {
    static NAMED: LazyLock<Mutex<HashSet<Option<Architecture>>>> = LazyLock::new(|| Mutex::leaf(HashSet::new()));
    let code = open(settled())?;
    let own = code.manifest().architecture;
    let Some(identity) = own.map_or_else(settled, |own| Some(*SETTLED.get_or_init(|| own))) else { return Ok(code) };
    let needs_warps = || code.manifest().kernels.iter().any(|kernel| kernel.linear);
    let fits = own.map_or_else(|| identity.warp_size == WARP_SIZE || !needs_warps(), |own| own.fits(identity));
    if !fits && NAMED.lock().insert(own) {
        let (built, other) = match own {
            Some(own) => (format!("as {own}"), own),
            None => ("with warps of 32".into(), Architecture::DEFAULT),
        };
        warn_user(format_args!(
            "some device code was compiled {built}, but this process's devices are {identity}. Host code that goes by \
             their name or their warpSize may not match its kernels: build all with --offload-arch={identity}, or \
             set HIPZE_ARCH={other}"
        ));
    }
    Ok(code)
}

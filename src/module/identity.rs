//! The one AMD GPU that the process sees.
//!
//! Libraries size a launch on the host from `gcnArchName`, and the kernel's tiles from macros such as `__gfx1030__`. So
//! devices report an architecture that the program's code has, and of machine code for several, that one's is run.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use hipze_code_object::convention::WARP_SIZE;
use hipze_code_object::{Architecture, CodeObject};

use super::{MADE, registry};
use crate::config::CONFIG;
use crate::error::{Error, Result, warn_user};
use crate::sync::Mutex;

static SETTLED: OnceLock<Architecture> = OnceLock::new();
/// Code that names no architecture has been opened, and counts on warps of 32.
static NEEDS_WARPS_OF_32: AtomicBool = AtomicBool::new(false);

/// The process's architecture. If that is not settled, it may still change.
pub fn architecture() -> Architecture {
    settled().unwrap_or(Architecture::DEFAULT)
}

/// The architecture that new code must fit, or `None` if any would do.
pub fn required_architecture() -> Option<Architecture> {
    let names_none = || NEEDS_WARPS_OF_32.load(Relaxed) || registry::architectures().next() == Some(None);
    settled().or_else(|| names_none().then_some(Architecture::DEFAULT))
}

/// For a program that may act on the answer, so that it can no longer change.
pub fn final_architecture() -> Architecture {
    settle(architecture())
}

/// `None` while the program has no code for a particular architecture.
fn settled() -> Option<Architecture> {
    /// How many modules there had been at the last search that found nothing.
    static SEARCHED: AtomicU64 = AtomicU64::new(0);
    let search = || {
        let made = MADE.load(Relaxed);
        let found = (SEARCHED.load(Relaxed) != made).then(preferred_architecture)?;
        if found.is_none() {
            SEARCHED.store(made, Relaxed);
        }
        found
    };
    let found = SETTLED.get().copied().or(CONFIG.architecture).or_else(search)?;
    Some(settle(found))
}

/// Returns the process's architecture, which is `wanted` if that is still possible.
fn settle(wanted: Architecture) -> Architecture {
    let is_too_wide = || wanted.warp_size != WARP_SIZE && NEEDS_WARPS_OF_32.load(Relaxed);
    *SETTLED.get_or_init(|| if is_too_wide() { Architecture::DEFAULT } else { wanted })
}

/// That of the program's own code, since libraries tend to have code for more. Code that names none has warps of 32, and
/// keeps them whatever its libraries have.
fn preferred_architecture() -> Option<Architecture> {
    let mut in_order = registry::architectures();
    in_order.next()?.or_else(|| in_order.flatten().find(|own| own.warp_size == WARP_SIZE))
}

/// Opens code with the architecture to prefer. Registered code came with host code that was built for it.
pub fn open_code(
    is_registered: bool,
    open: impl FnOnce(Option<Architecture>) -> hipze_compiler_client::Result<CodeObject>,
) -> Result<CodeObject> {
    let code = open(settled())?;
    let Some(own) = code.manifest().architecture else {
        let needs_warps = code.manifest().kernels.iter().any(|kernel| kernel.linear);
        NEEDS_WARPS_OF_32.fetch_or(needs_warps, Relaxed);
        return match SETTLED.get().filter(|identity| identity.warp_size != WARP_SIZE && needs_warps) {
            Some(&identity) => Err(refuse("with warps of 32", identity)),
            None => Ok(code),
        };
    };
    let identity = settle(required_architecture().filter(|it| it.warp_size != own.warp_size).unwrap_or(own));
    if own.fits(identity) {
        return Ok(code);
    }
    let is_from_source = code.manifest().kernels.iter().any(|kernel| !kernel.translated);
    if own.warp_size != identity.warp_size || is_registered && is_from_source {
        return Err(refuse(&format!("as {own}"), identity));
    }
    mention(own, identity);
    Ok(code)
}

fn refuse(built: &str, identity: Architecture) -> Error {
    Error::NoBinaryForGpu.because(format_args!(
        "some device code was compiled {built}, but its host code sees {identity}, and would launch it wrongly: build all \
         with one --offload-arch"
    ))
}

/// AMD's runtime would refuse such code, but release 0.1 ran it.
fn mention(own: Architecture, identity: Architecture) {
    static NAMED: LazyLock<Mutex<HashSet<Architecture>>> = LazyLock::new(|| Mutex::leaf(HashSet::new()));
    if NAMED.lock().insert(own) {
        warn_user(format_args!(
            "some device code was compiled as {own}, but this process's devices are {identity}. Host code that goes by \
             their name may not match its kernels: build all with one --offload-arch"
        ));
    }
}

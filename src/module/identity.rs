//! The one AMD GPU that the process sees.
//!
//! Libraries size a launch on the host from `gcnArchName`, and the kernel's tiles from macros such as `__gfx1030__`. So
//! devices report an architecture that the program's code has, and of machine code for several, that one's is run.
//!
//! A library may have no code for that architecture. Its kernels are then right only if its own host code gets the name
//! that they were built for, so that library alone is told its own. The size of warps is the same for all, since
//! programs pass it around.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use hipze_code_object::convention::WARP_SIZE;
use hipze_code_object::{Architecture, CodeObject};
use hipze_system::libraries;

use super::{MADE, registry};
use crate::config::CONFIG;
use crate::error::{Error, Result, warn_user};
use crate::sync::Mutex;

static SETTLED: OnceLock<Architecture> = OnceLock::new();
/// There is code that names no architecture, and counts on warps of 32.
static NEEDS_WARPS_OF_32: AtomicBool = AtomicBool::new(false);
/// What each loaded file is told, by its first address.
static TOLD: Mutex<BTreeMap<usize, Architecture>> = Mutex::leaf(BTreeMap::new());

/// The process's architecture. If that is not settled, it may still change.
pub fn architecture() -> Architecture {
    settled().unwrap_or(Architecture::DEFAULT)
}

/// The architecture that new code must fit, or `None` if any would do.
pub fn required_architecture() -> Option<Architecture> {
    settled().or_else(|| NEEDS_WARPS_OF_32.load(Relaxed).then_some(Architecture::DEFAULT))
}

/// What the program or library that holds `address` is told. It may act on that, so this settles the architecture.
pub fn architecture_for(address: usize) -> Architecture {
    let identity = settle(architecture());
    let Some(file) = libraries::addresses_of_file_at(address) else { return identity };
    if let Some(&told) = TOLD.lock().get(&file.start) {
        return told;
    }
    let mut told = None;
    let usable = registry::architectures(file.clone(), Some(identity)).flatten();
    for own in usable.filter(|own| own.warp_size == identity.warp_size) {
        if own.fits(identity) {
            told = None;
            break;
        }
        told.get_or_insert(own);
    }
    *TOLD.lock().entry(file.start).or_insert(told.unwrap_or(identity))
}

/// Called when code is registered or unregistered. Another file may come to have the same addresses.
pub(super) fn forget_file_at(address: usize) {
    libraries::addresses_of_file_at(address).map(|file| TOLD.lock().remove(&file.start));
}

/// `None` while the program has no code for a particular architecture.
fn settled() -> Option<Architecture> {
    /// How many modules there had been at the last search that found nothing.
    static SEARCHED: AtomicU64 = AtomicU64::new(0);
    let search = || {
        let made = MADE.load(Relaxed);
        let found = (SEARCHED.load(Relaxed) != made).then(newest_architecture)?;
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

/// That of the last registered code that has one. A program comes after the libraries that it uses, which tend to have
/// code for more. Code that names none has warps of 32, and keeps them whatever its libraries have.
fn newest_architecture() -> Option<Architecture> {
    let mut newest_first = registry::architectures(0..usize::MAX, None);
    newest_first.next()?.or_else(|| {
        NEEDS_WARPS_OF_32.store(true, Relaxed);
        newest_first.flatten().find(|own| own.warp_size == WARP_SIZE)
    })
}

/// Opens code with the architecture to prefer. `wrapper` is the address of registered code.
pub fn open_code(
    wrapper: Option<usize>,
    open: impl Fn(Option<Architecture>) -> hipze_compiler_client::Result<CodeObject>,
) -> Result<CodeObject> {
    let code = open(settled())?;
    let Some(own) = code.manifest().architecture else {
        let needs_warps = code.manifest().kernels.iter().any(|kernel| kernel.linear);
        NEEDS_WARPS_OF_32.fetch_or(needs_warps, Relaxed);
        return match SETTLED.get().filter(|identity| identity.warp_size != WARP_SIZE && needs_warps) {
            Some(&identity) => Err(refuse("with warps of 32", identity, Architecture::DEFAULT)),
            None => Ok(code),
        };
    };
    let identity = settle(own);
    if own.fits(identity) {
        return Ok(code);
    }
    let told = wrapper.map_or(identity, architecture_for);
    let code = if told == identity || own.fits(told) { code } else { open(Some(told))? };
    let own = code.manifest().architecture.unwrap_or(own);
    if own.warp_size != identity.warp_size || wrapper.is_some() && !own.fits(told) {
        return Err(refuse(&format!("as {own}"), told, own));
    }
    mention(own, identity, wrapper.is_some());
    Ok(code)
}

fn refuse(built: &str, told: Architecture, own: Architecture) -> Error {
    Error::NoBinaryForGpu.because(format_args!(
        "some device code was compiled {built}, but its host code sees {told}, and would launch it wrongly: build all \
         with --offload-arch={told}, or set HIPZE_ARCH={own}"
    ))
}

fn mention(own: Architecture, identity: Architecture, is_registered: bool) {
    static NAMED: LazyLock<Mutex<HashSet<Architecture>>> = LazyLock::new(|| Mutex::leaf(HashSet::new()));
    if NAMED.lock().insert(own) {
        let effect = match is_registered {
            true => {
                "The file that holds it is told its own name, but code that it shares with others may not match its kernels"
            }
            false => "Host code that goes by their name may not match its kernels",
        };
        warn_user(format_args!(
            "some device code was compiled as {own}, but this process's devices are {identity}. {effect}; for one name, \
             build all with --offload-arch={identity}"
        ));
    }
}

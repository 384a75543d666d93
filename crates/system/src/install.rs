//! Finds the rest of the installation from the running code, so that a prefix can be moved.

use std::{
    ffi::{CStr, OsStr},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use crate::mappings;

/// A part of the installation is missing.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotFound(String);

pub const COMPILER: &str = "hipze-compile";
/// The folder in `lib/hipze` with clang, LLVM and the linker. A prefix without it uses the system's.
pub const LLVM: &str = "llvm";

/// The folder `lib/hipze` of the prefix that holds the calling library or program. In Cargo's own output it is the
/// folder that holds the compiler.
pub fn private_dir() -> Result<&'static Path, NotFound> {
    static FOLDER: LazyLock<Result<PathBuf, NotFound>> = LazyLock::new(|| {
        let own = own_file().ok_or_else(|| NotFound("cannot tell where hipze is installed".into()))?;
        let candidates =
            own.ancestors().skip(1).take(3).flat_map(|folder| [folder.to_owned(), folder.join("lib/hipze")]);
        candidates.into_iter().find(|folder| folder.join(COMPILER).is_file()).ok_or_else(|| {
            NotFound(format!("lib/hipze/{COMPILER} is missing from the prefix of {}; reinstall hipze", own.display()))
        })
    });
    FOLDER.as_deref().map_err(Clone::clone)
}

/// The folder that holds `bin`, `include` and `lib`.
pub fn prefix() -> Result<&'static Path, NotFound> {
    let folder = private_dir()?;
    Ok(folder.ancestors().nth(2).unwrap_or(folder))
}

/// One of LLVM's programs, such as `clang`, if the prefix brings it.
pub fn llvm_program(name: &str) -> Option<PathBuf> {
    Some(private_dir().ok()?.join(LLVM).join("bin").join(name)).filter(|file| file.is_file())
}

fn own_file() -> Option<PathBuf> {
    let address = own_file as *const libc::c_void;
    // The loader's name may be relative to a folder that the program has left, so it comes second.
    mappings::file_at(address as usize).or_else(|| {
        // SAFETY: `Dl_info` is plain data, and `dladdr` fills it with the loader's own terminated strings.
        let name = unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address, &mut info) != 0).then(|| CStr::from_ptr(info.dli_fname))?
        };
        std::fs::canonicalize(OsStr::from_bytes(name.to_bytes())).ok()
    })
}

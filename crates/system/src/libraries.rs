//! What the dynamic linker has loaded, and where it would look for a ROCm library.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// Where distributions and AMD install them.
const SYSTEM_FOLDERS: [&str; 5] =
    ["/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/local/lib", "/opt/rocm/lib"];

/// The program, and then its libraries.
pub fn loaded() -> Vec<PathBuf> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, paths: *mut c_void) -> c_int {
        // SAFETY: the linker gives a terminated name, and `paths` is the vector below.
        let (name, paths) = unsafe { (CStr::from_ptr((*info).dlpi_name), &mut *paths.cast::<Vec<PathBuf>>()) };
        paths.push(if name.is_empty() { "/proc/self/exe".into() } else { OsStr::from_bytes(name.to_bytes()).into() });
        0
    }
    let mut paths = Vec::<PathBuf>::new();
    // SAFETY: the callback takes a vector of this type, and does not keep it.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut paths).cast()) };
    paths
}

/// Whether an address lies in the program's own file, and not in a library. This takes no lock.
pub fn is_in_program(address: usize) -> bool {
    unsafe extern "C" {
        fn _dl_find_object(address: usize, found: *mut [usize; 16]) -> c_int;
    }
    // The structure begins with flags, the start and the end.
    let mut found = [0; 16];
    // SAFETY: the array is larger than the structure, and the other call has no condition.
    unsafe {
        _dl_find_object(address, &mut found) == 0
            && (found[1]..found[2]).contains(&(libc::getauxval(libc::AT_ENTRY) as usize))
    }
}

/// `LD_LIBRARY_PATH`, and then the usual folders. Each exists, and comes once.
pub fn search_path() -> Vec<PathBuf> {
    let from_variable = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders = env::split_paths(&from_variable).chain(SYSTEM_FOLDERS.map(PathBuf::from));
    let mut seen = BTreeSet::new();
    folders.filter(|folder| folder.canonicalize().is_ok_and(|real| seen.insert(real))).collect()
}

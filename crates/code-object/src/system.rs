//! The system calls about memory that both the runtime and the driver need.

use std::{ffi::CStr, fs::File, io, os::fd::FromRawFd};

pub fn page_size() -> usize {
    // SAFETY: this only reads a constant of the system.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Whether the process has memory at all of these addresses.
pub fn is_mapped(address: usize, size: usize) -> bool {
    // `msync` would tell in one call, but Valgrind takes it to read the pages, and blames the program.
    let (mut residency, page) = ([0; 4096], page_size());
    let step = residency.len() * page;
    address.checked_add(size).is_some_and(|end| {
        (address / page * page..end).step_by(step).all(|start| {
            // SAFETY: the call writes a byte for each page, and touches none of them.
            unsafe { libc::mincore(start as _, step.min(end - start), residency.as_mut_ptr()) == 0 }
        })
    })
}

/// An empty file in memory, which goes when its last user does.
pub fn memory_file(name: &CStr) -> io::Result<File> {
    // SAFETY: the name is terminated.
    match unsafe { libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC) } {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, so nothing else owns it.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}

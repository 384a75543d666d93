//! The system calls about memory that both the runtime and the driver need.

use std::{ffi::CStr, fs::File, io, os::fd::FromRawFd};

pub fn page_size() -> usize {
    // SAFETY: this only reads a constant of the system.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Whether the process has memory at all of these addresses.
pub fn is_mapped(address: usize, size: usize) -> bool {
    // `msync` would tell in one call, but Valgrind takes it to read the pages, and blames the program.
    resident_bytes(address, size).is_some()
}

/// The size of those pages of a range that are in memory. `None` if a part of it is not mapped.
pub fn resident_bytes(address: usize, size: usize) -> Option<usize> {
    let (end, page) = (address.checked_add(size)?, page_size());
    let mut residency = [0u8; 4096];
    let step = residency.len() * page;
    let count = |start: usize| {
        let length = step.min(end - start);
        // SAFETY: the call writes a byte for each page, and touches none of them.
        let is_mapped = unsafe { libc::mincore(start as _, length, residency.as_mut_ptr()) } == 0;
        is_mapped.then(|| residency[..length.div_ceil(page)].iter().filter(|&flags| flags & 1 != 0).count() * page)
    };
    (address / page * page..end).step_by(step).map(count).sum()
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

//! Memory mappings, and files in memory that other processes can map.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::AtomicU64;

pub use hipze_system::pages::page_size;
use level_zero_sys::*;

use crate::error::{Error, Result, ensure};

pub const READ_WRITE: i32 = libc::PROT_READ | libc::PROT_WRITE;

/// Maps `file` from an offset, or else zeros.
///
/// # Safety
/// With `MAP_FIXED`, the range must be the caller's to replace.
pub unsafe fn map(
    address: usize,
    size: usize,
    protection: i32,
    flags: i32,
    file: Option<(&File, usize)>,
) -> Result<usize> {
    let (kind, descriptor, offset) = match file {
        Some((file, offset)) => (libc::MAP_SHARED, file.as_raw_fd(), offset),
        None => (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0),
    };
    // SAFETY: the caller's contract.
    match unsafe { libc::mmap(address as _, size, protection, flags | kind, descriptor, offset as _) } {
        libc::MAP_FAILED => Err(Error::from_os(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "cannot map memory")),
        start => Ok(start as usize),
    }
}

/// An owned range of addresses.
pub struct Mapping {
    pub address: usize,
    pub size: usize,
}

impl Mapping {
    /// Zeroed memory of whole pages, at `hint` if that is free and aligned.
    pub fn new(hint: usize, size: usize, align: usize, protection: i32) -> Result<Self> {
        let slack = align.saturating_sub(page_size());
        let too_large = || Error::new(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "the size is too large");
        let size = size.checked_next_multiple_of(page_size()).ok_or_else(too_large)?;
        let flags = if protection == libc::PROT_NONE { libc::MAP_NORESERVE } else { 0 };
        // SAFETY: the mapping is not fixed.
        let start = unsafe { map(hint, size.checked_add(slack).ok_or_else(too_large)?, protection, flags, None) }?;
        let address = start.next_multiple_of(align);
        drop(Self { address: start, size: address - start });
        drop(Self { address: address + size, size: slack - (address - start) });
        Ok(Self { address, size })
    }

    /// Zeroed memory, of which only the pages of the first `writable` bytes can be written.
    pub fn partly_writable(size: usize, writable: usize) -> Result<Self> {
        let mapping = Self::new(0, size, 1, libc::PROT_READ)?;
        // SAFETY: the range lies in the new mapping.
        unsafe { map(mapping.address, writable.min(size), READ_WRITE, libc::MAP_FIXED, None) }.map(|_| mapping)
    }

    pub fn of_file(file: &File, size: usize) -> Result<Self> {
        // SAFETY: the mapping is not fixed.
        Ok(Self { address: unsafe { map(0, size, READ_WRITE, 0, Some((file, 0))) }?, size })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if self.size != 0 {
            // SAFETY: the range is this value's own.
            unsafe { libc::munmap(self.address as _, self.size) };
        }
    }
}

pub fn memory_file(size: usize) -> Result<File> {
    let failure = || Error::from_os(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "cannot make a file in memory");
    let file = hipze_system::pages::memory_file(c"hipze").map_err(|_| failure())?;
    file.set_len(size as u64).map_err(|_| failure())?;
    Ok(file)
}

/// `None` unless [`memory_file`] made it, in whichever process.
pub fn size_of_memory_file(file: &File) -> Option<usize> {
    let name = std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).ok()?;
    (name.to_str()?.trim_end_matches(" (deleted)") == "/memfd:hipze").then_some(file.metadata().ok()?.len() as usize)
}

const HANDLE_MAGIC: u64 = u64::from_le_bytes(*b"hipzeipc");

/// An IPC handle for `size` bytes at `offset` in a file that this process keeps open.
pub fn export(file: &File, offset: usize, size: usize) -> Result<[u8; 64]> {
    let inode = file.metadata().map_err(|error| Error::new(ZE_RESULT_ERROR_UNKNOWN, error.to_string()))?.ino();
    let words = [HANDLE_MAGIC, std::process::id().into(), file.as_raw_fd() as u64, inode, offset as u64, size as u64];
    Ok(std::array::from_fn(|index| words.get(index / 8).map_or(0, |word| word.to_le_bytes()[index % 8])))
}

/// Maps the whole file behind a handle, and returns the handle's offset and size.
pub fn import(handle: &[u8; 64]) -> Result<(File, Mapping, usize, usize)> {
    let word = |index: usize| u64::from_le_bytes(handle.as_chunks().0[index]);
    ensure(word(0) == HANDLE_MAGIC, ZE_RESULT_ERROR_INVALID_ARGUMENT, "this is no IPC handle of this device")?;
    let path = format!("/proc/{}/fd/{}", word(1), word(2));
    let gone = |cause: &dyn std::fmt::Display| Error::invalid(format!("cannot open the IPC handle's memory: {cause}"));
    // The descriptor's number may have been reused, so look before opening.
    let metadata = std::fs::metadata(&path).map_err(|error| gone(&error))?;
    if metadata.ino() != word(3) || word(4).checked_add(word(5)).is_none_or(|end| end > metadata.len()) {
        return Err(gone(&"it has been freed"));
    }
    let file = File::options().read(true).write(true).open(path).map_err(|error| gone(&error))?;
    let mapping = Mapping::of_file(&file, metadata.len() as usize)?;
    Ok((file, mapping, word(4) as usize, word(5) as usize))
}

/// Words that several processes see.
pub struct SharedPages {
    file: File,
    mapping: Mapping,
}

impl SharedPages {
    pub fn new(words: usize) -> Result<Self> {
        let file = memory_file(words * 8)?;
        Ok(Self { mapping: Mapping::of_file(&file, words * 8)?, file })
    }

    pub fn import(handle: &[u8; 64]) -> Result<Self> {
        import(handle).map(|(file, mapping, ..)| Self { file, mapping })
    }

    pub fn export(&self) -> Result<[u8; 64]> {
        export(&self.file, 0, self.mapping.size)
    }

    pub fn words(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is aligned and lives as long as `self`, and all processes use atomics on it.
        unsafe { std::slice::from_raw_parts(self.mapping.address as *const AtomicU64, self.mapping.size / 8) }
    }
}

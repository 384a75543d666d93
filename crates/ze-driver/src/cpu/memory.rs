//! The CPU device's memory. Small allocations share a chunk of pages; large ones have their own.

use std::fs::File;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};

use level_zero_sys::*;

use super::budget::{self, Charge};
use super::pool;
use crate::config::config;
use crate::error::{Error, Result, lock};
use crate::memory::{Memory, MemoryKind, Physical};
use crate::pages::{self, Mapping, READ_WRITE};

/// Small sizes are rounded up to a power of two between these. The first is the alignment that HIP promises.
const SMALLEST: usize = 256;
const LARGEST_SMALL: usize = 64 << 10;
const CLASSES: usize = (LARGEST_SMALL / SMALLEST).ilog2() as usize + 1;
const CHUNK_BYTES: usize = 512 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// Strict mode writes this to new and to freed memory, up to so many bytes at each end.
const POISON: u8 = 0xa5;
const POISON_BYTES: usize = 4 << 20;

struct Chunk {
    mapping: Mapping,
    /// What backs the pages, once another process may want them.
    file: Mutex<Option<File>>,
}

type FreeList = Mutex<Vec<(Arc<Chunk>, usize)>>;

/// Device memory has chunks of its own, because only its writers can be paused for [`Chunk::export`].
static FREE: [[FreeList; CLASSES]; 2] = [const { [const { Mutex::new(Vec::new()) }; CLASSES] }; 2];

impl Chunk {
    fn new(size: usize, align: usize) -> Result<Arc<Self>> {
        let is_huge = size >= HUGE_PAGE;
        let mapping = Mapping::new(0, size, if is_huge { align.max(HUGE_PAGE) } else { align }, READ_WRITE)?;
        if is_huge {
            // SAFETY: the range is ours, and the advice changes no contents.
            unsafe { libc::madvise(mapping.address as _, mapping.size, libc::MADV_HUGEPAGE) };
        }
        budget::note_mapped(mapping.address, mapping.size);
        Ok(Arc::new(Self { mapping, file: Mutex::default() }))
    }

    /// Moves the pages into a file at their first export: private pages are faster, and most are never shared.
    fn export(&self, address: usize, size: usize) -> Result<[u8; 64]> {
        let Mapping { address: start, size: length } = self.mapping;
        let mut slot = lock(&self.file);
        let file = match &mut *slot {
            Some(file) => file,
            None => slot.insert(pool::while_paused(|| {
                let file = pages::memory_file(length)?;
                // SAFETY: the range is ours, and nothing writes device memory during the pause.
                let contents = unsafe { std::slice::from_raw_parts(start as *const u8, length) };
                let failure = |error| Error::new(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, format!("cannot share: {error}"));
                file.write_all_at(contents, 0).map_err(failure)?;
                // SAFETY: as above; the new pages have the same contents.
                unsafe { pages::map(start, length, READ_WRITE, libc::MAP_FIXED, Some((&file, 0))) }?;
                Ok(file)
            })?),
        };
        pages::export(file, address - start, size)
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        budget::note_unmapped(self.mapping.address, self.mapping.size);
    }
}

struct Block {
    chunk: Arc<Chunk>,
    address: usize,
    size: usize,
    /// The list that a small block returns to when it is freed.
    home: Option<&'static FreeList>,
    _charge: Option<Charge>,
}

impl Block {
    fn poison(&self) {
        let length = self.size.min(POISON_BYTES);
        for start in [self.address, self.address + self.size - length].into_iter().filter(|_| config().strict) {
            // SAFETY: the range lies in the block, which the program does not own at this time.
            unsafe { (start as *mut u8).write_bytes(POISON, length) };
        }
    }
}

impl Memory for Block {
    fn address(&self) -> usize {
        self.address
    }

    fn export(&self) -> Result<[u8; 64]> {
        self.chunk.export(self.address, self.size)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some(home) = self.home {
            self.poison();
            lock(home).push((self.chunk.clone(), self.address));
        }
    }
}

pub fn allocate(kind: MemoryKind, size: usize, align: usize, charge: Option<Charge>) -> Result<Box<dyn Memory>> {
    let block = if size.max(align) > LARGEST_SMALL {
        let chunk = Chunk::new(size, align)?;
        Block { address: chunk.mapping.address, chunk, size, home: None, _charge: charge }
    } else {
        // Pinned memory starts on a page, as with every GPU's driver.
        let least = if kind == MemoryKind::Host { pages::page_size() } else { SMALLEST };
        let slot = size.max(align).max(least).next_power_of_two();
        let home = &FREE[usize::from(kind == MemoryKind::Device)][(slot / SMALLEST).ilog2() as usize];
        let mut free = lock(home);
        if free.is_empty() {
            let chunk = Chunk::new(CHUNK_BYTES, slot)?;
            let start = chunk.mapping.address;
            free.extend((start..start + CHUNK_BYTES).step_by(slot).rev().map(|address| (chunk.clone(), address)));
        }
        let (chunk, address) = free.pop().expect("the list has just been filled");
        Block { chunk, address, size, home: Some(home), _charge: charge }
    };
    block.poison();
    Ok(Box::new(block))
}

/// An address, and the mapping to release with it.
struct Range {
    address: usize,
    _mapping: Option<Mapping>,
}

impl Memory for Range {
    fn address(&self) -> usize {
        self.address
    }
}

pub fn register(address: usize, size: usize) -> Result<Box<dyn Memory>> {
    if !hipze_system::pages::is_mapped(address, size) {
        return Err(Error::invalid("the pages to register are not mapped"));
    }
    Ok(Box::new(Range { address, _mapping: None }))
}

pub fn import(handle: &[u8; 64]) -> Result<(Box<dyn Memory>, usize)> {
    let (_, mapping, offset, size) = pages::import(handle)?;
    Ok((Box::new(Range { address: mapping.address + offset, _mapping: Some(mapping) }), size))
}

pub fn reserve(hint: usize, size: usize) -> Result<Box<dyn Memory>> {
    let mapping = Mapping::new(hint, size, 1, libc::PROT_NONE)?;
    Ok(Box::new(Range { address: mapping.address, _mapping: Some(mapping) }))
}

struct Pages {
    file: File,
    charge: Option<Charge>,
}

pub fn create_physical(size: usize, charge: Charge) -> Result<Box<dyn Physical>> {
    Ok(Box::new(Pages { file: pages::memory_file(size)?, charge: Some(charge) }))
}

pub fn import_physical(file: File) -> Result<(Box<dyn Physical>, usize)> {
    let size =
        pages::size_of_memory_file(&file).ok_or_else(|| Error::invalid("the file is not this device's memory"))?;
    Ok((Box::new(Pages { file, charge: None }), size))
}

impl Physical for Pages {
    fn export(&self) -> Result<RawFd> {
        Ok(self.file.as_raw_fd())
    }

    fn map(&self, address: usize, size: usize, offset: usize) -> Result {
        // SAFETY: the range lies in a reservation, and is not mapped.
        unsafe { pages::map(address, size, libc::PROT_NONE, libc::MAP_FIXED, Some((&self.file, offset))) }?;
        // An imported file counts against the budget of the process that made it.
        if self.charge.is_some() {
            budget::note_mapped(address, size);
        }
        Ok(())
    }

    fn set_access(&self, address: usize, size: usize, access: ze_memory_access_attribute_t) -> Result {
        let protection = match access {
            ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE => READ_WRITE,
            ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY => libc::PROT_READ,
            _ => libc::PROT_NONE,
        };
        // SAFETY: the range lies in a mapping of these pages.
        match unsafe { libc::mprotect(address as _, size, protection) } {
            0 => Ok(()),
            _ => Err(Error::from_os(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "cannot change the access")),
        }
    }

    fn unmap(&self, address: usize, size: usize) -> Result {
        budget::note_unmapped(address, size);
        // SAFETY: the range is a mapping of these pages, and stays reserved.
        unsafe { pages::map(address, size, libc::PROT_NONE, libc::MAP_FIXED | libc::MAP_NORESERVE, None) }.map(drop)
    }
}

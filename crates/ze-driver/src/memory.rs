//! What a backend's memory must provide.

use std::os::fd::RawFd;

use level_zero_sys::*;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Host,
    Device,
    Shared,
}

/// Dropping it gives the memory back.
pub trait Memory: Send + Sync {
    fn address(&self) -> usize;

    /// Called for device memory only.
    fn export(&self) -> Result<[u8; 64]> {
        Err(Error::invalid("this memory cannot be shared with another process"))
    }
}

/// Addresses lie in a reservation. Mappings keep the memory alive.
pub trait Physical: Send + Sync {
    fn map(&self, address: usize, size: usize, offset: usize) -> Result;
    /// Takes part of a mapping, which starts with no access.
    fn set_access(&self, address: usize, size: usize, access: ze_memory_access_attribute_t) -> Result;
    /// Takes a whole mapping.
    fn unmap(&self, address: usize, size: usize) -> Result;
    /// Called for shared memory only. The descriptor stays open as long as `self`.
    fn export(&self) -> Result<RawFd>;
}

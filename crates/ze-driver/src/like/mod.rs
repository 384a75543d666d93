//! `HIPZE_DRIVER_LIKE`: a CPU device with the properties and habits of one of Intel's GPUs, for testing its callers.
//!
//! The habits are those of Intel's driver 26.27, as read in its source. `docs/driver.md` lists them.

pub mod compiler;
pub mod engine;
pub mod migration;
pub mod pool;

use crate::memory::MemoryKind;

#[derive(Debug)]
pub struct Profile {
    /// Its word in `HIPZE_DRIVER_LIKE`.
    pub key: &'static str,
    pub name: &'static str,
    pub sub_group_sizes: &'static [u32],
    pub local_bytes: u32,
    pub has_fp64: bool,
    pub has_host_atomics: bool,
    /// A host wait for a counter-based event flushes the engine's cache, behind all that the engine has been given.
    pub event_waits_flush: bool,
    /// In-order lists follow the hint to run their copies on the copy engine.
    pub offloads_copies: bool,
    /// Otherwise a cooperative launch may have only one group.
    pub takes_cooperative_grids: bool,
    /// A mapping of at least this size, if that is a power of two, is one page.
    pub smallest_huge_page: Option<usize>,
    /// The largest copies that the appending thread does itself: to the device and from it.
    cpu_copy_pinned: [usize; 2],
    cpu_copy_pageable: [usize; 2],
}

/// The minor API version that Intel's driver reports.
pub const API_MINOR: usize = 15;

pub const PROFILES: [Profile; 3] = [
    Profile {
        key: "a770",
        name: "Arc A770",
        sub_group_sizes: &[8, 16, 32],
        local_bytes: 64 << 10,
        has_fp64: false,
        has_host_atomics: false,
        event_waits_flush: true,
        offloads_copies: false,
        takes_cooperative_grids: false,
        smallest_huge_page: None,
        cpu_copy_pinned: [50 << 10, 128],
        cpu_copy_pageable: [4 << 20, 1 << 10],
    },
    Profile {
        key: "b580",
        name: "Arc B580",
        sub_group_sizes: &[16, 32],
        local_bytes: 128 << 10,
        has_fp64: true,
        has_host_atomics: true,
        event_waits_flush: false,
        offloads_copies: true,
        takes_cooperative_grids: true,
        smallest_huge_page: None,
        cpu_copy_pinned: [64 << 10, 4 << 10],
        cpu_copy_pageable: [10 << 20, 64 << 10],
    },
    Profile {
        key: "max",
        name: "Data Center GPU Max",
        sub_group_sizes: &[16, 32],
        local_bytes: 128 << 10,
        has_fp64: true,
        has_host_atomics: false,
        event_waits_flush: false,
        offloads_copies: true,
        takes_cooperative_grids: true,
        smallest_huge_page: Some(8 << 30),
        cpu_copy_pinned: [50 << 10, 128],
        cpu_copy_pageable: [4 << 20, 1 << 10],
    },
];

impl Profile {
    /// Whether the appending thread drains the list and does this copy itself. A kind of `None` is pageable memory.
    pub fn copies_on_cpu(&self, [to, from]: [Option<MemoryKind>; 2], size: usize, follows_wait: bool) -> bool {
        use MemoryKind::{Device, Host};
        match (to, from) {
            (Some(Device), Some(Host)) => !follows_wait && size <= self.cpu_copy_pinned[0],
            (Some(Host), Some(Device)) => !follows_wait && size <= self.cpu_copy_pinned[1],
            (Some(Device), None) => size <= self.cpu_copy_pageable[0],
            (None, Some(Device)) => size <= self.cpu_copy_pageable[1],
            _ => false,
        }
    }
}

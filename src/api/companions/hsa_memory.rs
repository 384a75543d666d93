//! What HSA says about an address. Transports of MPI ask this of every buffer once HSA has started, and lock it.

use macro_rules_attribute::apply;

use super::Status;
use super::hsa::{self, FAILED, INVALID_ARGUMENT};
use crate::api::boundary::Out;
use crate::{memory, ze};

/// The size of `hsa_amd_pointer_info_t`, which has grown over time. Its first field holds the size that a program knows.
const INFO_BYTES: usize = 56;

/// Memory that the host can read has the type "unknown", which callers take for plain host memory. For a GPU's memory,
/// any type would lead them to copies that only an AMD GPU can make.
#[apply(status_entry)]
fn hsa_amd_pointer_info(
    address: usize,
    info: Out<u32>,
    _allocate: usize,
    count: Out<u32>,
    agents: Out<usize>,
) -> Status {
    hsa::devices()?;
    let size = info.get().ok().filter(|&size| size >= 8 && address != 0).ok_or(INVALID_ARGUMENT)?;
    let found = memory::find(address);
    if found.is_some_and(|found| !found.kind.is_host_visible() && found.session_at(address).device.hardware.is_gpu) {
        super::warn_once(
            "hsa_amd_pointer_info is not supported for a GPU's memory: copy it to the host for MPI".into(),
        );
        return Err(FAILED);
    }
    let size = INFO_BYTES.min(size as usize);
    count.set_optional(0);
    agents.set_optional(0);
    info.cast().set_all(&[0u8; INFO_BYTES][..size]).and_then(|()| info.set(size as u32)).or(Err(INVALID_ARGUMENT))
}

/// No agent runs commands, so there is nothing to map for one. To register the pages for HIP's kernels would not be safe:
/// locked ranges overlap each other and those of `hipHostRegister`, and drivers map a page only once.
#[apply(status_entry)]
fn hsa_amd_memory_lock(address: usize, size: usize, _agents: usize, _count: i32, for_agents: Out<usize>) -> Status {
    if hsa::devices()?.iter().any(|device| !device.hardware.has_pageable_access) {
        ze::FAULT_HINT
            .get_or_init(|| "kernels cannot reach memory that hsa_amd_memory_lock has locked; use hipHostRegister");
    }
    if address == 0 || size == 0 { Err(INVALID_ARGUMENT) } else { for_agents.set(address).or(Err(INVALID_ARGUMENT)) }
}

#[apply(status_entry)]
fn hsa_amd_memory_unlock(_address: usize) -> Status {
    hsa::devices().map(drop)
}

//! HSA's start and its lists: an agent for the host and one for each device, with their ISA and memory pools.
//!
//! No agent takes packets, so none has the feature of kernel dispatch.

use std::ffi::c_char;

use macro_rules_attribute::apply;

use super::{Starts, Status};
use crate::api::boundary::Out;
use crate::device::Device;

pub const FAILED: i32 = 0x1000;
pub const INVALID_ARGUMENT: i32 = 0x1001;
const INVALID_AGENT: i32 = 0x1004;
const INVALID_REGION: i32 = 0x1005;
const OUT_OF_RESOURCES: i32 = 0x1008;
const NOT_INITIALIZED: i32 = 0x100b;

refusal!("hsa", FAILED, "it needs an AMD GPU, and hipze's HSA only describes devices");

static STARTS: Starts = Starts::new();

/// The host's handle. Those of the devices follow it, and each device's ISA has its agent's handle.
pub const HOST: u64 = 1;

/// A pool's handle is twice its agent's, plus 1 for a device's shared memory. Regions are the same as pools.
pub struct Pool {
    /// `None` for the host's memory.
    pub device: Option<&'static Device>,
    pub is_group: bool,
}

/// What the program passes to visit each handle of a list.
type Visitor = Option<unsafe extern "C" fn(u64, usize) -> i32>;

pub fn devices() -> Status<&'static [&'static Device]> {
    STARTS.devices().ok_or(NOT_INITIALIZED)
}

/// `None` for the host.
pub fn agent(handle: u64) -> Status<Option<&'static Device>> {
    let devices = devices()?;
    match handle.checked_sub(HOST).ok_or(INVALID_AGENT)? {
        0 => Ok(None),
        index => devices.get(index as usize - 1).copied().map(Some).ok_or(INVALID_AGENT),
    }
}

pub fn pool(handle: u64) -> Status<Pool> {
    devices()?;
    match (agent(handle / 2), handle % 2 == 1) {
        (Err(_), _) | (Ok(None), true) => Err(INVALID_REGION),
        (Ok(device), is_group) => Ok(Pool { device, is_group }),
    }
}

/// Stops at the first status that is not 0, and returns it.
fn visit(handles: impl IntoIterator<Item = u64>, visitor: Visitor, data: usize) -> Status {
    let visitor = visitor.ok_or(INVALID_ARGUMENT)?;
    // SAFETY: the program vouches for its function.
    handles.into_iter().map(|handle| unsafe { visitor(handle, data) }).find(|&status| status != 0).map_or(Ok(()), Err)
}

#[apply(status_entry)]
fn hsa_init() -> Status {
    STARTS.start().ok_or(OUT_OF_RESOURCES)
}

#[apply(status_entry)]
fn hsa_shut_down() -> Status {
    STARTS.shut_down().ok_or(NOT_INITIALIZED)
}

#[apply(status_entry)]
fn hsa_status_string(status: i32, text: Out<*const c_char>) -> Status {
    let found = match status {
        0 => c"HSA_STATUS_SUCCESS",
        1 => c"HSA_STATUS_INFO_BREAK",
        FAILED => c"HSA_STATUS_ERROR: this needs an AMD GPU",
        INVALID_ARGUMENT => c"HSA_STATUS_ERROR_INVALID_ARGUMENT",
        INVALID_AGENT => c"HSA_STATUS_ERROR_INVALID_AGENT",
        INVALID_REGION => c"HSA_STATUS_ERROR_INVALID_REGION",
        OUT_OF_RESOURCES => c"HSA_STATUS_ERROR_OUT_OF_RESOURCES",
        NOT_INITIALIZED => c"HSA_STATUS_ERROR_NOT_INITIALIZED",
        super::hsa_info::INVALID_ISA => c"HSA_STATUS_ERROR_INVALID_ISA",
        _ => c"an HSA status that hipze does not give",
    };
    text.set(found.as_ptr()).or(Err(INVALID_ARGUMENT))
}

#[apply(status_entry)]
fn hsa_iterate_agents(visitor: Visitor, data: usize) -> Status {
    visit(HOST..=HOST + devices()?.len() as u64, visitor, data)
}

#[apply(status_entry)]
fn hsa_agent_iterate_isas(handle: u64, visitor: Visitor, data: usize) -> Status {
    visit(agent(handle)?.map(|_| handle), visitor, data)
}

#[apply(status_entry)]
fn hsa_amd_agent_iterate_memory_pools(handle: u64, visitor: Visitor, data: usize) -> Status {
    let group = agent(handle)?.map(|_| 2 * handle + 1);
    visit([2 * handle].into_iter().chain(group), visitor, data)
}

#[apply(status_entry)]
fn hsa_agent_iterate_regions(handle: u64, visitor: Visitor, data: usize) -> Status {
    hsa_amd_agent_iterate_memory_pools(handle, visitor, data)
}

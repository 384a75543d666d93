//! ROCm SMI: which devices there are, and how full their memory is. Sensors and settings are refused.

use std::ffi::c_char;

use macro_rules_attribute::apply;

use super::{Starts, Status};
use crate::api::boundary::Out;
use crate::device::{Device, short_id};
use crate::module::architecture;

const INVALID_ARGS: i32 = 1;
const NOT_SUPPORTED: i32 = 2;
const FAILED: i32 = 6;
const INIT_ERROR: i32 = 8;
const INSUFFICIENT_SIZE: i32 = 11;

refusal!("smi", NOT_SUPPORTED, "it needs an AMD GPU");

static STARTS: Starts = Starts::new();

/// `rsmi_version_t`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Version([u32; 3], *const c_char);

fn devices() -> Status<&'static [&'static Device]> {
    STARTS.devices().ok_or(INIT_ERROR)
}

fn device(index: u32) -> Status<&'static Device> {
    devices()?.get(index as usize).copied().ok_or(INVALID_ARGS)
}

fn set<T: Copy>(result: Out<T>, value: T) -> Status {
    result.set(value).or(Err(INVALID_ARGS))
}

fn set_text(result: Out<u8>, text: &str, capacity: usize) -> Status {
    if result.set_text(text, capacity).or(Err(INVALID_ARGS))? { Ok(()) } else { Err(INSUFFICIENT_SIZE) }
}

#[apply(status_entry)]
fn rsmi_init(_flags: u64) -> Status {
    STARTS.start().ok_or(INIT_ERROR)
}

#[apply(status_entry)]
fn rsmi_shut_down() -> Status {
    STARTS.shut_down().ok_or(INIT_ERROR)
}

#[apply(status_entry)]
fn rsmi_status_string(status: i32, text: Out<*const c_char>) -> Status {
    let found = match status {
        0 => c"RSMI_STATUS_SUCCESS",
        INVALID_ARGS => c"RSMI_STATUS_INVALID_ARGS",
        NOT_SUPPORTED => c"RSMI_STATUS_NOT_SUPPORTED: this needs an AMD GPU",
        FAILED => c"RSMI_STATUS_INTERNAL_EXCEPTION",
        INIT_ERROR => c"RSMI_STATUS_INIT_ERROR",
        INSUFFICIENT_SIZE => c"RSMI_STATUS_INSUFFICIENT_SIZE",
        _ => c"a status of ROCm SMI that hipze does not give",
    };
    set(text, found.as_ptr())
}

#[apply(status_entry)]
fn rsmi_version_get(version: Out<Version>) -> Status {
    set(version, Version([7, 4, 0], c"hipze".as_ptr()))
}

#[apply(status_entry)]
fn rsmi_num_monitor_devices(count: Out<u32>) -> Status {
    set(count, devices()?.len() as u32)
}

#[apply(status_entry)]
fn rsmi_dev_id_get(index: u32, id: Out<u16>) -> Status {
    set(id, device(index)?.hardware.product as u16)
}

#[apply(status_entry)]
fn rsmi_dev_vendor_id_get(index: u32, id: Out<u16>) -> Status {
    set(id, device(index)?.hardware.vendor as u16)
}

#[apply(status_entry)]
fn rsmi_dev_pci_id_get(index: u32, id: Out<u64>) -> Status {
    let device = device(index)?;
    set(id, u64::from(device.hardware.pci[0]) << 32 | u64::from(super::bus_address(device)))
}

#[apply(status_entry)]
fn rsmi_dev_unique_id_get(index: u32, id: Out<u64>) -> Status {
    set(id, short_id(&device(index)?.hardware.uuid))
}

#[apply(status_entry)]
fn rsmi_dev_name_get(index: u32, name: Out<u8>, capacity: usize) -> Status {
    set_text(name, &device(index)?.hardware.name, capacity)
}

#[apply(status_entry)]
fn rsmi_dev_brand_get(index: u32, name: Out<u8>, capacity: u32) -> Status {
    rsmi_dev_name_get(index, name, capacity as usize)
}

#[apply(status_entry)]
fn rsmi_dev_market_name_get(index: u32, name: Out<u8>, capacity: u32) -> Status {
    rsmi_dev_name_get(index, name, capacity as usize)
}

#[apply(status_entry)]
fn rsmi_dev_vendor_name_get(index: u32, name: Out<u8>, capacity: usize) -> Status {
    set_text(name, super::vendor_name(device(index)?), capacity)
}

/// In hexadecimal it reads as the name does: 0x1030, 0x90a.
#[apply(status_entry)]
fn rsmi_dev_target_graphics_version_get(index: u32, version: Out<u64>) -> Status {
    device(index)?;
    set(version, u64::from_str_radix(&architecture().processor()["gfx".len()..], 16).or(Err(FAILED))?)
}

/// Of the three kinds of memory, only the device's own is known.
fn with_memory(index: u32, kind: u32) -> Status<&'static Device> {
    match kind {
        0 => device(index),
        1 | 2 => {
            super::warn_once("ROCm SMI's figures for memory other than VRAM are not supported".into());
            Err(NOT_SUPPORTED)
        }
        _ => Err(INVALID_ARGS),
    }
}

#[apply(status_entry)]
fn rsmi_dev_memory_total_get(index: u32, kind: u32, bytes: Out<usize>) -> Status {
    set(bytes, with_memory(index, kind)?.hardware.memory_bytes)
}

#[apply(status_entry)]
fn rsmi_dev_memory_usage_get(index: u32, kind: u32, bytes: Out<usize>) -> Status {
    let device = with_memory(index, kind)?;
    set(bytes, device.hardware.memory_bytes.saturating_sub(super::free_bytes(device)))
}

#[apply(status_entry)]
fn rsmi_is_P2P_accessible(from: u32, to: u32, answer: Out<bool>) -> Status {
    set(answer, device(from)?.reaches(device(to)?))
}

//! Start-up, and the driver objects: one for each kind of device that the machine has.

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;

use super::prelude::*;
use super::{Allocations, Device};
use crate::backend::Backend;
use crate::boundary::c_name;
use crate::{counters, cpu, exports, nvidia};

pub struct Driver {
    pub backend: &'static dyn Backend,
    pub devices: Vec<&'static Device>,
    pub allocations: Allocations,
}
object!(Driver, _ze_driver_handle_t, Driver);

static DRIVERS: OnceLock<Result<Vec<Arc<Driver>>>> = OnceLock::new();

/// Empty until `zeInit` has succeeded.
pub fn drivers() -> &'static [Arc<Driver>] {
    DRIVERS.get().and_then(|drivers| drivers.as_deref().ok()).unwrap_or_default()
}

fn start() -> Result<Vec<Arc<Driver>>> {
    config().check()?;
    exports::refuse_calls_after_fork();
    let backends: [Option<&'static dyn Backend>; _] = [nvidia::backend(), Some(cpu::backend())];
    let driver = |(index, backend): (usize, &'static dyn Backend)| {
        let devices = (0..backend.devices().len()).map(|device| Device::publish(index, backend, device)).collect();
        let driver = Arc::new(Driver { backend, devices, allocations: Allocations::default() });
        publish::<Driver>(driver.clone());
        driver
    };
    Ok(backends.into_iter().flatten().enumerate().map(driver).collect())
}

/// The flags are not applied: a program that was pointed at this driver wants its CPU device too.
pub fn zeInit(_flags: u32) -> Result {
    DRIVERS.get_or_init(start).as_ref().map(drop).map_err(Error::clone)
}

pub fn zeInitDrivers(
    count: &mut u32,
    handles: Array<ze_driver_handle_t>,
    _desc: Chained<ze_init_driver_type_desc_t>,
) -> Result {
    zeInit(0)?;
    zeDriverGet(count, handles)
}

pub fn zeDriverGet(count: &mut u32, handles: Array<ze_driver_handle_t>) -> Result {
    ensure(!drivers().is_empty(), ZE_RESULT_ERROR_UNINITIALIZED, "zeInit has not succeeded")?;
    handles.enumerate(count, drivers(), |handle, driver| *handle = handle_of(&**driver));
    Ok(())
}

pub fn zeDriverGetApiVersion(_driver: Ref<Driver>, version: &mut ze_api_version_t) -> Result {
    *version = ZE_MAKE_VERSION(1, config().api_minor);
    Ok(())
}

pub fn zeDriverGetProperties(driver: Ref<Driver>, mut properties: Chained<ze_driver_properties_t>) -> Result {
    let mut id = *b"hipze-ze-driver\0";
    id[15] = driver.devices[0].info.kind as u8;
    let number = |text: &str| text.parse::<u32>().unwrap_or(0);
    let driverVersion = number(env!("CARGO_PKG_VERSION_MAJOR")) << 24
        | number(env!("CARGO_PKG_VERSION_MINOR")) << 16
        | number(env!("CARGO_PKG_VERSION_PATCH"));
    properties.fill(ze_driver_properties_t { uuid: ze_driver_uuid_t { id }, driverVersion, ..Default::default() });
    Ok(())
}

pub fn zeDriverGetIpcProperties(_driver: Ref<Driver>, mut properties: Chained<ze_driver_ipc_properties_t>) -> Result {
    properties.flags = ZE_IPC_PROPERTY_FLAG_MEMORY | ZE_IPC_PROPERTY_FLAG_EVENT_POOL;
    Ok(())
}

/// Each with the minor API version from which the driver offers it.
const EXTENSIONS: [(&CStr, u32); 10] = [
    (ZE_FLOAT_ATOMICS_EXT_NAME, 3),
    (ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, 3),
    (ZE_PCI_PROPERTIES_EXT_NAME, 3),
    (ZE_HIPZE_DEVICE_CLOCK_NAME, 3),
    (ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME, 5),
    (ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME, 8),
    (ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME, 9),
    (ZE_HIPZE_LIST_REUSE_NAME, 9),
    (ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME, 14),
    (ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME, 14),
];

pub fn offers(extension: &CStr) -> bool {
    // Strict mode stands for drivers that lack this one.
    !(config().strict && extension == ZE_HIPZE_LIST_REUSE_NAME)
        && EXTENSIONS.iter().any(|&(name, since)| name == extension && since <= config().api_minor)
}

pub fn zeDriverGetExtensionProperties(
    _driver: Ref<Driver>,
    count: &mut u32,
    extensions: Array<ze_driver_extension_properties_t>,
) -> Result {
    let mut names: Vec<&CStr> = EXTENSIONS.iter().map(|extension| extension.0).filter(|name| offers(name)).collect();
    names.extend(config().cpu_check.as_ref().map(|_| ZE_HIPZE_ACCESS_CHECKS_NAME));
    extensions.enumerate(count, &names, |extension, name| {
        *extension = ze_driver_extension_properties_t { name: c_name(name.to_bytes()), version: ZE_MAKE_VERSION(1, 0) };
    });
    Ok(())
}

pub fn zeDriverGetExtensionFunctionAddress(_driver: Ref<Driver>, name: &CStr, address: &mut *mut c_void) -> Result {
    *address = exports::extension_address(name).ok_or_else(|| Error::invalid("there is no such function"))?;
    Ok(())
}

pub fn zeDriverGetLastErrorDescription(_driver: Ref<Driver>, text: &mut *const c_char) -> Result {
    *text = exports::last_error();
    Ok(())
}

pub fn zexHipzeDriverGetCounter(_driver: Ref<Driver>, name: &CStr, value: &mut u64) -> Result {
    *value = name.to_str().ok().and_then(counters::read).ok_or_else(|| Error::invalid("there is no such counter"))?;
    Ok(())
}

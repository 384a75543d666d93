//! Start-up, and the driver objects: one for each kind of device that the machine has.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::prelude::*;
use super::{Allocations, Device};
use crate::backend::Backend;
use crate::boundary::c_name;
use crate::like::Profile;
use crate::{call_state, counters, cpu, nvidia};

pub struct Driver {
    /// Its place in [`drivers`].
    pub index: usize,
    pub backend: &'static dyn Backend,
    pub devices: Vec<&'static Device>,
    pub allocations: Allocations,
    /// The GPU that its devices stand in for.
    pub like: Option<&'static Profile>,
}
object!(Driver, _ze_driver_handle_t, Driver);

static DRIVERS: OnceLock<Result<Vec<Arc<Driver>>>> = OnceLock::new();

static HAS_USED_INIT_DRIVERS: AtomicBool = AtomicBool::new(false);

/// Empty until `zeInit` has succeeded.
pub fn drivers() -> &'static [Arc<Driver>] {
    DRIVERS.get().and_then(|drivers| drivers.as_deref().ok()).unwrap_or_default()
}

fn start() -> Result<Vec<Arc<Driver>>> {
    config().check()?;
    call_state::refuse_calls_after_fork();
    let driver = |(index, backend): (usize, &'static dyn Backend)| {
        let devices = (0..backend.devices().len()).map(|device| Device::publish(index, backend, device)).collect();
        let like = backend.devices()[0].like;
        let driver = Arc::new(Driver { index, backend, devices, allocations: Allocations::default(), like });
        publish::<Driver>(driver.clone());
        driver
    };
    Ok(nvidia::backend().into_iter().chain(cpu::backends()).enumerate().map(driver).collect())
}

/// The flags are not applied: a program that was pointed at this driver wants its CPU device too.
pub fn zeInit(_flags: ze_init_flags_t) -> Result {
    DRIVERS.get_or_init(start).as_ref().map(drop).map_err(Error::clone)
}

pub fn zeInitDrivers(
    count: &mut u32,
    handles: Array<ze_driver_handle_t>,
    _desc: Chained<ze_init_driver_type_desc_t>,
) -> Result {
    zeInit(ze_init_flags_t::empty())?;
    HAS_USED_INIT_DRIVERS.store(true, Relaxed);
    handles.enumerate(count, drivers(), |handle, driver| *handle = handle_of(&**driver));
    Ok(())
}

pub fn zeDriverGet(count: &mut u32, handles: Array<ze_driver_handle_t>) -> Result {
    ensure(!drivers().is_empty(), ZE_RESULT_ERROR_UNINITIALIZED, "zeInit has not succeeded")?;
    let is_unmixed = || config().like.is_empty() || !HAS_USED_INIT_DRIVERS.load(Relaxed);
    rule(is_unmixed, ZE_RESULT_ERROR_UNINITIALIZED, "zeDriverGet is mixed with zeInitDrivers")?;
    handles.enumerate(count, drivers(), |handle, driver| *handle = handle_of(&**driver));
    Ok(())
}

pub fn zeDriverGetApiVersion(_driver: Ref<Driver>, version: &mut ze_api_version_t) -> Result {
    *version = ZE_MAKE_VERSION(1, config().api_minor);
    Ok(())
}

pub fn zeDriverGetProperties(driver: Ref<Driver>, mut properties: Chained<ze_driver_properties_t>) -> Result {
    let mut id = *b"hipze-ze-driver\0";
    // As with Intel's driver, the handles for different GPUs have the same UUID.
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
const EXTENSIONS: [(&CStr, u32); 17] = [
    (ZE_FLOAT_ATOMICS_EXT_NAME, 3),
    (ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, 3),
    (ZE_PCI_PROPERTIES_EXT_NAME, 3),
    (ZE_EU_COUNT_EXT_NAME, 3),
    (ZE_HIPZE_DEVICE_CLOCK_NAME, 3),
    (ZE_HIPZE_EXACT_IPC_NAME, 3),
    (ZE_HIPZE_INDEPENDENT_LISTS_NAME, 3),
    (ZE_HIPZE_KERNEL_MODEL_NAME, 3),
    (ZE_HIPZE_RESIDENT_MEMORY_NAME, 3),
    (ZEX_INTEL_QUEUE_COPY_OPERATIONS_OFFLOAD_HINT_EXP_NAME, 6),
    (ZE_INTEL_DEVICE_MODULE_DP_PROPERTIES_EXP_NAME, 6),
    (ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME, 5),
    (ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME, 8),
    (ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME, 9),
    (ZE_HIPZE_LIST_REUSE_NAME, 9),
    (ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME, 14),
    (ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME, 14),
];

impl Driver {
    pub fn offers(&self, extension: &CStr) -> bool {
        let Some(&(_, since)) = EXTENSIONS.iter().find(|(name, _)| *name == extension) else { return false };
        match self.like {
            Some(_) if extension.to_bytes().starts_with(b"ZE_hipze") => false,
            // Intel's driver had these while it still reported 1.6.
            Some(_) if extension == ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME => config().api_minor >= 6,
            None if extension == ZEX_INTEL_QUEUE_COPY_OPERATIONS_OFFLOAD_HINT_EXP_NAME => false,
            None if extension == ZE_INTEL_DEVICE_MODULE_DP_PROPERTIES_EXP_NAME => false,
            None if extension == ZE_HIPZE_INDEPENDENT_LISTS_NAME => self.has_independent_lists(),
            // Strict mode stands for drivers that lack this one.
            None if extension == ZE_HIPZE_LIST_REUSE_NAME && config().strict => false,
            _ => since <= config().api_minor,
        }
    }

    pub fn has_independent_lists(&self) -> bool {
        self.like.is_none() && !config().single_fifo
    }

    /// Older drivers accept the in-order flag and ignore it.
    pub fn is_in_order(&self, has_flag: bool) -> Result<bool> {
        let is_known = config().api_minor >= 7 || self.offers(ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME);
        rule(|| is_known || !has_flag, ZE_RESULT_ERROR_INVALID_ENUMERATION, "the in-order flag needs API 1.7")?;
        Ok(has_flag && is_known)
    }
}

pub fn zeDriverGetExtensionProperties(
    driver: Ref<Driver>,
    count: &mut u32,
    extensions: Array<ze_driver_extension_properties_t>,
) -> Result {
    let mut names: Vec<&CStr> =
        EXTENSIONS.iter().map(|extension| extension.0).filter(|name| driver.offers(name)).collect();
    names.extend(config().cpu_check.as_ref().map(|_| ZE_HIPZE_ACCESS_CHECKS_NAME));
    extensions.enumerate(count, &names, |extension, name| {
        *extension = ze_driver_extension_properties_t { name: c_name(name.to_bytes()), version: ZE_MAKE_VERSION(1, 0) };
    });
    Ok(())
}

pub fn zeDriverGetLastErrorDescription(_driver: Ref<Driver>, text: &mut *const c_char) -> Result {
    *text = call_state::last_error();
    Ok(())
}

pub fn zexHipzeDriverGetCounter(_driver: Ref<Driver>, name: &CStr, value: &mut u64) -> Result {
    *value = name.to_str().ok().and_then(counters::read).ok_or_else(|| Error::invalid("there is no such counter"))?;
    Ok(())
}

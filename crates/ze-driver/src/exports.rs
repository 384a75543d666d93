//! The C boundary: a wrapper for each function, and the tables that a loader asks for.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;

use level_zero_sys::*;

use crate::boundary::FromC;
use crate::call_state::{is_forked_child, remember};
use crate::config::config;
use crate::error::{Error, Result};
use crate::op::IS_IN_HOST_FUNCTION;
use crate::strict::rule;
use crate::{counters, inject};

#[inline]
fn enter(name: &str, body: impl FnOnce() -> Result) -> ze_result_t {
    if is_forked_child() {
        return ZE_RESULT_ERROR_UNINITIALIZED;
    }
    let checked = || {
        rule(|| !IS_IN_HOST_FUNCTION.get(), ZE_RESULT_ERROR_NOT_AVAILABLE, "a host function called Level Zero")?;
        let failure = config().failure.and_then(|failure| inject::next_call(failure, name));
        let result = if failure.as_ref().is_none_or(|&(_, is_made)| is_made) { body() } else { Ok(()) };
        failure.map_or(result, |(error, _)| Err(error))
    };
    match catch_unwind(AssertUnwindSafe(checked)) {
        Ok(Ok(())) => ZE_RESULT_SUCCESS,
        Ok(Err(error)) if error.code == ZE_RESULT_NOT_READY => error.code,
        Ok(Err(error)) => remember(name, &error),
        Err(_) => remember(name, &Error::new(ZE_RESULT_ERROR_UNKNOWN, "the driver panicked")),
    }
}

/// The implementation of each exported function.
mod functions {
    use std::ffi::{CStr, c_void};

    pub use crate::api::*;
    use crate::error::{Error, Result};
    use crate::handle::Ref;

    /// This one is not in `api`, because it hands out the wrappers of this file.
    #[allow(non_snake_case)]
    pub fn zeDriverGetExtensionFunctionAddress(driver: Ref<Driver>, name: &CStr, address: &mut *mut c_void) -> Result {
        let is_hidden = driver.like.is_some() && name == c"zexHipzeCommandListAppendWaitOnBits";
        *address = super::extension_address(name)
            .filter(|_| !is_hidden)
            .ok_or_else(|| Error::invalid("there is no such function"))?;
        Ok(())
    }
}

macro_rules! wrapper {
    ($name:ident($($parameter:ident: $type:ty),*) $before:block) => {
        #[allow(non_snake_case)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> ze_result_t {
            $before
            // SAFETY: the caller follows the function's specification.
            enter(stringify!($name), || functions::$name($(unsafe { FromC::from_c($parameter) }?),*))
        }
    };
}

macro_rules! core_functions {
    ($([$table:ident $slot:literal since $minor:literal] $name:ident($($parameter:ident: $type:ty),*);)*) => {
        /// Numbers the functions as [`Api::SLOTS`] does.
        #[allow(non_camel_case_types, clippy::enum_variant_names)]
        enum Function { $($name),* }

        $(wrapper!($name($($parameter: $type),*) {
            if config().count_calls {
                counters::CALLS[Function::$name as usize].fetch_add(1, Relaxed);
            }
        });)*

        const ADDRESSES: [*const c_void; Api::SLOTS.len()] = [$($name as *const c_void),*];
    };
}
for_each_function!(core_functions);

macro_rules! extension_functions {
    ($([since $minor:literal] $name:ident($($parameter:ident: $type:ty),*);)*) => {
        $(wrapper!($name($($parameter: $type),*) {});)*

        fn extension_address(name: &CStr) -> Option<*mut c_void> {
            // Going through the shared table checks each signature against its declaration.
            let table = Extensions { $($name: Some($name)),* };
            $(if name.to_bytes() == stringify!($name).as_bytes() && config().api_minor >= $minor {
                return table.$name.map(|function| function as *mut c_void);
            })*
            None
        }
    };
}

extension_functions! {
    [since 3] zexDriverImportExternalPointer(driver: ze_driver_handle_t, address: *mut c_void, size: usize);
    [since 3] zexDriverReleaseImportedPointer(driver: ze_driver_handle_t, address: *mut c_void);
    [since 3] zexDriverGetHostPointerBaseAddress(driver: ze_driver_handle_t, address: *mut c_void,
        base: *mut *mut c_void);
    [since 4] zexCommandListAppendWaitOnMemory(list: ze_command_list_handle_t, desc: *mut zex_wait_on_mem_desc_t,
        address: *mut c_void, data: u32, signal: ze_event_handle_t);
    [since 4] zexCommandListAppendWaitOnMemory64(list: ze_command_list_handle_t, desc: *mut zex_wait_on_mem_desc_t,
        address: *mut c_void, data: u64, signal: ze_event_handle_t);
    [since 4] zexCommandListAppendWriteToMemory(list: ze_command_list_handle_t, desc: *mut zex_write_to_mem_desc_t,
        address: *mut c_void, data: u64);
    [since 4] zexHipzeCommandListAppendWaitOnBits(list: ze_command_list_handle_t, address: *mut c_void, size: u32,
        condition: zex_hipze_condition_t, data: u64, mask: u64, signal: ze_event_handle_t);
    [since 3] zexHipzeKernelPrepare(kernel: ze_kernel_handle_t, x: u32, y: u32, z: u32);
    [since 4] zexHipzeContextEndValueWaits(context: ze_context_handle_t, device: ze_device_handle_t);
    [since 3] zexHipzeContextGetFault(context: ze_context_handle_t, fault: *mut zex_hipze_fault_t);
    [since 3] zexHipzeDriverGetCounter(driver: ze_driver_handle_t, name: *const c_char, value: *mut u64);
}

/// A getter is told no size, so it writes only the slots that the version asked for has.
unsafe fn fill_table(getter: &str, version: ze_api_version_t, table: *mut *const c_void) -> ze_result_t {
    if table.is_null() {
        return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
    }
    if ZE_MAJOR_VERSION(version) != 1 {
        return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
    }
    let wanted = getter.strip_prefix("zeGet").and_then(|rest| rest.strip_suffix("ProcAddrTable"));
    let newest = ZE_MINOR_VERSION(version).min(config().api_minor);
    for (&(_, name, slot, since), address) in Api::SLOTS.iter().zip(ADDRESSES) {
        if Some(name) == wanted && since <= newest {
            // SAFETY: the caller's table is that of `version`, which has this slot.
            unsafe { table.add(slot).write(address) };
        }
    }
    ZE_RESULT_SUCCESS
}

macro_rules! table_getters {
    ($($getter:ident)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $getter(version: ze_api_version_t, table: *mut *const c_void) -> ze_result_t {
            // SAFETY: the caller passes this getter's table.
            unsafe { fill_table(stringify!($getter), version, table) }
        }
    )*};
}

// Loaders refuse a driver that lacks any getter of API 1.4, so those of tables that stay empty are here too.
table_getters! {
    zeGetGlobalProcAddrTable zeGetDriverProcAddrTable zeGetDeviceProcAddrTable zeGetDeviceExpProcAddrTable
    zeGetContextProcAddrTable zeGetCommandQueueProcAddrTable zeGetCommandListProcAddrTable
    zeGetCommandListExpProcAddrTable zeGetImageProcAddrTable zeGetImageExpProcAddrTable zeGetFenceProcAddrTable
    zeGetEventPoolProcAddrTable zeGetEventProcAddrTable zeGetEventExpProcAddrTable zeGetModuleProcAddrTable
    zeGetModuleBuildLogProcAddrTable zeGetKernelProcAddrTable zeGetKernelExpProcAddrTable zeGetSamplerProcAddrTable
    zeGetPhysicalMemProcAddrTable zeGetMemProcAddrTable zeGetVirtualMemProcAddrTable
    zeGetFabricVertexExpProcAddrTable zeGetFabricEdgeExpProcAddrTable

    zesGetDriverProcAddrTable zesGetDeviceProcAddrTable zesGetSchedulerProcAddrTable
    zesGetPerformanceFactorProcAddrTable zesGetPowerProcAddrTable zesGetFrequencyProcAddrTable
    zesGetEngineProcAddrTable zesGetStandbyProcAddrTable zesGetFirmwareProcAddrTable zesGetMemoryProcAddrTable
    zesGetFabricPortProcAddrTable zesGetTemperatureProcAddrTable zesGetPsuProcAddrTable zesGetFanProcAddrTable
    zesGetLedProcAddrTable zesGetRasProcAddrTable zesGetDiagnosticsProcAddrTable

    zetGetDeviceProcAddrTable zetGetContextProcAddrTable zetGetCommandListProcAddrTable zetGetModuleProcAddrTable
    zetGetKernelProcAddrTable zetGetMetricGroupProcAddrTable zetGetMetricGroupExpProcAddrTable
    zetGetMetricProcAddrTable zetGetMetricStreamerProcAddrTable zetGetMetricQueryPoolProcAddrTable
    zetGetMetricQueryProcAddrTable zetGetTracerExpProcAddrTable zetGetDebugProcAddrTable
}

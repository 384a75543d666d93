//! What core Level Zero lacks. The `zexHipze` functions and `ZE_hipze` names are ours; the others are Intel's.
//!
//! | Need | Extension |
//! |---|---|
//! | Host registration | [`ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME`]: chain a [`ze_external_memmap_sysmem_ext_desc_t`] to `zeMemAllocHost`, and undo it with `zeMemFree`. Older drivers have `zexDriverImportExternalPointer`. Both take whole pages, which may not overlap another mapping. |
//! | Wait for a value | `zexCommandListAppendWaitOnMemory` and `…64`; with a mask or a test of bits, `zexHipzeCommandListAppendWaitOnBits` |
//! | Write a value | `zexCommandListAppendWriteToMemory` for 64 bits; a fill of 4 bytes for 32 |
//! | Checked accesses | [`ZE_HIPZE_ACCESS_CHECKS_NAME`] |
//! | Fault causes | `zexHipzeContextGetFault` |
//! | Compiling ahead of a launch | `zexHipzeKernelPrepare` |
//! | Device clocks | [`ZE_HIPZE_DEVICE_CLOCK_NAME`] |
//! | Replaying a list in flight | [`ZE_HIPZE_LIST_REUSE_NAME`] |
//! | Lists that wait without holding up others | [`ZE_HIPZE_INDEPENDENT_LISTS_NAME`] |
//! | Pointers that a compiler cannot see | [`ZE_HIPZE_RESIDENT_MEMORY_NAME`] |
//! | Early returns and polls in kernels | [`ZE_HIPZE_KERNEL_MODEL_NAME`] |
//! | The size of what another process opens | [`ZE_HIPZE_EXACT_IPC_NAME`] |
//! | Copies beside kernels | [`ZEX_INTEL_QUEUE_COPY_OPERATIONS_OFFLOAD_HINT_EXP_NAME`] |
//! | Matrix hardware | [`ZE_INTEL_DEVICE_MODULE_DP_PROPERTIES_EXP_NAME`] |
//!
//! A function is there if [`Extensions::load`] finds it.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null_mut;

use crate::*;

function_table! {
    /// One driver's extension functions.
    Extensions;

    zexDriverImportExternalPointer(hDriver: ze_driver_handle_t, ptr: *mut c_void, size: usize);
    zexDriverReleaseImportedPointer(hDriver: ze_driver_handle_t, ptr: *mut c_void);
    zexDriverGetHostPointerBaseAddress(hDriver: ze_driver_handle_t, ptr: *mut c_void, baseAddress: *mut *mut c_void);

    /// Holds the list until the unsigned value at `ptr` compares to `data` as the descriptor says.
    zexCommandListAppendWaitOnMemory(hCommandList: ze_command_list_handle_t, desc: *mut zex_wait_on_mem_desc_t,
        ptr: *mut c_void, data: u32, hSignalEvent: ze_event_handle_t);
    zexCommandListAppendWaitOnMemory64(hCommandList: ze_command_list_handle_t, desc: *mut zex_wait_on_mem_desc_t,
        ptr: *mut c_void, data: u64, hSignalEvent: ze_event_handle_t);
    /// Stores 8 bytes once the list's earlier commands have ended.
    zexCommandListAppendWriteToMemory(hCommandList: ze_command_list_handle_t, desc: *mut zex_write_to_mem_desc_t,
        ptr: *mut c_void, data: u64);

    /// Holds the list until `condition` is true of the aligned value of `size` bytes, 4 or 8, at `ptr`. The value
    /// lies in an allocation or in registered memory.
    zexHipzeCommandListAppendWaitOnBits(hCommandList: ze_command_list_handle_t, ptr: *mut c_void, size: u32,
        condition: zex_hipze_condition_t, data: u64, mask: u64, hSignalEvent: ze_event_handle_t);

    /// Ends each wait for a value that has been appended so far for a device, whether its condition holds or not.
    zexHipzeContextEndValueWaits(hContext: ze_context_handle_t, hDevice: ze_device_handle_t);

    /// Tells why calls on this context return `ZE_RESULT_ERROR_DEVICE_LOST`. From its first fault on, a context drops
    /// its kernels, copies and fills, but still signals events and calls host functions, so that no waiter hangs.
    zexHipzeContextGetFault(hContext: ze_context_handle_t, pFault: *mut zex_hipze_fault_t);

    /// Compiles and caches what the kernel's first launch with groups of this size would.
    zexHipzeKernelPrepare(hKernel: ze_kernel_handle_t, groupSizeX: u32, groupSizeY: u32, groupSizeZ: u32);

    /// Reads one of the bundled driver's counters, for tests. `name` is a core function's, for the calls to it so far;
    /// `calls` for all of those; or `live_` and one of `contexts`, `queues`, `lists`, `fences`, `event_pools`,
    /// `events`, `modules`, `kernels`, `allocations` and `physical`. Calls are counted only with `HIPZE_DRIVER_COUNT=1`
    /// or in strict mode, where `violations` counts the calls that broke a rule.
    zexHipzeDriverGetCounter(hDriver: ze_driver_handle_t, name: *const c_char, pValue: *mut u64);
}

impl Extensions {
    /// Asks a driver for each function.
    ///
    /// # Safety
    /// `driver` must be a handle that `api` gave.
    pub unsafe fn load(api: &Api, driver: ze_driver_handle_t) -> Self {
        // SAFETY: the caller's contract; a driver gives the function of that name, or fails.
        unsafe {
            Self::from_addresses(|name| {
                let name = CString::new(name).unwrap_or_default();
                let mut address = null_mut();
                let result = api.zeDriverGetExtensionFunctionAddress(driver, name.as_ptr(), &mut address);
                if result == ZE_RESULT_SUCCESS { address } else { null_mut() }
            })
        }
    }
}

/// A closed list may be submitted again before its earlier submissions have ended.
pub const ZE_HIPZE_LIST_REUSE_NAME: &CStr = c"ZE_hipze_list_reuse";

/// Each immediate list has a queue of its own, and each call waits only for what it names:
///
/// - A list that waits for the host or for a value holds up no other.
/// - A host wait for an event does not wait for later commands.
/// - Appending a copy between allocations does not wait for the list.
/// - `zeCommandListHostSynchronize` may overlap appends to its list.
///
/// Intel's driver promises none of these.
pub const ZE_HIPZE_INDEPENDENT_LISTS_NAME: &CStr = c"ZE_hipze_independent_lists";

/// A kernel's indirect-access flags always count, and cover all memory that its device can reach. Intel's driver heeds
/// them only if its compiler has seen the kernel follow a pointer from memory, and not for a peer's memory or imported
/// pointers.
pub const ZE_HIPZE_RESIDENT_MEMORY_NAME: &CStr = c"ZE_hipze_resident_memory";

/// As in CUDA, a barrier does not wait for work-items that have returned, and volatile accesses to global memory pass
/// any cache that other groups do not share.
pub const ZE_HIPZE_KERNEL_MODEL_NAME: &CStr = c"ZE_hipze_kernel_model";

/// An in-order list may run its copies on a copy engine, if its descriptor has a
/// [`zex_intel_queue_copy_operations_offload_hint_exp_desc_t`] or, from API 1.14, the flag for that.
pub const ZEX_INTEL_QUEUE_COPY_OPERATIONS_OFFLOAD_HINT_EXP_NAME: &CStr =
    c"ZEX_intel_experimental_queue_copy_operations_offload_hint";
pub const ZEX_INTEL_STRUCTURE_TYPE_QUEUE_COPY_OPERATIONS_OFFLOAD_HINT_EXP_PROPERTIES: ze_structure_type_t = 0x0003_001b;

/// A [`ze_intel_device_module_dp_exp_properties_t`] chained to `zeDeviceGetModuleProperties` tells which dot products a
/// device has.
pub const ZE_INTEL_DEVICE_MODULE_DP_PROPERTIES_EXP_NAME: &CStr = c"ZE_intel_experimental_device_module_dp_properties";
pub const ZE_STRUCTURE_INTEL_DEVICE_MODULE_DP_EXP_PROPERTIES: ze_structure_type_t = 0x0003_0013;

/// `OpReadClockKHR` counts at steady rates, which a [`zex_hipze_clock_properties_t`] chained to `zeDeviceGetProperties`
/// tells. On Intel's GPUs it counts a core's cycles.
pub const ZE_HIPZE_DEVICE_CLOCK_NAME: &CStr = c"ZE_hipze_device_clock";
pub const ZEX_HIPZE_STRUCTURE_TYPE_CLOCK_PROPERTIES: ze_structure_type_t = 0x4850_0001;

/// `zeMemOpenIpcHandle` opens one allocation. Intel's driver opens the whole pool that a small one lies in.
pub const ZE_HIPZE_EXACT_IPC_NAME: &CStr = c"ZE_hipze_exact_ipc";

/// Kernels may be checking their accesses against the driver's allocations. Its reports are best if each block that a
/// program sees is one allocation, freed when the program frees it, and if modules keep their `OpLine`s.
pub const ZE_HIPZE_ACCESS_CHECKS_NAME: &CStr = c"ZE_hipze_access_checks";

flags! {
    EXTENSION_FLAGS;
    zex_mem_action_scope_flags_t {
        ZEX_MEM_ACTION_SCOPE_FLAG_SUBDEVICE = 1 << 0,
        ZEX_MEM_ACTION_SCOPE_FLAG_DEVICE = 1 << 1,
        ZEX_MEM_ACTION_SCOPE_FLAG_HOST = 1 << 2,
    }
    ze_intel_device_module_dp_exp_flags_t {
        ZE_INTEL_DEVICE_MODULE_EXP_FLAG_DPAS = 1 << 1,
    }
    zex_wait_on_mem_action_flags_t {
        ZEX_WAIT_ON_MEMORY_FLAG_EQUAL = 1 << 0,
        ZEX_WAIT_ON_MEMORY_FLAG_NOT_EQUAL = 1 << 1,
        ZEX_WAIT_ON_MEMORY_FLAG_GREATER_THAN = 1 << 2,
        ZEX_WAIT_ON_MEMORY_FLAG_GREATER_THAN_EQUAL = 1 << 3,
        ZEX_WAIT_ON_MEMORY_FLAG_LESSER_THAN = 1 << 4,
        ZEX_WAIT_ON_MEMORY_FLAG_LESSER_THAN_EQUAL = 1 << 5,
    }
}

enumerations! {
    EXTENSION_CONSTANTS;
    /// The values are those of HIP's `hipStreamWaitValue` flags.
    zex_hipze_condition_t {
        /// `(value & mask) >= data`
        ZEX_HIPZE_CONDITION_GTE = 0,
        /// `(value & mask) == data`
        ZEX_HIPZE_CONDITION_EQ = 1,
        /// `(value & mask & data) != 0`
        ZEX_HIPZE_CONDITION_AND = 2,
        /// `(~(value | data) & mask) != 0`
        ZEX_HIPZE_CONDITION_NOR = 3,
    }
    zex_hipze_fault_cause_t {
        ZEX_HIPZE_FAULT_NONE = 0,
        ZEX_HIPZE_FAULT_ILLEGAL_ADDRESS = 1,
        ZEX_HIPZE_FAULT_MISALIGNED_ADDRESS = 2,
        ZEX_HIPZE_FAULT_ILLEGAL_INSTRUCTION = 3,
        ZEX_HIPZE_FAULT_TIMEOUT = 4,
        ZEX_HIPZE_FAULT_UNCORRECTABLE_MEMORY = 5,
        ZEX_HIPZE_FAULT_OTHER = 6,
    }
}

structures! {
    EXTENSION_LAYOUTS;
    zex_wait_on_mem_desc_t { actionFlag: zex_wait_on_mem_action_flags_t, waitScope: zex_mem_action_scope_flags_t }
    zex_write_to_mem_desc_t { writeScope: zex_mem_action_scope_flags_t }
    zex_intel_queue_copy_operations_offload_hint_exp_desc_t =
        ZEX_INTEL_STRUCTURE_TYPE_QUEUE_COPY_OPERATIONS_OFFLOAD_HINT_EXP_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        copyOffloadEnabled: ze_bool_t,
    }
    ze_intel_device_module_dp_exp_properties_t = ZE_STRUCTURE_INTEL_DEVICE_MODULE_DP_EXP_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        flags: ze_intel_device_module_dp_exp_flags_t,
    }
    zex_hipze_fault_t {
        cause: zex_hipze_fault_cause_t,
        /// The address that was accessed, where the device tells it; else 0.
        address: u64,
        /// One line for a person, with the kernel's name where the device tells it.
        description: [c_char; 256],
    }
    /// Ticks per second of `OpReadClockKHR`, by its scope.
    zex_hipze_clock_properties_t = ZEX_HIPZE_STRUCTURE_TYPE_CLOCK_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        deviceClockRate: u64,
        subgroupClockRate: u64,
    }
}

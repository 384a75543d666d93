//! Handles and structures.

use std::ffi::{c_char, c_void};

use crate::constants::*;
use crate::flags::*;

pub type ze_bool_t = u8;
pub type ze_host_function_callback_t = Option<unsafe extern "C" fn(pUserData: *mut c_void)>;

handles! {
    ze_driver_handle_t => _ze_driver_handle_t,
    ze_device_handle_t => _ze_device_handle_t,
    ze_context_handle_t => _ze_context_handle_t,
    ze_command_queue_handle_t => _ze_command_queue_handle_t,
    ze_command_list_handle_t => _ze_command_list_handle_t,
    ze_fence_handle_t => _ze_fence_handle_t,
    ze_event_handle_t => _ze_event_handle_t,
    ze_kernel_handle_t => _ze_kernel_handle_t,
    ze_event_pool_handle_t => _ze_event_pool_handle_t,
    ze_module_handle_t => _ze_module_handle_t,
    ze_module_build_log_handle_t => _ze_module_build_log_handle_t,
    ze_physical_mem_handle_t => _ze_physical_mem_handle_t,
}

structures! {
    LAYOUTS;
    ze_init_driver_type_desc_t = ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_init_driver_type_flags_t,
    }
    ze_driver_uuid_t { id: [u8; 16] }
    ze_driver_properties_t = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        uuid: ze_driver_uuid_t,
        driverVersion: u32,
    }
    ze_driver_ipc_properties_t = ZE_STRUCTURE_TYPE_DRIVER_IPC_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        flags: ze_ipc_property_flags_t,
    }
    ze_driver_extension_properties_t { name: [c_char; 256], version: u32 }
    ze_device_uuid_t { id: [u8; 16] }
    ze_device_properties_t = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        r#type: ze_device_type_t,
        vendorId: u32,
        deviceId: u32,
        flags: ze_device_property_flags_t,
        subdeviceId: u32,
        coreClockRate: u32,
        maxMemAllocSize: u64,
        maxHardwareContexts: u32,
        maxCommandQueuePriority: u32,
        numThreadsPerEU: u32,
        physicalEUSimdWidth: u32,
        numEUsPerSubslice: u32,
        numSubslicesPerSlice: u32,
        numSlices: u32,
        timerResolution: u64,
        timestampValidBits: u32,
        kernelTimestampValidBits: u32,
        uuid: ze_device_uuid_t,
        name: [c_char; 256],
    }
    ze_device_compute_properties_t = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        maxTotalGroupSize: u32,
        maxGroupSizeX: u32,
        maxGroupSizeY: u32,
        maxGroupSizeZ: u32,
        maxGroupCountX: u32,
        maxGroupCountY: u32,
        maxGroupCountZ: u32,
        maxSharedLocalMemory: u32,
        numSubGroupSizes: u32,
        subGroupSizes: [u32; 8],
    }
    ze_native_kernel_uuid_t { id: [u8; 16] }
    ze_device_module_properties_t = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        spirvVersionSupported: u32,
        flags: ze_device_module_flags_t,
        fp16flags: ze_device_fp_flags_t,
        fp32flags: ze_device_fp_flags_t,
        fp64flags: ze_device_fp_flags_t,
        maxArgumentsSize: u32,
        printfBufferSize: u32,
        nativeKernelSupported: ze_native_kernel_uuid_t,
    }
    ze_command_queue_group_properties_t = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        flags: ze_command_queue_group_property_flags_t,
        maxMemoryFillPatternSize: usize,
        numQueues: u32,
    }
    ze_device_memory_properties_t = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        flags: ze_device_memory_property_flags_t,
        maxClockRate: u32,
        maxBusWidth: u32,
        totalSize: u64,
        name: [c_char; 256],
    }
    ze_device_memory_access_properties_t = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        hostAllocCapabilities: ze_memory_access_cap_flags_t,
        deviceAllocCapabilities: ze_memory_access_cap_flags_t,
        sharedSingleDeviceAllocCapabilities: ze_memory_access_cap_flags_t,
        sharedCrossDeviceAllocCapabilities: ze_memory_access_cap_flags_t,
        sharedSystemAllocCapabilities: ze_memory_access_cap_flags_t,
    }
    ze_device_cache_properties_t = ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        flags: ze_device_cache_property_flags_t,
        cacheSize: usize,
    }
    ze_device_p2p_properties_t = ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        flags: ze_device_p2p_property_flags_t,
    }
    ze_pci_address_ext_t { domain: u32, bus: u32, device: u32, function: u32 }
    ze_pci_speed_ext_t { genVersion: i32, width: i32, maxBandwidth: i64 }
    ze_pci_ext_properties_t = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        address: ze_pci_address_ext_t,
        maxSpeed: ze_pci_speed_ext_t,
    }
    ze_context_desc_t = ZE_STRUCTURE_TYPE_CONTEXT_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_context_flags_t,
    }
    ze_command_queue_desc_t = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        ordinal: u32,
        index: u32,
        flags: ze_command_queue_flags_t,
        mode: ze_command_queue_mode_t,
        priority: ze_command_queue_priority_t,
    }
    ze_command_list_desc_t = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        commandQueueGroupOrdinal: u32,
        flags: ze_command_list_flags_t,
    }
    ze_copy_region_t { originX: u32, originY: u32, originZ: u32, width: u32, height: u32, depth: u32 }
    ze_group_count_t { groupCountX: u32, groupCountY: u32, groupCountZ: u32 }
    ze_group_size_t { groupSizeX: u32, groupSizeY: u32, groupSizeZ: u32 }
    ze_event_pool_desc_t = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_event_pool_flags_t,
        count: u32,
    }
    ze_ipc_event_pool_handle_t { data: [c_char; 64] }
    ze_event_desc_t = ZE_STRUCTURE_TYPE_EVENT_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        index: u32,
        signal: ze_event_scope_flags_t,
        wait: ze_event_scope_flags_t,
    }
    ze_event_counter_based_desc_t = ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_event_counter_based_flags_t,
        signal: ze_event_scope_flags_t,
        wait: ze_event_scope_flags_t,
    }
    ze_kernel_timestamp_data_t { kernelStart: u64, kernelEnd: u64 }
    ze_kernel_timestamp_result_t { global: ze_kernel_timestamp_data_t, context: ze_kernel_timestamp_data_t }
    ze_fence_desc_t = ZE_STRUCTURE_TYPE_FENCE_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_fence_flags_t,
    }
    ze_device_mem_alloc_desc_t = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_device_mem_alloc_flags_t,
        ordinal: u32,
    }
    ze_host_mem_alloc_desc_t = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_host_mem_alloc_flags_t,
    }
    ze_memory_allocation_properties_t = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        r#type: ze_memory_type_t,
        id: u64,
        pageSize: u64,
    }
    ze_ipc_mem_handle_t { data: [c_char; 64] }
    ze_module_constants_t { numConstants: u32, pConstantIds: *const u32, pConstantValues: *mut *const c_void }
    ze_module_desc_t = ZE_STRUCTURE_TYPE_MODULE_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        format: ze_module_format_t,
        inputSize: usize,
        pInputModule: *const u8,
        pBuildFlags: *const c_char,
        pConstants: *const ze_module_constants_t,
    }
    ze_kernel_desc_t = ZE_STRUCTURE_TYPE_KERNEL_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_kernel_flags_t,
        pKernelName: *const c_char,
    }
    ze_kernel_uuid_t { kid: [u8; 16], mid: [u8; 16] }
    ze_kernel_properties_t = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        numKernelArgs: u32,
        requiredGroupSizeX: u32,
        requiredGroupSizeY: u32,
        requiredGroupSizeZ: u32,
        requiredNumSubGroups: u32,
        requiredSubgroupSize: u32,
        maxSubgroupSize: u32,
        maxNumSubgroups: u32,
        localMemSize: u32,
        privateMemSize: u32,
        spillMemSize: u32,
        uuid: ze_kernel_uuid_t,
    }
    ze_physical_mem_desc_t = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_physical_mem_flags_t,
        size: usize,
    }
    ze_physical_mem_properties_t = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        id: u64,
        size: u64,
    }
    ze_base_desc_t { stype: ze_structure_type_t, pNext: *const c_void }
    ze_base_properties_t { stype: ze_structure_type_t, pNext: *mut c_void }
    ze_float_atomic_ext_properties_t = ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        fp16Flags: ze_device_fp_atomic_ext_flags_t,
        fp32Flags: ze_device_fp_atomic_ext_flags_t,
        fp64Flags: ze_device_fp_atomic_ext_flags_t,
    }
    ze_relaxed_allocation_limits_exp_desc_t = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_relaxed_allocation_limits_exp_flags_t,
    }
    ze_external_memmap_sysmem_ext_desc_t = ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        pSystemMemory: *mut c_void,
        size: u64,
    }
    ze_event_pool_counter_based_exp_desc_t = ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_event_pool_counter_based_exp_flags_t,
    }
    ze_eu_count_ext_t = ZE_STRUCTURE_TYPE_EU_COUNT_EXT {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        numTotalEUs: u32,
    }
    ze_device_usablemem_size_ext_properties_t = ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        currUsableMemSize: u64,
    }
    ze_command_list_append_launch_kernel_param_cooperative_desc_t = ZE_STRUCTURE_TYPE_COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        isCooperative: ze_bool_t,
    }
    ze_kernel_max_group_size_properties_ext_t = ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES {
        stype: ze_structure_type_t,
        pNext: *mut c_void,
        maxGroupSize: u32,
    }
    ze_device_ip_version_ext_t = ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        ipVersion: u32,
    }
    ze_external_memory_export_desc_t = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_external_memory_type_flags_t,
    }
    ze_external_memory_export_fd_t = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_external_memory_type_flags_t,
        fd: i32,
    }
    ze_external_memory_import_fd_t = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD {
        stype: ze_structure_type_t,
        pNext: *const c_void,
        flags: ze_external_memory_type_flags_t,
        fd: i32,
    }
}

//! Each core function, declared once.

/// Calls the given macro with every core function, as `[Table slot since minor] name(parameters);`.
///
/// `Table` names the driver's `zeGet<Table>ProcAddrTable` export, `slot` is the function's index in that table, and
/// `minor` the API version 1.x that added it. All return a `ze_result_t`.
#[macro_export]
macro_rules! for_each_function {
    ($callback:ident) => {
        $callback! {
            [Global 0 since 0] zeInit(flags: ze_init_flags_t);
            [Global 1 since 10] zeInitDrivers(
                pCount: *mut u32, phDrivers: *mut ze_driver_handle_t, desc: *mut ze_init_driver_type_desc_t);

            [Driver 0 since 0] zeDriverGet(pCount: *mut u32, phDrivers: *mut ze_driver_handle_t);
            [Driver 1 since 0] zeDriverGetApiVersion(hDriver: ze_driver_handle_t, version: *mut ze_api_version_t);
            [Driver 2 since 0] zeDriverGetProperties(
                hDriver: ze_driver_handle_t, pDriverProperties: *mut ze_driver_properties_t);
            [Driver 3 since 0] zeDriverGetIpcProperties(
                hDriver: ze_driver_handle_t, pIpcProperties: *mut ze_driver_ipc_properties_t);
            [Driver 4 since 0] zeDriverGetExtensionProperties(
                hDriver: ze_driver_handle_t, pCount: *mut u32,
                pExtensionProperties: *mut ze_driver_extension_properties_t);
            [Driver 5 since 1] zeDriverGetExtensionFunctionAddress(
                hDriver: ze_driver_handle_t, name: *const c_char, ppFunctionAddress: *mut *mut c_void);
            [Driver 6 since 6] zeDriverGetLastErrorDescription(
                hDriver: ze_driver_handle_t, ppString: *mut *const c_char);

            [Device 0 since 0] zeDeviceGet(
                hDriver: ze_driver_handle_t, pCount: *mut u32, phDevices: *mut ze_device_handle_t);
            [Device 1 since 0] zeDeviceGetSubDevices(
                hDevice: ze_device_handle_t, pCount: *mut u32, phSubdevices: *mut ze_device_handle_t);
            [Device 2 since 0] zeDeviceGetProperties(
                hDevice: ze_device_handle_t, pDeviceProperties: *mut ze_device_properties_t);
            [Device 3 since 0] zeDeviceGetComputeProperties(
                hDevice: ze_device_handle_t, pComputeProperties: *mut ze_device_compute_properties_t);
            [Device 4 since 0] zeDeviceGetModuleProperties(
                hDevice: ze_device_handle_t, pModuleProperties: *mut ze_device_module_properties_t);
            [Device 5 since 0] zeDeviceGetCommandQueueGroupProperties(
                hDevice: ze_device_handle_t, pCount: *mut u32,
                pCommandQueueGroupProperties: *mut ze_command_queue_group_properties_t);
            [Device 6 since 0] zeDeviceGetMemoryProperties(
                hDevice: ze_device_handle_t, pCount: *mut u32, pMemProperties: *mut ze_device_memory_properties_t);
            [Device 7 since 0] zeDeviceGetMemoryAccessProperties(
                hDevice: ze_device_handle_t, pMemAccessProperties: *mut ze_device_memory_access_properties_t);
            [Device 8 since 0] zeDeviceGetCacheProperties(
                hDevice: ze_device_handle_t, pCount: *mut u32, pCacheProperties: *mut ze_device_cache_properties_t);
            [Device 11 since 0] zeDeviceGetP2PProperties(
                hDevice: ze_device_handle_t, hPeerDevice: ze_device_handle_t,
                pP2PProperties: *mut ze_device_p2p_properties_t);
            [Device 12 since 0] zeDeviceCanAccessPeer(
                hDevice: ze_device_handle_t, hPeerDevice: ze_device_handle_t, value: *mut ze_bool_t);
            [Device 13 since 0] zeDeviceGetStatus(hDevice: ze_device_handle_t);
            [Device 14 since 1] zeDeviceGetGlobalTimestamps(
                hDevice: ze_device_handle_t, hostTimestamp: *mut u64, deviceTimestamp: *mut u64);
            [Device 17 since 3] zeDevicePciGetPropertiesExt(
                hDevice: ze_device_handle_t, pPciProperties: *mut ze_pci_ext_properties_t);
            [Device 18 since 7] zeDeviceGetRootDevice(
                hDevice: ze_device_handle_t, phRootDevice: *mut ze_device_handle_t);

            [Context 0 since 0] zeContextCreate(
                hDriver: ze_driver_handle_t, desc: *const ze_context_desc_t, phContext: *mut ze_context_handle_t);
            [Context 1 since 0] zeContextDestroy(hContext: ze_context_handle_t);
            [Context 2 since 0] zeContextGetStatus(hContext: ze_context_handle_t);
            [Context 4 since 0] zeContextMakeMemoryResident(
                hContext: ze_context_handle_t, hDevice: ze_device_handle_t, ptr: *mut c_void, size: usize);
            [Context 5 since 0] zeContextEvictMemory(
                hContext: ze_context_handle_t, hDevice: ze_device_handle_t, ptr: *mut c_void, size: usize);
            [Context 8 since 1] zeContextCreateEx(
                hDriver: ze_driver_handle_t, desc: *const ze_context_desc_t, numDevices: u32,
                phDevices: *mut ze_device_handle_t, phContext: *mut ze_context_handle_t);

            [CommandQueue 0 since 0] zeCommandQueueCreate(
                hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *const ze_command_queue_desc_t,
                phCommandQueue: *mut ze_command_queue_handle_t);
            [CommandQueue 1 since 0] zeCommandQueueDestroy(hCommandQueue: ze_command_queue_handle_t);
            [CommandQueue 2 since 0] zeCommandQueueExecuteCommandLists(
                hCommandQueue: ze_command_queue_handle_t, numCommandLists: u32,
                phCommandLists: *mut ze_command_list_handle_t, hFence: ze_fence_handle_t);
            [CommandQueue 3 since 0] zeCommandQueueSynchronize(hCommandQueue: ze_command_queue_handle_t, timeout: u64);

            [CommandList 0 since 0] zeCommandListCreate(
                hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *const ze_command_list_desc_t,
                phCommandList: *mut ze_command_list_handle_t);
            [CommandList 1 since 0] zeCommandListCreateImmediate(
                hContext: ze_context_handle_t, hDevice: ze_device_handle_t, altdesc: *const ze_command_queue_desc_t,
                phCommandList: *mut ze_command_list_handle_t);
            [CommandList 2 since 0] zeCommandListDestroy(hCommandList: ze_command_list_handle_t);
            [CommandList 3 since 0] zeCommandListClose(hCommandList: ze_command_list_handle_t);
            [CommandList 4 since 0] zeCommandListReset(hCommandList: ze_command_list_handle_t);
            [CommandList 5 since 0] zeCommandListAppendWriteGlobalTimestamp(
                hCommandList: ze_command_list_handle_t, dstptr: *mut u64, hSignalEvent: ze_event_handle_t,
                numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t);
            [CommandList 6 since 0] zeCommandListAppendBarrier(
                hCommandList: ze_command_list_handle_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
                phWaitEvents: *mut ze_event_handle_t);
            [CommandList 8 since 0] zeCommandListAppendMemoryCopy(
                hCommandList: ze_command_list_handle_t, dstptr: *mut c_void, srcptr: *const c_void, size: usize,
                hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t);
            [CommandList 9 since 0] zeCommandListAppendMemoryFill(
                hCommandList: ze_command_list_handle_t, ptr: *mut c_void, pattern: *const c_void, pattern_size: usize,
                size: usize, hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t);
            [CommandList 10 since 0] zeCommandListAppendMemoryCopyRegion(
                hCommandList: ze_command_list_handle_t, dstptr: *mut c_void, dstRegion: *const ze_copy_region_t,
                dstPitch: u32, dstSlicePitch: u32, srcptr: *const c_void, srcRegion: *const ze_copy_region_t,
                srcPitch: u32, srcSlicePitch: u32, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
                phWaitEvents: *mut ze_event_handle_t);
            [CommandList 11 since 0] zeCommandListAppendMemoryCopyFromContext(
                hCommandList: ze_command_list_handle_t, dstptr: *mut c_void, hContextSrc: ze_context_handle_t,
                srcptr: *const c_void, size: usize, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
                phWaitEvents: *mut ze_event_handle_t);
            [CommandList 16 since 0] zeCommandListAppendMemoryPrefetch(
                hCommandList: ze_command_list_handle_t, ptr: *const c_void, size: usize);
            [CommandList 17 since 0] zeCommandListAppendMemAdvise(
                hCommandList: ze_command_list_handle_t, hDevice: ze_device_handle_t, ptr: *const c_void, size: usize,
                advice: ze_memory_advice_t);
            [CommandList 18 since 0] zeCommandListAppendSignalEvent(
                hCommandList: ze_command_list_handle_t, hEvent: ze_event_handle_t);
            [CommandList 19 since 0] zeCommandListAppendWaitOnEvents(
                hCommandList: ze_command_list_handle_t, numEvents: u32, phEvents: *mut ze_event_handle_t);
            [CommandList 20 since 0] zeCommandListAppendEventReset(
                hCommandList: ze_command_list_handle_t, hEvent: ze_event_handle_t);
            [CommandList 22 since 0] zeCommandListAppendLaunchKernel(
                hCommandList: ze_command_list_handle_t, hKernel: ze_kernel_handle_t,
                pLaunchFuncArgs: *const ze_group_count_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
                phWaitEvents: *mut ze_event_handle_t);
            [CommandList 23 since 0] zeCommandListAppendLaunchCooperativeKernel(
                hCommandList: ze_command_list_handle_t, hKernel: ze_kernel_handle_t,
                pLaunchFuncArgs: *const ze_group_count_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
                phWaitEvents: *mut ze_event_handle_t);
            [CommandList 28 since 6] zeCommandListHostSynchronize(hCommandList: ze_command_list_handle_t, timeout: u64);
            [CommandList 29 since 9] zeCommandListGetDeviceHandle(
                hCommandList: ze_command_list_handle_t, phDevice: *mut ze_device_handle_t);
            [CommandList 30 since 9] zeCommandListGetContextHandle(
                hCommandList: ze_command_list_handle_t, phContext: *mut ze_context_handle_t);
            [CommandList 33 since 9] zeCommandListIsImmediate(
                hCommandList: ze_command_list_handle_t, pIsImmediate: *mut ze_bool_t);
            [CommandList 37 since 14] zeCommandListAppendLaunchKernelWithArguments(
                hCommandList: ze_command_list_handle_t, hKernel: ze_kernel_handle_t, groupCounts: ze_group_count_t,
                groupSizes: ze_group_size_t, pArguments: *mut *mut c_void, pNext: *const c_void,
                hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t);
            [CommandList 51 since 17] zeCommandListAppendHostFunction(
                hCommandList: ze_command_list_handle_t, pfnHostFunction: ze_host_function_callback_t,
                pUserData: *mut c_void, pNext: *const c_void, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
                phWaitEvents: *mut ze_event_handle_t);

            [CommandListExp 1 since 9] zeCommandListImmediateAppendCommandListsExp(
                hCommandListImmediate: ze_command_list_handle_t, numCommandLists: u32,
                phCommandLists: *mut ze_command_list_handle_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
                phWaitEvents: *mut ze_event_handle_t);

            [EventPool 0 since 0] zeEventPoolCreate(
                hContext: ze_context_handle_t, desc: *const ze_event_pool_desc_t, numDevices: u32,
                phDevices: *mut ze_device_handle_t, phEventPool: *mut ze_event_pool_handle_t);
            [EventPool 1 since 0] zeEventPoolDestroy(hEventPool: ze_event_pool_handle_t);
            [EventPool 2 since 0] zeEventPoolGetIpcHandle(
                hEventPool: ze_event_pool_handle_t, phIpc: *mut ze_ipc_event_pool_handle_t);
            [EventPool 3 since 0] zeEventPoolOpenIpcHandle(
                hContext: ze_context_handle_t, hIpc: ze_ipc_event_pool_handle_t,
                phEventPool: *mut ze_event_pool_handle_t);
            [EventPool 4 since 0] zeEventPoolCloseIpcHandle(hEventPool: ze_event_pool_handle_t);
            [EventPool 5 since 6] zeEventPoolPutIpcHandle(
                hContext: ze_context_handle_t, hIpc: ze_ipc_event_pool_handle_t);

            [Event 0 since 0] zeEventCreate(
                hEventPool: ze_event_pool_handle_t, desc: *const ze_event_desc_t, phEvent: *mut ze_event_handle_t);
            [Event 1 since 0] zeEventDestroy(hEvent: ze_event_handle_t);
            [Event 2 since 0] zeEventHostSignal(hEvent: ze_event_handle_t);
            [Event 3 since 0] zeEventHostSynchronize(hEvent: ze_event_handle_t, timeout: u64);
            [Event 4 since 0] zeEventQueryStatus(hEvent: ze_event_handle_t);
            [Event 5 since 0] zeEventHostReset(hEvent: ze_event_handle_t);
            [Event 6 since 0] zeEventQueryKernelTimestamp(
                hEvent: ze_event_handle_t, dstptr: *mut ze_kernel_timestamp_result_t);
            [Event 11 since 15] zeEventCounterBasedCreate(
                hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *const ze_event_counter_based_desc_t,
                phEvent: *mut ze_event_handle_t);

            [Fence 0 since 0] zeFenceCreate(
                hCommandQueue: ze_command_queue_handle_t, desc: *const ze_fence_desc_t,
                phFence: *mut ze_fence_handle_t);
            [Fence 1 since 0] zeFenceDestroy(hFence: ze_fence_handle_t);
            [Fence 2 since 0] zeFenceHostSynchronize(hFence: ze_fence_handle_t, timeout: u64);
            [Fence 3 since 0] zeFenceQueryStatus(hFence: ze_fence_handle_t);
            [Fence 4 since 0] zeFenceReset(hFence: ze_fence_handle_t);

            [Mem 0 since 0] zeMemAllocShared(
                hContext: ze_context_handle_t, device_desc: *const ze_device_mem_alloc_desc_t,
                host_desc: *const ze_host_mem_alloc_desc_t, size: usize, alignment: usize, hDevice: ze_device_handle_t,
                pptr: *mut *mut c_void);
            [Mem 1 since 0] zeMemAllocDevice(
                hContext: ze_context_handle_t, device_desc: *const ze_device_mem_alloc_desc_t, size: usize,
                alignment: usize, hDevice: ze_device_handle_t, pptr: *mut *mut c_void);
            [Mem 2 since 0] zeMemAllocHost(
                hContext: ze_context_handle_t, host_desc: *const ze_host_mem_alloc_desc_t, size: usize,
                alignment: usize, pptr: *mut *mut c_void);
            [Mem 3 since 0] zeMemFree(hContext: ze_context_handle_t, ptr: *mut c_void);
            [Mem 4 since 0] zeMemGetAllocProperties(
                hContext: ze_context_handle_t, ptr: *const c_void,
                pMemAllocProperties: *mut ze_memory_allocation_properties_t, phDevice: *mut ze_device_handle_t);
            [Mem 5 since 0] zeMemGetAddressRange(
                hContext: ze_context_handle_t, ptr: *const c_void, pBase: *mut *mut c_void, pSize: *mut usize);
            [Mem 6 since 0] zeMemGetIpcHandle(
                hContext: ze_context_handle_t, ptr: *const c_void, pIpcHandle: *mut ze_ipc_mem_handle_t);
            [Mem 7 since 0] zeMemOpenIpcHandle(
                hContext: ze_context_handle_t, hDevice: ze_device_handle_t, handle: ze_ipc_mem_handle_t,
                flags: ze_ipc_memory_flags_t, pptr: *mut *mut c_void);
            [Mem 8 since 0] zeMemCloseIpcHandle(hContext: ze_context_handle_t, ptr: *const c_void);
            [Mem 10 since 6] zeMemPutIpcHandle(hContext: ze_context_handle_t, handle: ze_ipc_mem_handle_t);

            [Module 0 since 0] zeModuleCreate(
                hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *const ze_module_desc_t,
                phModule: *mut ze_module_handle_t, phBuildLog: *mut ze_module_build_log_handle_t);
            [Module 1 since 0] zeModuleDestroy(hModule: ze_module_handle_t);
            [Module 3 since 0] zeModuleGetNativeBinary(
                hModule: ze_module_handle_t, pSize: *mut usize, pModuleNativeBinary: *mut u8);
            [Module 4 since 0] zeModuleGetGlobalPointer(
                hModule: ze_module_handle_t, pGlobalName: *const c_char, pSize: *mut usize, pptr: *mut *mut c_void);
            [Module 5 since 0] zeModuleGetKernelNames(
                hModule: ze_module_handle_t, pCount: *mut u32, pNames: *mut *const c_char);

            [ModuleBuildLog 0 since 0] zeModuleBuildLogDestroy(hModuleBuildLog: ze_module_build_log_handle_t);
            [ModuleBuildLog 1 since 0] zeModuleBuildLogGetString(
                hModuleBuildLog: ze_module_build_log_handle_t, pSize: *mut usize, pBuildLog: *mut c_char);

            [Kernel 0 since 0] zeKernelCreate(
                hModule: ze_module_handle_t, desc: *const ze_kernel_desc_t, phKernel: *mut ze_kernel_handle_t);
            [Kernel 1 since 0] zeKernelDestroy(hKernel: ze_kernel_handle_t);
            [Kernel 2 since 0] zeKernelSetCacheConfig(hKernel: ze_kernel_handle_t, flags: ze_cache_config_flags_t);
            [Kernel 3 since 0] zeKernelSetGroupSize(
                hKernel: ze_kernel_handle_t, groupSizeX: u32, groupSizeY: u32, groupSizeZ: u32);
            [Kernel 4 since 0] zeKernelSuggestGroupSize(
                hKernel: ze_kernel_handle_t, globalSizeX: u32, globalSizeY: u32, globalSizeZ: u32, groupSizeX: *mut u32,
                groupSizeY: *mut u32, groupSizeZ: *mut u32);
            [Kernel 5 since 0] zeKernelSuggestMaxCooperativeGroupCount(
                hKernel: ze_kernel_handle_t, totalGroupCount: *mut u32);
            [Kernel 6 since 0] zeKernelSetArgumentValue(
                hKernel: ze_kernel_handle_t, argIndex: u32, argSize: usize, pArgValue: *const c_void);
            [Kernel 7 since 0] zeKernelSetIndirectAccess(
                hKernel: ze_kernel_handle_t, flags: ze_kernel_indirect_access_flags_t);
            [Kernel 8 since 0] zeKernelGetIndirectAccess(
                hKernel: ze_kernel_handle_t, pFlags: *mut ze_kernel_indirect_access_flags_t);
            [Kernel 10 since 0] zeKernelGetProperties(
                hKernel: ze_kernel_handle_t, pKernelProperties: *mut ze_kernel_properties_t);
            [Kernel 11 since 0] zeKernelGetName(hKernel: ze_kernel_handle_t, pSize: *mut usize, pName: *mut c_char);

            [VirtualMem 0 since 0] zeVirtualMemReserve(
                hContext: ze_context_handle_t, pStart: *const c_void, size: usize, pptr: *mut *mut c_void);
            [VirtualMem 1 since 0] zeVirtualMemFree(hContext: ze_context_handle_t, ptr: *const c_void, size: usize);
            [VirtualMem 2 since 0] zeVirtualMemQueryPageSize(
                hContext: ze_context_handle_t, hDevice: ze_device_handle_t, size: usize, pagesize: *mut usize);
            [VirtualMem 3 since 0] zeVirtualMemMap(
                hContext: ze_context_handle_t, ptr: *const c_void, size: usize,
                hPhysicalMemory: ze_physical_mem_handle_t, offset: usize, access: ze_memory_access_attribute_t);
            [VirtualMem 4 since 0] zeVirtualMemUnmap(hContext: ze_context_handle_t, ptr: *const c_void, size: usize);
            [VirtualMem 5 since 0] zeVirtualMemSetAccessAttribute(
                hContext: ze_context_handle_t, ptr: *const c_void, size: usize, access: ze_memory_access_attribute_t);
            [VirtualMem 6 since 0] zeVirtualMemGetAccessAttribute(
                hContext: ze_context_handle_t, ptr: *const c_void, size: usize,
                access: *mut ze_memory_access_attribute_t, outSize: *mut usize);

            [PhysicalMem 0 since 0] zePhysicalMemCreate(
                hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *mut ze_physical_mem_desc_t,
                phPhysicalMemory: *mut ze_physical_mem_handle_t);
            [PhysicalMem 1 since 0] zePhysicalMemDestroy(
                hContext: ze_context_handle_t, hPhysicalMemory: ze_physical_mem_handle_t);
            [PhysicalMem 2 since 15] zePhysicalMemGetProperties(
                hContext: ze_context_handle_t, hPhysicalMem: ze_physical_mem_handle_t,
                pMemProperties: *mut ze_physical_mem_properties_t);
        }
    };
}

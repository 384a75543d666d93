//! Sets of flags, each laid out as a `u32`.

flags! {
    FLAGS;
    ze_init_flags_t {
        ZE_INIT_FLAG_GPU_ONLY = 1 << 0,
        ZE_INIT_FLAG_VPU_ONLY = 1 << 1,
    }
    ze_init_driver_type_flags_t {
        ZE_INIT_DRIVER_TYPE_FLAG_GPU = 1 << 0,
        ZE_INIT_DRIVER_TYPE_FLAG_NPU = 1 << 1,
    }
    ze_ipc_property_flags_t {
        ZE_IPC_PROPERTY_FLAG_MEMORY = 1 << 0,
        ZE_IPC_PROPERTY_FLAG_EVENT_POOL = 1 << 1,
        ZE_IPC_PROPERTY_FLAG_FABRIC_ACCESSIBLE = 1 << 2,
    }
    ze_device_property_flags_t {
        ZE_DEVICE_PROPERTY_FLAG_INTEGRATED = 1 << 0,
        ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE = 1 << 1,
        ZE_DEVICE_PROPERTY_FLAG_ECC = 1 << 2,
        ZE_DEVICE_PROPERTY_FLAG_ONDEMANDPAGING = 1 << 3,
    }
    ze_device_module_flags_t {
        ZE_DEVICE_MODULE_FLAG_FP16 = 1 << 0,
        ZE_DEVICE_MODULE_FLAG_FP64 = 1 << 1,
        ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS = 1 << 2,
        ZE_DEVICE_MODULE_FLAG_DP4A = 1 << 3,
    }
    ze_device_fp_flags_t {
        ZE_DEVICE_FP_FLAG_DENORM = 1 << 0,
        ZE_DEVICE_FP_FLAG_INF_NAN = 1 << 1,
        ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST = 1 << 2,
        ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO = 1 << 3,
        ZE_DEVICE_FP_FLAG_ROUND_TO_INF = 1 << 4,
        ZE_DEVICE_FP_FLAG_FMA = 1 << 5,
        ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT = 1 << 6,
        ZE_DEVICE_FP_FLAG_SOFT_FLOAT = 1 << 7,
    }
    ze_command_queue_group_property_flags_t {
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE = 1 << 0,
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY = 1 << 1,
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS = 1 << 2,
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_METRICS = 1 << 3,
    }
    ze_device_memory_property_flags_t {
        ZE_DEVICE_MEMORY_PROPERTY_FLAG_TBD = 1 << 0,
    }
    ze_memory_access_cap_flags_t {
        ZE_MEMORY_ACCESS_CAP_FLAG_RW = 1 << 0,
        ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC = 1 << 1,
        ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT = 1 << 2,
        ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC = 1 << 3,
    }
    ze_device_cache_property_flags_t {
        ZE_DEVICE_CACHE_PROPERTY_FLAG_USER_CONTROL = 1 << 0,
    }
    ze_device_p2p_property_flags_t {
        ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS = 1 << 0,
        ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS = 1 << 1,
    }
    ze_context_flags_t {
        ZE_CONTEXT_FLAG_TBD = 1 << 0,
    }
    ze_command_queue_flags_t {
        ZE_COMMAND_QUEUE_FLAG_EXPLICIT_ONLY = 1 << 0,
        ZE_COMMAND_QUEUE_FLAG_IN_ORDER = 1 << 1,
        ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT = 1 << 2,
    }
    ze_command_list_flags_t {
        ZE_COMMAND_LIST_FLAG_RELAXED_ORDERING = 1 << 0,
        ZE_COMMAND_LIST_FLAG_MAXIMIZE_THROUGHPUT = 1 << 1,
        ZE_COMMAND_LIST_FLAG_EXPLICIT_ONLY = 1 << 2,
        ZE_COMMAND_LIST_FLAG_IN_ORDER = 1 << 3,
        ZE_COMMAND_LIST_FLAG_EXP_CLONEABLE = 1 << 4,
        ZE_COMMAND_LIST_FLAG_COPY_OFFLOAD_HINT = 1 << 5,
    }
    ze_event_pool_flags_t {
        ZE_EVENT_POOL_FLAG_HOST_VISIBLE = 1 << 0,
        ZE_EVENT_POOL_FLAG_IPC = 1 << 1,
        ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP = 1 << 2,
        ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP = 1 << 3,
    }
    ze_event_scope_flags_t {
        ZE_EVENT_SCOPE_FLAG_SUBDEVICE = 1 << 0,
        ZE_EVENT_SCOPE_FLAG_DEVICE = 1 << 1,
        ZE_EVENT_SCOPE_FLAG_HOST = 1 << 2,
    }
    ze_event_counter_based_flags_t {
        ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE = 1 << 0,
        ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE = 1 << 1,
        ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE = 1 << 2,
        ZE_EVENT_COUNTER_BASED_FLAG_IPC = 1 << 3,
        ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP = 1 << 4,
        ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP = 1 << 5,
        ZE_EVENT_COUNTER_BASED_FLAG_GRAPH_EXTERNAL = 1 << 6,
    }
    ze_fence_flags_t {
        ZE_FENCE_FLAG_SIGNALED = 1 << 0,
    }
    ze_device_mem_alloc_flags_t {
        ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_CACHED = 1 << 0,
        ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_UNCACHED = 1 << 1,
        ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_INITIAL_PLACEMENT = 1 << 2,
    }
    ze_host_mem_alloc_flags_t {
        ZE_HOST_MEM_ALLOC_FLAG_BIAS_CACHED = 1 << 0,
        ZE_HOST_MEM_ALLOC_FLAG_BIAS_UNCACHED = 1 << 1,
        ZE_HOST_MEM_ALLOC_FLAG_BIAS_WRITE_COMBINED = 1 << 2,
        ZE_HOST_MEM_ALLOC_FLAG_BIAS_INITIAL_PLACEMENT = 1 << 3,
        ZE_HOST_MEM_ALLOC_FLAG_MEM_READ_ONLY = 1 << 4,
    }
    ze_ipc_memory_flags_t {
        ZE_IPC_MEMORY_FLAG_BIAS_CACHED = 1 << 0,
        ZE_IPC_MEMORY_FLAG_BIAS_UNCACHED = 1 << 1,
    }
    ze_kernel_flags_t {
        ZE_KERNEL_FLAG_FORCE_RESIDENCY = 1 << 0,
        ZE_KERNEL_FLAG_EXPLICIT_RESIDENCY = 1 << 1,
    }
    ze_kernel_indirect_access_flags_t {
        ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST = 1 << 0,
        ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE = 1 << 1,
        ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED = 1 << 2,
    }
    ze_cache_config_flags_t {
        ZE_CACHE_CONFIG_FLAG_LARGE_SLM = 1 << 0,
        ZE_CACHE_CONFIG_FLAG_LARGE_DATA = 1 << 1,
    }
    ze_physical_mem_flags_t {
        ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_DEVICE = 1 << 0,
        ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST = 1 << 1,
    }
    ze_device_fp_atomic_ext_flags_t {
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE = 1 << 0,
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD = 1 << 1,
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX = 1 << 2,
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE = 1 << 16,
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD = 1 << 17,
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX = 1 << 18,
    }
    ze_relaxed_allocation_limits_exp_flags_t {
        ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE = 1 << 0,
    }
    ze_event_pool_counter_based_exp_flags_t {
        ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE = 1 << 0,
        ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_NON_IMMEDIATE = 1 << 1,
    }
    ze_external_memory_type_flags_t {
        ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD = 1 << 0,
        ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF = 1 << 1,
        ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_WIN32 = 1 << 2,
        ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_WIN32_KMT = 1 << 3,
        ZE_EXTERNAL_MEMORY_TYPE_FLAG_D3D11_TEXTURE = 1 << 4,
        ZE_EXTERNAL_MEMORY_TYPE_FLAG_D3D11_TEXTURE_KMT = 1 << 5,
        ZE_EXTERNAL_MEMORY_TYPE_FLAG_D3D12_HEAP = 1 << 6,
        ZE_EXTERNAL_MEMORY_TYPE_FLAG_D3D12_RESOURCE = 1 << 7,
    }
}

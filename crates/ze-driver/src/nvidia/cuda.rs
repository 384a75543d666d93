//! The calls of NVIDIA's driver that are used, loaded at run time, and what their errors mean here.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, LazyLock, OnceLock};

use level_zero_sys::*;
use libloading::Library;

use crate::error::{Error, Fault, Health, Result};

/// A context, stream, event, library, function or graph. Any thread may use one.
pub type Handle = usize;
pub type Status = u32;

pub const SUCCESS: Status = 0;
pub const INVALID_VALUE: Status = 1;
pub const NOT_READY: Status = 600;

pub const STREAM_NON_BLOCKING: u32 = 1;
pub const EVENT_DISABLE_TIMING: u32 = 2;
/// For registered memory that the process cannot write.
pub const HOST_REGISTER_READ_ONLY: u32 = 8;
/// For pinned and for registered memory: every context's, and mapped to devices.
pub const HOST_PORTABLE_MAPPED: u32 = 1 | 2;
pub const ATTACH_GLOBAL: u32 = 1;
pub const IPC_LAZY_PEER_ACCESS: u32 = 1;
pub const CAPTURE_RELAXED: u32 = 2;
pub const MEMORY_TYPE_DEVICE: u32 = 2;
pub const MEMORY_TYPE_UNIFIED: u32 = 4;
pub const LOCATION_DEVICE: u32 = 1;
pub const ALLOCATION_PINNED: u32 = 1;
pub const DEVICE_CPU: i32 = -1;
pub const LIMIT_STACK_SIZE: u32 = 0;

pub mod attribute {
    pub const MAX_BLOCK_DIM: [u32; 3] = [2, 3, 4];
    pub const MAX_GRID_DIM_X: u32 = 5;
    pub const MAX_REGISTERS_PER_BLOCK: u32 = 12;
    pub const CLOCK_RATE: u32 = 13;
    pub const MULTIPROCESSOR_COUNT: u32 = 16;
    pub const INTEGRATED: u32 = 18;
    pub const ECC_ENABLED: u32 = 32;
    pub const PCI_BUS_ID: u32 = 33;
    pub const PCI_DEVICE_ID: u32 = 34;
    pub const MEMORY_CLOCK_RATE: u32 = 36;
    pub const GLOBAL_MEMORY_BUS_WIDTH: u32 = 37;
    pub const L2_CACHE_SIZE: u32 = 38;
    pub const MAX_THREADS_PER_MULTIPROCESSOR: u32 = 39;
    pub const PCI_DOMAIN_ID: u32 = 50;
    pub const COMPUTE_CAPABILITY_MAJOR: u32 = 75;
    pub const COMPUTE_CAPABILITY_MINOR: u32 = 76;
    pub const CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM: u32 = 91;
    pub const MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: u32 = 97;

    pub const FUNCTION_MAX_THREADS_PER_BLOCK: u32 = 0;
    pub const FUNCTION_SHARED_SIZE_BYTES: u32 = 1;
    pub const FUNCTION_LOCAL_SIZE_BYTES: u32 = 3;
    pub const FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES: u32 = 8;

    pub const POINTER_MEMORY_TYPE: u32 = 2;
    pub const JIT_MAX_REGISTERS: u32 = 0;
    pub const JIT_ERROR_LOG_BUFFER: u32 = 5;
    pub const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: u32 = 6;
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct IpcHandle(pub [u8; 64]);

/// One side of a [`Copy3d`].
#[repr(C)]
#[derive(Default)]
pub struct CopySide {
    pub origin: [usize; 3],
    pub level: usize,
    pub memory_type: u32,
    pub host: usize,
    pub device: usize,
    pub array: Handle,
    pub reserved: usize,
    pub pitch: usize,
    pub height: usize,
}

#[repr(C)]
pub struct Copy3d {
    pub from: CopySide,
    pub to: CopySide,
    pub extent: [usize; 3],
}

#[repr(C)]
#[derive(Default)]
pub struct AllocationProperties {
    pub kind: u32,
    pub handle_types: u32,
    pub location_kind: u32,
    pub device: i32,
    pub reserved: [u64; 2],
}

/// A launch without its arguments.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub function: Handle,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

#[repr(C)]
pub struct KernelNode {
    pub shape: Shape,
    /// The address of each argument.
    pub arguments: *const *const c_void,
    pub unused: [usize; 3],
}

#[repr(C)]
pub struct Access {
    pub location_kind: u32,
    pub device: i32,
    pub flags: u32,
}

macro_rules! functions {
    ($($name:ident($($type:ty),*);)*) => {
        pub struct Cuda {
            $(pub $name: unsafe extern "C" fn($($type),*) -> Status,)*
            _library: Library,
        }

        impl Cuda {
            unsafe fn from_library(library: Library) -> std::result::Result<Self, libloading::Error> {
                // SAFETY: these are the functions' types, and the library is kept beside them.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* _library: library }) }
            }
        }
    };
}

functions! {
    cuInit(u32);
    cuDriverGetVersion(*mut i32);
    cuGetErrorString(Status, *mut *const c_char);
    cuDeviceGetCount(*mut i32);
    cuDeviceGet(*mut i32, i32);
    cuDeviceGetName(*mut c_char, i32, i32);
    cuDeviceGetUuid_v2(*mut [u8; 16], i32);
    cuDeviceTotalMem_v2(*mut usize, i32);
    cuDeviceGetAttribute(*mut u32, u32, i32);
    cuDeviceCanAccessPeer(*mut i32, i32, i32);
    cuDevicePrimaryCtxRetain(*mut Handle, i32);
    cuCtxCreate_v2(*mut Handle, u32, i32);
    cuCtxDestroy_v2(Handle);
    cuCtxGetLimit(*mut usize, u32);
    cuCtxSetLimit(u32, usize);
    cuCtxPopCurrent_v2(*mut Handle);
    cuCtxGetCurrent(*mut Handle);
    cuCtxSetCurrent(Handle);
    cuCtxEnablePeerAccess(Handle, u32);
    cuCtxGetStreamPriorityRange(*mut i32, *mut i32);

    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemAlloc_v2(*mut usize, usize);
    cuMemAllocManaged(*mut usize, usize, u32);
    cuMemFree_v2(usize);
    cuMemHostAlloc(*mut usize, usize, u32);
    cuMemFreeHost(usize);
    cuMemHostRegister_v2(usize, usize, u32);
    cuMemHostUnregister(usize);
    cuMemGetAddressRange_v2(*mut usize, *mut usize, usize);
    cuPointerGetAttribute(*mut c_void, u32, usize);
    cuIpcGetMemHandle(*mut IpcHandle, usize);
    cuIpcOpenMemHandle_v2(*mut usize, IpcHandle, u32);
    cuIpcCloseMemHandle(usize);
    cuMemAddressReserve(*mut usize, usize, usize, usize, u64);
    cuMemAddressFree(usize, usize);
    cuMemCreate(*mut Handle, usize, *const AllocationProperties, u64);
    cuMemExportToShareableHandle(*mut i32, Handle, u32, u64);
    cuMemImportFromShareableHandle(*mut Handle, usize, u32);
    cuMemRelease(Handle);
    cuMemMap(usize, usize, usize, Handle, u64);
    cuMemUnmap(usize, usize);
    cuMemSetAccess(usize, usize, *const Access, usize);

    cuMemcpyAsync(usize, usize, usize, Handle);
    cuMemcpy3DAsync_v2(*const Copy3d, Handle);
    cuMemsetD8Async(usize, u8, usize, Handle);
    cuMemsetD16Async(usize, u16, usize, Handle);
    cuMemsetD32Async(usize, u32, usize, Handle);
    cuMemPrefetchAsync(usize, usize, i32, Handle);
    cuMemAdvise(usize, usize, u32, i32);

    cuStreamCreateWithPriority(*mut Handle, u32, i32);
    cuStreamDestroy_v2(Handle);
    cuStreamQuery(Handle);
    cuStreamSynchronize(Handle);
    cuStreamWaitEvent(Handle, Handle, u32);
    cuStreamWriteValue64_v2(Handle, usize, u64, u32);
    cuStreamBeginCapture_v2(Handle, u32);
    cuStreamEndCapture(Handle, *mut Handle);
    cuGraphCreate(*mut Handle, u32);
    cuGraphAddKernelNode_v2(*mut Handle, Handle, *const Handle, usize, *const KernelNode);
    cuGraphExecKernelNodeSetParams_v2(Handle, Handle, *const KernelNode);
    cuGraphInstantiateWithFlags(*mut Handle, Handle, u64);
    cuGraphLaunch(Handle, Handle);
    cuGraphDestroy(Handle);
    cuGraphExecDestroy(Handle);

    cuEventCreate(*mut Handle, u32);
    cuEventRecord(Handle, Handle);
    cuEventQuery(Handle);
    cuEventSynchronize(Handle);
    cuEventElapsedTime(*mut f32, Handle, Handle);

    cuModuleLoadData(*mut Handle, *const c_char);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuLibraryLoadData(*mut Handle, *const c_char, *const u32, *mut usize, u32, usize, usize, u32);
    cuLibraryUnload(Handle);
    cuLibraryGetKernel(*mut Handle, Handle, *const c_char);
    cuKernelGetAttribute(*mut u32, u32, Handle, i32);
    cuKernelGetFunction(*mut Handle, Handle);
    cuFuncSetAttribute(Handle, u32, u32);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut u32, Handle, u32, usize);
    cuLaunchKernel(Handle, u32, u32, u32, u32, u32, u32, u32, Handle, *const *const c_void, usize);
    cuLaunchCooperativeKernel(Handle, u32, u32, u32, u32, u32, u32, u32, Handle, *const *const c_void);
}

static CUDA: OnceLock<Cuda> = OnceLock::new();

/// After a kernel's fault, NVIDIA's driver fails every call until the process ends. So all contexts share this.
pub static HEALTH: LazyLock<Arc<Health>> = LazyLock::new(Arc::default);

/// Returns whether NVIDIA's driver is installed.
pub fn load() -> Result<bool> {
    // SAFETY: this is NVIDIA's driver, whose initialisers may run.
    let Ok(library) = (unsafe { Library::new("libcuda.so.1") }) else { return Ok(false) };
    // SAFETY: as above.
    let functions = unsafe { Cuda::from_library(library) }.map_err(|error| {
        Error::new(ZE_RESULT_ERROR_UNSUPPORTED_VERSION, format!("it is older than CUDA 12 ({error})"))
    })?;
    CUDA.get_or_init(|| functions);
    Ok(true)
}

#[inline]
pub fn cuda() -> &'static Cuda {
    CUDA.get().expect("the backend exists only once the library is loaded")
}

/// Calls a function, and returns its status. The arguments must be right for it: handles are those that the backend
/// made and still owns, addresses are checked by `api` or promised by the program, and outputs are references.
macro_rules! status {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let function = crate::nvidia::cuda::cuda().$name;
        // SAFETY: the macro's contract.
        unsafe { function($($argument),*) }
    }};
}

/// The same, with the status as a `Result`.
macro_rules! call {
    ($name:ident $arguments:tt) => {
        crate::nvidia::cuda::check(status!($name $arguments), stringify!($name))
    };
}

/// The same, for a function whose first parameter receives its result.
macro_rules! get {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let mut out = Default::default();
        call!($name(&mut out $(, $argument)*)).map(|()| out)
    }};
}

#[inline]
pub fn check(status: Status, function: &str) -> Result {
    if status == SUCCESS { Ok(()) } else { Err(failure(status, function)) }
}

#[cold]
fn failure(status: Status, function: &str) -> Error {
    let mut text = c"unknown error".as_ptr();
    // SAFETY: the call gives a static string, or null for an unknown status.
    let text = unsafe {
        (cuda().cuGetErrorString)(status, &mut text);
        if text.is_null() { "unknown error".into() } else { CStr::from_ptr(text).to_string_lossy() }
    };
    let cause = match status {
        700 | 714 | 717 => ZEX_HIPZE_FAULT_ILLEGAL_ADDRESS,
        716 => ZEX_HIPZE_FAULT_MISALIGNED_ADDRESS,
        715 | 718 => ZEX_HIPZE_FAULT_ILLEGAL_INSTRUCTION,
        702 => ZEX_HIPZE_FAULT_TIMEOUT,
        214 | 220 => ZEX_HIPZE_FAULT_UNCORRECTABLE_MEMORY,
        710 | 719 => ZEX_HIPZE_FAULT_OTHER,
        _ => ZEX_HIPZE_FAULT_NONE,
    };
    let code = match status {
        _ if cause != ZEX_HIPZE_FAULT_NONE => {
            HEALTH.report(Fault { cause, address: 0, description: format!("on the GPU, {text}") });
            ZE_RESULT_ERROR_DEVICE_LOST
        }
        INVALID_VALUE | 400 | 712 | 713 | 720 => ZE_RESULT_ERROR_INVALID_ARGUMENT,
        2 | 701 => ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
        3 | 4 => ZE_RESULT_ERROR_UNINITIALIZED,
        801 => ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
        _ => ZE_RESULT_ERROR_UNKNOWN,
    };
    Error::new(code, format!("{function}: {text}"))
}

/// For ordering and waiting, which count as done on a device that is lost or has shut down with the process.
#[inline]
pub fn unless_gone(result: Result) -> Result {
    match result {
        Err(Error { code: ZE_RESULT_ERROR_DEVICE_LOST | ZE_RESULT_ERROR_UNINITIALIZED, .. }) => Ok(()),
        result => result,
    }
}

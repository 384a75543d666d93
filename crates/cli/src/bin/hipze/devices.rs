//! Asks Level Zero, and then hipze's own runtime, which devices there are.

use std::ffi::{c_char, c_int};
use std::ptr::null_mut;

use anyhow::{Context, Result, ensure};
use hipze_system::install;
use level_zero_sys::*;

pub struct Driver {
    pub api_version: ze_api_version_t,
    pub properties: ze_driver_properties_t,
    pub devices: Vec<Device>,
}

pub struct Device {
    pub properties: ze_device_properties_t,
    pub memory_bytes: u64,
    pub has_fp64: bool,
    pub has_host_atomics: bool,
    pub has_warps: bool,
}

fn enumerate<T: Clone + Default>(query: impl Fn(*mut u32, *mut T) -> ze_result_t) -> Vec<T> {
    let mut count = 0;
    query(&mut count, null_mut());
    let mut items = vec![T::default(); count as usize];
    if query(&mut count, items.as_mut_ptr()) == ZE_RESULT_SUCCESS { items } else { Vec::new() }
}

/// The drivers of the system's loader, which may be none.
pub fn system_drivers() -> Result<Vec<Driver>> {
    // SAFETY: the library of this name is the Level Zero loader.
    let api = unsafe { Api::from_loader(LOADER_SONAME) }?;
    // Without a driver, loader 1.20 crashes in the second call of `zeInitDrivers`, which would be the runtime's.
    // SAFETY: the call takes no handle.
    let has_driver = unsafe { api.zeInit(Default::default()) } == ZE_RESULT_SUCCESS;
    Ok(if has_driver { drivers(&api) } else { Vec::new() })
}

pub fn bundled_drivers() -> Result<Vec<Driver>> {
    // SAFETY: the file is the driver that was installed with this program.
    Ok(drivers(&unsafe { Api::from_driver(install::private_dir()?.join("libze_hipze.so")) }?))
}

fn drivers(api: &Api) -> Vec<Driver> {
    // SAFETY: each handle comes from `api`, and each query writes only to the places given.
    unsafe {
        let device = |handle| {
            let (mut properties, mut module, mut access, mut compute) = Default::default();
            api.zeDeviceGetProperties(handle, &mut properties);
            api.zeDeviceGetModuleProperties(handle, &mut module);
            api.zeDeviceGetMemoryAccessProperties(handle, &mut access);
            api.zeDeviceGetComputeProperties(handle, &mut compute);
            let memories = enumerate(|count, items| api.zeDeviceGetMemoryProperties(handle, count, items));
            Device {
                properties,
                memory_bytes: memories.iter().map(|memory| memory.totalSize).sum(),
                has_fp64: module.flags.contains(ZE_DEVICE_MODULE_FLAG_FP64),
                has_host_atomics: access.hostAllocCapabilities.contains(ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC),
                has_warps: compute.subGroupSizes.contains(&32),
            }
        };
        let driver = |handle| {
            let (mut api_version, mut properties) = Default::default();
            api.zeDriverGetApiVersion(handle, &mut api_version);
            api.zeDriverGetProperties(handle, &mut properties);
            let devices = enumerate(|count, items| api.zeDeviceGet(handle, count, items));
            Driver { api_version, properties, devices: devices.into_iter().map(device).collect() }
        };
        api.start_drivers().into_iter().map(driver).collect()
    }
}

/// hipze's own runtime, which is never unloaded.
pub fn runtime() -> Result<&'static libloading::Library> {
    let path = install::prefix()?.join("lib/libamdhip64.so");
    // SAFETY: the library is the one that was installed with this program.
    Ok(Box::leak(Box::new(unsafe { libloading::Library::new(&path) }.context("cannot load the runtime")?)))
}

/// The names of the devices that a HIP program gets in this environment, in its order.
pub fn hip_devices() -> Result<Vec<String>> {
    const NO_DEVICE: c_int = 100;
    let library = runtime()?;
    // SAFETY: these are the two functions' types.
    unsafe {
        let count_devices = library.get::<unsafe extern "C" fn(*mut c_int) -> c_int>(b"hipGetDeviceCount")?;
        let get_name = library.get::<unsafe extern "C" fn(*mut c_char, c_int, c_int) -> c_int>(b"hipDeviceGetName")?;
        let mut count = 0;
        let status = count_devices(&mut count);
        ensure!(matches!(status, 0 | NO_DEVICE), "hipGetDeviceCount gave error {status}");
        let name = |device| {
            let mut name = [0; 256];
            get_name(name.as_mut_ptr(), name.len() as c_int, device);
            name_text(&name)
        };
        Ok((0..count).map(name).collect())
    }
}

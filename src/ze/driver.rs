//! Finding drivers: those of the system's loader, then the bundled one.

use std::ffi::CStr;
use std::ptr::null_mut;

use level_zero_sys::*;

use super::{Device, Handle, call, enumerate, translate};
use crate::error::{Error, Result};

const BUNDLED_DRIVER: &str = "libze_hipze.so";

pub struct Driver {
    api: Api,
    pub handle: Handle<_ze_driver_handle_t>,
    pub(super) functions: Extensions,
    extensions: Vec<String>,
    version: ze_api_version_t,
    uuid: [u8; 16],
    checks_accesses: bool,
    /// Otherwise its lists may share an engine, and its calls may wait for more than they name.
    pub has_independent_lists: bool,
}

impl Driver {
    /// Every driver that starts, each once. The second list says why a source had none.
    pub fn discover() -> (Vec<&'static Self>, Vec<String>) {
        let (mut drivers, mut failures) = (Vec::<&'static Self>::new(), Vec::new());
        let mut add = |source: &str, api: std::result::Result<Api, String>| {
            let found = api.and_then(|api| Self::all_of(api).ok_or_else(|| "it found no device".to_owned()));
            let mut found = found.inspect_err(|why| failures.push(format!("{source}: {why}"))).unwrap_or_default();
            // The loader may have been told to load the bundled driver too. Then its copy is the one to use. Within one
            // source a UUID says nothing: Intel's driver gives the same to its handle for each family of GPUs.
            found.retain(|driver| !drivers.iter().any(|known| known.uuid == driver.uuid));
            drivers.extend(found.into_iter().map(|driver| &*Box::leak(Box::new(driver))));
        };
        // SAFETY: the library of this name is the Level Zero loader.
        add("the Level Zero loader", unsafe { Api::from_loader(LOADER_SONAME) }.map_err(|error| error.to_string()));
        let directory = hipze_system::install::private_dir().map_err(|error| error.to_string());
        // SAFETY: the file is the driver that was installed with this library.
        let open = |path| unsafe { Api::from_driver(path) }.map_err(|error| error.to_string());
        add("the bundled driver", directory.and_then(|directory| open(directory.join(BUNDLED_DRIVER))));
        (drivers, failures)
    }

    fn all_of(api: Api) -> Option<Vec<Self>> {
        let drivers: Vec<_> =
            api.start_drivers().into_iter().filter_map(|handle| Self::new(api, handle).ok()).collect();
        (!drivers.is_empty()).then_some(drivers)
    }

    fn new(api: Api, handle: ze_driver_handle_t) -> Result<Self> {
        // SAFETY: `api` gave the handle, and each query writes only to the places given.
        unsafe {
            let functions = Extensions::load(&api, handle);
            let mut driver = Self {
                api,
                handle: Handle(handle),
                functions,
                extensions: Vec::new(),
                version: 0,
                uuid: [0; 16],
                checks_accesses: false,
                has_independent_lists: false,
            };
            let (mut version, mut properties) = (0, ze_driver_properties_t::default());
            call!(driver, zeDriverGetApiVersion(handle, &mut version))?;
            call!(driver, zeDriverGetProperties(handle, &mut properties))?;
            let extensions = enumerate(Default::default(), |count, extensions| {
                call!(driver, zeDriverGetExtensionProperties(handle, count, extensions))
            })?;
            driver.extensions = extensions.iter().map(|extension| name_text(&extension.name)).collect();
            driver.checks_accesses = driver.has_extension(ZE_HIPZE_ACCESS_CHECKS_NAME);
            driver.has_independent_lists = driver.has_extension(ZE_HIPZE_INDEPENDENT_LISTS_NAME);
            // A loader that is older than the driver does not pass on its newer functions.
            let first_functions = [
                (6, api.zeCommandListHostSynchronize.is_some()),
                (9, api.zeCommandListImmediateAppendCommandListsExp.is_some()),
            ];
            let lacking = first_functions.into_iter().find(|(_, is_there)| !is_there);
            let version = lacking.map_or(version, |(minor, _)| version.min(ZE_MAKE_VERSION(1, minor - 1)));
            (driver.version, driver.uuid) = (version, properties.uuid.id);
            Ok(driver)
        }
    }

    /// The GPUs and CPUs of this driver.
    pub fn devices(&'static self) -> Vec<Device> {
        self.device_handles().into_iter().filter_map(|handle| Device::describe(self, handle)).collect()
    }

    pub(super) fn device_handles(&self) -> Vec<ze_device_handle_t> {
        // SAFETY: the driver is valid, and the query writes only to the places given.
        let query = |count, handles| unsafe { call!(self, zeDeviceGet(self.handle.0, count, handles)) };
        enumerate(null_mut(), query).unwrap_or_default()
    }

    /// Whether lists heed the in-order flag, which older drivers accept and ignore. Intel's went on reporting 1.6 long
    /// after it had the flag, but counter-based events need such lists, so their extension tells.
    pub(super) fn has_in_order_lists(&self) -> bool {
        self.is_at_least(7)
            || self.has_extension(ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME)
                && self.api.zeCommandListHostSynchronize.is_some()
    }

    /// Whether a kernel's indirect-access flags are enough for it to reach all memory.
    pub(super) fn has_resident_memory(&self) -> bool {
        self.has_extension(ZE_HIPZE_RESIDENT_MEMORY_NAME)
    }

    /// Whether the driver offers API version `1.minor`.
    pub fn is_at_least(&self, minor: u32) -> bool {
        self.version >= ZE_MAKE_VERSION(1, minor)
    }

    /// Whether memory that another process opens has its own size there.
    pub fn has_exact_ipc(&self) -> bool {
        self.has_extension(ZE_HIPZE_EXACT_IPC_NAME)
    }

    /// Whether it lacks something that the kernel convention relies on.
    pub fn needs_adapted_kernels(&self) -> bool {
        !(self.has_resident_memory() && self.has_extension(ZE_HIPZE_KERNEL_MODEL_NAME))
    }

    pub fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.iter().any(|extension| extension.as_bytes() == name.to_bytes())
    }

    /// Whether the driver must see each allocation as the program does, and each source line.
    pub fn checks_accesses(&self) -> bool {
        self.checks_accesses
    }

    pub fn can_register_memory(&self) -> bool {
        self.has_extension(ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME) || self.can_import_memory()
    }

    pub(super) fn can_import_memory(&self) -> bool {
        self.functions.zexDriverImportExternalPointer.is_some()
            && self.functions.zexDriverReleaseImportedPointer.is_some()
    }

    /// The address of a core or extension function that takes this driver's handles.
    pub fn function(&self, name: &CStr) -> Option<usize> {
        self.api.address(name.to_str().ok()?).or_else(|| {
            let mut address = null_mut();
            // SAFETY: the driver is valid, and the name is terminated.
            let result =
                unsafe { self.api.zeDriverGetExtensionFunctionAddress(self.handle.0, name.as_ptr(), &mut address) };
            (result == ZE_RESULT_SUCCESS && !address.is_null()).then_some(address as usize)
        })
    }

    #[inline]
    pub(super) fn api(&self) -> &Api {
        &self.api
    }

    pub(super) fn error(&self, function: &str, result: ze_result_t) -> Error {
        translate(function, result)
    }
}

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
}

impl Driver {
    /// Every driver that starts, each once. The second list tells why a source gave none.
    pub fn discover() -> (Vec<&'static Self>, Vec<String>) {
        let (mut drivers, mut obstacles) = (Vec::<&'static Self>::new(), Vec::new());
        let mut add = |source: &str, api: std::result::Result<Api, String>| {
            let found = api.and_then(|api| Self::all_of(api).ok_or_else(|| "it found no device".to_owned()));
            for driver in found.unwrap_or_else(|why| {
                obstacles.push(format!("{source}: {why}"));
                Vec::new()
            }) {
                // The loader may have been told to load the bundled driver too. Then its copy is the one to use.
                if !drivers.iter().any(|known| known.uuid == driver.uuid) {
                    drivers.push(Box::leak(Box::new(driver)));
                }
            }
        };
        // SAFETY: the library of this name is the Level Zero loader.
        add("the Level Zero loader", unsafe { Api::from_loader(LOADER_SONAME) }.map_err(|error| error.to_string()));
        let directory = hipze_code_object::install::private_dir().map_err(|error| error.to_string());
        // SAFETY: the file is the driver that was installed with this library.
        let open = |path| unsafe { Api::from_driver(path) }.map_err(|error| error.to_string());
        add("the bundled driver", directory.and_then(|directory| open(directory.join(BUNDLED_DRIVER))));
        (drivers, obstacles)
    }

    fn all_of(api: Api) -> Option<Vec<Self>> {
        // SAFETY: these calls take no handle, and write only to the places given.
        let handles = unsafe {
            (api.zeInit(0) == ZE_RESULT_SUCCESS).then_some(())?;
            enumerate(null_mut(), |count, handles| match api.zeDriverGet(count, handles) {
                ZE_RESULT_SUCCESS => Ok(()),
                failure => Err(translate("zeDriverGet", failure)),
            })
        };
        Some(handles.ok()?.into_iter().filter_map(|handle| Self::new(api, handle).ok()).collect())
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
            };
            let (mut version, mut properties) = (0, ze_driver_properties_t::default());
            call!(driver, zeDriverGetApiVersion(handle, &mut version))?;
            call!(driver, zeDriverGetProperties(handle, &mut properties))?;
            let extensions = enumerate(Default::default(), |count, extensions| {
                call!(driver, zeDriverGetExtensionProperties(handle, count, extensions))
            })?;
            driver.extensions = extensions.iter().map(|extension| name_text(&extension.name)).collect();
            driver.checks_accesses = driver.has_extension(ZE_HIPZE_ACCESS_CHECKS_NAME);
            // A loader that is older than the driver does not pass on its newer functions.
            let firsts = [
                (6, api.zeCommandListHostSynchronize.is_some()),
                (9, api.zeCommandListImmediateAppendCommandListsExp.is_some()),
            ];
            let lacking = firsts.into_iter().find(|(_, is_there)| !is_there);
            let version = lacking.map_or(version, |(minor, _)| version.min(ZE_MAKE_VERSION(1, minor - 1)));
            (driver.version, driver.uuid) = (version, properties.uuid.id);
            Ok(driver)
        }
    }

    /// The GPUs and CPUs of this driver.
    pub fn devices(&'static self) -> Vec<Device> {
        // SAFETY: the driver is valid, and the query writes only to the places given.
        let query = |count, handles| unsafe { call!(self, zeDeviceGet(self.handle.0, count, handles)) };
        let handles = enumerate(null_mut(), query).unwrap_or_default();
        handles.into_iter().filter_map(|handle| Device::describe(self, handle)).collect()
    }

    /// Whether the driver offers API version `1.minor`.
    pub fn is_at_least(&self, minor: u32) -> bool {
        self.version >= ZE_MAKE_VERSION(1, minor)
    }

    pub fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.iter().any(|extension| extension.as_bytes() == name.to_bytes())
    }

    /// Whether the driver must see each allocation as the program does, and each source line.
    pub fn checks_accesses(&self) -> bool {
        self.checks_accesses
    }

    pub fn can_register_memory(&self) -> bool {
        let Extensions { zexDriverImportExternalPointer: import, zexDriverReleaseImportedPointer: release, .. } =
            &self.functions;
        self.has_extension(ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME) || import.is_some() && release.is_some()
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

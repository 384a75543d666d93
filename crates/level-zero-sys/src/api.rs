//! The table of core functions, and the two ways to load it.

use std::ffi::{OsStr, c_char, c_void};
use std::ptr::null_mut;

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};

use crate::*;

pub type LoadError = libloading::Error;

/// The system's loader.
pub const LOADER_SONAME: &str = "libze_loader.so.1";

/// Table getters are told no size, so they get more room than any table needs.
const TABLE_SLOTS: usize = 256;

macro_rules! declare_api {
    ($([$table:ident $slot:literal since $minor:literal] $name:ident($($parameter:ident: $type:ty),*);)*) => {
        function_table! {
            /// The core functions. The library behind them is never unloaded.
            ///
            /// A loader exports each function that it knows, whatever its drivers offer: check the driver's API
            /// version too before relying on one.
            Api;
            $($name($($parameter: $type),*);)*
        }

        impl Api {
            /// Each function's name, table, slot, and the minor version that added it.
            pub const SLOTS: &[(&str, &str, usize, u32)] = &[$((stringify!($name), stringify!($table), $slot, $minor)),*];
        }
    };
}
crate::for_each_function!(declare_api);

impl Api {
    /// Takes the functions from a loader, usually [`LOADER_SONAME`].
    ///
    /// # Safety
    /// `name` must be a Level Zero loader, if it exists. Its initialisers run.
    pub unsafe fn from_loader(name: impl AsRef<OsStr>) -> Result<Self, LoadError> {
        // SAFETY: the caller's contract; a loader exports each function under its own name.
        unsafe {
            let library = open(name.as_ref(), "zeInit")?;
            Ok(Self::from_addresses(|name| library.get::<*mut c_void>(name.as_bytes()).map_or(null_mut(), |f| *f)))
        }
    }

    /// Takes the functions straight from one driver's tables, with no loader between.
    ///
    /// # Safety
    /// `path` must be a Level Zero driver, if it exists. Its initialisers run.
    pub unsafe fn from_driver(path: impl AsRef<OsStr>) -> Result<Self, LoadError> {
        type Getter = unsafe extern "C" fn(ze_api_version_t, *mut *mut c_void) -> ze_result_t;
        // SAFETY: the caller's contract.
        let library = unsafe { open(path.as_ref(), "zeGetGlobalProcAddrTable")? };
        let mut addresses = Vec::with_capacity(Self::SLOTS.len());
        for functions in Self::SLOTS.chunk_by(|a, b| a.1 == b.1) {
            let mut table = [null_mut(); TABLE_SLOTS];
            // SAFETY: this is the type of every table getter, and `table` is larger than what it writes.
            unsafe {
                let getter = library.get::<Getter>(format!("zeGet{}ProcAddrTable", functions[0].1).as_bytes());
                if getter.is_ok_and(|getter| getter(ZE_API_VERSION_CURRENT, table.as_mut_ptr()) != ZE_RESULT_SUCCESS) {
                    table.fill(null_mut());
                }
            }
            addresses.extend(functions.iter().map(|function| table[function.2]));
        }
        let mut addresses = addresses.into_iter();
        // SAFETY: names are asked for in the order of `SLOTS`, and each slot holds the function declared for it.
        Ok(unsafe { Self::from_addresses(|_| addresses.next().unwrap_or(null_mut())) })
    }

    /// The drivers of every type that start, which may be none. A process may use either `zeInitDrivers` or
    /// `zeDriverGet`, so this takes the newer where that finds a driver, as other libraries do.
    pub fn start_drivers(&self) -> Vec<ze_driver_handle_t> {
        let flags = ze_init_driver_type_flags_t::from_bits_retain(u32::MAX);
        let (mut every_type, mut count) = (ze_init_driver_type_desc_t { flags, ..Default::default() }, 0);
        // SAFETY: these calls take no handle, and the array has room for `count` of them.
        unsafe {
            let is_new = self.zeInitDrivers(&mut count, null_mut(), &mut every_type) == ZE_RESULT_SUCCESS && count != 0;
            if !is_new {
                count = 0;
                if self.zeInit(ze_init_flags_t::empty()) != ZE_RESULT_SUCCESS
                    || self.zeDriverGet(&mut count, null_mut()) != ZE_RESULT_SUCCESS
                {
                    return Vec::new();
                }
            }
            let mut handles = vec![null_mut(); count as usize];
            let result = match is_new {
                true => self.zeInitDrivers(&mut count, handles.as_mut_ptr(), &mut every_type),
                false => self.zeDriverGet(&mut count, handles.as_mut_ptr()),
            };
            handles.truncate(if result == ZE_RESULT_SUCCESS { count as usize } else { 0 });
            handles
        }
    }
}

/// Opens a library for good, and checks that it exports `symbol`.
unsafe fn open(name: &OsStr, symbol: &str) -> Result<std::mem::ManuallyDrop<Library>, LoadError> {
    // SAFETY: the caller accepts that the library's initialisers run. The symbol is not used.
    unsafe {
        let library = Library::open(Some(name), RTLD_LAZY | RTLD_LOCAL)?;
        library.get::<*mut c_void>(symbol.as_bytes())?;
        Ok(std::mem::ManuallyDrop::new(library))
    }
}

//! Finding functions by name: `hipGetProcAddress`, and hipRTC, which AMD's `libamdhip64` exports too.

use std::ffi::{CStr, CString, c_char};
use std::os::unix::ffi::OsStringExt;
use std::sync::LazyLock;

use super::prelude::*;

/// A function of one of the prefix's libraries, which stays loaded.
fn find(library: &str, name: &CStr) -> Result<Option<usize>> {
    let path = hipze_system::install::prefix()
        .map_err(|error| Error::OperatingSystem.because(error))?
        .join("lib")
        .join(library);
    let c_path = CString::new(path.clone().into_os_string().into_vec()).map_err(|_| Error::OperatingSystem)?;
    // SAFETY: both names are terminated, and the library is ours.
    let address = unsafe {
        let library = crate::soname::ignoring(|| libc::dlopen(c_path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL));
        if library.is_null() {
            return Err(Error::SharedObjectInitFailed.because(format_args!("cannot load {}", path.display())));
        }
        libc::dlsym(library, name.as_ptr())
    };
    Ok((!address.is_null()).then_some(address as usize))
}

/// `version` is 100 times the major version plus the minor, and picks the ABI.
#[apply(entry_with_spt)]
fn hipGetProcAddress(name: Text, function: Out<usize>, version: i32, flags: u64, status: Out<u32>) -> Result {
    let name = name.string()?;
    valid(!function.is_null() && !name.is_empty() && flags <= hipEnablePerThreadDefaultStream.into())?;
    let is_per_thread = match flags as u32 {
        hipEnableLegacyStream => false,
        hipEnablePerThreadDefaultStream => true,
        _ => crate::thread::with(|thread| thread.null_is_per_thread.get()),
    };
    let major = if version >= 10_000_000 { version / 10_000_000 } else { version / 100 }.clamp(5, 7);
    let suffix = match name.as_str() {
        "hipGetDeviceProperties" | "hipChooseDevice" if major >= 6 => "R0600",
        _ if is_per_thread => "_spt",
        _ => "",
    };
    let mut found = None;
    for name in [format!("{name}{suffix}"), name].into_iter().filter(|name| name.starts_with("hip")) {
        found = found.or(find(&format!("libamdhip64.so.{major}"), &CString::new(name).unwrap_or_default())?);
    }
    function.set(found.unwrap_or(0))?;
    status.set_optional(if found.is_some() {
        HIP_GET_PROC_ADDRESS_SUCCESS
    } else {
        HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND
    });
    valid(found.is_some())
}

/// A name that is not found is reported through `status` alone.
fn entry_point(name: Text, function: Out<usize>, version: i32, flags: u64, status: Out<u32>) -> Result {
    valid(!name.get()?.is_empty() && flags <= hipEnablePerThreadDefaultStream.into())?;
    function.require()?;
    hipGetProcAddress(name, function, version, flags, status)
        .or_else(|error| ensure(error == Error::InvalidValue, error))
}

#[apply(entry_with_spt)]
fn hipGetDriverEntryPoint(name: Text, function: Out<usize>, flags: u64, status: Out<u32>) -> Result {
    entry_point(name, function, 600, flags, status)
}

#[apply(entry_with_spt)]
fn v7_hipGetDriverEntryPoint(name: Text, function: Out<usize>, flags: u64, status: Out<u32>) -> Result {
    entry_point(name, function, 700, flags, status)
}

/// The function that AMD's profilers know by this number.
#[apply(plain_entry)]
fn hipApiName(id: u32) -> *const c_char {
    static NAMES: LazyLock<Vec<CString>> =
        LazyLock::new(|| include_str!("profiler_ids.txt").split_whitespace().flat_map(CString::new).collect());
    NAMES.get(id as usize).filter(|name| name.as_bytes() != b"-").map_or(c"unknown".as_ptr(), |name| name.as_ptr())
}

/// No function of hipRTC has more than eight parameters, and all are integers or pointers. So one signature passes
/// any of them on: the callee ignores what it does not take.
type Forwarded = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize, usize, usize) -> usize;

/// # Safety
/// The arguments start with those that the function takes.
pub unsafe fn call_hiprtc(name: &CStr, [a, b, c, d, e, f, g, h]: [usize; 8]) -> Result<usize> {
    let function = find("libhiprtc.so.6", name)?.ok_or(Error::SharedObjectSymbolNotFound)?;
    // SAFETY: the caller's contract.
    Ok(unsafe { std::mem::transmute::<usize, Forwarded>(function)(a, b, c, d, e, f, g, h) })
}

const HIPRTC_ERROR_INTERNAL_ERROR: usize = 11;

macro_rules! forward_to_hiprtc {
    ($($($name:ident)* => $fallback:expr;)*) => {$($(plain_entry! {
        fn $name(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize, h: usize) -> usize {
            let name = CString::new(stringify!($name)).unwrap_or_default();
            // SAFETY: the function is hipRTC's of the same name, and gets the caller's arguments.
            unsafe { call_hiprtc(&name, [a, b, c, d, e, f, g, h]) }.unwrap_or($fallback)
        }
    })*)*};
}

forward_to_hiprtc! {
    hiprtcAddNameExpression hiprtcCompileProgram hiprtcCreateProgram hiprtcDestroyProgram hiprtcGetBitcode
    hiprtcGetBitcodeSize hiprtcGetCode hiprtcGetCodeSize hiprtcGetLoweredName hiprtcGetProgramLog
    hiprtcGetProgramLogSize hiprtcLinkAddData hiprtcLinkAddFile hiprtcLinkComplete hiprtcLinkCreate hiprtcLinkDestroy
    hiprtcVersion => HIPRTC_ERROR_INTERNAL_ERROR;
    __hipGetPCH => 0;
    hiprtcGetErrorString => c"libhiprtc is missing".as_ptr() as usize;
}

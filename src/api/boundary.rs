//! What every entry point shares: panics, the last error, and the pointers that C passes.
//!
//! Only C code can make the pointer types, and it promises that each is null or valid for the call.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::logging::LoggedCall;
use crate::error::{Error, Result, code, valid, warn_user};
use crate::sync::Mutex;
use crate::{lifecycle, thread};

/// Teardown at exit has done what these ask for, so the late destructors that call them succeed.
const NO_OPS_AFTER_EXIT: &[&str] = &[
    "hipArrayDestroy",
    "hipCtxDestroy",
    "hipDestroySurfaceObject",
    "hipDestroyTextureObject",
    "hipDeviceReset",
    "hipDeviceSynchronize",
    "hipEventDestroy",
    "hipEventSynchronize",
    "hipFree",
    "hipFreeArray",
    "hipFreeAsync",
    "hipFreeHost",
    "hipFreeMipmappedArray",
    "hipGraphDestroy",
    "hipGraphExecDestroy",
    "hipHostFree",
    "hipHostUnregister",
    "hipIpcCloseMemHandle",
    "hipLibraryUnload",
    "hipMemAddressFree",
    "hipMemPoolDestroy",
    "hipMemRelease",
    "hipMemUnmap",
    "hipMipmappedArrayDestroy",
    "hipModuleUnload",
    "hipStreamDestroy",
    "hipStreamSynchronize",
    "hipTexObjectDestroy",
];
/// These need no driver. Destructors use them to pick the device of what they release.
const SAFE_AFTER_EXIT: &[&str] = &["hipGetDevice", "hipGetDeviceCount", "hipSetDevice"];

#[inline]
pub fn call(name: &'static str, logged: Option<Box<LoggedCall>>, body: impl FnOnce() -> Result) -> i32 {
    // The panic hook has printed the cause.
    let result = match lifecycle::check() {
        Err(Error::Deinitialized) if NO_OPS_AFTER_EXIT.contains(&name.trim_end_matches("_spt")) => Ok(()),
        Err(Error::Deinitialized) if !SAFE_AFTER_EXIT.contains(&name) => Err(refuse_after_exit(name)),
        Err(Error::NotInitialized) => Err(refuse_after_fork(name)),
        _ => catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Error::Unknown)),
    };
    if result.is_err() || logged.is_some() {
        return report(logged, result);
    }
    thread::with(|thread| thread.last_result.set(0));
    0
}

#[inline]
pub fn call_per_thread(name: &'static str, logged: Option<Box<LoggedCall>>, body: impl FnOnce() -> Result) -> i32 {
    let outer = thread::with(|thread| thread.null_is_per_thread.replace(true));
    let code = call(name, logged, body);
    thread::with(|thread| thread.null_is_per_thread.set(outer));
    code
}

/// AMD's runtime still works in such a destructor, so the program may ignore the error. This warns once.
#[cold]
fn refuse_after_exit(name: &str) -> Error {
    static WARNED: Once = Once::new();
    WARNED.call_once(|| {
        warn_user(format_args!(
            "{name} was called at exit, after the devices were closed; an object that needs them in its destructor \
             must be constructed after the first HIP call"
        ));
    });
    Error::Deinitialized
}

/// Another thread may have held any lock at the fork, that of stderr too. Destructors get the error without a line.
#[cold]
fn refuse_after_fork(name: &str) -> Error {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    const LINE: &str = "hipze: this process was forked after HIP, HSA or ROCm SMI had started, so it cannot use HIP; \
                        fork before the first call of those, or start a new program\n";
    if !NO_OPS_AFTER_EXIT.contains(&name.trim_end_matches("_spt")) && !HAS_WARNED.swap(true, Relaxed) {
        // SAFETY: the text has this length.
        unsafe { libc::write(libc::STDERR_FILENO, LINE.as_ptr().cast(), LINE.len()) };
    }
    Error::NotInitialized
}

#[cold]
fn report(logged: Option<Box<LoggedCall>>, result: Result) -> i32 {
    let code = code(result);
    thread::with(|thread| match result {
        // "Not ready" is an answer, not a failure.
        Ok(()) | Err(Error::NotReady) => thread.last_result.set(0),
        Err(_) => {
            thread.last_result.set(code);
            thread.last_failure.set(code);
        }
    });
    if let Some(logged) = logged {
        logged.end(result);
    }
    code
}

/// Stands for each function of HIP that the runtime does not offer.
///
/// # Safety
/// `name` is a terminated string that lives as long as the process.
#[unsafe(export_name = "hipze_refuse")]
pub unsafe extern "C" fn refuse(name: *const c_char) -> usize {
    static WARNED: Mutex<BTreeSet<&str>> = Mutex::leaf(BTreeSet::new());
    // SAFETY: the caller's contract.
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap_or_default();
    let code = call(name, log_call!(name,), || {
        if WARNED.lock().insert(name) {
            warn_user(format_args!("{name} is not supported"));
        }
        Err(Error::NotSupported)
    });
    // A few of the profiler's functions return something else than an error.
    match name {
        "hipGetCmdName" => c"unknown".as_ptr() as usize,
        "hipEnableActivityCallback" => 0,
        _ => code as usize,
    }
}

/// An output parameter.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// A value that the caller passes by address.
#[repr(transparent)]
pub struct In<T>(*const T);

/// A terminated string.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(*const c_char);

impl<T> Clone for Out<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Out<T> {}

impl<T> Clone for In<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for In<T> {}

impl<T: Copy> Out<T> {
    pub const NULL: Self = Self(std::ptr::null_mut());

    /// What follows the value in the caller's structure.
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }

    pub fn input(self) -> In<T> {
        In(self.0)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Fails if it is null. Call this before creating an object, so that the object cannot leak.
    pub fn require(self) -> Result {
        valid(!self.is_null())
    }

    #[inline]
    pub fn set(self, value: T) -> Result {
        self.set_all(&[value])
    }

    /// For a result that the caller may skip by passing null.
    pub fn set_optional(self, value: T) {
        let _ = self.set(value);
    }

    /// The caller has room for these.
    #[inline]
    pub fn set_all(self, values: &[T]) -> Result {
        self.require()?;
        // SAFETY: the pointer is not null, so C vouches for it. Bytes need no alignment.
        unsafe { self.0.cast::<u8>().copy_from(values.as_ptr().cast(), size_of_val(values)) };
        Ok(())
    }

    /// Reads a parameter that is both input and output.
    pub fn get(self) -> Result<T> {
        In(self.0).get()
    }

    /// For a `void*` whose type depends on another argument.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }
}

impl Out<u8> {
    /// Writes as much of the text as fits in `capacity` bytes with its terminator, and returns whether all did.
    pub fn set_text(self, text: &str, capacity: usize) -> Result<bool> {
        valid(capacity != 0)?;
        let length = text.len().min(capacity - 1);
        self.set_all(&[&text.as_bytes()[..length], &[0]].concat()).map(|()| length == text.len())
    }
}

impl<T: Copy> In<T> {
    pub const NULL: Self = Self(std::ptr::null());

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn get(self) -> Result<T> {
        self.at(0)
    }

    /// The caller's array is longer than `index`.
    pub fn at(self, index: usize) -> Result<T> {
        valid(!self.is_null())?;
        // SAFETY: the pointer is not null, so C vouches for it.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }

    /// The caller's array has this many. It may be null if that is 0.
    pub fn slice(&self, count: usize) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        valid(!self.is_null() && self.0.is_aligned() && count <= isize::MAX as usize / size_of::<T>().max(1))?;
        // SAFETY: the pointer is not null, so C vouches for it.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }

    /// For a pointer that C passed inside a structure or an array.
    ///
    /// # Safety
    /// `address` is 0, or C vouches for it as for an argument of this type.
    pub unsafe fn from_field(address: usize) -> Self {
        Self(address as *const T)
    }

    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }

    pub fn pointer(self) -> *const T {
        self.0
    }
}

impl Text {
    pub fn get(&self) -> Result<&CStr> {
        valid(!self.0.is_null())?;
        // SAFETY: the pointer is not null, so C vouches for it.
        Ok(unsafe { CStr::from_ptr(self.0) })
    }

    pub fn string(self) -> Result<String> {
        Ok(self.get()?.to_string_lossy().into_owned())
    }
}

/// AMD's runtime gives one fault different codes in different calls.
pub trait Remap {
    fn remap(self, from: Error, to: Error) -> Self;
}

impl<T> Remap for Result<T> {
    #[inline]
    fn remap(self, from: Error, to: Error) -> Self {
        self.map_err(|error| if error == from { to } else { error })
    }
}

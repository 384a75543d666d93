//! The last error, and the names of errors.

use std::ffi::{CStr, c_char};

use super::prelude::*;
use crate::thread;

fn describe(code: i32, success: &'static CStr, of_error: fn(Error) -> &'static CStr) -> Option<&'static CStr> {
    if code == 0 { Some(success) } else { Error::from_code(code).map(of_error) }
}

#[apply(plain_entry)]
fn hipGetLastError() -> i32 {
    thread::with(|thread| {
        thread.last_failure.set(0);
        thread.last_result.take()
    })
}

#[apply(plain_entry)]
fn v7_hipGetLastError() -> i32 {
    thread::with(|thread| {
        thread.last_result.set(0);
        thread.last_failure.take()
    })
}

#[apply(plain_entry)]
fn hipExtGetLastError() -> i32 {
    thread::with(|thread| thread.last_result.take())
}

#[apply(plain_entry)]
fn hipPeekAtLastError() -> i32 {
    thread::with(|thread| thread.last_result.get())
}

#[apply(plain_entry)]
fn v7_hipPeekAtLastError() -> i32 {
    thread::with(|thread| thread.last_failure.get())
}

#[apply(plain_entry)]
fn hipGetErrorName(code: i32) -> *const c_char {
    describe(code, c"hipSuccess", Error::name).unwrap_or(Error::Unknown.name()).as_ptr()
}

#[apply(plain_entry)]
fn hipGetErrorString(code: i32) -> *const c_char {
    describe(code, c"no error", Error::text).unwrap_or(Error::Unknown.text()).as_ptr()
}

#[apply(entry)]
fn hipDrvGetErrorName(code: i32, name: Out<*const c_char>) -> Result {
    name.set(hipGetErrorName(code))?;
    valid(code == 0 || Error::from_code(code).is_some())
}

#[apply(entry)]
fn hipDrvGetErrorString(code: i32, text: Out<*const c_char>) -> Result {
    text.set(hipGetErrorString(code))?;
    valid(code == 0 || Error::from_code(code).is_some())
}

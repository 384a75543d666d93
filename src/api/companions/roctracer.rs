//! ROCtracer, for programs that only link it. Nothing can be traced through it.

use std::ffi::c_char;

use macro_rules_attribute::apply;

const NOT_IMPLEMENTED: i32 = -8;

refusal!("roctracer", NOT_IMPLEMENTED, "use `hipze run --trace`");

#[apply(plain_entry)]
fn roctracer_version_major() -> u32 {
    4
}

#[apply(plain_entry)]
fn roctracer_version_minor() -> u32 {
    1
}

#[apply(plain_entry)]
fn roctracer_error_string() -> *const c_char {
    c"hipze has no ROCtracer; use `hipze run --trace`".as_ptr()
}

/// These two tell a tracer that has attached itself when to record, and none can.
#[apply(plain_entry)]
fn roctracer_start() {}

#[apply(plain_entry)]
fn roctracer_stop() {}

/// These three return pointers, so they cannot give the status of a refusal. Null means that there is none.
#[apply(plain_entry)]
fn roctracer_default_pool() -> usize {
    0
}

#[apply(plain_entry)]
fn roctracer_default_pool_expl() -> usize {
    0
}

#[apply(plain_entry)]
fn roctracer_op_string() -> usize {
    0
}

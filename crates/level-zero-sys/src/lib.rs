//! The Level Zero calls that hipze uses, under their C names, loaded at run time.
//!
//! [`Api`] holds the core functions, from the system's loader or straight from one driver. [`Extensions`] holds what
//! core Level Zero lacks. Each structure's `Default` is all zeros but for the right `stype`.

#![allow(non_camel_case_types, non_snake_case)]

#[macro_use]
mod declare;
mod api;
mod constants;
pub mod extensions;
mod flags;
mod functions;
mod types;

pub use api::{Api, LOADER_SONAME, LoadError};
pub use constants::*;
pub use declare::Layout;
pub use extensions::*;
pub use flags::*;
pub use types::*;

/// The newest API version that these declarations cover.
pub const ZE_API_VERSION_CURRENT: ze_api_version_t = ZE_MAKE_VERSION(1, 17);

pub const fn ZE_MAKE_VERSION(major: u32, minor: u32) -> ze_api_version_t {
    major << 16 | minor
}

pub const fn ZE_MAJOR_VERSION(version: ze_api_version_t) -> u32 {
    version >> 16
}

pub const fn ZE_MINOR_VERSION(version: ze_api_version_t) -> u32 {
    version & 0xffff
}

/// The C name of a result, for messages.
pub fn result_name(result: ze_result_t) -> &'static str {
    let is_it = |(name, value): &&(&str, u32)| *value == result && name.starts_with("ZE_RESULT_");
    CONSTANTS.iter().find(is_it).map_or("an unknown ze_result_t", |(name, _)| name)
}

/// The text in a fixed-size name field.
pub fn name_text(name: &[std::ffi::c_char]) -> String {
    let bytes: Vec<u8> = name.iter().take_while(|&&byte| byte != 0).map(|&byte| byte as u8).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

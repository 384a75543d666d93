//! Opens the images that programs bring, with the compiler at hand for their `amdgcnspirv` code.

use std::ffi::c_void;

use hipze_code_object::{Architecture, CodeObject, Error};
use hipze_system::mappings;

use crate::{Result, compiler};

/// Opens an offload bundle, plain or compressed, or a bare module. Other bytes may follow it.
pub fn open(image: &[u8]) -> Result<CodeObject> {
    open_as(image, Architecture::requested())
}

/// The same, for a process that sees this architecture.
pub fn open_as(image: &[u8], preferred: Option<Architecture>) -> Result<CodeObject> {
    CodeObject::open(image, preferred, compiler::import)
}

/// Opens an image of unknown length, as `__hipRegisterFatBinary` and `hipModuleLoadData` get one. A damaged size or
/// offset gives an error, because reading stops where the process's readable memory does.
///
/// # Safety
/// The memory that the image claims must not be unmapped or written during the call.
pub unsafe fn open_at(image: *const c_void, preferred: Option<Architecture>) -> Result<CodeObject> {
    // SAFETY: the caller's contract.
    open_as(unsafe { readable(image) }?, preferred)
}

/// [`CodeObject::architecture`], for an image of unknown length.
///
/// # Safety
/// As for [`open_at`].
pub unsafe fn architecture_at(image: *const c_void) -> Option<Architecture> {
    // SAFETY: the caller's contract.
    CodeObject::architecture(unsafe { readable(image) }.ok()?)
}

/// The memory from `image` on, of which only what the image claims may be touched.
unsafe fn readable<'a>(image: *const c_void) -> Result<&'a [u8]> {
    match mappings::readable_bytes(image as usize) {
        0 => Err(Error::Damaged("its address is not readable".into()).into()),
        // SAFETY: the range is mapped for reading, and the caller keeps the image so.
        length => Ok(unsafe { std::slice::from_raw_parts(image.cast(), length) }),
    }
}

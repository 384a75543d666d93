//! The calls that clang puts in a program's constructors and destructors.

use super::prelude::*;
use crate::device::value_waits;
use crate::error::warn_user;
use crate::lifecycle;
use crate::module::{MODULES, registry};

/// These calls cannot fail as far as the program knows. Its first use of what is missing gives the error.
fn register<T>(action: impl FnOnce() -> Result<T>) -> Option<T> {
    // A `__managed__` variable starts the drivers before the program's first call, and the log is to show that.
    super::logging::is_enabled();
    lifecycle::check().and_then(|()| action()).ok()
}

#[apply(plain_entry)]
fn __hipRegisterFatBinary(wrapper: usize) -> usize {
    register(|| registry::add_fat_binary(wrapper)).unwrap_or(0)
}

#[apply(plain_entry)]
fn __hipUnregisterFatBinary(module: usize) {
    // A host function that calls `exit` cannot wait for its own stream.
    if crate::host_pool::is_pool_thread() {
        return;
    }
    register(|| {
        let module = MODULES.remove(module).ok_or(Error::InvalidHandle)?;
        // A library that was opened after the first HIP call gets here at exit before the runtime's own handler.
        if value_waits::outlast(&module.users()) { module.unload() } else { module.retire() }
    });
}

#[apply(plain_entry)]
fn __hipRegisterFunction(module: usize, host_address: usize, _device_address: usize, name: usize) {
    register(|| registry::add_symbol(module, host_address, name, true));
}

#[apply(plain_entry)]
fn __hipRegisterVar(module: usize, host_address: usize, _host_name: usize, name: usize) {
    register(|| registry::add_symbol(module, host_address, name, false));
}

#[apply(plain_entry)]
fn __hipRegisterTexture(module: usize, host_address: usize, host_name: usize, name: usize) {
    __hipRegisterVar(module, host_address, host_name, name);
}

#[apply(plain_entry)]
fn __hipRegisterSurface(module: usize, host_address: usize, host_name: usize, name: usize) {
    __hipRegisterVar(module, host_address, host_name, name);
}

#[apply(plain_entry)]
fn __hipRegisterManagedVar(module: usize, pointer: Out<usize>, initial: In<u8>, name: usize, size: usize) {
    let address = register(|| registry::add_managed(module, name, initial.slice(size)?));
    if address.is_none() {
        warn_user("a __managed__ variable got no managed memory, so only the host can use it");
    }
    pointer.set_optional(address.unwrap_or(initial.pointer() as usize));
}

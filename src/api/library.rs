//! Libraries. A module serves all devices already, so a library is a module, and its kernels are that one's functions.

use std::ffi::c_char;

use super::module;
use super::prelude::*;
use crate::memory;

#[apply(entry)]
fn hipLibraryLoadData(library: Out<usize>, image: In<u8>) -> Result {
    module::hipModuleLoadData(library, image)
}

#[apply(entry)]
fn hipLibraryLoadFromFile(library: Out<usize>, path: Text) -> Result {
    module::hipModuleLoad(library, path)
}

#[apply(entry)]
fn hipLibraryUnload(library: usize) -> Result {
    module::hipModuleUnload(library).remap(Error::NotFound, Error::InvalidHandle)
}

#[apply(entry)]
fn hipLibraryGetModule(result: Out<usize>, library: usize) -> Result {
    module::get(library).and_then(|_| result.set(library))
}

#[apply(entry)]
fn hipLibraryGetKernel(kernel: Out<usize>, library: usize, name: Text) -> Result {
    module::hipModuleGetFunction(kernel, library, name)
}

#[apply(entry)]
fn hipLibraryGetKernelCount(count: Out<u32>, library: usize) -> Result {
    module::hipModuleGetFunctionCount(count, library)
}

#[apply(entry)]
fn hipLibraryEnumerateKernels(kernels: Out<usize>, capacity: u32, library: usize) -> Result {
    let functions = module::get(library)?.functions()?;
    let handles = functions.iter().take(capacity as usize).map(|function| function.handle());
    kernels.set_all(&handles.collect::<Result<Vec<_>>>()?)
}

#[apply(entry)]
fn hipLibraryGetGlobal(address: Out<usize>, size: Out<usize>, library: usize, name: Text) -> Result {
    module::hipModuleGetGlobal(address, size, library, name)
}

#[apply(entry)]
fn hipLibraryGetManaged(address: Out<usize>, size: Out<usize>, library: usize, name: Text) -> Result {
    let found = module::get(library)?.variable(&Device::current()?.session()?, &name.string()?)?;
    ensure(found.and_then(|(at, _)| memory::find(at)).is_some_and(|it| it.kind.is_managed()), Error::NotFound)?;
    hipLibraryGetGlobal(address, size, library, name)
}

#[apply(entry)]
fn hipKernelGetFunction(function: Out<usize>, kernel: usize) -> Result {
    function.set(module::function(kernel)?.handle()?)
}

#[apply(entry)]
fn hipKernelGetLibrary(library: Out<usize>, kernel: usize) -> Result {
    library.set(module::function(kernel)?.module.handle().ok_or(Error::InvalidHandle)?)
}

#[apply(entry)]
fn hipKernelGetName(name: Out<*const c_char>, kernel: usize) -> Result {
    name.set(module::function(kernel)?.c_name())
}

#[apply(entry)]
fn hipKernelGetParamInfo(kernel: usize, index: usize, offset: Out<usize>, size: Out<usize>) -> Result {
    let function = module::function(kernel)?;
    let argument = function.kernel().arguments.get(index).ok_or(Error::InvalidValue)?;
    size.set_optional(argument.size as usize);
    offset.set(argument.offset as usize)
}

#[apply(entry)]
fn hipKernelGetAttribute(value: Out<i32>, attribute: u32, kernel: usize, ordinal: i32) -> Result {
    module::attribute(value, attribute, kernel, store::by_ordinal(ordinal)?)
}

/// The two attributes that can be set have the same numbers in both enumerations.
#[apply(entry)]
fn hipKernelSetAttribute(attribute: u32, value: i32, kernel: usize, ordinal: i32) -> Result {
    module::set_attribute(&module::function(kernel)?, attribute, value, store::by_ordinal(ordinal)?)
}

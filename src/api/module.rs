//! Modules, the attributes of kernels, and device variables.

use std::ffi::{OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use hipze_code_object::convention::WARP_SIZE;
use hipze_compiler_client::image;

use super::prelude::*;
use crate::module::{Function, MODULES, Module, Occupancy, architecture, open_code, registry};
use crate::ze;

pub fn get(module: usize) -> Result<Arc<Module>> {
    MODULES.get(module).filter(|module| !module.is_registered()).ok_or(Error::InvalidHandle)
}

/// The kernel behind a `hipFunction_t`.
pub fn function(handle: usize) -> Result<Function> {
    Function::find(handle).remap(Error::InvalidDeviceFunction, Error::InvalidHandle)
}

#[apply(entry)]
pub fn hipModuleLoad(module: Out<usize>, path: Text) -> Result {
    valid(!module.is_null() && !path.get()?.is_empty())?;
    Device::current()?;
    let image = std::fs::read(OsStr::from_bytes(path.get()?.to_bytes())).map_err(|_| Error::FileNotFound)?;
    module.set(Module::load(open_code(false, |preferred| image::open_as(&image, preferred))?)?)
}

#[apply(entry)]
pub fn hipModuleLoadData(module: Out<usize>, image: In<u8>) -> Result {
    valid(!module.is_null() && !image.is_null())?;
    Device::current()?;
    // SAFETY: the program leaves the image alone during the call.
    module
        .set(Module::load(open_code(false, |preferred| unsafe { image::open_at(image.pointer().cast(), preferred) })?)?)
}

/// For `hipze compile`: has the current device's driver build a kernel's SPIR-V for one row of whole warps, and so fill
/// its cache. Nothing is loaded or run. `max_threads` is the kernel's launch bound.
#[apply(entry)]
fn __hipzeCompileKernel(spirv: In<u8>, size: usize, name: Text, max_threads: u32) -> Result {
    let (session, spirv) = (Device::current()?.session()?, spirv.slice(size)?);
    let hardware = session.device.hardware;
    let kernel = ze::Kernel::new(&ze::Program::build(&session.context, hardware, spirv, &name.string()?)?)?;
    kernel
        .with_enough_registers(hardware, spirv, max_threads.min(hardware.max_block_threads))?
        .prepare([WARP_SIZE, 1, 1])
}

/// As on AMD, the options have no effect.
#[apply(entry)]
fn hipModuleLoadDataEx(module: Out<usize>, image: In<u8>, _count: u32, _options: usize, _values: usize) -> Result {
    hipModuleLoadData(module, image)
}

#[apply(entry)]
fn hipModuleLoadFatBinary(module: Out<usize>, image: In<u8>) -> Result {
    hipModuleLoadData(module, image)
}

#[apply(entry)]
pub fn hipModuleUnload(module: usize) -> Result {
    get(module)
        .remap(Error::InvalidHandle, if module == 0 { Error::InvalidHandle } else { Error::NotFound })?
        .unload()?;
    MODULES.remove(module).map(drop).ok_or(Error::NotFound)
}

#[apply(entry)]
pub fn hipModuleGetFunctionCount(count: Out<u32>, module: usize) -> Result {
    count.set(get(module)?.functions()?.len() as u32)
}

#[apply(entry)]
pub fn hipModuleGetFunction(result: Out<usize>, module: usize, name: Text) -> Result {
    let name = name.string()?;
    valid(!result.is_null() && !name.is_empty())?;
    result.set(get(module)?.function(&name)?.ok_or(Error::NotFound)?.handle()?)
}

#[apply(entry)]
pub fn hipModuleGetGlobal(address: Out<usize>, size: Out<usize>, module: usize, name: Text) -> Result {
    let name = name.string()?;
    valid((!address.is_null() || !size.is_null()) && !name.is_empty())?;
    let found = get(module)?.variable(&Device::current()?.session()?, &name)?.ok_or(Error::NotFound)?;
    address.set_optional(found.0);
    size.set_optional(found.1);
    Ok(())
}

#[apply(entry)]
fn hipGetSymbolAddress(address: Out<usize>, symbol: usize) -> Result {
    address.require()?;
    address.set(registry::variable(&Device::current()?.session()?, symbol)?.0)
}

#[apply(entry)]
fn hipGetSymbolSize(size: Out<usize>, symbol: usize) -> Result {
    size.require()?;
    size.set(registry::variable(&Device::current()?.session()?, symbol)?.1)
}

#[apply(entry)]
fn hipGetFuncBySymbol(result: Out<usize>, kernel: usize) -> Result {
    result.require()?;
    result.set(Function::find(kernel)?.handle()?)
}

fn attributes(function: &Function, device: &'static Device) -> Result<hipFuncAttributes> {
    let kernel = function.kernel();
    let preferences = function.preferences(|preferences| *preferences);
    let version = (10 * architecture().major + architecture().minor) as i32;
    Ok(hipFuncAttributes {
        binaryVersion: version,
        ptxVersion: version,
        localSizeBytes: kernel.private_bytes as usize,
        sharedSizeBytes: kernel.static_shared_bytes as usize,
        maxDynamicSharedSizeBytes: preferences.max_dynamic_shared.unwrap_or(function.max_dynamic_shared(device) as i32),
        maxThreadsPerBlock: Occupancy::of(&device.session()?, function)?.max_block_threads() as i32,
        preferredShmemCarveout: preferences.carveout,
        // Level Zero does not report it. This is each thread's share in a full block.
        numRegs: 64,
        ..Default::default()
    })
}

#[apply(entry)]
fn hipFuncGetAttributes(result: Out<hipFuncAttributes>, kernel: usize) -> Result {
    result.require()?;
    result.set(attributes(&Function::find(kernel)?, Device::current()?)?)
}

#[apply(entry)]
fn hipFuncGetAttribute(value: Out<i32>, which: u32, handle: usize) -> Result {
    attribute(value, which, handle, Device::current()?)
}

pub fn attribute(value: Out<i32>, attribute: u32, handle: usize, device: &'static Device) -> Result {
    value.require()?;
    let all = attributes(&function(handle)?, device)?;
    value.set(match attribute {
        HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => all.maxThreadsPerBlock,
        HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => all.sharedSizeBytes as i32,
        HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES => all.constSizeBytes as i32,
        HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => all.localSizeBytes as i32,
        HIP_FUNC_ATTRIBUTE_NUM_REGS => all.numRegs,
        HIP_FUNC_ATTRIBUTE_PTX_VERSION => all.ptxVersion,
        HIP_FUNC_ATTRIBUTE_BINARY_VERSION => all.binaryVersion,
        HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA => all.cacheModeCA,
        HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => all.maxDynamicSharedSizeBytes,
        HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => all.preferredShmemCarveout,
        _ => return Err(Error::InvalidValue),
    })
}

#[apply(entry)]
fn hipFuncSetAttribute(kernel: usize, attribute: u32, value: i32) -> Result {
    set_attribute(&Function::find(kernel)?, attribute, value, Device::current()?)
}

pub fn set_attribute(function: &Function, attribute: u32, value: i32, device: &Device) -> Result {
    let most_shared = function.max_dynamic_shared(device) as i32;
    function.preferences(|preferences| {
        match (attribute, value) {
            (hipFuncAttributeMaxDynamicSharedMemorySize, 0..) if value <= most_shared => {
                preferences.max_dynamic_shared = Some(value);
            }
            (hipFuncAttributePreferredSharedMemoryCarveout, -1..=100) => preferences.carveout = value,
            _ => return Err(Error::InvalidValue),
        }
        Ok(())
    })
}

/// A hint that has no effect.
#[apply(entry)]
fn hipFuncSetCacheConfig(kernel: usize, config: u32) -> Result {
    Function::find(kernel).and(valid(config <= hipFuncCachePreferEqual))
}

/// A hint that has no effect.
#[apply(entry)]
fn hipFuncSetSharedMemConfig(kernel: usize, config: u32) -> Result {
    Function::find(kernel).and(valid(config <= hipSharedMemBankSizeEightByte))
}

#[apply(plain_entry)]
fn hipKernelNameRef(kernel: usize) -> *const c_char {
    crate::lifecycle::check().and_then(|()| Function::find(kernel)).map_or(std::ptr::null(), |found| found.c_name())
}

#[apply(plain_entry)]
fn hipKernelNameRefByPtr(kernel: usize, _stream: usize) -> *const c_char {
    hipKernelNameRef(kernel)
}

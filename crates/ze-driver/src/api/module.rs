//! Modules and their build logs. Code is generated later, for each kernel that is used.

use std::ffi::{CStr, CString, c_char, c_void};

use super::prelude::*;
use super::{Context, Device, MAX_ARGUMENT_BYTES};
use crate::backend::{Code, KernelSource};
use crate::like::compiler::Findings;
use crate::spirv;

pub struct Module {
    pub context: Arc<Context>,
    pub device: &'static Device,
    pub spirv: Arc<spirv::Module>,
    /// It was built to reach past 4 GiB in a buffer, which Intel's compiler must be told.
    pub has_large_buffers: bool,
    pub heeds_indirect_access: bool,
    pub kernels: Uses,
    /// By kernel, from its first use on.
    codes: Vec<Mutex<Option<Arc<dyn Code>>>>,
    _context: Hold,
}
object!(Module, _ze_module_handle_t, Module);

impl Module {
    /// All objects of a kernel share its code, because a GPU must be idle to load or unload any.
    pub fn code(&self, source: KernelSource) -> Result<Arc<dyn Code>> {
        match &mut *lock(&self.codes[source.index]) {
            Some(code) => Ok(code.clone()),
            none => {
                Ok(none.insert(self.context.driver.backend.create_kernel(self.device.index, source)?.into()).clone())
            }
        }
    }
}

pub struct BuildLog(CString);
object!(BuildLog, _ze_module_build_log_handle_t, BuildLog);

fn check_kernel(kernel: &spirv::Kernel, device: &Device) -> std::result::Result<(), String> {
    let name = kernel.name.to_string_lossy();
    let argument_bytes: usize = kernel.parameters.iter().map(|parameter| parameter.size).sum();
    if argument_bytes > MAX_ARGUMENT_BYTES {
        return Err(format!("the arguments of {name} take {argument_bytes} bytes; the limit is {MAX_ARGUMENT_BYTES}"));
    }
    if kernel.local_bytes > device.info.local_bytes {
        let (needed, limit) = (kernel.local_bytes, device.info.local_bytes);
        return Err(format!("{name} needs {needed} bytes of work-group memory; the limit is {limit}"));
    }
    if let Some(size) = kernel.required_sub_group_size.filter(|size| !device.info.sub_group_sizes.contains(size)) {
        return Err(format!("{name} requires sub-groups of {size}, which the device does not have"));
    }
    if kernel.is_recursive {
        return Err(format!("{name} is recursive"));
    }
    Ok(())
}

fn build(context: &Arc<Context>, device: &Device, desc: &ze_module_desc_t) -> Result<Module> {
    let device = context.member(device)?;
    ensure(desc.inputSize != 0, ZE_RESULT_ERROR_INVALID_SIZE, "the module is empty")?;
    // A native binary of this driver is the specialised SPIR-V, whose code the kernel cache keeps.
    let code = match desc.format {
        ZE_MODULE_FORMAT_IL_SPIRV => ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
        ZE_MODULE_FORMAT_NATIVE => ZE_RESULT_ERROR_INVALID_NATIVE_BINARY,
        _ => return Err(Error::new(ZE_RESULT_ERROR_INVALID_ENUMERATION, "unknown module format")),
    };
    // SAFETY: the descriptor's pointers are null or valid for the call, with the lengths that stand beside them.
    let (input, flags, constant_count, ids, values) = unsafe {
        let flags = if desc.pBuildFlags.is_null() { c"" } else { CStr::from_ptr(desc.pBuildFlags) };
        let constants = desc.pConstants.as_ref().copied().unwrap_or_default();
        let (ids, values) = (Array::new(constants.pConstantIds), Array::new(constants.pConstantValues));
        (Array::new(desc.pInputModule), flags.to_string_lossy(), constants.numConstants as usize, ids, values)
    };
    let (ids, values) = (ids.read(constant_count)?, values.read(constant_count)?);
    let specialise = |spec_id: u32, size: usize| {
        // SAFETY: each value has the size of its constant.
        let value = unsafe { Array::new(values[ids.iter().position(|&id| id == spec_id)?].cast::<u8>()) };
        Some(value.read(size).ok()?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    };

    let spirv = spirv::Module::parse(input.read(desc.inputSize)?, specialise).map_err(|why| Error::new(code, why))?;
    spirv.kernels.iter().try_for_each(|kernel| check_kernel(kernel, device)).map_err(|why| Error::new(code, why))?;
    ensure(!spirv.uses_fp64 || device.has_fp64(), code, "the module uses fp64, which the device lacks")?;
    let findings = device.info.like.map(|_| Findings::of(&spirv.bytes)).unwrap_or_default();
    let message = "the GPU could hang: a loop has a volatile load of global memory with no fence, which may stay stale";
    ensure(!findings.has_cached_poll, code, message)?;
    Ok(Module {
        heeds_indirect_access: !findings.has_only_hidden_pointers,
        context: context.clone(),
        device,
        codes: spirv.kernels.iter().map(|_| Mutex::default()).collect(),
        spirv: Arc::new(spirv),
        has_large_buffers: flags.contains("-ze-opt-greater-than-4GB-buffer-required"),
        kernels: Uses::default(),
        _context: context.children.hold(),
    })
}

pub fn zeModuleCreate(
    context: Ref<Context>,
    device: Ref<Device>,
    desc: Chained<ze_module_desc_t>,
    out: &mut ze_module_handle_t,
    log: Option<&mut ze_module_build_log_handle_t>,
) -> Result {
    let module = build(&context, &device, &desc);
    if let Some(log) = log {
        let text = module.as_ref().err().map_or("", |error| &error.message);
        *log = publish::<BuildLog>(BuildLog(CString::new(text).unwrap_or_default()));
    }
    *out = publish::<Module>(module?);
    Ok(())
}

pub fn zeModuleDestroy(module: Ref<Module>) -> Result {
    module.kernels.ensure_none("a module is destroyed before its kernels")?;
    module.destroy();
    Ok(())
}

pub fn zeModuleGetNativeBinary(module: Ref<Module>, size: &mut usize, binary: Array<u8>) -> Result {
    binary.give_bytes(size, &module.spirv.bytes);
    Ok(())
}

pub fn zeModuleGetGlobalPointer(
    _module: Ref<Module>,
    _name: &CStr,
    _size: Option<&mut usize>,
    _address: Option<&mut *mut c_void>,
) -> Result {
    Err(Error::new(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "the host cannot reach a module's variables on this driver"))
}

pub fn zeModuleGetKernelNames(module: Ref<Module>, count: &mut u32, names: Array<*const c_char>) -> Result {
    names.enumerate(count, &module.spirv.kernels, |name, kernel| *name = kernel.name.as_ptr());
    Ok(())
}

pub fn zeModuleBuildLogDestroy(log: Ref<BuildLog>) -> Result {
    log.destroy();
    Ok(())
}

pub fn zeModuleBuildLogGetString(log: Ref<BuildLog>, size: &mut usize, text: Array<c_char>) -> Result {
    text.give_bytes(size, log.0.as_bytes_with_nul());
    Ok(())
}

//! Modules of one kernel each, and the kernel objects made from them.

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use hipze_compiler_client::compiler;
use hipze_trace::Command;
use level_zero_sys::*;

use super::{Context, Device, Handle, call};
use crate::error::{Error, Result};

/// One kernel, built for one device.
pub struct Program {
    context: Arc<Context>,
    handle: Handle<_ze_module_handle_t>,
    name: CString,
}

impl Program {
    pub fn build(context: &Arc<Context>, device: &Device, spirv: &[u8], name: &str) -> Result<Arc<Self>> {
        Self::build_with(context, device, spirv, name, "")
    }

    fn build_with(
        context: &Arc<Context>,
        device: &Device,
        spirv: &[u8],
        name: &str,
        more_flags: &str,
    ) -> Result<Arc<Self>> {
        // So `-g` cannot change what a GPU's compiler does.
        let spirv =
            if context.driver.checks_accesses() { spirv } else { &hipze_code_object::module::without_lines(spirv) };
        let adapted = context.driver.needs_adapted_kernels().then(|| compiler::adapt(spirv)).transpose()?;
        let spirv = adapted.as_deref().unwrap_or(spirv);
        // HIP promises exact division and square roots.
        let for_size = if device.memory_bytes > 4 << 30 { " -ze-opt-greater-than-4GB-buffer-required" } else { "" };
        let flags = format!("-cl-fp32-correctly-rounded-divide-sqrt{for_size}{more_flags}\0");
        let description = ze_module_desc_t {
            format: ZE_MODULE_FORMAT_IL_SPIRV,
            inputSize: spirv.len(),
            pInputModule: spirv.as_ptr(),
            pBuildFlags: flags.as_ptr().cast(),
            ..Default::default()
        };
        let c_name = CString::new(name).map_err(|_| Error::InvalidImage)?;
        let (mut handle, mut log) = (null_mut(), null_mut());
        // SAFETY: the handles are valid, the input outlives the call, and the log is the one that it gave.
        let (result, log) = unsafe {
            let result =
                call!(context, zeModuleCreate(context.handle.0, device.handle.0, &description, &mut handle, &mut log));
            (result, take_log(context, log))
        };
        result.map_err(|error| match error {
            Error::InvalidImage | Error::InvalidValue | Error::NotSupported => Error::InvalidImage
                .because(format_args!("the driver cannot build kernel {name} for {}: {}", device.name, log.trim())),
            error => error,
        })?;
        Ok(Arc::new(Self { context: context.clone(), handle: Handle(handle), name: c_name }))
    }
}

/// Reads and destroys a build log, which may be null.
unsafe fn take_log(context: &Context, log: ze_module_build_log_handle_t) -> String {
    if log.is_null() {
        return String::new();
    }
    let (api, mut size) = (context.api(), 0);
    // SAFETY: the caller vouches for the log, and the buffer has the size that the driver asked for.
    unsafe {
        api.zeModuleBuildLogGetString(log, &mut size, null_mut());
        let mut text = vec![0u8; size + 1];
        api.zeModuleBuildLogGetString(log, &mut size, text.as_mut_ptr().cast());
        api.zeModuleBuildLogDestroy(log);
        CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: each kernel holds its program, so none is left.
        let _ = unsafe { call!(self.context, zeModuleDestroy(self.handle.0)) };
    }
}

/// A program with argument state. It is not thread-safe, and may not be dropped while a launch is in flight.
pub struct Kernel {
    program: Arc<Program>,
    handle: Handle<_ze_kernel_handle_t>,
    group: [u32; 3],
    shared_bytes: u32,
    /// `Some` if its launches may be kept in a backlog.
    for_backlog: Option<Box<ForBacklog>>,
}

/// What the driver has made of a kernel.
pub struct Limits {
    pub sub_group: u32,
    /// The largest group that it can run, if the driver says.
    pub max_group: Option<u32>,
    /// Its own variables in shared memory.
    pub shared_bytes: u32,
    spilled_bytes: u32,
}

#[derive(Default)]
struct ForBacklog {
    block: Vec<u8>,
    /// Another thread appends those launches, while this object takes the arguments of later ones.
    second: Option<Box<Kernel>>,
}

impl ForBacklog {
    #[inline(never)]
    fn remember(&mut self, block: &[u8]) {
        block.clone_into(&mut self.block);
    }
}

impl Kernel {
    pub fn new(program: &Arc<Program>) -> Result<Self> {
        let context = &program.context;
        let description = ze_kernel_desc_t { pKernelName: program.name.as_ptr(), ..Default::default() };
        let mut handle = null_mut();
        // SAFETY: the module is valid, and the name outlives the call.
        unsafe { call!(context, zeKernelCreate(program.handle.0, &description, &mut handle)) }?;
        let for_backlog = (!context.driver.has_independent_lists).then(Box::default);
        let kernel =
            Self { program: program.clone(), handle: Handle(handle), group: [0; 3], shared_bytes: 0, for_backlog };
        // Pointers reach a kernel as plain values, so the driver cannot tell what memory it needs.
        let all = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST
            | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE
            | ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
        // SAFETY: the kernel is valid.
        unsafe { call!(context, zeKernelSetIndirectAccess(handle, all)) }?;
        Ok(kernel)
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// If the kernel spills registers, builds it again with more of them, and returns the better of the two. A GPU then
    /// runs fewer threads at once, so that build counts only if it still takes groups of `max_threads`, or as large as
    /// this one does.
    pub fn with_enough_registers(self, device: &Device, spirv: &[u8], max_threads: u32) -> Result<Self> {
        let usual = self.limits()?;
        let Some(largest) = usual.max_group.filter(|_| usual.spilled_bytes != 0) else { return Ok(self) };
        let name = self.program.name.to_string_lossy();
        let built = Program::build_with(&self.program.context, device, spirv, &name, " -ze-opt-large-register-file");
        let other = match built.and_then(|program| Self::new(&program)) {
            Err(Error::InvalidImage) => return Ok(self),
            other => other?,
        };
        let large = other.limits()?;
        if large.spilled_bytes >= usual.spilled_bytes || large.max_group < Some(largest.min(max_threads)) {
            return Ok(self);
        }
        log::info!(
            "kernel {name} spills {} bytes with large registers, not {}",
            large.spilled_bytes,
            usual.spilled_bytes
        );
        Ok(other)
    }

    pub fn limits(&self) -> Result<Limits> {
        let context = &self.program.context;
        let mut largest = ze_kernel_max_group_size_properties_ext_t::default();
        let mut properties = ze_kernel_properties_t::default();
        if context.driver.has_extension(ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME) {
            properties.pNext = (&raw mut largest).cast();
        }
        // SAFETY: the kernel is valid, and the query writes only to these two.
        unsafe { call!(context, zeKernelGetProperties(self.handle.0, &mut properties)) }?;
        let max_group = Some(largest.maxGroupSize).filter(|&size| size != 0);
        let (shared_bytes, spilled_bytes) = (properties.localMemSize, properties.spillMemSize);
        Ok(Limits { sub_group: properties.maxSubgroupSize, max_group, shared_bytes, spilled_bytes })
    }

    #[inline]
    pub fn set_group(&mut self, group: [u32; 3]) -> Result {
        if self.group != group {
            self.group = [0; 3];
            // SAFETY: the kernel is valid.
            unsafe { call!(self.program.context, zeKernelSetGroupSize(self.handle.0, group[0], group[1], group[2])) }?;
            self.group = group;
        }
        Ok(())
    }

    #[inline]
    pub fn set_block(&mut self, block: &[u8]) -> Result {
        let (size, bytes) = (block.len(), block.as_ptr().cast());
        if let Some(kept) = &mut self.for_backlog {
            kept.remember(block);
        }
        // SAFETY: the kernel is valid, and the driver copies the bytes.
        unsafe { call!(self.program.context, zeKernelSetArgumentValue(self.handle.0, 0, size, bytes)) }
    }

    #[inline]
    pub fn set_dynamic_shared(&mut self, bytes: u32) -> Result {
        let bytes = bytes.max(4);
        if self.shared_bytes != bytes {
            self.shared_bytes = 0;
            // SAFETY: the kernel is valid. A null value asks for work-group memory.
            unsafe { call!(self.program.context, zeKernelSetArgumentValue(self.handle.0, 1, bytes as usize, null())) }?;
            self.shared_bytes = bytes;
        }
        Ok(())
    }

    /// Has the driver compile now what it would leave to the first launch with such groups, if anything.
    pub fn prepare(&self, [x, y, z]: [u32; 3]) -> Result {
        let context = &self.program.context;
        // SAFETY: the kernel is valid.
        match unsafe { context.driver.functions.zexHipzeKernelPrepare(self.handle.0, x, y, z) } {
            ZE_RESULT_ERROR_UNSUPPORTED_FEATURE => Ok(()),
            result => context.check("zexHipzeKernelPrepare", result),
        }
    }

    /// How many groups can be resident at once, with the present group size and shared memory.
    pub fn max_cooperative_groups(&mut self) -> Result<u32> {
        let mut count = 0;
        // SAFETY: the kernel is valid.
        unsafe { call!(self.program.context, zeKernelSuggestMaxCooperativeGroupCount(self.handle.0, &mut count)) }?;
        Ok(count)
    }

    /// For a launch that is appended later: a function that creates a second object with the present arguments.
    pub(super) fn snapshot(&mut self) -> Result<impl Fn(&Context) -> Result<ze_kernel_handle_t> + use<>> {
        let kept = self.for_backlog.as_mut().expect("only drivers without independent lists have backlogs");
        let handle = match &mut kept.second {
            Some(second) => second.handle(),
            vacant => vacant.insert(Box::new(Self::new(&self.program)?)).handle(),
        };
        let (block, [x, y, z], shared_bytes) = (kept.block.clone(), self.group, self.shared_bytes as usize);
        // SAFETY: the second object lives as long as `self`, which outlives its launches. Only the holder of the
        // backlogs' lock uses it.
        Ok(move |context: &Context| unsafe {
            call!(context, zeKernelSetGroupSize(handle, x, y, z))?;
            call!(context, zeKernelSetArgumentValue(handle, 0, block.len(), block.as_ptr().cast()))?;
            if shared_bytes != 0 {
                call!(context, zeKernelSetArgumentValue(handle, 1, shared_bytes, null()))?;
            }
            Ok(handle)
        })
    }

    pub(super) fn describe(&self, grid: [u32; 3]) -> Command {
        Command::Kernel { name: self.program.name.to_string_lossy().into_owned(), grid, group: self.group }
    }

    pub(super) fn handle(&self) -> ze_kernel_handle_t {
        self.handle.0
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        // SAFETY: no launch of it is in flight.
        let _ = unsafe { call!(self.program.context, zeKernelDestroy(self.handle.0)) };
    }
}

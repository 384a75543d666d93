//! Builds kernels with Intel's Level Zero driver, in a child process, since a bad module may end it.

use std::collections::HashSet;
use std::ffi::{CStr, CString};
use std::path::PathBuf;
use std::ptr::null_mut;

use anyhow::{Context, Result, bail, ensure};
use level_zero_sys::*;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, StorageClass};

use super::simulated::Gpu;
use crate::kernels::Kernel;

/// The runtime's flags on a device with more than 4 GiB.
pub const BUILD_FLAGS: &CStr = c"-cl-fp32-correctly-rounded-divide-sqrt -ze-opt-greater-than-4GB-buffer-required";
const BUILT: &str = "built";

/// Each failure ends a child, so the kernels after it get another.
pub fn build(gpu: &Gpu, mut kernels: &[&Kernel]) -> Result<()> {
    let mut failures = Vec::new();
    while !kernels.is_empty() {
        let mut child = gpu.command(std::env::current_exe()?, 3600);
        child.arg("intel-build").args(kernels.iter().map(|kernel| &kernel.spirv));
        let output = child.output()?;
        let built = String::from_utf8_lossy(&output.stdout).lines().filter(|line| *line == BUILT).count();
        let [kernel, rest @ ..] = &kernels[built..] else { break };
        let errors = String::from_utf8_lossy(&output.stderr);
        failures.push(format!("{kernel} for {gpu} ({}): {}\n{errors}", kernel.spirv.display(), output.status));
        kernels = rest;
    }
    ensure!(failures.is_empty(), "{}", failures.concat());
    Ok(())
}

fn writes_global_memory(spirv: &[u8]) -> bool {
    let Ok(module) = rspirv::dr::load_bytes(spirv) else { return true };
    let is_global = |ty: &&Instruction| ty.operands.first() == Some(&StorageClass::CrossWorkgroup.into());
    let types: Vec<_> = module.types_global_values.iter().filter(is_global).map(|ty| ty.result_id).collect();
    let pointers = module.all_inst_iter().filter(|value| types.contains(&value.result_type));
    let pointers: HashSet<_> = pointers.filter_map(|pointer| pointer.result_id).collect();
    let mut writes =
        module.all_inst_iter().filter(|it| it.class.opcode == Op::Store || it.class.opname.contains("Atomic"));
    writes.any(|write| write.operands.first().and_then(Operand::id_ref_any).is_some_and(|id| pointers.contains(&id)))
}

/// Whether the metadata has one of the marks without which the driver ignores a kernel's indirect-access flags. An old
/// format has no such text.
fn heeds_indirect_access(binary: &[u8]) -> bool {
    let text = String::from_utf8_lossy(binary).replace(' ', "");
    let marks = ["is_ptr:true", "indirect_stateless_count:", "arg_load:1", "arg_store:1", "arg_atomic:1"];
    !text.contains(".ze_info") || marks.iter().any(|mark| text.contains(mark))
}

/// The child's side. It goes as far as `zeKernelCreate`, which alone notices undefined functions.
pub fn build_here(files: &[PathBuf]) -> Result<()> {
    macro_rules! call {
        ($api:ident.$name:ident($($argument:expr),*)) => {{
            // SAFETY: handles are those that earlier calls gave, and all other pointers are to live values.
            let result = unsafe { $api.$name($($argument),*) };
            ensure!(result == ZE_RESULT_SUCCESS, "{} failed with {}", stringify!($name), result_name(result));
        }};
    }
    // SAFETY: the library of this name is the Level Zero loader.
    let api = unsafe { Api::from_loader(LOADER_SONAME) }?;
    let (mut driver, mut device, mut context) = (null_mut(), null_mut(), null_mut());
    call!(api.zeInit(ze_init_flags_t::empty()));
    call!(api.zeDriverGet(&mut 1, &mut driver));
    call!(api.zeDeviceGet(driver, &mut 1, &mut device));
    call!(api.zeContextCreate(driver, &Default::default(), &mut context));
    for file in files {
        let spirv = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let desc = ze_module_desc_t {
            inputSize: spirv.len(),
            pInputModule: spirv.as_ptr(),
            pBuildFlags: BUILD_FLAGS.as_ptr(),
            ..Default::default()
        };
        let (mut module, mut log, mut size) = (null_mut(), null_mut(), 0);
        // SAFETY: as above.
        if unsafe { api.zeModuleCreate(context, device, &desc, &mut module, &mut log) } != ZE_RESULT_SUCCESS {
            call!(api.zeModuleBuildLogGetString(log, &mut size, null_mut()));
            let mut text = vec![0; size + 1];
            call!(api.zeModuleBuildLogGetString(log, &mut size, text.as_mut_ptr()));
            bail!("zeModuleCreate failed: {}", name_text(&text));
        }
        call!(api.zeModuleGetNativeBinary(module, &mut size, null_mut()));
        let mut binary = vec![0; size];
        call!(api.zeModuleGetNativeBinary(module, &mut size, binary.as_mut_ptr()));
        ensure!(!writes_global_memory(&spirv) || heeds_indirect_access(&binary), "its memory would not be resident");
        let mut count = 0;
        call!(api.zeModuleGetKernelNames(module, &mut count, null_mut()));
        let mut names = vec![std::ptr::null(); count as usize];
        call!(api.zeModuleGetKernelNames(module, &mut count, names.as_mut_ptr()));
        // SAFETY: the names are the module's C strings.
        let names = names.into_iter().map(|name| CString::from(unsafe { CStr::from_ptr(name) }));
        // Intel's compiler adds a kernel of its own to some modules.
        let ours: Vec<_> = names.filter(|name| !name.to_bytes().starts_with(b"Intel_")).collect();
        ensure!(ours.len() == 1, "the module has the kernels {ours:?}");
        let (mut kernel, mut properties) = (null_mut(), ze_kernel_properties_t::default());
        let desc = ze_kernel_desc_t { pKernelName: ours[0].as_ptr(), ..Default::default() };
        call!(api.zeKernelCreate(module, &desc, &mut kernel));
        call!(api.zeKernelGetProperties(kernel, &mut properties));
        let (required, got) = (properties.requiredSubgroupSize, properties.maxSubgroupSize);
        ensure!(required == 0 || required == got, "it requires sub-groups of {required}, and got {got}");
        call!(api.zeKernelDestroy(kernel));
        call!(api.zeModuleBuildLogDestroy(log));
        call!(api.zeModuleDestroy(module));
        println!("{BUILT}");
    }
    Ok(())
}

//! LLVM's code generators.

use std::{ffi::c_char, ptr::null_mut};

use anyhow::{Result, ensure};
use llvm_sys::{support::LLVMParseCommandLineOptions, target::*, target_machine::*};

use super::{
    Module, c_string, message,
    module::{catch_errors, take_buffer},
};

unsafe extern "C" {
    fn LLVMInitializeSPIRVTargetInfo();
    fn LLVMInitializeSPIRVTarget();
    fn LLVMInitializeSPIRVTargetMC();
}

#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// The x86-64 processor that this process runs on.
    Host,
    /// Any processor of this level of x86-64, from 1 to 4.
    X86(u8),
    /// An NVIDIA GPU of this compute capability, such as 90, and this PTX version, such as 78.
    Ptx { sm: u32, isa: u32 },
    /// An AMD GPU such as `gfx1030`.
    Amd { processor: &'a str, wave_size: u32 },
    /// Only to guide the optimiser: we write SPIR-V ourselves.
    Spirv,
}

#[derive(Clone, Copy, Debug)]
pub enum Output {
    Assembly,
    Object,
}

pub struct Machine(pub(super) LLVMTargetMachineRef);

impl Machine {
    pub fn new(target: Target) -> Result<Self> {
        let (triple, cpu, features) = match target {
            Target::Host | Target::X86(_) => {
                llvm!(LLVMInitializeX86TargetInfo());
                llvm!(LLVMInitializeX86Target());
                llvm!(LLVMInitializeX86TargetMC());
                llvm!(LLVMInitializeX86AsmPrinter());
                llvm!(LLVMInitializeX86AsmParser());
                let (cpu, features) = match target {
                    Target::X86(1) => ("x86-64".into(), String::new()),
                    Target::X86(level) => (format!("x86-64-v{level}"), String::new()),
                    _ => (message(llvm!(LLVMGetHostCPUName())), message(llvm!(LLVMGetHostCPUFeatures()))),
                };
                (c"x86_64-unknown-linux-gnu", cpu, features)
            }
            Target::Ptx { sm, isa } => {
                llvm!(LLVMInitializeNVPTXTargetInfo());
                llvm!(LLVMInitializeNVPTXTarget());
                llvm!(LLVMInitializeNVPTXTargetMC());
                llvm!(LLVMInitializeNVPTXAsmPrinter());
                (c"nvptx64-nvidia-cuda", format!("sm_{sm}"), format!("+ptx{isa}"))
            }
            Target::Amd { processor, wave_size } => {
                llvm!(LLVMInitializeAMDGPUTargetInfo());
                llvm!(LLVMInitializeAMDGPUTarget());
                llvm!(LLVMInitializeAMDGPUTargetMC());
                llvm!(LLVMInitializeAMDGPUAsmPrinter());
                llvm!(LLVMInitializeAMDGPUAsmParser());
                // Assembly that was written for ROCm's compilers expects a whole register for an operand of 16 bits.
                (c"amdgcn-amd-amdhsa", processor.into(), format!("+wavefrontsize{wave_size},-real-true16"))
            }
            Target::Spirv => {
                llvm!(LLVMInitializeSPIRVTargetInfo());
                llvm!(LLVMInitializeSPIRVTarget());
                llvm!(LLVMInitializeSPIRVTargetMC());
                (c"spirv64-unknown-unknown", String::new(), String::new())
            }
        };
        let (mut found, mut error) = (null_mut(), null_mut());
        ensure!(llvm!(LLVMGetTargetFromTriple(triple, &mut found, &mut error)) == 0, "{}", message(error));
        Ok(Self(llvm!(LLVMCreateTargetMachine(
            found,
            triple,
            &c_string(&cpu),
            &c_string(&features),
            LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
            LLVMRelocMode::LLVMRelocPIC,
            LLVMCodeModel::LLVMCodeModelDefault,
        ))))
    }

    /// Gives the module this machine's triple and data layout.
    pub fn adopt(&self, module: &Module) {
        let layout = llvm!(LLVMCreateTargetDataLayout(self.0));
        let triple = message(llvm!(LLVMGetTargetMachineTriple(self.0)));
        module.set_target(&triple, &message(llvm!(LLVMCopyStringRepOfTargetData(layout))));
        llvm!(LLVMDisposeTargetData(layout));
    }

    pub fn emit(&self, module: &Module, output: Output) -> Result<Vec<u8>> {
        let kind = match output {
            Output::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
            Output::Object => LLVMCodeGenFileType::LLVMObjectFile,
        };
        let (mut buffer, mut error) = (null_mut(), null_mut());
        let (failed, errors) = catch_errors(|| {
            llvm!(LLVMTargetMachineEmitToMemoryBuffer(self.0, module.0, kind, &mut error, &mut buffer))
        });
        ensure!(failed == 0, "{}", message(error));
        let code = take_buffer(buffer);
        ensure!(errors.is_empty(), "{}", errors.trim());
        Ok(code)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        llvm!(LLVMDisposeTargetMachine(self.0));
    }
}

/// Sets LLVM's process-wide options, as `-mllvm` would.
pub fn set_options(options: &[&str]) {
    let owned: Vec<_> = ["hipze-compile"].iter().chain(options).map(|option| c_string(option)).collect();
    let pointers: Vec<*const c_char> = owned.iter().map(|option| option.as_ptr()).collect();
    llvm!(LLVMParseCommandLineOptions(pointers.len() as i32, pointers.as_ptr(), c""));
}

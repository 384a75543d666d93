//! LLVM's disassembler for AMD GPUs.

use std::{
    ffi::{CStr, c_char, c_void},
    ptr::null_mut,
};

use anyhow::{Result, ensure};
use llvm_sys::{disassembler::*, target::*};

use super::c_string;

// llvm-sys leaves this one out.
unsafe extern "C" {
    fn LLVMInitializeAMDGPUDisassembler();
}

pub struct Disassembler(LLVMDisasmContextRef);

impl Disassembler {
    /// For a processor such as `gfx1030`.
    pub fn new(processor: &str, wave_size: u32) -> Result<Self> {
        llvm!(LLVMInitializeAMDGPUTargetInfo());
        llvm!(LLVMInitializeAMDGPUTargetMC());
        llvm!(LLVMInitializeAMDGPUDisassembler());
        // Without the second feature, the high half of a register would be taken for another register in gfx12.
        let features = c_string(&format!("+wavefrontsize{wave_size},+real-true16"));
        let (triple, name) = (c"amdgcn-amd-amdhsa", c_string(processor));
        let raw = llvm!(LLVMCreateDisasmCPUFeatures(triple, &name, &features, null_mut::<c_void>(), 0, None, None));
        ensure!(!raw.is_null(), "LLVM cannot disassemble {processor}");
        Ok(Self(raw))
    }

    /// The length and the text of the instruction that `code` starts with.
    pub fn decode(&self, code: &[u8]) -> Option<(usize, String)> {
        let mut text = [0u8; 512];
        let (input, output) = (code.as_ptr().cast_mut(), text.as_mut_ptr().cast::<c_char>());
        let length = llvm!(LLVMDisasmInstruction(self.0, input, code.len() as u64, 0u64, output, text.len()));
        let text = CStr::from_bytes_until_nul(&text).ok()?.to_string_lossy();
        (length != 0).then(|| (length, text.trim().to_owned()))
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        llvm!(LLVMDisasmDispose(self.0));
    }
}

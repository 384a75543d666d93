//! Translates AMD's wave32 machine code to the IR that clang would hand us, one kernel at a time.
//!
//! The translation is exact. All 32 lanes run the wave's control flow together, each with its own copy of the scalar
//! registers. A comparison's mask is a ballot, and a vector instruction writes only where EXEC has the lane's bit.
//! `device/amd_instructions.h` says what each instruction computes. What cannot be translated fails the kernel, with
//! the instruction and its address. Outside exact mode, `finish` then simplifies that form by what it can prove.

mod active;
mod alignment;
mod branches;
mod buffer;
mod calls;
mod control;
mod division;
mod dots;
mod fences;
mod finish;
mod flow;
mod hostcall;
mod lanes;
mod launch;
mod memory;
mod opcodes;
mod operands;
mod operation;
mod order;
mod phases;
mod quotient;
mod scalar;
mod syntax;
mod tails;
mod vector;
mod waiting;
mod wave;

use anyhow::{Context, Result, ensure};
use hipze_code_object::{amd::Image, convention::TABLE_BYTES, module, variant::Variant};

use self::wave::Wave;
use crate::{back, dump, front::spirv, ir::Module, passes, split};

/// The sealed SPIR-V of one kernel.
pub fn translate(code_object: &[u8], name: &str, variant: Variant) -> Result<Vec<u8>> {
    let image = Image::parse(code_object)?;
    let kernel =
        image.kernels.iter().find(|kernel| kernel.name == name).context("the code object has no such kernel")?;
    let module = Module::new(name);
    module.set_target("spirv64-unknown-unknown", passes::DATA_LAYOUT);
    let mut wave = Wave::start(&module, &image, kernel, variant)?;
    wave.run()?;
    dump::after("lift", &module)?;
    wave.finish()?;
    dump::after("finish", &module)?;
    let unit = passes::reduce_translated(module, kernel.layout())?;
    // The segment is the code object's, so the library can have nothing there.
    ensure!(unit.manifest.segment.size <= TABLE_BYTES, "its translation needs a variable of its own");
    let words = back::spirv::write(&unit.module, &unit.manifest)?;
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok(module::seal(&split::kernel(spirv::parse(&bytes)?, name, variant)?, &unit.manifest))
}

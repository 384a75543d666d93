//! Clang's bitcode. Clang runs a program named `llvm-spirv` on each file's device code, and this is that program.

use std::{ffi::OsString, path::PathBuf};

use anyhow::{Context, Result, bail};

use crate::{back, ir::Module, passes};

pub const PROGRAM_NAME: &str = "llvm-spirv";

/// Compiles bitcode or textual IR to a sealed, device-independent module.
pub fn compile(source: &[u8]) -> Result<Vec<u8>> {
    let unit = passes::reduce(Module::parse(source)?)?;
    let words = back::spirv::write(&unit.module, &unit.manifest)?;
    Ok(hipze_code_object::module::seal(&words, &unit.manifest))
}

/// Takes `INPUT -o OUTPUT`. Clang's other options are for the Khronos translator.
pub fn main(mut arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let (mut input, mut output) = (None, None);
    while let Some(argument) = arguments.next() {
        if argument == "-o" {
            output = arguments.next().map(PathBuf::from);
        } else if !argument.as_encoded_bytes().starts_with(b"--") {
            input = Some(PathBuf::from(argument));
        }
    }
    let (Some(input), Some(output)) = (input, output) else { bail!("usage: {PROGRAM_NAME} INPUT -o OUTPUT") };
    let source = std::fs::read(&input).with_context(|| format!("cannot read {}", input.display()))?;
    std::fs::write(&output, compile(&source)?).with_context(|| format!("cannot write {}", output.display()))
}

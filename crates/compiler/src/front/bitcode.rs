//! Clang's bitcode. Clang runs a program named `llvm-spirv` on each file's device code, and this is that program.
//! hipRTC runs it too.

use std::{ffi::OsString, path::PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{
    back,
    ir::Module,
    passes::{self, walk},
};

pub const PROGRAM_NAME: &str = "llvm-spirv";

/// hipRTC adds a variable of this name and a number for each name expression. It holds the address of what is named.
const NAME_MARKER: &str = "__hipze_name_";

/// Compiles a module to its sealed, device-independent form.
pub fn compile(module: Module) -> Result<Vec<u8>> {
    let unit = passes::reduce(module)?;
    let words = back::spirv::write(&unit.module, &unit.manifest)?;
    Ok(hipze_code_object::module::seal(&words, &unit.manifest))
}

/// Takes `[--list-names] INPUT... -o OUTPUT`. Clang's other options are for the Khronos translator.
pub fn main(mut arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let (mut inputs, mut output, mut lists_names) = (Vec::new(), None, false);
    while let Some(argument) = arguments.next() {
        match argument.as_encoded_bytes() {
            b"-o" => output = arguments.next().map(PathBuf::from),
            b"--list-names" => lists_names = true,
            [b'-', b'-', ..] => {}
            _ => inputs.push(PathBuf::from(argument)),
        }
    }
    let output = output.with_context(|| format!("usage: {PROGRAM_NAME} INPUT... -o OUTPUT"))?;
    let (mut joined, mut names) = (None::<Module>, String::new());
    for input in inputs {
        let source = std::fs::read(&input).map_err(Into::into).and_then(|source| Module::parse(&source));
        let module = source.with_context(|| format!("error: cannot read {}", input.display()))?;
        ensure!(
            module.triple() == "spirv64" || module.triple().starts_with("spirv64-unknown"),
            "error: this bitcode is for {}; rebuild it with hipze's hipcc",
            module.triple()
        );
        names += &take_names(&module);
        match &joined {
            Some(first) => first.link(module).context("error")?,
            None => joined = Some(module),
        }
    }
    let module = joined.context("error: there is no input")?;
    let result = if lists_names { names.into_bytes() } else { compile(module)? };
    std::fs::write(&output, result).with_context(|| format!("cannot write {}", output.display()))
}

/// Removes hipRTC's markers, and gives the symbols that they name, one a line.
fn take_names(module: &Module) -> String {
    let markers = (0..).map_while(|index| module.global(&format!("{NAME_MARKER}{index}")));
    let name = |marker: crate::ir::Value| {
        let symbol = marker.initializer().map(walk::base);
        marker.erase();
        if let Some(variable) = symbol.filter(|symbol| symbol.is_global_variable()) {
            variable.set_externally_initialized();
        }
        format!("{}\n", symbol.map(|symbol| symbol.name()).unwrap_or_default())
    };
    markers.map(name).collect()
}

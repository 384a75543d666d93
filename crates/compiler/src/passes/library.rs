//! Links in what the module uses of the device library, whose source is in `device/`.

use anyhow::{Context, Result};

use super::{Unit, is_kernel};
use crate::ir::{Linkage, Module};

const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library.bc"));

/// The attribute that marks the library's functions.
pub const MARK: &str = "hipze.library";

pub fn run(unit: &mut Unit) -> Result<()> {
    link(&unit.module)
}

/// The library itself, without its function bodies.
pub fn open() -> Result<Module> {
    Module::open_lazily(BITCODE)
}

pub fn link(module: &Module) -> Result<()> {
    let library = open()?;
    library.set_target("spirv64-unknown-unknown", super::prepare::DATA_LAYOUT);
    for function in library.definitions() {
        function.add_string_attribute(MARK, "");
        if function.linkage() == Linkage::LLVMExternalLinkage {
            function.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
        }
    }
    module.link(library).context("cannot link the device library")?;
    // Clang marks each file with a variable that nothing uses.
    for marker in ["llvm.compiler.used", "__hip_cuid_"].into_iter().filter_map(|name| module.global(name)) {
        marker.erase();
    }
    for function in module.definitions().into_iter().filter(|&function| !is_kernel(function)) {
        function.leave_comdat().make_internal().add_string_attribute("no-builtins", "");
        super::prepare::copy_by_value_parameters(function, module.layout());
    }
    Ok(())
}

//! Links in what the module uses of the device library, whose source is in `device/`.

use anyhow::{Context, Result};
use hipze_code_object::convention::WARP_SIZE;

use super::{Unit, is_kernel, primitives, uninitialised};
use crate::{
    ir::{Linkage, Module, Value},
    primitive::Primitive,
};

const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library.bc"));

/// The attribute that marks the library's functions.
pub const MARK: &str = "hipze.library";

pub fn run(unit: &mut Unit) -> Result<()> {
    link(&unit.module, unit.warp_size)
}

/// For a later pass that has added calls of the library.
pub fn inline_new_calls(unit: &Unit) -> Result<()> {
    let known = unit.module.definitions().len();
    link(&unit.module, unit.warp_size)?;
    unit.module.definitions()[known..].iter().for_each(|function| _ = function.with_attributes(&["alwaysinline"]));
    uninitialised::allow(&unit.module);
    primitives::describe_all(&unit.module);
    unit.run_llvm("always-inline,globaldce")
}

/// The library itself, without its function bodies.
pub fn open() -> Result<Module> {
    Module::open_lazily(BITCODE)
}

pub fn link(module: &Module, warp_size: u32) -> Result<()> {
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
    fix_warp_size(module, warp_size);
    Ok(())
}

/// The library is written for warps of either size.
fn fix_warp_size(module: &Module, warp_size: u32) {
    Primitive::WarpSize.calls(module).into_iter().for_each(|call| call.replace(Value::i32(warp_size)));
    Primitive::Lane.calls(module).into_iter().for_each(|call| call.set_result_range(0, warp_size.into()));
    if warp_size == WARP_SIZE {
        Primitive::BallotHigh.calls(module).into_iter().for_each(|call| call.replace(Value::i32(0)));
    }
}

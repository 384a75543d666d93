//! `amdgcnspirv`: clang's unoptimised IR for AMD GPUs in general, written as SPIR-V.
//!
//! It becomes the IR that clang would hand us, with its imports taken from our device library, and then a module like
//! those that `hipcc` makes.

use anyhow::Result;

use super::{amdgcn, imports, spirv};
use crate::{back, front::spirv::scope, ir::Value, passes};

/// The sealed, device-independent module.
pub fn import(bytes: &[u8]) -> Result<Vec<u8>> {
    let spirv::Program { module, kernels } = spirv::read_source(&spirv::parse(bytes)?)?;
    for instruction in module.definitions().into_iter().flat_map(Value::instructions) {
        if instruction.is_atomic() && instruction.has_scope(scope::GROUP) {
            instruction.set_scope("workgroup");
        }
    }
    imports::resolve(&module)?;
    for import in module.functions() {
        // gfx12's have `gfx12` in the names of their built-ins only, so the operands tell: there they are half as long.
        if let Some(name) = import.name().strip_prefix(spirv::AMD_INTRINSIC).filter(|name| name.starts_with("wmma_")) {
            let is_gfx11 = ["v16f16", "v16i16", "v4i32", "iu4_v8i32_v2i32"].iter().any(|end| name.ends_with(end));
            amdgcn::adopt(import, &name.replace('_', "."), if is_gfx11 { "gfx1100" } else { "gfx1200" });
        }
    }
    let mut unit = passes::reduce(module)?;
    for kernel in &mut unit.manifest.kernels {
        kernel.max_block_threads =
            kernels.iter().find(|read| read.name == kernel.name).and_then(|read| read.max_work_items);
    }
    let words = back::spirv::write(&unit.module, &unit.manifest)?;
    Ok(hipze_code_object::module::seal(&words, &unit.manifest))
}

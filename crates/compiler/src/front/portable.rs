//! `amdgcnspirv`: clang's unoptimised IR for AMD GPUs in general, written as SPIR-V.
//!
//! It becomes the IR that clang would hand us, with its imports taken from our device library, and then a module like
//! those that `hipcc` makes.

use anyhow::Result;

use super::{imports, spirv};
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
    let mut unit = passes::reduce(module)?;
    for kernel in &mut unit.manifest.kernels {
        kernel.max_block_threads =
            kernels.iter().find(|read| read.name == kernel.name).and_then(|read| read.max_work_items);
    }
    let words = back::spirv::write(&unit.module, &unit.manifest)?;
    Ok(hipze_code_object::module::seal(&words, &unit.manifest))
}

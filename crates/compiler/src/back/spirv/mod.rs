//! Writes verified IR as SPIR-V 1.4 in the OpenCL flavour.
//!
//! LLVM's pointers have no pointee and SPIR-V's do. Every variable is a flat array here, a pointer keeps the element
//! type of the step that made it, and each use casts it to what it needs. Across phis and calls it points to bytes.

mod arithmetic;
mod calls;
mod function;
mod memory;
mod writer;

use anyhow::{Context, Result};
use hipze_code_object::{convention::WARP_SIZE, manifest::Manifest};
use rspirv::{
    dr::Operand,
    spirv::{Capability, ExecutionMode, ExecutionModel},
};
use writer::Writer;

use crate::{
    ir::Module,
    passes::{source_name, walk},
};

/// An `OpName` with this text marks a load of memory that does not change while the kernel runs. It is only a hint.
pub const INVARIANT_LOAD: &str = "invariant";

pub fn write(module: &Module, manifest: &Manifest) -> Result<Vec<u32>> {
    let mut writer = Writer::new(module.layout());
    let mut interfaces = std::collections::HashMap::new();
    for function in module.definitions() {
        let context = || format!("error: cannot compile {}", source_name(function));
        interfaces.insert(function, function::write(&mut writer, function).with_context(context)?);
    }
    for kernel in &manifest.kernels {
        let function = module.function(&kernel.name).context("a kernel is missing")?;
        let mut interface: Vec<_> =
            walk::reachable(function).iter().flat_map(|part| &interfaces[part]).copied().collect();
        interface.sort_unstable();
        interface.dedup();
        let id = writer.function_id(function);
        writer.spirv.entry_point(ExecutionModel::Kernel, id, &kernel.name, interface);
        writer.spirv.execution_mode(id, ExecutionMode::ContractionOff, []);
        if kernel.linear {
            writer.need(Capability::SubgroupDispatch);
            writer.spirv.execution_mode(id, ExecutionMode::SubgroupSize, [WARP_SIZE]);
        }
    }
    Ok(writer.finish())
}

fn ids<const N: usize>(ids: [u32; N]) -> Vec<Operand> {
    ids.map(Operand::IdRef).to_vec()
}

//! Calls of the device library's `__hipze_amd_*` functions, which say what instructions compute.

use anyhow::{Result, ensure};

use crate::{
    ir::{Builder, Module, Type, Value},
    passes::{library, primitives::call_library, uninitialised},
};

pub fn symbol(name: &str) -> String {
    format!("__hipze_amd_{name}")
}

pub fn call(builder: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    call_library(builder, &symbol(name), result, arguments)
}

/// Links in the functions that the module calls. LLVM would let a call with other types than its callee's pass.
pub fn link(module: &Module, wave_size: u32) -> Result<()> {
    library::link(module, wave_size)?;
    // Inactive lanes compute too, with whatever their registers hold.
    uninitialised::allow(module);
    for function in module.definitions() {
        let has_its_types = |call: Value| call.called_type() == function.value_type();
        ensure!(function.calls().into_iter().all(has_its_types), "{} is called with other types", function.name());
    }
    Ok(())
}

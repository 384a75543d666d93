//! Gives the maths functions their bodies: a device's own first, then ours for all devices, then libclc's.

use anyhow::{Result, bail};

use crate::ir::{Builder, Linkage, Machine, Module, Value};

static LIBCLC: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libclc.bc"));
static COMMON: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/common.bc"));
pub static FOR_PTX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/ptx.bc"));

/// `device` is bitcode that defines some functions in the device's own way.
pub fn link(module: &Module, machine: &Machine, device: Option<&'static [u8]>) -> Result<()> {
    let offer = |bitcode: &'static [u8]| {
        if missing(module).is_empty() {
            return Ok(());
        }
        let library = Module::open_lazily(bitcode)?;
        machine.adopt(&library);
        for definition in library.functions().into_iter().chain(library.globals()) {
            if !definition.is_declaration() && definition.linkage() == Linkage::LLVMExternalLinkage {
                definition.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
            }
        }
        module.link(library)
    };
    device.map(offer).transpose()?;
    use_exact_forms(module);
    offer(COMMON)?;
    // One of ours calls libclc's function of the same name by this one.
    for original in missing(module) {
        if let Some(name) = original.name().strip_prefix("libclc.") {
            module.function(name).inspect(|ours| ours.set_name(&format!("own.{name}")));
            original.set_name(name);
        }
    }
    offer(LIBCLC)?;
    for function in missing(module) {
        if !function.name().ends_with("_subnormals_supported") {
            bail!("the maths function {} is not supported", function.name());
        }
        Builder::at_end(function.append_block("")).ret(Some(Value::bool(true)));
    }
    for function in module.definitions() {
        function.make_internal();
        // These would keep it from being inlined.
        for attribute in ["target-features", "target-cpu", "no-builtins", "frame-pointer"] {
            function.remove_string_attribute(attribute);
        }
    }
    for table in module.globals() {
        table.make_internal();
    }
    Ok(())
}

fn missing(module: &Module) -> Vec<Value> {
    let is_maths =
        |function: &Value| ["_Z", "__clc_", "libclc."].iter().any(|prefix| function.name().starts_with(prefix));
    module
        .functions()
        .into_iter()
        .filter(|function| function.is_declaration() && function.is_used())
        .filter(is_maths)
        .collect()
}

/// A `native_` or `half_` function that the device has no quick way for is the ordinary one.
fn use_exact_forms(module: &Module) {
    for function in missing(module) {
        let mangled = function.name();
        let rest = mangled.trim_start_matches("_Z").trim_start_matches(|digit: char| digit.is_ascii_digit());
        let Some(exact) = ["native_", "half_"].iter().find_map(|prefix| rest.strip_prefix(prefix)) else { continue };
        let name = format!("_Z{}{exact}", exact.len() - function.parameters().len());
        match module.function(&name) {
            Some(existing) => function.replace(existing),
            None => function.set_name(&name),
        }
    }
}

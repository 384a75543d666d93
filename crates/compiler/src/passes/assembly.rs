//! Replaces inline assembly, and those of AMD's intrinsics that the device library does not have.
//!
//! This follows inlining, which makes their operands constant, and removes the code that no kernel reaches.

use std::collections::HashMap;

use anyhow::Result;

use super::{Unit, library, primitives, refuse};
use crate::{
    front::{amd::Fragment, amdgcn},
    ir::{Builder, Ordering, Value},
};

pub fn run(unit: &mut Unit) -> Result<()> {
    let (mut functions, mut errors) = (HashMap::new(), Vec::new());
    for call in unit.instructions().into_iter().filter(|&instruction| amdgcn::is_machine_call(instruction)) {
        if is_empty(call) {
            remove(call);
            continue;
        }
        let translate = |fragment: Fragment| match functions.get(&fragment) {
            Some(&function) => Ok(function),
            None => fragment.translate(&unit.module).inspect(|&function| _ = functions.insert(fragment, function)),
        };
        match Fragment::of(call).and_then(translate) {
            Ok(function) => redirect(call, function),
            Err(cause) => {
                errors.push(refuse::error_at(call, &format!("{} cannot run here: {cause:#}", describe(call))))
            }
        }
    }
    refuse::fail_on(errors)?;
    if functions.is_empty() {
        return Ok(());
    }
    let known = unit.module.definitions().len();
    library::link(&unit.module)?;
    unit.module.definitions()[known..].iter().for_each(|function| _ = function.with_attributes(&["alwaysinline"]));
    primitives::describe_all(&unit.module);
    unit.run_llvm("always-inline,globaldce")
}

fn describe(call: Value) -> String {
    match call.callee().assembly_text() {
        Some(text) => format!("the inline assembly \"{}\"", text.trim().escape_debug()),
        None => format!("the built-in for llvm.{}", call.callee().name()),
    }
}

/// Keeps accesses to memory on their side of a place.
fn fence(builder: &Builder) {
    builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease).set_scope("singlethread");
}

fn redirect(call: Value, function: Value) {
    let builder = Builder::before(call);
    let is_volatile =
        call.ty().is_void() || call.callee().assembly_constraints().is_some_and(|it| it.contains("memory"));
    is_volatile.then(|| fence(&builder));
    let result = builder.call(function, &call.arguments());
    is_volatile.then(|| fence(&builder));
    call.replace(result);
}

/// Assembly with no instructions only holds the optimiser back. It may pass one value through.
fn is_empty(call: Value) -> bool {
    let passes_through = || call.arguments().last().is_some_and(|value| value.ty() == call.ty());
    call.callee().assembly_text().is_some_and(|text| text.trim().is_empty())
        && (call.ty().is_void() || passes_through())
}

fn remove(call: Value) {
    fence(&Builder::before(call));
    match call.arguments().last() {
        Some(&value) if !call.ty().is_void() => call.replace(value),
        _ => call.erase(),
    }
}

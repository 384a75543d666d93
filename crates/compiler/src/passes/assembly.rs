//! Replaces inline assembly, and those of AMD's intrinsics that the device library does not have.
//!
//! This follows inlining, which makes their operands constant, and removes the code that no kernel reaches.

use std::collections::HashMap;

use anyhow::Result;

use super::{Unit, library, refuse};
use crate::{
    front::{
        amd::{Fragment, buffer_intrinsics},
        amdgcn,
    },
    ir::{Builder, Ordering, Type, Value},
};

pub fn run(unit: &mut Unit) -> Result<()> {
    let (mut functions, mut errors, mut has_new_calls) = (HashMap::new(), Vec::new(), false);
    for call in unit.instructions().into_iter().filter(|&instruction| amdgcn::is_machine_call(instruction)) {
        if let Some(outputs) = passed_through(call) {
            remove(call, &outputs);
            continue;
        }
        let translate = |fragment: Fragment| match functions.get(&fragment) {
            Some(&function) => Ok(function),
            None => fragment.translate(&unit.module).inspect(|&function| _ = functions.insert(fragment, function)),
        };
        let function = match buffer_intrinsics::is_call(call) {
            true => buffer_intrinsics::translate(&unit.module, call),
            false => Fragment::of(call).and_then(translate),
        };
        has_new_calls = true;
        match function {
            Ok(function) => redirect(call, function),
            Err(cause) => {
                errors.push(refuse::error_at(call, &format!("{} cannot run here: {cause:#}", describe(call))))
            }
        }
    }
    refuse::fail_on(errors)?;
    if !has_new_calls {
        return Ok(());
    }
    library::inline_new_calls(unit)
}

fn describe(call: Value) -> String {
    match call.callee().assembly_text() {
        Some(text) => format!("the inline assembly \"{}\"", text.trim().escape_debug()),
        None => format!("the built-in for llvm.{}", call.callee().name()),
    }
}

fn redirect(call: Value, function: Value) {
    let builder = Builder::before(call);
    let is_volatile =
        call.ty().is_void() || call.callee().assembly_constraints().is_some_and(|it| it.contains("memory"));
    is_volatile.then(|| builder.compiler_fence());
    // Like the built-in for it, a wait stands for a fence in programs whose lanes pass values through memory.
    if call.callee().assembly_text().is_some_and(|text| text.trim_start().starts_with("s_wait")) {
        builder.fence(Ordering::LLVMAtomicOrderingAcquireRelease).set_scope("workgroup");
    }
    let result = builder.call(function, &call.arguments());
    is_volatile.then(|| builder.compiler_fence());
    call.replace(result);
}

/// Assembly with no instructions only holds the optimiser back. If this is such, gives the input that each of its outputs
/// is tied to.
fn passed_through(call: Value) -> Option<Vec<Value>> {
    call.callee().assembly_text().filter(|text| text.trim().is_empty())?;
    let constraints = call.callee().assembly_constraints()?;
    let is_result = |constraint: &&str| constraint.starts_with('=') && !constraint.contains('*');
    let (results, others): (Vec<_>, Vec<_>) = constraints.split(',').enumerate().partition(|(_, it)| is_result(it));
    let types = if call.ty().is_struct() { call.ty().members() } else { vec![call.ty()] };
    let tied_to = |((output, _), ty): ((usize, _), Type)| {
        let input = others.iter().position(|(_, constraint)| constraint.parse() == Ok(output))?;
        Some(call.operand(input)).filter(|input| input.ty() == ty)
    };
    results.into_iter().zip(types).map(tied_to).collect()
}

fn remove(call: Value, outputs: &[Value]) {
    let builder = Builder::before(call);
    builder.compiler_fence();
    match outputs {
        [] => call.erase(),
        &[only] => call.replace(only),
        several => call.replace(builder.compose(call.ty(), several)),
    }
}

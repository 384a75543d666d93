//! Refuses what no device can run, while the IR still knows its source lines. Code that is never reached is gone.

use anyhow::{Result, bail};

use super::{Unit, primitives, source_name, walk};
use crate::ir::{Builder, Opcode, Ordering, SpirSpace, Value};

const LINK_HINT: &str = "define it in this file, or compile and link with -fgpu-rdc";

pub fn run(unit: &mut Unit) -> Result<()> {
    let mut errors = Vec::new();
    for function in unit.module.definitions() {
        for instruction in function.instructions() {
            if is_empty_assembly(instruction) {
                remove_assembly(instruction);
            } else if let Some(problem) = problem(instruction) {
                let place = instruction.own_line().map_or_else(String::new, |(file, line)| format!("{file}:{line}: "));
                errors.push(format!("{place}error: {problem} (in {})", source_name(function)));
            }
        }
    }
    for variable in unit.module.globals() {
        let problem = variable.initializer().and_then(undefined_symbol);
        errors.extend(problem.map(|problem| format!("error: {problem} (in {})", source_name(variable))));
    }
    errors.dedup();
    errors.truncate(20);
    if !errors.is_empty() {
        bail!("{}", errors.join("\n"));
    }
    if !unit.module.wants_lines() {
        unit.module.strip_debug_info();
    }
    Ok(())
}

/// Assembly with no instructions only holds the optimiser back. It may pass one value through.
fn is_empty_assembly(instruction: Value) -> bool {
    let text = instruction.is(Opcode::LLVMCall).then(|| instruction.callee().assembly_text()).flatten();
    let passes_through = || instruction.arguments().last().is_some_and(|value| value.ty() == instruction.ty());
    text.is_some_and(|text| text.trim().is_empty()) && (instruction.ty().is_void() || passes_through())
}

fn remove_assembly(call: Value) {
    Builder::before(call).fence(Ordering::LLVMAtomicOrderingAcquireRelease).set_scope("singlethread");
    match call.arguments().last() {
        Some(&value) if !call.ty().is_void() => call.replace(value),
        _ => call.erase(),
    }
}

fn problem(instruction: Value) -> Option<String> {
    match instruction.opcode()? {
        Opcode::LLVMCall if let Some(text) = instruction.callee().assembly_text() => {
            Some(format!("inline assembly cannot run on hipze's devices: \"{}\"", text.trim().escape_debug()))
        }
        Opcode::LLVMCall if walk::intrinsic(instruction).as_deref() == Some("llvm.va_start") => {
            Some("a device function cannot read variadic arguments; use a parameter pack".into())
        }
        Opcode::LLVMAlloca
            if instruction.operand(0).as_u64().is_none()
                || instruction.block() != instruction.block().function().entry() =>
        {
            Some("device code cannot allocate stack memory of variable size".into())
        }
        Opcode::LLVMIndirectBr | Opcode::LLVMCallBr => Some("device code cannot use a computed goto".into()),
        _ => instruction.operands().into_iter().find_map(undefined_symbol),
    }
}

fn undefined_symbol(value: Value) -> Option<String> {
    let mut problem = None;
    walk::for_each_global(value, &mut |global| {
        if !global.is_declaration() || global.ty().spir_space() == SpirSpace::SHARED {
        } else if global.is_global_variable() {
            problem = Some(format!("undefined device variable {}; {LINK_HINT}", source_name(global)));
        } else if global.intrinsic_name().is_none() && !primitives::is_known(&global.name()) {
            problem = Some(format!("undefined device function {}; {LINK_HINT}", source_name(global)));
        }
    });
    problem
}

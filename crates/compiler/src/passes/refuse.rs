//! Refuses what no device can run, while the IR still knows its source lines. Code that is never reached is gone.

use anyhow::{Result, ensure};

use super::{Unit, primitives, source_name, walk};
use crate::{
    front::amdgcn,
    ir::{Opcode, SpirSpace, Type, Value},
};

const LINK_HINT: &str = "define it in this file, or compile and link with -fgpu-rdc";

pub fn run(unit: &mut Unit) -> Result<()> {
    let mut errors = Vec::new();
    errors.extend(unit.instructions().into_iter().filter_map(|it| Some(error_at(it, &problem(it)?))));
    if unit.manifest.architecture.is_some() {
        let narrow = unit.instructions().into_iter().filter(|&it| needs_size_of_shared_pointer(it));
        errors.extend(narrow.map(|it| error_at(it, "a pointer of address space 3 cannot be stored or made from bits")));
    }
    for variable in unit.module.globals() {
        let problem = variable.initializer().and_then(undefined_symbol);
        errors.extend(problem.map(|problem| format!("error: {problem} (in {})", source_name(variable))));
    }
    fail_on(errors)?;
    if !unit.module.wants_lines() {
        unit.module.strip_debug_info();
    }
    Ok(())
}

pub fn error_at(instruction: Value, problem: &str) -> String {
    let place = instruction.own_line().map_or_else(String::new, |(file, line)| format!("{file}:{line}: "));
    format!("{place}error: {problem} (in {})", source_name(instruction.block().function()))
}

pub fn fail_on(mut errors: Vec<String>) -> Result<()> {
    errors.dedup();
    errors.truncate(20);
    ensure!(errors.is_empty(), "{}", errors.join("\n"));
    Ok(())
}

/// Such a pointer has 32 bits in the source, and 64 here.
fn needs_size_of_shared_pointer(instruction: Value) -> bool {
    let is_shared = |value: Value| value.ty() == Type::pointer(SpirSpace::SHARED);
    let is_made_from_bits =
        |it: Value| it.is_constant() && walk::operation(it) == Some(Opcode::LLVMIntToPtr) && is_shared(it);
    match instruction.opcode() {
        _ if walk::address(instruction).is_some_and(is_made_from_bits) => true,
        Some(Opcode::LLVMIntToPtr | Opcode::LLVMLoad) => is_shared(instruction),
        Some(Opcode::LLVMStore) => is_shared(instruction.operand(0)),
        _ => false,
    }
}

fn problem(instruction: Value) -> Option<String> {
    match instruction.opcode()? {
        Opcode::LLVMCall if walk::intrinsic(instruction).as_deref() == Some("llvm.va_start") => {
            Some("a device function cannot read variadic arguments; use a parameter pack".into())
        }
        Opcode::LLVMCall if amdgcn::is_stack_query(&instruction.callee().name()) => {
            Some("device code has no return address or frame address".into())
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
        } else if ["__ockl_", "__ocml_"].iter().any(|prefix| global.name().starts_with(prefix)) {
            problem = Some(format!("hipze's device library does not have AMD's {}", global.name()));
        } else if global.intrinsic_name().is_none() && !primitives::is_known(&global.name()) {
            problem = Some(format!("undefined device function {}; {LINK_HINT}", source_name(global)));
        }
    });
    problem
}

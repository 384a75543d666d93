//! Decides which functions stay functions. Inlining keeps shapes known, but each copy is 32 lanes wide, so a large
//! function with several callers is better widened once.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::suspend;
use crate::{
    ir::{AttributeSite, DeviceSpace, Module, Value},
    primitive::Primitive,
};

/// How many instructions the copies of a function may add. Pointer arguments lose most by a call.
const BUDGET: usize = 200;
const BUDGET_WITH_POINTERS: usize = 4000;
const ALWAYS_SMALL: usize = 40;

#[derive(Clone, Copy, Default)]
struct Summary {
    /// Instructions, inlined callees included.
    size: usize,
    /// It needs what only the kernel's own function has: the group's state, and the right to suspend.
    needs_root: bool,
    is_inlined: bool,
}

pub fn run(module: &Module, root: Value) -> Result<()> {
    let mut summaries = HashMap::new();
    summarize(root, &mut summaries)?;
    for (function, summary) in summaries.into_iter().filter(|(function, _)| *function != root) {
        function
            .remove_attribute(AttributeSite::Function, "alwaysinline")
            .remove_attribute(AttributeSite::Function, "noinline");
        function.with_attributes(&[if summary.is_some_and(|summary| summary.is_inlined) {
            "alwaysinline"
        } else {
            "noinline"
        }]);
    }
    module.run_passes("always-inline,globaldce", None)
}

fn summarize(function: Value, summaries: &mut HashMap<Value, Option<Summary>>) -> Result<Summary> {
    match summaries.get(&function) {
        Some(Some(summary)) => return Ok(*summary),
        Some(None) => bail!("recursion is not supported"),
        None => summaries.insert(function, None),
    };
    let mut summary = Summary::default();
    for instruction in function.instructions() {
        summary.size += 1;
        summary.needs_root |= Primitive::of(instruction)
            .is_some_and(|primitive| !primitive.is_warp_operation() && primitive != Primitive::Lane)
            || instruction.operands().into_iter().any(names_shared_variable);
        if let Some(callee) = instruction.called_function().filter(|callee| !callee.is_declaration()) {
            let callee = summarize(callee, summaries)?;
            summary.size = summary.size.saturating_add(if callee.is_inlined { callee.size } else { 0 });
            summary.needs_root |= callee.needs_root;
        }
    }
    summary.needs_root |= suspend::examine(function);
    let parameters = function.parameters();
    let copies_arguments =
        (0..parameters.len()).any(|index| function.has_attribute(AttributeSite::Parameter(index), "byval"));
    let has_pointers = parameters.iter().any(|parameter| parameter.ty().is_pointer());
    // Atomics run lane by lane, whatever is known of their addresses.
    let gains_most = has_pointers && !function.has_string_attribute(suspend::POLLS);
    let budget = if gains_most { BUDGET_WITH_POINTERS } else { BUDGET };
    let growth = summary.size.saturating_mul(function.calls().len().saturating_sub(1));
    summary.is_inlined = summary.needs_root || copies_arguments || summary.size <= ALWAYS_SMALL || growth <= budget;
    summaries.insert(function, Some(summary));
    Ok(summary)
}

pub fn names_shared_variable(value: Value) -> bool {
    if value.is_global_variable() {
        return value.ty().device_space() == DeviceSpace::SHARED;
    }
    value.const_opcode().is_some() && value.operands().into_iter().any(names_shared_variable)
}

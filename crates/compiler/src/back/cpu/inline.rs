//! Decides which functions stay functions. Inlining keeps shapes known, but each copy is 32 lanes wide, so a large
//! function with several callers is better widened once. One that seldom runs is not widened at all, and runs lane by lane.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::suspend;
use crate::{
    back::is_rare,
    byte_dot::ByteDot,
    ir::{AttributeSite, Builder, DeviceSpace, Module, Value},
    passes::{mfma, walk},
    primitive::{Effects, Primitive},
    tile::Form,
};

/// Marks a function that is not widened.
pub const SCALAR: &str = "hipze.scalar";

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
    module.definitions().into_iter().for_each(use_lane_in_matrix_function);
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
    let scalar: Vec<_> = module.definitions().into_iter().filter(|it| it.has_string_attribute(SCALAR)).collect();
    // Each round brings in the calls of those that it inlined.
    for _ in (0..module.definitions().len()).take_while(|_| inline_callees(&scalar)) {
        module.run_passes("always-inline", None)?;
    }
    module.run_passes("always-inline,globaldce", None)
}

/// These use the thread's index only for its lane. Without it they can stay calls, of which a kernel may have hundreds.
fn use_lane_in_matrix_function(function: Value) {
    if Form::of_function(&function.name()).is_some() || function.name().contains(mfma::PREFIX) {
        for id in Primitive::LocalId.calls_in(function) {
            id.replace(Primitive::Lane.call(&Builder::before(id), &[]));
        }
    }
}

/// Whether a function needs nothing of other lanes.
fn works_alone(function: Value) -> bool {
    let instructions = walk::reachable(function).into_iter().flat_map(Value::instructions);
    instructions.filter_map(Primitive::of).all(|primitive| primitive == Primitive::WarpBarrier)
}

/// Asks for what scalar functions call to be inlined, since it may be widened for other callers. Tells whether there is any.
fn inline_callees(scalar: &[Value]) -> bool {
    let calls = scalar.iter().flat_map(|function| function.instructions());
    let is_wide = |callee: Value| !callee.is_declaration() && !scalar.contains(&callee);
    let wide: Vec<_> = calls.filter(|call| call.called_function().is_some_and(is_wide)).collect();
    for call in &wide {
        call.remove_attribute(AttributeSite::Function, "noinline").with_attributes(&["alwaysinline"]);
    }
    !wide.is_empty()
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
    // A dot product has a vector form of its own.
    let is_dot = ByteDot::named(&function.name()).is_some();
    if is_dot {
        Effects::Pure.describe(function);
    }
    let is_scalar = (is_rare(function) || is_dot) && !copies_arguments && !summary.needs_root && works_alone(function);
    if is_scalar {
        function.add_string_attribute(SCALAR, "");
    }
    let growth = summary.size.saturating_mul(function.calls().len().saturating_sub(1));
    let is_cheap = summary.size <= ALWAYS_SMALL || growth <= budget;
    summary.is_inlined = summary.needs_root || copies_arguments || is_cheap && !is_scalar;
    summaries.insert(function, Some(summary));
    Ok(summary)
}

pub fn names_shared_variable(value: Value) -> bool {
    if value.is_global_variable() {
        return value.ty().device_space() == DeviceSpace::SHARED;
    }
    value.const_opcode().is_some() && value.operands().into_iter().any(names_shared_variable)
}

//! Runs a small loop in which each lane walks its own stretch of memory, such as a sparse row, one lane after another.
//!
//! As vector code it would gather each element, and go on for as long as the longest walk. As scalar code it reads
//! whole cache lines in order.

use std::collections::HashMap;

use super::inline::SCALAR;
use crate::{
    divergence::{Divergence, Model},
    ir::{Block, Builder, Cfg, DeviceSpace, Module, Opcode::*, Type, Value},
};

/// With more than this around each gather, vector arithmetic wins.
const INSTRUCTIONS_PER_GATHER: usize = 7;

pub fn outline(module: &Module, function: Value, width: u32, model: Model) {
    let cfg = Cfg::new(function);
    let bodies = cfg.loops.iter().filter(|each| each.header == each.last).map(|each| cfg.blocks[each.header]);
    let mut candidates: Vec<_> = bodies.filter(|&body| only_reads(body) && !walking_loads(body).is_empty()).collect();
    if candidates.is_empty() {
        return;
    }
    let divergence = Divergence::new(function, width, model);
    let is_gather = |load: &Value| load.is(LLVMLoad) && divergence.shape(load.operand(0)).form().is_none();
    candidates.retain(|&body| {
        let instructions = body.instructions();
        walking_loads(body).iter().any(is_gather)
            && instructions.len()
                <= INSTRUCTIONS_PER_GATHER * instructions.iter().filter(|step| is_gather(step)).count()
    });
    candidates.into_iter().for_each(|body| move_to_function(module, body));
}

fn only_reads(body: Block) -> bool {
    body.instructions().into_iter().all(|step| match step.opcode() {
        Some(LLVMLoad) => {
            step.operand(0).ty().device_space() == DeviceSpace::GLOBAL && !step.is_volatile() && !step.is_atomic()
        }
        Some(LLVMCall) => step.callee().intrinsic_name().is_some() && !step.ty().is_void(),
        Some(LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence) => false,
        _ => true,
    })
}

/// The loads whose address follows a counter that each round changes by a constant.
fn walking_loads(body: Block) -> Vec<Value> {
    fn follows_counter(value: Value, body: Block) -> bool {
        match value.opcode().filter(|_| value.block() == body) {
            Some(LLVMPHI) => {
                let next = value.incoming_from(body);
                (next.is(LLVMAdd) || next.is(LLVMGetElementPtr))
                    && next.operand(0) == value
                    && next.operand(1).is_constant()
            }
            Some(LLVMGetElementPtr | LLVMSExt | LLVMZExt | LLVMAdd | LLVMMul | LLVMShl | LLVMIntToPtr) => {
                value.operands().into_iter().any(|operand| follows_counter(operand, body))
            }
            _ => false,
        }
    }
    body.instructions().into_iter().filter(|step| step.is(LLVMLoad) && follows_counter(step.operand(0), body)).collect()
}

/// The block is left with a call in place of its loop. The function is in LCSSA form.
fn move_to_function(module: &Module, body: Block) {
    let steps = body.instructions();
    let (branch, exit) = (steps[steps.len() - 1], body.successors().into_iter().find(|&to| to != body));
    let (Some(exit), Some(condition)) = (exit, branch.condition()) else { return };
    let is_outside = |value: &Value| !value.is_constant() && !steps.contains(value);
    let mut inputs: Vec<Value> = Vec::new();
    for operand in
        steps[..steps.len() - 1].iter().flat_map(|step| step.operands()).chain([condition]).filter(is_outside)
    {
        inputs.extend((!inputs.contains(&operand)).then_some(operand));
    }
    let outputs: Vec<_> = steps.iter().copied().filter(|step| step.users().iter().any(is_outside)).collect();
    let types = |values: &[Value]| values.iter().map(|value| value.ty()).collect::<Vec<_>>();
    let result = Type::structure(&types(&outputs), false);
    let function = module.add_function("walk", Type::function(result, &types(&inputs), false)).make_internal();
    function.add_string_attribute(SCALAR, "").with_attributes(&["alwaysinline"]);

    let [entry, round, end] = ["entry", "round", "end"].map(|name| function.append_block(name));
    Builder::at_end(entry).branch(round);
    let mut copies: HashMap<_, _> = inputs.iter().copied().zip(function.parameters()).collect();
    let builder = Builder::at_end(round);
    for &step in &steps[..steps.len() - 1] {
        copies.insert(
            step,
            if step.is(LLVMPHI) { builder.phi(step.ty(), &[]) } else { builder.insert(step.duplicate()) },
        );
    }
    let copy_of = |value: Value| copies.get(&value).copied().unwrap_or(value);
    for &step in &steps[..steps.len() - 1] {
        if step.is(LLVMPHI) {
            for (value, from) in step.incoming() {
                copy_of(step).add_incoming(copy_of(value), if from == body { round } else { entry });
            }
        } else {
            step.operands()
                .into_iter()
                .enumerate()
                .for_each(|(at, operand)| copy_of(step).set_operand(at, copy_of(operand)));
        }
    }
    let [then, otherwise] = [0, 1].map(|side| if branch.successors()[side] == body { round } else { end });
    builder.branch_if(copy_of(condition), then, otherwise);
    builder.move_to_end(end);
    builder.ret(Some(builder.compose(result, &outputs.iter().copied().map(copy_of).collect::<Vec<_>>())));

    builder.move_before(branch);
    let call = builder.call(function, &inputs);
    (0..).zip(&outputs).for_each(|(index, output)| output.replace_uses(builder.extract(call, index)));
    builder.branch(exit);
    steps.into_iter().rev().for_each(Value::erase);
}

//! Refuses a module that is outside the subset that the back end writes correctly.

use anyhow::{Context, Result, bail};

use super::{Unit, is_kernel, primitives, recursion, source_name, types, walk};
use crate::{
    ir::{Opcode::*, SpirSpace, Value, ValueKind},
    primitive::{Primitive, Stage},
};

pub fn run(unit: &mut Unit) -> Result<()> {
    unit.module.verify().context("error: hipze's compiler has a fault")?;
    if let Some(cycle) = recursion::cycles(unit.module.definitions()).first() {
        bail!("error: cannot remove the recursion of {}", source_name(cycle[0]));
    }
    for function in unit.module.definitions() {
        for instruction in function.instructions() {
            if let Some(problem) = problem(instruction) {
                bail!("error: cannot compile {}: {problem} in `{instruction}`", source_name(function));
            }
        }
    }
    unit.manifest.validate().map_err(anyhow::Error::msg)
}

fn problem(instruction: Value) -> Option<&'static str> {
    let is_pair = |value: Value| value.is(LLVMAtomicCmpXchg);
    let operands = if instruction.is(LLVMCall) { instruction.arguments() } else { instruction.operands() };
    let mut values =
        operands.iter().chain([&instruction]).filter(|value| value.kind() != ValueKind::LLVMBasicBlockValueKind);
    if !values.all(|&value| is_pair(value) || types::is_legal(value.ty())) {
        return Some("no device has a type");
    }
    if !operands.iter().all(|&operand| is_plain_constant(operand)) {
        return Some("a constant is too complex");
    }
    let on_vectors = operands.iter().chain([&instruction]).any(|value| value.ty().is_vector());
    let is_supported = match instruction.opcode()? {
        LLVMLoad | LLVMStore if instruction.is_atomic() => !on_vectors,
        LLVMLoad | LLVMStore | LLVMBitCast | LLVMPHI | LLVMFreeze | LLVMRet => true,
        LLVMExtractElement | LLVMInsertElement => true,
        LLVMSelect => !instruction.operand(0).ty().is_vector(),
        LLVMCall => instruction.called_function().is_some_and(|callee| is_callable(instruction, callee)),
        LLVMExtractValue => is_pair(instruction.operand(0)) && instruction.indices() == [0],
        LLVMAlloca => {
            instruction.operand(0).as_u64().is_some() && instruction.block() == instruction.block().function().entry()
        }
        LLVMAddrSpaceCast => is_supported_cast(instruction),
        LLVMBr | LLVMSwitch | LLVMUnreachable | LLVMFence | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMGetElementPtr
        | LLVMICmp | LLVMFCmp | LLVMFNeg | LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem
        | LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMShl | LLVMLShr | LLVMAShr | LLVMAnd | LLVMOr | LLVMXor
        | LLVMTrunc | LLVMZExt | LLVMSExt | LLVMFPToUI | LLVMFPToSI | LLVMUIToFP | LLVMSIToFP | LLVMFPTrunc
        | LLVMFPExt | LLVMPtrToInt | LLVMIntToPtr => !on_vectors,
        _ => false,
    };
    (!is_supported).then_some("no device has the operation")
}

fn is_callable(call: Value, callee: Value) -> bool {
    use Primitive::*;
    match Primitive::of(call) {
        Some(LocalId | LocalSize | BlockIdx | GridDim) => call.operand(0).as_u64().is_some_and(|axis| axis < 3),
        Some(other) => other.stage() == Stage::BackEnd,
        None if callee.is_declaration() => primitives::is_known(&callee.name()),
        None => !is_kernel(callee) && call.called_type() == callee.value_type(),
    }
}

fn is_supported_cast(cast: Value) -> bool {
    [cast, cast.operand(0)].iter().all(|pointer| pointer.ty().spir_space() != SpirSpace::CONSTANT)
}

fn is_plain_constant(value: Value) -> bool {
    let operands_are_plain = || value.operands().into_iter().all(is_plain_constant);
    match walk::operation(value) {
        _ if !value.is_constant() => true,
        Some(LLVMAddrSpaceCast) => is_supported_cast(value) && operands_are_plain(),
        Some(_) => types::is_legal(value.ty()) && operands_are_plain(),
        None if value.is_global_variable() => {
            !value.is_declaration() && matches!(value.ty().spir_space(), SpirSpace::SHARED | SpirSpace::CONSTANT)
        }
        None => !value.is_function() && operands_are_plain(),
    }
}

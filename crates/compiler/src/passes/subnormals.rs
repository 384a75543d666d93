//! Flushes subnormal `float`s to zero in the functions that were compiled with `-fgpu-flush-denormals-to-zero`.
//!
//! AMD's hardware has a mode for this, in which arithmetic takes a subnormal operand as zero, and gives zero for a
//! subnormal result. Moves, signs and selections keep the bits. Not all of our devices have such a mode, so the operands
//! and results get calls that later become code. The device library keeps subnormal numbers inside its own functions.

use std::collections::HashSet;

use anyhow::Result;

use super::{Unit, contraction, primitives, walk};
use crate::{
    front::amdgcn,
    ir::{Builder, Opcode::*, RealPredicate, Type, Value},
};

const MODE: &str = "denormal-fp-math-f32";
/// The attribute of inline assembly, or of an intrinsic of AMD's, in a function that flushes.
pub const FLUSHES: &str = "hipze.flushes";
const FLUSH: &str = "__hipze_flush_";

/// The prefixes of the library's functions that compute, and the intrinsics that do not.
const MATHS: [&str; 4] = ["__ocml_", "__builtin_amdgcn_", "__hipze_convert_", "__ockl_atomic_add_"];
const ON_BITS: [&str; 8] = [
    "llvm.fabs",
    "llvm.copysign",
    "llvm.is.fpclass",
    "__ocml_fabs_f32",
    "__ocml_copysign_f32",
    "__ocml_signbit_f32",
    "__ocml_nextafter_f32",
    "__ocml_isnormal_f32",
];

/// This must come before the library is linked, and before any inlining.
pub fn mark(unit: &mut Unit) -> Result<()> {
    for function in unit.module.definitions().into_iter().filter(|function| function.has_string_attribute(MODE)) {
        // LLVM would not inline the library's functions into one of another mode.
        function.remove_string_attribute(MODE);
        for call in function.instructions().into_iter().filter(|&it| amdgcn::is_machine_call(it)) {
            call.add_string_attribute(FLUSHES, "");
        }
        let arithmetic: Vec<_> = function.instructions().into_iter().filter(|&it| computes(it)).collect();
        let is_fused = |product: Value| {
            let is_sum = |user: Value| (user.is(LLVMFAdd) || user.is(LLVMFSub)) && contraction::may_fuse(user);
            product.is(LLVMFMul) && contraction::may_fuse(product) && product.users().into_iter().all(is_sum)
        };
        for instruction in arithmetic {
            for (index, operand) in instruction.operands().into_iter().enumerate() {
                if is_float(operand) && !is_fused(operand) {
                    instruction.set_operand(index, call(&Builder::before(instruction), operand));
                }
            }
            if is_float(instruction) && !is_fused(instruction) {
                let flushed = call(&Builder::after(instruction), instruction);
                instruction.replace_uses(flushed);
                flushed.set_operand(0, instruction);
            }
        }
    }
    Ok(())
}

/// Makes code of the calls whose operand may be subnormal.
pub fn expand(unit: &mut Unit) -> Result<()> {
    let calls: Vec<_> = unit.instructions().into_iter().filter(|&it| is_flush(it)).collect();
    let needed: Vec<_> = calls.iter().map(|call| may_be_subnormal(call.operand(0))).collect();
    for (call, is_needed) in calls.into_iter().zip(needed) {
        call.replace(if is_needed { flushed(&Builder::before(call), call.operand(0)) } else { call.operand(0) });
    }
    Ok(())
}

pub fn is_marker(function: &str) -> bool {
    function.starts_with(FLUSH)
}

/// A `float`, or the zero of its sign if it is subnormal.
pub fn flushed(builder: &Builder, value: Value) -> Value {
    let (ty, size) = (value.ty(), builder.apply("llvm.fabs", &[value]));
    let is_normal = builder.fcmp(RealPredicate::LLVMRealUGE, size, ty.const_float(f32::MIN_POSITIVE.into()));
    builder.select(is_normal, value, builder.apply("llvm.copysign", &[ty.zero(), value]))
}

fn is_float(value: Value) -> bool {
    value.ty().scalar() == Type::f32()
}

fn computes(instruction: Value) -> bool {
    match instruction.called_function() {
        Some(callee) => {
            let name = walk::intrinsic(instruction).unwrap_or_else(|| callee.name());
            (name.starts_with("llvm.") || MATHS.iter().any(|prefix| name.starts_with(prefix)))
                && !ON_BITS.contains(&name.as_str())
        }
        None => matches!(
            instruction.opcode(),
            Some(
                LLVMFAdd
                    | LLVMFSub
                    | LLVMFMul
                    | LLVMFDiv
                    | LLVMFRem
                    | LLVMFCmp
                    | LLVMFPExt
                    | LLVMFPTrunc
                    | LLVMAtomicRMW
            )
        ),
    }
}

fn call(builder: &Builder, value: Value) -> Value {
    primitives::call_pure(builder, &format!("{FLUSH}{}", value.ty().lanes()), value.ty(), &[value])
}

fn is_flush(value: Value) -> bool {
    value.called_function().is_some_and(|callee| is_marker(&callee.name()))
}

fn may_be_subnormal(value: Value) -> bool {
    let (mut work, mut seen) = (vec![value], HashSet::new());
    while let Some(value) = work.pop() {
        match value.opcode() {
            _ if !seen.insert(value) || is_flush(value) => {}
            Some(LLVMSIToFP | LLVMUIToFP) => {}
            Some(LLVMPHI | LLVMFNeg) => work.extend(value.operands()),
            Some(LLVMSelect) => work.extend(&value.operands()[1..]),
            None if value.is_constant()
                && value.as_bits().is_some_and(|bits| !f32::from_bits(bits as u32).is_subnormal()) => {}
            _ => return true,
        }
    }
    false
}

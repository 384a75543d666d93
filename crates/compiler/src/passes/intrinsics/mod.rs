//! Replaces each of LLVM's intrinsics with plain instructions or one of OpenCL.std. All operands are scalars by now.

mod float;
mod integer;

use anyhow::Result;

use super::{Unit, walk};
use crate::ir::{Builder, Opcode, Type, Value};

/// Hints for the optimiser, which has finished.
const HINTS: &str = "assume lifetime.start lifetime.end invariant.start invariant.end experimental.noalias.scope.decl \
    sideeffect donothing prefetch var.annotation fake.use";

/// Intrinsics that give their first argument.
const IDENTITIES: &str = "launder.invariant.group strip.invariant.group ptr.annotation annotation arithmetic.fence \
    canonicalize expect expect.with.probability ssa.copy";

/// The reductions that LLVM's own pass leaves, since they must handle NaNs.
const REDUCTIONS: [(&str, &str); 4] = [
    ("vector.reduce.fmax", "llvm.maxnum"),
    ("vector.reduce.fmin", "llvm.minnum"),
    ("vector.reduce.fmaximum", "llvm.maximum"),
    ("vector.reduce.fminimum", "llvm.minimum"),
];

pub fn run(unit: &mut Unit) -> Result<()> {
    // An expansion may use simpler intrinsics.
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for instruction in unit.instructions() {
            changed |= lower(instruction);
        }
    }
    Ok(())
}

fn lower(call: Value) -> bool {
    if call.is(Opcode::LLVMFRem) {
        call.replace(super::primitives::call_opencl(&Builder::before(call), "fmod", &call.operands()));
        return false;
    }
    let Some(name) = walk::intrinsic(call) else { return false };
    let name = name.trim_start_matches("llvm.");
    let is_among = |list: &str| list.split(' ').any(|entry| entry == name);
    if is_among(HINTS) {
        call.erase();
        return false;
    }
    let (builder, arguments) = (Builder::before(call), call.arguments());
    let result = match arguments.first().map(|first| first.ty()) {
        _ if is_among(IDENTITIES) => Some(arguments[0]),
        Some(ty) if ty.is_int() => integer::expand(&builder, name, &arguments, call.ty()),
        Some(ty) if ty.is_float() => float::expand(&builder, name, &arguments, call),
        _ if let Some(pairwise) = REDUCTIONS.iter().find(|row| row.0 == name).map(|row| row.1) => {
            let members = (0..arguments[0].ty().lanes()).map(|index| builder.extract(arguments[0], index));
            members.reduce(|left, right| builder.apply(pairwise, &[left, right]))
        }
        _ if name == "ptrmask" => {
            let dropped = builder.and(builder.ptr_to_int(arguments[0], Type::i64()), builder.not(arguments[1]));
            Some(builder.offset(arguments[0], builder.sub(Value::i64(0), dropped)))
        }
        _ => None,
    };
    // The verifier names what is left.
    result.inspect(|&result| call.replace(result)).is_some()
}

//! Uses the `.ftz` form of an approximate instruction where the code flushes its subnormal numbers anyway. That form is
//! one instruction of the hardware, and the other needs three more to keep such numbers.

use super::primitives::nvvm;
use crate::{
    ir::{Builder, Module, Opcode, RealPredicate::*, Value},
    passes::walk,
};

const MOST_DEPTH: u32 = 8;

pub fn use_instructions(module: &Module) {
    for it in module.definitions().into_iter().flat_map(Value::instructions).collect::<Vec<_>>() {
        // A root's reciprocal is never subnormal, and 2 to a subnormal power is 1.
        if is_call(it, "llvm.nvvm.rsqrt.approx.f")
            && let Some(flush) = Flush::of(it.operand(0))
        {
            let number = if flush.keeps_sign || is_never_negative(flush.number, MOST_DEPTH) {
                flush.number
            } else {
                it.operand(0)
            };
            it.replace(nvvm(&Builder::before(it), "rsqrt.approx.ftz.f", &[number]));
        } else if let Some(Flush { number: power, .. }) = Flush::of(it)
            && is_call(power, "llvm.nvvm.ex2.approx")
        {
            it.replace(Builder::before(it).apply("llvm.nvvm.ex2.approx.ftz", &[power.operand(0)]));
        }
    }
}

/// `|number| < FLT_MIN ? zero : number`
struct Flush {
    number: Value,
    /// The zero has the number's sign. LLVM leaves a plain one where it knows that sign.
    keeps_sign: bool,
}

impl Flush {
    fn of(select: Value) -> Option<Self> {
        let test = select.is(Opcode::LLVMSelect).then(|| select.operand(0)).filter(|test| test.is(Opcode::LLVMFCmp))?;
        let (zero, number) = match test.real_predicate() {
            LLVMRealOLT => (select.operand(1), select.operand(2)),
            LLVMRealUGE => (select.operand(2), select.operand(1)),
            _ => return None,
        };
        let (size, ty) = (test.operand(0), number.ty());
        let keeps_sign = is_call(zero, "llvm.copysign") && zero.arguments() == [ty.zero(), number];
        let is_flush = is_call(size, "llvm.fabs")
            && size.operand(0) == number
            && test.operand(1) == ty.const_float(f32::MIN_POSITIVE.into())
            && (keeps_sign || zero == ty.zero());
        is_flush.then_some(Self { number, keeps_sign })
    }
}

/// As a sum of squares is.
fn is_never_negative(number: Value, depth: u32) -> bool {
    let holds = |index| depth > 0 && is_never_negative(number.operand(index), depth - 1);
    let holds_for_product = || number.operand(0) == number.operand(1) || (holds(0) && holds(1));
    match number.opcode() {
        Some(Opcode::LLVMFAdd) => holds(0) && holds(1),
        Some(Opcode::LLVMFMul) => holds_for_product(),
        Some(Opcode::LLVMSelect) => holds(1) && holds(2),
        _ if is_call(number, "llvm.fma") => holds_for_product() && holds(2),
        _ => is_call(number, "llvm.fabs") || number.as_bits().is_some_and(|bits| bits >> 31 == 0),
    }
}

fn is_call(call: Value, intrinsic: &str) -> bool {
    walk::intrinsic(call).as_deref() == Some(intrinsic)
}

//! Converts floats to integers with the hardware's instruction, which rounds and saturates by itself. LLVM adds six or
//! more instructions for that.

use super::primitives::nvvm;
use crate::{
    ir::{Builder, Module, RealPredicate, Value},
    passes::walk,
};

pub fn lower(module: &Module) {
    for call in module.definitions().into_iter().flat_map(Value::instructions).collect::<Vec<_>>() {
        let sign = match walk::intrinsic(call).as_deref() {
            Some("llvm.fptosi.sat") => "",
            Some("llvm.fptoui.sat") => "u",
            _ => continue,
        };
        let (mode, number) = rounding(call.operand(0));
        let (from, to) = match (number.ty().bits(), call.ty().bits()) {
            _ if call.ty().is_vector() => continue,
            (32, 32) => ("f", "i"),
            (32, 64) => ("f", "ll"),
            (64, 32) => ("d", "i"),
            (64, 64) => ("d", "ll"),
            _ => continue,
        };
        let builder = Builder::before(call);
        let integer = nvvm(&builder, &format!("{from}2{sign}{to}.{mode}"), &[number]);
        // Only the narrowest form makes NaN 0.
        let is_nan = || builder.fcmp(RealPredicate::LLVMRealUNO, number, number);
        let is_narrowest = (from, to) == ("f", "i");
        call.replace(if is_narrowest { integer } else { builder.select(is_nan(), call.ty().zero(), integer) });
    }
}

/// PTX's name for the rounding that made a number, and what was rounded.
fn rounding(number: Value) -> (&'static str, Value) {
    match walk::intrinsic(number).as_deref() {
        Some("llvm.floor") => ("rm", number.operand(0)),
        Some("llvm.ceil") => ("rp", number.operand(0)),
        Some("llvm.roundeven" | "llvm.rint") => ("rn", number.operand(0)),
        _ => ("rz", number),
    }
}

//! Gives each [`PairAtomic`] the hardware's instruction.

use crate::{
    ir::{Builder, Module, Type, Value},
    pair_atomic::PairAtomic,
};

/// The first that adds bfloats.
const BFLOAT_SM: u32 = 90;

pub fn use_instruction(module: &Module, sm: u32) {
    for call in module.definitions().into_iter().flat_map(Value::instructions).collect::<Vec<_>>() {
        let ty = match PairAtomic::of(call) {
            Some(PairAtomic::Halves) => "f16x2",
            Some(PairAtomic::Bfloats) if sm >= BFLOAT_SM => "bf16x2",
            _ => continue,
        };
        let code = format!("atom.gpu.global.add.noftz.{ty} $0, [$1], $2;");
        call.replace(Builder::before(call).assembly(&code, "=r,l,r,~{memory}", Type::i32(), &call.arguments()));
    }
}

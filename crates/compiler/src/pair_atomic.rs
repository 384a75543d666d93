//! The atomic addition of two halves or two bfloats, relaxed and for the device.
//!
//! SPIR-V has no such atomic, and a loop of compare-exchanges takes a hundred times as long where threads contend. So for global
//! memory that loop is a function, whose name lets the PTX back end use the hardware's instruction.

use crate::ir::{DeviceSpace, Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum PairAtomic {
    Halves,
    Bfloats,
}

impl PairAtomic {
    pub const ALL: [Self; 2] = [Self::Halves, Self::Bfloats];

    pub fn ty(self) -> Type {
        if self == Self::Halves { Type::f16() } else { Type::bfloat() }.vector(2)
    }

    /// The headers call it with `__hipze_` in front, and in SPIR-V it has `ze_`.
    pub fn name(self) -> &'static str {
        if self == Self::Halves { "atomic_add_v2f16" } else { "atomic_add_v2bf16" }
    }

    /// For a call that was read from SPIR-V, where the reader has put a number in front of the name.
    pub fn of(call: Value) -> Option<Self> {
        let signature = Type::function(Type::i32(), &[Type::pointer(DeviceSpace::GLOBAL), Type::i32()], false);
        let name = call.called_function().filter(|callee| callee.value_type() == signature)?.name();
        Self::ALL.into_iter().find(|it| name.split_once("_ze_").is_some_and(|(_, rest)| rest == it.name()))
    }
}

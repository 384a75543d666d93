//! The dot product of two words of four bytes, added to a sum, on which quantised models spend their time.
//!
//! The passes see a pure call, so LLVM cannot mix its terms with other sums. In SPIR-V it is an ordinary function that any
//! driver can run, and whose name lets our back ends use the device's instructions.

use crate::{
    ir::{Builder, Type, Value},
    passes::primitives::call_library,
    primitive::PREFIX,
};

const NAME: &str = "ze_byte_dot_";

/// Whether the bytes of each factor are signed.
#[derive(Clone, Copy)]
pub struct ByteDot(pub [bool; 2]);

impl ByteDot {
    /// From a name that ends as `ze_byte_dot_su`.
    pub fn named(function: &str) -> Option<Self> {
        match function.rsplit_once(NAME)?.1 {
            "ss" => Some(Self([true, true])),
            "su" => Some(Self([true, false])),
            "uu" => Some(Self([false, false])),
            _ => None,
        }
    }

    pub fn of(call: Value) -> Option<Self> {
        let signature = Type::function(Type::i32(), &[Type::i32(); 3], false);
        Self::named(&call.called_function().filter(|callee| callee.value_type() == signature)?.name())
    }

    /// For a pass that comes after the device library is linked.
    pub fn call(self, builder: &Builder, [a, b]: [Value; 2], sum: Value) -> Value {
        let (signs, [a, b]) = match self.0 {
            [true, true] => ("ss", [a, b]),
            [true, false] => ("su", [a, b]),
            [false, true] => ("su", [b, a]),
            [false, false] => ("uu", [a, b]),
        };
        call_library(builder, &format!("{PREFIX}{NAME}{signs}"), Type::i32(), &[a, b, sum])
    }

    /// Gives the declaration its portable body.
    pub fn define(self, function: Value) {
        let builder = Builder::at_end(function.append_block(""));
        let byte = |factor: usize, up: u32| {
            let top = builder.shl(function.parameter(factor), Value::i32(up));
            if self.0[factor] { builder.ashr(top, Value::i32(24)) } else { builder.lshr(top, Value::i32(24)) }
        };
        let add_product = |sum, up| builder.add(sum, builder.mul(byte(0, up), byte(1, up)));
        builder.ret(Some([24, 16, 8, 0].into_iter().fold(function.parameter(2), add_product)));
        function.make_internal().set_name(function.name().trim_start_matches(PREFIX));
    }
}

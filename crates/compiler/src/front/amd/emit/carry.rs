//! Additions and subtractions with a carry.
//!
//! Machine code computes an address in two halves. Later passes can see its arithmetic only if those become one
//! operation again, so the second half also rewrites the result of the first:
//!
//! ```text
//! v_add_co_u32    v2, vcc, v2, 8          v2 = v2 + 8;
//! v_add_co_ci_u32 v3, vcc, v3, 0, vcc     sum = pack(old v2, v3) + 8; v2 = low(sum); v3 = high(sum);
//! ```

use super::{
    registers::Registers,
    words::{pack, unpack},
};
use crate::ir::{Builder, Opcode, Type, Value};

/// Gives the result and its carry.
pub fn with_carry(
    registers: &Registers,
    opcode: Opcode,
    [left, right]: [Value; 2],
    carry: Option<Value>,
) -> [Value; 2] {
    let builder = registers.builder;
    let wide = |value| builder.zext(value, Type::i64());
    let exact =
        builder.binary(opcode, builder.binary(opcode, wide(left), wide(right)), carry.map_or(Value::i64(0), wide));
    let carry_out = builder.ugt(exact, Value::i64(u32::MAX.into()));
    let Some(low) = carry.and_then(|carry| registers.source_of_carry(carry)).filter(|low| low.opcode == opcode) else {
        return [builder.trunc(exact, Type::i32()), carry_out];
    };
    let whole = builder.binary(opcode, pack(builder, low.operands[0], left), pack(builder, low.operands[1], right));
    let [bottom, top] = unpack(builder, whole);
    if let Some(register) = low.register.filter(|&register| registers.holds(register, low.result)) {
        registers.set(register, bottom);
    }
    [top, carry_out]
}

/// The carry of a 64-bit multiply-add: the bit above `sum`, had the product and `addend` been added in 65 bits.
pub fn bit_64(builder: &Builder, sum: Value, addend: Value, is_signed: bool) -> Value {
    if !is_signed {
        return builder.ugt(addend, sum);
    }
    // The exact sum has the sign of both terms, unless their signs differ and it cannot overflow.
    let product = builder.sub(sum, addend);
    let signs = builder.or(builder.and(product, addend), builder.and(builder.xor(product, addend), sum));
    builder.slt(signs, Value::i64(0))
}

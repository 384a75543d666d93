//! Values of 64 bits as the two words that registers hold.

use crate::ir::{Builder, Opcode, Type, Value};

pub fn pack(builder: &Builder, low: Value, high: Value) -> Value {
    // LLVM would narrow the two halves before it saw that they belong together.
    let source = |half: Value, opcode| half.is(opcode).then(|| half.operand(0));
    let shifted = source(high, Opcode::LLVMTrunc)
        .filter(|shift| shift.is(Opcode::LLVMLShr) && shift.operand(1) == Value::i64(32));
    let whole = source(low, Opcode::LLVMTrunc).filter(|&whole| shifted.is_some_and(|shift| shift.operand(0) == whole));
    whole.unwrap_or_else(|| {
        builder.or(builder.shl(builder.zext(high, Type::i64()), Value::i64(32)), builder.zext(low, Type::i64()))
    })
}

pub fn unpack(builder: &Builder, wide: Value) -> [Value; 2] {
    [wide, builder.lshr(wide, Value::i64(32))].map(|half| builder.trunc(half, Type::i32()))
}

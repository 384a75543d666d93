//! Turns each `printf` into a call of the library, with its arguments in an array of 64-bit words.

use anyhow::Result;

use super::{Unit, primitives::call_library};
use crate::ir::{Builder, Opcode, SpirSpace, Type, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    let calls = |name| unit.module.calls_of(name).into_iter().filter(|call| call.callee().is_declaration());
    for call in calls("printf") {
        // Counting the characters takes much code.
        replace(call, if call.is_used() { "__hipze_printf_counted" } else { "__hipze_printf" });
    }
    // `prelude.h` gives `printf` this name under -mprintf-kind=buffered.
    calls("__hipze_buffered").for_each(|call| replace(call, "__hipze_printf_buffered"));
    Ok(())
}

fn replace(call: Value, function: &str) {
    let (builder, generic) = (Builder::before(call), Type::pointer(SpirSpace::GENERIC));
    let arguments = call.arguments();
    let (format, values) = (arguments[0], &arguments[1..]);
    let words = builder.alloca(Type::i64().array(values.len().max(1) as u64));
    builder.apply("llvm.lifetime.start", &[words]);
    for (index, &value) in (0..).zip(values) {
        builder.store(to_word(&builder, value), builder.gep(Type::i64(), words, &[Value::i64(index)]));
    }
    let [format, array] = [format, words].map(|pointer| builder.address_space_cast(pointer, generic));
    let result = call_library(&builder, function, Type::i32(), &[format, array, Value::i32(values.len() as u32)]);
    builder.apply("llvm.lifetime.end", &[words]);
    call.replace(result);
}

fn to_word(builder: &Builder, value: Value) -> Value {
    match value.ty() {
        ty if ty.is_pointer() => builder.ptr_to_int(value, Type::i64()),
        _ if value.is(Opcode::LLVMFPExt) => {
            let single = builder.float_cast(value.operand(0), Type::f32());
            call_library(builder, "__hipze_promoted", Type::i64(), &[single])
        }
        ty if ty.is_float() => builder.bitcast(builder.float_cast(value, Type::f64()), Type::i64()),
        ty => builder.resize(builder.bitcast(value, Type::int(ty.bits())), Type::i64(), false),
    }
}

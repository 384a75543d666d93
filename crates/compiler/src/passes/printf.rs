//! Turns each `printf` into a call of the library, with its arguments in an array of 64-bit words.

use anyhow::Result;

use super::{FUNCTION_CONVENTION, Unit, space};
use crate::ir::{Builder, Type, Value};

pub fn run(unit: &mut Unit) -> Result<()> {
    let generic = Type::pointer(space::GENERIC);
    let Some(printf) = unit.module.function("printf").filter(|printf| printf.is_declaration()) else { return Ok(()) };
    for call in printf.calls() {
        let builder = Builder::before(call);
        let arguments = call.arguments();
        let (format, values) = (arguments[0], &arguments[1..]);
        let words = builder.alloca(Type::i64().array(values.len().max(1) as u64));
        builder.apply("llvm.lifetime.start", &[words]);
        for (index, &value) in (0..).zip(values) {
            builder.store(to_word(&builder, value), builder.gep(Type::i64(), words, &[Value::i64(index)]));
        }
        let [format, array] = [format, words].map(|pointer| builder.address_space_cast(pointer, generic));
        let result =
            builder.call_named("__hipze_printf", Type::i32(), &[format, array, Value::i32(values.len() as u32)]);
        result.set_convention(FUNCTION_CONVENTION).callee().set_convention(FUNCTION_CONVENTION);
        builder.apply("llvm.lifetime.end", &[words]);
        call.replace(result);
    }
    Ok(())
}

fn to_word(builder: &Builder, value: Value) -> Value {
    match value.ty() {
        ty if ty.is_pointer() => builder.ptr_to_int(value, Type::i64()),
        ty if ty.is_float() => builder.bitcast(builder.float_cast(value, Type::f64()), Type::i64()),
        ty => builder.resize(builder.bitcast(value, Type::int(ty.bits())), Type::i64(), false),
    }
}

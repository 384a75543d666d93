//! Replaces each call of the matrix primitive with one of a function that holds its portable form: see [`crate::tile`].

use anyhow::{Context, Result};
use hipze_code_object::convention::WARP_SIZE;

use super::{Unit, inactive_lanes};
use crate::{
    byte_dot::ByteDot,
    ir::{Builder, FUNCTION_CONVENTION, Module, Type, Value},
    primitive::Primitive,
    tile::{Arguments, FactorType, Form, SUMS},
};

pub fn run(unit: &mut Unit) -> Result<()> {
    if Primitive::Tile.calls(&unit.module).is_empty() {
        return Ok(());
    }
    let (copy, kernels) = (unit.module.duplicate(), &unit.manifest.kernels);
    for (function, twin) in unit.module.definitions().into_iter().zip(copy.definitions()) {
        let calls = Primitive::Tile.calls_in(function);
        if calls.is_empty() {
            continue;
        }
        // These are launched in whole sub-groups, which stay together for each warp operation.
        let is_whole = kernels.iter().any(|it| it.name == function.name() && (it.translated || it.paired));
        let known = if is_whole { Vec::new() } else { inactive_lanes::have_all_lanes(twin, Primitive::Tile)? };
        for (index, call) in calls.into_iter().enumerate() {
            let (builder, mut arguments) = (Builder::before(call), call.arguments());
            let form = arguments.pop().and_then(|number| Form::all().nth(number.as_u64()? as usize));
            let form = form.with_context(|| format!("error: `{call}` names no form"))?;
            arguments.push(if is_whole { Value::i32(0) } else { Primitive::HasPartialWarp.call(&builder, &[]) });
            arguments.push(Value::i32((is_whole || known.get(index) == Some(&true)).into()));
            call.replace(builder.call(portable(&unit.module, form), &arguments).set_convention(FUNCTION_CONVENTION));
        }
    }
    Ok(())
}

/// For each of its sums, a lane reads both halves of that row of A, and adds the products one by one.
fn portable(module: &Module, form: Form) -> Value {
    if let Some(function) = module.function(&form.name()) {
        return function;
    }
    let (function, builder, lane) = start_product(module, &form.name(), Arguments::<Value>::COUNT);
    let parameters = function.parameters();
    let Arguments { a, b, sums, .. } = Arguments::of(&parameters).expect("it has these parameters");

    let read = |words: &[Value], index| -> Vec<_> {
        let lanes = [index, builder.or(index, Value::i32(16))];
        let words = lanes.iter().flat_map(|&lane| words[..form.words].iter().map(move |&word| [word, lane]));
        words.flat_map(|it| terms(&builder, form.factors, Primitive::Shuffle.call(&builder, &it))).collect()
    };
    let column = read(b, builder.and(lane, Value::i32(15)));
    let first_row = builder.shl(builder.lshr(lane, Value::i32(4)), Value::i32(form.lane_row_bit.into()));
    let byte_dot = ByteDot(if let FactorType::I8(signed) = form.factors { signed } else { [false; 2] });
    let element = |(index, &sum): (u32, &Value)| {
        let row = read(a, builder.or(first_row, Value::i32(form.row(index))));
        let sum = add_products(&builder, byte_dot, sum, row.into_iter().zip(column.iter().copied()));
        builder.bitcast(sum, Type::i32())
    };
    let results: Vec<_> = (0..).zip(sums).map(element).collect();
    builder.ret(Some(builder.compose(function.value_type().result(), &results)));
    function
}

/// Starts a function that takes so many words, and gives [`SUMS`] words. Also gives the work-item's lane in it.
pub fn start_product(module: &Module, name: &str, words: usize) -> (Value, Builder, Value) {
    let signature = Type::function(Type::i32().vector(SUMS as u32), &vec![Type::i32(); words], false);
    let function = module.add_function(name, signature).make_internal().set_convention(FUNCTION_CONVENTION);
    let builder = Builder::at_end(function.with_attributes(&["convergent", "nounwind"]).append_block(""));
    let lane = builder.and(Primitive::LocalId.call(&builder, &[Value::i32(0)]), Value::i32(WARP_SIZE - 1));
    (function, builder, lane)
}

/// Adds the products of pairs of [`terms`] to the number with the bits of `start`.
pub fn add_products(
    builder: &Builder,
    byte_dot: ByteDot,
    start: Value,
    pairs: impl Iterator<Item = (Value, Value)>,
) -> Value {
    pairs.fold(start, |sum, (a, b)| match a.ty().is_int() {
        true => byte_dot.call(builder, [a, b], sum),
        false => builder.apply("llvm.fma", &[a, b, builder.bitcast(sum, a.ty())]),
    })
}

/// The two `float`s of a word. Bytes stay in theirs, for a dot product.
pub fn terms(builder: &Builder, factors: FactorType, word: Value) -> Vec<Value> {
    let half = |bits| builder.float_cast(builder.bitcast(builder.trunc(bits, Type::int(16)), Type::f16()), Type::f32());
    match factors {
        FactorType::F16 => [word, builder.lshr(word, Value::i32(16))].map(half).into(),
        FactorType::Bf16 => [builder.shl(word, Value::i32(16)), builder.and(word, Value::i32(0xffff_0000))]
            .map(|bits| builder.bitcast(bits, Type::f32()))
            .into(),
        FactorType::I8(_) => vec![word],
    }
}

//! Adds a pair of halves to memory with one instruction. SPIR-V has no such atomic, so it arrives as a loop, which takes
//! a hundred times as long where threads contend:
//!
//! ```text
//! do seen = old; while (!compare_exchange(cell, &old, {seen.low + a, seen.high + b}));
//! =>  old = seen = atomic_add(cell, {a, b});
//! ```

use crate::{
    front::spirv::scope,
    ir::{Builder, DeviceSpace, Module, Opcode, Ordering, Type, Value},
};

pub fn use_instruction(module: &Module) {
    let instructions = module.definitions().into_iter().flat_map(Value::instructions);
    for exchange in instructions.filter(|it| it.is(Opcode::LLVMAtomicCmpXchg)).collect::<Vec<_>>() {
        let (cell, seen) = (exchange.operand(0), exchange.operand(1));
        let Some(addends) = addends(exchange.operand(2), seen).filter(|_| is_retried(exchange)) else { continue };
        let is_inside = |value: &Value| value.is_instruction() && value.block() == exchange.block();
        let is_relaxed = exchange.ordering() == Ordering::LLVMAtomicOrderingMonotonic;
        if addends.iter().chain([&cell]).any(is_inside)
            || !is_relaxed
            || cell.ty().device_space() != DeviceSpace::GLOBAL
        {
            continue;
        }
        let builder = Builder::at_start(exchange.block());
        let [low, high] = addends.map(|half| builder.zext(builder.bitcast(half, Type::int(16)), Type::i32()));
        let pair = builder.or(low, builder.shl(high, Value::i32(16)));
        let scope = if exchange.has_scope(scope::SYSTEM) { "sys" } else { "gpu" };
        let code = format!("atom.{scope}.global.add.noftz.f16x2 $0, [$1], $2;");
        let old = builder.assembly(&code, "=r,l,r,~{memory}", Type::i32(), &[cell, pair]);
        seen.replace_uses(old);
        exchange
            .users()
            .into_iter()
            .for_each(|it| it.replace(if it.indices() == [0] { old } else { Value::bool(true) }));
        exchange.erase();
    }
}

/// Whether its block is a loop that does nothing but try it again with the value that it found.
fn is_retried(exchange: Value) -> bool {
    let (block, seen) = (exchange.block(), exchange.operand(1));
    let is_part = |value: Value, index: u32| {
        value.is(Opcode::LLVMExtractValue) && value.operand(0) == exchange && value.indices() == [index]
    };
    let only_computes = |it: Value| {
        use Opcode::*;
        let kinds = [LLVMTrunc, LLVMZExt, LLVMBitCast, LLVMLShr, LLVMShl, LLVMOr, LLVMFAdd, LLVMExtractValue, LLVMBr];
        it == exchange || it == seen || kinds.into_iter().any(|kind| it.is(kind))
    };
    block.terminator().and_then(Value::condition).is_some_and(|succeeded| is_part(succeeded, 1))
        && matches!(block.successors()[..], [exit, again] if exit != block && again == block)
        && block.phis() == [seen]
        && is_part(seen.incoming_from(block), 0)
        && block.instructions().into_iter().all(only_computes)
        && exchange.users().into_iter().all(|user| user.is(Opcode::LLVMExtractValue))
}

/// What `sum` adds to the low and the high half of `seen`.
fn addends(sum: Value, seen: Value) -> Option<[Value; 2]> {
    let source = |value: Value, opcode| value.is(opcode).then(|| value.operand(0));
    let shifted = |value: Value, opcode| source(value, opcode).filter(|_| value.operand(1).as_u64() == Some(16));
    let addend = |bits: Value, is_high: bool| {
        let addition = source(source(bits, Opcode::LLVMZExt)?, Opcode::LLVMBitCast)?;
        let is_seen = |half: Value| {
            let word = source(half, Opcode::LLVMBitCast).and_then(|it| source(it, Opcode::LLVMTrunc));
            word.and_then(|word| if is_high { shifted(word, Opcode::LLVMLShr) } else { Some(word) }) == Some(seen)
        };
        let is_half_sum = addition.is(Opcode::LLVMFAdd) && addition.ty() == Type::f16();
        is_half_sum.then(|| both_orders(addition))?.into_iter().find(|&[half, _]| is_seen(half)).map(|[_, other]| other)
    };
    let parts = (sum.is(Opcode::LLVMOr) && sum.ty() == Type::i32()).then(|| both_orders(sum))?;
    parts
        .into_iter()
        .find_map(|[low, high]| Some([addend(low, false)?, addend(shifted(high, Opcode::LLVMShl)?, true)?]))
}

fn both_orders(operation: Value) -> [[Value; 2]; 2] {
    [[0, 1], [1, 0]].map(|order| order.map(|index| operation.operand(index)))
}

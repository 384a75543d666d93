//! Makes accesses move words of 32 bits, which are what x86 sorts into lanes and masks best.

use crate::{
    ir::{Builder, DeviceSpace, Opcode::*, Type, Value},
    passes::walk,
};

pub fn run(function: Value) {
    let is_plain = |it: &Value| (it.is(LLVMLoad) || it.is(LLVMStore)) && !it.is_volatile() && !it.is_atomic();
    for access in function.instructions().into_iter().filter(is_plain).collect::<Vec<_>>() {
        if access.ty() == Type::i64() { split_number(access) } else { join_members(access) }
    }
}

/// For a number of 64 bits that is only taken apart.
fn split_number(load: Value) {
    let is_word = |user: &Value| user.is(LLVMTrunc) && user.ty().bits() <= 32;
    let is_high = |user: &Value| user.is(LLVMLShr) && user.operand(1).as_u64() == Some(32);
    let is_part = |user: &Value| is_word(user) || (is_high(user) && user.users().iter().all(is_word));
    if !load.users().iter().all(is_part) {
        return;
    }
    let builder = Builder::before(load);
    let words = builder.load(Type::i32().vector(2), load.operand(0)).set_align(load.align());
    let [low, high] = [0, 1].map(|index| builder.extract(words, index));
    for user in load.users() {
        let (word, parts) = if is_high(&user) { (high, user.users()) } else { (low, vec![user]) };
        parts.into_iter().for_each(|part| part.replace(builder.trunc(word, part.ty())));
    }
    load.users().into_iter().chain([load]).for_each(Value::erase);
}

/// For a vector of bytes or halves. A private array keeps its elements, by which the lanes' copies are interleaved.
fn join_members(access: Value) {
    let (ty, address) = (if access.is(LLVMLoad) { access.ty() } else { access.operand(0).ty() }, walk::address(access));
    let has_small_members = ty.is_vector() && matches!(ty.scalar().bits(), 8 | 16) && ty.bits().is_multiple_of(32);
    let Some(address) = address.filter(|it| has_small_members && it.ty().device_space() != DeviceSpace::GENERIC) else {
        return;
    };
    let builder = Builder::before(access);
    let words = if ty.bits() == 32 { Type::i32() } else { Type::i32().vector(ty.bits() / 32) };
    if access.is(LLVMLoad) {
        access.replace(builder.bitcast(builder.load(words, address).set_align(access.align()), ty));
    } else {
        access.set_operand(0, builder.bitcast(access.operand(0), words));
    }
}

//! Loads, stores and atomics through a raw buffer descriptor. `raw_buffer` has the rules.

use anyhow::{Context, Result, bail, ensure};
use hipze_code_object::convention::Fault;

use super::{
    Emitter,
    access::{self, Address, Format},
    operands::Operands,
    registers::{Register, Registers},
};
use crate::{
    front::amd::{
        table::{Action, Memory},
        target::RawBuffer,
    },
    ir::{Type, Value},
    primitive::{Primitive, fault_if},
};

/// The operands are the data, the lane's offset, the descriptor, and the wave's offset.
pub fn emit(emitter: &Emitter, operands: Operands, memory: Memory, returns: bool) -> Result<()> {
    let (Operands { instruction, builder, .. }, model) = (operands, emitter.target.memory_model);
    let [low, high, size, kind] = operands.words(2)?[..] else { bail!("it has no descriptor") };
    let (vaddr, soffset, offset) = (operands.word(1)?, operands.word(3)?, instruction.number("offset")?);
    ensure!((0..1 << 23).contains(&offset), "its offset is negative");
    let (size, high) = (usable_size(emitter, high, size, kind), RawBuffer::base_high(builder, high));
    let start = builder.add(builder.zext(vaddr, Type::i64()), builder.zext(soffset, Type::i64()));
    let address = |skipped: u32, bytes: u32| {
        let first = offset as u32 + skipped;
        let pointer =
            Primitive::GlobalAddress.call(builder, &[low, high, builder.add(start, Value::i64(first.into()))]);
        let is_inside = emitter.target.raw_buffer.is_inside(builder, size, [vaddr, soffset], first..first + bytes);
        Address { pointer, is_inside: Some(is_inside) }
    };

    let bits = memory.ty.bits();
    if let Action::Atomic { update, .. } = memory.action {
        let old = access::atomic(operands, update, memory.ty, address(0, bits / 8), &operands.words(0)?)?;
        return if returns { write_low_words(operands, old) } else { Ok(()) };
    }
    let is_volatile = returns && instruction.has_any(model.bypasses_cache) && !instruction.has_any(model.non_temporal);
    let format = Format { bits: bits.min(32), is_volatile, ..Format::of(memory) };
    let addresses: Vec<_> = (0..bits.div_ceil(32)).map(|word| address(4 * word, format.bits / 8)).collect();
    if returns && addresses.len() > 1 && !is_volatile {
        return load_words(operands, &addresses);
    } else if returns {
        return access::load(operands, format, &addresses);
    }
    let data = operands.words(0)?;
    ensure!(data.len() == addresses.len(), "its data does not have {bits} bits");
    data.into_iter().zip(addresses).try_for_each(|(word, address)| access::store(operands, format, address, &[word]))
}

/// Loads several words in one piece, unless the last is outside.
fn load_words(operands: Operands, addresses: &[Address]) -> Result<()> {
    let (builder, active) = (operands.builder, operands.registers.active());
    let ty = Type::i32().vector(addresses.len() as u32);
    let is_inside = |address: &Address| address.is_inside.unwrap_or(Value::bool(true));
    let load = |ty, address: &Address| anyhow::Ok(builder.load(ty, address.pointer).set_align(1));
    let (last, others) = addresses.split_last().context("it loads nothing")?;
    let [after, by_word, at_once] = [(); 3].map(|()| builder.block().append_after(""));
    builder.branch_if(builder.and(active, is_inside(last)), at_once, by_word);
    builder.move_to_end(at_once);
    let whole = load(ty, &addresses[0])?;
    builder.branch(after);

    builder.move_to_end(by_word);
    let mut part = ty.zero();
    for (index, address) in (0..).zip(others) {
        let word = builder.only_if(builder.and(active, is_inside(address)), || load(Type::i32(), address))?;
        part = builder.with_member(part, index, word);
    }
    let end_of_words = builder.block();
    builder.branch(after);

    builder.move_to_end(after);
    let words = builder.phi(ty, &[(whole, at_once), (part, end_of_words)]);
    operands.write_words(0, &(0..ty.lanes()).map(|index| builder.extract(words, index)).collect::<Vec<_>>())
}

/// The descriptor's size. A swizzled or structured buffer counts as empty, and [`check_at_end`] then fails the kernel. A
/// branch to that fault at each access would double the blocks of a kernel that has hundreds of them.
fn usable_size(Emitter { builder, registers, target, .. }: &Emitter, high: Value, size: Value, kind: Value) -> Value {
    let rules = target.raw_buffer;
    let is_unsupported = builder.or(builder.not(rules.is_raw(builder, kind)), rules.is_swizzled(builder, high));
    let earlier = registers.get(Register::UsedUnsupportedBuffer);
    registers
        .set(Register::UsedUnsupportedBuffer, builder.or(earlier, builder.and(registers.active(), is_unsupported)));
    builder.select(is_unsupported, Value::i32(0), size)
}

/// An atomic's old value replaces its data. That of a compare-and-swap is twice as long, and keeps its second half.
fn write_low_words(operands: Operands, old: Value) -> Result<()> {
    let Operands { builder, registers, .. } = operands;
    let old = builder.bitcast(old, Type::int(old.ty().bits()));
    for (register, shift) in operands.registers_of(0)?.into_iter().zip((0..old.ty().bits()).step_by(32)) {
        registers.set(register, builder.trunc(builder.lshr(old, old.ty().const_int(shift.into())), Type::i32()));
    }
    Ok(())
}

/// Fails the kernel if it has used a buffer that is not raw.
pub fn check_at_end(registers: &Registers) {
    fault_if(registers.builder, registers.get(Register::UsedUnsupportedBuffer), Fault::UnsupportedBuffer);
}

//! Loads and stores through a raw buffer descriptor: a base address, and a size past which nothing is read or written.

use anyhow::{Result, bail, ensure};
use hipze_code_object::convention::Fault;

use super::{Emitter, access::Format, operands::Operands};
use crate::{
    front::amd::target::RawBuffer,
    ir::{Type, Value},
    primitive::{Primitive, fault},
};

/// The operands are the data, the lane's offset, the descriptor, and the wave's offset.
pub fn emit(emitter: &Emitter, operands: Operands, format: Format, is_load: bool) -> Result<()> {
    let Operands { instruction, builder, registers, .. } = operands;
    ensure!(format.half.is_none(), "it is not supported");
    let [low, high, size, kind] = operands.words(2)?[..] else { bail!("it has no descriptor") };
    let (vaddr, soffset) = (operands.word(1)?, operands.word(3)?);
    let data = if is_load { Vec::new() } else { operands.words(0)? };
    let other_kind = emitter.unknown_because(instruction, "its descriptor is not known to be that of a raw buffer");

    let (ty, is_volatile) = (format.ty().scalar(), instruction.has_any(emitter.target.memory_model.bypasses_cache));
    let RawBuffer { kind_mask, kind: raw, format_mask, swizzle_mask } = emitter.target.raw_buffer;
    let field = |word, mask| builder.and(word, Value::i32(mask));
    let is_raw =
        builder.and(builder.eq(field(kind, kind_mask), Value::i32(raw)), builder.is_not_zero(field(kind, format_mask)));
    let [size, vaddr, soffset] =
        [builder.select(is_raw, size, other_kind), vaddr, soffset].map(|word| builder.zext(word, Type::i64()));
    let (is_swizzled, high) = (builder.is_not_zero(field(high, swizzle_mask)), field(high, 0xffff));
    let mut loaded = Vec::new();
    for index in 0..format.ty().lanes() {
        let active = registers.active();
        let start = builder.add(vaddr, Value::i64(instruction.number("offset")? as u64 + 4 * u64::from(index)));
        let offset = builder.add(start, soffset);
        let is_inside = builder.ule(builder.add(offset, Value::i64((ty.bits() / 8).into())), size);
        // The generations differ on a word that straddles the end, and on whether the scalar offset counts.
        let is_unclear = builder.or(is_swizzled, builder.and(builder.not(is_inside), builder.ult(start, size)));
        let [go_on, stop] = [(); 2].map(|()| builder.block().append_after(""));
        builder.branch_if(builder.and(active, is_unclear), stop, go_on);
        builder.move_to_end(stop);
        fault(builder, Fault::UnclearBufferAccess);
        builder.move_to_end(go_on);

        let pointer = Primitive::GlobalAddress.call(builder, &[low, high, offset]);
        let value = builder.only_if(builder.and(active, is_inside), || match data.get(index as usize) {
            Some(&word) => Ok(builder.store(builder.trunc(word, ty), pointer).set_align(1)),
            None => anyhow::Ok(builder.load(ty, pointer).set_align(1).set_volatile(is_volatile)),
        })?;
        if is_load {
            loaded.push(builder.select(is_inside, builder.resize(value, Type::i32(), format.signed), Value::i32(0)));
        }
    }
    if is_load { operands.write_words(0, &loaded) } else { Ok(()) }
}

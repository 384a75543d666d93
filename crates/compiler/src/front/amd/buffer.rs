//! Loads and stores through a raw buffer descriptor: a base address, and a size past which nothing is read or written.

use anyhow::{Result, bail, ensure};
use hipze_code_object::convention::Fault;

use super::{finish::Placeholder, memory::Format, syntax::Instruction, wave::Wave};
use crate::{
    ir::{Type, Value},
    primitive::fault,
};

/// The fields of the last word that say what kind a descriptor is: its type, its test of range, and `ADD_TID`.
const KIND_MASK: u32 = 0xf080_0000;
const RAW: u32 = 0x3000_0000;
/// With no data format, a descriptor is unbound.
const FORMAT_MASK: u32 = 0x0003_f000;

impl Wave<'_> {
    pub fn buffer(&mut self, instruction: &Instruction, format: &Format, is_load: bool) -> Result<()> {
        ensure!(format.half.is_none(), "it is not supported");
        let operand = |index| instruction.operand(index);
        let [low, high, size, kind] = self.words(operand(2)?)?[..] else { bail!("it has no descriptor") };
        let (own, common) = (self.integer(operand(1)?, 32)?, self.integer(operand(3)?, 32)?);
        let data = if is_load { Vec::new() } else { self.words(operand(0)?)? };
        let other_kind = self.unknown_because(instruction, "its descriptor is not known to be that of a raw buffer");

        let (builder, ty) = (&self.builder, format.ty().scalar());
        let field = |word, mask| builder.and(word, Value::i32(mask));
        let is_raw = builder
            .and(builder.eq(field(kind, KIND_MASK), Value::i32(RAW)), builder.is_not_zero(field(kind, FORMAT_MASK)));
        let [size, own, common] =
            [builder.select(is_raw, size, other_kind), own, common].map(|word| builder.zext(word, Type::i64()));
        let (is_swizzled, high) = (builder.is_not_zero(field(high, 3 << 30)), field(high, 0xffff));
        let mut loaded = Vec::new();
        for index in 0..format.ty().lanes() {
            let (active, builder) = (self.active(), &self.builder);
            let start = builder.add(own, Value::i64(instruction.number("offset")? as u64 + 4 * u64::from(index)));
            let offset = builder.add(start, common);
            let is_inside = builder.ule(builder.add(offset, Value::i64((ty.bits() / 8).into())), size);
            // The generations differ on a word that straddles the end, and on whether the scalar offset counts.
            let is_unclear = builder.or(is_swizzled, builder.and(builder.not(is_inside), builder.ult(start, size)));
            let [go_on, stop] = [(); 2].map(|()| builder.block().append_after(""));
            builder.branch_if(builder.and(active, is_unclear), stop, go_on);
            builder.move_to_end(stop);
            fault(builder, Fault::UnclearBufferAccess);
            builder.move_to_end(go_on);

            let (pointer, goes) =
                (Placeholder::Global.call(builder, &[low, high, offset]), builder.and(active, is_inside));
            let value = self.only_if(goes, |Self { builder, .. }| match data.get(index as usize) {
                Some(&word) => Ok(builder.store(builder.trunc(word, ty), pointer).set_align(1)),
                None => Ok(builder.load(ty, pointer).set_align(1).set_volatile(instruction.has("glc"))),
            })?;
            if is_load {
                let builder = &self.builder;
                loaded.push(builder.select(
                    is_inside,
                    builder.resize(value, Type::i32(), format.signed),
                    Value::i32(0),
                ));
            }
        }
        if is_load { self.write_words(operand(0)?, &loaded) } else { Ok(()) }
    }
}

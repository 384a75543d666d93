//! `tex1Dfetch`, which is a typed load by index from a buffer.
//!
//! Machine code loads the buffer's descriptor from the start of the texture object. hipze's objects have the layout of
//! `texture_descriptor.h` instead, so the fetch goes by the address that the descriptor came from.
//! `passes::textures` finds that.

use anyhow::{Result, bail, ensure};
use hipze_code_object::convention::Fault;

use super::{Emitter, operands::Operands};
use crate::{
    front::amd::{library, passes::Accesses},
    ir::{Type, Value},
    primitive::{Primitive, fault_if},
};

/// In each generation, the format is in the descriptor's last word from this bit on. A format of 0 is invalid.
const FORMAT_SHIFT: u32 = 12;

/// The operands are the result, the lane's index, the descriptor, and the wave's offset.
pub fn fetch(emitter: &Emitter, operands: Operands, channels: u32) -> Result<()> {
    let Operands { instruction, builder, registers, .. } = operands;
    instruction.allow(&[emitter.target.memory_model.cache_modifiers, &["idxen"]].concat())?;
    ensure!(instruction.has("idxen"), "a typed load is supported only by index, as in tex1Dfetch");
    ensure!(operands.word(3)?.as_u64() == Some(0), "its offset is not known to be 0, as happens in unoptimised code");
    let [first, _, size, kind] = operands.words(2)?[..] else { bail!("it has no descriptor") };

    // A texture object has its channels where a descriptor has its size, and no format. A real descriptor fails this.
    let is_texture = builder.and(builder.is_not_zero(size), builder.ult(kind, Value::i32(1 << FORMAT_SHIFT)));
    let unknown = emitter.unknown_because(instruction, "its descriptor is not known to be that of a texture object");
    let object = Primitive::SourceAddress.call(builder, &[first, unknown]);
    let is_texture = builder.and(is_texture, builder.is_not_zero(object));
    fault_if(builder, builder.and(builder.not(is_texture), registers.active()), Fault::UnsupportedBuffer);

    let arguments = [object, operands.word(1)?];
    Accesses::GLOBAL_READ.mark(builder);
    let read = || anyhow::Ok(library::call(builder, "fetch_texel", Type::i32().vector(4), &arguments));
    let texel = builder.only_if(registers.active(), read)?;
    operands.write_words(0, &(0..channels).map(|channel| builder.extract(texel, channel)).collect::<Vec<_>>())
}

//! The hardware registers behind `s_getreg_b32` and `s_setreg_b32`, and the mode for subnormal numbers.

use anyhow::{Result, ensure};

use super::{Emitter, operands::Operands, registers::Register};
use crate::{
    front::amd::{decode::Instruction, library, passes::Aperture},
    ir::{Builder, Type, Value},
};

/// The numbers of the registers.
const HW_ID: u32 = 4;
const SH_MEM_BASES: u32 = 15;
const FLAT_SCRATCH: [u32; 2] = [20, 21];
const HW_ID1: u32 = 23;
const SHADER_CYCLES: u32 = 29;

/// The bits of `HW_ID` and `HW_ID1` that the device library's `hw_id` and `hw_id1` fill.
const KNOWN_OF_HW_ID: u32 = 0x6f00;
const KNOWN_OF_HW_ID1: u32 = 0x1d_3d00;

/// The constants of `s_denorm_mode`. Both keep the subnormal numbers of 16 and 64 bits.
const FLUSH_FLOATS: i16 = 12;
const KEEP_FLOATS: i16 = 15;

/// The register that an instruction names, and the first bit and the mask of its field there.
fn field_of(instruction: &Instruction) -> (u32, u32, u32) {
    let constant = u32::from(instruction.immediate() as u16);
    (constant & 63, constant >> 6 & 31, u32::MAX >> (31 - (constant >> 11)))
}

pub fn get(emitter: &Emitter, instruction: &Instruction) -> Value {
    let (builder, (register, offset, mask)) = (emitter.builder, field_of(instruction));
    let is_within = |known: u32| mask << offset & !known == 0;
    let whole = match register {
        HW_ID if is_within(KNOWN_OF_HW_ID) => library::call(builder, "hw_id", Type::i32(), &[]),
        HW_ID1 if is_within(KNOWN_OF_HW_ID1) => library::call(builder, "hw_id1", Type::i32(), &[]),
        SH_MEM_BASES => Value::i32(Aperture::Shared as u32 | Aperture::Scratch as u32 >> 16),
        SHADER_CYCLES => builder.and(builder.trunc(cycles(builder), Type::i32()), Value::i32(0xf_ffff)),
        _ => emitter.unknown(instruction),
    };
    builder.and(builder.lshr(whole, Value::i32(offset)), Value::i32(mask))
}

pub fn set(instruction: &Instruction) -> Result<()> {
    // Private memory needs no base address here.
    ensure!(FLAT_SCRATCH.contains(&field_of(instruction).0), "this register cannot be set");
    Ok(())
}

pub fn cycles(builder: &Builder) -> Value {
    library::call(builder, "cycles", Type::i64(), &[])
}

pub fn set_denorm_mode(Operands { instruction, registers, flushes, .. }: Operands) -> Result<()> {
    let mode = instruction.immediate();
    ensure!(flushes && matches!(mode, FLUSH_FLOATS | KEEP_FLOATS), "this mode for subnormal numbers is not supported");
    registers.set(Register::KeepsSubnormals, Value::bool(mode == KEEP_FLOATS));
    Ok(())
}

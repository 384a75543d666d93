//! The hardware registers behind `s_getreg_b32` and `s_setreg_b32`, and the mode for subnormal numbers.

use anyhow::{Result, bail, ensure};

use super::{Emitter, operands::Operands, registers::Register, words::unpack};
use crate::{
    front::amd::{
        decode::{Instruction, M0},
        library,
        passes::Aperture,
        target::Generations,
    },
    ir::{Builder, Type, Value},
};

/// The numbers of the registers.
const MODE: u32 = 1;
const HW_ID: u32 = 4;
const SH_MEM_BASES: u32 = 15;
const FLAT_SCRATCH: [u32; 2] = [20, 21];
const XCC_ID: u32 = 20;
const HW_ID1: u32 = 23;
const SHADER_CYCLES: u32 = 29;
const SHADER_CYCLES_HI: u32 = 30;

/// The bits of `HW_ID` and `HW_ID1` that the device library's `hw_id` and `hw_id1` fill.
const KNOWN_OF_HW_ID: u32 = 0xef00;
const KNOWN_OF_HW_ID1: u32 = 0x1d_3d00;

/// The two bits of `MODE` for subnormal `float`s. The next two are for 16 and 64 bits.
const DENORM_OFFSET: u32 = 4;
const FLUSH: u64 = 0;
const KEEP: u64 = 3;

/// The register that an instruction names, and the first bit and the mask of its field there.
fn field_of(instruction: &Instruction) -> (u32, u32, u32) {
    let constant = u32::from(instruction.immediate() as u16);
    (constant & 63, constant >> 6 & 31, u32::MAX >> (31 - (constant >> 11)))
}

pub fn get(emitter: &Emitter, instruction: &Instruction) -> Value {
    let (builder, (register, offset, mask)) = (emitter.builder, field_of(instruction));
    let is_within = |known: u32| mask << offset & !known == 0;
    let is_gfx12 = emitter.target.generation == Generations::GFX12;
    let whole = match register {
        HW_ID if is_within(KNOWN_OF_HW_ID) => library::call(builder, "hw_id", Type::i32(), &[]),
        HW_ID1 if is_within(KNOWN_OF_HW_ID1) => library::call(builder, "hw_id1", Type::i32(), &[]),
        XCC_ID if emitter.target.generation == Generations::GFX942 => {
            library::call(builder, "xcc_id", Type::i32(), &[])
        }
        SH_MEM_BASES => Value::i32(Aperture::Shared as u32 | Aperture::Scratch as u32 >> 16),
        SHADER_CYCLES if is_gfx12 => unpack(builder, cycles(builder))[0],
        SHADER_CYCLES_HI if is_gfx12 => unpack(builder, cycles(builder))[1],
        SHADER_CYCLES => builder.and(builder.trunc(cycles(builder), Type::i32()), Value::i32(0xf_ffff)),
        _ => emitter.unknown(instruction),
    };
    builder.and(builder.lshr(whole, Value::i32(offset)), Value::i32(mask))
}

pub fn set(operands: Operands) -> Result<()> {
    match field_of(operands.instruction) {
        (MODE, DENORM_OFFSET, 3) => set_float_mode(operands, operands.word(1)?.as_u64().map(|mode| mode & 3)),
        // Private memory needs no base address here.
        (register, ..) if FLAT_SCRATCH.contains(&register) => Ok(()),
        _ => bail!("this register cannot be set"),
    }
}

/// `s_set_gpr_idx_on` puts the index and the mode in M0.
pub fn set_index(operands: Operands) -> Result<()> {
    let Operands { instruction, builder, registers, .. } = operands;
    let kept = builder.and(registers.get(Register::Scalar(M0)), Value::i32(!0xf0ff));
    let (index, mode) = (builder.and(operands.word(0)?, Value::i32(0xff)), (instruction.words[0] >> 8 & 15) << 12);
    registers.set(Register::Scalar(M0), builder.or(builder.or(kept, index), Value::i32(mode)));
    Ok(())
}

pub fn cycles(builder: &Builder) -> Value {
    library::call(builder, "cycles", Type::i64(), &[])
}

pub fn set_denorm_mode(operands: Operands) -> Result<()> {
    let modes = operands.instruction.immediate() as u64;
    set_float_mode(operands, (modes >> 2 == KEEP).then_some(modes & 3))
}

fn set_float_mode(Operands { registers, flushes, .. }: Operands, mode: Option<u64>) -> Result<()> {
    ensure!(flushes && matches!(mode, Some(FLUSH | KEEP)), "this mode for subnormal numbers is not supported");
    registers.set(Register::KeepsSubnormals, Value::bool(mode == Some(KEEP)));
    Ok(())
}

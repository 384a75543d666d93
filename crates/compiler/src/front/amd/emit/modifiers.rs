//! The modifiers of a vector instruction's sources and result: DPP, SDWA, halves, signs, clamping and flushing.

use anyhow::{Context, Result, ensure};

use super::{dpp, operands::Operands, registers::Register};
use crate::{
    front::amd::{
        library,
        table::{DataType, LibraryFunction},
    },
    ir::{Type, Value},
    passes::subnormals,
};

pub const SDWA: [&str; 4] = ["src0_sel", "src1_sel", "dst_sel", "dst_unused"];

/// The first bit and the width of an SDWA selection, unless it is the whole word.
fn selection(name: Option<&str>) -> Option<(u32, u32)> {
    let (kind, index) = name?.split_once('_')?;
    let width = if kind == "BYTE" { 8 } else { 16 };
    Some((index.parse::<u32>().ok()? * width, width))
}

/// The sources of these types, which start at the operand `first`.
pub fn sources(operands: Operands, first: usize, types: &[DataType]) -> Result<Vec<Value>> {
    types.iter().enumerate().map(|(number, &ty)| source(operands, first, number, ty)).collect()
}

/// Source `number`, where the sources start at the operand `first`.
pub fn source(operands: Operands, first: usize, number: usize, ty: DataType) -> Result<Value> {
    let Operands { instruction, builder, .. } = operands;
    let operand = operands.get(first + number)?;
    let mut bits = source_bits(operands, first, number, ty)?;
    if let Some((shift, width)) = selection(instruction.modifier(&format!("src{number}_sel"))) {
        let field = builder.trunc(builder.lshr(bits, Value::i32(shift)), Type::int(width));
        bits = builder.resize(field, Type::i32(), operand.sign_extend);
    }
    if number == 0 && instruction.has("byte_sel") {
        bits = builder.lshr(bits, Value::i32(8 * instruction.number("byte_sel")? as u32));
    }
    let is_high = operand.high || instruction.is_set("op_sel", number);
    ensure!(!is_high || ty.bits() == 16, "op_sel is not supported for this operand");
    Ok(apply(operands, bits, ty, SourceModifiers { is_high, absolute: operand.absolute, negate: operand.negate }))
}

/// A source's whole word or words. With DPP, the first source comes from another lane.
pub fn source_bits(operands: Operands, first: usize, number: usize, ty: DataType) -> Result<Value> {
    if number == 0 && dpp::is_used(operands.instruction) {
        dpp::source(operands, first)
    } else {
        operands.bits(first + number, ty)
    }
}

/// The word of an operand that holds two numbers of 16 bits. Some instructions put an inline constant in both halves.
pub fn repeated_if_constant(operands: Operands, index: usize, word: Value) -> Result<Value> {
    let is_repeated = operands.instruction.repeats_constants && operands.get(index)?.is_inline_constant();
    Ok(word.as_u64().filter(|_| is_repeated).map_or(word, |bits| Value::i32((bits as u32 & 0xffff) * 0x1_0001)))
}

/// Which half of a word a source of 16 bits is, and what happens to its sign.
#[derive(Clone, Copy)]
pub struct SourceModifiers {
    pub is_high: bool,
    pub absolute: bool,
    pub negate: bool,
}

pub fn apply(
    operands: Operands,
    bits: Value,
    ty: DataType,
    SourceModifiers { is_high, absolute, negate }: SourceModifiers,
) -> Value {
    let builder = operands.builder;
    let bits = builder.trunc(if is_high { builder.lshr(bits, Value::i32(16)) } else { bits }, Type::int(ty.bits()));
    let mut value = builder.bitcast(bits, Type::float(ty.bits()));
    if absolute {
        value = builder.apply("llvm.fabs", &[value]);
    }
    if negate {
        value = builder.fneg(value);
    }
    flushed(operands, builder.bitcast(if absolute || negate { value } else { bits }, ty.ty()))
}

/// A `float` as the kernel's mode for subnormal numbers leaves it. Other types always keep those.
pub fn flushed(Operands { builder, registers, flushes, .. }: Operands, value: Value) -> Value {
    if !flushes || value.ty() != Type::f32() {
        return value;
    }
    let keeps = registers.get(Register::KeepsSubnormals);
    if keeps == Value::bool(true) { value } else { builder.select(keeps, value, subnormals::flushed(builder, value)) }
}

/// Calls an instruction's function, or for integers with `clamp` the one that saturates.
pub fn call(operands: Operands, function: LibraryFunction, arguments: &[Value]) -> Result<Value> {
    let result = function.result.ty();
    let name = if operands.instruction.has("clamp") && result.is_int() {
        function.clamped_name().context("the modifier clamp is not supported")?
    } else {
        function.name.into()
    };
    Ok(library::call(operands.builder, &name, result, arguments))
}

/// Applies the output modifiers of a floating-point result.
pub fn clamped(operands: Operands, mut value: Value) -> Result<Value> {
    let (Operands { instruction, builder, .. }, ty) = (operands, value.ty());
    // The hardware ignores these in the IEEE mode that kernels run in, so no compiler writes them.
    ensure!(!instruction.has("mul") && !instruction.has("div"), "a scaled result is not supported");
    if instruction.has("clamp") && ty.is_float() {
        value = builder.apply("llvm.minnum", &[builder.apply("llvm.maxnum", &[value, ty.zero()]), ty.const_float(1.0)]);
    }
    Ok(flushed(operands, value))
}

/// Writes the destination, whose entry in `op_sel` follows the sources'. A narrow result mostly keeps the other half.
pub fn write_result(operands: Operands, source_count: usize, value: Value) -> Result<()> {
    let Operands { instruction, builder, .. } = operands;
    let bits = builder.bitcast(value, Type::int(value.ty().bits()));
    if let Some((shift, width)) = selection(instruction.modifier("dst_sel")) {
        let field = builder.trunc(bits, Type::int(width));
        return match instruction.modifier("dst_unused") {
            Some("UNUSED_PRESERVE") => operands.write_field(0, field, shift),
            unused => {
                let word = builder.resize(field, Type::i32(), unused == Some("UNUSED_SEXT"));
                operands.write(0, builder.shl(word, Value::i32(shift)))
            }
        };
    }
    let is_high = operands.get(0)?.high || instruction.is_set("op_sel", source_count);
    match bits.ty().bits() {
        16 if instruction.has("dst_sel") || instruction.clears_high_half => {
            operands.write(0, builder.zext(bits, Type::i32()))
        }
        16 => operands.write_field(0, bits, if is_high { 16 } else { 0 }),
        _ => operands.write(0, bits),
    }
}

//! Dot products of the fields of two words, whose modifiers pick those fields and their signs.

use anyhow::{Result, ensure};

use super::{dpp, modifiers, operands::Operands, packed::HALVES};
use crate::{
    front::amd::{
        decode::OperandKind,
        library,
        table::{DataType, DotFields, F16, F32, LibraryFunction, U16, U32},
    },
    ir::{Type, Value},
};

pub fn emit(operands: Operands, fields: DotFields, function: LibraryFunction) -> Result<()> {
    let (instruction, has_narrow_sum) = (operands.instruction, function.result.bits() == 16);
    let own: &[&str] = match fields {
        _ if has_narrow_sum => &["op_sel"],
        DotFields::Halves => &["op_sel", "op_sel_hi", "neg_lo", "neg_hi", "clamp"],
        DotFields::Bfloats => &["op_sel", "op_sel_hi", "neg_lo", "neg_hi"],
        DotFields::Shorts => &["op_sel", "op_sel_hi", "clamp"],
        DotFields::NarrowOfEitherSign => &["neg_lo", "clamp"],
        DotFields::Narrow => &["clamp"],
        // Only the sum can have these.
        DotFields::Fp8 => &["neg_lo", "neg_hi"],
    };
    instruction.allow(&[own, &dpp::MODIFIERS].concat())?;

    if (has_narrow_sum || fields == DotFields::Bfloats) && !instruction.repeats_constants {
        (0..2).try_for_each(|number| refuse_high_half_of_constant(operands, number, has_narrow_sum))?;
    }

    let factor = |number| match fields {
        DotFields::Narrow | DotFields::NarrowOfEitherSign | DotFields::Fp8 => {
            modifiers::source(operands, 1, number, U32)
        }
        // With a sum of 16 bits, `op_sel` does not apply to the factors.
        _ if has_narrow_sum => word_of_pair(operands, number, fields),
        _ => Ok(picked_halves(operands, number, word_of_pair(operands, number, fields)?)),
    };
    let mut arguments = vec![factor(0)?, factor(1)?, addend(operands, function.result)?];
    let sum = if fields == DotFields::NarrowOfEitherSign {
        // Here `neg_lo` says which factors are signed.
        let is_signed = |number| instruction.is_set("neg_lo", number);
        arguments.extend([is_signed(0), is_signed(1), instruction.has("clamp")].map(Value::bool));
        library::call(operands.builder, function.name, function.result.ty(), &arguments)
    } else {
        modifiers::call(operands, function, &arguments)?
    };
    // AMD's library always sets `clamp` for halves, and expects the plain sum.
    modifiers::write_result(operands, 3, modifiers::flushed(operands, sum))
}

/// AMD's manuals put an inline constant there too, and LLVM takes that half for zero.
fn refuse_high_half_of_constant(operands: Operands, number: usize, has_narrow_sum: bool) -> Result<()> {
    let operand = operands.get(1 + number)?;
    let picks_high = |&(select, _, default): &_| operands.instruction.bit(select, number).unwrap_or(default);
    let is_used = has_narrow_sum || HALVES.iter().any(picks_high);
    let is_disputed = is_used && operand.is_inline_constant() && operand.kind != OperandKind::Inline(0);
    ensure!(!is_disputed, "an inline constant as a pair of factors is not supported");
    Ok(())
}

/// The third source. For a `float`, `neg_lo` negates it and `neg_hi` takes its absolute value.
fn addend(operands: Operands, ty: DataType) -> Result<Value> {
    let (Operands { instruction, builder, .. }, operand) = (operands, operands.get(3)?);
    let [is_high, negates, takes_magnitude] = ["op_sel", "neg_lo", "neg_hi"].map(|key| instruction.is_set(key, 2));
    let is_bfloat_constant = ty == U16 && operand.is_inline_constant();
    let is_supported = instruction.bit("op_sel_hi", 2) != Some(false)
        && (ty == F32 || !negates)
        && (!is_bfloat_constant || operand.is_plain() && !is_high);
    ensure!(is_supported, "a modifier of the sum is not supported");
    // LLVM 22 sets both for a plain negation, which the hardware does not take them for.
    ensure!(!negates || !takes_magnitude, "neg_lo together with neg_hi on the sum is not supported");
    if is_bfloat_constant {
        return Ok(builder.trunc(bfloat_constant(operands, 3)?, Type::int(16)));
    }
    let value = modifiers::source(operands, 1, 2, ty)?;
    let value = if takes_magnitude { builder.apply("llvm.fabs", &[value]) } else { value };
    Ok(if negates { builder.fneg(value) } else { value })
}

/// A source with two fields of 16 bits.
fn word_of_pair(operands: Operands, number: usize, fields: DotFields) -> Result<Value> {
    let operand = operands.get(1 + number)?;
    ensure!(!operand.negate && !operand.absolute, "a sign modifier of a whole pair is not supported");
    let word = match fields {
        DotFields::Bfloats if operand.is_inline_constant() => bfloat_constant(operands, 1 + number)?,
        // An inline constant such as 1.0 is a half, but has the bits of a `float` among integers.
        _ => modifiers::source_bits(operands, 1, number, if fields == DotFields::Halves { F16 } else { U32 })?,
    };
    modifiers::repeated_if_constant(operands, 1 + number, word)
}

/// The word with an inline constant as a `bf16` in its low half.
fn bfloat_constant(operands: Operands, index: usize) -> Result<Value> {
    // LLVM and AMD's manuals disagree on which half of an integer counts.
    let is_number = matches!(operands.get(index)?.kind, OperandKind::Real(_) | OperandKind::Inline(0));
    ensure!(is_number, "an integer constant as a bf16 is not supported");
    Ok(operands.builder.lshr(operands.bits(index, F32)?, Value::i32(16)))
}

/// The two halves that the modifiers make of a source's word.
fn picked_halves(Operands { instruction, builder, .. }: Operands, number: usize, word: Value) -> Value {
    let [low, high] = HALVES.map(|(select, negate, default)| {
        let shift = if instruction.bit(select, number).unwrap_or(default) { 16 } else { 0 };
        let sign = if instruction.is_set(negate, number) { 0x8000 } else { 0 };
        builder.xor(builder.and(builder.lshr(word, Value::i32(shift)), Value::i32(0xffff)), Value::i32(sign))
    });
    builder.or(low, builder.shl(high, Value::i32(16)))
}

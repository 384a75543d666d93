//! The operands of WMMA and MFMA, with their modifiers. `tile` emits the product.

use anyhow::{Result, bail, ensure};

use super::{
    operands::Operands,
    tile,
    words::{pack, unpack},
};
use crate::{
    front::amd::{
        decode::OperandKind,
        library,
        table::{DataType, Element, Matrix, MatrixLayout},
    },
    ir::{Builder, Type, Value},
};

/// The number of C among the sources.
const ADDEND: usize = 2;

pub fn emit(operands: Operands, matrix: Matrix) -> Result<()> {
    let Operands { instruction, builder, registers, .. } = operands;
    let Matrix { layout, size, blocks, sums, .. } = matrix;
    instruction.allow(match layout {
        MatrixLayout::Mfma if sums == Element::F64 => &["neg"],
        MatrixLayout::Mfma => &["cbsz", "abid", "blgp"],
        _ if sums == Element::I32 => &["neg_lo", "clamp"],
        MatrixLayout::Wmma11 if sums.bits() == 16 => &["neg_lo", "neg_hi", "op_sel"],
        _ => &["neg_lo", "neg_hi"],
    })?;
    let (a, b) = (factor(operands, matrix, 0)?, factor(operands, matrix, 1)?);
    let addends = (0..size * size * blocks / registers.target.wave_size).map(|item| addend(operands, matrix, item));
    let addends = addends.collect::<Result<Vec<_>>>()?;
    // A saturating sum is clamped once, at the end.
    let starts = if instruction.has("clamp") { vec![Value::i32(0); addends.len()] } else { addends.clone() };
    let mut results = match matrix.factors {
        Element::Fp8(formats) => multiply_as_bfloats(operands, matrix, formats, [&a, &b], starts)?,
        _ => tile::multiply(operands, matrix, [&a, &b], &starts)?,
    };
    if instruction.has("clamp") {
        results
            .iter_mut()
            .zip(addends)
            .for_each(|(sum, addend)| *sum = builder.apply("llvm.sadd.sat", &[*sum, addend]));
    }
    write(operands, matrix, &results)
}

/// Each float of 8 bits is also a `bf16`. MFMA then needs two products, each for half the depth.
fn multiply_as_bfloats(
    operands: Operands,
    matrix: Matrix,
    formats: [&str; 2],
    factors: [&[Value]; 2],
    sums: Vec<Value>,
) -> Result<Vec<Value>> {
    let builder = operands.builder;
    let (ending, parts) = if matrix.layout == MatrixLayout::Mfma { ("_fnuz", 2) } else { ("", 1) };
    let [a, b] = [0, 1].map(|number| {
        let name = format!("bfloats_of_{}{ending}", formats[number]);
        let pairs = factors[number].iter().flat_map(|&word| [word, builder.lshr(word, Value::i32(16))]);
        pairs.map(|pair| library::call(builder, &name, Type::i32(), &[pair])).collect::<Vec<_>>()
    });
    let (part, words) =
        (Matrix { factors: Element::Bf16, depth: matrix.depth / parts, ..matrix }, a.len() / parts as usize);
    a.chunks(words).zip(b.chunks(words)).try_fold(sums, |sums, (a, b)| tile::multiply(operands, part, [a, b], &sums))
}

/// A lane's words of A or of B, with the signs that the modifiers flip.
fn factor(operands: Operands, matrix: Matrix, number: usize) -> Result<Vec<Value>> {
    let Operands { instruction, builder, registers, .. } = operands;
    let Matrix { layout, size, depth, blocks, factors, .. } = matrix;
    let lanes_of_a_row = if layout == MatrixLayout::Wmma11 { 1 } else { registers.target.wave_size / (size * blocks) };
    let (all, count) = (operands.registers_of(1 + number)?, (depth * factors.bits()).div_ceil(32 * lanes_of_a_row));
    ensure!(all.len() == count as usize, "a factor does not have {count} registers");
    let sign = |key, bit: u32| u32::from(instruction.is_set(key, number)) << bit;
    let word = |(index, register)| {
        let flipped = match factors {
            Element::F16 | Element::Bf16 => sign("neg_lo", 15) | sign("neg_hi", 31),
            Element::F64 if index == 1 => sign("neg", 31),
            _ => 0,
        };
        let word = registers.get_in_all_lanes(register);
        if flipped == 0 { word } else { builder.xor(word, Value::i32(flipped)) }
    };
    Ok(all.into_iter().enumerate().map(word).collect())
}

/// The register of an element of 16 bits, and its first bit there.
fn half_of(operands: Operands, matrix: Matrix, item: u32) -> (usize, u32) {
    match matrix.layout {
        MatrixLayout::Wmma11 => (item as usize, 16 * u32::from(operands.instruction.is_set("op_sel", ADDEND))),
        _ => (item as usize / 2, 16 * (item % 2)),
    }
}

/// A lane's element of C. Narrow numbers are summed as `float`s.
fn addend(operands: Operands, matrix: Matrix, item: u32) -> Result<Value> {
    let (builder, sums, at) = (operands.builder, matrix.sums, item as usize);
    let bits = match operands.get(3)?.kind {
        OperandKind::Vector(..) => match (&operands.words(3)?[..], sums.bits(), half_of(operands, matrix, item)) {
            (words, 64, _) if 2 * at + 1 < words.len() => pack(builder, words[2 * at], words[2 * at + 1]),
            (words, 32, _) if at < words.len() => words[at],
            (words, 16, (at, shift)) if at < words.len() => builder.lshr(words[at], Value::i32(shift)),
            _ => bail!("its sums have too few registers"),
        },
        OperandKind::Real(_) if sums == Element::Bf16 => {
            bail!("a floating-point constant as bf16 sums is not supported")
        }
        OperandKind::Real(_) | OperandKind::Inline(_) => operands.bits(3, DataType::Float(sums.bits()))?,
        _ => bail!("its sums are neither vector registers nor an inline constant"),
    };
    let (value, has) = (number(builder, sums, bits), |key| operands.instruction.is_set(key, ADDEND));
    ensure!(sums != Element::I32 || !has("neg_lo"), "integer sums cannot be negated");
    // For C, `neg_hi` takes the absolute value.
    let value = if has("neg_hi") { builder.apply("llvm.fabs", &[value]) } else { value };
    Ok(if has("neg_lo") || has("neg") { builder.fneg(value) } else { value })
}

/// The number that the low bits of a word or two hold.
fn number(builder: &Builder, element: Element, bits: Value) -> Value {
    match element {
        Element::F64 | Element::F32 => builder.bitcast(bits, Type::float(element.bits())),
        Element::F16 => {
            builder.float_cast(builder.bitcast(builder.trunc(bits, Type::int(16)), Type::f16()), Type::f32())
        }
        Element::Bf16 => builder.bitcast(builder.shl(bits, Value::i32(16)), Type::f32()),
        _ => bits,
    }
}

fn write(operands: Operands, matrix: Matrix, results: &[Value]) -> Result<()> {
    let builder = operands.builder;
    let bits = results.iter().map(|&sum| builder.bitcast(sum, Type::int(sum.ty().bits())));
    let words = match matrix.sums {
        Element::F64 => bits.flat_map(|wide| unpack(builder, wide)).collect(),
        Element::F16 | Element::Bf16 => {
            let mut words = operands.words(0)?;
            let name = if matrix.sums == Element::F16 { "half_bits" } else { "bfloat_bits" };
            for (item, &sum) in (0..).zip(results) {
                let (at, shift) = half_of(operands, matrix, item);
                let Some(word) = words.get_mut(at) else { bail!("its result has too few registers") };
                let field = builder.shl(library::call(builder, name, Type::i32(), &[sum]), Value::i32(shift));
                *word = builder.or(builder.and(*word, Value::i32(!(0xffff << shift))), field);
            }
            words
        }
        _ => bits.collect(),
    };
    operands.write_words(0, &words)
}

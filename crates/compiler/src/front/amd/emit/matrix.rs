//! WMMA and MFMA. Those that fit become the matrix primitive, and the other MFMA a primitive of their own: `tile` emits
//! both. What is left of WMMA becomes shuffles and multiply-adds.
//!
//! There each lane holds some elements of one column of D. A row of A lies in one or two lanes, the *groups*, and a
//! column of B lies in as many, with its elements in the same order. So for each of its elements a lane reads the same
//! word of both from each group, and adds the products of their fields.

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
    primitive::Primitive,
};

pub fn emit(operands: Operands, matrix: Matrix) -> Result<()> {
    let Operands { instruction, builder, registers, .. } = operands;
    let (Matrix { layout, size, depth, blocks, sums, factors }, lanes) = (matrix, registers.target.wave_size);
    instruction.allow(match layout {
        MatrixLayout::Mfma if sums == Element::F64 => &[],
        MatrixLayout::Mfma => &["cbsz", "abid", "blgp"],
        _ if sums == Element::I32 => &["neg_lo", "clamp"],
        MatrixLayout::Wmma11 if sums.bits() == 16 => &["op_sel"],
        _ => &[],
    })?;
    ensure!(layout != MatrixLayout::Wmma12 || lanes == 32, "it is supported only in waves of 32");
    let groups = if layout == MatrixLayout::Wmma11 { 1 } else { lanes / (size * blocks) };
    let in_all_lanes = |index| -> Result<Vec<_>> {
        let words = operands.registers_of(index)?.into_iter().map(|register| registers.get_in_all_lanes(register));
        Ok(words.collect())
    };
    let (a, b) = (in_all_lanes(1)?, in_all_lanes(2)?);
    let words = depth * factors.bits() / groups / 32;
    ensure!([a.len(), b.len()] == [words as usize; 2], "a factor does not have {words} registers");
    let addends = (0..size * size * blocks / lanes).map(|item| addend(operands, matrix, item));
    let addends = addends.collect::<Result<Vec<_>>>()?;
    // A saturating sum is clamped once, at the end.
    let starts = if instruction.has("clamp") { vec![Value::i32(0); addends.len()] } else { addends.clone() };
    let mut results = match tile::form(operands, matrix)? {
        Some(form) => tile::multiply(operands, matrix, form, [&a, &b], &starts),
        None if layout == MatrixLayout::Mfma => tile::multiply_in_parts(operands, matrix, [&a, &b], &starts)?,
        None => by_shuffles(operands, matrix, groups, [&a, &b], &starts),
    };
    if instruction.has("clamp") {
        results
            .iter_mut()
            .zip(addends)
            .for_each(|(sum, addend)| *sum = builder.apply("llvm.sadd.sat", &[*sum, addend]));
    }
    write(operands, matrix, &results)
}

fn by_shuffles(operands: Operands, matrix: Matrix, groups: u32, [a, b]: [&[Value]; 2], starts: &[Value]) -> Vec<Value> {
    let (Operands { builder, registers, .. }, is_gfx11) = (operands, matrix.layout == MatrixLayout::Wmma11);
    let read = |words: &[Value], index, group: u32| -> Vec<_> {
        let lane = builder.add(index, Value::i32(16 * group));
        words.iter().map(|&word| Primitive::Shuffle.call_in_all_lanes(builder, &[word, lane])).collect()
    };
    let [column, part] = [builder.and(registers.lane, Value::i32(15)), builder.lshr(registers.lane, Value::i32(4))];
    let element = |(item, &start): (u32, &Value)| {
        let (step, first) = if is_gfx11 { (1, registers.target.wave_size / 16 * item) } else { (8, item) };
        let row = builder.add(builder.mul(part, Value::i32(step)), Value::i32(first));
        (0..groups).fold(start, |sum, group| {
            let right = if is_gfx11 { b.into() } else { read(b, column, group) };
            add_products(operands, matrix, &read(a, row, group), &right, sum)
        })
    };
    (0..).zip(starts).map(element).collect()
}

/// The register of an element of 16 bits, and its first bit there.
fn half_of(operands: Operands, matrix: Matrix, item: u32) -> (usize, u32) {
    match matrix.layout {
        MatrixLayout::Wmma11 => (item as usize, 16 * u32::from(operands.instruction.is_set("op_sel", 2))),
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
        OperandKind::Inline(0) => Type::int(sums.bits().max(32)).zero(),
        OperandKind::Real(_) | OperandKind::Inline(_) if sums.bits() > 16 => {
            operands.bits(3, DataType::Float(sums.bits()))?
        }
        _ => bail!("such sums are not supported"),
    };
    Ok(number(builder, sums, bits))
}

/// The number that the low bits of a word or two hold.
fn number(builder: &Builder, element: Element, bits: Value) -> Value {
    match element {
        Element::F64 | Element::F32 => builder.bitcast(bits, Type::float(element.bits())),
        Element::F16 => {
            builder.float_cast(builder.bitcast(builder.trunc(bits, Type::int(16)), Type::f16()), Type::f32())
        }
        Element::Bf16 => builder.bitcast(builder.shl(bits, Value::i32(16)), Type::f32()),
        Element::I32 | Element::I8 | Element::I4 => bits,
    }
}

fn add_products(operands: Operands, matrix: Matrix, left: &[Value], right: &[Value], sum: Value) -> Value {
    let (builder, element) = (operands.builder, matrix.factors);
    let numbers = |words: &[Value]| -> Vec<_> {
        let halves = || words.iter().flat_map(|&word| [word, builder.lshr(word, Value::i32(16))]).collect();
        let fields: Vec<_> = if element.bits() == 16 { halves() } else { words.into() };
        fields.into_iter().map(|bits| number(builder, element, bits)).collect()
    };
    let [a_is_signed, b_is_signed] = tile::signs(operands, matrix).map(Value::bool);
    numbers(left).into_iter().zip(numbers(right)).fold(sum, |sum, (a, b)| {
        let dot = |name| {
            library::call(builder, name, Type::i32(), &[a, b, sum, a_is_signed, b_is_signed, Value::bool(false)])
        };
        match element {
            Element::I8 => dot("v_dot4_i32_iu8"),
            Element::I4 => dot("v_dot8_i32_iu4"),
            _ => builder.apply("llvm.fma", &[a, b, sum]),
        }
    })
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

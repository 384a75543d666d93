//! WMMA and MFMA. Those that fit become the matrix primitive, which `tile` emits, and the others shuffles and
//! multiply-adds.
//!
//! Each lane holds some elements of one column of D. A row of A lies in a few lanes, the *groups*, and a column of B
//! lies in as many, with its elements in the same order. So for each of its elements a lane reads the same word of both
//! from each group, and adds the products of their fields.
//!
//! ```text
//! v_mfma_f32_16x16x4f32      A[i][k] is in lane 16 k + i, and B[k][j] in lane 16 k + j
//!                            lane n has D[4 (n / 16) + t][n % 16] in its register t
//! ```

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
        None => by_shuffles(operands, matrix, groups, [&a, &b], &starts)?,
    };
    if instruction.has("clamp") {
        results
            .iter_mut()
            .zip(addends)
            .for_each(|(sum, addend)| *sum = builder.apply("llvm.sadd.sat", &[*sum, addend]));
    }
    write(operands, matrix, &results)
}

fn by_shuffles(
    operands: Operands,
    matrix: Matrix,
    groups: u32,
    [a, b]: [&[Value]; 2],
    starts: &[Value],
) -> Result<Vec<Value>> {
    let (Operands { builder, registers, .. }, Matrix { layout, size, blocks, .. }) = (operands, matrix);
    let read = |words: &[Value], lane| -> Vec<_> {
        words.iter().map(|&word| Primitive::Shuffle.call_in_all_lanes(builder, &[word, lane])).collect()
    };
    let column = builder.urem(registers.lane, Value::i32(size));
    let lane_of = |index, block, group| {
        builder.add(index, builder.mul(builder.add(block, Value::i32(blocks * group)), Value::i32(size)))
    };

    let mut results = starts.to_vec();
    for (item, sum) in (0..).zip(&mut results) {
        let [row, block] = place_of(builder, matrix, registers.lane, item, registers.target.wave_size);
        let broadcast = broadcast_block(operands, block)?;
        for group in 0..groups {
            let left = read(a, lane_of(row, broadcast, group));
            let right = match layout {
                MatrixLayout::Wmma11 => b.into(),
                _ => read(b, permuted_lane(operands, lane_of(column, block, group))?),
            };
            *sum = add_products(operands, matrix, &left, &right, *sum);
        }
    }
    Ok(results)
}

/// The row and the block of a lane's element of D.
fn place_of(builder: &Builder, matrix: Matrix, lane: Value, item: u32, lanes: u32) -> [Value; 2] {
    // The lane's part, among those of so many lanes, times a step, plus a start.
    let part = |width, step, start| {
        builder.add(builder.mul(builder.udiv(lane, Value::i32(width)), Value::i32(step)), Value::i32(start))
    };
    let first = Value::i32(0);
    match (matrix.layout, matrix.size) {
        (MatrixLayout::Wmma11, _) => [part(16, 1, lanes / 16 * item), first],
        (MatrixLayout::Wmma12, _) => [part(16, 8, item), first],
        _ if matrix.sums == Element::F64 => {
            [part(16, 1, 4 * item), builder.urem(part(4, 1, 0), Value::i32(matrix.blocks))]
        }
        (_, 32) => [part(32, 4, item % 16 / 4 * 8 + item % 4), Value::i32(item / 16)],
        (_, 16) => [part(16, 4, item % 4), Value::i32(item / 4)],
        _ => [Value::i32(item), part(4, 1, 0)],
    }
}

/// With `cbsz`, the blocks form sets of a power of two, each of which takes A from its block `abid`.
fn broadcast_block(Operands { instruction, builder, .. }: Operands, block: Value) -> Result<Value> {
    let within = (1 << instruction.number("cbsz")?) - 1;
    Ok(builder.or(builder.and(block, Value::i32(!within)), Value::i32(instruction.number("abid")? as u32 & within)))
}

/// `blgp` says which lane's B stands for each lane's.
fn permuted_lane(Operands { instruction, builder, .. }: Operands, lane: Value) -> Result<Value> {
    let (step, kept, set) = match instruction.number("blgp")? as u32 {
        0 => return Ok(lane),
        half @ (1 | 2) => (0, 31, 32 * (half - 1)),
        3 => (16, 63, 0),
        quarter => (0, 15, 16 * (quarter - 4)),
    };
    Ok(builder.or(builder.and(builder.add(lane, Value::i32(step)), Value::i32(kept)), Value::i32(set)))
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
        let fields = match element.bits() {
            64 => vec![pack(builder, words[0], words[1])],
            16 => words.iter().flat_map(|&word| [word, builder.lshr(word, Value::i32(16))]).collect(),
            _ => words.into(),
        };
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

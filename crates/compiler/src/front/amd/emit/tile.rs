//! The matrix instructions that are one call of [the matrix primitive](crate::tile), or [a few for MFMA](mfma).
//!
//! The order of the depth does not matter, as long as A and B agree. So their words go in as they are.

use anyhow::Result;

use super::{
    operands::Operands,
    words::{pack, unpack},
};
use crate::{
    front::amd::table::{Element, Matrix, MatrixLayout},
    ir::{Builder, Type, Value},
    passes::mfma,
    primitive::Primitive,
    tile::{Factors, Form, SUMS, WORDS},
};

/// Whether the integers of A and of B are signed. In WMMA, `neg_lo` says so.
pub fn signs(operands: Operands, matrix: Matrix) -> [bool; 2] {
    [0, 1].map(|number| matrix.layout == MatrixLayout::Mfma || operands.instruction.is_set("neg_lo", number))
}

/// `None` for an instruction that does not fit.
pub fn form(operands: Operands, matrix: Matrix) -> Result<Option<Form>> {
    let factors = match matrix.factors {
        Element::F16 => Factors::F16,
        Element::Bf16 => Factors::Bf16,
        Element::I8 => Factors::I8(signs(operands, matrix)),
        _ => return Ok(None),
    };
    let half_bit = match (matrix.layout, operands.registers.target.wave_size) {
        (MatrixLayout::Wmma11, 32) => 0,
        (MatrixLayout::Wmma12, 32) => 3,
        (MatrixLayout::Mfma, 64) => 2,
        _ => return Ok(None),
    };
    let moves_factors = operands.instruction.number("cbsz")? != 0 || operands.instruction.number("blgp")? != 0;
    let words = (matrix.depth * matrix.factors.bits() / 64) as usize;
    Ok((matrix.size == 16 && matrix.blocks == 1 && !moves_factors).then_some(Form { factors, words, half_bit }))
}

/// The sums are `float`s or integers.
pub fn multiply(operands: Operands, matrix: Matrix, form: Form, factors: [&[Value]; 2], sums: &[Value]) -> Vec<Value> {
    let builder = operands.builder;
    let own_words = |words: &[Value]| -> Vec<_> {
        if matrix.layout != MatrixLayout::Wmma11 {
            return words.into();
        }
        // There the lanes from 16 on must hold a copy of the others' factors, so each can give one half.
        let is_upper = builder.is_not_zero(builder.and(operands.registers.lane, Value::i32(16)));
        let (low, high) = words.split_at(form.words);
        low.iter().zip(high).map(|(&low, &high)| builder.select(is_upper, high, low)).collect()
    };
    let [a, b] = factors.map(own_words);
    call(builder, Primitive::Tile, [&a, &b], sums, form.number())
}

/// Any MFMA. Each call gives four words of the sums.
pub fn multiply_in_parts(
    operands: Operands,
    matrix: Matrix,
    factors: [&[Value]; 2],
    sums: &[Value],
) -> Result<Vec<Value>> {
    let (Operands { instruction, builder, .. }, Matrix { size, blocks, factors: element, .. }) = (operands, matrix);
    let [cbsz, abid, blgp] = ["cbsz", "abid", "blgp"].map(|name| instruction.number(name).map(|it| it as u32));
    let words = factors[0].len() as u32;
    let whole = mfma::Part { element, size, blocks, words, cbsz: cbsz?, abid: abid?, blgp: blgp?, first: 0 };
    let count = if element == Element::F64 { SUMS / 4 } else { SUMS / 2 };
    let part = |(first, sums): (usize, &[Value])| {
        let number = mfma::Part { first: first as u32, ..whole }.number();
        if element != Element::F64 {
            return call(builder, Primitive::Mfma, factors, sums, number);
        }
        let words: Vec<_> = sums.iter().flat_map(|&sum| unpack(builder, builder.bitcast(sum, Type::i64()))).collect();
        let words = call(builder, Primitive::Mfma, factors, &words, number);
        words.as_chunks().0.iter().map(|&[low, high]| builder.bitcast(pack(builder, low, high), sums[0].ty())).collect()
    };
    Ok((0..).step_by(count).zip(sums.chunks(count)).flat_map(part).collect())
}

fn call(builder: &Builder, kind: Primitive, factors: [&[Value]; 2], sums: &[Value], number: u32) -> Vec<Value> {
    let padded = |words: Vec<Value>, count| words.into_iter().chain(std::iter::repeat(Value::i32(0))).take(count);
    let arguments = factors.into_iter().flat_map(|words| padded(words.into(), WORDS));
    let arguments = arguments.chain(padded(sums.iter().map(|&sum| builder.bitcast(sum, Type::i32())).collect(), SUMS));
    let all = kind.call(builder, &arguments.chain([Value::i32(number)]).collect::<Vec<_>>());
    (0..).zip(sums).map(|(index, sum)| builder.bitcast(builder.extract(all, index), sum.ty())).collect()
}

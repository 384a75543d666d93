//! The product of a matrix instruction: one call of [the matrix primitive](crate::tile), or [a few for MFMA](mfma).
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
    tile::{FactorType, Form, SUMS, WORDS},
};

/// The sums are `float`s, `double`s or integers.
pub fn multiply(operands: Operands, matrix: Matrix, [a, b]: [&[Value]; 2], sums: &[Value]) -> Result<Vec<Value>> {
    let Operands { instruction, builder, registers, .. } = operands;
    // In WMMA, `neg_lo` says which integers are signed.
    let signs = [0, 1].map(|number| matrix.layout == MatrixLayout::Mfma || instruction.is_set("neg_lo", number));
    let moves_factors = instruction.number("cbsz")? != 0 || instruction.number("blgp")? != 0;
    let fits = matrix.size == 16 && matrix.blocks == 1 && !moves_factors;
    let factors = match matrix.factors {
        Element::F16 if fits => FactorType::F16,
        Element::Bf16 if fits => FactorType::Bf16,
        Element::I8 | Element::I4 if fits => FactorType::I8(signs),
        _ => return multiply_in_parts(operands, matrix, [a, b], sums),
    };
    let (mut a, b) = (own_words(operands, matrix, a, signs[0]), own_words(operands, matrix, b, signs[1]));
    let lanes = registers.target.wave_size;
    let lane_row_bit = match (matrix.layout, lanes) {
        (MatrixLayout::Wmma11, 32) => 0,
        (MatrixLayout::Wmma11, _) => {
            a = transpose_row_numbers(operands, &a);
            2
        }
        (MatrixLayout::Wmma12, _) => 3,
        (MatrixLayout::Mfma, _) => 2,
    };
    // In a wave of 64, the primitive gets the words of two lanes.
    let form = Form { factors, words: a.len() * lanes as usize / 32, lane_row_bit };
    Ok(call(builder, Primitive::Tile, [&a, &b], sums, form.number()))
}

/// The lane's share of a factor, such that the wave holds each element once. Elements of 4 bits become bytes.
fn own_words(
    Operands { builder, registers, .. }: Operands,
    matrix: Matrix,
    words: &[Value],
    is_signed: bool,
) -> Vec<Value> {
    let has_bit = |bit| builder.is_not_zero(builder.and(registers.lane, Value::i32(bit)));
    let (mut words, lanes) = (words.to_vec(), registers.target.wave_size);
    if matrix.factors == Element::I4 {
        words = words.into_iter().flat_map(|word| widen_nibbles(builder, word, is_signed)).collect();
    }
    match matrix.layout {
        // Each 16 lanes must hold a copy of the factors, so each can give a part.
        MatrixLayout::Wmma11 => [16, 32].into_iter().filter(|&bit| bit < lanes).fold(words, |words, bit| {
            let (is_upper, (low, high)) = (has_bit(bit), words.split_at(words.len() / 2));
            low.iter().zip(high).map(|(&low, &high)| builder.select(is_upper, high, low)).collect()
        }),
        // These factors fill only the lanes below 32.
        MatrixLayout::Wmma12 if (matrix.factors, matrix.depth, lanes) == (Element::I4, 16, 64) => {
            words.into_iter().map(|word| builder.select(has_bit(32), Value::i32(0), word)).collect()
        }
        _ => words,
    }
}

/// The even and the odd fields of 4 bits, as bytes.
fn widen_nibbles(builder: &Builder, word: Value, is_signed: bool) -> [Value; 2] {
    [word, builder.lshr(word, Value::i32(4))].map(|word| {
        let signs = builder.and(word, Value::i32(if is_signed { 0x0808_0808 } else { 0 }));
        builder.or(builder.and(word, Value::i32(0x0f0f_0f0f)), builder.mul(signs, Value::i32(0xf0 >> 3)))
    })
}

/// In gfx11's waves of 64, sum `t` of lane `n` is in row `4 t + n / 16`. The primitive computes row `4 (n / 16) + t`
/// there, as for MFMA. So the rows `4 i + j` and `4 j + i` of A trade places.
fn transpose_row_numbers(Operands { builder, registers, .. }: Operands, words: &[Value]) -> Vec<Value> {
    let (bits, two) = (|mask| builder.and(registers.lane, Value::i32(mask)), Value::i32(2));
    let source = builder.or(bits(48), builder.or(builder.shl(bits(3), two), builder.lshr(bits(12), two)));
    words.iter().map(|&word| Primitive::Shuffle.call_in_all_lanes(builder, &[word, source])).collect()
}

/// Any MFMA. Each call gives four words of the sums.
fn multiply_in_parts(operands: Operands, matrix: Matrix, factors: [&[Value]; 2], sums: &[Value]) -> Result<Vec<Value>> {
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

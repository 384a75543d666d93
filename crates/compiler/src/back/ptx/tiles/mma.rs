//! `mma.sync`, and the shuffles to and from its layouts. A tile takes two, each for eight columns.

use crate::{
    back::ptx::primitives::{WARP_SIZE, nvvm},
    ir::{Builder, Type, Value},
    tile::{
        self, FactorType, Form,
        exchange::{Bit::*, Layout, Warp, exchange},
    },
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    A,
    B,
}

/// `ldmatrix` gives A's. For B, the rows are its columns, so its first two registers have the first eight.
fn factor_layout(side: Side) -> Layout {
    let register = if side == Side::A { vec![Row(3), Word(2)] } else { vec![Word(2), Row(3)] };
    Layout { lane: [Word(0), Word(1), Row(0), Row(1), Row(2)], register }
}

fn sums_layout() -> Layout {
    Layout { lane: [Column(1), Column(2), Row(0), Row(1), Row(2)], register: vec![Column(0), Row(3), Column(3)] }
}

/// The type in which `mma.sync` takes sums.
pub fn sum_type(form: Form) -> Type {
    if form.is_integer() { Type::i32() } else { Type::f32() }
}

/// Gives the new sums, and for each old one the call and the index of the operand that takes it.
pub fn multiply(
    builder: &Builder,
    form: Form,
    [a, b]: &[Vec<Value>; 2],
    sums: &[Value],
) -> (Vec<Value>, Vec<(Value, usize)>) {
    let (name, word) = match form.factors {
        FactorType::F16 => ("k16.row.col.f32.f32", Type::f16().vector(2)),
        FactorType::Bf16 => ("k16.row.col.bf16", Type::i32()),
        FactorType::I8([true, true]) => ("k32.row.col.s8", Type::i32()),
        FactorType::I8([true, false]) => ("k32.row.col.s8.u8", Type::i32()),
        FactorType::I8([false, true]) => ("k32.row.col.u8.s8", Type::i32()),
        FactorType::I8([false, false]) => ("k32.row.col.u8", Type::i32()),
    };
    let half = |(half, sums): (usize, &[Value])| {
        let words = a.iter().chain(&b[2 * half..][..2]).map(|&it| builder.bitcast(it, word));
        let call = nvvm(builder, &format!("mma.m16n8{name}"), &words.chain(sums.iter().copied()).collect::<Vec<_>>());
        // LLVM does not know that all lanes must run it together.
        call.with_attributes(&["convergent"]);
        (0..4).map(move |index| (builder.extract(call, index), (call, a.len() + 2 + index as usize)))
    };
    sums.chunks(4).enumerate().flat_map(half).unzip()
}

/// Emits code at a place where all 32 lanes are.
pub struct Lanes<'a> {
    builder: &'a Builder,
    pub lane: Value,
}

impl<'a> Lanes<'a> {
    pub fn new(builder: &'a Builder) -> Self {
        Self { builder, lane: nvvm(builder, "read.ptx.sreg.laneid", &[]) }
    }

    pub fn factor(&mut self, words: &[Value], side: Side) -> Vec<Value> {
        exchange(self, &tile::factor_layout(), &factor_layout(side), words)
    }

    pub fn sums_to_mma(&mut self, form: Form, sums: &[Value]) -> Vec<Value> {
        let words = exchange(self, &form.sums_layout(), &sums_layout(), &self.cast(sums, Type::i32()));
        self.cast(&words, sum_type(form))
    }

    /// Gives words.
    pub fn sums_from_mma(&mut self, form: Form, sums: &[Value]) -> Vec<Value> {
        exchange(self, &sums_layout(), &form.sums_layout(), &self.cast(sums, Type::i32()))
    }

    fn cast(&self, values: &[Value], to: Type) -> Vec<Value> {
        values.iter().map(|&value| self.builder.bitcast(value, to)).collect()
    }
}

impl Warp for Lanes<'_> {
    type Value = Value;

    fn constant(&mut self, word: u32) -> Value {
        Value::i32(word)
    }

    fn has_bit(&mut self, bit: usize) -> Value {
        self.builder.is_not_zero(self.builder.and(self.lane, Value::i32(1 << bit)))
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        if then == otherwise { then } else { self.builder.select(condition, then, otherwise) }
    }

    fn xor(&mut self, left: Value, right: Value) -> Value {
        self.builder.xor(left, right)
    }

    fn shuffle(&mut self, word: Value, lane: Value) -> Value {
        if word.is_constant() {
            return word;
        }
        nvvm(self.builder, "shfl.sync.idx.i32", &[Type::i32().all_ones(), word, lane, Value::i32(WARP_SIZE - 1)])
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;
    use crate::tile::exchange::Model;

    fn registers(count: usize, element: impl Fn(u32, u32) -> [u32; 2]) -> Vec<[u32; 32]> {
        let number = |[major, minor]: [u32; 2]| 100 * major + minor;
        (0..count as u32).map(|register| from_fn(|lane| number(element(lane as u32, register)))).collect()
    }

    /// The places are those of PTX's manual, for `mma.m16n8k16`.
    #[test]
    fn elements_reach_their_places() {
        let ours = registers(4, |lane, at| [lane % 16, lane / 16 * 4 + at]);
        let theirs = registers(4, |lane, at| [lane / 4 + at % 2 * 8, lane % 4 + at / 2 * 4]);
        assert_eq!(exchange(&mut Model, &tile::factor_layout(), &factor_layout(Side::A), &ours), theirs);
        let theirs = registers(4, |lane, at| [lane / 4 + at / 2 * 8, lane % 4 + at % 2 * 4]);
        assert_eq!(exchange(&mut Model, &tile::factor_layout(), &factor_layout(Side::B), &ours), theirs);

        let theirs = registers(8, |lane, at| [lane / 4 + at / 2 % 2 * 8, at / 4 * 8 + lane % 4 * 2 + at % 2]);
        for form in Form::all() {
            let ours = registers(8, |lane, at| [form.row(at) | (lane / 16) << form.lane_row_bit, lane % 16]);
            assert_eq!(exchange(&mut Model, &form.sums_layout(), &sums_layout(), &ours), theirs);
            assert_eq!(exchange(&mut Model, &sums_layout(), &form.sums_layout(), &theirs), ours);
        }
    }
}

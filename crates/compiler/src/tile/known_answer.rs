//! A kernel that tells whether a device's matrix hardware gives the right sums.
//!
//! One warp multiplies a tile of each type of factor, from a table of small integers, so that any order of additions is
//! exact. Each lane compares its sums with those that are computed here, and stores 1 if all agree.

use std::cell::RefCell;

use anyhow::Result;
use hipze_code_object::{convention::WARP_SIZE, module::MATRIX_CHECK_KERNEL, variant::Variant};

use super::{FactorType, Form, SUMS, WORDS};
use crate::{
    front::bitcode,
    ir::{Builder, KERNEL_CONVENTION, Module, SpirSpace, Type, Value},
    primitive::Primitive,
    split,
};

/// Its SPIR-V, in the portable form. Its one argument points to a word for each lane.
pub fn kernel() -> Result<Vec<u32>> {
    let module = Module::new(MATRIX_CHECK_KERNEL);
    let signature = Type::function(Type::void(), &[Type::pointer(SpirSpace::GLOBAL)], false);
    let kernel = module.add_function(MATRIX_CHECK_KERNEL, signature).set_convention(KERNEL_CONVENTION);
    let builder = Builder::at_end(kernel.with_attributes(&["convergent"]).append_block(""));
    let lane = builder.zext(Primitive::Lane.call(&builder, &[]), Type::i64());
    let kinds: Vec<_> = Form::all().filter(|form| form.words == WORDS && form.lane_row_bit == 0).collect();
    // One table for all is long enough to stay in the module, so that the kernel needs no segment.
    let ty = Type::i32().array((kinds.len() * 2 * (WORDS + SUMS)) as u64 * u64::from(WARP_SIZE));
    let table = module.add_global("table", ty, SpirSpace::GLOBAL).make_internal().set_read_only(true);
    let contents = RefCell::new(Vec::new());
    let in_each_lane = |word: &dyn Fn(u32) -> u32| {
        let index = builder.add(lane, Value::i64(contents.borrow().len() as u64));
        contents.borrow_mut().extend((0..WARP_SIZE).map(|lane| Value::i32(word(lane))));
        builder.load(Type::i32(), builder.gep(Type::i32(), table, &[index]))
    };

    let mut all_agree = Value::bool(true);
    for (kind, lane_row_bit) in kinds.into_iter().zip([0, 2, 3].into_iter().cycle()) {
        let tile = Tile(Form { lane_row_bit, ..kind });
        let factors = [0, 1].into_iter().flat_map(|side| (0..WORDS as u32).map(move |word| (side, word)));
        let factors = factors.map(|(side, word)| in_each_lane(&|lane| tile.word(side, lane, word)));
        let starts = (0..SUMS as u32).map(|index| in_each_lane(&|lane| tile.sum(lane, index, 0)));
        let arguments: Vec<_> = factors.chain(starts).chain([Value::i32(tile.0.number())]).collect();
        let sums = Primitive::Tile.call(&builder, &arguments);
        for index in 0..SUMS as u32 {
            let expected = in_each_lane(&|lane| tile.sum(lane, index, tile.depth()));
            all_agree = builder.and(all_agree, builder.eq(builder.extract(sums, index), expected));
        }
    }
    builder.store(builder.zext(all_agree, Type::i32()), builder.gep(Type::i32(), kernel.parameter(0), &[lane]));
    builder.ret(None);
    table.set_initializer(ty.const_composite(&contents.take()));
    let variant = Variant { has_partial_warp: false, ..Variant::GENERAL };
    split::kernel(&bitcode::compile(module)?, MATRIX_CHECK_KERNEL, variant)
}

#[derive(Clone, Copy)]
struct Tile(Form);

impl Tile {
    fn per_word(self) -> u32 {
        if self.0.is_integer() { 4 } else { 2 }
    }

    fn depth(self) -> u32 {
        2 * WORDS as u32 * self.per_word()
    }

    /// An element of a row of A (side 0), of a column of B, or of C (side 2).
    fn element(self, side: usize, index: u32, at: u32) -> i32 {
        let mixed = [side as u32, index, at]
            .into_iter()
            .fold(1, |all: u32, it| (all ^ all >> 15 ^ it).wrapping_mul(0x9e37_79b1));
        let byte = (mixed >> 24) as u8;
        match self.0.factors {
            FactorType::I8(signed) if signed.get(side) == Some(&false) => byte.into(),
            _ => (byte as i8).into(),
        }
    }

    fn word(self, side: usize, lane: u32, word: u32) -> u32 {
        let first = (lane / 16 * WORDS as u32 + word) * self.per_word();
        let field = |at: u32| {
            let number = self.element(side, lane % 16, first + at);
            let bits = match self.0.factors {
                FactorType::F16 => Type::f16().const_float(number.into()).as_bits().expect("it is a constant") as u32,
                FactorType::Bf16 => (number as f32).to_bits() >> 16,
                FactorType::I8(_) => number as u32 & 0xff,
            };
            bits << (32 / self.per_word() * at)
        };
        (0..self.per_word()).map(field).sum()
    }

    /// The bits of a lane's sum after so many products.
    fn sum(self, lane: u32, index: u32, products: u32) -> u32 {
        let (row, column) = (self.0.row(index) | (lane / 16) << self.0.lane_row_bit, lane % 16);
        let products = (0..products).map(|at| self.element(0, row, at) * self.element(1, column, at));
        let sum = self.element(2, row, column) + products.sum::<i32>();
        if self.0.is_integer() { sum as u32 } else { (sum as f32).to_bits() }
    }
}

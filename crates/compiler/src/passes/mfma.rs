//! Replaces each call of the primitive for MFMA with one of a function of shuffles and multiply-adds. A kernel can have
//! hundreds of these instructions, which would take minutes to compile if each were written out.
//!
//! Each lane holds some elements of one column of D. A row of A lies in a few lanes, the *groups*, and a column of B
//! lies in as many, with its elements in the same order. So for each of its elements a lane reads the same words of
//! both from each group, and adds the products of their fields.
//!
//! ```text
//! v_mfma_f32_16x16x4f32      A[i][k] is in lane 16 k + i, and B[k][j] in lane 16 k + j
//!                            lane n has D[4 (n / 16) + t][n % 16] in its register t
//! ```
//!
//! The warp has been paired, so the function works for the lanes `n` and `n + 32`. It gets each word of a factor for
//! both in turn, and then four words of sums for each.

use anyhow::{Context, Result};
use hipze_code_object::convention::WARP_SIZE;

use super::{
    Unit, pairs,
    tiles::{add_products, start_product, terms},
};
use crate::{
    byte_dot::ByteDot,
    front::amd::table::Element,
    ir::{Builder, FUNCTION_CONVENTION, Module, Type, Value},
    primitive::Primitive,
    tile::{FactorType, SUMS, WORDS},
};

/// How the names of the functions start.
pub const PREFIX: &str = "__hipze_mfma_part_";
const ELEMENTS: [Element; 5] = [Element::F64, Element::F32, Element::F16, Element::Bf16, Element::I8];
const LANES: u32 = 2 * WARP_SIZE;

/// What one call computes: four words of each lane's sums, from `first` on, of the instruction that the other fields
/// describe.
#[derive(Clone, Copy)]
pub struct Part {
    /// That of the factors.
    pub element: Element,
    pub size: u32,
    pub blocks: u32,
    /// The words of each factor in a lane.
    pub words: u32,
    /// The blocks form sets of two to this power, each of which takes A from its block `abid`.
    pub cbsz: u32,
    pub abid: u32,
    /// Says which lane's B stands for each lane's.
    pub blgp: u32,
    /// The index of the first sum.
    pub first: u32,
}

impl Part {
    /// The constant that stands for it in the IR, with a hexadecimal digit for each field.
    pub fn number(self) -> u32 {
        let Self { element, size, blocks, words, cbsz, abid, blgp, first } = self;
        let element = ELEMENTS.iter().position(|&it| it == element).expect("MFMA has no other factors") as u32;
        let digits = [element, size.ilog2(), blocks.ilog2(), words, cbsz, abid, blgp, first / 2];
        digits.into_iter().fold(0, |number, digit| number << 4 | digit)
    }

    fn of(number: u32) -> Option<Self> {
        let [element, size, blocks, words, cbsz, abid, blgp, first] =
            std::array::from_fn(|digit| number >> (28 - 4 * digit) & 15);
        let (element, size, blocks) = (*ELEMENTS.get(element as usize)?, 1 << size, 1 << blocks);
        Some(Self { element, size, blocks, words, cbsz, abid, blgp, first: 2 * first })
    }

    /// The row and the block of a lane's element of D.
    fn place_of(self, builder: &Builder, lane: Value, item: u32) -> [Value; 2] {
        // Gives `lane / width * step + start`.
        let part = |width, step, start| {
            builder.add(builder.mul(builder.udiv(lane, Value::i32(width)), Value::i32(step)), Value::i32(start))
        };
        match (self.element, self.size) {
            (Element::F64, _) => [part(16, 1, 4 * item), builder.urem(part(4, 1, 0), Value::i32(self.blocks))],
            (_, 32) => [part(32, 4, item % 16 / 4 * 8 + item % 4), Value::i32(item / 16)],
            (_, 16) => [part(16, 4, item % 4), Value::i32(item / 4)],
            _ => [Value::i32(item), part(4, 1, 0)],
        }
    }

    /// The lanes that hold a group's share of A and of B for an element of D.
    fn sources(self, builder: &Builder, lane: Value, item: u32, group: u32) -> [Value; 2] {
        let lane_of = |index, block| {
            builder.add(index, builder.mul(builder.add(block, Value::i32(self.blocks * group)), Value::i32(self.size)))
        };
        let replace_bits = |value, kept, set| builder.or(builder.and(value, Value::i32(kept)), Value::i32(set));
        let ([row, block], within) = (self.place_of(builder, lane, item), (1 << self.cbsz) - 1);
        let (step, kept, set) = match self.blgp {
            0 => (0, 63, 0),
            half @ (1 | 2) => (0, 31, 32 * (half - 1)),
            3 => (16, 63, 0),
            quarter => (0, 15, 16 * (quarter - 4)),
        };
        let of_b = builder.add(lane_of(builder.urem(lane, Value::i32(self.size)), block), Value::i32(step));
        [lane_of(row, replace_bits(block, !within, self.abid & within)), replace_bits(of_b, kept, set)]
    }

    /// The numbers in some words. Bytes stay in theirs, for a dot product.
    fn numbers(self, builder: &Builder, words: &[Value]) -> Vec<Value> {
        let in_each = |factors| words.iter().flat_map(|&word| terms(builder, factors, word)).collect();
        match self.element {
            Element::F64 => vec![builder.bitcast(builder.compose(Type::i32().vector(2), words), Type::float(64))],
            Element::F32 => vec![builder.bitcast(words[0], Type::f32())],
            Element::F16 => in_each(FactorType::F16),
            Element::Bf16 => in_each(FactorType::Bf16),
            _ => words.into(),
        }
    }

    /// The words of one element of D, from those of C.
    fn element(self, builder: &Builder, factors: [&[Value]; 2], lane: Value, item: u32, start: &[Value]) -> Vec<Value> {
        let read = |words: &[Value], source| {
            let both = words.as_chunks().0[..self.words as usize].iter();
            self.numbers(builder, &both.map(|&both| pairs::shuffle(builder, both, source)).collect::<Vec<_>>())
        };
        let products = (0..LANES / (self.size * self.blocks)).flat_map(|group| {
            let [of_a, of_b] = self.sources(builder, lane, item, group);
            read(factors[0], of_a).into_iter().zip(read(factors[1], of_b))
        });
        let is_wide = self.element == Element::F64;
        let start = if is_wide { self.numbers(builder, start)[0] } else { start[0] };
        let sum = add_products(builder, ByteDot([true; 2]), start, products);
        if !is_wide {
            return vec![builder.bitcast(sum, Type::i32())];
        }
        let words = builder.bitcast(sum, Type::i32().vector(2));
        vec![builder.extract(words, 0), builder.extract(words, 1)]
    }
}

fn part_of(call: Value) -> Option<Part> {
    Part::of(call.arguments().pop()?.as_u64()? as u32)
}

/// The types of a call do not tell, since it takes words.
pub fn computes_doubles(call: Value) -> bool {
    part_of(call).is_some_and(|part| part.element == Element::F64)
}

pub fn run(unit: &mut Unit) -> Result<()> {
    for call in Primitive::Mfma.calls(&unit.module) {
        let mut arguments = call.arguments();
        arguments.pop();
        let function =
            function(&unit.module, part_of(call).with_context(|| format!("error: `{call}` names no part"))?)?;
        call.replace(Builder::before(call).call(function, &arguments).set_convention(FUNCTION_CONVENTION));
    }
    Primitive::pin_calls_in_all_lanes(&unit.module);
    Ok(())
}

fn function(module: &Module, part: Part) -> Result<Value> {
    let name = format!("{PREFIX}{:08x}", part.number());
    if let Some(function) = module.function(&name) {
        return Ok(function);
    }
    let (function, builder, work_item) = start_product(module, &name, 2 * WORDS + SUMS);
    let parameters = function.parameters();
    let (factors, sums) = ([&parameters[..WORDS], &parameters[WORDS..2 * WORDS]], &parameters[2 * WORDS..]);

    let (items, mut words) = (part.first..part.size * part.size * part.blocks / LANES, Vec::new());
    for (half, sums) in (0..).zip(sums.chunks(SUMS / 2)) {
        let (lane, end) = (builder.or(work_item, Value::i32(half * WARP_SIZE)), words.len() + SUMS / 2);
        for (item, start) in items.clone().zip(sums.chunks(if part.element == Element::F64 { 2 } else { 1 })) {
            words.extend(part.element(&builder, factors, lane, item, start));
        }
        words.resize(end, Value::i32(0));
    }
    builder.ret(Some(builder.compose(function.value_type().result(), &words)));
    // Most shuffles are repeated, or read a half that is not used.
    function.run_passes("early-cse,instcombine<no-verify-fixpoint>,early-cse,adce").map(|()| function)
}

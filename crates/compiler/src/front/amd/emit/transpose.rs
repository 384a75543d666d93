//! gfx12's `global_load_tr`, which loads a factor of WMMA from a matrix that memory holds in the other order.
//!
//! Each lane loads eight elements. Lane `n` then takes element `n % 8` from each of eight lanes:
//!
//! ```text
//! elements of 16 bits    lanes 0 to 7 read lanes 0 1 2 3 4 5 6 7,      and lanes 8 to 15 read 8 9 10 11 12 13 14 15
//! elements of 8 bits     lanes 0 to 7 read lanes 0 1 2 3 8 9 10 11,    and lanes 8 to 15 read 4 5 6 7 12 13 14 15
//! ```

use anyhow::{Result, ensure};

use super::operands::Operands;
use crate::{ir::Value, primitive::Primitive};

const ELEMENTS: u32 = 8;

/// `plain_load` fills the destination as a load without transposition does.
pub fn load(operands: Operands, plain_load: impl FnOnce() -> Result<()>) -> Result<()> {
    let Operands { builder, registers, .. } = operands;
    ensure!(registers.target.wave_size == 32, "it is supported only in waves of 32");
    plain_load()?;
    let loaded: Vec<_> = operands.registers_of(0)?.into_iter().map(|it| registers.get_in_all_lanes(it)).collect();
    let bits = 32 * loaded.len() as u32 / ELEMENTS;
    let lane_bits = |mask| builder.and(registers.lane, Value::i32(mask));
    let first_bit = builder.mul(lane_bits(ELEMENTS - 1), Value::i32(bits));
    let (own_word, shift) = (builder.lshr(first_bit, Value::i32(5)), builder.and(first_bit, Value::i32(31)));
    let first_source = match bits {
        16 => lane_bits(24),
        _ => builder.or(lane_bits(16), builder.lshr(lane_bits(8), Value::i32(1))),
    };
    let mut words = vec![Value::i32(0); loaded.len()];
    for element in 0..ELEMENTS {
        let step = if bits == 16 { element } else { element / 4 * 8 + element % 4 };
        let source = builder.or(first_source, Value::i32(step));
        let word = (0..).zip(&loaded).fold(Value::i32(0), |found, (index, &word)| {
            let there = Primitive::Shuffle.call_in_all_lanes(builder, &[word, source]);
            builder.select(builder.eq(own_word, Value::i32(index)), there, found)
        });
        let field = builder.and(builder.lshr(word, shift), Value::i32((1 << bits) - 1));
        let target = &mut words[(element * bits / 32) as usize];
        *target = builder.or(*target, builder.shl(field, Value::i32(element * bits % 32)));
    }
    operands.write_words(0, &words)
}

//! Intel's matrix instruction, by shuffles, so that a device that acts like an Intel GPU runs what such a GPU is given.
//!
//! It knows one shape: 8 rows and 16 columns in a sub-group of 32. Member `m` of lane `n` is in row `2 m + n / 16` and
//! column `n % 16` of each operand, where a member of A has 16 bits of the depth and one of B has 32.

use anyhow::{Result, bail, ensure};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{MatrixMultiplyAccumulateOperands as Flags, Op},
};

use super::Body;
use crate::{
    ir::{Builder, Type, Value},
    passes::tiles::terms,
    primitive::Primitive,
    tile::FactorType,
};

impl Body<'_, '_> {
    pub(super) fn matrix(&self, instruction: &Instruction) -> Result<Option<Value>> {
        if instruction.class.opcode != Op::SubgroupMatrixMultiplyAccumulateINTEL {
            return Ok(None);
        }
        let Some(&Operand::MatrixMultiplyAccumulateOperands(flags)) = instruction.operands.get(4) else {
            bail!("it does not say what its factors are")
        };
        let signs = [Flags::MATRIX_A_SIGNED_COMPONENTS_INTEL, Flags::MATRIX_B_SIGNED_COMPONENTS_INTEL];
        let (factors, depth, sum) = if flags
            == Flags::MATRIX_A_PACKED_FLOAT16_INTEL | Flags::MATRIX_B_PACKED_FLOAT16_INTEL
        {
            (FactorType::F16, 16, Type::f32())
        } else if flags == Flags::MATRIX_A_PACKED_B_FLOAT16_INTEL | Flags::MATRIX_B_PACKED_B_FLOAT16_INTEL {
            (FactorType::Bf16, 16, Type::f32())
        } else if flags - signs[0] - signs[1] == Flags::MATRIX_A_PACKED_INT8_INTEL | Flags::MATRIX_B_PACKED_INT8_INTEL {
            (FactorType::I8(signs.map(|sign| flags.contains(sign))), 32, Type::i32())
        } else {
            bail!("its factors are not supported")
        };
        let [a, b, sums] = [self.get(instruction, 1)?, self.get(instruction, 2)?, self.get(instruction, 3)?];
        let has_types = [a, b, sums].map(Value::ty) == [Type::int(16), Type::i32(), sum].map(|ty| ty.vector(4));
        ensure!(has_types && self.constant(instruction, 0)? == depth, "its shape is not supported");

        let (builder, lane) = (&self.builder, Primitive::Lane.call(&self.builder, &[]));
        let read = |operand, member, kept, set| {
            let (word, source) = (builder.extract(operand, member), builder.and(lane, Value::i32(kept)));
            Primitive::Shuffle
                .call(builder, &[builder.resize(word, Type::i32(), false), builder.or(source, Value::i32(set))])
        };
        let column = (0..8).flat_map(|row| numbers(builder, factors, 1, read(b, row / 2, 15, row % 2 * 16)));
        let column: Vec<_> = column.collect();
        let result = |member| {
            let piece =
                |at| numbers(builder, factors, 0, read(a, member, 16, at)).into_iter().take(depth as usize / 16);
            let pairs = (0..16).flat_map(piece).zip(&column);
            pairs.fold(builder.extract(sums, member), |sum, (a, &b)| add_product(builder, sum, a, b))
        };
        Ok(Some(builder.compose(sums.ty(), &(0..4).map(result).collect::<Vec<_>>())))
    }
}

/// Those that a word of A (side 0) or of B holds, in the type of the sums.
fn numbers(builder: &Builder, factors: FactorType, side: usize, word: Value) -> Vec<Value> {
    let FactorType::I8(signed) = factors else { return terms(builder, factors, word) };
    let byte = |index: u32| builder.trunc(builder.lshr(word, Value::i32(8 * index)), Type::i8());
    (0..4).map(|index| builder.resize(byte(index), Type::i32(), signed[side])).collect()
}

fn add_product(builder: &Builder, sum: Value, a: Value, b: Value) -> Value {
    if sum.ty().is_int() { builder.add(sum, builder.mul(a, b)) } else { builder.apply("llvm.fma", &[a, b, sum]) }
}

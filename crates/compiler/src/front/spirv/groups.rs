//! Built-in variables and sub-group operations.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use rspirv::{
    dr::{self, Instruction, Operand},
    spirv::{BuiltIn, Op, Scope},
};

use super::Body;
use crate::{
    ir::{Type, Value},
    primitive::Primitive,
};

impl Body<'_, '_> {
    /// Makes each built-in variable that the function names a private one, which LLVM then turns into values.
    pub(super) fn fill_builtin_variables(&mut self, function: &dr::Function) -> Result<()> {
        let named =
            function.all_inst_iter().flat_map(|instruction| &instruction.operands).filter_map(Operand::id_ref_any);
        for id in named.filter(|id| self.scope.builtin_variables.contains_key(id)).collect::<BTreeSet<_>>() {
            let (ty, builtin) = (self.scope.pointee(id)?, self.scope.builtin_variables[&id]);
            ensure!(ty.scalar().is_int() && ty.lanes() <= 4, "the built-in {builtin:?} cannot be a {ty}");
            let part = |dimension| Ok(self.builder.resize(self.builtin(builtin, dimension)?, ty.scalar(), false));
            let parts = (0..ty.lanes()).map(part).collect::<Result<Vec<_>>>()?;
            let variable = self.builder.alloca(ty);
            self.builder.store(if ty.is_vector() { self.builder.compose(ty, &parts) } else { parts[0] }, variable);
            self.scope.values.insert(id, variable);
        }
        Ok(())
    }

    /// One component of a built-in, as an `i64`.
    fn builtin(&self, builtin: BuiltIn, dimension: u32) -> Result<Value> {
        let builder = &self.builder;
        let of = |primitive: Primitive, dimension: u32| {
            builder.zext(primitive.call(builder, &[Value::i32(dimension.min(2))]), Type::i64())
        };
        let plain = |primitive: Primitive| builder.zext(primitive.call(builder, &[]), Type::i64());
        let global_id = |at| {
            builder
                .add(builder.mul(of(Primitive::BlockIdx, at), of(Primitive::LocalSize, at)), of(Primitive::LocalId, at))
        };
        let global_size = |at| builder.mul(of(Primitive::GridDim, at), of(Primitive::LocalSize, at));
        let linear = |id: &dyn Fn(u32) -> Value, size: &dyn Fn(u32) -> Value| {
            builder.add(builder.mul(builder.add(builder.mul(id(2), size(1)), id(1)), size(0)), id(0))
        };
        let local_index = || linear(&|at| of(Primitive::LocalId, at), &|at| of(Primitive::LocalSize, at));
        let work_items = || {
            (1..3).fold(of(Primitive::LocalSize, 0), |product, at| builder.mul(product, of(Primitive::LocalSize, at)))
        };
        Ok(match builtin {
            BuiltIn::LocalInvocationId => of(Primitive::LocalId, dimension),
            BuiltIn::WorkgroupId => of(Primitive::BlockIdx, dimension),
            BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => of(Primitive::LocalSize, dimension),
            BuiltIn::NumWorkgroups => of(Primitive::GridDim, dimension),
            BuiltIn::GlobalInvocationId => global_id(dimension),
            BuiltIn::GlobalSize => global_size(dimension),
            BuiltIn::GlobalOffset => Value::i64(0),
            BuiltIn::WorkDim => Value::i64(3),
            BuiltIn::LocalInvocationIndex => local_index(),
            BuiltIn::GlobalLinearId => linear(&global_id, &global_size),
            BuiltIn::SubgroupLocalInvocationId => plain(Primitive::Lane),
            BuiltIn::SubgroupMaxSize => plain(Primitive::SubGroupSize),
            BuiltIn::SubgroupId => builder.udiv(local_index(), plain(Primitive::SubGroupSize)),
            BuiltIn::SubgroupSize => {
                let from_here = builder.sub(work_items(), builder.sub(local_index(), plain(Primitive::Lane)));
                builder.apply("llvm.umin", &[from_here, plain(Primitive::SubGroupSize)])
            }
            BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => builder.add(
                builder.udiv(builder.sub(work_items(), Value::i64(1)), plain(Primitive::SubGroupSize)),
                Value::i64(1),
            ),
            _ => bail!("the built-in {builtin:?} is not supported"),
        })
    }

    pub(super) fn group(&self, instruction: &Instruction) -> Result<Option<Value>> {
        let builder = &self.builder;
        let get = |index| self.get(instruction, index);
        let ballot = |condition| Primitive::Ballot.call(builder, &[condition]);
        let lane = || Primitive::Lane.call(builder, &[]);
        let operand = || anyhow::Ok(builder.resize(get(2)?, Type::i32(), false));
        let shuffle = |source| self.by_words(get(1)?, &|word| Primitive::Shuffle.call(builder, &[word, source]));
        let value = match instruction.class.opcode {
            Op::ReadClockKHR => {
                return Ok(Some(
                    builder.bitcast(Primitive::Clock.call(builder, &[]), self.scope.result_type(instruction)?),
                ));
            }
            Op::GroupNonUniformBallot => builder.with_member(Type::i32().vector(4).zero(), 0, ballot(get(1)?)),
            Op::GroupNonUniformAny | Op::GroupAny => builder.is_not_zero(ballot(get(1)?)),
            Op::GroupNonUniformAll | Op::GroupAll => builder.is_zero(ballot(builder.not(get(1)?))),
            Op::GroupNonUniformElect => builder.eq(Primitive::FirstLane.call(builder, &[lane()]), lane()),
            Op::GroupNonUniformBroadcastFirst => {
                self.by_words(get(1)?, &|word| Primitive::FirstLane.call(builder, &[word]))?
            }
            Op::GroupNonUniformShuffle | Op::GroupNonUniformBroadcast | Op::GroupBroadcast => shuffle(operand()?)?,
            Op::GroupNonUniformShuffleXor => shuffle(builder.xor(lane(), operand()?))?,
            Op::GroupNonUniformShuffleUp => shuffle(builder.sub(lane(), operand()?))?,
            Op::GroupNonUniformShuffleDown => shuffle(builder.add(lane(), operand()?))?,
            _ => return Ok(None),
        };
        ensure!(self.constant(instruction, 0)? == Scope::Subgroup as u32, "only the sub-group scope is supported");
        Ok(Some(value))
    }

    /// Moves a value between lanes in pieces of 32 bits.
    fn by_words(&self, value: Value, move_word: &dyn Fn(Value) -> Value) -> Result<Value> {
        let (builder, ty) = (&self.builder, value.ty());
        if ty.is_vector() {
            let lanes = (0..ty.lanes()).map(|lane| self.by_words(builder.extract(value, lane), move_word));
            return Ok(builder.compose(ty, &lanes.collect::<Result<Vec<_>>>()?));
        }
        Ok(match ty.bits() {
            0 => bail!("a {ty} cannot move between lanes"),
            64 => builder.bitcast(self.by_words(builder.bitcast(value, Type::i32().vector(2)), move_word)?, ty),
            bits => {
                let word = builder.zext(builder.bitcast(value, Type::int(bits)), Type::i32());
                builder.bitcast(builder.trunc(move_word(word), Type::int(bits)), ty)
            }
        })
    }
}

//! Atomics, fences and barriers.

use anyhow::{Result, bail};
use rspirv::{
    dr::Instruction,
    spirv::{MemorySemantics, Op, Scope},
};

use super::{Body, scope};
use crate::{
    ir::{
        AtomicOp::*,
        Ordering::{self, *},
        Type, Value,
    },
    primitive::Primitive,
};

impl Body<'_, '_> {
    pub(super) fn atomic(&self, instruction: &Instruction) -> Result<Option<Value>> {
        let (builder, opcode) = (&self.builder, instruction.class.opcode);
        let get = |index| self.get(instruction, index);
        let ty = || self.scope.result_type(instruction);
        let modify =
            |operation, value| anyhow::Ok(builder.atomic(operation, get(0)?, value, self.ordering(instruction, 2)?));
        let store = |value: Value| {
            let ordering = match self.ordering(instruction, 2)? {
                LLVMAtomicOrderingAcquire | LLVMAtomicOrderingAcquireRelease => LLVMAtomicOrderingRelease,
                other => other,
            };
            anyhow::Ok(builder.store(value, get(0)?).set_ordering(ordering))
        };
        let access = match opcode {
            Op::MemoryBarrier => return self.fence(instruction, 0).map(Some),
            Op::ControlBarrier => return self.barrier(instruction).map(Some),
            Op::AtomicLoad => builder.load(ty()?, get(0)?).set_ordering(match self.ordering(instruction, 2)? {
                LLVMAtomicOrderingRelease | LLVMAtomicOrderingAcquireRelease => LLVMAtomicOrderingAcquire,
                other => other,
            }),
            Op::AtomicStore => store(get(3)?)?,
            Op::AtomicFlagClear => store(Value::i32(0))?,
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                builder.compare_exchange(get(0)?, get(5)?, get(4)?, self.ordering(instruction, 2)?)
            }
            Op::AtomicFlagTestAndSet => modify(LLVMAtomicRMWBinOpXchg, Value::i32(1))?,
            Op::AtomicIIncrement => modify(LLVMAtomicRMWBinOpAdd, ty()?.const_int(1))?,
            Op::AtomicIDecrement => modify(LLVMAtomicRMWBinOpSub, ty()?.const_int(1))?,
            Op::AtomicExchange => modify(LLVMAtomicRMWBinOpXchg, get(3)?)?,
            Op::AtomicIAdd => modify(LLVMAtomicRMWBinOpAdd, get(3)?)?,
            Op::AtomicISub => modify(LLVMAtomicRMWBinOpSub, get(3)?)?,
            Op::AtomicSMin => modify(LLVMAtomicRMWBinOpMin, get(3)?)?,
            Op::AtomicUMin => modify(LLVMAtomicRMWBinOpUMin, get(3)?)?,
            Op::AtomicSMax => modify(LLVMAtomicRMWBinOpMax, get(3)?)?,
            Op::AtomicUMax => modify(LLVMAtomicRMWBinOpUMax, get(3)?)?,
            Op::AtomicAnd => modify(LLVMAtomicRMWBinOpAnd, get(3)?)?,
            Op::AtomicOr => modify(LLVMAtomicRMWBinOpOr, get(3)?)?,
            Op::AtomicXor => modify(LLVMAtomicRMWBinOpXor, get(3)?)?,
            Op::AtomicFAddEXT => modify(LLVMAtomicRMWBinOpFAdd, get(3)?)?,
            Op::AtomicFMinEXT => modify(LLVMAtomicRMWBinOpFMin, get(3)?)?,
            Op::AtomicFMaxEXT => modify(LLVMAtomicRMWBinOpFMax, get(3)?)?,
            _ => return Ok(None),
        };
        access.set_scope(self.memory_scope(instruction, 1)?);
        Ok(Some(match opcode {
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => builder.extract(access, 0),
            Op::AtomicFlagTestAndSet => builder.is_not_zero(access),
            _ => access,
        }))
    }

    fn barrier(&self, instruction: &Instruction) -> Result<Value> {
        let barrier = match Scope::from_u32(self.constant(instruction, 0)?) {
            Some(Scope::Workgroup) => Primitive::Barrier,
            Some(Scope::Subgroup) => Primitive::WarpBarrier,
            other => bail!("a barrier cannot have the scope {other:?}"),
        };
        if [scope::DEVICE, scope::SYSTEM].contains(&self.memory_scope(instruction, 1)?) {
            self.fence(instruction, 1)?;
        }
        Ok(barrier.call(&self.builder, &[]))
    }

    /// The scope is the operand at `first`, and the semantics follow it.
    fn fence(&self, instruction: &Instruction, first: usize) -> Result<Value> {
        Ok(match self.ordering(instruction, first + 1)? {
            LLVMAtomicOrderingMonotonic => Type::i32().undef(),
            ordering => self.builder.fence(ordering).set_scope(self.memory_scope(instruction, first)?),
        })
    }

    fn ordering(&self, instruction: &Instruction, index: usize) -> Result<Ordering> {
        let semantics = MemorySemantics::from_bits_truncate(self.constant(instruction, index)?);
        let orderings = [
            (MemorySemantics::SEQUENTIALLY_CONSISTENT, LLVMAtomicOrderingSequentiallyConsistent),
            (MemorySemantics::ACQUIRE_RELEASE, LLVMAtomicOrderingAcquireRelease),
            (MemorySemantics::ACQUIRE, LLVMAtomicOrderingAcquire),
            (MemorySemantics::RELEASE, LLVMAtomicOrderingRelease),
        ];
        Ok(orderings
            .into_iter()
            .find(|(bit, _)| semantics.contains(*bit))
            .map_or(LLVMAtomicOrderingMonotonic, |(_, ordering)| ordering))
    }

    fn memory_scope(&self, instruction: &Instruction, index: usize) -> Result<&'static str> {
        Ok(match Scope::from_u32(self.constant(instruction, index)?) {
            Some(Scope::CrossDevice) => scope::SYSTEM,
            Some(Scope::Device) => scope::DEVICE,
            Some(Scope::Workgroup | Scope::Subgroup | Scope::Invocation) => scope::GROUP,
            other => bail!("the scope {other:?} is not supported"),
        })
    }
}

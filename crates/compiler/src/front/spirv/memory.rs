//! Private variables, loads, stores, copies and address arithmetic.

use anyhow::{Context, Result, ensure};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{MemoryAccess, Op},
};

use super::{
    Body,
    operands::{Operands, alignment},
};
use crate::{
    back::spirv::INVARIANT_LOAD,
    ir::{Opcode, Type, Value},
};

/// An instruction's optional memory operands.
#[derive(Default)]
struct Access {
    volatile: bool,
    align: Option<u32>,
}

impl Access {
    fn read(operands: &[Operand]) -> Result<Self> {
        let Some(Operand::MemoryAccess(flags)) = operands.first() else { return Ok(Self::default()) };
        let align = operands.get(1).filter(|_| flags.contains(MemoryAccess::ALIGNED)).map(alignment).transpose()?;
        Ok(Self { volatile: flags.contains(MemoryAccess::VOLATILE), align })
    }

    fn apply(&self, access: Value) -> Value {
        access.set_volatile(self.volatile).set_align(self.align.unwrap_or(access.align()))
    }
}

impl Body<'_, '_> {
    pub(super) fn memory(&self, instruction: &Instruction) -> Result<Option<Value>> {
        let (builder, layout) = (&self.builder, self.scope.module.layout());
        let get = |index| self.get(instruction, index);
        let access = |first| Access::read(instruction.operands.get(first..).unwrap_or_default());
        Ok(Some(match instruction.class.opcode {
            Op::Variable => {
                let ty = self.scope.pointee(instruction.result()?)?;
                let align = self.scope.alignment(instruction.result_id)?.unwrap_or(1).max(layout.align(ty));
                let variable = builder.alloca(ty).set_align(align);
                if instruction.operands.len() > 1 {
                    builder.store(get(1)?, variable);
                }
                variable
            }
            Op::Load => {
                let load = access(1)?.apply(builder.load(self.scope.result_type(instruction)?, get(0)?));
                if instruction.result_id.and_then(|id| self.scope.names.get(&id)) == Some(&INVARIANT_LOAD) {
                    load.set_metadata("invariant.load", &[]);
                }
                load
            }
            Op::Store => access(2)?.apply(builder.store(get(1)?, get(0)?)),
            Op::CopyMemory | Op::CopyMemorySized => {
                let (bytes, first) = match instruction.class.opcode {
                    Op::CopyMemory => (Value::i64(layout.size(self.scope.pointee(instruction.id(0)?)?)), 2),
                    _ => (get(2)?, 3),
                };
                // From version 1.4 on, the source may have operands of its own.
                let sides = (first..instruction.operands.len())
                    .filter(|&index| matches!(instruction.operands[index], Operand::MemoryAccess(_)));
                let sides = sides.map(access).collect::<Result<Vec<_>>>()?;
                let copy = builder.memcpy(
                    get(0)?,
                    get(1)?,
                    bytes,
                    sides.iter().map(|side| side.align.unwrap_or(1)).min().unwrap_or(1),
                );
                copy.set_operand(3, Value::bool(sides.iter().any(|side| side.volatile)));
                copy
            }
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.access_chain(instruction)?
            }
            Op::PtrEqual => builder.eq(get(0)?, get(1)?),
            Op::PtrNotEqual => builder.ne(get(0)?, get(1)?),
            Op::PtrDiff => {
                let ty = self.scope.result_type(instruction)?;
                let bytes = builder.sub(builder.ptr_to_int(get(0)?, ty), builder.ptr_to_int(get(1)?, ty));
                builder.sdiv(bytes, ty.const_int(layout.size(self.scope.pointee(instruction.id(0)?)?)))
            }
            // LLVM takes lifetime markers only on a variable itself.
            Op::LifetimeStart | Op::LifetimeStop => match get(0)? {
                variable if variable.is(Opcode::LLVMAlloca) => {
                    let is_start = instruction.class.opcode == Op::LifetimeStart;
                    builder.apply(if is_start { "llvm.lifetime.start" } else { "llvm.lifetime.end" }, &[variable])
                }
                other => other,
            },
            _ => return Ok(None),
        }))
    }

    fn access_chain(&self, instruction: &Instruction) -> Result<Value> {
        let (opcode, source) = (instruction.class.opcode, self.scope.pointee(instruction.id(0)?)?);
        let mut indices = self.rest(instruction, 1)?;
        if matches!(opcode, Op::AccessChain | Op::InBoundsAccessChain) {
            indices.insert(0, Value::i64(0));
        }
        let mut ty = source.array(0);
        for index in &mut indices {
            ensure!(index.ty().is_int() && (ty.is_aggregate() || ty.is_vector()), "it cannot index a {ty}");
            let mut member = 0;
            if ty.is_struct() {
                member = index
                    .as_u64()
                    .filter(|&field| field < ty.member_count())
                    .with_context(|| format!("it names no field of {ty}"))?;
                *index = Type::i32().const_int(member);
            }
            ty = ty.member(member);
        }
        // LLVM 22 writes a constant's offset in bytes as an index into what the base points to.
        let says_bytes = self.scope.is_source && self.scope.pointee(instruction.result()?)? == Type::i8();
        ensure!(!says_bytes || ty == Type::i8(), "invalid SPIR-V: it reaches a {ty}, and says that this is a byte");
        let address = self.builder.gep(source, self.get(instruction, 0)?, &indices);
        Ok(address.set_in_bounds(matches!(opcode, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain)))
    }
}

//! Addresses, loads, stores, atomics and fences.

use anyhow::{Result, bail};
use rspirv::{
    dr::Operand,
    spirv::{Capability, Decoration, MemoryAccess, MemorySemantics, Op, Scope, Word},
};

use super::{INVARIANT_LOAD, function::Body, ids, writer::Pointee};
use crate::{
    ir::{AtomicOp::*, Opcode, Ordering, SpirSpace, Type, Value},
    passes::{atomics::SCOPES, walk},
};

/// The type that a value has in memory. Some devices' private and shared pointers are shorter than the 64 bits that
/// the data layout gives them.
fn stored_type(ty: Type) -> Type {
    let is_short = ty.is_pointer() && !matches!(ty.spir_space(), SpirSpace::GLOBAL | SpirSpace::GENERIC);
    if is_short { Type::i64() } else { ty }
}

impl Body<'_> {
    /// Moves a pointer by `index` elements of what it points to. Into a variable or the block, that picks an element.
    fn step(
        &mut self,
        (id, pointee): (Word, Pointee),
        address_space: SpirSpace,
        index: Word,
        in_bounds: bool,
    ) -> (Word, Type) {
        let zero = self.writer.word(0);
        let (element, operands) = match pointee {
            Pointee::One(element) => (element, ids([id, index])),
            Pointee::Array(element) => (element, ids([id, zero, index])),
            Pointee::Block => (Type::i64(), ids([id, zero, zero, index])),
        };
        let ty = self.writer.pointer_type(address_space, element);
        (
            self.emit_typed(if in_bounds { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain }, ty, operands),
            element,
        )
    }

    /// A pointer to one element, and that element's type.
    fn decay(&mut self, made: (Word, Pointee), address_space: SpirSpace) -> (Word, Type) {
        if let Pointee::One(element) = made.1 {
            return (made.0, element);
        }
        let zero = self.writer.word(0);
        self.step(made, address_space, zero, true)
    }

    fn recast(&mut self, made: (Word, Pointee), address_space: SpirSpace, wanted: Type) -> Word {
        let (id, element) = self.decay(made, address_space);
        if element == wanted {
            return id;
        }
        let ty = self.writer.pointer_type(address_space, wanted);
        self.emit_typed(Op::Bitcast, ty, ids([id]))
    }

    pub fn pointer_to(&mut self, pointer: Value, wanted: Type) -> Result<Word> {
        let made = self.as_made(pointer)?;
        Ok(self.recast(made, pointer.ty().spir_space(), wanted))
    }

    pub fn change_space(&mut self, cast: Value) -> Result<(Word, Pointee)> {
        let (from, to) = (cast.operand(0).ty().spir_space(), cast.ty().spir_space());
        let made = self.as_made(cast.operand(0))?;
        let (mut id, element) = self.decay(made, from);
        for (op, address_space, needed) in [
            (Op::PtrCastToGeneric, SpirSpace::GENERIC, from != SpirSpace::GENERIC),
            (Op::GenericCastToPtr, to, to != SpirSpace::GENERIC),
        ] {
            if needed {
                let ty = self.writer.pointer_type(address_space, element);
                id = self.emit_typed(op, ty, ids([id]));
            }
        }
        Ok((id, Pointee::One(element)))
    }

    /// A `getelementptr`, as one step over the largest elements that all of its strides are multiples of.
    pub fn offset(&mut self, gep: Value) -> Result<(Word, Pointee)> {
        let (layout, address_space) = (self.writer.layout, gep.ty().spir_space());
        let (constant, terms) = layout.gep_terms(gep);
        let mut base = self.as_made(gep.operand(0))?;
        let own = match base.1 {
            Pointee::One(element) | Pointee::Array(element) => element,
            Pointee::Block => Type::i64(),
        };
        let strides = terms.iter().fold(constant, |all, (_, stride)| all | stride);
        let divides = |element: &Type| strides % layout.size(*element) as i64 == 0 && *element != Type::i8();
        let named = self.writer.sole_element(gep.source_type()).filter(|element| *element != Type::f64());
        let candidates = [Some(own).filter(|own| !own.is_vector()), named, Some(Type::i64()), Some(Type::i32())];
        let element = candidates.into_iter().flatten().find(divides).unwrap_or(Type::i8());
        if element != own {
            base = (self.recast(base, address_space, element), Pointee::One(element));
        }

        let (size, in_bounds) = (layout.size(element) as i64, gep.is_in_bounds());
        let mut sum =
            (constant != 0 || terms.is_empty()).then(|| self.writer.number(Type::i64(), (constant / size) as u64));
        for (index, stride) in terms {
            let mut term = self.value(index)?;
            if index.ty() != Type::i64() {
                term = self.emit(Op::SConvert, Type::i64(), ids([term]));
            }
            if stride != size {
                let factor = self.writer.number(Type::i64(), (stride / size) as u64);
                term = self.emit(Op::IMul, Type::i64(), ids([term, factor]));
                if in_bounds {
                    self.writer.decorate(term, Decoration::NoSignedWrap, []);
                }
            }
            sum = Some(sum.map_or(term, |sum| self.emit(Op::IAdd, Type::i64(), ids([term, sum]))));
        }
        let (id, element) = self.step(base, address_space, sum.expect("there is a constant or a term"), in_bounds);
        Ok((id, Pointee::One(element)))
    }

    fn access_operands(instruction: Value) -> [Operand; 2] {
        let mut access = MemoryAccess::ALIGNED;
        access.set(MemoryAccess::VOLATILE, instruction.is_volatile());
        access.set(MemoryAccess::NONTEMPORAL, instruction.has_metadata("nontemporal"));
        [Operand::MemoryAccess(access), Operand::LiteralBit32(instruction.align())]
    }

    pub fn load(&mut self, load: Value) -> Result<Word> {
        let ty = stored_type(load.ty());
        if load.is_atomic() {
            let operands = self.atomic_operands(load, ty)?;
            return Ok(self.emit(Op::AtomicLoad, ty, operands));
        }
        let mut operands = ids([self.pointer_to(load.operand(0), ty)?]);
        operands.extend(Self::access_operands(load));
        let id = self.emit(Op::Load, ty, operands);
        if load.has_metadata("invariant.load") && load.operand(0).ty().spir_space() == SpirSpace::GLOBAL {
            self.writer.spirv.name(id, INVARIANT_LOAD);
        }
        Ok(if ty == load.ty() { id } else { self.emit(Op::ConvertUToPtr, load.ty(), ids([id])) })
    }

    pub fn store(&mut self, store: Value) -> Result<()> {
        let (ty, mut value) = (stored_type(store.operand(0).ty()), self.value(store.operand(0))?);
        if ty != store.operand(0).ty() {
            value = self.emit(Op::ConvertPtrToU, ty, ids([value]));
        }
        if store.is_atomic() {
            let operands = [self.atomic_operands(store, ty)?, ids([value])].concat();
            self.effect(Op::AtomicStore, operands);
        } else {
            let mut operands = ids([self.pointer_to(store.operand(1), ty)?, value]);
            operands.extend(Self::access_operands(store));
            self.effect(Op::Store, operands);
        }
        Ok(())
    }

    pub fn scope(&mut self, scope: Scope) -> Operand {
        Operand::IdScope(self.writer.word(scope as u32))
    }

    fn scope_of(&mut self, atomic: Value) -> Operand {
        // A single thread's scope is not in OpenCL's environment for atomics, and a wider one is always right.
        let scopes = [Scope::Workgroup, Scope::Subgroup, Scope::Workgroup, Scope::Device];
        let found = SCOPES.iter().zip(scopes).find(|(name, _)| atomic.has_scope(name));
        self.scope(found.map_or(Scope::CrossDevice, |(_, scope)| scope))
    }

    fn semantics(&mut self, ordering: Ordering) -> Operand {
        let order = match ordering {
            Ordering::LLVMAtomicOrderingAcquire => MemorySemantics::ACQUIRE,
            Ordering::LLVMAtomicOrderingRelease => MemorySemantics::RELEASE,
            Ordering::LLVMAtomicOrderingAcquireRelease => MemorySemantics::ACQUIRE_RELEASE,
            Ordering::LLVMAtomicOrderingSequentiallyConsistent => MemorySemantics::SEQUENTIALLY_CONSISTENT,
            _ => return Operand::IdMemorySemantics(self.writer.word(0)),
        };
        let memories = MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::CROSS_WORKGROUP_MEMORY;
        Operand::IdMemorySemantics(self.writer.word((order | memories).bits()))
    }

    /// The pointer, scope and semantics that every atomic instruction starts with.
    fn atomic_operands(&mut self, atomic: Value, ty: Type) -> Result<Vec<Operand>> {
        if ty == Type::i64() {
            self.writer.need(Capability::Int64Atomics);
        }
        let pointer = self.pointer_to(walk::address(atomic).expect("it accesses memory"), ty)?;
        Ok(vec![Operand::IdRef(pointer), self.scope_of(atomic), self.semantics(atomic.ordering())])
    }

    pub fn atomic(&mut self, atomic: Value) -> Result<Word> {
        let ty = atomic.operand(1).ty();
        let mut operands = self.atomic_operands(atomic, ty)?;
        if atomic.is(Opcode::LLVMAtomicCmpXchg) {
            operands.push(self.semantics(atomic.failure_ordering()));
            operands.extend(self.operands(&[atomic.operand(2), atomic.operand(1)])?);
            return Ok(self.emit(Op::AtomicCompareExchange, ty, operands));
        }
        let op = match atomic.atomic_op() {
            LLVMAtomicRMWBinOpXchg => Op::AtomicExchange,
            LLVMAtomicRMWBinOpAdd => Op::AtomicIAdd,
            LLVMAtomicRMWBinOpSub => Op::AtomicISub,
            LLVMAtomicRMWBinOpAnd => Op::AtomicAnd,
            LLVMAtomicRMWBinOpOr => Op::AtomicOr,
            LLVMAtomicRMWBinOpXor => Op::AtomicXor,
            LLVMAtomicRMWBinOpMax => Op::AtomicSMax,
            LLVMAtomicRMWBinOpMin => Op::AtomicSMin,
            LLVMAtomicRMWBinOpUMax => Op::AtomicUMax,
            LLVMAtomicRMWBinOpUMin => Op::AtomicUMin,
            LLVMAtomicRMWBinOpFAdd => Op::AtomicFAddEXT,
            LLVMAtomicRMWBinOpFMax => Op::AtomicFMaxEXT,
            LLVMAtomicRMWBinOpFMin => Op::AtomicFMinEXT,
            _ => bail!("SPIR-V has no such atomic"),
        };
        let (add, min_max) = ("SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float_min_max");
        match (op, ty.bits()) {
            _ if !ty.is_float() => {}
            (Op::AtomicFAddEXT, 32) => self.writer.need_extension(add, Capability::AtomicFloat32AddEXT),
            (Op::AtomicFAddEXT, _) => self.writer.need_extension(add, Capability::AtomicFloat64AddEXT),
            (_, 32) => self.writer.need_extension(min_max, Capability::AtomicFloat32MinMaxEXT),
            _ => self.writer.need_extension(min_max, Capability::AtomicFloat64MinMaxEXT),
        }
        operands.extend(self.operands(&[atomic.operand(1)])?);
        Ok(self.emit(op, ty, operands))
    }

    pub fn fence(&mut self, fence: Value) -> Result<()> {
        let operands = vec![self.scope_of(fence), self.semantics(fence.ordering())];
        self.effect(Op::MemoryBarrier, operands);
        Ok(())
    }
}

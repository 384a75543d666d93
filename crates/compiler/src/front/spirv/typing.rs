//! Checks types before LLVM sees them. Its builder trusts them, and crashes before its verifier can object.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use hipze_code_object::limits;
use rspirv::{
    dr::Instruction,
    spirv::{Op, OpenclStd100Op as Cl},
};

use super::{
    Body,
    arithmetic::{Binary, binary},
};
use crate::ir::{Layout, Opcode, Type, Value};

/// Gives the type back if values can have it.
pub fn data(ty: Type) -> Result<Type> {
    ensure!(ty.bits() != 0 || ty.is_pointer() || ty.is_aggregate(), "{ty} cannot be held in memory");
    Ok(ty)
}

/// Whether these are the members of a composite type.
pub fn make(members: &[Value], ty: Type) -> bool {
    (ty.is_aggregate() || ty.is_vector())
        && ty.member_count() == members.len() as u64
        && (0..).zip(members).all(|(index, member)| member.ty() == ty.member(index))
}

/// The depth and the number of parts of each aggregate, which bound every walk over a type.
#[derive(Default)]
pub struct Extents(HashMap<Type, (u64, u64)>);

impl Extents {
    pub fn admit(&mut self, ty: Type, layout: Layout) -> Result<()> {
        if !ty.is_aggregate() {
            return Ok(());
        }
        let (members, repeats) =
            if ty.is_array() { (vec![ty.element()], ty.member_count()) } else { (ty.members(), 1) };
        let (mut depth, mut parts, mut bytes) = (1, 1, 0u64);
        for member in members {
            let inner = self.0.get(&member).copied().unwrap_or((0, 1));
            (depth, parts, bytes) = (depth.max(inner.0 + 1), parts + inner.1, bytes + layout.size(member));
        }
        limits::TYPE_BYTES.check(bytes.saturating_mul(repeats))?;
        self.0.insert(ty, (limits::TYPE_NESTING.check(depth)?, limits::TYPE_PARTS.check(parts)?));
        Ok(())
    }
}

fn ints(ty: Type) -> bool {
    ty.scalar().is_int()
}

fn floats(ty: Type) -> bool {
    ty.scalar().is_float()
}

fn bools(ty: Type) -> bool {
    ty.scalar() == Type::bool()
}

fn numbers(ty: Type) -> bool {
    ty.scalar().bits() >= 8
}

fn width(ty: Type) -> u32 {
    if ty.is_pointer() { 64 } else { ty.bits() }
}

impl Body<'_, '_> {
    /// The types of the operands from `first` on that are values. Labels and literals are left out.
    fn operand_types(&self, instruction: &Instruction, first: usize, most: usize) -> Result<Vec<Type>> {
        let operands = instruction.operands.iter().skip(first).take(most);
        let ids = operands.filter_map(|operand| operand.id_ref_any()).filter(|id| !self.blocks.contains_key(id));
        ids.map(|id| data(self.scope.value(id)?.ty())).collect()
    }

    pub(super) fn check_types(&self, instruction: &Instruction) -> Result<()> {
        let opcode = instruction.class.opcode;
        let to = match instruction.result_type {
            Some(id) if opcode != Op::FunctionCall => data(self.scope.ty(id)?)?,
            _ => Type::void(),
        };
        // A phi's operands may come later, and the verifier checks them.
        let from = if opcode == Op::Phi { Vec::new() } else { self.operand_types(instruction, 0, usize::MAX)? };
        ensure!(fits(instruction, to, &from), "invalid SPIR-V: it cannot make a {to} of {from:?}");
        Ok(())
    }

    pub(super) fn check_opencl_types(&self, operation: Cl, instruction: &Instruction) -> Result<()> {
        // The count that ends a `vloadn` is a literal, which `rspirv` takes for an ID.
        let most = if operation == Cl::vloadn { 2 } else { usize::MAX };
        let (to, from) = (self.scope.result_type(instruction)?, self.operand_types(instruction, 2, most)?);
        let is_like = |ty: &Type| numbers(*ty) && ty.lanes() == to.lanes();
        let fits = match (operation, &from[..]) {
            (Cl::vloadn, &[index, pointer]) => numbers(to) && index.is_int() && pointer.is_pointer(),
            (Cl::vstoren, &[value, index, pointer]) => {
                to.is_void() && numbers(value) && index.is_int() && pointer.is_pointer()
            }
            _ if !numbers(to) => false,
            (Cl::s_upsample | Cl::u_upsample, &[high, low]) => {
                ints(to) && ints(high) && high == low && is_like(&high) && 2 * high.bits() == to.bits()
            }
            (Cl::select, &[left, right, choice]) => [left, right] == [to; 2] && ints(choice) && is_like(&choice),
            (Cl::nan, _) => floats(to),
            (Cl::ilogb, &[value]) => ints(to) && floats(value) && is_like(&value),
            (_, &[first, ref rest @ ..]) if operation as u32 <= Cl::sign as u32 => {
                let is_exponent = |ty: &Type| ty.scalar() == Type::i32() && (ty.is_int() || is_like(ty));
                floats(to) && first == to && rest.iter().all(|ty| *ty == to || ty.is_pointer() || is_exponent(ty))
            }
            _ => (ints(to) || operation == Cl::bitselect) && from.iter().all(|&ty| ty == to),
        };
        ensure!(fits, "invalid SPIR-V: it cannot make a {to} of {from:?}");
        Ok(())
    }
}

/// The result's type is compared with the declared one afterwards.
fn fits(instruction: &Instruction, to: Type, from: &[Type]) -> bool {
    use {Op::*, Opcode::*};
    let opcode = instruction.class.opcode;
    let converts = |input: fn(Type) -> bool, output: fn(Type) -> bool| matches!(*from, [ty] if input(ty) && output(to) && numbers(ty) && numbers(to) && ty.lanes() == to.lanes());
    let are = |kind: fn(Type) -> bool, ty: Type| kind(ty) && from.iter().all(|&other| other == ty);
    let first = from.first().copied().unwrap_or(Type::void());
    match (binary(opcode), opcode) {
        (Some(Binary::Plain(LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv)), _) | (_, FNegate | FRem) => are(floats, to),
        (Some(Binary::Plain(_)), _) | (_, Not | SNegate | SMod | BitReverse) => are(ints, to),
        (Some(Binary::Shift(_)), _) => first == to && from.iter().all(|&ty| ints(ty) && ty.lanes() == to.lanes()),
        (Some(Binary::Int(_)), _) => are(ints, first),
        (Some(Binary::Real(_)), _) | (_, IsNan | IsInf | IsFinite | IsNormal | SignBitSet) => are(floats, first),
        (_, LogicalAnd | LogicalOr | LogicalNot) => are(bools, to),
        (_, Dot) => are(floats, first) && first.is_vector(),
        (_, Any | All) => are(bools, first) && first.is_vector(),
        (_, VectorTimesScalar) => floats(to) && to.is_vector() && from == [to, to.scalar()],
        (_, Select) => bools(first) && [1, to.lanes()].contains(&first.lanes()) && from[1..] == [to; 2],
        (_, IAddCarry | ISubBorrow | UMulExtended | SMulExtended) => {
            are(ints, first) && numbers(first) && to == Type::structure(&[first; 2], false)
        }
        (_, BitCount | UConvert | SConvert | SatConvertSToU | SatConvertUToS) => converts(ints, ints),
        (_, ConvertFToU | ConvertFToS) => converts(floats, ints),
        (_, ConvertUToF | ConvertSToF) => converts(ints, floats),
        (_, FConvert) => converts(floats, floats),
        (_, ConvertPtrToU) => first.is_pointer() && to.is_int(),
        (_, ConvertUToPtr) => first.is_int() && to.is_pointer(),
        (_, PtrCastToGeneric | GenericCastToPtr) => first.is_pointer() && to.is_pointer(),
        (_, Bitcast) => width(to) != 0 && width(first) == width(to),
        (_, ReadClockKHR) => to.bits() == 64,
        (_, VectorExtractDynamic) => matches!(*from, [vector, index] if vector.is_vector() && index.is_int()),
        (_, VectorInsertDynamic) => {
            to.is_vector() && matches!(*from, [vector, new, at] if vector == to && new == to.scalar() && at.is_int())
        }
        (_, VectorShuffle) => {
            let are_vectors = from.iter().chain([&to]).all(|ty| ty.is_vector() && ty.element() == to.scalar());
            are_vectors && instruction.operands.len() == 2 + to.lanes() as usize
        }
        (_, PtrEqual | PtrNotEqual) => are(Type::is_pointer, first),
        (_, PtrDiff) => are(Type::is_pointer, first) && to.is_int(),
        (_, CopyMemory) => from.iter().all(|ty| ty.is_pointer()),
        (_, CopyMemorySized) => {
            matches!(*from, [to, from, size] if to.is_pointer() && from.is_pointer() && size.is_int())
        }
        (_, Load | Store) => first.is_pointer(),
        (_, BranchConditional) => first == Type::bool(),
        (_, GroupNonUniformBallot | GroupNonUniformAny | GroupAny | GroupNonUniformAll | GroupAll) => {
            from.get(1) == Some(&Type::bool())
        }
        _ if instruction.class.opname.starts_with("Group") => from.iter().skip(2).all(|lane| lane.is_int()),
        (_, AtomicIIncrement | AtomicIDecrement) => first.is_pointer() && to.is_int(),
        (_, AtomicCompareExchange | AtomicCompareExchangeWeak) => {
            first.is_pointer() && to.is_int() && from.ends_with(&[to; 2])
        }
        _ if instruction.class.opname.starts_with("Atomic") => first.is_pointer(),
        _ => true,
    }
}

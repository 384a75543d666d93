//! Holds an integer of an odd width in the next power of two, with zeros above it, and a `bfloat` in 16 bits.

use super::{Scheme, Site, is_bfloat};
use crate::ir::{Builder, IntPredicate, Opcode::*, Type, Value};

pub struct PowerOfTwo;

fn container(ty: Type) -> Type {
    PowerOfTwo.part_types(ty).map_or(ty, |parts| parts[0])
}

fn is_signed(predicate: IntPredicate) -> bool {
    use IntPredicate::*;
    matches!(predicate, LLVMIntSGT | LLVMIntSGE | LLVMIntSLT | LLVMIntSLE)
}

impl Scheme for PowerOfTwo {
    fn part_types(&self, ty: Type) -> Option<Vec<Type>> {
        let is_odd = ty.is_int() && ty.bits() != 1 && (ty.bits() < 8 || !ty.bits().is_power_of_two());
        let width = if is_odd { ty.bits().next_power_of_two().max(32) } else { 16 };
        (is_odd || is_bfloat(ty)).then(|| vec![Type::int(width)])
    }

    fn take_apart(&self, builder: &Builder, value: Value) -> Vec<Value> {
        let ty = container(value.ty());
        vec![match value.const_opcode() {
            Some(LLVMPtrToInt) => clear_above(builder, builder.ptr_to_int(value.operand(0), ty), value.ty()),
            _ => builder.zext(builder.bitcast(value, Type::int(value.ty().bits())), ty),
        }]
    }

    fn rewrite(&self, site: &Site) -> Option<Vec<Value>> {
        let (instruction, builder) = (site.instruction, &site.builder);
        let (ty, wide) = (instruction.ty(), container(instruction.ty()));
        let unsigned = |index| site.operand(index)[0];
        let signed = |index| {
            let value = unsigned(index);
            let spare = value.ty().const_int((value.ty().bits() - instruction.operand(index).ty().bits()).into());
            if spare.is_zero() { value } else { builder.ashr(builder.shl(value, spare), spare) }
        };
        let clear = |value| clear_above(builder, value, ty);
        let result = match instruction.opcode()? {
            opcode @ (LLVMAnd | LLVMOr | LLVMXor | LLVMLShr | LLVMUDiv | LLVMURem) => {
                builder.binary(opcode, unsigned(0), unsigned(1))
            }
            opcode @ (LLVMAdd | LLVMSub | LLVMMul | LLVMShl) => clear(builder.binary(opcode, unsigned(0), unsigned(1))),
            opcode @ (LLVMSDiv | LLVMSRem) => clear(builder.binary(opcode, signed(0), signed(1))),
            LLVMAShr => clear(builder.ashr(signed(0), unsigned(1))),
            LLVMICmp if is_signed(instruction.int_predicate()) => {
                builder.icmp(instruction.int_predicate(), signed(0), signed(1))
            }
            LLVMICmp => builder.icmp(instruction.int_predicate(), unsigned(0), unsigned(1)),
            LLVMTrunc => clear(builder.resize(unsigned(0), wide, false)),
            LLVMZExt => builder.resize(unsigned(0), wide, false),
            LLVMSExt => clear(builder.resize(signed(0), wide, true)),
            LLVMSIToFP => builder.cast(LLVMSIToFP, signed(0), ty),
            opcode @ (LLVMUIToFP | LLVMIntToPtr | LLVMBitCast) => builder.cast(opcode, unsigned(0), wide),
            opcode @ (LLVMFPToSI | LLVMFPToUI | LLVMPtrToInt) => clear(builder.cast(opcode, unsigned(0), wide)),
            LLVMGetElementPtr => {
                let index = |index| {
                    if instruction.operand(index).ty() == container(instruction.operand(index).ty()) {
                        instruction.operand(index)
                    } else {
                        signed(index)
                    }
                };
                let indices: Vec<_> = (1..instruction.operand_count()).map(index).collect();
                builder.gep(instruction.source_type(), instruction.operand(0), &indices)
            }
            LLVMSwitch => {
                let cases: Vec<_> =
                    instruction.cases().into_iter().map(|(case, to)| (site.parts_of(case)[0], to)).collect();
                builder.switch(unsigned(0), instruction.successors()[0], &cases);
                return Some(Vec::new());
            }
            LLVMLoad => {
                let piece =
                    |(offset, ty)| builder.shl(builder.zext(site.load(ty, offset), wide), wide.const_int(offset * 8));
                clear(pieces(ty).into_iter().map(piece).fold(wide.zero(), |all, piece| builder.or(piece, all)))
            }
            LLVMStore => {
                let value = unsigned(0);
                for (offset, ty) in pieces(instruction.operand(0).ty()) {
                    site.store(builder.trunc(builder.lshr(value, value.ty().const_int(offset * 8)), ty), offset);
                }
                return Some(Vec::new());
            }
            _ => return None,
        };
        Some(vec![result])
    }
}

fn clear_above(builder: &Builder, value: Value, narrow: Type) -> Value {
    if value.ty().bits() == narrow.bits() {
        value
    } else {
        builder.and(value, builder.zext(narrow.all_ones(), value.ty()))
    }
}

/// Accesses that together touch exactly the bytes of a type, each with its offset.
fn pieces(ty: Type) -> Vec<(u64, Type)> {
    let (bytes, mut offset, mut pieces) = (ty.bits().div_ceil(8), 0, Vec::new());
    while offset < bytes {
        let size = (1 << (bytes - offset).ilog2()).min(8);
        pieces.push((offset.into(), Type::int(size * 8)));
        offset += size;
    }
    pieces
}

/// SPIR-V's booleans are not numbers: they can be combined, chosen and extended, and nothing else.
pub fn boolean_arithmetic(instruction: Value) {
    let Some(opcode) = instruction.opcode() else { return };
    let on_boolean = instruction.operand_count() > 0 && instruction.operand(0).ty() == Type::bool();
    let gives_boolean = instruction.ty() == Type::bool();
    if !on_boolean && !gives_boolean {
        return;
    }
    let builder = Builder::before(instruction);
    let number = |index, signed| builder.resize(instruction.operand(index), Type::i32(), signed);
    let boolean = |value| builder.trunc(value, Type::bool());
    let result = match opcode {
        LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMURem | LLVMSDiv | LLVMSRem | LLVMShl | LLVMLShr | LLVMAShr => {
            boolean(builder.binary(opcode, number(0, false), number(1, false)))
        }
        LLVMICmp if on_boolean => {
            let signed = is_signed(instruction.int_predicate());
            builder.icmp(instruction.int_predicate(), number(0, signed), number(1, signed))
        }
        LLVMSIToFP | LLVMUIToFP | LLVMIntToPtr => {
            builder.cast(opcode, number(0, opcode == LLVMSIToFP), instruction.ty())
        }
        LLVMFPToSI | LLVMFPToUI | LLVMPtrToInt => boolean(builder.cast(opcode, instruction.operand(0), Type::i32())),
        LLVMLoad => {
            let byte = builder.load(Type::i8(), instruction.operand(0));
            boolean(byte.set_align(instruction.align()).set_volatile(instruction.is_volatile()))
        }
        LLVMStore => return instruction.set_operand(0, builder.zext(instruction.operand(0), Type::i8())),
        LLVMSwitch => {
            let cases: Vec<_> =
                instruction.cases().into_iter().map(|(case, to)| (builder.zext(case, Type::i32()), to)).collect();
            builder.switch(number(0, false), instruction.successors()[0], &cases);
            return instruction.erase();
        }
        _ => return,
    };
    instruction.replace(result);
}

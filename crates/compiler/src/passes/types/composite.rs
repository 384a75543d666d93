//! Splits structs, arrays and the vectors that SPIR-V lacks into their members.

use super::{Scheme, Site, is_legal};
use crate::ir::{Builder, Opcode::*, Type, Value};

pub struct Members;

impl Scheme for Members {
    fn part_types(&self, ty: Type) -> Option<Vec<Type>> {
        (ty.is_aggregate() || (ty.is_vector() && !is_legal(ty))).then(|| leaves(ty))
    }

    fn take_apart(&self, builder: &Builder, value: Value) -> Vec<Value> {
        if self.part_types(value.ty()).is_none() {
            return vec![value];
        }
        let members = (0..value.ty().member_count() as u32).map(|index| builder.extract(value, index));
        members.flat_map(|member| self.take_apart(builder, member)).collect()
    }

    /// The back end takes a `cmpxchg` together with the extraction of its old value.
    fn keeps(&self, instruction: Value) -> bool {
        instruction.is(LLVMAtomicCmpXchg)
            || (instruction.is(LLVMExtractValue) && instruction.operand(0).is(LLVMAtomicCmpXchg))
    }

    fn rewrite(&self, site: &Site) -> Option<Vec<Value>> {
        let (instruction, builder) = (site.instruction, &site.builder);
        Some(match instruction.opcode()? {
            LLVMLoad if is_packed(instruction.ty()) => {
                from_bits(site, site.load(Type::int(instruction.ty().bits()), 0), instruction.ty())
            }
            LLVMLoad => {
                places(site, instruction.ty(), 0).into_iter().map(|(ty, offset)| site.load(ty, offset)).collect()
            }
            LLVMStore if is_packed(instruction.operand(0).ty()) => {
                site.store(to_bits(site, instruction.operand(0)), 0);
                Vec::new()
            }
            LLVMStore => {
                let parts = site.operand(0).into_iter().zip(places(site, instruction.operand(0).ty(), 0));
                parts.for_each(|(part, (_, offset))| site.store(part, offset));
                Vec::new()
            }
            LLVMExtractValue => site.operand(0)[span(instruction)].to_vec(),
            LLVMInsertValue => {
                let mut parts = site.operand(0);
                parts.splice(span(instruction), site.operand(1));
                parts
            }
            LLVMExtractElement => {
                let index = builder.resize(instruction.operand(1), Type::i32(), false);
                let choose = |chosen, (lane, part)| builder.select(builder.eq(index, Value::i32(lane)), part, chosen);
                vec![(0..).zip(site.operand(0)).fold(instruction.ty().poison(), choose)]
            }
            LLVMInsertElement => {
                let index = builder.resize(instruction.operand(2), Type::i32(), false);
                let choose =
                    |(lane, part)| builder.select(builder.eq(index, Value::i32(lane)), instruction.operand(1), part);
                (0..).zip(site.operand(0)).map(choose).collect()
            }
            LLVMBitCast => from_bits(site, to_bits(site, instruction.operand(0)), instruction.ty()),
            _ => return None,
        })
    }
}

fn leaves(ty: Type) -> Vec<Type> {
    ty.members().into_iter().flat_map(|member| Members.part_types(member).unwrap_or_else(|| vec![member])).collect()
}

/// The type and offset of each part of a type that lies at `offset`.
fn places(site: &Site, ty: Type, offset: u64) -> Vec<(Type, u64)> {
    if Members.part_types(ty).is_none() {
        return vec![(ty, offset)];
    }
    (0..ty.member_count())
        .flat_map(|index| places(site, ty.member(index), offset + site.layout.offset(ty, index)))
        .collect()
}

/// Which parts of its first operand an `extractvalue` or an `insertvalue` names.
fn span(instruction: Value) -> std::ops::Range<usize> {
    let count = |ty| Members.part_types(ty).map_or(1, |parts| parts.len());
    let (mut ty, mut start) = (instruction.operand(0).ty(), 0);
    for index in instruction.indices() {
        start += (0..index.into()).map(|earlier| count(ty.member(earlier))).sum::<usize>();
        ty = ty.member(index.into());
    }
    start..start + count(ty)
}

/// In memory, the lanes of such a vector follow each other bit by bit, not at their alignment.
fn is_packed(ty: Type) -> bool {
    ty.is_vector() && ty.element().is_int() && (ty.element().bits() < 8 || !ty.element().bits().is_power_of_two())
}

fn to_bits(site: &Site, value: Value) -> Value {
    let (builder, whole) = (&site.builder, Type::int(value.ty().bits()));
    let place = |(index, part): (u64, Value)| {
        let bits = builder.zext(builder.bitcast(part, Type::int(part.ty().bits())), whole);
        builder.shl(bits, whole.const_int(index * u64::from(part.ty().bits())))
    };
    (0..).zip(site.parts_of(value)).map(place).fold(whole.zero(), |all, part| builder.or(part, all))
}

fn from_bits(site: &Site, bits: Value, ty: Type) -> Vec<Value> {
    let builder = &site.builder;
    let take = |(index, part): (u64, Type)| {
        let shifted = builder.lshr(bits, bits.ty().const_int(index * u64::from(part.bits())));
        builder.bitcast(builder.trunc(shifted, Type::int(part.bits())), part)
    };
    (0..).zip(Members.part_types(ty).unwrap_or_else(|| vec![ty])).map(take).collect()
}

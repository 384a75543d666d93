//! Gives each access the alignment that its address can be shown to have. AMD's hardware takes any address, so machine
//! code promises none, and other GPUs would move its values byte by byte.

use std::collections::HashMap;

use anyhow::Result;
use hipze_code_object::{convention::TABLE_BYTES, variant::WIDEST_ACCESS};

use super::Translation;
use crate::{
    ir::{Cfg, Layout, Opcode::*, Value},
    passes::walk,
    primitive::Primitive,
};

/// The trailing zeros of 0.
const ALL: u32 = 64;

pub fn infer(&mut Translation { module, kernel, .. }: &mut Translation) -> Result<()> {
    let layout = module.layout();
    let instructions: Vec<_> = Cfg::new(kernel).blocks.into_iter().flat_map(|block| block.instructions()).collect();
    // Starting from the best case lets a pointer that a loop steps keep its alignment.
    let mut zeros = Zeros { layout, known: instructions.iter().map(|&instruction| (instruction, ALL)).collect() };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &instruction in &instructions {
            let count = zeros.compute(instruction).min(ALL);
            changed |= zeros.known.insert(instruction, count) != Some(count);
        }
    }
    for access in instructions.into_iter().filter(|access| access.is(LLVMLoad) || access.is(LLVMStore)) {
        let proved = walk::address(access).map_or(0, |address| zeros.of(address));
        access.set_align(access.align().max(1 << proved.min(WIDEST_ACCESS.ilog2())));
    }
    Ok(())
}

/// How many low bits of each integer and pointer are clear.
struct Zeros {
    layout: Layout,
    known: HashMap<Value, u32>,
}

impl Zeros {
    fn of(&self, value: Value) -> u32 {
        match value.as_u64() {
            Some(number) => number.trailing_zeros(),
            None if value.is_undef() => ALL,
            None if value.is_global_variable() => value.align().max(1).ilog2(),
            None if value.is_constant() => self.compute(value),
            None => self.known.get(&value).copied().unwrap_or(0),
        }
    }

    fn compute(&self, value: Value) -> u32 {
        let of = |index| self.of(value.operand(index));
        let amount = || value.operand(1).as_u64().map(|bits| bits.min(ALL.into()) as u32);
        match walk::operation(value) {
            Some(LLVMAdd | LLVMSub | LLVMOr | LLVMXor) => of(0).min(of(1)),
            Some(LLVMAnd) => of(0).max(of(1)),
            Some(LLVMMul) => of(0) + of(1),
            Some(LLVMShl) => of(0) + amount().unwrap_or(0),
            Some(LLVMLShr | LLVMAShr) => of(0).saturating_sub(amount().unwrap_or(ALL)),
            Some(LLVMTrunc | LLVMZExt | LLVMSExt | LLVMPtrToInt | LLVMIntToPtr | LLVMAddrSpaceCast) => of(0),
            Some(LLVMSelect) => of(1).min(of(2)),
            Some(LLVMPHI) => value.operands().into_iter().map(|incoming| self.of(incoming)).min().unwrap_or(0),
            Some(LLVMGetElementPtr) => {
                let (offset, terms) = self.layout.gep_terms(value);
                let steps = terms.into_iter().map(|(index, stride)| self.of(index) + stride.trailing_zeros());
                steps.fold(of(0).min(offset.trailing_zeros()), u32::min)
            }
            Some(LLVMAlloca) => value.align().ilog2(),
            Some(LLVMCall) if Primitive::Segment.is(value) => TABLE_BYTES.ilog2(),
            _ => 0,
        }
    }
}

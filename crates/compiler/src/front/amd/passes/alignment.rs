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

pub fn infer(&mut Translation { module, kernel, .. }: &mut Translation) -> Result<()> {
    let instructions: Vec<_> = Cfg::new(kernel).blocks.into_iter().flat_map(|block| block.instructions()).collect();
    let mut analysis = Analysis { layout: module.layout(), known: HashMap::new() };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &instruction in &instructions {
            let (new, old) = (analysis.compute(instruction), analysis.known.get(&instruction).copied());
            let new = old.map_or(new, |old| old.meet(new));
            changed |= analysis.known.insert(instruction, new) != Some(new);
        }
    }
    for access in instructions.into_iter().filter(|access| access.is(LLVMLoad) || access.is(LLVMStore)) {
        let proved = walk::address(access).map_or(0, |address| analysis.of(address).zeros());
        access.set_align(access.align().max(1 << proved.min(WIDEST_ACCESS.ilog2())));
    }
    Ok(())
}

/// The `count` lowest bits of a number. They need not be zeros: a loop's pointer may stay 8 past a multiple of 16.
#[derive(Clone, Copy, PartialEq)]
struct LowBits {
    count: u32,
    bits: u64,
}

impl LowBits {
    const NONE: Self = Self { count: 0, bits: 0 };

    fn new(count: u32, bits: u64) -> Self {
        let count = count.min(u32::BITS);
        Self { count, bits: bits & ((1 << count) - 1) }
    }

    fn constant(number: u64) -> Self {
        Self::new(u32::BITS, number)
    }

    fn multiple_of(align: u32) -> Self {
        Self::new(align.max(1).ilog2(), 0)
    }

    fn zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.count)
    }

    fn meet(self, other: Self) -> Self {
        Self::new(self.count.min(other.count).min((self.bits ^ other.bits).trailing_zeros()), self.bits)
    }

    /// For an operation whose bits depend on no higher ones.
    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        Self::new(self.count.min(other.count), operation(self.bits, other.bits))
    }

    fn times(self, other: Self) -> Self {
        Self::new((self.count + other.zeros()).min(other.count + self.zeros()), self.bits * other.bits)
    }
}

struct Analysis {
    layout: Layout,
    known: HashMap<Value, LowBits>,
}

impl Analysis {
    fn of(&self, value: Value) -> LowBits {
        match value.as_u64() {
            Some(number) => LowBits::constant(number),
            None if value.is_undef() => LowBits::constant(0),
            None if value.is_global_variable() => LowBits::multiple_of(value.align()),
            None if value.is_constant() => self.compute(value),
            None => self.known.get(&value).copied().unwrap_or(LowBits::NONE),
        }
    }

    fn compute(&self, value: Value) -> LowBits {
        let of = |index| self.of(value.operand(index));
        let amount = || value.operand(1).as_u64().filter(|&bits| bits < 64).map(|bits| bits as u32);
        match walk::operation(value) {
            Some(LLVMAdd) => of(0).combine(of(1), u64::wrapping_add),
            Some(LLVMSub) => of(0).combine(of(1), u64::wrapping_sub),
            Some(LLVMOr) => of(0).combine(of(1), |left, right| left | right),
            Some(LLVMXor) => of(0).combine(of(1), |left, right| left ^ right),
            Some(LLVMAnd) => {
                let both = of(0).combine(of(1), |left, right| left & right);
                LowBits::new(both.count.max(of(0).zeros()).max(of(1).zeros()), both.bits)
            }
            Some(LLVMMul) => of(0).times(of(1)),
            Some(LLVMShl) => of(0).times(amount().map_or(LowBits::NONE, |bits| LowBits::constant(1 << bits))),
            Some(LLVMLShr | LLVMAShr) => amount().map_or(LowBits::NONE, |bits| {
                let width = value.ty().bits();
                LowBits::new(of(0).count.min(width).saturating_sub(bits), of(0).bits >> bits)
            }),
            Some(LLVMZExt | LLVMSExt) => LowBits::new(of(0).count.min(value.operand(0).ty().bits()), of(0).bits),
            Some(LLVMTrunc | LLVMPtrToInt | LLVMIntToPtr | LLVMAddrSpaceCast) => of(0),
            Some(LLVMSelect) => of(1).meet(of(2)),
            // A value that has not been visited yet may be anything, which lets a pointer that a loop steps stay aligned.
            Some(LLVMPHI) => {
                let is_visited = |it: &Value| !it.is_undef() && (!it.is_instruction() || self.known.contains_key(it));
                let incoming = value.operands().into_iter().filter(is_visited).map(|incoming| self.of(incoming));
                incoming.reduce(LowBits::meet).unwrap_or(LowBits::constant(0))
            }
            Some(LLVMGetElementPtr) => {
                let (offset, terms) = self.layout.gep_terms(value);
                let steps =
                    terms.into_iter().map(|(index, stride)| self.of(index).times(LowBits::constant(stride as u64)));
                steps
                    .chain([LowBits::constant(offset as u64)])
                    .fold(of(0), |sum, step| sum.combine(step, u64::wrapping_add))
            }
            Some(LLVMAlloca) => LowBits::multiple_of(value.align()),
            Some(LLVMCall) if Primitive::Segment.is(value) => LowBits::multiple_of(TABLE_BYTES as u32),
            _ => LowBits::NONE,
        }
    }
}

//! Removes the tests of a shared memory address that cannot fail. Hand-written code has one at each access.
//!
//! Such code makes its addresses from `threadIdx`, and switches between two tiles with an `xor` in each round of a loop. LLVM
//! loses track there. So this finds the bits that each word may have, starting from none and adding some until nothing changes.

use std::collections::HashMap;

use anyhow::Result;

use super::Translation;
use crate::{
    ir::{Cfg, IntPredicate, Opcode::*, Type, Value},
    passes::walk,
    primitive::Primitive,
};

pub fn drop_needless_tests(&mut Translation { kernel, max_block_threads, .. }: &mut Translation) -> Result<()> {
    let instructions: Vec<_> = Cfg::new(kernel).blocks.into_iter().flat_map(|block| block.instructions()).collect();
    let is_below = |it: &&Value| it.is(LLVMICmp) && it.int_predicate() == IntPredicate::LLVMIntULT;
    let with_limit = |&test: &Value| Some((test, least_limit(test.operand(1))?));
    let tests: Vec<_> = instructions.iter().filter(is_below).filter_map(with_limit).collect();
    if tests.is_empty() {
        return Ok(());
    }
    let words: Vec<_> = instructions.into_iter().filter(|it| [Type::i32(), Type::i64()].contains(&it.ty())).collect();
    let mut bits = Bits { max_block_threads, possible: words.iter().map(|&word| (word, 0)).collect() };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &word in &words {
            let possible = bits.of(word) | bits.compute(word) & all_of(word);
            changed |= bits.possible.insert(word, possible) != Some(possible);
        }
    }
    for (test, _) in tests.into_iter().filter(|&(test, limit)| bits.most(test.operand(0), 0) < limit) {
        test.replace(Value::bool(true));
    }
    Ok(())
}

/// If this is made from the size of shared memory, its value in a launch that adds none.
fn least_limit(limit: Value) -> Option<u64> {
    let parts = || Some((least_limit(limit.operand(0))?, limit.operand(1).as_u64()?));
    match walk::intrinsic(limit).as_deref() {
        _ if Primitive::DynamicSharedBytes.is(limit) => Some(0),
        Some("llvm.usub.sat") => parts().map(|(size, less)| size.saturating_sub(less)),
        _ if limit.is(LLVMAdd) => parts().filter(|&(_, more)| more < 1 << 20).map(|(size, more)| size + more),
        _ => None,
    }
}

fn all_of(word: Value) -> u64 {
    u64::MAX >> 64u32.saturating_sub(word.ty().bits())
}

/// The bits that may be set in each instruction of 32 or 64 bits.
struct Bits {
    max_block_threads: u32,
    possible: HashMap<Value, u64>,
}

impl Bits {
    fn of(&self, word: Value) -> u64 {
        word.as_u64().or_else(|| self.possible.get(&word).copied()).unwrap_or(all_of(word))
    }

    /// An upper bound, which for a sum may be tighter than its bits.
    fn most(&self, word: Value, depth: u32) -> u64 {
        let sum = || self.most(word.operand(0), depth + 1).saturating_add(self.most(word.operand(1), depth + 1));
        let by_bits = self.of(word);
        match word.opcode() {
            Some(LLVMAdd) if depth < 8 => sum().min(by_bits),
            Some(LLVMZExt | LLVMTrunc) => self.most(word.operand(0), depth).min(by_bits),
            _ => by_bits,
        }
    }

    fn compute(&self, word: Value) -> u64 {
        let of = |index| self.of(word.operand(index));
        let amount = || word.operand(1).as_u64().filter(|&bits| bits < word.ty().bits().into());
        match word.opcode() {
            Some(LLVMAnd) => of(0) & of(1),
            Some(LLVMOr | LLVMXor) => of(0) | of(1),
            // The largest sum shows every carry that there can be.
            Some(LLVMAdd) => of(0) | of(1) | of(0).wrapping_add(of(1)),
            Some(LLVMMul) => {
                let parts = (0..64).filter(|bit| of(1) >> bit & 1 == 1).map(|bit| of(0) << bit);
                parts.fold(0, |sum: u64, part| sum | part | sum.wrapping_add(part))
            }
            Some(LLVMShl) if let Some(bits) = amount() => of(0) << bits,
            Some(LLVMLShr) if let Some(bits) = amount() => of(0) >> bits,
            Some(LLVMZExt | LLVMTrunc) => of(0),
            Some(LLVMSelect) => of(1) | of(2),
            Some(LLVMPHI) => word.operands().into_iter().fold(0, |bits, incoming| bits | self.of(incoming)),
            Some(LLVMCall) if Primitive::ThreadIdx.is(word) && word.operand(0).is_zero() => {
                u64::from(self.max_block_threads).next_power_of_two() - 1
            }
            _ => u64::MAX,
        }
    }
}

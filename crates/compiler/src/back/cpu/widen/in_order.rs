//! Leaves the elements of `float4` and its like in the order of memory, if each gets the same arithmetic between its
//! load and its store. Sorting them into leaves and back would cost more than the memory does.

use super::Widener;
use crate::{
    back::cpu::access::Piece,
    ir::{Opcode::*, Value},
    passes::walk,
};

const MAX_DEPTH: u32 = 6;
const INTRINSICS: [&str; 6] = ["llvm.fma", "llvm.fmuladd", "llvm.fabs", "llvm.sqrt", "llvm.minnum", "llvm.maxnum"];

/// What a load gave, in both orders.
pub struct Loaded {
    pub leaves: Vec<Value>,
    pub pieces: Vec<Piece>,
    /// By piece.
    pub elements: Vec<Value>,
}

fn is_splat(value: &Value) -> bool {
    value.is_constant() || value.is(LLVMShuffleVector) && value.shuffle_mask().iter().all(|&lane| lane == Some(0))
}

impl Widener<'_> {
    /// The elements of each piece, if they can be had without sorting the leaves.
    pub(super) fn in_order(&self, leaves: &[Value], pieces: &[Piece], depth: u32) -> Option<Vec<Value>> {
        let first = leaves[0];
        if let Some(loaded) = self.loaded.get(&first) {
            let is_alike = loaded.pieces.iter().map(|piece| &piece.picks).eq(pieces.iter().map(|piece| &piece.picks));
            return (is_alike && loaded.leaves == leaves).then(|| loaded.elements.clone());
        } else if leaves.iter().all(is_splat) {
            return Some(pieces.iter().map(|piece| self.interleave(piece, leaves)).collect());
        }
        let opcode = first.opcode().filter(|&opcode| depth < MAX_DEPTH && leaves.iter().all(|leaf| leaf.is(opcode)))?;
        let intrinsic = walk::intrinsic(first).filter(|name| INTRINSICS.contains(&name.as_str()));
        let count = match opcode {
            LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMAdd | LLVMSub | LLVMMul | LLVMAnd | LLVMOr | LLVMXor => 2,
            LLVMCall if intrinsic.is_some() && leaves.iter().all(|leaf| leaf.callee() == first.callee()) => {
                first.arguments().len()
            }
            _ => return None,
        };
        let operand = |index| {
            self.in_order(&leaves.iter().map(|leaf| leaf.operand(index)).collect::<Vec<_>>(), pieces, depth + 1)
        };
        let operands: Vec<_> = (0..count).map(operand).collect::<Option<_>>()?;
        let flags = leaves.iter().fold(u32::MAX, |flags, leaf| flags & leaf.fast_math());
        let for_piece = |piece: usize| {
            let operands: Vec<_> = operands.iter().map(|operand| operand[piece]).collect();
            match &intrinsic {
                Some(name) => self.builder.apply(name, &operands),
                None => self.builder.binary(opcode, operands[0], operands[1]),
            }
            .set_fast_math(flags)
        };
        Some((0..pieces.len()).map(for_piece).collect())
    }
}

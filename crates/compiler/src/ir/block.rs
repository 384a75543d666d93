//! Basic blocks.

use std::fmt;

use llvm_sys::{core::*, prelude::*};

use super::{Builder, Opcode, Value, chain, handle};

handle!(Block(LLVMBasicBlockRef));

impl Block {
    pub fn function(self) -> Value {
        Value(llvm!(LLVMGetBasicBlockParent(self)))
    }

    pub fn as_value(self) -> Value {
        Value(llvm!(LLVMBasicBlockAsValue(self)))
    }

    pub fn first(self) -> Option<Value> {
        Value::new(llvm!(LLVMGetFirstInstruction(self)))
    }

    pub fn instructions(self) -> Vec<Value> {
        chain(self.first(), Value::next)
    }

    pub fn phis(self) -> Vec<Value> {
        let phi = |value: Option<Value>| value.filter(|value| value.is(Opcode::LLVMPHI));
        chain(phi(self.first()), |value| phi(value.next()))
    }

    pub fn terminator(self) -> Option<Value> {
        Value::new(llvm!(LLVMGetBasicBlockTerminator(self)))
    }

    pub fn successors(self) -> Vec<Block> {
        self.terminator().map_or_else(Vec::new, Value::successors)
    }

    /// The source of each edge into this block, so one may stand twice.
    pub fn predecessors(self) -> Vec<Block> {
        self.as_value().users().into_iter().filter(|user| user.is_instruction()).map(Value::block).collect()
    }

    /// A new empty block, placed after this one.
    pub fn append_after(self, name: &str) -> Block {
        let block = self.function().append_block(name);
        llvm!(LLVMMoveBasicBlockAfter(block, self));
        block
    }

    /// Moves the block to the end of another function.
    pub fn move_to(self, function: Value) {
        llvm!(LLVMRemoveBasicBlockFromParent(self));
        llvm!(LLVMAppendExistingBasicBlock(function, self));
    }

    pub fn move_before(self, other: Block) {
        llvm!(LLVMMoveBasicBlockBefore(self, other));
    }

    /// Moves `instruction` and all after it to a new block, which it returns. This block is left without a terminator.
    pub fn split_before(self, instruction: Value) -> Block {
        let tail = self.append_after("");
        let builder = Builder::at_end(tail);
        // Replacing a block is the one way to change its successors' phis in place, which keeps their handles valid.
        // A block that loops has `tail` as its successor meanwhile, so its own phis wait there.
        let (branches, phis) = (self.as_value().users(), self.phis());
        phis.iter().for_each(|phi| _ = builder.insert(phi.unlink()));
        self.as_value().replace_uses(tail.as_value());
        branches.into_iter().for_each(|branch| branch.replace_operand(tail.as_value(), self.as_value()));
        let start = Builder::at_start(self);
        phis.iter().for_each(|phi| _ = start.insert(phi.unlink()));
        for moved in chain(Some(instruction), Value::next) {
            builder.insert(moved.unlink());
        }
        tail
    }

    /// Changes or drops the incoming edges of each phi. The phis are new values afterwards, where they changed.
    pub fn rewrite_phis(self, edge: impl Fn(Value, Block) -> Option<(Value, Block)>) {
        for phi in self.phis() {
            let old = phi.incoming();
            let new: Vec<_> = old.iter().filter_map(|&(value, from)| edge(value, from)).collect();
            if new != old {
                phi.replace(Builder::before(phi).phi(phi.ty(), &new));
            }
        }
    }

    /// Deletes a block that nothing branches to. Uses of its values become poison.
    pub fn erase(self) {
        self.instructions().into_iter().rev().for_each(Value::erase);
        llvm!(LLVMDeleteBasicBlock(self));
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "%{}", self.as_value().name())
    }
}

//! Reading and changing instructions.

use llvm_sys::{core::*, prelude::LLVMMetadataRef};

use super::{AtomicOp, Block, IntPredicate, Opcode, Ordering, RealPredicate, Type, Value, context};

/// Declares the getter and the setter of one of an instruction's switches.
macro_rules! switches {
    ($($get:ident / $set:ident: $read:ident / $write:ident),* $(,)?) => {$(
        pub fn $get(self) -> bool {
            llvm!($read(self)) != 0
        }

        /// Does nothing where the builder has folded the instruction to a constant.
        pub fn $set(self, on: bool) -> Self {
            if self.is_instruction() {
                llvm!($write(self, on));
            }
            self
        }
    )*};
}

impl Value {
    switches! {
        is_volatile / set_volatile: LLVMGetVolatile / LLVMSetVolatile,
        is_nsw / set_nsw: LLVMGetNSW / LLVMSetNSW,
        is_nuw / set_nuw: LLVMGetNUW / LLVMSetNUW,
        is_exact / set_exact: LLVMGetExact / LLVMSetExact,
        is_disjoint / set_disjoint: LLVMGetIsDisjoint / LLVMSetIsDisjoint,
        is_non_negative / set_non_negative: LLVMGetNNeg / LLVMSetNNeg,
        is_in_bounds / set_in_bounds: LLVMIsInBounds / LLVMSetIsInBounds,
    }

    /// The opcode, if this is an instruction.
    pub fn opcode(self) -> Option<Opcode> {
        self.is_instruction().then(|| llvm!(LLVMGetInstructionOpcode(self)))
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn block(self) -> Block {
        Block(llvm!(LLVMGetInstructionParent(self)))
    }

    pub fn next(self) -> Option<Value> {
        Self::new(llvm!(LLVMGetNextInstruction(self)))
    }

    pub fn previous(self) -> Option<Value> {
        Self::new(llvm!(LLVMGetPreviousInstruction(self)))
    }

    /// A copy that is in no block yet.
    pub fn duplicate(self) -> Value {
        Self(llvm!(LLVMInstructionClone(self)))
    }

    /// Takes the instruction out of its block, to be inserted elsewhere.
    pub fn unlink(self) -> Self {
        llvm!(LLVMInstructionRemoveFromParent(self));
        self
    }

    /// Deletes an instruction, a function or a global variable. Uses that remain become poison.
    pub fn erase(self) {
        if self.is_used() {
            self.replace_uses(self.ty().poison());
        }
        if self.is_function() {
            llvm!(LLVMDeleteFunction(self));
        } else if self.is_global_variable() {
            llvm!(LLVMDeleteGlobal(self));
        } else {
            llvm!(LLVMInstructionEraseFromParent(self));
        }
    }

    /// Gives all uses to `new`, and erases this.
    pub fn replace(self, new: Value) {
        self.replace_uses(new);
        self.erase();
    }

    pub fn int_predicate(self) -> IntPredicate {
        llvm!(LLVMGetICmpPredicate(self))
    }

    pub fn real_predicate(self) -> RealPredicate {
        llvm!(LLVMGetFCmpPredicate(self))
    }

    /// LLVM's `LLVMFastMath*` bits; 0 for instructions that take none.
    pub fn fast_math(self) -> u32 {
        if llvm!(LLVMCanValueUseFastMathFlags(self)) != 0 { llvm!(LLVMGetFastMathFlags(self)) } else { 0 }
    }

    pub fn set_fast_math(self, flags: u32) -> Self {
        if self.is_instruction() && llvm!(LLVMCanValueUseFastMathFlags(self)) != 0 {
            llvm!(LLVMSetFastMathFlags(self, flags));
        }
        self
    }

    pub fn allocated_type(self) -> Type {
        Type(llvm!(LLVMGetAllocatedType(self)))
    }

    /// The type that a `getelementptr`, instruction or constant, steps through.
    pub fn source_type(self) -> Type {
        Type(llvm!(LLVMGetGEPSourceElementType(self)))
    }

    /// The indices of an `extractvalue` or an `insertvalue`.
    pub fn indices(self) -> Vec<u32> {
        let (start, count) = (llvm!(LLVMGetIndices(self)), llvm!(LLVMGetNumIndices(self)));
        // SAFETY: LLVM gave this pointer and count together.
        unsafe { std::slice::from_raw_parts(start, count as usize) }.to_vec()
    }

    /// The source lanes of a `shufflevector`; `None` for a poison lane.
    pub fn shuffle_mask(self) -> Vec<Option<u32>> {
        (0..llvm!(LLVMGetNumMaskElements(self)))
            .map(|lane| llvm!(LLVMGetMaskValue(self, lane)).try_into().ok())
            .collect()
    }

    /// The ordering of a load, a store, a fence or an `atomicrmw`, or of a `cmpxchg` that succeeds.
    pub fn ordering(self) -> Ordering {
        if self.is(Opcode::LLVMAtomicCmpXchg) {
            llvm!(LLVMGetCmpXchgSuccessOrdering(self))
        } else {
            llvm!(LLVMGetOrdering(self))
        }
    }

    pub fn set_ordering(self, ordering: Ordering) -> Self {
        llvm!(LLVMSetOrdering(self, ordering));
        self
    }

    pub fn failure_ordering(self) -> Ordering {
        llvm!(LLVMGetCmpXchgFailureOrdering(self))
    }

    pub fn is_atomic(self) -> bool {
        llvm!(LLVMIsAtomic(self)) != 0
    }

    pub fn atomic_op(self) -> AtomicOp {
        llvm!(LLVMGetAtomicRMWBinOp(self))
    }

    /// Whether an atomic instruction has the synchronisation scope of this name. The system's is "".
    pub fn has_scope(self, name: &str) -> bool {
        llvm!(LLVMGetAtomicSyncScopeID(self)) == scope_id(name)
    }

    pub fn set_scope(self, name: &str) -> Self {
        llvm!(LLVMSetAtomicSyncScopeID(self, scope_id(name)));
        self
    }

    /// What a call calls: a function, a pointer or inline assembly.
    pub fn callee(self) -> Value {
        Self(llvm!(LLVMGetCalledValue(self)))
    }

    /// The function that this value calls, if it is a direct call.
    pub fn called_function(self) -> Option<Value> {
        self.is(Opcode::LLVMCall).then(|| self.callee()).filter(|callee| callee.is_function())
    }

    pub fn called_type(self) -> Type {
        Type(llvm!(LLVMGetCalledFunctionType(self)))
    }

    pub fn arguments(self) -> Vec<Value> {
        (0..llvm!(LLVMGetNumArgOperands(self)) as usize).map(|index| self.operand(index)).collect()
    }

    /// A phi's values, each with the block that it comes from.
    pub fn incoming(self) -> Vec<(Value, Block)> {
        let at =
            |index| (Self(llvm!(LLVMGetIncomingValue(self, index))), Block(llvm!(LLVMGetIncomingBlock(self, index))));
        (0..llvm!(LLVMCountIncoming(self))).map(at).collect()
    }

    /// A phi's value on the edge from `block`.
    pub fn incoming_from(self, block: Block) -> Value {
        self.incoming().into_iter().find(|(_, from)| *from == block).expect("the block is a predecessor").0
    }

    pub fn add_incoming(self, value: Value, block: Block) {
        llvm!(LLVMAddIncoming(self, &[value][..], &[block][..], 1u32));
    }

    /// A terminator's targets. A conditional branch has the true one first, a switch the default.
    pub fn successors(self) -> Vec<Block> {
        (0..llvm!(LLVMGetNumSuccessors(self))).map(|index| Block(llvm!(LLVMGetSuccessor(self, index)))).collect()
    }

    pub fn set_successor(self, index: usize, block: Block) {
        llvm!(LLVMSetSuccessor(self, index, block));
    }

    /// The condition of a terminator that is a conditional branch or a switch.
    pub fn condition(self) -> Option<Value> {
        match self.opcode()? {
            Opcode::LLVMBr if llvm!(LLVMIsConditional(self)) != 0 => Some(Self(llvm!(LLVMGetCondition(self)))),
            Opcode::LLVMSwitch => Some(self.operand(0)),
            _ => None,
        }
    }

    /// A switch's cases, without the default.
    pub fn cases(self) -> Vec<(Value, Block)> {
        let targets = self.successors().into_iter().enumerate().skip(1);
        targets.map(|(index, block)| (Self(llvm!(LLVMGetSwitchCaseValue(self, index))), block)).collect()
    }

    pub fn has_metadata(self, kind: &str) -> bool {
        !llvm!(LLVMGetMetadata(self, metadata_kind(kind))).is_null()
    }

    /// Attaches a node of constants, such as `invariant.load` with none or `range` with two.
    pub fn set_metadata(self, kind: &str, constants: &[Value]) -> Self {
        self.set_node(kind, constants.iter().map(|&constant| llvm!(LLVMValueAsMetadata(constant))).collect())
    }

    /// Tells how often a branch takes each of its targets.
    pub fn set_branch_weights(self, weights: &[u32]) -> Self {
        let tag = &b"branch_weights"[..];
        let mut operands = vec![llvm!(LLVMMDStringInContext2(context(), tag, tag.len()))];
        operands.extend(weights.iter().map(|&weight| llvm!(LLVMValueAsMetadata(Value::i32(weight)))));
        self.set_node("prof", operands)
    }

    pub(super) fn set_node(self, kind: &str, mut operands: Vec<LLVMMetadataRef>) -> Self {
        let node = llvm!(LLVMMDNodeInContext2(context(), operands.as_mut_ptr(), operands.len()));
        llvm!(LLVMSetMetadata(self, metadata_kind(kind), LLVMMetadataAsValue(context(), node)));
        self
    }
}

fn scope_id(name: &str) -> u32 {
    llvm!(LLVMGetSyncScopeID(context(), name.as_bytes(), name.len()))
}

pub(super) fn metadata_kind(name: &str) -> u32 {
    llvm!(LLVMGetMDKindIDInContext(context(), name.as_bytes(), name.len()))
}

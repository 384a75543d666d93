//! What all values have: a type, a name, operands and users.

use std::fmt;

use llvm_sys::{core::*, prelude::*};

use super::{Type, ValueKind, chain, handle, message, text};

handle! {
    /// An instruction, a constant, a parameter, a function or a global variable.
    Value(LLVMValueRef)
}

impl Value {
    pub fn ty(self) -> Type {
        Type(llvm!(LLVMTypeOf(self)))
    }

    pub fn kind(self) -> ValueKind {
        llvm!(LLVMGetValueKind(self))
    }

    pub fn is_instruction(self) -> bool {
        self.kind() == ValueKind::LLVMInstructionValueKind
    }

    pub fn is_parameter(self) -> bool {
        self.kind() == ValueKind::LLVMArgumentValueKind
    }

    pub fn is_function(self) -> bool {
        self.kind() == ValueKind::LLVMFunctionValueKind
    }

    pub fn is_global_variable(self) -> bool {
        self.kind() == ValueKind::LLVMGlobalVariableValueKind
    }

    pub fn is_constant(self) -> bool {
        llvm!(LLVMIsConstant(self)) != 0
    }

    pub fn name(self) -> String {
        text(|length| llvm!(LLVMGetValueName2(self, length)))
    }

    pub fn set_name(self, name: &str) {
        llvm!(LLVMSetValueName2(self, name.as_bytes(), name.len()));
    }

    /// The operand count of an instruction, a constant or a metadata node.
    pub fn operand_count(self) -> usize {
        llvm!(LLVMGetNumOperands(self)).max(0) as usize
    }

    pub fn operand(self, index: usize) -> Value {
        Self(llvm!(LLVMGetOperand(self, index)))
    }

    pub fn operands(self) -> Vec<Value> {
        (0..self.operand_count()).map(|index| self.operand(index)).collect()
    }

    pub fn set_operand(self, index: usize, value: Value) {
        llvm!(LLVMSetOperand(self, index, value));
    }

    /// Makes each operand that is `old` be `new`.
    pub fn replace_operand(self, old: Value, new: Value) {
        for index in (0..self.operand_count()).filter(|&index| self.operand(index) == old) {
            self.set_operand(index, new);
        }
    }

    /// The user of each use, so one may stand twice. Plain constants have none.
    pub fn users(self) -> Vec<Value> {
        let present = |raw: LLVMUseRef| (!raw.is_null()).then_some(raw);
        let uses = chain(present(llvm!(LLVMGetFirstUse(self))), |raw| present(llvm!(LLVMGetNextUse(raw))));
        uses.into_iter().map(|raw| Self(llvm!(LLVMGetUser(raw)))).collect()
    }

    pub fn is_used(self) -> bool {
        !llvm!(LLVMGetFirstUse(self)).is_null()
    }

    pub fn replace_uses(self, new: Value) {
        llvm!(LLVMReplaceAllUsesWith(self, new));
    }

    /// The alignment of a memory instruction or a global.
    pub fn align(self) -> u32 {
        llvm!(LLVMGetAlignment(self))
    }

    pub fn set_align(self, bytes: u32) -> Self {
        llvm!(LLVMSetAlignment(self, bytes));
        self
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(message(llvm!(LLVMPrintValueToString(*self))).trim())
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

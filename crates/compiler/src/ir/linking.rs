//! What the passes over clang's modules need beyond the basics: aliases, comdats, inline assembly and the like.

use std::ptr::null_mut;

use anyhow::{Result, ensure};
use llvm_sys::{
    comdat::LLVMSetComdat, core::*, debuginfo::*, prelude::*, target_machine::*, transforms::pass_builder::*,
};

use super::{
    AttributeSite, Module, Type, Value, ValueKind, c_string, chain, context, instruction::metadata_kind, message, text,
};

impl Module {
    pub fn triple(&self) -> String {
        message(llvm!(LLVMCreateMessage(LLVMGetTarget(self.0))))
    }

    /// Each alias, with what it stands for.
    pub fn aliases(&self) -> Vec<(Value, Value)> {
        let first = Value::new(llvm!(LLVMGetFirstGlobalAlias(self.0)));
        let aliases = chain(first, |alias| Value::new(llvm!(LLVMGetNextGlobalAlias(alias))));
        aliases.into_iter().map(|alias| (alias, Value(llvm!(LLVMAliasGetAliasee(alias))))).collect()
    }
}

impl Value {
    pub fn leave_comdat(self) -> Self {
        let none: LLVMComdatRef = null_mut();
        llvm!(LLVMSetComdat(self, none));
        self
    }

    /// Whether something outside the module may set this global variable before the code runs.
    pub fn is_externally_initialized(self) -> bool {
        llvm!(LLVMIsExternallyInitialized(self)) != 0
    }

    pub fn set_externally_initialized(self) {
        llvm!(LLVMSetExternallyInitialized(self, true));
    }

    pub fn clear_tail_call(self) -> Self {
        llvm!(LLVMSetTailCall(self, false));
        self
    }

    pub fn clear_metadata(self, kind: &str) {
        let (kind, none): (_, LLVMValueRef) = (metadata_kind(kind), null_mut());
        llvm!(LLVMSetMetadata(self, kind, none));
    }

    /// The names in the `llvm.loop` metadata of a loop's branch.
    pub fn loop_hints(self) -> Vec<String> {
        let Some(node) = Self::new(llvm!(LLVMGetMetadata(self, metadata_kind("llvm.loop")))) else { return Vec::new() };
        let name = |hint: Value| {
            let first = Self::new(llvm!(LLVMGetOperand(hint, 0u32)))?;
            Some(super::short_text(|length| llvm!(LLVMGetMDString(first, length))))
        };
        node.operands().into_iter().skip(1).filter(|hint| hint.operand_count() > 0).filter_map(name).collect()
    }

    /// Makes `hint` the one hint of the loop that these branches close.
    pub fn set_loop_hint(branches: &[Value], hint: &str) {
        let node = |operands: &mut [LLVMMetadataRef]| {
            llvm!(LLVMMDNodeInContext2(context(), operands.as_mut_ptr(), operands.len()))
        };
        // A loop's node starts with itself.
        let placeholder = llvm!(LLVMTemporaryMDNode(context(), null_mut::<LLVMMetadataRef>(), 0usize));
        let hint = node(&mut [llvm!(LLVMMDStringInContext2(context(), hint.as_bytes(), hint.len()))]);
        let whole = node(&mut [placeholder, hint]);
        llvm!(LLVMMetadataReplaceAllUsesWith(placeholder, whole));
        for &branch in branches {
            llvm!(LLVMSetMetadata(branch, metadata_kind("llvm.loop"), LLVMMetadataAsValue(context(), whole)));
        }
    }

    /// Runs a pipeline of function passes on this function alone.
    pub fn run_passes(self, pipeline: &str) -> Result<()> {
        let (options, machine): (_, LLVMTargetMachineRef) = (llvm!(LLVMCreatePassBuilderOptions()), null_mut());
        let error = llvm!(LLVMRunPassesOnFunction(self, &c_string(pipeline), machine, options));
        llvm!(LLVMDisposePassBuilderOptions(options));
        ensure!(error.is_null(), "LLVM has no pipeline {pipeline}");
        Ok(())
    }

    /// An integer constant of any width, least significant byte first, in whole 64-bit words.
    pub fn wide_bytes(self) -> Vec<u8> {
        let words = self.ty().bits().div_ceil(64);
        let builder = llvm!(LLVMCreateBuilderInContext(context()));
        let word = |index: u32| {
            let shifted = llvm!(LLVMBuildLShr(builder, self, self.ty().const_int((index * 64).into()), c""));
            Value(llvm!(LLVMConstTrunc(shifted, Type::i64()))).as_u64().expect("constants fold")
        };
        let bytes = (0..words).flat_map(|index| word(index).to_le_bytes()).collect();
        llvm!(LLVMDisposeBuilder(builder));
        bytes
    }

    /// The code of inline assembly, if this is any.
    pub fn assembly_text(self) -> Option<String> {
        let is_assembly = self.kind() == ValueKind::LLVMInlineAsmValueKind;
        is_assembly.then(|| text(|length| llvm!(LLVMGetInlineAsmAsmString(self, length))))
    }

    pub fn assembly_constraints(self) -> Option<String> {
        self.assembly_text().map(|_| text(|length| llvm!(LLVMGetInlineAsmConstraintString(self, length))))
    }

    /// Whether this is a function, a global variable or an alias.
    pub fn is_global(self) -> bool {
        !llvm!(LLVMIsAGlobalValue(self)).is_null()
    }

    /// Promises that the result of a function or a call lies in `start..end`.
    pub fn set_result_range(self, start: u64, end: u64) {
        let kind = llvm!(LLVMGetEnumAttributeKindForName(c"range", "range".len()));
        let bits = if self.is_function() { self.value_type().result() } else { self.ty() }.bits();
        let range = llvm!(LLVMCreateConstantRangeAttribute(context(), kind, bits, &raw const start, &raw const end));
        self.attach(AttributeSite::Result, range);
    }
}

impl Type {
    /// A pointer constant with this address.
    pub fn const_address(self, address: u64) -> Value {
        Value(llvm!(LLVMConstIntToPtr(Value::i64(address), self)))
    }
}

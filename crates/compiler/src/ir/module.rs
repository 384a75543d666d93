//! Modules: reading, linking, checking and optimising them, and their data layout.

use std::{ffi::c_void, fmt, mem::ManuallyDrop, ptr::null_mut};

use anyhow::{Result, bail, ensure};
use llvm_sys::{
    analysis::*, bit_reader::*, bit_writer::*, core::*, error::*, ir_reader::*, linker::*, prelude::*, target::*,
    transforms::pass_builder::*,
};

use super::{AddressSpace, Machine, Type, Value, bytes, c_string, chain, context, message};

pub struct Module(pub(super) LLVMModuleRef);

/// Also gives the errors that LLVM reports meanwhile. Otherwise it would print the first, and exit.
pub(super) fn catch_errors<T>(work: impl FnOnce() -> T) -> (T, String) {
    extern "C" fn note(info: LLVMDiagnosticInfoRef, log: *mut c_void) {
        let text = message(llvm!(LLVMGetDiagInfoDescription(info)));
        // LLVM has only a warning for a function that exceeds the stack that we allow it.
        let is_error = llvm!(LLVMGetDiagInfoSeverity(info)) == llvm_sys::LLVMDiagnosticSeverity::LLVMDSError;
        if is_error || text.contains("stack frame size") {
            // SAFETY: `log` is the string below, which outlives the handler.
            unsafe { &mut *log.cast::<String>() }.push_str(&text);
        }
    }
    let mut log = String::new();
    let handler: llvm_sys::LLVMDiagnosticHandler = Some(note);
    llvm!(LLVMContextSetDiagnosticHandler(context(), handler, (&raw mut log).cast::<c_void>()));
    let result = work();
    llvm!(LLVMContextSetDiagnosticHandler(context(), None, null_mut::<c_void>()));
    (result, log)
}

impl Module {
    pub fn new(name: &str) -> Self {
        Self(llvm!(LLVMModuleCreateWithNameInContext(&c_string(name), context())))
    }

    pub fn duplicate(&self) -> Self {
        Self(llvm!(LLVMCloneModule(self.0)))
    }

    /// Reads bitcode or textual IR.
    pub fn parse(source: &[u8]) -> Result<Self> {
        let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(source, source.len(), c"input"));
        let (mut module, mut error) = (null_mut(), null_mut());
        let failed = llvm!(LLVMParseIRInContext2(context(), buffer, &mut module, &mut error));
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        ensure!(failed == 0, "{}", message(error));
        Ok(Self(module))
    }

    /// Opens bitcode without reading its function bodies, which [`Module::link`] then reads on demand.
    pub fn open_lazily(bitcode: &'static [u8]) -> Result<Self> {
        let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRange(bitcode, bitcode.len(), c"library", false));
        let mut module = null_mut();
        ensure!(llvm!(LLVMGetBitcodeModuleInContext2(context(), buffer, &mut module)) == 0, "this is not LLVM bitcode");
        Ok(Self(module))
    }

    pub fn bitcode(&self) -> Vec<u8> {
        take_buffer(llvm!(LLVMWriteBitcodeToMemoryBuffer(self.0)))
    }

    /// Links another module in. Its `linkonce` and internal definitions come only if this one needs them.
    pub fn link(&self, other: Module) -> Result<()> {
        let (failed, log) = catch_errors(|| llvm!(LLVMLinkModules2(self.0, ManuallyDrop::new(other).0)));
        ensure!(failed == 0, "{log}");
        Ok(())
    }

    pub fn verify(&self) -> Result<()> {
        let mut error = null_mut();
        let failed = llvm!(LLVMVerifyModule(self.0, LLVMVerifierFailureAction::LLVMReturnStatusAction, &mut error));
        let error = message(error);
        ensure!(failed == 0, "invalid LLVM IR: {error}");
        Ok(())
    }

    /// Runs a pipeline written as for `opt -passes`, with LLVM's own vectorisers off.
    pub fn run_passes(&self, pipeline: &str, machine: Option<&Machine>) -> Result<()> {
        let options = llvm!(LLVMCreatePassBuilderOptions());
        llvm!(LLVMPassBuilderOptionsSetLoopVectorization(options, false));
        llvm!(LLVMPassBuilderOptionsSetLoopInterleaving(options, false));
        llvm!(LLVMPassBuilderOptionsSetSLPVectorization(options, false));
        let machine = machine.map_or(null_mut(), |machine| machine.0);
        let error = llvm!(LLVMRunPasses(self.0, &c_string(pipeline), machine, options));
        llvm!(LLVMDisposePassBuilderOptions(options));
        if !error.is_null() {
            let text = llvm!(LLVMGetErrorMessage(error));
            let copy = message(llvm!(LLVMCreateMessage(text.cast_const())));
            llvm!(LLVMDisposeErrorMessage(text));
            bail!("{pipeline}: {copy}");
        }
        Ok(())
    }

    pub fn set_target(&self, triple: &str, layout: &str) {
        llvm!(LLVMSetTarget(self.0, &c_string(triple)));
        llvm!(LLVMSetDataLayout(self.0, &c_string(layout)));
    }

    pub fn layout(&self) -> Layout {
        Layout(llvm!(LLVMGetModuleDataLayout(self.0)))
    }

    pub fn functions(&self) -> Vec<Value> {
        chain(Value::new(llvm!(LLVMGetFirstFunction(self.0))), |function| {
            Value::new(llvm!(LLVMGetNextFunction(function)))
        })
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> Vec<Value> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    pub fn globals(&self) -> Vec<Value> {
        chain(Value::new(llvm!(LLVMGetFirstGlobal(self.0))), |global| Value::new(llvm!(LLVMGetNextGlobal(global))))
    }

    pub fn function(&self, name: &str) -> Option<Value> {
        Value::new(llvm!(LLVMGetNamedFunction(self.0, &c_string(name))))
    }

    pub fn global(&self, name: &str) -> Option<Value> {
        Value::new(llvm!(LLVMGetNamedGlobal(self.0, &c_string(name))))
    }

    /// The direct calls of the function with this name, if there is one.
    pub fn calls_of(&self, name: &str) -> Vec<Value> {
        self.function(name).map_or_else(Vec::new, Value::calls)
    }

    /// LLVM changes the name if it is taken.
    pub fn add_function(&self, name: &str, signature: Type) -> Value {
        Value(llvm!(LLVMAddFunction(self.0, &c_string(name), signature)))
    }

    pub fn add_global(&self, name: &str, ty: Type, space: impl AddressSpace) -> Value {
        Value(llvm!(LLVMAddGlobalInAddressSpace(self.0, ty, &c_string(name), space.number())))
    }
}

pub(super) fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    let contents = bytes(|length| {
        *length = llvm!(LLVMGetBufferSize(buffer));
        llvm!(LLVMGetBufferStart(buffer))
    });
    llvm!(LLVMDisposeMemoryBuffer(buffer));
    contents
}

impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&message(llvm!(LLVMPrintModuleToString(self.0))))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        llvm!(LLVMDisposeModule(self.0));
    }
}

/// A module's sizes and alignments, in bytes.
#[derive(Clone, Copy)]
pub struct Layout(LLVMTargetDataRef);

impl Layout {
    /// The distance between two array elements of this type.
    pub fn size(self, ty: Type) -> u64 {
        llvm!(LLVMABISizeOfType(self.0, ty))
    }

    /// The bytes that a store of this type writes.
    pub fn store_size(self, ty: Type) -> u64 {
        llvm!(LLVMStoreSizeOfType(self.0, ty))
    }

    pub fn align(self, ty: Type) -> u32 {
        llvm!(LLVMABIAlignmentOfType(self.0, ty))
    }

    /// The offset of a member of a struct, an array or a vector.
    pub fn offset(self, ty: Type, member: u64) -> u64 {
        if ty.is_struct() {
            llvm!(LLVMOffsetOfElement(self.0, ty, member as u32))
        } else {
            member * self.size(ty.element())
        }
    }

    /// A `getelementptr`, instruction or constant, as a constant offset plus indices that each have a stride.
    pub fn gep_terms(self, gep: Value) -> (i64, Vec<(Value, i64)>) {
        let (mut constant, mut terms) = (0i64, Vec::new());
        let mut ty = gep.source_type().array(0);
        for index in gep.operands().into_iter().skip(1) {
            if ty.is_struct() {
                let field = index.as_u64().expect("a field index is constant");
                constant = constant.wrapping_add(self.offset(ty, field) as i64);
                ty = ty.member(field);
                continue;
            }
            ty = ty.element();
            let stride = self.size(ty) as i64;
            match index.as_i64() {
                Some(index) => constant = constant.wrapping_add(index.wrapping_mul(stride)),
                None => terms.push((index, stride)),
            }
        }
        (constant, terms)
    }
}

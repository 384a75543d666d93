//! Functions, global variables and attributes.

use llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, core::*, prelude::*};

use super::{Block, Linkage, Type, Value, c_string, chain, context, text};

/// Where an attribute stands on a function or a call.
#[derive(Clone, Copy, Debug)]
pub enum AttributeSite {
    Function,
    Result,
    Parameter(usize),
}

impl AttributeSite {
    pub(super) fn index(self) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Result => LLVMAttributeReturnIndex,
            Self::Parameter(index) => index as u32 + 1,
        }
    }
}

impl Value {
    /// A function's signature, or the type of what a global variable holds.
    pub fn value_type(self) -> Type {
        Type(llvm!(LLVMGlobalGetValueType(self)))
    }

    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self)) != 0
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self))
    }

    pub fn set_linkage(self, linkage: Linkage) -> Self {
        llvm!(LLVMSetLinkage(self, linkage));
        self
    }

    /// A hidden symbol links between object files, and no shared object exports it.
    pub fn set_hidden(self, is_hidden: bool) -> Self {
        use llvm_sys::LLVMVisibility::*;
        llvm!(LLVMSetVisibility(self, if is_hidden { LLVMHiddenVisibility } else { LLVMDefaultVisibility }));
        self
    }

    pub fn make_internal(self) -> Self {
        self.set_linkage(Linkage::LLVMInternalLinkage)
    }

    pub fn initializer(self) -> Option<Value> {
        Self::new(llvm!(LLVMGetInitializer(self)))
    }

    pub fn set_initializer(self, constant: Value) -> Self {
        llvm!(LLVMSetInitializer(self, constant));
        self
    }

    pub fn is_read_only(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self)) != 0
    }

    pub fn set_read_only(self, on: bool) -> Self {
        llvm!(LLVMSetGlobalConstant(self, on));
        self
    }

    pub fn parameter(self, index: usize) -> Value {
        Self(llvm!(LLVMGetParam(self, index)))
    }

    pub fn parameters(self) -> Vec<Value> {
        (0..llvm!(LLVMCountParams(self)) as usize).map(|index| self.parameter(index)).collect()
    }

    pub fn blocks(self) -> Vec<Block> {
        chain(Block::new(llvm!(LLVMGetFirstBasicBlock(self))), |block| Block::new(llvm!(LLVMGetNextBasicBlock(block))))
    }

    pub fn entry(self) -> Block {
        Block(llvm!(LLVMGetEntryBasicBlock(self)))
    }

    /// All of a function's instructions, as they are now.
    pub fn instructions(self) -> Vec<Value> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    /// The direct calls of this function.
    pub fn calls(self) -> Vec<Value> {
        self.users().into_iter().filter(|user| user.called_function() == Some(self)).collect()
    }

    pub fn append_block(self, name: &str) -> Block {
        Block(llvm!(LLVMAppendBasicBlockInContext(context(), self, &c_string(name))))
    }

    /// Moves all blocks of `source` to the end of this function. The caller replaces the uses of its parameters.
    pub fn take_body(self, source: Value) {
        source.blocks().into_iter().for_each(|block| block.move_to(self));
    }

    /// The name of an intrinsic function without its type suffixes, such as `llvm.fma`.
    pub fn intrinsic_name(self) -> Option<String> {
        let id = llvm!(LLVMGetIntrinsicID(self));
        (id != 0).then(|| text(|length| llvm!(LLVMIntrinsicGetName(id, length))))
    }

    /// The calling convention of a function or a call.
    pub fn convention(self) -> u32 {
        if self.is_function() { llvm!(LLVMGetFunctionCallConv(self)) } else { llvm!(LLVMGetInstructionCallConv(self)) }
    }

    pub fn set_convention(self, convention: u32) -> Self {
        if self.is_function() {
            llvm!(LLVMSetFunctionCallConv(self, convention));
        } else {
            llvm!(LLVMSetInstructionCallConv(self, convention));
        }
        self
    }

    pub(super) fn attach(self, site: AttributeSite, attribute: LLVMAttributeRef) -> Self {
        if self.is_function() {
            llvm!(LLVMAddAttributeAtIndex(self, site.index(), attribute));
        } else {
            llvm!(LLVMAddCallSiteAttribute(self, site.index(), attribute));
        }
        self
    }

    fn attribute(self, site: AttributeSite, name: &str) -> Option<LLVMAttributeRef> {
        let attribute = if self.is_function() {
            llvm!(LLVMGetEnumAttributeAtIndex(self, site.index(), attribute_kind(name)))
        } else {
            llvm!(LLVMGetCallSiteEnumAttribute(self, site.index(), attribute_kind(name)))
        };
        (!attribute.is_null()).then_some(attribute)
    }

    /// Adds one of LLVM's own attributes to a function or a call. Those without a number take 0.
    pub fn add_attribute(self, site: AttributeSite, name: &str, number: u64) -> Self {
        self.attach(site, llvm!(LLVMCreateEnumAttribute(context(), attribute_kind(name), number)))
    }

    /// Adds attributes such as `noinline` to a function or a call.
    pub fn with_attributes(self, names: &[&str]) -> Self {
        names.iter().fold(self, |this, name| this.add_attribute(AttributeSite::Function, name, 0))
    }

    pub fn add_type_attribute(self, site: AttributeSite, name: &str, ty: Type) -> Self {
        self.attach(site, llvm!(LLVMCreateTypeAttribute(context(), attribute_kind(name), ty)))
    }

    pub fn add_string_attribute(self, key: &str, value: &str) -> Self {
        let attribute =
            llvm!(LLVMCreateStringAttribute(context(), key.as_bytes(), key.len(), value.as_bytes(), value.len()));
        self.attach(AttributeSite::Function, attribute)
    }

    pub fn has_attribute(self, site: AttributeSite, name: &str) -> bool {
        self.attribute(site, name).is_some()
    }

    pub fn has_string_attribute(self, key: &str) -> bool {
        self.string_attribute(key).is_some()
    }

    /// The value of an attribute of a function or a call.
    pub fn string_attribute(self, key: &str) -> Option<String> {
        let read = if self.is_function() { LLVMGetStringAttributeAtIndex } else { LLVMGetCallSiteStringAttribute };
        let attribute = llvm!(read(self, LLVMAttributeFunctionIndex, key.as_bytes(), key.len()));
        (!attribute.is_null())
            .then(|| super::short_text(|length| llvm!(LLVMGetStringAttributeValue(attribute, length))))
    }

    /// The number of an attribute such as `align`.
    pub fn attribute_number(self, site: AttributeSite, name: &str) -> Option<u64> {
        self.attribute(site, name).map(|attribute| llvm!(LLVMGetEnumAttributeValue(attribute)))
    }

    /// The type of an attribute such as `byval`.
    pub fn attribute_type(self, site: AttributeSite, name: &str) -> Option<Type> {
        self.attribute(site, name).map(|attribute| Type(llvm!(LLVMGetTypeAttributeValue(attribute))))
    }

    pub fn remove_attribute(self, site: AttributeSite, name: &str) -> Self {
        if self.is_function() {
            llvm!(LLVMRemoveEnumAttributeAtIndex(self, site.index(), attribute_kind(name)));
        } else {
            llvm!(LLVMRemoveCallSiteEnumAttribute(self, site.index(), attribute_kind(name)));
        }
        self
    }

    pub fn remove_string_attribute(self, key: &str) -> Self {
        llvm!(LLVMRemoveStringAttributeAtIndex(self, LLVMAttributeFunctionIndex, key.as_bytes(), key.len()));
        self
    }

    /// Copies the attributes at one site of a function to this function, or of a call to this call.
    pub fn copy_attributes(self, site: AttributeSite, source: Value, source_site: AttributeSite) {
        let (count, read): (unsafe extern "C" fn(_, _) -> _, unsafe extern "C" fn(_, _, _)) = if source.is_function() {
            (LLVMGetAttributeCountAtIndex, LLVMGetAttributesAtIndex)
        } else {
            (LLVMGetCallSiteAttributeCount, LLVMGetCallSiteAttributes)
        };
        let mut attributes = vec![std::ptr::null_mut(); llvm!(count(source, source_site.index())) as usize];
        llvm!(read(source, source_site.index(), attributes.as_mut_ptr()));
        for attribute in attributes {
            self.attach(site, attribute);
        }
    }
}

fn attribute_kind(name: &str) -> u32 {
    let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_bytes(), name.len()));
    assert_ne!(kind, 0, "LLVM has no attribute {name}");
    kind
}

//! Types.

use std::fmt;

use llvm_sys::{core::*, prelude::*};

use super::{AddressSpace, TypeKind, context, handle, message};

handle!(Type(LLVMTypeRef));

impl Type {
    pub fn void() -> Self {
        Self(llvm!(LLVMVoidTypeInContext(context())))
    }

    pub fn int(bits: u32) -> Self {
        Self(llvm!(LLVMIntTypeInContext(context(), bits)))
    }

    pub fn bool() -> Self {
        Self::int(1)
    }

    pub fn bfloat() -> Self {
        Self(llvm!(LLVMBFloatTypeInContext(context())))
    }

    pub fn i8() -> Self {
        Self::int(8)
    }

    pub fn i32() -> Self {
        Self::int(32)
    }

    pub fn i64() -> Self {
        Self::int(64)
    }

    pub fn f16() -> Self {
        Self(llvm!(LLVMHalfTypeInContext(context())))
    }

    pub fn f32() -> Self {
        Self(llvm!(LLVMFloatTypeInContext(context())))
    }

    pub fn f64() -> Self {
        Self(llvm!(LLVMDoubleTypeInContext(context())))
    }

    /// The floating-point type of 16, 32 or 64 bits.
    pub fn float(bits: u32) -> Self {
        [Self::f16, Self::f32, Self::f64][bits as usize / 32]()
    }

    pub fn pointer(space: impl AddressSpace) -> Self {
        Self(llvm!(LLVMPointerTypeInContext(context(), space.number())))
    }

    pub fn structure(fields: &[Type], packed: bool) -> Self {
        Self(llvm!(LLVMStructTypeInContext(context(), fields, fields.len(), packed)))
    }

    pub fn function(result: Type, parameters: &[Type], variadic: bool) -> Self {
        Self(llvm!(LLVMFunctionType(result, parameters, parameters.len(), variadic)))
    }

    pub fn array(self, length: u64) -> Self {
        Self(llvm!(LLVMArrayType2(self, length)))
    }

    pub fn vector(self, lanes: u32) -> Self {
        Self(llvm!(LLVMVectorType(self, lanes)))
    }

    pub fn kind(self) -> TypeKind {
        llvm!(LLVMGetTypeKind(self))
    }

    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::LLVMVoidTypeKind
    }

    pub fn is_int(self) -> bool {
        self.kind() == TypeKind::LLVMIntegerTypeKind
    }

    pub fn is_float(self) -> bool {
        use TypeKind::*;
        matches!(self.kind(), LLVMHalfTypeKind | LLVMBFloatTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind)
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == TypeKind::LLVMPointerTypeKind
    }

    pub fn is_vector(self) -> bool {
        self.kind() == TypeKind::LLVMVectorTypeKind
    }

    pub fn is_array(self) -> bool {
        self.kind() == TypeKind::LLVMArrayTypeKind
    }

    pub fn is_struct(self) -> bool {
        self.kind() == TypeKind::LLVMStructTypeKind
    }

    pub fn is_aggregate(self) -> bool {
        self.is_array() || self.is_struct()
    }

    /// The width of an integer, a floating-point number or a vector of them; 0 for other types.
    pub fn bits(self) -> u32 {
        use TypeKind::*;
        match self.kind() {
            LLVMIntegerTypeKind => llvm!(LLVMGetIntTypeWidth(self)),
            LLVMHalfTypeKind | LLVMBFloatTypeKind => 16,
            LLVMFloatTypeKind => 32,
            LLVMDoubleTypeKind => 64,
            LLVMVectorTypeKind => self.element().bits() * self.lanes(),
            _ => 0,
        }
    }

    /// The element type of an array or a vector.
    pub fn element(self) -> Type {
        Self(llvm!(LLVMGetElementType(self)))
    }

    /// A vector's element type, or the type itself.
    pub fn scalar(self) -> Type {
        if self.is_vector() { self.element() } else { self }
    }

    /// A vector's length, or 1.
    pub fn lanes(self) -> u32 {
        if self.is_vector() { llvm!(LLVMGetVectorSize(self)) } else { 1 }
    }

    /// This scalar or vector type with another scalar type.
    pub fn with_scalar(self, scalar: Type) -> Type {
        if self.is_vector() { scalar.vector(self.lanes()) } else { scalar }
    }

    /// The number of members of a struct, an array or a vector.
    pub fn member_count(self) -> u64 {
        match self.kind() {
            TypeKind::LLVMStructTypeKind => llvm!(LLVMCountStructElementTypes(self)).into(),
            TypeKind::LLVMArrayTypeKind => llvm!(LLVMGetArrayLength2(self)),
            _ => self.lanes().into(),
        }
    }

    /// The type of one member of a struct, an array or a vector.
    pub fn member(self, index: u64) -> Type {
        if self.is_struct() { Self(llvm!(LLVMStructGetTypeAtIndex(self, index as u32))) } else { self.element() }
    }

    pub fn members(self) -> Vec<Type> {
        (0..self.member_count()).map(|index| self.member(index)).collect()
    }

    pub fn is_packed(self) -> bool {
        llvm!(LLVMIsPackedStruct(self)) != 0
    }

    pub fn result(self) -> Type {
        Self(llvm!(LLVMGetReturnType(self)))
    }

    pub fn parameters(self) -> Vec<Type> {
        let mut raw = vec![std::ptr::null_mut(); llvm!(LLVMCountParamTypes(self)) as usize];
        llvm!(LLVMGetParamTypes(self, raw.as_mut_ptr()));
        raw.into_iter().filter_map(Self::new).collect()
    }

    pub fn is_variadic(self) -> bool {
        llvm!(LLVMIsFunctionVarArg(self)) != 0
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&message(llvm!(LLVMPrintTypeToString(*self))))
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

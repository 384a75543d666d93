//! Making and reading constants.

use llvm_sys::core::*;

use super::{Opcode, Type, Value, ValueKind, bytes};

impl Type {
    /// An integer constant, cut to the type's width, in each lane of a vector type.
    pub fn const_int(self, value: u64) -> Value {
        let bits = self.scalar().bits();
        let value = if bits < 64 { value & ((1 << bits) - 1) } else { value };
        self.splat(Value(llvm!(LLVMConstInt(self.scalar(), value, false))))
    }

    /// A floating-point constant, in each lane of a vector type.
    pub fn const_float(self, value: f64) -> Value {
        self.splat(Value(llvm!(LLVMConstReal(self.scalar(), value))))
    }

    /// An integer or floating-point scalar with exactly these bits.
    pub fn const_bits(self, bits: u64) -> Value {
        Value(llvm!(LLVMConstBitCast(Type::int(self.bits()).const_int(bits), self)))
    }

    pub fn zero(self) -> Value {
        Value(llvm!(LLVMConstNull(self)))
    }

    pub fn all_ones(self) -> Value {
        Value(llvm!(LLVMConstAllOnes(self)))
    }

    pub fn undef(self) -> Value {
        Value(llvm!(LLVMGetUndef(self)))
    }

    pub fn poison(self) -> Value {
        Value(llvm!(LLVMGetPoison(self)))
    }

    /// A struct, an array or a vector of this type.
    pub fn const_composite(self, members: &[Value]) -> Value {
        Value(if self.is_struct() {
            llvm!(LLVMConstNamedStruct(self, members, members.len()))
        } else if self.is_array() {
            llvm!(LLVMConstArray2(self.element(), members, members.len() as u64))
        } else {
            llvm!(LLVMConstVector(members, members.len()))
        })
    }

    fn splat(self, scalar: Value) -> Value {
        if self.is_vector() { self.const_composite(&vec![scalar; self.lanes() as usize]) } else { scalar }
    }
}

impl Value {
    pub fn bool(value: bool) -> Self {
        Type::bool().const_int(value.into())
    }

    pub fn i32(value: u32) -> Self {
        Type::i32().const_int(value.into())
    }

    pub fn i64(value: u64) -> Self {
        Type::i64().const_int(value)
    }

    fn is_small_int(self) -> bool {
        self.kind() == ValueKind::LLVMConstantIntValueKind && self.ty().is_int() && self.ty().bits() <= 64
    }

    /// An integer constant of at most 64 bits, zero-extended.
    pub fn as_u64(self) -> Option<u64> {
        self.is_small_int().then(|| llvm!(LLVMConstIntGetZExtValue(self)))
    }

    /// An integer constant of at most 64 bits, sign-extended.
    pub fn as_i64(self) -> Option<i64> {
        self.is_small_int().then(|| llvm!(LLVMConstIntGetSExtValue(self)))
    }

    /// The bits of an integer or floating-point constant of at most 64 bits.
    pub fn as_bits(self) -> Option<u64> {
        if self.kind() == ValueKind::LLVMConstantFPValueKind && self.ty().is_float() {
            return Self(llvm!(LLVMConstBitCast(self, Type::int(self.ty().bits())))).as_u64();
        }
        self.as_u64()
    }

    /// The contents of a constant array of `i8` that is not all zero.
    pub fn as_bytes(self) -> Option<Vec<u8>> {
        let is_string = self.kind() == ValueKind::LLVMConstantDataArrayValueKind && self.ty().element() == Type::i8();
        is_string.then(|| bytes(|length| llvm!(LLVMGetAsString(self, length))))
    }

    /// One member of a constant struct, array or vector, however LLVM stores it.
    pub fn const_member(self, index: usize) -> Option<Value> {
        Self::new(llvm!(LLVMGetAggregateElement(self, index)))
    }

    /// The opcode of a constant expression.
    pub fn const_opcode(self) -> Option<Opcode> {
        (self.kind() == ValueKind::LLVMConstantExprValueKind).then(|| llvm!(LLVMGetConstOpcode(self)))
    }

    /// Whether this is `undef` or `poison`.
    pub fn is_undef(self) -> bool {
        llvm!(LLVMIsUndef(self)) != 0
    }

    /// Whether this is a constant whose bits are all zero.
    pub fn is_zero(self) -> bool {
        llvm!(LLVMIsNull(self)) != 0
    }
}
